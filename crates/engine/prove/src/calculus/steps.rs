//! The steps of a recursion or a loop, at which a measure must fall.

use verif_ir::{LoopId, ProcedureId, Set, Term, Var};

use super::evaluated::Fault;
use crate::Claim;

/// A call within a recursive group, or a way back to the top of a loop.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub target: Target,
    /// A call's arguments, and then the globals if it is effectful. For a loop, its variables at the end of the pass.
    pub values: Vec<Term>,
    /// The variables of the binders around it, each with the collection that it is drawn from.
    pub drawn: Vec<(Term, Term)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Target {
    Procedure(ProcedureId),
    /// What stands for the variables at the top of the pass, and for all that no pass changes.
    Loop {
        at_top: Vec<Var>,
        fixed: Set<Var>,
    },
}

/// Which steps are watched for, and those that have been met.
#[derive(Default)]
pub(crate) struct Steps {
    pub group: Set<ProcedureId>,
    pub cycle: Option<LoopId>,
    pub met: Vec<Step>,
}

impl Steps {
    pub(super) fn is_watching(&self) -> bool {
        !self.group.is_empty()
    }

    /// A claim that fails wherever the step is taken.
    fn take(&mut self, step: Step) -> (Fault, Term) {
        self.met.push(step);
        (Fault::Claim(Claim::Descent(self.met.len() - 1)), Term::constant(true))
    }

    pub(super) fn call(
        &mut self,
        id: ProcedureId,
        args: &[Term],
        bound: &[(Term, Option<Term>)],
    ) -> Option<(Fault, Term)> {
        let drawn = || bound.iter().filter_map(|(var, source)| Some((var.clone(), source.clone()?))).collect();
        let step = || Step { target: Target::Procedure(id), values: args.to_vec(), drawn: drawn() };
        self.group.contains(&id).then(|| self.take(step()))
    }

    /// `before` are the values of all variables before the loop.
    pub(super) fn pass<'t>(
        &mut self,
        at_top: &[Term],
        at_end: Vec<Term>,
        before: impl Iterator<Item = &'t Term>,
    ) -> (Fault, Term) {
        let target =
            Target::Loop { at_top: at_top.iter().filter_map(Term::as_var).collect(), fixed: Term::free_vars(before) };
        self.take(Step { target, values: at_end, drawn: Vec::new() })
    }
}
