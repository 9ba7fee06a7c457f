//! Random testing.

use std::collections::VecDeque;

use verif_eval::{Cutoff, FailedRun, Limits, Machine, Outcome, Run};
use verif_ir::{Datatypes, Deadline, Map, ObligationId, Term, Type, Value, Var};
use verif_source::Span;

use crate::build::arguments;
use crate::sources::Chance;
use crate::{Generator, Script};

/// How much one round of testing may do.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// New inputs to try.
    pub runs: u64,
    /// The steps allowed to each of those.
    pub steps: u64,
    /// The steps shared by the runs that were cut off before, and now get longer.
    pub deep_steps: u64,
}

pub struct Tester<'a> {
    machine: &'a Machine<'a>,
    generator: Generator<'a>,
    seeds: fastrand::Rng,
    /// The seeds of runs that ran out of steps.
    unfinished: VecDeque<u64>,
    /// Whether every run is the same.
    is_deterministic: bool,
    /// The runs that reached the end.
    pub passed: u64,
    /// Whether some inputs have met the precondition.
    pub has_entered: bool,
    /// Whether every run has been made, to its end.
    pub is_exhaustive: bool,
    /// The assumptions that have discarded a run.
    pub discarding: verif_ir::Set<Span>,
}

impl<'a> Tester<'a> {
    pub fn new(machine: &'a Machine<'a>, datatypes: &'a Datatypes, seed: u64) -> Self {
        Tester::with_constants(machine, datatypes, machine.procedure().terms(), seed)
    }

    /// A tester whose numbers are sometimes near the constants of `text`.
    pub fn with_constants(machine: &'a Machine<'a>, datatypes: &'a Datatypes, text: Vec<&Term>, seed: u64) -> Self {
        let seeds = fastrand::Rng::with_seed(seed);
        let generator = Generator::new(datatypes, text, seeds.clone());
        let (unfinished, is_deterministic, passed, has_entered, is_exhaustive, discarding) = Default::default();
        Tester {
            machine,
            generator,
            seeds,
            unfinished,
            is_deterministic,
            passed,
            has_entered,
            is_exhaustive,
            discarding,
        }
    }

    /// Random inputs, which may yet break the precondition.
    pub fn draw(&mut self) -> Option<Script> {
        arguments(self.machine, &mut Chance::new(&mut self.generator))
    }

    /// Returns the first failure of each obligation.
    pub fn test(&mut self, effort: Effort, deadline: Deadline) -> Vec<FailedRun> {
        let mut failures = Map::default();
        let mut left = effort.deep_steps;
        for seed in std::mem::take(&mut self.unfinished) {
            let steps = if self.is_deterministic { left } else { left / 2 };
            if steps > effort.steps && failures.is_empty() {
                left = left.saturating_sub(self.attempt(seed, Limits { steps, deadline }, &mut failures));
            } else {
                self.unfinished.push_back(seed);
            }
        }
        let mut left = effort.runs * effort.steps;
        for _ in 0..effort.runs {
            if self.is_deterministic || left < effort.steps || deadline.check().is_err() {
                break;
            }
            let seed = self.seeds.u64(..);
            left = left.saturating_sub(self.attempt(seed, Limits { steps: effort.steps, deadline }, &mut failures));
        }
        failures.into_values().collect()
    }

    /// Makes one run, and returns its steps.
    fn attempt(&mut self, seed: u64, limits: Limits, failures: &mut Map<ObligationId, FailedRun>) -> u64 {
        let Some(run) = self.run(seed, limits) else { return 0 };
        self.is_deterministic = self.machine.procedure().inputs.is_empty() && !run.chose;
        self.is_exhaustive |= self.is_deterministic && !matches!(run.outcome, Outcome::Cut(_));
        self.has_entered |= !run.refused;
        match run.outcome {
            Outcome::Finished(_) => self.passed += 1,
            Outcome::Failed(failure) => drop(failures.entry(failure.obligation()).or_insert(failure)),
            Outcome::Discarded(span) => self.discarding.extend([span]),
            Outcome::Cut(Cutoff::Steps) => self.unfinished.push_back(seed),
            Outcome::Cut(_) => {}
        }
        run.steps
    }

    fn run(&mut self, seed: u64, limits: Limits) -> Option<Run> {
        self.generator.random.seed(seed);
        let Script { inputs, cells, .. } = self.draw()?;
        let generator = &mut self.generator;
        // A choice often decides whether a loop goes on, so runs differ in how seldom they change their mind.
        let patience = 1 << generator.random.choice([0, 0, 1, 3, 6, 20])?;
        let mut last: Map<Type, Value> = Map::default();
        let mut choose = |var: &Var| match last.get(var.ty()) {
            Some(value) if generator.random.u32(..patience) != 0 => value.clone(),
            _ => {
                let value = generator.value(var.ty()).expect("a variable's type has a value");
                last.insert(var.ty().clone(), value.clone());
                value
            }
        };
        Some(self.machine.run_on_heap(&inputs, &cells, &mut choose, limits))
    }
}
