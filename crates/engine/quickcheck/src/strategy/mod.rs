//! The ways of deciding obligations with no solver.
//!
//! A new one is an implementation of [`Strategy`]. Nothing that it proposes is trusted, but for the claim that its
//! values are all that there are: each is run like any other, and only a run refutes.

mod reasoned;
mod values;

use std::ops::Range;

use verif_ir::ObligationId;

use crate::{Binds, Script};
pub use reasoned::{Direct, Trivial};
pub use values::{Finite, Fixed, Random, Search};

/// A strategy draws conclusions, or proposes values, or both.
pub trait Strategy {
    /// As it is written after `--strategy`, and in reports.
    fn name(&self) -> &'static str;

    /// Asked once for a program, after the first and cheapest round of tests.
    fn conclude(&self, _reasoner: &mut dyn Reasoner) {}

    /// Asked in each round, for each procedure that has open obligations or leads to some.
    fn propose<'q, 'a: 'q>(&'q self, _question: Question<'q, 'a>) -> Option<Proposal<'q>> {
        None
    }
}

/// The proofs that need neither a run nor a solver. Each is made for all the open obligations that it can decide.
pub trait Reasoner {
    /// From an obligation's formula, and the conditions on the way to it.
    fn prove_by_form(&mut self);

    /// From what an obligation is for: that a recursion ends, or that a specified result exists.
    fn prove_by_purpose(&mut self);
}

/// What a strategy is asked about one procedure. One run serves all its obligations.
#[derive(Clone, Copy)]
pub struct Question<'q, 'a> {
    /// The variables that need values, and the evaluator.
    pub binds: &'q Binds<'a>,
    /// The obligations that are asked about. They may be decided while the values are being run.
    pub obligations: &'q [ObligationId],
    pub is_open: &'q dyn Fn(ObligationId) -> bool,
    /// Where this round starts and ends, as parts of a strategy's size. The last round ends at the budget.
    pub portion: (f64, f64),
}

impl Question<'_, '_> {
    /// Which of `size` values, counted over all rounds, belong to this one.
    pub fn share(&self, size: usize) -> Range<usize> {
        let scaled = |part: f64| (part * size as f64).ceil() as usize;
        scaled(self.portion.0)..scaled(self.portion.1)
    }
}

pub struct Proposal<'q> {
    /// They are made as they are needed, and may be left unfinished.
    pub scripts: Box<dyn Iterator<Item = Script> + 'q>,
    /// Whether no other inputs can meet the precondition. Then running them all is a proof.
    pub is_complete: bool,
}

impl<'q> Proposal<'q> {
    /// Values that are not all that there are.
    pub fn sample(scripts: impl Iterator<Item = Script> + 'q) -> Self {
        Proposal { scripts: Box::new(scripts), is_complete: false }
    }
}
