//! What a procedure's callers know of it.

use verif_source::Span;

use crate::{Name, ObligationId, Shape, Term, Var};

/// Who answers for a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Duty {
    /// It is an obligation. A run in which it is false fails.
    Prove(ObligationId),
    /// It is taken on trust, or follows from the source language's types. A run in which it is false is discarded.
    Assume,
    /// Only within a precondition, of which it is a part: where it is false, so is the precondition.
    Caller,
}

impl Duty {
    pub fn obligation(self) -> Option<ObligationId> {
        if let Duty::Prove(id) = self { Some(id) } else { None }
    }
}

/// The default is that of a script: an entry point with no result and no contract.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// One of the locals. It has a value wherever the body returns.
    pub result: Option<Var>,
    /// What callers can pass, one shape for each input. If empty, every value of the inputs' types.
    pub shapes: Vec<Shape>,
    pub contract: Contract,
    pub nature: Nature,
    pub trust: Trust,
    /// No user can call it by name, as with a lambda or a type's predicate. No test starts here.
    pub is_hidden: bool,
    /// It is hidden, has no obligations, and only calls entry points as a user could, from the program's first state.
    /// A failure in a test of it shows that its state can be reached.
    pub is_scenario: bool,
    /// A proof of a caller may use this effectful procedure's body besides its contract, and take its checks as passed.
    pub shows_body: bool,
    /// If given, the only fields of older cells that a call can change. No cell then changes its layout.
    pub writes: Option<Vec<Name>>,
}

/// Inputs mean their values at entry, even where the body assigns to them.
#[derive(Clone, Debug, Default)]
pub struct Contract {
    /// What the inputs' source types say. The front end establishes it at every call, so no call checks it again.
    pub input_types: Vec<Term>,
    /// Evaluated in order at each call, on the duty that the call names.
    pub requires: Vec<Term>,
    /// What the result's source type says. The front end establishes it at every return.
    pub result_types: Vec<Term>,
    /// Evaluated in order at each return.
    pub ensures: Vec<Postcondition>,
}

#[derive(Clone, Debug)]
pub struct Postcondition {
    pub span: Span,
    pub duty: Duty,
    pub formula: Term,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Nature {
    /// Called by a statement. It may allocate, assign the globals, and write the cells that its inputs and the
    /// globals reach, as their shapes tell.
    #[default]
    Effectful,
    /// Called in terms. Its result depends on its inputs alone, and callers know only its contract.
    Opaque,
    /// Like `Opaque`, but callers see its body, which is one assignment to the result. It may be recursive.
    Transparent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trust {
    #[default]
    Verified,
    /// The body is run but not verified, so none of its conditions is [`Duty::Prove`].
    Trusted,
    /// There is no body. A run that calls it is cut off, unless it has no result and no postcondition.
    Native,
    /// It stands for the other threads. A proof knows its contract; its body is only one thing that they might do.
    Environment,
}

/// A variable that every effectful procedure can read and assign. The heap is the one of type `Heap`.
/// Other procedures use no global: what they need of one is an input.
#[derive(Clone, Debug)]
pub struct Global {
    pub var: Var,
    /// Its value when the procedure in which this occurs was entered. Never assigned.
    pub old: Var,
    pub shape: Shape,
    /// What its source type says of `var`. The front end establishes it at every assignment.
    pub typing: Term,
    /// Only [`Program::start`](crate::Program::start) assigns it.
    pub is_final: bool,
}
