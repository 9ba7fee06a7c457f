//! The Whiley front end, for the language of compiler 0.10 and for that of 2016.
//!
//! Start at [`Whiley`]. Text goes through `lexer`, `parser`, `modules`, `names`, `check`, `flow` and `lower`, and
//! `print` leads back. This crate knows no solver and no engine.

mod check;
mod flow;
mod lexer;
mod library;
mod lower;
mod modules;
mod names;
mod parser;
mod print;
mod syntax;
mod typed;
mod types;

use std::sync::Arc;

use verif_ir::{Language, LoadOptions, Loaded, Module};
use verif_source::{Diagnostic, SourceFile, Sources};

use lower::Lowered;
use names::Names;

pub struct Whiley;

/// A dialect of the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Release {
    Current,
    Of2016,
}

impl Language for Whiley {
    fn name(&self) -> &'static str {
        "whiley"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["whiley"]
    }

    fn load(&self, file: &Arc<SourceFile>, sources: &mut Sources, options: &LoadOptions) -> Loaded {
        match load(file, sources, options) {
            Ok(module) => Loaded { module: Some(module), diagnostics: Vec::new() },
            Err(errors) => Loaded::invalid(errors),
        }
    }
}

fn load(file: &SourceFile, sources: &mut Sources, options: &LoadOptions) -> Result<Module, Vec<Diagnostic>> {
    let (release, other, advice) = match options.release.as_deref() {
        None | Some("0.10") => (
            Release::Current,
            Release::Of2016,
            "this file is legal in the Whiley of 2016, which `--release 2016` selects",
        ),
        Some("2016") => {
            (Release::Of2016, Release::Current, "this file is legal in today's Whiley: leave out `--release`")
        }
        Some(unknown) => {
            let error = Diagnostic::general(format!("Whiley has no release `{unknown}`"));
            return Err(vec![error.help("the releases are `0.10`, which is the default, and `2016`")]);
        }
    };
    let (mut names, mut program) = checked(file, sources, options, release).map_err(|mut errors| {
        if checked(file, &mut sources.clone(), options, other).is_ok() {
            errors[0].help = Some(errors[0].help.take().map_or(advice.into(), |help| format!("{help}; or {advice}")));
        }
        errors
    })?;
    let mut script = None;
    if let Some(text) = &options.expression {
        let parsed = parser::parse_script(&sources.add_text("<expression>", text), release)?;
        names.open_every_module();
        script = Some(check::script(&mut program, &names, release, &parsed)?);
    }
    let Lowered { subject, obligations, assumptions, origins } = if options.only_check {
        Lowered::empty()
    } else {
        lower::lower(&mut program, &names.modules, sources, script.as_ref())
    };
    let notation = Box::new(print::Printer::new(program, origins, &names.modules, sources.clone(), release));
    Ok(Module { subject, obligations, assumptions, notation })
}

fn checked(
    file: &SourceFile,
    sources: &mut Sources,
    options: &LoadOptions,
    release: Release,
) -> Result<(Names, typed::Program), Vec<Diagnostic>> {
    let names = Names::new(modules::load(file, &options.libraries, release, sources)?);
    let program = check::program(&names, sources, release)?;
    Ok((names, program))
}
