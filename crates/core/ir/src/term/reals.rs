//! Simplification of reals that are integers, about which a solver reasons far better as integers.

use super::Term;
use crate::{Op, Type, Value};

/// The integer term that a real one plainly equals.
pub(super) fn integer(real: &Term) -> Option<Term> {
    match (real.as_const(), real.as_app()) {
        (Some(Value::Real(value)), _) => value.denominator().is_one().then(|| Term::int(value.numerator().clone())),
        (_, Some((Op::ToReal, [inner]))) => Some(inner.clone()),
        _ => None,
    }
}

pub(super) fn simplify(op: &Op, operands: &[Term]) -> Option<Term> {
    operands.first().filter(|first| *first.ty() == Type::Real)?;
    let mut integers: Vec<Term> = operands.iter().map(integer).collect::<Option<_>>()?;
    Some(match op {
        Op::Add | Op::Mul | Op::Neg => Term::simplify(op.clone(), integers).coerce(&Type::Real),
        Op::Floor => integers.remove(0),
        Op::IsInteger | Op::IsRational => Term::constant(true),
        _ => return None,
    })
}
