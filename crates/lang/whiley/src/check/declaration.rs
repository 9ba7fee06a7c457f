//! Declarations: first the interface of each, and later its body.

use verif_source::{Diagnostic, Sources};

use super::context::{Checked, Context, Refusal};
use super::facts::Facts;
use super::statement::Flow;
use super::{condition, expression, written};
use crate::names::{Declared, Namespace};
use crate::syntax::{self, CallableKind, Declaration, DeclarationKind};
use crate::typed::{Body, Callable, CallableId, Constraint, LocalId, Static, StaticId};
use crate::types::{Definition, Signature, Type};

/// Adds the declaration to the program, without its expressions.
pub fn interface(cx: &mut Context, declared: Declared, sources: &Sources) -> Checked<()> {
    let declaration = cx.names.syntax(declared);
    let (name, module, modifiers) = (declaration.name.clone(), declared.module, declaration.modifiers);
    enter(cx, declaration)?;
    match &declaration.kind {
        DeclarationKind::Type { subject, invariant } => {
            let constraint = (!invariant.is_empty()).then(|| fingerprint(cx, subject, invariant, sources));
            let subject = written::variable(cx, subject)?;
            let (template, body) = (cx.template.clone(), cx.program[subject].ty);
            cx.types().definitions[declared.index] = Definition { name: name.text.clone(), template, body, constraint };
            cx.program.constraints.push(Constraint { name, module, subject, clauses: Vec::new() });
        }
        DeclarationKind::Static { ty, .. } => {
            let ty = ty.as_ref().map_or(Ok(Type::VOID), |ty| written::ty(cx, ty))?;
            cx.program.statics.push(Static { name, module, modifiers, ty, value: None });
        }
        DeclarationKind::Callable(callable) => {
            let parameters = written::bound_variables(cx, &callable.parameters)?;
            let results = written::bound_variables(cx, &callable.results)?;
            let types = |locals: &[LocalId]| locals.iter().map(|&local| cx.program[local].ty).collect::<Vec<_>>();
            let (parameter_types, result_types) = (types(&parameters), types(&results));
            let is_predicate = matches!(callable.body, syntax::Body::Clauses(_));
            let result = if is_predicate { Type::BOOL } else { cx.types().tuple(result_types) };
            let is_method = callable.kind == CallableKind::Method;
            cx.program.callables.push(Callable {
                name,
                module,
                modifiers,
                kind: callable.kind,
                template: cx.template.clone(),
                signature: Signature { is_method, parameters: parameter_types.into(), result },
                parameters,
                results,
                requires: Vec::new(),
                ensures: Vec::new(),
                body: Body::Native,
                after_requires: callable.after_requires,
                after_ensures: callable.after_ensures,
            });
        }
    }
    Ok(())
}

/// Equal for constraints that are written alike and mean the same: a declared name means what it does in its module.
fn fingerprint(cx: &Context, subject: &syntax::Variable, clauses: &[syntax::Expr], sources: &Sources) -> String {
    let texts = || clauses.iter().map(|clause| sources.text(clause.span));
    let mut words = texts().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':'));
    let names_declaration =
        words.any(|word| word.contains("::") || cx.names.is_declared(cx.module, word.trim_matches(':')));
    let module = if names_declaration { cx.module.0.to_string() } else { String::new() };
    let subject = subject.name.as_ref().map_or("", |name| name.text.as_str());
    [&module, ":", subject, ":"]
        .into_iter()
        .chain(texts().flat_map(|text| text.split_whitespace().chain([";"])))
        .collect()
}

fn enter(cx: &mut Context, declaration: &Declaration) -> Checked<()> {
    let has_interface = match &declaration.kind {
        DeclarationKind::Static { .. } => false,
        DeclarationKind::Callable(callable) => callable.kind != CallableKind::Variant,
        DeclarationKind::Type { .. } => true,
    };
    cx.exposed = (declaration.modifiers.is_public && has_interface).then_some(declaration.name.span);
    for parameter in &declaration.template {
        if cx.template.contains(&parameter.text) {
            return Err(Diagnostic::error(parameter.span, format!("`{}` is already declared", parameter.text)).into());
        }
        cx.template.push(parameter.text.clone());
    }
    Ok(())
}

/// Refuses a declaration that an earlier one of its name cannot be told from.
pub fn distinct(cx: &mut Context, declared: Declared, namespace: Namespace) -> Checked<()> {
    let own = cx.names.syntax(declared);
    let namesakes = cx.names.own(declared.module, &own.name.text, namespace);
    for &earlier in namesakes.iter().take_while(|other| other.index != declared.index) {
        let other = cx.names.syntax(earlier);
        let signature = |declared: Declared| {
            let Signature { parameters, result, .. } = &cx.program[CallableId(declared.index)].signature;
            (parameters, result)
        };
        let problem = match namespace {
            Namespace::Type | Namespace::Static => "is already declared",
            _ if signature(earlier) == signature(declared) => "is already declared with these types",
            _ if own.modifiers.is_export && other.modifiers.is_export => {
                "is already exported, and exports cannot be overloaded"
            }
            _ => continue,
        };
        let error = Diagnostic::error(own.name.span, format!("`{}` {problem}", own.name.text));
        return Err(error.label(other.name.span, "first declared here").into());
    }
    Ok(())
}

/// Checks the declaration's expressions, and adds them to it.
pub fn body(cx: &mut Context, declared: Declared) -> Checked<()> {
    let declaration = cx.names.syntax(declared);
    enter(cx, declaration)?;
    match &declaration.kind {
        DeclarationKind::Type { subject: written, invariant } => {
            let subject = cx.program.constraints[declared.index].subject;
            cx.bind(subject)?;
            cx.subject = written.name.is_none().then_some(subject);
            cx.program.constraints[declared.index].clauses = condition::clauses(cx, invariant);
        }
        DeclarationKind::Static { ty, value } => {
            let id = StaticId(declared.index);
            let value = match ty {
                Some(_) => expression::check(cx, value, cx.program[id].ty)?,
                None => expression::infer(cx, value)?,
            };
            cx.program.statics[id.0].value = Some(value);
            if ty.is_none() {
                cx.program.statics[id.0].ty = cx.type_of(value);
            }
        }
        DeclarationKind::Callable(written) => callable(cx, CallableId(declared.index), written)?,
    }
    Ok(())
}

fn callable(cx: &mut Context, id: CallableId, written: &syntax::Callable) -> Checked<()> {
    let Callable { name, parameters, results, signature, .. } = cx.program[id].clone();
    parameters.into_iter().try_for_each(|parameter| cx.bind(parameter))?;
    let requires = cx.assuming(Facts::default(), |cx| condition::clauses(cx, &written.requires));
    results.into_iter().try_for_each(|result| cx.bind(result))?;
    let ensures = cx.assuming(Facts::default(), |cx| condition::clauses(cx, &written.ensures));
    if written.kind != CallableKind::Property {
        cx.exposed = None;
    }
    let body = match &written.body {
        syntax::Body::Native => Body::Native,
        syntax::Body::Clauses(clauses) => Body::Clauses(condition::clauses(cx, clauses)),
        syntax::Body::Block(statements) => {
            if written.kind == CallableKind::Property {
                property_statements(statements)?;
            }
            let body = Flow::new(cx, signature.result).sequence(statements);
            if !cx.facts.is_unreachable && signature.result != Type::UNIT {
                let error = Diagnostic::error(name.span, format!("`{}` can end without returning a value", name.text));
                let last = statements.last().map(|last| last.span);
                return Err(last
                    .into_iter()
                    .fold(error, |error, last| error.label(last, "control can pass this"))
                    .into());
            }
            Body::Block(body)
        }
    };
    let callable = &mut cx.program.callables[id.0];
    (callable.requires, callable.ensures, callable.body) = (requires, ensures, body);
    Ok(())
}

/// A property is an expression in all but its layout.
fn property_statements(statements: &[syntax::Statement]) -> Result<(), Refusal> {
    statements.iter().try_for_each(|statement| match &statement.kind {
        syntax::StatementKind::Declare(..) | syntax::StatementKind::Return(_) => Ok(()),
        syntax::StatementKind::If(_, _, otherwise) if otherwise.is_empty() => {
            Err(Diagnostic::error(statement.span, "in a property, every `if` needs an `else`").into())
        }
        syntax::StatementKind::If(_, then, otherwise) => property_statements(then).and(property_statements(otherwise)),
        _ => {
            let error =
                Diagnostic::error(statement.span, "a property can only declare variables, branch with `if` and return");
            Err(error.help("make it a function").into())
        }
    })
}
