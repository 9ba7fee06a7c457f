//! The imports and exports of VDM-SL modules.

use rustc_hash::FxHashSet;
use verif_source::Diagnostic;

use super::context::Context;
use super::{Checker, collect, counted, declarations, names, signatures};
use crate::checked::{DefinitionId, DefinitionKind, ModuleId, Resolution};
use crate::syntax::{Module, Section, Signature};
use crate::types::{Type, Types};

/// Decides what each module can see of the others.
pub fn link(c: &mut Checker, modules: &[Module]) {
    for (id, module) in c.spec.module_ids().zip(modules) {
        let Some(exports) = &module.exports else { continue };
        let mut exported = FxHashSet::default();
        for signature in exports {
            let Some((definition, _)) = find(c, id, signature) else {
                missing(c, id, signature);
                continue;
            };
            exported.insert(definition);
            if signature.section == Section::Types && !signature.is_struct {
                c.namespaces[id.index()].opaque.insert(definition);
            }
        }
        c.namespaces[id.index()].exported = Some(exported);
    }
    for (id, module) in c.spec.module_ids().zip(modules) {
        c.context = Context::of_module(id);
        for from in &module.imports {
            match (names::module(c, &from.module.text, from.module.span), &from.signatures) {
                (None, _) => {}
                (Some(source), _) if source == id => {
                    _ = c.error(from.module.span, "a module cannot import from itself")
                }
                (Some(source), None) => _ = c.namespaces[id.index()].imported_whole.insert(source),
                (Some(source), Some(signatures)) => signatures.iter().for_each(|it| import(c, source, it)),
            }
        }
    }
}

/// The module's own definition that a signature names, with the name's meaning unless it is a type.
fn find(c: &Checker, module: ModuleId, signature: &Signature) -> Option<(DefinitionId, Option<Resolution>)> {
    let (space, text) = (&c.namespaces[module.index()], &signature.name.text);
    let found = match signature.section {
        Section::Types => (*space.types.get(text)?, None),
        _ => {
            let meaning = *space.names.get(text)?.first()?;
            (meaning.definition()?, Some(meaning))
        }
    };
    let section = match (found.1, &c.spec.definition(found.0).kind) {
        (None, _) => Section::Types,
        (Some(Resolution::Value(..)), _) => Section::Values,
        (Some(Resolution::Derived(..)), _) | (_, DefinitionKind::Function(_)) => Section::Functions,
        (_, DefinitionKind::Operation(_)) => Section::Operations,
        _ => return None,
    };
    (section == signature.section && c.spec.definition(found.0).module == module).then_some(found)
}

fn missing(c: &mut Checker, module: ModuleId, signature: &Signature) {
    let kind = ["type", "value", "function", "operation"][signature.section as usize];
    c.error(
        signature.name.span,
        format!("`{}` defines no {kind} `{}`", c.spec.module(module).name, signature.name.text),
    );
}

fn import(c: &mut Checker, source: ModuleId, signature: &Signature) {
    let Some((id, meaning)) = find(c, source, signature) else { return missing(c, source, signature) };
    if !c.namespaces[source.index()].exports(id) {
        c.error(
            signature.name.span,
            format!("`{}` does not export `{}`", c.spec.module(source).name, signature.name.text),
        );
    }
    c.namespaces[c.context.module.index()].imported.insert(id);
    if let Some(name) = &signature.renamed {
        match meaning {
            Some(meaning) => collect::add_name(c, name, meaning),
            None => collect::add_type(c, name, id),
        }
        collect::add_derived(c, &name.text, id);
    }
}

/// Compares the types that imports and exports state with those of the definitions.
pub fn compare(c: &mut Checker, modules: &[Module]) {
    for (id, module) in c.spec.module_ids().zip(modules) {
        c.context = Context::of_module(id);
        module.exports.iter().flatten().for_each(|it| signature(c, id, it));
        for from in &module.imports {
            if let Some(&source) = c.modules.get(&from.module.text) {
                from.signatures.iter().flatten().for_each(|it| signature(c, source, it));
            }
        }
    }
}

fn signature(c: &mut Checker, source: ModuleId, signature: &Signature) {
    let (Some(written), Some((id, Some(meaning)))) = (&signature.ty, find(c, source, signature)) else { return };
    let parameters: Vec<_> = signature.type_parameters.iter().map(|parameter| parameter.text.clone()).collect();
    let stated = c.nested(|c| {
        c.context.type_parameters = parameters.clone();
        // An import speaks of the source's types, whether or not it imports them too.
        c.context.is_script = source != c.context.module;
        declarations::meaning(c, written)
    });
    let (definition, name) = (c.spec.definition(id), &signature.name.text);
    let arguments: Vec<_> = parameters.into_iter().map(Type::Parameter).collect();
    let actual = signatures::type_of(c, meaning).substitute(&definition.type_parameters, &arguments);
    let problem = if definition.type_parameters.len() != arguments.len() {
        format!("`{name}` has {}", counted(definition.type_parameters.len(), "type parameter"))
    } else if !agree(&c.spec.types, meaning, &actual, &stated) {
        format!("`{name}` has type {}, not {}", c.show(&actual), c.show(&stated))
    } else {
        return;
    };
    c.report(Diagnostic::error(signature.name.span, problem).label(definition.at, "it is defined here"));
}

/// A function or an operation must be stated with its own parameters. For the rest, a possible fit is enough.
fn agree(types: &Types, meaning: Resolution, actual: &Type, stated: &Type) -> bool {
    let same = |(a, b): (&Type, &Type)| types.is_subtype(a, b) && types.is_subtype(b, a) || *b == Type::Any;
    let both = actual.signature().zip(stated.signature()).filter(|_| matches!(meaning, Resolution::Callable(_)));
    types.overlaps(actual, stated) && both.is_none_or(|(a, b)| a.parameters.iter().zip(&b.parameters).all(same))
}
