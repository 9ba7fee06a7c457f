//! Statements.

use verif_source::Span;

use super::{Cases, Expr, Identifier, Let, LetBe, Pattern, PatternBind, StmtId, TypeExpr};

#[derive(Clone, Debug)]
pub struct Stmt {
    pub id: StmtId,
    /// Loop annotations stand before it.
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Let(Box<Let<Stmt>>),
    LetBe(Box<LetBe<Stmt>>),
    Block(Vec<Declaration>, Vec<Stmt>),
    Assign(Box<Assignment>),
    Atomic(Vec<Assignment>),
    /// An `elseif` is an `If` in the third place.
    If(Box<Expr>, Box<Stmt>, Option<Box<Stmt>>),
    Cases(Box<Cases<Stmt>>),
    Loop(Box<Loop>),
    /// `||(a, b)`
    Nondeterministic(Vec<Stmt>),
    /// An [`Apply`](super::ExprKind::Apply) of an operation. If it gives a value, the caller returns that value.
    Call(Box<Expr>),
    Return(Option<Box<Expr>>),
    /// `always cleanup in body`
    Always {
        cleanup: Box<Stmt>,
        body: Box<Stmt>,
    },
    /// `trap pattern with handler in body`
    Trap(Box<Handler>, Box<Stmt>),
    Tixe(Vec<Handler>, Box<Stmt>),
    Exit(Option<Box<Expr>>),
    Error,
    Skip,
    /// `[ext … pre … post … errs …]`
    Specification(Box<Contract>),
    /// `start` and `startlist`, of an object or a set of objects.
    Start(Box<Expr>),
    /// `stop` and `stoplist`.
    Stop(Box<Expr>),
    Duration(Box<Expr>, Box<Stmt>),
    Cycles(Box<Expr>, Box<Stmt>),
    /// `is not yet specified`, as the whole of a body.
    NotYetSpecified,
    /// `is subclass responsibility`, as the whole of a body.
    SubclassResponsibility,
}

/// `dcl x : T := e`
#[derive(Clone, Debug)]
pub struct Declaration {
    /// An identifier.
    pub variable: Pattern,
    pub ty: TypeExpr,
    pub initial: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    /// A state designator: a `Name` or `self`, under any number of `Field`s and `Apply`s with one argument.
    pub target: Expr,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: LoopHeader,
    pub body: Stmt,
    /// `@LoopInvariant(e)`
    pub invariants: Vec<Expr>,
    /// The identifier in `@LoopInvariant(e, ghost)`: the set or sequence of the elements done so far.
    pub ghost: Option<Pattern>,
    /// `@LoopMeasure(e)`
    pub measure: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum LoopHeader {
    While(Expr),
    /// `for i = from to to by step`. The variable is an identifier.
    Index {
        variable: Pattern,
        from: Expr,
        to: Expr,
        step: Option<Box<Expr>>,
    },
    /// `for all p in set s`
    Set(Pattern, Expr),
    /// `for p in s`. The `reverse` of the classic release is an operator in the expression.
    Seq(PatternBind, Expr),
}

#[derive(Clone, Debug)]
pub struct Handler {
    pub pattern: PatternBind,
    pub body: Stmt,
}

/// The clauses of an operation or a specification statement.
#[derive(Clone, Debug, Default)]
pub struct Contract {
    /// Empty without `ext`.
    pub externals: Vec<External>,
    pub pre: Option<Expr>,
    pub post: Option<Expr>,
    pub errors: Vec<ErrorCase>,
}

#[derive(Clone, Debug)]
pub struct External {
    pub writes: bool,
    /// A `Name`, which resolves to a variable.
    pub variable: Expr,
    pub ty: Option<TypeExpr>,
}

/// `NAME : condition -> result`
#[derive(Clone, Debug)]
pub struct ErrorCase {
    pub name: Identifier,
    pub condition: Expr,
    pub result: Expr,
}
