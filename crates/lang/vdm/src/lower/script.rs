//! What the command line asks to run, and the initialisation that it needs first.

use rustc_hash::FxHashSet;
use verif_ir::{Duty, Interface, Procedure, ProcedureId, Set};

use super::conversion::narrow;
use super::effects::Effect;
use super::frame::Frame;
use super::outline;
use super::output::{Job, Output};
use super::scope::Scope;
use super::terms::{self, truth};
use super::{capture, completion, construction, exception, expression, state, statement, value};
use crate::checked::{DefinitionId, DefinitionKind, ModuleId, Resolution, Specification};
use crate::syntax::{Expr, ExprKind, ModuleKind, Node, Stmt, StmtKind};
use crate::types::Type;

pub fn text(spec: &Specification) -> Option<Node<'_>> {
    spec.expression.as_ref().map(Node::Expr).or(spec.script.as_ref().map(Node::Stmt))
}

pub fn builds_objects(spec: &Specification) -> bool {
    let is_raw = |node| matches!(node, Node::Expr(Expr { kind: ExprKind::RawObject(_), .. }));
    text(spec).is_some_and(|text| text.descendants().any(is_raw))
}

fn frame<'f, 'a>(out: &'f mut Output<'a>, id: ProcedureId) -> Frame<'f, 'a> {
    let span = text(out.spec).expect("there is something to run").span();
    Frame::new(out, id, Scope { name: "the command line".into(), ..Scope::default() }, span)
}

const ANYTHING: fn(bool) -> Effect = |exits| Effect { acts: true, exits, ..Effect::default() };

/// Whether it is a state or a static variable of the user's.
fn is_shown(spec: &Specification, id: DefinitionId) -> bool {
    let definition = spec.definition(id);
    matches!(definition.kind, DefinitionKind::State(..) | DefinitionKind::InstanceVariable(_))
        && definition.modifiers.is_static
        && !spec.module(definition.module).is_embedded
}

/// The procedure of [`Job::Expression`].
pub fn expression(out: &mut Output, id: ProcedureId, shows_state: bool) -> Procedure {
    let (spec, mut f) = (out.spec, frame(out, id));
    let (interface, outcome) = completion::interface(&mut f, &ANYTHING(true), &Type::Any);
    completion::run(&mut f, (&interface, &outcome), &Type::Any, |f| {
        f.copies_reads = true;
        for slot in spec.definition_ids().filter(|&id| shows_state && is_shown(spec, id)) {
            let var = f.out.slot(slot).var;
            f.evaluate(var.term());
        }
        for (variable, setting) in &spec.settings {
            let value = narrow(f, setting, &spec.definition(*variable).ty);
            state::write(f, *variable, None, &value, setting.span.into());
        }
        for (variable, setting) in &spec.settings {
            if let Some(holds) = state::invariant(f, *variable, None) {
                f.require(
                    "state invariant",
                    setting.span.into(),
                    holds,
                    "true /* the state that is set meets its invariant */".into(),
                );
            }
        }
        let value = spec.expression.as_ref().map(|expr| expression::lower(f, expr));
        spec.script.iter().for_each(|script| statement::lower(f, script));
        completion::give(f, &value.unwrap_or_else(terms::unit));
    });
    f.finish(Vec::new(), Interface { is_hidden: true, ..interface })
}

/// The slots that the command line fills before anything can read them.
fn preset(out: &Output) -> Set<DefinitionId> {
    let spec = out.spec;
    let mut variables = Set::from_iter(spec.settings.iter().map(|setting| setting.0));
    if let Some(Stmt { kind: StmtKind::Block(_, parts), .. }) = &spec.script
        && let Some(StmtKind::Atomic(all)) = parts.first().map(|first| &first.kind)
    {
        let variable = |node| match node {
            Node::Expr(expr) if let Some(Resolution::Variable(id)) = spec.resolution(expr) => Some(id),
            _ => None,
        };
        if all.iter().all(|one| Node::Expr(&one.value).descendants().all(|node| variable(node).is_none())) {
            variables.extend(all.iter().filter_map(|one| variable(Node::Expr(&one.target))));
        }
    }
    let is_filled = |slot: &DefinitionId| state::fields(spec, *slot).iter().all(|field| variables.contains(field));
    variables.iter().filter_map(|&variable| state::slot_of(out, variable)).filter(is_filled).collect()
}

/// A step of the initialisation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Start {
    Slot(DefinitionId),
    System(ModuleId, DefinitionId),
}

impl Start {
    fn job(self) -> Job {
        match self {
            Start::Slot(id) => Job::Initial(id),
            Start::System(class, constructor) => Job::New(class, Some(constructor)),
        }
    }
}

/// The slots that some procedure names, other than as its own input.
pub fn used(out: &Output) -> Set<DefinitionId> {
    let free = |procedure: &Procedure| {
        let inputs = procedure.inputs.clone();
        capture::Uses::of(procedure).vars.into_iter().filter(move |var| !inputs.contains(var))
    };
    let vars = FxHashSet::from_iter(out.jobs.values().flatten().flat_map(free));
    out.slots.iter().filter(|slot| vars.contains(&slot.1.var)).map(|slot| *slot.0).collect()
}

/// The slots that are used, and whatever else writes one of them while the specification is initialised.
fn starts(out: &Output) -> Vec<Start> {
    let (spec, preset) = (out.spec, preset(out));
    let used = used(out);
    let is_needed = |slot: DefinitionId| used.contains(&slot) && !preset.contains(&slot);
    let matters = |effect: &Effect| effect.writes.iter().filter_map(|&id| state::slot_of(out, id)).any(is_needed);
    let is_started = |&id: &DefinitionId| {
        let definition = spec.definition(id);
        let is_slot = matches!(definition.kind, DefinitionKind::Value(_) | DefinitionKind::InstanceVariable(_))
            && definition.modifiers.is_static;
        is_needed(id) || is_slot && !preset.contains(&id) && matters(out.effects.of(id))
    };
    let systems = spec.module_ids().filter(|&class| spec.module(class).kind == ModuleKind::System);
    let systems = systems.filter_map(|class| Some((class, outline::default_constructor(spec, class)?)));
    let systems =
        systems.filter(|system| matters(out.effects.of(system.1))).map(|(class, id)| Start::System(class, id));
    spec.definition_ids().filter(is_started).map(Start::Slot).chain(systems).collect()
}

/// Asks for the procedures of the initialisation.
pub fn prepare(out: &mut Output) {
    for start in starts(out) {
        out.procedure(start.job());
    }
}

/// Adds the steps that a procedure depends on, each after those that it depends on itself.
fn order(out: &Output, job: Job, all: &[Start], seen: &mut FxHashSet<usize>, ordered: &mut Set<Start>) {
    let mut pending = Vec::from_iter(out.jobs.get_index_of(&job).filter(|&index| seen.insert(index)));
    while let Some(index) = pending.pop() {
        let uses = capture::Uses::of(out.jobs[index].as_ref().expect("every job is done"));
        pending.extend(uses.callees.iter().map(|callee| callee.0).filter(|&callee| seen.insert(callee)));
        let used = out.slots.iter().filter(|slot| uses.vars.contains(&slot.1.var)).map(|slot| Start::Slot(*slot.0));
        for start in used.filter(|start| all.contains(start) && start.job() != job) {
            order(out, start.job(), all, seen, ordered);
            ordered.insert(start);
        }
    }
}

/// The procedure of [`Job::Main`].
pub fn main(out: &mut Output, id: ProcedureId) -> Procedure {
    let expression = out.jobs.keys().next().expect("the expression comes first").clone();
    let (all, mut seen, mut ordered) = (starts(out), FxHashSet::default(), Set::default());
    for &start in &all {
        order(out, start.job(), &all, &mut seen, &mut ordered);
        ordered.insert(start);
    }
    let (slots, mut f) = (used(out), frame(out, id));
    let ((interface, outcome), call) =
        (completion::interface(&mut f, &ANYTHING(false), &Type::Any), (Duty::Assume, f.span.into()));
    let run = |f: &mut Frame| {
        for slot in slots {
            let (var, blank) = (f.out.slot(slot).var, value::blank(f, slot));
            f.assign(&var, &blank);
        }
        f.out
            .registers
            .clone()
            .values()
            .for_each(|register| f.assign(&register.var, &terms::filler(register.var.ty())));
        for start in ordered {
            match start {
                Start::System(class, constructor) => {
                    drop(construction::make(f, class, Some(constructor), call, Vec::new()))
                }
                Start::Slot(slot) => {
                    let (effect, ty) = (f.out.effects.of(slot), state::slot_type(f.spec, slot));
                    let value = completion::call(f, Job::Initial(slot), "init", effect, &ty, call, Vec::new());
                    let var = f.out.slot(slot).var;
                    f.assign(&var, &value);
                }
            }
        }
        let value = completion::call(f, expression, "", &ANYTHING(true), &Type::Any, call, Vec::new());
        completion::give(f, &value);
    };
    completion::run(&mut f, (&interface, &outcome), &Type::Any, |f| {
        exception::catching(f, |f, _| run(f));
        f.require("unhandled exit", call.1, truth(false), "true /* no exception reaches the command line */".into());
    });
    f.finish(Vec::new(), Interface { is_hidden: true, ..interface })
}
