//! Gives a value to a term that is computed from collections: a size, a domain, a union, a comprehension.

use verif_ir::{Binder, Kind, Op, Term, Value, Var};

use super::places::assign;
use super::scope::{Origin, Scope};
use super::{Repair, shapes};

/// No collection is extended past this.
const MOST_ITEMS: usize = 300;

pub(super) fn insert(r: &mut Repair, collection: &Term, item: &Value, scope: &Scope) -> bool {
    if let (Some((Op::Range, [_, high])), Value::Int(n)) = (collection.as_app(), item) {
        return assign(r, high, &n.saturating_add(1).into(), scope);
    }
    edit(r, collection, scope, |items| items.push(item.clone()))
}

pub(super) fn remove(r: &mut Repair, collection: &Term, item: &Value, scope: &Scope) -> bool {
    if let Some((Op::Range, [_, high])) = collection.as_app() {
        return assign(r, high, item, scope);
    }
    edit(r, collection, scope, |items| items.retain(|other| other != item))
}

/// Adds any element to a set or a sequence.
pub(super) fn grow(r: &mut Repair, collection: &Term, scope: &Scope) -> bool {
    let item = match collection.as_app() {
        Some((Op::Range, ends)) => ends.iter().filter_map(|end| r.value(end, scope)).max(),
        _ => shapes::draw_element(r, collection, scope),
    };
    item.is_some_and(|item| insert(r, collection, &item, scope))
}

fn edit(r: &mut Repair, collection: &Term, scope: &Scope, change: impl FnOnce(&mut Vec<Value>)) -> bool {
    let Some(mut items) = r.value(collection, scope).map(|old| old.parts().to_vec()) else { return false };
    change(&mut items);
    Value::collection(collection.ty(), items).is_some_and(|new| assign(r, collection, &new, scope))
}

/// The items of `a` that `b` lacks.
fn beyond(a: &Value, b: &Value) -> Vec<Value> {
    a.parts().iter().take(MOST_ITEMS).filter(|item| !has(b, item)).cloned().collect()
}

fn has(collection: &Value, item: &Value) -> bool {
    if let Value::Set(set) = collection { set.contains(item) } else { collection.parts().contains(item) }
}

pub(super) fn assign_whole(r: &mut Repair, term: &Term, new: &Value, scope: &Scope) -> Option<bool> {
    if let Some((Op::Len | Op::Card, [collection])) = term.as_app() {
        let size = usize::try_from(new.as_int()?).ok().filter(|size| *size <= MOST_ITEMS)?;
        return resize(r, collection, size, scope);
    }
    term.ty().member()?;
    let old = r.value(term, scope)?;
    let (missing, extra) = (beyond(new, &old), beyond(&old, new));
    let add = |r: &mut Repair, set: &Term, more: &[Value]| {
        !more.is_empty() && edit(r, set, scope, |items| items.extend_from_slice(more))
    };
    let take = |r: &mut Repair, set: &Term, gone: &[Value]| {
        !gone.is_empty() && edit(r, set, scope, |items| items.retain(|item| !gone.contains(item)))
    };
    let (op, parts) = match term.kind() {
        Kind::Bound(Binder::Gather, var, parts) => return gathered(r, var, parts, &missing, &extra, scope),
        _ => term.as_app()?,
    };
    Some(match (op, parts) {
        (Op::Domain | Op::Values, [map]) => {
            let new = with_side(r, map, usize::from(*op == Op::Values), missing, &extra, scope)?;
            assign(r, map, &new, scope)
        }
        (Op::Elements | Op::Sorted | Op::Reverse, [items]) => edit(r, items, scope, |items| {
            items.retain(|item| !extra.contains(item));
            items.extend(missing);
        }),
        (Op::Union | Op::Concat, _) => {
            parts.iter().any(|part| take(r, part, &extra)) || r.any(2, |r, n| add(r, &parts[n], &missing))
        }
        (Op::Intersection, _) => {
            r.any(2, |r, n| take(r, &parts[n], &extra)) || parts.iter().any(|part| add(r, part, &missing))
        }
        (Op::Difference, [a, b]) => {
            add(r, a, &missing) || take(r, b, &missing) || take(r, a, &extra) || add(r, b, &extra)
        }
        (Op::Slice, [whole, ..]) => take(r, whole, &extra) || add(r, whole, &missing),
        (Op::Range, [_, high]) => assign(r, high, &(new.parts().last()?.as_int()? + 1u8).into(), scope),
        _ => false,
    })
}

fn resize(r: &mut Repair, collection: &Term, size: usize, scope: &Scope) -> Option<bool> {
    let old = r.value(collection, scope)?;
    let mut items = Vec::from_iter(old.parts().iter().take(size).cloned());
    for _ in 0..3 * (size - items.len()) {
        if items.len() < size {
            let item = shapes::draw_element(r, collection, scope);
            items.extend(item.filter(|item| matches!(old, Value::Seq(_)) || !items.contains(item)));
        }
    }
    Some(assign(r, collection, &Value::collection(collection.ty(), items)?, scope))
}

/// The map with other keys, if `side` is 0, or other values. An entry that loses its own is given one that is missing.
fn with_side(
    r: &mut Repair,
    map: &Term,
    side: usize,
    mut missing: Vec<Value>,
    extra: &[Value],
    scope: &Scope,
) -> Option<Value> {
    let mut parts = Vec::new();
    for entry in r.value(map, scope)?.parts().chunks(2) {
        let mut entry = entry.to_vec();
        if extra.contains(&entry[side]) {
            let Some(other) = missing.pop() else { continue };
            entry[side] = other;
        }
        parts.extend(entry);
    }
    let other_side = Term::app([Op::Values, Op::Domain][side].clone(), [map.clone()]);
    for item in missing {
        let mut entry = [item, shapes::draw_element(r, &other_side, scope)?];
        entry.rotate_left(side);
        parts.extend(entry);
    }
    Value::collection(map.ty(), parts)
}

fn gathered(
    r: &mut Repair,
    var: &Var,
    [source, body]: &[Term; 2],
    missing: &[Value],
    extra: &[Value],
    scope: &Scope,
) -> Option<bool> {
    let items = r.value(source, scope)?;
    let instance = |item: &Value| scope.with(var, Some(item.clone()), Origin::In(source.clone(), scope.clone()));
    let mut gives_extra =
        |item: &&Value| r.value(body, &instance(item)).is_some_and(|own| extra.iter().any(|gone| has(&own, gone)));
    if let Some(item) = items.parts().iter().filter(|_| !extra.is_empty()).find(|item| gives_extra(item)) {
        let exchange = |items: &mut Vec<Value>| {
            items.retain(|item| !extra.contains(item));
            items.extend(missing.first().cloned());
        };
        return Some(edit(r, body, &instance(item), exchange) || remove(r, source, item, scope));
    }
    let (item, wanted) = (r.random().choice(items.parts()), missing.first()?);
    Some(item.is_some_and(|item| insert(r, body, wanted, &instance(item))) || grow(r, source, scope))
}
