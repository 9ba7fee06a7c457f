//! Constructors that simplify as they build.
//!
//! Their results use no `Implies`, `Lt`, `Gt`, `Ge` or integer `Neg`, and an integer sum has each summand once,
//! with its coefficient in front and the constant last. Where a term has a value, its simplification has the same.

use std::collections::BTreeMap;

use super::{Quantifier, Term, Var, collections, reals, structures};
use crate::{IBig, Op, Set, Type, Value};

/// A longer sum or conjunction stays a single operand, so that growing one by one takes linear time.
const MOST_FLATTENED: usize = 32;

/// Larger constants are not multiplied out.
const MOST_FOLDED_BITS: usize = 1 << 16;

impl Term {
    /// Applies `op` to simplified operands.
    pub fn simplify(op: Op, operands: Vec<Term>) -> Term {
        if let Some(value) = fold(&op, &operands) {
            return Term::constant(value);
        }
        let is_int = operands.first().is_some_and(|first| *first.ty() == Type::Int);
        match (&op, operands.as_slice()) {
            (Op::Not, [a]) => a.not(),
            (Op::And, _) => Term::and(operands),
            (Op::Or, _) => Term::or(operands),
            (Op::Implies, [a, b]) => a.implies(b),
            (Op::Ite, [condition, a, b]) => Term::ite(condition, a, b),
            (Op::Eq, [a, b]) => a.equals(b),
            (Op::Le, [a, b]) | (Op::Ge, [b, a]) => a.at_most(b),
            (Op::Lt, [a, b]) | (Op::Gt, [b, a]) => a.below(b),
            (Op::Add, _) if is_int => Term::linear(operands.into_iter().map(|term| (IBig::ONE, term))),
            (Op::Neg, [a]) if is_int => Term::linear([(IBig::NEG_ONE, a.clone())]),
            (Op::Mul, _) if is_int => Term::product(operands),
            (Op::Select, [array, index]) => select(array, index),
            (Op::Is(c), [a]) if let Some((Op::Construct(built), _)) = a.as_app() => Term::constant(c == built),
            (Op::Field(c, i), [a])
                if let Some((Op::Construct(built), fields)) = a.as_app()
                    && c == built =>
            {
                fields[*i].clone()
            }
            _ => (structures::simplify(&op, &operands))
                .or_else(|| collections::simplify(&op, &operands))
                .or_else(|| reals::simplify(&op, &operands))
                .unwrap_or_else(|| Term::app(op, operands)),
        }
    }

    /// A quantifier over a range, whose parts are simplified.
    pub fn over_range(quantifier: Quantifier, var: Var, low: Term, high: Term, body: Term) -> Term {
        let is_empty = high.at_most(&low);
        match quantifier {
            _ if is_empty.as_bool() != Some(true) && body.as_bool().is_none() => {
                Term::ranged(quantifier, var, low, high, body)
            }
            Quantifier::Forall => Term::or([is_empty, body]),
            Quantifier::Exists => Term::and([is_empty.not(), body]),
        }
    }

    pub fn not(&self) -> Term {
        match (self.as_bool(), self.as_app()) {
            (Some(b), _) => Term::constant(!b),
            (_, Some((Op::Not, [inner]))) => inner.clone(),
            _ => Term::app(Op::Not, [self.clone()]),
        }
    }

    pub fn and(terms: impl IntoIterator<Item = Term>) -> Term {
        junction(Op::And, true, terms)
    }

    pub fn or(terms: impl IntoIterator<Item = Term>) -> Term {
        junction(Op::Or, false, terms)
    }

    pub fn implies(&self, conclusion: &Term) -> Term {
        Term::or([self.not(), conclusion.clone()])
    }

    pub fn ite(condition: &Term, a: &Term, b: &Term) -> Term {
        match (condition.as_bool(), a.as_bool(), b.as_bool()) {
            (Some(holds), ..) => if holds { a } else { b }.clone(),
            _ if a == b => a.clone(),
            (_, Some(true), _) => Term::or([condition.clone(), b.clone()]),
            (_, Some(false), _) => Term::and([condition.not(), b.clone()]),
            (_, _, Some(true)) => condition.implies(a),
            (_, _, Some(false)) => Term::and([condition.clone(), a.clone()]),
            _ => match condition.as_app() {
                Some((Op::Not, [inner])) => Term::app(Op::Ite, [inner.clone(), b.clone(), a.clone()]),
                _ => Term::app(Op::Ite, [condition.clone(), a.clone(), b.clone()]),
            },
        }
    }

    pub fn equals(&self, other: &Term) -> Term {
        if self == other {
            return Term::constant(true);
        }
        if *self.ty() == Type::Bool && self.not() == *other {
            return Term::constant(false);
        }
        if let Some(difference) = constant_difference(self, other) {
            return Term::constant(difference.is_zero());
        }
        if let (Some(a), Some(b)) = (reals::integer(self), reals::integer(other)) {
            return a.equals(&b);
        }
        if !self.ty().is_plain()
            && let Some(parts) = structures::equation(self, other).or_else(|| structures::equation(other, self))
        {
            return parts;
        }
        match (self.as_const(), other.as_const()) {
            (Some(_), Some(_)) => Term::constant(false),
            (Some(_), None) => other.equals(self),
            (_, Some(Value::Bool(b))) => {
                if *b {
                    self.clone()
                } else {
                    self.not()
                }
            }
            _ => match (self.as_app(), other.as_app()) {
                (Some((Op::Construct(c), _)), Some((Op::Construct(d), _))) if c != d => Term::constant(false),
                (Some((Op::Construct(_), left)), Some((Op::Construct(_), right))) if self.depth() < 8 => {
                    Term::and(left.iter().zip(right).map(|(a, b)| a.equals(b)))
                }
                (Some((Op::Ite, [condition, a, b])), _) if [a, b, other].iter().all(|t| t.as_const().is_some()) => {
                    Term::ite(condition, &a.equals(other), &b.equals(other))
                }
                _ => Term::app(Op::Eq, [self.clone(), other.clone()]),
            },
        }
    }

    pub fn at_most(&self, other: &Term) -> Term {
        if let (Some(a), Some(b)) = (reals::integer(self), reals::integer(other)) {
            return a.at_most(&b);
        }
        let operands = [self.clone(), other.clone()];
        match constant_difference(self, other) {
            Some(difference) => Term::constant(difference <= IBig::ZERO),
            None => fold(&Op::Le, &operands).map_or_else(|| Term::app(Op::Le, operands), Term::constant),
        }
    }

    pub fn below(&self, other: &Term) -> Term {
        other.at_most(self).not()
    }

    /// The sum of these multiples of integer terms.
    pub fn linear(summands: impl IntoIterator<Item = (IBig, Term)>) -> Term {
        let mut sum = Sum::default();
        summands.into_iter().for_each(|(factor, term)| sum.add(&factor, &term, true));
        let scaled =
            sum.parts.into_iter().filter(|(_, factor)| !factor.is_zero()).map(|(term, factor)| {
                if factor.is_one() { term } else { Term::app(Op::Mul, [Term::int(factor), term]) }
            });
        let mut parts: Vec<Term> = scaled.collect();
        if parts.is_empty() || !sum.constant.is_zero() {
            parts.push(Term::int(sum.constant));
        }
        if parts.len() == 1 { parts.remove(0) } else { Term::app(Op::Add, parts) }
    }

    /// The product of integer terms.
    pub fn product(factors: impl IntoIterator<Item = Term>) -> Term {
        let mut coefficient = Value::Int(1);
        let mut rest = Vec::new();
        for factor in factors {
            match fold(&Op::Mul, &[Term::constant(coefficient.clone()), factor.clone()]) {
                Some(product) => coefficient = product,
                None => rest.push(factor),
            }
        }
        rest.sort();
        let term = match rest.len() {
            0 => return Term::constant(coefficient),
            1 if rest[0].as_const().is_none() => rest.remove(0),
            _ => Term::app(Op::Mul, rest),
        };
        Term::linear([(coefficient.as_int().expect("a product of integers"), term)])
    }

    /// `Quot` or `Rem`, said with Euclidean division.
    pub fn truncated(op: &Op, a: &Term, b: &Term) -> Term {
        let euclidean = if *op == Op::Quot { Op::Div } else { Op::Mod };
        let divide = |a: Term| Term::simplify(euclidean.clone(), vec![a, b.clone()]);
        let negate = |a: &Term| Term::int(0).minus(a);
        Term::ite(&Term::int(0).at_most(a), &divide(a.clone()), &negate(&divide(negate(a))))
    }

    pub fn plus(&self, other: &Term) -> Term {
        Term::linear([(IBig::ONE, self.clone()), (IBig::ONE, other.clone())])
    }

    pub fn minus(&self, other: &Term) -> Term {
        Term::linear([(IBig::ONE, self.clone()), (IBig::NEG_ONE, other.clone())])
    }
}

fn fold(op: &Op, operands: &[Term]) -> Option<Value> {
    let values: Vec<Value> = operands.iter().map(|operand| operand.as_const().cloned()).collect::<Option<_>>()?;
    let too_large = *op == Op::Mul && values.iter().map(Value::big_bits).sum::<usize>() > MOST_FOLDED_BITS;
    // Folding data would copy it at every step, and would turn a DAG into a tree.
    let builds_data = matches!(op, Op::Store | Op::ConstArray(_) | Op::Construct(_))
        || matches!(op, Op::Seq(_) | Op::Repeat | Op::Record(_) | Op::Coerce(_) | Op::Closure(..))
        || matches!(op, Op::SetOf(_) | Op::Range | Op::MapOf(..));
    if too_large || builds_data { None } else { op.apply(&values).ok() }
}

/// A conjunction or a disjunction, whose neutral element is `unit`.
fn junction(op: Op, unit: bool, terms: impl IntoIterator<Item = Term>) -> Term {
    let mut parts = Set::default();
    for term in terms {
        match (term.as_bool(), term.operands_of(&op)) {
            (Some(b), _) if b == unit => {}
            (Some(_), _) => return term,
            (_, inner) if inner.len() <= MOST_FLATTENED => parts.extend(inner.iter().cloned()),
            _ => parts.extend([term]),
        }
    }
    let is_contradicted = |part: &Term| matches!(part.as_app(), Some((Op::Not, [inner])) if parts.contains(inner));
    match parts.len() {
        0 => Term::constant(unit),
        1 => parts[0].clone(),
        _ if parts.iter().any(is_contradicted) => Term::constant(!unit),
        _ => Term::app(op, Vec::from_iter(parts)),
    }
}

fn select(array: &Term, index: &Term) -> Term {
    match array.as_app() {
        Some((Op::ConstArray(_), [element])) => element.clone(),
        Some((Op::Store, [inner, stored_at, element])) if let Some(same) = stored_at.equals(index).as_bool() => {
            if same { element.clone() } else { select(inner, index) }
        }
        _ => Term::app(Op::Select, [array.clone(), index.clone()]),
    }
}

fn constant_difference(a: &Term, b: &Term) -> Option<IBig> {
    if *a.ty() != Type::Int {
        return None;
    }
    let mut sum = Sum::default();
    sum.add(&IBig::ONE, a, true);
    sum.add(&IBig::NEG_ONE, b, true);
    sum.parts.values().all(IBig::is_zero).then_some(sum.constant)
}

#[derive(Default)]
struct Sum {
    parts: BTreeMap<Term, IBig>,
    constant: IBig,
}

impl Sum {
    fn add(&mut self, factor: &IBig, term: &Term, open_sums: bool) {
        match (term.as_int(), term.as_app()) {
            (Some(n), _) => self.constant += factor * n,
            (_, Some((Op::Add, summands))) if open_sums && summands.len() <= MOST_FLATTENED => {
                summands.iter().for_each(|summand| self.add(factor, summand, false));
            }
            (_, Some((Op::Mul, [coefficient, rest])))
                if let Some(n) = coefficient.as_int()
                    && rest.as_const().is_none() =>
            {
                self.add(&(factor * n), rest, false);
            }
            _ => *self.parts.entry(term.clone()).or_default() += factor,
        }
    }
}
