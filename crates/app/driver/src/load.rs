//! From paths to modules.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use verif_ir::{Language, Loaded};
use verif_source::{Diagnostic, Sources};
use verif_vdm::Vdm;
use verif_vdm::syntax::Dialect;
use walkdir::WalkDir;

use crate::Options;

pub const LANGUAGES: &[&dyn Language] = &[
    &verif_imp::Imp,
    &verif_horn::Horn,
    &verif_whiley::Whiley,
    &Vdm(None),
    &Vdm(Some(Dialect::Sl)),
    &Vdm(Some(Dialect::Pp)),
    &Vdm(Some(Dialect::Rt)),
];

/// One thing to verify.
#[derive(Clone)]
pub struct Program {
    pub path: PathBuf,
    /// The other files, where a language makes one program of several.
    pub others: Vec<PathBuf>,
    pub language: &'static dyn Language,
    /// What stands in for the file's contents.
    pub bytes: Option<Vec<u8>>,
    /// The same for some of the other files.
    pub edited: Vec<(PathBuf, Vec<u8>)>,
}

impl Program {
    pub fn new(path: impl Into<PathBuf>, language: &'static dyn Language, bytes: Option<Vec<u8>>) -> Self {
        Program { path: path.into(), others: Vec::new(), language, bytes, edited: Vec::new() }
    }
}

fn reads(language: &dyn Language, path: &Path) -> bool {
    path.extension().is_some_and(|found| language.extensions().iter().any(|own| found.eq_ignore_ascii_case(own)))
}

fn language_of(path: &Path) -> Option<&'static dyn Language> {
    LANGUAGES.iter().copied().find(|&language| reads(language, path))
}

fn extensions() -> String {
    let mut seen = HashSet::new();
    let all = LANGUAGES.iter().flat_map(|language| language.extensions()).filter(|&extension| seen.insert(extension));
    all.map(|extension| format!(".{extension}")).collect::<Vec<_>>().join(", ")
}

/// Makes one program of all the files of each language that asks for that. A file that is named twice counts once.
fn joined(files: Vec<Program>) -> Vec<Program> {
    let (mut programs, mut seen) = (Vec::<Program>::new(), HashSet::new());
    for file in files {
        if !file.language.joins_files() {
            programs.push(file);
        } else if seen.insert(file.path.canonicalize().unwrap_or_else(|_| file.path.clone())) {
            match programs.iter_mut().find(|program| program.language.name() == file.language.name()) {
                Some(program) => program.others.push(file.path),
                None => programs.push(file),
            }
        }
    }
    programs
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
            programs.push(Program::new(path, chosen.or(language_of(path)).ok_or_else(unknown)?, None));
            continue;
        }
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
            let entry = match entry {
                Err(error) if error.loop_ancestor().is_some() => continue,
                entry => entry.map_err(|error| refuse(error.to_string()))?,
            };
            let language = chosen
                .or(language_of(entry.path()))
                .filter(|&language| entry.file_type().is_file() && reads(language, entry.path()));
            programs.extend(language.map(|language| Program::new(entry.into_path(), language, None)));
        }
        if programs.len() == before {
            return Err(refuse(format!("this folder has no source file; verif reads {}", extensions())));
        }
    }
    Ok(joined(programs))
}

/// Reads, checks and lowers a program. Call it [`on_large_stack`](crate::on_large_stack).
pub fn load(program: &Program, options: &Options) -> (Sources, Loaded) {
    let mut sources = options.encoding.map_or_else(Sources::default, Sources::new);
    let file = match &program.bytes {
        Some(bytes) => Ok(sources.add_bytes(&program.path, bytes.clone())),
        None => sources.read(&program.path),
    };
    let file = file.and_then(|first| {
        program
            .others
            .iter()
            .try_for_each(|path| match program.edited.iter().find(|edited| edited.0 == *path) {
                Some((_, bytes)) => {
                    sources.add_bytes(path, bytes.clone());
                    Ok(())
                }
                None => sources.read(path).map(drop),
            })
            .map(|()| first)
    });
    let loaded = match file {
        Ok(_) if sources.files().iter().all(|file| file.text.trim().is_empty()) && program.bytes.is_none() => {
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
