//! Which values a shape has.

use verif_eval::{Limits, Machine};
use verif_ir::{Deadline, FunctionBody, ProcedureId, Set, Shape, Value};

/// The steps allowed to a type's predicate.
const PREDICATE_STEPS: u64 = 100_000;

/// Whether a predicate accepts a value, if a run can tell.
pub(crate) fn accepts(machine: &Machine, predicate: ProcedureId, value: &Value, cells: &[Value]) -> Option<bool> {
    let machine = machine.at(predicate);
    let inputs = &machine.procedure().inputs;
    let value = value.coerced(inputs[0].ty())?;
    let args = Vec::from_iter([value].into_iter().chain(inputs.get(1).map(|_| Value::Heap(cells.to_vec().into()))));
    let limits = Limits { steps: PREDICATE_STEPS, deadline: Deadline::NEVER };
    machine.run(&args, &mut |_| Value::Null, limits).result?.as_bool()
}

/// Whether a caller could pass this as the n-th argument of the machine's procedure.
pub(crate) fn is_passable(machine: &Machine, n: usize, arg: &Value, cells: &[Value]) -> bool {
    machine.procedure().interface.shapes.get(n).is_none_or(|shape| contains(machine, shape, arg, cells))
}

pub(crate) fn contains(machine: &Machine, shape: &Shape, value: &Value, cells: &[Value]) -> bool {
    Domain { machine, cells, assumed: Set::default() }.contains(shape, value)
}

struct Domain<'a> {
    machine: &'a Machine<'a>,
    cells: &'a [Value],
    /// The cells that are being looked at. On a cycle they are taken to fit.
    assumed: Set<(usize, &'a Shape)>,
}

impl<'a> Domain<'a> {
    fn contains(&mut self, shape: &'a Shape, value: &Value) -> bool {
        match (shape, value.content()) {
            (Shape::Of(ty), _) => value.coerced(ty).is_some(),
            (Shape::Parameter, content) => content.as_int().is_some(),
            (Shape::Null, Value::Null) => true,
            (Shape::Seq(element), Value::Seq(seq)) => seq.items.iter().all(|item| self.contains(element, item)),
            (Shape::Record { fields, is_open }, Value::Record(record)) => {
                (*is_open || fields.len() == record.names.len())
                    && fields.iter().all(|(name, shape)| record.get(name).is_some_and(|v| self.contains(shape, v)))
            }
            (Shape::Ref(target), &Value::Ref(cell)) => {
                if !self.assumed.insert((cell, target)) {
                    return true;
                }
                let fits = self.cells.get(cell).is_some_and(|content| self.contains(target, content));
                self.assumed.pop();
                fits
            }
            (Shape::Function { signature, result, .. }, Value::Function(function)) => {
                function.signature == *signature
                    && matches!(&function.body, FunctionBody::Constant(value) if self.contains(result, value))
            }
            (Shape::Union(shapes), _) => shapes.iter().any(|shape| self.contains(shape, value)),
            (Shape::Where(shape, predicate), _) => {
                self.contains(shape, value) && accepts(self.machine, *predicate, value, self.cells) == Some(true)
            }
            (Shape::Named(index), _) => self.contains(&self.machine.shapes()[*index], value),
            _ => false,
        }
    }
}
