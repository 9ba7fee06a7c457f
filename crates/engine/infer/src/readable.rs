//! Formulas as a person would write them: `i < n` for `not (n - i <= 0)`.

use verif_ir::{IBig, Monomial, Op, Polynomial, Set, Substitution, Term, Type, Var};

/// A formula with more subterms than this is left as it is, since spreading it could take very long.
const MOST_SIZE: usize = 300;
const MOST_DEPTH: u32 = 16;

/// Conjuncts that say what `formulas` say. Where there is a choice, they are about the `subjects`.
pub fn readable(formulas: &[Term], subjects: &Set<Var>) -> Vec<Term> {
    let is_small = |formula: &Term| formula.depth() <= MOST_DEPTH && Term::size([formula]) <= MOST_SIZE;
    let shape = |formula: &Term| {
        if is_small(formula) { Shape::of(&formula.simplified(), true) } else { Shape::Other(formula.clone()) }
    };
    match Shape::join(true, formulas.iter().map(shape)) {
        Shape::Junction(true, parts) => parts.iter().map(|part| part.term(subjects)).collect(),
        only => vec![only.term(subjects)],
    }
}

/// A formula with negations pushed into its comparisons.
#[derive(Clone, PartialEq)]
enum Shape {
    /// All of the parts, or with `false` one of them.
    Junction(bool, Vec<Shape>),
    NotPositive(Polynomial),
    /// That the polynomial is zero, or with `false` that it is not.
    Zero(bool, Polynomial),
    Other(Term),
}

impl Shape {
    fn of(formula: &Term, holds: bool) -> Shape {
        let cases = |condition: &Term, a: &Term, b: &Term| {
            let case =
                |is_met: bool, then: &Term| Shape::join(true, [Shape::of(condition, is_met), Shape::of(then, holds)]);
            Shape::join(false, [case(true, a), case(false, b)])
        };
        match formula.as_app() {
            _ if let Some(truth) = formula.as_bool() => Shape::Junction(truth == holds, Vec::new()),
            Some((Op::Not, [inner])) => Shape::of(inner, !holds),
            Some((op @ (Op::And | Op::Or), parts)) => {
                Shape::join((*op == Op::And) == holds, parts.iter().map(|part| Shape::of(part, holds)))
            }
            Some((Op::Ite, [condition, a, b])) => cases(condition, a, b),
            Some((Op::Eq, [a, b])) if *a.ty() == Type::Bool => cases(a, b, &b.not()),
            Some(_) if let Some([choice, condition, a, b]) = first_choice(formula) => {
                let with = |value: Term| Substitution::from_iter([(choice.clone(), value)]).apply(formula);
                cases(&condition, &with(a), &with(b))
            }
            Some((op @ (Op::Le | Op::Eq), [a, b]))
                if *a.ty() == Type::Int
                    && let Some(difference) = Polynomial::difference(a, b) =>
            {
                match op {
                    Op::Eq => Shape::Zero(holds, difference.primitive().0),
                    _ if holds => Shape::not_positive(difference),
                    _ => Shape::not_positive(Polynomial::constant(1).plus(&difference, &IBig::NEG_ONE)),
                }
            }
            _ => Shape::Other(if holds { formula.clone() } else { formula.not() }),
        }
    }

    /// In lowest terms, with the constant rounded as integers allow.
    fn not_positive(polynomial: Polynomial) -> Shape {
        let (sum, constant) = polynomial.split_constant();
        let (sum, divisor) = sum.primitive();
        let rounded_up = &constant / &divisor + IBig::from(constant % divisor > IBig::ZERO);
        Shape::NotPositive(sum.plus(&Polynomial::constant(rounded_up), &IBig::ONE))
    }

    /// Flattens, and joins two bounds that meet into an equation, or that leave one gap into an inequation.
    fn join(is_all: bool, parts: impl IntoIterator<Item = Shape>) -> Shape {
        let flat = parts.into_iter().flat_map(|part| match part {
            Shape::Junction(same, inner) if same == is_all => inner,
            other => vec![other],
        });
        let mut joined: Vec<Shape> = Vec::new();
        for part in flat {
            let met = if let Shape::NotPositive(p) = &part {
                Some(p.clone().plus(&Polynomial::constant(!is_all), &IBig::NEG_ONE))
            } else {
                None
            };
            let opposite =
                met.clone().map(|p| Shape::NotPositive(Polynomial::constant(!is_all).plus(&p, &IBig::NEG_ONE)));
            match (joined.iter().position(|other| Some(other) == opposite.as_ref()), met) {
                _ if part == Shape::Junction(!is_all, Vec::new()) => return part,
                (Some(place), Some(polynomial)) => joined[place] = Shape::Zero(is_all, polynomial),
                _ if joined.contains(&part) => {}
                _ if !is_all
                    && let Some((place, wider)) = joined
                        .iter()
                        .enumerate()
                        .find_map(|(i, other)| Some((i, part.widen(other).or(other.widen(&part))?))) =>
                {
                    joined[place] = wider
                }
                _ => joined.push(part),
            }
        }
        if joined.len() == 1 { joined.remove(0) } else { Shape::Junction(is_all, joined) }
    }

    /// `a <= b`, if this is `a < b` and the other is `a == b`.
    fn widen(&self, other: &Shape) -> Option<Shape> {
        let (Shape::NotPositive(strict), Shape::Zero(true, zero)) = (self, other) else { return None };
        let wider = strict.clone().plus(&Polynomial::constant(1), &IBig::NEG_ONE);
        (wider == *zero || wider == zero.clone().negated()).then_some(Shape::NotPositive(wider))
    }

    fn term(&self, subjects: &Set<Var>) -> Term {
        match self {
            Shape::Junction(is_all, parts) if parts.is_empty() => Term::constant(*is_all),
            Shape::Junction(is_all, parts) => Term::app(
                if *is_all { Op::And } else { Op::Or },
                Vec::from_iter(parts.iter().map(|part| part.term(subjects))),
            ),
            Shape::NotPositive(polynomial) => inequality(polynomial, subjects),
            Shape::Zero(true, polynomial) => equation(polynomial, subjects),
            Shape::Zero(false, polynomial) => Term::app(Op::Not, [equation(polynomial, subjects)]),
            Shape::Other(term) => term.clone(),
        }
    }
}

/// The first conditional number in a comparison, and its three parts.
fn first_choice(comparison: &Term) -> Option<[Term; 4]> {
    let mut found = None;
    comparison.as_app()?.1.iter().any(|side| {
        side.any(|term| {
            if let Some((Op::Ite, [condition, a, b])) = term.as_app() {
                found = Some([term, condition, a, b].map(Term::clone));
            }
            found.is_some()
        })
    });
    found
}

/// The summands with a positive coefficient, and the negation of the others, apart from the constant.
fn sides(polynomial: &Polynomial) -> (Polynomial, Polynomial, IBig) {
    let (sum, constant) = polynomial.clone().split_constant();
    let with_sign =
        |sign: IBig| sum.iter().filter(|(_, c)| c.signum() == sign).map(|(m, c)| (m.clone(), c * &sign)).collect();
    (with_sign(IBig::ONE), with_sign(IBig::NEG_ONE), constant)
}

fn is_about(side: &Polynomial, subjects: &Set<Var>) -> bool {
    Term::free_vars(side.iter().flat_map(|(monomial, _)| monomial)).iter().any(|var| subjects.contains(var))
}

fn inequality(polynomial: &Polynomial, subjects: &Set<Var>) -> Term {
    let (small, large, constant) = sides(polynomial);
    let is_turned = small.is_empty() || (!is_about(&small, subjects) && is_about(&large, subjects));
    let is_strict = constant.is_one();
    let constant = Polynomial::constant(if is_strict { IBig::ZERO } else { constant });
    match (is_turned, is_strict) {
        (true, _) => {
            Term::app(if is_strict { Op::Gt } else { Op::Ge }, [sum(&large), sum(&small.plus(&constant, &IBig::ONE))])
        }
        (false, _) => Term::app(
            if is_strict { Op::Lt } else { Op::Le },
            [sum(&small), sum(&large.plus(&constant, &IBig::NEG_ONE))],
        ),
    }
}

/// Solved for a variable that stands alone, if there is one: the latest of the subjects, by preference.
fn equation(polynomial: &Polynomial, subjects: &Set<Var>) -> Term {
    let (positive, negative, _) = sides(polynomial);
    let occurrences =
        |var: &Var| polynomial.iter().filter(|(monomial, _)| Term::free_vars(*monomial).contains(var)).count();
    let alone = polynomial.iter().filter_map(|(monomial, coefficient)| match monomial.as_slice() {
        [only] => only.as_var().filter(|var| occurrences(var) == 1).map(|var| (var, coefficient)),
        _ => None,
    });
    let rank = |(var, coefficient): &(Var, &IBig)| {
        let own_side = if **coefficient > IBig::ZERO { &positive } else { &negative };
        ((*coefficient * *coefficient).is_one(), own_side.len() == 1, subjects.contains(var), var.clone())
    };
    let (left, sign) = match alone.max_by_key(rank) {
        Some((var, c)) => (Polynomial::from_iter([(vec![var.term()], c * c.signum())]), c.signum()),
        None if positive.is_empty() => (negative, IBig::NEG_ONE),
        None => (positive, IBig::ONE),
    };
    Term::app(Op::Eq, [sum(&left), sum(&left.clone().plus(polynomial, &-sign))])
}

/// What is added comes before what is subtracted, and higher degrees before lower ones.
fn sum(polynomial: &Polynomial) -> Term {
    let mut summands: Vec<(&Monomial, &IBig)> = polynomial.iter().collect();
    summands.sort_by_key(|(monomial, _)| std::cmp::Reverse(monomial.len()));
    if let Some(first_added) = summands.iter().position(|(_, coefficient)| **coefficient > IBig::ZERO) {
        summands[..=first_added].rotate_right(1);
    }
    let summand = |(monomial, coefficient): (&Monomial, &IBig)| {
        let size = coefficient * coefficient.signum();
        let scale = (!size.is_one() || monomial.is_empty()).then(|| Term::int(size));
        let product = application(Op::Mul, scale.into_iter().chain(monomial.iter().map(factor)).collect());
        if *coefficient < IBig::ZERO { Term::app(Op::Neg, [product]) } else { product }
    };
    if summands.is_empty() { Term::int(0) } else { application(Op::Add, summands.into_iter().map(summand).collect()) }
}

fn factor(term: &Term) -> Term {
    match term.as_app() {
        Some((op @ (Op::Div | Op::Mod), operands)) => Term::app(
            op.clone(),
            Vec::from_iter(operands.iter().map(|t| Polynomial::of(t).map_or(t.clone(), |p| sum(&p)))),
        ),
        _ => term.clone(),
    }
}

fn application(op: Op, mut operands: Vec<Term>) -> Term {
    if operands.len() == 1 { operands.remove(0) } else { Term::app(op, operands) }
}
