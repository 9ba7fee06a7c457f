//! Z3's Spacer, on the system strengthened by the facts.

use verif_ir::horn::{Clause, System};
use verif_ir::{Term, Type};
use verif_smt::Halt;
use verif_smt::spacer::{Claim, Setting, solve};

use crate::engine::{Context, Engine, Finding, Lemmas, is_nonlinear, premises};
use crate::{goals, graph, outline};

/// When Spacer can't decide the goals together, it tries this many of them alone.
const MOST_ALONE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Help {
    /// Facts can also lead Spacer astray.
    None,
    Facts,
}

pub(crate) struct Spacer {
    pub setting: Setting,
    pub help: Help,
    pub effort: u64,
}

impl Engine for Spacer {
    fn name(&self) -> &'static str {
        "spacer"
    }

    fn run(&self, context: &mut Context) -> Result<Finding, Halt> {
        let mut params = context.system.predicates.iter().flat_map(|predicate| &predicate.params);
        if self.setting == Setting::Quantified && !params.any(|param| matches!(param.ty(), Type::Array(_))) {
            return Ok(Finding::Nothing);
        }
        let open = goals::open(&context.system);
        let together = self.attempt(context.system.clone(), self.effort, context)?;
        if open.len() < 2 || !matches!(together, Finding::Nothing) {
            return Ok(together);
        }
        for &alone in open.iter().take(MOST_ALONE) {
            let mut system = context.system.clone();
            goals::retain(&mut system, |obligation| obligation == alone);
            match self.attempt(system, self.effort / open.len().min(MOST_ALONE) as u64, context)? {
                Finding::Nothing => {}
                finding => return Ok(finding),
            }
        }
        Ok(Finding::Nothing)
    }
}

impl Spacer {
    fn attempt(&self, mut system: System, effort: u64, context: &mut Context) -> Result<Finding, Halt> {
        let helps = |lemma: &&Term| (self.help == Help::Facts || lemma.as_bool().is_some()) && !is_nonlinear(lemma);
        let facts: Lemmas = context.facts.iter().map(|lemmas| lemmas.iter().filter(helps).cloned().collect()).collect();
        let strengthened = |id: usize| {
            let clause = &system.clauses[id];
            Clause { constraint: Term::and(premises(&system, &facts, clause)), ..clause.clone() }
        };
        let is_relevant = graph::relevant(&system);
        system.clauses = graph::relevant_clauses(&system).into_iter().map(strengthened).collect();
        let (z3, deadline) = (context.solver.z3(), context.solver.deadline());
        Ok(match solve(z3, &system, self.setting, context.effort(effort), deadline)? {
            Claim::Safe(formulas) => {
                let lemmas = |(formula, is_relevant): (Term, bool)| {
                    if is_relevant { formula.conjuncts().to_vec() } else { Vec::new() }
                };
                Finding::Claim(formulas.into_iter().zip(is_relevant).map(lemmas).collect())
            }
            Claim::Unsafe(nodes) => outline::complete(&nodes, context)?.map_or(Finding::Nothing, Finding::Failure),
            Claim::Unknown => Finding::Nothing,
        })
    }
}
