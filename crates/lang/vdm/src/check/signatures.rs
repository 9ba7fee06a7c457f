//! The types of definitions, and of the functions that their clauses define.

use std::sync::Arc;

use super::declarations::{meaning, meanings};
use super::{Checker, classes};
use crate::checked::{DefinitionId, DefinitionKind, Derived, Resolution};
use crate::syntax::{Domain, ExprKind, Function, Heading, Pattern, TypeExpr};
use crate::types::{Signature, Type};

/// Gives each definition the type that is written for it.
pub fn declare(c: &mut Checker) {
    for id in c.spec.definition_ids() {
        c.enter(id);
        let ty = match c.spec.definition(id).kind.clone() {
            DefinitionKind::StateVariable(state, position) => c.spec.types.fields(state)[position].ty.clone(),
            DefinitionKind::InstanceVariable(variable) => meaning(c, &variable.ty),
            DefinitionKind::Value(value) => match &value.domain {
                Some(Domain::Type(ty)) => meaning(c, ty),
                _ => Type::Any,
            },
            DefinitionKind::Function(it) => function(c, &it),
            DefinitionKind::Operation(it) => Type::Operation(operation(c, &it.heading)),
            DefinitionKind::Constructor(it) => {
                let (mut signature, class) = (operation(c, &it.heading), Type::Class(c.context.module));
                if signature.result != class {
                    c.error(it.name.span, format!("the result of a constructor must be {}", c.show(&class)));
                }
                Arc::make_mut(&mut signature).result = class;
                Type::Operation(signature)
            }
            DefinitionKind::Type(_) => {
                let fields = c.spec.types.fields(id).iter().map(|field| field.ty.clone());
                let parts = fields.chain([c.spec.types.underlying(id)]).collect();
                classes::exposure(c, id, &Type::Product(parts));
                continue;
            }
            _ => continue,
        };
        if ty.signature().is_some() || matches!(c.spec.definition(id).kind, DefinitionKind::Value(_)) {
            classes::exposure(c, id, &ty);
        }
        c.definition_mut(id).ty = ty;
    }
}

fn implicit(c: &mut Checker, parameters: &[TypeExpr], results: &[(Pattern, TypeExpr)]) -> Arc<Signature> {
    let mut results: Vec<_> = results.iter().map(|(_, ty)| meaning(c, ty)).collect();
    let result = if results.len() > 1 { Type::Product(results.into()) } else { results.pop().unwrap_or(Type::Void) };
    Arc::new(Signature { parameters: meanings(c, parameters), result })
}

pub fn function(c: &mut Checker, function: &Function) -> Type {
    match &function.heading {
        Heading::Explicit(ty) => meaning(c, ty),
        Heading::Implicit { parameters, results } => {
            Type::Function { signature: implicit(c, parameters, results), total: false }
        }
    }
}

fn operation(c: &mut Checker, heading: &Heading) -> Arc<Signature> {
    match heading {
        Heading::Explicit(ty) => meaning(c, ty).signature().expect("the parser asks for `==>`").clone(),
        Heading::Implicit { parameters, results } => implicit(c, parameters, results),
    }
}

/// The type of a name, before any type parameters are replaced.
pub fn type_of(c: &Checker, meaning: Resolution) -> Type {
    match meaning {
        Resolution::Local(binder) | Resolution::Value(_, binder) => c.spec.binder(binder).ty.clone(),
        Resolution::Callable(id) | Resolution::Variable(id) | Resolution::State(id) => c.spec.definition(id).ty.clone(),
        Resolution::Derived(derived, id) => derived_type(c, derived, id),
        Resolution::Result => c.context.result.clone().unwrap_or(Type::Never),
    }
}

fn derived_type(c: &Checker, derived: Derived, id: DefinitionId) -> Type {
    let definition = c.spec.definition(id);
    let pair = || vec![definition.ty.clone(); 2];
    match derived {
        Derived::Inv | Derived::Init => Type::function(vec![c.spec.types.underlying(id)], Type::BOOL, true),
        Derived::Eq | Derived::Ord => Type::function(pair(), Type::BOOL, true),
        Derived::Min | Derived::Max => Type::function(pair(), definition.ty.clone(), true),
        Derived::Pre | Derived::Post | Derived::Measure => {
            let function = definition.kind.function();
            let (mut lists, result) =
                c.spec.types.uncurried(&definition.ty, function.map_or(1, |it| it.parameters.len()));
            let mut last = lists.pop().unwrap_or_default();
            last.extend((derived == Derived::Post && result != Type::Void).then_some(result));
            if function.is_none() && derived != Derived::Measure {
                last.extend(state_parameters(c, id, derived == Derived::Post));
            }
            let result = match function.and_then(|it| it.measure.as_ref()).map(|measure| &measure.kind) {
                _ if derived != Derived::Measure => Type::BOOL,
                Some(ExprKind::Tuple(parts)) => Type::Product(vec![Type::NAT; parts.len()].into()),
                _ => Type::Any,
            };
            lists.into_iter().chain([last]).rfold(result, |result, list| Type::function(list, result, true))
        }
    }
}

fn state_parameters(c: &Checker, operation: DefinitionId, with_old: bool) -> Vec<Type> {
    let definition = c.spec.definition(operation);
    let (old, new) = match c.spec.state_of(definition.module) {
        Some(state) => (Type::Record(state), Type::Record(state)),
        None if definition.modifiers.is_static => return Vec::new(),
        None => (Type::map(Type::seq(Type::CHAR), Type::Any), Type::Class(definition.module)),
    };
    with_old.then_some(old).into_iter().chain([new]).collect()
}
