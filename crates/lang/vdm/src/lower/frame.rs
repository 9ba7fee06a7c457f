//! One procedure while it is being lowered.
//!
//! Whatever can fail, choose or act is a *step*, and steps are kept in the order of evaluation. The term that lowering
//! an expression returns does none of these, so it may be used any number of times after the steps that came with it.
//! Steps become binders in a term where they can, and statements otherwise.

use std::sync::Arc;

use verif_ir::{
    Binder, Block, Call, Choice, Duty, Interface, Kind, Nature, Obligation, ObligationId, Op, Procedure, ProcedureId,
    Set, Statement, StatementKind, Term, Trust, Type as Sort, Var,
};
use verif_source::Span;

use super::completion::Completion;
use super::output::{Job, Output};
use super::representation::unit_sort;
use super::scope::{Scope, Site};
use super::terms;
use crate::checked::{BinderId, DefinitionId, ModuleId, Specification};
use crate::statement::{self, Moment};
use crate::syntax::Expr;
use crate::types::Type;

pub enum Step {
    Let(Var, Term),
    Check(Duty, Term),
    Do(Statement),
}

/// Steps that not every path takes, with the value that they lead to.
pub struct Fragment {
    pub steps: Vec<Step>,
    pub value: Term,
}

impl Fragment {
    pub fn is_term(&self) -> bool {
        !self.steps.iter().any(|step| matches!(step, Step::Do(_)))
    }

    pub fn into_term(self) -> Term {
        self.steps.into_iter().rev().fold(self.value, |rest, step| match step {
            Step::Let(var, value) if *var == rest => value,
            Step::Let(var, value) => Term::bound(Binder::Let, var, value, rest),
            Step::Check(duty, condition) => Term::app(Op::Check(duty), [condition, rest]),
            Step::Do(_) => unreachable!("a statement is no term"),
        })
    }
}

pub struct Frame<'f, 'a> {
    pub out: &'f mut Output<'a>,
    pub spec: &'a Specification,
    pub id: ProcedureId,
    pub scope: Scope,
    /// Of the statement that is being lowered.
    pub span: Span,
    pub steps: Vec<Step>,
    pub locals: Set<Var>,
    /// Steps may be statements, and may call what is effectful.
    pub is_effectful: bool,
    /// The steps are to become one term, so an assignment is a `let`.
    pub is_term: bool,
    /// A later part of the expression may change a variable, so each read makes a copy.
    pub copies_reads: bool,
    pub completion: Completion,
}

impl<'f, 'a> Frame<'f, 'a> {
    pub fn new(out: &'f mut Output<'a>, id: ProcedureId, scope: Scope, span: Span) -> Self {
        let (spec, (steps, locals, completion)) = (out.spec, Default::default());
        let (is_effectful, is_term, copies_reads) = (false, false, false);
        Frame { out, spec, id, scope, span, steps, locals, is_effectful, is_term, copies_reads, completion }
    }

    /// A frame for a clause of a definition at the top of a module.
    pub fn of(out: &'f mut Output<'a>, id: ProcedureId, owner: DefinitionId) -> Self {
        let (scope, span) = (Scope::of(out, owner), out.spec.definition(owner).at);
        Frame::new(out, id, scope, span)
    }

    pub fn module(&self) -> ModuleId {
        self.scope.owner.map_or(ModuleId(0), |owner| self.spec.definition(owner).module)
    }

    /// The type in this instance of a polymorphic function. Its values stay boxed as the written type asks.
    pub fn actual(&self, ty: &Type) -> Type {
        ty.substitute(&self.scope.type_arguments.0, &self.scope.type_arguments.1)
    }

    pub fn sort_of(&mut self, expr: &Expr) -> Sort {
        self.out.sort(self.spec.type_of(expr))
    }

    /// The expression as an operand in the text of an obligation.
    pub fn show(&self, expr: &Expr) -> String {
        statement::operand(self.spec, expr)
    }

    pub fn show_type(&self, ty: &Type) -> String {
        statement::ty(self.spec, ty)
    }

    /// The obligation that `goal` holds at the site, unless nobody answers for it.
    pub fn obligation(&mut self, kind: &'static str, site: Site, goal: String) -> Option<ObligationId> {
        self.obligation_for(kind, site, Moment::Here, goal)
    }

    pub fn obligation_for(
        &mut self,
        kind: &'static str,
        site: Site,
        moment: Moment,
        goal: String,
    ) -> Option<ObligationId> {
        if self.scope.is_trusted || self.scope.answerable.is_some() {
            return self.scope.answerable;
        }
        let encloses = |span: &&Span| span.file == site.at.file && span.range().contains(&site.at.range().start);
        if let Some(&span) = self.spec.without_obligations.iter().find(encloses).filter(|_| !self.out.is_for_run) {
            self.out.assume(span, "nothing goes wrong under this @NoPOG".into());
            return None;
        }
        let unnamed = self.scope.unnamed.iter().rev().filter(|(name, _)| goal.contains(name.as_str()));
        let goal = unnamed.fold(goal.clone(), |goal, (name, domain)| format!("forall {name}{domain} & {goal}"));
        let entry = self.out.obligations.entry((kind, site.node, goal));
        let id = ObligationId(entry.index());
        entry.or_insert_with_key(|(_, _, goal)| Obligation {
            kind,
            definition: self.scope.name.clone(),
            span: site.at,
            statement: match self.scope.owner {
                Some(owner) => statement::statement_for(self.spec, owner, site.node, moment, goal),
                None => goal.clone(),
            },
        });
        Some(id)
    }

    pub fn duty(&mut self, kind: &'static str, site: Site, goal: String) -> Duty {
        self.obligation(kind, site, goal).map_or(Duty::Assume, Duty::Prove)
    }

    pub fn require(&mut self, kind: &'static str, site: Site, condition: Term, goal: String) {
        self.require_for(kind, site, Moment::Here, condition, goal);
    }

    pub fn require_for(&mut self, kind: &'static str, site: Site, moment: Moment, condition: Term, goal: String) {
        let duty = self.obligation_for(kind, site, moment, goal).map_or(Duty::Assume, Duty::Prove);
        self.steps.push(Step::Check(duty, condition));
    }

    /// Whether a recursion or a loop must be shown to end. If not, that is listed as an assumption.
    pub fn must_end(&mut self, place: Span) -> bool {
        if self.out.assumes_termination && !self.scope.is_trusted {
            self.out.assume(place, "this comes to an end".into());
        }
        !self.out.assumes_termination
    }

    /// Tells proofs what the source language's types guarantee.
    pub fn know(&mut self, fact: Term) {
        if fact.as_bool() != Some(true) && !self.out.is_for_run {
            self.steps.push(Step::Check(Duty::Assume, fact));
        }
    }

    /// What the type says of the term, for proofs.
    pub fn typing(&mut self, term: &Term, ty: &Type) -> Term {
        if self.out.is_for_run { terms::truth(true) } else { super::membership::typing(self.out, term, ty) }
    }

    /// Lowers text of another definition in place.
    pub fn within<T>(&mut self, owner: DefinitionId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let scope = Scope { object: self.scope.object.clone(), ..Scope::of(self.out, owner) };
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = lower(self);
        self.scope = outer;
        result
    }

    /// Evaluates the term here and now.
    pub fn evaluate(&mut self, term: Term) -> Term {
        let var = Var::new("", term.ty().clone());
        self.steps.push(Step::Let(var.clone(), term));
        var.term()
    }

    /// The same value, as a term that costs little to repeat.
    pub fn share(&mut self, term: Term) -> Term {
        if root(&term).is_some() { term } else { self.evaluate(term) }
    }

    /// The same value, as a term that no later assignment changes.
    pub fn hold(&mut self, term: Term) -> Term {
        if self.is_fixed(&term) { term } else { self.evaluate(term) }
    }

    fn is_fixed(&self, term: &Term) -> bool {
        root(term).is_some_and(|root| root.as_var().is_none_or(|var| !self.out.assignable.contains(&var)))
    }

    pub fn bind(&mut self, id: BinderId, term: &Term) {
        let binder = self.spec.binder(id);
        let mut term = terms::coerce(term, &self.out.sort(&binder.ty));
        let is_unnamed = term.as_var().is_some_and(|var| var.name().is_empty());
        if !self.is_fixed(&term) || is_unnamed {
            let var = self.out.variable(&binder.name, &binder.ty);
            self.steps.push(Step::Let(var.clone(), term));
            term = var.term();
        }
        self.scope.values.insert(id, term);
    }

    pub fn call(&mut self, job: Job, name: &str, result: Sort, precondition: Duty, args: Vec<Term>) -> Term {
        let term = call(self.out, job, name, result, precondition, args);
        self.evaluate(term)
    }

    /// Any element of a set that has one.
    pub fn pick(&mut self, set: Term) -> Term {
        let choice = Choice { site: self.out.number() as u32, is_stable: !self.is_effectful };
        let context = match choice.is_stable {
            true => [self.scope.context.clone(), super::state::visible(self)].concat(),
            false => Vec::new(),
        };
        let picked = Term::app(Op::Pick(choice), Vec::from_iter([set].into_iter().chain(context)));
        self.evaluate(picked)
    }

    /// A value of which proofs know nothing, and which no run can compute.
    pub fn unknown(&mut self, sort: Sort) -> Term {
        let mut operands = self.scope.context.clone();
        if self.is_effectful {
            let moment = self.local(Sort::Int);
            self.emit(StatementKind::Havoc(moment.clone()));
            operands = vec![moment.term()];
        } else {
            operands.extend(super::state::visible(self));
            operands.extend(self.scope.values.values().chain(&self.scope.result).cloned());
        }
        let name = format!("unknown{}", self.out.number());
        self.evaluate(terms::foreign(name, sort, operands, |_, _| None))
    }

    /// Stands in for a construct that has no meaning here, and leaves an obligation that nothing can decide.
    pub fn unmodelled(&mut self, what: &str, site: Site, sort: Sort) -> Term {
        let condition = if self.out.is_for_run { terms::truth(false) } else { self.unknown(Sort::Bool) };
        self.require(Obligation::UNMODELLED, site, condition, format!("true /* {what} */"));
        self.unknown(sort)
    }

    pub fn fragment(&mut self, lower: impl FnOnce(&mut Self) -> Term) -> Fragment {
        let outer = std::mem::take(&mut self.steps);
        let value = lower(self);
        Fragment { steps: std::mem::replace(&mut self.steps, outer), value }
    }

    /// The expression as one term. It has no effects, as in a contract.
    pub fn term(&mut self, lower: impl FnOnce(&mut Self) -> Term) -> Term {
        let outer = (std::mem::take(&mut self.is_effectful), std::mem::replace(&mut self.is_term, true));
        let term = self.fragment(lower).into_term();
        (self.is_effectful, self.is_term) = outer;
        term
    }

    /// The same, for text whose obligations are checked elsewhere.
    pub fn trusting(&mut self, lower: impl FnOnce(&mut Self) -> Term) -> Term {
        let is_trusted = std::mem::replace(&mut self.scope.is_trusted, true);
        let answerable = self.scope.answerable.take();
        let term = self.term(lower);
        (self.scope.is_trusted, self.scope.answerable) = (is_trusted, answerable);
        term
    }

    /// Evaluates one of two fragments, whose values have one sort.
    pub fn either(&mut self, condition: &Term, a: Fragment, b: Fragment) -> Term {
        if a.is_term() && b.is_term() {
            let has_steps = !(a.steps.is_empty() && b.steps.is_empty());
            let (a, b) = (a.into_term(), b.into_term());
            // A branch that is never taken still holds its obligations.
            let term = match condition.as_bool() {
                Some(_) if has_steps => Term::app(Op::Ite, [condition.clone(), a, b]),
                _ => terms::ite(condition, a, b),
            };
            return if has_steps { self.evaluate(term) } else { term };
        }
        if *a.value.ty() == unit_sort() {
            let (then, otherwise) = (self.statements(a.steps), self.statements(b.steps));
            self.emit(StatementKind::If(condition.clone(), then, otherwise));
            return a.value;
        }
        let result = self.local(a.value.ty().clone());
        let [then, otherwise] = [a, b].map(|Fragment { mut steps, value }| {
            steps.push(Step::Let(result.clone(), value));
            self.statements(steps)
        });
        self.emit(StatementKind::If(condition.clone(), then, otherwise));
        result.term()
    }

    pub fn choose(
        &mut self,
        condition: &Term,
        then: impl FnOnce(&mut Self) -> Term,
        otherwise: impl FnOnce(&mut Self) -> Term,
    ) -> Term {
        let (a, b) = (self.fragment(then), self.fragment(otherwise));
        self.either(condition, a, b)
    }

    /// Evaluates the first of the options whose condition holds. The last one's is taken to hold.
    pub fn first_of<T>(&mut self, options: &[(Term, T)], lower: &mut dyn FnMut(&mut Self, &T) -> Term) -> Term {
        match options {
            [] => unreachable!("there is an option"),
            [(_, only)] => lower(self, only),
            [(condition, first), rest @ ..] => {
                let (a, b) = (self.fragment(|f| lower(f, first)), self.fragment(|f| f.first_of(rest, lower)));
                self.either(condition, a, b)
            }
        }
    }

    pub fn local(&mut self, sort: Sort) -> Var {
        let var = Var::new("", sort);
        self.locals.insert(var.clone());
        var
    }

    pub fn emit(&mut self, kind: StatementKind) {
        self.steps.push(Step::Do(Statement { span: self.span, kind }));
    }

    pub fn assign(&mut self, var: &Var, value: &Term) {
        let value = terms::coerce(value, var.ty());
        match self.is_term {
            true => self.steps.push(Step::Let(var.clone(), value)),
            false => self.emit(StatementKind::Assign(var.clone(), value)),
        }
    }

    pub fn block(&mut self, lower: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.steps);
        lower(self);
        let steps = std::mem::replace(&mut self.steps, outer);
        self.statements(steps)
    }

    pub fn statements(&mut self, steps: Vec<Step>) -> Block {
        let span = self.span;
        let statement = |step| match step {
            Step::Let(var, value) => {
                self.locals.insert(Var::clone(&var));
                Statement { span, kind: StatementKind::Assign(var, value) }
            }
            Step::Check(Duty::Prove(id), condition) => Statement { span, kind: StatementKind::Check(id, condition) },
            Step::Check(_, condition) => Statement { span, kind: StatementKind::Assume(condition) },
            Step::Do(statement) => statement,
        };
        steps.into_iter().map(statement).collect()
    }

    /// Ends a procedure whose steps are its body.
    pub fn finish(mut self, inputs: Vec<Var>, mut interface: Interface) -> Procedure {
        let steps = std::mem::take(&mut self.steps);
        let body = self.statements(steps);
        self.locals.extend(interface.result.clone());
        if self.scope.is_trusted && interface.trust == Trust::Verified {
            interface.trust = Trust::Trusted;
        }
        let locals = self.locals.into_iter().collect();
        Procedure { name: self.scope.name, span: self.span, inputs, locals, body, interface }
    }

    /// Ends a transparent procedure that takes its steps and gives `value`.
    pub fn giving(mut self, value: Term, inputs: Vec<Var>, interface: Interface) -> Procedure {
        let value = Fragment { steps: std::mem::take(&mut self.steps), value }.into_term();
        let result = interface.result.clone().unwrap_or_else(|| Var::new("", value.ty().clone()));
        self.emit(StatementKind::Assign(result.clone(), terms::coerce(&value, result.ty())));
        self.finish(inputs, Interface { result: Some(result), nature: Nature::Transparent, ..interface })
    }
}

pub fn call(out: &mut Output, job: Job, name: &str, result: Sort, precondition: Duty, args: Vec<Term>) -> Term {
    let call = Call { procedure: out.procedure(job), name: name.into(), result, precondition };
    Term::app(Op::Call(Arc::new(call)), args)
}

/// The variable or constant of which the term is a field, or a field of a field.
fn root(term: &Term) -> Option<&Term> {
    match term.kind() {
        Kind::Const(_) | Kind::Var { .. } => Some(term),
        Kind::App(Op::Get(_), operands) => root(&operands[0]),
        _ => None,
    }
}
