//! Gives a term a value by changing the part of an input that it comes from.

use verif_ir::{Kind, Op, RBig, Term, Value};

use super::conform::conform;
use super::scope::{Origin, Scope};
use super::{Repair, collections, shapes};

/// Returns whether it made a change. The term need not have the value afterwards.
pub(super) fn assign(r: &mut Repair, term: &Term, new: &Value, scope: &Scope) -> bool {
    let new = r.visit().and_then(|()| new.coerced(term.ty()));
    new.and_then(|new| assign_typed(r, term, new, scope)).unwrap_or(false)
}

/// Gives the term any other value.
pub(super) fn redraw(r: &mut Repair, term: &Term, scope: &Scope) -> bool {
    term.as_const().is_none()
        && (0..2).any(|_| shapes::draw(r, term, scope).is_some_and(|new| assign(r, term, &new, scope)))
}

fn assign_typed(r: &mut Repair, term: &Term, new: Value, scope: &Scope) -> Option<bool> {
    let (op, parts) = match term.kind() {
        Kind::Const(_) => return None,
        Kind::Var { .. } => return variable(r, term, new, scope),
        Kind::App(op, parts) => (Some(op), &parts[..]),
        _ => (None, &[][..]),
    };
    let mut update = |op: Op| {
        let mut operands: Vec<Value> = parts.iter().map(|part| r.value(part, scope)).collect::<Option<_>>()?;
        operands.push(new.clone());
        Some(assign(r, &parts[0], &op.apply(&operands).ok()?, scope))
    };
    match (op, parts) {
        (Some(Op::Get(name)), _) => update(Op::Set(name.clone())),
        (Some(Op::At), _) => update(Op::Update),
        (Some(Op::Lookup), _) => update(Op::Put),
        (Some(Op::Read), [_, reference]) => {
            let Value::Ref(cell) = r.value(reference, scope)? else { return None };
            let (shape, old) = (r.builder.targets.get(cell)?.clone(), r.builder.cells[cell].clone());
            r.builder.cells[cell] = conform(r.builder, &shape, &new, Some(&old)).filter(|new| *new != old)?;
            r.builder.is_doubtful = true;
            Some(true)
        }
        (Some(Op::Record(_) | Op::Seq(_) | Op::SetOf(_)), _) if parts.len() == new.parts().len() => {
            let mut pairs = parts.iter().zip(new.parts());
            Some(pairs.any(|(part, new)| r.value(part, scope).as_ref() != Some(new) && assign(r, part, new, scope)))
        }
        (Some(op @ (Op::Add | Op::Neg | Op::Mul | Op::RealDiv | Op::Div | Op::Quot | Op::Mod | Op::Rem)), _) => {
            let operands = parts.iter().map(|part| r.value(part, scope)?.as_rational());
            let (operands, new): (Vec<RBig>, _) = (operands.collect::<Option<_>>()?, new.as_rational()?);
            let old = r.value(term, scope)?.as_rational()?;
            let solved = |n: usize| solve(op, &operands, n, &old, &new).map(Value::from);
            Some(r.any(parts.len(), |r, n| solved(n).is_some_and(|value| assign(r, &parts[n], &value, scope))))
        }
        _ if let Some((inner, scope)) = r.open(term, scope) => Some(assign(r, &inner, &new, &scope)),
        _ => collections::assign_whole(r, term, &new, scope),
    }
}

/// The n-th operand that makes an operation give `new` in place of `old`.
fn solve(op: &Op, operands: &[RBig], n: usize, old: &RBig, new: &RBig) -> Option<RBig> {
    match (op, n) {
        (Op::Add, _) | (Op::Mod | Op::Rem, 0) => Some(&operands[n] + new - old),
        (Op::Neg, _) => Some(-new),
        (Op::Mul, _) => {
            let others = operands.iter().enumerate().filter(|(other, _)| *other != n);
            let factor = others.fold(RBig::ONE, |product, (_, operand)| product * operand);
            (factor != RBig::ZERO).then(|| new / factor)
        }
        (_, 0) => Some(new * &operands[1]),
        _ => None,
    }
}

fn variable(r: &mut Repair, var: &Term, new: Value, scope: &Scope) -> Option<bool> {
    let binding = scope.find(var).filter(|binding| binding.value.as_ref() != Some(&new))?;
    match &binding.origin {
        Origin::Root(n) => {
            let root = &mut r.roots[*n];
            root.value = conform(r.builder, root.shape?, &new, Some(&root.value)).filter(|new| *new != root.value)?;
            Some(true)
        }
        Origin::Is(source, outer) => Some(assign(r, source, &new, outer)),
        Origin::In(source, outer) => {
            let (items, old) = (r.value(source, outer)?, binding.value.as_ref()?);
            let replaced = items.parts().iter().map(|item| if item == old { &new } else { item }.clone());
            Some(assign(r, source, &Value::collection(source.ty(), replaced.collect())?, outer))
        }
        Origin::Fixed => None,
    }
}
