//! The quantities that may fall along a recursion.

use verif_ir::{Op, Set, Term, Type, Var};

use super::height::can_nest;

const MOST_MEASURES: usize = 14;
const MOST_FIELDS_FOLLOWED: usize = 2;

/// How many of the facts nearest to a step suggest measures.
const MOST_TERMS_READ: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Measure {
    /// An integer or a real. It falls if it is not negative, and loses at least 1.
    Number(Term),
    /// How deeply this value nests.
    Height(Term),
}

pub(super) fn difference(a: &Term, b: &Term) -> Term {
    if *a.ty() == Type::Int && *b.ty() == Type::Int {
        return a.minus(b);
    }
    Term::simplify(Op::Add, vec![a.coerce(&Type::Real), Term::simplify(Op::Neg, vec![b.coerce(&Type::Real)])])
}

/// Of a sequence, a set or a map.
pub fn size(value: &Term) -> Option<Term> {
    match value.ty() {
        Type::Seq(_) => Some(value.length()),
        Type::Set(_) => Some(value.card()),
        Type::Map(_) => Some(value.domain().card()),
        _ => None,
    }
}

/// The value and its fields, outer ones first.
fn parts(values: impl IntoIterator<Item = Term>) -> Vec<Term> {
    let mut all = Vec::from_iter(values);
    let mut level = 0..all.len();
    for _ in 0..MOST_FIELDS_FOLLOWED {
        for n in level.clone() {
            let whole = all[n].clone();
            if let Type::Record(fields) = whole.ty() {
                all.extend(fields.iter().map(|(name, _)| whole.get(name)));
            }
        }
        level = level.end..all.len();
    }
    all
}

/// Measures over the parameters, the likelier first. `texts` are the conditions and the values of the steps that leave
/// them, and `is_fixed` tells which other variables keep their values.
pub(super) fn measures(parameters: &[Var], texts: &[Term], is_fixed: impl Fn(&Var) -> bool) -> Vec<Measure> {
    let is_usable = |term: &Term| {
        let vars = term.vars();
        vars.iter().any(|var| parameters.contains(var))
            && vars.iter().all(|var| parameters.contains(var) || is_fixed(var))
            && !term.has_quantifier()
            && !term.any(|part| matches!(part.as_app(), Some((Op::Symbol(_) | Op::Ite, _))))
    };
    let (mut numbers, mut sets, mut fuel) = (Set::default(), Set::default(), MOST_TERMS_READ);
    // The last conjuncts are the nearest tests.
    let (mut pending, mut seen) = (Vec::from_iter(texts), Set::default());
    while let Some(term) = pending.pop().filter(|_| fuel > 0) {
        if !seen.insert(term) {
            continue;
        }
        fuel -= 1;
        match term.as_app() {
            Some((Op::Le | Op::Eq, [a, b])) if a.ty().is_number() => {
                numbers.extend([difference(b, a), difference(a, b)])
            }
            Some((Op::Member, [_, set])) => _ = sets.insert(set.clone()),
            Some((Op::Slice | Op::Difference, [whole, ..])) => numbers.extend(size(whole)),
            Some((Op::Coerce(Type::Int), _)) => _ = numbers.insert(term.clone()),
            _ => {}
        }
        pending.extend(term.as_app().into_iter().flat_map(|(_, operands)| operands));
    }
    let parts = parts(parameters.iter().map(Var::term));
    let (own, deeper) = parts.split_at(parameters.len());
    let plain = |values: &[Term]| {
        let number = |value: &Term| if value.ty().is_number() { Some(value.clone()) } else { size(value) };
        let heights = values.iter().filter(|value| can_nest(value.ty())).cloned().map(Measure::Height);
        Vec::from_iter(heights.chain(values.iter().filter_map(number).map(Measure::Number)))
    };
    let sizes = Vec::from_iter(own.iter().filter_map(size));
    let total = sizes.iter().cloned().reduce(|a, b| a.plus(&b));
    sets.extend(own.iter().filter(|value| matches!(value.ty(), Type::Set(_))).cloned());
    let pairs = sets.iter().flat_map(|a| sets.iter().filter(move |b| a != *b && a.ty() == b.ty()).map(move |b| (a, b)));
    let unvisited = pairs.map(|(a, b)| Term::simplify(Op::Difference, vec![a.clone(), b.clone()]).card());
    let is_bounded_above = |term: &Term| {
        let negated = difference(&Term::int(0), term);
        let rest = negated.operands_of(&Op::Add).iter().filter(|part| part.as_const().is_none());
        Vec::from_iter(rest).iter().all(|part| matches!(part.as_app(), Some((Op::Len | Op::Card, _))))
    };
    let suggested = numbers.into_iter().filter(|term| !is_bounded_above(term)).chain(total).chain(unvisited.take(4));
    let suggested = suggested.filter(is_usable).map(Measure::Number);
    let all = Set::from_iter(plain(own).into_iter().chain(suggested.take(MOST_MEASURES / 2 + 2)).chain(plain(deeper)));
    all.into_iter().take(MOST_MEASURES + parameters.len()).collect()
}
