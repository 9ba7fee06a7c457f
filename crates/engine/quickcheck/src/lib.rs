//! Tests procedures on generated inputs, and shrinks the failures.
//!
//! A [`Strategy`] proposes values for a procedure's [`Binds`], and a [`Tester`] runs them; [`Witnesses`] does so for a
//! claim that something exists. This crate knows no language and no solver.

mod binds;
mod build;
mod domain;
mod every;
mod extent;
mod generator;
mod goals;
mod repair;
mod script;
mod shrink;
mod smaller;
mod sources;
mod stock;
pub mod strategy;
mod supply;
mod tester;
mod witness;

pub use binds::Binds;
pub use domain::spelt_out;
pub use generator::Generator;
pub use script::Script;
pub use shrink::shrink;
pub use strategy::Strategy;
pub use supply::Supply;
pub use tester::{Docket, Effort, Tester};
pub use witness::{Finding, Witnesses};
