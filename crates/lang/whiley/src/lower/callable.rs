//! Functions, methods, properties and variants, each as one procedure for every list of template arguments.

use verif_ir::{Contract, Interface, Nature, Op, Postcondition, Procedure, Shape, Term, Trust, Type as Sort, Var};

use super::expression::{as_type, conjunction, formula};
use super::frame::{Answerable, Frame, Heap};
use super::output::{Output, Setting};
use super::statement::{self, Surroundings};
use super::{assignment, call, shapes, terms};
use crate::modules::ModuleId;
use crate::syntax::CallableKind;
use crate::typed::{Body, Callable, ExprId, Instance, LocalId, Statement, StatementKind};
use crate::types::Type;

pub fn lower(out: &mut Output, instance: &Instance) -> Procedure {
    let callable = out.program[instance.callable].clone();
    let is_template = out.own_arguments(&callable.template) == instance.arguments;
    let is_own = callable.module == ModuleId::ENTRY && is_template && !callable.modifiers.is_unsafe;
    let is_native = matches!(callable.body, Body::Native);
    note_trust(out, &callable);
    let setting = Setting {
        definition: callable.name.text.clone(),
        template: callable.template.clone(),
        arguments: instance.arguments.clone(),
        is_verified: (is_own || out.checks_everything) && !is_native,
    };
    let heaps: Vec<Var> =
        ["heap", "old_heap"].iter().take(call::heaps(out, instance)).map(|&name| Var::new(name, Sort::Heap)).collect();
    let (nature, heap) = match callable.kind {
        CallableKind::Method => (Nature::Effectful, Heap::Global),
        CallableKind::Function => (Nature::Opaque, Heap::Given(heaps.clone())),
        CallableKind::Property | CallableKind::Variant => (Nature::Transparent, Heap::Given(heaps.clone())),
    };
    let trust = if is_native { Trust::Native } else { setting.trust() };
    let f = &mut Frame::new(out, setting, heap);

    let mut inputs: Vec<Var> = callable.parameters.iter().map(|&parameter| f.variable(parameter)).collect();
    let mut shapes: Vec<Shape> = callable.signature.parameters.iter().map(|&ty| shape(f, ty)).collect();
    let result = result(f, &callable);
    let mut contract = contract(f, &callable, &inputs, result.as_ref());
    if let Body::Clauses(clauses) = &callable.body
        && !f.out.checks_everything
        && call::is_checked_at_calls(f.out.program, instance.callable)
    {
        let value = f.answered_by(Answerable::Caller, |f| conjunction(f, clauses));
        contract.requires.push(terms::after(&value, terms::truth(true)));
        f.answerable = Answerable::Nobody;
    }
    body(f, &callable, result.as_ref());
    shapes.extend(heaps.iter().map(|_| Shape::Of(Sort::Heap)));
    inputs.extend(heaps);

    let is_hidden = !is_template || callable.module != ModuleId::ENTRY || callable.kind == CallableKind::Variant;
    let interface = Interface { result, shapes, contract, nature, trust, is_hidden, ..Interface::default() };
    f.procedure(callable.name.text.to_string(), callable.name.span, inputs, interface)
}

pub fn shape(f: &mut Frame, ty: Type) -> Shape {
    let ty = f.concrete(ty);
    shapes::shape(f.out, ty)
}

fn note_trust(out: &mut Output, callable: &Callable) {
    let (name, kind) = (&callable.name, callable.kind.word());
    out.rely_on(callable.module);
    let reason = if matches!(callable.body, Body::Native) {
        "is native"
    } else if callable.modifiers.is_unsafe {
        "is unsafe"
    } else {
        return;
    };
    out.assumptions.insert((name.span, format!("the {kind} `{}` keeps its contract: it {reason}", name.text)));
}

/// Several results are one tuple. A function that has none gives null.
fn result(f: &mut Frame, callable: &Callable) -> Option<Var> {
    let ty = callable.signature.result;
    match callable.results[..] {
        [] if callable.kind == CallableKind::Method => None,
        [only] => {
            let result = f.declare(only);
            f.out.origins.variables.entry(result.term()).or_insert((String::new(), ty));
            Some(result)
        }
        _ => {
            let sort = f.sort(ty);
            let result = f.temporary("result", sort);
            for (position, &member) in callable.results.iter().enumerate() {
                f.bind(member, terms::field(result.term(), &terms::member(position)));
            }
            Some(result)
        }
    }
}

fn contract(f: &mut Frame, callable: &Callable, inputs: &[Var], result: Option<&Var>) -> Contract {
    let signature = &callable.signature;
    let input_types = typings(f, inputs.iter().zip(signature.parameters.iter().copied()));
    let requires =
        f.answered_by(Answerable::Caller, |f| callable.requires.iter().map(|&clause| formula(f, clause)).collect());
    let result_types = typings(f, result.map(|result| (result, signature.result)));
    let ensures = callable.ensures.iter().map(|&clause| {
        let (formula, span) = (formula(f, clause), f.span(clause));
        Postcondition { span, duty: f.duty("postcondition", span, |f| f.quote(clause)), formula }
    });
    Contract { input_types, requires, result_types, ensures: ensures.collect() }
}

pub fn typings<'v>(f: &mut Frame, vars: impl IntoIterator<Item = (&'v Var, Type)>) -> Vec<Term> {
    vars.into_iter().map(|(var, ty)| f.fresh_typing(var, ty)).filter(|fact| fact.as_bool() != Some(true)).collect()
}

fn body(f: &mut Frame, callable: &Callable, result: Option<&Var>) {
    let (ty, span) = (callable.signature.result, callable.name.span);
    let value = match &callable.body {
        Body::Native => None,
        Body::Clauses(clauses) => Some(conjunction(f, clauses)),
        Body::Block(statements) if callable.kind == CallableKind::Property => {
            // Every path returns, so no run gives this.
            let beyond = terms::coerce(terms::null(), &f.sort(ty));
            Some(expression_of(f, statements, beyond, ty))
        }
        Body::Block(statements) => {
            if let Some(result) = result.filter(|_| ty == Type::UNIT) {
                f.assign(result, terms::null(), span);
            }
            if callable.results.len() > 1 {
                callable.results.iter().for_each(|&member| drop(f.declare(member)));
            }
            let scope = [&callable.parameters[..], &callable.results].concat();
            let result = result.map(|result| (result.clone(), ty));
            statement::sequence(f, &mut Surroundings { result, scope, ..Surroundings::default() }, statements);
            None
        }
    };
    if let (Some(result), Some(value)) = (result, value) {
        f.assign(result, value, span);
    }
}

/// What a property returns, if it runs `block` and then, unless that returns, goes on to give `rest`.
fn expression_of(f: &mut Frame, block: &[Statement], rest: Term, ty: Type) -> Term {
    let values: Vec<Option<Term>> = block
        .iter()
        .map(|statement| match &statement.kind {
            StatementKind::Declare(locals, Some(value)) => Some(define(f, locals, *value)),
            _ => None,
        })
        .collect();
    block.iter().zip(values).rev().fold(rest, |rest, (statement, value)| match (&statement.kind, value) {
        (_, Some(value)) => terms::after(&value, rest),
        (StatementKind::Return(Some(value)), _) => as_type(f, *value, ty),
        (StatementKind::If(condition, then, otherwise), _) => {
            let condition = formula(f, *condition);
            let [then, otherwise] = [then, otherwise].map(|branch| expression_of(f, branch, rest.clone(), ty));
            Term::app(Op::Ite, [condition, then, otherwise])
        }
        _ => rest,
    })
}

/// Terms have no variables of their own, so each name stands for its value.
fn define(f: &mut Frame, locals: &[LocalId], value: ExprId) -> Term {
    let whole = assignment::initial_value(f, locals, value);
    f.values.extend(assignment::shares(locals, &whole));
    whole
}
