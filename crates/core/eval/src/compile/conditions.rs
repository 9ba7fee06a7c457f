//! Compiles a formula to jumps.

use verif_ir::{Binder, Kind, Op, Term};

use super::binders;
use super::terms::Compiler;
use crate::bytecode::{Instruction, Target, Test};

pub(super) fn branch(c: &mut Compiler, condition: &Term, then: Target, otherwise: Target) {
    if c.is_shared(condition) {
        test_value(c, condition, then, otherwise)
    } else {
        decide(c, condition, then, otherwise)
    }
}

/// Whether the value of such a term is found by [`decide`].
pub(super) fn is_decided_by_jumps(term: &Term) -> bool {
    matches!(
        term.kind(),
        Kind::Ranged(..)
            | Kind::Bound(Binder::Forall | Binder::Exists, ..)
            | Kind::App(Op::And | Op::Or | Op::Implies | Op::Not | Op::Member | Op::Has(_), _)
            | Kind::App(Op::Eq | Op::Le | Op::Lt | Op::Ge | Op::Gt, _)
    )
}

/// Looks into the condition even if it is shared.
pub(super) fn decide(c: &mut Compiler, condition: &Term, then: Target, otherwise: Target) {
    c.with_scratch(|c| match condition.kind() {
        _ if let Some(holds) = condition.as_bool() => {
            c.code.emit(Instruction::Jump(if holds { then } else { otherwise }));
        }
        Kind::Ranged(quantifier, var, parts) => binders::search(c, *quantifier, var, parts, then, otherwise),
        Kind::Bound(Binder::Let, var, parts) => {
            binders::bind(c, var, &parts[0], |c| branch(c, &parts[1], then, otherwise));
        }
        Kind::Bound(binder, var, parts) => binders::quantify(c, *binder, var, parts, then, otherwise),
        Kind::App(op, operands) => match (op, &operands[..]) {
            (Op::Not, [inner]) => branch(c, inner, otherwise, then),
            (Op::And, _) => chain(c, operands.iter().map(|term| (term, false)), otherwise, then),
            (Op::Or, _) => chain(c, operands.iter().map(|term| (term, true)), then, otherwise),
            (Op::Implies, [a, b]) => chain(c, [(a, false), (b, true)], then, otherwise),
            (Op::Ite, [test, arms @ ..]) => {
                c.either(|c, yes, no| branch(c, test, yes, no), |c, n| branch(c, &arms[n], then, otherwise));
            }
            (Op::Check(duty), [checked, value]) => {
                c.check(checked, *duty);
                branch(c, value, then, otherwise);
            }
            (Op::Eq, [a, b]) => test(c, Instruction::IfEqual, [a, b], then, otherwise),
            (Op::Le | Op::Lt | Op::Ge | Op::Gt, [a, b]) => {
                let (a, b) = (c.operand(a), c.operand(b));
                let (left, right) = if matches!(op, Op::Le | Op::Gt) { (a, b) } else { (b, a) };
                let (then, otherwise) =
                    if matches!(op, Op::Le | Op::Ge) { (then, otherwise) } else { (otherwise, then) };
                c.code.emit(Instruction::IfAtMost(Test { left, right, then, otherwise }));
            }
            (Op::Has(tag), [boxed]) => {
                let left = c.operand(boxed);
                c.code.emit(Instruction::IfHas(Test { left, right: left, then, otherwise }, Box::new(tag.clone())));
            }
            (Op::Member, [item, set]) => member(c, item, set, then, otherwise),
            _ => test_value(c, condition, then, otherwise),
        },
        _ => test_value(c, condition, then, otherwise),
    });
}

/// Goes to `early` at the first condition that has the value beside it, and to `last` if none has.
fn chain<'t>(c: &mut Compiler, conditions: impl IntoIterator<Item = (&'t Term, bool)>, early: Target, last: Target) {
    let link = |c: &mut Compiler, (condition, decisive): (&Term, bool)| {
        let next = c.code.label();
        let (then, otherwise) = if decisive { (early, next) } else { (next, early) };
        branch(c, condition, then, otherwise);
        c.code.place(next);
    };
    let mut conditions = conditions.into_iter();
    conditions.next().into_iter().for_each(|first| link(c, first));
    c.conditionally(|c| conditions.for_each(|condition| link(c, condition)));
    c.code.emit(Instruction::Jump(last));
}

/// Neither a range nor a domain is built.
fn member(c: &mut Compiler, item: &Term, set: &Term, then: Target, otherwise: Target) {
    match set.as_app() {
        Some((Op::Range, [low, high])) => {
            let ([item, low, high], above) = ([item, low, high].map(|term| c.operand(term)), c.code.label());
            c.code.emit(Instruction::IfAtMost(Test { left: low, right: item, then: above, otherwise }));
            c.code.place(above);
            c.code.emit(Instruction::IfAtMost(Test { left: high, right: item, then: otherwise, otherwise: then }));
        }
        Some((Op::Domain, [map])) => test(c, Instruction::IfMember, [item, map], then, otherwise),
        _ => test(c, Instruction::IfMember, [item, set], then, otherwise),
    }
}

fn test(c: &mut Compiler, instruction: fn(Test) -> Instruction, operands: [&Term; 2], then: Target, otherwise: Target) {
    let [left, right] = operands.map(|term| c.operand(term));
    c.code.emit(instruction(Test { left, right, then, otherwise }));
}

fn test_value(c: &mut Compiler, condition: &Term, then: Target, otherwise: Target) {
    c.with_scratch(|c| {
        let value = c.operand(condition);
        c.code.emit(Instruction::IfTrue(value, then, otherwise));
    });
}
