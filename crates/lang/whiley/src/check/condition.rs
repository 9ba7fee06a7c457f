//! Conditions, and what each outcome tells about the types of variables.

use verif_source::Diagnostic;

use super::context::{Checked, Context};
use super::facts::Facts;
use super::{expression, written};
use crate::syntax::{self, BinaryOp, Quantifier, UnaryOp};
use crate::typed::{ExprId, ExprKind, Range};
use crate::types::relation::{Overlap, Rule, is_subtype, overlap};
use crate::types::{Type, narrowing};

pub struct Condition {
    pub expr: ExprId,
    pub if_true: Facts,
    pub if_false: Facts,
}

pub fn check(cx: &mut Context, expr: &syntax::Expr) -> Checked<Condition> {
    let (kind, if_true, if_false) = match &expr.kind {
        syntax::ExprKind::Parenthesised(inner) => return check(cx, inner),
        syntax::ExprKind::Unary(UnaryOp::Not, operand) => {
            let operand = check(cx, operand)?;
            (ExprKind::Unary(UnaryOp::Not, operand.expr), operand.if_false, operand.if_true)
        }
        syntax::ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Implies), left, right) => {
            connective(cx, *op, left, right)?
        }
        syntax::ExprKind::Is(operand, tested) => test(cx, operand, tested)?,
        _ => {
            let expr = expression::check(cx, expr, Type::BOOL)?;
            return Ok(Condition { expr, if_true: cx.facts.clone(), if_false: cx.facts.clone() });
        }
    };
    Ok(Condition { expr: cx.program.add(kind, Type::BOOL, expr.span), if_true, if_false })
}

/// Each clause may rely on those before it. Reports its errors, and leaves in `cx` what all the clauses tell.
pub fn clauses(cx: &mut Context, clauses: &[syntax::Expr]) -> Vec<ExprId> {
    let mut checked = Vec::new();
    for clause in clauses {
        let result = check(cx, clause);
        if let Some(condition) = cx.report(result) {
            cx.facts = condition.if_true;
            checked.push(condition.expr);
        }
    }
    checked
}

fn connective(
    cx: &mut Context,
    op: BinaryOp,
    left: &syntax::Expr,
    right: &syntax::Expr,
) -> Checked<(ExprKind, Facts, Facts)> {
    let left = check(cx, left)?;
    let (go_on, settled) =
        if op == BinaryOp::Or { (left.if_false, left.if_true) } else { (left.if_true, left.if_false) };
    let right = cx.assuming(go_on, |cx| check(cx, right))?;
    let kind = ExprKind::Binary(op, left.expr, right.expr);
    Ok(match op {
        BinaryOp::And => (kind, right.if_true, settled.join(right.if_false, cx.program)),
        _ => (kind, settled.join(right.if_true, cx.program), right.if_false),
    })
}

/// The language lets the right side rely on the tests of the left, although it is evaluated when they fail too.
pub fn equivalence(cx: &mut Context, left: &syntax::Expr, right: &syntax::Expr) -> Checked<ExprKind> {
    let left = check(cx, left)?;
    let right = check(cx, right).or_else(|refusal| {
        if left.if_true.all() == cx.facts.all() || !cx.presumed.all().is_empty() {
            return Err(refusal);
        }
        (cx.presumed, cx.tried) = (left.if_true, Default::default());
        let retried = check(cx, right);
        (cx.presumed, cx.tried) = Default::default();
        retried
    })?;
    Ok(ExprKind::Binary(BinaryOp::Iff, left.expr, right.expr))
}

fn test(cx: &mut Context, operand: &syntax::Expr, written: &syntax::Type) -> Checked<(ExprKind, Facts, Facts)> {
    let operand = expression::infer(cx, operand)?;
    let (ty, tested) = (cx.type_of(operand), written::ty(cx, written)?);
    let widest = if let ExprKind::Local(local) = cx.program[operand].kind { cx.program[local].ty } else { ty };
    if !overlap(cx.types(), widest, tested, Overlap::Comparable) {
        let message = format!("a value of type `{}` is never `{}`", cx.show(widest), cx.show(tested));
        return Err(Diagnostic::error(written.span, message).into());
    }
    if !cx.is_2016() && !is_subtype(cx.types(), tested, widest, Rule::Unconstrained) {
        let message = format!("`{}` has values that `{}` has not", cx.show(tested), cx.show(widest));
        return Err(Diagnostic::error(written.span, message).help("test for a subtype of the operand's type").into());
    }
    let (mut if_true, mut if_false) = (cx.facts.clone(), cx.facts.clone());
    let passing = narrowing::restrict(cx.types(), ty, tested);
    if_true.learn(cx.program, operand, passing);
    let failing = narrowing::subtract(cx.types(), ty, tested);
    if failing != Type::VOID {
        if_false.learn(cx.program, operand, failing);
    }
    Ok((ExprKind::Is(operand, tested), if_true, if_false))
}

pub fn quantified(
    cx: &mut Context,
    quantifier: Quantifier,
    ranges: &[syntax::Range],
    body: &syntax::Expr,
) -> Checked<ExprKind> {
    cx.scoped(|cx| {
        let ranges = ranges.iter().map(|written| range(cx, written)).collect::<Checked<_>>()?;
        Ok(ExprKind::Quantified(quantifier, ranges, check(cx, body)?.expr))
    })
}

/// Brings the range's variable into scope, even if a bound is refused.
pub fn range(cx: &mut Context, written: &syntax::Range) -> Checked<Range> {
    let [start, end] = [&written.start, &written.end].map(|bound| expression::check(cx, bound, Type::INT));
    let variable = cx.add_local(written.variable.clone(), Type::INT, true);
    cx.bind(variable)?;
    Ok(Range { variable, start: start?, end: end? })
}
