//! An upper bound and a congruence for each template, from a set of points.

use dashu::base::Gcd;
use verif_ir::{IBig, Map, Op, Set, Term};

use super::space::{Form, Space, Template};

/// How often the solver may push a bound up before it is dropped.
const MOST_RAISES: u8 = 5;
const MOST_SHARED_RAISES: u8 = 8;

/// A larger modulus, of one dimension or of a pair, is mostly chance and hard for the solver.
const MOST_MODULUS: u128 = 1 << 10;
const MOST_PAIR_MODULUS: u128 = 4;

struct Bound {
    first: i128,
    /// The greatest value seen, unless there has been one beyond all bounds.
    greatest: Option<i128>,
    /// Whether that value is likely to be the true maximum: it came first, or has come back.
    is_firm: bool,
    /// Whether a smaller value has been seen since.
    has_dipped: bool,
    raises: u8,
    shared_raises: u8,
    /// What divides the differences between all the values.
    modulus: u128,
    /// A random combination of those differences, the same for each template. Two templates have the same one
    /// exactly when they differ by a constant, barring chance, which would only lose a lemma.
    direction: i64,
}

impl Bound {
    /// What is conjectured: the greatest value seen, or else the next threshold.
    fn limit(&self, template: &Template) -> Option<i128> {
        let most_raises = if template.is_far_fetched { 1 } else { MOST_RAISES };
        let greatest =
            self.greatest.filter(|_| self.raises <= most_raises && self.shared_raises <= MOST_SHARED_RAISES)?;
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
            Bound {
                first,
                greatest: value,
                is_firm: true,
                has_dipped: false,
                raises: 0,
                shared_raises: 0,
                modulus,
                direction: 0,
            }
        };
        Bounds { bounds: values(space, point).map(bound).collect(), random: fastrand::Rng::with_seed(1) }
    }

    /// Loosens the bounds to hold the point, and says whether that changed a conjecture.
    pub fn cover(&mut self, space: &Space, point: &[IBig], is_from_solver: bool) -> bool {
        let weight = self.random.i64(..);
        let mut has_changed = false;
        if is_from_solver {
            self.count_shared_raises(space, point);
        }
        for ((bound, template), value) in self.bounds.iter_mut().zip(&space.templates).zip(values(space, point)) {
            let before = (bound.limit(template), bound.modulus);
            let distance = value.map_or(1, |value| value - bound.first);
            bound.direction = bound.direction.wrapping_add(weight.wrapping_mul(distance as i64));
            if bound.modulus != 1 && distance != 0 {
                bound.modulus = if space.has_congruences && !template.is_product && !template.is_far_fetched {
                    bound.modulus.gcd(distance.unsigned_abs())
                } else {
                    1
                };
            }
            match (value, bound.greatest) {
                (Some(value), Some(greatest)) if value < greatest => bound.has_dipped = true,
                // Once the solver has had its say, a conjecture may only get weaker.
                (Some(value), Some(greatest)) if value == greatest => {
                    bound.is_firm |= bound.has_dipped && !is_from_solver && !template.is_far_fetched
                }
                (_, greatest) => {
                    bound.raises += u8::from(is_from_solver && before.0.is_some() && before.0 < value);
                    (bound.greatest, bound.is_firm, bound.has_dipped) = (greatest.and(value), false, false);
                }
            }
            has_changed |= before != (bound.limit(template), bound.modulus);
        }
        has_changed
    }

    /// Templates that differ by a constant take turns as the tightest, so they also share one allowance.
    fn count_shared_raises(&mut self, space: &Space, point: &[IBig]) {
        let is_broken = |((bound, template), value): &((&Bound, &Template), Option<i128>)| {
            bound.limit(template).is_some_and(|limit| Some(limit) < *value)
        };
        let broken = self.bounds.iter().zip(&space.templates).zip(values(space, point)).filter(is_broken);
        let directions: Set<i64> =
            broken.map(|((bound, _), _)| bound.direction).filter(|&direction| direction != 0).collect();
        self.bounds.iter_mut().for_each(|bound| {
            bound.shared_raises = bound.shared_raises.saturating_add(directions.contains(&bound.direction).into())
        });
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
            let is_unit = form.iter().all(|(_, coefficient)| coefficient.abs() == 1);
            if is_unit
                && (2..=MOST_MODULUS).contains(&bound.modulus)
                && (form.len() == 1
                    || (form.len() == 2 && bound.modulus <= MOST_PAIR_MODULUS && !form.iter().all(follows)))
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
