//! Runs the entry points on generated inputs.

use verif_eval::{FailedRun, Limits, Machine, Outcome};
use verif_ir::{Map, ProcedureId, Set, Term, Type};
use verif_prove::{Countermodel, Inputs};
use verif_quickcheck::{Effort, STRATEGIES, Script, Strategy, Tester, shrink};

use super::outline::Outline;
use crate::decide::Task;
use crate::options::TESTING;
use crate::{Counterexample, Job, Status};

/// The method of a proof by making every run.
pub(super) const EXHAUSTIVE: &str = "finite";

/// The steps allowed to a run that the solver suggests.
const SUGGESTED_RUN_STEPS: u64 = 2_000_000;

#[derive(Clone, Copy)]
pub(super) enum Round {
    /// Before any proof, and cheaper than starting a solver.
    First,
    Second,
    Last,
}

impl Round {
    fn effort(self, budget: f64) -> Effort {
        let (runs, steps, deep_steps) = match self {
            Round::First => (12, 3_000, 300_000),
            Round::Second => (300, 6_000, 3_000_000),
            Round::Last => (1_500, 10_000, 40_000_000),
        };
        let scaled = |work: u64| (work as f64 * budget).ceil() as u64;
        Effort { runs: scaled(runs), steps, deep_steps: scaled(deep_steps) }
    }
}

pub(super) struct Tests<'a> {
    task: &'a Task<'a>,
    outline: &'a Outline<'a>,
    machines: &'a [Machine<'a>],
    testers: Map<ProcedureId, Tester<'a>>,
    /// The entry points on which every input has been tried.
    exhausted: Set<ProcedureId>,
}

impl<'a> Tests<'a> {
    pub fn new(task: &'a Task<'a>, outline: &'a Outline<'a>, machines: &'a [Machine<'a>]) -> Self {
        Tests { task, outline, machines, testers: Map::default(), exhausted: Set::default() }
    }

    /// The entry points that were tested, but never with inputs that met their precondition.
    pub fn never_entered(&self) -> impl Iterator<Item = ProcedureId> {
        self.testers.iter().filter(|(_, tester)| !tester.has_entered).map(|(id, _)| *id)
    }

    pub fn run(&mut self, round: Round) {
        let (task, outline) = (self.task, self.outline);
        let effort = round.effort(task.options.budget);
        let open = outline.open(task);
        // Callees go first, so that a failure is shown on the inputs of the procedure that has it.
        let mut entries = Vec::from_iter(outline.program.ids().filter(|&id| outline.is_entry(id)));
        entries.sort_by_key(|&id| outline.context.graph.from(id).count());
        for id in entries {
            let mut reached = outline.context.graph.from(id).filter_map(|id| open.get(&id)).flatten();
            if task.is_over() || self.exhausted.contains(&id) || !reached.any(|&obligation| task.is_open(obligation)) {
                continue;
            }
            for strategy in STRATEGIES.into_iter().filter(|strategy| task.options.uses(strategy.name())) {
                self.follow(strategy, id, effort);
            }
            if task.options.uses(TESTING) && !self.exhausted.contains(&id) {
                let effort = Effort { deep_steps: effort.deep_steps / 4, ..effort };
                let failures = self.tester(id).test(effort, task.deadline);
                failures.into_iter().for_each(|failure| self.refute(failure, TESTING));
            }
            let passed = self.tester(id).passed;
            for obligation in outline.open_in(id, task) {
                if let Status::Unknown { tests_passed, .. } = &mut task.ledger.report().obligations[obligation.0].status
                {
                    *tests_passed = passed;
                }
            }
        }
    }

    fn tester(&mut self, id: ProcedureId) -> &mut Tester<'a> {
        let (program, graph) = (self.outline.program, &self.outline.context.graph);
        self.testers.entry(id).or_insert_with(|| {
            let text = graph.from(id).flat_map(|id| program[id].terms()).collect();
            Tester::with_constants(&self.machines[id.0], &program.datatypes, text, self.task.options.seed)
        })
    }

    fn follow(&mut self, strategy: &dyn Strategy, id: ProcedureId, effort: Effort) {
        let (task, machine) = (self.task, &self.machines[id.0]);
        if self.exhausted.contains(&id) {
            return;
        }
        let plan = strategy.plan(machine, effort.runs as usize);
        // Runs that would make a proof are worth finishing.
        let share = if plan.is_complete { effort.deep_steps / plan.scripts.len().max(1) as u64 } else { 0 };
        let steps = effort.steps.max(share);
        let mut is_complete = plan.is_complete;
        for script in plan.scripts.iter().take_while(|_| task.deadline.check().is_ok()) {
            let run = script.run(machine, &self.outline.program.datatypes, Limits { steps, deadline: task.deadline });
            is_complete &= !run.chose && !matches!(run.outcome, Outcome::Cut(_));
            let tester = self.tester(id);
            tester.has_entered |= !run.refused;
            match run.outcome {
                Outcome::Finished(_) => tester.passed += 1,
                Outcome::Failed(failure) => {
                    let obligation = failure.obligation();
                    self.refute(failure, strategy.name());
                    // A failure that the language cannot write down is still a failure.
                    is_complete &= !task.is_open(obligation);
                }
                Outcome::Discarded(_) | Outcome::Cut(_) => {}
            }
        }
        if is_complete && task.deadline.check().is_ok() {
            self.exhausted.insert(id);
            if task.options.infer && task.job != Job::Infer && !self.depends_on_globals(id) {
                let is_only_here = |obligation: &_| self.outline.checkers(*obligation).eq([id]);
                let open = self.outline.open_in(id, task).into_iter().filter(is_only_here);
                open.for_each(|obligation| task.prove(obligation, EXHAUSTIVE));
            }
        }
    }

    /// Runs start from the globals' first values, and a caller may have changed those.
    fn depends_on_globals(&self, id: ProcedureId) -> bool {
        let program = self.outline.program;
        let globals = Vec::from_iter(program.globals.iter().filter(|global| *global.var.ty() != Type::Heap));
        let is_used = || {
            let used = Term::free_vars(self.outline.context.graph.from(id).flat_map(|id| program[id].terms()));
            globals.iter().any(|global| used.contains(&global.var) || used.contains(&global.old))
        };
        !globals.is_empty() && program.start != Some(id) && is_used()
    }

    /// Runs the inputs of a countermodel, and refutes whatever fails. Returns whether something did.
    pub fn replay(&self, countermodel: &Countermodel, by: &'static str) -> bool {
        let (machine, datatypes) = (&self.machines[countermodel.procedure.0], &self.outline.program.datatypes);
        let inputs = countermodel.inputs.clone().filter(|_| self.outline.is_entry(countermodel.procedure));
        let script = inputs
            .and_then(|Inputs { args, cells, .. }| Script { inputs: args, cells, ..Script::default() }.mended(machine));
        let limits = Limits { steps: SUGGESTED_RUN_STEPS, deadline: self.task.deadline };
        let Some(Outcome::Failed(failure)) = script.map(|script| script.run(machine, datatypes, limits).outcome) else {
            return false;
        };
        self.refute(failure, by);
        true
    }

    fn refute(&self, failure: FailedRun, by: &'static str) {
        let (task, program) = (self.task, self.outline.program);
        if task.is_open(failure.obligation()) {
            let small = shrink(failure.clone(), &self.machines[failure.entry().0], &program.datatypes, task.deadline);
            let written = |run: &FailedRun| Counterexample::of_entry(run, program, &*task.module.notation);
            if let Some(counterexample) = written(&small).or_else(|| written(&failure)) {
                task.ledger.record(failure.obligation(), Status::Refuted { by, counterexample });
            }
        }
    }
}
