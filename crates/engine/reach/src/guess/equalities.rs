//! The guesses from points alone, for searches that have no Horn system.

use verif_ir::{IBig, Term};

use super::affine::Hull;
use super::polynomial;

const MOST_MONOMIALS: usize = 60;

/// Affine and polynomial equalities that hold at all the points, each of which has a value for each dimension.
pub fn equalities(dimensions: &[Term], points: &[Vec<IBig>]) -> Vec<Term> {
    let Some(first) = points.first() else { return Vec::new() };
    let mut hull = Hull::new(first);
    points.iter().for_each(|point| _ = hull.cover(point));
    let is_free = |&i: &usize| dimensions[i].depth() < 2 && !hull.determines(i, dimensions.len());
    let free = Vec::from_iter((0..dimensions.len()).filter(is_free));
    let vars = Vec::from_iter(free.iter().map(|&i| dimensions[i].clone()));
    let projected = Vec::from_iter(points.iter().map(|point| Vec::from_iter(free.iter().map(|&i| &point[i]))));
    let all = dimensions.iter().cloned().collect();
    hull.lemmas(&all).chain(polynomial::equalities(&vars, &projected, MOST_MONOMIALS)).collect()
}
