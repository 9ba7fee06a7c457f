//! Contradictions among a few linear inequalities, by a bounded search for an elimination that leaves a false one.

use rustc_hash::FxHashMap;
use verif_ir::{IBig, Op, RBig, Term, Value};

/// How many inequalities are added to one, and how many such sums are tried in all.
const MOST_COMBINED: usize = 4;
const MOST_TRIED: usize = 16;

/// A deeper sum is one summand.
const MOST_DEPTH: u32 = 24;

/// That a sum is at most 0, or below it. A summand is a coefficient and the number of a term.
#[derive(Clone)]
struct Inequality {
    summands: Vec<(usize, i128)>,
    constant: i128,
    is_strict: bool,
}

#[derive(Clone, Default)]
pub(super) struct Bounds {
    numbers: FxHashMap<Term, usize>,
    known: Vec<Inequality>,
    /// For each term, the places of the inequalities in which its coefficient is negative, and positive.
    places: Vec<[Vec<usize>; 2]>,
}

/// A fraction whose denominator is positive.
#[derive(Clone, Copy)]
struct Ratio(i128, i128);

impl Ratio {
    fn of(term: &Term) -> Option<Ratio> {
        let small = |n: &IBig| i64::try_from(n).ok().map(i128::from);
        match term.as_const()? {
            Value::Int(n) => Some(Ratio((*n).into(), 1)),
            Value::Real(real) => Some(Ratio(small(RBig::numerator(real))?, small(&real.denominator().clone().into())?)),
            _ => None,
        }
    }

    fn times(self, other: Ratio) -> Option<Ratio> {
        Some(Ratio(self.0.checked_mul(other.0)?, self.1.checked_mul(other.1)?))
    }
}

impl Inequality {
    /// Gives nothing where a number grows too large.
    fn scaled(mut self, factor: i128) -> Option<Inequality> {
        for (_, coefficient) in &mut self.summands {
            *coefficient = coefficient.checked_mul(factor)?;
        }
        Some(Inequality { constant: self.constant.checked_mul(factor)?, ..self })
    }

    fn add(&mut self, term: Option<usize>, coefficient: i128) -> Option<()> {
        match (term, self.summands.iter().position(|summand| Some(summand.0) == term)) {
            (None, _) => self.constant = self.constant.checked_add(coefficient)?,
            (_, Some(place)) => self.summands[place].1 = self.summands[place].1.checked_add(coefficient)?,
            (Some(term), None) => self.summands.push((term, coefficient)),
        }
        self.summands.retain(|summand| summand.1 != 0);
        Some(())
    }

    /// The sum of multiples of both in which a summand of this one cancels.
    fn eliminating(&self, (term, own): (usize, i128), other: &Inequality) -> Option<Inequality> {
        let (theirs, own) = (other.summands.iter().find(|summand| summand.0 == term)?.1, own.checked_abs()?);
        let mut sum = self.clone().scaled(theirs.checked_abs()?)?;
        for &(term, coefficient) in &other.summands {
            sum.add(Some(term), coefficient.checked_mul(own)?)?;
        }
        sum.add(None, other.constant.checked_mul(own)?)?;
        Some(Inequality { is_strict: sum.is_strict || other.is_strict, ..sum })
    }
}

impl Bounds {
    /// Learns `a <= b`, or `a < b`. Returns whether that is a contradiction.
    pub fn learn(&mut self, a: &Term, b: &Term, is_strict: bool, work: &mut usize) -> bool {
        let Some(inequality) = self.inequality(a, b, is_strict) else { return false };
        let is_impossible = self.contradicts(&inequality, work);
        self.file(inequality);
        is_impossible
    }

    /// Whether `a <= b`, or `a < b`, cannot hold.
    pub fn rules_out(&mut self, a: &Term, b: &Term, is_strict: bool, work: &mut usize) -> bool {
        self.inequality(a, b, is_strict).is_some_and(|inequality| self.contradicts(&inequality, work))
    }

    fn file(&mut self, inequality: Inequality) {
        for &(term, coefficient) in &inequality.summands {
            self.places[term][usize::from(coefficient > 0)].push(self.known.len());
        }
        self.known.push(inequality);
    }

    fn inequality(&mut self, a: &Term, b: &Term, is_strict: bool) -> Option<Inequality> {
        let is_integral = *a.ty() == verif_ir::Type::Int;
        let constant = i128::from(is_strict && is_integral);
        let mut inequality = Inequality { summands: Vec::new(), constant, is_strict: is_strict && !is_integral };
        // All that has been added has been multiplied by this.
        let mut denominator = 1;
        let mut pending = vec![(a, Ratio(1, 1)), (b, Ratio(-1, 1))];
        while let Some((term, factor)) = pending.pop() {
            let (term, Ratio(above, below)) = match term.as_app() {
                _ if let Some(value) = Ratio::of(term) => (None, factor.times(value)?),
                Some((op, operands)) if let Some((parts, scale)) = summands(term, op, operands) => {
                    let factor = factor.times(scale)?;
                    pending.extend(parts.iter().map(|part| (part, factor)));
                    continue;
                }
                _ => (Some(self.number(term)), factor),
            };
            if denominator % below != 0 {
                (inequality, denominator) = (inequality.scaled(below)?, below.checked_mul(denominator)?);
            }
            inequality.add(term, above.checked_mul(denominator / below)?)?;
        }
        Some(inequality)
    }

    /// A new term gets the constant bounds that it has by its operator.
    fn number(&mut self, term: &Term) -> usize {
        if let Some(&number) = self.numbers.get(term) {
            return number;
        }
        let number = self.places.len();
        self.numbers.insert(term.clone(), number);
        self.places.push(Default::default());
        let bound = |sign, constant| Inequality { summands: vec![(number, sign)], constant, is_strict: false };
        match term.as_app() {
            Some((Op::Len | Op::Card, _)) => self.file(bound(-1, 0)),
            Some((Op::Mod, [_, divisor])) if let Some(Ratio(divisor @ 1.., _)) = Ratio::of(divisor) => {
                self.file(bound(-1, 0));
                self.file(bound(1, 1 - divisor));
            }
            _ => {}
        }
        number
    }

    fn contradicts(&self, inequality: &Inequality, work: &mut usize) -> bool {
        let mut fuel = MOST_TRIED;
        let is_found = self.search(inequality, &mut Vec::new(), &mut fuel);
        *work += 1 + MOST_TRIED - fuel;
        is_found
    }

    fn search(&self, inequality: &Inequality, used: &mut Vec<usize>, fuel: &mut usize) -> bool {
        let opposite = |summand: &(usize, i128)| &self.places[summand.0][usize::from(summand.1 < 0)];
        let Some(summand) = inequality.summands.iter().min_by_key(|summand| opposite(summand).len()) else {
            return inequality.constant > 0 || (inequality.is_strict && inequality.constant == 0);
        };
        // A constant bound brings in no new term, so those go first.
        let (others, is_constant) =
            (opposite(summand).iter().rev(), |place: &&usize| self.known[**place].summands.len() == 1);
        others.clone().filter(is_constant).chain(others.filter(|place| !is_constant(place))).any(|&place| {
            if *fuel == 0 || used.len() == MOST_COMBINED || used.contains(&place) {
                return false;
            }
            *fuel -= 1;
            used.push(place);
            let is_found =
                inequality.eliminating(*summand, &self.known[place]).is_some_and(|sum| self.search(&sum, used, fuel));
            used.pop();
            is_found
        })
    }
}

/// The terms of which this is a multiple of the sum, with that factor.
fn summands<'t>(term: &Term, op: &Op, operands: &'t [Term]) -> Option<(&'t [Term], Ratio)> {
    match (op, operands) {
        (Op::Add | Op::ToReal, _) if term.depth() < MOST_DEPTH => Some((operands, Ratio(1, 1))),
        (Op::Neg, _) => Some((operands, Ratio(-1, 1))),
        (Op::Mul, [a, b] | [b, a]) if let Some(factor) = Ratio::of(a) => Some((std::slice::from_ref(b), factor)),
        (Op::RealDiv, [a, b]) => {
            let Ratio(above, below) = Ratio::of(b).filter(|divisor| divisor.0 != 0)?;
            Some((std::slice::from_ref(a), Ratio(below * above.signum(), above.abs())))
        }
        _ => None,
    }
}
