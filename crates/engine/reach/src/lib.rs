//! Decides Horn systems.
//!
//! A [`Search`] gives the system to one engine after another, cheapest first. No engine is trusted: a model counts
//! once `validate` has checked it against the clauses as given, and a derivation once the interpreter has replayed it.
//! This crate knows no language.

mod algebra;
mod bmc;
mod engine;
mod goals;
mod graph;
mod guess;
mod intervals;
mod outline;
mod preprocess;
mod query;
mod run;
mod schedule;
mod search;
mod spacer;
mod trim;
mod validate;

pub use guess::equalities::equalities;
pub use schedule::{ENGINES, Stage};
pub use search::{Decision, Purpose, Search, Settings};
pub use validate::Model;
