//! Expressions, by precedence climbing.

use super::annotations::{self, Place};
use super::cursor::{Parsed, Parser, fail};
use super::locals::{self, Local};
use super::{patterns, types};
use crate::lexer::Kind;
use crate::syntax::{Binary, Counter, Dialect, Expr, ExprKind, Identifier, Name, Quantifier, Unary};

pub fn expression(p: &mut Parser) -> Parsed<Expr> {
    operators(p, 0)
}

/// An expression that stops before `=` and the other relations.
pub fn term(p: &mut Parser) -> Parsed<Expr> {
    operators(p, Binary::Add.level())
}

fn boxed(p: &mut Parser) -> Parsed<Box<Expr>> {
    expression(p).map(Box::new)
}

pub fn starts_expression(p: &Parser) -> bool {
    match p.ahead(0).kind {
        Kind::Fixed(word) => Unary::from_text(word).is_some() || OPENINGS.contains(&word),
        kind => kind != Kind::End,
    }
}

const OPENINGS: &[&str] = &[
    "(",
    "[",
    "{",
    "true",
    "false",
    "nil",
    "if",
    "cases",
    "let",
    "def",
    "forall",
    "exists",
    "exists1",
    "iota",
    "lambda",
    "mu",
    "undefined",
    "self",
    "new",
    "isofclass",
    "isofbaseclass",
    "sameclass",
    "samebaseclass",
    "threadid",
    "time",
    "#act",
    "#fin",
    "#active",
    "#req",
    "#waiting",
];

/// The operator that comes next, and how many tokens it has.
fn binary(p: &Parser) -> Option<(Binary, usize)> {
    match p.peek() {
        "in" => (p.fixed(1) == "set").then_some((Binary::InSet, 2)),
        "not" => (p.fixed(1) == "in" && p.fixed(2) == "set").then_some((Binary::NotInSet, 3)),
        word => Binary::from_text(word).map(|operator| (operator, 1)),
    }
}

fn operators(p: &mut Parser, least: u8) -> Parsed<Expr> {
    p.nested(|p| {
        let (start, annotated) = (p.span(), annotations::before(p, Place::Other));
        let mut left = match Unary::from_text(p.peek()) {
            Some(operator) => {
                if operator == Unary::Reverse {
                    p.needs_vdm10(start, "`reverse` outside a `for`")?;
                }
                p.advance();
                let operand = operators(p, operator.level().max(least.min(Unary::Minus.level())))?;
                p.expr(start, start, ExprKind::Unary(operator, Box::new(operand)))
            }
            None => applications(p)?,
        };
        if let Some(annotated) = annotated {
            annotated.cover(p, left.span);
        }
        while let Some((operator, length)) = binary(p).filter(|(operator, _)| operator.level() >= least) {
            let first = p.span();
            p.position += length;
            let at = p.since(first);
            p.deepen()?;
            let groups_right = operator.groups_right() || operator.level() == Binary::Equal.level();
            let right = operators(p, operator.level() + u8::from(!groups_right))?;
            left = p.expr(start, at, ExprKind::Binary(operator, Box::new(left), Box::new(right)));
        }
        Ok(left)
    })
}

/// A primary expression with its applications, selections and instantiations.
pub fn applications(p: &mut Parser) -> Parsed<Expr> {
    let start = p.span();
    let mut result = primary(p)?;
    while let opening @ ("(" | "." | ".#" | "[") = p.peek() {
        p.advance();
        p.deepen()?;
        let (at, operand) = (result.at, Box::new(result));
        let kind = match opening {
            "." => ExprKind::Field(operand, p.name()?),
            ".#" => ExprKind::Select(operand, p.count()?),
            "[" => ExprKind::Instantiate(operand, p.until("]", types::ty)?),
            _ if p.eat(")") => ExprKind::Apply(operand, Vec::new()),
            _ => {
                let first = expression(p)?;
                match range_end(p, ")")? {
                    Some(last) => ExprKind::Subsequence(operand, Box::new(first), last),
                    None => ExprKind::Apply(operand, rest_of_list(p, first, ")", expression)?),
                }
            }
        };
        result = p.expr(start, at, kind);
    }
    Ok(result)
}

/// `, ..., last` and the closing bracket.
fn range_end(p: &mut Parser, close: &str) -> Parsed<Option<Box<Expr>>> {
    if !p.eat_pair(",", "...") {
        return Ok(None);
    }
    let last = p.following(",", boxed)?;
    p.expect(close).map(|()| Some(last))
}

fn rest_of_list<T>(p: &mut Parser, first: T, close: &str, item: fn(&mut Parser) -> Parsed<T>) -> Parsed<Vec<T>> {
    let mut items = vec![first];
    while p.eat(",") {
        items.push(item(p)?);
    }
    if p.eat(close) { Ok(items) } else { p.expected(&format!("`,` or `{close}`")) }
}

pub fn name(p: &mut Parser) -> Parsed<Expr> {
    let name = p.name()?;
    Ok(p.expr(name.span, name.span, ExprKind::Name(name)))
}

fn primary(p: &mut Parser) -> Parsed<Expr> {
    if let Some(Identifier { text, span }) = p.contextual_name() {
        return Ok(p.expr(span, span, ExprKind::Name(Name { module: None, text, span })));
    }
    let start = p.span();
    let kind = match (p.word(0), p.peek()) {
        (Some(word), _) => worded(p, word)?,
        (_, "(") => return p.bracketed(expression),
        (_, "is") if is_left_to_subclass(p)? => ExprKind::SubclassResponsibility,
        (_, "is") => ExprKind::NotYetSpecified,
        _ => match p.literal() {
            Some(literal) => ExprKind::Literal(literal),
            None => keyworded(p)?,
        },
    };
    Ok(p.expr(start, start, kind))
}

/// Reads `is subclass responsibility` or `is not yet specified`.
pub fn is_left_to_subclass(p: &mut Parser) -> Parsed<bool> {
    p.expect("is")?;
    if p.eat("subclass") {
        return p.expect_word("responsibility").map(|()| true);
    }
    if !p.eat("not") {
        let other = if p.reader.dialect == Dialect::Sl { "" } else { " or `subclass responsibility`" };
        return p.expected(&format!("`not yet specified`{other}"));
    }
    p.expect_word("yet")?;
    p.expect_word("specified").map(|()| false)
}

fn worded(p: &mut Parser, word: &str) -> Parsed<ExprKind> {
    let (start, is_applied) = (p.span(), p.fixed(1) == "(");
    if matches!(word, "mk_" | "mk_token" | "is_" | "narrow_" | "pre_") {
        p.advance();
    }
    let typed = |p: &mut Parser| p.bracketed(|p| Ok((boxed(p)?, p.following(",", types::ty)?)));
    Ok(match word {
        "mk_" => {
            let parts = p.arguments(expression)?;
            if parts.len() < 2 {
                return fail(p.since(start), "a tuple has at least two parts");
            }
            ExprKind::Tuple(parts)
        }
        "mk_token" => ExprKind::Token(p.bracketed(boxed)?),
        "is_" => typed(p).map(|(operand, ty)| ExprKind::Is(operand, ty))?,
        "narrow_" => {
            p.needs_vdm10(start, "`narrow_`")?;
            typed(p).map(|(operand, ty)| ExprKind::Narrow(operand, ty))?
        }
        "pre_" => {
            let function = p.following("(", expression)?;
            let mut arguments = rest_of_list(p, function, ")", expression)?;
            ExprKind::Precondition(Box::new(arguments.remove(0)), arguments)
        }
        _ if word.starts_with("mk_") => {
            let (tag, is_maximal) = (types::named(p, "mk_")?, p.eat("!"));
            if is_maximal {
                p.needs_vdm10(p.since(start), "maximal records")?;
            }
            ExprKind::Record { tag, is_maximal, fields: p.arguments(expression)? }
        }
        _ if word.starts_with("is_") && is_applied => {
            let ty = types::named(p, "is_")?;
            ExprKind::Is(p.bracketed(boxed)?, ty)
        }
        _ => {
            let name = p.name()?;
            if p.eat("~") { ExprKind::Old(name) } else { ExprKind::Name(name) }
        }
    })
}

fn keyworded(p: &mut Parser) -> Parsed<ExprKind> {
    let word = p.peek();
    if !OPENINGS.contains(&word) {
        return p.expected("an expression");
    }
    p.advance();
    let history = |p: &mut Parser, counter| {
        Ok::<_, Box<_>>(ExprKind::History(counter, p.bracketed(|p| p.separated(",", Parser::name))?))
    };
    let of_class = |p: &mut Parser| p.bracketed(|p| Ok((types::named(p, "")?, p.following(",", boxed)?)));
    let two = |p: &mut Parser| p.bracketed(|p| Ok((boxed(p)?, p.following(",", boxed)?)));
    Ok(match word {
        "[" => sequence(p)?,
        "{" => braces(p)?,
        "if" => conditional(p)?,
        "cases" => ExprKind::Cases(Box::new(locals::cases(p, expression)?)),
        "let" | "def" => match locals::local(p, word == "def", expression)? {
            Local::Let(inner) => ExprKind::Let(inner),
            Local::LetBe(inner) => ExprKind::LetBe(inner),
        },
        "forall" => ExprKind::Quantified(Quantifier::Forall, patterns::binds(p)?, p.following("&", boxed)?),
        "exists" => ExprKind::Quantified(Quantifier::Exists, patterns::binds(p)?, p.following("&", boxed)?),
        "exists1" => {
            ExprKind::Quantified(Quantifier::ExistsUnique, vec![patterns::single_bind(p)?], p.following("&", boxed)?)
        }
        "iota" => ExprKind::Iota(Box::new(patterns::single_bind(p)?), p.following("&", boxed)?),
        "lambda" => ExprKind::Lambda(p.separated(",", patterns::type_bind)?, p.following("&", boxed)?),
        "mu" => p.bracketed(|p| {
            let record = boxed(p)?;
            p.expect(",")?;
            Ok(ExprKind::Mu(record, p.separated(",", |p| Ok((p.identifier()?, p.following("|->", expression)?)))?))
        })?,
        "self" => ExprKind::SelfObject,
        "new" => match types::named(p, "")? {
            class if p.reader.is_script && p.eat("!") => p.bracketed(|_| Ok(ExprKind::RawObject(class)))?,
            class => ExprKind::New(class, p.arguments(expression)?),
        },
        "isofclass" => of_class(p).map(|(class, object)| ExprKind::IsOfClass(class, object))?,
        "isofbaseclass" => of_class(p).map(|(class, object)| ExprKind::IsOfBaseClass(class, object))?,
        "sameclass" => two(p).map(|(left, right)| ExprKind::SameClass(left, right))?,
        "samebaseclass" => two(p).map(|(left, right)| ExprKind::SameBaseClass(left, right))?,
        "threadid" => ExprKind::ThreadId,
        "time" => ExprKind::Time,
        "#act" => history(p, Counter::Act)?,
        "#fin" => history(p, Counter::Fin)?,
        "#active" => history(p, Counter::Active)?,
        "#req" => history(p, Counter::Req)?,
        "#waiting" => history(p, Counter::Waiting)?,
        _ => ExprKind::Undefined,
    })
}

fn conditional(p: &mut Parser) -> Parsed<ExprKind> {
    let (condition, then, start) = (boxed(p)?, p.following("then", boxed)?, p.span());
    let otherwise = match p.after("elseif", |p| p.nested(conditional))? {
        Some(kind) => Box::new(p.expr(start, start, kind)),
        None => p.following("else", boxed)?,
    };
    Ok(ExprKind::If(condition, then, otherwise))
}

fn filter(p: &mut Parser, close: &str) -> Parsed<Option<Box<Expr>>> {
    let filter = p.after("&", boxed)?;
    p.expect(close).map(|()| filter)
}

fn sequence(p: &mut Parser) -> Parsed<ExprKind> {
    if p.eat("]") {
        return Ok(ExprKind::Seq(Vec::new()));
    }
    let first = expression(p)?;
    Ok(match p.after("|", patterns::single_bind)? {
        Some(bind) => {
            ExprKind::SeqComprehension { element: Box::new(first), bind: Box::new(bind), filter: filter(p, "]")? }
        }
        None => ExprKind::Seq(rest_of_list(p, first, "]", expression)?),
    })
}

fn braces(p: &mut Parser) -> Parsed<ExprKind> {
    if p.eat("}") {
        return Ok(ExprKind::Set(Vec::new()));
    }
    if p.eat_pair("|->", "}") {
        return Ok(ExprKind::Map(Vec::new()));
    }
    let first = boxed(p)?;
    if let Some(last) = range_end(p, "}")? {
        return Ok(ExprKind::Range(first, last));
    }
    let maplet = |p: &mut Parser| Ok((expression(p)?, p.following("|->", expression)?));
    Ok(match (p.after("|->", boxed)?, p.after("|", patterns::binds)?) {
        (None, None) => ExprKind::Set(rest_of_list(p, *first, "}", expression)?),
        (None, Some(binds)) => ExprKind::SetComprehension { element: first, binds, filter: filter(p, "}")? },
        (Some(value), None) => ExprKind::Map(rest_of_list(p, (*first, *value), "}", maplet)?),
        (Some(value), Some(binds)) => ExprKind::MapComprehension { key: first, value, binds, filter: filter(p, "}")? },
    })
}
