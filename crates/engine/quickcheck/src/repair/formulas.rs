//! Follows a formula down to the comparison that gives it the wrong value. Each function says whether it made a change.

use verif_ir::{Binder, Kind, Op, Quantifier, RBig, Term, Value, Var};

use super::collections::{grow, insert, remove};
use super::places::{assign, redraw};
use super::scope::{Origin, Scope};
use super::{Repair, shapes};

/// Moves a formula, whose value is `now`, towards the one that is wanted.
pub(super) fn turn(r: &mut Repair, formula: &Term, now: Option<bool>, wanted: bool, scope: &Scope) -> bool {
    match now {
        None => define(r, formula, scope),
        Some(now) => now != wanted && flip(r, formula, wanted, scope).unwrap_or(false),
    }
}

fn enforce(r: &mut Repair, formula: &Term, wanted: bool, scope: &Scope) -> bool {
    let now = r.holds(formula, scope);
    turn(r, formula, now, wanted, scope)
}

/// For a formula that has the other value.
fn flip(r: &mut Repair, formula: &Term, wanted: bool, scope: &Scope) -> Option<bool> {
    r.visit()?;
    let (op, parts) = match formula.kind() {
        Kind::App(op, parts) => (op, &parts[..]),
        Kind::Bound(binder @ (Binder::Forall | Binder::Exists), var, parts) => {
            return quantified(r, (*binder == Binder::Forall) == wanted, var, parts, wanted, scope);
        }
        Kind::Ranged(quantifier, var, parts) => {
            let parts = [Term::app(Op::Range, &parts[..2]), parts[2].clone()];
            return quantified(r, (*quantifier == Quantifier::Forall) == wanted, var, &parts, wanted, scope);
        }
        _ => return within(r, formula, wanted, scope),
    };
    Some(match (op, parts) {
        (Op::Not, [inner]) => flip(r, inner, !wanted, scope)?,
        (Op::And | Op::Or, _) if (*op == Op::And) == wanted => {
            let mut truths = parts.iter().map(|part| (part, r.holds(part, scope)));
            let (part, now) = truths.find(|(_, now)| *now != Some(wanted))?;
            turn(r, part, now, wanted, scope)
        }
        (Op::And | Op::Or, _) => r.any(parts.len(), |r, n| enforce(r, &parts[n], wanted, scope)),
        (Op::Implies, [a, b]) if wanted => (!r.once_in(4) && enforce(r, b, true, scope)) || enforce(r, a, false, scope),
        (Op::Implies, [a, b]) => enforce(r, a, true, scope) || enforce(r, b, false, scope),
        (Op::Ite, [condition, ..]) => {
            let other = !r.holds(condition, scope)?;
            (!r.once_in(4) && within(r, formula, wanted, scope) == Some(true)) || flip(r, condition, other, scope)?
        }
        (Op::Eq, [_, _]) if wanted => {
            r.any(2, |r, n| r.value(&parts[1 - n], scope).is_some_and(|other| assign(r, &parts[n], &other, scope)))
        }
        (Op::Eq, [_, _]) => r.any(2, |r, n| differ(r, &parts[n], scope)),
        (Op::Le | Op::Lt, [a, b]) | (Op::Ge | Op::Gt, [b, a]) => {
            let is_strict = matches!(op, Op::Lt | Op::Gt);
            if wanted { order(r, [a, b], is_strict, scope) } else { order(r, [b, a], !is_strict, scope) }
        }
        (Op::Member, [item, set]) => member(r, item, set, wanted, scope)?,
        (Op::Subset, [a, b]) if wanted => {
            let both = [r.value(a, scope)?, r.value(b, scope)?];
            let ways = [(a, Op::Intersection), (b, Op::Union)];
            r.any(2, |r, n| ways[n].1.apply(&both).is_ok_and(|new| assign(r, ways[n].0, &new, scope)))
        }
        (Op::Subset, [a, b]) => {
            let items = r.value(a, scope)?;
            let item = r.random().choice(items.parts());
            item.is_some_and(|item| remove(r, b, item, scope)) || grow(r, a, scope)
        }
        (Op::Has(_) | Op::IsInteger, [subject]) => {
            let fits = |value: &Value| op.apply_to(&[value]) == Ok(wanted.into());
            let new = (0..8).find_map(|_| shapes::draw(r, subject, scope).filter(fits))?;
            assign(r, subject, &new, scope)
        }
        _ => {
            within(r, formula, wanted, scope).unwrap_or(false) || r.any(parts.len(), |r, n| redraw(r, &parts[n], scope))
        }
    })
}

fn within(r: &mut Repair, formula: &Term, wanted: bool, scope: &Scope) -> Option<bool> {
    match r.open(formula, scope) {
        Some((inner, scope)) if inner.ty() == formula.ty() => flip(r, &inner, wanted, &scope),
        _ => Some(assign(r, formula, &wanted.into(), scope)),
    }
}

/// With `needs_all`, the body must have the wanted value for every element, and otherwise for one.
fn quantified(
    r: &mut Repair,
    needs_all: bool,
    var: &Var,
    [source, body]: &[Term; 2],
    wanted: bool,
    scope: &Scope,
) -> Option<bool> {
    let items = r.value(source, scope)?;
    let instance = |item: &Value| scope.with(var, Some(item.clone()), Origin::In(source.clone(), scope.clone()));
    if needs_all {
        let item = items.parts().iter().find(|item| r.holds(body, &instance(item)) != Some(wanted))?;
        return Some((!r.once_in(8) && enforce(r, body, wanted, &instance(item))) || remove(r, source, item, scope));
    }
    let item = r.random().choice(items.parts()).filter(|_| !r.once_in(8));
    Some(item.is_some_and(|item| enforce(r, body, wanted, &instance(item))) || grow(r, source, scope))
}

fn differ(r: &mut Repair, term: &Term, scope: &Scope) -> bool {
    match r.value(term, scope) {
        Some(Value::Bool(now)) => flip(r, term, !now, scope).unwrap_or(false),
        Some(now @ (Value::Seq(_) | Value::Set(_))) if now.parts().is_empty() => grow(r, term, scope),
        Some(now) if let Some(n) = now.as_rational() => {
            r.any(2, |r, way| assign(r, term, &(&n + RBig::from([1, -1][way])).into(), scope))
        }
        _ => redraw(r, term, scope),
    }
}

/// Makes the first number less than the second, or at most that. Mostly it only just is, which is where faults lie.
fn order(r: &mut Repair, sides: [&Term; 2], is_strict: bool, scope: &Scope) -> bool {
    r.any(2, |r, n| {
        let Some(other) = r.value(sides[1 - n], scope).and_then(|value| value.as_rational()) else { return false };
        let slack = if r.once_in(4) { r.random().i64(1..4) } else { 0 };
        let nearest = if n == 0 { other.floor() } else { other.ceil() };
        let gap = slack + i64::from(is_strict && RBig::from(nearest.clone()) == other);
        assign(r, sides[n], &if n == 0 { nearest - gap } else { nearest + gap }.into(), scope)
    })
}

fn member(r: &mut Repair, item: &Term, set: &Term, wanted: bool, scope: &Scope) -> Option<bool> {
    if let Some((Op::Range, [low, high])) = set.as_app()
        && !wanted
    {
        return Some(r.any(2, |r, n| order(r, [[item, low], [high, item]][n], n == 0, scope)));
    }
    let (value, items) = (r.value(item, scope)?, r.value(set, scope)?);
    Some(r.any(2, |r, n| match (wanted, n) {
        (true, 0) => r.random().choice(items.parts()).is_some_and(|element| assign(r, item, element, scope)),
        (true, _) => insert(r, set, &value, scope),
        (false, 0) => differ(r, item, scope),
        (false, _) => remove(r, set, &value, scope),
    }))
}

/// For a term that has no value: finds the check that it fails, and turns that.
fn define(r: &mut Repair, term: &Term, scope: &Scope) -> bool {
    if r.visit().is_none() {
        return false;
    }
    let first = match term.kind() {
        Kind::App(Op::Ite | Op::Check(_), parts) => &parts[..1],
        Kind::App(_, parts) => parts,
        Kind::Bound(Binder::Let, ..) => &[],
        _ => term.children().split_last().map_or(&[][..], |(_, outside)| outside),
    };
    if let Some(part) = first.iter().find(|part| r.value(part, scope).is_none()) {
        return define(r, part, scope);
    }
    let is_turned = match term.kind() {
        Kind::App(Op::Check(_), parts) => enforce(r, &parts[0], true, scope),
        Kind::App(Op::Call(call), args) => {
            let inner = r.callee(call.procedure, args, scope);
            let requires = &r.builder.supply.machine.procedures()[call.procedure.0].interface.contract.requires;
            requires.iter().any(|formula| enforce(r, formula, true, &inner))
        }
        Kind::Bound(binder, var, parts) if *binder != Binder::Let => {
            let ([source, body], items) = (&**parts, r.value(&parts[0], scope).unwrap_or(Value::Null));
            let instance =
                |item: &Value| scope.with(var, Some(item.clone()), Origin::In(source.clone(), scope.clone()));
            let item = items.parts().iter().find(|item| r.value(body, &instance(item)).is_none());
            item.is_some_and(|item| define(r, body, &instance(item)) || remove(r, source, item, scope))
        }
        _ => false,
    };
    is_turned || r.open(term, scope).is_some_and(|(inner, scope)| define(r, &inner, &scope))
}
