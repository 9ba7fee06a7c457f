//! Compiles terms. Within one statement, a shared subterm is evaluated once.

use rustc_hash::FxHashSet;
use verif_ir::{Binder, Duty, Kind, Map, Op, ProcedureId, Term, Type, Value, Var};
use verif_source::Span;

use super::assembler::Assembler;
use super::{Fallibility, binders, conditions};
use crate::bytecode::{Binary, Call, Event, Instruction, Register, Target};

/// A deeper literal is built when it is run. It may be a DAG, which as a value would be walked as a tree.
const MOST_LITERAL_DEPTH: u32 = 4;

pub(super) struct Compiler<'a> {
    pub code: Assembler,
    pub fallibility: &'a Fallibility<'a>,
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

impl<'a> Compiler<'a> {
    pub fn new(fallibility: &'a Fallibility<'a>, span: Span) -> Self {
        let (code, leaves, scratch, scratch_in_use, shared, available) = Default::default();
        Compiler { code, fallibility, leaves, scratch, scratch_in_use, shared, available, span }
    }

    /// The register of a variable or a constant.
    pub fn leaf(&mut self, term: &Term) -> Register {
        *self.leaves.entry(term.clone()).or_insert_with(|| self.code.register(term.as_const().cloned()))
    }

    pub fn temporary(&mut self) -> Register {
        if self.scratch_in_use == self.scratch.len() {
            self.scratch.push(self.code.register(None));
        }
        self.scratch_in_use += 1;
        self.scratch[self.scratch_in_use - 1]
    }

    /// Compiles code after which its temporaries are free.
    pub fn with_scratch(&mut self, compile: impl FnOnce(&mut Self)) {
        let in_use = self.scratch_in_use;
        compile(self);
        self.scratch_in_use = in_use;
    }

    /// Compiles code that not every path runs.
    pub fn conditionally(&mut self, compile: impl FnOnce(&mut Self)) {
        let available = self.available.len();
        compile(self);
        self.available.truncate(available);
    }

    /// Compiles code in which `var` means what is in the register.
    pub fn within(&mut self, var: &Var, register: Register, compile: impl FnOnce(&mut Self)) {
        match self.leaves.insert(var.term(), register) {
            Some(shadowed) => {
                let available = std::mem::take(&mut self.available);
                compile(self);
                self.available = available;
                self.leaves.insert(var.term(), shadowed);
            }
            None => {
                self.conditionally(compile);
                self.leaves.swap_remove(&**var);
            }
        }
    }

    pub fn is_shared(&self, term: &Term) -> bool {
        self.shared.contains(term)
    }

    /// Starts a statement that evaluates `terms`.
    pub fn begin<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>, span: Span) {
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

    pub fn check(&mut self, formula: &Term, duty: Duty) {
        let (holds, fails) = (self.code.label(), self.code.label());
        conditions::branch(self, formula, holds, fails);
        self.code.place(fails);
        self.code.pause(match duty {
            Duty::Prove(obligation) => Event::Fail(obligation),
            Duty::Assume => Event::Discard(self.span),
            Duty::Caller => Event::Refuse,
        });
        self.code.place(holds);
    }

    pub fn call<'t>(
        &mut self,
        event: fn(Call) -> Event,
        result: Option<Register>,
        procedure: Option<ProcedureId>,
        precondition: Duty,
        args: impl IntoIterator<Item = &'t Term>,
    ) {
        let args = args.into_iter().map(|arg| self.operand(arg)).collect();
        self.code.pause(event(Call { procedure, args, result, precondition, span: self.span }));
    }

    /// A register that holds the term's value.
    pub fn operand(&mut self, term: &Term) -> Register {
        if matches!(term.kind(), Kind::Var { .. } | Kind::Const(Value::Int(_) | Value::Bool(_))) {
            return self.leaf(term);
        }
        if let Some(&register) = self.available.get(term) {
            return register;
        }
        let is_shared = self.is_shared(term);
        if !is_shared && let Some((Op::Check(duty), [condition, value])) = term.as_app() {
            self.check(condition, *duty);
            return self.operand(value);
        }
        let register = if is_shared { self.code.register(None) } else { self.temporary() };
        self.evaluate(register, term);
        if is_shared {
            self.available.insert(term.clone(), register);
        }
        register
    }

    /// Only the last instruction on each path writes `result`, so the term may read it.
    pub fn compute(&mut self, result: Register, term: &Term) {
        if term.depth() == 0 || self.is_shared(term) {
            let source = self.operand(term);
            self.code.emit(Instruction::Move(result, source));
        } else {
            self.evaluate(result, term);
        }
    }

    fn evaluate(&mut self, result: Register, term: &Term) {
        self.with_scratch(|c| match term.kind() {
            _ if let Some(value) = literal(term) => c.code.emit(Instruction::Load(result, Box::new(value))),
            _ if conditions::is_decided_by_jumps(term) => c.either(
                |c, then, otherwise| conditions::decide(c, term, then, otherwise),
                |c, n| c.compute(result, &Term::constant(n == 0)),
            ),
            Kind::Bound(Binder::Let, var, parts) => binders::bind(c, var, &parts[0], |c| c.compute(result, &parts[1])),
            Kind::Bound(binder, var, parts) => binders::collect(c, result, *binder, var, parts, term.ty()),
            Kind::App(op, operands) => c.application(result, term, op, operands),
            _ => c.code.pause(Event::GiveUp),
        });
    }

    fn application(&mut self, result: Register, term: &Term, op: &Op, operands: &[Term]) {
        match (op, operands) {
            (Op::Ite, [condition, arms @ ..]) => self.either(
                |c, then, otherwise| conditions::branch(c, condition, then, otherwise),
                |c, n| c.compute(result, &arms[n]),
            ),
            (Op::Check(duty), [condition, value]) => {
                self.check(condition, *duty);
                self.compute(result, value);
            }
            (Op::Call(call), _) => {
                self.call(Event::Call, Some(result), Some(call.procedure), call.precondition, operands)
            }
            (Op::Invoke, _) => self.call(Event::Call, Some(result), None, Duty::Assume, operands),
            (Op::Add | Op::Mul | Op::Div | Op::Mod, [first, rest @ ..])
                if *term.ty() == Type::Int && !rest.is_empty() =>
            {
                self.arithmetic(result, op, first, rest);
            }
            (Op::Neg, [_]) if *term.ty() == Type::Int => {
                self.arithmetic(result, &Op::Add, &Term::int(0), std::slice::from_ref(term));
            }
            (Op::Get(name), [record]) if let Type::Record(fields) = record.ty() => {
                let place = fields.iter().position(|field| field.0 == *name).expect("a field of the record");
                let left = self.operand(record);
                self.code.emit(Instruction::Field(Binary { result, left, right: place as u32 }));
            }
            _ => {
                let registers = operands.iter().map(|operand| self.operand(operand)).collect();
                match op {
                    Op::Pick(choice) => self.code.pause(Event::Pick(result, *choice, registers)),
                    Op::Foreign(foreign) => self.code.pause(Event::Foreign(result, foreign.clone(), registers)),
                    _ => self.code.emit(Instruction::Apply(result, Box::new((op.clone(), registers)))),
                }
            }
        }
    }

    fn arithmetic(&mut self, result: Register, op: &Op, first: &Term, rest: &[Term]) {
        let mut left = self.operand(first);
        let partial = if rest.len() > 1 { self.temporary() } else { result };
        for (i, term) in rest.iter().enumerate() {
            let (instruction, term): (fn(Binary) -> Instruction, _) = match (op, term.as_app()) {
                (Op::Add, Some((Op::Neg, [negated]))) => (Instruction::Subtract, negated),
                (Op::Add, _) => (Instruction::Add, term),
                (Op::Mul, _) => (Instruction::Multiply, term),
                (Op::Div, _) => (Instruction::Divide, term),
                _ => (Instruction::Remainder, term),
            };
            let result = if i + 1 == rest.len() { result } else { partial };
            self.with_scratch(|c| {
                let right = c.operand(term);
                c.code.emit(instruction(Binary { result, left, right }));
            });
            left = partial;
        }
    }

    /// Runs arm 0 where `branch` goes to its first label, and arm 1 where it goes to its second.
    pub fn either(&mut self, branch: impl FnOnce(&mut Self, Target, Target), arm: impl Fn(&mut Self, usize)) {
        let (then, otherwise, end) = (self.code.label(), self.code.label(), self.code.label());
        branch(self, then, otherwise);
        self.code.place(then);
        self.conditionally(|c| arm(c, 0));
        self.code.emit(Instruction::Jump(end));
        self.code.place(otherwise);
        self.conditionally(|c| arm(c, 1));
        self.code.place(end);
    }
}

/// The value of a term that only builds data from constants.
pub fn literal(term: &Term) -> Option<Value> {
    match term.kind() {
        Kind::Const(value) => Some(value.clone()),
        _ if term.depth() > MOST_LITERAL_DEPTH => None,
        Kind::App(op @ (Op::Seq(_) | Op::SetOf(_) | Op::MapOf(..) | Op::Record(_)), parts)
        | Kind::App(op @ (Op::Coerce(_) | Op::ToReal | Op::Neg), parts) => {
            op.apply(&parts.iter().map(literal).collect::<Option<Vec<_>>>()?).ok()
        }
        _ => None,
    }
}
