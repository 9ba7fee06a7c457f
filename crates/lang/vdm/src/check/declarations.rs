//! The meaning of type expressions and type definitions.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use verif_source::{Diagnostic, limits};

use super::graph::Graph;
use super::{Checker, names};
use crate::checked::DefinitionId;
use crate::syntax::{Field, Name, TypeDefinition, TypeExpr, TypeKind};
use crate::types::{Declared, RecordField, Shape, Signature, Type};

pub fn meaning(c: &mut Checker, ty: &TypeExpr) -> Type {
    let shared = |c: &mut Checker, ty| Arc::new(meaning(c, ty));
    let signature = |c: &mut Checker, parameters, result| {
        Arc::new(Signature { parameters: meanings(c, parameters), result: result_type(c, result) })
    };
    let meant = match &ty.kind {
        TypeKind::Basic(basic) => Type::Basic(*basic),
        TypeKind::Quote(name) => Type::Quote(name.clone()),
        TypeKind::Name(name) => names::ty(c, name),
        TypeKind::Parameter(name) if c.context.type_parameters.contains(name) => Type::Parameter(name.clone()),
        // The statement of a polymorphic function's obligation is read back for any values.
        TypeKind::Parameter(_) if c.context.is_script => Type::Any,
        TypeKind::Parameter(name) => {
            let error = Diagnostic::error(ty.span, format!("unknown type parameter `@{name}`"));
            c.report(error.help(format!("a function declares it after its name, as in `f[@{name}]`")));
            Type::Any
        }
        TypeKind::Record(name, written) => {
            let record = names::ty(c, &Name { module: None, text: name.text.clone(), span: name.span });
            if let Type::Record(id) | Type::Named(id) = record {
                let fields = fields(c, written);
                c.compositions.push((name.span, id, fields));
            }
            record
        }
        TypeKind::Union(members) => Type::union(meanings(c, members)),
        TypeKind::Product(parts) => Type::Product(meanings(c, parts).into()),
        TypeKind::Optional(inner) => Type::union([meaning(c, inner), Type::Nil]),
        TypeKind::Maximal(inner) => match meaning(c, inner) {
            Type::Named(id) | Type::Record(id) if !is_in_type_definition(c) => c.spec.types.underlying(id),
            _ => {
                c.error(ty.span, "`!` can follow only the name of a type, outside type definitions");
                Type::Any
            }
        },
        TypeKind::Bracket(inner) => meaning(c, inner),
        TypeKind::Set { element, non_empty } => Type::Set { element: shared(c, element), non_empty: *non_empty },
        TypeKind::Seq { element, non_empty } => Type::Seq { element: shared(c, element), non_empty: *non_empty },
        TypeKind::Map { from, to, injective } => {
            Type::Map { from: shared(c, from), to: shared(c, to), injective: *injective }
        }
        TypeKind::Function { parameters, result, total } => {
            if matches!(result.kind, TypeKind::Void) {
                c.error(result.span, "a function must have a result");
            }
            Type::Function { signature: signature(c, parameters, result), total: *total }
        }
        TypeKind::Operation { parameters, result } => Type::Operation(signature(c, parameters, result)),
        TypeKind::Void => {
            c.error(ty.span, "`()` can stand only for no parameters, or for no result of an operation");
            Type::Any
        }
        TypeKind::Any => Type::Any,
    };
    c.spec.tables.type_expressions[ty.id.index()] = meant.clone();
    meant
}

fn is_in_type_definition(c: &Checker) -> bool {
    c.context.definition.is_some_and(|id| c.spec.definition(id).kind.type_definition().is_some())
}

pub fn meanings(c: &mut Checker, types: &[TypeExpr]) -> Vec<Type> {
    types.iter().map(|ty| meaning(c, ty)).collect()
}

fn result_type(c: &mut Checker, ty: &TypeExpr) -> Type {
    if !matches!(ty.kind, TypeKind::Void) {
        return meaning(c, ty);
    }
    c.spec.tables.type_expressions[ty.id.index()] = Type::Void;
    Type::Void
}

fn fields(c: &mut Checker, written: &[Field]) -> Vec<RecordField> {
    let mut seen = FxHashSet::default();
    for name in written.iter().filter_map(|field| field.name.as_ref()).filter(|name| !seen.insert(&name.text)) {
        c.error(name.span, format!("the record already has a field `{}`", name.text));
    }
    let field = |field: &Field| RecordField {
        name: field.name.as_ref().map(|name| name.text.clone()),
        ty: meaning(c, &field.ty),
        is_abstracted: field.is_abstracted,
    };
    written.iter().map(field).collect()
}

fn own_fields(definition: &TypeDefinition) -> Option<&[Field]> {
    match &definition.ty.kind {
        TypeKind::Record(name, fields) if name.text == definition.name.text => Some(fields),
        _ => None,
    }
}

/// Gives every named type and record its shape.
pub fn types(c: &mut Checker) {
    let defined = |id| Some((id, c.spec.definition(id).kind.type_definition()?.clone()));
    let definitions: Vec<_> = c.spec.definition_ids().filter_map(defined).collect();
    for (id, definition) in &definitions {
        let declared = Declared {
            name: definition.name.text.clone(),
            module: c.spec.definition(*id).module,
            shape: own_fields(definition).map_or(Shape::Alias(Type::Any), |_| Shape::Record(Vec::new())),
            has_invariant: definition.invariant.is_some(),
            has_equality: definition.equality.is_some(),
            has_order: definition.order.is_some(),
        };
        c.spec.types.declared.insert(*id, declared);
        c.definition_mut(*id).ty = names::declared_type(c, *id);
    }
    for (id, definition) in &definitions {
        c.enter(*id);
        let shape = match own_fields(definition) {
            Some(written) => {
                c.spec.tables.type_expressions[definition.ty.id.index()] = Type::Record(*id);
                Shape::Record(fields(c, written))
            }
            None => Shape::Alias(meaning(c, &definition.ty)),
        };
        reshape(c, *id, shape);
    }
    untie_aliases(c);
}

fn reshape(c: &mut Checker, id: DefinitionId, shape: Shape) {
    c.spec.types.declared.entry(id).and_modify(|declared| declared.shape = shape);
}

/// The names that an alias is a union of.
fn aliased(c: &Checker, id: DefinitionId) -> Vec<DefinitionId> {
    let Some(Declared { shape: Shape::Alias(ty), .. }) = c.spec.types.declared.get(&id) else { return Vec::new() };
    ty.members().iter().filter_map(|member| if let Type::Named(id) = member { Some(*id) } else { None }).collect()
}

/// Replaces aliases that lead back to themselves through unions by their least solution, and bounds the chains.
fn untie_aliases(c: &mut Checker) {
    let mut graph = Graph::new(c.spec.definitions.len());
    for id in c.spec.definition_ids() {
        aliased(c, id).into_iter().for_each(|other| graph.add(id.0, other.0));
    }
    let mut depths = vec![0; c.spec.definitions.len()];
    for group in graph.groups() {
        let ids: Vec<_> = group.members.into_iter().map(DefinitionId).collect();
        if group.is_cycle {
            let types = &c.spec.types;
            let members = ids.iter().flat_map(|&id| types.underlying(id).members().to_vec());
            let mut solution =
                Type::union(members.filter(|it| !matches!(it, Type::Named(id) if ids.binary_search(id).is_ok())));
            if solution == Type::Never || ids.len() > 1 && ids.iter().any(|&id| types.declared(id).has_invariant) {
                let definition = c.spec.definition(ids[0]);
                let error = Diagnostic::error(definition.at, format!("`{}` is defined as itself", definition.name));
                c.report(error.help("a recursive type must pass through a record, a tuple or a collection"));
                solution = Type::Any;
            }
            ids.iter().for_each(|&id| reshape(c, id, Shape::Alias(solution.clone())));
        }
        for id in ids {
            depths[id.index()] = aliased(c, id).iter().map(|other| depths[other.index()] + 1).max().unwrap_or(0);
            if depths[id.index()] > limits::NESTING {
                c.report(Diagnostic::too_deep(c.spec.definition(id).at));
                reshape(c, id, Shape::Alias(Type::Any));
                depths[id.index()] = 0;
            }
        }
    }
}

/// Every `compose` of one name must have the same fields.
pub fn compositions(c: &mut Checker) {
    for (span, id, fields) in std::mem::take(&mut c.compositions) {
        if !matches!(&c.spec.types.declared(id).shape, Shape::Record(declared) if *declared == fields) {
            let definition = c.spec.definition(id);
            let error = Diagnostic::error(span, format!("this is not how `{}` is defined", definition.name));
            c.report(error.label(definition.at, "its definition"));
        }
    }
}
