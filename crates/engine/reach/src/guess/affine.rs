//! The affine equalities that a set of points satisfies (Karr, 1976).

use std::collections::BTreeMap;

use dashu::base::{Gcd, UnsignedAbs};
use verif_ir::{IBig, Set, Term};

/// A long equation with a larger coefficient comes from having few points, and can stall the solver.
const MOST_COEFFICIENT: u32 = 1_000;

/// That the sum of the dimensions times their coefficients is `total`.
struct Equation {
    /// A dimension that no other equation has.
    subject: usize,
    coefficients: BTreeMap<usize, IBig>,
    total: IBig,
}

impl Equation {
    fn residue(&self, point: &[IBig]) -> IBig {
        self.coefficients
            .iter()
            .fold(-&self.total, |sum, (&dimension, coefficient)| sum + coefficient * &point[dimension])
    }

    /// Becomes `own * self + factor * other`, in lowest terms.
    fn combine(&mut self, own: &IBig, other: &Equation, factor: &IBig) {
        self.coefficients.values_mut().for_each(|coefficient| *coefficient *= own);
        other
            .coefficients
            .iter()
            .for_each(|(&dimension, c)| *self.coefficients.entry(dimension).or_default() += c * factor);
        self.coefficients.retain(|_, coefficient| !coefficient.is_zero());
        self.total = &self.total * own + &other.total * factor;
        let subject = &self.coefficients[&self.subject];
        let divisor =
            IBig::from(self.coefficients.values().fold(subject.unsigned_abs(), |gcd, c| gcd.gcd(c.unsigned_abs())))
                * subject.signum();
        self.coefficients.values_mut().chain([&mut self.total]).for_each(|n| *n /= &divisor);
    }
}

pub(super) struct Hull(Vec<Equation>);

impl Hull {
    pub fn new(point: &[IBig]) -> Hull {
        let fixed = |(subject, total): (usize, &IBig)| Equation {
            subject,
            coefficients: [(subject, IBig::ONE)].into(),
            total: total.clone(),
        };
        Hull(point.iter().enumerate().map(fixed).collect())
    }

    /// Widens the hull to hold the point, and says whether that changed it.
    pub fn cover(&mut self, point: &[IBig]) -> bool {
        let mut residues: Vec<IBig> = self.0.iter().map(|equation| equation.residue(point)).collect();
        // Giving up the equation that is broken least keeps the coefficients small.
        let broken = (0..residues.len()).filter(|&i| !residues[i].is_zero());
        let Some(least) = broken.min_by_key(|&i| (&residues[i]).unsigned_abs()) else { return false };
        let (pivot, own) = (self.0.remove(least), residues.remove(least));
        for (equation, residue) in self.0.iter_mut().zip(residues).filter(|(_, residue)| !residue.is_zero()) {
            equation.combine(&own, &pivot, &-residue);
        }
        true
    }

    /// Whether the dimension follows from others that are among the first `among`.
    pub fn determines(&self, dimension: usize, among: usize) -> bool {
        self.0
            .iter()
            .any(|equation| equation.subject == dimension && equation.coefficients.keys().all(|&other| other < among))
    }

    pub fn lemmas(&self, dimensions: &Set<Term>) -> impl Iterator<Item = Term> {
        let is_large = |coefficient: &IBig| coefficient.unsigned_abs() > MOST_COEFFICIENT.into();
        let is_accident =
            move |equation: &Equation| equation.coefficients.len() > 3 && equation.coefficients.values().any(is_large);
        self.0.iter().filter(move |equation| !is_accident(equation)).map(|equation| {
            let sum = Term::linear(
                equation.coefficients.iter().map(|(&dimension, c)| (c.clone(), dimensions[dimension].clone())),
            );
            sum.equals(&Term::int(equation.total.clone()))
        })
    }
}
