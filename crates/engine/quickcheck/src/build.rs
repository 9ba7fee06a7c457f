//! Builds the arguments of a procedure from its inputs' shapes. A [`Source`] makes every decision.

use verif_eval::Machine;
use verif_ir::{FunctionBody, Name, Shape, Type, Value};

use crate::Script;
use crate::domain::{accepts, contains};
use crate::sources::Odometer;

/// How deep recursive shapes are unfolded before only their ways out are taken.
const SOFT_DEPTH: usize = 3;
const MOST_DEPTH: usize = 12;

/// The values that one set of arguments may take to build, rejected ones included.
const FUEL: usize = 2_000;

/// The field that stands for all those that an open record's type does not name.
const HIDDEN_FIELD: &str = "hidden";

/// Where the decisions come from.
pub(crate) trait Source {
    /// One of `count` alternatives, of which there are no others.
    fn pick(&mut self, count: usize) -> usize;

    /// A value of a type that has no parts to be built.
    fn scalar(&mut self, ty: &Type) -> Option<Value>;

    fn length(&mut self, depth: usize) -> usize;

    /// May sort a sequence, or make its integers a permutation of its indices, as preconditions often ask.
    fn arrange(&mut self, _items: &mut [Value]) {}

    /// How often to try for a value that a predicate accepts.
    fn attempts(&self) -> usize;

    /// Notes that the values which can be built are not all that there are.
    fn leave_out(&mut self) {}
}

pub(crate) fn arguments(machine: &Machine, source: &mut dyn Source) -> Option<Script> {
    let procedure = machine.procedure();
    let shapes = Vec::from_iter((0..procedure.inputs.len()).map(|n| procedure.shape(n)));
    let mut builder = Builder { machine, source, cells: Vec::new(), targets: Vec::new(), fuel: FUEL };
    let build = |(shape, var): (_, &verif_ir::Var)| builder.value(shape, 0)?.coerced(var.ty());
    let inputs = shapes.iter().zip(&procedure.inputs).map(build).collect::<Option<_>>()?;
    Some(Script { inputs, cells: builder.cells, ..Script::default() }.with_heap())
}

/// One of the simplest values for the n-th input. The cells that it needs are added to `cells`.
pub(crate) fn simplest(machine: &Machine, n: usize, cells: &mut Vec<Value>) -> Option<Value> {
    let (procedure, mut odometer) = (machine.procedure(), Odometer::new(4));
    for _ in 0..FUEL {
        let targets = vec![Shape::Union(Vec::new()); cells.len()];
        let mut builder = Builder { machine, source: &mut odometer, cells: cells.clone(), targets, fuel: FUEL };
        if let Some(value) = builder.value(&procedure.shape(n), 0) {
            *cells = builder.cells;
            return value.coerced(procedure.inputs[n].ty());
        }
        odometer.advance().then_some(())?;
    }
    None
}

struct Builder<'a> {
    machine: &'a Machine<'a>,
    source: &'a mut dyn Source,
    cells: Vec<Value>,
    /// The shape of each cell. Only references to the same shape may alias.
    targets: Vec<Shape>,
    fuel: usize,
}

impl Builder<'_> {
    /// The parts of the value are boxed.
    fn value(&mut self, shape: &Shape, depth: usize) -> Option<Value> {
        if self.fuel == 0 || depth > MOST_DEPTH {
            self.source.leave_out();
            return None;
        }
        self.fuel -= 1;
        Some(match shape {
            Shape::Of(ty) => return self.of_type(ty, depth),
            Shape::Parameter => self.source.scalar(&Type::Int)?,
            Shape::Null => Value::Null,
            Shape::Constant(_) | Shape::AtLeast(_) | Shape::Set(_) | Shape::Map(..) | Shape::NonEmpty(_) => {
                self.source.leave_out();
                return None;
            }
            Shape::Seq(element) => {
                let length = if depth > SOFT_DEPTH { 0 } else { self.source.length(depth) };
                self.source.leave_out();
                let mut items: Vec<Value> =
                    (0..length).map(|_| self.value(element, depth + 1)).collect::<Option<_>>()?;
                let drawn = items.clone();
                self.source.arrange(&mut items);
                if items != drawn && !items.iter().all(|item| contains(self.machine, element, item, &self.cells)) {
                    items = drawn;
                }
                Value::seq(Type::Any, items.iter().map(Value::boxed))
            }
            Shape::Record { fields, is_open } => return self.record(fields, *is_open, depth),
            Shape::Ref(target) => {
                self.source.leave_out();
                let known = Vec::from_iter((0..self.cells.len()).filter(|&cell| self.targets[cell] == **target));
                if !known.is_empty() && self.source.pick(2) == 1 {
                    return Some(Value::Ref(known[self.source.pick(known.len())]));
                }
                let content = self.value(target, depth)?;
                self.cells.push(content.boxed());
                self.targets.push(Shape::clone(target));
                Value::Ref(self.cells.len() - 1)
            }
            Shape::Function { signature, result, .. } => {
                self.source.leave_out();
                Value::function(*signature, FunctionBody::Constant(self.value(result, depth + 1)?.boxed()))
            }
            Shape::Union(shapes) => {
                let mut shapes = Vec::from_iter(shapes);
                if depth > SOFT_DEPTH {
                    self.source.leave_out();
                    let least = shapes.iter().map(|shape| self.height(shape, SOFT_DEPTH)).min()?;
                    shapes.retain(|shape| self.height(shape, SOFT_DEPTH) == least);
                }
                let chosen = *shapes.get(self.source.pick(shapes.len().max(1)))?;
                return self.value(chosen, depth);
            }
            Shape::Where(shape, predicate) => (0..self.source.attempts()).find_map(|_| {
                let value = self.value(shape, depth)?;
                let verdict = accepts(self.machine, *predicate, &value, &self.cells);
                verdict.is_none().then(|| self.source.leave_out());
                verdict?.then_some(value)
            })?,
            Shape::Named(index) => return self.value(&self.machine.shapes()[*index], depth),
        })
    }

    fn of_type(&mut self, ty: &Type, depth: usize) -> Option<Value> {
        let of = |ty: &Type| Shape::Of(ty.clone());
        let shape = match ty {
            Type::Seq(element) => Shape::Seq(Box::new(of(element))),
            Type::Record(fields) => Shape::Record {
                fields: fields.iter().map(|(name, ty)| (name.clone(), of(ty))).collect(),
                is_open: false,
            },
            Type::Any => {
                self.source.leave_out();
                Shape::Union(vec![Shape::Null, of(&Type::Bool), of(&Type::Int), of(&Type::seq(Type::Int))])
            }
            Type::Ref => Shape::Ref(Box::new(of(&Type::Int))),
            Type::Heap => {
                self.source.leave_out();
                return Some(Value::Heap(Default::default()));
            }
            Type::Function | Type::Set(_) | Type::Map(_) | Type::Char | Type::Quote => {
                self.source.leave_out();
                return None;
            }
            Type::Bool | Type::Int | Type::Real | Type::Array(_) | Type::Data(_) | Type::Byte => {
                return self.source.scalar(ty);
            }
        };
        self.value(&shape, depth)
    }

    fn record(&mut self, fields: &[(Name, Shape)], is_open: bool, depth: usize) -> Option<Value> {
        let field = |(name, shape): &(Name, Shape)| Some((name.clone(), self.value(shape, depth + 1)?.boxed()));
        let mut values: Vec<(Name, Value)> = fields.iter().map(field).collect::<Option<_>>()?;
        if is_open {
            self.source.leave_out();
            if fields.iter().all(|(name, _)| **name != *HIDDEN_FIELD) && self.source.pick(2) == 1 {
                values.push((HIDDEN_FIELD.into(), self.source.scalar(&Type::Int)?.boxed()));
                values.sort();
            }
        }
        Some(Value::record(values.iter().map(|(name, _)| name.clone()).collect(), values.into_iter().map(|f| f.1)))
    }

    /// How many records deep the shallowest value is, looking through at most `names` named shapes.
    fn height(&self, shape: &Shape, names: usize) -> usize {
        match shape {
            Shape::Record { fields, .. } => 1 + fields.iter().map(|f| self.height(&f.1, names)).max().unwrap_or(0),
            Shape::Ref(inner) | Shape::Where(inner, _) | Shape::Function { result: inner, .. } => {
                self.height(inner, names)
            }
            Shape::Union(shapes) => shapes.iter().map(|shape| self.height(shape, names)).min().unwrap_or(MOST_DEPTH),
            Shape::Named(_) if names == 0 => MOST_DEPTH,
            Shape::Named(index) => self.height(&self.machine.shapes()[*index], names - 1),
            _ => 0,
        }
    }
}
