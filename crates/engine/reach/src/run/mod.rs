//! Runs the system forwards on random choices. That finds failures, and leaves samples to guess invariants from.

mod executor;

use verif_ir::horn::{ClauseId, Derivation, PredicateId, Step, System};
use verif_ir::{Deadline, Expired, Map, Set, Value};
use verif_smt::Halt;

use crate::engine::{Context, Engine, Finding, is_linear};
use crate::graph::{self, Component};
use crate::outline;
pub(crate) use executor::Executors;

/// The work of a step in a system of ordinary size. Larger clauses get fewer steps.
const WORK_PER_STEP: usize = 400;

/// Enough for most walks to leave a short loop.
const LEAST_LENGTH: usize = 16;

const LEAST_POLYNOMIAL_WALKS: usize = 100;

/// How often a clause is tried on different premises before a walk does without it.
const ATTEMPTS: usize = 6;

/// Facts that have been derived.
pub(crate) struct Samples {
    /// Each with the step that derives it, whose premises are places in this map.
    facts: Map<(PredicateId, Vec<Value>), Step>,
    by_predicate: Vec<Vec<usize>>,
    /// For each predicate, the facts at which a walk has stopped. Loops are left from these.
    ends: Vec<Vec<usize>>,
}

impl Samples {
    pub fn new(system: &System) -> Self {
        let empty = vec![Vec::new(); system.predicates.len()];
        Samples { facts: Map::default(), by_predicate: empty.clone(), ends: empty }
    }

    fn fact(&self, place: usize) -> &(PredicateId, Vec<Value>) {
        self.facts.get_index(place).expect("a sample").0
    }

    /// At most about `most` of the predicate's samples: the first ones, and others spread over the rest.
    pub fn of(&self, predicate: PredicateId, most: usize) -> impl Iterator<Item = &[Value]> {
        let (first, rest) = self.by_predicate[predicate].split_at(self.by_predicate[predicate].len().min(most / 2));
        let spread = rest.iter().rev().step_by((2 * rest.len() / most) | 1).rev();
        first.iter().chain(spread).map(|&place| self.fact(place).1.as_slice())
    }
}

pub(crate) struct Run {
    /// How many walks go through each component, and the most steps of one.
    pub walks: usize,
    pub length: usize,
}

impl Engine for Run {
    fn name(&self) -> &'static str {
        "run"
    }

    fn run(&self, context: &mut Context) -> Result<Finding, Halt> {
        let (system, samples) = (&context.system, &mut context.samples);
        let executors = Executors::new(system, context.random.fork());
        let (uses, deadline) = (system.uses(), context.solver.deadline());
        let mut walker =
            Walker { system, uses, samples, executors, random: &mut context.random, deadline, failure: None };
        for query in graph::queries(system).filter(|&id| system.clauses[id].body.is_empty()) {
            for _ in 0..ATTEMPTS {
                walker.apply(query, None);
            }
        }
        let components = graph::components(system);
        // Long walks through every one of many components would take time without end.
        let length = (self.length as f64 * context.budget / (components.len() as f64).sqrt()) as usize;
        // Polynomial equalities are told from chance only by many samples.
        let walks = if is_linear(system) { self.walks } else { self.walks.max(LEAST_POLYNOMIAL_WALKS) };
        for component in &components {
            let most_work = walker.executors.work + walks * length.max(LEAST_LENGTH) * WORK_PER_STEP;
            for walk in 0..walks {
                walker.walk(component, if walk % 3 == 1 { length / 4 } else { length.max(LEAST_LENGTH) }, most_work)?;
            }
        }
        Ok(walker.failure.map_or(Finding::Nothing, Finding::Failure))
    }
}

struct Walker<'a> {
    system: &'a System,
    uses: Vec<Vec<ClauseId>>,
    samples: &'a mut Samples,
    executors: Executors<'a>,
    random: &'a mut fastrand::Rng,
    deadline: Deadline,
    failure: Option<Derivation>,
}

impl Walker<'_> {
    fn walk(&mut self, component: &Component, length: usize, most_work: usize) -> Result<(), Expired> {
        let mut path = Vec::new();
        for _ in 0..ATTEMPTS * component.entries.len().min(4) {
            if path.is_empty() && self.failure.is_none() && self.executors.work < most_work {
                let entry = component.entries[self.random.usize(..component.entries.len())];
                path.extend(self.apply(entry, None));
            }
        }
        if path.is_empty() {
            // With no new way in, the walk goes on where an earlier one stopped.
            let ends = component.predicates.iter().filter_map(|&p| self.samples.ends[p].last().copied());
            path.extend(ends.max());
        }
        let steps: Set<ClauseId> = component.steps.iter().copied().collect();
        let mut setbacks = 0;
        for _ in 0..length {
            self.deadline.check()?;
            let Some(&fact) = path.last().filter(|_| self.failure.is_none() && self.executors.work < most_work) else {
                break;
            };
            let predicate = self.samples.fact(fact).0;
            let mut clauses: Vec<ClauseId> =
                self.uses[predicate].iter().copied().filter(|id| steps.contains(id)).collect();
            self.random.shuffle(&mut clauses);
            // A clause with several premises needs luck with the others too.
            let tries = if clauses.iter().any(|&id| self.system.clauses[id].body.len() > 1) { 2 * ATTEMPTS } else { 2 };
            if let Some(next) =
                clauses.iter().cycle().take(tries * clauses.len()).find_map(|&clause| self.apply(clause, Some(fact)))
            {
                path.push(next);
                setbacks = 0;
            } else {
                self.samples.ends[predicate].push(fact);
                setbacks += 1;
                path.pop();
                if setbacks > 2 {
                    return Ok(());
                }
            }
        }
        if let Some(&fact) = path.last() {
            let predicate = self.samples.fact(fact).0;
            self.samples.ends[predicate].push(fact);
        }
        Ok(())
    }

    fn premise(&mut self, predicate: PredicateId) -> Option<usize> {
        let (ends, all) = (&self.samples.ends[predicate], &self.samples.by_predicate[predicate]);
        let among = match self.random.u8(..5) {
            0 | 4 if !ends.is_empty() => ends,
            0 | 1 => &all[all.len().saturating_sub(2)..],
            2 => &all[all.len().saturating_sub(6)..],
            _ => all,
        };
        self.random.choice(among).copied()
    }

    /// Applies a clause to samples, one of which is `given`. Returns the fact that it derives, if that is new.
    fn apply(&mut self, id: ClauseId, given: Option<usize>) -> Option<usize> {
        let clause = &self.system.clauses[id];
        let fitting = (0..clause.body.len())
            .filter(|&i| given.is_some_and(|fact| self.samples.fact(fact).0 == clause.body[i].predicate));
        let place = self.random.choice(Vec::from_iter(fitting));
        let premise = |(i, atom): (usize, &verif_ir::horn::Atom)| {
            if place == Some(i) { given } else { self.premise(atom.predicate) }
        };
        let premises: Vec<usize> = clause.body.iter().enumerate().map(premise).collect::<Option<_>>()?;
        let (values, args) = self.executors.apply(id, premises.iter().flat_map(|&fact| &self.samples.fact(fact).1))?;
        let (step, last) = (Step { clause: id, values, premises }, self.samples.facts.len());
        let Some(predicate) = clause.defines() else {
            let found =
                || outline::derivation(self.system, last, |i| if i == last { &step } else { &self.samples.facts[i] });
            self.failure = self.failure.take().or_else(found);
            return None;
        };
        let fact = (predicate, args);
        if self.samples.facts.contains_key(&fact) {
            return None;
        }
        self.samples.facts.insert(fact, step);
        self.samples.by_predicate[predicate].push(last);
        for query in self.uses[predicate].clone() {
            if !self.system.clauses[query].head.goals().is_empty() {
                self.apply(query, Some(last));
            }
        }
        Some(last)
    }
}
