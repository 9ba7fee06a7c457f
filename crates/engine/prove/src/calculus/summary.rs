//! What a procedure's own text says of its result.

use verif_ir::{ProcedureId, Term};

use super::Evaluator;
use super::statements::{Executor, Loops};
use crate::Context;

/// One way to return. Its terms are over the inputs, the globals at entry, and new variables for what is not known.
pub struct Summary {
    /// The branches that lead there.
    pub condition: Term,
    pub result: Option<Term>,
    pub globals: Vec<Term>,
}

pub fn summarise(context: &Context, id: ProcedureId) -> Vec<Summary> {
    let mut evaluator = Evaluator::new(context, id, &[]);
    let exits = Executor::new(&mut evaluator, id, Loops::Cut).procedure();
    let (program, result) = (context.program, context.program[id].interface.result.as_ref());
    let summaries = exits.into_iter().map(|state| Summary {
        condition: state.decisions(),
        result: result.and_then(|var| state.values.get(var)).cloned(),
        globals: program.globals.iter().filter_map(|global| state.values.get(&global.var)).cloned().collect(),
    });
    summaries.collect()
}
