//! The operators: their types and their values. The interpreter and constant folding share this one definition.

mod boxing;
mod collections;
mod foreign;
mod structures;

use std::cmp::Ordering;
use std::sync::Arc;

use dashu::base::{BitTest, DivEuclid, RemEuclid};

pub use boxing::Tag;
pub use foreign::{Foreign, Implementation, Mode};

use crate::{Constructor, Duty, IBig, Name, ProcedureId, RBig, Term, Type, Value};

/// No operation yields a number with more bits than this.
const MOST_BITS: usize = 1 << 20;

/// No operation yields a larger collection.
pub const MOST_ITEMS: usize = 1 << 22;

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
    /// Division that rounds towards zero: the remainder, `Rem`, has the dividend's sign.
    Quot,
    Rem,
    /// An integer to a power that is not negative.
    Pow,
    BitAnd,
    BitOr,
    BitXor,
    /// A byte, by an integer that is not negative. `ShiftRight` copies the highest bit.
    ShiftLeft,
    ShiftRight,
    /// The sequence of the operands, which have this type.
    Seq(Type),
    /// `[element, length]`.
    Repeat,
    Len,
    /// `[sequence, index]`.
    At,
    /// `[sequence, index, element]`.
    Update,
    /// `[a, b]`: the items of one sequence and then of another.
    Concat,
    /// `[sequence, from, to]`: the items at those of these indices that it has. `to` is excluded.
    Slice,
    Reverse,
    /// The set of the operands, which have this type.
    SetOf(Type),
    /// `[low, high]`: the set of the integers from `low` up to but without `high`.
    Range,
    /// `[element, set]`.
    Member,
    Union,
    Intersection,
    Difference,
    Subset,
    Card,
    PowerSet,
    /// The set of a sequence's items.
    Elements,
    /// The sequence of a set's elements, each once. Numbers ascend.
    Sorted,
    /// `[set, context…]`: any element of a set that is not empty. A proof covers every one.
    Pick(Choice),
    /// `[key, value, key, value…]`, of these two types. Of two values for one key, the later counts.
    MapOf(Type, Type),
    Domain,
    /// The set of a map's values.
    Values,
    /// `[map, key]`, where the key is in the domain.
    Lookup,
    /// `[map, key, value]`, whether or not the key is in the domain.
    Put,
    /// `[a, b]`: the map `b`, and `a` outside the domain of that.
    Override,
    /// The map of a set of records, with the key in the field `0` and the value in `1`, if that `IsFunctional`.
    FromPairs,
    /// Whether no two of a set of such pairs have the same key.
    IsFunctional,
    /// Of a real.
    IsInteger,
    /// Of a real. It is true of every value that a run meets.
    IsRational,
    Foreign(Arc<Foreign>),
    /// The record with these fields, which are sorted.
    Record(Arc<[Name]>),
    /// A field of a record, plain or boxed.
    Get(Name),
    /// `[record, value]`, plain or boxed. The record has the field already, with the value's type.
    Set(Name),
    /// The same value in another type, by boxing, unboxing and converting between integers and reals, at any depth.
    Coerce(Type),
    /// Whether an `Any` has this tag.
    Has(Tag),
    /// `[heap, reference]`.
    Read,
    /// `[heap, reference, value]`: the heap afterwards.
    Write,
    /// The reference that this heap's next `Allocate` gives a cell.
    NextRef,
    /// `[heap, value]`: the heap with one more cell.
    Allocate,
    /// A function value with this signature. The operands are the procedure's first inputs; its others, and its
    /// result if it has one, are `Any`.
    Closure(ProcedureId, u32),
    /// A function value's signature, as an integer.
    Signature,
    /// `[function, arguments…]`, where the function is not effectful. Its precondition is assumed.
    Invoke,
    Call(Arc<Call>),
    /// `[condition, value]`: the value, which is evaluated once the condition has been found true.
    /// Simplification keeps values, not checks, so a front end builds its terms with [`Term::app`].
    Check(Duty),
    /// A function that an engine has made up, and of which it states facts. No program has one.
    Symbol(Arc<Symbol>),
}

/// A place where a program leaves open which element it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    pub site: u32,
    /// Whether the element is a function of the site and the operands. If not, it is free at each evaluation.
    pub is_stable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub name: &'static str,
    /// Tells symbols of one name apart.
    pub index: usize,
    pub result: Type,
}

impl Symbol {
    pub fn apply(name: &'static str, index: usize, result: Type, args: impl Into<Box<[Term]>>) -> Term {
        Term::app(Op::Symbol(Arc::new(Symbol { name, index, result })), args)
    }
}

/// A call of a procedure that is not effectful.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub procedure: ProcedureId,
    pub name: Name,
    pub result: Type,
    pub precondition: Duty,
}

/// Why an operator has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// A zero divisor, an index out of range, a field that is not there; or what only a machine can run, such as a call.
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
            (Op::Div | Op::Mod | Op::Quot | Op::Rem | Op::Pow, [Int, Int]) | (Op::Floor, [Real]) => Some(Int),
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
            (Op::Call(call), _) => Some(call.result.clone()),
            (Op::Symbol(symbol), _) => Some(symbol.result.clone()),
            (Op::Check(_), [Bool, value]) => Some((*value).clone()),
            (Op::IsInteger | Op::IsRational, [Real]) => Some(Bool),
            (Op::Foreign(foreign), _) => Some(foreign.result.clone()),
            _ => structures::result_type(self, operands).or_else(|| collections::result_type(self, operands)),
        }
    }

    /// The value on well-typed operands.
    pub fn apply(&self, operands: &[Value]) -> Result<Value, Undefined> {
        self.apply_to(&Vec::from_iter(operands))
    }

    /// The same on operands that stay where they are.
    pub fn apply_to(&self, operands: &[&Value]) -> Result<Value, Undefined> {
        use Value::{Array, Bool, Data, Real};
        Ok(match (self, operands) {
            (Op::Not, [Bool(a)]) => Bool(!a),
            (Op::And, _) => Bool(!operands.contains(&&Bool(false))),
            (Op::Or, _) => Bool(operands.contains(&&Bool(true))),
            (Op::Implies, [Bool(a), Bool(b)]) => Bool(!a || *b),
            (Op::Ite, &[Bool(condition), a, b]) => if *condition { a } else { b }.clone(),
            (Op::Eq, [a, b]) => Bool(a == b),
            (Op::Lt, [a, b]) => Bool(compare(a, b).is_lt()),
            (Op::Le, [a, b]) => Bool(compare(a, b).is_le()),
            (Op::Gt, [a, b]) => Bool(compare(a, b).is_gt()),
            (Op::Ge, [a, b]) => Bool(compare(a, b).is_ge()),
            (Op::Add, &[first, ref rest @ ..]) => rest.iter().fold(first.clone(), |sum, b| add(&sum, b)),
            (Op::Mul, &[first, ref rest @ ..]) => {
                rest.iter().try_fold(first.clone(), |product, b| multiply(&product, b))?
            }
            (Op::Neg, [Real(a)]) => (-&**a).into(),
            (Op::Neg, [a]) => (-int(a)).into(),
            (Op::Div | Op::Mod | Op::Quot | Op::Rem, [_, Value::Int(0)]) => return Err(Undefined::OutsideDomain),
            (Op::Quot, [Value::Int(a), Value::Int(b)]) if let Some(n) = a.checked_div(*b) => Value::Int(n),
            (Op::Rem, [Value::Int(a), Value::Int(b)]) if let Some(n) = a.checked_rem(*b) => Value::Int(n),
            (Op::Quot, [a, b]) => (int(a) / int(b)).into(),
            (Op::Rem, [a, b]) => (int(a) % int(b)).into(),
            (Op::Pow, [a, b]) => power(int(a), int(b))?.into(),
            (Op::Div, [a, b]) => int(a).div_euclid(int(b)).into(),
            (Op::Mod, [a, b]) => IBig::from(int(a).rem_euclid(int(b))).into(),
            (Op::RealDiv, [_, Real(b)]) if **b == RBig::ZERO => return Err(Undefined::OutsideDomain),
            (Op::RealDiv, [a, Real(b)]) => multiply(a, &(RBig::ONE / &**b).into())?,
            (Op::ToReal, [a]) => RBig::from(int(a)).into(),
            (Op::Floor, [Real(a)]) => a.floor().into(),
            (Op::IsInteger, [Real(a)]) => Bool(a.denominator().is_one()),
            (Op::IsRational, _) => Bool(true),
            (Op::Select, [Array(array), index]) => array.get(index).clone(),
            (Op::Store, &[Array(array), index, element]) => Array(Arc::new(array.with(index.clone(), element.clone()))),
            (Op::ConstArray(index), &[element]) => Value::constant_array(index.clone(), element.clone()),
            (Op::Construct(c), _) => Value::data(c.clone(), owned(operands).collect()),
            (Op::Is(c), [Data(data)]) => Bool(data.constructor.index == c.index),
            (Op::Field(c, i), [Data(data)]) if data.constructor.index == c.index => data.fields[*i].clone(),
            (Op::Check(_), &[Bool(true), value]) => value.clone(),
            (
                Op::Field(..) | Op::Check(_) | Op::Call(_) | Op::Invoke | Op::Symbol(_) | Op::Pick(_) | Op::Foreign(_),
                _,
            ) => {
                return Err(Undefined::OutsideDomain);
            }
            _ => structures::apply(self, operands)?,
        })
    }
}

fn owned<'a>(operands: &'a [&Value]) -> impl Iterator<Item = Value> + 'a {
    operands.iter().copied().cloned()
}

fn int(value: &Value) -> IBig {
    value.as_int().expect("a well-typed operand")
}

fn power(base: IBig, exponent: IBig) -> Result<IBig, Undefined> {
    if exponent < IBig::ZERO {
        return Err(Undefined::OutsideDomain);
    }
    if (IBig::NEG_ONE..=IBig::ONE).contains(&base) && !exponent.is_zero() {
        return Ok(if exponent.bit(0) { base } else { &base * &base });
    }
    let is_small = |exponent: &usize| exponent.saturating_mul(base.bit_len()) <= MOST_BITS;
    usize::try_from(&exponent).ok().filter(is_small).map(|exponent| base.pow(exponent)).ok_or(Undefined::TooLarge)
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
