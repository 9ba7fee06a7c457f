//! The front end for VDM-SL, VDM++ and VDM-RT.
//!
//! Start at [`Vdm`]. Text goes through `lexer`, `parser` and `check` to a [`checked::Specification`]. This crate knows
//! no solver and no engine.

mod check;
pub mod checked;
mod lexer;
mod library;
mod parser;
mod read;
pub mod statement;
pub mod syntax;
pub mod types;

use std::sync::Arc;

use verif_ir::{Language, LoadOptions, Loaded, Module};
use verif_source::{SourceFile, Sources};

use checked::Specification;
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
                Loaded { module: Some(module(checked, sources, options)), diagnostics }
            }
            Err(errors) => Loaded::invalid(errors),
        }
    }
}

fn module(_: Specification, _: &Sources, _: &LoadOptions) -> Module {
    struct Silent;
    impl verif_ir::Notation for Silent {
        fn term(&self, _: &verif_ir::Term) -> Option<String> {
            None
        }
        fn value(&self, _: &verif_ir::Value) -> String {
            String::new()
        }
        fn parse_value(&self, _: &str, _: &verif_ir::Type) -> Result<verif_ir::Value, String> {
            Err("a value".into())
        }
        fn add_invariants(&self, _: verif_ir::LoopId, _: &[verif_ir::Term]) -> Option<verif_source::Insertion> {
            None
        }
    }
    let subject = verif_ir::Subject::Unmodelled("VDM".into());
    Module { subject, obligations: Vec::new(), assumptions: Vec::new(), notation: Box::new(Silent) }
}
