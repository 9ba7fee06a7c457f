//! Random values: mostly small, and sometimes near a constant of the text.

use verif_eval::literal;
use verif_ir::{Datatypes, Op, RBig, Set, Term, Type, Value};

/// How deep a random array or data value is.
const DEPTH: usize = 3;

pub struct Generator<'a> {
    datatypes: &'a Datatypes,
    constants: Vec<i64>,
    /// The text's other constants, such as strings.
    literals: Vec<Value>,
    pub random: fastrand::Rng,
}

impl<'a> Generator<'a> {
    /// `text` is where the constants come from.
    pub fn new<'t>(datatypes: &'a Datatypes, text: impl IntoIterator<Item = &'t Term>, random: fastrand::Rng) -> Self {
        let (mut constants, mut literals) = (Set::from_iter([1]), Set::default());
        Term::visit(text, |term| {
            constants.extend(term.as_int().and_then(|n| i32::try_from(n).ok()).map(i64::from));
            if matches!(term.ty(), Type::Real) || !term.ty().is_plain() {
                literals.extend(literal(term).map(|value| value.content().clone()));
            }
            true
        });
        Generator { datatypes, constants: Vec::from_iter(constants), literals: Vec::from_iter(literals), random }
    }

    /// One of the text's constants that pass the test, if a few draws find one.
    pub(crate) fn literal(&mut self, test: impl Fn(&Value) -> bool) -> Option<Value> {
        (0..4).filter_map(|_| self.random.choice(&self.literals)).find(|value| test(value)).cloned()
    }

    fn distance(&mut self) -> i64 {
        match self.random.u8(..20) {
            0..4 => 0,
            4..13 => self.random.i64(1..8),
            13..19 => self.random.i64(1..40),
            _ => self.random.i64(1..5_000),
        }
    }

    pub(crate) fn near_constant(&mut self) -> i64 {
        self.constants[self.random.usize(..self.constants.len())] + self.random.i64(-1..=1)
    }

    /// An integer within the bounds, unless they cross.
    pub fn int(&mut self, least: Option<i64>, most: Option<i64>) -> Option<i64> {
        let (low, high) = (least.unwrap_or(i64::MIN), most.unwrap_or(i64::MAX));
        let free = match self.random.u8(..16) {
            0 => self.near_constant(),
            1..4 => -self.distance(),
            _ => self.distance(),
        };
        match (least, most) {
            _ if low > high => None,
            (_, Some(_)) if self.random.u8(..16) == 0 => Some(high),
            _ if (low..=high).contains(&free) => Some(free),
            (Some(_), Some(_)) if high.abs_diff(low) < 64 => Some(self.random.i64(low..=high)),
            _ if free < low => Some(low.saturating_add(self.distance()).min(high)),
            _ => Some(high.saturating_sub(self.distance()).max(low)),
        }
    }

    pub fn value(&mut self, ty: &Type) -> Option<Value> {
        self.nested(ty, DEPTH)
    }

    fn nested(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        Some(match ty {
            Type::Bool => self.random.bool().into(),
            Type::Int => self.int(None, None)?.into(),
            Type::Byte => Value::Byte(self.random.u8(..)),
            Type::Real => (RBig::from(self.int(None, None)?) / RBig::from(self.random.u8(1..=2))).into(),
            Type::Array(parts) if depth > 0 => {
                let mut array = Value::constant_array(parts.0.clone(), self.nested(&parts.1, depth - 1)?);
                for _ in 0..self.random.u8(..4) {
                    array = Op::Store
                        .apply(&[array, self.nested(&parts.0, depth - 1)?, self.nested(&parts.1, depth - 1)?])
                        .ok()?;
                }
                array
            }
            Type::Data(id) if depth > 0 => {
                let constructor = self.random.choice(&self.datatypes[*id].constructors)?;
                let fields = constructor.fields.iter().map(|field| self.nested(&field.ty, depth - 1));
                Value::data(constructor.clone(), fields.collect::<Option<_>>()?)
            }
            _ => self.datatypes.simplest(ty)?,
        })
    }
}
