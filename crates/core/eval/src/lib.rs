//! Runs core programs: the definition of what they mean.
//!
//! A [`Machine`] runs a procedure, and [`replay`] evaluates a Horn derivation. Only these two can make the evidence
//! that a refutation needs. This crate knows no language and no solver, and does not simplify what it runs.

mod bytecode;
mod choices;
mod compile;
mod derivation;
mod execute;
mod machine;
mod outcome;
mod schedule;
mod stack;
mod thread;
mod valuation;
mod work;

pub use choices::{Choices, for_every_pick};
pub use compile::literal;
pub use derivation::{Fact, Replayed, replay};
pub use machine::{Machine, Observer, Site};
pub use outcome::{Cutoff, FailedRun, Limits, Outcome, Run};
pub use valuation::{Valuation, some_is};
