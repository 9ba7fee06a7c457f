//! Makes a failing run smaller: fewer choices and parts, and values nearer to zero.

use verif_eval::{FailedRun, Limits, Machine, Outcome};
use verif_ir::{Datatypes, Deadline, IBig, Map, Value};

use crate::Script;
use crate::domain::Domain;
use crate::smaller::{Size, magnitude, replaced, replaced_at, smaller};

/// The steps that all the attempts on one failure may take.
const MOST_STEPS: u64 = 4_000_000;

/// What an attempt costs beside its steps.
const STEPS_PER_ATTEMPT: u64 = 500;

/// An attempt also costs a step for each part, up to this many: a choice that is repeated is one value.
const MOST_CHARGED: u64 = 10_000;

/// Only so many values are also tried in pairs.
const MOST_PAIRED: usize = 8;

/// Only so many values that occur twice or more are also changed everywhere at once.
const MOST_REPEATED: usize = 12;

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

fn size(slots: &Slots) -> Size {
    Size::of(slots.iter().map(|(value, count)| (value, *count)))
}

/// A run that breaks the same obligation, and is no larger.
pub fn shrink(failure: FailedRun, machine: &Machine, datatypes: &Datatypes, deadline: Deadline) -> FailedRun {
    let inputs = failure.inputs().len() + failure.cells().len();
    let mut shrinker = Shrinker {
        machine,
        datatypes,
        deadline,
        left: MOST_STEPS,
        size: size(&slots(&failure)),
        slots: slots(&failure),
        best: failure,
    };
    loop {
        let before = shrinker.size.clone();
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
        (0..inputs).for_each(|place| shrinker.simplify(place, &mut Vec::new()));
        shrinker.simplify_repeated(inputs);
        let count = shrinker.slots.len();
        let pairs = (0..count.min(MOST_PAIRED)).flat_map(|j| (0..j).map(move |i| vec![i, j]));
        for places in (0..count).map(|i| vec![i]).chain(pairs).chain([Vec::from_iter(0..count)]) {
            shrinker.approach_zero(&places);
        }
        if shrinker.size == before {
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
    size: Size,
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
        let cells = inputs.split_off(self.best.inputs().len());
        let script = Script { choices, ..Script::new(inputs, cells) };
        let limits = Limits { steps: self.left.min(2 * self.best.steps() + 1_000), deadline: self.deadline };
        let run = script.run(self.machine, self.datatypes, limits);
        self.left = self.left.saturating_sub(
            run.steps + STEPS_PER_ATTEMPT + 10 * self.slots.len() as u64 + self.size.parts.min(MOST_CHARGED),
        );
        match run.outcome {
            Outcome::Failed(failure)
                if failure.obligation() == self.best.obligation()
                    && size(&slots(&failure)) < self.size
                    && Domain::new(self.machine, &script.cells).is_passable(&script.inputs) =>
            {
                (self.slots, self.best) = (slots(&failure), failure);
                self.size = size(&self.slots);
                true
            }
            _ => false,
        }
    }

    /// Simplifies a part of a value, and then its own parts, for as long as the run still fails.
    fn simplify(&mut self, place: usize, path: &mut Vec<usize>) {
        // A set puts its elements in order again, so the path may come to lead elsewhere, or nowhere.
        let at = |slots: &Slots, path: &[usize]| {
            path.iter().try_fold(&slots[place].0, |value, &index| value.parts().get(index)).cloned()
        };
        if matches!(self.slots[place].0, Value::Int(_) | Value::Big(_) | Value::Heap(_)) {
            return;
        }
        while let Some(part) = at(&self.slots, path).filter(|_| self.left > 0)
            && self.replace_by_smaller(&part, |slots, new| {
                slots[place].0 = replaced_at(&slots[place].0, path, new).unwrap_or_else(|| slots[place].0.clone());
            })
        {}
        for index in 0..at(&self.slots, path).map_or(0, |part| part.parts().len()) {
            path.push(index);
            self.simplify(place, path);
            path.pop();
        }
    }

    /// Simplifies what the first slots have in several places, such as a key and its entry, in all of them at once.
    fn simplify_repeated(&mut self, count: usize) {
        let mut occurrences: Map<Value, usize> = Map::default();
        let mut pending = Vec::from_iter(self.slots[..count].iter().map(|(value, _)| value));
        while let Some(value) = pending.pop().map(Value::content) {
            *occurrences.entry(value.clone()).or_default() += 1;
            pending.extend(value.parts().iter().filter(|_| !matches!(value, Value::Heap(_))));
        }
        for (old, _) in occurrences.iter().filter(|(_, times)| **times > 1).take(MOST_REPEATED) {
            self.replace_by_smaller(old, |slots, new| {
                slots[..count].iter_mut().for_each(|(value, _)| *value = replaced(value, old, &new));
            });
        }
    }

    fn replace_by_smaller(&mut self, old: &Value, replace: impl Fn(&mut Slots, Value)) -> bool {
        let size = Size::of([(old, 1)]);
        let mut values = smaller(old).into_iter().filter(|new| Size::of([(new, 1)]) < size);
        values.any(|new| self.attempt(|slots| replace(slots, new)))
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
