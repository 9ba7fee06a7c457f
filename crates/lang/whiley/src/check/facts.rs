//! The state of flow typing: which variables are known to have a narrower type than they were declared with.

use crate::typed::{ExprId, ExprKind, LocalId, Program};
use crate::types::{Kind, Type, narrowing};

#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// Sorted.
    narrowed: Vec<(LocalId, Type)>,
    pub is_unreachable: bool,
}

impl Facts {
    pub fn unreachable() -> Self {
        Facts { narrowed: Vec::new(), is_unreachable: true }
    }

    pub fn all(&self) -> &[(LocalId, Type)] {
        &self.narrowed
    }

    pub fn narrowed(&self, local: LocalId) -> Option<Type> {
        self.narrowed.binary_search_by_key(&local, |fact| fact.0).ok().map(|position| self.narrowed[position].1)
    }

    pub fn retain(&mut self, keep: impl Fn(LocalId) -> bool) {
        self.narrowed.retain(|fact| keep(fact.0));
    }

    pub fn forget(&mut self, local: LocalId) {
        self.retain(|other| other != local);
    }

    pub fn set(&mut self, program: &Program, local: LocalId, ty: Type) {
        self.forget(local);
        if ty != program[local].ty {
            self.narrowed.insert(self.narrowed.partition_point(|fact| fact.0 < local), (local, ty));
        }
    }

    /// Notes that `expr` has type `ty`, if it is a variable or a field of one. What is behind a reference can change.
    pub fn learn(&mut self, program: &mut Program, expr: ExprId, ty: Type) {
        match program[expr].kind.clone() {
            _ if ty == program[expr].ty => {}
            ExprKind::Local(local) => self.set(program, local, ty),
            ExprKind::Field(whole, name) => {
                if let Kind::Record(record) = program.types.shape(program[whole].ty) {
                    let narrowed = program.types.with_field(&record, &name, ty);
                    self.learn(program, whole, narrowed);
                }
            }
            _ => {}
        }
    }

    /// What is known where two paths meet.
    pub fn join(self, other: Facts, program: &mut Program) -> Facts {
        if self.is_unreachable || other.is_unreachable {
            return if self.is_unreachable { other } else { self };
        }
        let mut joined = self;
        joined.narrowed.retain_mut(|(local, ty)| {
            let declared = program[*local].ty;
            *ty = match other.narrowed(*local) {
                Some(other) if other == *ty => other,
                Some(other) => narrowing::join(&mut program.types, *ty, other, declared),
                None => declared,
            };
            *ty != declared
        });
        joined
    }
}
