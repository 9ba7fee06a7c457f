//! The traces of combinatorial testing.

use super::cursor::{Parsed, Parser, fail};
use super::expressions::applications;
use super::locals::{self, Local};
use crate::syntax::{ExprKind, Identifier, Trace};

pub fn named(p: &mut Parser) -> Parsed<(Identifier, Trace)> {
    let start = p.span();
    let parts: Vec<_> = p.separated("/", Parser::identifier)?.into_iter().map(|part| part.text).collect();
    let name = Identifier { text: parts.join("/").into(), span: p.since(start) };
    Ok((name, p.following(":", sequence)?))
}

fn sequence(p: &mut Parser) -> Parsed<Trace> {
    let mut steps = vec![choice(p)?];
    while p.peek() == ";" && step_follows(p) {
        steps.push(p.following(";", choice)?);
    }
    Ok(Trace::Sequence(steps))
}

/// A semicolon also parts one named trace from the next.
fn step_follows(p: &Parser) -> bool {
    matches!(p.fixed(1), "let" | "(" | "||") || p.word(1).is_some() && matches!(p.fixed(2), "(" | "." | "[")
}

fn choice(p: &mut Parser) -> Parsed<Trace> {
    p.separated("|", step).map(Trace::Choice)
}

fn step(p: &mut Parser) -> Parsed<Trace> {
    p.nested(|p| match p.after("let", |p| locals::local(p, false, step))? {
        Some(Local::Let(inner)) => Ok(Trace::Let(inner.definitions, Box::new(inner.body))),
        Some(Local::LetBe(inner)) => Ok(Trace::LetBe(inner.bind, inner.condition, Box::new(inner.body))),
        None => repeated(p),
    })
}

fn repeated(p: &mut Parser) -> Parsed<Trace> {
    let core = if p.peek() == "(" {
        p.bracketed(|p| sequence(p).inspect(|_| _ = p.eat(";")))?
    } else if p.eat("||") {
        Trace::Concurrent(p.arguments(choice)?)
    } else {
        let call = applications(p)?;
        if !matches!(call.kind, ExprKind::Apply(..)) {
            return fail(call.span, "a step of a trace must be a call");
        }
        Trace::Call(call)
    };
    let start = p.span();
    let (least, most) = match p.peek() {
        "*" => (0, None),
        "+" => (1, None),
        "?" => (0, Some(1)),
        "{" => {
            let least = p.following("{", Parser::count)?;
            let most = p.after(",", Parser::count)?.unwrap_or(least);
            if p.peek() != "}" {
                return p.expected("`}`");
            }
            (least, Some(most))
        }
        _ => return Ok(core),
    };
    p.advance();
    if most.is_some_and(|most| most < least) {
        return fail(p.since(start), "the least count is above the greatest");
    }
    Ok(Trace::Repeat(Box::new(core), least, most))
}
