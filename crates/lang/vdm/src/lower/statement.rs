//! Statements.

use verif_ir::{Op, StatementKind, Term, Type as Sort};

use super::completion::{self, Variable, Way};
use super::conversion::{Operand, condition, narrow};
use super::frame::Frame;
use super::scope::Site;
use super::terms::{self, apply, truth};
use super::{assignment, binding, exception, expression, loops, outline, satisfiability, schedule, threads};
use crate::checked::{BinderId, DefinitionKind, Resolution, Specification};
use crate::syntax::{Declaration, Expr, ExprKind, Literal, LoopHeader, Node, Stmt, StmtKind};
use crate::types::Type;

/// Up to this many statements, every order of `||(…)` is spelt out.
const MOST_UNROLLED: usize = 4;

/// The statements of which exactly one runs after this one's own expressions, if it is of that form.
fn branches(stmt: &Stmt) -> Option<Vec<&Stmt>> {
    match &stmt.kind {
        StmtKind::Let(inner) => Some(vec![&inner.body]),
        StmtKind::LetBe(inner) => Some(vec![&inner.body]),
        StmtKind::If(_, then, otherwise) => Some(vec![then, otherwise.as_ref()?]),
        StmtKind::Cases(cases) => {
            Some(cases.alternatives.iter().map(|arm| &arm.body).chain([cases.others.as_ref()?]).collect())
        }
        StmtKind::Block(variables, parts) if variables.is_empty() && parts.len() == 1 => Some(vec![&parts[0]]),
        _ => None,
    }
}

/// Whether the call gives a value, which its caller then returns.
fn returns(spec: &Specification, call: &Expr) -> bool {
    let ExprKind::Apply(callee, _) = &call.kind else { return false };
    let is_constructor = |name| matches!(name, Resolution::Callable(id) if matches!(spec.definition(id).kind, DefinitionKind::Constructor(_)));
    *spec.type_of(call) != Type::Void && !outline::resolutions(spec, callee).into_iter().any(is_constructor)
}

/// Whether it only chooses a value to return.
pub fn is_expression(spec: &Specification, stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Return(Some(_)) | StmtKind::Error => true,
        StmtKind::Call(call) => returns(spec, call),
        _ => branches(stmt).is_some_and(|all| all.into_iter().all(|branch| is_expression(spec, branch))),
    }
}

/// Whether every path through it leaves the body, or passes a statement that `reaches` accepts.
fn always(spec: &Specification, stmt: &Stmt, reaches: &dyn Fn(&Stmt) -> bool) -> bool {
    let go = |inner: &Stmt| always(spec, inner, reaches);
    reaches(stmt)
        || match &stmt.kind {
            StmtKind::Return(_) | StmtKind::Exit(_) | StmtKind::Error => true,
            StmtKind::Call(call) => returns(spec, call),
            StmtKind::Block(_, parts) | StmtKind::Nondeterministic(parts) => parts.iter().any(go),
            StmtKind::Duration(_, body) | StmtKind::Cycles(_, body) => go(body),
            StmtKind::Always { cleanup, body } => go(body) || go(cleanup),
            StmtKind::Trap(handler, body) => go(body) && go(&handler.body),
            StmtKind::Tixe(handlers, body) => go(body) && handlers.iter().all(|handler| go(&handler.body)),
            StmtKind::Loop(inner) => {
                matches!(&inner.header, LoopHeader::While(Expr { kind: ExprKind::Literal(Literal::Bool(true)), .. }))
            }
            _ => branches(stmt).is_some_and(|all| all.into_iter().all(go)),
        }
}

pub fn always_leaves(spec: &Specification, stmt: &Stmt) -> bool {
    always(spec, stmt, &|_| false)
}

fn always_assigns(spec: &Specification, stmt: &Stmt, binder: BinderId) -> bool {
    let is_target = |one: &crate::syntax::Assignment| spec.resolution(&one.target) == Some(Resolution::Local(binder));
    always(spec, stmt, &|stmt| match &stmt.kind {
        StmtKind::Assign(one) => is_target(one),
        StmtKind::Atomic(all) => all.iter().any(is_target),
        _ => false,
    })
}

/// The value of a statement that [is an expression](is_expression).
pub fn value<'a>(f: &mut Frame<'_, 'a>, stmt: &'a Stmt, ty: &Type) -> Term {
    match &stmt.kind {
        StmtKind::Return(Some(result)) | StmtKind::Call(result) => narrow(f, result, ty),
        StmtKind::Error => {
            f.require("error statement", stmt.span.into(), truth(false), "false".into());
            terms::filler(&f.out.sort(ty))
        }
        StmtKind::Block(_, parts) => value(f, &parts[0], ty),
        _ => choice(f, stmt, &mut |f, branch| value(f, branch, ty)),
    }
}

/// A statement that binds names or picks a branch.
fn choice<'f, 'a>(
    f: &mut Frame<'f, 'a>,
    stmt: &'a Stmt,
    go: &mut dyn FnMut(&mut Frame<'f, 'a>, &'a Stmt) -> Term,
) -> Term {
    match &stmt.kind {
        StmtKind::Let(inner) => {
            binding::define(f, &inner.definitions);
            go(f, &inner.body)
        }
        StmtKind::LetBe(inner) => {
            binding::choose(f, &inner.bind, inner.condition.as_ref(), stmt.span.into());
            go(f, &inner.body)
        }
        StmtKind::If(test, then, otherwise) => {
            let (test, then) = (condition(f, test), f.fragment(|f| go(f, then)));
            let otherwise = f.fragment(|f| otherwise.as_ref().map_or(terms::unit(), |otherwise| go(f, otherwise)));
            f.either(&test, then, otherwise)
        }
        StmtKind::Cases(cases) => binding::cases(f, cases, None, go),
        _ => unreachable!("the statement makes a choice"),
    }
}

pub fn lower<'a>(f: &mut Frame<'_, 'a>, stmt: &'a Stmt) {
    let own = Vec::from_iter(Node::Stmt(stmt).children().into_iter().filter(|node| !matches!(node, Node::Stmt(_))));
    let calls = f.is_effectful && own.iter().any(|&node| !f.out.effects.within(f.module(), node).is_none());
    let (copies_reads, span) =
        (std::mem::replace(&mut f.copies_reads, calls), std::mem::replace(&mut f.span, stmt.span));
    threads::before(f, &own);
    let outer = std::mem::take(&mut f.steps);
    let names = f.scope.values.len();
    form(f, stmt);
    f.scope.values.truncate(names);
    let steps = std::mem::replace(&mut f.steps, outer);
    let block = f.statements(steps);
    f.steps.extend(block.into_iter().map(super::frame::Step::Do));
    (f.copies_reads, f.span) = (copies_reads, span);
}

fn form<'a>(f: &mut Frame<'_, 'a>, stmt: &'a Stmt) {
    use StmtKind::*;
    match &stmt.kind {
        Let(_) | LetBe(_) | If(..) | Cases(_) => drop(choice(f, stmt, &mut |f, branch| {
            lower(f, branch);
            terms::unit()
        })),
        Block(variables, parts) => block(f, variables, parts),
        Assign(one) => assignment::lower(f, std::slice::from_ref(one), stmt.span),
        Atomic(all) => assignment::lower(f, all, stmt.span),
        Loop(inner) => loops::lower(f, inner),
        Nondeterministic(parts) => in_any_order(f, parts),
        Call(call) if !returns(f.spec, call) => drop(expression::lower(f, call)),
        Call(result) | Return(Some(result)) => {
            let (result, wanted) = (Operand::of(f, result), f.completion.result.clone().expect("it is in a body").0);
            let value = if wanted == Type::Void { terms::unit() } else { result.narrowed(f, &wanted) };
            completion::give(f, &value);
        }
        Return(None) => completion::leave(f, Way::Return),
        Always { cleanup, body } => exception::always(f, cleanup, body),
        Trap(handler, body) => exception::trap(f, handler, body),
        Tixe(handlers, body) => exception::tixe(f, handlers, body),
        Exit(value) => {
            let value = value.as_ref().map_or(terms::unit(), |value| expression::lower(f, value));
            completion::exit(f, &value);
        }
        Error => f.require("error statement", stmt.span.into(), truth(false), "false".into()),
        Skip => {}
        Specification(contract) => satisfiability::specification(f, stmt, contract),
        Start(objects) => threads::start(f, objects),
        Stop(objects) => threads::stop(f, objects),
        Duration(amount, body) | Cycles(amount, body) => {
            let amount = narrow(f, amount, &Type::REAL);
            let amount = f.hold(amount);
            lower(f, body);
            if f.out.is_for_run && matches!(stmt.kind, Duration(..)) {
                schedule::pass(f, &amount);
            }
        }
        NotYetSpecified | SubclassResponsibility => {
            drop(f.unmodelled("a statement that is not given", Site::from(stmt.span), Sort::Bool))
        }
    }
}

fn block<'a>(f: &mut Frame<'_, 'a>, declarations: &'a [Declaration], parts: &'a [Stmt]) {
    let (spec, outer) = (f.spec, f.completion.variables.clone());
    for declaration in declarations {
        let binder = spec.binder_of(&declaration.variable).expect("a variable has a name");
        let (name, ty) = (&spec.binder(binder).name, &spec.binder(binder).ty);
        let (var, initial) =
            (f.out.variable(name, ty), declaration.initial.as_ref().map(|initial| narrow(f, initial, ty)));
        let is_set = initial.is_none().then(|| f.local(Sort::Bool));
        is_set.iter().for_each(|is_set| f.assign(is_set, &truth(false)));
        f.assign(&var, &initial.unwrap_or_else(|| terms::filler(var.ty())));
        f.locals.insert(var.clone());
        f.out.assignable.insert(var.clone());
        f.scope.values.insert(binder, var.term());
        f.completion.variables.push(Variable { binder, var, is_set });
    }
    for part in parts {
        lower(f, part);
        for variable in &mut f.completion.variables {
            variable.is_set.take_if(|_| always_assigns(spec, part, variable.binder));
        }
    }
    f.completion.variables = outer;
}

fn in_any_order<'a>(f: &mut Frame<'_, 'a>, parts: &'a [Stmt]) {
    let (pending, all) = (f.local(Sort::set(Sort::Int)), apply(Op::Range, [&Term::int(0), &Term::int(parts.len())]));
    f.assign(&pending, &all);
    let round = |f: &mut Frame<'_, 'a>| {
        let next = f.pick(pending.term());
        f.assign(&pending, &apply(Op::Difference, [&pending, &terms::singleton(&next)]));
        let options =
            Vec::from_iter(parts.iter().enumerate().map(|(i, part)| (terms::equal(&next, &Term::int(i)), part)));
        f.first_of(&options, &mut |f, part| {
            lower(f, part);
            terms::unit()
        });
    };
    if parts.len() <= MOST_UNROLLED {
        return parts.iter().for_each(|_| round(f));
    }
    loops::repeat(f, None, vec![apply(Op::Subset, [&pending, &all])], |f, label| {
        f.emit(StatementKind::If(terms::is_empty(&pending), loops::jump(f, label), Vec::new()));
        round(f);
    });
}
