//! Calls, and the making of function values.

use verif_ir::{Call, CallStatement, Callee, Duty, Op, ProcedureId, StatementKind, Term, Type as Sort, Var};

use super::expression::{as_type, in_sort, operands, value};
use super::frame::Frame;
use super::output::{Job, Output};
use super::terms::{self, coerce};
use crate::modules::ModuleId;
use crate::syntax::{BinaryOp, CallableKind};
use crate::typed::{Body, Callable, CallableId, ExprId, ExprKind, Instance, LocalId, Program, StaticId};
use crate::types::{Kind, Type};

/// How many heaps a function, a property or a variant takes after its parameters.
pub fn heaps(out: &Output, instance: &Instance) -> usize {
    match out.program[instance.callable].kind {
        CallableKind::Method => 0,
        CallableKind::Variant => 2,
        CallableKind::Function | CallableKind::Property => out.heap_use.by_callable(instance.callable).into(),
    }
}

/// A list of `where` clauses has no precondition to say when it is defined, so each use must show that it is. That
/// cannot be said of a list that uses itself, which must be defined everywhere.
pub fn is_checked_at_calls(program: &Program, id: CallableId) -> bool {
    let (mut pending, mut seen, mut is_partial) = (vec![id], verif_ir::Set::default(), false);
    while let Some(next) = pending.pop() {
        let Body::Clauses(clauses) = &program[next].body else { continue };
        for expr in clauses.iter().flat_map(|&clause| program.descendants(clause)) {
            use ExprKind::{Binary, Call, Cast, Index, Quantified, Repeat, WithElement};
            match &expr.kind {
                Call(callee, _) if callee.callable == id => return false,
                Call(callee, _) if seen.insert(callee.callable) => pending.push(callee.callable),
                _ => {}
            }
            is_partial |= matches!(
                expr.kind,
                Index(..)
                    | WithElement(..)
                    | Repeat(..)
                    | Quantified(..)
                    | Cast(_)
                    | Call(..)
                    | Binary(BinaryOp::Divide | BinaryOp::Remainder | BinaryOp::Power, ..)
            );
        }
    }
    is_partial && program[id].requires.is_empty()
}

pub fn direct(f: &mut Frame, expr: ExprId, instance: &Instance, arguments: &[ExprId]) -> Term {
    let parameters = f.out.program.signature(instance).parameters;
    let terms = operands(f, arguments, |f, position| as_type(f, arguments[position], parameters[position]));
    invoke(f, expr, instance, terms)
}

/// Calls `instance` on terms of its parameters' types. `expr` answers for the precondition.
pub fn invoke(f: &mut Frame, expr: ExprId, instance: &Instance, arguments: Vec<Term>) -> Term {
    let Callable { name, template, requires, .. } = &f.out.program[instance.callable];
    let (name, template, requires) = (name.text.clone(), template.clone(), requires.clone());
    let concrete = instance.arguments.iter().map(|&ty| f.concrete(ty)).collect();
    let instance = Instance { callable: instance.callable, arguments: f.out.canonical(&template, concrete) };
    let signature = f.out.program.signature(&instance);
    let mut args: Vec<Term> = arguments
        .into_iter()
        .zip(signature.parameters.iter())
        .map(|(term, &ty)| coerce(term, &f.out.sort(ty)))
        .collect();
    for earlier in [f.looks_back, true].into_iter().take(heaps(f.out, &instance)) {
        let outer = std::mem::replace(&mut f.looks_back, earlier);
        args.push(f.needed_heap());
        f.looks_back = outer;
    }
    let duty = if is_checked_at_calls(f.out.program, instance.callable) {
        f.duty("precondition", f.span(expr), |f| format!("{} is defined", f.quote(expr)))
    } else if requires.is_empty() {
        Duty::Assume
    } else {
        f.duty("precondition", f.span(expr), |f| {
            let clauses: Vec<String> = requires.iter().map(|&clause| f.quote(clause)).collect();
            format!("{} requires {}", f.quote(expr), clauses.join(" requires "))
        })
    };
    let (procedure, result) = (f.out.procedure(Job::Callable(instance)), f.out.sort(signature.result));
    if signature.is_method {
        let result = (signature.result != Type::UNIT).then_some(result);
        return statement(f, expr, Callee::Procedure(procedure, duty), args, result);
    }
    pure(procedure, &name, result, duty, args)
}

pub fn pure(procedure: ProcedureId, name: &str, result: Sort, precondition: Duty, args: Vec<Term>) -> Term {
    Term::app(Op::Call(Call { procedure, name: name.into(), result, precondition }.into()), args)
}

fn statement(f: &mut Frame, expr: ExprId, callee: Callee, args: Vec<Term>, result: Option<Sort>) -> Term {
    let result = result.map(|sort| f.temporary("returned", sort));
    f.emit(StatementKind::Call(CallStatement { result: result.clone(), callee, args }), f.span(expr));
    result.map_or_else(terms::null, |result| result.term())
}

pub fn indirect(f: &mut Frame, expr: ExprId, callee: ExprId, arguments: &[ExprId]) -> Term {
    let Kind::Callable(signature) = f.out.program.types.shape(f.type_of(callee)) else {
        unreachable!("only a function value is applied")
    };
    let exprs = [&[callee], arguments].concat();
    let mut terms = operands(f, &exprs, |f, position| match position {
        0 => in_sort(f, callee, &Sort::Function),
        _ => coerce(as_type(f, exprs[position], signature.parameters[position - 1]), &Sort::Any),
    });
    let result = if signature.is_method {
        let function = Callee::Value(terms.remove(0));
        statement(f, expr, function, terms, (signature.result != Type::UNIT).then_some(Sort::Any))
    } else {
        Term::app(Op::Invoke, terms)
    };
    f.trusted(result, signature.result)
}

/// The value of a final static variable.
pub fn constant(f: &mut Frame, id: StaticId) -> Term {
    let variable = f.out.program[id].clone();
    let sort = f.out.sort(variable.ty);
    f.out.rely_on(variable.module);
    let term = match variable.value.map(|value| &f.out.program[value].kind) {
        Some(ExprKind::Literal(literal)) => coerce(Term::constant(value(literal.clone())), &sort),
        _ => pure(f.out.procedure(Job::Constant(id)), &variable.name.text, sort.clone(), Duty::Assume, Vec::new()),
    };
    let is_checked_here = f.checks_types && variable.module == ModuleId::ENTRY;
    if !is_checked_here || f.typing(&Var::new("", sort.clone()), variable.ty).as_bool() == Some(true) {
        return term;
    }
    let guard = pure(f.out.procedure(Job::Guard(id)), &variable.name.text, Sort::Bool, Duty::Assume, Vec::new());
    terms::after(&guard, term)
}

/// The variables around a lambda that it reads.
pub fn captured(program: &Program, lambda: ExprId) -> Vec<LocalId> {
    let mut bound = Vec::new();
    let mut free = verif_ir::Set::default();
    for expr in program.descendants(lambda) {
        match &expr.kind {
            ExprKind::Lambda(parameters, _) => bound.extend(parameters),
            ExprKind::Quantified(_, ranges, _) => bound.extend(ranges.iter().map(|range| range.variable)),
            ExprKind::Local(local) if !bound.contains(local) => drop(free.insert(*local)),
            _ => {}
        }
    }
    free.into_iter().collect()
}

pub fn closure(f: &mut Frame, expr: ExprId) -> Term {
    let locals = captured(f.out.program, expr);
    let values = locals.into_iter().map(|local| coerce(f.values[&local].clone(), &f.sort(f.out.program[local].ty)));
    let values: Vec<Term> = values.collect();
    let ty = f.concrete(f.type_of(expr));
    let mut job = (expr, f.setting.clone());
    // `&f` is one value wherever it is written, unless each place must answer for a precondition.
    if let ExprKind::Address(instance) = f.out.program[expr].kind.clone()
        && f.out.program[instance.callable].requires.is_empty()
        && !is_checked_at_calls(f.out.program, instance.callable)
    {
        let arguments = instance.arguments.iter().map(|&ty| f.concrete(ty)).collect();
        job = f.out.addresses.entry(Instance { arguments, ..instance }).or_insert(job).clone();
    }
    Term::app(Op::Closure(f.out.procedure(Job::Closure(job.0, job.1)), f.out.signature(ty)), values)
}
