//! The bodies of definitions, and the text from the command line.

use std::slice;

use verif_source::Diagnostic;

use super::conformance::{condition, expect, fits, number};
use super::context::{Context, Effects, Returns, State};
use super::expressions::{self, expression};
use super::statements::statement;
use super::{Checker, classes, declarations, functions, locals, names, objects, patterns, references};
use crate::checked::{DefinitionId, DefinitionKind, ModuleId, Resolution};
use crate::parser::Script;
use crate::syntax::{Access, Annotations, Dialect, Expr, Pattern, Release, Thread, Trace, TypeDefinition};
use crate::types::Type;

/// Checks all but the values, whose types the rest depends on.
pub fn bodies(c: &mut Checker) {
    for id in c.spec.definition_ids() {
        c.enter(id);
        c.scoped(|c| definition(c, id));
        c.enter(id);
        annotations(c, &c.spec.definition(id).annotations.clone());
    }
    for module in c.spec.module_ids() {
        c.context = Context::of_module(module);
        annotations(c, &c.spec.module(module).annotations.clone());
    }
}

fn annotations(c: &mut Checker, annotations: &Annotations) {
    for (parameter, types) in &annotations.type_arguments {
        if c.context.definition.is_some() && !c.context.type_parameters.contains(&parameter.text) {
            c.error(parameter.span, format!("the definition has no type parameter `@{}`", parameter.text));
        }
        c.nested(|c| {
            c.context.type_parameters.clear();
            declarations::meanings(c, types)
        });
    }
    expressions::each(c, &annotations.objects);
    let is_operation = c.context.definition.is_some_and(|id| names::is_operation(c, id));
    if let Some(measure) = annotations.measure.as_ref().filter(|_| !is_operation) {
        c.error(measure.span, "it must stand just before an operation");
    }
}

fn definition(c: &mut Checker, id: DefinitionId) {
    let definition = c.spec.definition(id);
    let (kind, ty, at, modifiers) =
        (definition.kind.clone(), definition.ty.clone(), definition.at, definition.modifiers);
    if classes::is_left_to_subclass(definition) && modifiers.access == Access::Private {
        c.error(at, "what is left to a subclass must be `public` or `protected`");
    }
    let is_functional = kind.function().is_some() || kind.type_definition().is_some();
    c.context.state = if is_functional { State::Hidden } else { State::Current };
    c.context.has_object = !modifiers.is_static && (!is_functional || c.spec.release == Release::Classic);
    match kind {
        DefinitionKind::Type(definition) => clauses(c, id, &definition),
        DefinitionKind::State(state, _) => {
            clauses(c, id, &state.record);
            state.init.iter().for_each(|init| clause(c, id, &[&init.pattern], &init.body));
        }
        DefinitionKind::InstanceVariable(variable) => match &variable.initial {
            Some(initial) => expect(c, initial, &ty),
            None if modifiers.is_static => _ = c.error(at, "a static instance variable needs an initial value"),
            None => {}
        },
        DefinitionKind::Function(function) => functions::function(c, id, &function),
        DefinitionKind::Operation(operation) | DefinitionKind::Constructor(operation) => {
            functions::operation(c, id, &operation)
        }
        DefinitionKind::Invariant(invariant) => condition(c, &invariant),
        DefinitionKind::Permission(name, guard) => {
            objects::synchronised(c, slice::from_ref(&name));
            c.context.has_object =
                !c.spec.operations_named(&name).iter().any(|&it| c.spec.definition(it).modifiers.is_static);
            c.context.effects = Effects::Guard;
            condition(c, &guard);
        }
        DefinitionKind::Mutex(names) => objects::synchronised(c, &names),
        DefinitionKind::Thread(it) => thread(c, &it),
        DefinitionKind::Trace(it) => trace(c, &it),
        DefinitionKind::Value(_) | DefinitionKind::StateVariable(..) | DefinitionKind::LocalFunction(_) => {}
    }
}

fn clauses(c: &mut Checker, id: DefinitionId, definition: &TypeDefinition) {
    definition.invariant.iter().for_each(|it| clause(c, id, &[&it.pattern], &it.body));
    definition.equality.iter().chain(&definition.order).for_each(|it| clause(c, id, &[&it.left, &it.right], &it.body));
}

fn clause(c: &mut Checker, id: DefinitionId, parameters: &[&Pattern], body: &Expr) {
    let ty = c.spec.types.underlying(id);
    functions::assertion(c, |c| {
        patterns::introduce(c, parameters.iter().map(|&pattern| (pattern, &ty)));
        condition(c, body);
    });
}

fn thread(c: &mut Checker, thread: &Thread) {
    c.context.returns = Returns::Type(Type::Void);
    match thread {
        Thread::Procedural(body) => _ = statement(c, body),
        Thread::Repeated { timing, operation, .. } => {
            timing.iter().for_each(|e| _ = number(c, e));
            match references::reference(c, operation, Some(&[])) {
                Type::Operation(signature) if signature.parameters.is_empty() && signature.result == Type::Void => {}
                Type::Never => {}
                other => _ = c.mismatch(operation.span, "an operation of type `() ==> ()`", &other),
            }
        }
    }
}

fn trace(c: &mut Checker, it: &Trace) {
    c.scoped(|c| match it {
        Trace::Call(call) => _ = expressions::evaluated(c, call),
        Trace::Let(definitions, body) => {
            locals::definitions(c, definitions);
            trace(c, body);
        }
        Trace::LetBe(bind, filter, body) => {
            expressions::filtered(c, slice::from_ref(bind), filter.as_ref());
            trace(c, body);
        }
        Trace::Sequence(steps) | Trace::Choice(steps) | Trace::Concurrent(steps) => {
            steps.iter().for_each(|step| trace(c, step))
        }
        Trace::Repeat(body, ..) => trace(c, body),
    });
}

pub fn command_line(c: &mut Checker, scope: Option<&str>, script: Option<Script>, settings: Vec<(Expr, Expr)>) {
    c.context = Context { is_script: true, state: State::Current, ..Context::of_module(ModuleId(0)) };
    for (variable, value) in settings {
        let (ty, _) = (expression(c, &variable), expression(c, &value));
        fits(c, &value, &ty);
        match c.spec.resolution(&variable) {
            Some(Resolution::Variable(id)) => c.spec.settings.push((id, value)),
            None if ty == Type::Never => {}
            _ if c.spec.dialect == Dialect::Sl => _ = c.error(variable.span, "only a state variable can be set"),
            _ => _ = c.error(variable.span, "only a static instance variable can be set"),
        }
    }
    if let Some(name) = scope {
        match c.modules.get(name) {
            Some(&module) => c.context.module = module,
            None => _ = c.report(Diagnostic::general(format!("the specification has no module or class `{name}`"))),
        }
    }
    match script {
        Some(Script::Expression(e)) => {
            expression(c, &e);
            c.spec.expression = Some(e);
        }
        Some(Script::Statement(s)) => {
            statement(c, &s);
            c.spec.script = Some(s);
        }
        None => {}
    }
}
