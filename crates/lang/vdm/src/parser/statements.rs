//! Statements.

use super::annotations::{self, Found, Place};
use super::cursor::{Parsed, Parser, fail};
use super::expressions::{self, applications, expression, starts_expression};
use super::locals::{self, Local};
use super::patterns::{self, pattern_bind};
use super::types;
use crate::syntax::{
    Assignment, Contract, Declaration, ErrorCase, Expr, ExprKind, External, Handler, Loop, LoopHeader, Release, Stmt,
    StmtKind, Unary,
};

pub fn statement(p: &mut Parser) -> Parsed<Stmt> {
    p.nested(|p| {
        let place = if matches!(p.peek(), "for" | "while") { Place::Loop } else { Place::Other };
        let (start, mut annotated) = (p.span(), annotations::before(p, place));
        let kind = match p.peek() {
            "for" | "while" => repetition(p, annotated.as_deref_mut().unwrap_or(&mut Found::default()))?,
            "is" if expressions::is_left_to_subclass(p)? => StmtKind::SubclassResponsibility,
            "is" => StmtKind::NotYetSpecified,
            word if p.word(0).is_some() || matches!(word, "self" | "new") => call_or_assignment(p)?,
            _ => keyworded(p)?,
        };
        let statement = p.stmt(start, kind);
        if let Some(annotated) = annotated {
            annotated.cover(p, statement.span);
        }
        Ok(statement)
    })
}

fn boxed(p: &mut Parser) -> Parsed<Box<Stmt>> {
    statement(p).map(Box::new)
}

fn keyworded(p: &mut Parser) -> Parsed<StmtKind> {
    let (word, position) = (p.peek(), p.position);
    let operand = |p: &mut Parser| p.bracketed(expression).map(Box::new);
    let optional = |p: &mut Parser| starts_expression(p).then(|| expression(p).map(Box::new)).transpose();
    p.advance();
    Ok(match word {
        "(" => block(p)?,
        "let" | "def" => match locals::local(p, word == "def", statement)? {
            Local::Let(inner) => StmtKind::Let(inner),
            Local::LetBe(inner) => StmtKind::LetBe(inner),
        },
        "atomic" => StmtKind::Atomic(p.following("(", |p| {
            up_to_bracket(p, |p| p.nested(applications).and_then(|target| assignment(p, target)))
        })?),
        "if" => conditional(p)?,
        "cases" => StmtKind::Cases(Box::new(locals::cases(p, statement)?)),
        "||" => StmtKind::Nondeterministic(p.bracketed(|p| p.separated(",", statement))?),
        "return" => StmtKind::Return(optional(p)?),
        "exit" => StmtKind::Exit(optional(p)?),
        "always" => StmtKind::Always { cleanup: boxed(p)?, body: p.following("in", boxed)? },
        "trap" => StmtKind::Trap(Box::new(handler(p, "with")?), p.following("in", boxed)?),
        "tixe" => {
            let handlers = p.following("{", |p| p.until("}", |p| handler(p, "|->")))?;
            StmtKind::Tixe(handlers, p.following("in", boxed)?)
        }
        "error" => StmtKind::Error,
        "skip" => StmtKind::Skip,
        "[" => {
            let contract = contract(p)?;
            if contract.post.is_none() {
                return p.expected("`post`");
            }
            p.expect("]").map(|()| StmtKind::Specification(Box::new(contract)))?
        }
        "start" | "startlist" => StmtKind::Start(operand(p)?),
        "stop" | "stoplist" => StmtKind::Stop(operand(p)?),
        "duration" => StmtKind::Duration(operand(p)?, boxed(p)?),
        "cycles" => StmtKind::Cycles(operand(p)?, boxed(p)?),
        _ => {
            p.position = position;
            return p.expected("a statement");
        }
    })
}

fn handler(p: &mut Parser, separator: &str) -> Parsed<Handler> {
    Ok(Handler { pattern: pattern_bind(p)?, body: p.following(separator, statement)? })
}

/// One or more items between semicolons, and then `)`.
fn up_to_bracket<T>(p: &mut Parser, item: fn(&mut Parser) -> Parsed<T>) -> Parsed<Vec<T>> {
    let mut items = vec![item(p)?];
    while p.eat(";") && p.peek() != ")" {
        items.push(item(p)?);
    }
    if p.eat(")") { Ok(items) } else { p.expected("`;` or `)`") }
}

fn block(p: &mut Parser) -> Parsed<StmtKind> {
    let mut declarations = Vec::new();
    while p.eat("dcl") {
        declarations.extend(p.separated(",", |p| {
            let (variable, ty) = (patterns::variable(p)?, p.following(":", types::ty)?);
            Ok(Declaration { variable, ty, initial: p.after(":=", expression)? })
        })?);
        p.expect(";")?;
    }
    Ok(StmtKind::Block(declarations, up_to_bracket(p, statement)?))
}

fn conditional(p: &mut Parser) -> Parsed<StmtKind> {
    let (condition, then, start) = (Box::new(expression(p)?), p.following("then", boxed)?, p.span());
    let otherwise = match p.after("elseif", |p| p.nested(conditional))? {
        Some(kind) => Some(Box::new(p.stmt(start, kind))),
        None => p.after("else", boxed)?,
    };
    Ok(StmtKind::If(condition, then, otherwise))
}

fn repetition(p: &mut Parser, annotated: &mut Found) -> Parsed<StmtKind> {
    let header = if p.eat("while") {
        LoopHeader::While(expression(p)?)
    } else if p.eat_pair("for", "all") {
        let pattern = patterns::pattern(p)?;
        p.expect("in")?;
        LoopHeader::Set(pattern, p.following("set", expression)?)
    } else if p.eat("for") && p.fixed(1) == "=" {
        LoopHeader::Index {
            variable: patterns::variable(p)?,
            from: p.following("=", expression)?,
            to: p.following("to", expression)?,
            step: p.after("by", expression)?.map(Box::new),
        }
    } else {
        LoopHeader::Seq(pattern_bind(p)?, p.following("in", traversed)?)
    };
    Ok(StmtKind::Loop(Box::new(Loop {
        header,
        body: p.following("do", statement)?,
        invariants: std::mem::take(&mut annotated.invariants),
        ghost: annotated.ghost.take(),
        measure: annotated.measure.take(),
    })))
}

fn traversed(p: &mut Parser) -> Parsed<Expr> {
    let start = p.span();
    if p.reader.release == Release::Classic && p.eat("reverse") {
        let sequence = Box::new(expression(p)?);
        return Ok(p.expr(start, start, ExprKind::Unary(Unary::Reverse, sequence)));
    }
    expression(p)
}

fn call_or_assignment(p: &mut Parser) -> Parsed<StmtKind> {
    let first = applications(p)?;
    match first.kind {
        ExprKind::Apply(..) if !matches!(p.peek(), ":=" | "=") => Ok(StmtKind::Call(Box::new(first))),
        _ => Ok(StmtKind::Assign(Box::new(assignment(p, first)?))),
    }
}

fn assignment(p: &mut Parser, target: Expr) -> Parsed<Assignment> {
    p.expect(":=")?;
    let mut part = &target;
    loop {
        part = match &part.kind {
            ExprKind::Name(_) => break,
            ExprKind::SelfObject if part.id != target.id => break,
            ExprKind::Field(whole, _) => whole,
            ExprKind::Apply(whole, arguments) if arguments.len() == 1 => whole,
            _ => return fail(part.span, "only a variable, or a field or an element of one, can be assigned"),
        }
    }
    Ok(Assignment { target, value: expression(p)? })
}

pub fn contract(p: &mut Parser) -> Parsed<Contract> {
    let mut contract = Contract::default();
    if p.eat("ext") {
        while contract.externals.is_empty() || matches!(p.peek(), "rd" | "wr") {
            let writes = p.eat("wr");
            if !writes && !p.eat("rd") {
                return p.expected("`rd` or `wr`");
            }
            let (variables, ty) = (p.separated(",", expressions::name)?, p.after(":", types::ty)?);
            contract.externals.extend(variables.into_iter().map(|variable| External {
                writes,
                variable,
                ty: ty.clone(),
            }));
        }
    }
    contract.pre = p.after("pre", expression)?;
    contract.post = p.after("post", expression)?;
    if p.eat("errs") {
        while contract.errors.is_empty() || p.word(0).is_some() {
            let (name, condition) = (p.identifier()?, p.following(":", expression)?);
            contract.errors.push(ErrorCase { name, condition, result: p.following("->", expression)? });
        }
    }
    Ok(contract)
}
