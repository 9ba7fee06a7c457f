//! How a run ends.

use verif_ir::{Deadline, ObligationId, ProcedureId, Value, Var};
use verif_source::Span;

use crate::Choices;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub steps: u64,
    pub deadline: Deadline,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub outcome: Outcome,
    pub steps: u64,
    /// Whether it made a choice, so that another run on the same inputs could differ.
    pub chose: bool,
    /// How many elements each of its choices had to pick from, unless one of them was no pick, or the run ended
    /// while the globals were being given their first values.
    pub widths: Option<Vec<usize>>,
    /// Whether the inputs broke their types or the precondition. The outcome is then `Discarded`.
    pub refused: bool,
    pub result: Option<Value>,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// With the variables that have a value.
    Finished(Vec<(Var, Value)>),
    Failed(FailedRun),
    /// The assumption at this place was false.
    Discarded(Span),
    /// The run neither proves nor refutes.
    Cut(Cutoff),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cutoff {
    Steps,
    Time,
    Choices,
    /// Calls nested too deeply.
    Depth,
    /// Every thread waits for another.
    Deadlock,
    /// Or a collection.
    NumberTooLarge,
    /// It called a procedure that has no body, or a foreign function that gave no value.
    Native,
    /// It met a term that has no value, such as an unbounded quantifier.
    NoValue,
}

/// A run that broke an obligation. Only a [`Machine`](crate::Machine) makes one.
#[derive(Clone, Debug)]
pub struct FailedRun {
    pub(crate) obligation: ObligationId,
    pub(crate) entry: ProcedureId,
    pub(crate) inputs: Vec<(Var, Value)>,
    pub(crate) cells: Vec<Value>,
    pub(crate) choices: Choices,
    pub(crate) state: Vec<(Var, Value)>,
    pub(crate) steps: u64,
}

impl FailedRun {
    pub fn obligation(&self) -> ObligationId {
        self.obligation
    }

    pub fn inputs(&self) -> &[(Var, Value)] {
        &self.inputs
    }

    /// The procedure that was run. The failure may lie in one that it calls.
    pub fn entry(&self) -> ProcedureId {
        self.entry
    }

    /// The cells that the references among the inputs lead to.
    pub fn cells(&self) -> &[Value] {
        &self.cells
    }

    pub fn choices(&self) -> &Choices {
        &self.choices
    }

    /// The variables that had a value at the failure.
    pub fn state(&self) -> &[(Var, Value)] {
        &self.state
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }
}
