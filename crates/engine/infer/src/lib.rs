//! Finds the loop invariants and the contracts that a modular proof lacks.
//!
//! [`infer`] searches for them in a program of definitions, and [`loop_invariants`] reads them off a model of a
//! script's Horn clauses. This crate knows no language: it returns core formulas, shaped for people.

mod candidates;
mod readable;
mod samples;
mod search;
mod termination;
mod text;
mod trim;

use verif_ir::horn::Encoding;
use verif_ir::{LoopId, Procedure, Term};
use verif_reach::Model;

pub use readable::readable;
pub use search::{Goals, Inference, Request, infer};

/// What each loop needs, beside its written invariants, for a modular proof. Loops that need nothing are left out.
pub fn loop_invariants(procedure: &Procedure, encoding: &Encoding, model: &Model) -> Vec<(LoopId, Vec<Term>)> {
    let predicates: verif_ir::Map<LoopId, usize> =
        encoding.loops.iter().enumerate().filter_map(|(p, id)| Some(((*id)?, p))).collect();
    let mut result = Vec::new();
    for (inner, _) in procedure.loops() {
        let Some(&predicate) = predicates.get(&inner.id) else { continue };
        let modified = inner.modified();
        let written = readable(&inner.invariants, &modified);
        // A modular proof remembers what held before the loop of the variables that the loop leaves alone.
        let is_news =
            |formula: &Term| !written.contains(formula) && formula.vars().iter().any(|var| modified.contains(var));
        let invariants: Vec<Term> = readable(model.lemmas(predicate), &modified).into_iter().filter(is_news).collect();
        result.extend((!invariants.is_empty()).then_some((inner.id, invariants)));
    }
    result
}
