//! Where in the text lowering is: the names in scope, and the places of obligations.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use verif_ir::{ObligationId, Term, Var};
use verif_source::Span;

use super::output::Output;
use crate::checked::{BinderId, DefinitionId};
use crate::syntax::{Binary, Expr, ExprKind};
use crate::types::Type;

/// What the names in some text stand for.
#[derive(Clone, Default)]
pub struct Scope {
    /// The outermost definition around the text.
    pub owner: Option<DefinitionId>,
    /// The names that goals give to values which have none in the text, each with the rest of its bind.
    pub unnamed: Vec<(String, String)>,
    /// What reports call that definition.
    pub name: String,
    /// The names that are in scope, the innermost last.
    pub values: verif_ir::Map<BinderId, Term>,
    /// For each local function, an index into [`Output::scopes`].
    pub functions: FxHashMap<DefinitionId, usize>,
    pub type_arguments: (Vec<SmolStr>, Vec<Type>),
    /// All that a loose expression in a function can depend on.
    pub context: Vec<Term>,
    pub object: Option<Term>,
    pub result: Option<Term>,
    /// In a postcondition: the old value of each slot that may have changed, and of the heap.
    pub old: Vec<(Var, Term)>,
    /// The functions and operations whose bodies enclose the text, outermost first, with their measures at entry.
    pub callers: Vec<(DefinitionId, Option<Term>)>,
    /// What could go wrong is taken not to.
    pub is_trusted: bool,
    /// The one obligation that stands for all that could go wrong.
    pub answerable: Option<ObligationId>,
}

impl Scope {
    pub fn of(out: &Output, owner: DefinitionId) -> Scope {
        let is_trusted = out.spec.module(out.spec.definition(owner).module).is_embedded && !out.is_for_run;
        Scope { owner: Some(owner), name: out.qualified(owner), is_trusted, ..Scope::default() }
    }
}

/// Where an obligation arises.
#[derive(Clone, Copy)]
pub struct Site {
    /// The node whose context is the obligation's.
    pub node: Span,
    /// What reports point at.
    pub at: Span,
}

impl Site {
    pub fn of(expr: &Expr) -> Site {
        Site { node: expr.span, at: if expr.at.start == expr.span.start { expr.span } else { expr.at } }
    }
}

/// Where a whole clause is reported: at the first of a chain of one connective.
pub fn place_of_clause(mut clause: &Expr) -> Span {
    while let ExprKind::Binary(op @ (Binary::And | Binary::Or), left, _) = &clause.kind
        && matches!(left.kind, ExprKind::Binary(inner, ..) if inner == *op)
    {
        clause = left;
    }
    Site::of(clause).at
}

impl From<Span> for Site {
    fn from(span: Span) -> Site {
        Site { node: span, at: span }
    }
}
