//! What a test or an assignment tells about a value's type. Each result holds every value that is still possible.

use super::relation::{Overlap, Rule, is_subtype, overlap, without_aliases};
use super::{Kind, Type, Types};

/// How far into records narrowing looks.
const DEPTH: u32 = 4;

/// The type of a value of `ty` that is `tested`.
pub fn restrict(types: &mut Types, ty: Type, tested: Type) -> Type {
    if is_subtype(types, tested, ty, Rule::Unconstrained) {
        return tested;
    }
    let mut members = types.members(ty);
    members.retain(|&member| overlap(types, member, tested, Overlap::Possible));
    let common = types.union(members);
    if common != Type::VOID && is_subtype(types, common, tested, Rule::Certain) { common } else { tested }
}

/// The type of a value of `ty` that is not `tested`.
pub fn subtract(types: &mut Types, ty: Type, tested: Type) -> Type {
    subtract_within(types, ty, tested, DEPTH)
}

fn subtract_within(types: &mut Types, ty: Type, tested: Type, depth: u32) -> Type {
    if is_subtype(types, ty, tested, Rule::Certain) {
        return Type::VOID;
    }
    let members = types.members(ty);
    let rest: Vec<Type> = match members[..] {
        [_] if depth == 0 => return ty,
        [_] => {
            return alternatives(types, tested).into_iter().fold(ty, |ty, one| without_record(types, ty, one, depth));
        }
        _ => members.iter().map(|&member| subtract_within(types, member, tested, depth)).collect(),
    };
    if rest == members { ty } else { types.union(rest) }
}

/// Types that `ty` holds whole, unlike its members if it constrains them.
fn alternatives(types: &mut Types, ty: Type) -> Vec<Type> {
    let mut members = types.members(ty);
    members.retain(|&member| is_subtype(types, member, ty, Rule::Certain));
    members.into_iter().map(|member| without_aliases(types, member)).collect()
}

/// A record that fails a test which only one of its fields can fail, fails it there.
fn without_record(types: &mut Types, ty: Type, tested: Type, depth: u32) -> Type {
    let bare = without_aliases(types, ty);
    let (Kind::Record(own), Kind::Record(other)) = (types.kind(bare), types.kind(tested)) else { return ty };
    if !other.admits_fields_of(&own) {
        return ty;
    }
    let pairs = other.fields.iter().filter_map(|(name, tested)| Some((name, own.field(name)?, *tested)));
    let doubtful: Vec<_> = pairs.filter(|&(_, own, tested)| !is_subtype(types, own, tested, Rule::Certain)).collect();
    match doubtful[..] {
        [] => Type::VOID,
        [(name, field, tested)] => match subtract_within(types, field, tested, depth - 1) {
            Type::VOID => Type::VOID,
            rest if rest == field => ty,
            rest => types.with_field(&own, name, rest),
        },
        _ => ty,
    }
}

/// The type of a value that has one of two types, and is of type `declared`.
pub fn join(types: &mut Types, a: Type, b: Type, declared: Type) -> Type {
    let joined = upper_bound(types, a, b);
    let loses_shape =
        matches!(types.kind(joined), Kind::Union(_)) && !matches!(types.shape(declared), Kind::Union(_) | Kind::Any);
    if loses_shape || is_subtype(types, declared, joined, Rule::Certain) { declared } else { joined }
}

pub fn upper_bound(types: &mut Types, a: Type, b: Type) -> Type {
    if is_subtype(types, a, b, Rule::Certain) {
        b
    } else if is_subtype(types, b, a, Rule::Certain) {
        a
    } else {
        types.union([a, b])
    }
}

/// The members of `declared` that a value of type `assigned` can be in; `deeply` does the same within that member.
pub fn select(types: &mut Types, declared: Type, assigned: Type, deeply: bool) -> Type {
    select_within(types, declared, assigned, if deeply { DEPTH } else { 0 })
}

fn select_within(types: &mut Types, declared: Type, assigned: Type, depth: u32) -> Type {
    if declared == assigned || declared == Type::ANY {
        return assigned;
    }
    let (kept, dropped): (Vec<Type>, Vec<Type>) =
        types.members(declared).into_iter().partition(|&member| overlap(types, member, assigned, Overlap::Comparable));
    let selected = if dropped.is_empty() { declared } else { types.union(kept.iter().copied()) };
    let is_sound = is_subtype(types, assigned, selected, Rule::Certain)
        || dropped.iter().all(|&member| excludes(types, assigned, member, selected));
    if !is_sound || kept.is_empty() {
        return declared;
    }
    match (types.shape(selected), types.shape(assigned)) {
        (Kind::Array(own), Kind::Array(other)) if depth > 0 && other != Type::VOID => {
            let element = select_within(types, own, other, depth - 1);
            if element == own { selected } else { types.array(element) }
        }
        (Kind::Record(own), Kind::Record(other)) if depth > 0 => {
            let field = |types: &mut Types, name, ty| {
                other.field(name).map_or(ty, |other| select_within(types, ty, other, depth - 1))
            };
            let fields: Vec<_> = own.fields.iter().map(|(name, ty)| (name.clone(), field(types, name, *ty))).collect();
            if fields[..] == own.fields[..] { selected } else { types.record(fields, own.open) }
        }
        _ => selected,
    }
}

/// Whether no value of `assigned` is in `member`, but for an empty array that `selected` holds too.
fn excludes(types: &mut Types, assigned: Type, member: Type, selected: Type) -> bool {
    let empty = types.array(Type::VOID);
    match (types.shape(assigned), types.shape(member)) {
        (Kind::Array(a), Kind::Array(b)) if is_subtype(types, empty, selected, Rule::Certain) => {
            !overlap(types, a, b, Overlap::Possible)
        }
        _ => !overlap(types, assigned, member, Overlap::Possible),
    }
}
