//! Decides a module's obligations, cheapest way first.

mod clauses;
mod definitions;
mod script;

use verif_ir::{Datatypes, Deadline, Module, ObligationId, Set, Subject};
use verif_reach::{Purpose, Settings};
use verif_smt::{Halt, Solver, Z3};
use verif_source::Diagnostic;

use crate::ledger::Ledger;
use crate::{Job, Options, Reason, Status};

pub(crate) struct Task<'a> {
    pub module: &'a Module,
    pub job: Job,
    pub options: &'a Options,
    pub deadline: Deadline,
    pub ledger: &'a Ledger,
}

pub(crate) fn decide(task: &Task) {
    let with_solver = |datatypes: &Datatypes, work: &dyn Fn(&mut Solver) -> Result<(), Halt>| {
        let mut solver = Solver::new(Z3::locate(task.options.z3.clone()), datatypes, task.deadline);
        match work(&mut solver) {
            Ok(()) if task.is_over() => Reason::NotTried,
            Ok(()) if solver.has_only_failed() => Reason::SolverFailed,
            Ok(()) if task.deadline.check().is_ok() => Reason::Budget,
            Ok(()) | Err(Halt::Timeout) => Reason::Timeout,
            Err(Halt::NoSolver(message)) => {
                task.ledger.report().diagnostics.push(Diagnostic::general(message));
                Reason::NotTried
            }
        }
    };
    let why = match &task.module.subject {
        Subject::Program(program) => {
            with_solver(&program.datatypes, &|solver| match crate::run::script(program, &*task.module.notation) {
                Some(only) if only.is_plain() && task.job != Job::Test => {
                    script::decide(task, only, &program.datatypes, solver)
                }
                _ => definitions::decide(task, program, solver),
            })
        }
        Subject::Horn(system) => with_solver(&system.datatypes, &|solver| clauses::decide(task, system, solver)),
        Subject::Unmodelled(what) => Reason::Unmodelled(what.clone()),
    };
    for id in task.open() {
        if let Status::Unknown { reason, .. } = &mut task.ledger.report().obligations[id.0].status {
            reason.clone_from(&why);
        }
    }
}

impl Task<'_> {
    /// The obligations that are asked for, and neither proved nor refuted.
    fn open(&self) -> Set<ObligationId> {
        (0..self.module.obligations.len()).map(ObligationId).filter(|&id| self.is_open(id)).collect()
    }

    fn is_open(&self, id: ObligationId) -> bool {
        self.ledger.report().obligations[id.0].status.is_open()
    }

    /// Whether the job has its answer.
    fn is_over(&self) -> bool {
        self.ledger.is_settled() || (self.job == Job::Verdict && self.ledger.has_refuted())
    }

    fn prove(&self, id: ObligationId, by: &'static str) {
        self.ledger.record(id, Status::Proved { by, rests_on: Vec::new() });
    }

    fn settings(&self, purpose: Purpose) -> Settings {
        Settings {
            purpose,
            engines: self.options.engines.clone(),
            budget: self.options.budget,
            seed: self.options.seed,
        }
    }
}
