//! The verification conditions of a procedure, as `docs/calculus.md` states them.
//!
//! They are computed forwards, over shared terms: for each claim, the condition under which some path breaks it
//! first. That is the negation of its weakest precondition, and its size is linear in the text.

mod calls;
mod carried;
mod evaluated;
mod fitness;
mod heap;
mod state;
mod statements;
mod steps;
mod summary;
mod terms;
mod unfolding;

use verif_ir::{LoopId, Map, ProcedureId, Term, Var};
use verif_source::Span;

pub(crate) use fitness::{admitted, fitness};
pub(crate) use statements::{Loops, conditions};
pub(crate) use steps::{Step, Target};
pub use summary::{Summary, summarise};
pub(crate) use terms::Evaluator;

use crate::Claim;

pub(crate) struct Conditions {
    /// The ways in which each claim can fail first. A claim with none is absent.
    pub goals: Map<Claim, Vec<Term>>,
    /// That the inputs have their types and meet the precondition.
    pub entered: Term,
    /// In the order of a run.
    pub abstractions: Vec<Abstraction>,
}

/// A point at which a proof knows less than a run.
pub(crate) struct Abstraction {
    pub span: Span,
    /// Whether the path passes it.
    pub reached: Term,
    pub kind: Abstracted,
}

pub(crate) enum Abstracted {
    /// With the variables that it may change, at the top of some pass.
    Loop(LoopId, Vec<(Var, Term)>),
    /// Without a procedure, it is the call of a function value.
    Call { procedure: Option<ProcedureId>, args: Vec<Term>, result: Option<Term> },
}
