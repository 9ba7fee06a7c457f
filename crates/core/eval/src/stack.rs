//! The calls in progress. They are data, so a deep recursion cannot overflow verif's own stack.

use verif_ir::{ProcedureId, Value, Var};

use crate::Cutoff;
use crate::bytecode::{Call, Code, Event, Register};
use crate::execute::{advance, release, store};

/// The registers of all calls together.
const MOST_REGISTERS: usize = 1 << 22;

#[derive(Default)]
pub(crate) struct Stack<'a> {
    registers: Vec<Option<Value>>,
    frames: Vec<Frame<'a>>,
    /// The globals, while no frame has them. Otherwise the topmost effectful frame does.
    pub globals: Vec<Option<Value>>,
    /// Whether it is that of a thread other than a run's first.
    pub is_spawned: bool,
}

pub(crate) struct Frame<'a> {
    pub procedure: ProcedureId,
    pub code: &'a Code,
    /// Absent for the call that the run started with.
    pub call: Option<&'a Call>,
    base: usize,
    place: usize,
}

impl<'a> Stack<'a> {
    pub fn top(&self) -> &Frame<'a> {
        self.frames.last().expect("a call in progress")
    }

    /// The registers of the top frame.
    pub fn registers(&mut self) -> &mut [Option<Value>] {
        let base = self.top().base;
        &mut self.registers[base..]
    }

    /// The top frame's variables that have a value.
    pub fn state(&self) -> Vec<(Var, Value)> {
        let values =
            self.frames.last().into_iter().flat_map(|top| top.code.vars.iter().zip(&self.registers[top.base..]));
        values.filter_map(|(var, value)| Some((var.clone(), value.clone()?))).collect()
    }

    pub fn advance(&mut self, steps: &mut u64, end: u64, limit: u64) -> Result<&'a Event, Cutoff> {
        let frame = self.frames.last_mut().expect("a call in progress");
        advance(&frame.code.instructions, &mut self.registers[frame.base..], &mut frame.place, steps, end, limit)
    }

    /// Starts a call. Its inputs are `first`, and then the values in these registers of the caller.
    #[inline(always)]
    pub fn push(
        &mut self,
        procedure: ProcedureId,
        code: &'a Code,
        call: Option<&'a Call>,
        first: &[Value],
        rest: &[Register],
    ) -> Result<(), Cutoff> {
        let base = self.registers.len();
        if base + self.frames.len() > MOST_REGISTERS {
            return Err(Cutoff::Depth);
        }
        let caller = self.frames.last().map_or(0, |frame| frame.base);
        self.registers.resize_with(base + code.size, || None);
        let (below, own) = self.registers.split_at_mut(base);
        for (register, value) in own.iter_mut().zip(first) {
            store(register, value);
        }
        for (register, &source) in own[first.len()..].iter_mut().zip(rest) {
            store(register, below[caller + source as usize].as_ref().ok_or(Cutoff::NoValue)?);
        }
        code.presets.iter().for_each(|(register, value)| store(&mut own[*register as usize], value));
        self.pass_globals(code, base);
        let place = if call.is_some() { code.call_start } else { 0 };
        self.frames.push(Frame { procedure, code, call, base, place });
        Ok(())
    }

    /// Ends the top call. Gives what made it, and its result.
    #[inline(always)]
    pub fn pop(&mut self) -> (Option<&'a Call>, Option<Value>) {
        let Frame { code, call, base, .. } = self.frames.pop().expect("a call in progress");
        let result = code.result.and_then(|register| self.registers[base + register as usize].take());
        self.pass_globals(code, base);
        self.registers.drain(base..).for_each(release);
        (call, result)
    }

    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    /// Both threads stand at a statement, and so in a frame that has room for the globals.
    pub fn hand_globals_to(&mut self, other: &mut Stack) {
        let (own, others) = (self.top().code.globals.clone(), other.top().code.globals.clone());
        self.registers()[own].swap_with_slice(&mut other.registers()[others]);
    }

    /// Moves the globals between the frame at `base` and its caller. A copy would keep the heap from being
    /// updated in place.
    #[inline(always)]
    fn pass_globals(&mut self, code: &Code, base: usize) {
        if code.globals.is_empty() {
            return;
        }
        let (below, own) = self.registers.split_at_mut(base);
        let other = match self.frames.last() {
            Some(caller) => &mut below[caller.base..][caller.code.globals.clone()],
            None => &mut self.globals[..],
        };
        own[code.globals.clone()].iter_mut().zip(other).for_each(|(a, b)| std::mem::swap(a, b));
    }
}
