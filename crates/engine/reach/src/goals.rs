//! Which goals a set of lemmas proves.

use verif_eval::Valuation;
use verif_ir::horn::{Derivation, Head, Step, System};
use verif_ir::{ObligationId, Set, Term};
use verif_smt::{Effort, Halt, Solver};

use crate::engine::{Lemmas, premises};
use crate::graph;
use crate::query::{Entailment, broken, entails};

#[derive(Default)]
pub(crate) struct Settled {
    pub proved: Set<ObligationId>,
    /// Failures of clauses that have no predicate, and so need no invariant.
    pub failures: Vec<Derivation>,
}

pub(crate) fn open(system: &System) -> Set<ObligationId> {
    system.clauses.iter().flat_map(|clause| clause.head.goals()).map(|goal| goal.obligation).collect()
}

pub(crate) fn retain(system: &mut System, keep: impl Fn(ObligationId) -> bool) {
    for clause in &mut system.clauses {
        if let Head::Goals(goals) = &mut clause.head {
            goals.retain(|goal| keep(goal.obligation));
        }
    }
}

pub(crate) fn settle(system: &System, lemmas: &Lemmas, solver: &mut Solver, effort: Effort) -> Result<Settled, Halt> {
    let (mut unproved, mut failures) = (Set::default(), Vec::new());
    for id in graph::queries(system) {
        let clause = &system.clauses[id];
        let premises = premises(system, lemmas, clause);
        let mut goals = clause.head.goals().to_vec();
        loop {
            let conclusions: Vec<Term> = goals.iter().map(|goal| goal.fails.not()).collect();
            let (places, values) = match entails(solver, &premises, &conclusions, &clause.vars, effort)? {
                Entailment::Holds => break,
                Entailment::Undecided(places) => {
                    unproved.extend(places.into_iter().map(|place| goals[place].obligation));
                    break;
                }
                Entailment::Broken(values) => {
                    (broken(&conclusions, &mut Valuation::new(&clause.vars, values.clone())), values)
                }
            };
            for obligation in places.into_iter().rev().map(|place| goals.remove(place).obligation) {
                unproved.insert(obligation);
                let steps = vec![Step { clause: id, values: values.clone(), premises: Vec::new() }];
                failures.extend(clause.body.is_empty().then_some(Derivation { obligation, steps }));
            }
        }
    }
    Ok(Settled { proved: open(system).difference(&unproved).copied().collect(), failures })
}
