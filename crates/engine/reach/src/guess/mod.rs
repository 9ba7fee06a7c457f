//! Guess from data, then check: Houdini (Flanagan and Leino, 2001) over conjectures that learn.
//!
//! Each predicate's conjecture is the strongest formula of a [`Shape`] that covers its known points. A clause that
//! breaks it gives a new point, and so a weaker conjecture, until every clause holds.

mod affine;
mod bounds;
mod conjecture;
pub(crate) mod equalities;
mod hints;
mod polynomial;
mod space;

use verif_eval::Valuation;
use verif_ir::horn::{ClauseId, PredicateId, System};
use verif_ir::{Map, Set, Term, Value};
use verif_smt::{Effort, Halt, Solver};

use crate::engine::{Context, Engine, Finding, Lemmas, instantiate, premises};
use crate::graph::{self, Component};
use crate::query::{Entailment, broken, entails};
use crate::run::Executors;
use conjecture::Conjecture;
use space::Space;

/// How many samples a conjecture starts from.
const MOST_SAMPLES: usize = 600;

/// How many steps are run from a new point, to find more of them without the solver.
const STEPS_FROM_POINT: usize = 16;

/// What it costs to ask about a lemma, beside the work that the solver counts.
const EFFORT_PER_LEMMA: u64 = 20;

/// The formulas that a conjecture may use. Each shape includes the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shape {
    /// Affine equalities, octagons, and the comparisons and assertions of the text.
    Convex,
    /// Polynomial equalities, congruences, and bounds on more sums.
    Polynomial,
    /// A convex formula for each truth value of the loop's guards.
    Phases,
    /// The same, split also by the assertions, the Boolean arguments and the initial values.
    Cases,
}

pub(crate) struct Guess {
    pub shape: Shape,
    /// For each component.
    pub effort: u64,
}

impl Engine for Guess {
    fn name(&self) -> &'static str {
        "houdini"
    }

    fn run(&self, context: &mut Context) -> Result<Finding, Halt> {
        let (system, effort) = (&context.system, context.effort(self.effort));
        let components = graph::components(system);
        let hints = hints::collect(system, &components);
        let executors = Executors::new(system, context.random.fork());
        let (facts, conjectures) = (context.facts.clone(), Map::default());
        let mut houdini =
            Houdini { system, uses: system.uses(), facts, conjectures, executors, solver: context.solver };
        for component in &components {
            for &predicate in &component.predicates {
                houdini.solver.deadline().check()?;
                let space = Space::new(system, predicate, &hints[predicate], self.shape);
                let conjecture = Conjecture::new(space, context.samples.of(predicate, MOST_SAMPLES));
                houdini.conjectures.insert(predicate, conjecture);
            }
            let is_inductive = houdini.weaken(component, effort)?;
            for (predicate, mut conjecture) in houdini.conjectures.drain(..).filter(|_| is_inductive) {
                houdini.facts[predicate].extend(conjecture.lemmas());
            }
        }
        Ok(Finding::Facts(houdini.facts))
    }
}

struct Houdini<'a> {
    system: &'a System,
    uses: Vec<Vec<ClauseId>>,
    facts: Lemmas,
    /// For the predicates of the present component.
    conjectures: Map<PredicateId, Conjecture>,
    executors: Executors<'a>,
    solver: &'a mut Solver,
}

impl Houdini<'_> {
    /// Weakens the conjectures until the component's clauses hold. False if the effort runs out first.
    fn weaken(&mut self, component: &Component, effort: Effort) -> Result<bool, Halt> {
        let steps: Set<ClauseId> = component.steps.iter().copied().collect();
        let mut pending: Set<ClauseId> = component.entries.iter().chain(&steps).copied().collect();
        let (start, mut asked) = (self.solver.spent().0, 0);
        while let Some(&id) = pending.first() {
            if self.solver.spent().0 - start + asked * EFFORT_PER_LEMMA > effort.0 {
                return Ok(false);
            }
            let changed = self.check(id, &steps, effort.times(0.1), &mut asked)?;
            if changed.is_empty() {
                pending.shift_remove(&id);
            }
            pending
                .extend(changed.iter().flat_map(|&predicate| &self.uses[predicate]).filter(|id| steps.contains(*id)));
        }
        Ok(true)
    }

    /// Checks one clause. Returns the predicates whose conjectures that has changed: none if it holds.
    fn check(
        &mut self,
        id: ClauseId,
        steps: &Set<ClauseId>,
        effort: Effort,
        asked: &mut u64,
    ) -> Result<Set<PredicateId>, Halt> {
        let clause = &self.system.clauses[id];
        let head = clause.head.atom().expect("a definition");
        let mut premises = premises(self.system, &self.facts, clause);
        for atom in &clause.body {
            if let Some(conjecture) = self.conjectures.get_mut(&atom.predicate) {
                premises.extend(instantiate(self.system, &conjecture.lemmas(), atom));
            }
        }
        let known: Set<&Term> = self.facts[head.predicate].iter().collect();
        let conjecture = &mut self.conjectures[&head.predicate];
        let lemmas: Vec<Term> = conjecture.lemmas().into_iter().filter(|lemma| !known.contains(lemma)).collect();
        let conclusions = instantiate(self.system, &lemmas, head);
        *asked += (premises.len() + conclusions.len()) as u64 + 10;
        let mut changed = Set::from_iter([head.predicate]);
        let hopeless = match entails(self.solver, &premises, &conclusions, &clause.vars, effort)? {
            Entailment::Holds => return Ok(Set::default()),
            Entailment::Undecided(places) => places,
            Entailment::Broken(values) => {
                let mut valuation = Valuation::new(&clause.vars, values);
                match valuation.values(&head.args) {
                    Some(point) if conjecture.learn(&point) => {
                        self.follow(head.predicate, point, steps, &mut changed);
                        return Ok(changed);
                    }
                    _ => broken(&conclusions, &mut valuation),
                }
            }
        };
        conjecture.ban(hopeless.into_iter().map(|place| lemmas[place].clone()));
        Ok(changed)
    }

    /// Whatever covers a point and is inductive also covers the points that follow it.
    fn follow(
        &mut self,
        mut predicate: PredicateId,
        mut point: Vec<Value>,
        steps: &Set<ClauseId>,
        changed: &mut Set<PredicateId>,
    ) {
        for turn in 0..STEPS_FROM_POINT {
            let is_step = |id: &&ClauseId| steps.contains(*id) && self.system.clauses[**id].body.len() == 1;
            let mut clauses: Vec<ClauseId> = self.uses[predicate].iter().filter(is_step).copied().collect();
            let first = turn % clauses.len().max(1);
            clauses.rotate_left(first);
            let mut successors =
                clauses.into_iter().filter_map(|id| Some((id, self.executors.apply(id, point.iter())?.1)));
            let Some((id, next)) = successors.next() else { return };
            (predicate, point) = (self.system.clauses[id].defines().expect("a definition"), next);
            if self.conjectures[&predicate].cover(&point) {
                changed.insert(predicate);
            }
        }
    }
}
