//! The checked program: names are resolved, overloads are chosen, and every expression has a type.
//!
//! An expression's type is a fact that rests only on earlier obligations. The literal `1` is an `int` even where a
//! `nat` is wanted; lowering asks for a proof wherever a value goes to a type that does not certainly hold it.

use std::ops::Index;

use rustc_hash::FxHashMap;
use verif_source::Span;

use crate::modules::ModuleId;
use crate::syntax::{BinaryOp, CallableKind, Literal, Modifiers, Name, Quantifier, Symbol, UnaryOp};
use crate::types::{Signature, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StaticId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallableId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(pub usize);

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub types: Types,
    /// In the order of [`Types::definitions`].
    pub constraints: Vec<Constraint>,
    pub statics: Vec<Static>,
    pub callables: Vec<Callable>,
    pub locals: Vec<Local>,
    /// Also holds expressions that were tried and dropped while overloads were resolved.
    pub exprs: Vec<Expr>,
    /// For each loop, the variables that may have no value yet where its invariant is checked.
    pub unassigned: FxHashMap<Span, Vec<LocalId>>,
}

/// The `where` clauses of a type, which may be none.
#[derive(Clone, Debug)]
pub struct Constraint {
    pub name: Name,
    pub module: ModuleId,
    pub subject: LocalId,
    pub clauses: Vec<ExprId>,
}

#[derive(Clone, Debug)]
pub struct Static {
    pub name: Name,
    pub module: ModuleId,
    pub modifiers: Modifiers,
    pub ty: Type,
    pub value: Option<ExprId>,
}

#[derive(Clone, Debug)]
pub struct Callable {
    pub name: Name,
    pub module: ModuleId,
    pub modifiers: Modifiers,
    pub kind: CallableKind,
    pub template: Vec<Symbol>,
    pub signature: Signature,
    pub parameters: Vec<LocalId>,
    pub results: Vec<LocalId>,
    pub requires: Vec<ExprId>,
    pub ensures: Vec<ExprId>,
    pub body: Body,
    pub after_requires: Span,
    pub after_ensures: Span,
}

#[derive(Clone, Debug)]
pub enum Body {
    Native,
    Block(Vec<Statement>),
    Clauses(Vec<ExprId>),
}

#[derive(Clone, Debug)]
pub struct Local {
    /// Empty for a result, or the subject of a type, that has no name.
    pub name: Name,
    pub ty: Type,
    pub is_final: bool,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Declare(Vec<LocalId>, Option<ExprId>),
    /// Pairs of a target and a value, assigned at once. A target is a variable or a dereference, a field or an element
    /// of a target, or a tuple of targets.
    Assign(Vec<(ExprId, ExprId)>),
    /// A call, or the operand of `debug`.
    Evaluate(ExprId),
    Assert(ExprId),
    Assume(ExprId),
    Return(Option<ExprId>),
    Break,
    Continue,
    Fail,
    Block(Vec<Statement>),
    If(ExprId, Vec<Statement>, Vec<Statement>),
    Switch(Box<Switch>),
    Loop(Box<Loop>),
}

#[derive(Clone, Debug)]
pub struct Switch {
    pub subject: ExprId,
    pub cases: Vec<(Vec<ExprId>, Vec<Statement>)>,
    pub default: Vec<Statement>,
    /// Whether a `break` within leaves the switch, as in 2016, and not the loop around it.
    pub takes_break: bool,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub form: LoopForm,
    pub invariant: Vec<ExprId>,
    pub body: Vec<Statement>,
    /// The variables whose types are narrower than declared each time that the invariant is checked.
    pub narrowed: Vec<(LocalId, Type)>,
    pub after_invariant: Span,
}

#[derive(Clone, Debug)]
pub enum LoopForm {
    While(ExprId),
    DoWhile(ExprId),
    For(Range),
}

#[derive(Clone, Debug)]
pub struct Range {
    pub variable: LocalId,
    pub start: ExprId,
    pub end: ExprId,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

/// A callable and its template arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub callable: CallableId,
    pub arguments: Vec<Type>,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Local(LocalId),
    Static(StaticId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Is(ExprId, Type),
    Cast(ExprId),
    Quantified(Quantifier, Vec<Range>, ExprId),
    Array(Vec<ExprId>),
    Repeat(ExprId, ExprId),
    Index(ExprId, ExprId),
    WithElement(ExprId, ExprId, ExprId),
    /// In the order written, which is the order of evaluation.
    Record(Vec<(Symbol, ExprId)>),
    Field(ExprId, Symbol),
    WithField(ExprId, Symbol, ExprId),
    Tuple(Vec<ExprId>),
    New(ExprId),
    Dereference(ExprId),
    Old(ExprId),
    Call(Instance, Vec<ExprId>),
    /// A call of a function value.
    Apply(ExprId, Vec<ExprId>),
    Address(Instance),
    Lambda(Vec<LocalId>, ExprId),
}

impl ExprKind {
    /// In the order of evaluation.
    pub fn children(&self) -> Vec<ExprId> {
        use ExprKind::*;
        match self {
            Literal(_) | Local(_) | Static(_) | Address(_) => Vec::new(),
            Unary(_, a) | Is(a, _) | Cast(a) | Field(a, _) | New(a) | Dereference(a) | Old(a) | Lambda(_, a) => {
                vec![*a]
            }
            Binary(_, a, b) | Repeat(a, b) | Index(a, b) | WithField(a, _, b) => vec![*a, *b],
            WithElement(a, b, c) => vec![*a, *b, *c],
            Array(members) | Tuple(members) | Call(_, members) => members.clone(),
            Record(fields) => fields.iter().map(|field| field.1).collect(),
            Apply(callee, arguments) => [&[*callee], arguments.as_slice()].concat(),
            Quantified(_, ranges, body) => {
                ranges.iter().flat_map(|range| [range.start, range.end]).chain([*body]).collect()
            }
        }
    }
}

impl StatementKind {
    /// The expressions and the blocks that the statement directly holds.
    pub fn children(&self) -> (Vec<ExprId>, Vec<&[Statement]>) {
        use StatementKind::*;
        match self {
            Break | Continue | Fail => (Vec::new(), Vec::new()),
            Declare(_, value) | Return(value) => (value.iter().copied().collect(), Vec::new()),
            Assign(pairs) => (pairs.iter().flat_map(|&(target, value)| [target, value]).collect(), Vec::new()),
            Evaluate(expr) | Assert(expr) | Assume(expr) => (vec![*expr], Vec::new()),
            Block(body) => (Vec::new(), vec![body]),
            If(condition, then, otherwise) => (vec![*condition], vec![then, otherwise]),
            Switch(switch) => (
                switch.cases.iter().flat_map(|case| &case.0).chain([&switch.subject]).copied().collect(),
                switch.cases.iter().map(|case| &case.1).chain([&switch.default]).map(Vec::as_slice).collect(),
            ),
            Loop(looping) => ([looping.form.operands(), looping.invariant.clone()].concat(), vec![&looping.body]),
        }
    }
}

impl Statement {
    /// The statements of `block`, with all those within them.
    pub fn all(block: &[Statement]) -> impl Iterator<Item = &Statement> {
        let mut pending: Vec<&Statement> = block.iter().rev().collect();
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.kind.children().1.into_iter().flatten().rev());
            Some(next)
        })
    }
}

impl Callable {
    /// The outermost expressions of its contract and its body.
    pub fn exprs(&self) -> Vec<ExprId> {
        let body = match &self.body {
            Body::Native => Vec::new(),
            Body::Block(block) => Statement::all(block).flat_map(|statement| statement.kind.children().0).collect(),
            Body::Clauses(clauses) => clauses.clone(),
        };
        [&self.requires[..], &self.ensures, &body].concat()
    }
}

impl LoopForm {
    pub fn operands(&self) -> Vec<ExprId> {
        match self {
            LoopForm::While(condition) | LoopForm::DoWhile(condition) => vec![*condition],
            LoopForm::For(range) => vec![range.start, range.end],
        }
    }
}

impl Program {
    pub fn add(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        self.exprs.push(Expr { kind, ty, span });
        ExprId(self.exprs.len() - 1)
    }

    /// `expr` and every expression within it.
    pub fn descendants(&self, expr: ExprId) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![expr];
        std::iter::from_fn(move || {
            let next = &self[pending.pop()?];
            pending.extend(next.kind.children().into_iter().rev());
            Some(next)
        })
    }

    /// The variable or dereference that an assignment to a field or an element changes.
    pub fn root(&self, target: ExprId) -> ExprId {
        match self[target].kind {
            ExprKind::Field(whole, _) | ExprKind::Index(whole, _) => self.root(whole),
            _ => target,
        }
    }

    pub fn signature(&mut self, instance: &Instance) -> Signature {
        let Callable { template, signature, .. } = &self.callables[instance.callable.0];
        let mut instantiate = |ty| self.types.instantiate(ty, template, &instance.arguments);
        let parameters = signature.parameters.iter().map(|&parameter| instantiate(parameter)).collect();
        Signature { is_method: signature.is_method, parameters, result: instantiate(signature.result) }
    }
}

macro_rules! index {
    ($($id:ty => $field:ident: $item:ty),*) => {$(
        impl Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }
    )*};
}

index!(LocalId => locals: Local, StaticId => statics: Static, CallableId => callables: Callable, ExprId => exprs: Expr);
