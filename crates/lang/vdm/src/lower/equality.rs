//! Equality, where a type may have one of its own: an `eq` clause, or a field that is written `:-`.

use verif_ir::{Binder, Duty, Interface, Op, Procedure, ProcedureId, Term, Type as Sort, Value, Var};

use super::frame::{Frame, call};
use super::output::{Job, Output};
use super::scope::{Scope, Site};
use super::terms::{self, all, any, coerce};
use super::{membership, record, representation};
use crate::checked::{Derived, Specification};
use crate::types::Type;

pub fn is_custom(spec: &Specification, ty: &Type) -> bool {
    representation::ingredients(spec, ty).into_iter().any(|ty| match ty {
        Type::Named(id) | Type::Record(id) | Type::Maximal(id) => {
            let has_clause = spec.types.declared(*id).has_equality && !matches!(ty, Type::Maximal(_));
            has_clause || spec.types.fields(*id).iter().any(|field| field.is_abstracted)
        }
        _ => false,
    })
}

/// Whether two values of the type are equal.
pub fn equal(f: &mut Frame, a: &Term, b: &Term, ty: &Type) -> Term {
    let ty = &f.actual(ty);
    let formula = between(f.out, a, b, ty);
    if is_custom(f.spec, ty) { f.evaluate(formula) } else { formula }
}

/// The same, as a term that may call.
pub fn between(out: &mut Output, a: &Term, b: &Term, ty: &Type) -> Term {
    if is_custom(out.spec, ty) {
        return custom(out, a, b, ty);
    }
    match terms::unify(a, b) {
        (a, b) if b.as_const() == Some(&Value::Null) => terms::has(verif_ir::Tag::Null, &a),
        (a, b) => terms::equal(&a, &b),
    }
}

pub fn custom(out: &mut Output, a: &Term, b: &Term, ty: &Type) -> Term {
    let sort = out.sort(ty);
    call(out, Job::Equal(ty.clone()), "=", Sort::Bool, Duty::Assume, vec![coerce(a, &sort), coerce(b, &sort)])
}

/// Whether the set has an element that equals `item`. Both are of the type.
pub fn contains(out: &mut Output, set: &Term, item: &Term, ty: &Type) -> Term {
    if is_custom(out.spec, ty) {
        return terms::over(Binder::Exists, set, |other| custom(out, other, item, ty));
    }
    let element = terms::element(set);
    let sort = terms::join(&element, item.ty());
    let widest = [Type::INT, Type::REAL, Type::BOOL, Type::CHAR].into_iter().find(|ty| out.sort(ty) == element);
    match widest {
        _ if sort == element || set.as_const().is_some() => {
            terms::contains(&coerce(set, &Sort::set(sort.clone())), &coerce(item, &sort))
        }
        Some(ty) => all([membership::typing(out, item, &ty), terms::contains(set, &coerce(item, &element))]),
        None => terms::contains(&coerce(set, &Sort::set(sort.clone())), &coerce(item, &sort)),
    }
}

/// The set with one element for each that the type's equality tells apart.
pub fn distinct(f: &mut Frame, set: Term, element: &Type) -> Term {
    let element = &f.actual(element);
    if !is_custom(f.spec, element) {
        return set;
    }
    let items = f.evaluate(terms::apply(Op::Sorted, [&set]));
    let (at, before) =
        (|i: &Term| terms::apply(Op::At, [&items, i]), |i: &Term| terms::apply(Op::Range, [&Term::int(0), i]));
    let firsts = terms::over(Binder::Gather, &before(&terms::length(&items)), |i| {
        let is_repeat = terms::over(Binder::Exists, &before(i), |j| custom(f.out, &at(j), &at(i), element));
        terms::ite(&is_repeat, terms::empty(set.ty()), terms::singleton(&at(i)))
    });
    f.evaluate(firsts)
}

/// The element of the set that equals `item`, or else `item` itself.
pub fn representative(f: &mut Frame, set: &Term, item: &Term, ty: &Type) -> Term {
    let ty = &f.actual(ty);
    if !is_custom(f.spec, ty) {
        return item.clone();
    }
    let equals = terms::filter(set, |other| custom(f.out, other, item, ty));
    let equals = f.evaluate(terms::apply(Op::Sorted, [&equals]));
    f.evaluate(terms::ite(&terms::is_empty(&equals), item.clone(), terms::apply(Op::At, [&equals, &Term::int(0)])))
}

/// The procedure of [`Job::Equal`].
pub fn procedure(out: &mut Output, id: ProcedureId, ty: &Type) -> Procedure {
    let (a, b) = (Var::new("", out.sort(ty)), Var::new("", out.sort(ty)));
    let value = opened(out, &a, &b, ty);
    let (scope, span) = (Scope { name: "=".into(), ..Scope::default() }, out.spec.modules[0].span);
    Frame::new(out, id, scope, span).giving(value, vec![a, b], Interface { is_hidden: true, ..Interface::default() })
}

fn opened(out: &mut Output, a: &Term, b: &Term, ty: &Type) -> Term {
    let types = &out.spec.types;
    let covers = |out: &mut Output, a: &Term, b: &Term, element: &Type| {
        terms::over(Binder::Forall, a, |item| contains(out, b, item, element))
    };
    match ty {
        Type::Named(id) | Type::Record(id) if types.declared(*id).has_equality => {
            let (name, sort) = (format!("eq_{}", types.declared(*id).name), out.sort(&types.underlying(*id)));
            let args = vec![coerce(a, &sort), coerce(b, &sort)];
            call(out, Job::Derived(Derived::Eq, (*id).into()), &name, Sort::Bool, Duty::Assume, args)
        }
        Type::Named(id) => between(out, a, b, &types.underlying(*id)),
        Type::Record(id) | Type::Maximal(id) => {
            let fields = types.fields(*id).iter().enumerate().filter(|(_, field)| !field.is_abstracted);
            all(fields.map(|(i, field)| {
                let (a, b) = (record::field(out, a, *id, i), record::field(out, b, *id, i));
                between(out, &a, &b, &field.ty)
            }))
        }
        Type::Union(members) => {
            let custom_members = members.iter().filter(|member| is_custom(out.spec, member));
            let mut branches = Vec::new();
            for member in Vec::from_iter(custom_members) {
                let both = all([a, b].map(|term| membership::outline(out, term, ty, member)));
                branches.push((both, custom(out, a, b, member)));
            }
            branches.push((terms::truth(true), terms::equal(a, b)));
            terms::first_of(branches).expect("there is a branch")
        }
        Type::Product(parts) => all(parts.iter().enumerate().map(|(i, part)| {
            between(out, &terms::get(a, &terms::position(i)), &terms::get(b, &terms::position(i)), part)
        })),
        Type::Set { element, .. } => all([covers(out, a, b, element), covers(out, b, a, element)]),
        Type::Seq { element, .. } => {
            let indices = terms::apply(Op::Range, [&Term::int(0), &terms::length(a)]);
            let items = terms::over(Binder::Forall, &indices, |i| {
                between(out, &terms::apply(Op::At, [a, i]), &terms::apply(Op::At, [b, i]), element)
            });
            all([terms::equal(&terms::length(a), &terms::length(b)), items])
        }
        Type::Map { from, to, .. } => {
            let mut covers = |a: &Term, b: &Term| {
                terms::over(Binder::Forall, &terms::domain(a), |x| {
                    terms::over(Binder::Exists, &terms::domain(b), |y| {
                        let (u, v) = (terms::apply(Op::Lookup, [a, x]), terms::apply(Op::Lookup, [b, y]));
                        all([between(out, x, y, from), between(out, &u, &v, to)])
                    })
                })
            };
            all([covers(a, b), covers(b, a)])
        }
        _ => any([terms::equal(a, b)]),
    }
}

/// The type whose equality compares a value of `a` with one of `b`.
pub fn common(f: &Frame, a: &Type, b: &Type) -> Type {
    let (spec, a, b) = (f.spec, &f.actual(a), &f.actual(b));
    let opens_to = |named: &Type, other: &Type| match named {
        Type::Named(id) => spec.types.is_subtype(other, &spec.types.underlying(*id)),
        _ => false,
    };
    match () {
        _ if is_custom(spec, a) && (spec.types.is_subtype(b, a) || opens_to(a, b)) => a.clone(),
        _ if is_custom(spec, b) && (spec.types.is_subtype(a, b) || opens_to(b, a)) => b.clone(),
        _ => Type::union([a.clone(), b.clone()]),
    }
}

/// A value that has come to be of `wanted`, whose `eq` clauses may make one element of several in a set.
pub fn adopt(f: &mut Frame, value: Term, known: &Type, wanted: &Type, site: Site) -> Term {
    let spec = f.spec;
    if !f.out.representation.has_named_equality
        || value.as_const().is_some_and(|constant| constant.content().parts().is_empty())
    {
        return value;
    }
    let had = representation::ingredients(spec, known);
    let is_new =
        |ty: &&Type| matches!(ty, Type::Named(id) if spec.types.declared(*id).has_equality) && !had.contains(*ty);
    let merges = |ty: &&Type| match ty {
        Type::Set { element: key, .. } | Type::Map { from: key, .. } => {
            representation::ingredients(spec, key).iter().any(is_new)
        }
        _ => false,
    };
    match (Vec::from_iter(representation::ingredients(spec, wanted).into_iter().filter(merges)).as_slice(), value.ty())
    {
        ([], _) => value,
        ([set @ Type::Set { element, .. }], Sort::Set(_)) if spec.types.alternatives(wanted) == [*set] => {
            distinct(f, value, element)
        }
        _ => f.unmodelled("a collection whose keys gain an equality of their own", site, value.ty().clone()),
    }
}
