//! What an operation costs, in steps. It is known beforehand, so a run that cannot afford it never starts on it.

use verif_ir::{IBig, Op, Value};

/// What every operation off the fast paths costs.
pub(crate) const LEAST: u64 = 4;

/// How far into a value its size is estimated.
const DEPTH: usize = 3;

pub(crate) fn of(op: &Op, operands: &[&Value]) -> u64 {
    let length = |n: usize| operands[n].content().parts().len() as u64;
    let work = match (op, operands) {
        (Op::Get(_) | Op::Has(_) | Op::Len | Op::Card | Op::At | Op::Read, _) => 0,
        (Op::Lookup, [map, key]) => search(map, key),
        (Op::Range, [low, high]) => high.as_int().zip(low.as_int()).map_or(0, |(high, low)| count(high - low)),
        (Op::Repeat, [_, length]) => length.as_int().map_or(0, count) / 4,
        (Op::PowerSet, _) => (16 * (length(0) + 1)).saturating_mul(1 << length(0).min(40)),
        (Op::Pow, [Value::Int(-1..=1), _]) => 0,
        (Op::Pow, [base, exponent]) => {
            exponent.as_int().map_or(0, count).saturating_mul(base.big_bits().max(16) as u64) / 64
        }
        (Op::Update | Op::Write | Op::Allocate | Op::Set(_) | Op::Put, _) => 8 + length(0) / 2,
        (Op::Concat, _) => 8 + (length(0) + length(1)) / 2,
        (Op::Slice | Op::Reverse | Op::Sorted | Op::Domain, _) => 8 + length(0) / 2,
        (Op::Seq(_) | Op::Record(_) | Op::Closure(..), _) => 8 + operands.len() as u64,
        (Op::SetOf(_) | Op::MapOf(..) | Op::Union | Op::Intersection | Op::Difference | Op::Subset, _)
        | (Op::Elements | Op::Values | Op::Override | Op::FromPairs | Op::IsFunctional | Op::Coerce(_), _) => {
            8 + 3 * operands.iter().map(|operand| bulk(operand)).sum::<u64>()
        }
        _ => operands.iter().map(|operand| number(operand)).sum(),
    };
    work.saturating_add(LEAST)
}

fn count(n: IBig) -> u64 {
    u64::try_from(n.max(IBig::ZERO)).unwrap_or(u64::MAX)
}

/// Fractions are reduced by a greatest common divisor, whose cost grows with the square of their length.
fn number(value: &Value) -> u64 {
    let bits = value.big_bits() as u64;
    if let Value::Real(_) = value { 12 + bits / 2 + (bits / 256).pow(2) } else { bits / 16 }
}

/// The cost of looking for an item in a set, or for a key in a map.
pub(crate) fn search(collection: &Value, item: &Value) -> u64 {
    u64::from((collection.parts().len() + 1).ilog2()) * bulk(item).min(16)
}

/// Roughly how many parts a value has. The elements of a collection are taken to be like its last.
pub(crate) fn bulk(value: &Value) -> u64 {
    bulk_within(value, DEPTH)
}

fn bulk_within(value: &Value, depth: usize) -> u64 {
    match (value.content(), value.content().parts()) {
        (Value::Big(_), _) => 1 + number(value.content()),
        (Value::Record(_), parts) if depth > 0 => parts.iter().map(|part| bulk_within(part, depth - 1)).sum(),
        (_, parts @ [.., last]) if depth > 0 => (parts.len() as u64 * bulk_within(last, depth - 1)).min(1 << 32),
        (_, parts) => 1 + parts.len() as u64,
    }
}
