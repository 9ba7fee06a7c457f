//! New values for a term, of the shape that its place within an input has.

use verif_ir::{Binder, Kind, Name, Op, Shape, Term, Value};

use super::Repair;
use super::scope::{Origin, Scope};

/// The depth at which new parts are built, so that they are small.
const DEPTH: usize = 2;

/// How many names, invariants and unions are looked through for a part.
const MOST_LAYERS: usize = 8;

#[derive(Clone, Copy)]
enum Part<'n> {
    Field(&'n Name),
    /// Or a map's key.
    Element,
    /// A map's value, or a cell's content.
    Target,
}

pub(super) fn draw(r: &mut Repair, term: &Term, scope: &Scope) -> Option<Value> {
    let shape = shape(r, term, scope).unwrap_or_else(|| Shape::Of(term.ty().clone()));
    r.builder.value(&shape, term.ty(), DEPTH)
}

pub(super) fn draw_element(r: &mut Repair, collection: &Term, scope: &Scope) -> Option<Value> {
    let ty = collection.ty().member()?;
    let shape = part_of(r, collection, Part::Element, scope).unwrap_or_else(|| Shape::Of(ty.clone()));
    r.builder.value(&shape, ty, DEPTH)
}

fn shape(r: &mut Repair, term: &Term, scope: &Scope) -> Option<Shape> {
    if let Some((inner, scope)) = r.open(term, scope) {
        return r.visit().and_then(|()| shape(r, &inner, &scope));
    }
    match term.kind() {
        Kind::Var { .. } => match &scope.find(term)?.origin {
            Origin::Root(n) => r.roots[*n].shape.cloned(),
            Origin::In(source, outer) => part_of(r, source, Part::Element, outer),
            Origin::Is(..) | Origin::Fixed => None,
        },
        Kind::Bound(Binder::Gather, var, parts) => {
            let item = r.value(&parts[0], scope)?.parts().first().cloned();
            shape(r, &parts[1], &scope.with(var, item, Origin::In(parts[0].clone(), scope.clone())))
        }
        _ => match term.as_app()? {
            (Op::Get(name), [record]) => part_of(r, record, Part::Field(name), scope),
            (Op::At | Op::Pick(_), [items, ..]) => part_of(r, items, Part::Element, scope),
            (Op::Lookup, [whole, _]) | (Op::Read, [_, whole]) => part_of(r, whole, Part::Target, scope),
            (Op::Domain, [map]) => Some(Shape::Set(part_of(r, map, Part::Element, scope)?.into())),
            (Op::Values, [map]) => Some(Shape::Set(part_of(r, map, Part::Target, scope)?.into())),
            (Op::SetOf(_) | Op::Seq(_), [item, ..]) => Some(Shape::Set(shape(r, item, scope)?.into())),
            (_, [first, ..]) if first.ty().member().is_some() && first.ty().member() == term.ty().member() => {
                shape(r, first, scope)
            }
            _ => None,
        },
    }
}

fn part_of(r: &mut Repair, whole: &Term, wanted: Part, scope: &Scope) -> Option<Shape> {
    let whole = shape(r, whole, scope)?;
    part(r.builder.supply.machine.shapes(), &whole, wanted, MOST_LAYERS).cloned()
}

fn part<'s>(named: &'s [Shape], whole: &'s Shape, wanted: Part, layers: usize) -> Option<&'s Shape> {
    let within = |inner: &'s Shape| part(named, inner, wanted, layers.checked_sub(1)?);
    match (whole, wanted) {
        (Shape::Named(index), _) => within(&named[*index]),
        (Shape::Where(inner, _) | Shape::NonEmpty(inner), _) => within(inner),
        (Shape::Union(shapes), _) => shapes.iter().find_map(within),
        (Shape::Record { fields, .. }, Part::Field(name)) => fields.iter().find(|f| f.0 == *name).map(|f| &f.1),
        (Shape::Seq(element) | Shape::Set(element) | Shape::Map(element, _), Part::Element) => Some(element),
        (Shape::Map(_, target) | Shape::Ref(target), Part::Target) => Some(target),
        _ => None,
    }
}
