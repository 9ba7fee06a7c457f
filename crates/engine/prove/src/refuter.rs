//! Shows that a formula cannot hold: by the tableau, and then by the solver if there is one.

use verif_ir::Term;
use verif_smt::Halt;

use crate::Prover;
use crate::calculus::Evaluator;
use crate::obvious::Tableau;

pub(crate) struct Refuter<'p, 'a> {
    tableau: Tableau,
    prover: Option<&'p mut Prover<'a>>,
}

impl<'p, 'a> Refuter<'p, 'a> {
    pub fn new(prover: Option<&'p mut Prover<'a>>) -> Self {
        Refuter { tableau: Tableau::default(), prover }
    }

    pub fn refutes(&mut self, known: &Term, goal: &Term, evaluator: &mut Evaluator) -> Result<bool, Halt> {
        let formula = Term::app(verif_ir::Op::And, [known.clone(), goal.clone()]);
        if goal.as_bool() == Some(false) || self.tableau.refutes(&formula, evaluator) {
            return Ok(true);
        }
        self.prover.as_mut().map_or(Ok(false), |prover| prover.refutes_at_once(&formula, evaluator))
    }
}
