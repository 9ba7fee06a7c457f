//! The text of an obligation: a boolean expression that holds its own context.
//!
//! The command line reads all this text back. So a name is qualified wherever it would mean something else there.

mod context;
mod flow;
mod frames;
mod text;

use verif_source::Span;

use crate::checked::{DefinitionId, Specification};
use crate::syntax::{Bind, Expr, Pattern};
use crate::types::Type;
use text::Writer;

/// `goal` within the context that leads from the root of `definition` to the node whose span is `at`.
///
/// The span picks the clause too. With the span of the whole definition, the context is its parameters and
/// precondition.
pub fn statement(specification: &Specification, definition: DefinitionId, at: Span, goal: &str) -> String {
    frames::text(Writer::new(specification), context::frames(specification, definition, at), goal)
}

pub fn expression(specification: &Specification, expression: &Expr) -> String {
    Writer::new(specification).expression(expression)
}

/// The expression, in brackets unless it can be applied or be any operator's operand as it stands.
pub fn operand(specification: &Specification, expression: &Expr) -> String {
    Writer::new(specification).operand(expression)
}

pub fn pattern(specification: &Specification, pattern: &Pattern) -> String {
    Writer::new(specification).pattern(pattern)
}

pub fn bind(specification: &Specification, bind: &Bind) -> String {
    Writer::new(specification).bind(bind)
}

pub fn ty(specification: &Specification, ty: &Type) -> String {
    Writer::new(specification).ty(ty)
}
