//! Finds and parses the modules that a file imports, and those that they import.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use verif_source::{Diagnostic, FileId, SourceFile, Sources, Span};

use crate::syntax::{self, ImportForm, Symbol};
use crate::{Release, lexer, library, parser};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(pub usize);

impl ModuleId {
    /// The file that was named.
    pub const ENTRY: ModuleId = ModuleId(0);
}

/// The modules of one origin are compiled together, and see even each other's private names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Project,
    Library(usize),
    Embedded,
}

#[derive(Debug)]
pub struct Module {
    pub path: Vec<Symbol>,
    pub file: FileId,
    pub origin: Origin,
    pub syntax: syntax::File,
    /// The modules that this one names, by their whole paths.
    pub reaches: FxHashMap<Vec<Symbol>, ModuleId>,
    /// The packages whose modules it may name without importing each.
    pub packages: Vec<Vec<Symbol>>,
}

struct Loader<'a> {
    sources: &'a mut Sources,
    release: Release,
    roots: Vec<(PathBuf, Origin)>,
    modules: Vec<Module>,
    /// By path, and by whether it is the embedded module of that path.
    known: FxHashMap<(Vec<Symbol>, bool), Option<ModuleId>>,
    errors: Vec<Diagnostic>,
}

/// The entry's module comes first.
pub fn load(
    entry: &SourceFile,
    libraries: &[PathBuf],
    release: Release,
    sources: &mut Sources,
) -> Result<Vec<Module>, Vec<Diagnostic>> {
    let syntax = parser::parse_file(entry, release)?;
    let stem = entry.path.file_stem().unwrap_or_default().to_string_lossy();
    // A file such as `draft-2.whiley` cannot be imported, but may still qualify its own names.
    let name = if lexer::is_name(&stem) { &stem } else { "main" };
    let path = [syntax.package.as_slice(), &[name.into()]].concat();
    let needs_others = !syntax.imports.is_empty() || !syntax.qualifiers.is_empty();
    let roots = if needs_others { roots(&entry.path, libraries).map_err(|error| vec![error])? } else { Vec::new() };
    let mut loader =
        Loader { sources, release, roots, modules: Vec::new(), known: FxHashMap::default(), errors: Vec::new() };
    let entry = loader.add(path.clone(), entry.id, Origin::Project, syntax);
    loader.known.insert((path, false), Some(entry));
    let mut next = 0;
    while next < loader.modules.len() {
        loader.follow_imports(ModuleId(next));
        next += 1;
    }
    if loader.errors.is_empty() { Ok(loader.modules) } else { Err(loader.errors) }
}

/// The folders in which `a::b` is looked for as `a/b.whiley`, in order.
fn roots(entry: &Path, libraries: &[PathBuf]) -> Result<Vec<(PathBuf, Origin)>, Diagnostic> {
    let folder = entry.parent().unwrap_or(Path::new(""));
    // The path as it was given keeps messages short; the real one reaches the folders above that.
    let given = folder.ancestors().take_while(|above| !above.ends_with("..")).map(Path::to_path_buf);
    let real = Path::new(".").join(folder).canonicalize().unwrap_or_default();
    let project = given.chain(real.ancestors().map(Path::to_path_buf)).map(|folder| (folder, Origin::Project));
    let libraries = libraries.iter().enumerate().map(|(index, folder)| (folder.clone(), Origin::Library(index)));
    let mut roots = Vec::new();
    for (folder, origin) in project.chain(libraries) {
        roots.extend(package_sources(&folder)?.map(|sources| (sources, origin)));
        roots.push((folder, origin));
    }
    Ok(roots)
}

/// Where a package keeps its modules, if `folder` is one.
fn package_sources(folder: &Path) -> Result<Option<PathBuf>, Diagnostic> {
    let manifest = folder.join("wy.toml");
    let Ok(text) = std::fs::read_to_string(&manifest) else { return Ok(None) };
    let table = toml::de::DeTable::parse(&text)
        .map_err(|error| Diagnostic::general(format!("{}: {}", manifest.display(), error.message())))?;
    let build = table.get_ref().get("build");
    let source = ["whiley", "source"].iter().fold(build, |value, key| value?.get_ref().get(key));
    Ok(Some(folder.join(source.and_then(|source| source.get_ref().as_str()).unwrap_or("src"))))
}

impl Loader<'_> {
    fn add(&mut self, path: Vec<Symbol>, file: FileId, origin: Origin, syntax: syntax::File) -> ModuleId {
        let imported = syntax.imports.iter().filter(|import| matches!(import.form, ImportForm::Package));
        let mut packages: Vec<_> = imported.map(|import| import.path.clone()).collect();
        if self.release == Release::Of2016 {
            packages.extend([vec!["whiley".into(), "lang".into()], syntax.package.clone()]);
        }
        self.modules.push(Module { path, file, origin, syntax, reaches: FxHashMap::default(), packages });
        ModuleId(self.modules.len() - 1)
    }

    fn follow_imports(&mut self, id: ModuleId) {
        let module = &self.modules[id.0];
        let origin = module.origin;
        let imports = module.syntax.imports.iter().filter(|import| !matches!(import.form, ImportForm::Package));
        let mut wanted: Vec<_> = imports.map(|import| (import.path.clone(), Some(import.span))).collect();
        for qualifier in &module.syntax.qualifiers {
            if qualifier.len() > 1 {
                wanted.push((qualifier.clone(), None));
            }
            wanted.extend(module.packages.iter().map(|package| ([package.as_slice(), qualifier].concat(), None)));
        }
        for (path, import) in wanted {
            let errors = self.errors.len();
            let on_disk = (origin != Origin::Embedded).then(|| self.find(&path, false, import)).flatten();
            match (on_disk.or_else(|| self.find(&path, true, import)), import) {
                (Some(found), _) => drop(self.modules[id.0].reaches.insert(path, found)),
                (None, Some(span)) if self.errors.len() == errors => self.errors.push(missing(&path, span)),
                (None, _) => {}
            }
        }
    }

    fn find(&mut self, path: &[Symbol], is_embedded: bool, import: Option<Span>) -> Option<ModuleId> {
        let key = (path.to_vec(), is_embedded);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let found = self.read(path, is_embedded, import).unwrap_or_else(|errors| {
            self.errors.extend(errors);
            None
        });
        self.known.insert(key, found);
        found
    }

    fn read(
        &mut self,
        path: &[Symbol],
        is_embedded: bool,
        import: Option<Span>,
    ) -> Result<Option<ModuleId>, Vec<Diagnostic>> {
        let relative = file_name(path);
        let (source, origin, release) = if is_embedded {
            let Some((text, release)) = library::module(&relative) else { return Ok(None) };
            (self.sources.add_text(format!("<library>/{relative}"), text), Origin::Embedded, release)
        } else {
            let mut files = self.roots.iter().map(|(root, origin)| (root.join(&relative), *origin));
            let Some((file, origin)) = files.find(|(file, _)| file.is_file()) else { return Ok(None) };
            (self.sources.read(&file).map_err(|error| vec![error])?, origin, self.release)
        };
        let syntax = parser::parse_file(&source, release)?;
        let package = &path[..path.len() - 1];
        if syntax.package != package {
            let Some(span) = import else { return Ok(None) };
            let message = format!("{} is not the module `{}`", source.path.display(), path.join("::"));
            let help = match package {
                [] => format!("it belongs to the package `{}`", syntax.package.join("::")),
                _ => format!("start it with `package {}`", package.join("::")),
            };
            return Err(vec![Diagnostic::error(span, message).help(help)]);
        }
        Ok(Some(self.add(path.to_vec(), source.id, origin, syntax)))
    }
}

fn file_name(path: &[Symbol]) -> String {
    format!("{}.whiley", path.join("/"))
}

fn missing(path: &[Symbol], span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("cannot find the module `{}`", path.join("::"))).help(format!(
        "{} is not in this file's folder or any above it; name the folder that holds it with `--lib`",
        file_name(path)
    ))
}
