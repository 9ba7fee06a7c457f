//! Patterns and binds.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;

use super::conformance::{seen_as, viewed};
use super::context::Effects;
use super::expressions::{self, expression};
use super::warnings::Warning;
use super::{Checker, applications, counted, declarations, names, objects};
use crate::checked::{Binder, BinderId, DefinitionId, Resolution};
use crate::syntax::{Bind, Domain, Pattern, PatternKind, TypeExpr};
use crate::types::{Type, Types};

/// The binders of patterns that are matched together.
pub type Binders = IndexMap<SmolStr, BinderId, FxBuildHasher>;

/// An inferred type can double with each `let`. Past this many parts it is widened to `?`.
const LARGEST_TYPE: usize = 20_000;

fn binder(c: &mut Checker, name: &SmolStr, pattern: &Pattern) -> BinderId {
    if name == "RESULT" && !c.context.is_script && c.context.result.is_some() {
        c.error(pattern.span, "`RESULT` cannot be defined again in a postcondition");
    }
    c.spec.binders.push(Binder { name: name.clone(), span: pattern.span, ty: Type::Any, is_assignable: false });
    BinderId(c.spec.binders.len() as u32 - 1)
}

/// Gives a value definition its binders before their types are known.
pub fn reserve(c: &mut Checker, pattern: &Pattern) -> Vec<BinderId> {
    let mut binders = Binders::default();
    for (name, pattern) in pattern.identifiers() {
        let id = *binders.entry(name.clone()).or_insert_with(|| binder(c, name, pattern));
        c.spec.tables.binders[pattern.id.index()] = Some(id);
    }
    binders.into_values().collect()
}

/// Brings the binders into scope.
pub fn declare(c: &mut Checker, binders: Binders) {
    for (name, id) in binders {
        if c.locals.get(&name).is_some() {
            c.warn(Warning::Hides, c.spec.binder(id).span, format!("`{name}` hides another `{name}`"));
        }
        if !c.context.is_script && !c.spec.module(c.context.module).is_library {
            c.unused_binders.insert(id);
        }
        c.locals.add(name, Resolution::Local(id));
    }
}

/// Matches the patterns together, and brings their names into scope.
pub fn introduce<'a>(c: &mut Checker, patterns: impl IntoIterator<Item = (&'a Pattern, &'a Type)>) {
    let mut binders = Binders::default();
    patterns.into_iter().for_each(|(it, ty)| pattern(c, &mut binders, it, ty));
    declare(c, binders);
}

/// The patterns of one case. A name is in scope only if they all bind it, and has the types that any gives it.
pub fn alternatives(c: &mut Checker, patterns: &[Pattern], ty: &Type) {
    let (mut binders, mut types) = (Binders::default(), FxHashMap::<_, Vec<_>>::default());
    for alternative in patterns {
        for (name, it) in alternative.identifiers() {
            c.spec.tables.binders[it.id.index()] = binders.get(name).copied();
        }
        let mut own = Binders::default();
        pattern(c, &mut own, alternative, ty);
        own.values().for_each(|&id| types.entry(id).or_default().push(c.spec.binder(id).ty.clone()));
        binders.extend(own);
    }
    binders.retain(|_, id| types[id].len() == patterns.len());
    for (id, types) in types {
        c.spec.binders[id.index()].ty = Type::union(types);
    }
    declare(c, binders);
}

/// The type of the values in a domain.
pub fn domain(c: &mut Checker, domain: &Domain) -> Type {
    match domain {
        Domain::Set(source) => viewed(c, source, "a set", Types::as_set).0,
        Domain::Seq(source) => viewed(c, source, "a sequence", Types::as_seq).0,
        Domain::Type(ty) => declarations::meaning(c, ty),
    }
}

/// No domain sees the names of the list. Gives the type of each domain's values.
pub fn binds(c: &mut Checker, binds: &[Bind]) -> Vec<Type> {
    let types: Vec<_> = binds.iter().map(|bind| domain(c, &bind.domain)).collect();
    introduce(c, binds.iter().zip(&types).flat_map(|(bind, ty)| bind.patterns.iter().map(move |it| (it, ty))));
    types
}

/// The record that the tag of `mk_R` names, if it has this many fields.
pub fn record(c: &mut Checker, tag: &TypeExpr, count: usize) -> Option<DefinitionId> {
    let ty = declarations::meaning(c, tag);
    match c.spec.types.alternatives(&ty)[..] {
        [Type::Record(id)] => {
            let (id, fields) = (*id, c.spec.types.fields(*id).len());
            names::open(c, id, tag.span);
            if fields == count {
                return Some(id);
            }
            c.error(tag.span, format!("{} has {}, not {count}", c.show(&ty), counted(fields, "field")))
        }
        _ if ty == Type::Any => Type::Never,
        _ => c.error(tag.span, format!("{} is not a record type", c.show(&ty))),
    };
    None
}

fn is_too_large(ty: &Type) -> bool {
    let mut pending = ty.children();
    (0..LARGEST_TYPE).all(|_| pending.pop().map(|part| pending.extend(part.children())).is_some())
}

/// Checks a pattern that is matched against values of type `ty`.
pub fn pattern(c: &mut Checker, binders: &mut Binders, it: &Pattern, ty: &Type) {
    c.spec.tables.patterns[it.id.index()] = ty.clone();
    let can_match = |c: &mut Checker, own: &Type| {
        if !c.spec.types.overlaps(own, ty) {
            c.error(it.span, format!("a pattern of type {} cannot match a value of type {}", c.show(own), c.show(ty)));
        }
    };
    let set = |c: &mut Checker| seen_as(c, it.span, ty, "a set for this pattern", Types::as_set).0;
    let seq = |c: &mut Checker| seen_as(c, it.span, ty, "a sequence for this pattern", Types::as_seq).0;
    let map = |c: &mut Checker| seen_as(c, it.span, ty, "a map for this pattern", Types::as_map);
    let parts: Vec<(&Pattern, Type)> = match &it.kind {
        PatternKind::Ignore => return,
        PatternKind::Identifier(name) => return identifier(c, binders, it, name, ty),
        PatternKind::Literal(literal) => return can_match(c, &expressions::literal(literal)),
        PatternKind::Value(value) => {
            let own = expression(c, value);
            return can_match(c, &own);
        }
        PatternKind::Set(elements) => elements.iter().zip(std::iter::repeat(set(c))).collect(),
        PatternKind::Seq(elements) => elements.iter().zip(std::iter::repeat(seq(c))).collect(),
        PatternKind::Map(maplets) => {
            let (from, to, _) = map(c);
            maplets.iter().flat_map(|(key, value)| [(key, from.clone()), (value, to.clone())]).collect()
        }
        PatternKind::Union(left, right) => both(left, right, Type::set(set(c))),
        PatternKind::Concatenation(left, right) => both(left, right, Type::seq(seq(c))),
        PatternKind::MapUnion(left, right) => {
            let (from, to, _) = map(c);
            both(left, right, Type::map(from, to))
        }
        PatternKind::Tuple(parts) => {
            let wanted = format_args!("a tuple of {} for this pattern", parts.len());
            parts.iter().zip(seen_as(c, it.span, ty, wanted, |types, ty| types.as_tuple(ty, parts.len()))).collect()
        }
        PatternKind::Record(tag, fields) => match record(c, tag, fields.len()) {
            Some(id) => {
                can_match(c, &Type::Record(id));
                fields.iter().zip(c.spec.types.fields(id).iter().map(|field| field.ty.clone())).collect()
            }
            None => fields.iter().zip(std::iter::repeat(Type::Never)).collect(),
        },
        PatternKind::Object(class, fields) => {
            if c.context.effects == Effects::Functional {
                applications::effect(c, it.span, "match an object pattern");
            }
            let class = objects::class(c, class);
            can_match(c, &class.map_or(Type::Never, Type::Class));
            fields.iter().map(|(name, part)| (part, objects::matched_variable(c, class, name))).collect()
        }
    };
    parts.into_iter().for_each(|(part, ty)| pattern(c, binders, part, &ty));
}

fn both<'a>(left: &'a Pattern, right: &'a Pattern, ty: Type) -> Vec<(&'a Pattern, Type)> {
    vec![(left, ty.clone()), (right, ty)]
}

fn identifier(c: &mut Checker, binders: &mut Binders, it: &Pattern, name: &SmolStr, ty: &Type) {
    let mut ty = if is_too_large(ty) { Type::Any } else { ty.clone() };
    let id = match binders.get(name) {
        Some(&id) => {
            let first = c.spec.binder(id).ty.clone();
            if !c.spec.types.overlaps(&first, &ty) {
                c.error(it.span, format!("`{name}` cannot be both {} and {}", c.show(&first), c.show(&ty)));
            }
            ty = Type::union([first, ty]);
            id
        }
        None => c.spec.binder_of(it).unwrap_or_else(|| binder(c, name, it)),
    };
    binders.insert(name.clone(), id);
    c.spec.binders[id.index()].ty = ty;
    c.spec.tables.binders[it.id.index()] = Some(id);
}
