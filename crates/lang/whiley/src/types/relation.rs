//! Subtyping and overlap. Both are coinductive, since types may be recursive.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Kind, Record, Signature, Type, Types};

/// A type such as `T<X> is null|{T<X[]> next}` unfolds for ever. Past this many steps the cautious answer is given.
const STEPS: u32 = 20_000;

/// What it takes for one type to stand for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// Every value of the one is a value of the other, so nothing is left to prove.
    Certain,
    /// Today's language: no constraint may be gained, and a value must fit exactly one member of a union.
    Unambiguous,
    /// The language of 2016: constraints are left to the verifier.
    Unconstrained,
}

pub fn is_subtype(types: &mut Types, sub: Type, sup: Type, rule: Rule) -> bool {
    if sub == sup {
        return true;
    }
    if let Some(&known) = types.subtypes.get(&(sub, sup, rule)) {
        return known;
    }
    let mut query = Subtyping { types, assumed: IndexSet::default(), refuted: FxHashSet::default(), steps: STEPS };
    let answer = query.holds(sub, sup, rule);
    types.subtypes.insert((sub, sup, rule), answer);
    answer
}

struct Subtyping<'a> {
    types: &'a mut Types,
    assumed: IndexSet<(Type, Type, Rule), FxBuildHasher>,
    refuted: FxHashSet<(Type, Type, Rule)>,
    steps: u32,
}

impl Subtyping<'_> {
    fn holds(&mut self, sub: Type, sup: Type, rule: Rule) -> bool {
        let goal = (sub, sup, rule);
        if sub == sup || sub == Type::VOID || (sup == Type::ANY && sub != Type::UNIT) || self.assumed.contains(&goal) {
            return true;
        }
        if self.steps == 0 || self.refuted.contains(&goal) {
            return false;
        }
        self.steps -= 1;
        let earlier = self.assumed.len();
        self.assumed.insert(goal);
        let holds = self.decompose(sub, sup, rule);
        if !holds {
            self.assumed.truncate(earlier);
            self.refuted.insert(goal);
        }
        holds
    }

    fn decompose(&mut self, sub: Type, sup: Type, rule: Rule) -> bool {
        let (inner_sub, inner_sup) = (self.types.unfold(sub), self.types.unfold(sup));
        match (self.types.kind(sub), self.types.kind(sup)) {
            (Kind::Union(members), _) => members.iter().all(|&member| self.holds(member, sup, rule)),
            (_, Kind::Intersection(members)) => members.iter().all(|&member| self.holds(sub, member, rule)),
            (_, Kind::Union(members)) if members.contains(&sub) => true,
            (Kind::Named(..), _) if !self.types.is_constrained(sub) => self.holds(inner_sub, sup, rule),
            (Kind::Intersection(members), _) if members.iter().any(|&member| self.holds(member, sup, rule)) => true,
            (_, Kind::Union(members)) => {
                match members.iter().filter(|&&member| self.holds(sub, member, rule)).count() {
                    0 => inner_sub != sub && self.holds(inner_sub, sup, rule),
                    1 => true,
                    _ => rule != Rule::Unambiguous,
                }
            }
            (_, Kind::Named(..)) if !self.types.is_constrained(sup) || rule == Rule::Unconstrained => {
                self.holds(sub, inner_sup, rule)
            }
            (Kind::Named(own, _), Kind::Named(other, _))
                if rule == Rule::Unambiguous
                    && self.types.definition(own).constraint == self.types.definition(other).constraint =>
            {
                self.holds(inner_sub, inner_sup, rule)
            }
            (Kind::Negation(own), Kind::Negation(other)) => self.holds(other, own, rule),
            (_, Kind::Negation(other)) if rule == Rule::Unconstrained => {
                !is_subtype(self.types, sub, other, Rule::Certain)
            }
            (_, Kind::Negation(other)) => !overlap(self.types, sub, other, Overlap::Possible),
            (Kind::Named(..), _) => self.holds(inner_sub, sup, rule),
            (Kind::Array(own), Kind::Array(other)) => self.holds(own, other, rule),
            (Kind::Tuple(own), Kind::Tuple(other)) => self.all(&own, &other, rule),
            (Kind::Record(own), Kind::Record(other)) => self.fields(&own, &other, |q, a, b| q.holds(a, b, rule)),
            (Kind::Reference(own), Kind::Reference(other)) => self.targets(own, other),
            (Kind::Callable(own), Kind::Callable(other)) => self.signatures(&own, &other),
            _ => false,
        }
    }

    fn all(&mut self, subs: &[Type], sups: &[Type], rule: Rule) -> bool {
        subs.len() == sups.len() && subs.iter().zip(sups).all(|(&sub, &sup)| self.holds(sub, sup, rule))
    }

    fn fields(&mut self, own: &Record, other: &Record, related: impl Fn(&mut Self, Type, Type) -> bool) -> bool {
        other.admits_fields_of(own)
            && other.fields.iter().all(|(name, ty)| own.field(name).is_some_and(|own| related(self, own, *ty)))
    }

    /// No check can look behind a reference or into a function, so for these every rule is the same.
    fn equivalent(&mut self, a: Type, b: Type) -> bool {
        self.holds(a, b, Rule::Unambiguous) && self.holds(b, a, Rule::Unambiguous)
    }

    /// A reference may forget fields, unless a constraint ties them to those that can still be written.
    fn targets(&mut self, own: Type, other: Type) -> bool {
        let (own_bare, other_bare) = (without_aliases(self.types, own), without_aliases(self.types, other));
        match (self.types.kind(own_bare), self.types.kind(other_bare)) {
            (Kind::Record(own), Kind::Record(other)) => self.fields(&own, &other, Self::equivalent),
            _ => self.equivalent(own, other),
        }
    }

    fn signatures(&mut self, own: &Signature, other: &Signature) -> bool {
        (other.is_method || !own.is_method)
            && self.all(&other.parameters, &own.parameters, Rule::Unambiguous)
            && self.holds(own.result, other.result, Rule::Unambiguous)
    }
}

/// Unfolds names as far as the first that has a constraint.
pub fn without_aliases(types: &mut Types, mut ty: Type) -> Type {
    while matches!(types.kind(ty), Kind::Named(..)) && !types.is_constrained(ty) {
        ty = types.unfold(ty);
    }
    ty
}

/// In what sense two types may have a value in common. Constraints are ignored in each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    /// False only if no value is in both: all array types share `[]`, and a template parameter may be any type.
    Possible,
    /// It makes sense to compare their values.
    Comparable,
    /// A check can tell whether a value of the first is in the second.
    Testable,
}

pub fn overlap(types: &mut Types, a: Type, b: Type, sense: Overlap) -> bool {
    a == b || Overlapping { types, sense, known: FxHashMap::default() }.holds(a, b)
}

struct Overlapping<'a> {
    types: &'a mut Types,
    sense: Overlap,
    known: FxHashMap<(Type, Type), bool>,
}

impl Overlapping<'_> {
    fn holds(&mut self, a: Type, b: Type) -> bool {
        if a == b || self.known.len() > STEPS as usize {
            return true;
        }
        if let Some(&known) = self.known.get(&(a, b)) {
            return known;
        }
        self.known.insert((a, b), true);
        let holds = self.decompose(a, b);
        self.known.insert((a, b), holds);
        holds
    }

    fn decompose(&mut self, a: Type, b: Type) -> bool {
        let is_possible = self.sense == Overlap::Possible;
        match (self.types.shape(a), self.types.shape(b)) {
            (Kind::Void, _) | (_, Kind::Void) => !is_possible,
            (Kind::Any | Kind::Negation(_), _) | (_, Kind::Any | Kind::Negation(_)) => true,
            (Kind::Union(members), _) => members.iter().any(|&member| self.holds(member, b)),
            (_, Kind::Union(members)) => members.iter().any(|&member| self.holds(a, member)),
            (Kind::Parameter(_), _) | (_, Kind::Parameter(_)) if is_possible => true,
            (Kind::Array(a), Kind::Array(b)) => is_possible || self.holds(a, b),
            (Kind::Tuple(a), Kind::Tuple(b)) => self.pairwise(&a, &b),
            (Kind::Record(a), Kind::Record(b)) => self.fields_within(&a, &b) && self.names_within(&b, &a),
            (Kind::Reference(_), Kind::Reference(_)) | (Kind::Callable(_), Kind::Callable(_))
                if self.sense != Overlap::Comparable =>
            {
                is_possible || is_subtype(self.types, a, b, Rule::Unconstrained)
            }
            (Kind::Reference(a), Kind::Reference(b)) => self.holds(a, b),
            (Kind::Callable(a), Kind::Callable(b)) => {
                self.pairwise(&a.parameters, &b.parameters) && self.holds(a.result, b.result)
            }
            (a, b) => a == b,
        }
    }

    fn pairwise(&mut self, a: &[Type], b: &[Type]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| self.holds(a, b))
    }

    fn fields_within(&mut self, a: &Record, b: &Record) -> bool {
        a.fields.iter().all(|(name, own)| b.field(name).map_or(b.open, |other| self.holds(*own, other)))
    }

    fn names_within(&self, a: &Record, b: &Record) -> bool {
        b.open || a.fields.iter().all(|(name, _)| b.field(name).is_some())
    }
}
