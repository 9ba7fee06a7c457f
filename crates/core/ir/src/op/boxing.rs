//! The way between plain values and their one form in `Any`.

use std::sync::Arc;

use crate::{Name, Type, Value};

/// A test on the outermost layer of a value of type `Any`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tag {
    Null,
    Bool,
    Int,
    /// An integer or another real. An integer has one boxed form, whichever type it was boxed from.
    Number,
    Byte,
    Char,
    Quote,
    Seq,
    Set,
    Map,
    Ref,
    Function,
    /// A record with exactly these fields, which are sorted.
    Record(Arc<[Name]>),
    /// A record with this field, and perhaps others.
    Field(Name),
}

impl Tag {
    /// The narrowest tag of a plain type's boxed values.
    pub fn of(ty: &Type) -> Option<Tag> {
        Some(match ty {
            Type::Bool => Tag::Bool,
            Type::Int => Tag::Int,
            Type::Real => Tag::Number,
            Type::Byte => Tag::Byte,
            Type::Char => Tag::Char,
            Type::Quote => Tag::Quote,
            Type::Set(_) => Tag::Set,
            Type::Map(_) => Tag::Map,
            Type::Seq(_) => Tag::Seq,
            Type::Ref => Tag::Ref,
            Type::Function => Tag::Function,
            Type::Record(fields) => Tag::Record(fields.iter().map(|(name, _)| name.clone()).collect()),
            Type::Array(_) | Type::Data(_) | Type::Any | Type::Heap => return None,
        })
    }

    /// Whether all values with the narrowest tag `other` have this one. If not, none has, but that some numbers are
    /// integers.
    pub fn includes(&self, other: &Tag) -> bool {
        match (self, other) {
            (Tag::Field(name), Tag::Record(names)) => names.contains(name),
            (Tag::Number, Tag::Int) => true,
            _ => self == other,
        }
    }

    /// Whether the value, plain or boxed, has this tag.
    pub fn fits(&self, value: &Value) -> bool {
        match (self, value.content()) {
            (Tag::Record(names), Value::Record(record)) => record.has_names(names),
            (Tag::Field(name), Value::Record(record)) => record.names.contains(name),
            (Tag::Null, Value::Null)
            | (Tag::Bool, Value::Bool(_))
            | (Tag::Int | Tag::Number, Value::Int(_) | Value::Big(_))
            | (Tag::Number, Value::Real(_))
            | (Tag::Char, Value::Char(_))
            | (Tag::Quote, Value::Quote(_))
            | (Tag::Set, Value::Set(_))
            | (Tag::Map, Value::Map(_))
            | (Tag::Byte, Value::Byte(_))
            | (Tag::Seq, Value::Seq(_))
            | (Tag::Ref, Value::Ref(_))
            | (Tag::Function, Value::Function(_)) => true,
            _ => false,
        }
    }
}

impl Value {
    /// What is in the box, whose own parts are still boxed. Any other value is its own content.
    pub fn content(&self) -> &Value {
        if let Value::Boxed(content) = self { content } else { self }
    }

    /// The value's form in `Any`.
    pub fn boxed(&self) -> Value {
        Value::Boxed(Arc::new(match self {
            Value::Null | Value::Boxed(_) => return self.clone(),
            Value::Seq(seq) if seq.element != Type::Any => Value::seq(Type::Any, seq.items.iter().map(Value::boxed)),
            Value::Real(real) if real.denominator().is_one() => real.numerator().clone().into(),
            Value::Set(set) if set.element != Type::Any => Value::set(Type::Any, set.items.iter().map(Value::boxed)),
            Value::Map(map) if map.key != Type::Any || map.value != Type::Any => {
                Value::map(Type::Any, Type::Any, map.entries().map(|(key, value)| (key.boxed(), value.boxed())))
            }
            Value::Record(record) => Value::record(record.names.clone(), record.values.iter().map(Value::boxed)),
            _ => self.clone(),
        }))
    }

    /// The same value as one of type `ty`, if that has it. Either may be boxed, in whole or in part.
    pub fn coerced(&self, ty: &Type) -> Option<Value> {
        match (self.content(), ty) {
            (_, Type::Any) => Some(self.boxed()),
            (content @ Value::Seq(seq), Type::Seq(element)) if seq.element == **element => Some(content.clone()),
            (Value::Seq(seq), Type::Seq(element)) => {
                let items: Option<Vec<Value>> = seq.items.iter().map(|item| item.coerced(element)).collect();
                Some(Value::seq(Type::clone(element), items?))
            }
            (content @ Value::Set(set), Type::Set(element)) if set.element == **element => Some(content.clone()),
            (Value::Set(set), Type::Set(element)) => {
                let items: Option<Vec<Value>> = set.items.iter().map(|item| item.coerced(element)).collect();
                Some(Value::set(Type::clone(element), items?))
            }
            (content @ Value::Map(map), Type::Map(parts)) if map.key == parts.0 && map.value == parts.1 => {
                Some(content.clone())
            }
            (Value::Map(map), Type::Map(parts)) => {
                let pairs: Option<Vec<_>> =
                    map.entries().map(|(key, value)| key.coerced(&parts.0).zip(value.coerced(&parts.1))).collect();
                Some(Value::map(parts.0.clone(), parts.1.clone(), pairs?))
            }
            (content @ (Value::Int(_) | Value::Big(_)), Type::Real) => content.as_rational().map(Value::from),
            (Value::Real(real), Type::Int) => real.denominator().is_one().then(|| real.numerator().clone().into()),
            (Value::Record(record), Type::Record(fields)) if record.names.iter().eq(fields.iter().map(|f| &f.0)) => {
                let values: Option<Vec<Value>> =
                    record.values.iter().zip(fields.iter()).map(|(value, (_, ty))| value.coerced(ty)).collect();
                Some(Value::record(record.names.clone(), values?))
            }
            (Value::Record(_) | Value::Seq(_) | Value::Set(_) | Value::Map(_), _) => None,
            (content, _) => (content.ty() == *ty).then(|| content.clone()),
        }
    }
}
