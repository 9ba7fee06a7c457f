use std::sync::Arc;

use crate::Value;

/// The name of a record's field.
pub type Name = Arc<str>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    Bool,
    Int,
    Real,
    /// A total function from the first type, which is `Bool` or infinite, to the second.
    Array(Arc<(Type, Type)>),
    Data(DatatypeId),
    /// Eight bits.
    Byte,
    /// Finite sequences, counted from 0.
    Seq(Arc<Type>),
    /// Finite sets.
    Set(Arc<Type>),
    /// Finite maps from the first type to the second.
    Map(Arc<(Type, Type)>),
    Char,
    /// Names, of which there are infinitely many, and which can only be compared.
    Quote,
    /// Fields sorted by name. A tuple is a record whose names are numerals.
    Record(Arc<[(Name, Type)]>),
    /// Null, and the boxed values of the types that [`Type::is_boxable`] accepts.
    Any,
    /// A reference to a cell of a heap.
    Ref,
    /// Cells that each hold an `Any`.
    Heap,
    /// Function and procedure values. Their arguments and results are `Any`.
    Function,
}

impl Type {
    pub fn array(index: Type, element: Type) -> Type {
        Type::Array(Arc::new((index, element)))
    }

    pub fn seq(element: Type) -> Type {
        Type::Seq(Arc::new(element))
    }

    pub fn set(element: Type) -> Type {
        Type::Set(Arc::new(element))
    }

    pub fn map(key: Type, value: Type) -> Type {
        Type::Map(Arc::new((key, value)))
    }

    /// The fields may come in any order.
    pub fn record(fields: impl IntoIterator<Item = (Name, Type)>) -> Type {
        let mut fields = Vec::from_iter(fields);
        fields.sort();
        Type::Record(fields.into())
    }

    /// A sequence's element type.
    pub fn element(&self) -> Option<&Type> {
        if let Type::Seq(element) = self { Some(element) } else { None }
    }

    /// The element type of a set or a sequence.
    pub fn member(&self) -> Option<&Type> {
        if let Type::Seq(element) | Type::Set(element) = self { Some(element) } else { None }
    }

    /// The type of a record's field, which is `Any` in a boxed record.
    pub fn field(&self, name: &str) -> Option<&Type> {
        match self {
            Type::Record(fields) => fields.iter().find(|field| *field.0 == *name).map(|field| &field.1),
            Type::Any => Some(self),
            _ => None,
        }
    }

    pub fn is_boxable(&self) -> bool {
        match self {
            Type::Bool | Type::Int | Type::Byte | Type::Any | Type::Ref | Type::Function => true,
            Type::Real | Type::Char | Type::Quote => true,
            Type::Seq(element) | Type::Set(element) => element.is_boxable(),
            Type::Map(parts) => parts.0.is_boxable() && parts.1.is_boxable(),
            Type::Record(fields) => fields.iter().all(|(_, ty)| ty.is_boxable()),
            Type::Array(_) | Type::Data(_) | Type::Heap => false,
        }
    }

    /// Whether a coercion to `other` only boxes and makes integers real, and so loses nothing.
    pub fn widens_to(&self, other: &Type) -> bool {
        match (self, other) {
            (Type::Int, Type::Real) => true,
            (Type::Seq(a), Type::Seq(b)) | (Type::Set(a), Type::Set(b)) => a.widens_to(b),
            (Type::Map(a), Type::Map(b)) => a.0.widens_to(&b.0) && a.1.widens_to(&b.1),
            (Type::Record(a), Type::Record(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && a.1.widens_to(&b.1))
            }
            _ => self == other || *other == Type::Any,
        }
    }

    /// Whether Horn clauses can speak of it.
    pub fn is_plain(&self) -> bool {
        matches!(self, Type::Bool | Type::Int | Type::Real | Type::Array(_) | Type::Data(_))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Type::Int | Type::Real)
    }
}

/// An index into [`Datatypes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DatatypeId(pub usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Field {
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Constructor {
    pub datatype: DatatypeId,
    /// Its place among the constructors of its type.
    pub index: usize,
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Datatype {
    pub name: String,
    pub constructors: Vec<Arc<Constructor>>,
}

/// The algebraic data types of a module, which may refer to each other.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Datatypes(pub Vec<Datatype>);

impl std::ops::Index<DatatypeId> for Datatypes {
    type Output = Datatype;

    fn index(&self, id: DatatypeId) -> &Datatype {
        &self.0[id.0]
    }
}

impl Datatypes {
    /// A simplest value of the type, unless it has none.
    pub fn simplest(&self, ty: &Type) -> Option<Value> {
        let mut known = Vec::new();
        if matches!(ty, Type::Array(_) | Type::Data(_)) {
            known.resize(self.0.len(), None);
            while let Some((id, value)) = (0..known.len())
                .filter(|&id| known[id].is_none())
                .find_map(|id| Some((id, self.0[id].constructors.iter().find_map(|c| construct_from(c, &known))?)))
            {
                known[id] = Some(value);
            }
        }
        simplest_from(ty, &known)
    }

    /// Whether the type certainly has infinitely many values.
    pub fn is_infinite(&self, ty: &Type) -> bool {
        self.is_infinite_below(ty, &mut Vec::new(), &mut Vec::new())
    }

    fn is_infinite_below(&self, ty: &Type, open: &mut Vec<DatatypeId>, finite: &mut Vec<DatatypeId>) -> bool {
        match ty {
            Type::Bool | Type::Byte | Type::Char => false,
            Type::Quote => true,
            Type::Set(element) => self.is_infinite_below(element, open, finite),
            Type::Map(parts) => [&parts.0, &parts.1].iter().any(|ty| self.is_infinite_below(ty, open, finite)),
            Type::Int | Type::Real | Type::Seq(_) | Type::Any | Type::Ref | Type::Heap | Type::Function => true,
            Type::Record(fields) => fields.iter().any(|(_, ty)| self.is_infinite_below(ty, open, finite)),
            Type::Array(parts) => self.is_infinite_below(&parts.1, open, finite),
            Type::Data(id) if open.contains(id) => true,
            Type::Data(id) if finite.contains(id) => false,
            Type::Data(id) => {
                open.push(*id);
                let mut fields = self[*id].constructors.iter().flat_map(|c| &c.fields);
                let infinite = fields.any(|field| self.is_infinite_below(&field.ty, open, finite));
                open.pop();
                finite.extend((!infinite).then_some(*id));
                infinite
            }
        }
    }
}

fn construct_from(constructor: &Arc<Constructor>, known: &[Option<Value>]) -> Option<Value> {
    let fields = constructor.fields.iter().map(|field| simplest_from(&field.ty, known)).collect::<Option<_>>()?;
    Some(Value::data(constructor.clone(), fields))
}

fn simplest_from(ty: &Type, known: &[Option<Value>]) -> Option<Value> {
    Some(match ty {
        Type::Bool => Value::Bool(false),
        Type::Int => Value::Int(0),
        Type::Real => crate::RBig::ZERO.into(),
        Type::Array(parts) => Value::constant_array(parts.0.clone(), simplest_from(&parts.1, known)?),
        Type::Data(id) => known[id.0].clone()?,
        Type::Byte => Value::Byte(0),
        Type::Seq(element) => Value::seq(Type::clone(element), []),
        Type::Set(element) => Value::set(Type::clone(element), []),
        Type::Map(parts) => Value::map(parts.0.clone(), parts.1.clone(), []),
        Type::Char => Value::Char('a'),
        Type::Quote => Value::Quote("A".into()),
        Type::Record(fields) => {
            let values: Option<Vec<Value>> = fields.iter().map(|(_, ty)| simplest_from(ty, known)).collect();
            Value::record(fields.iter().map(|(name, _)| name.clone()).collect(), values?)
        }
        Type::Any => Value::Null,
        Type::Ref => Value::Ref(0),
        Type::Heap => Value::Heap(Arc::default()),
        Type::Function => Value::function(0, crate::FunctionBody::Constant(Value::Null)),
    })
}
