//! The terms from which one predicate's conjectures are made.

use verif_eval::Valuation;
use verif_ir::horn::{PredicateId, System};
use verif_ir::{IBig, Map, Op, Polynomial, Set, Term, Type, Value, Var};

use super::Shape;
use super::hints::{Hints, atoms};
use crate::engine::is_nonlinear;

/// With more parameters than these, not all their pairs and triples are bounded.
const MOST_PAIRED: usize = 12;
const MOST_TRIPLED: usize = 6;

/// How many terms of the text count as dimensions, beside the parameters.
const MOST_DERIVED: usize = 12;

/// How many constants of the text serve as bounds, and as coefficients.
const MOST_THRESHOLDS: usize = 12;
const MOST_FACTORS: usize = 3;

/// Dimensions with their coefficients, by rising dimension.
pub(super) type Form = Vec<(usize, i64)>;

/// A sum that may have an upper bound.
pub(super) struct Template {
    pub form: Form,
    /// The bounds that are likely, in rising order.
    pub thresholds: Vec<i128>,
    /// Whether it has a product or a division.
    pub is_product: bool,
    /// Whether it is neither of the text nor an octagon. There are many such, and few have a bound.
    pub is_far_fetched: bool,
}

pub(super) struct Space {
    pub shape: Shape,
    params: Vec<Var>,
    /// Integer terms: the parameters first, and then such terms of the text as products and remainders.
    pub dimensions: Set<Term>,
    /// For each of the first dimensions, which parameter it is.
    pub plain: Vec<usize>,
    /// The first two for each dimension are that dimension and its negation.
    pub templates: Vec<Template>,
    /// Whole formulas that may be invariant.
    pub candidates: Vec<Term>,
    /// The formulas whose truth tells cases apart, most promising first.
    pub splits: Vec<Term>,
    pub has_congruences: bool,
    pub has_polynomials: bool,
    /// Whether the system multiplies only by constants.
    pub is_linear: bool,
}

/// A point of the space.
pub(super) struct Point {
    pub coordinates: Vec<IBig>,
    pub valuation: Valuation,
}

impl Space {
    pub fn new(system: &System, predicate: PredicateId, hints: &Hints, shape: Shape, is_linear: bool) -> Space {
        let params = system.predicates[predicate].params.clone();
        let is_signal = |term: &&Term| !term.any(|part| hints.noise.contains(part));
        let asserted = atoms(&hints.assertions);
        let tests: Set<Term> =
            asserted.iter().chain(&hints.guards).chain(&hints.comparisons).filter(is_signal).cloned().collect();
        let compared: Vec<Polynomial> = tests.iter().filter_map(difference).collect();
        let is_plain = |&i: &usize| *params[i].ty() == Type::Int && !hints.noise.contains(&*params[i]);
        let plain: Vec<usize> = (0..params.len()).filter(is_plain).collect();
        let mut dimensions: Set<Term> = plain.iter().map(|&i| params[i].term()).collect();
        // A guard's remainder tells cases apart, but only an assertion's is worth the hard queries of being a dimension.
        let wanted: Vec<Polynomial> =
            tests.iter().filter(|test| !has_division(test) || asserted.contains(test)).filter_map(difference).collect();
        let monomials = wanted.iter().flat_map(Polynomial::iter).filter(|(monomial, _)| !monomial.is_empty());
        dimensions.extend(monomials.map(|(monomial, _)| Term::product(monomial.iter().cloned())));
        dimensions.extend(
            params.iter().filter(|param| *param.ty() != Type::Int).flat_map(|param| integer_fields(system, param, 2)),
        );
        dimensions.truncate(plain.len() + MOST_DERIVED);

        let flags = params.iter().filter(|param| *param.ty() == Type::Bool).map(Var::term);
        let others: Set<Term> = tests.iter().filter(|test| difference(test).is_none()).cloned().chain(flags).collect();
        let candidates = (hints.assertions.iter().filter(is_signal).cloned())
            .chain(others.iter().flat_map(|other| [other.clone(), other.not()]))
            .chain(equal_pairs(&params));
        let guards = hints.guards.iter().filter(is_signal);
        let splits: Set<Term> = match shape {
            Shape::Boxes | Shape::Convex | Shape::Polynomial => Set::default(),
            Shape::Phases => guards.flat_map(|guard| split(guard, false)).collect(),
            Shape::Cases => guards
                .chain(hints.initial.first())
                .chain(asserted.iter().filter(is_signal))
                .chain(&others)
                .chain(&hints.initial)
                .flat_map(|test| split(test, true))
                .collect(),
        };
        let has_remainder =
            if shape <= Shape::Convex { asserted.iter().any(has_division) } else { tests.iter().any(has_division) };
        let mut space = Space {
            shape,
            has_congruences: has_remainder || (shape > Shape::Convex && is_linear),
            has_polynomials: shape == Shape::Polynomial || !is_linear,
            candidates: Vec::from_iter(candidates.collect::<Set<_>>()),
            splits: Vec::from_iter(splits),
            is_linear,
            templates: Vec::new(),
            params,
            dimensions,
            plain,
        };
        space.templates = space.choose_templates(&compared, hints);
        space
    }

    fn choose_templates(&self, compared: &[Polynomial], hints: &Hints) -> Vec<Template> {
        let mut forms: Map<Form, Vec<i128>> = Map::default();
        let mut add = |form: Form, near: &[i128]| {
            let negated = form.iter().map(|&(dimension, coefficient)| (dimension, -coefficient)).collect();
            forms.entry(form).or_default().extend(near);
            forms.entry(negated).or_default().extend(near.iter().map(|n| -n));
        };
        let constants: Vec<i128> = hints
            .constants
            .iter()
            .filter_map(|n| i64::try_from(n).ok())
            .map(i128::from)
            .take(MOST_THRESHOLDS)
            .collect();
        (0..self.dimensions.len()).for_each(|i| add(vec![(i, 1)], if i < self.plain.len() { &constants } else { &[] }));
        let written: Vec<(Form, i128)> = compared.iter().filter_map(|polynomial| self.form(polynomial)).collect();
        written.iter().for_each(|(form, at)| add(form.clone(), &[at - 1, *at, at + 1]));
        let plain = self.plain.len();
        let factors = constants.iter().filter_map(|n| i32::try_from(n.abs()).ok()).filter(|&n| n > 1).map(i64::from);
        let factors: Set<i64> = [2].into_iter().chain(factors).collect();
        for (j, i) in (0..plain)
            .filter(|_| plain <= MOST_PAIRED && self.shape != Shape::Boxes)
            .flat_map(|j| (0..j).map(move |i| (j, i)))
        {
            for a in [1, -1] {
                add(vec![(i, 1), (j, a)], &[]);
                for k in (j + 1..plain).filter(|_| self.shape == Shape::Polynomial && plain <= MOST_TRIPLED) {
                    [1, -1].into_iter().for_each(|b| add(vec![(i, 1), (j, a), (k, b)], &[]));
                }
                for factor in factors
                    .iter()
                    .take(MOST_FACTORS)
                    .filter(|_| self.shape == Shape::Polynomial && plain <= MOST_TRIPLED && a < 0)
                {
                    add(vec![(i, *factor), (j, a)], &[]);
                    add(vec![(i, 1), (j, factor * a)], &[]);
                }
            }
        }
        if self.shape == Shape::Polynomial {
            let few = &written[..written.len().min(MOST_PAIRED)];
            for (j, (right, b)) in few.iter().enumerate() {
                for ((left, a), sign) in few[..j].iter().flat_map(|left| [(left, 1), (left, -1)]) {
                    let at = a + i128::from(sign) * b;
                    combine(left, right, sign).into_iter().for_each(|form| add(form, &[at - 1, at, at + 1]));
                }
            }
        }
        let template = |(form, mut thresholds): (Form, Vec<i128>)| {
            // A bound on a product or a remainder is costly to check, so it must be one that the text suggests.
            let is_product = form
                .iter()
                .map(|&(dimension, _)| &self.dimensions[dimension])
                .any(|d| is_nonlinear(d) || has_division(d));
            let is_far_fetched =
                thresholds.is_empty() && form.iter().map(|(_, coefficient)| coefficient.abs()).sum::<i64>() > 2;
            thresholds.extend([-1, 0, 1].into_iter().filter(|_| !is_product));
            thresholds.sort_unstable();
            thresholds.dedup();
            Template { form, thresholds, is_product, is_far_fetched }
        };
        forms.into_iter().map(template).collect()
    }

    /// The polynomial's sum of dimensions, and about where that sum makes it zero.
    fn form(&self, polynomial: &Polynomial) -> Option<(Form, i128)> {
        let (sum, constant) = polynomial.clone().split_constant();
        let (sum, divisor) = sum.primitive();
        let entry = |(monomial, coefficient): (&Vec<Term>, &IBig)| {
            Some((
                self.dimensions.get_index_of(&Term::product(monomial.iter().cloned()))?,
                i32::try_from(coefficient).ok()?.into(),
            ))
        };
        let mut form: Form = sum.iter().map(entry).collect::<Option<_>>()?;
        form.sort_unstable();
        form.first()?;
        Some((form, i64::try_from(-constant / divisor).ok()?.into()))
    }

    pub fn sum(&self, form: &Form) -> Term {
        Term::linear(
            form.iter().map(|&(dimension, coefficient)| (coefficient.into(), self.dimensions[dimension].clone())),
        )
    }

    /// `None` if a dimension has no value there.
    pub fn point(&self, args: &[Value]) -> Option<Point> {
        let mut valuation = Valuation::new(&self.params, args.iter().cloned());
        let plain = self.plain.iter().map(|&i| args[i].as_int());
        let derived = self.dimensions.iter().skip(self.plain.len()).map(|term| valuation.value(term)?.as_int());
        Some(Point { coordinates: plain.chain(derived).collect::<Option<_>>()?, valuation })
    }
}

fn has_division(term: &Term) -> bool {
    term.any(|part| matches!(part.as_app(), Some((Op::Mod | Op::Div, _))))
}

/// `left - right`, if the test compares integers, and every part of that has a value at every point.
fn difference(test: &Term) -> Option<Polynomial> {
    let is_partial = |part: &Term| match part.as_app() {
        Some((Op::Div | Op::Mod, [_, divisor])) => divisor.as_int().is_none_or(|n| n.is_zero()),
        Some((Op::Field(..) | Op::RealDiv, _)) => true,
        _ => false,
    };
    match test.as_app()? {
        (Op::Le | Op::Eq, [left, right]) if *left.ty() == Type::Int && !test.any(is_partial) => {
            Polynomial::difference(left, right)
        }
        _ => None,
    }
}

/// The test in a form that its negation shares. An equation can also be split into below, at and above.
fn split(test: &Term, is_three_way: bool) -> Vec<Term> {
    let Some(difference) = difference(test) else { return vec![test.clone()] };
    let (sum, constant) = difference.split_constant();
    let is_flipped = sum.iter().next().is_some_and(|(_, coefficient)| *coefficient < IBig::ZERO);
    let (sum, at) = if is_flipped { (sum.negated().term(), constant) } else { (sum.term(), -constant) };
    let (below, at) = (sum.at_most(&Term::int(&at - IBig::ONE)), Term::int(at));
    match test.as_app() {
        Some((Op::Eq, _)) if is_three_way && sum.as_app().is_none_or(|(op, _)| *op != Op::Mod) => {
            vec![below, sum.at_most(&at)]
        }
        Some((Op::Eq, _)) => vec![sum.equals(&at)],
        _ if is_flipped => vec![below],
        _ => vec![sum.at_most(&at)],
    }
}

/// `left + sign * right`, unless that is zero.
fn combine(left: &Form, right: &Form, sign: i64) -> Option<Form> {
    let mut sum = std::collections::BTreeMap::from_iter(left.iter().copied());
    right.iter().for_each(|&(dimension, coefficient)| *sum.entry(dimension).or_default() += sign * coefficient);
    Some(sum.into_iter().filter(|(_, coefficient)| *coefficient != 0).collect::<Form>()).filter(|form| !form.is_empty())
}

/// The integers inside a record.
fn integer_fields(system: &System, term: &Term, depth: usize) -> Vec<Term> {
    match term.ty() {
        Type::Int => vec![term.clone()],
        Type::Data(id)
            if depth > 0
                && let [only] = &system.datatypes[*id].constructors[..] =>
        {
            (0..only.fields.len())
                .flat_map(|i| integer_fields(system, &Term::app(Op::Field(only.clone(), i), [term.clone()]), depth - 1))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The equations between parameters that are not integers, and the order between those that are reals.
fn equal_pairs(params: &[Var]) -> Vec<Term> {
    let others: Vec<&Var> = params.iter().filter(|param| *param.ty() != Type::Int).take(MOST_PAIRED).collect();
    let pairs = others.iter().enumerate().flat_map(|(j, b)| others[..j].iter().map(move |a| (a, b)));
    let relations = |(a, b): (&&Var, &&Var)| {
        if *a.ty() == Type::Real { vec![a.at_most(b), b.at_most(a)] } else { vec![a.equals(b)] }
    };
    pairs.filter(|(a, b)| a.ty() == b.ty()).flat_map(relations).collect()
}
