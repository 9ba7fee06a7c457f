//! How a body ends, by a value or an exception, and how that and the state that it has changed reach the caller.

use verif_ir::{
    CallStatement, Callee, Contract, Duty, Interface, LoopId, Nature, Set, StatementKind, Term, Type as Sort, Var,
};

use super::effects::Effect;
use super::frame::Frame;
use super::output::{Job, Output};
use super::scope::Site;
use super::terms::{self, coerce, truth};
use super::{object, state, threads};
use crate::checked::{BinderId, DefinitionId};
use crate::types::Type;

/// The values of [`Completion::how`].
#[derive(Clone, Copy)]
pub enum Way {
    Normal,
    Return,
    Exit,
}

impl Way {
    pub fn term(self) -> Term {
        Term::int(self as u8)
    }
}

/// A variable that `dcl` declares.
#[derive(Clone)]
pub struct Variable {
    pub binder: BinderId,
    pub var: Var,
    /// Whether it has a value, as long as that is in doubt.
    pub is_set: Option<Var>,
}

#[derive(Default)]
pub struct Completion {
    pub variables: Vec<Variable>,
    /// The type of the result, and what holds it. Without this, the body is lowered as an expression.
    pub result: Option<(Type, Var)>,
    /// Why control has left a labelled block, and the value of the exception. Made when first needed.
    pub how: Option<(Var, Var)>,
    pub on_return: Option<LoopId>,
    pub on_exit: Option<LoopId>,
    /// Whether the way matters to what `on_return` leads to.
    pub is_guarded: bool,
    /// A statement has begun, so that other threads may have run since the entry.
    pub has_begun: bool,
    /// The last value of `time`.
    pub clock: Option<Var>,
}

/// The variables for the way and the exception.
pub fn how(f: &mut Frame) -> (Var, Var) {
    if f.completion.how.is_none() {
        f.completion.how = Some((f.local(Sort::Int), f.local(Sort::Any)));
    }
    f.completion.how.clone().expect("they have been made")
}

pub fn has_ended(f: &mut Frame, way: Way) -> Term {
    terms::equal(&how(f).0, &way.term())
}

/// Leaves for the nearest place that cares about this way of ending.
pub fn leave(f: &mut Frame, way: Way) {
    let label = if let Way::Exit = way { f.completion.on_exit } else { f.completion.on_return };
    if matches!(way, Way::Exit) || f.completion.is_guarded {
        let var = how(f).0;
        f.assign(&var, &way.term());
    }
    f.emit(StatementKind::Break(label.expect("a body is labelled")));
}

pub fn exit(f: &mut Frame, value: &Term) {
    let thrown = how(f).1;
    f.assign(&thrown, value);
    leave(f, Way::Exit);
}

/// Emits the block, under its label if something leaves it.
pub fn labelled(f: &mut Frame, label: LoopId, block: verif_ir::Block) {
    let mut is_left = false;
    verif_ir::Statement::visit(&block, &mut |statement| {
        is_left |= matches!(statement.kind, StatementKind::Break(target) if target == label);
    });
    match is_left {
        true => f.emit(StatementKind::Labelled(label, block)),
        false => f.steps.extend(block.into_iter().map(super::frame::Step::Do)),
    }
}

/// What a procedure gives back, in this order.
pub struct Outcome {
    pub value: Option<Term>,
    /// Whether it ends in an exception, and the value of that.
    pub exception: Option<(Term, Term)>,
    /// Each slot that it may change, with its new value.
    pub slots: Vec<(DefinitionId, Term)>,
}

impl Outcome {
    /// The outcome of a procedure with this effect and result, as the parts of one variable if it has any.
    pub fn new(out: &mut Output, effect: &Effect, result: &Type) -> (Option<Var>, Outcome) {
        let changed = Set::from_iter(out.effects.changed(effect).into_iter().filter_map(|id| state::slot_of(out, id)));
        let slots = if out.is_for_run { Vec::new() } else { Vec::from_iter(changed) };
        let value = (*result != Type::Void || effect.is_none()).then(|| out.sort(result));
        let exception = [Sort::Bool, Sort::Any].into_iter().filter(|_| effect.exits);
        let mut sorts = Vec::from_iter(value.clone().into_iter().chain(exception));
        sorts.extend(slots.iter().map(|&id| out.slot(id).var.ty().clone()));
        let sort = match &sorts[..] {
            [only] => only.clone(),
            _ => Sort::record(sorts.iter().cloned().enumerate().map(|(i, sort)| (terms::position(i), sort))),
        };
        let var = Var::new(if sorts.len() == 1 && value.is_some() { "RESULT" } else { "" }, sort);
        let mut parts = terms::unpack(&var, sorts.len()).into_iter();
        let value = value.and_then(|_| parts.next());
        let exception = if effect.exits { parts.next().zip(parts.next()) } else { None };
        (
            (!sorts.is_empty()).then_some(var),
            Outcome { value, exception, slots: slots.into_iter().zip(parts).collect() },
        )
    }

    pub fn is_normal(&self) -> Term {
        self.exception.as_ref().map_or(truth(true), |exception| terms::not(&exception.0))
    }
}

/// What callers know of a procedure with this effect and result, apart from its clauses.
pub fn interface(f: &mut Frame, effect: &Effect, result: &Type) -> (Interface, Outcome) {
    let (var, outcome) = Outcome::new(f.out, effect, result);
    let changed = f.out.effects.changed(effect);
    let mut result_types = Vec::new();
    if let Some(value) = &outcome.value {
        result_types.push(terms::implies(&outcome.is_normal(), f.typing(value, result)));
    }
    for (id, new) in &outcome.slots {
        let old = f.out.slot(*id).var;
        result_types.push(f.typing(new, &state::slot_type(f.spec, *id)));
        result_types.extend(state::unchanged(f, *id, &old, new, &changed));
    }
    result_types.retain(|fact| fact.as_bool() != Some(true));
    f.is_effectful = !effect.is_none();
    let is_field = |id: &&DefinitionId| state::slot_of(f.out, **id).is_none();
    let interface = Interface {
        result: var,
        contract: Contract { result_types, ..Contract::default() },
        nature: if f.is_effectful { Nature::Effectful } else { Nature::Opaque },
        writes: Some(
            changed
                .iter()
                .filter(is_field)
                .map(|&id| object::field(f.spec, id))
                .chain(threads::all_counters(f.out))
                .collect(),
        ),
        ..Interface::default()
    };
    (interface, outcome)
}

/// Lowers a body that ends by [`leave`] or by its end, and then assigns the procedure's result.
pub fn run<'f, 'a>(
    f: &mut Frame<'f, 'a>,
    (interface, outcome): (&Interface, &Outcome),
    result: &Type,
    body: impl FnOnce(&mut Frame<'f, 'a>),
) {
    let (end, sort) = (f.out.label(), f.out.sort(result));
    let value = f.local(sort);
    f.completion.result = Some((result.clone(), value.clone()));
    (f.completion.on_return, f.completion.on_exit) = (Some(end), Some(end));
    let block = f.block(body);
    if outcome.exception.is_some() {
        how(f);
    }
    f.assign(&value, &terms::filler(value.ty()));
    if let Some((way, thrown)) = f.completion.how.clone() {
        f.assign(&way, &Way::Normal.term());
        f.assign(&thrown, &terms::null());
    }
    f.completion.clock.clone().iter().for_each(|clock| f.assign(clock, &Term::int(0)));
    labelled(f, end, block);
    let mut parts = Vec::from_iter(outcome.value.as_ref().map(|_| value.term()));
    if outcome.exception.is_some() {
        parts.extend([has_ended(f, Way::Exit), how(f).1.term()]);
    }
    parts.extend(outcome.slots.iter().map(|(id, _)| f.out.slot(*id).var.term()));
    if let Some(var) = &interface.result {
        f.assign(var, &terms::pack(parts));
    }
}

/// Gives the body its value, and leaves it.
pub fn give(f: &mut Frame, value: &Term) {
    let (_, result) = f.completion.result.clone().expect("the body is a statement");
    f.assign(&result, value);
    leave(f, Way::Return);
}

/// Calls a procedure with this effect and result. An exception from it goes on to the caller's handler.
pub fn call(
    f: &mut Frame,
    job: Job,
    name: &str,
    effect: &Effect,
    result: &Type,
    (duty, site): (Duty, Site),
    args: Vec<Term>,
) -> Term {
    let sort = f.out.sort(result);
    if effect.is_none() {
        return f.call(job, name, sort, duty, args);
    }
    if !f.is_effectful {
        return f.unmodelled("a call with effects where only a value is wanted", site, sort);
    }
    let ((var, outcome), callee) = (Outcome::new(f.out, effect, result), Callee::Procedure(f.out.procedure(job), duty));
    let kept = threads::kept(f, effect);
    f.locals.extend(var.clone());
    f.emit(StatementKind::Call(CallStatement { result: var, callee, args }));
    for (id, new) in &outcome.slots {
        let slot = f.out.slot(*id).var;
        f.assign(&slot, new);
    }
    kept.into_iter().for_each(|fact| f.know(fact));
    if !f.out.effects.changed(effect).is_empty() {
        let is_sound = object::soundness(f);
        f.know(is_sound);
    }
    if let Some((exits, thrown)) = &outcome.exception {
        let block = f.block(|f| exit(f, thrown));
        f.emit(StatementKind::If(exits.clone(), block, Vec::new()));
    }
    outcome.value.map_or(terms::unit(), |value| coerce(&value, &sort))
}
