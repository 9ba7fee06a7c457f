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

    fn load(&self, file: &Arc<SourceFile>, sources: &mut Sources, options: &LoadOptions) -> Loaded {
        let given = options.expression.as_ref().map(|text| sources.add_text("<expression>", text));
        let block = if file.text.is_empty() && given.is_some() { Ok(Vec::new()) } else { parser::parse(file) };
        match block.and_then(|block| Ok((block, given.as_deref().map(parser::parse_expression).transpose()?))) {
            Ok((block, last)) => {
                Loaded { module: Some(lower::lower(&block, last.as_ref(), file, sources)), diagnostics: Vec::new() }
            }
            Err(errors) => Loaded::invalid(errors),
        }
    }
}
