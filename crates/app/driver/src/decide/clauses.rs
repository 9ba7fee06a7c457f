//! Decides a system of Horn clauses.

use verif_ir::Term;
use verif_ir::horn::System;
use verif_reach::{Model, Purpose, Search, Stage};
use verif_smt::{Halt, Solver};
use verif_smtlib::{Naming, Writer};

use super::Task;
use crate::{Counterexample, Inferred, Status};

pub(super) fn decide(task: &Task, system: &System, solver: &mut Solver) -> Result<(), Halt> {
    let mut search = Search::new(system, task.open(), solver, task.settings(Purpose::Certificate));
    for stage in Stage::ALL {
        while !task.is_over()
            && let Some(decisions) = search.advance(stage)?
        {
            for decision in decisions {
                match decision.failure {
                    Some(replayed) => {
                        let counterexample = Counterexample::of_derivation(&replayed, system, &*task.module.notation);
                        task.ledger.record(decision.obligation, Status::Refuted { by: decision.by, counterexample });
                    }
                    None => task.prove(decision.obligation, decision.by),
                }
            }
        }
    }
    if let Some(model) = search.model() {
        task.ledger.report().inferred = definitions(system, model);
    }
    Ok(())
}

/// The model as SMT-LIB.
fn definitions(system: &System, model: &Model) -> Vec<Inferred> {
    let mut writer = Writer::new(&system.datatypes, Naming::Readable);
    let definition = |(id, predicate): (usize, &verif_ir::horn::Predicate)| {
        writer.forget_vars();
        let (params, body) =
            (writer.sorted_vars(&predicate.params), writer.term(&Term::and(model.lemmas(id).iter().cloned())));
        let text = format!("(define-fun {} {params} Bool {body})", writer.predicate(system, id));
        Inferred { definition: predicate.name.clone(), kind: "interpretation", span: predicate.span, text }
    };
    system.predicates.iter().enumerate().map(definition).collect()
}
