//! All the paths that reach a point of a procedure.

use verif_ir::{Op, Term};

use super::terms::Values;

#[derive(Clone)]
pub(super) struct State {
    pub values: Values,
    path: Vec<Step>,
}

#[derive(Clone, PartialEq)]
struct Step {
    fact: Term,
    /// The part of the fact that tells this path from the others. It has no quantifier.
    decision: Term,
    /// This fact and all before it.
    whole: Term,
}

impl State {
    pub fn new(values: Values) -> Self {
        State { values, path: Vec::new() }
    }

    /// All that is known here.
    pub fn known(&self) -> Term {
        self.path.last().map_or_else(|| Term::constant(true), |step| step.whole.clone())
    }

    /// The branches taken to get here.
    pub fn decisions(&self) -> Term {
        decisions(&self.path)
    }

    pub fn is_dead(&self) -> bool {
        self.known().as_bool() == Some(false)
    }

    pub fn learn(&mut self, fact: Term) {
        self.decide(Term::constant(true), fact);
    }

    /// Takes a branch, and learns `fact` on it.
    pub fn decide(&mut self, decision: Term, fact: Term) {
        let fact = Term::and([decision.clone(), fact]);
        if fact.as_bool() != Some(true) {
            self.path.push(Step { whole: self.and(&fact), fact, decision });
        }
    }

    /// What is known here, and `formula`. It is not flattened, so that all conditions share what came before.
    pub fn and(&self, formula: &Term) -> Term {
        let known = self.known();
        if known.as_bool().is_some() || formula.as_bool().is_some() {
            return Term::and([known, formula.clone()]);
        }
        Term::app(Op::And, [known, formula.clone()])
    }

    /// No run is on both sides, since they took some branch in opposite ways.
    pub fn merge(left: Option<State>, right: Option<State>) -> Option<State> {
        let (mut left, mut right) = match (left.filter(|s| !s.is_dead()), right.filter(|s| !s.is_dead())) {
            (Some(left), Some(right)) => (left, right),
            (left, right) => return left.or(right),
        };
        let shared = left.path.iter().zip(&right.path).take_while(|(a, b)| a == b).count();
        let sides = [left.path.split_off(shared), right.path.split_off(shared)];
        let is_left = decisions(&sides[0]);
        // In a fixed order, since the age of a term decides how sums are written.
        let mut changed = Vec::from_iter(right.values.into_iter().filter(|(var, b)| left.values.get(var) != Some(b)));
        changed.sort();
        for (var, b) in changed {
            let merged = left.values.get(&var).map_or_else(|| b.clone(), |a| Term::ite(&is_left, a, &b));
            left.values.insert(var, merged);
        }
        let facts = sides.iter().map(|side| Term::and(side.iter().map(|step| step.fact.clone())));
        left.decide(Term::or([is_left, decisions(&sides[1])]), Term::or(facts));
        Some(left)
    }
}

fn decisions(path: &[Step]) -> Term {
    Term::and(path.iter().map(|step| step.decision.clone()))
}
