//! `<` and its kin, on numbers and on types with an `ord` clause.

use verif_ir::{Binder, Duty, Op, Term, Type as Sort};

use super::conversion::Operand;
use super::frame::{Frame, call};
use super::output::{Job, Output};
use super::terms::{self, apply, coerce};
use super::{equality, number, signature};
use crate::checked::{DefinitionId, Derived, Specification};
use crate::syntax::Binary;
use crate::types::{Shape, Type};

/// The type that a definition declares.
pub fn declared(spec: &Specification, id: DefinitionId) -> Type {
    match spec.types.declared(id).shape {
        Shape::Alias(_) => Type::Named(id),
        Shape::Record(_) => Type::Record(id),
    }
}

/// Whether some part of the type's values has an order or an equality of its own.
pub fn has_own_relation(spec: &Specification, ty: &Type) -> bool {
    let is_ordered = |part: &Type| !spec.types.orders(part).is_empty();
    equality::is_custom(spec, ty) || super::representation::ingredients(spec, ty).into_iter().any(is_ordered)
}

/// The call of the type's `ord` clause.
pub fn precedes(out: &mut Output, id: DefinitionId, a: &Term, b: &Term) -> Term {
    let (sort, name) = (out.sort(&declared(out.spec, id)), format!("ord_{}", out.spec.definition(id).name));
    let args = vec![coerce(a, &sort), coerce(b, &sort)];
    call(out, Job::Derived(Derived::Ord, id.into()), &name, Sort::Bool, Duty::Assume, args)
}

pub fn comparison<'a>(f: &mut Frame<'_, 'a>, op: Binary, left: Operand<'a>, right: Operand<'a>) -> Term {
    let (is_strict, is_flipped) =
        (matches!(op, Binary::Less | Binary::Greater), matches!(op, Binary::Greater | Binary::GreaterEqual));
    let ordered =
        [&left, &right].into_iter().find_map(|operand| f.spec.types.orders(&f.actual(&operand.ty)).first().copied());
    let Some(id) = ordered else {
        let [a, b] = [left, right].map(|operand| {
            let is_number = |ty: &&Type| matches!(ty, Type::Basic(basic) if basic.is_numeric()) || **ty == Type::Nil;
            let is_optional_number = f.spec.types.alternatives(&operand.ty).iter().all(is_number);
            operand.number(f, if is_optional_number { "subtype" } else { "ordered" })
        });
        let (a, b) = number::alike(&a, &b);
        let op = [[Op::Le, Op::Lt], [Op::Ge, Op::Gt]][usize::from(is_flipped)][usize::from(is_strict)].clone();
        return apply(op, [&a, &b]);
    };
    let wanted = signature::compared(f.spec, id, Derived::Ord);
    let [a, b] = [left, right]
        .map(|operand| Operand { ty: f.actual(&operand.ty), ..operand }.shared(f).narrowed_as(f, "ordered", &wanted));
    let (a, b) = if is_flipped { (b, a) } else { (a, b) };
    let mut holds = precedes(f.out, id, &a, &b);
    if !is_strict {
        holds = terms::any([holds, equality::between(f.out, &a, &b, &declared(f.spec, id))]);
    }
    f.evaluate(holds)
}

/// The elements of a set in ascending order. Each stands at the place that the number of smaller ones gives.
pub fn ascending(f: &mut Frame, set: &Term, element: &Type) -> Term {
    let items = apply(Op::Sorted, [set]);
    let Some(&id) = f.spec.types.orders(&f.actual(element)).first() else { return items };
    let ranks = terms::over(Binder::Tabulate, set, |item| {
        apply(Op::Card, [&terms::filter(set, |other| precedes(f.out, id, other, item))])
    });
    let (ranks, places) =
        (f.evaluate(ranks), terms::counting(&Term::int(0), &terms::offset(&terms::length(&items), 1)));
    terms::over(Binder::Gather, &places, |place| {
        terms::over(Binder::Gather, &items, |item| {
            let alone = apply(Op::Seq(item.ty().clone()), [item]);
            terms::ite(&terms::equal(&terms::lookup(&ranks, item), place), alone, terms::empty(items.ty()))
        })
    })
}
