//! The typed tree to the core, with every obligation explicit. Of other modules, only what the file reaches is lowered.

mod assignment;
mod call;
mod callable;
mod definition;
mod expression;
mod frame;
mod heap_use;
mod loops;
mod membership;
mod operator;
mod output;
mod representation;
mod shapes;
mod statement;
mod terms;

use rustc_hash::FxHashMap;
use verif_ir::{self as ir, Assumption, LoopId, Map, Obligation, ProcedureId, Set, Subject, Term};
use verif_source::{Sources, Span};

pub use expression::value;
pub use output::Job;
pub use representation::{fields, tags};

use crate::flow::effects;
use crate::modules::{Module, ModuleId};
use crate::syntax::CallableKind;
use crate::typed::{CallableId, ExprId, ExprKind, Instance, Program, Statement, StaticId};
use crate::types::{DefinitionId, Kind, Type};
use heap_use::HeapUse;
use output::Output;
use representation::Representation;

pub struct Lowered {
    pub subject: Subject,
    pub obligations: Vec<Obligation>,
    pub assumptions: Vec<Assumption>,
    pub origins: Origins,
}

impl Lowered {
    pub fn empty() -> Self {
        let subject = Subject::Program(ir::Program::default());
        Lowered { subject, obligations: Vec::new(), assumptions: Vec::new(), origins: Origins::default() }
    }
}

/// What the parts of a core program stand for: the way back to the source.
#[derive(Default)]
pub struct Origins {
    /// By [`ProcedureId`].
    pub procedures: Set<Job>,
    /// The types of function values, by their numbers.
    pub signatures: Set<Type>,
    /// The terms that have a name in the source, with their declared types. A result may have an empty one.
    pub variables: FxHashMap<Term, (String, Type)>,
    /// By [`LoopId`]. A labelled block has no site, nor has a loop that is not verified.
    pub loops: Vec<Option<LoopSite>>,
    /// The terms that a contract of each procedure may name: its inputs, and its results.
    pub contracts: FxHashMap<ProcedureId, (Vec<Term>, Vec<Term>)>,
    pub heap: Option<ir::Global>,
    pub statics: Set<Term>,
}

pub struct LoopSite {
    pub header: Span,
    pub after_invariant: Span,
    /// Those that are in scope and have a value.
    pub variables: Vec<Term>,
    pub narrowed: Vec<(Term, Type)>,
    pub is_method: bool,
}

impl Origins {
    fn label(&mut self, site: Option<LoopSite>) -> LoopId {
        self.loops.push(site);
        LoopId(self.loops.len() - 1)
    }

    fn note_interfaces(&mut self, core: &ir::Program) {
        self.heap = core.heap().cloned();
        self.statics = core.globals.iter().flat_map(|global| [global.var.term(), global.old.term()]).collect();
        for id in core.ids() {
            let inputs = core[id].inputs.iter().map(ir::Var::term).collect();
            self.contracts.insert(id, (inputs, core[id].interface.result.iter().map(ir::Var::term).collect()));
        }
    }
}

/// With a script, the result is for running, and the script is its main procedure.
pub fn lower(
    program: &mut Program,
    modules: &[Module],
    sources: &Sources,
    script: Option<&(Vec<Statement>, ExprId)>,
) -> Lowered {
    let file = Span::new(modules[ModuleId::ENTRY.0].file, 0..0);
    let out = &mut Output {
        representation: Representation::new(&program.types),
        heap_use: HeapUse::new(program),
        effects: effects_of(program),
        program,
        sources,
        checks_everything: script.is_some(),
        modules,
        origins: Origins::default(),
        globals: Map::default(),
        shapes: Map::default(),
        addresses: Map::default(),
        obligations: Map::default(),
        assumptions: Set::default(),
        unmodelled: None,
    };
    request_declarations(out);
    let main = script.map(|_| out.procedure(Job::Script));
    let mut procedures = Vec::new();
    let mut start = None;
    loop {
        while let Some(job) = out.origins.procedures.get_index(procedures.len()).cloned() {
            procedures.push(procedure(out, job, script, file));
        }
        // What the first values need may bring in more static variables, so the start is lowered until none is new.
        let statics = out.globals.keys().flatten().count();
        if statics == start.map_or(0, |(_, initialised)| initialised) {
            break;
        }
        let id = out.procedure(Job::Start);
        if id.0 < procedures.len() {
            procedures[id.0] = definition::start(out, file);
        }
        start = Some((id, statics));
    }
    for (id, job) in out.origins.procedures.clone().into_iter().enumerate() {
        if let Job::Signatures(ty) = job {
            procedures[id] = definition::signatures(out, ty, file);
        }
    }
    let mut core = ir::Program {
        procedures,
        globals: out.globals.values().cloned().collect(),
        shapes: out.shapes.values().cloned().collect(),
        start: start.map(|(id, _)| id),
        main,
        ..ir::Program::default()
    };
    // A constant that its own type's constraint reads would be checked without end.
    let graph = ir::CallGraph::new(&core);
    for (id, job) in core.ids().zip(out.origins.procedures.clone()) {
        if let Job::Guard(constant) = job
            && graph.is_recursive(id)
        {
            core.procedures[id.0] = definition::guard(out, constant, false);
        }
    }
    out.origins.note_interfaces(&core);
    Lowered {
        subject: out.unmodelled.take().map_or(Subject::Program(core), Subject::Unmodelled),
        obligations: out.take_obligations(),
        assumptions: out.take_assumptions(),
        origins: std::mem::take(&mut out.origins),
    }
}

/// Asks for all that the entry module declares, in the order of its text.
fn request_declarations(out: &mut Output) {
    let mut jobs = Vec::new();
    for id in (0..out.program.callables.len()).map(CallableId) {
        let callable = &out.program[id];
        if callable.module == ModuleId::ENTRY {
            let (span, template) = (callable.name.span, callable.template.clone());
            jobs.push((span, Job::Callable(Instance { callable: id, arguments: out.own_arguments(&template) })));
        }
    }
    for id in (0..out.program.constraints.len()).map(DefinitionId) {
        let constraint = &out.program.constraints[id.0];
        if constraint.module == ModuleId::ENTRY && !constraint.clauses.is_empty() {
            let (span, template) = (constraint.name.span, out.program.types.definition(id).template.clone());
            let arguments = out.own_arguments(&template).into();
            jobs.push((span, Job::Constraint(out.program.types.intern(Kind::Named(id, arguments)))));
        }
    }
    for id in (0..out.program.statics.len()).map(StaticId) {
        match &out.program[id] {
            variable if variable.module != ModuleId::ENTRY => {}
            variable if variable.modifiers.is_final => jobs.push((variable.name.span, Job::Initialiser(id))),
            _ => drop(out.global(id)),
        }
    }
    jobs.sort_by_key(|job| job.0);
    out.origins.procedures.extend(jobs.into_iter().map(|job| job.1));
}

fn procedure(out: &mut Output, job: Job, script: Option<&(Vec<Statement>, ExprId)>, file: Span) -> ir::Procedure {
    match (job, script) {
        (Job::Callable(instance), _) => callable::lower(out, &instance),
        (Job::Constraint(ty), _) => definition::constraint(out, ty),
        (Job::Predicate(ty), _) => definition::predicate(out, ty, file),
        (Job::Signatures(ty), _) => definition::signatures(out, ty, file),
        (Job::Initialiser(id), _) => definition::initialiser(out, id),
        (Job::Guard(id), _) => definition::guard(out, id, true),
        (Job::Constant(id), _) => definition::constant(out, id),
        (Job::Closure(expr, setting), _) => definition::closure(out, expr, setting),
        (Job::Script, Some((statements, result))) => definition::script(out, statements, *result),
        (Job::Start | Job::Script, _) => definition::start(out, file),
    }
}

/// An expression comes after those within it, so one pass is enough.
fn effects_of(program: &mut Program) -> Vec<bool> {
    let mut found: Vec<bool> = Vec::with_capacity(program.exprs.len());
    for id in (0..program.exprs.len()).map(ExprId) {
        let within = program[id].kind.children().into_iter().any(|child| found[child.0]);
        found.push(match program[id].kind {
            ExprKind::New(_) => true,
            ExprKind::Lambda(..) => false,
            ExprKind::Call(ref instance, _) => within || program[instance.callable].kind == CallableKind::Method,
            ExprKind::Apply(callee, _) => within || effects::is_method(program, callee),
            _ => within,
        });
    }
    found
}
