//! Decides a procedure that has no contract and makes no call, by testing and through its Horn clauses.

use verif_eval::{FailedRun, Limits, Machine, Outcome, Replayed, Valuation};
use verif_ir::cfg::{Action, Cfg, Exit, Loops};
use verif_ir::horn::{Choice, Encoding, Origin, encode};
use verif_ir::{Datatypes, Map, ObligationId, Procedure, Set, Statement, StatementKind, Term, Type, Value, Var};
use verif_quickcheck::strategy::Random;
use verif_quickcheck::{Binds, Docket, Effort, Script, Supply, Tester, shrink};
use verif_reach::{Decision, Model, Purpose, Search, Settings, Stage};
use verif_smt::{Halt, Solver};
use verif_source::{Diagnostic, Span};

use super::Task;
use crate::options::TESTING;
use crate::{Blame, Counterexample, Inferred, Job, Status};

/// The testing that goes before each stage of the search. The deep steps find bugs that no solver unrolls to.
fn testing_before(stage: Stage, budget: f64) -> (Random, Effort) {
    let (runs, steps, deep_steps) = match stage {
        Stage::First => (40, 2_000, 0),
        Stage::Quick => (400, 4_000, 10_000_000),
        Stage::Thorough => (2_000, 10_000, 650_000_000),
    };
    let scaled = |work: u64| (work as f64 * budget) as u64;
    let runs = scaled(runs).max(1);
    let effort = Effort { portion: (0.0, 1.0), steps, all_steps: runs * steps, deep_steps: scaled(deep_steps) };
    (Random { size: runs as usize }, effort)
}

/// Refutes what runs of the procedure break.
#[derive(Clone, Copy)]
struct Refuter<'a> {
    task: &'a Task<'a>,
    machine: &'a Machine<'a>,
    datatypes: &'a Datatypes,
}

impl Docket for Refuter<'_> {
    fn is_open(&self, obligation: ObligationId) -> bool {
        self.task.is_open(obligation)
    }

    fn has_work(&self) -> bool {
        !self.task.is_over()
    }

    fn fail(&self, failure: FailedRun, by: &'static str) {
        if self.task.is_open(failure.obligation()) {
            let failure = shrink(failure, self.machine, self.datatypes, self.task.deadline);
            let counterexample = Counterexample::of_run(&failure, &*self.task.module.notation);
            self.task.ledger.record(failure.obligation(), Status::Refuted { by, counterexample });
        }
    }
}

const TRIVIAL: &str = "trivial";

/// The steps allowed to a run that a model of the written invariants suggests.
const SUGGESTED_RUN_STEPS: u64 = 1_000_000;

pub(super) fn decide(
    task: &Task,
    procedure: &Procedure,
    datatypes: &Datatypes,
    solver: &mut Solver,
) -> Result<(), Halt> {
    let machine = Machine::new(procedure);
    let supply = Supply::new(machine.clone(), datatypes, task.options.seed, task.deadline);
    let tester = Tester::new(Binds::new(&supply, machine.entry(), procedure.terms()));
    let mut decider = Decider { task, procedure, datatypes, machine: &machine, tester };
    let result = decider.decide(solver).and_then(|()| decider.warn_of_impossible_assumptions(solver));
    decider.note_dependencies();
    result
}

struct Decider<'a> {
    task: &'a Task<'a>,
    procedure: &'a Procedure,
    datatypes: &'a Datatypes,
    machine: &'a Machine<'a>,
    tester: Tester<'a>,
}

impl<'a> Decider<'a> {
    fn decide(&mut self, solver: &mut Solver) -> Result<(), Halt> {
        let (task, loops) = (self.task, self.procedure.loops());
        self.prove_trivial();
        self.test(Stage::First);
        if !task.is_over() && (!task.options.infer || loops.iter().any(|(inner, _)| !inner.invariants.is_empty())) {
            self.prove_modularly(solver)?;
        }
        if task.is_over() {
            return Ok(());
        }
        let mut cfg = Cfg::new(self.procedure, Loops::Keep);
        for node in &mut cfg.nodes {
            // Every path to a loop's head has checked its invariants.
            let written = loops
                .iter()
                .filter(|(inner, _)| Some(inner.id) == node.head_of)
                .flat_map(|(inner, _)| &inner.invariants);
            node.actions.splice(..0, written.map(|invariant| (Action::Assume(invariant.clone()), node.span)));
        }
        let encoding = encode(&cfg, self.datatypes);
        let mut settings = task.settings(Purpose::Invariants);
        if !task.options.infer {
            settings.engines = ["run", "bmc"]
                .into_iter()
                .filter(|engine| task.options.uses(engine))
                .chain([TESTING])
                .map(String::from)
                .collect();
        }
        let mut search = Search::new(&encoding.system, task.open(), solver, settings);
        for stage in Stage::ALL.into_iter().filter(|&stage| task.options.infer || stage != Stage::Thorough) {
            if stage != Stage::First {
                self.test(stage);
                search.retain(|id| task.is_open(id));
            }
            while !task.is_over()
                && let Some(decisions) = search.advance(stage)?
            {
                if let Some(model) =
                    search.model().filter(|_| task.options.infer && decisions.iter().any(|d| d.failure.is_none()))
                {
                    self.note_invariants(&encoding, model);
                }
                for Decision { obligation, by, failure } in decisions {
                    match failure {
                        Some(replayed) => self.replay(&self.choices(&encoding, &replayed), u64::MAX, by),
                        None if task.options.infer => task.prove(obligation, by),
                        None => {}
                    }
                }
            }
        }
        Ok(())
    }

    /// Proves the obligations whose every check is true on its face, such as that of a constant divisor.
    fn prove_trivial(&self) {
        let mut is_trivial = Map::default();
        Statement::visit(&self.procedure.body, &mut |statement| {
            if let StatementKind::Check(id, formula) = &statement.kind {
                *is_trivial.entry(*id).or_insert(true) &= formula.simplified().as_bool() == Some(true);
            }
        });
        is_trivial
            .into_iter()
            .filter(|&(id, holds)| holds && self.task.is_open(id))
            .for_each(|(id, _)| self.task.prove(id, TRIVIAL));
    }

    fn test(&mut self, stage: Stage) {
        let task = self.task;
        if task.is_over() || !task.options.uses(TESTING) {
            return;
        }
        let ((random, effort), refuter) = (testing_before(stage, task.options.budget), self.refuter());
        self.tester.resume(effort, &refuter);
        self.tester.follow(&random, &[], effort, &refuter);
        if self.tester.is_exhaustive && task.options.infer && task.job != Job::Infer {
            task.open().into_iter().for_each(|id| task.prove(id, "exhaustive"));
        }
        task.open().into_iter().for_each(|id| task.ledger.note_tests(id, self.tester.passed));
    }

    fn refuter(&self) -> Refuter<'a> {
        Refuter { task: self.task, machine: self.machine, datatypes: self.datatypes }
    }

    /// The choices that a derivation makes, in order, with their values.
    fn choices<'e>(&self, encoding: &'e Encoding, replayed: &Replayed) -> Vec<(&'e Choice, Value)> {
        let mut made = Vec::new();
        for step in &replayed.derivation().steps {
            let mut valuation = Valuation::new(&encoding.system.clauses[step.clause].vars, step.values.iter().cloned());
            for choice in encoding.choices[step.clause].iter() {
                let value = valuation.value(&choice.value).or_else(|| self.datatypes.simplest(choice.var.ty()));
                made.extend(
                    value.filter(|_| valuation.holds(&choice.reached) != Some(false)).map(|value| (choice, value)),
                );
            }
        }
        made
    }

    /// Runs the procedure on those choices, and refutes whatever fails.
    fn replay(&self, choices: &[(&Choice, Value)], steps: u64, by: &'static str) {
        let from = |origin: Origin| {
            choices.iter().filter(move |(choice, _)| choice.origin == origin).map(|(_, value)| value.clone())
        };
        let script = Script {
            inputs: from(Origin::Input).collect(),
            choices: from(Origin::Havoc).map(|value| (value, 1)).collect(),
            ..Script::default()
        };
        if let Outcome::Failed(failure) =
            script.run(self.machine, self.datatypes, Limits { steps, deadline: self.task.deadline }).outcome
        {
            self.refuter().fail(failure, by);
        }
    }

    /// Decides the goals of a graph without loops.
    fn solve_acyclic(
        &self,
        encoding: &Encoding,
        goals: Set<ObligationId>,
        solver: &mut Solver,
    ) -> Result<Vec<Decision>, Halt> {
        let settings = Settings { engines: Vec::new(), ..self.task.settings(Purpose::Certificate) };
        Ok(Search::new(&encoding.system, goals, solver, settings).advance(Stage::First)?.unwrap_or_default())
    }

    /// Proves from the written invariants alone.
    fn prove_modularly(&self, solver: &mut Solver) -> Result<(), Halt> {
        let encoding = encode(&Cfg::new(self.procedure, Loops::Cut), self.datatypes);
        for Decision { obligation, by, failure } in self.solve_acyclic(&encoding, self.task.open(), solver)? {
            let Some(replayed) = failure else {
                self.task.prove(obligation, by);
                continue;
            };
            let choices = self.choices(&encoding, &replayed);
            self.replay(&choices, SUGGESTED_RUN_STEPS, by);
            if let Some(blame) = self
                .blame(&encoding, obligation, &choices)
                .filter(|_| !self.task.options.infer && self.task.is_open(obligation))
            {
                self.task.ledger.record(obligation, Status::Unproved(blame));
            }
        }
        Ok(())
    }

    /// The last loop whose invented values the failure depends on.
    fn blame(&self, encoding: &Encoding, obligation: ObligationId, choices: &[(&Choice, Value)]) -> Option<Blame> {
        let goals = encoding
            .system
            .clauses
            .iter()
            .flat_map(|clause| clause.head.goals())
            .filter(|goal| goal.obligation == obligation);
        let failures: Vec<&Term> = goals.map(|goal| &goal.fails).collect();
        let (involved, checked) =
            (Term::free_vars(failures.clone()), Term::free_vars(failures.iter().filter_map(|f| f.conjuncts().last())));
        let last_loop = |among: &Set<Var>| {
            choices.iter().rev().find_map(|(choice, _)| {
                if let Origin::Loop(id) = choice.origin { among.contains(&choice.value).then_some(id) } else { None }
            })
        };
        let id = last_loop(&checked).or_else(|| last_loop(&involved))?;
        let is_shown = |choice: &Choice| {
            involved.contains(&choice.value) && (choice.origin == Origin::Loop(id) || choice.origin == Origin::Input)
        };
        let (inner, span) = self.procedure.loops().into_iter().find(|(inner, _)| inner.id == id)?;
        let modified = inner.modified();
        let shown = choices.iter().filter(|(choice, _)| {
            is_shown(choice) && (choice.origin != Origin::Input || !modified.contains(&choice.var))
        });
        let allows: Vec<String> = shown
            .map(|(choice, value)| format!("{} = {}", choice.var.name(), self.task.module.notation.value(value)))
            .collect();
        Some(Blame { definition: self.procedure.name.clone(), kind: "loop invariant", span, allows: allows.join(", ") })
    }

    fn note_invariants(&self, encoding: &Encoding, model: &Model) {
        let (notation, spans) = (
            &self.task.module.notation,
            Map::from_iter(self.procedure.loops().into_iter().map(|(inner, span)| (inner.id, span))),
        );
        let (mut inferred, mut annotations) = (Vec::new(), Vec::new());
        for (id, invariants) in verif_infer::loop_invariants(self.procedure, encoding, model) {
            let entry = |text| Inferred {
                definition: self.procedure.name.clone(),
                kind: "loop invariant",
                span: spans[&id],
                text,
            };
            inferred.extend(invariants.iter().filter_map(|invariant| notation.term(invariant)).map(entry));
            annotations.extend(notation.add_invariants(id, &invariants));
        }
        let mut report = self.task.ledger.report();
        (report.inferred, report.annotations) = (inferred, annotations);
    }

    /// An assumption that tests have reached, and that nothing can meet, makes the proofs after it empty.
    fn warn_of_impossible_assumptions(&self, solver: &mut Solver) -> Result<(), Halt> {
        if self.tester.passed > 0 || self.tester.discarding.is_empty() || self.task.job == Job::Verdict {
            return Ok(());
        }
        let (cfg, suspects) = probed(Cfg::new(self.procedure, Loops::Cut), &self.tester.discarding);
        let decisions =
            self.solve_acyclic(&encode(&cfg, self.datatypes), (0..suspects.len()).map(ObligationId).collect(), solver)?;
        let impossible = decisions
            .iter()
            .filter(|decision| decision.failure.is_none())
            .map(|decision| suspects[decision.obligation.0]);
        let warning =
            |span| Diagnostic::warning(span, "no run meets this assumption, so what is proved after it says nothing");
        self.task.ledger.report().diagnostics.extend(impossible.map(warning));
        Ok(())
    }

    fn note_dependencies(&self) {
        let mut report = self.task.ledger.report();
        let is_proved = |id: &ObligationId| matches!(report.obligations[id.0].status, Status::Proved { .. });
        let (mut proved, others): (Vec<_>, Vec<_>) =
            (0..report.obligations.len()).map(ObligationId).partition(is_proved);
        proved.retain(|id| !matches!(report.obligations[id.0].status, Status::Proved { by: TRIVIAL, .. }));
        if proved.is_empty() || others.is_empty() {
            return;
        }
        for (id, earlier) in proved.iter().zip(Cfg::new(self.procedure, Loops::Keep).preceding(&proved, &others)) {
            if let Status::Proved { rests_on, .. } = &mut report.obligations[id.0].status {
                *rests_on = earlier;
            }
        }
    }
}

/// The graph as far as the last of the `assumptions`, with no check but a probe after each. Probe `i` fails exactly on
/// the runs that meet the `i`th place returned, and lets the same runs go on.
fn probed(mut cfg: Cfg, assumptions: &Set<Span>) -> (Cfg, Set<Span>) {
    let (mut places, mut end) = (Set::default(), (0, 0));
    for (id, node) in cfg.nodes.iter_mut().enumerate() {
        for (action, span) in std::mem::take(&mut node.actions) {
            match action {
                Action::Assume(formula) if assumptions.contains(&span) && formula.as_bool().is_none() => {
                    let stop = Var::new("stop", Type::Bool);
                    let probe = Action::Check(ObligationId(places.insert_full(span).0), stop.not());
                    node.actions
                        .extend([Action::Assume(formula), Action::Havoc(stop), probe].map(|action| (action, span)));
                    end = (id, node.actions.len());
                }
                Action::Check(_, formula) => node.actions.push((Action::Assume(formula), span)),
                other => node.actions.push((other, span)),
            }
        }
    }
    for (id, node) in cfg.nodes.iter_mut().enumerate().skip(end.0) {
        node.actions.truncate(if id == end.0 { end.1 } else { 0 });
        node.exit = Exit::Stop;
    }
    (cfg, places)
}
