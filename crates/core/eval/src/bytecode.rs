//! Compiles a control-flow graph to instructions over registers.

use verif_ir::cfg::{Action, Cfg, Exit, Loops};
use verif_ir::{Kind, Map, ObligationId, Op, Procedure, Term, Type, Value};
use verif_source::Span;

pub(crate) type Register = u32;
/// An index into the instructions; while compiling, into the labels.
pub(crate) type Target = u32;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Binary {
    pub result: Register,
    pub left: Register,
    pub right: Register,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    pub left: Register,
    pub right: Register,
    pub then: Target,
    pub otherwise: Target,
}

#[derive(Clone, Debug)]
pub(crate) enum Instruction {
    Move(Register, Register),
    Add(Binary),
    Subtract(Binary),
    Multiply(Binary),
    Divide(Binary),
    Remainder(Binary),
    Apply(Register, Box<(Op, Vec<Register>)>),
    IfAtMost(Test),
    IfEqual(Test),
    Jump(Target),
    Havoc(Register),
    Fail(ObligationId),
    Discard(Span),
    /// A term that cannot be run.
    GiveUp,
    Stop,
}

pub(crate) struct Code {
    pub instructions: Vec<Instruction>,
    /// The registers at the start. The procedure's variables come first, in order; constants are filled in.
    pub registers: Vec<Option<Value>>,
}

pub(crate) fn compile(procedure: &Procedure) -> Code {
    let cfg = Cfg::new(procedure, Loops::Keep);
    let mut compiler = Compiler { labels: vec![0; cfg.nodes.len()], ..Compiler::default() };
    for var in procedure.vars() {
        compiler.leaf(var);
    }
    for (id, node) in cfg.nodes.iter().enumerate() {
        compiler.place(id as Target);
        node.actions.iter().for_each(|(action, span)| compiler.action(action, *span));
        match &node.exit {
            Exit::Goto(target) if *target == id + 1 => {}
            Exit::Goto(target) => compiler.emit(Instruction::Jump(*target as Target)),
            Exit::Branch { condition, then, otherwise, .. } => {
                compiler.branch(condition, *then as Target, *otherwise as Target);
            }
            Exit::Stop => compiler.emit(Instruction::Stop),
        }
    }
    compiler.link()
}

#[derive(Default)]
struct Compiler {
    instructions: Vec<Instruction>,
    registers: Vec<Option<Value>>,
    leaves: Map<Term, Register>,
    /// Scratch registers; those from `scratch_in_use` on are free.
    scratch: Vec<Register>,
    scratch_in_use: usize,
    labels: Vec<Target>,
}

impl Compiler {
    fn emit(&mut self, instruction: Instruction) {
        self.instructions.push(instruction);
    }

    fn label(&mut self) -> Target {
        self.labels.push(0);
        self.labels.len() as Target - 1
    }

    fn place(&mut self, label: Target) {
        self.labels[label as usize] = self.instructions.len() as Target;
    }

    fn register(&mut self, initial: Option<Value>) -> Register {
        self.registers.push(initial);
        self.registers.len() as Register - 1
    }

    /// The register of a variable or a constant.
    fn leaf(&mut self, term: &Term) -> Register {
        if !self.leaves.contains_key(term) {
            let register = self.register(term.as_const().cloned());
            self.leaves.insert(term.clone(), register);
        }
        self.leaves[term]
    }

    fn temporary(&mut self) -> Register {
        if self.scratch_in_use == self.scratch.len() {
            let register = self.register(None);
            self.scratch.push(register);
        }
        self.scratch_in_use += 1;
        self.scratch[self.scratch_in_use - 1]
    }

    fn action(&mut self, action: &Action, span: Span) {
        match action {
            Action::Assign(var, value) => {
                let register = self.leaf(var);
                self.compute(register, value);
            }
            Action::Havoc(var) => {
                let register = self.leaf(var);
                self.emit(Instruction::Havoc(register));
            }
            Action::Assume(formula) => self.unless(formula, Instruction::Discard(span)),
            Action::Check(obligation, formula) => self.unless(formula, Instruction::Fail(*obligation)),
            Action::Forget(..) | Action::Call(_) => self.emit(Instruction::GiveUp),
        }
    }

    fn unless(&mut self, formula: &Term, ending: Instruction) {
        let (holds, fails) = (self.label(), self.label());
        self.branch(formula, holds, fails);
        self.place(fails);
        self.emit(ending);
        self.place(holds);
    }

    fn operand(&mut self, term: &Term) -> Register {
        if matches!(term.kind(), Kind::Const(_) | Kind::Var { .. }) {
            return self.leaf(term);
        }
        let register = self.temporary();
        self.compute(register, term);
        register
    }

    /// Only the last instruction on each path writes `result`, so the term may read it.
    fn compute(&mut self, result: Register, term: &Term) {
        let in_use = self.scratch_in_use;
        match term.kind() {
            Kind::Const(_) | Kind::Var { .. } => {
                let source = self.leaf(term);
                self.emit(Instruction::Move(result, source));
            }
            Kind::Quantified(..) | Kind::Ranged(..) => self.emit(Instruction::GiveUp),
            Kind::App(op, operands) => match (op, &operands[..]) {
                (Op::Ite, [condition, a, b]) => self.select(result, condition, a, b),
                (Op::And | Op::Or | Op::Implies, _) => {
                    self.select(result, term, &Term::constant(true), &Term::constant(false))
                }
                (Op::Add | Op::Mul | Op::Div | Op::Mod, [first, rest @ ..])
                    if *term.ty() == Type::Int && !rest.is_empty() =>
                {
                    self.arithmetic(result, op, first, rest);
                }
                (Op::Neg, [_]) if *term.ty() == Type::Int => {
                    self.arithmetic(result, &Op::Add, &Term::int(0), std::slice::from_ref(term))
                }
                _ => {
                    let registers = operands.iter().map(|operand| self.operand(operand)).collect();
                    self.emit(Instruction::Apply(result, Box::new((op.clone(), registers))));
                }
            },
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
            self.emit(instruction(Binary { result: if i + 1 == rest.len() { result } else { partial }, left, right }));
            left = partial;
            self.scratch_in_use = in_use;
        }
    }

    fn select(&mut self, result: Register, condition: &Term, a: &Term, b: &Term) {
        let (then, otherwise, end) = (self.label(), self.label(), self.label());
        self.branch(condition, then, otherwise);
        self.place(then);
        self.compute(result, a);
        self.emit(Instruction::Jump(end));
        self.place(otherwise);
        self.compute(result, b);
        self.place(end);
    }

    fn branch(&mut self, condition: &Term, then: Target, otherwise: Target) {
        match condition.as_app() {
            _ if let Some(holds) = condition.as_bool() => {
                self.emit(Instruction::Jump(if holds { then } else { otherwise }))
            }
            Some((Op::Not, [inner])) => self.branch(inner, otherwise, then),
            Some((op @ (Op::And | Op::Or), operands)) => {
                for operand in operands {
                    let next = self.label();
                    let (on_true, on_false) = if *op == Op::And { (next, otherwise) } else { (then, next) };
                    self.branch(operand, on_true, on_false);
                    self.place(next);
                }
                self.emit(Instruction::Jump(if *op == Op::And { then } else { otherwise }));
            }
            Some((Op::Implies, [premise, conclusion])) => {
                let next = self.label();
                self.branch(premise, next, then);
                self.place(next);
                self.branch(conclusion, then, otherwise);
            }
            Some((Op::Eq, [a, b])) => self.test(Instruction::IfEqual, a, b, then, otherwise),
            Some((Op::Le, [a, b]) | (Op::Ge, [b, a])) => self.test(Instruction::IfAtMost, a, b, then, otherwise),
            Some((Op::Gt, [a, b]) | (Op::Lt, [b, a])) => self.test(Instruction::IfAtMost, a, b, otherwise, then),
            _ => self.test(Instruction::IfEqual, condition, &Term::constant(true), then, otherwise),
        }
    }

    fn test(&mut self, instruction: fn(Test) -> Instruction, a: &Term, b: &Term, then: Target, otherwise: Target) {
        let in_use = self.scratch_in_use;
        let (left, right) = (self.operand(a), self.operand(b));
        self.emit(instruction(Test { left, right, then, otherwise }));
        self.scratch_in_use = in_use;
    }

    /// Turns labels into places, skips jumps to jumps, and makes a jump to a test that test.
    fn link(self) -> Code {
        let Compiler { instructions: unlinked, registers, labels, .. } = self;
        let resolve = |label: Target| {
            let next = |&place: &Target| match unlinked[place as usize] {
                Instruction::Jump(label) => Some(labels[label as usize]),
                _ => None,
            };
            // An empty endless loop is a cycle of jumps.
            std::iter::successors(Some(labels[label as usize]), next).take(8).last().expect("the first place")
        };
        let linked = |test: &Test| Test { then: resolve(test.then), otherwise: resolve(test.otherwise), ..*test };
        let instructions = unlinked.iter().map(|instruction| {
            let target = if let Instruction::Jump(label) = instruction { Some(resolve(*label)) } else { None };
            match (target.map_or(instruction, |place| &unlinked[place as usize]), target) {
                (Instruction::IfAtMost(test), _) => Instruction::IfAtMost(linked(test)),
                (Instruction::IfEqual(test), _) => Instruction::IfEqual(linked(test)),
                (_, Some(place)) => Instruction::Jump(place),
                (other, None) => other.clone(),
            }
        });
        Code { instructions: instructions.collect(), registers }
    }
}
