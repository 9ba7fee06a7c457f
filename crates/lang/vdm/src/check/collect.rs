//! Gives each module and definition its id, and enters its names.

use std::sync::Arc;

use smol_str::{SmolStr, format_smolstr};
use verif_source::{Diagnostic, Span};

use super::names::Namespace;
use super::{Checker, patterns};
use crate::checked::{Definition, DefinitionId, DefinitionKind, Derived, Module, ModuleId, Resolution};
use crate::library;
use crate::syntax::{
    self, Access, Annotations, Dialect, Identifier, Item, ItemKind, Modifiers, ModuleKind, TypeDefinition, TypeExpr,
    TypeKind,
};
use crate::types::Type;

/// The modules by [`ModuleId`], without their items.
pub fn modules(c: &mut Checker, parsed: Vec<syntax::Module>) -> Vec<syntax::Module> {
    let mut modules: Vec<syntax::Module> = Vec::new();
    for module in parsed {
        match c.modules.get(&module.name.text).map(|id| &mut modules[id.index()]) {
            Some(first) if first.kind == ModuleKind::Flat && module.kind == ModuleKind::Flat => {
                first.imports.extend(module.imports);
                first.items.extend(module.items);
            }
            Some(first) => _ = c.report(defined_twice(&module.name.text, module.name.span, first.name.span)),
            None => {
                c.modules.insert(module.name.text.clone(), ModuleId(modules.len() as u32));
                modules.push(module);
            }
        }
    }
    if c.spec.dialect != Dialect::Sl {
        c.spec.tables.homes = c.modules.clone();
    }
    for module in &mut modules {
        c.context.module = ModuleId(c.spec.modules.len() as u32);
        c.namespaces.push(Namespace::default());
        c.spec.tables.stateful.push(Vec::new());
        c.spec.types.module_names.push(module.name.text.clone());
        c.spec.modules.push(Module {
            kind: module.kind,
            name: module.name.text.clone(),
            span: module.name.span,
            superclasses: Vec::new(),
            definitions: Vec::new(),
            annotations: std::mem::take(&mut module.annotations),
            is_library: library::named(&module.name.text).is_some_and(|library| library.dialect <= c.spec.dialect),
            is_embedded: module.is_embedded,
            is_abstract: false,
        });
        let items = std::mem::take(&mut module.items);
        let types: Vec<_> = items.into_iter().map(|it| item(c, it)).collect();
        types.into_iter().for_each(|id| compositions(c, id));
    }
    modules
}

pub fn defined_twice(name: &str, second: Span, first: Span) -> Diagnostic {
    Diagnostic::error(second, format!("`{name}` is defined twice")).label(first, "the first definition")
}

/// Adds a definition to the current module.
pub fn define(
    c: &mut Checker,
    name: &Identifier,
    span: Span,
    modifiers: Modifiers,
    kind: DefinitionKind,
) -> DefinitionId {
    use DefinitionKind::*;
    let (id, module) = (DefinitionId(c.spec.definitions.len() as u32), c.context.module);
    let type_parameters = kind.function().iter().flat_map(|it| &it.type_parameters).map(|it| it.text.clone()).collect();
    if !matches!(kind, DefinitionKind::LocalFunction(_)) {
        c.spec.modules[module.index()].definitions.push(id);
    }
    if matches!(kind, State(..) | StateVariable(..) | InstanceVariable(_) | Invariant(_)) {
        c.spec.tables.stateful[module.index()].push(id);
    }
    c.spec.definitions.push(Definition {
        module,
        name: name.text.clone(),
        at: name.span,
        span,
        modifiers,
        annotations: Annotations::default(),
        ty: self::Type::Void,
        type_parameters,
        overrides: Vec::new(),
        kind,
    });
    id
}

fn item(c: &mut Checker, item: Item) -> DefinitionId {
    let Item { span, mut modifiers, annotations, kind } = item;
    let (module, in_class) = (c.context.module, c.spec.dialect != Dialect::Sl);
    modifiers.is_static |= !in_class || matches!(kind, ItemKind::Type(_) | ItemKind::Value(_));
    if !in_class {
        modifiers.access = Access::Public;
    }
    let called = |text: &str, span| Identifier { text: text.into(), span };
    let (name, kind) = match kind {
        ItemKind::Type(definition) => (definition.name.clone(), DefinitionKind::Type(definition)),
        ItemKind::State(state) => {
            if let Some(first) = c.spec.state_of(module) {
                let error = Diagnostic::error(state.record.name.span, "a module can have only one state");
                c.report(error.label(c.spec.definition(first).at, "the first"));
            }
            (state.record.name.clone(), DefinitionKind::State(state, Vec::new()))
        }
        ItemKind::Value(value) => {
            let first = value.pattern.identifiers().first().map(|(text, pattern)| called(text, pattern.span));
            (first.unwrap_or(called("values", value.pattern.span)), DefinitionKind::Value(value))
        }
        ItemKind::Function(function) => (function.name.clone(), DefinitionKind::Function(function)),
        ItemKind::Operation(operation) if in_class && operation.name.text == c.spec.module(module).name => {
            (operation.name.clone(), DefinitionKind::Constructor(operation))
        }
        ItemKind::Operation(operation) => (operation.name.clone(), DefinitionKind::Operation(operation)),
        ItemKind::Variable(variable) => (variable.name.clone(), DefinitionKind::InstanceVariable(variable)),
        ItemKind::Invariant(condition) => (called("inv", condition.span), DefinitionKind::Invariant(condition)),
        ItemKind::Permission(name, guard) => (called("per", name.span), DefinitionKind::Permission(name, guard)),
        ItemKind::Mutex(names) => (called("mutex", span), DefinitionKind::Mutex(names)),
        ItemKind::Thread(thread) => (called("thread", span), DefinitionKind::Thread(thread)),
        ItemKind::Trace(name, trace) => (name, DefinitionKind::Trace(trace)),
    };
    let id = define(c, &name, span, modifiers, kind.clone());
    c.definition_mut(id).annotations = annotations;
    match &kind {
        DefinitionKind::Type(_) => add_type(c, &name, id),
        DefinitionKind::State(state, _) => {
            add_type(c, &name, id);

            let variables = state_variables(c, id, &state.record.ty);
            c.definition_mut(id).kind = DefinitionKind::State(state.clone(), variables);
            add_name(c, &name, Resolution::State(id));
        }
        DefinitionKind::Value(value) => {
            for binder in patterns::reserve(c, &value.pattern) {
                let name = called(&c.spec.binder(binder).name, c.spec.binder(binder).span);
                add_name(c, &name, Resolution::Value(id, binder));
            }
        }
        DefinitionKind::InstanceVariable(_) => add_name(c, &name, Resolution::Variable(id)),
        DefinitionKind::Function(_) | DefinitionKind::Operation(_) | DefinitionKind::Constructor(_) => {
            add_name(c, &name, Resolution::Callable(id));
        }
        _ => {}
    }
    add_derived(c, &name.text, id);
    id
}

fn state_variables(c: &mut Checker, state: DefinitionId, record: &TypeExpr) -> Vec<DefinitionId> {
    let TypeKind::Record(_, fields) = &record.kind else { return Vec::new() };
    let variable = |(position, field): (usize, &syntax::Field)| {
        let unnamed = || Identifier { text: format_smolstr!("#{}", position + 1), span: field.ty.span };
        let (name, modifiers) = (field.name.clone().unwrap_or_else(unnamed), c.spec.definition(state).modifiers);
        let id =
            define(c, &name, name.span.to(field.ty.span), modifiers, DefinitionKind::StateVariable(state, position));
        add_name(c, &name, Resolution::Variable(id));
        id
    };
    fields.iter().enumerate().map(variable).collect()
}

/// Defines the records that `compose` introduces within a type definition.
fn compositions(c: &mut Checker, id: DefinitionId) {
    let Definition { kind, modifiers, .. } = c.spec.definition(id);
    let (Some(definition), modifiers) = (kind.type_definition().cloned(), *modifiers) else { return };
    let mut pending = vec![&definition.ty];
    while let Some(ty) = pending.pop() {
        pending.extend(ty.children().into_iter().rev());
        if let TypeKind::Record(name, _) = &ty.kind
            && !c.namespaces[c.context.module.index()].types.contains_key(&name.text)
        {
            let record =
                TypeDefinition { name: name.clone(), ty: ty.clone(), invariant: None, equality: None, order: None };
            let id = define(c, name, ty.span, modifiers, DefinitionKind::Type(Arc::new(record)));
            add_type(c, name, id);
        }
    }
}

/// Enters a type's name in the current module.
pub fn add_type(c: &mut Checker, name: &Identifier, id: DefinitionId) {
    c.spec.tables.homes.entry(name.text.clone()).or_insert(c.context.module);
    let first = *c.namespaces[c.context.module.index()].types.entry(name.text.clone()).or_insert(id);
    if first != id {
        c.report(defined_twice(&name.text, name.span, c.spec.definition(first).at));
    }
}

/// Enters any other name. Only a class's functions and operations can share one.
pub fn add_name(c: &mut Checker, name: &Identifier, meaning: Resolution) {
    c.spec.tables.homes.entry(name.text.clone()).or_insert(c.context.module);
    let meanings = c.namespaces[c.context.module.index()].names.entry(name.text.clone()).or_default();
    match (meanings.first().copied(), meaning) {
        (None, _) => meanings.push(meaning),
        (Some(Resolution::Callable(_)), Resolution::Callable(_)) if c.spec.dialect != Dialect::Sl => {
            meanings.push(meaning)
        }
        (Some(first), _) if first == meaning => {}
        (Some(first), _) => {
            let first = first.definition().map_or(name.span, |id| c.spec.definition(id).at);
            c.report(defined_twice(&name.text, name.span, first));
        }
    }
}

/// Enters the functions that the clauses of a definition give, which is known here as `name`.
pub fn add_derived(c: &mut Checker, name: &str, id: DefinitionId) {
    for (name, meaning) in derived(c, name, id) {
        c.spec.tables.homes.entry(name.clone()).or_insert(c.context.module);
        c.namespaces[c.context.module.index()].names.entry(name).or_default().push(meaning);
    }
}

pub fn derived(c: &Checker, name: &str, id: DefinitionId) -> Vec<(SmolStr, Resolution)> {
    let kind = &c.spec.definition(id).kind;
    let mut clauses = match kind {
        DefinitionKind::Function(it) | DefinitionKind::LocalFunction(it) => {
            vec![
                (Derived::Pre, it.pre.is_some()),
                (Derived::Post, it.post.is_some()),
                (Derived::Measure, it.measure.is_some()),
            ]
        }
        DefinitionKind::Operation(it) | DefinitionKind::Constructor(it) => {
            vec![
                (Derived::Pre, it.contract.pre.is_some()),
                (Derived::Post, it.contract.post.is_some()),
                (Derived::Measure, c.spec.definition(id).annotations.measure.is_some()),
            ]
        }
        DefinitionKind::State(state, _) => vec![(Derived::Init, state.init.is_some())],
        _ => Vec::new(),
    };
    if let Some(it) = kind.type_definition() {
        clauses.extend([(Derived::Inv, it.invariant.is_some()), (Derived::Eq, it.equality.is_some())]);
        clauses.extend([Derived::Ord, Derived::Min, Derived::Max].map(|derived| (derived, it.order.is_some())));
    }
    let present = clauses.into_iter().filter(|clause| clause.1);
    present
        .map(|(derived, _)| (format_smolstr!("{}{name}", derived.prefix()), Resolution::Derived(derived, id)))
        .collect()
}
