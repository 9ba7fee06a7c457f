//! What type expressions mean, and the questions that can be asked of them.

mod display;
mod relations;
mod views;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::checked::{DefinitionId, ModuleId};
pub use crate::syntax::Basic;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    Basic(Basic),
    Quote(SmolStr),
    Nil,
    /// `T = …`, with its invariant, equality and order.
    Named(DefinitionId),
    /// `R :: …`, a `compose` or the state, with its invariant, equality and order.
    Record(DefinitionId),
    /// `R!`: a record whose fields are in their types, but which may break the invariant. It is the type of the
    /// patterns in the `inv` and `init` of `R`, and of `mk_R!(…)`.
    Maximal(DefinitionId),
    /// Two or more, sorted, and none a union itself. `[T]` is a union with `Nil`.
    Union(Arc<[Type]>),
    Product(Arc<[Type]>),
    Set {
        element: Arc<Type>,
        non_empty: bool,
    },
    Seq {
        element: Arc<Type>,
        non_empty: bool,
    },
    Map {
        from: Arc<Type>,
        to: Arc<Type>,
        injective: bool,
    },
    Function {
        signature: Arc<Signature>,
        total: bool,
    },
    Operation(Arc<Signature>),
    /// `@T`
    Parameter(SmolStr),
    /// An object of the class or of a subclass.
    Class(ModuleId),
    /// `?`: any value.
    Any,
    /// No value: the type of `undefined`, and of the elements of `{}` and `[]`.
    Never,
    /// The result of an operation that gives none.
    Void,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Signature {
    pub parameters: Vec<Type>,
    pub result: Type,
}

impl Type {
    pub const BOOL: Type = Type::Basic(Basic::Bool);
    pub const CHAR: Type = Type::Basic(Basic::Char);
    pub const NAT1: Type = Type::Basic(Basic::Nat1);
    pub const NAT: Type = Type::Basic(Basic::Nat);
    pub const INT: Type = Type::Basic(Basic::Int);
    pub const REAL: Type = Type::Basic(Basic::Real);

    pub fn set(element: Type) -> Type {
        Type::set_of(element, false)
    }

    pub fn set_of(element: Type, non_empty: bool) -> Type {
        Type::Set { element: Arc::new(element), non_empty }
    }

    pub fn seq(element: Type) -> Type {
        Type::seq_of(element, false)
    }

    pub fn seq_of(element: Type, non_empty: bool) -> Type {
        Type::Seq { element: Arc::new(element), non_empty }
    }

    pub fn map(from: Type, to: Type) -> Type {
        Type::map_of(from, to, false)
    }

    pub fn map_of(from: Type, to: Type, injective: bool) -> Type {
        Type::Map { from: Arc::new(from), to: Arc::new(to), injective }
    }

    pub fn function(parameters: Vec<Type>, result: Type, total: bool) -> Type {
        Type::Function { signature: Arc::new(Signature { parameters, result }), total }
    }

    /// Exactly the values of `members`.
    pub fn union(members: impl IntoIterator<Item = Type>) -> Type {
        let mut flat = Vec::new();
        for member in members {
            match member {
                Type::Union(inner) => flat.extend(inner.iter().cloned()),
                Type::Never => {}
                Type::Any => return Type::Any,
                _ if flat.last() == Some(&member) => {}
                _ => flat.push(member),
            }
        }
        flat.sort();
        flat.dedup();
        let numeric = flat.iter().take_while(|ty| matches!(ty, Type::Basic(basic) if basic.is_numeric())).count();
        flat.drain(..numeric.saturating_sub(1));
        if flat.len() > 1 { Type::Union(flat.into()) } else { flat.pop().unwrap_or(Type::Never) }
    }

    /// The members of a union, else the type alone. Names are not opened.
    pub fn members(&self) -> &[Type] {
        match self {
            Type::Union(members) => members,
            Type::Never => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// Of a function type or an operation type. Names are not opened.
    pub fn signature(&self) -> Option<&Arc<Signature>> {
        match self {
            Type::Function { signature, .. } | Type::Operation(signature) => Some(signature),
            _ => None,
        }
    }

    /// The types directly within this one. Names are not opened.
    pub fn children(&self) -> Vec<&Type> {
        match self {
            Type::Union(parts) | Type::Product(parts) => parts.iter().collect(),
            Type::Set { element, .. } | Type::Seq { element, .. } => vec![element],
            Type::Map { from, to, .. } => vec![from, to],
            _ => self.signature().iter().flat_map(|it| it.parameters.iter().chain([&it.result])).collect(),
        }
    }

    /// With each of `parameters` replaced by the argument at its place.
    pub fn substitute(&self, parameters: &[SmolStr], arguments: &[Type]) -> Type {
        let go = |ty: &Type| ty.substitute(parameters, arguments);
        let shared = |ty: &Type| Arc::new(go(ty));
        let through = |signature: &Signature| {
            Arc::new(Signature {
                parameters: signature.parameters.iter().map(go).collect(),
                result: go(&signature.result),
            })
        };
        match self {
            Type::Parameter(name) => parameters
                .iter()
                .zip(arguments)
                .find(|(parameter, _)| *parameter == name)
                .map_or(self, |found| found.1)
                .clone(),
            Type::Union(members) => Type::union(members.iter().map(go)),
            Type::Product(parts) => Type::Product(parts.iter().map(go).collect()),
            Type::Set { element, non_empty } => Type::Set { element: shared(element), non_empty: *non_empty },
            Type::Seq { element, non_empty } => Type::Seq { element: shared(element), non_empty: *non_empty },
            Type::Map { from, to, injective } => {
                Type::Map { from: shared(from), to: shared(to), injective: *injective }
            }
            Type::Function { signature, total } => Type::Function { signature: through(signature), total: *total },
            Type::Operation(signature) => Type::Operation(through(signature)),
            _ => self.clone(),
        }
    }
}

/// A named type or a record.
#[derive(Clone, Debug)]
pub struct Declared {
    pub name: SmolStr,
    pub module: ModuleId,
    pub shape: Shape,
    pub has_invariant: bool,
    pub has_equality: bool,
    pub has_order: bool,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Alias(Type),
    Record(Vec<RecordField>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecordField {
    pub name: Option<SmolStr>,
    pub ty: Type,
    /// Equality ignores the field.
    pub is_abstracted: bool,
}

/// The declarations that types refer to. No alias leads back to itself through names and unions alone.
#[derive(Clone, Debug, Default)]
pub struct Types {
    pub(crate) declared: FxHashMap<DefinitionId, Declared>,
    pub(crate) module_names: Vec<SmolStr>,
    pub(crate) ancestors: Vec<Vec<ModuleId>>,
}

impl Types {
    pub fn declared(&self, id: DefinitionId) -> &Declared {
        &self.declared[&id]
    }

    /// Empty unless `id` is a record.
    pub fn fields(&self, id: DefinitionId) -> &[RecordField] {
        match &self.declared(id).shape {
            Shape::Record(fields) => fields,
            Shape::Alias(_) => &[],
        }
    }

    /// The right side of a named type; for a record, the record without its invariant.
    pub fn underlying(&self, id: DefinitionId) -> Type {
        match &self.declared(id).shape {
            Shape::Alias(ty) => ty.clone(),
            Shape::Record(_) => Type::Maximal(id),
        }
    }

    /// The class, then all that it inherits from, each once and before its own superclasses.
    pub fn ancestors(&self, class: ModuleId) -> &[ModuleId] {
        &self.ancestors[class.index()]
    }

    /// Every class is a subclass of itself.
    pub fn is_subclass(&self, class: ModuleId, of: ModuleId) -> bool {
        self.ancestors(class).contains(&of)
    }

    /// The class and all that inherit from it.
    pub fn descendants(&self, class: ModuleId) -> impl Iterator<Item = ModuleId> {
        (0..self.ancestors.len() as u32).map(ModuleId).filter(move |&other| self.is_subclass(other, class))
    }
}
