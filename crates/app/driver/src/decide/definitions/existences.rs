//! Decides by testing the obligations that something exists.

use verif_ir::{Existence, Map, ObligationId, Value};
use verif_quickcheck::{Finding, Strategy, Supply, Witnesses};

use super::outline::Outline;
use super::round::Round;
use super::tests::binds;
use crate::decide::Task;
use crate::options::EXHAUSTIVE;
use crate::report::{Bindings, bindings};
use crate::{Counterexample, Status};

/// The method of a proof by values that fit.
const WITNESS: &str = "witness";

pub(super) struct Existences<'a> {
    task: &'a Task<'a>,
    outline: &'a Outline<'a>,
    strategies: &'a [Box<dyn Strategy + 'a>],
    /// For those that were open at the start.
    searches: Map<ObligationId, Witnesses<'a>>,
}

impl<'a> Existences<'a> {
    pub fn new(
        task: &'a Task<'a>,
        outline: &'a Outline<'a>,
        supply: &'a Supply<'a>,
        strategies: &'a [Box<dyn Strategy + 'a>],
    ) -> Self {
        let open = outline.program.existences.iter().filter(|existence| task.is_open(existence.obligation));
        let search =
            |claim: &Existence| (claim.obligation, Witnesses::new(binds(supply, outline, claim.predicate), *claim));
        Existences { task, outline, strategies, searches: open.map(search).collect() }
    }

    pub fn run(&mut self, round: Round) {
        let (task, effort) = (self.task, round.effort(self.task));
        for claim in
            self.outline.program.existences.iter().filter(|claim| task.is_open(claim.obligation) && !task.is_over())
        {
            let search = &mut self.searches[&claim.obligation];
            match search.search(self.strategies, effort) {
                Some(Finding::Witness(values)) => self.prove(claim, &values, WITNESS),
                Some(Finding::Everywhere) => task.prove(claim.obligation, EXHAUSTIVE),
                Some(Finding::Nothing(given)) => self.refute_existence(claim, &given, EXHAUSTIVE),
                None => task.ledger.note_tests(claim.obligation, search.passed),
            }
        }
    }

    /// Some given values that meet their types and the precondition, and for which tests have found no witness.
    pub fn unwitnessed(&self, claim: &Existence) -> &[Vec<Value>] {
        self.searches.get(&claim.obligation).map_or(&[], |search| &search.unwitnessed)
    }

    /// Whether the claim speaks of these given values.
    pub fn admits(&self, claim: &Existence, given: &[Value]) -> bool {
        self.searches.get(&claim.obligation).is_some_and(|search| search.admits(given))
    }

    /// Says whether these values for all the predicate's inputs make it true. If none is given, that proves the claim.
    pub fn try_witness(&self, claim: &Existence, values: &[Value], by: &'static str) -> bool {
        let fits = self.searches.get(&claim.obligation).is_some_and(|search| search.accepts(values));
        if fits && claim.given == 0 {
            self.prove(claim, values, by);
        }
        fits
    }

    /// For given values that the claim speaks of, and for which it is certain that nothing fits.
    pub fn refute_existence(&self, claim: &Existence, given: &[Value], by: &'static str) {
        let counterexample = Counterexample::of_absence(self.named(claim, given));
        self.task.ledger.record(claim.obligation, Status::Refuted { by, counterexample });
    }

    fn prove(&self, claim: &Existence, witness: &[Value], by: &'static str) {
        self.task.ledger.report().obligations[claim.obligation.0].witness = self.named(claim, witness);
        self.task.prove(claim.obligation, by);
    }

    fn named(&self, claim: &Existence, values: &[Value]) -> Bindings {
        let inputs = self.outline.program[claim.predicate].inputs.iter().cloned();
        bindings(&Vec::from_iter(inputs.zip(values.iter().cloned())), &*self.task.module.notation)
    }
}
