//! SMT-LIB text to core terms and back.
//!
//! [`parse`] gives S-expressions, a [`Reader`] turns them into sorts and terms, and a [`Writer`] prints those.
//! This crate starts no solver, and passes no text through: what it prints, it has built.

mod reader;
mod sexp;
mod signature;
mod writer;

use std::ops::Range;

pub use reader::Reader;
pub use sexp::{Form, MOST_DEPTH, Sexp, parse};
pub use signature::Signature;
pub use writer::{Naming, Writer};

/// Why some text was not read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub range: Range<usize>,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    Illegal(String),
    Stray(char),
    /// Legal SMT-LIB that the core has no term for.
    Unmodelled(String),
}

pub type Result<T> = std::result::Result<T, Error>;
