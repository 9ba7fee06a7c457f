//! Runs compiled procedures.

use verif_ir::{Deadline, ObligationId, Op, Procedure, Undefined, Value, Var};
use verif_source::Span;

use crate::Choices;
use crate::bytecode::{Binary, Code, Instruction, Register, compile};

/// The steps between two looks at the clock.
const SLICE: u64 = 1 << 16;

/// A run that changes its choice more often than this could not be repeated from a command line.
const MOST_CHOICES: usize = 10_000;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub steps: u64,
    pub deadline: Deadline,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub outcome: Outcome,
    pub steps: u64,
    /// Whether it made a choice.
    pub chose: bool,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// With the variables that have a value.
    Finished(Vec<(Var, Value)>),
    Failed(FailedRun),
    /// The assumption at this place was false.
    Discarded(Span),
    /// The run neither proves nor refutes.
    Cut(Cutoff),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cutoff {
    Steps,
    Time,
    Choices,
    NumberTooLarge,
    /// It met a term that has no value, such as an unbounded quantifier.
    NoValue,
}

/// A run that broke an obligation. Only [`Machine::run`] makes one.
#[derive(Clone, Debug)]
pub struct FailedRun {
    obligation: ObligationId,
    inputs: Vec<(Var, Value)>,
    choices: Choices,
    state: Vec<(Var, Value)>,
    steps: u64,
}

impl FailedRun {
    pub fn obligation(&self) -> ObligationId {
        self.obligation
    }

    pub fn inputs(&self) -> &[(Var, Value)] {
        &self.inputs
    }

    pub fn choices(&self) -> &Choices {
        &self.choices
    }

    /// The variables that had a value at the failure.
    pub fn state(&self) -> &[(Var, Value)] {
        &self.state
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }
}

/// A procedure, compiled once to be run many times.
pub struct Machine<'a> {
    procedure: &'a Procedure,
    code: Code,
}

/// Why the instructions stopped.
enum Pause {
    Finished,
    Failed(ObligationId),
    Discarded(Span),
    Cut(Cutoff),
    Havoc(Register),
}

impl<'a> Machine<'a> {
    pub fn new(procedure: &'a Procedure) -> Self {
        Machine { procedure, code: compile(procedure) }
    }

    pub fn procedure(&self) -> &'a Procedure {
        self.procedure
    }

    /// Runs on one value for each input. `choose` gives each `havoc` a value of its variable's type.
    pub fn run(&self, inputs: &[Value], choose: &mut dyn FnMut(&Var) -> Value, limits: Limits) -> Run {
        let procedure = self.procedure;
        assert!(
            inputs.iter().map(Value::ty).eq(procedure.inputs.iter().map(|var| var.ty().clone())),
            "ill-typed inputs"
        );
        let mut frame = Frame { registers: self.code.registers.clone(), place: 0, steps: 0 };
        frame.registers.iter_mut().zip(inputs).for_each(|(register, value)| *register = Some(value.clone()));
        let mut choices = Choices::default();
        let mut slice_end = SLICE.min(limits.steps);
        let outcome = loop {
            let state = |frame: &Frame| {
                let values = procedure.vars().zip(&frame.registers);
                values.filter_map(|(var, value)| Some((var.clone(), value.clone()?))).collect()
            };
            match frame.advance(&self.code.instructions, slice_end) {
                Pause::Havoc(_) if choices.repeats().len() > MOST_CHOICES => break Outcome::Cut(Cutoff::Choices),
                Pause::Havoc(register) => {
                    let value = choose(procedure.vars().nth(register as usize).expect("a variable's register"));
                    choices.push(value.clone(), 1);
                    frame.registers[register as usize] = Some(value);
                }
                Pause::Cut(Cutoff::Steps) if limits.deadline.check().is_err() => break Outcome::Cut(Cutoff::Time),
                Pause::Cut(Cutoff::Steps) if frame.steps < limits.steps => {
                    slice_end = (frame.steps + SLICE).min(limits.steps)
                }
                Pause::Cut(cutoff) => break Outcome::Cut(cutoff),
                Pause::Discarded(span) => break Outcome::Discarded(span),
                Pause::Finished => break Outcome::Finished(state(&frame)),
                Pause::Failed(obligation) => {
                    let inputs = procedure.inputs.iter().cloned().zip(inputs.iter().cloned()).collect();
                    let (choices, state) = (choices.clone(), state(&frame));
                    break Outcome::Failed(FailedRun { obligation, inputs, choices, state, steps: frame.steps });
                }
            }
        };
        Run { outcome, steps: frame.steps, chose: !choices.is_empty() }
    }
}

struct Frame {
    registers: Vec<Option<Value>>,
    place: usize,
    steps: u64,
}

impl Frame {
    /// Executes instructions until one needs the caller, or `steps` reaches `end`.
    fn advance(&mut self, instructions: &[Instruction], end: u64) -> Pause {
        let (mut place, mut steps) = (self.place, self.steps);
        let registers = &mut self.registers[..];
        let pause = loop {
            if steps >= end {
                break Pause::Cut(Cutoff::Steps);
            }
            let instruction = &instructions[place];
            place += 1;
            steps += 1;
            match instruction {
                Instruction::Add(b) if small(registers, b, i64::checked_add) => continue,
                Instruction::Subtract(b) if small(registers, b, i64::checked_sub) => continue,
                Instruction::Multiply(b) if small(registers, b, i64::checked_mul) => continue,
                Instruction::Divide(b) if small(registers, b, i64::checked_div_euclid) => continue,
                Instruction::Remainder(b) if small(registers, b, i64::checked_rem_euclid) => continue,
                Instruction::IfAtMost(test) if let Some((a, b)) = small_pair(registers, test.left, test.right) => {
                    place = jump(a <= b, test.then, test.otherwise);
                }
                Instruction::IfEqual(test) if let Some((a, b)) = small_pair(registers, test.left, test.right) => {
                    place = jump(a == b, test.then, test.otherwise);
                }
                Instruction::Move(result, source) if registers[*source as usize].is_some() => {
                    registers[*result as usize] = registers[*source as usize].clone();
                }
                Instruction::Jump(target) => place = *target as usize,
                Instruction::Havoc(register) => break Pause::Havoc(*register),
                Instruction::Fail(obligation) => break Pause::Failed(*obligation),
                Instruction::Discard(span) => break Pause::Discarded(*span),
                Instruction::Stop => break Pause::Finished,
                _ => match general(registers, instruction, place) {
                    Ok((next, work)) => (place, steps) = (next, steps + work),
                    Err(cutoff) => break Pause::Cut(cutoff),
                },
            }
        };
        (self.place, self.steps) = (place, steps);
        pause
    }
}

/// A real branch, which the processor can predict. A conditional move would make each step wait for the last.
#[inline(always)]
fn jump(holds: bool, then: u32, otherwise: u32) -> usize {
    if holds {
        then as usize
    } else {
        std::hint::cold_path();
        otherwise as usize
    }
}

#[inline(always)]
fn small_pair(registers: &[Option<Value>], left: Register, right: Register) -> Option<(i64, i64)> {
    match (&registers[left as usize], &registers[right as usize]) {
        (Some(Value::Int(a)), Some(Value::Int(b))) => Some((*a, *b)),
        _ => None,
    }
}

/// Does the operation if its operands and its result are all small integers.
#[inline(always)]
fn small(registers: &mut [Option<Value>], binary: &Binary, operation: fn(i64, i64) -> Option<i64>) -> bool {
    let Some(n) = small_pair(registers, binary.left, binary.right).and_then(|(a, b)| operation(a, b)) else {
        return false;
    };
    match &mut registers[binary.result as usize] {
        Some(Value::Int(old)) => *old = n,
        other => *other = Some(Value::Int(n)),
    }
    true
}

/// Executes what the fast paths leave. Returns the next place, and the work that it took in steps.
#[inline(never)]
fn general(registers: &mut [Option<Value>], instruction: &Instruction, next: usize) -> Result<(usize, u64), Cutoff> {
    let mut work = 8;
    let mut apply = |op: &Op, operands: &[Value]| {
        work += operands.iter().map(|value| value.big_bits() as u64 / 16).sum::<u64>();
        op.apply(operands).map_err(|undefined| match undefined {
            Undefined::TooLarge => Cutoff::NumberTooLarge,
            Undefined::OutsideDomain => Cutoff::NoValue,
        })
    };
    let read = |register: Register| registers[register as usize].clone().ok_or(Cutoff::NoValue);
    let pair = |b: &Binary| Ok([read(b.left)?, read(b.right)?]);
    let (result, value) = match instruction {
        Instruction::Add(b) => (b.result, apply(&Op::Add, &pair(b)?)?),
        Instruction::Multiply(b) => (b.result, apply(&Op::Mul, &pair(b)?)?),
        Instruction::Divide(b) => (b.result, apply(&Op::Div, &pair(b)?)?),
        Instruction::Remainder(b) => (b.result, apply(&Op::Mod, &pair(b)?)?),
        Instruction::Subtract(b) => {
            let negated = apply(&Op::Neg, &[read(b.right)?])?;
            (b.result, apply(&Op::Add, &[read(b.left)?, negated])?)
        }
        Instruction::Apply(result, call) => {
            (*result, apply(&call.0, &call.1.iter().map(|&register| read(register)).collect::<Result<Vec<_>, _>>()?)?)
        }
        Instruction::IfAtMost(test) | Instruction::IfEqual(test) => {
            let op = if matches!(instruction, Instruction::IfEqual(_)) { Op::Eq } else { Op::Le };
            let holds = apply(&op, &[read(test.left)?, read(test.right)?])? == Value::Bool(true);
            return Ok((jump(holds, test.then, test.otherwise), work));
        }
        _ => return Err(Cutoff::NoValue),
    };
    registers[result as usize] = Some(value);
    Ok((next, work))
}
