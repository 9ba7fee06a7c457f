//! The core language that every front end lowers to, and that every engine and exporter reads.
//!
//! A [`Language`] turns text into a [`Module`]: a [`Program`] or a [`horn::System`], with its obligations.
//! [`cfg::Cfg`] and [`horn::encode`] lead from the first to the second. This crate knows no language and no solver.

mod calls;
pub mod cfg;
mod claim;
mod contract;
mod deadline;
pub mod horn;
mod language;
mod op;
mod polynomial;
mod print;
mod program;
mod shape;
mod term;
mod typecheck;
mod types;
mod value;

pub use calls::CallGraph;
pub use claim::{Existence, Recursion, Termination};
pub use contract::{Contract, Duty, Global, Interface, Nature, Postcondition, Trust};
pub use dashu::{integer::IBig, rational::RBig};
pub use deadline::{Deadline, Expired};
pub use language::{
    Assumption, Invocation, Language, LoadOptions, Loaded, Module, Notation, Obligation, ObligationId, Scope, Subject,
};
pub use op::{Call, Choice, Foreign, Implementation, MOST_ITEMS, Mode, Op, Symbol, Tag, Undefined};
pub use polynomial::{Monomial, Polynomial};
pub use program::{
    Block, CallStatement, Callee, Loop, LoopId, Procedure, ProcedureId, Program, Statement, StatementKind,
};
pub use shape::Shape;
pub use term::{Binder, Kind, Quantifier, Substitution, Term, Var};
pub use typecheck::typecheck;
pub use types::{Constructor, Datatype, DatatypeId, Datatypes, Field, Name, Type};
pub use value::{ArrayValue, DataValue, FunctionBody, FunctionValue, MapValue, RecordValue, SeqValue, SetValue, Value};

/// A map that iterates in insertion order, so that no result depends on addresses.
pub type Map<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
/// A set that iterates in insertion order.
pub type Set<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
