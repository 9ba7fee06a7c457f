//! Arithmetic, which is exact.

use dashu::base::{BitTest, NthRoot, UnsignedAbs};
use verif_ir::{IBig, Mode, Op, RBig, Term, Type as Sort, Value};

use super::conversion::{self, Operand};
use super::frame::Frame;
use super::scope::Site;
use super::terms::{self, apply, at_most, coerce, ite};
use crate::syntax::{Basic, Binary, Expr, Unary};
use crate::types::Type;

/// A power with a constant exponent up to this is a product, which solvers know more about.
const MOST_FACTORS: usize = 8;

/// No power with more bits is computed.
const MOST_BITS: usize = 1 << 20;

fn floor(n: &Term) -> Term {
    if *n.ty() == Sort::Int { n.clone() } else { apply(Op::Floor, [n]) }
}

fn negated(n: &Term) -> Term {
    apply(Op::Neg, [n])
}

fn is_natural(n: &Term) -> Term {
    at_most(&terms::number(0, n), n)
}

pub fn is_zero(n: &Term) -> Term {
    terms::equal(n, &terms::number(0, n))
}

/// The least and the greatest integer from `low` to `high`.
pub fn bounds<'a>(f: &mut Frame<'_, 'a>, low: &'a Expr, high: &'a Expr) -> (Term, Term) {
    let low = Operand::of(f, low).number(f, "subtype");
    let high = Operand::of(f, high).number(f, "subtype");
    (if *low.ty() == Sort::Int { low } else { negated(&floor(&negated(&low))) }, floor(&high))
}

pub fn unary<'a>(f: &mut Frame<'_, 'a>, op: Unary, operand: Operand<'a>) -> Term {
    let n = operand.number(f, "subtype");
    match op {
        Unary::Minus => negated(&n),
        Unary::Floor => floor(&n),
        Unary::Abs => {
            let n = f.share(n);
            ite(&is_natural(&n), n.clone(), negated(&n))
        }
        _ => n,
    }
}

/// Both numbers in one sort.
pub fn alike(a: &Term, b: &Term) -> (Term, Term) {
    let sort = terms::join(a.ty(), b.ty());
    (coerce(a, &sort), coerce(b, &sort))
}

pub fn binary<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, op: Binary, left: Operand<'a>, right: Operand<'a>) -> Term {
    let kinds = [&left, &right].map(|operand| f.spec.types.as_number(&operand.ty).unwrap_or(Basic::Real));
    let (is_whole, text) = (matches!(op, Binary::Div | Binary::Rem | Binary::Mod), right.clone());
    let [a, b] =
        [left.clone(), right].map(|n| if is_whole { n.narrowed(f, &Type::INT) } else { n.number(f, "subtype") });
    if op == Binary::Iterate {
        let texts = [left.show(f), text.show(f)];
        return power(f, expr, [a, b], kinds, texts);
    }
    let (a, mut b) = alike(&a, &b);
    if is_whole || op == Binary::Divide {
        b = f.share(b);
        let is_allowed = terms::not(&is_zero(&b));
        if kinds[1] != Basic::Nat1 && is_allowed.as_bool() != Some(true) {
            f.require("non-zero", Site::of(expr), is_allowed, format!("{} <> 0", text.show(f)));
        }
    }
    let are_natural = kinds.iter().all(|kind| *kind <= Basic::Nat);
    match op {
        Binary::Add => apply(Op::Add, [&a, &b]),
        Binary::Subtract => terms::minus(&a, &b),
        Binary::Multiply => apply(Op::Mul, [&a, &b]),
        Binary::Divide => apply(Op::RealDiv, [&coerce(&a, &Sort::Real), &coerce(&b, &Sort::Real)]),
        Binary::Div => apply(if are_natural { Op::Div } else { Op::Quot }, [&a, &b]),
        Binary::Rem if !are_natural => apply(Op::Rem, [&a, &b]),
        _ if kinds[1] <= Basic::Nat => apply(Op::Mod, [&a, &b]),
        _ => {
            let a = f.share(a);
            ite(&is_natural(&b), apply(Op::Mod, [&a, &b]), negated(&apply(Op::Mod, [&negated(&a), &b])))
        }
    }
}

fn power(f: &mut Frame, expr: &Expr, operands: [Term; 2], kinds: [Basic; 2], [x, y]: [String; 2]) -> Term {
    let [base, exponent] = operands.map(|n| f.share(n));
    if let Some(count @ 1..=MOST_FACTORS) = exponent.as_int().and_then(|n| usize::try_from(n).ok()) {
        return terms::apply_all(Op::Mul, vec![base; count]);
    }
    if kinds[1] > Basic::Nat && kinds[0] != Basic::Nat1 {
        let is_allowed = terms::any([terms::not(&is_zero(&base)), is_natural(&exponent)]);
        if is_allowed.as_bool() != Some(true) {
            f.require("non-zero", Site::of(expr), is_allowed, format!("{x} <> 0 or {y} >= 0"));
        }
    }
    if kinds[1] > Basic::Int && kinds[0] > Basic::Nat {
        let is_allowed = terms::any([is_natural(&base), apply(Op::IsInteger, [&coerce(&exponent, &Sort::Real)])]);
        f.require("subtype", Site::of(expr), is_allowed, format!("{x} >= 0 or is_int({y})"));
    }
    let value = match (base.ty(), exponent.ty()) {
        (Sort::Int, Sort::Int) if kinds[1] <= Basic::Nat => apply(Op::Pow, [&base, &exponent]),
        (Sort::Int, Sort::Int) => {
            let raised = |n: &Term| coerce(&apply(Op::Pow, [&base, n]), &Sort::Real);
            let inverse = apply(Op::RealDiv, [&Term::constant(RBig::ONE), &raised(&negated(&exponent))]);
            ite(&is_natural(&exponent), raised(&exponent), inverse)
        }
        _ => {
            let raise = |n: &[Value], mode| real_power(&n[0].as_rational()?, &n[1].as_rational()?, mode);
            let value = f.evaluate(terms::foreign(
                "**",
                Sort::Real,
                [&base, &exponent].map(|n| coerce(n, &Sort::Real)).into(),
                raise,
            ));
            let is_positive = |n: &Term| terms::below(&terms::number(0, n), n);
            f.know(terms::implies(&is_positive(&base), is_positive(&value)));
            f.know(terms::implies(&is_natural(&base), is_natural(&value)));
            value
        }
    };
    conversion::trusted(f, &value, f.spec.type_of(expr))
}

pub fn real_power(base: &RBig, exponent: &RBig, mode: Mode) -> Option<Value> {
    match exact_power(base, exponent) {
        Some(exact) => Some(exact.into()),
        None if exponent.denominator().is_one() => None,
        None => approximation(base.to_f64().value().powf(exponent.to_f64().value()), mode),
    }
}

/// An irrational number, as far as a user who runs the specification wants one. It is no ground for a verdict.
pub fn approximation(n: f64, mode: Mode) -> Option<Value> {
    RBig::from_str_decimal(&n.to_string()).ok().filter(|_| mode == Mode::Live).map(Value::from)
}

fn exact_power(base: &RBig, exponent: &RBig) -> Option<RBig> {
    let degree = usize::try_from(exponent.denominator()).ok().filter(|degree| *degree <= 64)?;
    let times = usize::try_from(exponent.numerator().unsigned_abs()).ok()?;
    let raise = |n: &IBig| {
        let root = if degree == 1 { n.clone() } else { IBig::from(NthRoot::nth_root(&n.unsigned_abs(), degree)) };
        (root.pow(degree) == *n && root.bit_len().saturating_mul(times) <= MOST_BITS).then(|| root.pow(times))
    };
    let (above, below) = (raise(base.numerator())?, raise(&base.denominator().clone().into())?);
    let (above, below) = if *exponent < RBig::ZERO { (below, above) } else { (above, below) };
    (!below.is_zero()).then(|| RBig::from_parts_signed(above, below))
}
