//! Decides a program of definitions with contracts. Each stage sees only what the cheaper ones left open.

mod annotations;
mod blame;
mod measures;
mod outline;
mod proofs;
mod tests;
mod witnesses;

use verif_eval::Machine;
use verif_ir::{ProcedureId, Program};
use verif_prove::{Context, Prover};
use verif_smt::{Halt, Solver};

use super::Task;
use crate::Job;
use outline::Outline;
use proofs::Proofs;
use tests::{Round, Tests};

pub(super) fn decide(task: &Task, program: &Program, solver: &mut Solver) -> Result<(), Halt> {
    let context = Context::new(program);
    let Some(outline) = Outline::new(task, &context) else { return Ok(()) };
    let machine = Machine::within(program, ProcedureId(0));
    let machines = Vec::from_iter(program.ids().map(|id| machine.at(id)));
    let mut tests = Tests::new(task, &outline, &machines);
    let mut proofs = Proofs::new(task, &outline, Prover { context: &context, solver, budget: task.options.budget });
    let result = match task.job {
        Job::Test => {
            proofs.simplify();
            proofs.simplify_claims();
            [Round::First, Round::Second, Round::Last].into_iter().for_each(|round| tests.run(round));
            Ok(())
        }
        _ => verify(&mut tests, &mut proofs),
    };
    outline.note_dependencies(task);
    result
}

fn verify(tests: &mut Tests, proofs: &mut Proofs) -> Result<(), Halt> {
    tests.run(Round::First);
    proofs.prove_together()?;
    proofs.simplify_claims();
    tests.run(Round::Second);
    proofs.prove_singly(tests)?;
    proofs.prove_claims()?;
    proofs.infer()?;
    proofs.unroll(tests)?;
    tests.run(Round::Last);
    proofs.warn_of_impossible_preconditions(tests)
}
