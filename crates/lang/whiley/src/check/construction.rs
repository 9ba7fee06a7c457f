//! Expressions that build a value from parts. What is expected of the whole is passed on to them.

use verif_source::Diagnostic;

use super::context::{Checked, Context, Refusal};
use super::expression::{self, attempt};
use super::{access, written};
use crate::flow::effects;
use crate::syntax::{self, ExprKind as Syntax, Name};
use crate::typed::{ExprId, ExprKind};
use crate::types::narrowing::upper_bound;
use crate::types::relation::{Rule, is_subtype};
use crate::types::{Kind, Signature, Type};

/// Tries the members of `expected` that have the right shape, in order.
pub fn elaborate(cx: &mut Context, expr: &syntax::Expr, expected: Option<Type>) -> Checked<ExprId> {
    let mut members = expected.map(|expected| cx.types().members(expected)).unwrap_or_default();
    members.retain(|&member| suits(&expr.kind, &cx.types().shape(member)));
    let mut refusals: Vec<Refusal> = Vec::new();
    for &member in &members {
        match build(cx, expr, Some(member)) {
            Ok(id) => return Ok(id),
            Err(refusal) => refusals.push(refusal),
        }
    }
    if refusals.len() == 1 && !cx.is_2016() {
        return Err(refusals.remove(0));
    }
    let id = build(cx, expr, None)?;
    expression::conform(cx, id, expected)
        .map_err(|refusal| missing_field(cx, id, expected).map_or(refusal, Refusal::from))
}

fn suits(expr: &Syntax, shape: &Kind) -> bool {
    match (expr, shape) {
        (Syntax::Array(_) | Syntax::Repeat(..) | Syntax::WithElement(..), Kind::Array(_)) => true,
        (Syntax::New(_), Kind::Reference(_)) => true,
        (Syntax::Record(fields), Kind::Record(record)) => {
            let wanted = fields.iter().filter(|(name, _)| record.field(&name.text).is_some()).count();
            wanted == record.fields.len() && (record.open || wanted == fields.len())
        }
        (Syntax::WithField(_, name, _), Kind::Record(record)) => record.field(&name.text).is_some(),
        (Syntax::Tuple(members), Kind::Tuple(types)) => members.len() == types.len(),
        (Syntax::Lambda(parameters, _), Kind::Callable(signature)) => parameters.len() == signature.parameters.len(),
        _ => false,
    }
}

fn build(cx: &mut Context, expr: &syntax::Expr, goal: Option<Type>) -> Checked<ExprId> {
    let shape = goal.map(|goal| cx.types().shape(goal));
    let inner = if let Some(Kind::Array(inner) | Kind::Reference(inner)) = shape { Some(inner) } else { None };
    let field = |name: &Name| if let Some(Kind::Record(record)) = &shape { record.field(&name.text) } else { None };
    let (kind, ty) = match &expr.kind {
        Syntax::Array(elements) => {
            let elements = elements.iter().map(|element| part(cx, element, inner)).collect::<Checked<Vec<_>>>()?;
            let element = common_type(cx, &elements);
            (ExprKind::Array(elements), cx.types().array(element))
        }
        Syntax::Repeat(value, length) => {
            let (value, length) = (part(cx, value, inner)?, part(cx, length, Some(Type::INT))?);
            (ExprKind::Repeat(value, length), cx.program.types.array(cx.type_of(value)))
        }
        Syntax::WithElement(array, index, value) => {
            let array = part(cx, array, goal)?;
            let element = access::element(cx, array)?;
            let (index, value) = (part(cx, index, Some(Type::INT))?, part(cx, value, inner.or(Some(element)))?);
            let element = upper_bound(&mut cx.program.types, cx.program.exprs[value.0].ty, element);
            (ExprKind::WithElement(array, index, value), cx.types().array(element))
        }
        Syntax::Record(fields) => {
            let fields = fields.iter().map(|(name, value)| Ok((name.text.clone(), part(cx, value, field(name))?)));
            let fields = fields.collect::<Checked<Vec<_>>>()?;
            let types = fields.iter().map(|(name, value)| (name.clone(), cx.type_of(*value))).collect();
            (ExprKind::Record(fields), cx.types().record(types, false))
        }
        Syntax::WithField(record, name, value) => {
            let record = part(cx, record, goal)?;
            let old = access::field(cx, record, name)?;
            let value = part(cx, value, field(name).or(Some(old)))?;
            let Kind::Record(shape) = cx.program.types.shape(cx.type_of(record)) else {
                return Err(access::wrong_shape(cx, record, "a record").into());
            };
            let new = upper_bound(&mut cx.program.types, cx.program.exprs[value.0].ty, old);
            (ExprKind::WithField(record, name.text.clone(), value), cx.types().with_field(&shape, &name.text, new))
        }
        Syntax::Tuple(members) => {
            let wanted =
                |position| if let Some(Kind::Tuple(types)) = &shape { types.get(position).copied() } else { None };
            let members = members.iter().enumerate().map(|(position, member)| part(cx, member, wanted(position)));
            let members = members.collect::<Checked<Vec<_>>>()?;
            let types = members.iter().map(|&member| cx.type_of(member)).collect();
            (ExprKind::Tuple(members), cx.types().tuple(types))
        }
        Syntax::New(value) => {
            let value = part(cx, value, inner)?;
            (ExprKind::New(value), cx.program.types.intern(Kind::Reference(inner.unwrap_or(cx.type_of(value)))))
        }
        Syntax::Lambda(parameters, body) => {
            let wanted = if let Some(Kind::Callable(signature)) = shape { Some(signature) } else { None };
            cx.scoped(|cx| lambda(cx, parameters, body, wanted))?
        }
        _ => return expression::elaborate(cx, expr, goal),
    };
    Ok(cx.program.add(kind, ty, expr.span))
}

/// A literal holds nothing that is worth remembering, and long arrays are made of them.
fn part(cx: &mut Context, expr: &syntax::Expr, expected: Option<Type>) -> Checked<ExprId> {
    match expr.kind {
        Syntax::Literal(_) => expression::elaborate(cx, expr, expected),
        _ => attempt(cx, expr, expected),
    }
}

fn common_type(cx: &mut Context, elements: &[ExprId]) -> Type {
    elements
        .iter()
        .fold(Type::VOID, |common, &element| upper_bound(&mut cx.program.types, cx.program.exprs[element.0].ty, common))
}

fn lambda(
    cx: &mut Context,
    written: &[syntax::Variable],
    body: &syntax::Expr,
    wanted: Option<Signature>,
) -> Checked<(ExprKind, Type)> {
    let locals = written::bound_variables(cx, written)?;
    let parameters: Vec<Type> = locals.iter().map(|&local| cx.program[local].ty).collect();
    for ((&own, &given), written) in
        parameters.iter().zip(wanted.iter().flat_map(|wanted| wanted.parameters.iter())).zip(written)
    {
        if !is_subtype(cx.types(), given, own, Rule::Unambiguous) {
            let message = format!("this parameter is `{}`, but may be given any `{}`", cx.show(own), cx.show(given));
            return Err(Diagnostic::error(written.ty.span, message).into());
        }
    }
    // A counterexample needs a method that does nothing, which no expression is.
    let result = wanted.as_ref().map(|wanted| wanted.result).filter(|&result| !cx.is_script || result != Type::UNIT);
    let body = expression::elaborate(cx, body, result)?;
    let (is_method, result) = match wanted {
        Some(wanted) => (wanted.is_method, wanted.result),
        None => (effects::needs_method(cx.program, body), cx.type_of(body)),
    };
    let ty = cx.types().intern(Kind::Callable(Signature { is_method, parameters: parameters.into(), result }));
    Ok((ExprKind::Lambda(locals, body), ty))
}

/// A better message for a record that has the wrong fields.
fn missing_field(cx: &mut Context, id: ExprId, expected: Option<Type>) -> Option<Diagnostic> {
    let (ExprKind::Record(fields), Kind::Record(record)) = (cx.program[id].kind.clone(), cx.types().shape(expected?))
    else {
        return None;
    };
    let wanted = cx.show(expected?);
    let extra = fields.iter().find(|(name, _)| !record.open && record.field(name).is_none());
    let missing = record.fields.iter().find(|(name, _)| fields.iter().all(|field| field.0 != *name));
    let message = match (extra, missing) {
        (Some((name, _)), _) => format!("`{wanted}` has no field `{name}`"),
        (_, Some((name, _))) => format!("this record lacks the field `{name}` of `{wanted}`"),
        _ => return None,
    };
    Some(Diagnostic::error(cx.program[id].span, message))
}
