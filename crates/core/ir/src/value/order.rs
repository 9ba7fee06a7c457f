//! The order of values. Numbers ascend, and boxing keeps the order, so a set lists its elements alike in every type.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{RecordValue, Value};

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            _ => compare(self, other),
        }
    }
}

impl PartialOrd for Value {
    #[inline]
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn compare(a: &Value, b: &Value) -> Ordering {
    use Value::*;
    match (a, b) {
        (Bool(a), Bool(b)) => a.cmp(b),
        (Big(a), Big(b)) => a.cmp(b),
        (Real(a), Real(b)) => a.cmp(b),
        (Array(a), Array(b)) => shared(a, b),
        (Data(a), Data(b)) => shared(a, b),
        (Byte(a), Byte(b)) => a.cmp(b),
        (Char(a), Char(b)) => a.cmp(b),
        (Quote(a), Quote(b)) => shared(a, b),
        (Seq(a), Seq(b)) => shared(a, b),
        (Set(a), Set(b)) => shared(a, b),
        (Map(a), Map(b)) => shared(a, b),
        (Record(a), Record(b)) => shared(a, b),
        (Boxed(a), Boxed(b)) => shared(a, b),
        (Ref(a), Ref(b)) => a.cmp(b),
        (Heap(a), Heap(b)) => shared(a, b),
        (Function(a), Function(b)) => shared(a, b),
        (Int(_) | Big(_) | Real(_), Int(_) | Big(_) | Real(_)) => {
            a.as_rational().cmp(&b.as_rational()).then(rank(a).cmp(&rank(b)))
        }
        _ => rank(a).cmp(&rank(b)),
    }
}

fn shared<T: Ord + ?Sized>(a: &Arc<T>, b: &Arc<T>) -> Ordering {
    if Arc::ptr_eq(a, b) { Ordering::Equal } else { a.cmp(b) }
}

fn rank(value: &Value) -> u8 {
    match value {
        Value::Bool(_) => 0,
        Value::Int(_) | Value::Big(_) => 1,
        Value::Real(_) => 2,
        Value::Array(_) => 3,
        Value::Data(_) => 4,
        Value::Byte(_) => 5,
        Value::Char(_) => 6,
        Value::Quote(_) => 7,
        Value::Seq(_) => 8,
        Value::Set(_) => 9,
        Value::Map(_) => 10,
        Value::Record(_) => 11,
        Value::Null => 12,
        Value::Boxed(_) => 13,
        Value::Ref(_) => 14,
        Value::Heap(_) => 15,
        Value::Function(_) => 16,
    }
}

/// The values come first: two records that meet mostly have the same names.
impl Ord for RecordValue {
    fn cmp(&self, other: &RecordValue) -> Ordering {
        self.values.cmp(&other.values).then_with(|| shared(&self.names, &other.names))
    }
}

impl PartialOrd for RecordValue {
    fn partial_cmp(&self, other: &RecordValue) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for RecordValue {
    fn eq(&self, other: &RecordValue) -> bool {
        self.values == other.values && self.has_names(&other.names)
    }
}

impl Eq for RecordValue {}

impl std::hash::Hash for RecordValue {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.names.first().hash(state);
        self.values.hash(state);
    }
}
