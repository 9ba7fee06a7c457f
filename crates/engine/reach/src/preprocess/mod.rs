//! Simplifies a system, and remembers the way back.
//!
//! In the result, the arguments of a body's atoms are distinct variables, and few other variables are left.

mod equalities;
mod inline;

use verif_eval::Valuation;
use verif_ir::horn::{Clause, ClauseId, Derivation, PredicateId, Step, System};
use verif_ir::{Deadline, Set, Substitution, Term, Var};

use crate::engine::Lemmas;
pub(crate) use equalities::{conjuncts, solution};

/// A simplified clause, and the original steps that one step of it stands for. The last of them derives its head.
#[derive(Clone)]
struct Derived {
    clause: Clause,
    recipe: Vec<Ingredient>,
}

#[derive(Clone)]
struct Ingredient {
    clause: ClauseId,
    /// For each variable of the original clause, a term over those of the simplified one.
    values: Vec<Term>,
    premises: Vec<Source>,
}

#[derive(Clone, Copy)]
enum Source {
    /// An atom of the simplified clause's body.
    Body(usize),
    /// An earlier ingredient.
    Recipe(usize),
}

impl Derived {
    fn substitute(&self, substitution: &mut Substitution) -> Derived {
        let ingredient = |old: &Ingredient| Ingredient { values: substitution.apply_all(&old.values), ..old.clone() };
        Derived { recipe: self.recipe.iter().map(ingredient).collect(), clause: self.clause.substitute(substitution) }
    }

    fn vars(&self) -> Set<Var> {
        Term::free_vars(self.clause.terms().chain(self.recipe.iter().flat_map(|ingredient| &ingredient.values)))
    }
}

pub(crate) struct Restoration {
    recipes: Vec<Vec<Ingredient>>,
    /// The predicates that were replaced by their definitions.
    pub unfolded: Set<PredicateId>,
}

/// The simplified system, what is known of it, and the way back.
pub(crate) fn preprocess(mut system: System, may_unfold: bool, deadline: Deadline) -> (System, Lemmas, Restoration) {
    let relevant = crate::graph::relevant_clauses(&system);
    let is_relevant = crate::graph::relevant(&system);
    let derived = relevant.into_iter().filter_map(|id| {
        let clause = system.clauses[id].clone();
        let values = clause.vars.iter().map(Var::term).collect();
        let recipe =
            vec![Ingredient { clause: id, values, premises: (0..clause.body.len()).map(Source::Body).collect() }];
        equalities::eliminate(Derived { clause, recipe }, deadline)
    });
    let mut clauses: Vec<Derived> = derived.collect();
    let unfolded = if may_unfold { inline::inline(&system, &mut clauses, deadline) } else { Set::default() };
    let is_derivable = derivable(&system, &clauses);
    clauses.retain(|derived| derived.clause.body.iter().all(|atom| is_derivable[atom.predicate]));
    let is_empty = |p: PredicateId| is_relevant[p] && !is_derivable[p] && !unfolded.contains(&p);
    let facts = (0..is_derivable.len()).map(|p| Vec::from_iter(is_empty(p).then(|| Term::constant(false)))).collect();
    let recipes;
    (system.clauses, recipes) = clauses.into_iter().map(|derived| (derived.clause, derived.recipe)).unzip();
    (system, facts, Restoration { recipes, unfolded })
}

/// Which predicates have a derivation if the constraints are ignored.
fn derivable(system: &System, clauses: &[Derived]) -> Vec<bool> {
    let mut is_derivable = vec![false; system.predicates.len()];
    let mut waiting = vec![Vec::new(); system.predicates.len()];
    let mut pending: Vec<&Clause> = clauses.iter().map(|derived| &derived.clause).collect();
    while let Some(clause) = pending.pop() {
        match (clause.body.iter().find(|atom| !is_derivable[atom.predicate]), clause.defines()) {
            (Some(missing), _) => waiting[missing.predicate].push(clause),
            (None, Some(head)) => {
                is_derivable[head] = true;
                pending.append(&mut waiting[head]);
            }
            (None, None) => {}
        }
    }
    is_derivable
}

impl Restoration {
    /// The derivation in the original system that one in the simplified system stands for.
    pub fn derivation(&self, simplified: &System, derivation: &Derivation) -> Option<Derivation> {
        let mut steps = Vec::new();
        let mut places: Vec<usize> = Vec::new();
        for step in &derivation.steps {
            let (vars, recipe) = (&simplified.clauses[step.clause].vars, &self.recipes[step.clause]);
            // A variable that simplification removed may hold anything.
            let mut free = Term::free_vars(recipe.iter().flat_map(|ingredient| &ingredient.values));
            for var in vars {
                free.swap_remove(var);
            }
            let anything: Vec<_> =
                free.iter().map(|var| simplified.datatypes.simplest(var.ty())).collect::<Option<_>>()?;
            let mut valuation = Valuation::new(vars.iter().chain(&free), step.values.iter().cloned().chain(anything));
            let first = steps.len();
            for ingredient in recipe {
                let premise = |source: &Source| match *source {
                    Source::Body(atom) => places[step.premises[atom]],
                    Source::Recipe(earlier) => first + earlier,
                };
                let premises = ingredient.premises.iter().map(premise).collect();
                steps.push(Step { clause: ingredient.clause, values: valuation.values(&ingredient.values)?, premises });
            }
            places.push(steps.len() - 1);
        }
        Some(Derivation { obligation: derivation.obligation, steps })
    }
}
