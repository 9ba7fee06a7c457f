//! A program as Boogie: a function for each procedure that terms call, and a procedure for each body.

mod evaluation;
mod expression;
mod frame;
mod function;
mod names;
mod procedure;
mod support;
mod theory;

use verif_ir::{Subject, Trust};

use crate::label::Labels;
use expression::Expressions;

pub(crate) fn write(labels: Labels) -> Result<String, String> {
    let program = match &labels.module.subject {
        Subject::Program(program) => program,
        Subject::Horn(_) => return Err("Horn clauses are not a program; use `export --to horn`".into()),
        Subject::Unmodelled(what) => return Err(crate::unmodelled(what)),
    };
    if let Some(what) = support::lacks(program) {
        return Err(refusal(what));
    }
    let expressions = &mut Expressions::new(program);
    expressions.defined = function::defined_outright(program);
    for global in &program.globals {
        let name = expressions.variable(&global.var);
        expressions.scope.insert(global.old.clone(), format!("old({name})"));
    }
    let heap = program.heap().map(|heap| expressions.variable(&heap.var));
    let mut declarations = Vec::new();
    for global in &program.globals {
        let typing = evaluation::known(expressions, global.typing.conjuncts());
        let typing = typing.iter().map(|fact| format!("({fact})")).collect();
        declarations
            .push(format!("var {};\n", procedure::constrained(expressions, &global.var, heap.as_deref(), typing)));
    }
    let global_scope = (expressions.variables.clone(), expressions.scope.clone());
    for id in program.ids() {
        let procedure = &program[id];
        (expressions.variables, expressions.scope) = global_scope.clone();
        if !procedure.is_effectful() {
            declarations.push(function::declaration(expressions, id));
        }
        if procedure.is_effectful() || procedure.interface.trust == Trust::Verified {
            declarations.push(procedure::declaration(expressions, labels, id));
        }
    }
    match &expressions.theory.unsupported {
        Some(what) => Err(refusal(what)),
        None => Ok([declarations, expressions.theory.prelude()].concat().join("\n")),
    }
}

fn refusal(what: &str) -> String {
    format!("cannot export this file to Boogie, as the export has no form for {what}")
}

/// Boogie has no quantifier over no variables.
fn for_all(binders: &[String], triggers: &str, body: &str) -> String {
    if binders.is_empty() { body.into() } else { format!("(forall {} :: {triggers} {body})", binders.join(", ")) }
}
