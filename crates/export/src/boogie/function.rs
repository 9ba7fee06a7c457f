//! The Boogie function by which terms call a procedure that has no effects.

use verif_ir::{Duty, Op, ProcedureId, Program, Set, Term};

use super::evaluation;
use super::expression::Expressions;
use super::for_all;

/// Each unfolding of a contract or a body adds this to the prover's cost, so that a recursion stops after a few.
const WEIGHT: u32 = 12;

/// The transparent procedures that are not recursive, and of which there is nothing to tell but their value.
pub fn defined_outright(program: &Program) -> Set<ProcedureId> {
    let mut defined = Set::default();
    loop {
        let before = defined.len();
        for id in program.ids().chain(program.ids().collect::<Vec<_>>().into_iter().rev()) {
            let tells_more = |term: &Term| match term.as_app() {
                Some((Op::Call(call), _)) => !defined.contains(&call.procedure),
                Some((Op::Check(Duty::Assume), _)) => true,
                _ => false,
            };
            if !defined.contains(&id) && program[id].definition().is_some_and(|body| !body.any(tells_more)) {
                defined.insert(id);
            }
        }
        if defined.len() == before {
            return defined;
        }
    }
}

pub fn declaration(expressions: &mut Expressions, id: ProcedureId) -> String {
    let procedure = &expressions.program[id];
    let (name, contract) = (expressions.name(id).to_string(), &procedure.interface.contract);
    let Some(result) = &procedure.interface.result else { return String::new() };
    let parameters: Vec<String> = procedure.inputs.iter().map(|input| expressions.declaration(input)).collect();
    let head = format!("function {name}({}): {}", parameters.join(", "), expressions.theory.ty(result.ty()));
    if let Some(body) = procedure.definition().filter(|_| expressions.defined.contains(&id)) {
        return format!("{head} {{\n  {}\n}}\n", expressions.text(body));
    }
    let arguments: Vec<String> = procedure.inputs.iter().map(|input| expressions.variable(input)).collect();
    let (call, called) =
        (format!("{name}({})", arguments.join(", ")), format!("{name}.called({})", arguments.join(", ")));
    let outer = expressions.bind(std::slice::from_ref(result), vec![call.clone()]);
    let mut facts = expressions.theory.typing(&call, result.ty());
    if let Some(body) = procedure.definition() {
        facts.extend(evaluation::past(expressions, |evaluation| evaluation.term(body)));
        facts.push(format!("{call} == {}", expressions.operand(body)));
    }
    let ensures = contract.ensures.iter().map(|clause| &clause.formula);
    facts.extend(evaluation::known(
        expressions,
        &contract.result_types.iter().chain(ensures).cloned().collect::<Vec<_>>(),
    ));
    expressions.unbind(outer);

    let mut text = format!("{head};\nfunction {name}.called({}): bool;\n", parameters.join(", "));
    if !facts.is_empty() {
        let body = format!("{called} ==>\n  ({})", facts.join(")\n  && ("));
        text += &format!("axiom {};\n", for_all(&parameters, &format!("{{:weight {WEIGHT}}} {{{call}}}"), &body));
    }
    text
}
