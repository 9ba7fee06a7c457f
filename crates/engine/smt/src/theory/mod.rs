//! Queries over every core type: sequences, records, `Any`, heaps, function values and quantifiers over ranges.
//!
//! Z3 sees no quantifier. A sequence is a handle with a length and elements, a quantifier is a Boolean constant, and
//! what is known of either is told in ground instances. Every instance is true, so `Unsat` is exact, while a model
//! may only mean that an instance is missing.

mod axioms;
mod encode;
mod instantiate;
mod model;
mod sorts;
mod triggers;

use verif_ir::{Op, Term};

pub use instantiate::Facts;
pub use model::Model;
pub use sorts::Universe;

use crate::{Answer, Effort, Halt, Solver};
use encode::Encoder;
use instantiate::Instantiator;

/// Formulas to be satisfied, with the instances made for them so far. All terms must be simplified.
pub struct Query<'a> {
    solver: &'a mut Solver,
    encoder: Encoder<'a>,
    instantiator: Instantiator<'a>,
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
            ask(&mut Query { solver, encoder: Encoder::new(universe, writer), instantiator })
        })
    }

    /// Announces a formula that [`Query::check`] may be asked about, alone or within a disjunction.
    pub fn add(&mut self, formula: &Term) {
        self.instantiator.add(formula);
    }

    /// Announces a term whose value will be read from a model.
    pub fn mention(&mut self, term: &Term) {
        self.encoder.term(term);
    }

    /// Makes the instances that rest on fewer than `depth` earlier ones. Returns whether there was a new one.
    pub fn deepen(&mut self, depth: u32) -> Result<bool, Halt> {
        let facts = self.instantiator.saturate(depth, self.solver.deadline())?;
        facts.iter().for_each(|fact| self.encoder.assert(fact));
        Ok(!facts.is_empty())
    }

    pub fn check(&mut self, formula: &Term, effort: Effort) -> Result<Answer, Halt> {
        let switch = self.encoder.switch(formula);
        self.solver.command(&self.encoder.take_commands());
        self.solver.check_names(vec![switch], effort)
    }

    /// Like [`Query::check`], but among sequences of at most `length` elements. For those the quantifiers are
    /// written out, so a model is far more likely to be real.
    pub fn check_short(&mut self, formula: &Term, length: usize, depth: u32, effort: Effort) -> Result<Answer, Halt> {
        self.instantiator.seed((0..length).map(Term::int));
        self.deepen(depth)?;
        let is_free_length = |term: &&Term| match term.as_app() {
            Some((Op::Len, [seq])) => !matches!(seq.as_app(), Some((Op::Seq(_), _))),
            _ => false,
        };
        let bounds = self.instantiator.terms().filter(is_free_length).map(|len| len.at_most(&Term::int(length)));
        let short = Term::and(bounds.chain([formula.clone()]));
        self.check(&short, effort)
    }

    /// After [`Answer::Sat`].
    pub fn model(&mut self) -> Model<'_> {
        Model::new(self.solver, &self.encoder)
    }
}
