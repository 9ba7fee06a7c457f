//! Calls and function values: the choice among overloads, and of template arguments.

use verif_source::{Diagnostic, Span};

use super::context::{Checked, Context, Refusal};
use super::expression::{self, attempt};
use super::{access, count, written};
use crate::names::Namespace;
use crate::syntax::{self, CallableKind, Path};
use crate::typed::{CallableId, ExprId, ExprKind, Instance};
use crate::types::inference::{Bounds, has_unknown};
use crate::types::relation::{Rule, is_subtype};
use crate::types::{Kind, Signature, Type};

/// One way to read a call or a function's address.
struct Reading {
    instance: Instance,
    signature: Signature,
    arguments: Vec<ExprId>,
}

pub fn call(
    cx: &mut Context,
    callee: &syntax::Expr,
    template: &[syntax::Type],
    arguments: &[syntax::Expr],
    expected: Option<Type>,
    span: Span,
) -> Checked<(ExprKind, Type)> {
    let is_variable = |path: &Path| path.module.is_empty() && cx.scope.contains_key(&path.name.text);
    let Some(path) = access::as_path(cx, callee).filter(|path| !is_variable(path)) else {
        return apply(cx, callee, arguments, span);
    };
    let overloads = match overloads(cx, &path) {
        Err(_) if access::variable(cx, &path).is_ok() => return apply(cx, callee, arguments, span),
        found => found?,
    };
    let template = written::list(cx, template)?;
    let mut candidates = overloads.clone();
    candidates.retain(|&id| cx.program[id].parameters.len() == arguments.len());
    if candidates.is_empty() {
        let name = &path.name.text;
        let message = match overloads[..] {
            [only] => wrong_arity(&format!("`{name}`"), cx.program[only].parameters.len(), arguments.len()),
            _ => format!("no `{name}` takes {}", count(arguments.len(), "argument")),
        };
        return Err(with_overloads(cx, Diagnostic::error(span, message), &overloads).into());
    }
    let readings = candidates.iter().map(|&id| read_call(cx, id, &path, &template, arguments, expected)).collect();
    let reading = choose(cx, &path, &candidates, readings, expected, |_, signature| signature.result)
        .map_err(|refusal| arguments.iter().find_map(|argument| hopeless(cx, argument)).unwrap_or(refusal))?;
    Ok((ExprKind::Call(reading.instance, reading.arguments), reading.signature.result))
}

/// An error within an argument, which no choice of overload would cure.
fn hopeless(cx: &mut Context, argument: &syntax::Expr) -> Option<Refusal> {
    let depends_on_context = matches!(argument.kind, syntax::ExprKind::Address(..) | syntax::ExprKind::Call { .. });
    attempt(cx, argument, None).err().filter(|_| !depends_on_context)
}

fn wrong_arity(callee: &str, wanted: usize, given: usize) -> String {
    format!("{callee} takes {}, but is given {given}", count(wanted, "argument"))
}

fn overloads(cx: &Context, path: &Path) -> Checked<Vec<CallableId>> {
    Ok(cx.resolve(path, Namespace::Callable)?.into_iter().map(|declared| CallableId(declared.index)).collect())
}

fn apply(cx: &mut Context, callee: &syntax::Expr, arguments: &[syntax::Expr], span: Span) -> Checked<(ExprKind, Type)> {
    let callee = attempt(cx, callee, None)?;
    let Kind::Callable(signature) = cx.program.types.shape(cx.type_of(callee)) else {
        return Err(access::wrong_shape(cx, callee, "a function or method").into());
    };
    if signature.parameters.len() != arguments.len() {
        let callee = format!("this `{}`", cx.show(cx.type_of(callee)));
        return Err(Diagnostic::error(span, wrong_arity(&callee, signature.parameters.len(), arguments.len())).into());
    }
    Ok((ExprKind::Apply(callee, check_arguments(cx, arguments, &signature)?), signature.result))
}

fn check_arguments(cx: &mut Context, arguments: &[syntax::Expr], signature: &Signature) -> Checked<Vec<ExprId>> {
    arguments.iter().zip(signature.parameters.iter()).map(|(argument, &ty)| attempt(cx, argument, Some(ty))).collect()
}

/// A reading whose arguments fit, and if possible whose result does.
fn read_call(
    cx: &mut Context,
    callable: CallableId,
    path: &Path,
    template: &[Type],
    arguments: &[syntax::Expr],
    expected: Option<Type>,
) -> Checked<Reading> {
    let wanted = cx.program[callable].template.len();
    let guesses = if template.is_empty() && wanted > 0 {
        guesses(cx, callable, arguments, expected)
    } else {
        written::expect_template_arguments(&path.name, wanted, template.len(), path.span)?;
        vec![template.to_vec()]
    };
    let mut fallback: Option<Checked<Reading>> = None;
    for guess in guesses {
        let instance = Instance { callable, arguments: guess };
        let signature = cx.program.signature(&instance);
        match check_arguments(cx, arguments, &signature).map(|arguments| Reading { instance, signature, arguments }) {
            Ok(reading) if expected.is_none_or(|ty| cx.accepts(ty, reading.signature.result)) => return Ok(reading),
            other => drop(fallback.get_or_insert(other)),
        }
    }
    fallback.unwrap_or(Err(Refusal(None)))
}

fn with_unknowns(cx: &mut Context, callable: CallableId) -> (Signature, Bounds) {
    let unknowns = cx.program[callable].template.len();
    let arguments = (0..unknowns).map(|unknown| cx.types().intern(Kind::Unknown(unknown))).collect();
    (cx.program.signature(&Instance { callable, arguments }), Bounds::new(unknowns))
}

/// Template arguments to try: from all the arguments, from those whose types are fixed, and from the result.
fn guesses(
    cx: &mut Context,
    callable: CallableId,
    arguments: &[syntax::Expr],
    expected: Option<Type>,
) -> Vec<Vec<Type>> {
    let (signature, mut all) = with_unknowns(cx, callable);
    let (mut fixed, mut result) = (all.clone(), all.clone());
    for (argument, &parameter) in arguments.iter().zip(signature.parameters.iter()) {
        if has_unknown(cx.types(), parameter)
            && let Ok(id) = attempt(cx, argument, None)
        {
            let ty = cx.type_of(id);
            all.require(cx.types(), ty, parameter);
            if !adapts(&cx.program[id].kind) {
                fixed.require(cx.types(), ty, parameter);
            }
        }
    }
    if let Some(expected) = expected {
        result.require(cx.types(), signature.result, expected);
    }
    let unknowns = cx.program[callable].template.len();
    let orders = [[&all, &result, &fixed], [&fixed, &result, &all], [&result, &all, &fixed]];
    let mut guesses: Vec<Vec<Type>> = orders.iter().map(|order| solve(cx, unknowns, order)).collect();
    guesses.dedup();
    guesses
}

/// Whether the expression may fit a type that the type inferred for it does not.
fn adapts(kind: &ExprKind) -> bool {
    use ExprKind::{Array, Lambda, New, Record, Repeat, Tuple};
    expression::is_computed(kind) || matches!(kind, Array(_) | Repeat(..) | Record(_) | Tuple(_) | New(_) | Lambda(..))
}

/// Takes each template argument from the first source that bounds it.
fn solve(cx: &mut Context, unknowns: usize, sources: &[&Bounds]) -> Vec<Type> {
    let mut solution = |unknown| sources.iter().find_map(|bounds| bounds.solution(&mut cx.program.types, unknown));
    (0..unknowns).map(|unknown| solution(unknown).unwrap_or(Type::VOID)).collect()
}

/// Picks the reading with the narrowest parameters, among those that give what is expected.
fn choose(
    cx: &mut Context,
    path: &Path,
    candidates: &[CallableId],
    mut readings: Vec<Checked<Reading>>,
    expected: Option<Type>,
    gives: impl Fn(&mut Context, &Signature) -> Type,
) -> Checked<Reading> {
    if readings.len() == 1 {
        return readings.remove(0);
    }
    let name = &path.name.text;
    let mut fitting: Vec<Reading> = readings.into_iter().flatten().collect();
    let mut is_wanted = |reading: &Reading| {
        let given = gives(cx, &reading.signature);
        expected.is_none_or(|expected| cx.accepts(expected, given))
    };
    if fitting.len() > 1 {
        fitting.retain(&mut is_wanted);
    }
    if fitting.is_empty() {
        let result = expected.map(|ty| format!(" and gives `{}`", cx.show(ty))).unwrap_or_default();
        let error = Diagnostic::error(path.span, format!("no `{name}` fits here{result}"));
        return Err(with_overloads(cx, error, candidates).into());
    }
    let is_best = |cx: &mut Context, own: usize| {
        (0..fitting.len()).all(|other| own == other || is_better(cx, &fitting[own], &fitting[other]))
    };
    match (0..fitting.len()).find(|&own| is_best(cx, own)) {
        Some(best) => Ok(fitting.remove(best)),
        None => {
            let rivals: Vec<_> = fitting.iter().map(|reading| reading.instance.callable).collect();
            let error = Diagnostic::error(path.span, format!("more than one `{name}` fits here"));
            Err(with_overloads(cx, error, &rivals).help("choose one with a cast").into())
        }
    }
}

fn is_better(cx: &mut Context, own: &Reading, other: &Reading) -> bool {
    let mut within = |a: &Reading, b: &Reading| {
        let (a, b) = (&a.signature.parameters, &b.signature.parameters);
        a.len() == b.len() && a.iter().zip(b.iter()).all(|(&a, &b)| is_subtype(cx.types(), a, b, Rule::Certain))
    };
    within(own, other) && (!within(other, own) || own.instance.arguments.len() < other.instance.arguments.len())
}

fn with_overloads(cx: &Context, error: Diagnostic, overloads: &[CallableId]) -> Diagnostic {
    overloads.iter().fold(error, |error, &id| {
        let callable = &cx.program[id];
        error.label(
            callable.name.span,
            format!("takes `{}`", cx.program.types.show_list(&callable.signature.parameters)),
        )
    })
}

/// `&f`, or `&f(int)`.
pub fn address(
    cx: &mut Context,
    path: &Path,
    parameters: Option<&[syntax::Type]>,
    expected: Option<Type>,
) -> Checked<(ExprKind, Type)> {
    let mut candidates = overloads(cx, path)?;
    candidates.retain(|&id| cx.program[id].kind != CallableKind::Variant);
    if candidates.is_empty() {
        return Err(Diagnostic::error(path.span, "a variant relates two states, and cannot be used as a value").into());
    }
    if let Some(parameters) = parameters.filter(|parameters| !parameters.is_empty()) {
        let (all, parameters) = (candidates.clone(), written::list(cx, parameters)?);
        candidates.retain(|&id| cx.program[id].signature.parameters[..] == parameters);
        if candidates.is_empty() {
            let message = format!("no `{}` takes `{}`", path.name.text, cx.program.types.show_list(&parameters));
            return Err(with_overloads(cx, Diagnostic::error(path.span, message), &all).into());
        }
    }
    let as_value = |cx: &mut Context, signature: &Signature| cx.types().intern(Kind::Callable(signature.clone()));
    let mut readings = Vec::new();
    for &callable in &candidates {
        let (signature, mut bounds) = with_unknowns(cx, callable);
        let (ty, unknowns) = (as_value(cx, &signature), cx.program[callable].template.len());
        readings.push(if unknowns > 0 && expected.is_none() {
            let message = format!("nothing here tells the template arguments of `{}`", path.name.text);
            Err(Diagnostic::error(path.span, message).help("assign it to a variable first").into())
        } else {
            bounds.require(cx.types(), ty, expected.unwrap_or(ty));
            let instance = Instance { callable, arguments: solve(cx, unknowns, &[&bounds]) };
            Ok(Reading { signature: cx.program.signature(&instance), instance, arguments: Vec::new() })
        });
    }
    let reading = choose(cx, path, &candidates, readings, expected, as_value)?;
    Ok((ExprKind::Address(reading.instance), as_value(cx, &reading.signature)))
}
