//! Replaces a predicate by its definitions, where that does not add clauses.

use verif_ir::horn::{Clause, PredicateId, System};
use verif_ir::{Deadline, Set, Term};

use super::{Derived, Ingredient, Source, equalities};
use crate::engine::all_equal;

/// No inlining makes a clause with more subterms or more original steps than these.
const MOST_SIZE: usize = 5_000;
const MOST_STEPS: usize = 100;

/// Nor does it make a body longer than this, unless it was.
const MOST_ATOMS: usize = 4;

/// Returns the predicates that are gone from `clauses`.
pub(super) fn inline(original: &System, clauses: &mut Vec<Derived>, deadline: Deadline) -> Set<PredicateId> {
    let mut pool = Pool { clauses: Vec::new(), mentions: vec![Vec::new(); original.predicates.len()] };
    clauses.drain(..).for_each(|derived| pool.add(derived));
    let definitions = original.definitions();
    let mut unfolded = Set::default();
    loop {
        let before = unfolded.len();
        for predicate in (0..original.predicates.len()).take_while(|_| deadline.check().is_ok()) {
            let sources = |p: PredicateId| {
                definitions[p].iter().flat_map(|&id| &original.clauses[id].body).map(|atom| atom.predicate)
            };
            if !unfolded.contains(&predicate)
                && !closes_circle(predicate, &unfolded, sources)
                && pool.eliminate(predicate, deadline)
            {
                unfolded.insert(predicate);
            }
        }
        if unfolded.len() == before {
            clauses.extend(pool.clauses.into_iter().flatten());
            return unfolded;
        }
    }
}

/// Whether the predicate is defined in terms of itself through unfolded ones alone.
fn closes_circle<I: Iterator<Item = PredicateId>>(
    predicate: PredicateId,
    unfolded: &Set<PredicateId>,
    sources: impl Fn(PredicateId) -> I,
) -> bool {
    let mut reached: Set<PredicateId> = sources(predicate).collect();
    let mut next = 0;
    while let Some(&source) = reached.get_index(next) {
        if unfolded.contains(&source) {
            reached.extend(sources(source));
        }
        next += 1;
    }
    reached.contains(&predicate)
}

struct Pool {
    clauses: Vec<Option<Derived>>,
    /// For each predicate, the clauses that have mentioned it.
    mentions: Vec<Vec<usize>>,
}

impl Pool {
    fn add(&mut self, derived: Derived) {
        let mentioned: Set<PredicateId> =
            derived.clause.body.iter().map(|atom| atom.predicate).chain(derived.clause.defines()).collect();
        mentioned.into_iter().for_each(|predicate| self.mentions[predicate].push(self.clauses.len()));
        self.clauses.push(Some(derived));
    }

    fn eliminate(&mut self, predicate: PredicateId, deadline: Deadline) -> bool {
        let present = self.mentions[predicate].iter().filter_map(|&i| self.clauses[i].as_ref());
        let (definitions, uses): (Vec<&Derived>, Vec<&Derived>) =
            present.partition(|d| d.clause.defines() == Some(predicate));
        let occurrences =
            |derived: &Derived| derived.clause.body.iter().filter(|atom| atom.predicate == predicate).count();
        let most = |measure: &dyn Fn(&Derived) -> usize, user: &Derived| {
            measure(user) + occurrences(user) * definitions.iter().map(|d| measure(d)).max().unwrap_or(0)
        };
        let stays_small = |user: &&Derived| {
            most(&|d| d.recipe.len(), user) <= MOST_STEPS
                && most(&|d| d.clause.body.len(), user) - occurrences(user) <= MOST_ATOMS.max(user.clause.body.len())
                && most(&|d| Term::size(d.clause.terms()), user) <= MOST_SIZE
        };
        let count = uses
            .iter()
            .fold(0usize, |sum, user| sum.saturating_add(definitions.len().saturating_pow(occurrences(user) as u32)));
        if uses.is_empty() || count > definitions.len() + uses.len() || !uses.iter().all(stays_small) {
            return false;
        }
        let mut pending: Vec<Derived> = uses.into_iter().rev().cloned().collect();
        let mut results = Vec::new();
        while let Some(user) = pending.pop() {
            match user.clause.body.iter().position(|atom| atom.predicate == predicate) {
                Some(place) => pending.extend(
                    definitions.iter().rev().filter_map(|d| equalities::eliminate(resolve(&user, place, d), deadline)),
                ),
                None => results.push(user),
            }
        }
        std::mem::take(&mut self.mentions[predicate]).into_iter().for_each(|i| self.clauses[i] = None);
        results.into_iter().for_each(|derived| self.add(derived));
        true
    }
}

/// `user` with the atom at `place` replaced by the body of `definition`.
fn resolve(user: &Derived, place: usize, definition: &Derived) -> Derived {
    let definition =
        definition.substitute(&mut definition.vars().iter().map(|var| (var.term(), var.fresh().term())).collect());
    let (outer, inner) = (&user.clause, &definition.clause);
    let link = all_equal(&outer.body[place].args, &inner.head.atom().expect("a definition").args);
    let constraint = Term::and([inner.constraint.clone(), link, outer.constraint.clone()]);
    let body = [&outer.body[..place], &inner.body, &outer.body[place + 1..]].concat();
    let moved = |recipe: &[Ingredient], source: &dyn Fn(Source) -> Source| -> Vec<Ingredient> {
        recipe
            .iter()
            .map(|old| Ingredient { premises: old.premises.iter().copied().map(source).collect(), ..old.clone() })
            .collect()
    };
    let mut recipe = moved(&definition.recipe, &|source| match source {
        Source::Body(atom) => Source::Body(place + atom),
        earlier => earlier,
    });
    let before = recipe.len();
    recipe.extend(moved(&user.recipe, &|source| match source {
        Source::Body(atom) if atom < place => source,
        Source::Body(atom) if atom == place => Source::Recipe(before - 1),
        Source::Body(atom) => Source::Body(atom + inner.body.len() - 1),
        Source::Recipe(earlier) => Source::Recipe(before + earlier),
    }));
    Derived { clause: Clause::new(outer.span, body, constraint, outer.head.clone()), recipe }
}
