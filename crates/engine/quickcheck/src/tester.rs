//! Runs what strategies propose for one procedure.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use verif_eval::{Cutoff, FailedRun, Limits, Outcome, Run};
use verif_ir::{Map, ObligationId, Set, Type, Value, Var};
use verif_source::Span;

use crate::domain::RUN_COST;
use crate::strategy::Question;
use crate::{Binds, Script, Strategy};

/// How many runs that ran out of steps are kept for later.
const MOST_UNFINISHED: usize = 2_048;

/// How many of the latest sequences of calls are favoured, and how long one may get.
const RECENT: usize = 8;
const MOST_CALLS: usize = 60;

/// How much one strategy may do in one round.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// See [`Question::portion`].
    pub portion: (f64, f64),
    /// The steps allowed to one run.
    pub steps: u64,
    /// The steps shared by all the runs, and the making of their inputs.
    pub all_steps: u64,
    /// The steps shared by the runs that would make a proof, or that were cut off before and now get longer.
    pub deep_steps: u64,
}

impl Effort {
    /// One run's steps stay as they are.
    pub fn scaled(self, factor: f64) -> Effort {
        let scaled = |work: u64| (work as f64 * factor).ceil() as u64;
        let portion = (self.portion.0 * factor, self.portion.1 * factor);
        Effort { portion, all_steps: scaled(self.all_steps), deep_steps: scaled(self.deep_steps), ..self }
    }
}

/// The obligations that tests are made for.
pub trait Docket {
    fn is_open(&self, obligation: ObligationId) -> bool;

    /// Whether further runs could decide anything.
    fn has_work(&self) -> bool;

    /// Takes note of a failure that a strategy has led to.
    fn fail(&self, failure: FailedRun, strategy: &'static str);
}

pub struct Tester<'a> {
    pub binds: Binds<'a>,
    /// The runs that ran out of steps, each with its strategy.
    unfinished: VecDeque<(Script, &'static str)>,
    /// The hashes of the inputs on which a run made no choice, so that another would be the same.
    tried: Set<u64>,
    /// Whether every run is the same.
    is_deterministic: bool,
    /// The runs that reached the end.
    pub passed: u64,
    /// Whether some inputs have met the precondition.
    pub has_entered: bool,
    /// Whether every run has been made, to its end.
    pub is_exhaustive: bool,
    /// The obligations that some run has broken.
    pub broken: Set<ObligationId>,
    /// The assumptions that have discarded a run.
    pub discarding: Set<Span>,
}

impl<'a> Tester<'a> {
    pub fn new(binds: Binds<'a>) -> Self {
        Tester {
            binds,
            unfinished: VecDeque::new(),
            tried: Set::default(),
            is_deterministic: false,
            passed: 0,
            has_entered: false,
            is_exhaustive: false,
            broken: Set::default(),
            discarding: Set::default(),
        }
    }

    /// Runs what the strategy proposes for these obligations.
    pub fn follow(&mut self, strategy: &dyn Strategy, own: &[ObligationId], effort: Effort, docket: &dyn Docket) {
        let (binds, by) = (self.binds.clone(), strategy.name());
        let is_open = |obligation| docket.is_open(obligation);
        let question = Question { binds: &binds, obligations: own, is_open: &is_open, portion: effort.portion };
        binds.allowance.set(effort.all_steps);
        let is_wanted = !self.is_exhaustive && docket.has_work();
        let Some(mut proposal) = is_wanted.then(|| strategy.propose(question)).flatten() else { return };
        if proposal.is_complete {
            binds.allowance.set(effort.all_steps.max(effort.deep_steps));
            self.is_exhaustive = proposal.scripts.all(|script| self.exhaust(script, by, docket));
            return;
        }
        while !self.is_deterministic
            && binds.can_go_on()
            && docket.has_work()
            && let Some(script) = proposal.scripts.next()
        {
            let hash = self.tried.hasher().hash_one((&script.inputs, &script.cells));
            if !self.tried.contains(&hash) {
                let run = self.attempt(&script, effort.steps, by, docket);
                self.tried.extend((!run.chose).then_some(hash));
                self.postpone(script, by, &run);
            }
        }
    }

    /// Tests a scenario, whose last input is a sequence of calls. Most random calls break a precondition, so a
    /// sequence that has led to a new state is extended a little at a time.
    pub fn wander(&mut self, effort: Effort, by: &'static str, docket: &dyn Docket) {
        self.binds.allowance.set(effort.all_steps);
        let (mut passed, mut random) = (Vec::<Script>::new(), fastrand::Rng::with_seed(self.binds.supply.seed));
        while self.binds.can_go_on() && docket.has_work() {
            let Some(mut script) = self.binds.draw(None) else { continue };
            let recent = &passed[if random.bool() { passed.len().saturating_sub(RECENT) } else { 0 }..];
            if let Some(earlier) = random.choice(recent).filter(|_| script.cells.is_empty() && random.u8(..8) > 0) {
                script = extended(earlier, &script, random.usize(1..4)).unwrap_or(script);
            }
            if let Outcome::Finished(variables) = self.attempt(&script, effort.steps, by, docket).outcome {
                let state = variables.iter().skip(script.inputs.len()).map(|(_, value)| value);
                let state = Vec::from_iter(state.filter(|value| matches!(value, Value::Record(_) | Value::Heap(_))));
                passed.extend(self.tried.insert(self.tried.hasher().hash_one(state)).then_some(script));
            }
        }
    }

    /// Gives the runs that were cut off more steps.
    pub fn resume(&mut self, effort: Effort, docket: &dyn Docket) {
        self.binds.allowance.set(effort.deep_steps);
        let broken = self.broken.len();
        for _ in 0..self.unfinished.len() {
            let steps = self.binds.allowance.get() / if self.is_deterministic { 1 } else { 2 };
            let Some((script, by)) = self.unfinished.pop_front() else { break };
            if steps > effort.steps && self.broken.len() == broken && !self.is_exhaustive && docket.has_work() {
                let run = self.attempt(&script, steps, by, docket);
                self.postpone(script, by, &run);
            } else {
                self.unfinished.push_back((script, by));
            }
        }
    }

    fn postpone(&mut self, script: Script, by: &'static str, run: &Run) {
        if matches!(run.outcome, Outcome::Cut(Cutoff::Steps)) && self.unfinished.len() < MOST_UNFINISHED {
            self.unfinished.push_back((script, by));
        }
    }

    /// Makes every run on these inputs, and says whether each has come to its end.
    fn exhaust(&mut self, script: Script, by: &'static str, docket: &dyn Docket) -> bool {
        script.for_every_pick(|script| {
            (self.binds.can_go_on() && docket.has_work()).then_some(())?;
            let run = self.attempt(script, self.binds.allowance.get(), by, docket);
            run.widths.filter(|_| !matches!(run.outcome, Outcome::Cut(_)))
        })
    }

    fn attempt(&mut self, script: &Script, steps: u64, by: &'static str, docket: &dyn Docket) -> Run {
        let run = self.run(script, Limits { steps, deadline: self.binds.deadline() });
        self.binds.spend(RUN_COST + run.steps);
        self.is_deterministic = script.inputs.is_empty() && !run.chose;
        self.is_exhaustive |= self.is_deterministic && !matches!(run.outcome, Outcome::Cut(_));
        self.has_entered |= !run.refused;
        match &run.outcome {
            Outcome::Finished(_) => self.passed += 1,
            Outcome::Failed(failure) => {
                self.broken.insert(failure.obligation());
                docket.fail(failure.clone(), by);
            }
            Outcome::Discarded(span) => self.discarding.extend([*span]),
            Outcome::Cut(_) => {}
        }
        run
    }

    fn run(&self, script: &Script, limits: Limits) -> Run {
        let machine = &self.binds.machine;
        let Some(seed) = script.seed else { return script.run(machine, self.binds.supply.datatypes, limits) };
        let generator = &mut *self.binds.generator.borrow_mut();
        generator.random.seed(seed);
        // A choice often decides whether a loop goes on, so runs differ in how seldom they change their mind.
        let patience = 1 << generator.random.choice([0, 0, 1, 3, 6, 20]).unwrap_or(0);
        let mut last: Map<Type, Value> = Map::default();
        let mut choose = |var: &Var| match last.get(var.ty()) {
            Some(value) if generator.random.u32(..patience) != 0 => value.clone(),
            _ => {
                let value = generator.value(var.ty()).expect("a variable's type has a value");
                last.insert(var.ty().clone(), value.clone());
                value
            }
        };
        machine.run_on_heap(&script.inputs, &script.cells, &mut choose, limits)
    }
}

/// The scenario with the first calls of another after its own.
fn extended(earlier: &Script, more: &Script, count: usize) -> Option<Script> {
    let mut script = earlier.clone();
    let calls = script.inputs.last_mut().filter(|calls| calls.parts().len() < MOST_CALLS)?;
    let added = Some(more.inputs.last()?.parts()).filter(|added| !added.is_empty())?.iter().take(count);
    *calls = Value::collection(&calls.ty(), calls.parts().iter().chain(added).cloned().collect())?;
    Some(script)
}
