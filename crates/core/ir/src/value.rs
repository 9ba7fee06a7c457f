use std::collections::BTreeMap;
use std::sync::Arc;

use dashu::base::BitTest;

use crate::{Constructor, IBig, RBig, Type};

/// What a term evaluates to. Each value has one form, so `==` is the core's equality.
/// The derived order is only for sorting: it is not that of the numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    Bool(bool),
    Int(i64),
    /// An integer that does not fit in [`Value::Int`].
    Big(Arc<IBig>),
    Real(Arc<RBig>),
    Array(Arc<ArrayValue>),
    Data(Arc<DataValue>),
}

/// An array that is `default` wherever it has no entry. No entry equals `default`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ArrayValue {
    pub index_type: Type,
    pub default: Value,
    pub entries: BTreeMap<Value, Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DataValue {
    pub constructor: Arc<Constructor>,
    pub fields: Vec<Value>,
}

impl ArrayValue {
    pub fn get(&self, index: &Value) -> &Value {
        self.entries.get(index).unwrap_or(&self.default)
    }

    pub fn with(&self, index: Value, element: Value) -> ArrayValue {
        let mut result = self.clone();
        // Two entries could hide the default, so over the Booleans it is always the element at `false`.
        let (index, element) = if index == Value::Bool(false) {
            result.default = element;
            (Value::Bool(true), self.get(&Value::Bool(true)).clone())
        } else {
            (index, element)
        };
        if element == result.default {
            result.entries.remove(&index);
        } else {
            result.entries.insert(index, element);
        }
        result
    }
}

impl Value {
    pub fn constant_array(index_type: Type, default: Value) -> Value {
        Value::Array(Arc::new(ArrayValue { index_type, default, entries: BTreeMap::new() }))
    }

    pub fn data(constructor: Arc<Constructor>, fields: Vec<Value>) -> Value {
        Value::Data(Arc::new(DataValue { constructor, fields }))
    }

    pub fn ty(&self) -> Type {
        match self {
            Value::Bool(_) => Type::Bool,
            Value::Int(_) | Value::Big(_) => Type::Int,
            Value::Real(_) => Type::Real,
            Value::Array(array) => Type::array(array.index_type.clone(), array.default.ty()),
            Value::Data(data) => Type::Data(data.constructor.datatype),
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(b) = self { Some(*b) } else { None }
    }

    pub fn as_int(&self) -> Option<IBig> {
        match self {
            Value::Int(n) => Some(IBig::from(*n)),
            Value::Big(n) => Some(IBig::clone(n)),
            _ => None,
        }
    }

    /// How many bits a large number takes, and 0 for any other value.
    pub fn big_bits(&self) -> usize {
        match self {
            Value::Big(n) => n.bit_len(),
            Value::Real(r) => r.numerator().bit_len() + r.denominator().bit_len(),
            _ => 0,
        }
    }
}

impl From<bool> for Value {
    fn from(b: bool) -> Value {
        Value::Bool(b)
    }
}

impl From<i64> for Value {
    fn from(n: i64) -> Value {
        Value::Int(n)
    }
}

impl From<IBig> for Value {
    fn from(n: IBig) -> Value {
        i64::try_from(&n).map_or_else(|_| Value::Big(Arc::new(n)), Value::Int)
    }
}

impl From<RBig> for Value {
    fn from(r: RBig) -> Value {
        Value::Real(Arc::new(r))
    }
}
