//! Statements.

use verif_ir::{Block, LoopId, Map, Op, StatementKind as Core, Term, Var};
use verif_source::Span;

use super::expression::{self, as_type, formula, in_sort};
use super::frame::{Answerable, Frame};
use super::terms::{self, coerce, truth};
use super::{assignment, loops, operator};
use crate::typed::{ExprId, LocalId, Statement, StatementKind, Switch};
use crate::types::Type;

/// Where control can go from a statement, and what is in scope at it.
#[derive(Default)]
pub struct Surroundings {
    pub result: Option<(Var, Type)>,
    pub on_break: Option<LoopId>,
    pub on_continue: Option<LoopId>,
    pub scope: Vec<LocalId>,
    /// The loops so far, by their headers.
    pub loops: Map<Span, LoopId>,
    /// How many times the statement is lowered: the body of each `do` around it is lowered twice.
    pub doublings: u32,
}

pub fn block(f: &mut Frame, around: &mut Surroundings, statements: &[Statement]) -> Block {
    let outer = around.scope.len();
    let block = f.nested(|f| sequence(f, around, statements));
    around.scope.truncate(outer);
    block
}

pub fn sequence(f: &mut Frame, around: &mut Surroundings, statements: &[Statement]) {
    statements.iter().for_each(|each| statement(f, around, each));
}

fn statement(f: &mut Frame, around: &mut Surroundings, statement: &Statement) {
    let span = statement.span;
    match &statement.kind {
        StatementKind::Declare(locals, value) => {
            assignment::declare(f, locals, *value, span);
            around.scope.extend(locals);
        }
        StatementKind::Assign(pairs) => assignment::assign(f, pairs, span),
        StatementKind::Evaluate(expr) => evaluate(f, *expr),
        StatementKind::Assert(claim) => {
            let holds = formula(f, *claim);
            let duty = f.duty("assertion", f.span(*claim), |f| f.quote(*claim));
            f.require(duty, holds, span);
        }
        StatementKind::Assume(claim) => {
            let holds = formula(f, *claim);
            if f.out.checks_everything {
                let duty = f.duty("assumption", f.span(*claim), |f| f.quote(*claim));
                return f.require(duty, holds, span);
            }
            if f.answerable == Answerable::Author {
                f.out.assumptions.insert((span, format!("`assume {}`", f.quote(*claim))));
            }
            f.emit(Core::Assume(holds), span);
        }
        StatementKind::Fail => {
            let duty = f.duty("unreachable", span, |_| "false".into());
            f.require(duty, truth(false), span);
        }
        StatementKind::Return(value) => {
            if let (Some(value), Some((result, ty))) = (value, &around.result) {
                let value = as_type(f, *value, *ty);
                f.assign(result, value, span);
            }
            f.emit(Core::Return, span);
        }
        StatementKind::Break => f.block.extend(around.on_break.map(|id| jump(id, span))),
        StatementKind::Continue => f.block.extend(around.on_continue.map(|id| jump(id, span))),
        StatementKind::Block(statements) => {
            let inner = block(f, around, statements);
            f.block.extend(inner);
        }
        StatementKind::If(condition, then, otherwise) => {
            let condition = formula(f, *condition);
            let (then, otherwise) = (block(f, around, then), block(f, around, otherwise));
            f.emit(Core::If(condition, then, otherwise), span);
        }
        StatementKind::Switch(written) => switch(f, around, written, span),
        StatementKind::Loop(written) => loops::lower(f, around, written, span),
    }
}

pub fn jump(id: LoopId, span: Span) -> verif_ir::Statement {
    verif_ir::Statement { span, kind: Core::Break(id) }
}

/// For the sake of its effects and its checks. The contract of a lemma is known from here on.
pub fn evaluate(f: &mut Frame, expr: ExprId) {
    let term = expression::lower(f, expr);
    if terms::has_checks(&term) {
        f.save("unused", term, f.span(expr));
    }
}

/// Each case leaves a labelled block, so that many cases make a long block and not a deep one.
fn switch(f: &mut Frame, around: &mut Surroundings, written: &Switch, span: Span) {
    let (ty, id) = (f.type_of(written.subject), f.out.origins.label(None));
    let sort = f.sort(ty);
    let subject = in_sort(f, written.subject, &sort);
    let is_stable = subject.as_var().is_some()
        && written.cases.iter().flat_map(|case| &case.0).all(|value| !f.out.effects[value.0]);
    let subject = if is_stable { subject } else { f.save("subject", subject, span) };
    let outer = around.on_break;
    around.on_break = if written.takes_break { Some(id) } else { outer };
    let cases = f.nested(|f| {
        for (values, body) in &written.cases {
            let tests = expression::operands(f, values, |f, position| {
                let sort = operator::common_sort(f, f.type_of(values[position]), ty);
                Term::app(Op::Eq, [coerce(subject.clone(), &sort), in_sort(f, values[position], &sort)])
            });
            let mut body = block(f, around, body);
            body.push(jump(id, span));
            f.emit(Core::If(terms::any(tests), body, Vec::new()), values.first().map_or(span, |&value| f.span(value)));
        }
        let default = block(f, around, &written.default);
        f.block.extend(default);
    });
    around.on_break = outer;
    f.emit(Core::Labelled(id, cases), span);
}
