mod classes;
mod command_line;
mod errors;
mod modules;
mod reading;
mod robustness;
mod statements;
mod typing;
mod warnings;

use verif_ir::LoadOptions;
use verif_source::{Diagnostic, Sources};
use verif_vdm::checked::{DefinitionId, Specification};

const SAMPLES: [(&str, &str); 2] =
    [("depot.vdmsl", include_str!("samples/depot.vdmsl")), ("plant.vdmrt", include_str!("samples/plant.vdmrt"))];

struct Input {
    checked: Result<Specification, Vec<Diagnostic>>,
    sources: Sources,
}

impl Input {
    /// The text gives the dialect.
    fn new(text: &str) -> Input {
        Input::with(text, &LoadOptions::default())
    }

    fn with(text: &str, options: &LoadOptions) -> Input {
        Input::of_files(&[("input.vdm", text)], options)
    }

    fn of_files(files: &[(&str, &str)], options: &LoadOptions) -> Input {
        let mut sources = Sources::default();
        for (path, text) in files {
            sources.add_text(path, text);
        }
        Input { checked: verif_vdm::specification(&mut sources, None, options), sources }
    }

    /// Each as `line: message`.
    fn shown(&self, diagnostics: &[Diagnostic]) -> Vec<String> {
        let line = |it: &Diagnostic| it.span.map_or(0, |span| self.sources.position(span).line);
        diagnostics.iter().map(|it| format!("{}: {}", line(it), it.message)).collect()
    }

    fn errors(&self) -> Vec<String> {
        self.checked.as_ref().err().map_or(Vec::new(), |errors| self.shown(errors))
    }

    fn warnings(&self) -> Vec<String> {
        self.shown(&self.spec().warnings)
    }

    fn help(&self) -> &str {
        self.checked.as_ref().expect_err("an error")[0].help.as_deref().unwrap_or_default()
    }

    #[track_caller]
    fn spec(&self) -> &Specification {
        self.checked.as_ref().unwrap_or_else(|_| panic!("{:#?}", self.errors()))
    }

    fn definition(&self, name: &str) -> DefinitionId {
        self.spec().definition_ids().find(|&id| self.spec().definition(id).name == name).expect("a definition")
    }
}

fn evaluating(expression: &str) -> LoadOptions {
    LoadOptions { expression: Some(expression.into()), ..LoadOptions::default() }
}

fn classic() -> LoadOptions {
    LoadOptions { release: Some("classic".into()), ..LoadOptions::default() }
}

#[track_caller]
fn assert_legal(text: &str) {
    Input::new(text).spec();
}

#[track_caller]
fn assert_error(text: &str, error: &str) {
    assert_eq!(Input::new(text).errors(), [error], "in {text}");
}

/// The type of an expression in the scope of a specification.
#[track_caller]
fn type_in(text: &str, expression: &str) -> String {
    let input = Input::with(text, &evaluating(expression));
    let spec = input.spec();
    verif_vdm::statement::ty(spec, spec.type_of(spec.expression.as_ref().expect("an expression")))
}
