//! Symbolic evaluation of terms.
//!
//! A contract or a definition is only ever used for a call that has been evaluated, and so has returned. That is why
//! one that cannot be met, or does not end, proves nothing about the code that does not call it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use verif_eval::Site;
use verif_ir::{Call, Duty, Kind, Op, ProcedureId, Quantifier, Symbol, Term, Type, Var};
use verif_smt::theory::Facts;

use super::evaluated::{Evaluated, Fault, Sequence};
use super::heap::Heaps;
use crate::{Annotation, Claim, Context};

/// That a call of the procedure with this index returns.
const RETURNS: &str = "returns";
/// That a call of a function value returns.
const INVOKED: &str = "invoked";

/// Past so many calls written out, those within other calls are unfolded only as far as a proof goes.
const MOST_EXPANSIONS: usize = 1_000;

/// A variable without an entry stands for itself.
pub(super) type Values = FxHashMap<Var, Term>;

pub(crate) struct Evaluator<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) heaps: Heaps<'a>,
    annotations: FxHashMap<(ProcedureId, Site), Vec<(usize, &'a Annotation)>>,
    /// If there are any, one for each annotation, which is assumed only where its switch is on.
    pub switches: Vec<Var>,
    calls: FxHashMap<(ProcedureId, Vec<Term>, Duty), Evaluated>,
    /// The procedures whose contract or body is being written out.
    expanding: Vec<ProcedureId>,
    closures: verif_ir::Set<Term>,
    /// For a recursive predicate and the arguments that its recursion keeps, that it has an innermost false call.
    innermost: FxHashMap<(ProcedureId, Vec<Term>), Term>,
    /// The predicate whose calls are taken to be true.
    hypothesis: Option<ProcedureId>,
}

struct Scope<'v> {
    values: &'v Values,
    done: FxHashMap<Term, Evaluated>,
}

impl<'a> Evaluator<'a> {
    pub fn new(context: &'a Context<'a>, all: &'a [Annotation]) -> Self {
        let mut annotations: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, annotation) in all.iter().enumerate() {
            annotations.entry((annotation.procedure, annotation.site)).or_default().push((index, annotation));
        }
        let (switches, calls, expanding, closures, innermost, hypothesis) = Default::default();
        let heaps = Heaps::new(context.program);
        Evaluator { context, heaps, annotations, switches, calls, expanding, closures, innermost, hypothesis }
    }

    pub(super) fn evaluate(&mut self, term: &Term, values: &Values) -> Evaluated {
        self.term(term, &mut Scope { values, done: FxHashMap::default() })
    }

    fn term(&mut self, term: &Term, scope: &mut Scope) -> Evaluated {
        if let Some(known) = scope.done.get(term) {
            return known.clone();
        }
        let evaluated = match term.kind() {
            Kind::Bound(..) => unimplemented!("collections have no encoding"),
            Kind::Const(value) => return Evaluated::total(Term::literal(value)),
            Kind::Var { .. } => {
                return Evaluated::total(term.as_var().and_then(|var| scope.values.get(&var)).unwrap_or(term).clone());
            }
            Kind::App(op, operands) => self.application(op, operands, scope),
            Kind::Quantified(quantifier, vars, body) => {
                let renamed: Vec<Var> = vars.iter().map(Var::fresh).collect();
                let close = |quantifier, body| Term::quantified(quantifier, renamed.clone(), body);
                self.quantifier(*quantifier, vars.iter().zip(&renamed), body, scope, close)
            }
            Kind::Ranged(quantifier, var, parts) => {
                let mut steps = Sequence::new();
                let [low, high] = [&parts[0], &parts[1]].map(|bound| steps.value(self.term(bound, scope)));
                let free = term.vars().into_iter().filter_map(|var| scope.values.get(&var));
                let renamed = if Term::free_vars(free).contains(var) { var.fresh() } else { var.clone() };
                let close =
                    |quantifier, body| Term::over_range(quantifier, renamed.clone(), low.clone(), high.clone(), body);
                steps.then(self.quantifier(*quantifier, [(var, &renamed)], &parts[2], scope, close))
            }
        };
        scope.done.insert(term.clone(), evaluated.clone());
        evaluated
    }

    fn quantifier<'v>(
        &mut self,
        quantifier: Quantifier,
        renaming: impl IntoIterator<Item = (&'v Var, &'v Var)>,
        body: &Term,
        scope: &Scope,
        close: impl Fn(Quantifier, Term) -> Term,
    ) -> Evaluated {
        let mut values = scope.values.clone();
        values.extend(renaming.into_iter().map(|(old, new)| (old.clone(), new.term())));
        let body = self.evaluate(body, &values);
        let (all, some) = (|body| close(Quantifier::Forall, body), |body| close(Quantifier::Exists, body));
        match quantifier {
            Quantifier::Forall => Evaluated::forall(body, all, some),
            Quantifier::Exists => Evaluated::forall(body.not(), all, some).not(),
        }
    }

    /// The conjunction of the formulas, each negated unless it has `true` beside it.
    fn conjunction<'t>(
        &mut self,
        formulas: impl IntoIterator<Item = (&'t Term, bool)>,
        scope: &mut Scope,
    ) -> Evaluated {
        let mut parts = Vec::new();
        for (formula, is_positive) in formulas {
            let part = self.term(formula, scope);
            parts.push(if is_positive { part } else { part.not() });
            if parts[parts.len() - 1].value.as_bool() == Some(false) {
                break;
            }
        }
        let whole = parts.into_iter().rev().reduce(|rest, first| Evaluated::and(first, rest));
        whole.unwrap_or_else(|| Evaluated::total(Term::constant(true)))
    }

    fn application(&mut self, op: &Op, operands: &[Term], scope: &mut Scope) -> Evaluated {
        let mut steps = Sequence::new();
        let last = match (op, operands) {
            (Op::Not, [inner]) => self.term(inner, scope).not(),
            (Op::And, _) => self.conjunction(operands.iter().map(|term| (term, true)), scope),
            (Op::Or, _) => self.conjunction(operands.iter().map(|term| (term, false)), scope).not(),
            (Op::Implies, [a, b]) => self.conjunction([(a, true), (b, false)], scope).not(),
            (Op::Ite, [condition, a, b]) => {
                let condition = self.term(condition, scope);
                let Some(holds) = condition.value.as_bool() else {
                    return Evaluated::ite(condition, self.term(a, scope), self.term(b, scope));
                };
                steps.value(condition);
                self.term(if holds { a } else { b }, scope)
            }
            (Op::Check(duty), [condition, value]) => {
                steps.require(self.term(condition, scope), Fault::of(*duty));
                self.term(value, scope)
            }
            // This only asks that the operand be defined. Quantifiers that say so would burden every later proof.
            (Op::Eq, [a, b]) if a == b => {
                let Evaluated { done, failures, .. } = self.term(a, scope);
                steps.may_fail(failures);
                steps.learn(Term::and(done.conjuncts().iter().filter(|fact| !fact.has_quantifier()).cloned()));
                Evaluated::total(Term::constant(true))
            }
            _ => {
                let args: Vec<Term> = operands.iter().map(|operand| steps.value(self.term(operand, scope))).collect();
                match op {
                    // Only the predicate's own text has calls that pass the kept arguments on.
                    Op::Call(call) if self.hypothesis == Some(call.procedure) && self.expanding.len() == 1 => {
                        Evaluated::total(Term::constant(true))
                    }
                    Op::Call(call) => self.call(call.procedure, args, call.precondition),
                    Op::Invoke => self.invoke(args),
                    Op::Closure(id, _) => {
                        self.foresee(*id, &args, &mut steps);
                        Evaluated::total(Term::app(op.clone(), args))
                    }
                    _ => Evaluated::total(self.heaps.apply(op, args)),
                }
            }
        };
        steps.then(last)
    }

    pub(super) fn annotations(&self, id: ProcedureId, site: Site) -> Vec<(usize, &'a Annotation)> {
        self.annotations.get(&(id, site)).cloned().unwrap_or_default()
    }

    /// Claims the annotations of a site. None is assumed afterwards, so each stands or falls alone.
    pub(super) fn claim(&mut self, id: ProcedureId, site: Site, values: &Values, steps: &mut Sequence) {
        for (index, annotation) in self.annotations(id, site) {
            let breach = self.evaluate(annotation.guarded(), values).breach();
            steps.may_fail([(Fault::Claim(Claim::Annotation(index)), breach)]);
        }
    }

    /// That the formulas, and the annotations of a site, have been found true.
    pub(super) fn established<'t>(
        &mut self,
        formulas: impl IntoIterator<Item = &'t Term>,
        (id, site): (ProcedureId, Site),
        values: &Values,
    ) -> Term {
        let mut facts = Vec::from_iter(formulas.into_iter().map(|formula| self.evaluate(formula, values).holds));
        for (index, added) in self.annotations(id, site) {
            let holds = self.evaluate(added.guarded(), values).holds;
            facts.push(self.switches.get(index).map_or(holds.clone(), |switch| switch.implies(&holds)));
        }
        Term::and(facts)
    }

    /// Checks a callee's precondition.
    pub(super) fn admit(&mut self, id: ProcedureId, values: &Values, duty: Duty) -> Sequence {
        let mut steps = Sequence::new();
        for formula in &self.context.program[id].interface.contract.requires {
            let formula = self.evaluate(formula, values).foreign();
            steps.may_fail(Fault::of(duty).map(|fault| (fault, formula.breach())));
            steps.learn(formula.holds);
        }
        self.claim(id, Site::Entry, values, &mut steps);
        steps
    }

    /// What a callee's return tells its caller.
    pub(super) fn promised(&mut self, id: ProcedureId, values: &Values) -> Term {
        let contract = &self.context.program[id].interface.contract;
        let formulas = contract.result_types.iter().chain(contract.ensures.iter().map(|clause| &clause.formula));
        self.established(formulas, (id, Site::Exit), values)
    }

    fn call(&mut self, id: ProcedureId, args: Vec<Term>, duty: Duty) -> Evaluated {
        let key = (id, args, duty);
        if let Some(known) = self.calls.get(&key) {
            return known.clone();
        }
        let (callee, args) = (&self.context.program[id], &key.1);
        let returns = Symbol::apply(RETURNS, id.0, Type::Bool, args.clone());
        let result = Evaluated::total(self.result(id, args));
        if self.expanding.contains(&id) {
            // A contract that calls its own procedure. Its precondition is taken to fail, rather than written out.
            let mut steps = Sequence::new();
            let fault = Fault::of(duty).filter(|_| !callee.interface.contract.requires.is_empty());
            steps.may_fail(fault.map(|fault| (fault, Term::constant(true))));
            steps.learn(returns);
            return steps.then(result);
        }
        let is_crowded = self.calls.len() > MOST_EXPANSIONS && !self.expanding.is_empty();
        self.expanding.push(id);
        let mut values: Values = callee.inputs.iter().cloned().zip(args.iter().cloned()).collect();
        let mut steps = self.admit(id, &values, duty);
        let evaluated = match callee.definition() {
            definition if is_crowded || (definition.is_some() && self.context.graph.is_recursive(id)) => {
                steps.learn(returns);
                steps.then(result)
            }
            definition => {
                let result = match definition {
                    Some(body) => self.evaluate(body, &values).foreign().named(result.value),
                    None => result,
                };
                values.extend(callee.interface.result.clone().map(|var| (var, result.value.clone())));
                steps.learn(self.promised(id, &values));
                steps.then(result)
            }
        };
        self.expanding.pop();
        self.calls.insert(key, evaluated.clone());
        evaluated
    }

    /// The term for a call's result. It is the same at every site.
    fn result(&self, id: ProcedureId, args: &[Term]) -> Term {
        let callee = &self.context.program[id];
        let result = callee.interface.result.as_ref().expect("a function's result").ty().clone();
        let call = Call { procedure: id, name: callee.name.as_str().into(), result, precondition: Duty::Assume };
        Term::app(Op::Call(Arc::new(call)), args)
    }

    /// The call that `closure` makes on `args`, if it is a function that takes as many.
    fn call_closure(&mut self, closure: &Term, args: &[Term]) -> Option<Evaluated> {
        let (Op::Closure(id, _), captured) = closure.as_app()? else { return None };
        let callee = &self.context.program[*id];
        let fits = !callee.is_effectful() && callee.inputs.len() == captured.len() + args.len();
        fits.then(|| self.call(*id, [captured, args].concat(), Duty::Assume))
    }

    /// Claims a lambda's own checks where it is made, for all arguments. More is known there of what it captures.
    fn foresee(&mut self, id: ProcedureId, captured: &[Term], steps: &mut Sequence) {
        let lambda = &self.context.program[id];
        let Some(body) = lambda.definition().filter(|_| self.expanding.is_empty()) else { return };
        let args = captured.iter().cloned().chain(lambda.inputs[captured.len()..].iter().map(|var| var.fresh().term()));
        let (values, mut call) = (lambda.inputs.iter().cloned().zip(args).collect(), Sequence::new());
        self.expanding.push(id);
        for formula in &lambda.interface.contract.input_types {
            call.require(self.evaluate(formula, &values), None);
        }
        call.value(self.evaluate(body, &values));
        self.expanding.pop();
        steps.may_fail(call.failures);
    }

    fn invoke(&mut self, operands: Vec<Term>) -> Evaluated {
        self.call_closure(&operands[0], &operands[1..]).unwrap_or_else(|| {
            let mut steps = Sequence::new();
            steps.learn(Symbol::apply(INVOKED, 0, Type::Bool, operands.clone()));
            steps.then(Evaluated::total(Term::app(Op::Invoke, operands)))
        })
    }

    /// What is known of a call that has returned.
    fn returned(&mut self, id: ProcedureId, args: &[Term]) -> Term {
        let (callee, result) = (&self.context.program[id], self.result(id, args));
        let mut values: Values = callee.inputs.iter().cloned().zip(args.iter().cloned()).collect();
        self.expanding.push(id);
        let admitted = self.admit(id, &values, Duty::Assume).passed;
        let defined = callee.definition().map(|body| equation(&result, self.evaluate(body, &values)));
        let induction = self.innermost_false_call(id, args).map(|exists| Term::or([result.clone(), exists]));
        values.extend(callee.interface.result.clone().map(|var| (var, result)));
        let promised = self.promised(id, &values);
        self.expanding.pop();
        Term::and([admitted, promised].into_iter().chain(defined).chain(induction))
    }

    /// Induction on the computation: where a call of a predicate has returned false, some call within it has done so
    /// although all of its own recursive calls returned true.
    fn innermost_false_call(&mut self, id: ProcedureId, args: &[Term]) -> Option<Term> {
        let callee = &self.context.program[id];
        let body = callee.definition().filter(|body| *body.ty() == Type::Bool)?;
        let is_kept = |n: usize| {
            let changes = |call: &Term| match call.as_app() {
                Some((Op::Call(call), args)) => call.procedure == id && args[n] != *callee.inputs[n],
                _ => false,
            };
            !body.any(changes)
        };
        let key = (id, Vec::from_iter((0..args.len()).filter(|&n| is_kept(n)).map(|n| args[n].clone())));
        if !key.1.is_empty() && key.1.len() < args.len() && !self.innermost.contains_key(&key) {
            let value =
                |(n, var): (usize, &Var)| (var.clone(), if is_kept(n) { args[n].clone() } else { var.fresh().term() });
            let values = callee.inputs.iter().enumerate().map(value).collect();
            let admitted = self.admit(id, &values, Duty::Assume).passed;
            self.hypothesis = Some(id);
            let fails = self.evaluate(body, &values).fails;
            self.hypothesis = None;
            self.innermost.insert(key.clone(), Term::and([admitted, fails]));
        }
        self.innermost.get(&key).cloned()
    }
}

/// That the evaluation has ended with this result.
fn equation(result: &Term, evaluated: Evaluated) -> Term {
    match result.ty() {
        Type::Bool => Term::and([result.implies(&evaluated.holds), result.not().implies(&evaluated.fails)]),
        _ => Term::and([evaluated.done, result.equals(&evaluated.value)]),
    }
}

impl Facts for Evaluator<'_> {
    fn about(&mut self, term: &Term) -> Vec<Term> {
        if matches!(term.as_app(), Some((Op::Closure(..), _))) {
            self.closures.insert(term.clone());
        }
        self.heaps.about(term).into_iter().collect()
    }

    fn unfold(&mut self, application: &Term) -> Option<Term> {
        let (Op::Symbol(symbol), args) = application.as_app()? else { return None };
        let consequence = match symbol.name {
            RETURNS => self.returned(ProcedureId(symbol.index), args),
            INVOKED => Term::and(self.closures.clone().iter().filter_map(|closure| {
                let call = self.call_closure(closure, &args[1..])?;
                Some(args[0].equals(closure).implies(&equation(&Term::app(Op::Invoke, args), call)))
            })),
            _ => self.heaps.unfold(symbol, args)?,
        };
        Some(application.implies(&consequence))
    }
}
