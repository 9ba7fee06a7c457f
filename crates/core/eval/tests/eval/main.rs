//! The interpreter, on core programs that are built by hand.

mod binders;
mod choices;
mod threads;

use verif_eval::{Limits, Machine, Run};
use verif_ir::{Deadline, Interface, Nature, Procedure, Statement, StatementKind, Term, Value, Var};
use verif_source::{Sources, Span};

const LIMITS: Limits = Limits { steps: 1_000_000, deadline: Deadline::NEVER };

fn span() -> Span {
    Span::new(Sources::default().add_text("test", "").id, 0..0)
}

fn block(kinds: impl IntoIterator<Item = StatementKind>) -> Vec<Statement> {
    kinds.into_iter().map(|kind| Statement { span: span(), kind }).collect()
}

fn procedure(body: impl IntoIterator<Item = StatementKind>) -> Procedure {
    let (inputs, locals, interface) = Default::default();
    Procedure { name: "test".into(), span: span(), inputs, locals, body: block(body), interface }
}

fn function(inputs: &[Var], value: Term) -> Procedure {
    let result = Var::new("result", value.ty().clone());
    let interface = Interface { result: Some(result.clone()), nature: Nature::Transparent, ..Interface::default() };
    let body = [StatementKind::Assign(result.clone(), value)];
    Procedure { inputs: inputs.into(), locals: vec![result], interface, ..procedure(body) }
}

/// Each pick takes the element at the next of these places.
fn run(machine: &Machine, inputs: &[Value], places: &[i64]) -> Run {
    let mut places = places.iter();
    machine.run(inputs, &mut |_| Value::Int(*places.next().unwrap_or(&0)), LIMITS)
}

fn integers(items: impl IntoIterator<Item = i64>) -> Value {
    Value::set(verif_ir::Type::Int, items.into_iter().map(Value::Int))
}
