//! Whiley's types, interned. A type is a set of values; a name only abbreviates one, or constrains it.

mod display;
pub mod inference;
pub mod narrowing;
pub mod relation;

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::syntax::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(u32);

impl Type {
    /// Has no values. The type of the elements of `[]`.
    pub const VOID: Type = Type(0);
    pub const ANY: Type = Type(1);
    pub const NULL: Type = Type(2);
    pub const BOOL: Type = Type(3);
    pub const BYTE: Type = Type(4);
    pub const INT: Type = Type(5);
    /// What a call that returns nothing gives.
    pub const UNIT: Type = Type(6);
}

/// Numbers the program's type declarations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefinitionId(pub usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Any,
    Null,
    Bool,
    Byte,
    Int,
    Tuple(Arc<[Type]>),
    Array(Type),
    Reference(Type),
    Record(Record),
    Callable(Signature),
    /// Of two or more types, none of which is a union.
    Union(Arc<[Type]>),
    Intersection(Arc<[Type]>),
    Negation(Type),
    Named(DefinitionId, Arc<[Type]>),
    /// A parameter of the enclosing template.
    Parameter(Symbol),
    /// A template argument that is being inferred.
    Unknown(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    /// Sorted by name.
    pub fields: Arc<[(Symbol, Type)]>,
    /// Whether a value may have more fields.
    pub open: bool,
}

impl Record {
    pub fn field(&self, name: &str) -> Option<Type> {
        self.position(name).map(|position| self.fields[position].1)
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.fields.binary_search_by(|(field, _)| field.as_str().cmp(name)).ok()
    }

    /// Whether a value of `other` has the fields that this type asks for, and no more unless it allows more.
    pub fn admits_fields_of(&self, other: &Record) -> bool {
        (self.open || (!other.open && self.fields.len() == other.fields.len()))
            && self.fields.iter().all(|(name, _)| other.field(name).is_some())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub is_method: bool,
    pub parameters: Arc<[Type]>,
    pub result: Type,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Symbol,
    pub template: Vec<Symbol>,
    pub body: Type,
    /// The `where` clauses without their white space. The language takes equal constraints to be interchangeable.
    pub constraint: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Types {
    kinds: IndexSet<Kind, FxBuildHasher>,
    pub definitions: Vec<Definition>,
    subtypes: FxHashMap<(Type, Type, relation::Rule), bool>,
}

impl Default for Types {
    fn default() -> Self {
        let builtin = [Kind::Void, Kind::Any, Kind::Null, Kind::Bool, Kind::Byte, Kind::Int, Kind::Tuple([].into())];
        Types { kinds: builtin.into_iter().collect(), definitions: Vec::new(), subtypes: FxHashMap::default() }
    }
}

impl Types {
    pub fn kind(&self, ty: Type) -> Kind {
        self.kinds[ty.0 as usize].clone()
    }

    pub fn intern(&mut self, kind: Kind) -> Type {
        Type(self.kinds.insert_full(kind).0 as u32)
    }

    pub fn array(&mut self, element: Type) -> Type {
        self.intern(Kind::Array(element))
    }

    pub fn record(&mut self, mut fields: Vec<(Symbol, Type)>, open: bool) -> Type {
        fields.sort();
        self.intern(Kind::Record(Record { fields: fields.into(), open }))
    }

    pub fn with_field(&mut self, record: &Record, name: &str, ty: Type) -> Type {
        let fields = record.fields.iter().map(|(field, old)| (field.clone(), if field == name { ty } else { *old }));
        self.record(fields.collect(), record.open)
    }

    /// A tuple of one is that one.
    pub fn tuple(&mut self, members: Vec<Type>) -> Type {
        if let [only] = members[..] { only } else { self.intern(Kind::Tuple(members.into())) }
    }

    pub fn union(&mut self, types: impl IntoIterator<Item = Type>) -> Type {
        let mut members = IndexSet::<Type, FxBuildHasher>::default();
        for ty in types {
            match self.kind(ty) {
                Kind::Void => {}
                Kind::Any => return Type::ANY,
                Kind::Union(inner) => members.extend(inner.iter()),
                _ => drop(members.insert(ty)),
            }
        }
        match members.len() {
            0 => Type::VOID,
            1 => members[0],
            _ => self.intern(Kind::Union(members.into_iter().collect())),
        }
    }

    pub fn definition(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id.0]
    }

    /// Whether `ty` is a name with a `where` clause of its own.
    pub fn is_constrained(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Named(id, _) if self.definition(id).constraint.is_some())
    }

    /// What a name stands for, less its constraint. Any other type is left as it is.
    pub fn unfold(&mut self, ty: Type) -> Type {
        let Kind::Named(id, arguments) = self.kind(ty) else { return ty };
        let Definition { template, body, .. } = self.definition(id);
        if arguments.is_empty() { *body } else { self.instantiate(*body, &template.clone(), &arguments) }
    }

    /// The outermost form of the values of `ty`, seen through names and intersections.
    pub fn shape(&mut self, mut ty: Type) -> Kind {
        loop {
            match self.kind(ty) {
                Kind::Named(..) => ty = self.unfold(ty),
                Kind::Intersection(members) => {
                    let mut shapes = members.iter().map(|&member| self.shape(member));
                    return shapes.find(|shape| !matches!(shape, Kind::Negation(_) | Kind::Any)).unwrap_or(Kind::Any);
                }
                kind => return kind,
            }
        }
    }

    /// The alternatives of `ty`, none of which is a union even under its name. Constraints on unions are dropped.
    pub fn members(&mut self, ty: Type) -> Vec<Type> {
        if !matches!(self.shape(ty), Kind::Union(_)) {
            return vec![ty];
        }
        let (mut members, mut pending, mut seen) = (Vec::new(), vec![ty], FxHashSet::default());
        while let Some(next) = pending.pop() {
            match self.shape(next) {
                _ if !seen.insert(next) => {}
                Kind::Union(inner) => pending.extend(inner.iter().rev()),
                _ => members.push(next),
            }
        }
        members
    }

    /// The types that `ty` is directly made of. A name is made of its arguments.
    pub fn parts(&self, ty: Type) -> Vec<Type> {
        match self.kind(ty) {
            Kind::Void | Kind::Any | Kind::Null | Kind::Bool | Kind::Byte | Kind::Int => Vec::new(),
            Kind::Parameter(_) | Kind::Unknown(_) => Vec::new(),
            Kind::Array(part) | Kind::Reference(part) | Kind::Negation(part) => vec![part],
            Kind::Tuple(parts) | Kind::Union(parts) | Kind::Intersection(parts) | Kind::Named(_, parts) => {
                parts.to_vec()
            }
            Kind::Record(record) => record.fields.iter().map(|field| field.1).collect(),
            Kind::Callable(signature) => signature.parameters.iter().copied().chain([signature.result]).collect(),
        }
    }

    /// Whether `ty` or any type within it passes `test`.
    pub fn mentions(&self, ty: Type, test: impl Fn(&Kind) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(next) = pending.pop() {
            if test(&self.kind(next)) {
                return true;
            }
            pending.extend(self.parts(next).into_iter().filter(|&part| seen.insert(part)));
        }
        false
    }

    pub fn instantiate(&mut self, ty: Type, template: &[Symbol], arguments: &[Type]) -> Type {
        if template.is_empty() {
            return ty;
        }
        let parts: Vec<Type> =
            self.parts(ty).into_iter().map(|part| self.instantiate(part, template, arguments)).collect();
        let kind = match self.kind(ty) {
            Kind::Parameter(name) => return template.iter().position(|own| *own == name).map_or(ty, |i| arguments[i]),
            Kind::Void | Kind::Any | Kind::Null | Kind::Bool | Kind::Byte | Kind::Int | Kind::Unknown(_) => return ty,
            Kind::Union(_) => return self.union(parts),
            Kind::Array(_) => Kind::Array(parts[0]),
            Kind::Reference(_) => Kind::Reference(parts[0]),
            Kind::Negation(_) => Kind::Negation(parts[0]),
            Kind::Tuple(_) => Kind::Tuple(parts.into()),
            Kind::Intersection(_) => Kind::Intersection(parts.into()),
            Kind::Named(id, _) => Kind::Named(id, parts.into()),
            Kind::Record(Record { fields, open }) => {
                Kind::Record(Record { fields: fields.iter().map(|field| field.0.clone()).zip(parts).collect(), open })
            }
            Kind::Callable(Signature { is_method, parameters, .. }) => {
                let (parameters, result) = parts.split_at(parameters.len());
                Kind::Callable(Signature { is_method, parameters: parameters.into(), result: result[0] })
            }
        };
        self.intern(kind)
    }
}
