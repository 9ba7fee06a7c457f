//! Expressions, by precedence climbing.

use verif_source::{Diagnostic, Span};

use super::{Parsed, Parser, declaration, literal, operator, types};
use crate::lexer::Kind;
use crate::syntax::{Expr, ExprKind, Literal, Name, Quantifier, Range, Type, TypeKind, UnaryOp};

/// Where an expression ends.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// At a line that starts with an operator. A line that ends with one is continued.
    Line,
    /// At a closing token, such as a bracket, so line breaks mean nothing.
    Enclosed,
}

impl Extent {
    fn continues(self, p: &Parser) -> bool {
        self == Extent::Enclosed || p.on_line()
    }
}

pub fn on_line(p: &mut Parser) -> Parsed<Expr> {
    binary(p, operator::LOOSEST, Extent::Line)
}

pub fn enclosed(p: &mut Parser) -> Parsed<Expr> {
    binary(p, operator::LOOSEST, Extent::Enclosed)
}

/// What may be assigned to or called.
pub fn place(p: &mut Parser) -> Parsed<Expr> {
    postfix(p, Extent::Line)
}

/// Any number of conditions, each after `keyword`.
pub fn clauses(p: &mut Parser, keyword: Kind) -> Parsed<Vec<Expr>> {
    let mut clauses = Vec::new();
    while p.eat(keyword) {
        clauses.push(on_line(p)?);
    }
    Ok(clauses)
}

/// Parses `i in a..b`, and brings `i` into scope.
pub fn range(p: &mut Parser) -> Parsed<Range> {
    let variable = p.name()?;
    p.expect(Kind::In, "`in`")?;
    let start = binary(p, operator::ARITHMETIC, Extent::Enclosed)?;
    p.expect(Kind::Range, "`..`")?;
    let end = binary(p, operator::ARITHMETIC, Extent::Enclosed)?;
    p.declare(&variable);
    Ok(Range { variable, start, end })
}

fn binary(p: &mut Parser, loosest: u8, extent: Extent) -> Parsed<Expr> {
    p.nested(|p| {
        let mut left = postfix(p, extent)?;
        let start = left.span;
        while extent.continues(p) {
            let kind = if loosest <= operator::COMPARISON && p.eat(Kind::Is) {
                p.deepen()?;
                ExprKind::Is(Box::new(left), types::parse(p)?)
            } else if let Some((op, tokens)) = operator::peek(p).filter(|&(op, _)| operator::precedence(op) >= loosest)
            {
                let at = (0..tokens).fold(p.token().span, |span, _| span.to(p.bump()));
                p.deepen()?;
                let right = binary(p, operator::right_precedence(op), extent)?;
                operator::check_operand(op, at, &left, p.release)?;
                operator::check_operand(op, at, &right, p.release)?;
                ExprKind::Binary(op, Box::new(left), Box::new(right))
            } else {
                break;
            };
            left = Expr { kind, span: p.since(start) };
        }
        Ok(left)
    })
}

fn postfix(p: &mut Parser, extent: Extent) -> Parsed<Expr> {
    let mut expr = primary(p, extent)?;
    let start = expr.span;
    while has_suffix(p, extent) {
        p.deepen()?;
        let opener = p.token().kind;
        let at = p.bump();
        let kind = match opener {
            Kind::OpenBracket => element(p, Box::new(expr))?,
            Kind::OpenBrace => {
                let field = p.name()?;
                p.bump();
                let value = enclosed(p)?;
                p.expect(Kind::CloseBrace, "`}`")?;
                ExprKind::WithField(Box::new(expr), field, Box::new(value))
            }
            Kind::Dot => ExprKind::Field(Box::new(expr), p.name()?),
            Kind::Arrow => ExprKind::Field(Box::new(dereferenced(expr, 1, start.to(at))), p.name()?),
            _ => call(p, expr, Vec::new())?,
        };
        expr = Expr { kind, span: p.since(start) };
    }
    Ok(expr)
}

fn has_suffix(p: &Parser, extent: Extent) -> bool {
    match p.token().kind {
        Kind::OpenBracket => p.on_line(),
        Kind::OpenBrace => p.on_line() && p.ahead(2).kind == Kind::Becomes,
        Kind::Dot | Kind::Arrow | Kind::OpenParen => extent.continues(p),
        _ => false,
    }
}

fn element(p: &mut Parser, array: Box<Expr>) -> Parsed<ExprKind> {
    let index = Box::new(enclosed(p)?);
    let kind = if p.eat(Kind::Becomes) {
        ExprKind::WithElement(array, index, Box::new(enclosed(p)?))
    } else {
        ExprKind::Index(array, index)
    };
    p.expect(Kind::CloseBracket, "`]`")?;
    Ok(kind)
}

fn call(p: &mut Parser, callee: Expr, template: Vec<Type>) -> Parsed<ExprKind> {
    Ok(ExprKind::Call { callee: Box::new(callee), template, arguments: p.list(Kind::CloseParen, enclosed)? })
}

pub fn dereferenced(reference: Expr, times: usize, span: Span) -> Expr {
    (0..times).fold(reference, |inner, _| Expr { kind: ExprKind::Dereference(Box::new(inner)), span })
}

fn primary(p: &mut Parser, extent: Extent) -> Parsed<Expr> {
    if types::at_lifetime(p) && p.ahead(2).kind == Kind::New {
        p.bump();
        p.bump();
    }
    let (first, start) = (p.token().kind, p.token().span);
    let operand = |p: &mut Parser, loosest| {
        p.bump();
        binary(p, loosest, extent).map(Box::new)
    };
    let kind = match first {
        Kind::Name => named(p)?,
        Kind::Null | Kind::True | Kind::False | Kind::Number | Kind::Character | Kind::String => {
            ExprKind::Literal(constant(p)?)
        }
        Kind::Minus => ExprKind::Unary(UnaryOp::Negate, operand(p, u8::MAX)?),
        Kind::Bang => ExprKind::Unary(UnaryOp::Not, operand(p, operator::COMPARISON)?),
        Kind::Tilde => {
            ExprKind::Unary(UnaryOp::Complement, operand(p, if p.is_2016() { u8::MAX } else { operator::LOOSEST })?)
        }
        Kind::New => ExprKind::New(operand(p, operator::LOOSEST)?),
        Kind::Star | Kind::StarStar => {
            p.bump();
            let reference = p.nested(|p| primary(p, extent))?;
            return Ok(dereferenced(reference, if first == Kind::Star { 1 } else { 2 }, p.since(start)));
        }
        Kind::Bar => {
            p.bump();
            let array = binary(p, operator::SHIFT, Extent::Enclosed)?;
            p.expect(Kind::Bar, "`|`")?;
            ExprKind::Unary(UnaryOp::Length, Box::new(array))
        }
        Kind::Old => {
            p.bump();
            p.expect(Kind::OpenParen, "`(`")?;
            let operand = enclosed(p)?;
            p.expect(Kind::CloseParen, "`)`")?;
            ExprKind::Old(Box::new(operand))
        }
        Kind::OpenParen => parenthesised(p, extent)?,
        Kind::OpenBracket => array(p)?,
        Kind::OpenBrace => record(p)?,
        Kind::Ampersand => p.scoped(function_value)?,
        Kind::All => p.scoped(|p| quantified(p, Quantifier::All))?,
        Kind::Some => p.scoped(|p| quantified(p, Quantifier::Some))?,
        Kind::No if p.is_2016() => p.scoped(|p| quantified(p, Quantifier::No))?,
        Kind::No => {
            return Err(Box::new(Diagnostic::error(start, "`no` is not a quantifier").help("write `!some { … }`")));
        }
        _ => return Err(p.expected("an expression")),
    };
    Ok(Expr { kind, span: p.since(start) })
}

fn constant(p: &mut Parser) -> Parsed<Literal> {
    let kind = p.token().kind;
    let span = p.bump();
    let text = p.text(span);
    match kind {
        Kind::Number => {
            literal::byte_of_2016(text).filter(|_| p.is_2016()).map_or_else(|| literal::number(text, span), Ok)
        }
        Kind::Character => literal::character(text, span),
        Kind::String => literal::string(text, span),
        Kind::Null => Ok(Literal::Null),
        _ => Ok(Literal::Bool(kind == Kind::True)),
    }
}

fn named(p: &mut Parser) -> Parsed<ExprKind> {
    let path = p.path(Kind::PathSeparator)?;
    let is_variable = |p: &Parser| path.module.is_empty() && p.is_variable(&path.name.text);
    if p.at(Kind::OpenBrace) && p.on_line() && p.ahead(2).kind == Kind::Colon {
        // The name before a record is a comment for the reader: `Point{x: 1, y: 2}`.
        return record(p);
    }
    if p.at(Kind::Dot) && p.is_2016() && !is_variable(p) {
        p.note_qualifier(path.name.text.clone());
    }
    if p.at(Kind::Less) && p.on_line() && !is_variable(p) {
        let template = p.attempt(|p| {
            let template = if p.is_2016() {
                types::lifetimes(p).map(|()| Vec::new())
            } else {
                p.bump();
                p.list(Kind::Greater, types::parse)
            };
            template.ok().filter(|_| p.eat(Kind::OpenParen))
        });
        if let Some(template) = template {
            return call(p, Expr { span: path.span, kind: ExprKind::Name(path) }, template);
        }
    }
    Ok(ExprKind::Name(path))
}

fn parenthesised(p: &mut Parser, extent: Extent) -> Parsed<ExprKind> {
    p.bump();
    let cast = p.attempt(|p| {
        let ty = types::can_start(p).then(|| types::parse(p).ok())??;
        (p.eat(Kind::CloseParen) && !mentions_variable(p, &ty) && starts_operand(p, extent)).then_some(ty)
    });
    if let Some(ty) = cast {
        return Ok(ExprKind::Cast(ty, Box::new(binary(p, operator::LOOSEST, extent)?)));
    }
    if p.at(Kind::CloseParen) {
        return Err(p.expected("an expression"));
    }
    let mut members = p.list(Kind::CloseParen, enclosed)?;
    Ok(if members.len() == 1 { ExprKind::Parenthesised(Box::new(members.remove(0))) } else { ExprKind::Tuple(members) })
}

fn mentions_variable(p: &Parser, ty: &Type) -> bool {
    match &ty.kind {
        TypeKind::Named(path, _) => p.is_variable(path.module.first().unwrap_or(&path.name.text)),
        TypeKind::Union(members) | TypeKind::Intersection(members) | TypeKind::Tuple(members) => {
            members.iter().any(|member| mentions_variable(p, member))
        }
        TypeKind::Negation(inner) => mentions_variable(p, inner),
        _ => false,
    }
}

fn starts_operand(p: &Parser, extent: Extent) -> bool {
    use Kind::*;
    let is_atom = matches!(p.token().kind, Name | Number | Character | String | Null | True | False);
    let opens = matches!(p.token().kind, OpenParen | OpenBracket | OpenBrace | Bar | All | Some | Old);
    let is_prefix = matches!(p.token().kind, Minus | Bang | Tilde | Star | StarStar | Ampersand | New);
    extent.continues(p) && (is_atom || opens || is_prefix)
}

fn array(p: &mut Parser) -> Parsed<ExprKind> {
    let open = p.bump();
    if p.eat(Kind::CloseBracket) {
        return Ok(ExprKind::Array(Vec::new()));
    }
    let first = enclosed(p)?;
    let kind = if p.eat(Kind::Semicolon) {
        ExprKind::Repeat(Box::new(first), Box::new(enclosed(p)?))
    } else {
        let mut elements = vec![first];
        while p.eat(Kind::Comma) {
            elements.push(enclosed(p)?);
        }
        ExprKind::Array(elements)
    };
    p.expect(Kind::CloseBracket, "`]`").map_err(|error| error.label(open, "the array starts here"))?;
    Ok(kind)
}

fn record(p: &mut Parser) -> Parsed<ExprKind> {
    p.bump();
    let fields: Vec<(Name, Expr)> = p.list(Kind::CloseBrace, |p| {
        let name = p.name()?;
        p.expect(Kind::Colon, "`:` and the field's value")?;
        Ok((name, enclosed(p)?))
    })?;
    types::distinct_fields(fields.iter().map(|(name, _)| name))?;
    Ok(ExprKind::Record(fields))
}

fn function_value(p: &mut Parser) -> Parsed<ExprKind> {
    p.bump();
    if p.is_2016() && p.eat(Kind::OpenBracket) {
        p.list(Kind::CloseBracket, Parser::segment)?;
    }
    types::lifetimes(p)?;
    if p.eat(Kind::OpenParen) {
        let parameters = p.list(Kind::Arrow, declaration::variable)?;
        let body = enclosed(p)?;
        p.expect(Kind::CloseParen, "`)`")?;
        return Ok(ExprKind::Lambda(parameters, Box::new(body)));
    }
    let path = p.path(p.separator())?;
    let parameters = if p.eat_on_line(Kind::OpenParen) { Some(p.list(Kind::CloseParen, types::parse)?) } else { None };
    Ok(ExprKind::Address(path, parameters))
}

fn quantified(p: &mut Parser, quantifier: Quantifier) -> Parsed<ExprKind> {
    p.bump();
    p.expect(Kind::OpenBrace, "`{`")?;
    let mut ranges = vec![range(p)?];
    while p.eat(Kind::Comma) {
        p.deepen()?;
        ranges.push(range(p)?);
    }
    p.expect(Kind::Bar, "`|` and a condition")?;
    let body = enclosed(p)?;
    p.expect(Kind::CloseBrace, "`}`")?;
    Ok(ExprKind::Quantified(quantifier, ranges, Box::new(body)))
}
