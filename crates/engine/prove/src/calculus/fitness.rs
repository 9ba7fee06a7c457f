//! The predicate of an existence obligation, on given values.

use verif_ir::{Existence, Term};

use super::calls::arguments;
use super::evaluated::Evaluated;
use super::terms::Evaluator;

pub(crate) struct Fitness {
    /// Whether the sought values have their types, and whether they also meet the predicate, with no regard to checks.
    pub typing: Term,
    pub value: Term,
    /// Holds at least where the values are witnesses.
    pub fits: Term,
    /// Holds at least where they are not.
    pub misses: Term,
}

/// What is known of given inputs that have their types and meet the precondition.
pub(crate) fn admitted(evaluator: &mut Evaluator, existence: &Existence, given: &[Term]) -> Term {
    let predicate = &evaluator.context.program[existence.predicate];
    let (contract, values) = (&predicate.interface.contract, arguments(predicate, given));
    let formulas = contract.input_types.iter().take(existence.given).chain(&contract.requires);
    Term::and(formulas.map(|formula| evaluator.evaluate(formula, &values).holds))
}

/// `args` are the given inputs and then the others.
pub(crate) fn fitness(evaluator: &mut Evaluator, existence: &Existence, args: &[Term]) -> Option<Fitness> {
    let predicate = &evaluator.context.program[existence.predicate];
    let (body, values) = (predicate.definition()?, arguments(predicate, args));
    let formulas = predicate.interface.contract.input_types.iter().skip(existence.given).chain([body]);
    let parts = Vec::from_iter(formulas.map(|formula| evaluator.evaluate(formula, &values)));
    let typing = Term::and(parts[..parts.len() - 1].iter().map(|part| part.value.clone()));
    let whole = parts.into_iter().rev().reduce(|rest, first| Evaluated::and(first, rest))?;
    Some(Fitness { misses: Term::or([whole.failure(), whole.fails]), typing, value: whole.value, fits: whole.holds })
}
