//! The inner loop: the instructions of one call, on its registers.

use verif_ir::{Op, Undefined, Value};

use crate::Cutoff;
use crate::bytecode::{Binary, Event, Instruction, Register};

/// Executes instructions from `start` until one is an event, or the count of steps reaches `end`.
pub(crate) fn advance<'a>(
    instructions: &'a [Instruction],
    registers: &mut [Option<Value>],
    start: &mut usize,
    count: &mut u64,
    end: u64,
) -> Result<&'a Event, Cutoff> {
    let (mut place, mut steps) = (*start, *count);
    let pause = loop {
        if steps >= end {
            break Err(Cutoff::Steps);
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
            Instruction::Pause(event) => break Ok(&**event),
            _ => match general(registers, instruction, place) {
                Ok((next, work)) => (place, steps) = (next, steps + work),
                Err(cutoff) => break Err(cutoff),
            },
        }
    };
    (*start, *count) = (place, steps);
    pause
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
    if let Instruction::Apply(result, call) = instruction
        && call.0.is_update()
        && call.1[0] == *result
    {
        let rest = read_all(registers, &call.1[1..])?;
        let whole = registers[*result as usize].as_mut().ok_or(Cutoff::NoValue)?;
        return call.0.update(whole, &rest).map(|()| (next, work + whole.parts().len() as u64 / 64)).map_err(cutoff);
    }
    let mut apply = |op: &Op, operands: &[Value]| {
        work += operands.iter().map(|value| value.big_bits() as u64 / 16).sum::<u64>();
        let value = op.apply(operands).map_err(cutoff)?;
        work += match op {
            Op::Eq => operands[0].content().parts().len(),
            Op::Repeat | Op::Update | Op::Write | Op::Allocate => value.parts().len() / 4,
            Op::Coerce(_) => value.content().parts().len() * 4,
            Op::Pow => value.big_bits() / 16,
            _ => 0,
        } as u64;
        Ok(value)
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
        Instruction::Apply(result, call) => match call.1[..] {
            [only] => (*result, apply(&call.0, &[read(only)?])?),
            [left, right] => (*result, apply(&call.0, &[read(left)?, read(right)?])?),
            _ => (*result, apply(&call.0, &read_all(registers, &call.1)?)?),
        },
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

pub(crate) fn read_all(registers: &[Option<Value>], which: &[Register]) -> Result<Vec<Value>, Cutoff> {
    which.iter().map(|&register| registers[register as usize].clone().ok_or(Cutoff::NoValue)).collect()
}

fn cutoff(undefined: Undefined) -> Cutoff {
    match undefined {
        Undefined::TooLarge => Cutoff::NumberTooLarge,
        Undefined::OutsideDomain => Cutoff::NoValue,
    }
}
