//! Terminations, by inferred measures.

use verif_ir::{Recursion, Termination};
use verif_prove::{Descent, Prover, terminating};
use verif_smt::Halt;

use super::outline::Outline;
use crate::decide::Task;
use crate::options::PROVER;
use crate::{Blame, Job, Status};

/// Where no measure is found, the obligation is unproved.
pub(super) fn prove<'a>(
    task: &Task,
    outline: &Outline<'a>,
    prover: Option<&mut Prover<'a>>,
    by: &'static str,
) -> Result<(), Halt> {
    let program = outline.program;
    let open = Vec::from_iter(program.terminations.iter().copied().filter(|claim| task.is_open(claim.obligation)));
    let is_last = prover.is_some() || task.job == Job::Test || !task.options.uses(PROVER);
    for Descent { obligation, rests_on } in terminating(outline.context, prover, &open, is_last)? {
        task.ledger.record(obligation, Status::Proved { by, rests_on });
    }
    for Termination { obligation, site } in open.into_iter().filter(|claim| task.is_open(claim.obligation)) {
        let (id, allows) = match site {
            Recursion::Call { caller, callee } => {
                (caller, format!("calls of {} that go on for ever", program[callee].name))
            }
            Recursion::Loop(id, _) => (id, "a loop that goes on for ever".into()),
        };
        let (definition, span) = (program[id].name.clone(), task.module.obligations[obligation.0].span);
        task.ledger.record(obligation, Status::Unproved(Blame { definition, kind: "measure", span, allows }));
    }
    Ok(())
}
