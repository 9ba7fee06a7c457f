//! What the members of the portfolio share.

use verif_ir::horn::{Atom, Clause, Derivation, System};
use verif_ir::{Substitution, Term};
use verif_smt::{Effort, Halt, Solver};

use crate::run::Samples;

/// For each predicate, formulas over its parameters.
pub(crate) type Lemmas = Vec<Vec<Term>>;

pub(crate) trait Engine: Sync {
    fn name(&self) -> &'static str;

    fn run(&self, context: &mut Context) -> Result<Finding, Halt>;
}

/// What an engine believes.
#[derive(Debug)]
pub(crate) enum Finding {
    /// Lemmas that the solver found inductive, given the facts.
    Facts(Lemmas),
    /// Lemmas that are claimed, with the facts, to be inductive and to prove some goals.
    Claim(Lemmas),
    Failure(Derivation),
    Nothing,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Finding::Facts(lemmas) => write!(f, "{} facts", lemmas.iter().flatten().count()),
            Finding::Claim(lemmas) => write!(f, "a claim of {} lemmas", lemmas.iter().flatten().count()),
            Finding::Failure(derivation) => write!(f, "a failure in {} steps", derivation.steps.len()),
            Finding::Nothing => f.write_str("nothing"),
        }
    }
}

pub(crate) struct Context<'a> {
    /// In the normal form of `preprocess`, with only the goals that are still open.
    pub system: System,
    /// The invariants found so far.
    pub facts: Lemmas,
    pub samples: Samples,
    pub solver: &'a mut Solver,
    pub random: fastrand::Rng,
    /// The factor on all work.
    pub budget: f64,
    /// The greatest effort that was too little to find any convex invariant.
    pub fruitless: u64,
}

impl Context<'_> {
    pub fn effort(&self, units: u64) -> Effort {
        Effort(units).times(self.budget)
    }
}

/// What `lemmas` say of an atom's arguments.
pub(crate) fn instantiate(system: &System, lemmas: &[Term], atom: &Atom) -> Vec<Term> {
    Substitution::zip(&system.predicates[atom.predicate].params, &atom.args).apply_all(lemmas)
}

/// The clause's constraint, and what `lemmas` say of its body.
pub(crate) fn premises(system: &System, lemmas: &Lemmas, clause: &Clause) -> Vec<Term> {
    let known = clause.body.iter().flat_map(|atom| instantiate(system, &lemmas[atom.predicate], atom));
    clause.constraint.conjuncts().iter().cloned().chain(known).collect()
}

/// The clause over new variables.
pub(crate) fn renamed(clause: &Clause) -> (Clause, Vec<verif_ir::Var>) {
    let vars: Vec<_> = clause.vars.iter().map(|var| var.fresh()).collect();
    let mut renaming: Substitution = clause.vars.iter().zip(&vars).map(|(old, new)| (old.term(), new.term())).collect();
    (clause.substitute(&mut renaming), vars)
}

/// Whether no clause that matters multiplies or divides by a variable.
pub(crate) fn is_linear(system: &System) -> bool {
    !crate::graph::relevant_clauses(system).into_iter().flat_map(|id| system.clauses[id].terms()).any(is_nonlinear)
}

/// That the two lists are equal, place by place.
pub(crate) fn all_equal(left: &[Term], right: &[Term]) -> Term {
    Term::and(left.iter().zip(right).map(|(a, b)| a.equals(b)))
}

/// Whether the term multiplies or divides by something other than a constant.
pub(crate) fn is_nonlinear(term: &Term) -> bool {
    use verif_ir::Op;
    term.any(|term| match term.as_app() {
        Some((Op::Mul, factors)) => factors.iter().filter(|factor| factor.as_const().is_none()).count() > 1,
        Some((Op::Div | Op::Mod | Op::RealDiv, [_, divisor])) => divisor.as_const().is_none(),
        _ => false,
    })
}
