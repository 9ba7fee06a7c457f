//! The front end for VDM-SL, VDM++ and VDM-RT.
//!
//! Start at [`Vdm`]. Text goes through `lexer`, `parser` and `check` to a [`checked::Specification`]. This crate knows
//! no solver and no engine.

mod check;
pub mod checked;
mod lexer;
mod library;
mod lower;
mod parser;
mod print;
mod read;
pub mod statement;
pub mod syntax;
pub mod types;

use std::sync::Arc;

use verif_ir::{Language, LoadOptions, Loaded};
use verif_source::{SourceFile, Sources};

pub use read::specification;
use syntax::Dialect;

/// One dialect, or whichever the files are in.
pub struct Vdm(pub Option<Dialect>);

impl Language for Vdm {
    fn name(&self) -> &'static str {
        self.0.map_or("vdm", Dialect::extension)
    }

    fn extensions(&self) -> &'static [&'static str] {
        match self.0 {
            None => &["vdmsl", "vdmpp", "vdmrt", "vdm"],
            Some(Dialect::Sl) => &["vdmsl", "vdm"],
            Some(Dialect::Pp) => &["vdmpp", "vdm"],
            Some(Dialect::Rt) => &["vdmrt", "vdmpp", "vdm"],
        }
    }

    fn joins_files(&self) -> bool {
        true
    }

    fn load(&self, _: &Arc<SourceFile>, sources: &mut Sources, options: &LoadOptions) -> Loaded {
        match specification(sources, self.0, options) {
            Ok(mut checked) => {
                let diagnostics = std::mem::take(&mut checked.warnings);
                Loaded { module: Some(lower::module(checked, sources, options)), diagnostics }
            }
            Err(errors) => Loaded::invalid(errors),
        }
    }
}
