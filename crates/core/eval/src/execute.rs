//! The inner loop: the instructions of one call, on its registers.

use std::sync::Arc;

use verif_ir::{MOST_ITEMS, Op, Undefined, Value};

use crate::bytecode::{Binary, Event, Instruction, Register, Test};
use crate::{Cutoff, work};

/// Executes instructions from `start` until one is an event, or the count of steps reaches `end`.
/// One that would take the count past `limit` is not begun, and the count becomes that.
pub(crate) fn advance<'a>(
    instructions: &'a [Instruction],
    registers: &mut [Option<Value>],
    start: &mut usize,
    count: &mut u64,
    end: u64,
    limit: u64,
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
            Instruction::Move(result, source) if let Some(value) = &registers[*source as usize] => {
                let value = copy(value);
                release(registers[*result as usize].replace(value));
            }
            Instruction::Field(b) if let Some(Value::Record(record)) = &registers[b.left as usize] => {
                let value = copy(&record.values[b.right as usize]);
                release(registers[b.result as usize].replace(value));
                steps += 1;
            }
            Instruction::IfHas(test, tag) if let Some(value) = &registers[test.left as usize] => {
                (place, steps) = (jump(tag.fits(value), test.then, test.otherwise), steps + 2);
            }
            Instruction::IfTrue(value, then, otherwise)
                if let Some(Value::Bool(holds)) = registers[*value as usize] =>
            {
                place = jump(holds, *then, *otherwise);
            }
            Instruction::Jump(target) => place = *target as usize,
            Instruction::Pause(event) => break Ok(&**event),
            _ => match general(registers, instruction, place, limit.saturating_sub(steps)) {
                Ok((next, work)) => (place, steps) = (next, steps.saturating_add(work)),
                Err(Cutoff::Steps) => steps = limit,
                Err(cutoff) => break Err(cutoff),
            },
        }
    };
    (*start, *count) = (place, steps);
    pause
}

/// Puts a copy of the value in a register.
#[inline(always)]
pub(crate) fn store(register: &mut Option<Value>, value: &Value) {
    release(register.replace(copy(value)));
}

/// Cloning and dropping a value are calls that look at its kind, which the commonest kinds are spared.
#[inline(always)]
fn copy(value: &Value) -> Value {
    match value {
        Value::Int(n) => Value::Int(*n),
        Value::Bool(b) => Value::Bool(*b),
        _ => value.clone(),
    }
}

#[inline(always)]
pub(crate) fn release(value: Option<Value>) {
    if let None | Some(Value::Int(_) | Value::Bool(_)) = value {
        std::mem::forget(value);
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

/// Executes what the fast paths leave, unless that would take more than `left` steps.
/// Returns the next place, and the steps that it took.
#[inline(never)]
fn general(
    registers: &mut [Option<Value>],
    instruction: &Instruction,
    next: usize,
    left: u64,
) -> Result<(usize, u64), Cutoff> {
    let read = |register: Register| registers[register as usize].as_ref().ok_or(Cutoff::NoValue);
    let mut spent = 0;
    let mut apply = |op: &Op, operands: &[&Value]| {
        spent = work::of(op, operands).saturating_add(spent);
        if spent > left { Err(Cutoff::Steps) } else { op.apply_to(operands).map_err(cutoff) }
    };
    let pair = |b: &Binary| Ok([read(b.left)?, read(b.right)?]);
    let branch = |holds: bool, test: &Test, spent: u64| Ok((jump(holds, test.then, test.otherwise), spent));
    let (result, value) = match instruction {
        Instruction::Apply(result, call) if call.0.is_update() && call.1[0] == *result => {
            return update(registers, &call.0, &call.1).map(|spent| (next, spent));
        }
        Instruction::Apply(result, call) => match call.1[..] {
            [only] => (*result, apply(&call.0, &[read(only)?])?),
            [a, b] => (*result, apply(&call.0, &[read(a)?, read(b)?])?),
            [a, b, c] => (*result, apply(&call.0, &[read(a)?, read(b)?, read(c)?])?),
            _ => (*result, apply(&call.0, &call.1.iter().map(|&r| read(r)).collect::<Result<Vec<_>, _>>()?)?),
        },
        Instruction::Add(b) => (b.result, apply(&Op::Add, &pair(b)?)?),
        Instruction::Multiply(b) => (b.result, apply(&Op::Mul, &pair(b)?)?),
        Instruction::Divide(b) => (b.result, apply(&Op::Div, &pair(b)?)?),
        Instruction::Remainder(b) => (b.result, apply(&Op::Mod, &pair(b)?)?),
        Instruction::Subtract(b) => {
            let negated = apply(&Op::Neg, &[read(b.right)?])?;
            (b.result, apply(&Op::Add, &[read(b.left)?, &negated])?)
        }
        Instruction::IfAtMost(test) => {
            let holds = apply(&Op::Le, &[read(test.left)?, read(test.right)?])? == Value::Bool(true);
            return branch(holds, test, spent);
        }
        Instruction::IfEqual(test) => {
            let (a, b) = (read(test.left)?, read(test.right)?);
            let is_equal = a == b;
            return branch(is_equal, test, work::LEAST + if is_equal { work::bulk(a) } else { 0 });
        }
        Instruction::IfMember(test) => {
            let (item, collection) = (read(test.left)?, read(test.right)?);
            let holds = match collection {
                Value::Set(set) => set.contains(item),
                Value::Map(map) => map.get(item).is_some(),
                _ => return Err(Cutoff::NoValue),
            };
            return branch(holds, test, work::LEAST + work::search(collection, item));
        }
        Instruction::Load(result, value) => (*result, Value::clone(value)),
        Instruction::Next(b, end) => {
            let [collection, &Value::Int(place)] = pair(b)? else { return Err(Cutoff::NoValue) };
            let Some(item) = collection.parts().get(place as usize).cloned() else { return Ok((*end as usize, 0)) };
            let stride = if let Value::Map(_) = collection { 2 } else { 1 };
            registers[b.right as usize] = Some(Value::Int(place + stride));
            (b.result, item)
        }
        Instruction::Push(pushed, item) => {
            let item = read(*item)?.clone();
            items(registers, *pushed)?.push(item);
            return Ok((next, work::LEAST));
        }
        Instruction::Extend(pushed, more) => {
            let more = read(*more)?.clone();
            items(registers, *pushed)?.extend_from_slice(more.parts());
            return Ok((next, work::LEAST + more.parts().len() as u64));
        }
        Instruction::Collect(result, pushed, ty) => {
            let cost = work::bulk(read(*pushed)?);
            let parts = std::mem::take(items(registers, *pushed)?);
            registers[*result as usize] = Value::collection(ty, parts);
            return Ok((next, 16 + 3 * cost));
        }
        Instruction::Move(..)
        | Instruction::Field(_)
        | Instruction::IfHas(..)
        | Instruction::IfTrue(..)
        | Instruction::Jump(_)
        | Instruction::Pause(_) => return Err(Cutoff::NoValue),
    };
    release(registers[result as usize].replace(value));
    Ok((next, spent + 1))
}

/// Changes the first operand where it is. Returns the steps that it took.
fn update(registers: &mut [Option<Value>], op: &Op, operands: &[Register]) -> Result<u64, Cutoff> {
    let rest = read_all(registers, &operands[1..])?;
    let whole = registers[operands[0] as usize].as_mut().ok_or(Cutoff::NoValue)?;
    op.update(whole, &Vec::from_iter(&rest)).map_err(cutoff)?;
    Ok(8 + whole.parts().len() as u64 / 64)
}

/// What a comprehension has pushed so far.
fn items(registers: &mut [Option<Value>], pushed: Register) -> Result<&mut Vec<Value>, Cutoff> {
    match &mut registers[pushed as usize] {
        Some(Value::Seq(seq)) if seq.items.len() <= MOST_ITEMS => Ok(&mut Arc::make_mut(seq).items),
        _ => Err(Cutoff::NumberTooLarge),
    }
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
