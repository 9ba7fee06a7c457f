//! Patterns and binds.

use verif_source::Span;

use super::cursor::{Parsed, Parser, fail};
use super::expressions::{self, expression};
use super::types;
use crate::syntax::{Bind, Dialect, Domain, Pattern, PatternBind, PatternKind};

pub fn pattern(p: &mut Parser) -> Parsed<Pattern> {
    p.nested(|p| {
        let start = p.span();
        let mut left = simple(p)?;
        loop {
            let join = match p.peek() {
                "union" => PatternKind::Union,
                "^" => PatternKind::Concatenation,
                "munion" => PatternKind::MapUnion,
                _ => return Ok(left),
            };
            p.advance();
            p.deepen()?;
            let right = simple(p)?;
            left = p.pattern(start, join(Box::new(left), Box::new(right)));
        }
    })
}

/// A pattern that is just an identifier.
pub fn variable(p: &mut Parser) -> Parsed<Pattern> {
    let name = p.identifier()?;
    Ok(p.pattern(name.span, PatternKind::Identifier(name.text)))
}

fn simple(p: &mut Parser) -> Parsed<Pattern> {
    if let Some(name) = p.contextual_name() {
        return Ok(p.pattern(name.span, PatternKind::Identifier(name.text)));
    }
    let start = p.span();
    let kind = match p.word(0) {
        Some("mk_") => {
            p.advance();
            let parts = p.arguments(pattern)?;
            if parts.len() < 2 {
                return fail(p.since(start), "a tuple has at least two parts");
            }
            PatternKind::Tuple(parts)
        }
        Some(word) if word.starts_with("mk_") => PatternKind::Record(types::named(p, "mk_")?, p.arguments(pattern)?),
        Some(word) if word.starts_with("obj_") && p.fixed(1) == "(" && p.reader.dialect != Dialect::Sl => {
            p.needs_vdm10(start, "object patterns")?;
            let field = |p: &mut Parser| Ok((expressions::name(p)?, p.following("|->", pattern)?));
            PatternKind::Object(types::named(p, "obj_")?, p.arguments(field)?)
        }
        Some(_) => return variable(p),
        None if p.eat("-") => PatternKind::Ignore,
        None if p.peek() == "(" => PatternKind::Value(Box::new(p.bracketed(expression)?)),
        None if p.eat("[") => PatternKind::Seq(p.until("]", pattern)?),
        None if p.eat("{") => braces(p)?,
        None => match p.literal() {
            Some(literal) => PatternKind::Literal(literal),
            None => return p.expected("a pattern"),
        },
    };
    Ok(p.pattern(start, kind))
}

fn braces(p: &mut Parser) -> Parsed<PatternKind> {
    if p.eat_pair("|->", "}") {
        return Ok(PatternKind::Map(Vec::new()));
    }
    let start = p.span();
    let entries = p.until("}", |p| Ok((pattern(p)?, p.after("|->", pattern)?)))?;
    if entries.iter().all(|entry| entry.1.is_none()) {
        return Ok(PatternKind::Set(entries.into_iter().map(|entry| entry.0).collect()));
    }
    match entries.into_iter().map(|(key, value)| Some((key, value?))).collect() {
        Some(maplets) => Ok(PatternKind::Map(maplets)),
        None => fail(p.since(start), "every part of a map pattern needs a `|->`"),
    }
}

/// `in set s`, `in seq s` or `: T`, if one comes next.
pub fn domain(p: &mut Parser, collection: fn(&mut Parser) -> Parsed<crate::syntax::Expr>) -> Parsed<Option<Domain>> {
    let start = p.span();
    if p.eat_pair("in", "set") {
        Ok(Some(Domain::Set(Box::new(collection(p)?))))
    } else if p.eat_pair("in", "seq") {
        p.needs_vdm10(p.since(start), "`in seq`")?;
        Ok(Some(Domain::Seq(Box::new(collection(p)?))))
    } else {
        p.after(":", |p| types::ty(p).map(Domain::Type))
    }
}

/// The rest of a bind, after its patterns.
pub fn bind_of(p: &mut Parser, start: Span, patterns: Vec<Pattern>) -> Parsed<Bind> {
    let Some(domain) = domain(p, expression)? else { return p.expected("`in set`, `in seq` or `:`") };
    Ok(Bind { span: p.since(start), patterns, domain })
}

pub fn single_bind(p: &mut Parser) -> Parsed<Bind> {
    let (start, pattern) = (p.span(), pattern(p)?);
    bind_of(p, start, vec![pattern])
}

pub fn binds(p: &mut Parser) -> Parsed<Vec<Bind>> {
    p.separated(",", |p| {
        let (start, patterns) = (p.span(), p.separated(",", pattern)?);
        bind_of(p, start, patterns)
    })
}

pub fn type_bind(p: &mut Parser) -> Parsed<Bind> {
    let (start, patterns) = (p.span(), vec![pattern(p)?]);
    let domain = Domain::Type(p.following(":", types::ty)?);
    Ok(Bind { span: p.since(start), patterns, domain })
}

pub fn pattern_bind(p: &mut Parser) -> Parsed<PatternBind> {
    Ok(PatternBind { pattern: pattern(p)?, domain: domain(p, expression)? })
}
