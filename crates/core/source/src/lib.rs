//! Files, spans and diagnostics.
//!
//! Start at [`Sources`], which turns bytes into text and spans into lines. This crate knows no language.

mod diagnostic;
mod file;
pub mod limits;
mod span;

pub use diagnostic::{Diagnostic, Severity};
pub use encoding_rs::Encoding;
pub use file::{Insertion, Position, SourceFile, Sources};
pub use span::{FileId, Span};
