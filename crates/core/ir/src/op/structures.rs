//! The operators on bytes, sequences, records, boxes, heaps and function values.

use std::sync::Arc;

use super::{MOST_ITEMS, Op, Undefined, owned};
use crate::{FunctionBody, IBig, Type, Value};

pub(super) fn result_type(op: &Op, operands: &[&Type]) -> Option<Type> {
    use Type::{Any, Bool, Byte, Function, Heap, Int, Ref, Seq};
    Some(match (op, operands) {
        (Op::BitAnd | Op::BitOr | Op::BitXor, [Byte, Byte]) | (Op::ShiftLeft | Op::ShiftRight, [Byte, Int]) => Byte,
        (Op::Seq(element), _) if operands.iter().all(|operand| *operand == element) => Type::seq(element.clone()),
        (Op::Repeat, [element, Int]) => Type::seq((*element).clone()),
        (Op::Len, [Seq(_)]) | (Op::Signature, [Function]) => Int,
        (Op::At, [Seq(element), Int]) => Type::clone(element),
        (Op::Update, [seq @ Seq(element), Int, new]) if **element == **new => (*seq).clone(),
        (Op::Record(names), _) if names.len() == operands.len() && names.is_sorted_by(|a, b| a < b) => {
            Type::Record(names.iter().cloned().zip(operands.iter().copied().cloned()).collect())
        }
        (Op::Get(name), [record]) => record.field(name)?.clone(),
        (Op::Set(name), [record, new]) if record.field(name)? == *new => (*record).clone(),
        (Op::Coerce(to), [from]) if to.is_boxable() && from.is_boxable() => to.clone(),
        (Op::Has(_), [Any]) => Bool,
        (Op::Read, [Heap, Ref]) => Any,
        (Op::Write, [Heap, Ref, Any]) | (Op::Allocate, [Heap, Any]) => Heap,
        (Op::NextRef, [Heap]) => Ref,
        (Op::Closure(..), _) => Function,
        (Op::Invoke, [Function, args @ ..]) if args.iter().all(|arg| **arg == Any) => Any,
        _ => return None,
    })
}

pub(super) fn apply(op: &Op, operands: &[&Value]) -> Result<Value, Undefined> {
    use Value::{Byte, Function, Heap, Ref, Seq};
    let defined = |value: Option<&Value>| value.cloned().ok_or(Undefined::OutsideDomain);
    Ok(match (op, operands) {
        (Op::BitAnd, [Byte(a), Byte(b)]) => Byte(a & b),
        (Op::BitOr, [Byte(a), Byte(b)]) => Byte(a | b),
        (Op::BitXor, [Byte(a), Byte(b)]) => Byte(a ^ b),
        (Op::ShiftLeft, [Byte(a), by]) => Byte((u16::from(*a) << natural(by)?.min(8)) as u8),
        (Op::ShiftRight, [Byte(a), by]) => Byte((a.cast_signed() >> natural(by)?.min(7)).cast_unsigned()),
        (Op::Seq(element), _) => Value::seq(element.clone(), owned(operands)),
        (Op::Repeat, &[element, length]) => match natural(length)? {
            length @ ..=MOST_ITEMS => Value::seq(element.ty(), vec![element.clone(); length]),
            _ => return Err(Undefined::TooLarge),
        },
        (Op::Len, [Seq(seq)]) => Value::Int(seq.items.len() as i64),
        (Op::At, [Seq(seq), index]) => defined(seq.items.get(natural(index)?))?,
        (Op::Record(names), _) => Value::record(names.clone(), owned(operands)),
        (Op::Get(name), [record]) => match record.content() {
            Value::Record(record) => defined(record.get(name))?,
            _ => return Err(Undefined::OutsideDomain),
        },
        (Op::Coerce(ty), [value]) => value.coerced(ty).ok_or(Undefined::OutsideDomain)?,
        (Op::Has(tag), [value]) => Value::Bool(tag.fits(value)),
        (Op::Read, [Heap(cells), Ref(cell)]) => defined(cells.get(*cell))?,
        (Op::NextRef, [Heap(cells)]) => Ref(cells.len()),
        (Op::Closure(id, signature), _) => {
            Value::function(*signature, FunctionBody::Closure(*id, owned(operands).collect()))
        }
        (Op::Signature, [Function(function)]) => Value::Int(function.signature.into()),
        (_, [whole, rest @ ..]) if op.is_update() => {
            let mut whole = Value::clone(whole);
            op.update(&mut whole, rest)?;
            whole
        }
        _ => super::collections::apply(op, operands)?,
    })
}

impl Op {
    /// Whether the result is the first operand with one part changed.
    pub fn is_update(&self) -> bool {
        matches!(self, Op::Update | Op::Put | Op::Set(_) | Op::Write | Op::Allocate)
    }

    /// Applies an update to `whole`, which is copied only if it is shared.
    pub fn update(&self, whole: &mut Value, rest: &[&Value]) -> Result<(), Undefined> {
        let (place, new) = match (self, whole, rest) {
            (Op::Update, Value::Seq(seq), [index, new]) => (Arc::make_mut(seq).items.get_mut(natural(index)?), new),
            (Op::Write, Value::Heap(cells), [Value::Ref(cell), new]) => (Arc::make_mut(cells).get_mut(*cell), new),
            (Op::Set(name), Value::Record(record), [new]) => {
                (record.position(name).map(|position| &mut Arc::make_mut(record).values[position]), new)
            }
            (Op::Set(_), Value::Boxed(content), _) => return self.update(Arc::make_mut(content), rest),
            (Op::Allocate, Value::Heap(cells), &[new]) => {
                Arc::make_mut(cells).push(new.clone());
                return Ok(());
            }
            (Op::Put, Value::Map(map), &[key, new]) => {
                Arc::make_mut(map).insert(key.clone(), new.clone());
                return Ok(());
            }
            _ => return Err(Undefined::OutsideDomain),
        };
        *place.ok_or(Undefined::OutsideDomain)? = Value::clone(new);
        Ok(())
    }
}

/// A count or an index. One that is past every real size becomes the largest.
pub(super) fn natural(value: &Value) -> Result<usize, Undefined> {
    match value {
        Value::Int(n) if *n >= 0 => Ok(usize::try_from(*n).unwrap_or(usize::MAX)),
        Value::Big(n) if **n > IBig::ZERO => Ok(usize::MAX),
        _ => Err(Undefined::OutsideDomain),
    }
}
