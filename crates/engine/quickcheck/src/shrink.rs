//! Makes a failing run smaller: fewer choices, and values nearer to zero.

use verif_eval::{Choices, FailedRun, Limits, Machine, Outcome, Run};
use verif_ir::{Datatypes, Deadline, IBig, Value, Var};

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
    pub choices: Choices,
}

impl Script {
    /// Once the choices are used up, each further one is the simplest value.
    pub fn run(&self, machine: &Machine, datatypes: &Datatypes, limits: Limits) -> Run {
        let mut choices = self.choices.values();
        let mut choose = |var: &Var| {
            let given = choices.next().filter(|value| value.ty() == *var.ty());
            given.or_else(|| datatypes.simplest(var.ty())).expect("a variable's type has a value")
        };
        machine.run(&self.inputs, &mut choose, limits)
    }
}

/// A script laid out flat: the inputs, and then the choices, each with its count.
type Slots = Vec<(Value, u64)>;

fn slots(failure: &FailedRun) -> Slots {
    failure
        .inputs()
        .iter()
        .map(|(_, value)| (value.clone(), 1))
        .chain(failure.choices().repeats().iter().cloned())
        .collect()
}

fn magnitude(n: &IBig) -> IBig {
    n * n.signum()
}

/// Smaller is better: the number of choices, then the size of the numbers, then the number of negative ones.
fn size(slots: &Slots) -> (u64, IBig, usize) {
    let numbers = || slots.iter().filter_map(|(value, count)| Some(value.as_int()? * count));
    (
        slots.iter().map(|(_, count)| count).sum(),
        numbers().map(|n| magnitude(&n)).sum(),
        numbers().filter(|n| *n < IBig::ZERO).count(),
    )
}

/// A run that breaks the same obligation, and is no larger.
pub fn shrink(failure: FailedRun, machine: &Machine, datatypes: &Datatypes, deadline: Deadline) -> FailedRun {
    let inputs = failure.inputs().len();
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
        let choices = changed.split_off(self.best.inputs().len()).into_iter().collect();
        let script = Script { inputs: changed.into_iter().map(|(value, _)| value).collect(), choices };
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
