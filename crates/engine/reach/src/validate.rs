//! Checks a model against the clauses as they were given. It trusts no engine and no preprocessing.

use verif_ir::horn::{PredicateId, System};
use verif_ir::{ObligationId, Quantifier, Set, Term, Var};
use verif_smt::{Effort, Halt, Solver};

use crate::engine::{Lemmas, all_equal, instantiate, premises, renamed};
use crate::query::proves;

/// An interpretation of the predicates that satisfies every clause that defines one, and some of the goals.
/// Only [`validate`] makes one.
#[derive(Clone, Debug)]
pub struct Model {
    lemmas: Lemmas,
}

impl Model {
    /// The conjuncts of a predicate's interpretation, over its parameters.
    pub fn lemmas(&self, predicate: PredicateId) -> &[Term] {
        &self.lemmas[predicate]
    }
}

/// A larger unfolding is not built.
const MOST_UNFOLDED: usize = 1_000_000;

/// Checks that `lemmas` are inductive and exclude the failures of `goals`.
///
/// Each of the `unfolded` predicates means the disjunction of its own clauses, which it therefore satisfies.
pub(crate) fn validate(
    system: &System,
    lemmas: &Lemmas,
    unfolded: &Set<PredicateId>,
    goals: &Set<ObligationId>,
    solver: &mut Solver,
    effort: Effort,
) -> Result<Option<Model>, Halt> {
    let Some(lemmas) = unfold(system, lemmas.clone(), unfolded) else { return Ok(None) };
    for clause in &system.clauses {
        let conclusions: Vec<Term> = match clause.head.atom() {
            Some(atom) if unfolded.contains(&atom.predicate) => continue,
            Some(atom) => instantiate(system, &lemmas[atom.predicate], atom),
            None => clause
                .head
                .goals()
                .iter()
                .filter(|goal| goals.contains(&goal.obligation))
                .map(|goal| goal.fails.not())
                .collect(),
        };
        if !conclusions.is_empty() && !proves(solver, &premises(system, &lemmas, clause), &conclusions, effort)? {
            return Ok(None);
        }
    }
    Ok(Some(Model { lemmas }))
}

/// `None` if the unfolded predicates depend on each other in a circle, or grow too large.
fn unfold(system: &System, mut lemmas: Lemmas, unfolded: &Set<PredicateId>) -> Option<Lemmas> {
    let definitions = system.definitions();
    let mut pending = unfolded.clone();
    let mut size = 0;
    while !pending.is_empty() {
        let is_ready = |p: &PredicateId| {
            definitions[*p].iter().flat_map(|&c| &system.clauses[c].body).all(|atom| !pending.contains(&atom.predicate))
        };
        let ready: Vec<PredicateId> = pending.iter().copied().filter(is_ready).collect();
        ready.first()?;
        for predicate in ready {
            let params: Vec<Term> = system.predicates[predicate].params.iter().map(Var::term).collect();
            let meaning = Term::or(definitions[predicate].iter().map(|&id| {
                let (clause, _) = renamed(&system.clauses[id]);
                let args = all_equal(&params, &clause.head.atom().expect("a definition").args);
                let body = Term::and(premises(system, &lemmas, &clause).into_iter().chain([args]));
                Term::quantified(Quantifier::Exists, clause.vars, body)
            }));
            size += Term::size([&meaning]);
            lemmas[predicate] = (size <= MOST_UNFOLDED).then(|| vec![meaning])?;
            pending.swap_remove(&predicate);
        }
    }
    Some(lemmas)
}
