//! Local inference of template arguments: bounds are gathered from one call, and the caller checks the guess.

use rustc_hash::FxHashSet;

use super::narrowing::upper_bound;
use super::relation::{Rule, is_subtype};
use super::{Kind, Type, Types};

/// Recursive templates can unfold for ever; what is found by then is enough for a guess.
const STEPS: usize = 2_000;

/// For each [`Kind::Unknown`], the types that it must hold and those that must hold it.
#[derive(Clone)]
pub struct Bounds {
    lower: Vec<Vec<Type>>,
    upper: Vec<Vec<Type>>,
    seen: FxHashSet<(Type, Type)>,
}

pub fn has_unknown(types: &Types, ty: Type) -> bool {
    types.mentions(ty, |kind| matches!(kind, Kind::Unknown(_)))
}

impl Bounds {
    pub fn new(unknowns: usize) -> Self {
        Bounds { lower: vec![Vec::new(); unknowns], upper: vec![Vec::new(); unknowns], seen: FxHashSet::default() }
    }

    /// The least type that holds the lower bounds; if there is none, the greatest within the upper ones.
    pub fn solution(&self, types: &mut Types, unknown: usize) -> Option<Type> {
        let least = self.lower[unknown].iter().copied().reduce(|a, b| upper_bound(types, a, b));
        let uppers = self.upper[unknown].iter().copied();
        least.or_else(|| uppers.reduce(|a, b| if is_subtype(types, b, a, Rule::Certain) { b } else { a }))
    }

    /// Notes what follows from `sub` being a subtype of `sup`. Only one of them has unknowns.
    pub fn require(&mut self, types: &mut Types, sub: Type, sup: Type) {
        let is_known = !has_unknown(types, sub) && !has_unknown(types, sup);
        if is_known || sub == Type::VOID || self.seen.len() > STEPS || !self.seen.insert((sub, sup)) {
            return;
        }
        match (types.kind(sub), types.kind(sup)) {
            (_, Kind::Unknown(unknown)) => self.lower[unknown].push(sub),
            (Kind::Unknown(unknown), _) => self.upper[unknown].push(sup),
            (Kind::Union(members), _) => members.iter().for_each(|&member| self.require(types, member, sup)),
            (Kind::Named(own, _), Kind::Named(other, _)) if own == other => self.require_unfolded(types, sub, sup),
            (_, Kind::Named(..)) if has_unknown(types, sup) => {
                let sup = types.unfold(sup);
                self.require(types, sub, sup);
            }
            (_, Kind::Union(_)) if !matches!(types.shape(sub), Kind::Union(_)) => self.require_member(types, sub, sup),
            (Kind::Named(..), _) | (_, Kind::Named(..)) => self.require_unfolded(types, sub, sup),
            (Kind::Array(own), Kind::Array(other)) => self.require(types, own, other),
            (Kind::Reference(own), Kind::Reference(other)) => {
                self.require(types, own, other);
                self.require(types, other, own);
            }
            (Kind::Tuple(own), Kind::Tuple(other)) => {
                own.iter().zip(other.iter()).for_each(|(&own, &other)| self.require(types, own, other));
            }
            (Kind::Record(own), Kind::Record(other)) => {
                let pairs = other.fields.iter().filter_map(|(name, other)| Some((own.field(name)?, *other)));
                pairs.for_each(|(own, other)| self.require(types, own, other));
            }
            (Kind::Callable(own), Kind::Callable(other)) => {
                let parameters = own.parameters.iter().zip(other.parameters.iter());
                parameters.for_each(|(&own, &other)| self.require(types, other, own));
                self.require(types, own.result, other.result);
            }
            _ => {}
        }
    }

    fn require_unfolded(&mut self, types: &mut Types, sub: Type, sup: Type) {
        let (sub, sup) = (types.unfold(sub), types.unfold(sup));
        self.require(types, sub, sup);
    }

    /// Picks the member of the union `sup` that is meant: one that fits already, one of the same shape, or an unknown.
    fn require_member(&mut self, types: &mut Types, sub: Type, sup: Type) {
        let members = types.members(sup);
        if members.iter().any(|&member| is_subtype(types, sub, member, Rule::Unconstrained)) {
            return;
        }
        let shape = types.shape(sub);
        let alike = members.iter().find(|&&member| match (&shape, types.shape(member)) {
            (Kind::Record(own), Kind::Record(other)) => other.admits_fields_of(own),
            (own, other) => std::mem::discriminant(own) == std::mem::discriminant(&other),
        });
        let unknown = members.iter().find(|&&member| matches!(types.kind(member), Kind::Unknown(_)));
        if let Some(&member) = alike.or(unknown) {
            self.require(types, sub, member);
        }
    }
}
