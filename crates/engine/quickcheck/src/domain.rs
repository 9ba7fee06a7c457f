//! Which values a shape has.

use verif_eval::{Limits, Machine, Outcome, some_is};
use verif_ir::{Deadline, FunctionBody, ProcedureId, Set, Shape, Type, Value};

/// The steps allowed to a type's predicate.
const PREDICATE_STEPS: u64 = 100_000;

/// What starting a run costs, in steps.
pub(crate) const RUN_COST: u64 = 40;

/// The shape of a type that has parts, in terms of those.
pub fn spelt_out(ty: &Type) -> Option<Shape> {
    let of = |ty: &Type| Box::new(Shape::Of(ty.clone()));
    Some(match ty {
        Type::Seq(element) => Shape::Seq(of(element)),
        Type::Set(element) => Shape::Set(of(element)),
        Type::Map(parts) => Shape::Map(of(&parts.0), of(&parts.1)),
        Type::Record(fields) => {
            Shape::Record { fields: fields.iter().map(|(name, ty)| (name.clone(), *of(ty))).collect(), is_open: false }
        }
        _ => return None,
    })
}

/// Each answer is `None` where no run can tell, or where the value is one that tests cannot stand for.
pub(crate) struct Domain<'d> {
    machine: &'d Machine<'d>,
    cells: &'d [Value],
    /// The cells that fit, and those that are being looked at. On a cycle they are taken to fit.
    assumed: Set<(usize, &'d Shape)>,
    /// The steps that the answers have taken.
    pub work: u64,
}

impl<'d> Domain<'d> {
    pub fn new(machine: &'d Machine<'d>, cells: &'d [Value]) -> Self {
        Domain { machine, cells, assumed: Set::default(), work: 0 }
    }

    /// Whether a caller could pass these as the first arguments of the machine's procedure.
    pub fn is_passable(&mut self, args: &[Value]) -> bool {
        let shapes = &self.machine.procedure().interface.shapes;
        shapes.iter().zip(args).all(|(shape, arg)| self.contains(shape, arg) == Some(true))
    }

    pub fn accepts(&mut self, predicate: ProcedureId, value: &Value) -> Option<bool> {
        let machine = self.machine.at(predicate);
        let inputs = &machine.procedure().inputs;
        let heap = inputs.get(1).map(|_| Value::Heap(self.cells.to_vec().into()));
        let args = Vec::from_iter([value.coerced(inputs[0].ty())?].into_iter().chain(heap));
        let limits = Limits { steps: PREDICATE_STEPS, deadline: Deadline::NEVER };
        let run = machine.run(&args, &mut |_| Value::Null, limits);
        self.work += RUN_COST + run.steps;
        let verdict = match run.outcome {
            Outcome::Failed(_) => false,
            _ => run.result?.as_bool()?,
        };
        (verdict || !run.chose).then_some(verdict)
    }

    pub fn contains(&mut self, shape: &'d Shape, value: &Value) -> Option<bool> {
        self.work += 2;
        match (shape, value.content()) {
            (Shape::Of(ty), _) => Some(value.coerced(ty).is_some()),
            (Shape::Parameter, content) => content.as_int().map(|_| true),
            (Shape::Null, Value::Null) => Some(true),
            (Shape::Constant(constant), content) => Some(content == constant || value.boxed() == constant.boxed()),
            (Shape::AtLeast(least), _) => Some(value.coerced(&Type::Int).is_some_and(|n| n >= Value::Int(*least))),
            (Shape::Seq(element), content @ Value::Seq(_)) | (Shape::Set(element), content @ Value::Set(_)) => {
                all(content.parts().iter().map(|item| self.contains(element, item)))
            }
            (Shape::Map(key, target), content @ Value::Map(_)) => {
                all(content.parts().iter().zip([key, target].iter().cycle()).map(|(v, shape)| self.contains(shape, v)))
            }
            (Shape::NonEmpty(inner), content) if !content.parts().is_empty() => self.contains(inner, value),
            (Shape::Record { fields, is_open }, Value::Record(record))
                if *is_open || fields.len() == record.names.len() =>
            {
                all(fields
                    .iter()
                    .map(|(name, shape)| record.get(name).map_or(Some(false), |v| self.contains(shape, v))))
            }
            (Shape::Ref(target), &Value::Ref(cell)) => {
                let (place, is_new) = self.assumed.insert_full((cell, target));
                let fits =
                    if is_new { self.cells.get(cell).and_then(|v| self.contains(target, v)) } else { Some(true) };
                if fits != Some(true) {
                    self.assumed.truncate(place);
                }
                fits
            }
            (Shape::Function { signature, result, .. }, Value::Function(function)) => match &function.body {
                FunctionBody::Constant(value) if function.signature == *signature => self.contains(result, value),
                _ => None,
            },
            (Shape::Union(shapes), _) => {
                some_is(true, shapes.iter().map(|shape| self.contains(shape, value)))?.as_bool()
            }
            (Shape::Where(inner, predicate), _) => {
                Some(self.contains(inner, value)? && self.accepts(*predicate, value)?)
            }
            (Shape::Named(index), _) => self.contains(&self.machine.shapes()[*index], value),
            _ => Some(false),
        }
    }
}

fn all(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    some_is(false, answers)?.as_bool()
}
