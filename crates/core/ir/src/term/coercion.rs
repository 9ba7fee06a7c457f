//! Simplification of the coercions between types of collections.
//!
//! Outside its domain, such a coercion keeps those elements of a set, and those keys of a map, that the new type has.

use super::Term;
use crate::{Op, Type};

/// The value and `to` have different types, of one kind of collection.
pub(super) fn collection(value: &Term, to: &Type) -> Term {
    let literal = |op: Op, items: &[Term], types: &[&Type]| {
        let items = items.iter().zip(types.iter().cycle()).map(|(item, ty)| item.coerce(ty));
        Term::app(op, Vec::from_iter(items))
    };
    let fits = |item: &Term, ty: &Type| item.is_of(ty).as_bool() == Some(true);
    let is_narrowing = to.widens_to(value.ty());
    match (value.as_app(), to) {
        (Some((Op::Seq(_), items)), Type::Seq(ty)) => literal(Op::Seq(Type::clone(ty)), items, &[ty]),
        (Some((Op::SetOf(_), items)), Type::Set(ty)) if items.iter().all(|item| fits(item, ty)) => {
            literal(Op::SetOf(Type::clone(ty)), items, &[ty])
        }
        (Some((Op::MapOf(..), items)), Type::Map(to)) if items.iter().step_by(2).all(|key| fits(key, &to.0)) => {
            literal(Op::MapOf(to.0.clone(), to.1.clone()), items, &[&to.0, &to.1])
        }
        (Some((Op::Repeat, [item, n])), Type::Seq(ty)) => Term::app(Op::Repeat, [item.coerce(ty), n.clone()]),
        (Some((Op::Coerce(between), [inner])), _) if inner.ty().widens_to(between) => inner.coerce(to),
        (Some((Op::Ite, [condition, a, b])), _) if is_narrowing && (a.shows_layer() || b.shows_layer()) => {
            Term::ite(condition, &a.coerce(to), &b.coerce(to))
        }
        _ => Term::app(Op::Coerce(to.clone()), [value.clone()]),
    }
}

impl Term {
    /// Whether the type has this value, so that a coercion to it loses nothing.
    pub fn is_of(&self, ty: &Type) -> Term {
        match self.ty() {
            own if own.widens_to(ty) => Term::constant(true),
            own if ty.widens_to(own) => self.coerce(ty).coerce(own).equals(self),
            _ => self.coerce(&Type::Any).is_of(ty),
        }
    }

    /// The collection that this one is coerced from, if that has a wider type.
    pub fn narrowed_from(&self) -> Option<&Term> {
        match self.as_app()? {
            (Op::Coerce(to), [inner]) if *inner.ty() != Type::Any && to.widens_to(inner.ty()) => Some(inner),
            _ => None,
        }
    }
}
