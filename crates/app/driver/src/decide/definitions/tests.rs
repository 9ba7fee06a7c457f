//! Runs the procedures on what the strategies propose.

use std::cell::RefCell;

use verif_eval::{FailedRun, Limits, Outcome};
use verif_ir::{Map, ObligationId, ProcedureId, Term, Trust, Type};
use verif_prove::{Countermodel, Inputs};
use verif_quickcheck::{Binds, Docket, Effort, Script, Strategy, Supply, Tester, shrink};

use super::existences::Existences;
use super::outline::Outline;
use crate::decide::Task;
use crate::options::EXHAUSTIVE;
use crate::{Counterexample, Job, Status};

/// The steps allowed to a run that the solver suggests.
const SUGGESTED_RUN_STEPS: u64 = 2_000_000;

/// How many of the procedures that an entry point reaches have their obligations watched while it is tested, and
/// how many lend it their constants.
const WATCHED: usize = 64;
const LENDING: usize = 16;

/// So many failures of one obligation are shrunk in the hope that the language can then write one down.
const UNWRITTEN: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Round {
    /// Before any proof, and cheaper than starting a solver.
    First,
    Second,
    Last,
}

impl Round {
    pub fn effort(self, budget: f64) -> Effort {
        let (portion, steps, all_steps, deep_steps) = match self {
            Round::First => ((0.0, 0.02), 3_000, 40_000, 300_000),
            Round::Second => ((0.02, 0.25), 6_000, 1_800_000, 3_000_000),
            Round::Last => ((0.25, 1.0), 10_000, 15_000_000, 40_000_000),
        };
        let scaled = |work: u64| (work as f64 * budget).ceil() as u64;
        let portion = (portion.0 * budget, portion.1 * budget);
        Effort { portion, steps, all_steps: scaled(all_steps), deep_steps: scaled(deep_steps) }
    }
}

pub(super) struct Tests<'a> {
    pub existences: Existences<'a>,
    court: Court<'a>,
    strategies: &'a [Box<dyn Strategy + 'a>],
    testers: Map<ProcedureId, Tester<'a>>,
    /// For each group of the call graph, whether it uses a global other than the heap, or lets other threads run.
    uses_globals: Vec<bool>,
}

/// Turns failures into refutations.
struct Court<'a> {
    task: &'a Task<'a>,
    outline: &'a Outline<'a>,
    supply: &'a Supply<'a>,
    unwritten: RefCell<Map<ObligationId, usize>>,
}

/// What the tests of one procedure are for.
struct Case<'c> {
    court: &'c Court<'c>,
    /// Some of the open obligations that its runs can meet.
    watched: RefCell<Vec<ObligationId>>,
    /// Whether there may be others.
    leads_further: bool,
}

impl Docket for Case<'_> {
    fn is_open(&self, obligation: ObligationId) -> bool {
        self.court.task.is_open(obligation)
    }

    fn has_work(&self) -> bool {
        let mut watched = self.watched.borrow_mut();
        while watched.pop_if(|last| !self.is_open(*last)).is_some() {}
        (self.leads_further || !watched.is_empty()) && !self.court.task.is_over()
    }

    fn fail(&self, failure: FailedRun, strategy: &'static str) {
        self.court.refute(failure, strategy);
    }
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
        let court = Court { task, outline, supply, unwritten: RefCell::default() };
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
    }

    fn test(&mut self, id: ProcedureId, round: Round) {
        let Court { task, outline, supply, .. } = self.court;
        let (own, is_entry) = (Vec::from_iter(outline.open_in(id, task)), outline.is_entry(id));
        let can_prove = self.can_prove(id) && !own.is_empty();
        let near = outline.context.graph.around([id], if is_entry { WATCHED } else { 1 });
        let watched = near.iter().flat_map(|&id| outline.open_in(id, task)).collect();
        let case = Case { court: &self.court, watched: RefCell::new(watched), leads_further: near.len() == WATCHED };
        if !(is_entry || can_prove) || !case.has_work() {
            return;
        }
        let effort = round.effort(task.options.budget);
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

impl Court<'_> {
    fn refute(&self, failure: FailedRun, by: &'static str) {
        let (task, program, obligation) = (self.task, self.outline.program, failure.obligation());
        if !task.is_open(obligation) || !self.outline.is_entry(failure.entry()) {
            return;
        }
        let written = |run: &FailedRun| Counterexample::of_entry(run, program, &*task.module.notation);
        let unwritten = *self.unwritten.borrow_mut().entry(obligation).and_modify(|times| *times += 1).or_default();
        if unwritten < UNWRITTEN || written(&failure).is_some() {
            let machine = self.supply.machine().at(failure.entry());
            let small = shrink(failure.clone(), &machine, &program.datatypes, task.deadline);
            if let Some(counterexample) = written(&small).or_else(|| written(&failure)) {
                task.ledger.record(obligation, Status::Refuted { by, counterexample });
            }
        }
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
