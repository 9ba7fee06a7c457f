//! Names, fields and instantiations: the expressions that can stand for a definition.

use std::sync::Arc;

use verif_source::{Diagnostic, Span};

use super::context::State;
use super::expressions::{expression, record};
use super::warnings::Warning;
use super::{Checker, counted, declarations, names, signatures};
use crate::checked::{DefinitionId, DefinitionKind, ModuleId, Resolution};
use crate::syntax::{Dialect, Expr, ExprKind, ModuleKind, Name, Release};
use crate::types::Type;

/// How a name is used.
#[derive(Clone, Copy, Default)]
pub struct Use<'a> {
    /// The types of what it is applied to, which choose among overloads.
    pub arguments: Option<&'a [Type]>,
    /// The types in brackets after it.
    pub instance: Option<&'a [Type]>,
}

/// Checks an expression that is applied to these arguments, or to none.
pub fn reference(c: &mut Checker, e: &Expr, arguments: Option<&[Type]>) -> Type {
    used(c, e, Use { arguments, instance: None })
}

pub fn used(c: &mut Checker, e: &Expr, usage: Use) -> Type {
    let ty = match &e.kind {
        ExprKind::Name(name) => named(c, e, name, usage),
        ExprKind::Field(whole, name) => field(c, e, whole, name, usage),
        _ if usage.instance.is_some() => c.error(e.span, "only the name of a polymorphic function can take types"),
        ExprKind::Old(name) => old(c, e, name),
        ExprKind::Instantiate(function, types) => {
            let types = declarations::meanings(c, types);
            used(c, function, Use { instance: Some(&types), ..usage })
        }
        _ => return expression(c, e),
    };
    record(c, e, ty)
}

fn named(c: &mut Checker, e: &Expr, name: &Name, usage: Use) -> Type {
    let is_result = name.text == "RESULT" && name.module.is_none();
    let meanings =
        if is_result && c.context.result.is_some() { vec![Resolution::Result] } else { names::meanings(c, name) };
    match meanings[..] {
        [] if is_result => {
            return c
                .error(name.span, "`RESULT` exists only in the postcondition of an explicit definition with a result");
        }
        [] => return names::unknown(c, name, false),
        _ => {}
    }
    let Some(meaning) = choose(c, &meanings, name, usage.arguments) else { return Type::Never };
    c.spec.tables.resolutions[e.id.index()] = Some(meaning);
    if let Resolution::Local(binder) | Resolution::Value(_, binder) = meaning {
        c.unused_binders.remove(&binder);
    }
    if let Some(id) = meaning.definition() {
        if is_only_named(c, meaning, usage) {
            c.used_definitions.insert(id);
            return signatures::type_of(c, meaning);
        }
        names::admit(c, id, name);
        if let Some(problem) = unreachable(c, meaning, id) {
            return c.error(name.span, format!("`{name}` {problem}"));
        }
    }
    instance(c, e, name, meaning, usage)
}

/// A system gives priorities to operations by their names, whoever may call them.
fn is_only_named(c: &Checker, meaning: Resolution, usage: Use) -> bool {
    let is_system = c.spec.module(c.context.module).kind == ModuleKind::System;
    is_system && usage.arguments.is_none() && matches!(meaning, Resolution::Callable(id) if names::is_operation(c, id))
}

/// Why a name that is in scope cannot be used here.
fn unreachable(c: &Checker, meaning: Resolution, id: DefinitionId) -> Option<&'static str> {
    let (definition, context) = (c.spec.definition(id), &c.context);
    let is_variable = matches!(meaning, Resolution::Variable(_) | Resolution::State(_));
    let needs_object = !definition.modifiers.is_static
        && match meaning {
            Resolution::Callable(_) => {
                names::is_operation(c, id) || c.spec.release == Release::Classic && !context.is_script
            }
            _ => is_variable,
        };
    let has_object = context.has_object && c.spec.types.is_subclass(context.module, definition.module);

    if is_variable && context.state == State::Hidden {
        Some("is a variable, which only an operation can use")
    } else if is_variable && !context.externals.is_empty() && !context.externals.iter().any(|it| it.0 == id) {
        Some("is not listed in `ext`")
    } else if needs_object && !has_object {
        Some("is not static, so it needs an object")
    } else {
        None
    }
}

fn old(c: &mut Checker, e: &Expr, name: &Name) -> Type {
    let meanings = names::members(
        c,
        name.module.as_ref().and_then(|it| c.modules.get(it).copied()).unwrap_or(c.context.module),
        &name.text,
    );
    match meanings[..] {
        _ if c.context.state != State::CurrentAndOld => {
            c.error(e.span, format!("`{name}~` can be used only in the postcondition of an operation"))
        }
        [meaning @ (Resolution::Variable(id) | Resolution::State(id))] => {
            names::admit(c, id, name);
            c.spec.tables.resolutions[e.id.index()] = Some(meaning);
            match unreachable(c, meaning, id) {
                Some(problem) => c.error(name.span, format!("`{name}` {problem}")),
                None => signatures::type_of(c, meaning),
            }
        }
        [] if c.locals.get(&name.text).is_none() => names::unknown(c, name, false),
        _ => c.error(e.span, format!("`{name}` is no state variable, so it has no old value")),
    }
}

/// The overload that the arguments call for: the nearest that they certainly fit, else the nearest that they may.
pub fn choose(c: &mut Checker, meanings: &[Resolution], name: &Name, arguments: Option<&[Type]>) -> Option<Resolution> {
    let owner = |meaning: &Resolution| meaning.definition().map(|id| c.spec.definition(id));
    let problem = match (meanings, arguments) {
        ([] | [_], _) => return meanings.first().copied(),
        ([first, second, ..], None) => {
            if is_only_named(c, *first, Use::default())
                || owner(first).map(|it| it.module) != owner(second).map(|it| it.module)
            {
                return Some(*first);
            }
            format!("`{name}` is overloaded, and has no arguments here to say which is meant")
        }
        (_, Some(arguments)) => {
            let (types, parameters) = (&c.spec.types, |it| signatures::type_of(c, it).signature().cloned());
            let takes = |meaning: &&Resolution, fit: &dyn Fn(&Type, &Type) -> bool| {
                parameters(**meaning).is_some_and(|it| {
                    it.parameters.len() == arguments.len()
                        && arguments.iter().zip(&it.parameters).all(|(a, b)| fit(a, b))
                })
            };
            let certain = meanings.iter().find(|it| takes(it, &|a, b| types.is_subtype(a, b)));
            if let Some(found) = certain.or_else(|| meanings.iter().find(|it| takes(it, &|a, b| types.overlaps(a, b))))
            {
                return Some(*found);
            }
            let shown: Vec<_> = arguments.iter().map(|ty| c.show(ty)).collect();
            format!("no `{name}` takes {}", if shown.is_empty() { "no arguments".into() } else { shown.join(" and ") })
        }
    };
    let mut error = Diagnostic::error(name.span, problem);
    error.labels.extend(meanings.iter().filter_map(owner).map(|it| (it.at, format!("this is {}", c.show(&it.ty)))));
    c.report(error);
    None
}

/// The type of a name at this use: with its type parameters replaced, and with the results of its overrides.
fn instance(c: &mut Checker, e: &Expr, name: &Name, meaning: Resolution, usage: Use) -> Type {
    let parameters = meaning.definition().map_or(&[][..], |id| &c.spec.definitions[id.index()].type_parameters);
    let arguments = usage.instance.unwrap_or_default();
    if parameters.len() != arguments.len() {
        let error = |message: String| Diagnostic::error(name.span, message);
        return c.report(match (parameters.len(), arguments.len()) {
            (0, _) => error(format!("`{name}` is not polymorphic, so it takes no types")),
            (_, 0) => error(format!("`{name}` is polymorphic, and needs its types"))
                .help(format!("write them in brackets, as in `{name}[nat]`")),
            (wanted, given) => error(format!("`{name}` takes {}, not {given}", counted(wanted, "type"))),
        });
    }
    let mut ty = signatures::type_of(c, meaning);
    if !arguments.is_empty() {
        ty = ty.substitute(parameters, arguments);
        c.spec.tables.type_arguments.insert(e.id, arguments.to_vec());
    }
    if let (Resolution::Callable(id), None) = (meaning, &name.module)
        && let Type::Function { signature, .. } | Type::Operation(signature) = &mut ty
        && let Some(result) = c.widened_results.get(&id)
    {
        Arc::make_mut(signature).result = result.substitute(parameters, arguments);
    }
    ty
}

/// The type of a field in the records among the alternatives, if one has it.
pub fn record_field(c: &mut Checker, ty: &Type, name: &str, span: Span) -> Option<Type> {
    let (records, types): (Vec<_>, Vec<_>) =
        c.spec.types.field(ty, name).into_iter().map(|it| (it.0, it.2.clone())).unzip();
    records.iter().for_each(|&id| names::open(c, id, span));
    (!records.is_empty()).then(|| Type::union(types))
}

pub fn no_field(c: &mut Checker, ty: &Type, name: &str, span: Span) -> Type {
    let types = &c.spec.types;
    let (records, classes) = (types.records(ty), types.classes(ty));
    let fields = records.iter().flat_map(|&id| types.fields(id)).filter_map(|field| field.name.as_ref());
    let members =
        classes.iter().flat_map(|&it| types.ancestors(it)).flat_map(|it| c.namespaces[it.index()].names.keys());
    let kind = if classes.is_empty() { "field" } else { "member" };
    let mut error = Diagnostic::error(span, format!("{} has no {kind} `{name}`", c.show(ty)));
    error.help = match types.tuple_part(ty, 1) {
        Some(_) => Some("the parts of a tuple are `.#1`, `.#2` and so on".into()),
        None => names::suggestion(c, name, fields.chain(members)),
    };
    if !records.is_empty() && types.alternatives(ty).iter().filter(|&&it| *it != Type::Nil).count() > 1 {
        // VDMJ lets this pass in a union, and published models rely on that. The obligation fails wherever it is reached.
        c.warn(Warning::NoAlternative, span, error.message);
        return Type::Never;
    }
    c.report(error)
}

fn field(c: &mut Checker, e: &Expr, whole: &Expr, name: &Name, usage: Use) -> Type {
    let (ty, errors) = (expression(c, whole), c.errors.len());
    let mut results: Vec<_> = record_field(c, &ty, &name.text, name.span).into_iter().collect();
    let mut members = Vec::new();
    let is_formless = ty != Type::Never && c.spec.types.is_formless(&ty);
    for class in if is_formless && c.spec.dialect != Dialect::Sl {
        c.spec.module_ids().collect()
    } else {
        receivers(c, whole, name)
    } {
        let before = c.errors.len();
        if let Some(meaning) = choose(c, &member(c, class, name), name, usage.arguments) {
            meaning.definition().into_iter().for_each(|id| names::admit(c, id, name));
            let ty = instance(c, e, name, meaning, usage);
            if c.errors.len() == before && (!is_formless || takes_as_many(&ty, usage)) {
                results.push(ty);
                members.push((class, meaning));
            }
        }
        // A value of unknown form may be of any class, so one whose member cannot be meant is no mistake.
        if is_formless {
            c.errors.truncate(before);
        }
    }
    if !members.is_empty() {
        c.spec.tables.members.insert(e.id, members);
    }
    if is_formless || ty == Type::Never {
        results.push(if is_formless { Type::Any } else { Type::Never });
    }
    if results.is_empty() && c.errors.len() == errors {
        no_field(c, &ty, &name.text, name.span)
    } else {
        Type::union(results)
    }
}

fn takes_as_many(ty: &Type, usage: Use) -> bool {
    ty.signature()
        .zip(usage.arguments)
        .is_none_or(|(signature, arguments)| signature.parameters.len() == arguments.len())
}

/// The meanings of a member of an object of `class`. A qualifier must name one of its ancestors.
fn member(c: &Checker, class: ModuleId, name: &Name) -> Vec<Resolution> {
    let owner = name.module.as_ref().map_or(Some(class), |qualifier| c.modules.get(qualifier).copied());
    owner
        .filter(|&owner| c.spec.types.is_subclass(class, owner))
        .map_or(Vec::new(), |it| names::members(c, it, &name.text))
}

/// The classes of a checked expression. If none has the member: those that an earlier test asked about, and which do.
fn receivers(c: &Checker, object: &Expr, name: &Name) -> Vec<ModuleId> {
    let (ty, has_member) = (c.spec.type_of(object), |class: &ModuleId| !member(c, *class, name).is_empty());
    let declared = c.spec.types.classes(ty);
    match c.spec.resolution(object).and_then(|it| c.tested.get(&it)) {
        Some(tested) if !declared.is_empty() && !declared.iter().any(has_member) => {
            c.spec.types.classes(tested).into_iter().filter(has_member).collect()
        }
        _ => declared,
    }
}

/// All that a checked expression can stand for.
pub fn referents(c: &Checker, e: &Expr) -> Vec<Resolution> {
    c.spec.resolution(e).into_iter().chain(c.spec.members(e).iter().map(|member| member.1)).collect()
}

pub fn is_constructor(c: &Checker, id: DefinitionId) -> bool {
    matches!(c.spec.definition(id).kind, DefinitionKind::Constructor(_))
}
