//! Queries over every core type: sequences, sets, maps, records, `Any`, heaps, function values and quantifiers.
//!
//! A collection is a handle that can be looked into, a quantifier is a Boolean constant, and what is known of either
//! is told in ground instances. Every instance is true, so `Unsat` is exact, while a model may only mean that an
//! instance is missing.

mod axioms;
mod binder;
mod encode;
mod instantiate;
mod inventory;
mod model;
mod sets;
mod sorts;
mod triggers;

use verif_ir::{Op, Set, Tag, Term, Type, Var};

pub use axioms::item;
pub use binder::{Binder, Pattern};
pub use instantiate::{Facts, Unfolding};
pub use model::Model;
pub use sets::outsider;
pub use sorts::Universe;

use crate::{Answer, Effort, Halt, Solver};
use encode::Encoder;
use instantiate::Instantiator;

/// How often one check is repeated with the instances that its model needed.
const MOST_ROUNDS: usize = 60;

/// After so many of those rounds, Z3 is given the quantifiers themselves. With quantifiers over sets that seldom pays,
/// so it waits for this depth.
const PATIENT_ROUNDS: usize = 2;
const PATIENT_DEPTH: u32 = 4;

/// What a round costs for each term, beyond what Z3 counts: the building and the reading of its model.
const EFFORT_PER_TERM: u64 = 15;

/// Formulas to be satisfied, with the instances made for them so far. All terms must be simplified.
pub struct Query<'a> {
    solver: &'a mut Solver,
    encoder: Encoder<'a>,
    instantiator: Instantiator<'a>,
    depth: u32,
    /// The Boolean variables that every check assumes.
    assumed: Vec<String>,
    core: Vec<usize>,
}

impl Query<'_> {
    /// Makes a query, which lasts for the call of `ask`.
    pub fn scoped<T>(
        solver: &mut Solver,
        universe: &Universe,
        facts: &mut dyn Facts,
        ask: impl FnOnce(&mut Query) -> T,
    ) -> T {
        let writer = solver.writer().clone();
        solver.scoped(|solver| {
            let instantiator = Instantiator::new(facts, universe);
            ask(&mut Query {
                solver,
                encoder: Encoder::new(universe, writer),
                instantiator,
                depth: 0,
                assumed: Vec::new(),
                core: Vec::new(),
            })
        })
    }

    /// Announces a formula that [`Query::check`] may be asked about, alone or within a disjunction.
    pub fn add(&mut self, formula: &Term) {
        self.instantiator.add(formula);
    }

    /// Announces a term whose value will be read from a model.
    pub fn mention(&mut self, term: &Term) {
        self.encoder.name(term);
    }

    /// Has every check assume these Boolean variables. [`Query::core`] tells which of them mattered.
    pub fn assume(&mut self, switches: &[Var]) {
        self.assumed = switches.iter().map(|switch| self.encoder.term(switch)).collect();
    }

    /// After [`Answer::Unsat`], the places of some of the assumed variables that suffice for it.
    pub fn core(&self) -> &[usize] {
        &self.core
    }

    /// Finds the instances that rest on fewer than `depth` earlier ones. Returns whether there was a new one.
    pub fn deepen(&mut self, depth: u32) -> Result<bool, Halt> {
        let known = self.instantiator.instances();
        self.depth = depth;
        let facts = self.instantiator.saturate(depth, self.solver.deadline())?;
        facts.iter().for_each(|fact| self.encoder.assert(fact));
        Ok(!facts.is_empty() || self.instantiator.instances() > known)
    }

    /// Asks until there is a model that needs none of the instances found.
    pub fn check(&mut self, formula: &Term, effort: Effort) -> Result<Answer, Halt> {
        let (switch, end) = (self.encoder.switch(formula), self.solver.spent().0.saturating_add(effort.0));
        for round in 0..MOST_ROUNDS {
            let is_over_indices = || self.instantiator.binders().all(|binder| binder.set.is_none());
            if round == PATIENT_ROUNDS
                && (self.depth >= PATIENT_DEPTH || is_over_indices())
                && self.is_refuted_with_quantifiers(&switch, effort.times(0.5))?
            {
                return Ok(Answer::Unsat);
            }
            let probes = Vec::from_iter(self.instantiator.probes());
            probes.iter().for_each(|probe| self.encoder.name(probe));
            if self.is_rationed() {
                self.solver.charge(Effort(self.instantiator.terms().count() as u64 * EFFORT_PER_TERM));
            }
            let Some(left) =
                end.checked_sub(self.solver.spent().0).filter(|_| round > 0).or((round == 0).then_some(effort.0))
            else {
                break;
            };
            let answer = self.ask("", &switch, Effort(left))?;
            log::debug!("depth {}, round {round}, {} terms: {answer:?}", self.depth, self.instantiator.terms().count());
            if answer != Answer::Sat {
                return Ok(answer);
            }
            let Some(values) = self.model().texts(&probes)? else { break };
            if !self.instantiator.release(&probes.into_iter().zip(values).collect()) || !self.deepen(self.depth)? {
                return Ok(Answer::Sat);
            }
        }
        Ok(Answer::Unknown)
    }

    /// Where there is a quantifier over all numbers, for which no term of the query need be the right one, lets Z3 try.
    pub fn is_refuted_over_numbers(&mut self, formula: &Term, effort: Effort) -> Result<bool, Halt> {
        if !self.instantiator.lacks_numbers() {
            return Ok(false);
        }
        let switch = self.encoder.switch(formula);
        self.is_refuted_with_quantifiers(&switch, effort)
    }

    /// Lets Z3 instantiate the quantifiers itself. It finds no model that way, but it knows better which instances
    /// are relevant where there are very many.
    fn is_refuted_with_quantifiers(&mut self, switch: &str, effort: Effort) -> Result<bool, Halt> {
        let mut assertions = String::new();
        for binder in self.instantiator.binders().filter(|binder| binder.is_native()) {
            let (premise, all) = (self.encoder.term(&binder.premise), self.encoder.forall(binder));
            assertions += &format!("(assert (=> {premise} {all}))\n");
        }
        Ok(self.ask(&assertions, switch, effort)? == Answer::Unsat)
    }

    /// One check, with `assertions` for it alone. Where there are any, no model is left.
    fn ask(&mut self, assertions: &str, switch: &str, effort: Effort) -> Result<Answer, Halt> {
        self.solver.command(&self.encoder.take_commands());
        let mut ask = |solver: &mut Solver| {
            solver.command(assertions);
            let answer = solver.check_names([&self.assumed[..], &[switch.into()]].concat(), effort)?;
            if answer == Answer::Unsat && !self.assumed.is_empty() {
                self.core = solver.core()?.into_iter().filter(|&place| place < self.assumed.len()).collect();
            }
            Ok(answer)
        };
        if assertions.is_empty() { ask(self.solver) } else { self.solver.scoped(ask) }
    }

    /// Like [`Query::check`], but among small sets, and sequences of at most `length` elements. For those the quantifiers are
    /// written out, so a model is far more likely to be real. A box holds an integer, or what the query speaks of.
    pub fn check_short(&mut self, formula: &Term, length: usize, effort: Effort) -> Result<Answer, Halt> {
        self.instantiator.be_thorough((0..length).map(Term::int));
        self.deepen(self.depth)?;
        let bounds = self.instantiator.terms().filter_map(|size| match size.as_app()? {
            (Op::Len, [seq]) if !seq.shows_layer() => Some(size.at_most(&Term::int(length))),
            (Op::Card, [set]) if !set.shows_layer() => Some(size.at_most(&Term::int(sets::ENUMERATED))),
            _ => None,
        });
        let tags = Set::from_iter(self.instantiator.tags().iter().cloned().chain([Tag::Int]));
        let boxes = self.instantiator.terms().filter(|term| *term.ty() == Type::Any && term.in_box().is_none());
        let familiar = boxes.map(|boxed| Term::or(tags.iter().map(|tag| boxed.has(tag.clone()))));
        self.encoder.memberships.clone().iter().for_each(|member| self.encoder.name(member));
        let short = Term::and(bounds.chain(familiar).chain([formula.clone()]));
        self.check(&short, effort)
    }

    /// Whether it may have sets and maps. Their models take many rounds, so all its checks should share one effort.
    pub fn is_rationed(&self) -> bool {
        self.encoder.sorts.universe.is_wide
    }

    /// The work of all queries so far.
    pub fn spent(&self) -> Effort {
        self.solver.spent()
    }

    /// After [`Answer::Sat`].
    pub fn model(&mut self) -> Model<'_> {
        Model::new(self.solver, &self.encoder)
    }
}
