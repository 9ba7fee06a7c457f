//! Reading and writing variables: those of `dcl`, of a module's state, of a class and of an object.
//!
//! What belongs to no object lives in a *slot*: one for each state, and one for each static variable.

use verif_ir::{Set, Term, Var};

use super::frame::Frame;
use super::output::{Job, Output};
use super::scope::Site;
use super::terms::{self, coerce, truth};
use super::{object, outline, record, value};
use crate::checked::{BinderId, DefinitionId, DefinitionKind, Specification};
use crate::syntax::Node;
use crate::types::Type;

pub fn slot_type(spec: &Specification, id: DefinitionId) -> Type {
    match &spec.definition(id).kind {
        DefinitionKind::State(..) => Type::Record(id),
        DefinitionKind::Value(_) => value::packed_type(spec, id),
        _ => spec.definition(id).ty.clone(),
    }
}

/// The slot that holds a variable, unless an object does.
pub fn slot_of(out: &Output, id: DefinitionId) -> Option<DefinitionId> {
    let definition = out.spec.definition(id);
    match definition.kind {
        DefinitionKind::StateVariable(state, _) => Some(state),
        DefinitionKind::InstanceVariable(_) if !definition.modifiers.is_static => None,
        _ => Some(id),
    }
}

pub fn fields(spec: &Specification, state: DefinitionId) -> &[DefinitionId] {
    if let DefinitionKind::State(_, variables) = &spec.definition(state).kind { variables } else { &[] }
}

/// That two values of a slot agree on the fields that are not among `changed`.
pub fn unchanged(f: &mut Frame, slot: DefinitionId, old: &Term, new: &Term, changed: &Set<DefinitionId>) -> Vec<Term> {
    let kept = fields(f.spec, slot).iter().enumerate().filter(|(_, field)| !changed.contains(*field));
    kept.map(|(i, _)| terms::equal(&record::field(f.out, new, slot, i), &record::field(f.out, old, slot, i))).collect()
}

/// The text of the state as a record, with other text for some of its variables.
pub fn text(f: &Frame, state: DefinitionId, changed: impl Fn(DefinitionId) -> Option<String>) -> String {
    let is_own = f.spec.definition(state).module == f.module();
    let name = |id| if is_own { f.spec.definition(id).name.to_string() } else { f.out.qualified(id) };
    record::maximal_text(f, state, fields(f.spec, state).iter().map(|&id| changed(id).unwrap_or_else(|| name(id))))
}

/// All the state that the present text could depend on.
pub fn visible(f: &mut Frame) -> Vec<Term> {
    let spec = f.spec;
    let mut visible = Vec::from_iter(f.completion.variables.iter().map(|variable| variable.var.term()));
    let Some(owner) = f.scope.owner.filter(|&id| super::signature::operation(spec, id).is_some()) else {
        return visible;
    };
    let is_class = object::is_class(spec, spec.definition(owner).module);
    let is_seen = |id: &DefinitionId| match spec.definition(*id).kind {
        DefinitionKind::State(..) => spec.definition(*id).module == spec.definition(owner).module,
        DefinitionKind::InstanceVariable(_) => spec.definition(*id).modifiers.is_static && !is_constant(f.out, *id),
        _ => false,
    };
    let slots = Vec::from_iter((0..spec.definitions.len() as u32).map(DefinitionId).filter(is_seen));
    visible.extend(slots.into_iter().map(|id| f.out.slot(id).var.term()));
    visible.extend(is_class.then(|| f.out.heap().var.term()));
    visible
}

/// A static variable that nothing assigns, and whose first value is the same in every run.
fn is_constant(out: &Output, id: DefinitionId) -> bool {
    !out.is_for_run && !out.effects.is_written(id) && has_plain_start(out, id)
}

/// Whether the first value of a slot has no effects and depends on no variable.
pub fn has_plain_start(out: &Output, id: DefinitionId) -> bool {
    let is_plain = |initial: Node| {
        let names_variable = |node| match node {
            Node::Expr(expr) => outline::resolutions(out.spec, expr).into_iter().any(|name| match name {
                crate::checked::Resolution::Callable(id) => super::signature::operation(out.spec, id).is_some(),
                _ => matches!(name, crate::checked::Resolution::Variable(_)),
            }),
            _ => false,
        };
        !initial.descendants().any(names_variable)
    };
    let initial = outline::body(out.spec, id).or(value::first_state(out.spec, id).map(Node::Expr));
    !out.effects.is_effectful(id) && initial.is_some_and(is_plain)
}

/// The value of a slot or of the heap, now or at the entry of the operation.
pub fn moment(f: &Frame, var: &Var, is_old: bool) -> Term {
    f.scope.old.iter().find(|old| is_old && old.0 == *var).map_or(var.term(), |old| old.1.clone())
}

/// Lowers text in the state at the entry of the operation.
pub fn at_entry<'f, 'a>(f: &mut Frame<'f, 'a>, lower: impl FnOnce(&mut Frame<'f, 'a>) -> Term) -> Term {
    let term = f.term(|f| {
        f.scope.old.clone().iter().for_each(|(var, old)| f.assign(var, old));
        lower(f)
    });
    f.evaluate(term)
}

pub fn local(f: &mut Frame, binder: BinderId, site: Site) -> Option<Term> {
    let variable = f.completion.variables.iter().rev().find(|variable| variable.binder == binder);
    if let Some(is_set) = variable.and_then(|variable| variable.is_set.clone()) {
        let goal = format!("true /* {} has been given a value */", f.spec.binder(binder).name);
        f.require("initialised variable", site, is_set.term(), goal);
    }
    let value = f.scope.values.get(&binder)?.clone();
    Some(if f.copies_reads { f.hold(value) } else { value })
}

/// The variable's value, with nothing assumed of it. Without an object, an instance variable is that of `self`.
pub fn peek(f: &mut Frame, id: DefinitionId, object: Option<&Term>, is_old: bool, site: Site) -> Term {
    let Some(slot) = slot_of(f.out, id) else {
        let object = object.cloned().unwrap_or_else(|| object::own(f, site));
        return object::content(f, &object, &object::field(f.spec, id), is_old);
    };
    let var = f.out.slot(slot).var;
    match f.spec.definition(id).kind {
        DefinitionKind::StateVariable(_, index) => {
            let state = moment(f, &var, is_old);
            record::field(f.out, &state, slot, index)
        }
        _ => moment(f, &var, is_old),
    }
}

pub fn read(f: &mut Frame, id: DefinitionId, object: Option<&Term>, is_old: bool, site: Site) -> Term {
    let definition = f.spec.definition(id);
    let sort = f.out.sort(&slot_type(f.spec, id));
    let is_field = slot_of(f.out, id).is_none();
    if !is_field && is_constant(f.out, id) {
        return f.call(Job::Initial(id), &definition.name, sort, verif_ir::Duty::Assume, Vec::new());
    }
    let value = peek(f, id, object, is_old, site);
    if !is_field {
        return if f.copies_reads { f.hold(value) } else { value };
    }
    let value = f.evaluate(value);
    if outline::body(f.spec, id).is_none() && !f.spec.types.is_subtype(&Type::Nil, &definition.ty) {
        if f.out.is_for_run {
            let is_set = terms::not(&terms::has(verif_ir::Tag::Null, &value));
            f.require(
                "initialised variable",
                site,
                is_set,
                format!("true /* {} has been given a value */", definition.name),
            );
        } else if !f.scope.is_trusted {
            f.out.assume(definition.at, format!("{} is given a value before it is read", definition.name));
        }
    }
    let fact = f.typing(&value, &definition.ty);
    f.know(fact);
    coerce(&value, &sort)
}

/// Gives the variable a value, and checks nothing.
pub fn write(f: &mut Frame, id: DefinitionId, object: Option<&Term>, value: &Term, site: Site) {
    let Some(slot) = slot_of(f.out, id) else {
        let object = object.cloned().unwrap_or_else(|| object::own(f, site));
        return object::store(f, &object, &object::field(f.spec, id), value);
    };
    let var = f.out.slot(slot).var;
    match f.spec.definition(id).kind {
        DefinitionKind::StateVariable(_, index) => f.assign(&var, &record::with(f.out, &var, slot, index, value)),
        _ => f.assign(&var, value),
    }
}

/// Whether the invariant that covers the variable holds, if there is one.
pub fn invariant(f: &mut Frame, id: DefinitionId, object: Option<&Term>) -> Option<Term> {
    let definition = f.spec.definition(id);
    match slot_of(f.out, id).filter(|&slot| matches!(f.spec.definition(slot).kind, DefinitionKind::State(..))) {
        Some(state) => {
            let var = f.out.slot(state).var;
            Some(super::membership::invariant(f.out, state, &var)).filter(|holds| *holds != truth(true))
        }
        None => {
            let is_own = f.spec.types.is_subclass(f.module(), definition.module);
            let object = object
                .filter(|_| !definition.modifiers.is_static)
                .or(f.scope.object.as_ref().filter(|_| is_own))?
                .clone();
            object::invariant_if_ready(f, &object, definition.module)
        }
    }
}
