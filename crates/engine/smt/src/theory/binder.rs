//! A quantifier, whichever its kind, as a claim about all values.

use verif_ir::{Kind, Quantifier, Term, Type, Var};

/// A constant range up to this long is written out.
const MOST_EXPANDED: i64 = 24;

const MOST_WRITTEN: usize = 3_000;

/// The truth values that a formula may need to have, as a set of bits.
pub(super) type Polarity = u8;
pub(super) const TRUE: Polarity = 1;
pub(super) const FALSE: Polarity = 2;
pub(super) const EITHER: Polarity = TRUE | FALSE;

/// A quantifier read as a statement about all values: `Forall` where it is true, or `Exists` where it is false.
#[derive(Clone)]
pub struct Binder {
    /// That it is so.
    pub premise: Term,
    pub var: Var,
    pub range: Option<(Term, Term)>,
    pub set: Option<Term>,
    /// What then holds of each value.
    pub claim: Term,
}

impl Binder {
    /// The term must be simplified.
    pub fn of(term: &Term) -> Option<Binder> {
        let (quantifier, var, range, set, body) = match term.kind() {
            Kind::Ranged(quantifier, var, parts) => {
                (*quantifier, var, Some((parts[0].clone(), parts[1].clone())), None, parts[2].clone())
            }
            Kind::Bound(verif_ir::Binder::Forall, var, parts) => {
                (Quantifier::Forall, var, None, Some(parts[0].clone()), parts[1].clone())
            }
            Kind::Quantified(quantifier, vars, body) => {
                (*quantifier, &vars[0], None, None, Term::quantified(*quantifier, vars[1..].to_vec(), body.clone()))
            }
            _ => return None,
        };
        let (premise, claim) = match quantifier {
            Quantifier::Forall => (term.clone(), body),
            Quantifier::Exists => (term.not(), body.not()),
        };
        Some(Binder { premise, var: var.clone(), range, set, claim })
    }

    /// The polarity at which the quantifier is universal.
    pub(super) fn polarity(&self) -> Polarity {
        if self.premise.as_app().is_some() { FALSE } else { TRUE }
    }

    /// That the claim is about this value.
    pub fn covers(&self, value: &Term) -> Term {
        let in_range = self.range.iter().map(|(low, high)| value.within(low, high));
        Term::and(in_range.chain(self.set.iter().map(|set| set.contains(value))))
    }

    pub fn at(&self, value: &Term) -> Term {
        let is_within = self.covers(value);
        if is_within.as_bool() == Some(false) {
            return Term::constant(true);
        }
        is_within.implies(&self.claim.replace(&self.var, value))
    }

    /// Whether Z3's own quantifiers say the same. They cannot where a collection depends on the variable, or over all of
    /// a sort that has more values than its type.
    pub(super) fn is_native(&self) -> bool {
        let is_exact = |var: &Var| matches!(var.ty(), Type::Bool | Type::Int | Type::Real | Type::Ref);
        let is_beyond = |term: &Term| match term.kind() {
            Kind::Quantified(_, vars, _) => !vars.iter().all(is_exact),
            _ => !term.bound_vars().is_empty() && *term.ty() != Type::Bool,
        };
        self.is_short() && !self.premise.any(is_beyond)
    }

    /// Whether the claim is short even with its shared subterms written out each time.
    fn is_short(&self) -> bool {
        let (mut pending, mut count) = (vec![&self.claim], 0);
        while let Some(term) = pending.pop().filter(|_| count < MOST_WRITTEN) {
            pending.extend(term.children());
            count += 1;
        }
        count < MOST_WRITTEN
    }

    pub fn all_values(&self) -> Option<Vec<Term>> {
        if *self.var.ty() == Type::Bool {
            return Some(vec![Term::constant(false), Term::constant(true)]);
        }
        let (low, high) = self.range.as_ref()?;
        let count = i64::try_from(high.minus(low).as_int()?).ok().filter(|&count| count <= MOST_EXPANDED)?;
        Some((0..count).map(|i| low.plus(&Term::int(i))).collect())
    }
}
