//! Finds where a countermodel and the real program part ways.

use verif_eval::{Limits, Machine, Site};
use verif_ir::{ProcedureId, Program, Value, Var};

use crate::{Countermodel, Gap};

/// The first gap whose values no run confirms, or else the last one.
pub fn blame<'m>(program: &Program, countermodel: &'m Countermodel, limits: Limits) -> Option<&'m Gap> {
    let machine = Machine::observable(program, countermodel.procedure);
    let mut choose = |var: &Var| program.datatypes.simplest(var.ty()).unwrap_or(Value::Null);
    let mut is_confirmed = vec![false; countermodel.gaps.len()];
    if let Some(inputs) = &countermodel.inputs {
        let mut observe = |procedure: ProcedureId, site: Site, values: &dyn Fn() -> Vec<(Var, Value)>| {
            for (gap, is_confirmed) in countermodel.gaps.iter().zip(&mut is_confirmed) {
                if let Gap::Loop { id, state, .. } = gap
                    && (procedure, site) == (countermodel.procedure, Site::Loop(*id))
                {
                    let values = values();
                    *is_confirmed |= state.iter().all(|pair| values.contains(pair));
                }
            }
        };
        machine.observe(&inputs.args, &inputs.cells, &mut choose, &mut observe, limits);
    }
    let is_wrong = |(gap, is_confirmed): &(&Gap, bool)| match gap {
        Gap::Call { procedure: Some(id), args: Some(args), result, .. } if !program[*id].is_effectful() => {
            let run = machine.at(*id).run(args, &mut choose, limits);
            !run.refused && run.result != *result
        }
        _ => !is_confirmed,
    };
    countermodel.gaps.iter().zip(is_confirmed).find(is_wrong).map(|(gap, _)| gap).or(countermodel.gaps.last())
}
