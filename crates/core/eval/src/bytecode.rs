//! Instructions over registers.

use std::sync::Arc;

use verif_ir::{Choice, Duty, Foreign, ObligationId, Op, ProcedureId, Tag, Type, Value, Var};
use verif_source::Span;

use crate::Site;

pub(crate) type Register = u32;
/// An index into the instructions; while compiling, into the labels.
pub(crate) type Target = u32;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Binary {
    pub result: Register,
    pub left: Register,
    pub right: Register,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    pub left: Register,
    pub right: Register,
    pub then: Target,
    pub otherwise: Target,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// Without one, the first argument is a function value.
    pub procedure: Option<ProcedureId>,
    pub args: Vec<Register>,
    pub result: Option<Register>,
    pub precondition: Duty,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Instruction {
    Move(Register, Register),
    Add(Binary),
    Subtract(Binary),
    Multiply(Binary),
    Divide(Binary),
    Remainder(Binary),
    Apply(Register, Box<(Op, Vec<Register>)>),
    /// A constant that is too costly to copy into every frame.
    Load(Register, Box<Value>),
    /// The part of the plain record `left` that is at the place `right`, which is a number and no register.
    Field(Binary),
    /// Adds the second register's value to the sequence in the first.
    Push(Register, Register),
    /// The same for each element of a set or a sequence.
    Extend(Register, Register),
    /// Takes what has been pushed to the second register, as a collection of this type.
    Collect(Register, Register, Box<Type>),
    /// Gives `result` the element of the set or sequence `left`, or the key of that map, whose place is in `right`,
    /// and counts that up. If there is none, it jumps.
    Next(Binary, Target),
    /// Whether `left` is an element of the set `right`, or a key of that map.
    IfMember(Test),
    /// Whether `left` has the tag.
    IfHas(Test, Box<Tag>),
    IfTrue(Register, Target, Target),
    IfAtMost(Test),
    IfEqual(Test),
    Jump(Target),
    /// Needs more than the registers of one call.
    Pause(Box<Event>),
}

#[derive(Clone, Debug)]
pub(crate) enum Event {
    Havoc(Register),
    Pick(Register, Choice, Vec<Register>),
    Foreign(Register, Arc<Foreign>, Vec<Register>),
    Call(Call),
    Spawn(Call),
    /// Another thread may have its turn.
    Await,
    /// What this thread waits for is not true yet.
    Block,
    Return,
    Fail(ObligationId),
    Discard(Span),
    /// The precondition is false.
    Refuse,
    /// The precondition is true, but there is no body to run.
    Native,
    Observe(Site),
    /// A term that cannot be run.
    GiveUp,
}

pub(crate) struct Code {
    pub instructions: Vec<Instruction>,
    /// Where a call starts. A run starts at 0, and first checks that its inputs have their source types.
    pub call_start: usize,
    /// How many registers it has, and those that start with a value.
    pub size: usize,
    pub presets: Vec<(Register, Value)>,
    /// What the first registers hold: the inputs, the locals, and in an effectful procedure the globals.
    pub vars: Vec<Var>,
    /// Where the globals are among `vars`.
    pub globals: std::ops::Range<usize>,
    /// Whether it is transparent and has no input, so that one evaluation serves for all.
    pub is_constant: bool,
    pub result: Option<Register>,
}
