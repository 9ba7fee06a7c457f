//! The text of an obligation: a boolean expression that holds its own context.
//!
//! The command line reads all this text back. So a name is qualified wherever it would mean something else there.

mod context;
mod endings;
mod flow;
mod frames;
mod roots;
mod text;

use verif_source::Span;

use crate::checked::{DefinitionId, ModuleId, Specification};
use crate::syntax::{Binary, Bind, Expr, Pattern};
use crate::types::Type;
use context::Path;
use text::{Writer, list};

/// When a goal must hold, relative to the text that it is stated at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Here,
    /// At an annotation of a loop: on reaching the loop.
    BeforeLoop,
    /// At an annotation of a loop: after a pass that started with the invariants true.
    AfterPass,
    /// Anywhere in an operation: once its body has run.
    OnReturn,
}

/// What a goal for [`Moment::AfterPass`] calls the value that the loop's measure had before the pass.
pub const MEASURE_BEFORE: &str = "before$";

/// `goal` within the context that leads from the root of `definition` to the node whose span is `at`.
///
/// The span picks the clause too. With the span of the whole definition, the context is its parameters and
/// precondition.
pub fn statement(specification: &Specification, definition: DefinitionId, at: Span, goal: &str) -> String {
    statement_for(specification, definition, at, Moment::Here, goal)
}

pub fn statement_for(
    specification: &Specification,
    definition: DefinitionId,
    at: Span,
    moment: Moment,
    goal: &str,
) -> String {
    let mut path = Path::new(specification, at, moment, goal);
    roots::enter(&mut path, definition);
    path.text()
}

/// `goal` about the instance variables of an object that no constructor has touched.
pub fn initially(specification: &Specification, class: ModuleId, goal: &str) -> String {
    let mut path = Path::new(specification, specification.module(class).span, Moment::Here, goal);
    roots::state(&mut path, class, &[], Vec::new(), true);
    path.text()
}

/// The name of a definition, after the prefix of a derived function if that is wanted.
pub fn name(specification: &Specification, definition: DefinitionId, prefix: &str) -> String {
    Writer::new(specification).defined(definition, prefix)
}

/// The written measure of a function or an operation, in terms of its parameters.
pub fn measure(specification: &Specification, definition: DefinitionId, measure: &Expr) -> String {
    let writer = Writer::new(specification);
    match specification.definition(definition).kind.function() {
        Some(function) if specification.type_of(measure).signature().is_some() => {
            let argument = |pattern| writer.as_expression(pattern).unwrap_or("undefined".into());
            let lists: Vec<_> = function.parameters.iter().map(|patterns| list(patterns, argument)).collect();
            let types = list(specification.type_arguments(measure), |ty| writer.ty(ty));
            format!(
                "{}{}({})",
                writer.operand(measure),
                if types.is_empty() { types } else { format!("[{types}]") },
                lists.join(")(")
            )
        }
        _ => writer.at_least(measure, Binary::Add.level()),
    }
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
