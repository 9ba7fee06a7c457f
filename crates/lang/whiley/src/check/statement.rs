//! Statements, and the flow of facts through them.

use rustc_hash::{FxHashMap, FxHashSet};
use verif_source::{Diagnostic, Span};

use super::condition::{self, Condition};
use super::context::{Checked, Context, Refusal};
use super::facts::Facts;
use super::{assignment, expression};
use crate::syntax::{self, Literal, StatementKind as Syntax, UnaryOp};
use crate::typed::{ExprId, ExprKind, LocalId, Loop, LoopForm, Program, Range, Statement, StatementKind, Switch};
use crate::types::Type;
use crate::types::relation::{Rule, is_subtype};

/// Checks the statements of one body.
pub struct Flow<'a, 'b> {
    cx: &'a mut Context<'b>,
    result: Type,
    /// What is known at the `break`s and at the `continue`s seen so far, where these are allowed.
    breaks: Option<Facts>,
    continues: Option<Facts>,
    /// Pairs of a loop and a variable that it does not keep narrowed. They outlive a pass, so that passes are few.
    widened: FxHashSet<(Span, LocalId)>,
}

impl<'a, 'b> Flow<'a, 'b> {
    pub fn new(cx: &'a mut Context<'b>, result: Type) -> Self {
        Flow { cx, result, breaks: None, continues: None, widened: FxHashSet::default() }
    }

    fn block(&mut self, statements: &[syntax::Statement]) -> Vec<Statement> {
        self.scoped(|flow| flow.sequence(statements))
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.cx.scope.len();
        let result = check(self);
        self.cx.close_scope(outer);
        result
    }

    /// Leaves in scope what the statements declare.
    pub fn sequence(&mut self, statements: &[syntax::Statement]) -> Vec<Statement> {
        let mut checked: Vec<Statement> = Vec::with_capacity(statements.len());
        for (position, statement) in statements.iter().enumerate() {
            if self.cx.facts.is_unreachable && position > 0 {
                let error = Diagnostic::error(statement.span, "this statement can never be reached");
                self.cx.errors.push(error.label(statements[position - 1].span, "control never passes this one"));
                break;
            }
            let kind = self.statement(statement);
            checked.extend(self.cx.report(kind).map(|kind| Statement { kind, span: statement.span }));
        }
        checked
    }

    fn statement(&mut self, statement: &syntax::Statement) -> Checked<StatementKind> {
        let (cx, span) = (&mut *self.cx, statement.span);
        Ok(match &statement.kind {
            Syntax::Declare(variables, value) => assignment::declare(cx, variables, value.as_ref())?,
            Syntax::Assign(targets, values) => assignment::assign(cx, targets, values, span)?,
            Syntax::Call(call) => StatementKind::Evaluate(expression::elaborate(cx, call, None)?),
            Syntax::Debug(text) => {
                let string = cx.types().array(Type::INT);
                StatementKind::Evaluate(expression::check(cx, text, string)?)
            }
            Syntax::Assert(claim) => StatementKind::Assert(self.claim(claim)?),
            Syntax::Assume(claim) => StatementKind::Assume(self.claim(claim)?),
            Syntax::Return(value) => {
                let value = self.returned(value.as_ref(), span);
                self.leave();
                StatementKind::Return(value?)
            }
            Syntax::Fail => {
                self.leave();
                StatementKind::Fail
            }
            Syntax::Break => {
                let outer = self.breaks.take().ok_or_else(|| Diagnostic::error(span, "`break` is not in a loop"))?;
                self.breaks = Some(outer.join(self.leave(), self.cx.program));
                StatementKind::Break
            }
            Syntax::Continue => {
                let outer =
                    self.continues.take().ok_or_else(|| Diagnostic::error(span, "`continue` is not in a loop"))?;
                self.continues = Some(outer.join(self.leave(), self.cx.program));
                StatementKind::Continue
            }
            Syntax::Skip => StatementKind::Block(Vec::new()),
            Syntax::Block(body) => StatementKind::Block(self.block(body)),
            Syntax::If(test, then, otherwise) => {
                let (test, if_false) = self.branch(test);
                let then = self.block(then);
                let after_then = std::mem::replace(&mut self.cx.facts, if_false);
                let otherwise = self.block(otherwise);
                self.merge(after_then);
                StatementKind::If(test?, then, otherwise)
            }
            Syntax::Switch(subject, cases) => self.switch(subject, cases)?,
            Syntax::Loop(written) => self.scoped(|flow| flow.looping(written, span))?,
        })
    }

    /// Ends the current path, and gives what was known on it.
    fn leave(&mut self) -> Facts {
        std::mem::replace(&mut self.cx.facts, Facts::unreachable())
    }

    fn merge(&mut self, other: Facts) {
        self.cx.facts = self.leave().join(other, self.cx.program);
    }

    fn claim(&mut self, claim: &syntax::Expr) -> Checked<ExprId> {
        let Condition { expr, if_true, .. } = condition::check(self.cx, claim)?;
        self.cx.facts = if_true;
        Ok(expr)
    }

    /// Goes on as if `test` were true, and gives what is known if it is false.
    fn branch(&mut self, test: &syntax::Expr) -> (Checked<ExprId>, Facts) {
        let result = condition::check(self.cx, test);
        match self.cx.report(result) {
            Some(Condition { expr, if_true, if_false }) => {
                self.cx.facts = if_true;
                (Ok(expr), if_false)
            }
            None => (Err(Refusal(None)), self.cx.facts.clone()),
        }
    }

    fn returned(&mut self, value: Option<&syntax::Expr>, span: Span) -> Checked<Option<ExprId>> {
        match (value, self.result) {
            (None, Type::UNIT) => Ok(None),
            (Some(value), Type::UNIT) => {
                let error = Diagnostic::error(value.span, "no result is declared, so no value can be returned");
                Err(error.help("declare one with `->` and its type").into())
            }
            (Some(value), result) => expression::check(self.cx, value, result).map(Some),
            (None, result) => {
                Err(Diagnostic::error(span, format!("expected a `{}` to return", self.cx.show(result))).into())
            }
        }
    }

    fn switch(&mut self, subject: &syntax::Expr, written: &[syntax::Case]) -> Checked<StatementKind> {
        let subject = expression::infer(self.cx, subject);
        let subject = self.cx.report(subject);
        let takes_break = self.cx.is_2016();
        let outer_breaks = takes_break.then(|| self.breaks.replace(Facts::unreachable()));
        let entry = self.cx.facts.clone();
        let has_default = written.iter().any(|case| case.values.is_empty());
        let mut exit = if has_default { Facts::unreachable() } else { entry.clone() };
        let (mut cases, mut default, mut labels) = (Vec::new(), Vec::new(), FxHashMap::default());
        for case in written {
            self.cx.facts = entry.clone();
            let values = case.values.iter().filter_map(|value| {
                let value = label(self.cx, value, self.cx.type_of(subject?), &mut labels);
                self.cx.report(value)
            });
            let (values, body) = (values.collect(), self.block(&case.body));
            if case.values.is_empty() {
                default = body
            } else {
                cases.push((values, body))
            }
            exit = exit.join(self.leave(), self.cx.program);
        }
        self.cx.facts = exit;
        if let Some(breaks) = outer_breaks.and_then(|outer| std::mem::replace(&mut self.breaks, outer)) {
            self.merge(breaks);
        }
        Ok(StatementKind::Switch(Box::new(Switch {
            subject: subject.ok_or(Refusal(None))?,
            cases,
            default,
            takes_break,
        })))
    }

    /// Checks the loop again, with fewer facts, until those at its head also hold at the end of its body.
    fn looping(&mut self, written: &syntax::Loop, span: Span) -> Checked<StatementKind> {
        let range = match &written.form {
            syntax::LoopForm::For(range) => {
                let range = condition::range(self.cx, range);
                self.cx.report(range)
            }
            _ => None,
        };
        let (mut head, errors) = (self.leave(), self.cx.errors.len());
        let outer = (self.breaks.take(), self.continues.take());
        let checked = loop {
            head.retain(|local| !self.widened.contains(&(span, local)));
            self.cx.facts = head.clone();
            let (checked, again) = self.pass(written, range.clone());
            let program = &mut *self.cx.program;
            let mut lost = head.all().to_vec();
            lost.retain(|&(local, ty)| {
                let kept =
                    again.narrowed(local).is_some_and(|now| is_subtype(&mut program.types, now, ty, Rule::Certain));
                !kept && !again.is_unreachable
            });
            if lost.is_empty() {
                break checked;
            }
            self.widened.extend(lost.iter().map(|&(local, _)| (span, local)));
            self.cx.errors.truncate(errors);
        };
        (self.breaks, self.continues) = outer;
        Ok(StatementKind::Loop(Box::new(checked?)))
    }

    /// Leaves in the context what is known after the loop, and gives what is known when it goes round.
    fn pass(&mut self, written: &syntax::Loop, range: Option<Range>) -> (Checked<Loop>, Facts) {
        (self.breaks, self.continues) = (Some(Facts::unreachable()), Some(Facts::unreachable()));
        let tests_last = matches!(written.form, syntax::LoopForm::DoWhile(_));
        let mut body = if tests_last { self.iteration(&written.body) } else { Vec::new() };
        let never_tests = self.cx.facts.is_unreachable;
        let narrowed = self.cx.facts.all().to_vec();
        let invariant = condition::clauses(self.cx, &written.invariant);
        let (form, exit) = match &written.form {
            syntax::LoopForm::For(_) => (range.map(LoopForm::For).ok_or(Refusal(None)), self.cx.facts.clone()),
            syntax::LoopForm::While(test) | syntax::LoopForm::DoWhile(test) => {
                let (test, exit) = self.branch(test);
                (test.map(if tests_last { LoopForm::DoWhile } else { LoopForm::While }), exit)
            }
        };
        if !tests_last {
            body = self.iteration(&written.body);
        }
        let again = std::mem::replace(&mut self.cx.facts, if never_tests { Facts::unreachable() } else { exit });
        let breaks = self.breaks.take().unwrap_or_default();
        self.merge(breaks);
        (form.map(|form| Loop { form, invariant, body, narrowed, after_invariant: written.after_invariant }), again)
    }

    fn iteration(&mut self, body: &[syntax::Statement]) -> Vec<Statement> {
        let body = self.block(body);
        let continues = self.continues.take().unwrap_or_default();
        self.merge(continues);
        body
    }
}

/// What makes two labels the same: a literal with its sign, or a constant.
#[derive(PartialEq, Eq, Hash)]
enum Label {
    Literal(bool, Literal),
    Constant(usize),
}

fn identity(program: &Program, value: ExprId, is_negated: bool) -> Option<Label> {
    match &program[value].kind {
        ExprKind::Literal(literal) => Some(Label::Literal(is_negated, literal.clone())),
        ExprKind::Unary(UnaryOp::Negate, operand) => identity(program, *operand, !is_negated),
        ExprKind::Static(id) if !is_negated => Some(Label::Constant(id.0)),
        _ => None,
    }
}

fn label(cx: &mut Context, value: &syntax::Expr, subject: Type, seen: &mut FxHashMap<Label, Span>) -> Checked<ExprId> {
    let id = expression::check(cx, value, subject)?;
    match identity(cx.program, id, false).and_then(|label| seen.insert(label, value.span)) {
        Some(first) => {
            Err(Diagnostic::error(value.span, "this case is given twice").label(first, "first given here").into())
        }
        None => Ok(id),
    }
}
