//! Tests procedures on generated inputs, and shrinks the failures.
//!
//! Start at [`Tester`]. This crate knows no language and no solver.

mod build;
mod domain;
mod generator;
mod shrink;
mod smaller;
mod sources;
mod strategy;
mod tester;

pub use generator::Generator;
pub use shrink::{Script, shrink};
pub use strategy::{Plan, STRATEGIES, Strategy};
pub use tester::{Effort, Tester};
