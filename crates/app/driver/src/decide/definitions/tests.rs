//! Runs the procedures on what the strategies propose.

use verif_eval::{Limits, Outcome};
use verif_ir::{Map, ObligationId, ProcedureId, Term, Trust, Type};
use verif_prove::{Countermodel, Inputs};
use verif_quickcheck::{Binds, Docket, Effort, Script, Strategy, Supply, Tester};

use super::court::{Case, Court};
use super::existences::Existences;
use super::outline::Outline;
use super::round::Round;
use crate::Job;
use crate::decide::Task;
use crate::options::{EXHAUSTIVE, TESTING};

/// The steps allowed to a run that the solver suggests.
const SUGGESTED_RUN_STEPS: u64 = 2_000_000;

/// How many of the procedures that an entry point reaches have their obligations watched while it is tested, and
/// how many lend it their constants.
const WATCHED: usize = 64;
const LENDING: usize = 16;

/// The part of a round's effort for an entry point whose own obligations are decided. Its callees are tested on
/// their own inputs too, which serves theirs better.
const FOR_CALLEES: f64 = 0.25;

/// The factor, where there is no solver, on the long runs of a procedure that has a loop, and of one whose only run has.
const FOR_LOOPS: [u64; 2] = [4, 20];

/// The factor on the last round's effort for a scenario.
const FOR_SCENARIOS: f64 = 2.0;

pub(super) struct Tests<'a> {
    pub existences: Existences<'a>,
    court: Court<'a>,
    strategies: &'a [Box<dyn Strategy + 'a>],
    testers: Map<ProcedureId, Tester<'a>>,
    /// For each group of the call graph, whether it uses a global other than the heap, or lets other threads run.
    uses_globals: Vec<bool>,
}

/// The binds of a procedure, with the constants of the text around it.
pub(super) fn binds<'a>(supply: &'a Supply<'a>, outline: &Outline, id: ProcedureId) -> Binds<'a> {
    let near = outline.context.graph.around([id], LENDING);
    Binds::new(supply, id, near.into_iter().flat_map(|id| outline.program[id].terms()).collect())
}

impl<'a> Tests<'a> {
    pub fn new(
        task: &'a Task<'a>,
        outline: &'a Outline<'a>,
        supply: &'a Supply<'a>,
        strategies: &'a [Box<dyn Strategy + 'a>],
    ) -> Self {
        let court = Court::new(task, outline, supply);
        let existences = Existences::new(task, outline, supply, strategies);
        Tests { existences, court, strategies, testers: Map::default(), uses_globals: uses_globals(outline) }
    }

    /// The entry points that were tested, but never with inputs that met their precondition.
    pub fn never_entered(&self) -> impl Iterator<Item = ProcedureId> {
        let is_unentered =
            |(id, tester): &(&ProcedureId, &Tester)| !tester.has_entered && self.court.outline.is_entry(**id);
        self.testers.iter().filter(is_unentered).map(|(id, _)| *id)
    }

    /// Callees go first, so that a failure is shown on the inputs of the procedure that has it.
    pub fn run(&mut self, round: Round) {
        let Court { task, outline, .. } = self.court;
        let graph = &outline.context.graph;
        let mut leads_to_work = vec![false; graph.groups().len()];
        for (n, group) in graph.groups().iter().enumerate() {
            let is_below = group.iter().flat_map(|&id| graph.callees(id)).any(|&id| leads_to_work[graph.group(id)]);
            let has_work = || is_below || group.iter().any(|&id| !outline.open_in(id, task).is_empty());
            if has_work() && !task.is_over() && task.deadline.check().is_ok() {
                group.iter().for_each(|&id| self.test(id, round));
                leads_to_work[n] = has_work();
            }
        }
        self.existences.run(round);
        if round == Round::Last {
            self.run_scenarios();
        }
    }

    fn test(&mut self, id: ProcedureId, round: Round) {
        let Court { task, outline, supply, .. } = self.court;
        let (own, is_entry) = (Vec::from_iter(outline.open_in(id, task)), outline.is_entry(id));
        let can_prove = self.can_prove(id) && !own.is_empty();
        let near = outline.context.graph.around([id], if is_entry { WATCHED } else { 1 });
        let case = Case::new(&self.court, &near, near.len() == WATCHED);
        if !(is_entry || can_prove) || !case.has_work() {
            return;
        }
        let procedure = &outline.program[id];
        let is_for_callees = own.is_empty() && !procedure.inputs.is_empty() && outline.internal.is_empty();
        let mut effort = round.effort(task).scaled(if is_for_callees { FOR_CALLEES } else { 1.0 });
        if task.job == Job::Test && !procedure.loops().is_empty() {
            effort.deep_steps *= FOR_LOOPS[usize::from(procedure.inputs.is_empty())];
        }
        let tester = self.testers.entry(id).or_insert_with(|| Tester::new(binds(supply, outline, id)));
        // A run that starts elsewhere than at an entry point can help to prove, but not to refute.
        for strategy in self.strategies.iter().filter(|strategy| is_entry || strategy.name() == EXHAUSTIVE) {
            tester.follow(&**strategy, &own, effort, &case);
        }
        tester.resume(Effort { deep_steps: effort.deep_steps / 4, ..effort }, &case);
        let passed = tester.passed;
        for obligation in own {
            if can_prove && outline.checkers(obligation).all(|id| self.never_breaks(id, obligation)) {
                task.prove(obligation, EXHAUSTIVE);
            } else if is_entry {
                task.ledger.note_tests(obligation, passed);
            }
        }
    }

    /// Looks for sequences of calls that lead to a failure, also where a state that was set by hand has shown one.
    fn run_scenarios(&self) {
        let Court { task, outline, supply, .. } = self.court;
        let is_wanted = task.options.uses(TESTING) && outline.internal.is_empty();
        for id in outline.program.ids().filter(|&id| is_wanted && outline.program[id].interface.is_scenario) {
            let case = Case::new(&self.court, &outline.context.graph.around([id], 4 * WATCHED), false);
            if case.has_work() {
                Tester::new(binds(supply, outline, id)).wander(
                    Round::Last.effort(task).scaled(FOR_SCENARIOS),
                    TESTING,
                    &case,
                );
            }
        }
    }

    /// Whether making every run of the procedure would be a proof.
    fn can_prove(&self, id: ProcedureId) -> bool {
        let Court { task, outline, .. } = self.court;
        // Runs start from the globals' first values, and a caller may have changed those.
        let is_closed = !self.uses_globals[outline.context.graph.group(id)] || outline.program.start == Some(id);
        let is_wanted = task.options.infer && task.job != Job::Infer && task.options.uses(EXHAUSTIVE);
        is_wanted && is_closed && outline.program[id].interface.trust == Trust::Verified
    }

    fn never_breaks(&self, id: ProcedureId, obligation: ObligationId) -> bool {
        let is_clear = |tester: &Tester| tester.is_exhaustive && !tester.broken.contains(&obligation);
        self.can_prove(id) && self.testers.get(&id).is_some_and(is_clear)
    }

    /// Runs the inputs of a countermodel, and refutes whatever fails. Returns whether something did.
    pub fn replay(&self, countermodel: &Countermodel, by: &'static str) -> bool {
        let Court { task, outline, supply, .. } = self.court;
        let binds = Binds::new(supply, countermodel.procedure, Vec::new());
        let inputs = countermodel.inputs.clone().filter(|_| outline.is_entry(countermodel.procedure));
        let script = inputs.and_then(|Inputs { args, cells, .. }| binds.mended(Script::new(args, cells)));
        let limits = Limits { steps: SUGGESTED_RUN_STEPS, deadline: task.deadline };
        let run = script.map(|script| script.run(binds.machine(), &outline.program.datatypes, limits));
        let Some(Outcome::Failed(failure)) = run.map(|run| run.outcome) else { return false };
        self.court.refute(failure, by);
        true
    }
}

fn uses_globals(outline: &Outline) -> Vec<bool> {
    let (program, graph) = (outline.program, &outline.context.graph);
    let globals = program.globals.iter().filter(|global| *global.var.ty() != Type::Heap);
    let globals = verif_ir::Set::from_iter(globals.flat_map(|global| [global.var.term(), global.old.term()]));
    let mut uses = vec![false; graph.groups().len()];
    for (n, group) in graph.groups().iter().enumerate() {
        let mut is_used = group.iter().flat_map(|&id| graph.callees(id)).any(|&id| uses[graph.group(id)]);
        is_used |= group.iter().any(|&id| program[id].interface.trust == Trust::Environment);
        Term::visit(group.iter().filter(|_| !globals.is_empty()).flat_map(|&id| program[id].terms()), |term| {
            is_used |= globals.contains(term);
            !is_used
        });
        uses[n] = is_used;
    }
    uses
}
