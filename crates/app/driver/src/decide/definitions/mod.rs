//! Decides a program of definitions with contracts. Each stage sees only what the cheaper ones left open.

mod annotations;
mod blame;
mod court;
mod existences;
mod measures;
mod outline;
mod proofs;
mod round;
mod tests;
mod witnesses;

use verif_eval::Machine;
use verif_ir::{ProcedureId, Program};
use verif_prove::{Context, Depth, Prover};
use verif_quickcheck::Supply;
use verif_quickcheck::strategy::Reasoner;
use verif_smt::{Halt, Solver};

use super::Task;
use crate::Job;
use outline::Outline;
use proofs::Proofs;
use round::Round;
use tests::Tests;

pub(super) fn decide(task: &Task, program: &Program, solver: &mut Solver) -> Result<(), Halt> {
    let context = Context::new(program);
    let Some(outline) = Outline::new(task, &context) else { return Ok(()) };
    let strategies = match crate::strategies::chosen(task, program) {
        Ok(strategies) => strategies,
        Err(error) => {
            task.ledger.report().diagnostics.push(error);
            return Ok(());
        }
    };
    let supply =
        Supply::new(Machine::within(program, ProcedureId(0)), &program.datatypes, task.options.seed, task.deadline);
    let mut tests = Tests::new(task, &outline, &supply, &strategies);
    let mut proofs = Proofs::new(task, &outline, Prover { context: &context, solver, budget: task.options.budget });
    let result = match task.job {
        Job::Test => {
            tests.run(Round::First);
            strategies.iter().for_each(|strategy| strategy.conclude(&mut proofs));
            [Round::Second, Round::Last].into_iter().for_each(|round| tests.run(round));
            Ok(())
        }
        _ => verify(task, &mut tests, &mut proofs),
    };
    outline.note_dependencies(task);
    result
}

/// The stages that may take seconds for one obligation.
#[derive(Clone, Copy, Debug)]
enum Late {
    DeepProofs,
    Inference,
    Unrolling,
    LastTests,
}

/// So many open obligations are few.
const FEW: usize = 12;

fn verify(task: &Task, tests: &mut Tests, proofs: &mut Proofs) -> Result<(), Halt> {
    let after = |stage: &str| log::info!("{stage}: {} open", task.open().len());
    tests.run(Round::First);
    after("first tests");
    proofs.simplify();
    proofs.simplify_claims();
    after("simplification");
    // Where much is open, much of it is false, and a test shows that for less than a query does.
    let is_much_open = task.open().len() > FEW;
    if is_much_open {
        tests.run(Round::Second);
    }
    proofs.prove_together()?;
    if !is_much_open {
        tests.run(Round::Second);
    }
    after("joint proofs and more tests");
    proofs.prove_claims(tests)?;
    after("measures and witnesses");
    proofs.prove_singly(tests, Depth::Shallow)?;
    after("single proofs");
    // Hard proofs come before long tests only where they cannot use up the time.
    let mut stages = [Late::DeepProofs, Late::Inference, Late::Unrolling, Late::LastTests];
    if task.open().len() > FEW {
        stages = [Late::LastTests, Late::Inference, Late::Unrolling, Late::DeepProofs];
    }
    for stage in stages {
        match stage {
            Late::DeepProofs => proofs.prove_singly(tests, Depth::Deep)?,
            Late::Inference => proofs.infer()?,
            Late::Unrolling => proofs.unroll(tests)?,
            Late::LastTests => tests.run(Round::Last),
        }
        after(&format!("{stage:?}"));
    }
    proofs.warn_of_impossible_preconditions(tests)
}

impl Reasoner for Proofs<'_> {
    fn prove_by_form(&mut self) {
        self.simplify();
    }

    fn prove_by_purpose(&mut self) {
        self.simplify_claims();
    }
}
