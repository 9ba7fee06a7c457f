//! The parameters, bodies and clauses of functions and operations.

use std::sync::Arc;

use verif_source::Diagnostic;

use super::conformance::{condition, expect};
use super::context::{Effects, Returns, State};
use super::expressions::expression;
use super::references::{self, Use};
use super::statements::{self, Ending};
use super::{Checker, collect, counted, declarations, names, patterns, signatures};
use crate::checked::{BinderId, DefinitionId, DefinitionKind, Resolution};
use crate::syntax::{
    Access, Contract, Expr, ExprKind, Function, Heading, Identifier, Modifiers, Operation, Pattern, StmtKind,
};
use crate::types::Type;

/// Checks a function that `let` defines, and brings it into scope.
pub fn local(c: &mut Checker, function: &Arc<Function>) {
    let modifiers = Modifiers { access: Access::Public, is_static: true, ..Modifiers::default() };
    let id =
        collect::define(c, &function.name, function.span, modifiers, DefinitionKind::LocalFunction(function.clone()));
    c.spec.tables.named.insert(function.name.span, vec![id]);
    c.locals.add(function.name.text.clone(), Resolution::Callable(id));
    for (name, meaning) in collect::derived(c, &function.name.text, id) {
        c.locals.add(name, meaning);
    }
    c.nested(|c| {
        for parameter in &function.type_parameters {
            if c.context.type_parameters.contains(&parameter.text) {
                c.error(parameter.span, format!("`@{}` is already a type parameter here", parameter.text));
            }
            c.context.type_parameters.push(parameter.text.clone());
        }
        c.definition_mut(id).ty = signatures::function(c, function);
        self::function(c, id, function);
    });
}

/// Brings the parameters into scope, and gives the type of the result.
fn parameters(c: &mut Checker, id: DefinitionId, name: &Identifier, lists: &[&[Pattern]]) -> Type {
    let (mut types, result) = c.spec.types.uncurried(&c.spec.definition(id).ty, lists.len());
    let miscounted = lists.iter().zip(&types).find(|(patterns, types)| patterns.len() != types.len());
    let problem = match miscounted {
        Some((patterns, types)) => Some((counted(types.len(), "parameter"), patterns.len())),
        None => (types.len() < lists.len()).then(|| (counted(types.len(), "parameter list"), lists.len())),
    };
    if let Some((declared, written)) = &problem {
        c.error(name.span, format!("the type of `{}` has {declared}, but its definition has {written}", name.text));
        types = lists.iter().map(|patterns| vec![Type::Never; patterns.len()]).collect();
    }
    patterns::introduce(c, lists.iter().copied().flatten().zip(types.iter().flatten()));
    if problem.is_some() { Type::Any } else { result }
}

/// Without a body, a parameter that nothing uses is no mistake.
fn excuse<'a>(c: &mut Checker, parameters: impl IntoIterator<Item = &'a Pattern>) {
    let binders: Vec<BinderId> =
        parameters.into_iter().flat_map(Pattern::identifiers).filter_map(|it| c.spec.binder_of(it.1)).collect();
    binders.iter().for_each(|binder| _ = c.unused_binders.remove(binder));
}

/// Brings the result into scope: as `RESULT`, or under the names of an implicit heading.
fn result(c: &mut Checker, heading: &Heading, ty: &Type) {
    match heading {
        Heading::Explicit(_) => c.context.result = Some(ty.clone()).filter(|ty| *ty != Type::Void),
        Heading::Implicit { results, .. } => {
            let types: Vec<_> = results.iter().map(|(_, ty)| c.spec.meaning(ty).clone()).collect();
            patterns::introduce(c, results.iter().map(|it| &it.0).zip(&types));
            excuse(c, results.iter().map(|it| &it.0));
        }
    }
}

pub fn function(c: &mut Checker, id: DefinitionId, function: &Function) {
    c.context.effects = Effects::Functional;
    let lists: Vec<_> = function.parameters.iter().map(Vec::as_slice).collect();
    let ty = parameters(c, id, &function.name, &lists);
    function.pre.iter().for_each(|pre| condition(c, pre));
    function.body.iter().for_each(|body| expect(c, body, &ty));
    c.nested(|c| {
        result(c, &function.heading, &ty);
        function.post.iter().for_each(|post| condition(c, post));
    });
    function.measure.iter().for_each(|it| function_measure(c, id, function, it));
    if function
        .body
        .as_ref()
        .is_none_or(|it| matches!(it.kind, ExprKind::NotYetSpecified | ExprKind::SubclassResponsibility))
    {
        excuse(c, function.parameters.iter().flatten());
    }
}

fn function_measure(c: &mut Checker, id: DefinitionId, function: &Function, e: &Expr) {
    if function.body.is_none() {
        c.error(e.span, "a function without a body cannot have a measure");
    }
    let named = if let ExprKind::Name(name) = &e.kind { names::meanings(c, name) } else { Vec::new() };
    let Some(&Resolution::Callable(first)) = named.first() else {
        let ty = expression(c, e);
        return measure(c, e, &ty);
    };
    let definition = c.spec.definition(id);
    let (lists, _) = c.spec.types.uncurried(&definition.ty, function.parameters.len());
    let is_polymorphic = !c.spec.definition(first).type_parameters.is_empty();
    let variables: Vec<_> = definition.type_parameters.iter().cloned().map(Type::Parameter).collect();
    let ty = references::used(
        c,
        e,
        Use { arguments: lists.first().map(Vec::as_slice), instance: is_polymorphic.then_some(&variables) },
    );
    let (_, result) = c.spec.types.uncurried(&ty, lists.len());
    let wanted = lists.into_iter().rfold(Type::Any, |result, list| Type::function(list, result, false));
    if c.spec.resolution(e) == Some(Resolution::Callable(id)) {
        c.error(e.span, "a function cannot be its own measure");
    } else if !c.spec.types.overlaps(&ty, &wanted) {
        c.error(
            e.span,
            format!("the measure must take the parameters of `{}`, but is {}", function.name.text, c.show(&ty)),
        );
    } else {
        measure(c, e, &result);
    }
}

pub fn measure(c: &mut Checker, e: &Expr, ty: &Type) {
    let types = &c.spec.types;
    let is_number = |ty: &Type| types.as_number(ty).is_some();
    let is_tuple = |ty: &&Type| matches!(ty, Type::Product(parts) if parts.iter().all(is_number));
    if !is_number(ty) && !types.alternatives(ty).iter().any(is_tuple) {
        c.mismatch(e.span, "a measure that is a `nat` or a tuple of them", ty);
    }
}

pub fn operation(c: &mut Checker, id: DefinitionId, operation: &Operation) {
    let (name, modifiers) = (&operation.name, c.spec.definition(id).modifiers);
    let is_constructor = references::is_constructor(c, id);
    c.context.externals = externals(c, &operation.contract);
    let ty = parameters(c, id, name, &[&operation.parameters]);
    let problem = match (modifiers.is_pure, modifiers.is_async) {
        (is_pure, is_async) if is_constructor && (is_pure || is_async || modifiers.is_static) => {
            Some("a constructor cannot be `static`, `pure` or `async`")
        }
        (true, true) => Some("an operation cannot be both `pure` and `async`"),
        (true, _) if ty == Type::Void => Some("a `pure` operation must have a result"),
        (_, true) if ty != Type::Void => Some("an `async` operation cannot have a result"),
        _ => None,
    };
    problem.map(|problem| c.error(name.span, problem));
    c.context.effects = if modifiers.is_pure { Effects::PureOperation } else { Effects::Any };
    c.context.returns = if is_constructor { Returns::Object } else { Returns::Type(ty.clone()) };
    conditions(c, &operation.contract, |c| result(c, &operation.heading, &ty));
    if let Some(e) = c.spec.definition(id).annotations.measure.clone() {
        let ty = assertion(c, |c| expression(c, &e));
        measure(c, &e, &ty);
    }
    if let Some(body) = &operation.body
        && statements::statement(c, body) == Ending::Continues
        && !is_constructor
        && !matches!(ty, Type::Void | Type::Any)
    {
        let error = Diagnostic::error(name.span, format!("`{}` can end without returning a value", name.text));
        c.report(error.help(format!("every path must end in `return`, with a value of type {}", c.show(&ty))));
    }
    if operation
        .body
        .as_ref()
        .is_none_or(|it| matches!(it.kind, StmtKind::NotYetSpecified | StmtKind::SubclassResponsibility))
    {
        excuse(c, &operation.parameters);
    }
}

/// Runs `check` where no effect is allowed.
pub fn assertion<T>(c: &mut Checker, check: impl FnOnce(&mut Checker) -> T) -> T {
    c.nested(|c| {
        c.context.effects = Effects::Functional;
        check(c)
    })
}

/// Gives the variables of `ext`, each with whether it is `wr`.
pub fn externals(c: &mut Checker, contract: &Contract) -> Vec<(DefinitionId, bool)> {
    let mut externals = Vec::new();
    for external in &contract.externals {
        let (variable, ty) = (&external.variable, expression(c, &external.variable));
        match c.spec.resolution(variable) {
            Some(Resolution::Variable(id)) if externals.iter().any(|&(other, _)| other == id) => {
                c.error(variable.span, "`ext` already names this variable");
            }
            Some(Resolution::Variable(id) | Resolution::State(id)) => externals.push((id, external.writes)),
            Some(Resolution::Local(binder)) if c.spec.binder(binder).is_assignable => {}
            Some(_) => _ = c.error(variable.span, "`ext` can name only variables"),
            None => {}
        }
        if let Some(written) = &external.ty
            && let stated = declarations::meaning(c, written)
            && !c.spec.types.overlaps(&stated, &ty)
        {
            c.mismatch(written.span, format_args!("the variable's type, {}", c.show(&ty)), &stated);
        }
    }
    externals
}

/// `result` brings the result into scope.
pub fn conditions(c: &mut Checker, contract: &Contract, result: impl FnOnce(&mut Checker)) {
    assertion(c, |c| {
        contract.pre.iter().chain(contract.errors.iter().map(|case| &case.condition)).for_each(|it| condition(c, it));
        result(c);
        c.context.state = State::CurrentAndOld;
        contract.post.iter().chain(contract.errors.iter().map(|case| &case.result)).for_each(|it| condition(c, it));
    });
}
