//! The polynomial equalities that a set of points satisfies (Buchberger and Möller, 1982).
//!
//! The linear algebra is modulo a prime. An equality counts only if its coefficients are small fractions.

use std::collections::BTreeSet;

use dashu::base::{BitTest, Gcd, RemEuclid};
use verif_ir::{IBig, Term};

const PRIME: u64 = (1 << 31) - 1;

/// Numerators and denominators up to this size are believed.
const MOST_COEFFICIENT: i64 = 400;

const MOST_DEGREE: usize = 7;
const MOST_SUMMANDS: usize = 12;
const MOST_EQUALITIES: usize = 12;

/// With fewer points than this beyond the number of monomials, an equality is no surprise.
const SPARE_POINTS: usize = 6;

/// The variables of a product, in rising order.
type Monomial = Vec<usize>;

/// The values of a combination of monomials at the points, and then its coefficients.
struct Row {
    pivot: usize,
    entries: Vec<u64>,
}

/// Equalities between `vars` of degree two or more. Each point has a value for each variable.
pub(super) fn equalities(vars: &[Term], points: &[Vec<&IBig>], most_monomials: usize) -> Vec<Term> {
    let residue = |n: &IBig| u64::try_from(n.rem_euclid(IBig::from(PRIME))).expect("a residue");
    let columns: Vec<Vec<u64>> =
        (0..vars.len()).map(|i| points.iter().map(|point| residue(point[i])).collect()).collect();
    let most_monomials = most_monomials.min(points.len().saturating_sub(SPARE_POINTS));
    let mut found = search(vars, &columns, &vec![1; vars.len()], most_monomials);
    // A variable that is much larger than the others is likely a high power of them, and so is not worth multiplying.
    let bits: Vec<usize> = (0..vars.len()).map(|i| points.iter().map(|point| point[i].bit_len() + 1).sum()).collect();
    if found.is_empty() && bits.iter().max() > bits.iter().min().map(|least| 2 * least).as_ref() {
        found = search(vars, &columns, &bits, most_monomials);
    }
    found
}

/// Takes monomials in the order of their weights, and reports each that depends on the earlier ones.
fn search(vars: &[Term], columns: &[Vec<u64>], weights: &[usize], most_monomials: usize) -> Vec<Term> {
    let points = columns.first().map_or(0, Vec::len);
    let (mut basis, mut rows): (Vec<Monomial>, Vec<Row>) = Default::default();
    let (mut leading, mut found): (Vec<Monomial>, Vec<Term>) = Default::default();
    let mut pending = BTreeSet::from([(0, Monomial::new())]);
    while points > 0
        && basis.len() < most_monomials
        && found.len() < MOST_EQUALITIES
        && let Some((weight, monomial)) = pending.pop_first()
    {
        if monomial.len() > MOST_DEGREE || leading.iter().any(|lead| divides(lead, &monomial)) {
            continue;
        }
        let mut entries: Vec<u64> =
            (0..points).map(|k| monomial.iter().fold(1, |p, &i| p * columns[i][k] % PRIME)).collect();
        entries.resize(points + basis.len(), 0);
        entries.push(1);
        rows.iter().for_each(|row| eliminate(&mut entries, row));
        if let Some(pivot) = entries[..points].iter().position(|&entry| entry != 0) {
            let scale = inverse(entries[pivot]);
            entries.iter_mut().for_each(|entry| *entry = *entry * scale % PRIME);
            rows.push(Row { pivot, entries });
            pending.extend(
                (monomial.last().copied().unwrap_or(0)..vars.len())
                    .map(|i| (weight + weights[i], [&monomial[..], &[i]].concat())),
            );
            basis.push(monomial);
        } else {
            // Beside a simpler equality, a long one is mostly an accident of the samples.
            let most_summands = if found.is_empty() { MOST_SUMMANDS } else { MOST_SUMMANDS / 2 };
            let is_short = entries[points..].iter().filter(|&&entry| entry != 0).count() <= most_summands;
            found.extend(
                is_short.then(|| equality(vars, basis.iter().chain([&monomial]).zip(&entries[points..]))).flatten(),
            );
            leading.push(monomial);
        }
    }
    found
}

fn divides(small: &Monomial, large: &Monomial) -> bool {
    let mut rest = large.iter();
    small.iter().all(|i| rest.any(|j| i == j))
}

fn eliminate(entries: &mut [u64], row: &Row) {
    let factor = PRIME - entries[row.pivot];
    if factor != PRIME {
        entries.iter_mut().zip(&row.entries).for_each(|(entry, other)| *entry = (*entry + factor * other) % PRIME);
    }
}

/// By Fermat's little theorem.
fn inverse(n: u64) -> u64 {
    (0..31).rev().fold(1, |power, bit| power * power % PRIME * if (PRIME - 2) >> bit & 1 == 1 { n } else { 1 } % PRIME)
}

/// The small fraction that has this residue (Wang, 1981).
fn fraction(residue: u64) -> Option<(i64, i64)> {
    let (mut previous, mut current) = ((PRIME as i64, 0), (residue as i64, 1i64));
    while current.0 > MOST_COEFFICIENT {
        let quotient = previous.0 / current.0;
        (previous, current) = (current, (previous.0 - quotient * current.0, previous.1 - quotient * current.1));
    }
    (current.1.abs() <= MOST_COEFFICIENT).then_some((current.0 * current.1.signum(), current.1.abs()))
}

fn equality<'a>(vars: &[Term], summands: impl Iterator<Item = (&'a Monomial, &'a u64)>) -> Option<Term> {
    let summands: Vec<_> = summands
        .filter(|(_, residue)| **residue != 0)
        .map(|(m, residue)| Some((m, fraction(*residue)?)))
        .collect::<Option<_>>()?;
    let mut used = summands.iter().flat_map(|(monomial, _)| monomial.iter());
    // An equality in one variable only lists the few values that it has had.
    let is_relation = used.next().is_some_and(|first| used.any(|other| other != first));
    if !is_relation || summands.iter().all(|(monomial, _)| monomial.len() < 2) {
        return None;
    }
    let scale =
        summands.iter().fold(IBig::ONE, |scale, (_, (_, d))| &scale * d / IBig::from((&scale).gcd(IBig::from(*d))));
    let product = |monomial: &Monomial| Term::product(monomial.iter().map(|&i| vars[i].clone()));
    Some(
        Term::linear(summands.iter().map(|(monomial, (n, d))| (&scale * n / d, product(monomial))))
            .equals(&Term::int(0)),
    )
}
