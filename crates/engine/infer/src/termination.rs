//! Which definitions an inferred formula may call.
//!
//! No run evaluates what is inferred, so nothing shows that its calls return. Unfolding a definition such as
//! `p(x) = !p(x)` would then prove anything.

use verif_ir::{IBig, Op, ProcedureId, Term, Type};
use verif_prove::Context;

/// Whether no chain of unfoldings leads from a call back to the same call.
pub(crate) fn is_callable(context: &Context, id: ProcedureId) -> bool {
    context.graph.from(id).all(|id| {
        let (procedure, graph) = (&context.program[id], &context.graph);
        let Some(definition) = procedure.definition() else { return false };
        if definition.any(|term| matches!(term.as_app(), Some((Op::Invoke, _)))) {
            return false;
        }
        if !graph.is_recursive(id) {
            return true;
        }
        let contract = &procedure.interface.contract;
        let is_mutual = graph.reached(id).iter().any(|&other| other != id && graph.reached(other).contains(&id));
        let mut calls = Vec::new();
        Term::visit(procedure.terms(), |term| {
            if let Some((Op::Call(call), args)) = term.as_app() {
                calls.extend((call.procedure == id).then(|| Vec::from_iter(args.iter().map(crate::text::unchecked))));
            }
            true
        });
        let always = |moves: &dyn Fn(&Term, &Term) -> bool| {
            procedure.inputs.iter().enumerate().any(|(n, input)| calls.iter().all(|args| moves(input, &args[n])))
        };
        let is_moving =
            [IBig::ONE, IBig::NEG_ONE].iter().any(|sign| always(&|from, to| step(from, to).as_ref() == Some(sign)))
                || always(&is_part);
        // Only a definition that ends need have a result with given properties.
        !is_mutual && is_moving && contract.ensures.is_empty() && contract.result_types.is_empty()
    })
}

/// The sign of a constant difference.
fn step(from: &Term, to: &Term) -> Option<IBig> {
    (*from.ty() == Type::Int).then(|| to.minus(from).as_int()).flatten().map(|difference| difference.signum())
}

fn is_part(whole: &Term, part: &Term) -> bool {
    fn is_within(whole: &Term, part: &Term) -> bool {
        part == whole
            || is_part(whole, part)
            || matches!(part.as_app(), Some((Op::Coerce(_), [inner])) if inner == whole)
    }
    match part.as_app() {
        Some((Op::Get(_) | Op::At, [inner, ..])) => is_within(whole, inner),
        Some((Op::Coerce(_), [inner])) => is_part(whole, inner),
        _ => false,
    }
}
