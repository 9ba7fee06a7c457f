//! Interval arithmetic. It bounds a long chain of conditionals at once, where the solver would try its paths.

use verif_ir::{IBig, Map, Op, Set, Term, Type};

/// How deep into connectives a formula is looked at.
const MOST_LEVELS: u32 = 3;

/// Absent ends are infinite.
#[derive(Clone, Default)]
struct Interval {
    least: Option<IBig>,
    most: Option<IBig>,
}

impl Interval {
    fn exactly(n: IBig) -> Interval {
        Interval { least: Some(n.clone()), most: Some(n) }
    }

    fn combine(self, other: Interval, least: fn(IBig, IBig) -> IBig, most: fn(IBig, IBig) -> IBig) -> Interval {
        Interval {
            least: self.least.zip(other.least).map(|(a, b)| least(a, b)),
            most: self.most.zip(other.most).map(|(a, b)| most(a, b)),
        }
    }

    fn times(self, factor: &IBig) -> Interval {
        let (least, most) = (self.least.map(|n| n * factor), self.most.map(|n| n * factor));
        if *factor < IBig::ZERO { Interval { least: most, most: least } } else { Interval { least, most } }
    }
}

/// What some premises say of the range of each integer term.
pub(crate) struct Intervals {
    given: Map<Term, Interval>,
    computed: Map<Term, Interval>,
}

impl Intervals {
    pub fn new(premises: &Set<Term>) -> Self {
        let mut intervals = Intervals { given: Map::default(), computed: Map::default() };
        let comparisons = premises.iter().filter_map(|premise| match premise.as_app()? {
            (Op::Not, [inner]) => Some((false, inner.as_app()?)),
            comparison => Some((true, comparison)),
        });
        let mut equations = Vec::new();
        for comparison in comparisons {
            match comparison {
                (true, (Op::Le, [a, b])) if *a.ty() == Type::Int => intervals.assume(&a.minus(b), IBig::ZERO),
                (false, (Op::Le, [a, b])) if *a.ty() == Type::Int => intervals.assume(&b.minus(a), IBig::NEG_ONE),
                (true, (Op::Eq, [a, b])) if *a.ty() == Type::Int => equations.push((a, b)),
                _ => {}
            }
        }
        for (a, b) in equations {
            let Interval { least, most } = intervals.of(b);
            most.into_iter().for_each(|most| intervals.assume(a, most));
            least.into_iter().for_each(|least| intervals.assume(&Term::int(0).minus(a), -least));
        }
        intervals
    }

    /// Notes that `term <= most`, if that bounds a single term.
    fn assume(&mut self, term: &Term, most: IBig) {
        match term.as_app() {
            Some((Op::Add, [rest, constant])) if let Some(n) = constant.as_int() => self.assume(rest, most - n),
            Some((Op::Mul, [factor, rest])) if factor.as_int() == Some(IBig::NEG_ONE) => {
                let least = &mut self.given.entry(rest.clone()).or_default().least;
                *least = least.take().max(Some(-most));
            }
            _ => {
                let known = &mut self.given.entry(term.clone()).or_default().most;
                *known = known.take().into_iter().chain([most]).min();
            }
        }
    }

    fn of(&mut self, term: &Term) -> Interval {
        if let Some(known) = self.computed.get(term) {
            return known.clone();
        }
        let interval = match term.as_app() {
            _ if let Some(n) = term.as_int() => Interval::exactly(n),
            Some((Op::Add, summands)) => summands.iter().fold(Interval::exactly(IBig::ZERO), |sum, next| {
                sum.combine(self.of(next), |a, b| a + b, |a, b| a + b)
            }),
            Some((Op::Mul, [factor, rest])) if let Some(n) = factor.as_int() => self.of(rest).times(&n),
            Some((Op::Ite, [_, a, b])) => self.of(a).combine(self.of(b), IBig::min, IBig::max),
            _ => return self.given.get(term).cloned().unwrap_or_default(),
        };
        self.computed.insert(term.clone(), interval.clone());
        interval
    }

    /// Whether the formula certainly has this truth value.
    pub fn show(&mut self, formula: &Term, truth: bool) -> bool {
        self.show_within(formula, truth, MOST_LEVELS)
    }

    fn show_within(&mut self, formula: &Term, truth: bool, levels: u32) -> bool {
        match formula.as_app().filter(|_| levels > 0) {
            Some((Op::Not, [inner])) => self.show_within(inner, !truth, levels),
            Some((op @ (Op::And | Op::Or), parts)) => {
                let mut shown = parts.iter().map(|part| self.show_within(part, truth, levels - 1));
                if (*op == Op::And) == truth { shown.all(|is_shown| is_shown) } else { shown.any(|is_shown| is_shown) }
            }
            Some((Op::Le, [a, b])) if *a.ty() == Type::Int => match (self.of(&a.minus(b)), truth) {
                (difference, true) => difference.most.is_some_and(|most| most <= IBig::ZERO),
                (difference, false) => difference.least.is_some_and(|least| least > IBig::ZERO),
            },
            _ => false,
        }
    }
}
