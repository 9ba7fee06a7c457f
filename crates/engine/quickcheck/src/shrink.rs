//! Makes a failing run smaller: fewer choices, and values nearer to zero.

use verif_eval::{Choices, FailedRun, Limits, Machine, Outcome, Run};
use verif_ir::{Datatypes, Deadline, IBig, Value, Var};

use crate::domain::is_passable;
use crate::smaller::{measure, smaller};

/// The steps that all the attempts on one failure may take.
const MOST_STEPS: u64 = 4_000_000;

/// What an attempt costs beside its steps.
const STEPS_PER_ATTEMPT: u64 = 500;

/// Only so many values are also tried in pairs.
const MOST_PAIRED: usize = 8;

/// All that decides a run.
#[derive(Clone, Debug, Default)]
pub struct Script {
    pub inputs: Vec<Value>,
    /// What the references among the inputs lead to.
    pub cells: Vec<Value>,
    pub choices: Choices,
}

impl Script {
    /// Whether a caller could pass the inputs to the machine's procedure. Only then is a failure real.
    fn is_passable(&self, machine: &Machine) -> bool {
        self.inputs.iter().enumerate().all(|(n, input)| is_passable(machine, n, input, &self.cells))
    }

    /// The script with the simplest value for each input that no caller could pass. A solver leaves such values where
    /// they did not matter to it.
    pub fn mended(mut self, machine: &Machine) -> Option<Script> {
        for n in 0..self.inputs.len() {
            if !is_passable(machine, n, &self.inputs[n], &self.cells) {
                self.inputs[n] = crate::build::simplest(machine, n, &mut self.cells)?;
            }
        }
        Some(self.with_heap())
    }

    /// An input that is a heap must hold the script's own cells.
    pub(crate) fn with_heap(mut self) -> Script {
        let heaps = self.inputs.iter_mut().filter(|input| matches!(input, Value::Heap(_)));
        heaps.for_each(|heap| *heap = Value::Heap(self.cells.clone().into()));
        self
    }

    /// Once the choices are used up, each further one is the simplest value.
    pub fn run(&self, machine: &Machine, datatypes: &Datatypes, limits: Limits) -> Run {
        let mut choices = self.choices.values();
        let mut choose = |var: &Var| {
            let given = choices.next().filter(|value| value.ty() == *var.ty());
            given.or_else(|| datatypes.simplest(var.ty())).expect("a variable's type has a value")
        };
        machine.run_on_heap(&self.inputs, &self.cells, &mut choose, limits)
    }
}

/// A script laid out flat: the inputs, the cells, and then the choices, each with its count.
type Slots = Vec<(Value, u64)>;

fn slots(failure: &FailedRun) -> Slots {
    failure
        .inputs()
        .iter()
        .map(|(_, value)| value)
        .chain(failure.cells())
        .map(|value| (value.clone(), 1))
        .chain(failure.choices().repeats().iter().cloned())
        .collect()
}

fn magnitude(n: &IBig) -> IBig {
    n * n.signum()
}

/// Smaller is better: the number of choices and parts, then the size of the numbers, then the number of negative ones.
fn size(slots: &Slots) -> (u64, IBig, usize) {
    let (mut parts, mut total, mut negative) = (0u64, IBig::ZERO, 0);
    for (value, count) in slots {
        let mut numbers = Vec::new();
        parts = parts.saturating_add(measure(value, &mut numbers).saturating_mul(*count));
        total += numbers.iter().map(magnitude).sum::<IBig>() * count;
        negative += numbers.iter().filter(|n| **n < IBig::ZERO).count();
    }
    (parts, total, negative)
}

/// A run that breaks the same obligation, and is no larger.
pub fn shrink(failure: FailedRun, machine: &Machine, datatypes: &Datatypes, deadline: Deadline) -> FailedRun {
    let inputs = failure.inputs().len() + failure.cells().len();
    let mut shrinker =
        Shrinker { machine, datatypes, deadline, left: MOST_STEPS, slots: slots(&failure), best: failure };
    loop {
        let before = size(&shrinker.slots);
        shrinker.attempt(|slots| {
            slots.iter_mut().for_each(|(value, _)| *value = datatypes.simplest(&value.ty()).unwrap_or(value.clone()))
        });
        for i in (inputs..shrinker.slots.len()).rev() {
            let count = shrinker.slots.get(i).map_or(0, |(_, count)| *count);
            shrinker.descend(count.into(), |slots, step| {
                if let Some((_, count)) = slots.get_mut(i) {
                    *count = count.saturating_sub(step.try_into().unwrap_or(u64::MAX));
                }
            });
            shrinker.attempt(|slots| drop(slots.drain(i.min(slots.len())..(i + 2).min(slots.len()))));
        }
        (0..inputs).for_each(|place| shrinker.simplify(place));
        let count = shrinker.slots.len();
        let pairs = (0..count.min(MOST_PAIRED)).flat_map(|j| (0..j).map(move |i| vec![i, j]));
        for places in (0..count).map(|i| vec![i]).chain(pairs).chain([Vec::from_iter(0..count)]) {
            shrinker.approach_zero(&places);
        }
        if size(&shrinker.slots) == before {
            return shrinker.best;
        }
    }
}

struct Shrinker<'a> {
    machine: &'a Machine<'a>,
    datatypes: &'a Datatypes,
    deadline: Deadline,
    left: u64,
    best: FailedRun,
    slots: Slots,
}

impl Shrinker<'_> {
    /// Keeps a change if the run still fails and is smaller.
    fn attempt(&mut self, change: impl FnOnce(&mut Slots)) -> bool {
        if self.left == 0 || self.deadline.check().is_err() {
            return false;
        }
        let mut changed = self.slots.clone();
        change(&mut changed);
        if changed == self.slots {
            return false;
        }
        let choices = changed.split_off(self.best.inputs().len() + self.best.cells().len()).into_iter().collect();
        let mut inputs = Vec::from_iter(changed.into_iter().map(|(value, _)| value));
        let script = Script { cells: inputs.split_off(self.best.inputs().len()), inputs, choices }.with_heap();
        if !script.is_passable(self.machine) {
            self.left = self.left.saturating_sub(STEPS_PER_ATTEMPT);
            return false;
        }
        let limits = Limits { steps: self.left.min(2 * self.best.steps() + 1_000), deadline: self.deadline };
        let run = script.run(self.machine, self.datatypes, limits);
        self.left = self.left.saturating_sub(run.steps + STEPS_PER_ATTEMPT + 10 * self.slots.len() as u64);
        match run.outcome {
            Outcome::Failed(failure)
                if failure.obligation() == self.best.obligation() && size(&slots(&failure)) < size(&self.slots) =>
            {
                (self.slots, self.best) = (slots(&failure), failure);
                true
            }
            _ => false,
        }
    }

    /// Simplifies a value other than an integer for as long as the run still fails.
    fn simplify(&mut self, place: usize) {
        while self.left > 0
            && self.slots[place].0.as_int().is_none()
            && smaller(&self.slots[place].0).into_iter().any(|value| self.attempt(|slots| slots[place].0 = value))
        {
        }
    }

    /// Tries a change with this step, with half of it, and so on, and last with the small steps that halving skips.
    fn descend(&mut self, mut step: IBig, change: impl Fn(&mut Slots, &IBig)) {
        while self.left > 0 && step > IBig::ZERO {
            if !self.attempt(|slots| change(slots, &step)) {
                step = if step > IBig::from(16) { step / 2 } else { step - IBig::ONE };
            }
        }
    }

    /// Moves the integers at these places towards zero, all by the same step.
    fn approach_zero(&mut self, places: &[usize]) {
        let update = |slots: &mut Slots, new: &dyn Fn(IBig) -> IBig| {
            for &place in places {
                if let Some((value, _)) = slots.get_mut(place) {
                    *value = value.as_int().map_or(value.clone(), |n| new(n).into());
                }
            }
        };
        let numbers = places.iter().filter_map(|&place| self.slots.get(place)?.0.as_int());
        let largest = numbers.map(|n| magnitude(&n)).max().unwrap_or_default();
        for small in [0, 1, -1, 2].map(IBig::from).into_iter().filter(|small| magnitude(small) <= largest) {
            if self.attempt(|slots| update(slots, &|_| small.clone())) {
                return;
            }
        }
        self.attempt(|slots| update(slots, &|n| magnitude(&n)));
        self.descend(largest, |slots, step| update(slots, &|n| n.signum() * (magnitude(&n) - step).max(IBig::ZERO)));
    }
}
