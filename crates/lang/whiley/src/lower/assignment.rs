//! Assignments. All operands are evaluated first, then the targets are written, and then their constraints are checked.

use verif_ir::{Op, StatementKind, Term, Type as Sort};
use verif_source::Span;

use super::expression::{self, as_type, in_bounds, in_sort, integer};
use super::frame::Frame;
use super::terms::{self, coerce};
use crate::typed::{ExprId, ExprKind, LocalId};
use crate::types::relation::without_aliases;
use crate::types::{Kind, Type};

/// A target whose indices and reference have been evaluated.
struct Place {
    /// A variable or a dereference.
    root: ExprId,
    reference: Option<Term>,
    /// The fields and elements that lead from the root, each with its index if it is an element.
    steps: Vec<(ExprId, Option<Term>)>,
}

pub fn declare(f: &mut Frame, locals: &[LocalId], value: Option<ExprId>, span: Span) {
    let Some(value) = value else { return locals.iter().for_each(|&local| drop(f.declare(local))) };
    let whole = initial_value(f, locals, value);
    let whole = if locals.len() > 1 { f.save("values", whole, span) } else { whole };
    for (local, share) in shares(locals, &whole) {
        let var = f.declare(local);
        f.assign(&var, share, span);
    }
}

/// The value of one variable, or the tuple of the values of several.
pub fn initial_value(f: &mut Frame, locals: &[LocalId], value: ExprId) -> Term {
    let types = locals.iter().map(|&local| f.out.program[local].ty).collect();
    let ty = f.out.program.types.tuple(types);
    as_type(f, value, ty)
}

/// Each variable with its part of an [`initial_value`].
pub fn shares(locals: &[LocalId], whole: &Term) -> Vec<(LocalId, Term)> {
    let share =
        |position| if locals.len() > 1 { terms::field(whole.clone(), &terms::member(position)) } else { whole.clone() };
    locals.iter().enumerate().map(|(position, &local)| (local, share(position))).collect()
}

pub fn assign(f: &mut Frame, pairs: &[(ExprId, ExprId)], span: Span) {
    let is_single = matches!(pairs, [(target, _)] if !f.out.effects[target.0] && !matches!(f.out.program[*target].kind, ExprKind::Tuple(_)));
    let mut values = Vec::new();
    for &(target, value) in pairs {
        let term = as_type(f, value, f.type_of(target));
        let is_direct = is_single && (f.out.program.root(target) == target || !terms::has_checks(&term));
        values.push(if is_direct { term } else { f.save("value", term, span) });
    }
    let mut writes = Vec::new();
    for (&(target, source), value) in pairs.iter().zip(values) {
        split(f, target, value, &mut |f, target, value| {
            writes.push((place(f, target, is_single, span), value, source))
        });
    }
    for (place, value, _) in &writes {
        let old = root_value(f, place);
        let new = updated(f, old, &place.steps, value.clone());
        store(f, place, new, span);
    }
    for (place, _, source) in &writes {
        recheck(f, place, *source);
    }
}

/// Takes tuples apart.
fn split(f: &mut Frame, target: ExprId, value: Term, each: &mut dyn FnMut(&mut Frame, ExprId, Term)) {
    let ExprKind::Tuple(members) = f.out.program[target].kind.clone() else { return each(f, target, value) };
    for (position, member) in members.into_iter().enumerate() {
        split(f, member, terms::field(value.clone(), &terms::member(position)), each);
    }
}

fn place(f: &mut Frame, target: ExprId, is_single: bool, span: Span) -> Place {
    let (whole, index) = match f.out.program[target].kind {
        ExprKind::Field(whole, _) => (whole, None),
        ExprKind::Index(whole, index) => (whole, Some(index)),
        ExprKind::Dereference(reference) => {
            let reference = in_sort(f, reference, &Sort::Ref);
            let reference =
                if is_single && reference.as_var().is_some() { reference } else { f.save("target", reference, span) };
            let cell = Term::app(Op::Read, [f.needed_heap(), reference.clone()]);
            let typing = f.typing(&cell, f.type_of(target));
            f.emit(StatementKind::Assume(typing), span);
            return Place { root: target, reference: Some(reference), steps: Vec::new() };
        }
        _ => return Place { root: target, reference: None, steps: Vec::new() },
    };
    let mut place = place(f, whole, is_single, span);
    let index = index.map(|index| integer(f, index));
    place.steps.push((target, index.map(|index| if is_single { index } else { f.save("index", index, span) })));
    place
}

fn root_value(f: &mut Frame, place: &Place) -> Term {
    match &place.reference {
        Some(reference) => Term::app(Op::Read, [f.needed_heap(), reference.clone()]),
        None => expression::lower(f, place.root),
    }
}

fn updated(f: &mut Frame, whole: Term, steps: &[(ExprId, Option<Term>)], value: Term) -> Term {
    let [(step, index), rest @ ..] = steps else { return value };
    match (f.out.program[*step].kind.clone(), index) {
        (ExprKind::Index(array, written), Some(index)) => {
            let whole = terms::sequence(whole);
            let index = in_bounds(f, &whole, index.clone(), array, written);
            let old = Term::app(Op::At, [whole.clone(), index.clone()]);
            let new = coerce(updated(f, old.clone(), rest, value), old.ty());
            Term::app(Op::Update, [whole, index, new])
        }
        (ExprKind::Field(_, name), _) => {
            let new = updated(f, terms::field(whole.clone(), &name), rest, value);
            terms::with_field(whole, &name, new)
        }
        _ => unreachable!("a step is a field or an element"),
    }
}

fn store(f: &mut Frame, place: &Place, value: Term, span: Span) {
    match &place.reference {
        Some(reference) => {
            let heap = f.out.heap().var.clone();
            f.assign(&heap, Term::app(Op::Write, [heap.term(), reference.clone(), coerce(value, &Sort::Any)]), span);
        }
        None => {
            let var = root_value(f, place).as_var().expect("a root that is no dereference is a variable");
            f.assign(&var, value, span);
        }
    }
}

/// Whether a value of the type of `target` can still spoil the type of what it is a part of.
fn crosses_constraint(f: &mut Frame, target: ExprId) -> bool {
    let (ExprKind::Field(whole, _) | ExprKind::Index(whole, _)) = f.out.program[target].kind else { return false };
    let bare = without_aliases(&mut f.out.program.types, f.out.program.exprs[whole.0].ty);
    !matches!(f.out.program.types.kind(bare), Kind::Record(_) | Kind::Array(_)) || crosses_constraint(f, whole)
}

/// What is known of the root once `steps` have been written: its type, less the constraints along the way.
fn weakened(f: &mut Frame, ty: Type, steps: &[(ExprId, Option<Term>)]) -> Type {
    let [(step, _), rest @ ..] = steps else { return ty };
    let part = weakened(f, f.type_of(*step), rest);
    match (f.out.program.types.shape(ty), f.out.program[*step].kind.clone()) {
        (Kind::Record(record), ExprKind::Field(_, name)) => f.out.program.types.with_field(&record, &name, part),
        (Kind::Array(_), _) => f.out.program.types.array(part),
        _ => Type::ANY,
    }
}

fn recheck(f: &mut Frame, place: &Place, source: ExprId) {
    let span = f.span(source);
    let check = |f: &mut Frame, subject: ExprId, term: Term, known: Type, ty: Type| {
        let condition = f.test(&term, known, ty);
        if condition.as_bool() != Some(true) {
            let duty = expression::type_duty(f, subject, ty, span);
            f.require(duty, condition, span);
        }
    };
    if place.steps.last().is_some_and(|step| crosses_constraint(f, step.0)) {
        let (term, known) = (root_value(f, place), weakened(f, f.type_of(place.root), &place.steps));
        check(f, place.root, term, known, f.type_of(place.root));
    }
    // The narrowed type through which a variable is written may lack a constraint of its declared one.
    if let ExprKind::Local(local) = f.out.program[place.root].kind
        && f.out.program[local].ty != f.type_of(place.root)
    {
        let term = root_value(f, place);
        check(f, place.root, term, f.type_of(place.root), f.out.program[local].ty);
    }
    // A constraint on the reference itself may speak of the cell.
    if let (Some(term), ExprKind::Dereference(reference)) = (&place.reference, f.out.program[place.root].kind.clone()) {
        check(f, reference, term.clone(), f.type_of(reference), f.type_of(reference));
    }
}
