//! Bidirectional typing of expressions: [`infer`] finds a type, and [`check`] works towards one that is wanted.

use verif_source::{Diagnostic, Span};

use super::context::{Checked, Context};
use super::{access, call, condition, construction, written};
use crate::syntax::{self, BinaryOp, ExprKind as Syntax, Literal, UnaryOp};
use crate::typed::{ExprId, ExprKind};
use crate::types::relation::{Overlap, Rule, is_subtype, overlap};
use crate::types::{Kind, Type};

pub fn infer(cx: &mut Context, expr: &syntax::Expr) -> Checked<ExprId> {
    let id = elaborate(cx, expr, None)?;
    if cx.type_of(id) == Type::UNIT {
        return Err(Diagnostic::error(expr.span, "this call returns nothing, so it has no value").into());
    }
    Ok(id)
}

pub fn check(cx: &mut Context, expr: &syntax::Expr, expected: Type) -> Checked<ExprId> {
    elaborate(cx, expr, Some(expected))
}

/// [`check`] or [`infer`], for an expression that may be looked at more than once.
pub fn attempt(cx: &mut Context, expr: &syntax::Expr, expected: Option<Type>) -> Checked<ExprId> {
    const MOST_ATTEMPTS: usize = 1_000_000;
    if let Some(known) = cx.tried.get(&(expr.span, expected)) {
        return known.clone();
    }
    if cx.tried.len() > MOST_ATTEMPTS {
        let error = Diagnostic::error(expr.span, "this expression can be read in too many ways");
        return Err(error.help("give its parts names and types of their own").into());
    }
    let result = match expected {
        Some(expected) => check(cx, expr, expected),
        None => infer(cx, expr),
    };
    cx.tried.insert((expr.span, expected), result.clone());
    result
}

/// Unlike [`infer`], allows a call that returns nothing.
pub fn elaborate(cx: &mut Context, expr: &syntax::Expr, expected: Option<Type>) -> Checked<ExprId> {
    let span = expr.span;
    let (kind, ty) = match &expr.kind {
        Syntax::Parenthesised(inner) => return elaborate(cx, inner, expected),
        Syntax::Old(inner) => {
            let inner = elaborate(cx, inner, expected)?;
            return Ok(cx.program.add(ExprKind::Old(inner), cx.type_of(inner), span));
        }
        Syntax::Array(_)
        | Syntax::Repeat(..)
        | Syntax::WithElement(..)
        | Syntax::Record(_)
        | Syntax::WithField(..)
        | Syntax::Tuple(_)
        | Syntax::New(_)
        | Syntax::Lambda(..) => return construction::elaborate(cx, expr, expected),
        Syntax::Is(..)
        | Syntax::Unary(UnaryOp::Not, _)
        | Syntax::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Implies, ..) => {
            let id = condition::check(cx, expr)?.expr;
            return conform(cx, id, expected);
        }
        Syntax::Literal(literal) => (ExprKind::Literal(literal.clone()), literal_type(cx, literal)),
        Syntax::Name(path) => access::variable(cx, path)?,
        Syntax::Index(array, index) => {
            let array = infer(cx, array)?;
            let element = access::element(cx, array)?;
            (ExprKind::Index(array, check(cx, index, Type::INT)?), element)
        }
        Syntax::Field(record, name) => match access::as_path(cx, expr) {
            Some(path) => access::variable(cx, &path)?,
            None => {
                let record = infer(cx, record)?;
                (ExprKind::Field(record, name.text.clone()), access::field(cx, record, name)?)
            }
        },
        Syntax::Dereference(reference) => {
            let reference = infer(cx, reference)?;
            (ExprKind::Dereference(reference), access::target(cx, reference)?)
        }
        Syntax::Unary(UnaryOp::Length, array) => {
            let array = infer(cx, array)?;
            access::element(cx, array)?;
            (ExprKind::Unary(UnaryOp::Length, array), Type::INT)
        }
        Syntax::Unary(op, operand) => {
            let ty = if *op == UnaryOp::Negate { Type::INT } else { Type::BYTE };
            (ExprKind::Unary(*op, check(cx, operand, ty)?), ty)
        }
        Syntax::Binary(op, left, right) => binary(cx, *op, left, right, span)?,
        Syntax::Cast(target, operand) => cast(cx, target, operand)?,
        Syntax::Quantified(quantifier, ranges, body) => {
            (condition::quantified(cx, *quantifier, ranges, body)?, Type::BOOL)
        }
        Syntax::Call { callee, template, arguments } => call::call(cx, callee, template, arguments, expected, span)?,
        Syntax::Address(path, parameters) => call::address(cx, path, parameters.as_deref(), expected)?,
    };
    let id = cx.program.add(kind, ty, span);
    conform(cx, id, expected)
}

fn literal_type(cx: &mut Context, literal: &Literal) -> Type {
    match literal {
        Literal::Null => Type::NULL,
        Literal::Bool(_) => Type::BOOL,
        Literal::Byte(_) => Type::BYTE,
        Literal::Int(_) => Type::INT,
        Literal::String(_) => cx.types().array(Type::INT),
    }
}

fn binary(
    cx: &mut Context,
    op: BinaryOp,
    left: &syntax::Expr,
    right: &syntax::Expr,
    span: Span,
) -> Checked<(ExprKind, Type)> {
    use BinaryOp::*;
    let (left_type, right_type, result) = match op {
        Equal | NotEqual => {
            let (left, right) = (infer(cx, left)?, infer(cx, right)?);
            comparable(cx, left, right, span)?;
            return Ok((ExprKind::Binary(op, left, right), Type::BOOL));
        }
        Iff => return Ok((condition::equivalence(cx, left, right)?, Type::BOOL)),
        And | Or | Implies => (Type::BOOL, Type::BOOL, Type::BOOL),
        BitAnd | BitOr | BitXor => (Type::BYTE, Type::BYTE, Type::BYTE),
        ShiftLeft | ShiftRight => (Type::BYTE, Type::INT, Type::BYTE),
        Less | AtMost | Greater | AtLeast => (Type::INT, Type::INT, Type::BOOL),
        Add | Subtract | Multiply | Divide | Remainder | Power => (Type::INT, Type::INT, Type::INT),
    };
    Ok((ExprKind::Binary(op, check(cx, left, left_type)?, check(cx, right, right_type)?), result))
}

fn comparable(cx: &mut Context, left: ExprId, right: ExprId, span: Span) -> Checked<()> {
    let (left_type, right_type) = (cx.type_of(left), cx.type_of(right));
    if overlap(cx.types(), left_type, right_type, Overlap::Comparable) {
        return Ok(());
    }
    let message =
        format!("`{}` and `{}` cannot be compared: they share no value", cx.show(left_type), cx.show(right_type));
    let error = Diagnostic::error(span, message);
    Err([left, right].into_iter().fold(error, |error, operand| access::explain_narrowing(cx, error, operand)).into())
}

fn cast(cx: &mut Context, target: &syntax::Type, operand: &syntax::Expr) -> Checked<(ExprKind, Type)> {
    let target = written::ty(cx, target)?;
    let id = match attempt(cx, operand, None) {
        Ok(id) if overlap(&mut cx.program.types, cx.program.exprs[id.0].ty, target, Overlap::Testable) => id,
        Ok(id) => attempt(cx, operand, Some(target)).map_err(|_| {
            let message =
                format!("a value of type `{}` cannot be cast to `{}`", cx.show(cx.type_of(id)), cx.show(target));
            Diagnostic::error(operand.span, message)
        })?,
        Err(refusal) => attempt(cx, operand, Some(target)).map_err(|_| refusal)?,
    };
    Ok((ExprKind::Cast(id), target))
}

/// Whether the value is made on the spot. It may then go to a constrained type with no cast, at the cost of an obligation.
pub fn is_computed(kind: &ExprKind) -> bool {
    matches!(
        kind,
        ExprKind::Literal(_) | ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Is(..) | ExprKind::Quantified(..)
    )
}

/// Refuses an expression that does not fit what is expected of it.
pub fn conform(cx: &mut Context, id: ExprId, expected: Option<Type>) -> Checked<ExprId> {
    let actual = cx.type_of(id);
    let Some(expected) = expected.filter(|&expected| expected != actual) else { return Ok(id) };
    let is_computed = is_computed(&cx.program[id].kind) && !cx.is_2016();
    match is_computed.then(|| homes(cx, actual, expected).len()) {
        Some(1) => Ok(id),
        None | Some(0) if cx.accepts(expected, actual) => Ok(id),
        _ => Err(mismatch(cx, id, expected).into()),
    }
}

/// The members of `expected` that have the shape of `actual`.
fn homes(cx: &mut Context, actual: Type, expected: Type) -> Vec<Type> {
    let mut members = cx.types().members(expected);
    members.retain(|&member| is_subtype(cx.types(), actual, member, Rule::Unconstrained));
    members
}

pub fn mismatch(cx: &mut Context, id: ExprId, expected: Type) -> Diagnostic {
    let (actual, span) = (cx.type_of(id), cx.program[id].span);
    let (wanted, found) = (cx.show(expected), cx.show(actual));
    if actual == Type::UNIT {
        return Diagnostic::error(span, format!("expected `{wanted}`, but this call returns nothing"));
    }
    if let [first, second, ..] = homes(cx, actual, expected)[..] {
        let (first, second) = (cx.show(first), cx.show(second));
        let message = format!("this `{found}` could be meant as `{first}` or as `{second}`");
        return Diagnostic::error(span, message).help(format!("choose with a cast, such as `({first})`"));
    }
    let error = Diagnostic::error(span, format!("expected `{wanted}`, found `{found}`"));
    let error = access::explain_narrowing(cx, error, id);
    if is_subtype(cx.types(), actual, expected, Rule::Unconstrained) {
        error.help(format!("cast it with `({wanted})`, and verif will check the constraint"))
    } else if matches!(cx.types().shape(actual), Kind::Union(_))
        && overlap(cx.types(), actual, expected, Overlap::Testable)
    {
        error.help(format!("test it first, with `is {wanted}`"))
    } else {
        error
    }
}
