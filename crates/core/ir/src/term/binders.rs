//! Simplification of binders.
//!
//! What is left of a quantifier is a `Forall` over a range, or over a set that is not made of others. A bound variable
//! is named by its type and by how deep binders nest in its body (after Axelsson and Claessen, 2013), so that formulas
//! which differ only in those names are one term.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{Binder, Kind, Quantifier, Term, Var};
use crate::{Op, Type};

/// A binder over a literal is written out if that takes no more terms than this.
const MOST_WRITTEN: usize = 600;

thread_local! {
    /// Each program has a thread, and so variables whose age does not depend on other programs.
    static BOUND: RefCell<FxHashMap<(Type, u32), Var>> = RefCell::default();
}

impl Term {
    /// Applies a binder to a simplified source and body.
    pub fn bind(binder: Binder, var: &Var, source: &Term, body: &Term) -> Term {
        if source.mentions(var) && binder != Binder::Let {
            let (var, body) = body.opened(var);
            return Term::bind(binder, &var, source, &body);
        }
        match binder {
            Binder::Let => body.replace(var, source),
            Binder::Forall => forall(var, source, body),
            Binder::Exists => forall(var, source, &body.not()).not(),
            Binder::Gather => gather(var, source, body),
            Binder::Tabulate if source.items() == Some(&[]) => {
                Term::empty(&Type::map(var.ty().clone(), body.ty().clone()))
            }
            Binder::Tabulate => closed(binder, var, source, body),
        }
    }

    /// That every element of this set or sequence passes the test.
    pub fn every(&self, test: impl FnOnce(&Term) -> Term) -> Term {
        let var = self.element_var();
        forall(&var, self, &test(&var))
    }

    pub fn some(&self, test: impl FnOnce(&Term) -> Term) -> Term {
        self.every(|element| test(element).not()).not()
    }

    /// The set of the images of this collection's elements.
    pub fn image(&self, of: impl FnOnce(&Term) -> Term) -> Term {
        let var = self.element_var();
        gather(&var, self, &of(&var).singleton())
    }

    /// That every index of this sequence passes the test.
    pub fn every_index(&self, test: impl FnOnce(&Term) -> Term) -> Term {
        let i = Var::new("i", Type::Int);
        within_range(&i, Term::int(0), self.length(), &test(&i))
    }

    fn element_var(&self) -> Var {
        Var::new("element", self.ty().member().expect("a set or a sequence").clone())
    }

    /// This body over a new variable, in the place of `var`.
    pub fn opened(&self, var: &Var) -> (Var, Term) {
        let fresh = var.fresh();
        let body = self.replace(var, &fresh);
        (fresh, body)
    }

    /// The formulas of which this is the disjunction.
    pub fn disjuncts(&self) -> Vec<Term> {
        match self.as_app() {
            Some((Op::Or, parts)) => parts.to_vec(),
            Some((Op::Not, [inner])) if inner.conjuncts().len() > 1 => {
                inner.conjuncts().iter().map(Term::not).collect()
            }
            _ => vec![self.clone()],
        }
    }
}

fn canonical(var: &Var, body: &Term) -> (Var, Term) {
    let name = || Var::new(format!("x{}", body.nesting() + 1), var.ty().clone());
    let named = BOUND.with_borrow_mut(|all| all.entry((var.ty().clone(), body.nesting())).or_insert_with(name).clone());
    if named == *var || body.mentions(&named) {
        return (var.clone(), body.clone());
    }
    let body = body.replace(var, &named);
    (named, body)
}

fn closed(binder: Binder, var: &Var, source: &Term, body: &Term) -> Term {
    let (var, body) = canonical(var, body);
    Term::bound(binder, var, source.clone(), body)
}

/// The body at each element of a short literal.
fn instances(var: &Var, source: &Term, body: &Term) -> Option<Vec<Term>> {
    let items = source.items().filter(|items| items.len() < 2 || items.len() * Term::size([body]) <= MOST_WRITTEN)?;
    Some(items.iter().map(|item| body.replace(var, item)).collect())
}

/// The only value of the variable at which the formula can be false, if an equation tells it.
fn only_exception(var: &Var, formula: &Term) -> Option<Term> {
    formula.disjuncts().iter().find_map(|case| match case.not().as_app()? {
        (Op::Eq, [a, b]) | (Op::Eq, [b, a]) if *a == **var && !b.mentions(var) => Some(b.clone()),
        _ => None,
    })
}

fn within_range(var: &Var, low: Term, high: Term, body: &Term) -> Term {
    if let Some(value) = only_exception(var, body) {
        return value.within(&low, &high).implies(&body.replace(var, &value));
    }
    if !body.mentions(var) {
        return Term::or([high.at_most(&low), body.clone()]);
    }
    // So that a language that counts from 1 says of each index what is said of each item.
    if low == Term::int(1) {
        let from_zero = var.fresh();
        let body = body.replace(var, &from_zero.plus(&low));
        return within_range(&from_zero, Term::int(0), high.minus(&low), &body);
    }
    let (var, body) = canonical(var, body);
    Term::over_range(Quantifier::Forall, var, low, high, body)
}

/// The source does not mention the variable.
fn forall(var: &Var, source: &Term, body: &Term) -> Term {
    if body.as_bool() == Some(true) {
        return body.clone();
    }
    if let Some(instances) = instances(var, source, body) {
        return Term::and(instances);
    }
    let (over, at) = (|part: &Term| forall(var, part, body), |value: &Term| body.replace(var, value));
    if let Kind::Bound(Binder::Gather, inner, parts) = source.kind() {
        let (inner, part) = parts[1].opened(inner);
        return forall(&inner, &parts[0], &over(&part));
    }
    match source.as_app() {
        Some((Op::Union | Op::Concat, [a, b])) => Term::and([over(a), over(b)]),
        Some((Op::Intersection, [a, b])) => forall(var, a, &b.contains(var).implies(body)),
        Some((Op::Difference, [a, b])) => forall(var, a, &Term::or([b.contains(var), body.clone()])),
        Some((Op::Elements | Op::Sorted | Op::Reverse, [inner])) => over(inner),
        Some((Op::Range, [low, high])) => within_range(var, low.clone(), high.clone(), body),
        Some((Op::Values, [map])) => map.domain().every(|key| at(&map.lookup(key))),
        Some((Op::Slice, [seq, from, to])) => seq.every_index(|i| i.within(from, to).implies(&at(&seq.at(i)))),
        Some((Op::Coerce(Type::Seq(_)), [inner])) if *inner.ty() != Type::Any => {
            inner.every(|item| at(&item.coerce(var.ty())))
        }
        // The variable keeps the narrower type, in which more is plain.
        Some((Op::Coerce(_), [inner]))
            if *inner.ty() != Type::Any && source.narrowed_from().is_none_or(Term::shows_layer) =>
        {
            inner.every(|item| item.is_of(var.ty()).implies(&at(&item.coerce(var.ty()))))
        }
        Some((Op::Ite, [condition, a, b])) if a.shows_layer() || b.shows_layer() => {
            Term::and([condition.implies(&over(a)), Term::or([condition.clone(), over(b)])])
        }
        _ if source.ty().element().is_some() => source.every_index(|i| at(&source.at(i))),
        _ if let Some(value) = only_exception(var, body) => source.contains(&value).implies(&at(&value)),
        _ if body.as_bool().is_none() && !body.mentions(var) => Term::or([source.is_empty(), body.clone()]),
        _ => closed(Binder::Forall, var, source, body),
    }
}

/// The source does not mention the variable.
fn gather(var: &Var, source: &Term, body: &Term) -> Term {
    let (is_set, is_from_set) = (body.ty().element().is_none(), source.ty().element().is_none());
    if let Some(instances) = instances(var, source, body) {
        let join = |a, b| Term::simplify(if is_set { Op::Union } else { Op::Concat }, vec![a, b]);
        return instances.into_iter().fold(Term::empty(body.ty()), join);
    }
    match body.items() {
        Some([]) => body.clone(),
        Some([only]) if *only == **var && is_set == is_from_set => source.clone(),
        Some([only]) if *only == **var => Term::simplify(Op::Elements, vec![source.clone()]),
        _ => closed(Binder::Gather, var, source, body),
    }
}
