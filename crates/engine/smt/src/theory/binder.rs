//! A quantifier, whichever its kind, as a claim about all values.

use verif_ir::{Kind, Quantifier, Term, Var};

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
pub(super) struct Binder {
    /// That it is so.
    pub premise: Term,
    pub var: Var,
    pub range: Option<(Term, Term)>,
    /// What then holds of each value.
    pub claim: Term,
}

impl Binder {
    /// With the polarity at which the quantifier is universal.
    pub fn of(term: &Term) -> Option<(Binder, Polarity)> {
        let (quantifier, var, range, body) = match term.kind() {
            Kind::Ranged(quantifier, var, parts) => {
                (*quantifier, var, Some((parts[0].clone(), parts[1].clone())), parts[2].clone())
            }
            Kind::Quantified(quantifier, vars, body) => {
                (*quantifier, &vars[0], None, Term::quantified(*quantifier, vars[1..].to_vec(), body.clone()))
            }
            _ => return None,
        };
        let (premise, claim, polarity) = match quantifier {
            Quantifier::Forall => (term.clone(), body, TRUE),
            Quantifier::Exists => (term.not(), body.not(), FALSE),
        };
        Some((Binder { premise, var: var.clone(), range, claim }, polarity))
    }

    pub fn at(&self, value: &Term) -> Term {
        let is_within = self.range.as_ref().map_or(Term::constant(true), |(low, high)| value.within(low, high));
        if is_within.as_bool() == Some(false) {
            return Term::constant(true);
        }
        is_within.implies(&self.claim.instantiate(std::slice::from_ref(&self.var), std::slice::from_ref(value)))
    }

    /// Whether the claim is short even with its shared subterms written out each time.
    pub fn is_short(&self) -> bool {
        let (mut pending, mut count) = (vec![&self.claim], 0);
        while let Some(term) = pending.pop().filter(|_| count < MOST_WRITTEN) {
            pending.extend(term.children());
            count += 1;
        }
        count < MOST_WRITTEN
    }

    pub fn all_values(&self) -> Option<Vec<Term>> {
        let (low, high) = self.range.as_ref()?;
        let count = i64::try_from(high.minus(low).as_int()?).ok().filter(|&count| count <= MOST_EXPANDED)?;
        Some((0..count).map(|i| low.plus(&Term::int(i))).collect())
    }
}
