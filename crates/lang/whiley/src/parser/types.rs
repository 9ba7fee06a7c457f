//! Types.

use verif_source::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::lexer::Kind;
use crate::syntax::{Name, Type, TypeKind};

pub fn can_start(p: &Parser) -> bool {
    use Kind::{Ampersand, And, Bang, Bool, Byte, Function, Int, Method, Name, Null, OpenBrace, OpenParen};
    matches!(
        p.token().kind,
        Null | Bool | Byte | Int | Name | OpenParen | OpenBrace | Ampersand | And | Function | Method
    ) || (p.at(Bang) && p.is_2016())
}

pub fn parse(p: &mut Parser) -> Parsed<Type> {
    p.nested(|p| joined(p, Kind::Bar, TypeKind::Union, intersection))
}

fn intersection(p: &mut Parser) -> Parsed<Type> {
    if p.is_2016() { joined(p, Kind::Ampersand, TypeKind::Intersection, array) } else { array(p) }
}

fn joined(
    p: &mut Parser,
    operator: Kind,
    kind: fn(Vec<Type>) -> TypeKind,
    member: fn(&mut Parser) -> Parsed<Type>,
) -> Parsed<Type> {
    // A line may start with `|` to continue a union, but one that starts with `&` declares a reference.
    let continues = |p: &Parser| p.at(operator) && (operator == Kind::Bar || p.on_line());
    let first = member(p)?;
    if !continues(p) {
        return Ok(first);
    }
    let start = first.span;
    let mut members = vec![first];
    while continues(p) {
        p.bump();
        members.push(p.nested(member)?);
    }
    Ok(Type { kind: kind(members), span: p.since(start) })
}

fn array(p: &mut Parser) -> Parsed<Type> {
    let mut ty = primary(p)?;
    while p.at(Kind::OpenBracket) && p.ahead(1).kind == Kind::CloseBracket {
        p.deepen()?;
        p.bump();
        ty = Type { span: ty.span.to(p.bump()), kind: TypeKind::Array(Box::new(ty)) };
    }
    Ok(ty)
}

fn primary(p: &mut Parser) -> Parsed<Type> {
    let start = p.token().span;
    if !can_start(p) {
        return Err(p.expected("a type"));
    }
    let kind = if p.is_2016() && p.eat_word("any") {
        TypeKind::Any
    } else if p.is_2016() && p.eat_word("void") {
        TypeKind::Void
    } else if p.at(Kind::Name) {
        let path = p.path(p.separator())?;
        TypeKind::Named(path, if p.eat_on_line(Kind::Less) { p.list(Kind::Greater, parse)? } else { Vec::new() })
    } else {
        let first = p.token().kind;
        p.bump();
        match first {
            Kind::Null => TypeKind::Null,
            Kind::Bool => TypeKind::Bool,
            Kind::Byte => TypeKind::Byte,
            Kind::Int => TypeKind::Int,
            Kind::Bang => TypeKind::Negation(Box::new(p.nested(array)?)),
            Kind::Ampersand => reference(p)?,
            Kind::And => TypeKind::Reference(Box::new(Type { kind: reference(p)?, span: p.since(start) })),
            Kind::OpenBrace => record(p)?,
            Kind::OpenParen => parenthesised(p)?,
            _ => signature(p, first == Kind::Method)?,
        }
    };
    Ok(Type { kind, span: p.since(start) })
}

fn parenthesised(p: &mut Parser) -> Parsed<TypeKind> {
    if p.at(Kind::CloseParen) && !p.is_2016() {
        return Err(p.expected("a type"));
    }
    let mut members = p.list(Kind::CloseParen, parse)?;
    Ok(if members.len() == 1 { members.remove(0).kind } else { TypeKind::Tuple(members) })
}

fn reference(p: &mut Parser) -> Parsed<TypeKind> {
    // In `x is &T:` the colon ends the line, and `T` is no lifetime.
    if at_lifetime(p) && p.ahead(2).indent.is_none() {
        p.bump();
        p.bump();
    }
    Ok(TypeKind::Reference(Box::new(p.nested(array)?)))
}

/// Whether `l:`, `this:` or `*:` comes next. The lifetimes of 2016 never change what a run does, so they are dropped.
pub fn at_lifetime(p: &Parser) -> bool {
    p.is_2016() && matches!(p.token().kind, Kind::Name | Kind::This | Kind::Star) && p.ahead(1).kind == Kind::Colon
}

/// Skips a list of lifetimes, such as `<a, b>`.
pub fn lifetimes(p: &mut Parser) -> Parsed<()> {
    if p.is_2016() && p.eat(Kind::Less) {
        p.list(Kind::Greater, |p| if p.eat(Kind::Star) { Ok(()) } else { p.segment().map(drop) })?;
    }
    Ok(())
}

fn record(p: &mut Parser) -> Parsed<TypeKind> {
    let mut fields = vec![with_name(p)?];
    let mut open = false;
    while !open && p.eat(Kind::Comma) {
        open = p.eat(Kind::Ellipsis);
        if !open {
            fields.push(with_name(p)?);
        }
    }
    p.expect(Kind::CloseBrace, if open { "`}`" } else { "`,` or `}`" })?;
    distinct_fields(fields.iter().map(|(name, _)| name))?;
    Ok(TypeKind::Record { fields, open })
}

pub fn distinct_fields<'a>(names: impl Iterator<Item = &'a Name>) -> Parsed<()> {
    let mut names: Vec<(&str, Span)> = names.map(|name| (name.text.as_str(), name.span)).collect();
    names.sort_unstable();
    match names.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(&[(name, first), (_, second)]) => Err(Box::new(
            Diagnostic::error(second, format!("the field `{name}` is given twice")).label(first, "first given here"),
        )),
        _ => Ok(()),
    }
}

fn signature(p: &mut Parser, is_method: bool) -> Parsed<TypeKind> {
    lifetimes(p)?;
    p.expect(Kind::OpenParen, "`(`")?;
    let parameters = p.list(Kind::CloseParen, parse)?;
    if !is_method && !p.at(Kind::Arrow) {
        return Err(p.expected("`->` and the function's result type"));
    }
    let result = if p.eat(Kind::Arrow) { Some(Box::new(parse(p)?)) } else { None };
    Ok(TypeKind::Callable { is_method, parameters, result: result.filter(|ty| !matches!(ty.kind, TypeKind::Void)) })
}

/// `int x`, or a callable type with the name inside it: `function f(int) -> int`.
pub fn with_name(p: &mut Parser) -> Parsed<(Name, Type)> {
    if matches!(p.token().kind, Kind::Function | Kind::Method) && p.ahead(1).kind == Kind::Name {
        let is_method = p.at(Kind::Method);
        let start = p.bump();
        let name = p.name()?;
        let kind = p.nested(|p| signature(p, is_method))?;
        return Ok((name, Type { kind, span: p.since(start) }));
    }
    let ty = parse(p)?;
    Ok((p.name()?, ty))
}
