//! What a call in a term checks, and what it tells.
//!
//! A contract or a definition is only ever used for a call that has been evaluated, and so has returned. That is why
//! one that cannot be met, or does not end, proves nothing about the code that does not call it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use verif_eval::Site;
use verif_ir::{Call, Duty, Op, Procedure, ProcedureId, Program, Symbol, Term, Type};

use super::evaluated::{Evaluated, Failures, Fault, Sequence};
use super::terms::{Evaluator, Values};
use super::unfolding::{BREAKS, INVOKED, folded};

/// Past so many calls written out, those within other calls are unfolded only as far as a proof goes.
const MOST_EXPANSIONS: usize = 1_000;

#[derive(Default)]
pub(crate) struct Calls<'a> {
    /// If given, a call may fail or go on for ever unless this says that its procedure does neither.
    pub is_safe: Option<&'a dyn Fn(ProcedureId) -> bool>,
    known: FxHashMap<(ProcedureId, Vec<Term>, Duty), Evaluated>,
    /// The procedures whose contract or body is being written out.
    pub(super) expanding: Vec<ProcedureId>,
    /// The predicate whose calls are taken to be true.
    pub(super) hypothesis: Option<ProcedureId>,
}

impl Calls<'_> {
    /// Whether the text that is being evaluated is no callee's.
    pub(super) fn is_outermost(&self) -> bool {
        self.expanding.is_empty()
    }
}

pub(super) fn arguments(callee: &Procedure, args: &[Term]) -> Values {
    callee.inputs.iter().cloned().zip(args.iter().cloned()).collect()
}

/// The term for a call's result. It is the same at every site.
pub(super) fn result(program: &Program, id: ProcedureId, args: &[Term]) -> Term {
    let result = program[id].interface.result.as_ref().expect("a function's result").ty().clone();
    let call = Call { procedure: id, name: program[id].name.as_str().into(), result, precondition: Duty::Assume };
    Term::app(Op::Call(Arc::new(call)), args)
}

/// Checks a callee's precondition.
pub(super) fn admit(evaluator: &mut Evaluator, id: ProcedureId, values: &Values, duty: Duty) -> Sequence {
    let mut steps = Sequence::new();
    for formula in &evaluator.context.program[id].interface.contract.requires {
        let formula = evaluator.evaluate(formula, values).foreign();
        steps.may_fail(Fault::of(duty).map(|fault| (fault, formula.breach())));
        steps.learn(formula.holds);
    }
    evaluator.claim(id, Site::Entry, values, &mut steps);
    steps
}

/// What a callee's return tells its caller.
pub(super) fn promised(evaluator: &mut Evaluator, id: ProcedureId, values: &Values) -> Term {
    let contract = &evaluator.context.program[id].interface.contract;
    let formulas = contract.result_types.iter().chain(contract.ensures.iter().map(|clause| &clause.formula));
    evaluator.established(formulas, (id, Site::Exit), values)
}

pub(super) fn call(evaluator: &mut Evaluator, id: ProcedureId, args: Vec<Term>, duty: Duty) -> Evaluated {
    let (context, calls, key) = (evaluator.context, &evaluator.calls, (id, args, duty));
    // Only the predicate's own text has calls that pass the kept arguments on.
    if calls.hypothesis == Some(id) && calls.expanding.len() == 1 {
        return Evaluated::total(Term::constant(true));
    }
    if let Some(known) = calls.known.get(&key) {
        return known.clone();
    }
    let (callee, definitions, args) = (&context.program[id], &context.definitions, &key.1);
    if let Some(literal) = definitions.literal(id, args, calls.is_outermost()) {
        return Evaluated::total(literal);
    }
    let (result, mut steps) = (result(context.program, id, args), Sequence::new());
    if calls.is_safe.is_some_and(|is_safe| !is_safe(id)) {
        steps.may_fail([(Fault::Caller, Symbol::apply(BREAKS, id.0, Type::Bool, &args[..]))]);
    }
    if calls.expanding.contains(&id) {
        // The precondition is written out only once within itself, and after that is taken to fail.
        let fault = Fault::of(duty).filter(|_| !callee.interface.contract.requires.is_empty());
        steps.may_fail(fault.map(|fault| (fault, Term::constant(true))));
        return steps.then(folded(id, args, result));
    }
    let is_crowded = calls.known.len() > MOST_EXPANSIONS && !calls.is_outermost();
    // Where some arguments are known, they may decide the result.
    let is_promising = calls.is_outermost() && args.iter().any(Term::is_ground) && !context.graph.is_recursive(id);
    evaluator.calls.expanding.push(id);
    let mut values = arguments(callee, args);
    let admitted = admit(evaluator, id, &values, duty);
    steps.may_fail(admitted.failures);
    steps.learn(admitted.passed);
    let result = match definitions.body(id) {
        Some(body) if definitions.is_inline(id) && !is_crowded => {
            evaluator.evaluate(body, &values).foreign().named(result)
        }
        Some(body)
            if is_promising
                && let Some(known) = Some(evaluator.evaluate(body, &values)).filter(|e| e.value.is_ground()) =>
        {
            known.foreign()
        }
        None if !is_crowded => Evaluated::total(result),
        _ => folded(id, args, result),
    };
    if !is_crowded {
        values.extend(callee.interface.result.clone().map(|var| (var, result.value.clone())));
        steps.learn(promised(evaluator, id, &values));
    }
    let evaluated = steps.then(result);
    evaluator.calls.expanding.pop();
    evaluator.calls.known.insert(key, evaluated.clone());
    evaluated
}

/// The call that `closure` makes on `args`, if it is a function that takes as many.
pub(super) fn call_closure(evaluator: &mut Evaluator, closure: &Term, args: &[Term]) -> Option<Evaluated> {
    let (Op::Closure(id, _), captured) = closure.as_app()? else { return None };
    let callee = &evaluator.context.program[*id];
    let fits = !callee.is_effectful() && callee.inputs.len() == captured.len() + args.len();
    fits.then(|| call(evaluator, *id, [captured, args].concat(), Duty::Assume))
}

/// Claims a lambda's own checks where it is made, for all arguments. More is known there of what it captures.
pub(super) fn foresee(evaluator: &mut Evaluator, id: ProcedureId, args: Vec<Term>) -> Failures {
    let (lambda, mut call) = (&evaluator.context.program[id], Sequence::new());
    if let Some(body) = lambda.definition().filter(|_| evaluator.calls.is_outermost()) {
        let values = arguments(lambda, &args);
        evaluator.calls.expanding.push(id);
        for formula in &lambda.interface.contract.input_types {
            call.require(evaluator.evaluate(formula, &values), None);
        }
        call.value(evaluator.evaluate(body, &values));
        evaluator.calls.expanding.pop();
    }
    call.failures
}

pub(super) fn invoke(evaluator: &mut Evaluator, operands: Vec<Term>) -> Evaluated {
    call_closure(evaluator, &operands[0], &operands[1..]).unwrap_or_else(|| {
        let mut steps = Sequence::new();
        steps.may_fail(evaluator.calls.is_safe.map(|_| (Fault::Caller, Term::constant(true))));
        steps.learn(Symbol::apply(INVOKED, 0, Type::Bool, operands.clone()));
        steps.then(Evaluated::total(Term::app(Op::Invoke, operands)))
    })
}
