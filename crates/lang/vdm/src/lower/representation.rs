//! The core sort that holds the values of each type.
//!
//! A record's fields are named after it, so that its layout tells its type. A type that refers to itself, and a union
//! of different forms, is boxed.

use std::sync::Arc;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};
use verif_ir::{Name, Type as Sort};

use super::terms;
use crate::checked::{DefinitionId, Specification};
use crate::types::{Basic, Shape, Type};

pub const TOKEN: &str = "token";

/// The fields of a function value: what computes its result, its precondition, and whether it is known to have none.
pub const APPLY: &str = "apply";
pub const PRE: &str = "pre";
pub const TOTAL: &str = "total";

/// The fields of an object reference: its cell, and the name of its class.
pub const OBJECT: &str = "object";
pub const CLASS: &str = "object's class";

pub struct Representation<'a> {
    spec: &'a Specification,
    recursive: FxHashSet<DefinitionId>,
    sorts: FxHashMap<Type, Sort>,
    /// Whether a type that is no record has an `eq` clause.
    pub has_named_equality: bool,
    /// The [`layout`] of each record.
    pub layouts: FxHashMap<DefinitionId, Arc<[Name]>>,
}

pub fn function_sort() -> Sort {
    Sort::record([(APPLY.into(), Sort::Function), (PRE.into(), Sort::Function), (TOTAL.into(), Sort::Bool)])
}

pub fn object_sort() -> Sort {
    Sort::record([(OBJECT.into(), Sort::Ref), (CLASS.into(), Sort::Quote)])
}

pub fn unit_sort() -> Sort {
    Sort::record([])
}

/// The types directly within this one, without opening names.
pub fn parts(ty: &Type) -> Vec<&Type> {
    match ty {
        Type::Union(parts) | Type::Product(parts) => parts.iter().collect(),
        Type::Set { element, .. } | Type::Seq { element, .. } => vec![element],
        Type::Map { from, to, .. } => vec![from, to],
        Type::Function { signature, .. } | Type::Operation(signature) => {
            signature.parameters.iter().chain([&signature.result]).collect()
        }
        _ => Vec::new(),
    }
}

/// The declared types that a type names.
pub fn names_in(ty: &Type) -> Vec<DefinitionId> {
    match ty {
        Type::Named(id) | Type::Record(id) | Type::Maximal(id) => vec![*id],
        _ => parts(ty).into_iter().flat_map(names_in).collect(),
    }
}

/// What the right side of a declaration is made of.
pub fn contents(spec: &Specification, id: DefinitionId) -> Vec<&Type> {
    match &spec.types.declared(id).shape {
        Shape::Alias(ty) => vec![ty],
        Shape::Record(fields) => fields.iter().map(|field| &field.ty).collect(),
    }
}

/// The names of a record's fields, in the order of its text. One without fields has a single Boolean.
pub fn layout(spec: &Specification, id: DefinitionId) -> Option<Arc<[Name]>> {
    let declared = spec.types.declared(id);
    let Shape::Record(fields) = &declared.shape else { return None };
    let owner = format!("{}`{}", spec.module(declared.module).name, declared.name);
    let name = |i: usize| match fields.get(i).and_then(|field| field.name.as_ref()) {
        Some(name) => format!("{owner}.{name}").into(),
        None => format!("{owner}.{i}").into(),
    };
    Some((0..fields.len().max(1)).map(name).collect())
}

impl<'a> Representation<'a> {
    pub fn new(spec: &'a Specification) -> Self {
        let (mut graph, mut layouts) = (DiGraphMap::<DefinitionId, ()>::new(), FxHashMap::default());
        for &id in spec.types.declared.keys() {
            graph.extend(contents(spec, id).into_iter().flat_map(names_in).map(|named| (id, named)));
            layouts.extend(layout(spec, id).map(|names| (id, names)));
        }
        let cycles =
            kosaraju_scc(&graph).into_iter().filter(|ids| ids.len() > 1 || graph.contains_edge(ids[0], ids[0]));
        let has_named_equality =
            spec.types.declared.values().any(|it| it.has_equality && matches!(it.shape, Shape::Alias(_)));
        Representation {
            spec,
            has_named_equality,
            recursive: cycles.flatten().collect(),
            sorts: FxHashMap::default(),
            layouts,
        }
    }

    pub fn is_recursive(&self, id: DefinitionId) -> bool {
        self.recursive.contains(&id)
    }

    pub fn sort(&mut self, ty: &Type) -> Sort {
        if let Some(sort) = self.sorts.get(ty) {
            return sort.clone();
        }
        let sort = match ty {
            Type::Basic(Basic::Nat1 | Basic::Nat | Basic::Int) => Sort::Int,
            Type::Basic(Basic::Rat | Basic::Real) => Sort::Real,
            Type::Basic(Basic::Bool) => Sort::Bool,
            Type::Basic(Basic::Char) => Sort::Char,
            Type::Basic(Basic::Token) => Sort::record([(TOKEN.into(), Sort::Any)]),
            Type::Quote(_) => Sort::Quote,
            Type::Nil | Type::Parameter(_) | Type::Any | Type::Never | Type::Operation(_) => Sort::Any,
            Type::Named(id) | Type::Record(id) | Type::Maximal(id) if self.is_recursive(*id) => Sort::Any,
            Type::Named(id) => self.sort(&self.spec.types.underlying(*id)),
            Type::Record(id) | Type::Maximal(id) => self.plain_record(*id),
            Type::Union(members) => self.union(members),
            Type::Product(parts) => {
                Sort::record(parts.iter().enumerate().map(|(i, part)| (terms::position(i), self.sort(part))))
            }
            Type::Set { element, .. } => Sort::set(self.sort(element)),
            Type::Seq { element, .. } => Sort::seq(self.sort(element)),
            Type::Map { from, to, .. } => Sort::map(self.sort(from), self.sort(to)),
            Type::Function { .. } => function_sort(),
            Type::Class(_) => object_sort(),
            Type::Void => unit_sort(),
        };
        self.sorts.insert(ty.clone(), sort.clone());
        sort
    }

    fn plain_record(&mut self, id: DefinitionId) -> Sort {
        let sorts = Vec::from_iter(self.spec.types.fields(id).iter().map(|field| self.sort(&field.ty)));
        Sort::record(self.layouts[&id].iter().cloned().zip(sorts.into_iter().chain([Sort::Bool])))
    }

    /// Collections of one form are joined by their elements, so that an empty one boxes nothing.
    fn union(&mut self, members: &[Type]) -> Sort {
        let (types, whole) = (&self.spec.types, Type::Union(members.into()));
        let alternatives = types.alternatives(&whole);
        let are = |form: fn(&Type) -> bool| alternatives.iter().all(|ty| form(ty));
        let joined = if members.iter().any(|member| self.sort(member) == Sort::Any) {
            None
        } else if are(|ty| matches!(ty, Type::Set { .. })) {
            types.as_set(&whole).map(|(element, _)| Type::set(element))
        } else if are(|ty| matches!(ty, Type::Seq { .. })) {
            types.as_seq(&whole).map(|(element, _)| Type::seq(element))
        } else if are(|ty| matches!(ty, Type::Map { .. })) {
            types.as_map(&whole).map(|(from, to, _)| Type::map(from, to))
        } else if let Some(Type::Product(first)) = alternatives.first()
            && alternatives.iter().all(|ty| matches!(ty, Type::Product(parts) if parts.len() == first.len()))
        {
            types.as_tuple(&whole, first.len()).map(|parts| Type::Product(parts.into()))
        } else {
            None
        };
        match joined {
            Some(ty) => self.sort(&ty),
            None => members.iter().map(|ty| self.sort(ty)).reduce(|a, b| terms::join(&a, &b)).unwrap_or(Sort::Any),
        }
    }
}

/// All that the type is made of, through names and fields, but not through function types.
pub fn ingredients<'t>(spec: &'t Specification, ty: &'t Type) -> verif_ir::Set<&'t Type> {
    let (mut found, mut next) = (verif_ir::Set::from_iter([ty]), 0);
    while let Some(&ty) = found.get_index(next) {
        match ty {
            Type::Named(id) | Type::Record(id) | Type::Maximal(id) => found.extend(contents(spec, *id)),
            Type::Function { .. } => {}
            _ => found.extend(parts(ty)),
        }
        next += 1;
    }
    found
}

pub fn functions_in<'t>(spec: &'t Specification, ty: &'t Type) -> Vec<&'t Type> {
    ingredients(spec, ty).into_iter().filter(|ty| matches!(ty, Type::Function { .. })).collect()
}
