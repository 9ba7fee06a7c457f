//! Contradictions among a few linear inequalities, by a bounded search for an elimination that leaves a false one.

use verif_ir::{IBig, Op, RBig, Term, Type};

/// How many inequalities are added to one, and how many such sums are tried in all.
const MOST_COMBINED: usize = 4;
const MOST_TRIED: usize = 40;

/// That a sum is at most 0, or below it.
#[derive(Clone, PartialEq)]
pub(super) struct Inequality {
    summands: Vec<(Term, RBig)>,
    constant: RBig,
    is_strict: bool,
}

impl Inequality {
    /// `a <= b`, or `a < b`.
    pub fn new(a: &Term, b: &Term, is_strict: bool) -> Self {
        let is_integral = *a.ty() == Type::Int;
        let constant = RBig::from(u8::from(is_strict && is_integral));
        let mut inequality = Inequality { summands: Vec::new(), constant, is_strict: is_strict && !is_integral };
        inequality.add(a, RBig::ONE);
        inequality.add(b, RBig::NEG_ONE);
        inequality
    }

    fn add(&mut self, term: &Term, factor: RBig) {
        let number = |term: &Term| term.as_const()?.as_rational();
        match term.as_app() {
            _ if let Some(value) = number(term) => self.constant += factor * value,
            Some((Op::Add, parts)) if term.depth() < 24 => parts.iter().for_each(|part| self.add(part, factor.clone())),
            Some((Op::Neg, [inner])) => self.add(inner, -factor),
            Some((Op::ToReal, [inner])) => self.add(inner, factor),
            Some((Op::Mul, [a, b] | [b, a])) if let Some(value) = number(a) => self.add(b, factor * value),
            Some((Op::RealDiv, [a, b])) if let Some(value) = number(b).filter(|value| !value.is_zero()) => {
                self.add(a, factor / value);
            }
            _ => self.add_summand(term, factor),
        }
    }

    fn add_summand(&mut self, term: &Term, factor: RBig) {
        match self.summands.iter_mut().find(|(other, _)| other == term) {
            Some((_, known)) => *known += factor,
            None => self.summands.push((term.clone(), factor)),
        }
        self.summands.retain(|(_, factor)| !factor.is_zero());
    }

    /// The sum with the multiple of `other` that cancels the first summand, if there is a positive one.
    fn eliminating(&self, other: &Inequality) -> Option<Inequality> {
        let (term, own) = &self.summands[0];
        let scale = -own / &other.summands.iter().find(|summand| summand.0 == *term)?.1;
        (scale > RBig::ZERO).then(|| {
            let mut sum = self.clone();
            other.summands.iter().for_each(|(term, factor)| sum.add_summand(term, factor * &scale));
            sum.constant += &other.constant * &scale;
            sum.is_strict |= other.is_strict;
            sum
        })
    }

    /// Whether it cannot hold beside the known ones.
    pub fn contradicts(&self, known: &[Inequality]) -> bool {
        self.search(known, &mut Vec::new(), &mut { MOST_TRIED })
    }

    fn search<'a>(&self, known: &'a [Inequality], used: &mut Vec<&'a Inequality>, fuel: &mut usize) -> bool {
        let Some((term, _)) = self.summands.first() else {
            return self.constant > RBig::ZERO || (self.is_strict && self.constant.is_zero());
        };
        if bounds(term).iter().filter_map(|own| self.eliminating(own)).any(|sum| sum.search(known, used, fuel)) {
            return true;
        }
        known.iter().rev().any(|other| {
            if *fuel == 0 || used.len() == MOST_COMBINED || used.iter().any(|one| std::ptr::eq(*one, other)) {
                return false;
            }
            let Some(sum) = self.eliminating(other) else { return false };
            *fuel -= 1;
            used.push(other);
            let is_found = sum.search(known, used, fuel);
            used.pop();
            is_found
        })
    }
}

/// The constant bounds that a term has by its operator.
fn bounds(term: &Term) -> Vec<Inequality> {
    let not_negative = || Inequality::new(&Term::int(0), term, false);
    match term.as_app() {
        Some((Op::Len | Op::Card, _)) => vec![not_negative()],
        Some((Op::Mod, [_, divisor])) if divisor.as_int().is_some_and(|divisor| divisor > IBig::ZERO) => {
            vec![not_negative(), Inequality::new(term, divisor, true)]
        }
        _ => Vec::new(),
    }
}
