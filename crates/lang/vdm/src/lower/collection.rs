//! The operators on sets and sequences.

use verif_ir::{Binder, Op, Term, Type as Sort};

use super::conversion::Operand;
use super::frame::Frame;
use super::scope::Site;
use super::terms::{self, apply, coerce, over};
use super::{equality, expression};
use crate::syntax::{Binary, Expr, Unary};
use crate::types::Type;

pub fn set_element(f: &Frame, ty: &Type) -> Type {
    f.spec.types.as_set(ty).map_or(Type::Any, |set| set.0)
}

pub fn seq_element(f: &Frame, ty: &Type) -> Type {
    f.spec.types.as_seq(ty).map_or(Type::Any, |seq| seq.0)
}

fn items<'a>(f: &mut Frame<'_, 'a>, items: &'a [Expr], sort: &Sort) -> Vec<Term> {
    items.iter().map(|item| coerce(&expression::lower(f, item), sort)).collect()
}

pub fn set<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, written: &'a [Expr]) -> Term {
    let element = set_element(f, f.spec.type_of(expr));
    let sort = f.out.sort(&element);
    let set = terms::apply_all(Op::SetOf(sort.clone()), items(f, written, &sort));
    if written.len() > 1 { equality::distinct(f, set, &element) } else { set }
}

pub fn seq<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, written: &'a [Expr]) -> Term {
    let element = seq_element(f, f.spec.type_of(expr));
    let sort = f.out.sort(&element);
    terms::apply_all(Op::Seq(sort.clone()), items(f, written, &sort))
}

pub fn of_set<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, op: Unary, operand: Operand<'a>) -> Term {
    if let Unary::Card | Unary::Power = op {
        return apply(if op == Unary::Card { Op::Card } else { Op::PowerSet }, [&operand.set(f).0]);
    }
    let (inner, is_filled) = f.spec.types.as_set(&operand.ty).unwrap_or((Type::Any, false));
    let (element, text) = (set_element(f, &inner), operand.clone());
    let sets = operand.narrowed(f, &Type::set(Type::set(element.clone())));
    let sets = f.share(sets);
    let mut all = over(Binder::Gather, &sets, Term::clone);
    if op == Unary::Dinter {
        if !is_filled {
            let goal = format!("{} <> {{}}", text.show(f));
            f.require("non-empty set", Site::of(expr), terms::not(&terms::is_empty(&sets)), goal);
        }
        let element = f.actual(&element);
        let is_common = |item: &Term| over(Binder::Forall, &sets, |set| equality::contains(f.out, set, item, &element));
        all = terms::filter(&all, is_common);
    }
    equality::distinct(f, all, &element)
}

pub fn of_seq<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, op: Unary, operand: Operand<'a>) -> Term {
    let (element, is_filled) = f.spec.types.as_seq(&operand.ty).unwrap_or((Type::Any, false));
    if op == Unary::Conc {
        let seqs = operand.narrowed(f, &Type::seq(Type::seq(seq_element(f, &element))));
        return over(Binder::Gather, &seqs, Term::clone);
    }
    let mut seq = operand.clone().seq(f).0;
    if let Unary::Hd | Unary::Tl = op {
        seq = f.share(seq);
        if !is_filled {
            let goal = format!("{} <> []", operand.show(f));
            f.require("non-empty sequence", Site::of(expr), terms::not(&terms::is_empty(&seq)), goal);
        }
    }
    match op {
        Unary::Hd => terms::at(&seq, &Term::int(0)),
        Unary::Tl => terms::slice(&seq, &Term::int(1), &terms::length(&seq)),
        Unary::Len => terms::length(&seq),
        Unary::Inds => indices(&seq),
        Unary::Elems => equality::distinct(f, apply(Op::Elements, [&seq]), &element),
        _ => apply(Op::Reverse, [&seq]),
    }
}

pub fn indices(seq: &Term) -> Term {
    apply(Op::Range, [&Term::int(1), &terms::offset(&terms::length(seq), 1)])
}

/// The core's index of the item that `index` selects, once it is known to select one.
pub fn position<'a>(f: &mut Frame<'_, 'a>, site: Site, seq: &Term, text: &str, index: Operand<'a>) -> Term {
    let (goal, n) = (format!("{} in set inds {text}", index.show(f)), index.number(f, "subtype"));
    let n = f.share(n);
    let (is_whole, whole) = ((*n.ty() == Sort::Real).then(|| apply(Op::IsInteger, [&n])), coerce(&n, &Sort::Int));
    let is_within = [terms::at_most(&Term::int(1), &whole), terms::at_most(&whole, &terms::length(seq))];
    f.require("sequence apply", site, terms::all(is_whole.into_iter().chain(is_within)), goal);
    terms::offset(&whole, -1)
}

pub fn contains<'a>(f: &mut Frame<'_, 'a>, item: Operand<'a>, set: Operand<'a>) -> Term {
    let (set, element) = set.set(f);
    let ty = equality::common(f, &element, &item.ty);
    let item = f.share(item.term);
    let formula = equality::contains(f.out, &set, &item, &ty);
    if equality::is_custom(f.spec, &ty) { f.evaluate(formula) } else { formula }
}

pub fn of_sets<'a>(f: &mut Frame<'_, 'a>, op: Binary, left: Operand<'a>, right: Operand<'a>) -> Term {
    let ((a, first), (b, second)) = (left.set(f), right.set(f));
    let (element, (a, b)) = (equality::common(f, &first, &second), terms::unify(&a, &b));
    let (is_custom, a, b) = (equality::is_custom(f.spec, &element), f.share(a), f.share(b));
    let mut has = |set: &Term, item: &Term| equality::contains(f.out, set, item, &element);
    let mut is_subset = |a: &Term, b: &Term| match is_custom {
        true => over(Binder::Forall, a, |item| has(b, item)),
        false => apply(Op::Subset, [a, b]),
    };
    let value = match op {
        Binary::Subset => is_subset(&a, &b),
        Binary::ProperSubset => terms::all([is_subset(&a, &b), terms::not(&is_subset(&b, &a))]),
        Binary::Union if is_custom => apply(Op::Union, [&a, &terms::filter(&b, |item| terms::not(&has(&a, item)))]),
        Binary::Inter if is_custom => terms::filter(&a, |item| has(&b, item)),
        Binary::Difference if is_custom => terms::filter(&a, |item| terms::not(&has(&b, item))),
        Binary::Union => apply(Op::Union, [&a, &b]),
        Binary::Inter => apply(Op::Intersection, [&a, &b]),
        _ => apply(Op::Difference, [&a, &b]),
    };
    if is_custom { f.evaluate(value) } else { value }
}

pub fn concatenation<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, left: Operand<'a>, right: Operand<'a>) -> Term {
    let element = seq_element(f, f.spec.type_of(expr));
    let sort = Sort::seq(f.out.sort(&element));
    let [a, b] = [left, right].map(|operand| coerce(&operand.seq(f).0, &sort));
    apply(Op::Concat, [&a, &b])
}
