//! The definitions within each section.

use std::sync::Arc;

use verif_source::Diagnostic;

use super::cursor::{Parsed, Parser, fail};
use super::expressions::{self, expression};
use super::patterns::{self, pattern};
use super::statements::{contract, statement};
use super::{traces, types};
use crate::syntax::{
    Access, Domain, Function, Heading, Identifier, InstanceVariable, ItemKind, Modifiers, Operation, Pattern,
    Predicate, Relation, State, Thread, TypeDefinition, TypeExpr, TypeKind, ValueDefinition,
};

pub fn modifiers(p: &mut Parser, section: &str) -> Parsed<Modifiers> {
    let mut modifiers = Modifiers::default();
    let mut seen = Vec::new();
    loop {
        let word = p.peek();
        let kind = if matches!(word, "public" | "protected" | "private") { "access" } else { word };
        match word {
            "pure" | "async" if section != "operations" => {
                return fail(p.span(), format!("only an operation can be `{word}`"));
            }
            _ if seen.contains(&kind) => return fail(p.span(), format!("`{word}` repeats an earlier modifier")),
            "public" => modifiers.access = Access::Public,
            "protected" => modifiers.access = Access::Protected,
            "private" => modifiers.access = Access::Private,
            "static" => modifiers.is_static = true,
            "pure" => modifiers.is_pure = true,
            "async" => modifiers.is_async = true,
            _ => return Ok(modifiers),
        }
        seen.push(kind);
        p.advance();
    }
}

/// One definition of the section that this keyword opens.
pub fn definition(p: &mut Parser, section: &str) -> Parsed<ItemKind> {
    Ok(match section {
        "types" => ItemKind::Type(Arc::new(type_definition(p)?)),
        "state" => ItemKind::State(Arc::new(state(p)?)),
        "values" => {
            let (pattern, domain) = (pattern(p)?, p.after(":", types::ty)?.map(Domain::Type));
            ItemKind::Value(Arc::new(ValueDefinition { pattern, domain, value: p.following("=", expression)? }))
        }
        "functions" => ItemKind::Function(Arc::new(function(p)?)),
        "operations" => ItemKind::Operation(Arc::new(operation(p)?)),
        "instance" if p.eat("inv") => ItemKind::Invariant(Arc::new(expression(p)?)),
        "instance" => {
            let (name, ty) = (p.new_name()?, p.following(":", types::ty)?);
            ItemKind::Variable(Arc::new(InstanceVariable { name, ty, initial: p.after(":=", expression)? }))
        }
        "sync" if p.eat("per") => ItemKind::Permission(p.name()?, Arc::new(p.following("=>", expression)?)),
        "sync" if p.eat("mutex") => ItemKind::Mutex(
            p.bracketed(|p| if p.eat("all") { Ok(Vec::new()) } else { p.separated(",", Parser::name) })?,
        ),
        "sync" => return p.expected("`per` or `mutex`"),
        "thread" => ItemKind::Thread(Arc::new(thread(p)?)),
        _ => traces::named(p).map(|(name, trace)| ItemKind::Trace(name, Arc::new(trace)))?,
    })
}

pub fn type_definition(p: &mut Parser) -> Parsed<TypeDefinition> {
    let name = p.identifier()?;
    let ty = match p.peek() {
        "=" => p.following("=", types::ty)?,
        "::" => p.following("::", |p| record(p, &name))?,
        _ => return p.expected("`=` or `::`"),
    };
    clauses(p, name, ty)
}

fn record(p: &mut Parser, name: &Identifier) -> Parsed<TypeExpr> {
    let fields = types::fields(p)?;
    Ok(p.ty(name.span, TypeKind::Record(name.clone(), fields)))
}

fn clauses(p: &mut Parser, name: Identifier, ty: TypeExpr) -> Parsed<TypeDefinition> {
    let mut definition = TypeDefinition { name, ty, invariant: None, equality: None, order: None };
    while let word @ ("inv" | "eq" | "ord") = p.peek() {
        let span = p.advance();
        let is_repeated = match word {
            "inv" => definition.invariant.replace(predicate(p)?).is_some(),
            "eq" => definition.equality.replace(relation(p, "=")?).is_some(),
            _ => definition.order.replace(relation(p, "<")?).is_some(),
        };
        if is_repeated {
            return fail(span, format!("`{}` already has an `{word}` clause", definition.name.text));
        }
    }
    Ok(definition)
}

fn predicate(p: &mut Parser) -> Parsed<Predicate> {
    Ok(Predicate { pattern: pattern(p)?, body: p.following("==", expression)? })
}

fn relation(p: &mut Parser, operator: &str) -> Parsed<Relation> {
    Ok(Relation { left: pattern(p)?, right: p.following(operator, pattern)?, body: p.following("==", expression)? })
}

fn state(p: &mut Parser) -> Parsed<State> {
    let name = p.identifier()?;
    let ty = p.following("of", |p| record(p, &name))?;
    let record = Arc::new(clauses(p, name, ty)?);
    let init = p.after("init", predicate)?;
    p.expect("end").map(|()| State { record, init })
}

/// `(a, b : A, c : C) r : R`
fn implicit_heading(p: &mut Parser) -> Parsed<(Vec<Pattern>, Heading)> {
    let (mut patterns, mut parameters) = (Vec::new(), Vec::new());
    for (group, ty) in p.arguments(|p| Ok((p.separated(",", pattern)?, p.following(":", types::ty)?)))? {
        parameters.extend(std::iter::repeat_n(ty, group.len()));
        patterns.extend(group);
    }
    let result = |p: &mut Parser| Ok((patterns::variable(p)?, p.following(":", types::ty)?));
    let results = if p.word(0).is_some() { p.separated(",", result)? } else { Vec::new() };
    Ok((patterns, Heading::Implicit { parameters, results }))
}

fn repeated_name(p: &mut Parser, name: &Identifier) -> Parsed<()> {
    if p.word(0) != Some(&name.text) {
        let error: Box<Diagnostic> = p.expected::<()>(&format!("`{}` and its parameters", name.text)).unwrap_err();
        return Err(Box::new(error.label(name.span, "its signature is here")));
    }
    p.advance();
    Ok(())
}

pub fn function(p: &mut Parser) -> Parsed<Function> {
    let (name, type_parameters) = (p.new_name()?, types::parameters(p)?);
    if let Some(ty) = p.after(":", types::ty)? {
        return explicit_function(p, name, type_parameters, ty);
    }
    if p.peek() != "(" {
        return p.expected("`:` or `(`");
    }
    let (patterns, heading) = implicit_heading(p)?;
    if matches!(&heading, Heading::Implicit { results, .. } if results.is_empty()) {
        return p.expected("the result's name and type");
    }
    function_body(p, name, type_parameters, heading, vec![patterns])
}

/// What follows the signature.
pub fn explicit_function(
    p: &mut Parser,
    name: Identifier,
    variables: Vec<Identifier>,
    ty: TypeExpr,
) -> Parsed<Function> {
    if !matches!(ty.kind, TypeKind::Function { .. }) {
        return fail(ty.span, "a function's type needs `->` or `+>`");
    }
    repeated_name(p, &name)?;
    let mut parameters = vec![p.arguments(pattern)?];
    while p.peek() == "(" {
        parameters.push(p.arguments(pattern)?);
    }
    if p.peek() != "==" {
        return p.expected("`==`");
    }
    function_body(p, name, variables, Heading::Explicit(ty), parameters)
}

fn function_body(
    p: &mut Parser,
    name: Identifier,
    type_parameters: Vec<Identifier>,
    heading: Heading,
    parameters: Vec<Vec<Pattern>>,
) -> Parsed<Function> {
    let (body, pre, post) = (p.after("==", expression)?, p.after("pre", expression)?, p.after("post", expression)?);
    if body.is_none() && post.is_none() {
        return p.expected("`==` or `post`");
    }
    let measure = p.after("measure", expression)?;
    Ok(Function { span: p.since(name.span), name, type_parameters, heading, parameters, body, pre, post, measure })
}

fn operation(p: &mut Parser) -> Parsed<Operation> {
    let name = p.new_name()?;
    let (parameters, heading, body) = match p.after(":", types::ty)? {
        Some(ty) if !matches!(ty.kind, TypeKind::Operation { .. }) => {
            return fail(ty.span, "an operation's type needs `==>`");
        }
        Some(ty) => {
            repeated_name(p, &name)?;
            (p.arguments(pattern)?, Heading::Explicit(ty), Some(p.following("==", statement)?))
        }
        None if p.peek() != "(" => return p.expected("`:` or `(`"),
        None => {
            let (parameters, heading) = implicit_heading(p)?;
            (parameters, heading, p.after("==", statement)?)
        }
    };
    let contract = contract(p)?;
    if body.is_none() && contract.post.is_none() {
        return p.expected("`==` or `post`");
    }
    Ok(Operation { name, heading, parameters, body, contract })
}

fn thread(p: &mut Parser) -> Parsed<Thread> {
    let is_sporadic = p.eat("sporadic");
    if !is_sporadic && !p.eat("periodic") {
        return statement(p).map(Thread::Procedural);
    }
    let (start, timing) = (p.span(), p.arguments(expression)?);
    match (is_sporadic, timing.len()) {
        (true, 3) | (false, 4) => {}
        (true, _) => return fail(p.since(start), "`sporadic` takes a least delay, a greatest delay and an offset"),
        (false, _) => return fail(p.since(start), "`periodic` takes a period, a jitter, a delay and an offset"),
    }
    Ok(Thread::Repeated { is_sporadic, timing, operation: Box::new(p.bracketed(expressions::name)?) })
}
