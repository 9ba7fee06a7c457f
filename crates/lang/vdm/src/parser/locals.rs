//! `let`, `def` and `cases`, whose bodies are expressions, statements or traces.

use std::sync::Arc;

use super::cursor::{Parsed, Parser};
use super::expressions::{expression, term};
use super::patterns::{self, pattern};
use super::{definitions, types};
use crate::syntax::{
    Alternative, Bind, Cases, Domain, Identifier, Let, LetBe, LocalDefinition, PatternKind, ValueDefinition,
};

type Rule<T> = fn(&mut Parser) -> Parsed<T>;

pub enum Local<Body> {
    Let(Box<Let<Body>>),
    LetBe(Box<LetBe<Body>>),
}

enum Head {
    Definition(LocalDefinition),
    Bind(Bind),
}

/// What follows `let` or `def`.
pub fn local<Body>(p: &mut Parser, is_def: bool, body: Rule<Body>) -> Parsed<Local<Body>> {
    let mut definitions = Vec::new();
    loop {
        p.deepen()?;
        match if is_def { equality(p)? } else { head(p)? } {
            Head::Definition(definition) => definitions.push(definition),
            Head::Bind(_) if !definitions.is_empty() => return p.expected("`=`"),
            Head::Bind(bind) => {
                let condition = p.after("be", |p| p.following("st", expression))?;
                return Ok(Local::LetBe(Box::new(LetBe { bind, condition, body: p.following("in", body)? })));
            }
        }
        if !p.eat(if is_def { ";" } else { "," }) || is_def && p.peek() == "in" {
            return Ok(Local::Let(Box::new(Let { is_def, definitions, body: p.following("in", body)? })));
        }
    }
}

fn equality(p: &mut Parser) -> Parsed<Head> {
    let (pattern, domain) = (pattern(p)?, patterns::domain(p, term)?);
    let value = p.following("=", expression)?;
    Ok(Head::Definition(LocalDefinition::Value(Box::new(ValueDefinition { pattern, domain, value }))))
}

fn head(p: &mut Parser) -> Parsed<Head> {
    let function = |function| Head::Definition(LocalDefinition::Function(Arc::new(function)));
    let is_plain = p.word(0).is_some_and(|word| !word.starts_with("mk_") && !word.starts_with("obj_"));
    if is_plain && matches!(p.fixed(1), "[" | "(") {
        return definitions::function(p).map(function);
    }
    let (start, mut patterns) = (p.span(), p.separated(",", pattern)?);
    let ty = p.after(":", types::ty)?;
    if let ([only], Some(ty), Some(_)) = (patterns.as_slice(), &ty, p.word(0))
        && let PatternKind::Identifier(text) = &only.kind
    {
        let name = Identifier { text: text.clone(), span: only.span };
        return definitions::explicit_function(p, name, Vec::new(), ty.clone()).map(function);
    }
    if patterns.len() == 1 && p.eat("=") {
        let definition =
            ValueDefinition { pattern: patterns.remove(0), domain: ty.map(Domain::Type), value: expression(p)? };
        return Ok(Head::Definition(LocalDefinition::Value(Box::new(definition))));
    }
    match ty {
        Some(ty) => Ok(Head::Bind(Bind { span: p.since(start), patterns, domain: Domain::Type(ty) })),
        None if patterns.len() == 1 && p.peek() != "in" => p.expected("`=`"),
        None => patterns::bind_of(p, start, patterns).map(Head::Bind),
    }
}

/// What follows `cases`.
pub fn cases<Body>(p: &mut Parser, body: Rule<Body>) -> Parsed<Cases<Body>> {
    let mut cases = Cases { subject: expression(p)?, alternatives: Vec::new(), others: None };
    p.expect(":")?;
    loop {
        if p.eat("others") {
            cases.others = Some(p.following("->", body)?);
            return p.expect("end").map(|()| cases);
        }
        cases.alternatives.push(Alternative { patterns: p.separated(",", pattern)?, body: p.following("->", body)? });
        if p.eat("end") {
            return Ok(cases);
        }
        if !p.eat(",") && p.peek() != "others" {
            return p.expected("`,` or `end`");
        }
    }
}
