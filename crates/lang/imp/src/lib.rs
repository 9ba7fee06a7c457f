//! IMP, a small imperative language over unbounded integers.
//!
//! [`Imp`] takes text through `lexer`, `parser` and `lower` to the core, and `print` leads back.
//! This crate knows no solver and no engine.

mod lexer;
mod lower;
mod parser;
mod print;
mod syntax;

use std::sync::Arc;

use verif_ir::{Language, LoadOptions, Loaded};
use verif_source::{SourceFile, Sources};

pub struct Imp;

impl Language for Imp {
    fn name(&self) -> &'static str {
        "imp"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["imp"]
    }

    fn load(&self, file: &Arc<SourceFile>, _: &mut Sources, _: &LoadOptions) -> Loaded {
        match parser::parse(file) {
            Ok(block) => Loaded { module: Some(lower::lower(&block, file)), diagnostics: Vec::new() },
            Err(errors) => Loaded::invalid(errors),
        }
    }
}
