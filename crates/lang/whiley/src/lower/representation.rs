//! The core sort that holds the values of each type. Only unions, open records and recursive types are boxed.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};
use verif_ir::{Tag, Type as Sort};

use super::terms;
use crate::types::{DefinitionId, Kind, Type, Types};

/// Names can abbreviate a type of exponential size. One whose sort would have more parts than this is boxed.
const LARGEST: usize = 500;

pub struct Representation {
    recursive: FxHashSet<DefinitionId>,
    /// For each type, the widest type with the same sort, and that sort's size.
    erasures: FxHashMap<Type, (Type, usize)>,
    sorts: FxHashMap<Type, Sort>,
}

/// The definitions that a value of `ty` is made of. What is behind a reference or in a function is no part of it.
pub fn constituents(types: &Types, ty: Type) -> Vec<DefinitionId> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![ty], FxHashSet::default());
    while let Some(next) = pending.pop() {
        match types.kind(next) {
            Kind::Reference(_) | Kind::Callable(_) => continue,
            Kind::Named(id, _) => found.push(id),
            _ => {}
        }
        pending.extend(types.parts(next).into_iter().filter(|&part| seen.insert(part)));
    }
    found
}

impl Representation {
    pub fn new(types: &Types) -> Self {
        let mut uses = DiGraphMap::<DefinitionId, ()>::new();
        for (id, definition) in types.definitions.iter().enumerate() {
            uses.extend(constituents(types, definition.body).into_iter().map(|used| (DefinitionId(id), used)));
        }
        let cycles =
            kosaraju_scc(&uses).into_iter().filter(|group| group.len() > 1 || uses.contains_edge(group[0], group[0]));
        Representation {
            recursive: cycles.flatten().collect(),
            erasures: FxHashMap::default(),
            sorts: FxHashMap::default(),
        }
    }

    /// Whether `ty` is a name that cannot be unfolded to the end.
    pub fn is_opaque(&mut self, types: &mut Types, ty: Type) -> bool {
        let Kind::Named(id, _) = types.kind(ty) else { return false };
        let body = types.unfold(ty);
        self.recursive.contains(&id) || self.erase(types, body).1 > LARGEST
    }

    /// What the sort of a value alone tells of its type.
    pub fn erasure(&mut self, types: &mut Types, ty: Type) -> Type {
        self.erase(types, ty).0
    }

    fn erase(&mut self, types: &mut Types, ty: Type) -> (Type, usize) {
        if let Some(&known) = self.erasures.get(&ty) {
            return known;
        }
        let kind = types.kind(ty);
        let parts = match kind {
            Kind::Named(..) if !self.is_opaque(types, ty) => vec![types.unfold(ty)],
            Kind::Named(..) | Kind::Reference(_) | Kind::Callable(_) => Vec::new(),
            _ => types.parts(ty),
        };
        let (parts, sizes): (Vec<Type>, Vec<usize>) = parts.into_iter().map(|part| self.erase(types, part)).unzip();
        let erased = match kind {
            Kind::Bool | Kind::Byte | Kind::Int | Kind::Reference(_) | Kind::Callable(_) | Kind::Parameter(_) => ty,
            Kind::Array(_) => types.array(parts[0]),
            Kind::Tuple(_) if !parts.is_empty() => types.tuple(parts),
            Kind::Record(record) if !record.open => {
                types.record(record.fields.iter().map(|field| field.0.clone()).zip(parts).collect(), false)
            }
            Kind::Named(..) | Kind::Intersection(_) => {
                parts.into_iter().find(|&part| part != Type::ANY).unwrap_or(Type::ANY)
            }
            Kind::Union(_) if parts.iter().all(|&part| part == parts[0]) => parts[0],
            _ => Type::ANY,
        };
        let result = (erased, sizes.into_iter().fold(1, usize::saturating_add));
        self.erasures.insert(ty, result);
        result
    }

    pub fn sort(&mut self, types: &mut Types, ty: Type) -> Sort {
        if let Some(known) = self.sorts.get(&ty) {
            return known.clone();
        }
        let erased = self.erasure(types, ty);
        let sort = match types.kind(erased) {
            Kind::Bool => Sort::Bool,
            Kind::Byte => Sort::Byte,
            Kind::Int => Sort::Int,
            Kind::Reference(_) => Sort::Ref,
            Kind::Callable(_) => Sort::Function,
            Kind::Array(element) => Sort::seq(self.sort(types, element)),
            kind @ (Kind::Record(_) | Kind::Tuple(_)) => {
                Sort::record(fields(&kind).into_iter().map(|(name, field)| (name, self.sort(types, field))))
            }
            _ => Sort::Any,
        };
        self.sorts.insert(ty, sort.clone());
        sort
    }
}

/// The fields of a record or the members of a tuple, sorted by their names in the core.
pub fn fields(kind: &Kind) -> Vec<(verif_ir::Name, Type)> {
    let mut fields: Vec<_> = match kind {
        Kind::Record(record) => record.fields.iter().map(|(name, ty)| (name.as_str().into(), *ty)).collect(),
        Kind::Tuple(members) => {
            members.iter().enumerate().map(|(position, ty)| (terms::member(position), *ty)).collect()
        }
        _ => Vec::new(),
    };
    fields.sort();
    fields
}

/// The tags that all values of this shape have. None if they need have none in common.
pub fn tags(shape: &Kind) -> Option<Vec<Tag>> {
    let names = || fields(shape).into_iter().map(|field| field.0);
    Some(vec![match shape {
        Kind::Null => Tag::Null,
        Kind::Bool => Tag::Bool,
        Kind::Byte => Tag::Byte,
        Kind::Int => Tag::Int,
        Kind::Array(_) => Tag::Seq,
        Kind::Reference(_) => Tag::Ref,
        Kind::Callable(_) => Tag::Function,
        Kind::Record(record) if record.open => return Some(names().map(Tag::Field).collect()),
        Kind::Record(_) | Kind::Tuple(_) => Tag::Record(names().collect()),
        _ => return None,
    }])
}

/// Whether one value can have the tags of both shapes.
pub fn may_share_tags(a: &Kind, b: &Kind) -> bool {
    match (a, b, tags(a), tags(b)) {
        (Kind::Record(a), Kind::Record(b), ..) if a.open || b.open => {
            (a.open && b.open) || a.admits_fields_of(b) || b.admits_fields_of(a)
        }
        (_, _, Some(a), Some(b)) => a == b,
        _ => true,
    }
}
