//! From paths to modules.

use std::path::{Path, PathBuf};

use verif_ir::{Language, Loaded};
use verif_source::{Diagnostic, Sources};
use walkdir::WalkDir;

use crate::Options;

pub const LANGUAGES: &[&dyn Language] = &[&verif_imp::Imp, &verif_horn::Horn, &verif_whiley::Whiley];

/// One thing to verify.
#[derive(Clone)]
pub struct Program {
    pub path: PathBuf,
    pub language: &'static dyn Language,
    /// What stands in for the file's contents.
    pub bytes: Option<Vec<u8>>,
}

fn language_of(path: &Path) -> Option<&'static dyn Language> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    LANGUAGES.iter().copied().find(|language| language.extensions().contains(&extension.as_str()))
}

fn extensions() -> String {
    LANGUAGES
        .iter()
        .flat_map(|language| language.extensions())
        .map(|extension| format!(".{extension}"))
        .collect::<Vec<_>>()
        .join(", ")
}

/// The named files, and the source files below the named folders, in order.
pub fn find_programs(paths: &[PathBuf], options: &Options) -> Result<Vec<Program>, Diagnostic> {
    let chosen = LANGUAGES.iter().copied().find(|language| options.language.as_deref() == Some(language.name()));
    let mut programs = Vec::new();
    for path in paths {
        let refuse = |problem: String| Diagnostic::general(format!("{}: {problem}", path.display()));
        let before = programs.len();
        if !path.metadata().map_err(|error| refuse(format!("cannot read this file: {error}")))?.is_dir() {
            let unknown = || refuse(format!("unknown extension; verif reads {}", extensions()));
            programs.push(Program {
                path: path.clone(),
                language: chosen.or(language_of(path)).ok_or_else(unknown)?,
                bytes: None,
            });
            continue;
        }
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
            let entry = match entry {
                Err(error) if error.loop_ancestor().is_some() => continue,
                entry => entry.map_err(|error| refuse(error.to_string()))?,
            };
            let language = language_of(entry.path())
                .filter(|found| entry.file_type().is_file() && chosen.is_none_or(|c| c.name() == found.name()));
            programs.extend(language.map(|language| Program { path: entry.into_path(), language, bytes: None }));
        }
        if programs.len() == before {
            return Err(refuse(format!("this folder has no source file; verif reads {}", extensions())));
        }
    }
    Ok(programs)
}

/// Reads, checks and lowers a program. Call it [`on_large_stack`](crate::on_large_stack).
pub fn load(program: &Program, options: &Options) -> (Sources, Loaded) {
    let mut sources = options.encoding.map_or_else(Sources::default, Sources::new);
    let file = match &program.bytes {
        Some(bytes) => Ok(sources.add_bytes(&program.path, bytes.clone())),
        None => sources.read(&program.path),
    };
    let loaded = match file {
        Ok(file) if file.text.trim().is_empty() && program.bytes.is_none() => {
            Loaded::invalid(vec![Diagnostic::general(format!("{}: this file is empty", program.path.display()))])
        }
        Ok(file) => program.language.load(&file, &mut sources, &options.load),
        Err(error) => Loaded::invalid(vec![error]),
    };
    if cfg!(debug_assertions)
        && let Some(module) = &loaded.module
    {
        verif_ir::typecheck(module).expect("the front end gives a well-formed module");
    }
    (sources, loaded)
}
