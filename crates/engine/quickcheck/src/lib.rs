//! Tests procedures on generated inputs, and shrinks the failures.
//!
//! Start at [`Tester`]. This crate knows no language and no solver.

mod generator;
mod shrink;
mod tester;

pub use generator::Generator;
pub use shrink::{Script, shrink};
pub use tester::{Effort, Tester};
