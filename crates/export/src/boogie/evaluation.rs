//! What evaluating a term checks and what it tells, as formulas in the order of evaluation.
//!
//! A function's contract is no global axiom, since one impossible contract would then prove everything. It holds where
//! `f.called` does, and that is assumed only after a call's precondition has been asserted.

use verif_ir::{Duty, Kind, Op, ProcedureId, Set, Term};

use super::expression::Expressions;

pub struct Step {
    pub duty: Duty,
    pub formula: String,
}

pub struct Evaluation<'a, 'b> {
    expressions: &'a mut Expressions<'b>,
    /// Whether the evaluation has succeeded already, so that what it checked is known.
    is_past: bool,
    steps: Vec<Step>,
    /// What stands before and after each formula: the conditions and quantifiers under which it is evaluated.
    context: Vec<(String, &'static str)>,
    seen: Set<Term>,
    /// The calls whose preconditions are being evaluated, each with the duty for it.
    calls: Vec<(ProcedureId, Duty)>,
}

impl<'a, 'b> Evaluation<'a, 'b> {
    pub fn new(expressions: &'a mut Expressions<'b>) -> Self {
        Evaluation {
            expressions,
            is_past: false,
            steps: Vec::new(),
            context: Vec::new(),
            seen: Set::default(),
            calls: Vec::new(),
        }
    }

    pub fn steps(self) -> Vec<Step> {
        self.steps
    }

    /// Within a precondition, the caller's duty is that of the call.
    fn settled(&self, duty: Duty) -> Duty {
        if self.is_past {
            return Duty::Assume;
        }
        self.calls.last().filter(|_| duty == Duty::Caller).map_or(duty, |call| call.1)
    }

    fn add(&mut self, duty: Duty, formula: String) {
        let duty = self.settled(duty);
        let formula =
            self.context.iter().rev().fold(formula, |inner, (before, after)| format!("{before}{inner}{after}"));
        self.steps.push(Step { duty, formula });
    }

    pub fn condition(&mut self, duty: Duty, condition: &Term) {
        self.term(condition);
        if !matches!(condition.as_app(), Some((Op::Eq, [a, b])) if a == b) {
            let text = if self.context.is_empty() {
                self.expressions.text(condition)
            } else {
                self.expressions.operand(condition)
            };
            self.add(duty, text);
        }
    }

    fn within(
        &mut self,
        context: impl FnOnce(&mut Expressions) -> (String, &'static str),
        evaluate: impl FnOnce(&mut Self),
    ) {
        let seen = self.seen.len();
        self.context.push(context(self.expressions));
        evaluate(self);
        self.context.pop();
        self.seen.truncate(seen);
    }

    fn if_found(&mut self, condition: &Term, outcome: bool, evaluate: impl FnOnce(&mut Self)) {
        let sign = if outcome { "" } else { "!" };
        self.within(|expressions| (format!("{sign}{} ==> ", expressions.operand(condition)), ""), evaluate);
    }

    /// Evaluates each of `terms` if all before it gave `outcome`.
    fn as_needed(&mut self, terms: &[Term], outcome: bool) {
        if let [first, rest @ ..] = terms {
            self.term(first);
            if rest.iter().any(has_steps) {
                self.if_found(first, outcome, |this| this.as_needed(rest, outcome));
            }
        }
    }

    pub fn term(&mut self, term: &Term) {
        if term.children().is_empty() && term.as_app().is_none() || !self.seen.insert(term.clone()) {
            return;
        }
        match term.kind() {
            Kind::App(Op::And | Op::Implies, operands) => self.as_needed(operands, true),
            Kind::App(Op::Or, operands) => self.as_needed(operands, false),
            Kind::App(Op::Ite, operands) => {
                self.term(&operands[0]);
                self.if_found(&operands[0], true, |this| this.term(&operands[1]));
                self.if_found(&operands[0], false, |this| this.term(&operands[2]));
            }
            Kind::App(Op::Check(duty), operands) => {
                self.condition(*duty, &operands[0]);
                self.term(&operands[1]);
            }
            Kind::App(Op::Call(call), operands) => {
                self.call(call.procedure, call.precondition, operands);
                if !self.expressions.defined.contains(&call.procedure) {
                    let name = self.expressions.name(call.procedure).to_string();
                    let called = format!("{name}.called({})", self.expressions.list(operands));
                    self.add(Duty::Assume, called);
                }
            }
            Kind::Ranged(_, var, parts) => {
                parts[..2].iter().for_each(|bound| self.term(bound));
                let context = |e: &mut Expressions| {
                    (format!("(forall {} :: {} ==> ", e.declaration(var), e.range(var, &parts[0], &parts[1])), ")")
                };
                self.within(context, |this| this.term(&parts[2]));
            }
            Kind::Quantified(_, vars, body) => {
                let binders =
                    |e: &mut Expressions| vars.iter().map(|var| e.declaration(var)).collect::<Vec<_>>().join(", ");
                self.within(|e| (format!("(forall {} :: ", binders(e)), ")"), |this| this.term(body));
            }
            _ => term.children().iter().for_each(|operand| self.term(operand)),
        }
    }

    /// The arguments of a call, and then its precondition.
    pub fn call(&mut self, id: ProcedureId, duty: Duty, arguments: &[Term]) {
        arguments.iter().for_each(|argument| self.term(argument));
        let callee = &self.expressions.program[id];
        let duty = self.settled(duty);
        if !matches!(duty, Duty::Prove(_)) {
            return;
        }
        if self.calls.iter().any(|call| call.0 == id) {
            // A precondition that calls its own function cannot be written out to the end.
            return self.add(duty, "false".into());
        }
        let operands = arguments.iter().map(|argument| self.expressions.operand(argument)).collect();
        let outer = self.expressions.bind(&callee.inputs, operands);
        let seen = std::mem::take(&mut self.seen);
        self.calls.push((id, duty));
        callee.interface.contract.requires.iter().for_each(|clause| self.condition(Duty::Caller, clause));
        self.calls.pop();
        self.seen = seen;
        self.expressions.unbind(outer);
    }
}

fn has_steps(term: &Term) -> bool {
    term.any(|part| matches!(part.as_app(), Some((Op::Check(_) | Op::Call(_), _))))
}

/// All that is known once `formulas` have been evaluated and found true.
pub fn known(expressions: &mut Expressions, formulas: &[Term]) -> Vec<String> {
    past(expressions, |evaluation| formulas.iter().for_each(|formula| evaluation.condition(Duty::Assume, formula)))
}

/// All that is known once an evaluation has succeeded.
pub fn past(expressions: &mut Expressions, evaluate: impl FnOnce(&mut Evaluation)) -> Vec<String> {
    let mut evaluation = Evaluation { is_past: true, ..Evaluation::new(expressions) };
    evaluate(&mut evaluation);
    evaluation.steps.into_iter().map(|step| step.formula).collect()
}
