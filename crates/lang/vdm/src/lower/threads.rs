//! Threads, permissions and time.
//!
//! For proofs, the other threads are a call between statements that may change what they share. A test is the
//! schedule in which they never get a turn. For a run, see [`schedule`].

use verif_ir::{Duty, Interface, Name, Op, Procedure, ProcedureId, StatementKind, Term, Trust, Type as Sort};

use super::conversion::{self, Operand, condition};
use super::effects::Effect;
use super::frame::{Frame, Step};
use super::output::{Instance, Job, Output};
use super::schedule::{self, Register};
use super::scope::{Scope, Site};
use super::sharing::{self, Exposure};
use super::terms::{self, apply, coerce, truth};
use super::{callable, completion, exception, loops, object, outline, state, statement};
use crate::checked::{DefinitionId, DefinitionKind, ModuleId, Resolution};
use crate::syntax::{self, Counter, Expr, Node, Thread};
use crate::types::Type;

const COUNTERS: [&str; 3] = ["req", "act", "fin"];

fn counter(out: &Output, operation: DefinitionId, index: usize) -> Name {
    format!("#{}({}) {}", COUNTERS[index], out.qualified(operation), operation.0).into()
}

/// Whether cells count the requests, activations and completions of the operation.
fn is_counted(out: &Output, operation: DefinitionId) -> bool {
    let sharing = &out.effects.sharing;
    (sharing.counted.contains(&operation) || out.is_for_run && sharing.is_synchronised(operation))
        && out.effects.takes_object(operation, None)
}

/// The fields of a cell that hold the history of its operations.
pub fn counters(out: &Output, class: ModuleId) -> Vec<Name> {
    let counted = outline::members(out.spec, class).filter(|&id| is_counted(out, id));
    counted.flat_map(|id| (0..COUNTERS.len()).map(move |index| counter(out, id, index))).collect()
}

pub fn all_counters(out: &Output) -> impl Iterator<Item = Name> {
    out.effects
        .sharing
        .counted
        .iter()
        .flat_map(move |&id| (0..COUNTERS.len()).map(move |index| counter(out, id, index)))
}

fn count(f: &mut Frame, operation: DefinitionId, index: usize) -> Term {
    let value = match f.scope.object.clone().filter(|_| is_counted(f.out, operation)) {
        Some(object) => object::content(f, &object, &counter(f.out, operation, index), false),
        None => f.unknown(Sort::Int),
    };
    conversion::trusted(f, &value, &Type::NAT)
}

fn total(f: &mut Frame, kind: Counter, operations: &[DefinitionId]) -> Term {
    let (more, less) = match kind {
        Counter::Req => (0, None),
        Counter::Act => (1, None),
        Counter::Fin => (2, None),
        Counter::Waiting => (0, Some(1)),
        Counter::Active => (1, Some(2)),
    };
    let mut parts = vec![Term::int(0)];
    for &operation in operations {
        parts.push(count(f, operation, more));
        parts.extend(less.map(|less| apply(Op::Neg, [&count(f, operation, less)])));
    }
    conversion::trusted(f, &terms::apply_all(Op::Add, parts), &Type::NAT)
}

pub fn history(f: &mut Frame, kind: Counter, names: &[syntax::Name]) -> Term {
    total(f, kind, &Vec::from_iter(names.iter().flat_map(|name| f.spec.operations_named(name)).copied()))
}

fn note(f: &mut Frame, operation: DefinitionId, index: usize) {
    if let Some(object) = f.scope.object.clone().filter(|_| is_counted(f.out, operation)) {
        let next = terms::offset(&count(f, operation, index), 1);
        object::store(f, &object, &counter(f.out, operation, index), &next);
    }
}

/// Lowers an operation's body after its permission, with its history kept.
pub fn synchronised<'f, 'a>(f: &mut Frame<'f, 'a>, id: DefinitionId, body: impl FnOnce(&mut Frame<'f, 'a>)) {
    let spec = f.spec;
    if !f.out.effects.sharing.is_synchronised(id) {
        return body(f);
    }
    note(f, id, 0);
    let class = spec.definition(id).module;
    let rules =
        object::family(spec, class).into_iter().flat_map(|owner| spec.module(owner).definitions.iter().copied());
    let permitted = |f: &mut Frame<'f, 'a>, rule: DefinitionId| match &spec.definition(rule).kind {
        DefinitionKind::Permission(name, predicate) if spec.operations_named(name).contains(&id) => {
            f.within(rule, |f| condition(f, predicate))
        }
        DefinitionKind::Mutex(_) if f.out.is_for_run && f.scope.object.is_some() => {
            let apart = Some(sharing::exclusive(spec, rule)).filter(|apart| apart.contains(&id)).unwrap_or_default();
            terms::equal(&total(f, Counter::Active, &apart), &Term::int(0))
        }
        _ => truth(true),
    };
    let is_rule = |rule: &DefinitionId| {
        matches!(spec.definition(*rule).kind, DefinitionKind::Permission(..) | DefinitionKind::Mutex(_))
    };
    let guard = |f: &mut Frame<'f, 'a>| {
        let mut guards = Vec::new();
        for rule in rules.filter(is_rule) {
            let (owner, guard) = (spec.definition(rule).module, f.term(|f| permitted(f, rule)));
            let applies = f.scope.object.as_ref().filter(|_| !spec.types.is_subclass(class, owner));
            guards.push(terms::implies(
                &applies.map_or(truth(true), |own| object::is_instance(f.out, own, owner)),
                guard,
            ));
        }
        terms::all(guards)
    };
    if f.out.is_for_run {
        schedule::wait(f, guard);
    } else {
        let guard = guard(f);
        f.emit(StatementKind::Assume(guard));
    }
    note(f, id, 1);
    if is_counted(f.out, id) { exception::finally(f, body, |f| note(f, id, 2)) } else { body(f) }
}

fn exposure(f: &Frame) -> Exposure {
    f.scope.owner.filter(|_| f.is_effectful).map_or(Exposure::None, |owner| f.out.effects.sharing.exposure(owner))
}

/// Lets other threads run before a statement that has these expressions, unless it is the first.
pub fn before(f: &mut Frame, own: &[Node]) {
    let exposure = exposure(f);
    if exposure == Exposure::None || f.out.is_for_run || own.is_empty() {
        return;
    }
    let has_begun = std::mem::replace(&mut f.completion.has_begun, true);
    if has_begun && own.iter().any(|&node| f.out.effects.sharing.observes(node, exposure)) {
        let (effect, call) = (Effect { exposure, ..Effect::default() }, (Duty::Assume, f.span.into()));
        completion::call(f, Job::Interference(exposure), "another thread", &effect, &Type::Void, call, Vec::new());
    }
}

/// At the head of a loop, where a run may go on with another thread.
pub fn turn(f: &mut Frame) {
    if f.out.starts_threads && f.is_effectful && f.out.effects.sharing.has_threads() {
        schedule::wait(f, |_| truth(true));
    }
}

/// Before a call: what will still hold after it, because synchronisation keeps other threads out.
pub fn kept(f: &mut Frame, callee: &Effect) -> Vec<Term> {
    let (Some(owner), Some(own), false) = (f.scope.owner, f.scope.object.clone(), f.out.is_for_run) else {
        return Vec::new();
    };
    let effects = f.out.effects;
    if callee.exposure == Exposure::None {
        return Vec::new();
    }
    let is_at_risk =
        |id: &DefinitionId| !callee.writes.contains(id) && effects.sharing.exposed(callee.exposure).contains(id);
    let kept = effects.sharing.kept(owner).into_iter().filter(is_at_risk).map(|id| {
        let value = state::peek(f, id, Some(&own), false, f.span.into());
        terms::equal(&value, &f.evaluate(value.clone()))
    });
    kept.collect()
}

/// The procedure of [`Job::Interference`]. Proofs see only what it may change, and runs see it do nothing.
pub fn interference(out: &mut Output, id: ProcedureId, exposure: Exposure) -> Procedure {
    let span = out.spec.modules[0].span;
    let mut f = Frame::new(out, id, Scope { name: "another thread".into(), ..Scope::default() }, span);
    let (interface, outcome) = completion::interface(&mut f, &Effect { exposure, ..Effect::default() }, &Type::Void);
    completion::run(&mut f, (&interface, &outcome), &Type::Void, |_| {});
    f.finish(Vec::new(), Interface { trust: Trust::Environment, is_hidden: true, ..interface })
}

/// The call of an `async` operation.
pub fn send(f: &mut Frame, instance: Instance, duty: Duty, operands: Vec<Term>) -> Term {
    if super::signature::pre(f.spec, instance.id).is_some() {
        let accepted = super::contract::precondition(f, &instance, &operands);
        f.steps.push(Step::Check(duty, accepted));
    }
    schedule::spawn(f, Job::Callable(instance), operands);
    terms::unit()
}

/// Lowers `each` for the object, or for every object of the set.
fn for_objects<'f, 'a>(f: &mut Frame<'f, 'a>, objects: &'a Expr, each: impl FnOnce(&mut Frame<'f, 'a>, &Term)) {
    let (operand, types) = (Operand::of(f, objects), &f.spec.types);
    let classes = |ty: &Type| Type::union(types.classes(ty).into_iter().map(Type::Class));
    match types.as_set(&operand.ty) {
        Some((element, _)) => {
            let all = operand.narrowed(f, &Type::set(classes(&element)));
            if f.out.is_for_run {
                loops::each(f, &apply(Op::Sorted, [&all]), each);
            }
        }
        None => {
            let one = operand.clone().narrowed(f, &classes(&operand.ty));
            let one = f.share(one);
            each(f, &one);
        }
    }
}

/// The thread that an object of exactly this class runs.
fn thread_of(out: &Output, class: ModuleId) -> Option<DefinitionId> {
    outline::members(out.spec, class)
        .filter(|&id| matches!(out.spec.definition(id).kind, DefinitionKind::Thread(_)))
        .last()
}

pub fn start<'a>(f: &mut Frame<'_, 'a>, objects: &'a Expr) {
    let (spec, ty) = (f.spec, f.spec.type_of(objects));
    let known = spec.types.classes(&spec.types.as_set(ty).map_or(ty.clone(), |set| set.0));
    let classes = verif_ir::Set::from_iter(known.into_iter().flat_map(|class| object::classes(f.out, class)));
    for_objects(f, objects, |f, one| {
        for (class, thread) in
            Vec::from_iter(classes.into_iter().filter_map(|class| Some((class, thread_of(f.out, class)?))))
        {
            let block = f.block(|f| {
                schedule::spawn(f, Job::Thread(thread), vec![coerce(one, &super::representation::object_sort())])
            });
            if !block.is_empty() {
                f.emit(StatementKind::If(object::has_class(spec, one, [class]), block, Vec::new()));
            }
        }
    });
}

pub fn stop<'a>(f: &mut Frame<'_, 'a>, objects: &'a Expr) {
    for_objects(f, objects, |f, one| {
        if f.out.starts_threads {
            schedule::stop(f, one);
        }
    });
}

/// The procedure of [`Job::Thread`].
pub fn procedure(out: &mut Output, procedure: ProcedureId, id: DefinitionId) -> Procedure {
    let (spec, (mut f, inputs)) = (out.spec, callable::enter(out, procedure, &id.into(), None));
    let DefinitionKind::Thread(thread) = &spec.definition(id).kind else { unreachable!("it is a thread") };
    let effect = f.out.effects.of(id);
    let (interface, outcome) = completion::interface(&mut f, effect, &Type::Void);
    completion::run(&mut f, (&interface, &outcome), &Type::Void, |f| match &**thread {
        Thread::Procedural(body) => statement::lower(f, body),
        Thread::Repeated { timing, operation, .. } => repeated(f, timing, operation),
    });
    f.finish(inputs, Interface { is_hidden: true, ..interface })
}

/// A periodic or sporadic thread. The first of `timing` is the time from one call to the next, and the last
/// of several that before the first call.
fn repeated<'a>(f: &mut Frame<'_, 'a>, timing: &'a [Expr], operation: &'a Expr) {
    let timing = Vec::from_iter(timing.iter().map(|amount| conversion::narrow(f, amount, &Type::REAL)));
    let period = f.hold(timing[0].clone());
    let Some((Resolution::Callable(_), target)) =
        f.spec.resolution(operation).zip(super::call::Target::named(f, operation))
    else {
        return;
    };
    let last = f.out.is_for_run.then(|| f.local(Sort::Int));
    if let Some(last) = &last {
        let now = schedule::read(f, Register::Clock);
        f.assign(last, &now);
        schedule::sleep(f, last, timing[1..].last().unwrap_or(&coerce(&Term::int(0), &Sort::Real)));
    }
    loops::repeat(f, None, Vec::new(), |f, _| {
        before(f, &[Node::Expr(operation)]);
        target.call(f, Vec::new(), Site::of(operation));
        last.iter().for_each(|last| schedule::sleep(f, last, &period));
    });
}

pub fn identity(f: &mut Frame) -> Term {
    let number =
        if f.out.is_for_run { terms::offset(&schedule::read(f, Register::Running), 1) } else { f.unknown(Sort::Int) };
    conversion::trusted(f, &number, &Type::NAT1)
}

/// For proofs, a natural number that is not below the last one that this procedure has seen.
pub fn time(f: &mut Frame) -> Term {
    if f.out.is_for_run {
        return schedule::read(f, Register::Clock);
    }
    let now = f.unknown(Sort::Int);
    if !f.is_effectful {
        return conversion::trusted(f, &now, &Type::NAT);
    }
    if f.completion.clock.is_none() {
        f.completion.clock = Some(f.local(Sort::Int));
    }
    let clock = f.completion.clock.clone().expect("it has been made");
    f.know(terms::all([terms::at_most(&Term::int(0), &now), terms::at_most(&clock, &now)]));
    f.assign(&clock, &now);
    now
}
