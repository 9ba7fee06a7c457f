//! Obligations that are no check in a procedure.

use crate::{LoopId, ObligationId, ProcedureId};

/// For all values of the predicate's first `given` inputs that meet their types and its precondition, there are values
/// of its other inputs, of their types, for which its body is true. A body that fails a check is not true;
/// what it checks on [`Duty::Assume`](crate::Duty::Assume) is taken as known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Existence {
    pub obligation: ObligationId,
    /// Hidden, transparent and Boolean, with one shape and one entry of `input_types` for each input.
    /// Its `requires` speaks only of the given inputs.
    pub predicate: ProcedureId,
    pub given: usize,
}

/// A recursion or a loop with no written measure ends. It is proved by an inferred measure, and never refuted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Termination {
    pub obligation: ObligationId,
    pub site: Recursion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Recursion {
    Call { caller: ProcedureId, callee: ProcedureId },
    Loop(ProcedureId, LoopId),
}
