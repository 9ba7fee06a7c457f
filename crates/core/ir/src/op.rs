//! The operators: their types and their values. The interpreter and constant folding share this one definition.

use std::cmp::Ordering;
use std::sync::Arc;

use dashu::base::{DivEuclid, RemEuclid};

use crate::{Constructor, IBig, RBig, Type, Value};

/// No operation yields a number with more bits than this.
const MOST_BITS: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Not,
    /// Any number of operands, evaluated from the left and only as far as needed. So are `Or`, `Implies` and `Ite`.
    And,
    Or,
    Implies,
    Ite,
    Eq,
    Lt,
    Le,
    Gt,
    Ge,
    /// One operand or more, like `Mul`. Subtraction is the addition of a `Neg`.
    Add,
    Neg,
    Mul,
    /// Euclidean division of integers: the remainder, `Mod`, is never negative.
    Div,
    Mod,
    RealDiv,
    ToReal,
    Floor,
    Select,
    Store,
    /// The array, with this index type, whose every element is the operand.
    ConstArray(Type),
    Construct(Arc<Constructor>),
    Is(Arc<Constructor>),
    Field(Arc<Constructor>, usize),
}

/// Why an operator has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// A zero divisor, or a field of another constructor.
    OutsideDomain,
    TooLarge,
}

impl Op {
    /// The type of the result, unless the operands' types don't fit.
    pub fn result_type(&self, operands: &[&Type]) -> Option<Type> {
        use Type::{Array, Bool, Data, Int, Real};
        let all = |ty: &Type| operands.iter().all(|operand| *operand == ty);
        match (self, operands) {
            (Op::Not, [_]) | (Op::And | Op::Or, _) | (Op::Implies, [_, _]) => all(&Bool).then_some(Bool),
            (Op::Ite, [Bool, a, b]) if a == b => Some((*a).clone()),
            (Op::Eq, [a, b]) if a == b => Some(Bool),
            (Op::Lt | Op::Le | Op::Gt | Op::Ge, [a, b]) if a == b && a.is_number() => Some(Bool),
            (Op::Add | Op::Mul, [a, ..]) | (Op::Neg, [a]) if a.is_number() && all(a) => Some((*a).clone()),
            (Op::Div | Op::Mod, [Int, Int]) | (Op::Floor, [Real]) => Some(Int),
            (Op::RealDiv, [Real, Real]) | (Op::ToReal, [Int]) => Some(Real),
            (Op::Select, [Array(parts), index]) if parts.0 == **index => Some(parts.1.clone()),
            (Op::Store, [array @ Array(parts), index, element]) if parts.0 == **index && parts.1 == **element => {
                Some((*array).clone())
            }
            (Op::ConstArray(index), [element]) => Some(Type::array(index.clone(), (*element).clone())),
            (Op::Construct(c), _) if c.fields.iter().map(|f| &f.ty).eq(operands.iter().copied()) => {
                Some(Data(c.datatype))
            }
            (Op::Is(c), [Data(id)]) if c.datatype == *id => Some(Bool),
            (Op::Field(c, i), [Data(id)]) if c.datatype == *id => Some(c.fields[*i].ty.clone()),
            _ => None,
        }
    }

    /// The value on well-typed operands.
    pub fn apply(&self, operands: &[Value]) -> Result<Value, Undefined> {
        use Value::{Array, Bool, Data, Real};
        Ok(match (self, operands) {
            (Op::Not, [Bool(a)]) => Bool(!a),
            (Op::And, _) => Bool(!operands.contains(&Bool(false))),
            (Op::Or, _) => Bool(operands.contains(&Bool(true))),
            (Op::Implies, [Bool(a), Bool(b)]) => Bool(!a || *b),
            (Op::Ite, [Bool(condition), a, b]) => if *condition { a } else { b }.clone(),
            (Op::Eq, [a, b]) => Bool(a == b),
            (Op::Lt, [a, b]) => Bool(compare(a, b).is_lt()),
            (Op::Le, [a, b]) => Bool(compare(a, b).is_le()),
            (Op::Gt, [a, b]) => Bool(compare(a, b).is_gt()),
            (Op::Ge, [a, b]) => Bool(compare(a, b).is_ge()),
            (Op::Add, [first, rest @ ..]) => rest.iter().fold(first.clone(), |sum, b| add(&sum, b)),
            (Op::Mul, [first, rest @ ..]) => rest.iter().try_fold(first.clone(), |product, b| multiply(&product, b))?,
            (Op::Neg, [Real(a)]) => (-&**a).into(),
            (Op::Neg, [a]) => (-int(a)).into(),
            (Op::Div | Op::Mod, [_, Value::Int(0)]) => return Err(Undefined::OutsideDomain),
            (Op::Div, [a, b]) => int(a).div_euclid(int(b)).into(),
            (Op::Mod, [a, b]) => IBig::from(int(a).rem_euclid(int(b))).into(),
            (Op::RealDiv, [_, Real(b)]) if **b == RBig::ZERO => return Err(Undefined::OutsideDomain),
            (Op::RealDiv, [a, Real(b)]) => multiply(a, &(RBig::ONE / &**b).into())?,
            (Op::ToReal, [a]) => RBig::from(int(a)).into(),
            (Op::Floor, [Real(a)]) => a.floor().into(),
            (Op::Select, [Array(array), index]) => array.get(index).clone(),
            (Op::Store, [Array(array), index, element]) => Array(Arc::new(array.with(index.clone(), element.clone()))),
            (Op::ConstArray(index), [element]) => Value::constant_array(index.clone(), element.clone()),
            (Op::Construct(c), _) => Value::data(c.clone(), operands.to_vec()),
            (Op::Is(c), [Data(data)]) => Bool(data.constructor.index == c.index),
            (Op::Field(c, i), [Data(data)]) if data.constructor.index == c.index => data.fields[*i].clone(),
            (Op::Field(..), [_]) => return Err(Undefined::OutsideDomain),
            _ => unreachable!("{self:?} does not apply to {operands:?}"),
        })
    }
}

fn int(value: &Value) -> IBig {
    value.as_int().expect("a well-typed operand")
}

fn compare(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => a.cmp(b),
        (Value::Real(a), Value::Real(b)) => a.cmp(b),
        _ => int(a).cmp(&int(b)),
    }
}

fn add(a: &Value, b: &Value) -> Value {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) if let Some(sum) = a.checked_add(*b) => Value::Int(sum),
        (Value::Real(a), Value::Real(b)) => (&**a + &**b).into(),
        _ => (int(a) + int(b)).into(),
    }
}

fn multiply(a: &Value, b: &Value) -> Result<Value, Undefined> {
    Ok(match (a, b) {
        (Value::Int(a), Value::Int(b)) if let Some(product) = a.checked_mul(*b) => Value::Int(product),
        _ if a.big_bits() + b.big_bits() > MOST_BITS => return Err(Undefined::TooLarge),
        (Value::Real(a), Value::Real(b)) => (&**a * &**b).into(),
        _ => (int(a) * int(b)).into(),
    })
}
