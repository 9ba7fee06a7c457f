//! Runs the schedule, and checks what its engines find.

use verif_eval::{Replayed, replay};
use verif_ir::horn::{Derivation, System};
use verif_ir::{ObligationId, Set};
use verif_smt::{Halt, Solver};

use crate::engine::{Context, Finding, Lemmas};
use crate::preprocess::{Restoration, preprocess};
use crate::run::Samples;
use crate::schedule::{self, Stage};
use crate::trim::Trimmer;
use crate::validate::{Model, validate};
use crate::{goals, graph, outline};

/// For goals under facts that may well be too weak, and for goals that nothing more will help.
const GOAL_EFFORT: u64 = 100_000;
const PLAIN_EFFORT: u64 = 5_000_000;
const TRIM_EFFORT: u64 = 30_000;

#[derive(Clone, Debug)]
pub struct Settings {
    pub purpose: Purpose,
    /// The engines to use; all if there is none.
    pub engines: Vec<String>,
    /// The factor on all work.
    pub budget: f64,
    pub seed: u64,
}

/// Who will read the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A person: every predicate gets its own lemmas.
    Invariants,
    /// A checker: predicates may be unfolded into quantified formulas.
    Certificate,
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub obligation: ObligationId,
    pub by: &'static str,
    /// Absent if the obligation is proved.
    pub failure: Option<Replayed>,
}

pub struct Search<'a> {
    original: &'a System,
    /// With all the goals that it had at the start.
    simplified: System,
    restoration: Restoration,
    /// The lemmas that the proofs so far rest on.
    needed: Lemmas,
    settings: Settings,
    context: Context<'a>,
    open: Set<ObligationId>,
    proved: Set<ObligationId>,
    model: Option<Model>,
    /// The present stage, and its next engine.
    place: Option<(Stage, usize)>,
    /// Those that have not been handed out yet.
    decisions: Vec<Decision>,
}

impl<'a> Search<'a> {
    /// A search for the `open` obligations. One that no clause can break is proved.
    pub fn new(system: &'a System, open: Set<ObligationId>, solver: &'a mut Solver, settings: Settings) -> Self {
        let mut wanted = system.clone();
        goals::retain(&mut wanted, |obligation| open.contains(&obligation));
        let (simple, facts, restoration) =
            preprocess(wanted, settings.purpose == Purpose::Certificate, solver.deadline());
        log::debug!("simplified:\n{simple}");
        let (samples, random) = (Samples::new(&simple), fastrand::Rng::with_seed(settings.seed));
        let (simplified, needed) = (simple.clone(), facts.clone());
        let context = Context { system: simple, facts, samples, solver, random, budget: settings.budget, fruitless: 0 };
        Search {
            original: system,
            simplified,
            needed,
            restoration,
            settings,
            context,
            open,
            proved: Set::default(),
            model: None,
            place: None,
            decisions: Vec::new(),
        }
    }

    /// The model that proves all that has been proved.
    pub fn model(&self) -> Option<&Model> {
        self.model.as_ref()
    }

    /// Stops looking at the obligations that have been decided in another way.
    pub fn retain(&mut self, keep: impl Fn(ObligationId) -> bool) {
        self.open.retain(|&obligation| keep(obligation));
        goals::retain(&mut self.context.system, |obligation| self.open.contains(&obligation));
    }

    /// Goes on with a stage until it has decided something. `None` once the stage is over, or nothing is open.
    pub fn advance(&mut self, stage: Stage) -> Result<Option<Vec<Decision>>, Halt> {
        if self.place.is_none()
            && graph::relevant_clauses(&self.context.system)
                .iter()
                .all(|&id| self.context.system.clauses[id].body.is_empty())
        {
            self.settle(self.context.facts.clone(), "smt", PLAIN_EFFORT)?;
        }
        let mut next = self.place.filter(|(current, _)| *current == stage).map_or(0, |(_, next)| next);
        while self.decisions.is_empty()
            && !self.open.is_empty()
            && let Some(engine) = schedule::engines(stage).get(next)
        {
            self.context.solver.deadline().check()?;
            let is_chosen =
                self.settings.engines.is_empty() || self.settings.engines.iter().any(|name| name == engine.name());
            let finding = if is_chosen { engine.run(&mut self.context)? } else { Finding::Nothing };
            log::info!("{stage:?} {next}, {}: {finding} ({} spent)", engine.name(), self.context.solver.spent().0);
            log::debug!("{finding:?}");
            let is_exhausted = matches!(finding, Finding::Facts(_));
            match finding {
                Finding::Facts(lemmas) => {
                    self.context.facts = self.with_facts(lemmas);
                    self.settle(self.context.facts.clone(), engine.name(), GOAL_EFFORT)?;
                }
                Finding::Claim(lemmas) => self.settle(self.with_facts(lemmas), engine.name(), PLAIN_EFFORT)?,
                Finding::Failure(derivation) => self.refute(derivation, engine.name())?,
                Finding::Nothing => {}
            }
            // An engine that has decided some goals may decide more once those are gone.
            next += usize::from(is_exhausted || self.decisions.is_empty());
        }
        self.place = Some((stage, next));
        Ok(Some(std::mem::take(&mut self.decisions)).filter(|decisions| !decisions.is_empty()))
    }

    fn with_facts(&self, lemmas: Lemmas) -> Lemmas {
        let joined =
            self.context.facts.iter().zip(lemmas).map(|(old, new)| old.iter().cloned().chain(new).collect::<Set<_>>());
        joined.map(Vec::from_iter).collect()
    }

    fn close(&mut self, decisions: Vec<Decision>) {
        let decided: Set<ObligationId> = decisions.iter().map(|decision| decision.obligation).collect();
        self.retain(|obligation| !decided.contains(&obligation));
        self.decisions.extend(decisions);
    }

    /// Decides the goals that `lemmas` prove, once the lemmas have been validated.
    fn settle(&mut self, lemmas: Lemmas, by: &'static str, effort: u64) -> Result<(), Halt> {
        let effort = self.context.effort(effort);
        let settled = goals::settle(&self.context.system, &lemmas, self.context.solver, effort)?;
        let present = goals::open(&self.context.system);
        let proved: Set<ObligationId> =
            self.open.iter().copied().filter(|id| settled.proved.contains(id) || !present.contains(id)).collect();
        if !proved.is_empty() {
            let goals: Set<ObligationId> = self.proved.union(&proved).copied().collect();
            let trimmed = self.trim(&lemmas, &goals)?;
            for (attempt, effort) in [(&trimmed, GOAL_EFFORT), (&lemmas, PLAIN_EFFORT)] {
                let effort = self.context.effort(effort);
                if let Some(model) =
                    validate(self.original, attempt, &self.restoration.unfolded, &goals, self.context.solver, effort)?
                {
                    self.context.facts =
                        if *attempt == trimmed { self.with_facts(attempt.clone()) } else { lemmas.clone() };
                    (self.model, self.proved, self.needed) = (Some(model), goals, attempt.clone());
                    self.close(proved.iter().map(|&obligation| Decision { obligation, by, failure: None }).collect());
                    break;
                }
                log::warn!("the lemmas of {by} were not validated");
            }
        }
        settled.failures.into_iter().try_for_each(|derivation| self.refute(derivation, "smt"))
    }

    fn trim(&mut self, lemmas: &Lemmas, goals: &Set<ObligationId>) -> Result<Lemmas, Halt> {
        let mut system = self.simplified.clone();
        goals::retain(&mut system, |obligation| goals.contains(&obligation));
        let effort = self.context.effort(TRIM_EFFORT);
        Trimmer::new(&system, self.needed.clone(), self.context.solver, effort).trim(lemmas)
    }

    fn refute(&mut self, derivation: Derivation, by: &'static str) -> Result<(), Halt> {
        if !self.open.contains(&derivation.obligation) {
            return Ok(());
        }
        let smaller = outline::shrink(&derivation, &mut self.context)?;
        let replayed =
            |derivation| replay(self.original, self.restoration.derivation(&self.context.system, derivation)?);
        if let Some(failure) = smaller.iter().chain([&derivation]).find_map(replayed) {
            self.close(vec![Decision { obligation: failure.obligation(), by, failure: Some(failure) }]);
        } else {
            log::warn!("the derivation of {by} was not replayed");
        }
        Ok(())
    }
}
