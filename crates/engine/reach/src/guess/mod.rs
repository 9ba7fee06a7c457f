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

use crate::engine::{Context, Engine, Finding, Lemmas, instantiate, is_linear, is_nonlinear};
use crate::graph::{self, Component};
use crate::query::{Entailment, broken, entails};
use crate::run::Executors;
use conjecture::Conjecture;
use space::Space;

/// With fewer components than this, octagons cost too little for a round without them to pay.
const LEAST_FOR_BOXES: usize = 6;

/// How many samples a conjecture starts from.
const MOST_SAMPLES: usize = 600;

/// How many steps are run from a new point, to find more of them without the solver.
const STEPS_FROM_POINT: usize = 16;

/// A component with more subterms than this gets more effort.
const USUAL_SIZE: f64 = 80.0;

/// A larger constraint is not repeated in each question.
const MOST_RETOLD: usize = 100;

/// What it costs to build and send a term, beside the work that the solver counts.
const EFFORT_PER_SUBTERM: u64 = 10;

/// The formulas that a conjecture may use. Each shape includes the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shape {
    /// Affine equalities, intervals, and the comparisons and assertions of the text.
    Boxes,
    /// Octagons.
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
        // A richer shape costs more, so it has no chance on about the effort that a plain one has exhausted.
        if (self.shape == Shape::Boxes && components.len() < LEAST_FOR_BOXES) || self.effort < 4 * context.fruitless {
            return Ok(Finding::Nothing);
        }
        let hints = hints::collect(system, &components);
        let is_linear = is_linear(system);
        let executors = Executors::new(system, context.random.fork());
        let (facts, conjectures) = (context.facts.clone(), Map::default());
        let mut houdini = Houdini {
            system,
            uses: system.uses(),
            facts,
            conjectures,
            executors,
            steps: Set::default(),
            most_spent: 0,
        };
        let mut is_fruitless = self.shape == Shape::Convex && is_linear && !components.is_empty();
        for component in &components {
            for &predicate in &component.predicates {
                context.solver.deadline().check()?;
                let space = Space::new(system, predicate, &hints[predicate], self.shape, is_linear);
                let conjecture = Conjecture::new(space, context.samples.of(predicate, MOST_SAMPLES));
                houdini.conjectures.insert(predicate, conjecture);
            }
            let is_inductive = houdini.weaken(component, context.solver, effort)?;
            is_fruitless &= !is_inductive;
            for (predicate, mut conjecture) in houdini.conjectures.drain(..).filter(|_| is_inductive) {
                let all: Set<Term> = houdini.facts[predicate].drain(..).chain(conjecture.lemmas()).collect();
                houdini.facts[predicate].extend(all);
            }
        }
        context.fruitless = context.fruitless.max(if is_fruitless { self.effort } else { 0 });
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
    /// The clauses of the present component that repeat.
    steps: Set<ClauseId>,
    /// What the solver may have spent when the present component is given up.
    most_spent: u64,
}

impl Houdini<'_> {
    /// Weakens the conjectures until the component's clauses hold. False if the effort runs out first.
    fn weaken(&mut self, component: &Component, solver: &mut Solver, effort: Effort) -> Result<bool, Halt> {
        self.steps = component.steps.iter().copied().collect();
        let mut pending: Set<ClauseId> = component.entries.iter().chain(&self.steps).copied().collect();
        let size = Term::size(pending.iter().flat_map(|&id| self.system.clauses[id].terms()));
        let effort = effort.times((size as f64 / USUAL_SIZE).clamp(1.0, 2.0));
        self.most_spent = solver.spent().0 + effort.0;
        while let Some(id) = pending.shift_remove_index(0) {
            let (clause, constraint) = (&self.system.clauses[id], &self.system.clauses[id].constraint);
            let size = Term::size([constraint]);
            self.charge(size);
            // A large constraint with variables of its own is told to the solver once. Another may simplify with each question.
            let has_own = clause.vars.len() > clause.body.iter().map(|atom| atom.args.len()).sum();
            let (told, untold) = if size > MOST_RETOLD && has_own && !is_nonlinear(constraint) {
                (constraint.conjuncts(), &[][..])
            } else {
                (&[][..], constraint.conjuncts())
            };
            let holds = solver.scoped(|solver| {
                solver.assert(&Term::and(told.iter().cloned()));
                while solver.spent().0 < self.most_spent {
                    let changed = self.check(id, untold, solver, effort.times(0.1))?;
                    if changed.is_empty() {
                        return Ok(true);
                    }
                    let affected = changed.iter().flat_map(|&predicate| &self.uses[predicate]);
                    pending.extend(affected.filter(|&&other| other != id && self.steps.contains(&other)));
                }
                Ok::<_, Halt>(false)
            });
            if !holds? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Counts work that the solver does not.
    fn charge(&mut self, subterms: usize) {
        self.most_spent = self.most_spent.saturating_sub(subterms as u64 * EFFORT_PER_SUBTERM);
    }

    /// Checks one clause. Returns the predicates whose conjectures that has changed: none if it holds.
    fn check(
        &mut self,
        id: ClauseId,
        constraint: &[Term],
        solver: &mut Solver,
        effort: Effort,
    ) -> Result<Set<PredicateId>, Halt> {
        let clause = &self.system.clauses[id];
        let head = clause.head.atom().expect("a definition");
        let mut premises = constraint.to_vec();
        for atom in &clause.body {
            premises.extend(instantiate(self.system, &self.facts[atom.predicate], atom));
            if let Some(conjecture) = self.conjectures.get_mut(&atom.predicate) {
                premises.extend(instantiate(self.system, &conjecture.lemmas(), atom));
            }
        }
        let known: Set<&Term> = self.facts[head.predicate].iter().collect();
        let lemmas: Vec<Term> =
            self.conjectures[&head.predicate].lemmas().into_iter().filter(|lemma| !known.contains(lemma)).collect();
        let conclusions = instantiate(self.system, &lemmas, head);
        self.charge(Term::size(premises.iter().chain(&conclusions)) + premises.len() + conclusions.len() + 40);
        let conjecture = &mut self.conjectures[&head.predicate];
        let mut changed = Set::from_iter([head.predicate]);
        let hopeless = match entails(solver, &premises, &conclusions, &clause.vars, effort)? {
            Entailment::Holds => return Ok(Set::default()),
            Entailment::Undecided(places) => places,
            Entailment::Broken(values) => {
                let mut valuation = Valuation::new(&clause.vars, values);
                match valuation.values(&head.args) {
                    Some(point) if conjecture.learn(&point) => {
                        self.follow(head.predicate, point, &mut changed);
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
    fn follow(&mut self, mut predicate: PredicateId, mut point: Vec<Value>, changed: &mut Set<PredicateId>) {
        for turn in 0..STEPS_FROM_POINT {
            let is_step = |id: &&ClauseId| self.steps.contains(*id) && self.system.clauses[**id].body.len() == 1;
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
