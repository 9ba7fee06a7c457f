//! Programs: structured statements over terms, with every obligation an explicit check.

use verif_source::Span;

use crate::{Datatypes, ObligationId, Set, Term, Var};

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub datatypes: Datatypes,
    pub procedures: Vec<Procedure>,
}

#[derive(Clone, Debug)]
pub struct Procedure {
    pub name: String,
    pub span: Span,
    /// The variables that may hold anything at the start.
    pub inputs: Vec<Var>,
    /// The other variables. None is read before it is assigned.
    pub locals: Vec<Var>,
    pub body: Block,
}

impl Procedure {
    pub fn vars(&self) -> impl Iterator<Item = &Var> {
        self.inputs.iter().chain(&self.locals)
    }

    /// The loops, outer ones first, each with the span of its header.
    pub fn loops(&self) -> Vec<(&Loop, Span)> {
        let mut loops = Vec::new();
        Statement::visit(&self.body, &mut |statement| {
            if let StatementKind::Loop(found) = &statement.kind {
                loops.push((found, statement.span));
            }
        });
        loops
    }
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub struct Statement {
    /// For an `If` or a `Loop`, the header alone.
    pub span: Span,
    pub kind: StatementKind,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Assign(Var, Term),
    /// Gives the variable any value.
    Havoc(Var),
    /// Discards the runs in which the formula is false.
    Assume(Term),
    /// Fails the obligation where the formula is false. An obligation may be checked in several places.
    Check(ObligationId, Term),
    If(Term, Block, Block),
    Loop(Loop),
    /// Leaves the enclosing loop that has this id.
    Break(LoopId),
}

/// Tells a program's loops apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(pub usize);

/// Repeats its body until a `Break`.
#[derive(Clone, Debug)]
pub struct Loop {
    pub id: LoopId,
    /// What a modular proof assumes at the top of the body. The front end checks it on every path that leads there.
    pub invariants: Vec<Term>,
    pub body: Block,
}

impl Loop {
    /// The variables that the body may change.
    pub fn modified(&self) -> Set<Var> {
        let mut vars = Set::default();
        Statement::visit(&self.body, &mut |statement| {
            if let StatementKind::Assign(var, _) | StatementKind::Havoc(var) = &statement.kind {
                vars.insert(var.clone());
            }
        });
        vars
    }
}

impl Statement {
    /// Calls `enter` on each statement of `block`, nested ones too, in the order of the text.
    pub fn visit<'a>(block: &'a [Statement], enter: &mut impl FnMut(&'a Statement)) {
        use StatementKind::*;
        for statement in block {
            enter(statement);
            match &statement.kind {
                Assign(..) | Havoc(_) | Assume(_) | Check(..) | Break(_) => {}
                If(_, then, otherwise) => {
                    Statement::visit(then, enter);
                    Statement::visit(otherwise, enter);
                }
                Loop(inner) => Statement::visit(&inner.body, enter),
            }
        }
    }
}
