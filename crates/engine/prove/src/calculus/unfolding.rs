//! The symbols that stand for calls, and what each says once a proof asks.

use rustc_hash::FxHashMap;
use verif_ir::{Duty, Op, ProcedureId, Set, Symbol, Term, Type, Var};
use verif_smt::theory::{Facts, Unfolding};

use super::calls::{admit, arguments, call_closure, promised, result};
use super::evaluated::{Evaluated, Fault, Sequence};
use super::terms::Evaluator;

/// That a call of the procedure with this index returns.
const RETURNS: &str = "returns";
/// That it returns true, and that it returns false. Apart, each has the body's quantifiers at one polarity.
const AFFIRMS: &str = "affirms";
const DENIES: &str = "denies";
/// That it fails a check or does not end.
pub(super) const BREAKS: &str = "breaks";
/// That a call of a function value returns.
pub(super) const INVOKED: &str = "invoked";

#[derive(Default)]
pub(super) struct Unfoldings {
    known: FxHashMap<Term, Option<Term>>,
    closures: Set<Term>,
    /// For a recursive predicate and the arguments that its recursion keeps, that it has an innermost false call.
    innermost: FxHashMap<(ProcedureId, Vec<Term>), Term>,
}

/// A call that has returned, and whose definition is unfolded on demand.
pub(super) fn folded(id: ProcedureId, args: &[Term], result: Term) -> Evaluated {
    let symbol = |name| Symbol::apply(name, id.0, Type::Bool, args);
    if *result.ty() != Type::Bool {
        return Evaluated { done: symbol(RETURNS), ..Evaluated::total(result) };
    }
    let (holds, fails) = (Term::and([result.clone(), symbol(AFFIRMS)]), Term::and([result.not(), symbol(DENIES)]));
    Evaluated { done: Term::or([holds.clone(), fails.clone()]), holds, fails, ..Evaluated::total(result) }
}

/// That the evaluation has ended with this result.
fn equation(result: &Term, evaluated: Evaluated) -> Term {
    match result.ty() {
        Type::Bool => Term::and([result.implies(&evaluated.holds), result.not().implies(&evaluated.fails)]),
        _ => Term::and([evaluated.done, result.equals(&evaluated.value)]),
    }
}

/// What is known of a call that has returned, and for a formula with which `truth`.
fn returned(evaluator: &mut Evaluator, id: ProcedureId, args: &[Term], truth: Option<bool>) -> Term {
    let context = evaluator.context;
    let (callee, result) = (&context.program[id], result(context.program, id, args));
    if let Some(literal) = context.definitions.literal(id, args, false) {
        return result.equals(&literal);
    }
    let mut values = arguments(callee, args);
    let admitted = admit(evaluator, id, &values, Duty::Assume).passed;
    let defined = context.definitions.body(id).map(|body| match (evaluator.evaluate(body, &values), truth) {
        (evaluated, Some(true)) => evaluated.holds,
        (evaluated, Some(false)) => evaluated.fails,
        (evaluated, None) => equation(&result, evaluated),
    });
    let induction = (truth == Some(false)).then(|| innermost_false_call(evaluator, id, args)).flatten();
    values.extend(callee.interface.result.clone().map(|var| (var, result)));
    let promised = promised(evaluator, id, &values);
    Term::and([admitted, promised].into_iter().chain(induction).chain(defined))
}

/// Induction on the computation: where a call of a predicate has returned false, some call within it has done so
/// although all of its own recursive calls returned true.
fn innermost_false_call(evaluator: &mut Evaluator, id: ProcedureId, args: &[Term]) -> Option<Term> {
    let callee = &evaluator.context.program[id];
    let body = evaluator.context.definitions.body(id)?;
    let is_kept = |n: usize| {
        let changes = |call: &Term| match call.as_app() {
            Some((Op::Call(call), args)) => call.procedure == id && args[n] != *callee.inputs[n],
            _ => false,
        };
        !body.any(changes)
    };
    let key = (id, Vec::from_iter((0..args.len()).filter(|&n| is_kept(n)).map(|n| args[n].clone())));
    if !key.1.is_empty() && key.1.len() < args.len() && !evaluator.unfoldings.innermost.contains_key(&key) {
        let value =
            |(n, var): (usize, &Var)| (var.clone(), if is_kept(n) { args[n].clone() } else { var.fresh().term() });
        let values = callee.inputs.iter().enumerate().map(value).collect();
        let admitted = admit(evaluator, id, &values, Duty::Assume).passed;
        evaluator.calls.hypothesis = Some(id);
        let fails = evaluator.evaluate(body, &values).fails;
        evaluator.calls.hypothesis = None;
        evaluator.unfoldings.innermost.insert(key.clone(), Term::and([admitted, fails]));
    }
    evaluator.unfoldings.innermost.get(&key).cloned()
}

/// The ways in which a call can fail to return, if its body tells them.
fn broken(evaluator: &mut Evaluator, id: ProcedureId, args: &[Term]) -> Option<Term> {
    let (callee, body) = (&evaluator.context.program[id], evaluator.context.definitions.body(id)?);
    let (contract, mut values, mut steps) = (&callee.interface.contract, arguments(callee, args), Sequence::new());
    for formula in &contract.requires {
        steps.require(evaluator.evaluate(formula, &values), Some(Fault::Caller));
    }
    let result = steps.value(evaluator.evaluate(body, &values));
    values.extend(callee.interface.result.clone().map(|var| (var, result)));
    for clause in &contract.ensures {
        steps.require(evaluator.evaluate(&clause.formula, &values), Some(Fault::Caller));
    }
    Some(Term::or(steps.failures.into_values()))
}

impl Facts for Evaluator<'_> {
    fn about(&mut self, term: &Term) -> Vec<Term> {
        if matches!(term.as_app(), Some((Op::Closure(..), _))) {
            self.unfoldings.closures.insert(term.clone());
        }
        self.heaps.about(term).into_iter().collect()
    }

    fn unfold(&mut self, application: &Term) -> Option<Term> {
        let (Op::Symbol(symbol), args) = application.as_app()? else { return None };
        let consequence = match symbol.name {
            _ if let Some(known) = self.unfoldings.known.get(application) => known.clone()?,
            RETURNS | AFFIRMS | DENIES | BREAKS => {
                let (id, truth) =
                    (ProcedureId(symbol.index), (symbol.name != RETURNS).then_some(symbol.name == AFFIRMS));
                self.calls.expanding.push(id);
                let known =
                    if symbol.name == BREAKS { broken(self, id, args) } else { Some(returned(self, id, args, truth)) };
                self.calls.expanding.pop();
                self.unfoldings.known.insert(application.clone(), known.clone());
                known?
            }
            INVOKED => Term::and(self.unfoldings.closures.clone().iter().filter_map(|closure| {
                let call = call_closure(self, closure, &args[1..])?;
                Some(args[0].equals(closure).implies(&equation(&Term::app(Op::Invoke, args), call)))
            })),
            _ => self.heaps.unfold(symbol, args)?,
        };
        Some(application.implies(&consequence))
    }

    /// What a predicate affirms is mostly a deep invariant, of which little matters.
    fn unfolding(&self, application: &Term) -> Unfolding {
        match application.as_app() {
            Some((Op::Symbol(symbol), _))
                if matches!(symbol.name, RETURNS | DENIES | BREAKS)
                    && !self.context.graph.is_recursive(ProcedureId(symbol.index)) =>
            {
                Unfolding::Whole
            }
            _ => Unfolding::Stepwise,
        }
    }
}
