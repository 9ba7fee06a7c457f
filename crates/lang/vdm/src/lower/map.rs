//! The operators on maps, and `++` on sequences.

use verif_ir::{Binder, Duty, Interface, Op, Procedure, ProcedureId, Set, Term, Type as Sort, Var};

use super::collection::{self, set_element};
use super::conversion::Operand;
use super::frame::{Frame, call};
use super::output::{Job, Output};
use super::scope::{Scope, Site};
use super::terms::{self, apply, coerce, domain, lookup, over};
use super::{equality, expression, membership};
use crate::syntax::{Binary, Expr, Unary};
use crate::types::Type;

/// The types of keys and values.
pub fn parts(f: &Frame, ty: &Type) -> (Type, Type) {
    f.spec.types.as_map(ty).map_or((Type::Any, Type::Any), |(from, to, _)| (from, to))
}

/// The map of a set of pairs, once no key is known to have two values.
pub fn from_pairs(f: &mut Frame, pairs: Term, expr: &Expr, kind: &'static str, goal: String) -> Term {
    let ((from, to), pairs) = (parts(f, f.spec.type_of(expr)), f.share(pairs));
    let (from, to) = (f.actual(&from), f.actual(&to));
    let part = |pair: &Term, i: usize| terms::get(pair, &terms::position(i));
    let agree = over(Binder::Forall, &pairs, |a| {
        over(Binder::Forall, &pairs, |b| {
            let same_key = equality::between(f.out, &part(a, 0), &part(b, 0), &from);
            terms::implies(&same_key, equality::between(f.out, &part(a, 1), &part(b, 1), &to))
        })
    });
    let pair = Type::Product([from, to].into());
    let is_functional = if equality::is_custom(f.spec, &pair) { agree } else { apply(Op::IsFunctional, [&pairs]) };
    f.require(kind, Site::of(expr), is_functional, goal);
    apply(Op::FromPairs, [&equality::distinct(f, pairs, &pair)])
}

/// That the maps of a set, as text, agree where they overlap.
pub fn compatibility(maps: &str) -> String {
    format!("forall m1, m2 in set {maps} & forall d in set dom m1 inter dom m2 & m1(d) = m2(d)")
}

pub fn enumeration<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, maplets: &'a [(Expr, Expr)]) -> Term {
    let (from, to) = parts(f, f.spec.type_of(expr));
    let (key_sort, value_sort) = (f.out.sort(&from), f.out.sort(&to));
    let mut lower = |part: &'a Expr, sort: &Sort| coerce(&expression::lower(f, part), sort);
    let pairs = Vec::from_iter(maplets.iter().map(|(key, value)| [lower(key, &key_sort), lower(value, &value_sort)]));
    if maplets.len() > 1 {
        let keys = Set::from_iter(pairs.iter().filter_map(|[key, _]| key.as_const()));
        let is_apart = keys.len() == pairs.len() && !equality::is_custom(f.spec, &f.actual(&from));
        if !is_apart {
            let maps = maplets.iter().map(|(key, value)| format!("{{{} |-> {}}}", f.show(key), f.show(value)));
            let goal = compatibility(&format!("{{{}}}", Vec::from_iter(maps).join(", ")));
            let pairs = Vec::from_iter(pairs.into_iter().map(terms::tuple));
            let pairs = terms::apply_all(Op::SetOf(pairs[0].ty().clone()), pairs);
            return from_pairs(f, pairs, expr, "map sequence compatible", goal);
        }
        let keys = Vec::from_iter(maplets.iter().map(|(key, _)| f.show(key))).join(", ");
        let goal = format!("card {{{keys}}} = {}", maplets.len());
        f.require("map sequence compatible", Site::of(expr), terms::truth(true), goal);
    }
    terms::apply_all(Op::MapOf(key_sort, value_sort), pairs.into_flattened())
}

fn pairs(map: &Term, pair: impl Fn(&Term, Term) -> [Term; 2]) -> Term {
    over(Binder::Gather, &domain(map), |key| terms::singleton(&terms::tuple(pair(key, lookup(map, key)))))
}

pub fn unary<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, op: Unary, operand: Operand<'a>) -> Term {
    let text = operand.show(f);
    if op == Unary::Merge {
        let (from, to) = parts(f, &set_element(f, &operand.ty));
        let maps = operand.narrowed(f, &Type::set(Type::map(from, to)));
        let all = over(Binder::Gather, &maps, |map| pairs(map, |key, value| [key.clone(), value]));
        return from_pairs(f, all, expr, "map set compatible", compatibility(&text));
    }
    let is_injective = f.spec.types.as_map(&operand.ty).is_some_and(|map| map.2);
    let (map, _, to) = operand.map(f);
    match op {
        Unary::Dom => domain(&map),
        Unary::Rng => equality::distinct(f, apply(Op::Values, [&map]), &to),
        _ => {
            let flipped = pairs(&f.share(map), |key, value| [value, key.clone()]);
            if is_injective && !equality::is_custom(f.spec, &f.actual(&to)) {
                return apply(Op::FromPairs, [&flipped]);
            }
            from_pairs(f, flipped, expr, "type invariant", format!("card rng {text} = card dom {text}"))
        }
    }
}

/// The key by which `map` holds what equals `key`, which must be of the type of its keys.
pub fn key<'a>(f: &mut Frame<'_, 'a>, map: &Term, key: Operand<'a>, from: &Type) -> Term {
    let key = key.narrowed(f, from);
    let key = f.share(key);
    equality::representative(f, &domain(map), &key, from)
}

/// The same, once the map is known to have it.
pub fn present<'a>(
    f: &mut Frame<'_, 'a>,
    site: Site,
    map: &Term,
    text: &str,
    wanted: Operand<'a>,
    from: &Type,
) -> Term {
    let (goal, key) = (format!("{} in set dom {text}", wanted.show(f)), key(f, map, wanted, from));
    f.require("map apply", site, terms::contains(&domain(map), &key), goal);
    key
}

/// `b`, and `a` where that has no value.
fn overridden(f: &mut Frame, a: &Term, b: &Term, from: &Type) -> Term {
    let from = &f.actual(from);
    if equality::is_custom(f.spec, from) {
        let kept = terms::filter(&domain(a), |key| terms::not(&equality::contains(f.out, &domain(b), key, from)));
        return f.evaluate(apply(Op::Override, [&terms::restricted(a, &kept), b]));
    }
    match b.as_app() {
        Some((Op::MapOf(..), [key, value])) => apply(Op::Put, [a, key, value]),
        _ => apply(Op::Override, [a, b]),
    }
}

pub fn overriding<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, left: Operand<'a>, right: Operand<'a>) -> Term {
    let (types, whole, sort) = (&f.spec.types, f.spec.type_of(expr), f.sort_of(expr));
    let seq = types.as_seq(&left.ty).map(|(element, _)| Type::seq(element));
    let forms = Vec::from_iter(types.as_map(&left.ty).map(|(from, to, _)| Type::map(from, to)).into_iter().chain(seq));
    let goal = format!("dom {} subset inds {}", right.show(f), left.show(f));
    let (changes, keys, _) = right.map(f);
    left.by_form(f, forms, |f, old, form| {
        if let Type::Map { .. } = form {
            let (from, to) = parts(f, whole);
            let own = f.out.sort(&Type::map(from.clone(), to));
            return coerce(&overridden(f, &coerce(&old, &own), &coerce(&changes, &own), &from), &sort);
        }
        let (changes, item) = (f.share(changes.clone()), collection::seq_element(f, whole));
        let is_index = |key: &Term| {
            let is_whole = membership::outline(f.out, key, &keys, &Type::INT);
            terms::all([is_whole, terms::contains(&collection::indices(&old), &coerce(key, &Sort::Int))])
        };
        let fits = over(Binder::Forall, &domain(&changes), is_index);
        f.require("sequence modification", Site::of(expr), fits, goal.clone());
        let item = f.out.sort(&item);
        let changes = coerce(&changes, &Sort::map(Sort::Int, item.clone()));
        let new = over(Binder::Gather, &terms::counting(&Term::int(0), &terms::length(&old)), |i| {
            let (key, kept) = (terms::offset(i, 1), coerce(&terms::at(&old, i), &item));
            let value = terms::ite(&terms::contains(&domain(&changes), &key), lookup(&changes, &key), kept);
            apply(Op::Seq(item.clone()), [&value])
        });
        coerce(&new, &sort)
    })
}

pub fn binary<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, op: Binary, left: Operand<'a>, right: Operand<'a>) -> Term {
    let (x, y, site) = (left.show(f), right.show(f), Site::of(expr));
    let map_of = |f: &mut Frame<'_, 'a>, operand: Operand<'a>| {
        let (map, from, to) = operand.map(f);
        (f.share(map), from, to)
    };
    match op {
        Binary::MapUnion => {
            let (from, to) = parts(f, f.spec.type_of(expr));
            let sort = f.out.sort(&Type::map(from.clone(), to.clone()));
            let [a, b] = [left, right].map(|operand| coerce(&operand.map(f).0, &sort));
            let (a, b) = (f.share(a), if matches!(b.as_app(), Some((Op::MapOf(..), _))) { b } else { f.share(b) });
            let agree = f.term(|f| {
                let key = Var::new("", terms::element(&domain(&b)));
                let body = f.term(|f| {
                    let own = equality::representative(f, &domain(&a), &key, &from);
                    let to = f.actual(&to);
                    let same = equality::between(f.out, &lookup(&a, &own), &lookup(&b, &key), &to);
                    terms::implies(&terms::contains(&domain(&a), &own), same)
                });
                Term::bound(Binder::Forall, key, domain(&b), body)
            });
            f.require(
                "map compatible",
                site,
                agree,
                format!("forall d in set dom {x} inter dom {y} & {x}(d) = {y}(d)"),
            );
            overridden(f, &a, &b, &from)
        }
        Binary::Compose => {
            let ((outer, from, _), (inner, _, middle)) = (map_of(f, left), map_of(f, right));
            let ty = equality::common(f, &from, &middle);
            let fits = leads_into(f.out, &inner, &outer, &ty);
            f.require("map compose", site, fits, format!("rng {y} subset dom {x}"));
            composed(f, &outer, &inner, &from)
        }
        Binary::Iterate => {
            let ((map, from, to), count) = (map_of(f, left), right.shared(f).narrowed(f, &Type::NAT));
            let both = Type::union([from, to]);
            let fits = terms::any([terms::at_most(&count, &Term::int(1)), leads_into(f.out, &map, &map, &both)]);
            f.require("map iteration", site, fits, format!("{y} <= 1 or rng {x} subset dom {x}"));
            let sort = f.out.sort(&Type::map(both.clone(), both.clone()));
            f.call(Job::Iterate(both), "**", sort.clone(), Duty::Assume, vec![coerce(&map, &sort), count])
        }
        _ => {
            let is_by_key = matches!(op, Binary::DomainTo | Binary::DomainBy);
            let (set, map) = if is_by_key { (left, right) } else { (right, left) };
            let ((set, element), (map, from, to)) = (set.set(f), map_of(f, map));
            let (set, ty) = (f.share(set), equality::common(f, if is_by_key { &from } else { &to }, &element));
            let kept = terms::filter(&domain(&map), |key| {
                let part = if is_by_key { key.clone() } else { lookup(&map, key) };
                let is_named = equality::contains(f.out, &set, &part, &ty);
                if matches!(op, Binary::DomainTo | Binary::RangeTo) { is_named } else { terms::not(&is_named) }
            });
            f.evaluate(terms::restricted(&map, &kept))
        }
    }
}

/// Whether every value of `inner` is a key of `outer`.
fn leads_into(out: &mut Output, inner: &Term, outer: &Term, ty: &Type) -> Term {
    over(Binder::Forall, &domain(inner), |key| equality::contains(out, &domain(outer), &lookup(inner, key), ty))
}

fn composed(f: &mut Frame, outer: &Term, inner: &Term, from: &Type) -> Term {
    let key = Var::new("", terms::element(&domain(inner)));
    let value = f.term(|f| {
        let middle = coerce(&lookup(inner, &key), &terms::element(&domain(outer)));
        lookup(outer, &equality::representative(f, &domain(outer), &middle, from))
    });
    f.evaluate(Term::bound(Binder::Tabulate, key, domain(inner), value))
}

/// The procedure of [`Job::Iterate`], for maps from and to this type.
pub fn iteration(out: &mut Output, id: ProcedureId, ty: &Type) -> Procedure {
    let (sort, span) = (out.sort(&Type::map(ty.clone(), ty.clone())), out.spec.modules[0].span);
    let (map, count) = (Var::new("", sort.clone()), Var::new("", Sort::Int));
    let mut f = Frame::new(out, id, Scope { name: "**".into(), ..Scope::default() }, span);
    let value = f.choose(
        &terms::at_most(&count, &Term::int(0)),
        |_| over(Binder::Tabulate, &domain(&map), Term::clone),
        |f| {
            let args = vec![map.term(), terms::offset(&count, -1)];
            let fewer = call(f.out, Job::Iterate(ty.clone()), "**", sort, Duty::Assume, args);
            let fewer = f.evaluate(fewer);
            composed(f, &map, &fewer, ty)
        },
    );
    f.giving(value, vec![map, count], Interface { is_hidden: true, ..Interface::default() })
}
