use verif_ir::{IBig, Op};
use verif_source::Span;

pub struct Statement<'a> {
    /// For `if` and `while`, the header alone.
    pub span: Span,
    pub kind: StatementKind<'a>,
}

pub enum StatementKind<'a> {
    Skip,
    Assign(&'a str, Expression<'a>),
    Havoc(&'a str),
    Assume(Expression<'a>),
    Assert(Expression<'a>),
    If(Expression<'a>, Vec<Statement<'a>>, Vec<Statement<'a>>),
    While(While<'a>),
}

pub struct While<'a> {
    pub condition: Expression<'a>,
    /// Each with the span of its whole clause.
    pub invariants: Vec<(Expression<'a>, Span)>,
    pub body: Vec<Statement<'a>>,
}

/// A number or a condition. The parser has checked that each stands where it may.
pub struct Expression<'a> {
    pub span: Span,
    pub kind: ExpressionKind<'a>,
}

pub enum ExpressionKind<'a> {
    Number(IBig),
    Truth(bool),
    Name(&'a str),
    Apply(Op, Vec<Expression<'a>>),
}

impl Expression<'_> {
    pub fn is_condition(&self) -> bool {
        match &self.kind {
            ExpressionKind::Number(_) | ExpressionKind::Name(_) => false,
            ExpressionKind::Truth(_) => true,
            ExpressionKind::Apply(op, _) => !matches!(op, Op::Add | Op::Neg | Op::Mul | Op::Div | Op::Mod),
        }
    }
}
