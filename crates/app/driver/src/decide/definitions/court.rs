//! Turns the failures that tests find into refutations.

use std::cell::RefCell;

use verif_eval::FailedRun;
use verif_ir::{Map, ObligationId, ProcedureId, Set};
use verif_quickcheck::{Docket, Supply, shrink};

use super::outline::Outline;
use crate::decide::Task;
use crate::{Counterexample, Job, Status};

/// So many failures of one obligation are shrunk in the hope that the language can then write one down.
const UNWRITTEN: usize = 3;

pub(super) struct Court<'a> {
    pub task: &'a Task<'a>,
    pub outline: &'a Outline<'a>,
    pub supply: &'a Supply<'a>,
    /// How many failures of each obligation have been looked at.
    heard: RefCell<Map<ObligationId, usize>>,
}

impl<'a> Court<'a> {
    pub fn new(task: &'a Task<'a>, outline: &'a Outline<'a>, supply: &'a Supply<'a>) -> Self {
        Court { task, outline, supply, heard: RefCell::default() }
    }

    /// Whether a failure of the obligation would be news, in a run that starts at this procedure.
    fn awaits(&self, obligation: ObligationId, start: ProcedureId) -> bool {
        let status = &self.task.ledger.report().obligations[obligation.0].status;
        status.is_open() || (status.is_set_up() && self.outline.program[start].interface.is_scenario)
    }

    pub fn refute(&self, failure: FailedRun, by: &'static str) {
        let (task, program, obligation, start) =
            (self.task, self.outline.program, failure.obligation(), failure.entry());
        if !self.awaits(obligation, start) || !(self.outline.is_entry(start) || program[start].interface.is_scenario) {
            return;
        }
        let is_news = |counterexample: &Counterexample| !counterexample.is_set_up || task.is_open(obligation);
        let written = |run: &FailedRun| Counterexample::of_entry(run, program, &*task.module.notation).filter(is_news);
        let heard = *self.heard.borrow_mut().entry(obligation).and_modify(|times| *times += 1).or_default();
        if heard < UNWRITTEN || written(&failure).is_some() {
            let small = shrink(failure.clone(), &self.supply.machine().at(start), &program.datatypes, task.deadline);
            if let Some(counterexample) = written(&small).or_else(|| written(&failure)) {
                task.ledger.record(obligation, Status::Refuted { by, counterexample });
            }
        }
    }
}

/// What the tests of one procedure are for.
pub(super) struct Case<'c> {
    court: &'c Court<'c>,
    start: ProcedureId,
    /// Some of the obligations that its runs can meet.
    watched: RefCell<Vec<ObligationId>>,
    /// Whether they may meet others that are open.
    leads_further: bool,
}

impl<'c> Case<'c> {
    /// `near` is the procedure, and then some that it reaches.
    pub fn new(court: &'c Court<'c>, near: &Set<ProcedureId>, leads_further: bool) -> Self {
        let watched = near.iter().rev().flat_map(|&id| court.outline.checked_in(id)).copied().collect();
        Case { court, start: near[0], watched: RefCell::new(watched), leads_further }
    }
}

impl Docket for Case<'_> {
    fn is_open(&self, obligation: ObligationId) -> bool {
        self.court.awaits(obligation, self.start)
    }

    fn has_work(&self) -> bool {
        let (task, mut watched) = (self.court.task, self.watched.borrow_mut());
        while watched.pop_if(|last| !self.is_open(*last)).is_some() {}
        if task.is_over() {
            task.job != Job::Verdict && !watched.is_empty()
        } else {
            self.leads_further || !watched.is_empty()
        }
    }

    fn fail(&self, failure: FailedRun, strategy: &'static str) {
        self.court.refute(failure, strategy);
    }
}
