//! Compiles binders to loops. A range or a domain that is looped over is never built, and the binders of one
//! comprehension all add to one sequence.

use verif_ir::{Binder, Kind, Op, Quantifier, Term, Type, Value, Var};

use super::conditions::branch;
use super::terms::Compiler;
use crate::bytecode::{Binary, Instruction, Register, Target, Test};

pub(super) fn bind(c: &mut Compiler, var: &Var, source: &Term, body: impl FnOnce(&mut Compiler)) {
    let register = c.operand(source);
    c.within(var, register, body);
}

/// A quantifier over a range.
pub(super) fn search(
    c: &mut Compiler,
    quantifier: Quantifier,
    var: &Var,
    parts: &[Term; 3],
    then: Target,
    otherwise: Target,
) {
    let is_forall = quantifier == Quantifier::Forall;
    count(c, var, &parts[0], &parts[1], |c, next| {
        if is_forall { branch(c, &parts[2], next, otherwise) } else { branch(c, &parts[2], then, next) }
    });
    c.code.emit(Instruction::Jump(if is_forall { then } else { otherwise }));
}

/// A quantifier over a collection.
pub(super) fn quantify(
    c: &mut Compiler,
    binder: Binder,
    var: &Var,
    parts: &[Term; 2],
    then: Target,
    otherwise: Target,
) {
    let [source, body] = parts;
    let is_forall = binder == Binder::Forall;
    let (if_found, if_not) = if is_forall { (otherwise, then) } else { (then, otherwise) };
    let look = |c: &mut Compiler, found: Target, next: Target| {
        if is_forall { branch(c, body, next, found) } else { branch(c, body, found, next) }
    };
    if !c.fallibility.can_fail(body) {
        each(c, var, source, |c, next| look(c, if_found, next));
        return c.code.emit(Instruction::Jump(if_not));
    }
    let is_found = c.temporary();
    c.compute(is_found, &Term::constant(false));
    each(c, var, source, |c, next| {
        let found = c.code.label();
        look(c, found, next);
        c.code.place(found);
        c.compute(is_found, &Term::constant(true));
    });
    c.code.emit(Instruction::IfTrue(is_found, if_found, if_not));
}

/// A `Gather` or a `Tabulate`, whose value has the type `ty`.
pub(super) fn collect(c: &mut Compiler, result: Register, binder: Binder, var: &Var, parts: &[Term; 2], ty: &Type) {
    let ([source, body], pushed) = (parts, c.temporary());
    c.code.emit(Instruction::Load(pushed, Box::new(Value::seq(Type::Any, []))));
    each(c, var, source, |c, _| match binder {
        Binder::Tabulate => [var, body].into_iter().for_each(|part| push(c, pushed, part)),
        _ => gather(c, pushed, body),
    });
    c.code.emit(Instruction::Collect(result, pushed, Box::new(ty.clone())));
}

/// Pushes the elements of a set or a sequence.
fn gather(c: &mut Compiler, pushed: Register, collection: &Term) {
    let extend = |c: &mut Compiler| {
        let items = c.operand(collection);
        c.code.emit(Instruction::Extend(pushed, items));
    };
    c.with_scratch(|c| match collection.kind() {
        Kind::App(Op::SetOf(_) | Op::Seq(_), items) => items.iter().for_each(|item| push(c, pushed, item)),
        Kind::Const(items) if items.parts().is_empty() => {}
        _ if c.is_shared(collection) => extend(c),
        Kind::Bound(Binder::Gather, var, parts) => each(c, var, &parts[0], |c, _| gather(c, pushed, &parts[1])),
        Kind::Bound(Binder::Let, var, parts) => bind(c, var, &parts[0], |c| gather(c, pushed, &parts[1])),
        Kind::App(Op::Check(duty), parts) => {
            c.check(&parts[0], *duty);
            gather(c, pushed, &parts[1]);
        }
        Kind::App(Op::Ite, parts) => {
            c.either(|c, yes, no| branch(c, &parts[0], yes, no), |c, n| gather(c, pushed, &parts[1 + n]));
        }
        _ => extend(c),
    });
}

fn push(c: &mut Compiler, pushed: Register, item: &Term) {
    c.with_scratch(|c| {
        let item = c.operand(item);
        c.code.emit(Instruction::Push(pushed, item));
    });
}

/// Runs `body` for each element of a set or a sequence. It is given the label that goes on to the next.
fn each(c: &mut Compiler, var: &Var, source: &Term, body: impl FnOnce(&mut Compiler, Target)) {
    let source = match source.as_app() {
        Some((Op::Range, [low, high])) => return count(c, var, low, high, body),
        Some((Op::Sorted, [set])) => return each(c, var, set, body),
        Some((Op::Domain, [map])) => map,
        _ => source,
    };
    let (items, place, item) = (c.operand(source), c.temporary(), c.temporary());
    c.compute(place, &Term::int(0));
    let (next, end) = (c.code.label(), c.code.label());
    c.code.place(next);
    c.code.emit(Instruction::Next(Binary { result: item, left: items, right: place }, end));
    c.within(var, item, |c| body(c, next));
    c.code.emit(Instruction::Jump(next));
    c.code.place(end);
}

fn count(c: &mut Compiler, var: &Var, low: &Term, high: &Term, body: impl FnOnce(&mut Compiler, Target)) {
    let (index, one) = (c.temporary(), c.leaf(&Term::int(1)));
    c.compute(index, low);
    let high = c.operand(high);
    let [head, start, next, end] = [(); 4].map(|()| c.code.label());
    c.code.place(head);
    c.code.emit(Instruction::IfAtMost(Test { left: high, right: index, then: end, otherwise: start }));
    c.code.place(start);
    c.within(var, index, |c| body(c, next));
    c.code.place(next);
    c.code.emit(Instruction::Add(Binary { result: index, left: index, right: one }));
    c.code.emit(Instruction::Jump(head));
    c.code.place(end);
}
