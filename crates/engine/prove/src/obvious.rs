//! Contradictions that need no solver: between literals, constants and the bounds of one sum.

use verif_ir::{IBig, Map, Op, Substitution, Term, Type};

/// The literals and cases that are looked at for one formula.
const FUEL: usize = 400;

/// Each literal costs a pass over what follows it, so deeper ones are left to the solver.
const MOST_DEPTH: u32 = 48;

pub(crate) fn is_unsatisfiable(formula: &Term) -> bool {
    let mut fuel = FUEL;
    Knowledge::default().refutes(formula, &mut fuel)
}

#[derive(Clone, Default)]
struct Knowledge {
    known: Substitution,
    /// The greatest value of each sum without a constant.
    bounds: Map<Term, IBig>,
}

impl Knowledge {
    /// Learns the formula, and says whether that ends in a contradiction.
    fn refutes(&mut self, formula: &Term, fuel: &mut usize) -> bool {
        if *fuel == 0 {
            return false;
        }
        *fuel -= 1;
        if let Some((Op::And, parts)) = formula.as_app() {
            return parts.iter().any(|part| self.refutes(part, fuel));
        }
        if formula.depth() > MOST_DEPTH {
            return false;
        }
        let formula = self.known.apply(formula);
        let (atom, is_true) = match formula.as_app() {
            Some((Op::Not, [atom])) => (atom, false),
            _ => (&formula, true),
        };
        let part = |part: &Term| if is_true { part.clone() } else { part.not() };
        let is_refuted = match (atom.as_app(), is_true) {
            _ if let Some(holds) = formula.as_bool() => return !holds,
            (Some((Op::And, parts)), true) | (Some((Op::Or, parts)), false) => {
                return parts.iter().any(|each| self.refutes(&part(each), fuel));
            }
            (Some((Op::Or | Op::And, parts)), _) => parts.iter().all(|each| self.clone().refutes(&part(each), fuel)),
            (Some((Op::Le, [a, b])), true) => self.is_never_at_most_zero(&a.minus(b)),
            (Some((Op::Le, [a, b])), false) => self.is_never_at_most_zero(&b.minus(a).plus(&Term::int(1))),
            (Some((Op::Eq, [a, b])), true) => {
                let (from, to) = if b.depth() <= a.depth() && a.as_const().is_none() { (a, b) } else { (b, a) };
                if to.vars().is_empty() || !to.any(|term| term == from) {
                    self.known.insert(from.clone(), to.clone());
                }
                *a.ty() == Type::Int && [a.minus(b), b.minus(a)].iter().any(|sum| self.is_never_at_most_zero(sum))
            }
            _ => false,
        };
        self.known.insert(atom.clone(), Term::constant(is_true));
        is_refuted
    }

    /// Learns `sum <= 0`, and says whether that is impossible.
    fn is_never_at_most_zero(&mut self, sum: &Term) -> bool {
        let constant = sum.operands_of(&Op::Add).last().and_then(Term::as_int).unwrap_or_default();
        let (rest, greatest) = (sum.minus(&Term::int(constant.clone())), -constant);
        let is_length = matches!(rest.as_app(), Some((Op::Len, _)));
        let negated = self.bounds.get(&Term::int(0).minus(&rest));
        let is_impossible =
            (is_length && greatest < IBig::ZERO) || negated.is_some_and(|most| most + &greatest < IBig::ZERO);
        let bound = self.bounds.entry(rest).or_insert_with(|| greatest.clone());
        *bound = greatest.min(bound.clone());
        is_impossible
    }
}
