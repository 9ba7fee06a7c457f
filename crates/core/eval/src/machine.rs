//! Runs procedures: their calls, their choices and their failures.

use std::sync::{Arc, OnceLock};

use verif_ir::{
    Duty, FunctionBody, Global, LoopId, ObligationId, Procedure, ProcedureId, Program, Shape, Type, Value, Var,
};

use crate::bytecode::{Call, Code, Event};
use crate::compile::compile;
use crate::execute::read_all;
use crate::stack::Stack;
use crate::{Choices, Cutoff, FailedRun, Limits, Outcome, Run};

/// The steps between two looks at the clock.
const SLICE: u64 = 1 << 16;

/// A run that changes its choice more often than this could not be repeated from a command line.
const MOST_CHOICES: usize = 10_000;

/// A place in a procedure at which its variables can be watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Site {
    /// Once the precondition has been met.
    Entry,
    /// The top of the loop's body.
    Loop(LoopId),
    /// Once the postconditions have been met.
    Exit,
}

/// Is told each site that a run passes, and can ask for the variables' values there.
pub type Observer<'a> = dyn FnMut(ProcedureId, Site, &dyn Fn() -> Vec<(Var, Value)>) + 'a;

/// A procedure, compiled once to be run many times. What it calls is compiled when it is first called.
#[derive(Clone)]
pub struct Machine<'a> {
    procedures: &'a [Procedure],
    globals: &'a [Global],
    shapes: &'a [Shape],
    start: Option<ProcedureId>,
    entry: ProcedureId,
    is_observed: bool,
    code: Arc<[OnceLock<Code>]>,
}

impl<'a> Machine<'a> {
    /// For a procedure that calls no other and uses no global.
    pub fn new(procedure: &'a Procedure) -> Self {
        let (procedures, code) = (std::slice::from_ref(procedure), Arc::new([OnceLock::new()]));
        Machine { procedures, globals: &[], shapes: &[], start: None, entry: ProcedureId(0), is_observed: false, code }
    }

    pub fn within(program: &'a Program, entry: ProcedureId) -> Self {
        let Program { procedures, globals, shapes, start, .. } = program;
        let code = procedures.iter().map(|_| OnceLock::new()).collect();
        Machine { procedures, globals, shapes, start: *start, entry, is_observed: false, code }
    }

    /// A machine whose runs [`Machine::observe`] can watch.
    pub fn observable(program: &'a Program, entry: ProcedureId) -> Self {
        Machine { is_observed: true, ..Machine::within(program, entry) }
    }

    /// The machine for another procedure of the program. The two share what is compiled.
    pub fn at(&self, entry: ProcedureId) -> Self {
        Machine { entry, ..self.clone() }
    }

    pub fn entry(&self) -> ProcedureId {
        self.entry
    }

    pub fn procedure(&self) -> &'a Procedure {
        &self.procedures[self.entry.0]
    }

    /// What [`Shape::Named`] refers to.
    pub fn shapes(&self) -> &'a [Shape] {
        self.shapes
    }

    fn code(&self, id: ProcedureId) -> &Code {
        self.code[id.0].get_or_init(|| compile(&self.procedures[id.0], self.globals, self.is_observed))
    }

    /// Runs on one value for each input. `choose` gives each `havoc` a value of its variable's type.
    pub fn run(&self, inputs: &[Value], choose: &mut dyn FnMut(&Var) -> Value, limits: Limits) -> Run {
        self.run_on_heap(inputs, &[], choose, limits)
    }

    /// Runs on inputs whose references are indices into `cells`.
    pub fn run_on_heap(
        &self,
        inputs: &[Value],
        cells: &[Value],
        choose: &mut dyn FnMut(&Var) -> Value,
        limits: Limits,
    ) -> Run {
        self.observe(inputs, cells, choose, &mut |_, _, _| {}, limits)
    }

    pub fn observe(
        &self,
        inputs: &[Value],
        cells: &[Value],
        choose: &mut dyn FnMut(&Var) -> Value,
        observer: &mut Observer,
        limits: Limits,
    ) -> Run {
        let procedure = self.procedure();
        assert!(
            inputs.iter().map(Value::ty).eq(procedure.inputs.iter().map(|var| var.ty().clone())),
            "ill-typed inputs"
        );
        let (stack, choices) = Default::default();
        let mut thread = Thread { machine: self, stack, choices, choose, observer, limits, steps: 0, guessed: false };
        let heap = |global: &Global| (*global.var.ty() == Type::Heap).then(|| Value::Heap(Arc::new(cells.to_vec())));
        thread.stack.globals = self.globals.iter().map(heap).collect();
        let start = self.start.filter(|&start| start != self.entry && procedure.is_effectful());
        let started = start.map_or(Ok(()), |start| thread.complete(start, &[]).map(|()| _ = thread.stack.pop()));
        let (mut result, mut refused) = (None, false);
        let outcome = match started.and_then(|()| thread.complete(self.entry, inputs)) {
            Ok(()) => {
                let state = thread.stack.state();
                result = thread.stack.pop().1;
                Outcome::Finished(state)
            }
            Err(Stop::Failed(obligation)) => Outcome::Failed(FailedRun {
                obligation,
                entry: self.entry,
                inputs: procedure.inputs.iter().cloned().zip(inputs.iter().cloned()).collect(),
                cells: cells.to_vec(),
                choices: thread.choices.clone(),
                state: thread.stack.state(),
                steps: thread.steps,
            }),
            Err(Stop::Refused) => {
                refused = true;
                Outcome::Discarded(procedure.span)
            }
            Err(Stop::Discarded(span)) => Outcome::Discarded(span),
            Err(Stop::Cut(cutoff)) => Outcome::Cut(cutoff),
        };
        Run { outcome, steps: thread.steps, chose: thread.guessed || !thread.choices.is_empty(), refused, result }
    }
}

/// Why a call did not return.
enum Stop {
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

/// One run.
struct Thread<'a, 'b> {
    machine: &'a Machine<'a>,
    stack: Stack<'a>,
    choices: Choices,
    choose: &'a mut (dyn FnMut(&Var) -> Value + 'b),
    observer: &'a mut Observer<'b>,
    limits: Limits,
    steps: u64,
    /// Whether a procedure without a body was taken to do nothing.
    guessed: bool,
}

impl<'a> Thread<'a, '_> {
    /// Runs a call up to its return, and leaves its frame on the stack.
    fn complete(&mut self, id: ProcedureId, args: &[Value]) -> Result<(), Stop> {
        self.stack.push(id, self.machine.code(id), None, args.to_vec())?;
        let mut slice_end = (self.steps + SLICE).min(self.limits.steps);
        loop {
            match self.stack.advance(&mut self.steps, slice_end) {
                Ok(Event::Return) if self.stack.top().call.is_none() => return Ok(()),
                Ok(event) => self.handle(event)?,
                Err(Cutoff::Steps) if self.limits.deadline.check().is_err() => return Err(Cutoff::Time.into()),
                Err(Cutoff::Steps) if self.steps < self.limits.steps => {
                    slice_end = (self.steps + SLICE).min(self.limits.steps);
                }
                Err(cutoff) => return Err(cutoff.into()),
            }
        }
    }

    fn handle(&mut self, event: &'a Event) -> Result<(), Stop> {
        match event {
            Event::Havoc(_) if self.choices.repeats().len() > MOST_CHOICES => return Err(Cutoff::Choices.into()),
            Event::Havoc(register) => {
                let value = (self.choose)(&self.stack.top().code.vars[*register as usize]);
                self.choices.push(value.clone(), 1);
                self.stack.registers()[*register as usize] = Some(value);
            }
            Event::Call(call) => self.call(call)?,
            Event::Return => {
                let (call, result) = self.stack.pop();
                self.deliver(call.expect("the call that returns"), result);
            }
            Event::Observe(site) => (self.observer)(self.stack.top().procedure, *site, &|| self.stack.state()),
            Event::Native => self.skip_native()?,
            Event::Refuse => return Err(self.refuse()),
            Event::Fail(obligation) => return Err(Stop::Failed(*obligation)),
            Event::Discard(span) => return Err(Stop::Discarded(*span)),
            Event::GiveUp => return Err(Cutoff::NoValue.into()),
        }
        Ok(())
    }

    fn call(&mut self, call: &'a Call) -> Result<(), Cutoff> {
        let mut args = read_all(self.stack.registers(), &call.args)?;
        let id = match call.procedure {
            Some(id) => id,
            None => {
                let Value::Function(function) = args.remove(0) else { return Err(Cutoff::NoValue) };
                match &function.body {
                    FunctionBody::Constant(result) => {
                        self.deliver(call, Some(result.clone()));
                        return Ok(());
                    }
                    FunctionBody::Closure(id, captured) => {
                        args.splice(0..0, captured.iter().cloned());
                        *id
                    }
                }
            }
        };
        if args.len() != self.machine.procedures[id.0].inputs.len() {
            return Err(Cutoff::NoValue);
        }
        let code = self.machine.code(id);
        self.steps += 8 + code.registers.len() as u64 / 2;
        self.stack.push(id, code, Some(call), args)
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
        let procedure = &self.machine.procedures[self.stack.top().procedure.0];
        let is_noticed = procedure.interface.result.is_some()
            || !procedure.interface.contract.ensures.is_empty()
            || self.stack.registers()[..procedure.inputs.len()].iter().flatten().any(has_reference);
        self.guessed = true;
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
