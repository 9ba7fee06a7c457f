//! The syntax tree to the core: one procedure, `main`.

use std::sync::Arc;

use verif_ir::{
    Assumption, Block, Interface, Loop, LoopId, Map, Module, Obligation, ObligationId, Op, Procedure, Program, Set,
    Statement, StatementKind, Subject, Term, Type, Var,
};
use verif_source::{SourceFile, Sources, Span};

use crate::print::Printer;
use crate::syntax::{self, Expression, ExpressionKind};

const DEFINITION: &str = "main";

/// `last` is evaluated after the block, and is the procedure's result.
pub fn lower<'a>(
    block: &[syntax::Statement<'a>],
    last: Option<&Expression<'a>>,
    file: &Arc<SourceFile>,
    sources: &'a Sources,
) -> Module {
    let (vars, inputs, assigned, obligations, assumptions, headers) = Default::default();
    let mut lowering = Lowering { sources, vars, inputs, assigned, obligations, assumptions, headers };
    let mut body = lowering.block(block);
    let result = last.map(|last| {
        let value = lowering.checked(last, &mut body);
        let result = Var::new("result", value.ty().clone());
        body.push(Statement { span: last.span, kind: StatementKind::Assign(result.clone(), value) });
        result
    });
    let (inputs, locals) =
        lowering.vars.into_values().chain(result.clone()).partition(|var| lowering.inputs.contains(var));
    let span = block.first().map_or(file.line(1), |first| first.span);
    let procedure = Procedure {
        name: DEFINITION.into(),
        span,
        inputs,
        locals,
        body,
        interface: Interface { result, ..Interface::default() },
    };
    Module {
        subject: Subject::Program(Program { procedures: vec![procedure], ..Program::default() }),
        obligations: lowering.obligations,
        assumptions: lowering.assumptions,
        notation: Box::new(Printer { file: file.clone(), headers: lowering.headers }),
    }
}

struct Lowering<'a> {
    sources: &'a Sources,
    vars: Map<&'a str, Var>,
    /// The variables that some path reads before it assigns them.
    inputs: Set<Var>,
    /// The variables that every path to here assigns.
    assigned: Set<Var>,
    obligations: Vec<Obligation>,
    assumptions: Vec<Assumption>,
    /// Each loop's header, with its written invariants.
    headers: Vec<Span>,
}

impl<'a> Lowering<'a> {
    fn var(&mut self, name: &'a str) -> Var {
        self.vars.entry(name).or_insert_with(|| Var::new(name, Type::Int)).clone()
    }

    /// The source text on one line, without comments.
    fn text(&self, span: Span) -> String {
        let lines = self.sources.text(span).split(['\r', '\n']);
        let code = lines.map(|line| line.split_once("//").map_or(line, |(code, _)| code));
        code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    }

    fn obligation(&mut self, kind: &'static str, span: Span, statement: String) -> ObligationId {
        self.obligations.push(Obligation { kind, definition: DEFINITION.into(), span, statement });
        ObligationId(self.obligations.len() - 1)
    }

    fn block(&mut self, block: &[syntax::Statement<'a>]) -> Block {
        let mut out = Vec::new();
        block.iter().for_each(|statement| self.statement(statement, &mut out));
        out
    }

    /// A block that not every path runs, and the variables that it is the first to assign.
    fn branch(&mut self, block: &[syntax::Statement<'a>]) -> (Block, Set<Var>) {
        let before = self.assigned.len();
        (self.block(block), self.assigned.drain(before..).collect())
    }

    fn statement(&mut self, statement: &syntax::Statement<'a>, out: &mut Block) {
        let span = statement.span;
        let kind = match &statement.kind {
            syntax::StatementKind::Skip => return,
            syntax::StatementKind::Assign(name, value) => {
                let (var, value) = (self.var(name), self.checked(value, out));
                self.assigned.insert(var.clone());
                StatementKind::Assign(var, value)
            }
            syntax::StatementKind::Havoc(name) => {
                let var = self.var(name);
                self.assigned.insert(var.clone());
                StatementKind::Havoc(var)
            }
            syntax::StatementKind::Assume(condition) => {
                self.assumptions.push(Assumption { span, message: self.text(span) });
                StatementKind::Assume(self.checked(condition, out))
            }
            syntax::StatementKind::Assert(condition) => {
                let formula = self.checked(condition, out);
                StatementKind::Check(self.obligation("assertion", span, self.text(condition.span)), formula)
            }
            syntax::StatementKind::If(condition, then, otherwise) => {
                let condition = self.checked(condition, out);
                let ((then, left), (otherwise, right)) = (self.branch(then), self.branch(otherwise));
                self.assigned.extend(left.intersection(&right).cloned());
                StatementKind::If(condition, then, otherwise)
            }
            syntax::StatementKind::While(repetition) => StatementKind::Loop(self.repetition(repetition, span, out)),
        };
        out.push(Statement { span, kind });
    }

    fn repetition(&mut self, repetition: &syntax::While<'a>, span: Span, out: &mut Block) -> Loop {
        let id = LoopId(self.headers.len());
        self.headers.push(repetition.invariants.last().map_or(span, |(_, clause)| span.to(*clause)));
        let mut body = Vec::new();
        let condition = self.checked(&repetition.condition, &mut body);
        let (mut invariants, mut after_pass) = (Vec::new(), Vec::new());
        for (invariant, clause) in &repetition.invariants {
            let mut divisors = Vec::new();
            let formula = self.checked(invariant, &mut divisors);
            for (kind, place) in [("loop invariant on entry", &mut *out), ("loop invariant preserved", &mut after_pass)]
            {
                let obligation = self.obligation(kind, *clause, self.text(invariant.span));
                place.extend(divisors.iter().cloned());
                place.push(Statement { span: *clause, kind: StatementKind::Check(obligation, formula.clone()) });
            }
            invariants.push(formula);
        }
        let (mut pass, _) = self.branch(&repetition.body);
        pass.extend(after_pass);
        let leave = vec![Statement { span, kind: StatementKind::Break(id) }];
        body.push(Statement { span, kind: StatementKind::If(condition, pass, leave) });
        Loop { id, invariants, body }
    }

    /// The expression's term. The checks of its divisors go to `out`.
    fn checked(&mut self, expression: &Expression<'a>, out: &mut Block) -> Term {
        self.expression(expression, &mut Vec::new(), out)
    }

    /// `guards` are the conditions under which `and` and `or` get as far as this expression.
    fn expression(&mut self, expression: &Expression<'a>, guards: &mut Vec<Term>, out: &mut Block) -> Term {
        let (op, operands) = match &expression.kind {
            ExpressionKind::Number(n) => return Term::int(n.clone()),
            ExpressionKind::Truth(truth) => return Term::constant(*truth),
            ExpressionKind::Name(name) => {
                let var = self.var(name);
                self.inputs.extend((!self.assigned.contains(&var)).then(|| var.clone()));
                return var.term();
            }
            ExpressionKind::Apply(op, operands) => (op, operands),
        };
        let outer = guards.len();
        let mut terms = Vec::new();
        for operand in operands {
            let term = self.expression(operand, guards, out);
            match op {
                Op::And => guards.push(term.clone()),
                Op::Or => guards.push(Term::app(Op::Not, [term.clone()])),
                _ => {}
            }
            terms.push(term);
        }
        guards.truncate(outer);
        if let (Op::Div | Op::Mod, [_, divisor]) = (op, operands.as_slice()) {
            let mut defined = Term::app(Op::Not, [Term::app(Op::Eq, [terms[1].clone(), Term::int(0)])]);
            if !guards.is_empty() {
                defined = Term::app(Op::Implies, [Term::app(Op::And, guards.clone()), defined]);
            }
            let obligation = self.obligation("divisor", divisor.span, format!("{} != 0", self.text(divisor.span)));
            out.push(Statement { span: expression.span, kind: StatementKind::Check(obligation, defined) });
        }
        Term::app(op.clone(), terms)
    }
}
