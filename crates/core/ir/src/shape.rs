//! The structure of a source type: what test generation builds from, and what tells which cells a value reaches.

use crate::{Name, ProcedureId, Type, Value};

/// A set of values. It is independent of boxing: one shape describes a plain value and its form in `Any`.
/// Integers may stand where the type has reals.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Every value of this type. For `Any`, these may be references to anything.
    Of(Type),
    /// A type variable's values, into which the procedure cannot look. Tests use integers.
    Parameter,
    Null,
    /// This plain value alone.
    Constant(Value),
    /// The integers from this one upwards.
    AtLeast(i64),
    Seq(Box<Shape>),
    Set(Box<Shape>),
    Map(Box<Shape>, Box<Shape>),
    /// The sequences, sets or maps of this shape, but for the empty one.
    NonEmpty(Box<Shape>),
    Record {
        /// Sorted by name.
        fields: Vec<(Name, Shape)>,
        /// Whether there may be further fields.
        is_open: bool,
    },
    /// A reference to a cell that holds such a value.
    Ref(Box<Shape>),
    Function {
        /// What [`Op::Signature`](crate::Op::Signature) gives for the functions that tests make up.
        signature: u32,
        result: Box<Shape>,
        is_effectful: bool,
    },
    /// With no alternative, it has no value.
    Union(Vec<Shape>),
    /// The values that a predicate accepts. Its first input is the value, boxed or plain; a second is the heap.
    /// A value on which it fails a check is not accepted.
    Where(Box<Shape>, ProcedureId),
    /// An index into [`Program::shapes`](crate::Program::shapes), by which shapes can be recursive.
    Named(usize),
}
