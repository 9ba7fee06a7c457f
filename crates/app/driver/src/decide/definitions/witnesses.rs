//! Existences, by terms that are witnesses for all given inputs, or by a proof that nothing fits some.

use verif_ir::{Existence, ObligationId, Op, ProcedureId, Recursion, Set, Term};
use verif_prove::{Finding, Prover, find_unwitnessed, find_witness, has_obvious_witness};
use verif_smt::Halt;

use super::existences::Existences;
use super::outline::Outline;
use crate::Status;
use crate::decide::Task;
use crate::options::{DIRECT, PROVER};

/// How many of the given inputs for which tests found no witness are put to the solver.
const MOST_DOUBTS: usize = 3;

/// For each procedure, whether what is proved so far shows that every call that meets its precondition returns.
fn safety(task: &Task, outline: &Outline) -> Vec<bool> {
    let (program, graph, report) = (outline.program, &outline.context.graph, task.ledger.report());
    let is_proved = |id: ObligationId| matches!(report.obligations[id.0].status, Status::Proved { .. });
    let endless = program.terminations.iter().filter(|claim| !is_proved(claim.obligation));
    let endless = Set::from_iter(endless.map(|claim| match claim.site {
        Recursion::Call { caller: id, .. } | Recursion::Loop(id, _) => id,
    }));
    let is_sound = |id: ProcedureId| {
        let invokes = |term: &&Term| term.any(|part| matches!(part.as_app(), Some((Op::Invoke, _))));
        let procedure = &program[id];
        !endless.contains(&id)
            && procedure.obligations().into_iter().all(is_proved)
            && procedure.loops().is_empty()
            && !procedure.terms().iter().any(invokes)
    };
    let mut is_safe = vec![true; program.procedures.len()];
    for group in graph.groups() {
        let all = group.iter().all(|&id| graph.callees(id).iter().all(|callee| is_safe[callee.0]) && is_sound(id));
        group.iter().for_each(|id| is_safe[id.0] = all);
    }
    is_safe
}

/// The open existences, unless there is none.
fn open(task: &Task, outline: &Outline) -> Option<Vec<Existence>> {
    let open = outline.program.existences.iter().copied().filter(|existence| task.is_open(existence.obligation));
    Some(Vec::from_iter(open)).filter(|open| !open.is_empty())
}

pub(super) fn prove_directly(task: &Task, outline: &Outline) {
    let Some(open) = open(task, outline) else { return };
    let is_safe = safety(task, outline);
    for existence in open.iter().take_while(|_| task.deadline.check().is_ok()) {
        if has_obvious_witness(outline.context, existence, &|id| is_safe[id.0]) {
            task.prove(existence.obligation, DIRECT);
        }
    }
}

pub(super) fn decide(task: &Task, outline: &Outline, prover: &mut Prover, tests: &Existences) -> Result<(), Halt> {
    let Some(open) = open(task, outline) else { return Ok(()) };
    let is_safe = safety(task, outline);
    for claim in open.iter().take_while(|_| !task.is_over()) {
        let suggested = match find_unwitnessed(prover, claim, &|id| is_safe[id.0])? {
            Finding::Impossible => {
                task.prove(claim.obligation, PROVER);
                continue;
            }
            Finding::Values(given) => Some(given).filter(|given| tests.admits(claim, given)),
            Finding::Unknown => None,
        };
        let doubtful = Set::from_iter(tests.unwitnessed(claim).iter().take(MOST_DOUBTS).chain(&suggested));
        for given in doubtful.into_iter().take_while(|_| task.is_open(claim.obligation)) {
            match find_witness(prover, claim, given)? {
                Finding::Impossible => tests.refute_existence(claim, given, PROVER),
                Finding::Values(sought) => _ = tests.try_witness(claim, &[&given[..], &sought].concat(), PROVER),
                Finding::Unknown => {}
            }
        }
    }
    Ok(())
}
