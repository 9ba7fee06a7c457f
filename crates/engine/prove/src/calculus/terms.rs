//! Symbolic evaluation of terms.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use verif_eval::Site;
use verif_ir::{Binder, Kind, Op, ProcedureId, Quantifier, Symbol, Term, Type, Var};

use super::calls::{self, Calls};
use super::evaluated::{Evaluated, Fault, Sequence};
use super::heap::Heaps;
use super::steps::Steps;
use super::unfolding::Unfoldings;
use crate::{Annotation, Claim, Context};

/// The element that one evaluation of an unstable pick takes.
const PICKED: &str = "picked";

/// A variable without an entry stands for itself.
pub(super) type Values = FxHashMap<Var, Term>;

pub(crate) struct Evaluator<'a> {
    pub(super) context: &'a Context<'a>,
    /// The procedure whose claims are to be proved.
    pub subject: ProcedureId,
    pub(super) heaps: Heaps<'a>,
    annotations: FxHashMap<(ProcedureId, Site), Vec<(usize, &'a Annotation)>>,
    /// If there are any, one for each annotation, which is assumed only where its switch is on.
    pub switches: Vec<Var>,
    pub calls: Calls<'a>,
    pub(super) unfoldings: Unfoldings,
    pub steps: Steps,
    /// The variables of the enclosing binders, each with its source if it has one.
    bound: Vec<(Term, Option<Term>)>,
    picks: usize,
}

struct Scope<'v> {
    values: Cow<'v, Values>,
    done: FxHashMap<Term, Evaluated>,
}

impl<'a> Evaluator<'a> {
    pub fn new(context: &'a Context<'a>, subject: ProcedureId, all: &'a [Annotation]) -> Self {
        let mut annotations: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, annotation) in all.iter().enumerate() {
            annotations.entry((annotation.procedure, annotation.site)).or_default().push((index, annotation));
        }
        let (switches, calls, unfoldings, steps, bound, picks) = Default::default();
        let heaps = Heaps::new(context.program);
        Evaluator { context, subject, heaps, annotations, switches, calls, unfoldings, steps, bound, picks }
    }

    pub(super) fn evaluate(&mut self, term: &Term, values: &Values) -> Evaluated {
        self.term(term, &mut Scope { values: Cow::Borrowed(values), done: FxHashMap::default() })
    }

    /// The value of the body, if the term is a call of a definition that is not recursive.
    pub fn expanded(&mut self, call: &Term) -> Option<Term> {
        let (Op::Call(call), args) = call.as_app()? else { return None };
        let (context, id) = (self.context, call.procedure);
        let body = context.definitions.body(id).filter(|_| !context.graph.is_recursive(id))?;
        Some(self.evaluate(body, &calls::arguments(&context.program[id], args)).value)
    }

    fn term(&mut self, term: &Term, scope: &mut Scope) -> Evaluated {
        if let Some(known) = scope.done.get(term) {
            return known.clone();
        }
        let picks = self.picks;
        let evaluated = match term.kind() {
            Kind::Bound(binder, var, parts) => {
                let mut steps = Sequence::new();
                let source = steps.value(self.term(&parts[0], scope));
                steps.then(match binder {
                    Binder::Let => self.with(var, source, &parts[1], scope),
                    _ => self.for_each(*binder, var, source, &parts[1], scope),
                })
            }
            Kind::Const(value) => return Evaluated::total(Term::literal(value)),
            Kind::Var { .. } => {
                return Evaluated::total(term.as_var().and_then(|var| scope.values.get(&var)).unwrap_or(term).clone());
            }
            Kind::App(op, operands) => self.application(op, operands, scope),
            Kind::Quantified(quantifier, vars, body) => {
                let renamed: Vec<Var> = vars.iter().map(Var::fresh).collect();
                let close = |quantifier, body| Term::quantified(quantifier, renamed.clone(), body);
                self.quantifier(*quantifier, vars.iter().zip(&renamed), body, scope, close, Term::constant(true))
            }
            Kind::Ranged(quantifier, var, parts) => {
                let mut steps = Sequence::new();
                let [low, high] = [&parts[0], &parts[1]].map(|bound| steps.value(self.term(bound, scope)));
                let free = term.vars().into_iter().filter_map(|var| scope.values.get(&var));
                let is_taken = self.steps.is_watching() || Term::free_vars(free).contains(var);
                let renamed = if is_taken { var.fresh() } else { var.clone() };
                let close =
                    |quantifier, body| Term::over_range(quantifier, renamed.clone(), low.clone(), high.clone(), body);
                steps.then(self.quantifier(
                    *quantifier,
                    [(var, &renamed)],
                    &parts[2],
                    scope,
                    close,
                    renamed.within(&low, &high),
                ))
            }
        };
        if self.picks == picks {
            scope.done.insert(term.clone(), evaluated.clone());
        }
        evaluated
    }

    /// Evaluates a body with a value for its variable. What has been evaluated stands, unless it had another one.
    fn with(&mut self, var: &Var, value: Term, body: &Term, scope: &mut Scope) -> Evaluated {
        if scope.values.get(var).is_some_and(|known| *known != value) {
            let mut values = Values::clone(&scope.values);
            values.insert(var.clone(), value);
            return self.evaluate(body, &values);
        }
        scope.values.to_mut().insert(var.clone(), value);
        self.term(body, scope)
    }

    fn for_each(&mut self, binder: Binder, var: &Var, source: Term, body: &Term, scope: &mut Scope) -> Evaluated {
        // Equal items of a sequence may lead to different picks, so there the variable is the index.
        let (element, value, source) = if source.ty().element().is_some() && body.any(is_free_pick) {
            let (index, range) = (Var::new("i", Type::Int), Term::app(Op::Range, [Term::int(0), source.length()]));
            (index.clone(), source.at(&index), Term::app(Op::Sorted, [range]))
        } else {
            let element = var.fresh();
            (element.clone(), element.term(), source)
        };
        self.bound.push((element.term(), Some(source.clone())));
        let mut body = self.with(var, value, body, scope);
        self.bound.pop();
        let descents = body.take_descents(|| source.some(|item| item.equals(&element)));
        let close = |binder, body: Term| Term::bind(binder, &element, &source, &body);
        let (all, some) = (|body| close(Binder::Forall, body), |body| close(Binder::Exists, body));
        let mut whole = match binder {
            Binder::Forall => Evaluated::forall(body, all, some),
            Binder::Exists => Evaluated::forall(body.not(), all, some).not(),
            _ => Evaluated::collect(body, |body| close(binder, body), all, some),
        };
        whole.failures.extend(descents);
        whole
    }

    fn quantifier<'v>(
        &mut self,
        quantifier: Quantifier,
        renaming: impl IntoIterator<Item = (&'v Var, &'v Var)>,
        body: &Term,
        scope: &Scope,
        close: impl Fn(Quantifier, Term) -> Term,
        range: Term,
    ) -> Evaluated {
        let (mut values, outside) = (Values::clone(&scope.values), self.bound.len());
        for (old, new) in renaming {
            values.insert(old.clone(), new.term());
            self.bound.push((new.term(), None));
        }
        let mut body = self.evaluate(body, &values);
        self.bound.truncate(outside);
        let descents = body.take_descents(|| range);
        let (all, some) = (|body| close(Quantifier::Forall, body), |body| close(Quantifier::Exists, body));
        let mut whole = match quantifier {
            Quantifier::Forall => Evaluated::forall(body, all, some),
            Quantifier::Exists => Evaluated::forall(body.not(), all, some).not(),
        };
        whole.failures.extend(descents);
        whole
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
            (Op::Eq, [a, b]) if a == b && !a.any(is_free_pick) => {
                let Evaluated { done, failures, .. } = self.term(a, scope);
                steps.may_fail(failures);
                steps.learn(Term::and(done.conjuncts().iter().filter(|fact| !fact.has_quantifier()).cloned()));
                Evaluated::total(Term::constant(true))
            }
            _ => {
                let args: Vec<Term> = operands.iter().map(|operand| steps.value(self.term(operand, scope))).collect();
                match op {
                    Op::Call(call) => {
                        steps.may_fail(self.descent(call.procedure, &args));
                        calls::call(self, call.procedure, args, call.precondition)
                    }
                    Op::Pick(choice) => {
                        let (set, picked) = (args[0].clone(), Term::app(op.clone(), args));
                        let picked = if choice.is_stable { picked } else { self.pick(picked.ty()) };
                        steps.learn(set.contains(&picked));
                        Evaluated::total(picked)
                    }
                    Op::Invoke => calls::invoke(self, args),
                    Op::Closure(id, _) => {
                        let later = self.context.program[*id].inputs[args.len()..].iter().map(|var| var.fresh().term());
                        let all = Vec::from_iter(args.iter().cloned().chain(later));
                        steps.may_fail(self.descent(*id, &all));
                        steps.may_fail(calls::foresee(self, *id, all));
                        Evaluated::total(Term::app(op.clone(), args))
                    }
                    _ => Evaluated::total(self.heaps.apply(op, args)),
                }
            }
        };
        steps.then(last)
    }

    /// Notes a call in the procedure's own text, if it is a step of a recursion.
    pub(super) fn descent(&mut self, id: ProcedureId, args: &[Term]) -> Option<(Fault, Term)> {
        self.calls.is_outermost().then(|| self.steps.call(id, args, &self.bound))?
    }

    fn pick(&mut self, ty: &Type) -> Term {
        self.picks += 1;
        Symbol::apply(PICKED, self.picks, ty.clone(), Vec::from_iter(self.bound.iter().map(|(var, _)| var.clone())))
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
}

fn is_free_pick(term: &Term) -> bool {
    matches!(term.as_app(), Some((Op::Pick(choice), _)) if !choice.is_stable)
}
