//! The variables at a place in a formula, each with its value and where that comes from.

use std::rc::Rc;

use verif_eval::{Limits, Machine, some_is};
use verif_ir::{Binder, Deadline, Kind, Op, Term, Value, Var};

use crate::domain::RUN_COST;

const TERM_STEPS: u64 = 20_000;

/// What looking at one subterm costs, in steps.
const TERM_COST: u64 = 8;

/// A term no deeper than this is not worth compiling, and has few paths even if it shares its parts.
const SHALLOW: u32 = 4;

#[derive(Clone, Default)]
pub(super) struct Scope(Option<Rc<Binding>>);

pub(super) struct Binding {
    var: Var,
    pub value: Option<Value>,
    pub origin: Origin,
    outer: Scope,
}

#[derive(Clone)]
pub(super) enum Origin {
    /// With its index.
    Root(usize),
    /// The value of this term.
    Is(Term, Scope),
    /// An element of this collection.
    In(Term, Scope),
    Fixed,
}

impl Scope {
    pub fn with(&self, var: &Var, value: Option<Value>, origin: Origin) -> Scope {
        Scope(Some(Rc::new(Binding { var: var.clone(), value, origin, outer: self.clone() })))
    }

    pub fn find(&self, var: &Term) -> Option<&Binding> {
        std::iter::successors(self.0.as_deref(), |binding| binding.outer.0.as_deref()).find(|found| *found.var == *var)
    }

    /// `None` if the term fails a check, or its value cannot be found. The steps are added to `work`.
    /// A variable with no value matters only where it is read.
    pub fn evaluate(&self, term: &Term, machine: &Machine, work: &mut u64) -> Option<Value> {
        *work += TERM_COST;
        let mut value = |term: &Term, scope: &Scope| scope.evaluate(term, machine, work);
        match term.kind() {
            Kind::Const(value) => Some(value.clone()),
            Kind::Var { .. } => self.find(term)?.value.clone(),
            Kind::Bound(Binder::Let, var, parts) => {
                let inner = self.with(var, value(&parts[0], self), Origin::Fixed);
                value(&parts[1], &inner)
            }
            Kind::Bound(Binder::Exists, var, parts) => {
                let (items, end) = (value(&parts[0], self)?, *work + TERM_STEPS);
                let instance = |item: &Value| {
                    let inner = self.with(var, Some(item.clone()), Origin::Fixed);
                    (*work < end).then(|| inner.evaluate(&parts[1], machine, work))??.as_bool()
                };
                some_is(true, items.parts().iter().map(instance))
            }
            Kind::App(Op::And, parts) => parts
                .iter()
                .map(|part| value(part, self))
                .find(|v| *v != Some(true.into()))
                .unwrap_or(Some(true.into())),
            Kind::App(Op::Not, parts) => Some((!value(&parts[0], self)?.as_bool()?).into()),
            Kind::App(op, parts) if term.depth() <= SHALLOW && is_cheap(op) => {
                op.apply(&parts.iter().map(|part| value(part, self)).collect::<Option<Vec<_>>>()?).ok()
            }
            _ => {
                let limits = Limits { steps: TERM_STEPS, deadline: Deadline::NEVER };
                let run = machine.evaluate(term, |var| self.find(var)?.value.clone(), limits);
                *work += RUN_COST + run.steps;
                run.result
            }
        }
    }
}

fn is_cheap(op: &Op) -> bool {
    use Op::*;
    matches!(op, Eq | Le | Lt | Ge | Gt | Add | Neg | Len | Card | At | Lookup | Member | Read)
        || matches!(op, Get(_) | Has(_) | Coerce(_) | ToReal | Domain | IsInteger)
}
