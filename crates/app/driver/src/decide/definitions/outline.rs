//! Which procedure checks which obligation, and which can be called from outside.

use verif_ir::{Map, ObligationId, ProcedureId, Program, Set, Trust};
use verif_prove::Context;
use verif_source::Diagnostic;

use crate::Status;
use crate::decide::Task;

pub(super) struct Outline<'a> {
    pub program: &'a Program,
    pub context: &'a Context<'a>,
    /// For each procedure.
    obligations: Vec<Set<ObligationId>>,
    /// For each obligation.
    checkers: Vec<Vec<ProcedureId>>,
    /// Those that only the program itself calls, by `--entry`.
    pub internal: Set<ProcedureId>,
}

impl<'a> Outline<'a> {
    /// Reports an entry point that the program lacks.
    pub fn new(task: &Task, context: &'a Context<'a>) -> Option<Self> {
        let (program, names) = (context.program, &task.options.entries);
        let visible = || program.ids().filter(|&id| !program[id].interface.is_hidden);
        if let Some(name) = names.iter().find(|name| visible().all(|id| program[id].name != **name)) {
            let message = format!("--entry {name}: the program has no definition of this name");
            task.ledger.report().diagnostics.push(Diagnostic::general(message));
            return None;
        }
        let is_named = |id: &ProcedureId| names.contains(&program[*id].name);
        let reached = context.graph.around(visible().filter(is_named), usize::MAX);
        let internal = reached.into_iter().filter(|id| !is_named(id)).collect();
        let obligations = Vec::from_iter(program.procedures.iter().map(|procedure| procedure.obligations()));
        let mut checkers = vec![Vec::new(); task.module.obligations.len()];
        program.ids().for_each(|id| obligations[id.0].iter().for_each(|obligation| checkers[obligation.0].push(id)));
        Some(Outline { program, context, obligations, checkers, internal })
    }

    /// Whether a run that starts here is a real one.
    pub fn is_entry(&self, id: ProcedureId) -> bool {
        let interface = &self.program[id].interface;
        !interface.is_hidden && interface.trust == Trust::Verified && !self.internal.contains(&id)
    }

    pub fn checked_in(&self, id: ProcedureId) -> &Set<ObligationId> {
        &self.obligations[id.0]
    }

    pub fn open_in(&self, id: ProcedureId, task: &Task) -> Set<ObligationId> {
        self.obligations[id.0].iter().copied().filter(|&obligation| task.is_open(obligation)).collect()
    }

    /// The procedures that have open obligations, with those.
    pub fn open(&self, task: &Task) -> Map<ProcedureId, Set<ObligationId>> {
        self.program.ids().map(|id| (id, self.open_in(id, task))).filter(|(_, open)| !open.is_empty()).collect()
    }

    pub fn checkers(&self, obligation: ObligationId) -> impl Iterator<Item = ProcedureId> {
        self.checkers[obligation.0].iter().copied()
    }

    /// The open obligations that are meant as checks, but that no statement makes.
    pub fn unchecked(&self, task: &Task) -> Vec<ObligationId> {
        let Program { conjunctions, existences, terminations, .. } = self.program;
        let mut claimed = Set::from_iter(conjunctions.iter().map(|(whole, _)| *whole));
        claimed.extend(existences.iter().map(|existence| existence.obligation));
        claimed.extend(terminations.iter().map(|termination| termination.obligation));
        task.open().into_iter().filter(|id| self.checkers[id.0].is_empty() && !claimed.contains(id)).collect()
    }

    /// A proof may rest on the checks before it in its procedure, and on the postconditions of what that calls.
    pub fn note_dependencies(&self, task: &Task) {
        let mut report = task.ledger.report();
        let is_proved: Vec<bool> =
            report.obligations.iter().map(|v| matches!(v.status, Status::Proved { .. })).collect();
        let postconditions = |id: ProcedureId| {
            self.program[id].interface.contract.ensures.iter().filter_map(|clause| clause.duty.obligation())
        };
        for id in self.program.ids() {
            let last = Set::from_iter(postconditions(id));
            let place = |o: &ObligationId| (last.contains(o), task.module.obligations[o.0].span);
            let (proved, others): (Vec<_>, Vec<_>) = self.obligations[id.0].iter().partition(|o| is_proved[o.0]);
            let promised = self.context.graph.callees(id).iter().flat_map(|&callee| postconditions(callee));
            let promised = Vec::from_iter(promised.filter(|o| !is_proved[o.0]));
            for obligation in proved {
                let earlier = others.iter().filter(|other| place(other) < place(&obligation));
                match &mut report.obligations[obligation.0].status {
                    Status::Proved { by, .. } if *by == crate::options::EXHAUSTIVE => {}
                    Status::Proved { rests_on, .. } => {
                        *rests_on = Vec::from_iter(Set::from_iter(earlier.chain(&promised).copied()));
                    }
                    _ => {}
                }
            }
        }
    }
}
