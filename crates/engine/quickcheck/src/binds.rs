//! The inputs of one procedure, and the ways to make values for them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use verif_eval::Machine;
use verif_ir::{Deadline, Duty, Op, ProcedureId, Shape, Term, Type, Value, Var};

use crate::build::Builder;
use crate::domain::Domain;
use crate::every::{every, product};
use crate::extent::Extent;
use crate::repair::{self, Root};
use crate::sources::Odometer;
use crate::{Generator, Script, Supply};

/// The attempts on a value to stand in for one that no caller could pass.
const STAND_IN_ATTEMPTS: usize = 50;

/// The variables that a strategy finds values for. A copy shares the source of chance and the allowance.
#[derive(Clone)]
pub struct Binds<'a> {
    pub(crate) supply: &'a Supply<'a>,
    pub(crate) machine: Machine<'a>,
    pub(crate) generator: Rc<RefCell<Generator<'a>>>,
    seeds: Rc<RefCell<fastrand::Rng>>,
    /// The steps left for making and running values.
    pub(crate) allowance: Rc<Cell<u64>>,
    shapes: Rc<[Shape]>,
    /// The inputs before these, with their values.
    given: Script,
    /// One past the last of these among the inputs.
    end: usize,
    /// What values should meet to be of use.
    conditions: Vec<Term>,
}

impl<'a> Binds<'a> {
    /// All the inputs of a procedure. Values are sometimes near the constants of `text`.
    pub fn new(supply: &'a Supply<'a>, id: ProcedureId, text: Vec<&Term>) -> Self {
        let (machine, seeds) = (supply.machine.at(id), fastrand::Rng::with_seed(supply.seed));
        let procedure = machine.procedure();
        Binds {
            supply,
            machine,
            generator: Rc::new(Generator::new(supply.datatypes, text, seeds.clone()).into()),
            seeds: Rc::new(seeds.into()),
            allowance: Rc::new(u64::MAX.into()),
            shapes: (0..procedure.inputs.len()).map(|n| procedure.shape(n)).collect(),
            given: Script::default(),
            end: procedure.inputs.len(),
            conditions: procedure.interface.contract.requires.clone(),
        }
    }

    pub(crate) fn first(&self, count: usize) -> Self {
        Binds { end: count, ..self.clone() }
    }

    /// The inputs after those that are given, which should make `goal` true.
    pub(crate) fn after(&self, given: Script, goal: &Term) -> Self {
        Binds { given, end: self.shapes.len(), conditions: vec![goal.clone()], ..self.clone() }
    }

    /// The evaluator, which stands at the procedure. It also gives the named shapes.
    pub fn machine(&self) -> &Machine<'a> {
        &self.machine
    }

    pub fn deadline(&self) -> Deadline {
        self.supply.deadline
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Var, &Shape)> {
        self.machine.procedure().inputs.iter().zip(&self.shapes[..self.end]).skip(self.given.inputs.len())
    }

    /// The value as one for the n-th of these inputs, if a caller could pass it.
    pub fn admit(&self, n: usize, value: &Value) -> Option<Value> {
        let (var, shape) = self.iter().nth(n)?;
        Domain::new(&self.machine, &[]).contains(shape, value)?.then(|| value.coerced(var.ty()))?
    }

    /// Whether there is work left to spend. A strategy's values must end once there is none.
    pub fn can_go_on(&self) -> bool {
        self.allowance.get() > 0 && self.supply.deadline.check().is_ok()
    }

    pub(crate) fn spend(&self, steps: u64) {
        self.allowance.set(self.allowance.get().saturating_sub(steps));
    }

    /// Random values, repaired to meet `goal`, or else the precondition. The repair may have failed.
    pub fn draw(&self, goal: Option<&Term>) -> Option<Script> {
        self.generator.borrow_mut().random.seed(self.seeds.borrow_mut().u64(..));
        let script = self.build(None, &[], goal)?;
        Some(Script { seed: Some(self.generator.borrow().random.get_seed()), ..script })
    }

    /// The first `most` combinations of the simplest values.
    pub fn simplest(&self, most: usize) -> impl Iterator<Item = Script> + use<'a> {
        self.simplest_beside(Vec::new(), most)
    }

    /// About `most` combinations of values from one list for each input, unless all the lists are empty. Each value
    /// is in some combination. An input whose list is empty takes the simplest values.
    pub fn combined(&self, lists: Vec<Vec<Value>>, most: usize) -> Option<impl Iterator<Item = Script> + use<'a>> {
        let longest = lists.iter().map(Vec::len).max().filter(|longest| *longest > 0)?;
        let all = lists.iter().fold(1usize, |count, list| count.saturating_mul(list.len().max(1)));
        let (binds, count) = (self.clone(), all.min(most.max(longest)));
        Some((0..count).flat_map(move |number| {
            let mut rest = number;
            let chosen = lists.iter().enumerate().map(|(n, list)| {
                let place = if count == all { rest } else { number + n * (number / longest) };
                rest /= list.len().max(1);
                list.get(place % list.len().max(1)).cloned()
            });
            binds.simplest_beside(chosen.collect(), most.div_ceil(count).max(1))
        }))
    }

    fn simplest_beside(&self, chosen: Vec<Option<Value>>, most: usize) -> impl Iterator<Item = Script> + use<'a> {
        let (binds, mut odometer, mut is_over) = (self.clone(), Odometer::default(), false);
        let next = move || {
            while !is_over && binds.can_go_on() {
                binds.generator.borrow_mut().random.seed(0);
                let (script, is_new) = (binds.build(Some(&mut odometer), &chosen, None), odometer.is_new());
                is_over = !odometer.advance();
                if is_new {
                    return Some(script);
                }
            }
            None
        };
        std::iter::from_fn(next).take(most).flatten()
    }

    /// Every combination of values that could meet the precondition, unless there are over `most`.
    pub fn every(&self, most: usize) -> Option<impl Iterator<Item = Script> + use<>> {
        let procedure = self.machine.procedure();
        let is_own_check = |term: &Term| match term.as_app() {
            Some((Op::Check(duty), _)) => matches!(duty, Duty::Prove(_)),
            Some((Op::Call(call), _)) => matches!(call.precondition, Duty::Prove(_)),
            _ => false,
        };
        // An obligation within the precondition must also hold for the values that do not meet that.
        let is_checked = self.conditions == procedure.interface.contract.requires
            && self.conditions.iter().any(|condition| condition.any(is_own_check));
        let mut lists = Vec::new();
        for (var, shape) in self.iter() {
            let known = procedure.inputs.iter().cloned().zip(self.given.inputs.iter().cloned()).collect();
            let extent = Extent::of(&self.machine, if is_checked { &[] } else { &self.conditions }, var, known);
            let values = every(self.supply, shape, &extent, most)?;
            lists.push(values.iter().map(|value| value.coerced(var.ty())).collect::<Option<Rc<[_]>>>()?);
        }
        let given = self.given.clone();
        Some(
            product(lists, most)?
                .map(move |own| Script { inputs: [&given.inputs[..], &own].concat(), ..given.clone() }),
        )
    }

    /// The script with a simple value for each input that no caller could pass. A solver leaves such values where they
    /// did not matter to it.
    pub fn mended(&self, Script { mut inputs, mut cells, .. }: Script) -> Option<Script> {
        let (declared, generator) = (&self.machine.procedure().interface.shapes, &mut self.generator.borrow_mut());
        for ((var, _), (shape, input)) in self.iter().zip(declared.iter().zip(&mut inputs)) {
            if Domain::new(&self.machine, &cells).contains(shape, input) != Some(true) {
                let mut odometer = Odometer::default();
                (*input, cells) = (0..STAND_IN_ATTEMPTS).find_map(|_| {
                    let mut builder = Builder::new(self.supply, generator, Some(&mut odometer), cells.clone());
                    let built = builder.input(shape, var.ty()).filter(|value| builder.contains(shape, value));
                    let built = built.map(|value| (value, builder.cells));
                    odometer.advance();
                    built
                })?;
            }
        }
        Some(Script::new(inputs, cells))
    }

    fn build(&self, odometer: Option<&mut Odometer>, chosen: &[Option<Value>], goal: Option<&Term>) -> Option<Script> {
        let generator = &mut self.generator.borrow_mut();
        let mut builder = Builder::new(self.supply, generator, odometer, self.given.cells.clone());
        let inputs = self.inputs(&mut builder, chosen, goal);
        let mut domain = Domain::new(&self.machine, &builder.cells);
        let inputs = inputs.filter(|inputs| !builder.is_doubtful || domain.is_passable(inputs));
        self.spend(1 + builder.work + domain.work);
        Some(Script::new(inputs?, builder.cells))
    }

    fn inputs(&self, builder: &mut Builder, chosen: &[Option<Value>], goal: Option<&Term>) -> Option<Vec<Value>> {
        let procedure = self.machine.procedure();
        let given = procedure.inputs.iter().zip(&self.given.inputs);
        let mut roots = Vec::from_iter(given.map(|(var, value)| Root { var, shape: None, value: value.clone() }));
        for (n, (var, shape)) in self.iter().enumerate() {
            roots.push(match chosen.get(n).cloned().flatten() {
                Some(value) => Root { var, shape: None, value },
                None => Root { var, shape: Some(shape), value: builder.input(shape, var.ty())? },
            });
        }
        // What a type says of the objects that a value reaches may be more than its shape does.
        let has_objects = !builder.cells.is_empty() || roots.iter().any(|root| *root.var.ty() == Type::Heap);
        let types =
            procedure.interface.contract.input_types.iter().filter(|_| has_objects && self.end == self.shapes.len());
        let formulas = Vec::from_iter(types.chain(goal.map_or(&self.conditions[..], std::slice::from_ref)));
        if !formulas.is_empty() {
            repair::inputs(builder, &mut roots, &formulas, goal.is_some());
        }
        Some(roots.into_iter().map(|root| root.value).collect())
    }
}
