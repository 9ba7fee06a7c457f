//! Inheritance, overloading and overriding.

use rustc_hash::{FxHashMap, FxHashSet};
use verif_source::{Diagnostic, limits};

use super::graph::Graph;
use super::{Checker, collect, names};
use crate::checked::{Definition, DefinitionId, DefinitionKind, ModuleId, Resolution};
use crate::syntax::{Access, ExprKind, Module, ModuleKind, StmtKind};
use crate::types::Type;

/// Finds the ancestors of each class. A module is its own only ancestor.
pub fn hierarchy(c: &mut Checker, modules: &[Module]) {
    let mut graph = Graph::new(modules.len());
    for (id, module) in c.spec.module_ids().zip(modules) {
        for name in &module.superclasses {
            let Some(parent) = names::module(c, &name.text, name.span) else { continue };
            if c.spec.module(parent).kind == ModuleKind::System {
                c.error(name.span, "a class cannot inherit from a system");
            } else if !c.spec.module(id).superclasses.contains(&parent) {
                c.spec.modules[id.index()].superclasses.push(parent);
                graph.add(id.0, parent.0);
            }
        }
    }
    c.spec.types.ancestors = vec![Vec::new(); modules.len()];
    for group in graph.groups() {
        for class in group.members.into_iter().map(ModuleId) {
            let module = c.spec.module(class);
            let inherited = module.superclasses.iter().flat_map(|&parent| c.spec.types.ancestors(parent));
            let mut seen = FxHashSet::default();
            let mut ancestors: Vec<_> = inherited.rev().copied().filter(|&it| seen.insert(it)).collect();
            if group.is_cycle || ancestors.len() > limits::NESTING {
                let circular = Diagnostic::error(module.span, format!("`{}` inherits from itself", module.name));
                c.report(if group.is_cycle { circular } else { Diagnostic::too_deep(module.span) });
                ancestors.clear();
            }
            ancestors.push(class);
            ancestors.reverse();
            c.spec.types.ancestors[class.index()] = ancestors;
        }
    }
}

/// Checks each member against the others of its name, once their types are known.
pub fn members(c: &mut Checker) {
    let mut unique = FxHashMap::default();
    for id in c.spec.definition_ids() {
        c.enter(id);
        let Definition { module, name, at, kind, .. } = c.spec.definition(id);
        let key = match kind {
            DefinitionKind::Trace(_) | DefinitionKind::Thread(_) => Some(name.to_string()),
            DefinitionKind::Permission(operation, _) => Some(format!("per {}", operation.text)),
            _ => None,
        };
        if let Some(key) = key
            && let Some(first) = unique.insert((*module, key.clone()), *at)
        {
            c.report(collect::defined_twice(&key, *at, first));
        }
        rivals(c, id);
    }
    let mut system = None;
    for class in c.spec.module_ids() {
        let inherited = c.spec.types.ancestors(class).iter().flat_map(|&it| &c.spec.module(it).definitions);
        c.spec.modules[class.index()].is_abstract = inherited.clone().any(|&id| is_unimplemented(c, class, id));
        if c.spec.module(class).superclasses.len() > 1 {
            ambiguities(c, class);
        }
        if c.spec.module(class).kind == ModuleKind::System {
            if let Some(first) = system.replace(c.spec.module(class).span) {
                c.report(
                    Diagnostic::error(c.spec.module(class).span, "there can be only one system")
                        .label(first, "the first"),
                );
            }
            system_members(c, class);
        }
    }
}

pub fn is_left_to_subclass(definition: &Definition) -> bool {
    match &definition.kind {
        DefinitionKind::Function(it) => {
            it.body.as_ref().is_some_and(|body| matches!(body.kind, ExprKind::SubclassResponsibility))
        }
        DefinitionKind::Operation(it) => {
            it.body.as_ref().is_some_and(|body| matches!(body.kind, StmtKind::SubclassResponsibility))
        }
        _ => false,
    }
}

/// Whether `id` is left to a subclass, and nothing that `class` has takes its place.
pub fn is_unimplemented(c: &Checker, class: ModuleId, id: DefinitionId) -> bool {
    let is_inherited = |other: &DefinitionId| c.spec.types.is_subclass(class, c.spec.definition(*other).module);
    is_left_to_subclass(c.spec.definition(id))
        && !c.overriders.get(&id).is_some_and(|others| others.iter().any(is_inherited))
}

/// Whether some call could be meant for either. Names that take no arguments always clash.
fn clash(c: &Checker, a: Resolution, b: Resolution) -> bool {
    let parameters = |meaning| match meaning {
        Resolution::Callable(id) => c.spec.definition(id).ty.signature().map(|signature| &signature.parameters),
        _ => None,
    };
    match (parameters(a), parameters(b)) {
        (Some(a), Some(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| c.spec.types.overlaps(a, b)),
        (a, b) => a.is_none() && b.is_none(),
    }
}

fn own(c: &Checker, id: DefinitionId) -> Option<Resolution> {
    let definition = c.spec.definition(id);
    let meanings = c.namespaces[definition.module.index()].names.get(&definition.name)?;
    meanings.iter().copied().find(|meaning| meaning.definition() == Some(id))
}

fn rivals(c: &mut Checker, id: DefinitionId) {
    let (Some(meaning), definition) = (own(c, id), c.spec.definition(id)) else { return };
    let spaces = c.spec.types.ancestors(definition.module).iter().map(|it| &c.namespaces[it.index()]);
    let same_name = spaces.filter_map(|space| space.names.get(&definition.name)).flatten();
    let rivals: Vec<_> =
        same_name.filter(|&&other| clash(c, meaning, other)).filter_map(|other| other.definition()).collect();
    for other in rivals.into_iter().filter(|&other| other != id) {
        let (ours, theirs) = (c.spec.definition(id), c.spec.definition(other));
        let problem = if ours.module == theirs.module {
            (other < id).then_some("cannot be told from another of its name by the types of its parameters")
        } else if matches!(theirs.kind, DefinitionKind::Constructor(_)) {
            continue;
        } else if std::mem::discriminant(&ours.kind) != std::mem::discriminant(&theirs.kind) {
            Some("overrides a member of another kind")
        } else if ours.modifiers.access < theirs.modifiers.access {
            Some("is less visible than the member that it overrides")
        } else if ours.modifiers.is_pure != theirs.modifiers.is_pure {
            Some("must be `pure` exactly if the operation that it overrides is")
        } else {
            None
        };
        let is_dispatched = |it: &Definition| !it.modifiers.is_static && matches!(meaning, Resolution::Callable(_));
        if let Some(problem) = problem {
            c.report(Diagnostic::error(ours.at, format!("`{}` {problem}", ours.name)).label(theirs.at, "the other"));
        } else if ours.module != theirs.module
            && (is_left_to_subclass(theirs) || is_dispatched(ours) && is_dispatched(theirs))
        {
            c.definition_mut(id).overrides.push(other);
            c.overriders.entry(other).or_default().push(id);
            widen_result(c, other, id);
        }
    }
}

/// An override need not keep to the result type of its original, so a call must allow for both.
fn widen_result(c: &mut Checker, original: DefinitionId, replacement: DefinitionId) {
    let (theirs, ours) = (c.spec.definition(original), c.spec.definition(replacement));
    let (Some(old), Some(new)) = (theirs.ty.signature(), ours.ty.signature()) else { return };
    let variables: Vec<_> = theirs.type_parameters.iter().cloned().map(Type::Parameter).collect();
    let result = new.result.substitute(&ours.type_parameters, &variables);
    if old.result != Type::Void && result != Type::Void && !c.spec.types.is_subtype(&result, &old.result) {
        let widened = c.widened_results.entry(original).or_insert(old.result.clone());
        *widened = Type::union([widened.clone(), result]);
    }
}

/// Reports each member that a class inherits from two unrelated classes and does not override.
fn ambiguities(c: &mut Checker, class: ModuleId) {
    let mut seen: FxHashMap<_, Vec<(DefinitionId, Resolution)>> = FxHashMap::default();
    let inherited = c.spec.types.ancestors(class).iter().flat_map(|&it| &c.spec.module(it).definitions);
    for id in inherited.copied().collect::<Vec<_>>() {
        let definition = c.spec.definition(id);
        let thread = matches!(definition.kind, DefinitionKind::Thread(_)).then_some(Resolution::Callable(id));
        let Some(meaning) = own(c, id).filter(|_| definition.modifiers.access != Access::Private).or(thread) else {
            continue;
        };
        let nearer = seen.entry(definition.name.clone()).or_default();
        let clashing: Vec<_> =
            nearer.iter().filter(|it| clash(c, it.1, meaning)).map(|it| c.spec.definition(it.0)).collect();
        nearer.push((id, meaning));
        if let Some(other) = clashing.first()
            && !clashing.iter().any(|it| c.spec.types.is_subclass(it.module, definition.module))
        {
            let module = c.spec.module(class);
            let error = Diagnostic::error(
                module.span,
                format!("`{}` inherits two definitions of `{}`", module.name, other.name),
            );
            c.report(error.label(other.at, "one").label(definition.at, "the other").help("override it in this class"));
        }
    }
}

fn system_members(c: &mut Checker, system: ModuleId) {
    for id in c.spec.module(system).definitions.clone() {
        let definition = c.spec.definition(id);
        let problem = match &definition.kind {
            DefinitionKind::InstanceVariable(_) | DefinitionKind::Invariant(_) => continue,
            DefinitionKind::Constructor(it) if it.body.is_some() && it.parameters.is_empty() => continue,
            DefinitionKind::Constructor(_) => "a system's constructor has a body and no parameters",
            _ => "a system can have only instance variables and a constructor",
        };
        c.error(definition.at, problem);
    }
}

/// Reports a type in a member's signature that is less visible than the member.
pub fn exposure(c: &mut Checker, id: DefinitionId, ty: &Type) {
    let definition = c.spec.definition(id);
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        pending.extend(ty.children());
        if let Type::Named(hidden) | Type::Record(hidden) = ty
            && let hidden = c.spec.definition(*hidden)
            && hidden.modifiers.access < definition.modifiers.access
        {
            let message =
                format!("`{}` is more visible than the type `{}`, which it uses", definition.name, hidden.name);
            c.report(Diagnostic::error(definition.at, message).label(hidden.at, "the type is defined here"));
            return;
        }
    }
}
