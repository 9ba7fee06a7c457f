//! From the files of a specification to its checked form: the dialect, the release and the libraries.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use verif_ir::LoadOptions;
use verif_source::{Diagnostic, SourceFile, Sources, Span};

use crate::check::{self, Input};
use crate::checked::Specification;
use crate::lexer::{self, Kind, literate};
use crate::library;
use crate::parser::{Reader, ignored_annotation};
use crate::syntax::{Dialect, ItemKind, Module, Release};

/// How many errors are shown when one flag would mend them all.
const OF_ANOTHER_RELEASE: usize = 3;

/// Checks the files in `sources` as one specification, and adds the libraries that it uses to them.
pub fn specification(
    sources: &mut Sources,
    dialect: Option<Dialect>,
    options: &LoadOptions,
) -> Result<Specification, Vec<Diagnostic>> {
    let (release, other, advice) = match options.release.as_deref() {
        None | Some("vdm10") => {
            (Release::Vdm10, Release::Classic, "this is legal in classic VDM, which `--release classic` selects")
        }
        Some("classic") => (Release::Classic, Release::Vdm10, "this is legal in VDM-10: leave out `--release`"),
        Some(unknown) => {
            let error = Diagnostic::general(format!("VDM has no release `{unknown}`"));
            return Err(vec![error.help("the releases are `vdm10`, which is the default, and `classic`")]);
        }
    };
    let files = sources.files().to_vec();
    let dialect = dialect.or_else(|| files.iter().map(|file| dialect_of(file)).max()).unwrap_or(Dialect::Sl);
    let request = Request { files, dialect, release, options };
    request.checked(sources).map_err(|mut errors| {
        if (Request { release: other, ..request }).checked(&mut sources.clone()).is_ok() {
            errors.truncate(OF_ANOTHER_RELEASE);
            errors[0].help = Some(errors[0].help.take().map_or(advice.into(), |help| format!("{help}; or {advice}")));
        }
        errors
    })
}

/// What the extension says, else the least dialect that has the file's classes.
fn dialect_of(file: &SourceFile) -> Dialect {
    let is_named =
        |dialect: &Dialect| file.path.extension().is_some_and(|it| it.eq_ignore_ascii_case(dialect.extension()));
    Dialect::ALL.into_iter().find(is_named).unwrap_or_else(|| {
        let text = literate::without_prose(&file.text);
        let lexed = lexer::tokens(&text, Span::new(file.id, 0..text.len()), Dialect::Rt, Release::Vdm10);
        let tokens = lexed.unwrap_or_default().tokens;
        match tokens.first().map(|token| token.kind) {
            Some(Kind::Fixed("class" | "system")) if tokens.iter().any(|it| it.kind == Kind::Fixed("system")) => {
                Dialect::Rt
            }
            Some(Kind::Fixed("class")) => Dialect::Pp,
            _ => Dialect::Sl,
        }
    })
}

struct Request<'a> {
    files: Vec<Arc<SourceFile>>,
    dialect: Dialect,
    release: Release,
    options: &'a LoadOptions,
}

impl Request<'_> {
    /// An annotation is a comment to other tools, so one with a type error is left out, with a warning.
    fn checked(&self, sources: &mut Sources) -> Result<Specification, Vec<Diagnostic>> {
        let mut reader = Reader::new(self.dialect, self.release, BTreeSet::new());
        let errors = match self.attempt(&mut reader, sources) {
            Err(errors) => errors,
            checked => return checked,
        };
        let annotation = |error: &Diagnostic| {
            let span = error.span?;
            let around = *reader.annotations.range(..=span).next_back()?;
            (around.file == span.file && span.end <= around.end).then_some(around)
        };
        let (within, outside): (Vec<_>, Vec<_>) = errors.into_iter().partition(|error| annotation(error).is_some());
        if !outside.is_empty() {
            return Err(outside);
        }
        let mut reader = Reader::new(self.dialect, self.release, within.iter().filter_map(annotation).collect());
        reader.diagnostics.extend(within.into_iter().map(ignored_annotation));
        self.attempt(&mut reader, sources)
    }

    fn attempt(&self, reader: &mut Reader, sources: &mut Sources) -> Result<Specification, Vec<Diagnostic>> {
        let mut modules: Vec<_> = self.files.iter().flat_map(|file| reader.modules(file)).collect();
        let script =
            self.options.expression.as_ref().and_then(|text| reader.script(&sources.add_text("<expression>", text)));
        let mut setting = |text: &String| reader.expression(&sources.add_text("<--set>", text));
        let settings =
            self.options.state.iter().filter_map(|(name, value)| setting(name).zip(setting(value))).collect();
        if reader.diagnostics.iter().any(Diagnostic::is_error) {
            return Err(reader.diagnostics.drain(..).filter(Diagnostic::is_error).collect());
        }
        if modules.is_empty() {
            let nowhere = Span::new(sources.add_text("<none>", "").id, 0..0);
            modules.push(Module::flat(nowhere));
        }
        add_libraries(&mut modules, reader, sources);
        check::specification(Input { modules, scope: self.options.scope.clone(), script, settings }, reader)
    }
}

/// Adds each library that is named, unless the specification has its own meaning for the name.
fn add_libraries(modules: &mut Vec<Module>, reader: &mut Reader, sources: &mut Sources) {
    let types = modules.iter().flat_map(|module| &module.items).filter_map(|item| match &item.kind {
        ItemKind::Type(definition) if reader.dialect != Dialect::Sl => Some(&definition.name),
        _ => None,
    });
    let names = modules.iter().map(|module| &module.name).chain(types);
    let mut taken: FxHashSet<_> = names.filter_map(|name| Some(library::named(&name.text)?.name)).collect();
    while let Some(name) = reader.mentioned.pop_first() {
        if let Some(library) = library::named(name).filter(|library| library.dialect <= reader.dialect)
            && taken.insert(name)
        {
            modules.extend(library.modules(reader, sources));
        }
    }
}
