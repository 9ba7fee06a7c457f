//! Binary operators: how tightly they bind, and which may stand together without parentheses.

use verif_source::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::Release;
use crate::lexer::Kind;
use crate::syntax::{BinaryOp, Expr, ExprKind};

pub const LOOSEST: u8 = 0;
pub const COMPARISON: u8 = 7;
pub const SHIFT: u8 = 8;
pub const ARITHMETIC: u8 = 9;

/// The operator that comes next, and how many tokens it has.
pub fn peek(p: &Parser) -> Option<(BinaryOp, usize)> {
    let op = match p.token().kind {
        Kind::Greater if p.ahead(1).kind == Kind::Greater && p.ahead(1).span.start == p.token().span.end => {
            return Some((BinaryOp::ShiftRight, 2));
        }
        Kind::Iff => BinaryOp::Iff,
        Kind::Implies => BinaryOp::Implies,
        Kind::Or => BinaryOp::Or,
        Kind::And => BinaryOp::And,
        Kind::Bar => BinaryOp::BitOr,
        Kind::Caret => BinaryOp::BitXor,
        Kind::Ampersand => BinaryOp::BitAnd,
        Kind::Equal => BinaryOp::Equal,
        Kind::NotEqual => BinaryOp::NotEqual,
        Kind::Less => BinaryOp::Less,
        Kind::AtMost => BinaryOp::AtMost,
        Kind::Greater => BinaryOp::Greater,
        Kind::AtLeast => BinaryOp::AtLeast,
        Kind::ShiftLeft => BinaryOp::ShiftLeft,
        Kind::Plus => BinaryOp::Add,
        Kind::Minus => BinaryOp::Subtract,
        Kind::Star => BinaryOp::Multiply,
        Kind::Slash => BinaryOp::Divide,
        Kind::Percent => BinaryOp::Remainder,
        Kind::StarStar => BinaryOp::Power,
        _ => return None,
    };
    Some((op, 1))
}

/// The operator's precedence, and its family: the precedence of the loosest operator that it is easily confused with.
fn rank(op: BinaryOp) -> (u8, u8) {
    use BinaryOp::*;
    match op {
        Iff | Implies => (1, 1),
        Or => (2, 2),
        And => (3, 2),
        BitOr => (4, 4),
        BitXor => (5, 4),
        BitAnd => (6, 4),
        Equal | NotEqual | Less | AtMost | Greater | AtLeast => (COMPARISON, COMPARISON),
        ShiftLeft | ShiftRight => (SHIFT, SHIFT),
        Add | Subtract => (ARITHMETIC, ARITHMETIC),
        Multiply | Divide | Remainder => (10, ARITHMETIC),
        Power => (11, ARITHMETIC),
    }
}

pub fn precedence(op: BinaryOp) -> u8 {
    rank(op).0
}

/// The loosest precedence that the right operand may have.
pub fn right_precedence(op: BinaryOp) -> u8 {
    precedence(op) + u8::from(!matches!(op, BinaryOp::Implies | BinaryOp::Iff))
}

/// Refuses an operand that needs parentheses. Since 2016 the language has no precedence within a family.
pub fn check_operand(op: BinaryOp, at: Span, operand: &Expr, release: Release) -> Parsed<()> {
    let ExprKind::Binary(inner, ..) = operand.kind else { return Ok(()) };
    let family = rank(op).1;
    if family != rank(inner).1 || family == SHIFT {
        return Ok(());
    }
    if family == COMPARISON {
        let error = Diagnostic::error(at, "comparisons cannot be chained");
        return Err(Box::new(error.help("join them with `&&`, as in `a < b && b < c`")));
    }
    let is_implication = matches!(op, BinaryOp::Implies | BinaryOp::Iff);
    if release == Release::Of2016 || (inner == op && !is_implication) {
        return Ok(());
    }
    let message = format!("`{}` and `{}` need parentheses to show which comes first", inner.symbol(), op.symbol());
    Err(Box::new(Diagnostic::error(at, message).label(operand.span, "put this in parentheses, if it is meant to")))
}
