//! Runs procedures, and evaluates terms.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;
use verif_ir::{Deadline, Global, LoopId, Mode, Procedure, ProcedureId, Program, Shape, Term, Type, Value, Var};

use crate::bytecode::Code;
use crate::compile::{Fallibility, compile, compile_term};
use crate::thread::{Stop, Thread};
use crate::{Cutoff, FailedRun, Limits, Outcome, Run, for_every_pick};

/// A constant that takes more steps is evaluated by each run that needs it, within that run's limit.
const CONSTANT_STEPS: u64 = 4_000_000;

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
    entry: ProcedureId,
    program: Arc<Compiled<'a>>,
}

/// What the machines of one program share.
struct Compiled<'a> {
    procedures: &'a [Procedure],
    globals: &'a [Global],
    shapes: &'a [Shape],
    start: Option<ProcedureId>,
    is_observed: bool,
    mode: Mode,
    fallibility: Fallibility<'a>,
    code: Vec<OnceLock<Code>>,
    /// The value of each constant, unless it has none that runs can share.
    constants: Vec<OnceLock<Option<Constant>>>,
    terms: RwLock<FxHashMap<Term, Arc<Code>>>,
}

#[derive(Clone)]
pub(crate) struct Constant {
    pub value: Value,
    /// Whether it makes picks, all of which lead to this value.
    pub is_loose: bool,
}

impl<'a> Compiled<'a> {
    fn new(procedures: &'a [Procedure]) -> Self {
        let (globals, shapes, start, is_observed, mode, terms) = Default::default();
        let code = procedures.iter().map(|_| OnceLock::new()).collect();
        let (fallibility, constants) = (Fallibility::new(procedures), vec![OnceLock::new(); procedures.len()]);
        Compiled { procedures, globals, shapes, start, is_observed, mode, fallibility, code, constants, terms }
    }

    fn of(program: &'a Program) -> Self {
        let Program { procedures, globals, shapes, start, .. } = program;
        Compiled { globals, shapes, start: *start, ..Compiled::new(procedures) }
    }
}

impl<'a> Machine<'a> {
    /// For a procedure that calls no other and uses no global.
    pub fn new(procedure: &'a Procedure) -> Self {
        Machine { entry: ProcedureId(0), program: Arc::new(Compiled::new(std::slice::from_ref(procedure))) }
    }

    pub fn within(program: &'a Program, entry: ProcedureId) -> Self {
        Machine { entry, program: Arc::new(Compiled::of(program)) }
    }

    /// A machine whose runs [`Machine::observe`] can watch.
    pub fn observable(program: &'a Program, entry: ProcedureId) -> Self {
        Machine { entry, program: Arc::new(Compiled { is_observed: true, ..Compiled::of(program) }) }
    }

    /// A machine whose foreign functions are [`Mode::Live`].
    pub fn live(program: &'a Program, entry: ProcedureId) -> Self {
        Machine { entry, program: Arc::new(Compiled { mode: Mode::Live, ..Compiled::of(program) }) }
    }

    /// The machine for another procedure of the program. The two share what is compiled.
    pub fn at(&self, entry: ProcedureId) -> Self {
        Machine { entry, program: self.program.clone() }
    }

    pub fn entry(&self) -> ProcedureId {
        self.entry
    }

    pub fn procedure(&self) -> &'a Procedure {
        &self.procedures()[self.entry.0]
    }

    pub fn procedures(&self) -> &'a [Procedure] {
        self.program.procedures
    }

    /// What [`Shape::Named`] refers to.
    pub fn shapes(&self) -> &'a [Shape] {
        self.program.shapes
    }

    pub fn globals(&self) -> &'a [Global] {
        self.program.globals
    }

    pub(crate) fn mode(&self) -> Mode {
        self.program.mode
    }

    pub(crate) fn code(&self, id: ProcedureId) -> &Code {
        let Compiled { procedures, globals, fallibility, is_observed, code, .. } = &*self.program;
        code[id.0].get_or_init(|| compile(&procedures[id.0], globals, fallibility, *is_observed))
    }

    /// The value of a transparent procedure with no input, unless that depends on a choice, or its run fails or is long.
    /// It is evaluated once, at no cost to any other run.
    pub fn constant(&self, id: ProcedureId, deadline: Deadline) -> Option<&Value> {
        let constant = self.procedures()[id.0].is_constant().then(|| self.constant_for(id, &[], deadline))?;
        constant.map(|constant| &constant.value)
    }

    pub(crate) fn constant_for(
        &self,
        id: ProcedureId,
        awaited: &[ProcedureId],
        deadline: Deadline,
    ) -> Option<&Constant> {
        let known = &self.program.constants[id.0];
        if known.get().is_none() {
            let (mut found, mut steps) = (None::<Constant>, CONSTANT_STEPS);
            let is_certain = for_every_pick(|places| {
                let mut places = places.iter();
                let mut choose = |_: &Var| Value::Int(places.next().map_or(0, |place| *place as i64));
                let mut thread = Thread::new(self, &mut choose, None, Limits { steps, deadline });
                (thread.awaited, thread.mode) = ([awaited, &[id]].concat(), Mode::Checking);
                thread.complete(id, self.code(id), &[]).ok()?;
                steps = steps.saturating_sub(thread.steps);
                let (value, is_loose) = (thread.stack.pop().1?, thread.has_chosen());
                let first = found.get_or_insert_with(|| Constant { value: value.clone(), is_loose });
                thread.widths.filter(|_| first.value == value)
            });
            (is_certain || deadline.check().is_ok()).then_some(())?;
            _ = known.set(found.filter(|_| is_certain));
        }
        known.get()?.as_ref()
    }

    /// Evaluates a term of the program, whose free variables `value_of` gives. Each pick takes the first element.
    /// The run has a result if it has finished. It is no evidence: one that fails a check is `Discarded`.
    pub fn evaluate(&self, term: &Term, value_of: impl FnMut(&Var) -> Option<Value>, limits: Limits) -> Run {
        let code = self.code_of(term);
        let args: Option<Vec<Value>> = code.vars.iter().map(value_of).collect();
        let mut choose = |_: &Var| Value::Null;
        let mut thread = Thread::new(self, &mut choose, None, limits);
        let ended = args.map_or(Err(Cutoff::NoValue.into()), |args| thread.complete(self.entry, &code, &args));
        let (outcome, result) = match ended {
            Ok(()) => (Outcome::Finished(Vec::new()), thread.stack.pop().1),
            Err(Stop::Cut(cutoff)) => (Outcome::Cut(cutoff), None),
            Err(_) => (Outcome::Discarded(self.procedure().span), None),
        };
        Run { outcome, steps: thread.steps, chose: thread.has_chosen(), widths: thread.widths, refused: false, result }
    }

    fn code_of(&self, term: &Term) -> Arc<Code> {
        let Compiled { terms, fallibility, .. } = &*self.program;
        if let Some(code) = terms.read().unwrap_or_else(PoisonError::into_inner).get(term) {
            return code.clone();
        }
        let code = Arc::new(compile_term(term, fallibility, self.procedure().span));
        terms.write().unwrap_or_else(PoisonError::into_inner).insert(term.clone(), code.clone());
        code
    }

    /// Runs on one value for each input. `choose` gives each `havoc` a value of its variable's type, and
    /// each pick an integer, which is taken modulo the number of elements.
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
        debug_assert!(
            inputs.iter().map(Value::ty).eq(procedure.inputs.iter().map(|var| var.ty().clone())),
            "ill-typed inputs"
        );
        let mut thread = Thread::new(self, choose, Some(observer), limits);
        let heap = |global: &Global| (*global.var.ty() == Type::Heap).then(|| Value::Heap(Arc::new(cells.to_vec())));
        thread.stack.globals = self.program.globals.iter().map(heap).collect();
        let start = self.program.start.filter(|&start| start != self.entry && procedure.is_effectful());
        let started = start
            .map_or(Ok(()), |start| thread.complete(start, self.code(start), &[]).map(|()| _ = thread.stack.pop()));
        // Such a run says nothing of the procedure, so it must not count towards all its runs.
        thread.widths.take_if(|_| started.is_err());
        let (mut result, mut refused) = (None, false);
        let outcome = match started.and_then(|()| thread.complete(self.entry, self.code(self.entry), inputs)) {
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
        Run { outcome, steps: thread.steps, chose: thread.has_chosen(), widths: thread.widths, refused, result }
    }
}
