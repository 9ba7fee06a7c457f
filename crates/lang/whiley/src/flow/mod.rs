//! The rules that are checked on the typed tree: of assignment, of effects, and of the order of initialisation.

mod assigned;
pub mod cycles;
pub mod effects;

use verif_source::Diagnostic;

use crate::typed::{Body, ExprId, Program, Statement};

pub fn check(program: &mut Program, errors: &mut Vec<Diagnostic>) {
    let at_loops = program.callables.iter().flat_map(|callable| match &callable.body {
        Body::Block(body) => assigned::check(program, &callable.results, body, None, errors),
        Body::Native | Body::Clauses(_) => Vec::new(),
    });
    program.unassigned = at_loops.collect();
    effects::check(program, errors);
    cycles::check(program, errors);
}

pub fn check_script(program: &mut Program, statements: &[Statement], result: ExprId, errors: &mut Vec<Diagnostic>) {
    assigned::check(program, &[], statements, Some(result), errors);
    effects::check_script(program, statements, result, errors);
}
