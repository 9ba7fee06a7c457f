//! Whether something exists, for all given inputs or for none.
//!
//! A proof always has a witness: a term over the given inputs, which is a finite value wherever they are. Only over
//! Booleans and numbers may the solver find one itself, since its sets need not be finite.

mod guesses;

use verif_ir::{Existence, Map, ProcedureId, Quantifier, Set, Term, Type, Value, Var};
use verif_smt::Halt;

use crate::calculus::{Evaluator, admitted, fitness};
use crate::obvious::Tableau;
use crate::prover::Finding;
use crate::{Context, Prover};
use guesses::{Guesser, apply, fallback, spread};

/// Whether no call of the procedure fails or goes on for ever, if it meets the precondition.
pub type Safety<'s> = &'s dyn Fn(ProcedureId) -> bool;

/// What would hold of given inputs that have no witness.
struct Question<'a> {
    evaluator: Evaluator<'a>,
    /// That none of the guesses is one.
    guessed: Term,
    /// That no numbers are.
    quantified: Option<Term>,
}

fn question<'a>(context: &'a Context<'a>, existence: &Existence, is_safe: Safety<'a>) -> Option<Question<'a>> {
    let (program, mut evaluator) = (context.program, Evaluator::new(context, existence.predicate, &[]));
    evaluator.calls.is_safe = Some(is_safe);
    let (given, sought) = program[existence.predicate].inputs.split_at(existence.given);
    let (given, mut leaves) = (Vec::from_iter(given.iter().map(Var::term)), Map::default());
    let args = Vec::from_iter(given.iter().cloned().chain(sought.iter().map(|var| spread(var, &mut leaves))));
    let unknowns = Vec::from_iter(leaves.keys().cloned());
    // A reference needs a cell, and a function a body.
    let is_data = |ty: &Type| !matches!(ty, Type::Ref | Type::Heap | Type::Function);
    unknowns.iter().all(|var| is_data(var.ty())).then_some(())?;
    let fallbacks = leaves.iter().map(|(var, path)| Some((var.clone(), fallback(program, path, &given)?)));
    let fallbacks: Map<Var, Term> = fallbacks.collect::<Option<_>>()?;

    let (known, general) = (admitted(&mut evaluator, existence, &given), fitness(&mut evaluator, existence, &args)?);
    let mut guesser = Guesser { evaluator: &mut evaluator, unknowns: &unknowns, choices: Vec::new(), read: 0 };
    // Where a guess by the types alone is false, the calls on the way have returned, which tells of the other guesses.
    let guesses = [guesser.guesses(&general.typing), vec![Map::default()], guesser.guesses(&general.value)].concat();
    let mut parts = [vec![known], guesser.choices].concat();
    let complete = |guess| Vec::from_iter(args.iter().map(|arg| apply(&fallbacks, &apply(guess, arg))));
    for args in Set::from_iter(guesses.iter().map(complete)) {
        parts.push(fitness(&mut evaluator, existence, &args)?.misses);
    }
    let are_numbers = unknowns.iter().all(|var| matches!(var.ty(), Type::Bool | Type::Int | Type::Real));
    let quantified = are_numbers.then(|| Term::quantified(Quantifier::Forall, unknowns, general.misses));
    Some(Question { evaluator, guessed: Term::and(parts), quantified })
}

/// Whether a guessed term is plainly a witness. No solver is needed.
pub fn has_obvious_witness(context: &Context, existence: &Existence, is_safe: Safety) -> bool {
    question(context, existence, is_safe)
        .is_some_and(|Question { mut evaluator, guessed, .. }| Tableau::default().refutes(&guessed, &mut evaluator))
}

/// Looks for given inputs with no witness. What it finds may yet have one.
pub fn find_unwitnessed(prover: &mut Prover, existence: &Existence, is_safe: Safety) -> Result<Finding, Halt> {
    let context = prover.context;
    let Some(mut question) = question(context, existence, is_safe) else { return Ok(Finding::Unknown) };
    let formula = Term::and([question.guessed].into_iter().chain(question.quantified));
    prover.find(&formula, &context.program[existence.predicate].inputs[..existence.given], &mut question.evaluator)
}

/// Looks for the other inputs, for these given ones. What it finds is a witness only if a run says so.
pub fn find_witness(prover: &mut Prover, existence: &Existence, given: &[Value]) -> Result<Finding, Halt> {
    let context = prover.context;
    let (mut evaluator, sought) = (
        Evaluator::new(context, existence.predicate, &[]),
        &context.program[existence.predicate].inputs[given.len()..],
    );
    let args = Vec::from_iter(given.iter().map(Term::literal).chain(sought.iter().map(Var::term)));
    match fitness(&mut evaluator, existence, &args) {
        Some(fitness) => prover.find(&fitness.fits, sought, &mut evaluator),
        None => Ok(Finding::Unknown),
    }
}
