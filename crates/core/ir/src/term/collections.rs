//! Simplification of sets, maps and the operators on whole sequences.
//!
//! What is left of a `Member` or a `Lookup` looks into a collection that is not made of others. Each rule holds even
//! outside an operator's domain, if there `Lookup` gives what null unboxes to, and `FromPairs` keeps one of the pairs
//! for each key.

use rustc_hash::FxHashMap;

use super::{Binder, Kind, Term};
use crate::{IBig, Op, Type};

/// The size of a longer literal is not said by comparing its items.
const MOST_COMPARED: usize = 12;

/// Longer literals are not joined, so that growing one by one takes linear time.
const MOST_JOINED: usize = 256;

pub(super) fn simplify(op: &Op, operands: &[Term]) -> Option<Term> {
    let first = operands.first()?;
    let apply = |op: Op, operand: &Term| Term::simplify(op, vec![operand.clone()]);
    Some(match (op, operands, first.as_app()) {
        (Op::Member, [item, set], _) => set.contains(item),
        (Op::Subset, [a, b], _) => a.is_subset(b),
        (Op::Card, [set], _) => card(set)?,
        (Op::Domain, [map], _) => domain(map)?,
        (Op::Lookup, [map, key], _) => map.lookup(key),
        (Op::IsFunctional, [pairs], _) => pairs.every(|p| {
            let agree = |q: &Term, field: &str| p.get(&field.into()).equals(&q.get(&field.into()));
            pairs.every(|q| agree(q, "0").implies(&agree(q, "1")))
        }),
        (Op::Union | Op::Concat | Op::Override | Op::Difference, [a, b], _) if is_empty_literal(b) => a.clone(),
        (Op::Union | Op::Concat | Op::Override | Op::Intersection, [a, b], _) if is_empty_literal(a) => {
            if *op == Op::Intersection { a } else { b }.clone()
        }
        (Op::Difference | Op::Slice | Op::Reverse, [a, ..], _) | (Op::Intersection, [_, a], _)
            if is_empty_literal(a) =>
        {
            a.clone()
        }
        (Op::Union | Op::Intersection | Op::Override, [a, b], _) if a == b => a.clone(),
        (Op::Union | Op::Concat | Op::Override, [_, b], Some((literal, left)))
            if is_literal(literal)
                && let Some((other, right)) = b.as_app()
                && other == literal
                && left.len() + right.len() <= MOST_JOINED =>
        {
            Term::app(literal.clone(), [left, right].concat())
        }
        (Op::Elements, _, Some((Op::Seq(element), items))) => Term::app(Op::SetOf(element.clone()), items),
        (Op::Elements, _, Some((Op::Sorted, [set]))) => set.clone(),
        (Op::Elements, _, Some((Op::Reverse, [seq]))) => apply(Op::Elements, seq),
        (Op::Elements, _, Some((Op::Concat, [a, b]))) => apply(Op::Elements, a).union(&apply(Op::Elements, b)),
        (Op::Sorted, _, Some((Op::SetOf(element), items @ ([] | [_])))) => Term::app(Op::Seq(element.clone()), items),
        (Op::Values, _, Some((Op::MapOf(_, value), pair @ ([] | [_, _])))) => {
            Term::app(Op::SetOf(value.clone()), pair.get(1..).unwrap_or_default())
        }
        (Op::Reverse, _, Some((literal @ Op::Seq(_), items))) => {
            Term::app(literal.clone(), Vec::from_iter(items.iter().rev().cloned()))
        }
        (Op::Slice, [_, from, to], Some((literal @ Op::Seq(_), items))) => {
            let place = |end: &Term| usize::try_from(end.as_int()?.clamp(IBig::ZERO, items.len().into())).ok();
            Term::app(literal.clone(), items.get(place(from)?..place(to)?).unwrap_or_default())
        }
        (Op::Len, _, Some((Op::Concat, [a, b]))) => a.length().plus(&b.length()),
        (Op::Len, _, Some((Op::Reverse, [seq]))) => seq.length(),
        (Op::Len, _, Some((Op::Sorted, [set]))) => set.card(),
        (Op::Len, _, Some((Op::Slice, [seq, from, to]))) => {
            let length = seq.length();
            let end = Term::ite(&to.at_most(&length), to, &length);
            end.minus(&from.or_zero()).or_zero()
        }
        (Op::Len, [seq], _)
            if let Kind::Bound(Binder::Gather, _, parts) = seq.kind()
                && let Some(items) = parts[1].items() =>
        {
            Term::product([Term::int(items.len()), parts[0].length()])
        }
        _ => return None,
    })
}

fn is_literal(op: &Op) -> bool {
    matches!(op, Op::Seq(_) | Op::SetOf(_) | Op::MapOf(..))
}

pub(super) fn is_empty_literal(term: &Term) -> bool {
    matches!(term.as_app(), Some((op, [])) if is_literal(op))
}

/// How many of the items pass the test, with equal ones counted once.
fn count(items: &[Term], test: impl Fn(&Term) -> Term) -> Option<Term> {
    let is_ground = items.iter().all(Term::is_ground);
    (items.len() <= MOST_COMPARED || (is_ground && items.len() <= MOST_JOINED)).then(|| {
        Term::linear(items.iter().enumerate().map(|(n, item)| {
            let is_new = items[..n].iter().map(|earlier| earlier.equals(item).not());
            (IBig::ONE, Term::ite(&Term::and(is_new.chain([test(item)])), &Term::int(1), &Term::int(0)))
        }))
    })
}

fn card(set: &Term) -> Option<Term> {
    Some(match set.as_app()? {
        (Op::SetOf(_), items) => count(items, |_| Term::constant(true))?,
        (Op::Range, [low, high]) => high.minus(low).or_zero(),
        (Op::Union, [a, b] | [b, a]) if let Some(items) = b.items() => {
            a.card().plus(&count(items, |item| a.contains(item).not())?)
        }
        (Op::Intersection, [a, b] | [b, a]) if let Some(items) = b.items() => count(items, |item| a.contains(item))?,
        (Op::Difference, [a, b]) if let Some(items) = b.items() => {
            a.card().minus(&count(items, |item| a.contains(item))?)
        }
        (Op::Coerce(to), [inner]) if inner.ty().widens_to(to) => inner.card(),
        _ => return None,
    })
}

fn domain(map: &Term) -> Option<Term> {
    if let Kind::Bound(Binder::Tabulate, _, parts) = map.kind() {
        return Some(parts[0].clone());
    }
    Some(match map.as_app()? {
        (Op::MapOf(key, _), pairs) => {
            Term::app(Op::SetOf(key.clone()), Vec::from_iter(pairs.iter().step_by(2).cloned()))
        }
        (Op::Put, [inner, key, _]) => inner.domain().union(&key.singleton()),
        (Op::Override, [a, b]) => a.domain().union(&b.domain()),
        (Op::FromPairs, [pairs]) => pairs.image(|pair| pair.get(&"0".into())),
        (Op::Coerce(Type::Map(to)), [inner]) if *inner.ty() != Type::Any => {
            inner.domain().coerce(&Type::set(to.0.clone()))
        }
        (Op::Ite, [condition, a, b]) if a.shows_layer() || b.shows_layer() => {
            Term::ite(condition, &a.domain(), &b.domain())
        }
        _ => return None,
    })
}

/// Looks for one element or key in a collection, whose parts may be shared.
struct Search<'a> {
    item: &'a Term,
    done: FxHashMap<Term, Term>,
}

impl Search<'_> {
    fn member(&mut self, set: &Term) -> Term {
        if let Some(known) = self.done.get(set) {
            return known.clone();
        }
        let item = self.item;
        let result = match set.as_app() {
            Some((Op::SetOf(_), items)) if items.contains(item) => Term::constant(true),
            Some((Op::SetOf(_), items)) => Term::or(items.iter().map(|other| item.equals(other))),
            Some((Op::Range, [low, high])) => item.within(low, high),
            Some((Op::Union, [a, b])) => Term::or([self.member(a), self.member(b)]),
            Some((Op::Intersection, [a, b])) => Term::and([self.member(a), self.member(b)]),
            Some((Op::Difference, [a, b])) => Term::and([self.member(a), self.member(b).not()]),
            Some((Op::PowerSet, [inner])) => item.is_subset(inner),
            Some((Op::Ite, [condition, a, b])) if a.shows_layer() || b.shows_layer() => {
                Term::ite(condition, &self.member(a), &self.member(b))
            }
            Some((Op::Coerce(_), [inner])) if let Some(from) = inner.ty().member() => {
                Term::and([item.is_of(from), inner.contains(&item.coerce(from))])
            }
            _ if set.shows_layer() => set.some(|other| other.equals(item)),
            _ => Term::app(Op::Member, [item.clone(), set.clone()]),
        };
        self.done.insert(set.clone(), result.clone());
        result
    }

    fn lookup(&mut self, map: &Term) -> Term {
        if let Some(known) = self.done.get(map) {
            return known.clone();
        }
        let key = self.item;
        let Type::Map(parts) = map.ty() else { unreachable!("only a map has keys") };
        // One term for each type of value, so that its own simplification ends.
        let outside = || Term::app(Op::Lookup, [Term::empty(&Type::map(Type::Int, parts.1.clone())), Term::int(0)]);
        let result = match (map.kind(), map.as_app()) {
            (Kind::Bound(Binder::Tabulate, var, parts), _) => {
                Term::ite(&self.member(&parts[0]), &parts[1].replace(var, key), &outside())
            }
            (_, Some((Op::MapOf(..), pairs))) => {
                pairs.chunks(2).fold(outside(), |earlier, pair| Term::ite(&key.equals(&pair[0]), &pair[1], &earlier))
            }
            (_, Some((Op::Put, [inner, at, value]))) => Term::ite(&key.equals(at), value, &self.lookup(inner)),
            (_, Some((Op::Override, [a, b]))) => Term::ite(&self.member(&b.domain()), &self.lookup(b), &self.lookup(a)),
            (_, Some((Op::Ite, [condition, a, b]))) if a.shows_layer() || b.shows_layer() => {
                Term::ite(condition, &self.lookup(a), &self.lookup(b))
            }
            (_, Some((Op::Coerce(_), [inner]))) if let Type::Map(from) = inner.ty() => {
                let value = inner.lookup(&key.coerce(&from.0)).coerce(&parts.1);
                match map.narrowed_from() {
                    Some(_) => value,
                    None => Term::ite(&self.member(&map.domain()), &value, &outside()),
                }
            }
            _ => Term::app(Op::Lookup, [map.clone(), key.clone()]),
        };
        self.done.insert(map.clone(), result.clone());
        result
    }
}

impl Term {
    /// The set, sequence or map of this type that has nothing in it.
    pub fn empty(ty: &Type) -> Term {
        let op = match ty {
            Type::Seq(element) => Op::Seq(Type::clone(element)),
            Type::Set(element) => Op::SetOf(Type::clone(element)),
            Type::Map(parts) => Op::MapOf(parts.0.clone(), parts.1.clone()),
            _ => unreachable!("{ty} is no collection"),
        };
        Term::app(op, [])
    }

    pub fn singleton(&self) -> Term {
        Term::app(Op::SetOf(self.ty().clone()), [self.clone()])
    }

    /// The items of a literal set or sequence.
    pub fn items(&self) -> Option<&[Term]> {
        if let (Op::SetOf(_) | Op::Seq(_), items) = self.as_app()? { Some(items) } else { None }
    }

    /// Whether this term makes a collection, a record or a box, rather than naming or choosing one.
    pub fn shows_layer(&self) -> bool {
        use Op::*;
        match self.kind() {
            Kind::Const(_) => *self.ty() == Type::Any,
            Kind::Bound(binder, ..) => matches!(binder, Binder::Gather | Binder::Tabulate),
            Kind::App(Coerce(_), operands) => *operands[0].ty() != Type::Any,
            Kind::App(op, _) => {
                matches!(op, SetOf(_) | Range | Union | Intersection | Difference | PowerSet | Elements | Values)
                    || matches!(op, MapOf(..) | Put | Override | FromPairs | Record(_))
                    || matches!(op, Seq(_) | Concat | Slice | Reverse | Sorted)
            }
            Kind::Var { .. } | Kind::Quantified(..) | Kind::Ranged(..) => false,
        }
    }

    /// Whether this set has the item.
    pub fn contains(&self, item: &Term) -> Term {
        Search { item, done: FxHashMap::default() }.member(self)
    }

    pub fn lookup(&self, key: &Term) -> Term {
        Search { item: key, done: FxHashMap::default() }.lookup(self)
    }

    pub fn is_subset(&self, other: &Term) -> Term {
        if self == other { Term::constant(true) } else { self.every(|item| other.contains(item)) }
    }

    /// Of a set, a sequence or a map.
    pub fn is_empty(&self) -> Term {
        match self.ty() {
            Type::Seq(_) => self.length().equals(&Term::int(0)),
            Type::Map(_) => self.domain().is_empty(),
            _ => self.every(|_| Term::constant(false)),
        }
    }

    pub fn card(&self) -> Term {
        Term::simplify(Op::Card, vec![self.clone()])
    }

    pub fn domain(&self) -> Term {
        Term::simplify(Op::Domain, vec![self.clone()])
    }

    pub fn union(&self, other: &Term) -> Term {
        Term::simplify(Op::Union, vec![self.clone(), other.clone()])
    }

    /// This integer, unless it is negative.
    pub fn or_zero(&self) -> Term {
        let is_size = matches!(self.as_app(), Some((Op::Len | Op::Card, _)));
        if is_size { self.clone() } else { Term::ite(&Term::int(0).at_most(self), self, &Term::int(0)) }
    }
}
