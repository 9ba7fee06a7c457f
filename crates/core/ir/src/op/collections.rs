//! The operators on sets and maps, and those on whole sequences.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{MOST_ITEMS, Op, Undefined, owned};
use crate::{IBig, SetValue, Type, Value};

/// No larger set has its power set built.
const MOST_POWERED: usize = 18;

pub(super) fn result_type(op: &Op, operands: &[&Type]) -> Option<Type> {
    use Type::{Bool, Int, Map, Seq, Set};
    Some(match (op, operands) {
        (Op::SetOf(element), _) if operands.iter().all(|operand| *operand == element) => Type::set(element.clone()),
        (Op::Range, [Int, Int]) => Type::set(Int),
        (Op::Member, [item, Set(element)]) if **item == **element => Bool,
        (Op::Union | Op::Intersection | Op::Difference, [a @ Set(_), b])
        | (Op::Concat, [a @ Seq(_), b])
        | (Op::Override, [a @ Map(_), b])
            if a == b =>
        {
            (*a).clone()
        }
        (Op::Subset, [a @ Set(_), b]) if a == b => Bool,
        (Op::Card, [Set(_)]) => Int,
        (Op::PowerSet, [set @ Set(_)]) => Type::set((*set).clone()),
        (Op::Elements, [Seq(element)]) => Set(element.clone()),
        (Op::Sorted, [Set(element)]) => Seq(element.clone()),
        (Op::Pick(_), [Set(element), ..]) => Type::clone(element),
        (Op::Slice, [seq @ Seq(_), Int, Int]) | (Op::Reverse, [seq @ Seq(_)]) => (*seq).clone(),
        (Op::MapOf(key, value), _) if operands.chunks(2).all(|pair| pair == [key, value]) => {
            Type::map(key.clone(), value.clone())
        }
        (Op::Domain, [Map(parts)]) => Type::set(parts.0.clone()),
        (Op::Values, [Map(parts)]) => Type::set(parts.1.clone()),
        (Op::Lookup, [Map(parts), key]) if parts.0 == **key => parts.1.clone(),
        (Op::Put, [map @ Map(parts), key, value]) if parts.0 == **key && parts.1 == **value => (*map).clone(),
        (Op::FromPairs, [Set(pair)]) => map_type(pair)?,
        (Op::IsFunctional, [Set(pair)]) => map_type(pair).map(|_| Bool)?,
        _ => return None,
    })
}

/// The type of the maps that such pairs make.
fn map_type(pair: &Type) -> Option<Type> {
    let Type::Record(fields) = pair else { return None };
    match &fields[..] {
        [(first, key), (second, value)] if **first == *"0" && **second == *"1" => {
            Some(Type::map(key.clone(), value.clone()))
        }
        _ => None,
    }
}

pub(super) fn apply(op: &Op, operands: &[&Value]) -> Result<Value, Undefined> {
    use Value::{Bool, Map, Seq, Set};
    Ok(match (op, operands) {
        (Op::SetOf(element), _) => Value::set(element.clone(), owned(operands)),
        (Op::Range, [low, high]) => range(super::int(low), super::int(high))?,
        (Op::Member, [item, Set(set)]) => Bool(set.contains(item)),
        (Op::Union | Op::Difference, &[a, Set(b)]) if b.items.is_empty() => a.clone(),
        (Op::Union, &[Set(a), b]) if a.items.is_empty() => b.clone(),
        (Op::Union, [Set(a), Set(b)]) => bounded(a.items.len() + b.items.len()).map(|()| union(a, b))?,
        (Op::Intersection, [Set(a), Set(b)]) if a.items.len() > b.items.len() => filtered(b, |item| a.contains(item)),
        (Op::Intersection, [Set(a), Set(b)]) => filtered(a, |item| b.contains(item)),
        (Op::Difference, [Set(a), Set(b)]) => filtered(a, |item| !b.contains(item)),
        (Op::Subset, [Set(a), Set(b)]) => {
            Bool(a.items.len() <= b.items.len() && a.items.iter().all(|item| b.contains(item)))
        }
        (Op::Card, [Set(set)]) => Value::Int(set.items.len() as i64),
        (Op::PowerSet, [Set(set)]) => power_set(set)?,
        (Op::Elements, [Seq(seq)]) => Value::set(seq.element.clone(), seq.items.iter().cloned()),
        (Op::Sorted, [Set(set)]) => Value::seq(set.element.clone(), set.items.iter().cloned()),
        (Op::Concat, [Seq(a), Seq(b)]) => {
            bounded(a.items.len() + b.items.len())?;
            Value::seq(a.element.clone(), a.items.iter().chain(&b.items).cloned())
        }
        (Op::Slice, [Seq(seq), from, to]) => {
            let [from, to] = [from, to].map(|end| super::structures::natural(end).unwrap_or(0).min(seq.items.len()));
            Value::seq(seq.element.clone(), seq.items[from..to.max(from)].iter().cloned())
        }
        (Op::Reverse, [Seq(seq)]) => Value::seq(seq.element.clone(), seq.items.iter().rev().cloned()),
        (Op::MapOf(key, value), _) => {
            Value::map(key.clone(), value.clone(), operands.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())))
        }
        (Op::Domain, [Map(map)]) => ascending(&map.key, map.entries().map(|(key, _)| key.clone()).collect()),
        (Op::Values, [Map(map)]) => Value::set(map.value.clone(), map.entries().map(|(_, value)| value.clone())),
        (Op::Lookup, [Map(map), key]) => map.get(key).ok_or(Undefined::OutsideDomain)?.clone(),
        (Op::Override, [Map(a), Map(b)]) => {
            bounded(a.len() + b.len())?;
            let pairs = a.entries().chain(b.entries()).map(|(key, value)| (key.clone(), value.clone()));
            Value::map(a.key.clone(), a.value.clone(), pairs)
        }
        (Op::IsFunctional, [Set(pairs)]) => Bool(is_functional(pairs)),
        (Op::FromPairs, [Set(pairs)]) => match map_type(&pairs.element) {
            Some(Type::Map(parts)) if is_functional(pairs) => {
                let pairs = pairs.items.iter().map(|pair| (pair.parts()[0].clone(), pair.parts()[1].clone()));
                Value::map(parts.0.clone(), parts.1.clone(), pairs)
            }
            _ => return Err(Undefined::OutsideDomain),
        },
        _ => unreachable!("{op:?} does not apply to {operands:?}"),
    })
}

fn bounded(size: usize) -> Result<(), Undefined> {
    if size <= MOST_ITEMS { Ok(()) } else { Err(Undefined::TooLarge) }
}

fn ascending(element: &Type, items: Vec<Value>) -> Value {
    Value::Set(Arc::new(SetValue { items, element: element.clone() }))
}

fn filtered(set: &SetValue, keeps: impl Fn(&Value) -> bool) -> Value {
    ascending(&set.element, set.items.iter().filter(|item| keeps(item)).cloned().collect())
}

fn range(low: IBig, high: IBig) -> Result<Value, Undefined> {
    let size = usize::try_from((&high - &low).max(IBig::ZERO)).unwrap_or(usize::MAX);
    bounded(size)?;
    let items = match (i64::try_from(&low), i64::try_from(&high)) {
        (Ok(low), Ok(high)) => (low..high).map(Value::Int).collect(),
        _ => (0..size).map(|offset| (&low + offset).into()).collect(),
    };
    Ok(ascending(&Type::Int, items))
}

fn union(a: &SetValue, b: &SetValue) -> Value {
    let mut items = Vec::with_capacity(a.items.len() + b.items.len());
    let (mut left, mut right) = (&a.items[..], &b.items[..]);
    while let ([x, after_x @ ..], [y, after_y @ ..]) = (left, right) {
        let least;
        (least, left, right) = match x.cmp(y) {
            Ordering::Less => (x, after_x, right),
            Ordering::Equal => (x, after_x, after_y),
            Ordering::Greater => (y, left, after_y),
        };
        items.push(least.clone());
    }
    items.extend(left.iter().chain(right).cloned());
    ascending(&a.element, items)
}

fn power_set(set: &SetValue) -> Result<Value, Undefined> {
    if set.items.len() > MOST_POWERED {
        return Err(Undefined::TooLarge);
    }
    let subset = |bits: usize| {
        let chosen = set.items.iter().enumerate().filter(|(place, _)| bits >> place & 1 == 1);
        ascending(&set.element, chosen.map(|(_, item)| item.clone()).collect())
    };
    Ok(Value::set(Type::set(set.element.clone()), (0..1 << set.items.len()).map(subset)))
}

/// Pairs ascend by their keys, so those with one key are neighbours.
fn is_functional(pairs: &SetValue) -> bool {
    pairs.items.windows(2).all(|two| two[0].parts()[0] != two[1].parts()[0])
}
