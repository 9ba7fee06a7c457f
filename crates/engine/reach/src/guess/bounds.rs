//! An upper bound and a congruence for each template, from a set of points.

use dashu::base::Gcd;
use verif_ir::{IBig, Map, Op, Term};

use super::space::{Form, Space, Template};

/// How often the solver may push a bound up before it is dropped.
const MOST_RAISES: u8 = 5;

/// A larger modulus is chance.
const MOST_MODULUS: u128 = 1 << 10;

struct Bound {
    first: i128,
    /// The greatest value seen, unless there has been one beyond all bounds.
    greatest: Option<i128>,
    /// Whether that value is likely to be the true maximum: it came first, or has come again.
    is_firm: bool,
    raises: u8,
    /// What divides the differences between all the values.
    modulus: u128,
    /// A random combination of those differences, the same for each template. Two templates have the same one
    /// exactly when they differ by a constant, barring chance, which would only lose a lemma.
    direction: i64,
}

impl Bound {
    /// What is conjectured: the greatest value seen, or else the next threshold.
    fn limit(&self, template: &Template) -> Option<i128> {
        let greatest = self.greatest.filter(|_| self.raises <= MOST_RAISES)?;
        if self.is_firm && !template.is_product {
            Some(greatest)
        } else {
            template.thresholds.iter().copied().find(|&threshold| threshold >= greatest)
        }
    }
}

pub(super) struct Bounds {
    bounds: Vec<Bound>,
    random: fastrand::Rng,
}

fn values(space: &Space, point: &[IBig]) -> impl Iterator<Item = Option<i128>> {
    let small: Vec<Option<i64>> = point.iter().map(|n| i64::try_from(n).ok()).collect();
    let value =
        move |form: &Form| form.iter().map(|&(dimension, c)| Some(i128::from(small[dimension]?) * i128::from(c))).sum();
    space.templates.iter().map(move |template| value(&template.form))
}

impl Bounds {
    pub fn new(space: &Space, point: &[IBig]) -> Bounds {
        let bound = |value: Option<i128>| {
            let (first, modulus) = (value.unwrap_or(0), u128::from(value.is_none()));
            Bound { first, greatest: value, is_firm: true, raises: 0, modulus, direction: 0 }
        };
        Bounds { bounds: values(space, point).map(bound).collect(), random: fastrand::Rng::with_seed(1) }
    }

    /// Loosens the bounds to hold the point, and says whether that changed a conjecture.
    pub fn cover(&mut self, space: &Space, point: &[IBig], is_from_solver: bool) -> bool {
        let weight = self.random.i64(..);
        let mut has_changed = false;
        for ((bound, template), value) in self.bounds.iter_mut().zip(&space.templates).zip(values(space, point)) {
            let before = (bound.limit(template), bound.modulus);
            let distance = value.map_or(1, |value| value - bound.first);
            bound.direction = bound.direction.wrapping_add(weight.wrapping_mul(distance as i64));
            if bound.modulus != 1 && distance != 0 {
                bound.modulus = if space.has_congruences && !template.is_product {
                    bound.modulus.gcd(distance.unsigned_abs())
                } else {
                    1
                };
            }
            match (value, bound.greatest) {
                (Some(value), Some(greatest)) if value < greatest => {}
                // Once the solver has had its say, a conjecture may only get weaker.
                (Some(value), Some(greatest)) if value == greatest => bound.is_firm |= !is_from_solver,
                (_, greatest) => {
                    bound.raises += u8::from(is_from_solver && before.0.is_some() && before.0 < value);
                    (bound.greatest, bound.is_firm) = (greatest.and(value), false);
                }
            }
            has_changed |= before != (bound.limit(template), bound.modulus);
        }
        has_changed
    }

    /// The bounds and congruences, without those that the affine equalities or single dimensions' imply.
    pub fn lemmas(&self, space: &Space) -> Vec<Term> {
        let single = |(dimension, coefficient): (usize, i64)| 2 * dimension + usize::from(coefficient < 0);
        let limit = |i: usize| self.bounds[i].limit(&space.templates[i]);
        let (mut tightest, mut congruent) = (Map::<i64, (usize, i128)>::default(), Map::<u64, usize>::default());
        for (i, bound) in self.bounds.iter().enumerate().filter(|(_, bound)| bound.direction != 0) {
            let form = &space.templates[i].form;
            let implied: Option<i128> =
                form.iter().map(|&part| limit(single(part))?.checked_mul(part.1.abs().into())).sum();
            if let Some(own) = limit(i).filter(|&own| form.len() == 1 || implied.is_none_or(|implied| own < implied)) {
                let best = tightest.entry(bound.direction).or_insert((i, own));
                if own - bound.first < best.1 - self.bounds[best.0].first {
                    *best = (i, own);
                }
            }
            let follows = |&part: &(usize, i64)| {
                (self.bounds[single(part)].modulus * u128::from(part.1.unsigned_abs())).is_multiple_of(bound.modulus)
            };
            if (2..=MOST_MODULUS).contains(&bound.modulus)
                && (form.len() == 1 || (form.len() == 2 && !form.iter().all(follows)))
            {
                congruent.entry(bound.direction.unsigned_abs()).or_insert(i);
            }
        }
        let sum = |i: usize| space.sum(&space.templates[i].form);
        let bounds = tightest.into_values().map(|(i, limit)| sum(i).at_most(&Term::int(limit)));
        let congruences = congruent.into_values().map(|i| {
            let Bound { first, modulus, .. } = self.bounds[i];
            Term::app(Op::Mod, [sum(i), Term::int(modulus)]).equals(&Term::int(first.rem_euclid(modulus as i128)))
        });
        bounds.chain(congruences).collect()
    }
}
