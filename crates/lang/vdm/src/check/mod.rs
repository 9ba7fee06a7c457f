//! Resolves names and checks types. As the language asks, it accepts what is possibly right, and leaves the rest to
//! obligations.
//!
//! An expression with an error has the type [`Type::Never`], which fits everywhere, so that one mistake is reported
//! once.

mod applications;
mod classes;
mod collect;
mod conformance;
mod context;
mod declarations;
mod definitions;
mod expressions;
mod functions;
mod graph;
mod initialisation;
mod interfaces;
mod locals;
mod names;
mod objects;
mod operators;
mod patterns;
mod references;
mod signatures;
mod statements;
mod warnings;

use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use verif_source::{Diagnostic, Span};

use crate::checked::{BinderId, Definition, DefinitionId, ModuleId, Resolution, Specification, Tables};
use crate::parser::{Reader, Script};
use crate::syntax::{Expr, Module};
use crate::types::{RecordField, Type, Types};
use context::{Context, Locals};
use names::Namespace;
use warnings::Warning;

pub struct Input {
    pub modules: Vec<Module>,
    /// The module in which the script is read, if not the first.
    pub scope: Option<String>,
    pub script: Option<Script>,
    /// Each variable with its value.
    pub settings: Vec<(Expr, Expr)>,
}

/// The specification so far, and the place in it that is being checked.
struct Checker {
    spec: Specification,
    modules: FxHashMap<SmolStr, ModuleId>,
    /// By [`ModuleId`].
    namespaces: Vec<Namespace>,
    /// The inverse of [`Definition::overrides`].
    overriders: FxHashMap<DefinitionId, Vec<DefinitionId>>,
    /// For a function or an operation whose overrides can give more than it can: all their results.
    widened_results: FxHashMap<DefinitionId, Type>,
    /// The union of the types that `is_` and `isofclass` have tested each name for.
    tested: FxHashMap<Resolution, Type>,
    /// Each `compose`, to be compared with the record of its name once that is known.
    compositions: Vec<(Span, DefinitionId, Vec<RecordField>)>,
    context: Context,
    locals: Locals,
    used_definitions: FxHashSet<DefinitionId>,
    unused_binders: FxHashSet<BinderId>,
    assigned: FxHashSet<DefinitionId>,
    errors: Vec<Diagnostic>,
    warnings: Vec<(Warning, Diagnostic)>,
}

pub fn specification(input: Input, reader: &mut Reader) -> Result<Specification, Vec<Diagnostic>> {
    let mut checker = Checker::new(reader);
    let c = &mut checker;
    let modules = collect::modules(c, input.modules);
    classes::hierarchy(c, &modules);
    interfaces::link(c, &modules);
    declarations::types(c);
    signatures::declare(c);
    interfaces::compare(c, &modules);
    classes::members(c);
    initialisation::values(c);
    definitions::bodies(c);
    definitions::command_line(c, input.scope.as_deref(), input.script, input.settings);
    declarations::compositions(c);
    if c.errors.is_empty() {
        initialisation::cycles(c);
    }
    if !c.errors.is_empty() {
        return Err(in_order(std::mem::take(&mut c.errors)));
    }
    reader.diagnostics.extend(warnings::finish(c, &reader.without_warnings));
    c.spec.warnings = in_order(std::mem::take(&mut reader.diagnostics));
    c.spec.without_obligations = std::mem::take(&mut reader.without_obligations);
    Ok(checker.spec)
}

fn in_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics.dedup();
    diagnostics
}

impl Checker {
    fn new(reader: &Reader) -> Self {
        let counts = reader.counts;
        let tables = Tables {
            expressions: vec![Type::Never; counts.expressions as usize],
            resolutions: vec![None; counts.expressions as usize],
            patterns: vec![Type::Never; counts.patterns as usize],
            binders: vec![None; counts.patterns as usize],
            type_expressions: vec![Type::Any; counts.types as usize],
            ..Tables::default()
        };
        let spec = Specification {
            dialect: reader.dialect,
            release: reader.release,
            modules: Vec::new(),
            definitions: Vec::new(),
            binders: Vec::new(),
            types: Types::default(),
            expression: None,
            script: None,
            settings: Vec::new(),
            without_obligations: Vec::new(),
            warnings: Vec::new(),
            tables,
        };
        Checker {
            spec,
            modules: FxHashMap::default(),
            namespaces: Vec::new(),
            overriders: FxHashMap::default(),
            widened_results: FxHashMap::default(),
            tested: FxHashMap::default(),
            compositions: Vec::new(),
            context: Context::of_module(ModuleId(0)),
            locals: Locals::default(),
            used_definitions: FxHashSet::default(),
            unused_binders: FxHashSet::default(),
            assigned: FxHashSet::default(),
            errors: Vec::new(),
            warnings: Vec::new(),
        }
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Type {
        self.report(Diagnostic::error(span, message))
    }

    fn report(&mut self, error: Diagnostic) -> Type {
        self.errors.push(error);
        Type::Never
    }

    /// Reports that `wanted` is needed where a value of type `found` stands.
    fn mismatch(&mut self, span: Span, wanted: impl Display, found: &Type) -> Type {
        let found = if *found == Type::Void { "a call that returns no value".into() } else { self.show(found) };
        self.error(span, format!("expected {wanted}, found {found}"))
    }

    fn warn(&mut self, warning: Warning, span: Span, message: impl Into<String>) {
        if !self.context.is_script && !self.spec.module(self.context.module).is_library {
            self.warnings.push((warning, Diagnostic::warning(span, message)));
        }
    }

    /// The type as a message quotes it.
    fn show(&self, ty: &Type) -> String {
        format!("`{}`", self.spec.types.display(ty, Some(self.context.module)))
    }

    fn definition_mut(&mut self, id: DefinitionId) -> &mut Definition {
        &mut self.spec.definitions[id.index()]
    }

    /// Starts on a definition that is not local.
    fn enter(&mut self, id: DefinitionId) {
        let definition = self.spec.definition(id);
        let type_parameters = definition.type_parameters.clone();
        self.context = Context { definition: Some(id), type_parameters, ..Context::of_module(definition.module) };
    }

    /// Runs `check`, and then forgets the names that it brought into scope.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.locals.mark();
        let result = check(self);
        self.locals.release(mark);
        result
    }

    /// Runs `check` in a scope of its own, in which it may change the context.
    fn nested<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.clone();
        let result = self.scoped(check);
        self.context = outer;
        result
    }
}

/// `1 argument`, `2 arguments`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
