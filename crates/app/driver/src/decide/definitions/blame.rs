//! Says, in the program's own language, what lets a countermodel through.

use verif_eval::Limits;
use verif_ir::{Notation, Trust, Value, Var};
use verif_prove::{Countermodel, Gap, blame};

use super::outline::Outline;
use crate::Blame;
use crate::decide::Task;
use crate::report::bindings;

/// The steps allowed to each run that is compared with a countermodel.
const STEPS: u64 = 200_000;

fn equations<'v>(values: impl IntoIterator<Item = &'v (Var, Value)>, notation: &dyn Notation) -> String {
    let named = bindings(&Vec::from_iter(values.into_iter().cloned()), notation);
    Vec::from_iter(named.iter().map(|(name, value)| format!("{name} = {value}"))).join(", ")
}

/// `None` where the proof knew all that a run knows, so that the countermodel only shows the solver's limits.
pub(super) fn explain(task: &Task, outline: &Outline, countermodel: &Countermodel) -> Option<Blame> {
    let (program, notation) = (outline.program, &*task.module.notation);
    let procedure = &program[countermodel.procedure];
    let inputs = Vec::from_iter(countermodel.inputs.iter().flat_map(|inputs| {
        procedure.inputs.iter().cloned().zip(inputs.args.iter().cloned()).chain(inputs.globals.iter().cloned())
    }));
    let own = |kind, span, allows: String| {
        let allows = if allows.is_empty() { "a state in which this fails".into() } else { allows };
        Some(Blame { definition: procedure.name.clone(), kind, span, allows })
    };
    match blame(program, countermodel, Limits { steps: STEPS, deadline: task.deadline }) {
        Some(Gap::Loop { span, state, .. }) => {
            let unchanged = inputs.iter().filter(|(var, _)| state.iter().all(|(changed, _)| changed != var));
            own("loop invariant", *span, equations(state.iter().chain(unchanged), notation))
        }
        Some(Gap::Call { procedure: Some(id), span, .. }) if program[*id].interface.trust == Trust::Environment => {
            own("synchronisation", *span, "another thread to change the shared variables before this".into())
        }
        Some(Gap::Call { procedure: id, span, args, result }) => {
            let callee = id.map(|id| &program[id]);
            let shown = |args: &Vec<Value>| Vec::from_iter(args.iter().map(|arg| notation.value(arg))).join(", ");
            let name = callee.map_or("the function", |callee| &callee.name);
            let call = format!("{name}({})", args.as_ref().map_or("…".into(), shown));
            let allows =
                match (result, callee.is_none_or(|callee| callee.is_effectful()) && !program.globals.is_empty()) {
                    (Some(result), false) => format!("{call} = {}", notation.value(result)),
                    (Some(result), true) => {
                        format!("{call} = {}, with any change to what it can reach", notation.value(result))
                    }
                    (None, true) => format!("{call} to make any change to what it can reach"),
                    (None, false) => format!("{call} to give a result that breaks this"),
                };
            let Some(callee) = callee else { return own("type of the function value", *span, allows) };
            let span = callee.interface.contract.ensures.first().map_or(callee.span, |clause| clause.span);
            Some(Blame { definition: callee.name.clone(), kind: "postcondition", span, allows })
        }
        None if outline.is_entry(countermodel.procedure) && countermodel.inputs.as_ref()?.globals.is_empty() => None,
        None => own("precondition", procedure.span, equations(&inputs, notation)),
    }
}
