//! A bracket may open a number or a condition, so one grammar reads both, and each operator checks its operands.

use verif_ir::Op;
use verif_source::{Diagnostic, Span, limits};

use super::cursor::{Cursor, Parsed};
use crate::lexer::Token;
use crate::syntax::{Expression, ExpressionKind};

type Rule = for<'a> fn(&mut Cursor<'a>) -> Parsed<Expression<'a>>;

pub fn condition<'a>(cursor: &mut Cursor<'a>) -> Parsed<Expression<'a>> {
    let expression = disjunction(cursor)?;
    as_condition(expression, cursor)
}

pub fn any<'a>(cursor: &mut Cursor<'a>) -> Parsed<Expression<'a>> {
    let expression = disjunction(cursor)?;
    if matches!(expression.kind, ExpressionKind::Name("true" | "false")) {
        as_condition(expression, cursor)
    } else {
        Ok(expression)
    }
}

pub fn number<'a>(cursor: &mut Cursor<'a>) -> Parsed<Expression<'a>> {
    as_number(disjunction(cursor)?)
}

fn as_condition<'a>(expression: Expression<'a>, cursor: &Cursor) -> Parsed<Expression<'a>> {
    match expression.kind {
        ExpressionKind::Name(word @ ("true" | "false")) => {
            Ok(Expression { kind: ExpressionKind::Truth(word == "true"), ..expression })
        }
        _ if expression.is_condition() => Ok(expression),
        _ if matches!(cursor.peek(), Token::Foreign | Token::Stray | Token::Becomes) => {
            Err(cursor.expected("a comparison"))
        }
        _ => Err(Box::new(
            Diagnostic::error(expression.span, "expected a condition, found a number")
                .help("compare it, as in `x != 0`"),
        )),
    }
}

fn as_number(expression: Expression) -> Parsed<Expression> {
    if expression.is_condition() {
        return Err(Box::new(Diagnostic::error(expression.span, "expected a number, found a condition")));
    }
    Ok(expression)
}

fn apply(op: Op, start: Span, operands: Vec<Expression>) -> Expression {
    let span = operands.last().map_or(start, |last| start.to(last.span));
    Expression { span, kind: ExpressionKind::Apply(op, operands) }
}

fn nested<'a>(cursor: &mut Cursor<'a>, rule: Rule) -> Parsed<Expression<'a>> {
    cursor.descend()?;
    let result = rule(cursor);
    cursor.ascend(usize::from(!cursor.is_too_deep()));
    result
}

fn disjunction<'a>(cursor: &mut Cursor<'a>) -> Parsed<Expression<'a>> {
    junction(cursor, Token::Or, Op::Or, |cursor| junction(cursor, Token::And, Op::And, negation))
}

fn junction<'a>(cursor: &mut Cursor<'a>, token: Token, op: Op, operand: Rule) -> Parsed<Expression<'a>> {
    let first = operand(cursor)?;
    if cursor.peek() != token {
        return Ok(first);
    }
    let mut operands = vec![as_condition(first, cursor)?];
    while cursor.eat(token) {
        let next = operand(cursor)?;
        operands.push(as_condition(next, cursor)?);
    }
    Ok(apply(op, operands[0].span, operands))
}

fn negation<'a>(cursor: &mut Cursor<'a>) -> Parsed<Expression<'a>> {
    let start = cursor.span();
    if !cursor.eat(Token::Not) {
        return comparison(cursor);
    }
    let operand = nested(cursor, negation)?;
    Ok(apply(Op::Not, start, vec![as_condition(operand, cursor)?]))
}

fn relation(token: Token) -> Option<Op> {
    Some(match token {
        Token::Equal | Token::Unequal => Op::Eq,
        Token::Less => Op::Lt,
        Token::AtMost => Op::Le,
        Token::Greater => Op::Gt,
        Token::AtLeast => Op::Ge,
        _ => return None,
    })
}

fn comparison<'a>(cursor: &mut Cursor<'a>) -> Parsed<Expression<'a>> {
    let left = sum(cursor)?;
    let Some(op) = relation(cursor.peek()) else { return Ok(left) };
    let (start, token) = (left.span, cursor.advance());
    let compared = apply(op, start, vec![as_number(left)?, as_number(sum(cursor)?)?]);
    if relation(cursor.peek()).is_some() {
        let error = Diagnostic::error(cursor.span(), "comparisons cannot be chained");
        return Err(Box::new(error.help("join them with `and`, as in `a < b and b < c`")));
    }
    Ok(if token == Token::Unequal { apply(Op::Not, start, vec![compared]) } else { compared })
}

fn sum<'a>(cursor: &mut Cursor<'a>) -> Parsed<Expression<'a>> {
    let first = product(cursor)?;
    if !matches!(cursor.peek(), Token::Plus | Token::Minus) {
        return Ok(first);
    }
    let mut summands = vec![as_number(first)?];
    while matches!(cursor.peek(), Token::Plus | Token::Minus) {
        let (sign, token) = (cursor.span(), cursor.advance());
        let summand = as_number(product(cursor)?)?;
        summands.push(if token == Token::Minus { apply(Op::Neg, sign, vec![summand]) } else { summand });
    }
    Ok(apply(Op::Add, summands[0].span, summands))
}

fn product<'a>(cursor: &mut Cursor<'a>) -> Parsed<Expression<'a>> {
    let mut left = unary(cursor)?;
    for levels in 0.. {
        let op = match cursor.peek() {
            Token::Star => Op::Mul,
            Token::Slash => Op::Div,
            Token::Percent => Op::Mod,
            _ => {
                cursor.ascend(levels);
                break;
            }
        };
        cursor.advance();
        cursor.descend()?;
        left = apply(op, left.span, vec![as_number(left)?, as_number(unary(cursor)?)?]);
    }
    Ok(left)
}

fn unary<'a>(cursor: &mut Cursor<'a>) -> Parsed<Expression<'a>> {
    let (span, text) = (cursor.span(), cursor.text());
    let kind = match cursor.peek() {
        Token::Number if text.len() > limits::DIGITS => return Err(Box::new(Diagnostic::too_many_digits(span))),
        Token::Number => ExpressionKind::Number(text.parse().expect("the lexer admits only digits")),
        Token::Name => ExpressionKind::Name(text),
        Token::Minus => {
            cursor.advance();
            return Ok(apply(Op::Neg, span, vec![as_number(nested(cursor, unary)?)?]));
        }
        Token::Open => {
            cursor.advance();
            let inner = nested(cursor, disjunction)?;
            cursor.expect(Token::Close, "`)`")?;
            return Ok(Expression { span: span.to(cursor.last_span()), ..inner });
        }
        _ => return Err(cursor.expected("an expression")),
    };
    cursor.advance();
    Ok(Expression { span, kind })
}
