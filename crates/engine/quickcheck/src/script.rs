//! All that decides a run.

use verif_eval::{Choices, Limits, Machine, Run};
use verif_ir::{Datatypes, Value, Var};

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub inputs: Vec<Value>,
    /// What the references among the inputs lead to.
    pub cells: Vec<Value>,
    pub choices: Choices,
    /// With a seed, a [`Tester`](crate::Tester) makes the choices by chance.
    pub seed: Option<u64>,
}

impl Script {
    /// An input that is a heap is given the cells.
    pub fn new(mut inputs: Vec<Value>, cells: Vec<Value>) -> Script {
        let heaps = inputs.iter_mut().filter(|input| matches!(input, Value::Heap(_)));
        heaps.for_each(|heap| *heap = Value::Heap(cells.clone().into()));
        Script { inputs, cells, ..Script::default() }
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

    /// Gives `run` the script with each combination of picks. That returns [`Run::widths`], or `None` to stop.
    /// Returns whether every combination was run.
    pub(crate) fn for_every_pick(mut self, mut run: impl FnMut(&Script) -> Option<Vec<usize>>) -> bool {
        verif_eval::for_every_pick(|places| {
            self.choices = places.iter().map(|&place| (Value::Int(place as i64), 1)).collect();
            run(&self)
        })
    }
}
