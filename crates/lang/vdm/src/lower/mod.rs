//! From a checked specification to the core, with every obligation explicit.
//!
//! Each function, operation, clause and value is a [`Job`]. Lowering one asks for those that it calls, so a program
//! for a run holds only what its expression needs. [`frame`] tells how one procedure is built.

mod assignment;
mod binding;
mod call;
mod callable;
mod capture;
mod closure;
mod collection;
mod completion;
mod comprehension;
mod construction;
mod contract;
mod conversion;
mod datatype;
mod effects;
mod equality;
mod exception;
mod expression;
mod frame;
mod library;
mod loops;
mod map;
mod membership;
mod number;
mod object;
mod order;
mod outline;
mod output;
mod parametricity;
mod pattern;
mod record;
mod representation;
mod roots;
mod satisfiability;
mod scenario;
mod schedule;
mod scope;
mod script;
mod search;
mod shapes;
mod sharing;
mod signature;
mod state;
mod statement;
mod terms;
mod threads;
mod value;
mod vocabulary;

use std::sync::Arc;

use verif_ir::{
    Assumption, LoadOptions, LoopId, Map, Module, Obligation, ObligationId, Procedure, ProcedureId, Program, Set,
    Subject, Term, Var,
};
use verif_source::{Sources, Span};

use crate::checked::{DefinitionId, Derived, Specification};
use crate::print::{Printer, Values};
use crate::types::Type;
use capture::Captures;
pub(crate) use datatype::{law_text, text as clause_text};
use effects::Effects;
pub(crate) use expression::literal;
use output::Output;
pub(crate) use output::{Instance, Job, qualified};
pub(crate) use representation::{APPLY, CLASS, OBJECT, PRE, TOKEN, layout};
pub(crate) use scenario::{Opening, operations, tag};
pub(crate) use signature::{heading, operation, patterns};
pub(crate) use vocabulary::Vocabulary;
pub(crate) use {object::is_class, object::variables, state::fields, terms::position, value::binders};

/// What the parts of the program stand for.
#[derive(Default)]
pub struct Origins {
    /// By [`ProcedureId`].
    pub procedures: Vec<Origin>,
    pub slots: Map<Var, DefinitionId>,
    /// The types of function values that tests make up, by their signatures.
    pub signatures: Set<Type>,
    pub loops: Map<LoopId, vocabulary::LoopSite>,
    pub contracts: Map<ProcedureId, [Vocabulary; 2]>,
    pub old_heap: Option<Term>,
    /// Every object that a test builds meets its invariants.
    pub are_objects_sound: bool,
}

pub struct Origin {
    pub job: Job,
    pub takes_object: bool,
    /// The last inputs, which the text of a call does not have.
    pub captured: Vec<Var>,
}

pub fn module(spec: Specification, sources: &Sources, options: &LoadOptions) -> Module {
    let values = Arc::new(Values::new(&spec));
    if options.only_check {
        let notation = Box::new(Printer::new(spec, sources.clone(), values, Origins::default()));
        let subject = Subject::Program(Program::default());
        return Module { subject, obligations: Vec::new(), assumptions: Vec::new(), notation };
    }
    let effects = Effects::new(&spec);
    let mut out = Output::new(&spec, &effects, values.clone(), script::text(&spec).is_some());
    out.assumes_termination = options.assumes_termination;
    let (mut captures, mut done) = (Captures::default(), 0);
    let main = if out.is_for_run {
        out.procedure(Job::Expression { shows_state: options.shows_state });
        while work(&mut out, &mut done) {
            script::prepare(&mut out);
        }
        Some(out.procedure(Job::Main))
    } else {
        roots::add(&mut out);
        work(&mut out, &mut done);
        for module in spec.module_ids() {
            for opening in scenario::openings(&spec, module) {
                out.procedure(Job::Scenario(module, opening));
            }
        }
        None
    };
    while work(&mut out, &mut done) | captures.advance(&mut out) {}
    let assumptions =
        out.assumptions.iter().map(|(span, message)| Assumption { span: *span, message: message.clone() });
    let assumptions = assumptions.collect();
    let (program, obligations, origins) = assemble(out, &captures, main);
    Module {
        subject: Subject::Program(program),
        obligations,
        assumptions,
        notation: Box::new(Printer::new(spec, sources.clone(), values, origins)),
    }
}

/// Lowers what has been asked for, and says whether there was anything.
fn work(out: &mut Output, done: &mut usize) -> bool {
    let first = *done;
    while let Some((job, procedure)) = out.jobs.get_index(*done) {
        if procedure.is_none() {
            let job = job.clone();
            out.jobs[*done] = Some(lower(out, ProcedureId(*done), &job));
        }
        *done += 1;
    }
    *done > first
}

fn lower(out: &mut Output, id: ProcedureId, job: &Job) -> Procedure {
    match job {
        Job::Callable(instance) => callable::procedure(out, id, instance),
        Job::Derived(clause @ (Derived::Pre | Derived::Post | Derived::Measure), instance) => {
            contract::procedure(out, id, *clause, instance, false)
        }
        Job::Derived(clause, instance) => datatype::clause(out, id, *clause, instance.id),
        Job::Promise(instance) if contract::is_inline(out.spec, instance.id) => {
            satisfiability::relation(out, id, instance.id, false)
        }
        Job::Promise(instance) => contract::procedure(out, id, Derived::Post, instance, true),
        Job::Satisfiability(Derived::Post, own) => satisfiability::relation(out, id, *own, true),
        Job::Satisfiability(clause, own) => datatype::satisfiability(out, id, *clause, *own),
        Job::Law(own, law) => datatype::law(out, id, *own, law),
        Job::Initial(own) => value::initial(out, id, *own),
        Job::Member(ty, sort) => membership::procedure(out, id, ty, sort.clone()),
        Job::Equal(ty) => equality::procedure(out, id, ty),
        Job::Iterate(ty) => map::iteration(out, id, ty),
        Job::Clause(own) => object::clause_procedure(out, id, *own),
        Job::Invariant(class) => object::invariant_procedure(out, id, *class),
        Job::New(class, constructor) => construction::procedure(out, id, *class, *constructor),
        Job::Thread(own) => threads::procedure(out, id, *own),
        Job::Interference(exposure) => threads::interference(out, id, *exposure),
        Job::Expression { shows_state } => script::expression(out, id, *shows_state),
        Job::Scenario(module, opening) => scenario::procedure(out, id, *module, *opening),
        Job::Spawned(inner) => schedule::spawned(out, id, inner),
        Job::Main => script::main(out, id),
        Job::Closure(_) | Job::Repetition(_) => unreachable!("a function value is lowered where it stands"),
    }
}

/// The program, with its obligations numbered in the order of the text.
fn assemble(mut out: Output, captures: &Captures, main: Option<ProcedureId>) -> (Program, Vec<Obligation>, Origins) {
    let mut sorted = Vec::from_iter(std::mem::take(&mut out.obligations).into_iter().enumerate());
    sorted.sort_by_key(|(_, (_, obligation))| (obligation.span.file, obligation.span.start));
    let mut ids = vec![ObligationId(0); sorted.len()];
    sorted.iter().enumerate().for_each(|(new, (old, _))| ids[*old] = ObligationId(new));
    let mut program = Program { globals: out.globals(), main, ..Program::default() };
    let is_part =
        |old: usize, kind: &str| !out.totalities.contains_key(&ObligationId(old)) && !kind.ends_with("postcondition");
    let nodes = sorted.iter().filter(|(old, (key, _))| is_part(*old, key.0));
    program.conjunctions =
        conjunctions(&out.totalities, nodes.map(|(old, (key, _))| (key.1, ids[*old])).collect(), &ids);
    program.shapes = out.shapes.values().map(|shape| captures.loosened(shape)).collect();
    let globals = Set::from_iter(program.globals.iter().flat_map(|global| [global.var.clone(), global.old.clone()]));
    let used = out.is_for_run.then(|| script::used(&out));
    let is_object = |ty: &Type| matches!(ty, Type::Class(_));
    let mut origins = Origins {
        procedures: Vec::new(),
        loops: std::mem::take(&mut out.loops),
        contracts: std::mem::take(&mut out.contracts),
        old_heap: out.heap.as_ref().map(|heap| heap.old.term()),
        slots: out
            .slots
            .iter()
            .filter(|slot| used.as_ref().is_none_or(|used| used.contains(slot.0)))
            .map(|(id, slot)| (slot.var.clone(), *id))
            .collect(),
        signatures: std::mem::take(&mut out.signatures),
        are_objects_sound: !out.shapes.keys().any(is_object) || out.shapes.values().eq(&program.shapes),
    };
    for (index, (job, procedure)) in std::mem::take(&mut out.jobs).into_iter().enumerate() {
        let id = ProcedureId(index);
        let mut procedure = captures.close(id, &job, procedure.expect("every job is done"), &globals, &ids);
        procedure.interface.shapes.iter_mut().for_each(|shape| *shape = captures.loosened(shape));
        program.procedures.push(procedure);
        let takes_object = match &job {
            Job::Callable(instance) => out.effects.takes_object(instance.id, None),
            Job::Derived(clause, instance) => out.effects.takes_object(instance.id, Some(*clause)),
            _ => false,
        };
        origins.procedures.push(Origin { job, takes_object, captured: captures.of(id).iter().cloned().collect() });
    }
    for mut existence in out.existences {
        existence.obligation = ids[existence.obligation.0];
        existence.given += captures.of(existence.predicate).len();
        program.existences.push(existence);
    }
    out.terminations.iter_mut().for_each(|termination| termination.obligation = ids[termination.obligation.0]);
    program.terminations = Set::from_iter(out.terminations.iter().map(|it| (it.obligation, it.site)))
        .into_iter()
        .map(|(obligation, site)| verif_ir::Termination { obligation, site })
        .collect();
    (program, sorted.into_iter().map(|(_, (_, obligation))| obligation).collect(), origins)
}

/// Each totality with the obligations that arise within its text.
fn conjunctions(
    totalities: &Map<ObligationId, Span>,
    mut nodes: Vec<(Span, ObligationId)>,
    ids: &[ObligationId],
) -> Vec<(ObligationId, Vec<ObligationId>)> {
    nodes.sort_by_key(|(node, _)| (node.file, node.start));
    let within = |text: &Span| {
        let first = nodes.partition_point(|(node, _)| (node.file, node.start) < (text.file, text.start));
        let later = nodes[first..].iter().take_while(|(node, _)| node.file == text.file && node.start < text.end);
        later.filter(|(node, _)| node.end <= text.end).map(|node| node.1).collect()
    };
    totalities.iter().map(|(whole, text)| (ids[whole.0], within(text))).collect()
}
