//! Bounded model checking: unrolls the clauses one level at a time, and asks for a failure at the new levels.
//!
//! A level holds one fact for each predicate. That covers every derivation of a linear system, and some of any other.

use verif_ir::Term;
use verif_smt::{Answer, Effort, Halt};

use crate::engine::{Context, Engine, Finding};
use crate::graph;
use crate::outline::Unrolling;

/// What writing out a term costs, in the solver's units.
const EFFORT_PER_NODE: u64 = 4;

pub(crate) struct Bmc {
    pub depth: usize,
    pub effort: u64,
}

impl Engine for Bmc {
    fn name(&self) -> &'static str {
        "bmc"
    }

    fn run(&self, context: &mut Context) -> Result<Finding, Halt> {
        let (system, allowed) = (&context.system, context.effort(self.effort).0);
        let relevant = graph::relevant_clauses(system);
        let (is_relevant, queries) = (graph::relevant(system), Vec::from_iter(graph::queries(system)));
        let definitions: Vec<_> =
            system.definitions().into_iter().zip(is_relevant).filter_map(|(ids, keep)| keep.then_some(ids)).collect();
        let is_linear = relevant.iter().all(|&id| system.clauses[id].body.len() <= 1);
        let level_cost =
            EFFORT_PER_NODE * relevant.iter().map(|&id| Term::size(system.clauses[id].terms()) as u64).sum::<u64>();
        let depth = (self.depth as f64 * context.budget.max(1.0)) as usize;
        context.solver.scoped(|solver| {
            let start = solver.spent().0;
            let mut unrolling = Unrolling::default();
            let (mut facts, mut failures) = (Vec::new(), Vec::new());
            for level in 0..=depth {
                solver.deadline().check()?;
                let Some(left) = allowed.checked_sub(solver.spent().0 - start + level as u64 * level_cost) else {
                    break;
                };
                // In a linear system only the first level starts a derivation, so each is found once, at its length.
                let usable = |ids: &[usize]| -> Vec<usize> {
                    ids.iter()
                        .copied()
                        .filter(|&id| level == 0 || !is_linear || !system.clauses[id].body.is_empty())
                        .collect()
                };
                failures.extend(unrolling.add(system, &usable(&queries), &facts, solver));
                let next: Vec<usize> =
                    definitions.iter().filter_map(|ids| unrolling.add(system, &usable(ids), &facts, solver)).collect();
                let is_last = level == depth || next.is_empty();
                if failures.len() > level / 4 || (is_last && !failures.is_empty()) {
                    match unrolling.solve(system, &std::mem::take(&mut failures), &[], solver, Effort(left))? {
                        Ok(derivation) => return Ok(Finding::Failure(derivation)),
                        Err(Answer::Unsat) => {}
                        Err(_) => break,
                    }
                }
                if is_last {
                    break;
                }
                if is_linear {
                    facts.clear();
                }
                facts.extend(next);
            }
            Ok(Finding::Nothing)
        })
    }
}
