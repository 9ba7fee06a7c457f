use verif_ir::horn::{ClauseId, Derivation, PredicateId, System};
use verif_ir::{ObligationId, Value};

use crate::Valuation;

/// A derivation whose every step has been evaluated. Only [`replay`] makes one.
#[derive(Clone, Debug)]
pub struct Replayed {
    derivation: Derivation,
    facts: Vec<Fact>,
}

/// What one step derives.
#[derive(Clone, Debug)]
pub struct Fact {
    pub clause: ClauseId,
    /// Absent for the last step, which derives the failure.
    pub predicate: Option<PredicateId>,
    pub args: Vec<Value>,
}

impl Replayed {
    pub fn obligation(&self) -> ObligationId {
        self.derivation.obligation
    }

    pub fn derivation(&self) -> &Derivation {
        &self.derivation
    }

    /// One for each step.
    pub fn facts(&self) -> &[Fact] {
        &self.facts
    }
}

/// Evaluates a derivation step by step. `None` if a step is wrong, or has no value.
pub fn replay(system: &System, derivation: Derivation) -> Option<Replayed> {
    let mut facts: Vec<Fact> = Vec::new();
    let mut has_failed = false;
    for step in &derivation.steps {
        let clause = system.clauses.get(step.clause)?;
        let is_well_formed = step.premises.len() == clause.body.len()
            && step.values.iter().map(Value::ty).eq(clause.vars.iter().map(|var| var.ty().clone()));
        let mut valuation = is_well_formed.then(|| Valuation::new(&clause.vars, step.values.iter().cloned()))?;
        for (atom, &premise) in clause.body.iter().zip(&step.premises) {
            let fact = facts.get(premise)?;
            (fact.predicate == Some(atom.predicate) && valuation.values(&atom.args)? == fact.args).then_some(())?;
        }
        valuation.holds(&clause.constraint)?.then_some(())?;
        let mut goals = clause.head.goals().iter().filter(|goal| goal.obligation == derivation.obligation);
        has_failed = goals.any(|goal| valuation.holds(&goal.fails) == Some(true));
        let args = valuation.values(clause.head.atom().map_or(&[], |atom| &atom.args))?;
        facts.push(Fact { clause: step.clause, predicate: clause.defines(), args });
    }
    has_failed.then_some(Replayed { derivation, facts })
}
