//! What the names of declarations mean in each module. Types, static variables and callables do not hide each other.

use rustc_hash::FxHashMap;
use verif_source::{Diagnostic, Span};

use crate::modules::{Module, ModuleId};
use crate::syntax::{Declaration, DeclarationKind, ImportForm, Name, Path, Selection, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Type,
    Static,
    Callable,
}

impl Namespace {
    pub const ALL: [Namespace; 3] = [Namespace::Type, Namespace::Static, Namespace::Callable];

    fn of(declaration: &Declaration) -> Self {
        match declaration.kind {
            DeclarationKind::Type { .. } => Namespace::Type,
            DeclarationKind::Static { .. } => Namespace::Static,
            DeclarationKind::Callable(_) => Namespace::Callable,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Namespace::Type => "type",
            Namespace::Static => "variable",
            Namespace::Callable => "function or method",
        }
    }
}

/// A declaration, and its number among those of its namespace in the whole program.
#[derive(Clone, Copy, Debug)]
pub struct Declared {
    pub index: usize,
    pub module: ModuleId,
    position: usize,
}

#[derive(Debug)]
pub struct Names {
    pub modules: Vec<Module>,
    tables: Vec<FxHashMap<(Symbol, Namespace), Vec<Declared>>>,
    declared: [Vec<Declared>; 3],
}

impl Names {
    pub fn new(modules: Vec<Module>) -> Self {
        let mut declared: [Vec<Declared>; 3] = Default::default();
        let mut tables = vec![FxHashMap::<_, Vec<_>>::default(); modules.len()];
        for (id, module) in modules.iter().enumerate() {
            for (position, declaration) in module.syntax.declarations.iter().enumerate() {
                let namespace = Namespace::of(declaration);
                let entry = Declared { index: declared[namespace as usize].len(), module: ModuleId(id), position };
                declared[namespace as usize].push(entry);
                tables[id].entry((declaration.name.text.clone(), namespace)).or_default().push(entry);
            }
        }
        Names { modules, tables, declared }
    }

    pub fn all(&self, namespace: Namespace) -> impl Iterator<Item = (Declared, &Declaration)> {
        self.declared[namespace as usize].iter().map(|&declared| (declared, self.syntax(declared)))
    }

    pub fn syntax(&self, declared: Declared) -> &Declaration {
        &self.modules[declared.module.0].syntax.declarations[declared.position]
    }

    /// Everything that `module` itself declares by this name.
    pub fn own(&self, module: ModuleId, name: &Symbol, namespace: Namespace) -> &[Declared] {
        self.tables[module.0].get(&(name.clone(), namespace)).map_or(&[], Vec::as_slice)
    }

    /// One or more declarations: more only for overloads.
    pub fn resolve(&self, from: ModuleId, path: &Path, namespace: Namespace) -> Result<Vec<Declared>, Diagnostic> {
        let name = &path.name;
        let found =
            self.search(from, path).map(|module| self.own(module, &name.text, namespace)).find(|d| !d.is_empty());
        let Some(found) = found else { return Err(self.unknown(from, path, namespace)) };
        let visible: Vec<_> = found.iter().copied().filter(|&declared| self.is_visible(from, declared)).collect();
        if visible.is_empty() {
            let error = Diagnostic::error(name.span, format!("`{}` is private to its package", name.text));
            return Err(error.label(self.syntax(found[0]).name.span, "declared here, without `public`"));
        }
        Ok(visible)
    }

    fn is_visible(&self, from: ModuleId, declared: Declared) -> bool {
        self.modules[from.0].origin == self.modules[declared.module.0].origin
            || self.syntax(declared).modifiers.is_public
    }

    /// The modules that may hold `path`, in order: the module itself, then its imports from the last to the first.
    fn search<'a>(&'a self, from: ModuleId, path: &'a Path) -> impl Iterator<Item = ModuleId> + 'a {
        let (module, qualifier) = (&self.modules[from.0], path.module.as_slice());
        let imported = module.syntax.imports.iter().rev().filter(move |import| match &import.form {
            ImportForm::Package => false,
            ImportForm::Module { qualifies, .. } if !qualifier.is_empty() => {
                *qualifies && import.path.ends_with(qualifier)
            }
            ImportForm::Module { names: Selection::All, .. } => true,
            ImportForm::Module { names: Selection::Only(names), .. } => names.iter().any(|n| n.text == path.name.text),
        });
        let packages = module.packages.iter().map(move |package| [package, qualifier].concat());
        let whole = (qualifier.len() > 1).then(|| qualifier.to_vec());
        let unimported = packages.chain(whole).filter(move |_| !qualifier.is_empty());
        let own = module.path.ends_with(qualifier).then_some(from);
        own.into_iter()
            .chain(imported.filter_map(|import| module.reaches.get(&import.path).copied()))
            .chain(unimported.filter_map(|whole| module.reaches.get(&whole).copied()))
    }

    /// Lets the entry module name every module of the program by its whole path, as counterexamples do.
    pub fn open_every_module(&mut self) {
        let all: Vec<_> =
            self.modules.iter().enumerate().map(|(id, module)| (module.path.clone(), ModuleId(id))).collect();
        let entry = &mut self.modules[ModuleId::ENTRY.0];
        entry.packages.push(Vec::new());
        for (path, id) in all {
            entry.reaches.entry(path).or_insert(id);
        }
    }

    /// Whether `name` alone means some declaration in `from`.
    pub fn is_declared(&self, from: ModuleId, name: &str) -> bool {
        let path = Path::from(Name { text: name.into(), span: Span::new(self.modules[from.0].file, 0..0) });
        self.search(from, &path).any(|module| self.declares(module, &path.name.text))
    }

    fn declares(&self, module: ModuleId, name: &Symbol) -> bool {
        Namespace::ALL.iter().any(|&namespace| !self.own(module, name, namespace).is_empty())
    }

    /// Whether `path` is qualified by a module that `from` can name.
    pub fn has_module(&self, from: ModuleId, path: &Path) -> bool {
        self.search(from, path).next().is_some()
    }

    fn unknown(&self, from: ModuleId, path: &Path, namespace: Namespace) -> Diagnostic {
        let (name, qualifier) = (&path.name.text, path.module.join("::"));
        if !self.has_module(from, path) {
            return Diagnostic::error(path.span, format!("cannot find the module `{qualifier}`"))
                .help("import it first");
        }
        let place = if qualifier.is_empty() { String::new() } else { format!(" in `{qualifier}`") };
        let error =
            Diagnostic::error(path.name.span, format!("cannot find a {} named `{name}`{place}", namespace.noun()));
        let has = |module, namespace| !self.own(module, name, namespace).is_empty();
        let other = Namespace::ALL.into_iter().find(|&other| self.search(from, path).any(|module| has(module, other)));
        let elsewhere = (0..self.modules.len()).find(|&module| has(ModuleId(module), namespace));
        let candidates = self.search(from, path).flat_map(|module| self.tables[module.0].keys());
        match (other, elsewhere) {
            (Some(Namespace::Callable), _) if namespace == Namespace::Static => {
                error.help(format!("to use the function as a value, write `&{name}`"))
            }
            (Some(other), _) => error.help(format!("`{name}` is a {}", other.noun())),
            (_, Some(module)) => {
                error.help(format!("add `import {name} from {}`", self.modules[module].path.join("::")))
            }
            _ => suggest(error, name, candidates.filter(|key| key.1 == namespace).map(|key| &key.0)),
        }
    }

    /// An error for each name that an import selects and its module lacks.
    pub fn check_imports(&self, errors: &mut Vec<Diagnostic>) {
        for module in &self.modules {
            for import in &module.syntax.imports {
                let ImportForm::Module { names: Selection::Only(names), .. } = &import.form else { continue };
                let source = module.reaches[&import.path];
                errors.extend(names.iter().filter(|name| !self.declares(source, &name.text)).map(|name| {
                    let message = format!("`{}` declares nothing named `{}`", import.path.join("::"), name.text);
                    let declared = self.tables[source.0].keys().map(|key| &key.0);
                    suggest(Diagnostic::error(name.span, message), &name.text, declared)
                }));
            }
        }
    }
}

/// Adds the candidate that `name` is most likely a slip for.
pub fn suggest<'a>(error: Diagnostic, name: &str, candidates: impl Iterator<Item = &'a Symbol>) -> Diagnostic {
    const LONGEST: usize = 64;
    let plausible = candidates.filter(|candidate| name.len() <= LONGEST && candidate.len().abs_diff(name.len()) <= 2);
    let distances = plausible.map(|candidate| (strsim::osa_distance(name, candidate), candidate));
    match distances.filter(|&(distance, _)| distance <= name.len() / 3).min() {
        Some((_, candidate)) => error.help(format!("did you mean `{candidate}`?")),
        None => error,
    }
}
