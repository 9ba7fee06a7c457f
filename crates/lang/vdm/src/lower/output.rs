//! The core program while it is being made.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use verif_ir::{
    Existence, Global, LoopId, Map, Obligation, ObligationId, Procedure, ProcedureId, Set, Shape, Term, Termination,
    Type as Sort, Var,
};
use verif_source::Span;

use super::effects::Effects;
use super::representation::Representation;
use super::scenario::Opening;
use super::schedule::Register;
use super::scope::Scope;
use super::sharing::Exposure;
use super::vocabulary::{LoopSite, Vocabulary};
use crate::checked::{DefinitionId, Derived, ModuleId, Specification};
use crate::print::Values;
use crate::types::Type;

/// A function or an operation, with what its text depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub id: DefinitionId,
    /// What its type parameters stand for. Without these it is lowered once, for all types.
    pub arguments: Vec<Type>,
    /// For a local function, an index into [`Output::scopes`].
    pub scope: Option<usize>,
}

impl From<DefinitionId> for Instance {
    fn from(id: DefinitionId) -> Self {
        Instance { id, arguments: Vec::new(), scope: None }
    }
}

/// What a procedure of the core stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    Callable(Instance),
    Derived(Derived, Instance),
    /// A postcondition where its precondition holds.
    Promise(Instance),
    /// That an `inv`, an `init` or the `post` of an implicit definition can be met.
    Satisfiability(Derived, DefinitionId),
    /// The values of the names in a value definition, or the first value of a state or a static variable.
    Initial(DefinitionId),
    /// Whether a value of this sort is of this type.
    Member(Type, Sort),
    /// Equality on a type that has one of its own.
    Equal(Type),
    /// `**` on the maps or the functions of a type.
    Iterate(Type),
    /// One `inv` among the instance variables.
    Clause(DefinitionId),
    /// All the invariants of an object of the class or of a subclass.
    Invariant(ModuleId),
    /// Makes an object with this constructor.
    New(ModuleId, Option<DefinitionId>),
    Thread(DefinitionId),
    /// Lets other threads run, and change all that they share.
    Interference(Exposure),
    /// That the `eq` or `ord` clause of a type has the property of this name.
    Law(DefinitionId, &'static str),
    /// What a function value runs. The number only tells it from others.
    Closure(usize),
    /// Runs this as a new thread.
    Spawned(Box<Job>),
    Scenario(ModuleId, Opening),
    /// Applies a function a given number of times. The number only tells it from others.
    Repetition(usize),
    /// Evaluates what the command line gives. All the state is initialised if it is to be shown.
    Expression {
        shows_state: bool,
    },
    /// Sets the state, and calls `Expression`.
    Main,
}

pub struct Output<'a> {
    pub spec: &'a Specification,
    pub representation: Representation<'a>,
    pub effects: &'a Effects<'a>,
    /// The program is for a run, and holds only what its expression needs.
    pub is_for_run: bool,
    /// It is for a run in which threads start. One on objects that were built by hand repeats a test, where none does.
    pub starts_threads: bool,
    pub assumes_termination: bool,
    /// By [`ProcedureId`].
    pub jobs: Map<Job, Option<Procedure>>,
    pub scopes: Vec<Scope>,
    pub obligations: Map<(&'static str, Span, String), Obligation>,
    /// Each "total function", with the text whose obligations it gathers.
    pub totalities: Map<ObligationId, Span>,
    pub existences: Vec<Existence>,
    pub terminations: Vec<Termination>,
    pub assumptions: Set<(Span, String)>,
    pub shapes: Map<Type, Shape>,
    /// The types of function values, by their numbers.
    pub signatures: Set<Type>,
    /// The type that each variable's values are known to have.
    pub types: FxHashMap<Var, Type>,
    pub loops: Map<LoopId, LoopSite>,
    /// For each operation that can be given clauses: what its precondition and its postcondition can name.
    pub contracts: Map<ProcedureId, [Vocabulary; 2]>,
    /// What else is known of an input.
    pub facts: FxHashMap<Var, Term>,
    /// What a procedure depends on although its text does not show it.
    pub needs: FxHashMap<ProcedureId, Vec<Var>>,
    /// What holds each module's state, each static variable, and each value whose making has effects.
    pub slots: Map<DefinitionId, Global>,
    /// The slots, the heap, and what `dcl` declares.
    pub assignable: FxHashSet<Var>,
    pub heap: Option<Global>,
    pub registers: Map<Register, Global>,
    pub values: Arc<Values>,
    /// The last number that was given to a label or a choice.
    pub serial: usize,
}

impl<'a> Output<'a> {
    pub fn new(spec: &'a Specification, effects: &'a Effects<'a>, values: Arc<Values>, is_for_run: bool) -> Self {
        let (jobs, scopes, obligations, totalities, existences, terminations) = Default::default();
        let (assumptions, shapes, signatures, types, facts, needs, slots, assignable, heap, serial) =
            Default::default();
        Output {
            spec,
            representation: Representation::new(spec),
            effects,
            is_for_run,
            assumes_termination: false,
            starts_threads: is_for_run && !super::script::builds_objects(spec),
            jobs,
            scopes,
            obligations,
            totalities,
            existences,
            terminations,
            assumptions,
            shapes,
            signatures,
            types,
            facts,
            needs,
            slots,
            assignable,
            heap,
            registers: Map::default(),
            loops: Map::default(),
            contracts: Map::default(),
            values,
            serial,
        }
    }

    /// The procedure for a job, which will be lowered if it has not been.
    pub fn procedure(&mut self, job: Job) -> ProcedureId {
        let entry = self.jobs.entry(job);
        let id = ProcedureId(entry.index());
        entry.or_default();
        id
    }

    pub fn sort(&mut self, ty: &Type) -> Sort {
        self.representation.sort(ty)
    }

    /// A variable for values of this type. It has no name if the user has given it none.
    pub fn variable(&mut self, name: &str, ty: &Type) -> Var {
        let var = Var::new(name, self.sort(ty));
        self.types.insert(var.clone(), ty.clone());
        var
    }

    /// A variable that stands for the whole program's use of it. Only a program for a run keeps it as a global.
    fn global(&mut self, var: Var) -> Global {
        self.assignable.insert(var.clone());
        let (old, shape, typing) = (var.fresh(), Shape::Of(var.ty().clone()), super::terms::truth(true));
        Global { var, old, shape, typing, is_final: false }
    }

    pub fn slot(&mut self, id: DefinitionId) -> Global {
        if !self.slots.contains_key(&id) {
            let var = self.variable(&self.qualified(id), &super::state::slot_type(self.spec, id));
            let global = self.global(var);
            self.slots.insert(id, global);
        }
        self.slots[&id].clone()
    }

    pub fn heap(&mut self) -> Global {
        if self.heap.is_none() {
            self.heap = Some(self.global(Var::new("", Sort::Heap)));
        }
        self.heap.clone().expect("the heap has been made")
    }

    pub fn register(&mut self, register: Register) -> Var {
        if !self.registers.contains_key(&register) {
            let global = self.global(Var::new("", register.sort()));
            self.registers.insert(register, global);
        }
        self.registers[&register].var.clone()
    }

    /// What every effectful procedure sees. Slots are passed in and out, but for a run, whose threads share them.
    pub fn globals(&self) -> Vec<Global> {
        self.heap
            .iter()
            .chain(self.registers.values())
            .chain(self.slots.values().filter(|_| self.is_for_run))
            .cloned()
            .collect()
    }

    pub fn number(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    pub fn label(&mut self) -> LoopId {
        LoopId(self.number())
    }

    pub fn assume(&mut self, span: Span, message: String) {
        self.assumptions.insert((span, message));
    }

    /// The name by which the command line knows a definition.
    pub fn qualified(&self, id: DefinitionId) -> String {
        qualified(self.spec, id, "")
    }
}

/// `prefix` is that of a derived function.
pub fn qualified(spec: &Specification, id: DefinitionId, prefix: &str) -> String {
    let definition = spec.definition(id);
    match spec.module(definition.module).name.as_str() {
        "DEFAULT" => format!("{prefix}{}", definition.name),
        module => format!("{module}`{prefix}{}", definition.name),
    }
}
