use std::collections::BTreeMap;

use dashu::base::{Gcd, UnsignedAbs};
use dashu::integer::UBig;

use crate::{IBig, Op, Term, Var};

/// A term whose expansion takes more steps than this is left as it is.
const MOST_WORK: usize = 4_000;

/// The factors of a product, sorted; none for the constant.
pub type Monomial = Vec<Term>;

/// An integer term, multiplied out. Whatever is not a sum or a product is an indeterminate.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(BTreeMap<Monomial, IBig>);

impl Polynomial {
    pub fn constant(n: impl Into<IBig>) -> Self {
        Polynomial::from_iter([(Vec::new(), n.into())])
    }

    /// The expansion of an integer term, unless it is very large.
    pub fn of(term: &Term) -> Option<Self> {
        Self::expand(term, &mut { MOST_WORK })
    }

    /// The expansion of `left - right`.
    pub fn difference(left: &Term, right: &Term) -> Option<Self> {
        Some(Self::of(left)?.plus(&Self::of(right)?, &IBig::NEG_ONE))
    }

    fn expand(term: &Term, work: &mut usize) -> Option<Self> {
        *work = work.checked_sub(1)?;
        if let Some(n) = term.as_int() {
            return Some(Self::constant(n));
        }
        match term.as_app() {
            Some((Op::Neg, [a])) => Some(Self::expand(a, work)?.negated()),
            Some((Op::Add, summands)) => {
                summands.iter().try_fold(Self::default(), |sum, a| Some(sum.plus(&Self::expand(a, work)?, &IBig::ONE)))
            }
            Some((Op::Mul, factors)) => factors.iter().try_fold(Self::constant(1), |product, a| {
                let factor = Self::expand(a, work)?;
                *work = work.checked_sub(product.len() * factor.len())?;
                Some(product.times(&factor))
            }),
            _ => Some(Polynomial::from_iter([(vec![term.clone()], IBig::ONE)])),
        }
    }

    fn add_monomial(&mut self, monomial: Monomial, coefficient: IBig) {
        let sum = self.0.remove(&monomial).unwrap_or_default() + coefficient;
        if !sum.is_zero() {
            self.0.insert(monomial, sum);
        }
    }

    /// `self + factor * other`.
    pub fn plus(mut self, other: &Polynomial, factor: &IBig) -> Self {
        other.iter().for_each(|(monomial, coefficient)| self.add_monomial(monomial.clone(), coefficient * factor));
        self
    }

    pub fn times(&self, other: &Polynomial) -> Self {
        self.iter().flat_map(|(m, a)| other.iter().map(move |(n, b)| ([&m[..], &n[..]].concat(), a * b))).collect()
    }

    pub fn negated(mut self) -> Self {
        self.0.values_mut().for_each(|coefficient| *coefficient = -&*coefficient);
        self
    }

    /// The monomials and their coefficients, none of which is zero.
    pub fn iter(&self) -> impl Iterator<Item = (&Monomial, &IBig)> + Clone {
        self.0.iter()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn degree(&self) -> usize {
        self.0.keys().map(Vec::len).max().unwrap_or(0)
    }

    /// The polynomial without its constant, and the constant.
    pub fn split_constant(mut self) -> (Self, IBig) {
        let constant = self.0.remove(&Vec::new()).unwrap_or_default();
        (self, constant)
    }

    /// The polynomial divided by the greatest common divisor of its coefficients, and that divisor.
    pub fn primitive(mut self) -> (Self, IBig) {
        let divisor =
            IBig::from(self.0.values().map(|c| c.unsigned_abs()).reduce(|a, b| a.gcd(b)).unwrap_or(UBig::ONE));
        self.0.values_mut().for_each(|coefficient| *coefficient /= &divisor);
        (self, divisor)
    }

    /// A variable that `may_solve_for`, and the value that it must have for the polynomial to be zero.
    pub fn solve(&self, may_solve_for: impl Fn(&Var) -> bool) -> Option<(Var, Term)> {
        self.0.iter().rev().find_map(|(monomial, sign)| {
            let [only] = monomial.as_slice() else { return None };
            let var = only.as_var().filter(|var| (sign * sign).is_one() && may_solve_for(var))?;
            let rest: Polynomial =
                self.iter().filter(|(m, _)| *m != monomial).map(|(m, c)| (m.clone(), -c * sign)).collect();
            (!Term::free_vars(rest.0.keys().flatten()).contains(&var)).then(|| (var, rest.term()))
        })
    }

    pub fn term(&self) -> Term {
        Term::linear(self.iter().map(|(monomial, c)| (c.clone(), Term::product(monomial.iter().cloned()))))
    }
}

impl FromIterator<(Monomial, IBig)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, IBig)>>(summands: I) -> Self {
        let mut polynomial = Polynomial::default();
        for (mut monomial, coefficient) in summands {
            monomial.sort();
            polynomial.add_monomial(monomial, coefficient);
        }
        polynomial
    }
}
