//! What tests build the values of a type from, and all the values of a small type.

use verif_ir::{Binder, Op, Shape, Term, Type as Sort, Value};

use super::output::{Job, Output};
use super::representation::{APPLY, PRE, TOKEN, TOTAL};
use super::terms::{self, coerce};
use super::{membership, object, record};
use crate::checked::Derived;
use crate::types::{Basic, Type};

/// A bind over a type with more values is not run.
const MOST_VALUES: usize = 100_000;

pub fn record(fields: impl IntoIterator<Item = (verif_ir::Name, Shape)>) -> Shape {
    let mut fields = Vec::from_iter(fields);
    fields.sort_by(|a, b| a.0.cmp(&b.0));
    Shape::Record { fields, is_open: false }
}

pub fn shape(out: &mut Output, ty: &Type) -> Shape {
    let mut boxed = |ty: &Type| Box::new(shape(out, ty));
    let filled = |shape: Shape, non_empty: bool| if non_empty { Shape::NonEmpty(Box::new(shape)) } else { shape };
    match ty {
        Type::Basic(Basic::Nat1) => Shape::AtLeast(1),
        Type::Basic(Basic::Nat) => Shape::AtLeast(0),
        Type::Basic(Basic::Token) => {
            let text = Shape::Seq(Box::new(Shape::Of(Sort::Char)));
            record([(
                TOKEN.into(),
                Shape::Union(vec![Shape::Parameter, Shape::Parameter, text, Shape::Of(Sort::Quote)]),
            )])
        }
        Type::Basic(_) => Shape::Of(out.sort(ty)),
        Type::Quote(name) => Shape::Constant(Value::Quote(name.as_str().into())),
        Type::Nil => Shape::Null,
        Type::Named(_) | Type::Record(_) | Type::Maximal(_) | Type::Class(_) => named(out, ty, |out| declared(out, ty)),
        Type::Union(members) => {
            let (nil, others): (Vec<_>, Vec<_>) = members.iter().partition(|member| **member == Type::Nil);
            Shape::Union(nil.into_iter().chain(others).map(|member| shape(out, member)).collect())
        }
        Type::Product(parts) => {
            record(parts.iter().enumerate().map(|(i, part)| (terms::position(i), shape(out, part))))
        }
        Type::Set { element, non_empty } => filled(Shape::Set(boxed(element)), *non_empty),
        Type::Seq { element, non_empty } => filled(Shape::Seq(boxed(element)), *non_empty),
        Type::Map { from, to, injective: false } => Shape::Map(boxed(from), boxed(to)),
        Type::Map { from, to, injective: true } => {
            let (map, sort) = (Shape::Map(boxed(from), boxed(to)), out.sort(ty));
            Shape::Where(Box::new(map), out.procedure(Job::Member(ty.clone(), sort)))
        }
        Type::Function { signature, total } => {
            let (result, signature) = (boxed(&signature.result), out.signatures.insert_full(ty.clone()).0 as u32);
            let function = |result: Box<Shape>| Shape::Function { signature, result, is_effectful: false };
            let accepting = |all: bool| {
                let answer = Shape::Constant(all.into());
                let (apply, pre) = (function(result.clone()), function(Box::new(answer.clone())));
                record([(APPLY.into(), apply), (PRE.into(), pre), (TOTAL.into(), answer)])
            };
            if *total { accepting(true) } else { Shape::Union(vec![accepting(true), accepting(false)]) }
        }
        Type::Parameter(_) | Type::Any | Type::Operation(_) => Shape::Parameter,
        Type::Never => Shape::Union(Vec::new()),
        Type::Void => record([]),
    }
}

/// The shape that is kept under `key`, and which may refer to itself.
pub fn named(out: &mut Output, key: &Type, make: impl FnOnce(&mut Output) -> Shape) -> Shape {
    if let Some(index) = out.shapes.get_index_of(key) {
        return Shape::Named(index);
    }
    let index = out.shapes.insert_full(key.clone(), Shape::Null).0;
    out.shapes[index] = make(out);
    Shape::Named(index)
}

fn declared(out: &mut Output, ty: &Type) -> Shape {
    let types = &out.spec.types;
    match *ty {
        Type::Named(id) | Type::Record(id) => {
            let inner = shape(out, &types.underlying(id));
            match types.declared(id).has_invariant {
                true => Shape::Where(Box::new(inner), out.procedure(Job::Derived(Derived::Inv, id.into()))),
                false => inner,
            }
        }
        Type::Maximal(id) => {
            let fields = Vec::from_iter(types.fields(id).iter().map(|field| shape(out, &field.ty)));
            let marker = Shape::Constant(true.into());
            record(out.representation.layouts[&id].iter().cloned().zip(fields.into_iter().chain([marker])))
        }
        Type::Class(class) => object::shape(out, class),
        _ => unreachable!("only a declared type has a name"),
    }
}

/// The set of the type's values, if they are few.
pub fn values(out: &mut Output, ty: &Type) -> Option<Term> {
    count(out, ty).map(|_| every(out, ty))
}

/// At least as many as the type has values.
fn count(out: &Output, ty: &Type) -> Option<usize> {
    let types = &out.spec.types;
    let product = |parts: Vec<&Type>| parts.into_iter().try_fold(1usize, |n, part| n.checked_mul(count(out, part)?));
    let power = |base: usize, exponent: usize| base.checked_pow(exponent.try_into().ok()?);
    let count = match ty {
        Type::Basic(Basic::Bool) => Some(2),
        Type::Quote(_) | Type::Nil => Some(1),
        Type::Named(id) | Type::Record(id) | Type::Maximal(id) if out.representation.is_recursive(*id) => None,
        Type::Named(id) | Type::Record(id) => count(out, &types.underlying(*id)),
        Type::Maximal(id) => product(types.fields(*id).iter().map(|field| &field.ty).collect()),
        Type::Product(parts) => product(parts.iter().collect()),
        Type::Union(members) => members.iter().map(|member| count(out, member)).sum(),
        Type::Set { element, .. } => power(2, count(out, element)?),
        Type::Map { from, to, .. } => power(2, product(vec![from, to])?),
        _ => None,
    };
    count.filter(|&count| count <= MOST_VALUES)
}

fn every(out: &mut Output, ty: &Type) -> Term {
    let (types, sort) = (&out.spec.types, out.sort(ty));
    let listed = |items: Vec<Term>| terms::apply_all(Op::SetOf(sort.clone()), items);
    let (wider, all) = match ty {
        Type::Quote(name) => return listed(vec![terms::quote(name)]),
        Type::Nil => return listed(vec![terms::null()]),
        Type::Named(id) | Type::Record(id) => (types.underlying(*id), every(out, &types.underlying(*id))),
        Type::Maximal(id) => {
            let fields = Vec::from_iter(types.fields(*id).iter().map(|field| field.ty.clone()));
            return combinations(out, &fields, Vec::new(), &|out, parts| record::build(out, *id, parts));
        }
        Type::Product(parts) => return combinations(out, parts, Vec::new(), &|_, parts| terms::tuple(parts)),
        Type::Union(members) => {
            let sets = members.iter().map(|member| coerce(&every(out, member), &Sort::set(sort.clone())));
            let union = |a: Term, b: Term| match (a.as_const(), b.as_const()) {
                (Some(a), Some(b)) => Term::constant(Value::set(sort.clone(), [a.parts(), b.parts()].concat())),
                _ => terms::apply(Op::Union, [&a, &b]),
            };
            return sets.reduce(union).expect("a union has members");
        }
        Type::Set { element, .. } => {
            (Type::set(Type::clone(element)), terms::apply(Op::PowerSet, [&every(out, element)]))
        }
        Type::Map { from, to, .. } => {
            let pairs = every(out, &Type::Product([Type::clone(from), Type::clone(to)].into()));
            let maps = terms::over(Binder::Gather, &terms::apply(Op::PowerSet, [&pairs]), |pairs| {
                let map = terms::singleton(&terms::apply(Op::FromPairs, [pairs]));
                terms::ite(&terms::apply(Op::IsFunctional, [pairs]), map, listed(Vec::new()))
            });
            (Type::map(Type::clone(from), Type::clone(to)), maps)
        }
        _ => return listed(vec![terms::truth(false), terms::truth(true)]),
    };
    match types.is_subtype(&wider, ty) {
        true => all,
        false => terms::filter(&all, |value| membership::outline(out, value, &wider, ty)),
    }
}

fn combinations(
    out: &mut Output,
    types: &[Type],
    chosen: Vec<Term>,
    build: &dyn Fn(&mut Output, Vec<Term>) -> Term,
) -> Term {
    let Some((first, rest)) = types.split_first() else { return terms::singleton(&build(out, chosen)) };
    terms::over(Binder::Gather, &every(out, first), |part| {
        combinations(out, rest, [chosen, vec![part.clone()]].concat(), build)
    })
}
