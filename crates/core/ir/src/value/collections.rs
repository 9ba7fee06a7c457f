//! Finite sets and maps, as sorted vectors.

use std::sync::Arc;

use crate::{Type, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SetValue {
    /// Ascending, with no repeats.
    pub items: Vec<Value>,
    pub element: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MapValue {
    /// Each key with its value. The keys ascend, with no repeats.
    pub(crate) pairs: Vec<[Value; 2]>,
    pub key: Type,
    pub value: Type,
}

impl SetValue {
    pub fn contains(&self, item: &Value) -> bool {
        self.items.binary_search(item).is_ok()
    }
}

impl MapValue {
    /// By ascending key.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&Value, &Value)> + DoubleEndedIterator + Clone {
        self.pairs.iter().map(|[key, value]| (key, value))
    }

    pub fn len(&self) -> usize {
        self.pairs.len()
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    pub fn get(&self, key: &Value) -> Option<&Value> {
        Some(&self.pairs[self.place(key).ok()?][1])
    }

    pub fn insert(&mut self, key: Value, value: Value) {
        match self.place(&key) {
            Ok(place) => self.pairs[place][1] = value,
            Err(place) => self.pairs.insert(place, [key, value]),
        }
    }

    fn place(&self, key: &Value) -> Result<usize, usize> {
        self.pairs.binary_search_by(|[other, _]| other.cmp(key))
    }
}

impl Value {
    /// The sequence, set or map of this type that has these [`Value::parts`].
    pub fn collection(ty: &Type, parts: Vec<Value>) -> Option<Value> {
        Some(match ty {
            Type::Seq(element) => Value::seq(Type::clone(element), parts),
            Type::Set(element) => Value::set(Type::clone(element), parts),
            Type::Map(types) => {
                let mut parts = parts.into_iter();
                Value::map(types.0.clone(), types.1.clone(), std::iter::from_fn(|| parts.next().zip(parts.next())))
            }
            _ => return None,
        })
    }

    /// The items may come in any order, and may repeat.
    pub fn set(element: Type, items: impl IntoIterator<Item = Value>) -> Value {
        let mut items = Vec::from_iter(items);
        if !items.is_sorted_by(|a, b| a < b) {
            items.sort();
            items.dedup();
        }
        Value::Set(Arc::new(SetValue { items, element }))
    }

    /// The pairs may come in any order. Of two with one key, the later counts.
    pub fn map(key: Type, value: Type, pairs: impl IntoIterator<Item = (Value, Value)>) -> Value {
        let mut pairs = Vec::from_iter(pairs.into_iter().map(<[Value; 2]>::from));
        if !pairs.is_sorted_by(|a, b| a[0] < b[0]) {
            pairs.sort_by(|a, b| a[0].cmp(&b[0]));
            pairs.dedup_by(|later, earlier| {
                let is_repeat = later[0] == earlier[0];
                if is_repeat {
                    std::mem::swap(later, earlier);
                }
                is_repeat
            });
        }
        Value::Map(Arc::new(MapValue { pairs, key, value }))
    }
}
