//! The text of an obligation: a boolean expression that holds its own context.

use verif_source::Span;

use crate::checked::{DefinitionId, Specification};

/// `goal` within the context that leads from the root of `definition` to the node whose span is `at`.
///
/// The span picks the clause too. With the span of the whole definition, the context is its parameters and
/// precondition.
pub fn statement(_specification: &Specification, _definition: DefinitionId, _at: Span, goal: &str) -> String {
    goal.into()
}
