//! The way between plain values and their one form in `Any`.

use std::sync::Arc;

use crate::{Name, Type, Value};

/// A test on the outermost layer of a value of type `Any`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tag {
    Null,
    Bool,
    Int,
    Byte,
    Seq,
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
            Type::Byte => Tag::Byte,
            Type::Seq(_) => Tag::Seq,
            Type::Ref => Tag::Ref,
            Type::Function => Tag::Function,
            Type::Record(fields) => Tag::Record(fields.iter().map(|(name, _)| name.clone()).collect()),
            Type::Real | Type::Array(_) | Type::Data(_) | Type::Any | Type::Heap => return None,
        })
    }

    /// Whether the values with the narrowest tag `other` have this one.
    pub fn includes(&self, other: &Tag) -> bool {
        match (self, other) {
            (Tag::Field(name), Tag::Record(names)) => names.contains(name),
            _ => self == other,
        }
    }

    pub(super) fn fits(&self, value: &Value) -> bool {
        match (self, value.content()) {
            (Tag::Record(names), Value::Record(record)) => *names == record.names,
            (Tag::Field(name), Value::Record(record)) => record.names.contains(name),
            (Tag::Null, Value::Null)
            | (Tag::Bool, Value::Bool(_))
            | (Tag::Int, Value::Int(_) | Value::Big(_))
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
            (Value::Record(record), Type::Record(fields)) if record.names.iter().eq(fields.iter().map(|f| &f.0)) => {
                let values: Option<Vec<Value>> =
                    record.values.iter().zip(fields.iter()).map(|(value, (_, ty))| value.coerced(ty)).collect();
                Some(Value::record(record.names.clone(), values?))
            }
            (content, _) => (content.ty() == *ty).then(|| content.clone()),
        }
    }
}
