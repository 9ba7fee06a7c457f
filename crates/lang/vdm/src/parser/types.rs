//! Type expressions.

use super::cursor::{Parsed, Parser};
use crate::syntax::{Basic, Dialect, Field, Identifier, Literal, TypeExpr, TypeKind};

pub fn ty(p: &mut Parser) -> Parsed<TypeExpr> {
    p.nested(|p| {
        let start = p.span();
        let left = joined(p, "|", TypeKind::Union, |p| joined(p, "*", TypeKind::Product, prefixed))?;
        let arrow = p.peek();
        if !matches!(arrow, "->" | "+>" | "==>") {
            return Ok(left);
        }
        let result = Box::new(p.following(arrow, ty)?);
        let parameters = match left.kind {
            TypeKind::Void => Vec::new(),
            TypeKind::Product(parts) => parts,
            _ => vec![left],
        };
        let kind = match arrow {
            "==>" => TypeKind::Operation { parameters, result },
            _ => TypeKind::Function { parameters, result, total: arrow == "+>" },
        };
        Ok(p.ty(start, kind))
    })
}

fn joined(
    p: &mut Parser,
    separator: &str,
    join: fn(Vec<TypeExpr>) -> TypeKind,
    part: fn(&mut Parser) -> Parsed<TypeExpr>,
) -> Parsed<TypeExpr> {
    let start = p.span();
    let mut parts = p.separated(separator, part)?;
    Ok(if parts.len() == 1 { parts.remove(0) } else { p.ty(start, join(parts)) })
}

pub fn basic(word: &str) -> Option<Basic> {
    Basic::ALL.into_iter().find(|basic| basic.keyword() == word)
}

fn prefixed(p: &mut Parser) -> Parsed<TypeExpr> {
    let (start, word) = (p.span(), p.peek());
    let operand = |p: &mut Parser| p.nested(prefixed).map(Box::new);
    if p.word(0).is_some() {
        let name = named(p, "")?;
        return Ok(if p.eat("!") { p.ty(start, TypeKind::Maximal(Box::new(name))) } else { name });
    }
    if !starts_type(p) {
        return p.expected("a type");
    }
    if let Some(Literal::Quote(name)) = p.literal() {
        return Ok(p.ty(start, TypeKind::Quote(name)));
    }
    p.advance();
    let kind = match word {
        "set" | "set1" => TypeKind::Set { element: p.following("of", operand)?, non_empty: word == "set1" },
        "seq" | "seq1" => TypeKind::Seq { element: p.following("of", operand)?, non_empty: word == "seq1" },
        "map" | "inmap" => {
            TypeKind::Map { from: Box::new(ty(p)?), to: p.following("to", operand)?, injective: word == "inmap" }
        }
        "compose" => {
            let kind = TypeKind::Record(p.identifier()?, p.following("of", fields)?);
            p.expect("end").map(|()| kind)?
        }
        "(" if p.eat(")") => TypeKind::Void,
        "(" => ty(p).and_then(|inner| p.expect(")").map(|()| TypeKind::Bracket(Box::new(inner))))?,
        "[" => ty(p).and_then(|inner| p.expect("]").map(|()| TypeKind::Optional(Box::new(inner))))?,
        "@" => TypeKind::Parameter(p.identifier()?.text),
        _ => basic(word).map_or(TypeKind::Any, TypeKind::Basic),
    };
    Ok(p.ty(start, kind))
}

/// The type that the rest of the next word names.
pub fn named(p: &mut Parser, prefix: &str) -> Parsed<TypeExpr> {
    let name = p.name_after(prefix)?;
    let span = name.span;
    if name.module.is_none() && p.reader.dialect != Dialect::Sl {
        p.mention(&name.text);
    }
    let basic = basic(&name.text).filter(|_| name.module.is_none());
    Ok(p.ty(span, basic.map_or(TypeKind::Name(name), TypeKind::Basic)))
}

fn starts_type(p: &Parser) -> bool {
    p.word(0).is_some()
        || p.at_quote()
        || basic(p.peek()).is_some()
        || matches!(p.peek(), "set" | "set1" | "seq" | "seq1" | "map" | "inmap" | "compose" | "(" | "[" | "@" | "?")
}

pub fn fields(p: &mut Parser) -> Parsed<Vec<Field>> {
    let mut fields = Vec::new();
    while starts_type(p) && !matches!(p.fixed(1), "=" | "::") {
        let is_named = p.word(0).is_some() && matches!(p.fixed(1), ":" | ":-");
        let name = is_named.then(|| p.identifier()).transpose()?;
        let is_abstracted = is_named && !p.eat(":") && p.eat(":-");
        fields.push(Field { name, ty: ty(p)?, is_abstracted });
    }
    Ok(fields)
}

/// `[@A, @B]`, or nothing.
pub fn parameters(p: &mut Parser) -> Parsed<Vec<Identifier>> {
    Ok(p.after("[", |p| p.until("]", |p| p.following("@", Parser::identifier)))?.unwrap_or_default())
}
