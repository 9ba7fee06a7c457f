//! Finds what a name can stand for, and whether the current module may use it.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use verif_source::{Diagnostic, Span, limits};

use super::Checker;
use crate::checked::{DefinitionId, DefinitionKind, ModuleId, Resolution};
use crate::syntax::{Access, Dialect, ModuleKind, Name};
use crate::types::{Shape, Type};

/// The names of one module or class, with those that it imports under another name.
#[derive(Default)]
pub struct Namespace {
    pub types: FxHashMap<SmolStr, DefinitionId>,
    /// Several meanings are overloads.
    pub names: FxHashMap<SmolStr, Vec<Resolution>>,

    /// `None` for `exports all`.
    pub exported: Option<FxHashSet<DefinitionId>>,
    /// The types that are exported without `struct`.
    pub opaque: FxHashSet<DefinitionId>,
    pub imported: FxHashSet<DefinitionId>,
    pub imported_whole: FxHashSet<ModuleId>,
}

impl Namespace {
    pub fn exports(&self, id: DefinitionId) -> bool {
        self.exported.as_ref().is_none_or(|exported| exported.contains(&id))
    }
}

pub fn module(c: &mut Checker, text: &str, span: Span) -> Option<ModuleId> {
    let found = c.modules.get(text).copied();
    if found.is_none() {
        let kind = if c.spec.dialect == Dialect::Sl { "module" } else { "class" };
        let mut error = Diagnostic::error(span, format!("there is no {kind} `{text}`"));
        let advice = || "name all the files of a specification together, or their folder".into();
        error.help = Some(suggestion(c, text, c.modules.keys()).unwrap_or_else(advice));
        c.report(error);
    }
    found
}

/// The meanings of a name in a module, or in a class and its superclasses, without those that are overridden.
pub fn members(c: &Checker, module: ModuleId, text: &str) -> Vec<Resolution> {
    let mut found: Vec<Resolution> = Vec::new();
    let overloads = |meaning: &Resolution| matches!(meaning, Resolution::Callable(_) | Resolution::Derived(..));
    let inherited = c.spec.types.ancestors(module).iter().filter_map(|it| c.namespaces[it.index()].names.get(text));
    for &meaning in inherited.flatten() {
        let replaces = |nearer: &Resolution| {
            let both = nearer.definition().zip(meaning.definition());
            !overloads(nearer) || both.is_some_and(|(nearer, id)| c.spec.definition(nearer).overrides.contains(&id))
        };
        if found.is_empty() || overloads(&meaning) && !found.iter().any(replaces) {
            found.push(meaning);
        }
    }
    found
}

/// The module in which to look for a name that is not local.
fn home(c: &Checker, name: &Name) -> Option<ModuleId> {
    let is_known = |module| type_in(c, module, &name.text).is_some() || !members(c, module, &name.text).is_empty();
    match &name.module {
        Some(qualifier) => c.modules.get(qualifier).copied(),
        None if c.context.is_script && !is_known(c.context.module) => c.spec.tables.homes.get(&name.text).copied(),
        None => Some(c.context.module),
    }
}

/// Empty if the name has no meaning here.
pub fn meanings(c: &Checker, name: &Name) -> Vec<Resolution> {
    match c.locals.get(&name.text).filter(|_| name.module.is_none()) {
        Some(local) => vec![local],
        None => home(c, name).map_or(Vec::new(), |home| members(c, home, &name.text)),
    }
}

fn type_in(c: &Checker, module: ModuleId, text: &str) -> Option<DefinitionId> {
    c.spec.types.ancestors(module).iter().find_map(|it| c.namespaces[it.index()].types.get(text)).copied()
}

/// The type or class of this name.
pub fn ty(c: &mut Checker, name: &Name) -> Type {
    let class = c.modules.get(&name.text).filter(|_| name.module.is_none() && c.spec.dialect != Dialect::Sl).copied();
    let found = home(c, name).and_then(|home| type_in(c, home, &name.text));
    match (found.filter(|&id| class.is_none() || is_visible(c, id)), class) {
        (Some(id), _) => {
            admit(c, id, name);
            declared_type(c, id)
        }
        (None, Some(class)) => Type::Class(class),
        (None, None) => {
            unknown(c, name, true);
            Type::Any
        }
    }
}

pub fn declared_type(c: &Checker, id: DefinitionId) -> Type {
    match c.spec.types.declared(id).shape {
        Shape::Alias(_) => Type::Named(id),
        Shape::Record(_) => Type::Record(id),
    }
}

fn is_visible(c: &Checker, id: DefinitionId) -> bool {
    let (definition, here) = (c.spec.definition(id), c.context.module);
    if definition.module == here || c.context.is_script {
        return true;
    }
    if let DefinitionKind::StateVariable(state, _) = definition.kind {
        return is_visible(c, state);
    }
    if c.spec.dialect == Dialect::Sl {
        let ours = &c.namespaces[here.index()];
        let imports_whole =
            c.spec.module(here).kind == ModuleKind::Flat || ours.imported_whole.contains(&definition.module);
        return ours.imported.contains(&id) || imports_whole && c.namespaces[definition.module.index()].exports(id);
    }
    match definition.modifiers.access {
        Access::Public => true,
        Access::Protected => c.spec.types.is_subclass(here, definition.module),
        Access::Private => false,
    }
}

/// Notes a use of a definition, which is an error if it is hidden from here.
pub fn admit(c: &mut Checker, id: DefinitionId, name: &Name) {
    if c.context.definition != Some(id) {
        c.used_definitions.insert(id);
    }
    if is_visible(c, id) {
        return;
    }
    let definition = c.spec.definition(id);
    let (text, owner) = (&name.text, &c.spec.module(definition.module).name);
    let error = |message: String| Diagnostic::error(name.span, message).label(definition.at, "it is defined here");
    let error = match definition.modifiers.access {
        Access::Private => error(format!("`{text}` is private to `{owner}`"))
            .help("a member is private unless it is declared `public` or `protected`"),
        Access::Protected => error(format!("`{text}` is protected, so only `{owner}` and its subclasses can use it")),
        Access::Public if c.namespaces[definition.module.index()].exports(id) => {
            error(format!("`{text}` is not imported from `{owner}`"))
                .help(format!("add it to `imports`, or write `from {owner} all` there"))
        }
        Access::Public => error(format!("`{owner}` does not export `{text}`")),
    };
    c.report(error);
}

/// Reports a look inside a type that another module exports without `struct`.
pub fn open(c: &mut Checker, id: DefinitionId, span: Span) {
    let definition = c.spec.definition(id);
    if definition.module != c.context.module
        && !c.context.is_script
        && c.namespaces[definition.module.index()].opaque.contains(&id)
    {
        let error = Diagnostic::error(span, format!("the structure of `{}` is hidden here", definition.name));
        c.report(error.help(format!("`{}` must export the type with `struct`", c.spec.module(definition.module).name)));
    }
}

/// Reports a name that has no meaning.
pub fn unknown(c: &mut Checker, name: &Name, is_type: bool) -> Type {
    let Some(module) = name.module.as_ref().map_or(Some(c.context.module), |text| module(c, text, name.span)) else {
        return Type::Never;
    };
    let (text, kind) = (&name.text, if is_type { "type" } else { "name" });
    let mut error = Diagnostic::error(
        name.span,
        match &name.module {
            Some(owner) => format!("`{owner}` has no {kind} `{text}`"),
            None => format!("unknown {kind} `{text}`"),
        },
    );
    let spaces = c.spec.types.ancestors(module).iter().map(|it| &c.namespaces[it.index()]);
    let has = |module: ModuleId| match is_type {
        true => type_in(c, module, text).is_some(),
        false => !members(c, module, text).is_empty(),
    };
    error.help = match c.spec.tables.homes.get(text) {
        Some(&home) if has(home) => Some(format!("did you mean ``{}`{text}``?", c.spec.module(home).name)),
        Some(&home) if home == module => Some(format!("`{text}` is {} type", if is_type { "no" } else { "a" })),
        _ if is_type => suggestion(c, text, spaces.flat_map(|it| it.types.keys()).chain(c.modules.keys())),
        _ => missing_clause(c, module, text)
            .or_else(|| suggestion(c, text, spaces.flat_map(|it| it.names.keys()).chain(c.locals.names()))),
    };
    c.report(error)
}

fn missing_clause(c: &Checker, module: ModuleId, text: &str) -> Option<String> {
    let (clause, base) = match text.split_once('_')? {
        ("min" | "max", base) => ("ord", base),
        split @ ("pre" | "post" | "measure" | "inv" | "init" | "eq" | "ord", _) => split,
        _ => return None,
    };
    let exists = type_in(c, module, base).is_some() || !members(c, module, base).is_empty();
    exists.then(|| format!("`{base}` has no `{clause}` clause"))
}

/// The nearest of `known` to a misspelt name. Only the first errors get one, as each is a search of all the names.
pub fn suggestion<'a>(c: &Checker, text: &str, known: impl Iterator<Item = &'a SmolStr>) -> Option<String> {
    if c.errors.len() >= limits::ERRORS || text.len() > LONGEST_COMPARED {
        return None;
    }
    let (lower, most) = (text.to_lowercase(), text.chars().count() / 3);
    let near = known.filter(|name| name.len().abs_diff(text.len()) <= most && *name != text);
    let (distance, name) = near.map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name)).min()?;
    (distance <= most).then(|| format!("did you mean `{name}`?"))
}

const LONGEST_COMPARED: usize = 100;

pub fn is_operation(c: &Checker, id: DefinitionId) -> bool {
    matches!(c.spec.definition(id).kind, DefinitionKind::Operation(_) | DefinitionKind::Constructor(_))
}
