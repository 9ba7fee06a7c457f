//! Compiles terms. Within one statement, a shared subterm is evaluated once.

use rustc_hash::FxHashSet;
use verif_ir::{Duty, Kind, Map, Op, ProcedureId, Quantifier, Term, Type, Var};
use verif_source::Span;

use super::assembler::Assembler;
use crate::bytecode::{Binary, Call, Event, Instruction, Register, Target, Test};

pub(super) struct Compiler {
    pub code: Assembler,
    leaves: Map<Term, Register>,
    /// Scratch registers; those from `scratch_in_use` on are free.
    scratch: Vec<Register>,
    scratch_in_use: usize,
    /// The statement's compound subterms that have several parents.
    shared: FxHashSet<Term>,
    /// Those of them that every path to the next instruction has evaluated.
    available: Map<Term, Register>,
    span: Span,
}

impl Compiler {
    pub fn new(span: Span) -> Self {
        let (code, leaves, scratch, scratch_in_use, shared, available) = Default::default();
        Compiler { code, leaves, scratch, scratch_in_use, shared, available, span }
    }

    /// The register of a variable or a constant.
    pub fn leaf(&mut self, term: &Term) -> Register {
        *self.leaves.entry(term.clone()).or_insert_with(|| self.code.register(term.as_const().cloned()))
    }

    fn temporary(&mut self) -> Register {
        if self.scratch_in_use == self.scratch.len() {
            self.scratch.push(self.code.register(None));
        }
        self.scratch_in_use += 1;
        self.scratch[self.scratch_in_use - 1]
    }

    /// Starts a statement that evaluates `terms`.
    pub fn begin<'a>(&mut self, terms: impl IntoIterator<Item = &'a Term>, span: Span) {
        (self.span, self.scratch_in_use) = (span, 0);
        self.available.clear();
        self.shared.clear();
        let mut seen = FxHashSet::default();
        Term::visit(terms, |term| {
            let repeated = term.children().iter().filter(|child| child.depth() > 0 && !seen.insert(*child));
            self.shared.extend(repeated.cloned());
            true
        });
    }

    pub fn assign(&mut self, var: &Var, value: &Term, span: Span) {
        self.begin([value], span);
        let register = self.leaf(var);
        self.compute(register, value);
    }

    pub fn require(&mut self, formula: &Term, duty: Duty, span: Span) {
        self.begin([formula], span);
        self.check(formula, duty);
    }

    fn check(&mut self, formula: &Term, duty: Duty) {
        let (holds, fails) = (self.code.label(), self.code.label());
        self.branch(formula, holds, fails);
        self.code.place(fails);
        self.code.pause(match duty {
            Duty::Prove(obligation) => Event::Fail(obligation),
            Duty::Assume => Event::Discard(self.span),
            Duty::Caller => Event::Refuse,
        });
        self.code.place(holds);
    }

    pub fn call<'a>(
        &mut self,
        result: Option<Register>,
        procedure: Option<ProcedureId>,
        precondition: Duty,
        args: impl IntoIterator<Item = &'a Term>,
    ) {
        let args = args.into_iter().map(|arg| self.operand(arg)).collect();
        self.code.pause(Event::Call(Call { procedure, args, result, precondition, span: self.span }));
    }

    /// Compiles code that not every path runs.
    fn conditionally(&mut self, compile: impl FnOnce(&mut Self)) {
        let available = self.available.len();
        compile(self);
        self.available.truncate(available);
    }

    fn operand(&mut self, term: &Term) -> Register {
        if matches!(term.kind(), Kind::Const(_) | Kind::Var { .. }) {
            return self.leaf(term);
        }
        if let Some(&register) = self.available.get(term) {
            return register;
        }
        let is_shared = self.shared.contains(term);
        let register = if is_shared { self.code.register(None) } else { self.temporary() };
        self.evaluate(register, term);
        if is_shared {
            self.available.insert(term.clone(), register);
        }
        register
    }

    /// Only the last instruction on each path writes `result`, so the term may read it.
    fn compute(&mut self, result: Register, term: &Term) {
        if term.depth() == 0 || self.shared.contains(term) {
            let source = self.operand(term);
            self.code.emit(Instruction::Move(result, source));
        } else {
            self.evaluate(result, term);
        }
    }

    fn evaluate(&mut self, result: Register, term: &Term) {
        let in_use = self.scratch_in_use;
        let truth = [true, false].map(Term::constant);
        match term.as_app() {
            _ if matches!(term.kind(), Kind::Ranged(..) | Kind::App(Op::And | Op::Or | Op::Implies, _)) => {
                self.select(result, |compiler, then, otherwise| compiler.decide(term, then, otherwise), &truth);
            }
            None => self.code.pause(Event::GiveUp),
            Some((Op::Ite, [condition, arms @ ..])) => {
                self.select(result, |compiler, then, otherwise| compiler.branch(condition, then, otherwise), arms);
            }
            Some((Op::Check(duty), [condition, value])) => {
                self.check(condition, *duty);
                self.compute(result, value);
            }
            Some((Op::Call(call), args)) => self.call(Some(result), Some(call.procedure), call.precondition, args),
            Some((Op::Invoke, operands)) => self.call(Some(result), None, Duty::Assume, operands),
            Some((op @ (Op::Add | Op::Mul | Op::Div | Op::Mod), [first, rest @ ..]))
                if *term.ty() == Type::Int && !rest.is_empty() =>
            {
                self.arithmetic(result, op, first, rest);
            }
            Some((Op::Neg, [_])) if *term.ty() == Type::Int => {
                self.arithmetic(result, &Op::Add, &Term::int(0), std::slice::from_ref(term));
            }
            Some((op, operands)) => {
                let registers = operands.iter().map(|operand| self.operand(operand)).collect();
                self.code.emit(Instruction::Apply(result, Box::new((op.clone(), registers))));
            }
        }
        self.scratch_in_use = in_use;
    }

    fn arithmetic(&mut self, result: Register, op: &Op, first: &Term, rest: &[Term]) {
        let mut left = self.operand(first);
        let partial = self.temporary();
        for (i, term) in rest.iter().enumerate() {
            let in_use = self.scratch_in_use;
            let (instruction, term): (fn(Binary) -> Instruction, _) = match (op, term.as_app()) {
                (Op::Add, Some((Op::Neg, [negated]))) => (Instruction::Subtract, negated),
                (Op::Add, _) => (Instruction::Add, term),
                (Op::Mul, _) => (Instruction::Multiply, term),
                (Op::Div, _) => (Instruction::Divide, term),
                _ => (Instruction::Remainder, term),
            };
            let right = self.operand(term);
            let result = if i + 1 == rest.len() { result } else { partial };
            self.code.emit(instruction(Binary { result, left, right }));
            left = partial;
            self.scratch_in_use = in_use;
        }
    }

    fn select(&mut self, result: Register, branch: impl FnOnce(&mut Self, Target, Target), arms: &[Term]) {
        let (then, otherwise, end) = (self.code.label(), self.code.label(), self.code.label());
        branch(self, then, otherwise);
        self.code.place(then);
        self.conditionally(|compiler| compiler.compute(result, &arms[0]));
        self.code.emit(Instruction::Jump(end));
        self.code.place(otherwise);
        self.conditionally(|compiler| compiler.compute(result, &arms[1]));
        self.code.place(end);
    }

    pub fn branch(&mut self, condition: &Term, then: Target, otherwise: Target) {
        if self.shared.contains(condition) {
            self.test(Instruction::IfEqual, condition, &Term::constant(true), then, otherwise);
        } else {
            self.decide(condition, then, otherwise);
        }
    }

    fn decide(&mut self, condition: &Term, then: Target, otherwise: Target) {
        match condition.as_app() {
            _ if let Some(holds) = condition.as_bool() => {
                self.code.emit(Instruction::Jump(if holds { then } else { otherwise }));
            }
            _ if let Kind::Ranged(quantifier, var, parts) = condition.kind() => {
                self.search(*quantifier, var, parts, then, otherwise);
            }
            Some((Op::Not, [inner])) => self.branch(inner, otherwise, then),
            Some((Op::And, operands)) => self.chain(operands.iter().map(|term| (term, false)), otherwise, then),
            Some((Op::Or, operands)) => self.chain(operands.iter().map(|term| (term, true)), then, otherwise),
            Some((Op::Implies, [a, b])) => self.chain([(a, false), (b, true)], then, otherwise),
            Some((Op::Eq, [a, b])) => self.test(Instruction::IfEqual, a, b, then, otherwise),
            Some((Op::Le, [a, b]) | (Op::Ge, [b, a])) => self.test(Instruction::IfAtMost, a, b, then, otherwise),
            Some((Op::Gt, [a, b]) | (Op::Lt, [b, a])) => self.test(Instruction::IfAtMost, a, b, otherwise, then),
            _ => self.test(Instruction::IfEqual, condition, &Term::constant(true), then, otherwise),
        }
    }

    /// Goes to `early` at the first condition that has the value beside it, and to `last` if none has.
    fn chain<'a>(&mut self, conditions: impl IntoIterator<Item = (&'a Term, bool)>, early: Target, last: Target) {
        let mut after_first = None;
        for (condition, decisive) in conditions {
            let next = self.code.label();
            let (then, otherwise) = if decisive { (early, next) } else { (next, early) };
            self.branch(condition, then, otherwise);
            self.code.place(next);
            after_first.get_or_insert(self.available.len());
        }
        self.code.emit(Instruction::Jump(last));
        self.available.truncate(after_first.unwrap_or(usize::MAX));
    }

    fn search(&mut self, quantifier: Quantifier, var: &Var, parts: &[Term; 3], then: Target, otherwise: Target) {
        let (index, high, one) = (self.code.register(None), self.code.register(None), self.leaf(&Term::int(1)));
        self.compute(index, &parts[0]);
        self.compute(high, &parts[1]);
        let (head, body, next) = (self.code.label(), self.code.label(), self.code.label());
        let (exhausted, holds, fails) = match quantifier {
            Quantifier::Forall => (then, next, otherwise),
            Quantifier::Exists => (otherwise, then, next),
        };
        self.code.place(head);
        self.code.emit(Instruction::IfAtMost(Test { left: high, right: index, then: exhausted, otherwise: body }));
        self.code.place(body);
        let available = self.available.clone();
        let shadowed = self.leaves.insert(var.term(), index);
        if shadowed.is_some() {
            self.available.clear();
        }
        self.branch(&parts[2], holds, fails);
        self.available = available;
        match shadowed {
            Some(register) => self.leaves.insert(var.term(), register),
            None => self.leaves.swap_remove(&**var),
        };
        self.code.place(next);
        self.code.emit(Instruction::Add(Binary { result: index, left: index, right: one }));
        self.code.emit(Instruction::Jump(head));
    }

    fn test(&mut self, instruction: fn(Test) -> Instruction, a: &Term, b: &Term, then: Target, otherwise: Target) {
        let in_use = self.scratch_in_use;
        let (left, right) = (self.operand(a), self.operand(b));
        self.code.emit(instruction(Test { left, right, then, otherwise }));
        self.scratch_in_use = in_use;
    }
}
