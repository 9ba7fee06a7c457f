//! The claims of one procedure that are not obvious.

use verif_ir::{Map, ProcedureId, Term};

use crate::calculus::{Conditions, Evaluator, Loops, conditions};
use crate::obvious::Tableau;
use crate::{Claim, Context};

/// Making one needs no solver. It keeps what has been unfolded, so each attempt costs less than the one before.
pub struct Problem<'a> {
    pub(crate) evaluator: Evaluator<'a>,
    pub(crate) conditions: Conditions,
    /// For each open claim, the condition under which it fails.
    pub(crate) goals: Map<Claim, Term>,
}

impl<'a> Problem<'a> {
    /// From what is written.
    pub fn new(context: &'a Context<'a>, id: ProcedureId, is_wanted: &dyn Fn(Claim) -> bool) -> Self {
        Problem::of(Evaluator::new(context, id, &[]), Loops::Cut, is_wanted)
    }

    pub(crate) fn of(mut evaluator: Evaluator<'a>, loops: Loops, is_wanted: &dyn Fn(Claim) -> bool) -> Self {
        let id = evaluator.subject;
        let (conditions, mut tableau) = (conditions(&mut evaluator, id, loops), Tableau::default());
        let goals = conditions.goals.iter().filter(|(claim, _)| is_wanted(**claim)).map(|(claim, ways)| {
            let ways = Vec::from_iter(ways.iter().filter(|way| !tableau.refutes(way, &mut evaluator)).cloned());
            (*claim, Term::or(ways))
        });
        let goals = goals.filter(|(_, goal)| goal.as_bool() != Some(false)).collect();
        Problem { evaluator, conditions, goals }
    }

    /// A claim that was wanted and is not open has been proved, unless it has been given up.
    pub fn is_open(&self, claim: Claim) -> bool {
        self.goals.contains_key(&claim)
    }

    /// Gives up the other claims.
    pub fn retain(&mut self, is_wanted: impl Fn(Claim) -> bool) {
        self.goals.retain(|claim, _| is_wanted(*claim));
    }
}
