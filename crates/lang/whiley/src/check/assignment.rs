//! Declarations of variables and assignments to them, and how each changes their types.

use verif_source::{Diagnostic, Span};

use super::context::{Checked, Context};
use super::{access, count, expression, written};
use crate::syntax::{self, ExprKind as Syntax};
use crate::typed::{ExprId, ExprKind, LocalId, StatementKind};
use crate::types::relation::{Rule, is_subtype};
use crate::types::{Kind, Type, Types, narrowing};

/// The variables come into scope whatever is refused, so that their uses cause no further errors.
pub fn declare(
    cx: &mut Context,
    variables: &[syntax::Variable],
    value: Option<&syntax::Expr>,
) -> Checked<StatementKind> {
    let locals = variables.iter().map(|variable| written::variable(cx, variable)).collect::<Checked<Vec<_>>>();
    let locals = locals.inspect_err(|_| {
        for name in variables.iter().filter_map(|variable| variable.name.as_ref()) {
            cx.scope.entry(name.text.clone()).or_insert(None);
        }
    })?;
    let types = locals.iter().map(|&local| cx.program[local].ty).collect();
    let ty = cx.types().tuple(types);
    let value = value.map(|value| expression::check(cx, value, ty)).transpose();
    locals.iter().try_for_each(|&local| cx.bind(local))?;
    let value = value?;
    for (position, &local) in locals.iter().enumerate() {
        let member = (locals.len() > 1).then_some(position);
        let narrowed = value.map(|value| narrowed_by(cx, cx.program[local].ty, value, member));
        cx.facts.set(cx.program, local, narrowed.unwrap_or(cx.program[local].ty));
    }
    Ok(StatementKind::Declare(locals, value))
}

pub fn assign(
    cx: &mut Context,
    targets: &[syntax::Expr],
    values: &[syntax::Expr],
    span: Span,
) -> Checked<StatementKind> {
    let mut targets = targets.iter().map(|written| target(cx, written)).collect::<Checked<Vec<_>>>()?;
    if targets.len() > 1 && values.len() == 1 && cx.is_2016() {
        targets = vec![tuple(cx, targets, span)];
    }
    if targets.len() != values.len() {
        let message = format!("this has {} but {}", count(targets.len(), "target"), count(values.len(), "value"));
        let error = Diagnostic::error(span, message);
        let help = "to take a tuple apart, put the targets in parentheses";
        return Err(if values.len() == 1 { error.help(help) } else { error }.into());
    }
    let pairs = targets
        .into_iter()
        .zip(values)
        .map(|(target, value)| Ok((target, expression::check(cx, value, cx.type_of(target))?)));
    let pairs = pairs.collect::<Checked<Vec<_>>>()?;
    for &(target, value) in &pairs {
        learn(cx, target, value, None);
    }
    Ok(StatementKind::Assign(pairs))
}

fn tuple(cx: &mut Context, members: Vec<ExprId>, span: Span) -> ExprId {
    let types = members.iter().map(|&member| cx.type_of(member)).collect();
    let ty = cx.types().tuple(types);
    cx.program.add(ExprKind::Tuple(members), ty, span)
}

/// A variable is written through its declared type, or failing that through its narrowed one.
fn target(cx: &mut Context, written: &syntax::Expr) -> Checked<ExprId> {
    let id = path(cx, written, true).or_else(|_| path(cx, written, false))?;
    let ty = cx.type_of(id);
    if matches!(cx.program[id].kind, ExprKind::Dereference(_)) && hides_fields(cx.types(), ty) {
        let message = format!("a whole `{}` cannot be written through a reference", cx.show(ty));
        return Err(Diagnostic::error(written.span, message)
            .help("it may have more fields; write each field alone")
            .into());
    }
    Ok(id)
}

fn hides_fields(types: &mut Types, ty: Type) -> bool {
    matches!(types.shape(ty), Kind::Record(record) if record.open)
}

fn path(cx: &mut Context, written: &syntax::Expr, as_declared: bool) -> Checked<ExprId> {
    let (kind, ty) = match &written.kind {
        Syntax::Parenthesised(inner) => return path(cx, inner, as_declared),
        Syntax::Dereference(_) => return expression::attempt(cx, written, None),
        Syntax::Tuple(members) => {
            let members = members.iter().map(|member| target(cx, member)).collect::<Checked<_>>();
            return Ok(tuple(cx, members?, written.span));
        }
        Syntax::Name(name) => match access::variable(cx, name)? {
            (ExprKind::Local(local), _) if as_declared => (ExprKind::Local(local), cx.program[local].ty),
            other => other,
        },
        Syntax::Index(array, index) => {
            let array = path(cx, array, as_declared)?;
            let element = access::element(cx, array)?;
            (ExprKind::Index(array, expression::attempt(cx, index, Some(Type::INT))?), element)
        }
        Syntax::Field(record, name) => {
            let record = path(cx, record, as_declared)?;
            (ExprKind::Field(record, name.text.clone()), access::field(cx, record, name)?)
        }
        _ => {
            let error = Diagnostic::error(written.span, "this cannot be assigned to");
            return Err(error.help("only a variable, a field, an element or the target of a reference can").into());
        }
    };
    Ok(cx.program.add(kind, ty, written.span))
}

/// The part of `declared` that holds `value`, or that member of it. As in the compiler, a plain copy tells nothing.
fn narrowed_by(cx: &mut Context, declared: Type, value: ExprId, member: Option<usize>) -> Type {
    use ExprKind::{Apply, Call, Cast, Dereference, Field, Index, Local, Old, Static, Tuple};
    let ty = match (member, cx.program.types.shape(cx.type_of(value))) {
        (None, _) => cx.type_of(value),
        (Some(position), Kind::Tuple(members)) => members[position],
        _ => return declared,
    };
    let deeply = match cx.program[value].kind {
        _ if ty == declared || ty == Type::VOID => return declared,
        Call(..) | Cast(_) => true,
        _ if cx.is_2016() => true,
        Local(_) | Static(_) | Field(..) | Index(..) | Dereference(_) | Old(_) | Apply(..) | Tuple(_) => {
            return declared;
        }
        _ => false,
    };
    narrowing::select(cx.types(), declared, ty, deeply)
}

/// Updates the facts for an assignment of `value`, or of that member of it.
fn learn(cx: &mut Context, target: ExprId, value: ExprId, member: Option<usize>) {
    if let ExprKind::Tuple(targets) = cx.program[target].kind.clone() {
        for (position, inner) in targets.into_iter().enumerate() {
            // Of a tuple within a tuple nothing is learnt, as the target's own type tells nothing new.
            if member.is_none() { learn(cx, inner, value, Some(position)) } else { learn(cx, inner, inner, None) }
        }
        return;
    }
    let root = cx.program.root(target);
    let ExprKind::Local(local) = cx.program[root].kind else { return };
    let narrowed = narrowed_by(cx, cx.type_of(target), value, member);
    let (before, written_as) = (cx.current_type(local), cx.type_of(root));
    let after = match root == target {
        true => Some(narrowed),
        false if before == written_as && narrowed == cx.type_of(target) => None,
        false => after_update(cx, target, local, narrowed),
    };
    cx.facts.set(cx.program, local, after.unwrap_or(written_as));
}

/// The type of `local` once `target`, which is a part of it, holds a value of type `new`.
fn after_update(cx: &mut Context, target: ExprId, local: LocalId, new: Type) -> Option<Type> {
    match cx.program[target].kind.clone() {
        ExprKind::Field(whole, name) => {
            let Kind::Record(record) = shape_now(cx, whole, local)? else { return None };
            let updated = cx.types().with_field(&record, &name, new);
            // If the field is as declared again, the record is of its declared type, constraint and all.
            let declared = cx.program.types.shape(cx.type_of(whole));
            let updated = if declared == cx.types().kind(updated) { cx.type_of(whole) } else { updated };
            after_update(cx, whole, local, updated)
        }
        ExprKind::Index(whole, _) => {
            let Kind::Array(element) = shape_now(cx, whole, local)? else { return None };
            let is_kept = element != cx.type_of(target) && is_subtype(cx.types(), new, element, Rule::Certain);
            let updated = if is_kept { cx.types().array(element) } else { cx.type_of(whole) };
            after_update(cx, whole, local, updated)
        }
        _ => Some(new),
    }
}

/// The shape that flow typing gives a part of `local`.
fn shape_now(cx: &mut Context, part: ExprId, local: LocalId) -> Option<Kind> {
    let ty = match cx.program[part].kind.clone() {
        ExprKind::Field(whole, name) => match shape_now(cx, whole, local)? {
            Kind::Record(record) => record.field(&name)?,
            _ => return None,
        },
        ExprKind::Index(whole, _) => match shape_now(cx, whole, local)? {
            Kind::Array(element) => element,
            _ => return None,
        },
        _ => cx.current_type(local),
    };
    Some(cx.types().shape(ty))
}
