mod collections;
mod order;

use std::collections::BTreeMap;
use std::sync::Arc;

use dashu::base::BitTest;

pub use collections::{MapValue, SetValue};

use crate::{Constructor, IBig, Name, ProcedureId, RBig, Type};

/// What a term evaluates to. Each value has one form, so `==` is the core's equality.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Bool(bool),
    Int(i64),
    /// An integer that does not fit in [`Value::Int`].
    Big(Arc<IBig>),
    Real(Arc<RBig>),
    Array(Arc<ArrayValue>),
    Data(Arc<DataValue>),
    Byte(u8),
    Char(char),
    Quote(Name),
    Seq(Arc<SeqValue>),
    Set(Arc<SetValue>),
    Map(Arc<MapValue>),
    Record(Arc<RecordValue>),
    /// Of type `Any`.
    Null,
    /// Of type `Any`, and so are the elements or fields of what it holds. [`Value::boxed`] makes one.
    Boxed(Arc<Value>),
    /// An index into the heap.
    Ref(usize),
    Heap(Arc<Vec<Value>>),
    Function(Arc<FunctionValue>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SeqValue {
    pub items: Vec<Value>,
    pub element: Type,
}

#[derive(Clone, Debug)]
pub struct RecordValue {
    /// Sorted.
    pub names: Arc<[Name]>,
    pub values: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionValue {
    /// The front end's number for its source type.
    pub signature: u32,
    pub body: FunctionBody,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FunctionBody {
    /// A procedure, with the values of its first inputs.
    Closure(ProcedureId, Vec<Value>),
    /// Made up for a test: it always gives this boxed value.
    Constant(Value),
}

impl RecordValue {
    pub fn has_names(&self, names: &Arc<[Name]>) -> bool {
        Arc::ptr_eq(&self.names, names) || self.names == *names
    }

    pub fn position(&self, name: &Name) -> Option<usize> {
        self.names.iter().position(|other| other == name)
    }

    pub fn get(&self, name: &Name) -> Option<&Value> {
        Some(&self.values[self.position(name)?])
    }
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

    pub fn seq(element: Type, items: impl IntoIterator<Item = Value>) -> Value {
        Value::Seq(Arc::new(SeqValue { element, items: items.into_iter().collect() }))
    }

    /// The names must be sorted.
    pub fn record(names: Arc<[Name]>, values: impl IntoIterator<Item = Value>) -> Value {
        Value::Record(Arc::new(RecordValue { names, values: values.into_iter().collect() }))
    }

    pub fn function(signature: u32, body: FunctionBody) -> Value {
        Value::Function(Arc::new(FunctionValue { signature, body }))
    }

    /// The values directly within a collection, a record, a box, a heap, a function or a constructor.
    /// Those of a map are each key and then its value.
    pub fn parts(&self) -> &[Value] {
        match self {
            Value::Data(data) => &data.fields,
            Value::Seq(seq) => &seq.items,
            Value::Set(set) => &set.items,
            Value::Map(map) => map.pairs.as_flattened(),
            Value::Record(record) => &record.values,
            Value::Boxed(content) => std::slice::from_ref(content),
            Value::Heap(cells) => cells,
            Value::Function(function) => match &function.body {
                FunctionBody::Closure(_, captured) => captured,
                FunctionBody::Constant(result) => std::slice::from_ref(result),
            },
            _ => &[],
        }
    }

    pub fn ty(&self) -> Type {
        match self {
            Value::Bool(_) => Type::Bool,
            Value::Int(_) | Value::Big(_) => Type::Int,
            Value::Real(_) => Type::Real,
            Value::Array(array) => Type::array(array.index_type.clone(), array.default.ty()),
            Value::Data(data) => Type::Data(data.constructor.datatype),
            Value::Byte(_) => Type::Byte,
            Value::Char(_) => Type::Char,
            Value::Quote(_) => Type::Quote,
            Value::Set(set) => Type::set(set.element.clone()),
            Value::Map(map) => Type::map(map.key.clone(), map.value.clone()),
            Value::Seq(seq) => Type::seq(seq.element.clone()),
            Value::Record(record) => {
                Type::Record(record.names.iter().cloned().zip(record.values.iter().map(Value::ty)).collect())
            }
            Value::Null | Value::Boxed(_) => Type::Any,
            Value::Ref(_) => Type::Ref,
            Value::Heap(_) => Type::Heap,
            Value::Function(_) => Type::Function,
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

    /// Any plain number.
    pub fn as_rational(&self) -> Option<RBig> {
        if let Value::Real(r) = self { Some(RBig::clone(r)) } else { self.as_int().map(RBig::from) }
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
