//! Modular proofs: each procedure from its own text, its loops' invariants and the contracts of what it calls.
//!
//! A [`Prover`] decides a procedure's claims. Where one fails it gives a [`Countermodel`], which is no run:
//! [`blame`] finds the invariant or contract that lets it through. This crate knows no language, and refutes nothing.

mod annotation;
mod blame;
mod calculus;
mod context;
mod countermodel;
mod definitions;
mod existence;
mod obvious;
mod problem;
mod prover;
mod refuter;
mod termination;

pub use annotation::{Annotation, Claim};
pub use blame::blame;
pub use calculus::{Summary, summarise};
pub use context::Context;
pub use countermodel::{Countermodel, Gap, Inputs};
pub use existence::{Safety, find_unwitnessed, find_witness, has_obvious_witness};
pub use problem::Problem;
pub use prover::{Depth, Finding, Prover, Verdict};
pub use termination::{Descent, size, terminating};
