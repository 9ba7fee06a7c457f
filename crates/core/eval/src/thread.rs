//! One run: its calls, its choices and its failures.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use verif_ir::{Choice, Duty, FunctionBody, IBig, Mode, ObligationId, ProcedureId, Type, Value, Var};

use crate::bytecode::{Call, Code, Event};
use crate::execute::read_all;
use crate::schedule::Schedule;
use crate::stack::Stack;
use crate::{Choices, Cutoff, Limits, Machine, Observer, work};

/// The steps between two looks at the clock.
const SLICE: u64 = 1 << 16;

/// A run that changes its choice more often than this could not be repeated from a command line.
const MOST_CHOICES: usize = 10_000;

/// What a pick asks for a value of: the place of an element.
static PLACE: LazyLock<Var> = LazyLock::new(|| Var::new("place", Type::Int));

/// Why a call did not return.
pub(crate) enum Stop {
    Failed(ObligationId),
    Discarded(verif_source::Span),
    Refused,
    Cut(Cutoff),
}

impl From<Cutoff> for Stop {
    fn from(cutoff: Cutoff) -> Stop {
        Stop::Cut(cutoff)
    }
}

pub(crate) struct Thread<'a, 'b> {
    machine: &'a Machine<'a>,
    choose: &'a mut (dyn FnMut(&Var) -> Value + 'b),
    observer: Option<&'a mut Observer<'b>>,
    limits: Limits,
    pub mode: Mode,
    /// The constants for whose sake this run is made. They cannot be waited for.
    pub awaited: Vec<ProcedureId>,
    pub stack: Stack<'a>,
    /// The program's other threads.
    schedule: Schedule<'a>,
    pub steps: u64,
    pub choices: Choices,
    /// See [`Run::widths`](crate::Run::widths).
    pub widths: Option<Vec<usize>>,
    /// The element that each stable pick has given on its operands.
    picked: FxHashMap<(u32, Vec<Value>), Value>,
    /// The values of the constants that runs cannot share.
    constants: FxHashMap<ProcedureId, Value>,
}

impl<'a, 'b> Thread<'a, 'b> {
    pub fn new(
        machine: &'a Machine<'a>,
        choose: &'a mut (dyn FnMut(&Var) -> Value + 'b),
        observer: Option<&'a mut Observer<'b>>,
        limits: Limits,
    ) -> Self {
        let (awaited, stack, schedule, steps, choices, picked, constants) = Default::default();
        let (mode, widths) = (machine.mode(), Some(Vec::new()));
        Thread {
            machine,
            choose,
            observer,
            limits,
            mode,
            awaited,
            stack,
            schedule,
            steps,
            choices,
            widths,
            picked,
            constants,
        }
    }

    pub fn has_chosen(&self) -> bool {
        self.widths.as_ref().is_none_or(|widths| !widths.is_empty())
    }

    /// Runs a call up to its return, and leaves its frame on the stack.
    pub fn complete(&mut self, id: ProcedureId, code: &'a Code, args: &[Value]) -> Result<(), Stop> {
        self.stack.push(id, code, None, args, &[])?;
        let mut slice_end = (self.steps + SLICE).min(self.limits.steps);
        loop {
            match self.stack.advance(&mut self.steps, slice_end, self.limits.steps) {
                Ok(Event::Call(call)) => self.call(call)?,
                Ok(Event::Return) if self.stack.depth() > 1 => self.finish_call(),
                Ok(Event::Return) if self.stack.is_spawned => self.schedule.finish(&mut self.stack),
                Ok(Event::Return) => return Ok(()),
                Ok(event) => self.handle(event)?,
                Err(Cutoff::Steps) if self.limits.deadline.check().is_err() => return Err(Cutoff::Time.into()),
                Err(Cutoff::Steps) if self.steps < self.limits.steps => {
                    slice_end = self.steps.saturating_add(SLICE).min(self.limits.steps);
                }
                Err(cutoff) => return Err(cutoff.into()),
            }
        }
    }

    #[inline(never)]
    fn handle(&mut self, event: &'a Event) -> Result<(), Stop> {
        let (register, value) = match event {
            Event::Havoc(_) | Event::Pick(..) if self.choices.repeats().len() > MOST_CHOICES => {
                return Err(Cutoff::Choices.into());
            }
            Event::Havoc(register) => {
                let value = (self.choose)(&self.stack.top().code.vars[*register as usize]);
                self.choices.push(value.clone(), 1);
                self.widths = None;
                (register, value)
            }
            Event::Pick(register, choice, operands) => {
                let operands = read_all(self.stack.registers(), operands)?;
                (register, self.pick(*choice, operands)?)
            }
            Event::Foreign(register, foreign, operands) => {
                let operands = read_all(self.stack.registers(), operands)?;
                let value = (foreign.apply)(&operands, self.mode).ok_or(Cutoff::Native)?;
                self.steps += 32 + operands.iter().chain([&value]).map(work::bulk).sum::<u64>();
                (register, value)
            }
            Event::Observe(site) => {
                let tell =
                    |observer: &mut &mut Observer| observer(self.stack.top().procedure, *site, &|| self.stack.state());
                self.observer.iter_mut().for_each(tell);
                return Ok(());
            }
            Event::Spawn(call) => return Ok(self.spawn(call)?),
            Event::Await => {
                self.schedule.arrive(&mut self.stack);
                return Ok(());
            }
            Event::Block => return Ok(self.schedule.block(&mut self.stack)?),
            Event::Native => return Ok(self.skip_native()?),
            Event::Refuse => return Err(self.refuse()),
            Event::Fail(obligation) => return Err(Stop::Failed(*obligation)),
            Event::Discard(span) => return Err(Stop::Discarded(*span)),
            Event::GiveUp => return Err(Cutoff::NoValue.into()),
            Event::Call(_) | Event::Return => unreachable!("calls are made in the loop"),
        };
        self.stack.registers()[*register as usize] = Some(value);
        Ok(())
    }

    fn pick(&mut self, choice: Choice, operands: Vec<Value>) -> Result<Value, Cutoff> {
        let key = (choice.site, operands);
        let items = key.1[0].parts();
        if items.len() <= 1 {
            return items.first().cloned().ok_or(Cutoff::NoValue);
        }
        self.steps += 16;
        if choice.is_stable {
            self.steps += key.1.iter().map(work::bulk).sum::<u64>();
            if let Some(item) = self.picked.get(&key) {
                return Ok(item.clone());
            }
        }
        let (given, width) = ((self.choose)(&PLACE).as_int().unwrap_or_default(), IBig::from(items.len()));
        let place = usize::try_from((given % &width + &width) % &width).expect("a place in the set");
        self.choices.push(Value::Int(place as i64), 1);
        self.widths = self.widths.take().filter(|widths| widths.len() < MOST_CHOICES);
        self.widths.iter_mut().for_each(|widths| widths.push(items.len()));
        let item = items[place].clone();
        if choice.is_stable {
            self.picked.insert(key, item.clone());
        }
        Ok(item)
    }

    fn spawn(&mut self, call: &'a Call) -> Result<(), Cutoff> {
        let mut args = read_all(self.stack.registers(), &call.args)?;
        let id = match call.procedure {
            Some(id) => id,
            None => {
                let Value::Function(function) = args.remove(0) else { return Err(Cutoff::NoValue) };
                let FunctionBody::Closure(id, captured) = &function.body else { return Ok(()) };
                args.splice(..0, captured.iter().cloned());
                *id
            }
        };
        let mut stack = Stack::default();
        stack.is_spawned = true;
        stack.push(id, self.machine.code(id), Some(call), &args, &[])?;
        self.schedule.add(stack)
    }

    fn call(&mut self, call: &'a Call) -> Result<(), Cutoff> {
        if let Some(id) = call.procedure {
            return self.enter(id, call, &[], &call.args);
        }
        let Some(Value::Function(function)) = self.stack.registers()[call.args[0] as usize].clone() else {
            return Err(Cutoff::NoValue);
        };
        match &function.body {
            FunctionBody::Constant(result) => {
                self.deliver(call, Some(result.clone()));
                Ok(())
            }
            FunctionBody::Closure(id, captured) => {
                let is_complete = captured.len() + call.args.len() - 1 == self.machine.procedures()[id.0].inputs.len();
                if is_complete { self.enter(*id, call, captured, &call.args[1..]) } else { Err(Cutoff::NoValue) }
            }
        }
    }

    #[inline(always)]
    fn enter(&mut self, id: ProcedureId, call: &'a Call, captured: &[Value], args: &[u32]) -> Result<(), Cutoff> {
        let code = self.machine.code(id);
        if code.is_constant
            && let Some(value) = self.constant(id)
        {
            self.deliver(call, Some(value));
            return Ok(());
        }
        self.steps += 8 + code.size as u64 / 2;
        self.stack.push(id, code, Some(call), captured, args)
    }

    /// A live run evaluates a constant for its effects. It skips the picks that a checking run does, so that both take
    /// the same choices to mean the same.
    fn constant(&self, id: ProcedureId) -> Option<Value> {
        let shared =
            (!self.awaited.contains(&id)).then(|| self.machine.constant_for(id, &self.awaited, self.limits.deadline));
        let shared = shared.flatten().filter(|constant| constant.is_loose || self.mode == Mode::Checking);
        shared.map(|constant| &constant.value).or_else(|| self.constants.get(&id)).cloned()
    }

    fn finish_call(&mut self) {
        let (id, is_constant) = (self.stack.top().procedure, self.stack.top().code.is_constant);
        let (call, result) = self.stack.pop();
        if is_constant {
            self.constants.extend(result.clone().map(|value| (id, value)));
        }
        self.deliver(call.expect("the call that returns"), result);
    }

    fn deliver(&mut self, call: &Call, result: Option<Value>) {
        if let Some(register) = call.result {
            self.stack.registers()[register as usize] = result;
        }
    }

    /// Output and the like can be left out of a run. Anything that the program could notice cannot.
    fn skip_native(&mut self) -> Result<(), Cutoff> {
        fn has_reference(value: &Value) -> bool {
            matches!(value, Value::Ref(_) | Value::Function(_)) || value.parts().iter().any(has_reference)
        }
        let procedure = &self.machine.procedures()[self.stack.top().procedure.0];
        let is_noticed = procedure.interface.result.is_some()
            || !procedure.interface.contract.ensures.is_empty()
            || self.stack.registers()[..procedure.inputs.len()].iter().flatten().any(has_reference);
        self.widths = None;
        if is_noticed { Err(Cutoff::Native) } else { Ok(()) }
    }

    /// Finds who answers for the top frame's false precondition.
    fn refuse(&mut self) -> Stop {
        loop {
            let Some(call) = self.stack.pop().0 else { return Stop::Refused };
            match call.precondition {
                Duty::Prove(obligation) => return Stop::Failed(obligation),
                Duty::Assume => return Stop::Discarded(call.span),
                Duty::Caller => {}
            }
        }
    }
}
