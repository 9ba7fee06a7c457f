//! Statements and the blocks that indentation makes of them.

use verif_source::{Diagnostic, Span};

use super::{Parsed, Parser, declaration, expression, types};
use crate::lexer::Kind;
use crate::syntax::{Case, Expr, ExprKind, Loop, LoopForm, Statement, StatementKind, Variable};

/// A colon, and the statements below it that are indented by more than `outer`. There may be none.
pub fn block(p: &mut Parser, outer: u32) -> Parsed<Vec<Statement>> {
    p.scoped(|p| indented(p, outer, statement))
}

fn indented<T>(p: &mut Parser, outer: u32, mut item: impl FnMut(&mut Parser, u32) -> Parsed<T>) -> Parsed<Vec<T>> {
    p.expect(Kind::Colon, "`:`")?;
    p.end_of_line().map_err(|error| error.help("a block starts on the line after its `:`"))?;
    let (first, indent) = (p.token().span, p.token().indent.unwrap_or(0));
    let mut items = Vec::new();
    while let Some(own) = p.token().indent.filter(|&own| own > outer) {
        items.extend(p.recovering(indent, |p| {
            if own != indent {
                let error = Diagnostic::error(p.token().span, "this line is not aligned with the others of its block");
                return Err(Box::new(error.label(first, "the block starts here")));
            }
            p.nested(|p| item(p, indent))
        }));
    }
    Ok(items)
}

fn statement(p: &mut Parser, indent: u32) -> Parsed<Statement> {
    let start = p.token().span;
    match p.token().kind {
        Kind::If => conditional(p, indent),
        Kind::While | Kind::For => p.scoped(|p| head_tested_loop(p, indent)),
        Kind::Do => do_while(p, indent),
        Kind::Switch => switch(p, indent),
        Kind::Name if p.ahead(1).kind == Kind::Colon => {
            p.bump();
            Ok(Statement { kind: StatementKind::Block(block(p, indent)?), span: start })
        }
        _ => {
            let statement = simple(p)?;
            p.end_of_line()?;
            Ok(statement)
        }
    }
}

fn conditional(p: &mut Parser, indent: u32) -> Parsed<Statement> {
    let start = p.bump();
    let condition = expression::enclosed(p)?;
    let span = p.since(start);
    if p.at(Kind::Assign) {
        return Err(Box::new(p.expected("`:`").help("equality is written `==`")));
    }
    let then = block(p, indent)?;
    let otherwise = if p.token().indent != Some(indent) || !p.eat(Kind::Else) {
        Vec::new()
    } else if p.at(Kind::If) {
        vec![p.nested(|p| conditional(p, indent))?]
    } else {
        block(p, indent)?
    };
    Ok(Statement { kind: StatementKind::If(condition, then, otherwise), span })
}

fn head_tested_loop(p: &mut Parser, indent: u32) -> Parsed<Statement> {
    let is_for = p.at(Kind::For);
    let start = p.bump();
    let form = if is_for { LoopForm::For(expression::range(p)?) } else { LoopForm::While(expression::enclosed(p)?) };
    let span = p.since(start);
    let invariant = expression::clauses(p, Kind::Where)?;
    let after_invariant = p.previous().after();
    let body = block(p, indent)?;
    Ok(Statement { kind: StatementKind::Loop(Box::new(Loop { form, invariant, body, after_invariant })), span })
}

fn do_while(p: &mut Parser, indent: u32) -> Parsed<Statement> {
    let span = p.bump();
    let body = block(p, indent)?;
    if !p.eat(Kind::While) {
        return Err(Box::new(p.unexpected("`while`").label(span, "to end this loop")));
    }
    let form = LoopForm::DoWhile(expression::on_line(p)?);
    let invariant = expression::clauses(p, Kind::Where)?;
    p.end_of_line()?;
    let after_invariant = p.previous().after();
    Ok(Statement { kind: StatementKind::Loop(Box::new(Loop { form, invariant, body, after_invariant })), span })
}

fn switch(p: &mut Parser, indent: u32) -> Parsed<Statement> {
    let start = p.bump();
    let subject = expression::enclosed(p)?;
    let span = p.since(start);
    let mut default: Option<Span> = None;
    let cases = indented(p, indent, |p, indent| {
        let label = p.token().span;
        if let Some(default) = default {
            let problem = if p.at(Kind::Default) { "a second `default`" } else { "this case can never be reached" };
            return Err(Box::new(Diagnostic::error(label, problem).label(default, "this takes every remaining value")));
        }
        let values = if p.eat(Kind::Default) {
            default = Some(label);
            Vec::new()
        } else if p.eat(Kind::Case) {
            p.separated(Kind::Comma, expression::enclosed)?
        } else {
            return Err(p.unexpected("`case` or `default`"));
        };
        Ok(Case { values, body: block(p, indent)? })
    })?;
    Ok(Statement { kind: StatementKind::Switch(subject, cases), span })
}

/// A statement that holds no block.
pub fn simple(p: &mut Parser) -> Parsed<Statement> {
    let start = p.token().span;
    let kind = if p.eat(Kind::Assert) {
        StatementKind::Assert(expression::on_line(p)?)
    } else if p.eat(Kind::Assume) {
        StatementKind::Assume(expression::on_line(p)?)
    } else if p.eat(Kind::Debug) {
        StatementKind::Debug(expression::on_line(p)?)
    } else if p.eat(Kind::Return) {
        StatementKind::Return(if p.on_line() { Some(results(p)?) } else { None })
    } else if p.eat(Kind::Break) {
        StatementKind::Break
    } else if p.eat(Kind::Continue) {
        StatementKind::Continue
    } else if p.eat(Kind::Fail) {
        StatementKind::Fail
    } else if p.eat(Kind::Skip) {
        StatementKind::Skip
    } else if let Some(variables) = declared_variables(p)? {
        StatementKind::Declare(variables, if p.eat(Kind::Assign) { Some(expression::on_line(p)?) } else { None })
    } else {
        assignment_or_call(p)?
    };
    Ok(Statement { kind, span: p.since(start) })
}

fn results(p: &mut Parser) -> Parsed<Expr> {
    let start = p.token().span;
    let mut values = p.separated(Kind::Comma, expression::on_line)?;
    Ok(if values.len() == 1 { values.remove(0) } else { Expr { kind: ExprKind::Tuple(values), span: p.since(start) } })
}

/// `int x` or `(int x, int y)`, if the statement starts with either.
fn declared_variables(p: &mut Parser) -> Parsed<Option<Vec<Variable>>> {
    if starts_variable(p) {
        return Ok(Some(vec![declaration::variable(p)?]));
    }
    if p.attempt(|p| (p.eat(Kind::OpenParen) && starts_variable(p)).then_some(())).is_some() {
        return p.list(Kind::CloseParen, declaration::variable).map(Some);
    }
    Ok(None)
}

fn starts_variable(p: &mut Parser) -> bool {
    use Kind::{Ampersand, And, Bool, Byte, Final, Function, Int, Method, Null, OpenBrace};
    let mut found =
        matches!(p.token().kind, Final | Null | Bool | Byte | Int | Function | Method | Ampersand | And | OpenBrace);
    p.attempt(|p| {
        found = found || (types::can_start(p) && types::parse(p).is_ok() && p.at(Kind::Name) && p.on_line());
        None::<()>
    });
    found
}

fn assignment_or_call(p: &mut Parser) -> Parsed<StatementKind> {
    if !matches!(p.token().kind, Kind::Name | Kind::OpenParen | Kind::Star | Kind::StarStar) {
        return Err(p.unexpected("a statement"));
    }
    let mut targets = p.separated(Kind::Comma, target)?;
    if !p.at(Kind::Assign) && matches!(targets[..], [Expr { kind: ExprKind::Call { .. }, .. }]) {
        return Ok(StatementKind::Call(targets.remove(0)));
    }
    p.expect(Kind::Assign, "`=`")?;
    Ok(StatementKind::Assign(targets, p.separated(Kind::Comma, expression::on_line)?))
}

/// On the left of `=`, and only there, `*` takes all that follows it: `*a[i] = 0` writes through `a[i]`.
fn target(p: &mut Parser) -> Parsed<Expr> {
    let start = p.token().span;
    let stars = match p.token().kind {
        Kind::Star => 1,
        Kind::StarStar => 2,
        _ => return p.nested(expression::place),
    };
    p.bump();
    let reference = p.nested(target)?;
    Ok(expression::dereferenced(reference, stars, p.since(start)))
}
