//! Makes a non-linear formula easy for the solver, which is lost once a product has a conditional as a factor.
//!
//! The formula is split into cases that have no conditional number and no division by a small constant. In each,
//! equations are solved and substituted, and comparisons multiplied out, so that equal polynomials look equal.

use verif_ir::{IBig, Map, Op, Polynomial, Set, Substitution, Term, Type, Var};

use crate::engine::is_nonlinear;
use crate::preprocess::{conjuncts, solution};

/// More equations than this, even linear ones, are cheaper to substitute than to send.
const MOST_EQUATIONS: usize = 12;

/// How many splits one formula may have.
const MOST_SPLITS: usize = 200;

/// How many times a case is rewritten.
const MOST_REWRITES: usize = 50;

/// A division by a constant up to this is split by its remainder.
const MOST_DIVISOR: u8 = 3;

/// A larger formula is left to the solver.
const MOST_SIZE: usize = 5_000;

/// One way for a formula to hold.
pub(crate) struct Case {
    pub formula: Term,
    /// The original variables, in terms of this case's.
    pub outputs: Vec<Term>,
}

/// Cases of which one is satisfiable exactly if `formula` is. The `fixed` variables stay in them.
pub(crate) fn cases(formula: &Term, vars: &[Var], fixed: Set<Var>) -> impl Iterator<Item = Case> + use<> {
    let (mut formula, mut outputs) = (formula.clone(), Vec::from_iter(vars.iter().map(Var::term)));
    let parts = conjuncts(&formula);
    if parts.iter().filter(|part| matches!(part.as_app(), Some((Op::Eq, _)))).count() > MOST_EQUATIONS
        && let Some(mut solved) = solution(&parts, &fixed)
    {
        (formula, outputs) = (solved.apply(&formula), solved.apply_all(&outputs));
    }
    let mut pending = vec![Case { formula, outputs }];
    let mut splits = 0;
    std::iter::from_fn(move || {
        loop {
            let mut case = pending.pop()?;
            for _ in 0..MOST_REWRITES {
                let Some(simpler) = case.is_hard().then(|| case.rewritten(&fixed)).flatten() else { break };
                case = simpler;
            }
            match (case.is_hard() && splits < MOST_SPLITS).then(|| case.split()).flatten() {
                Some(parts) => pending.extend(parts),
                None => return Some(case),
            }
            splits += 1;
        }
    })
}

impl Case {
    fn is_hard(&self) -> bool {
        is_nonlinear(&self.formula) && Term::size([&self.formula]) <= MOST_SIZE
    }

    /// With the replacements made, and `condition` added.
    fn with(&self, replacements: impl IntoIterator<Item = (Term, Term)>, condition: Term) -> Case {
        let mut substitution = Substitution::from_iter(replacements);
        Case {
            formula: Term::and([condition, substitution.apply(&self.formula)]),
            outputs: substitution.apply_all(&self.outputs),
        }
    }

    /// The case with a variable fewer, or else with its comparisons in normal form. `None` if that changes nothing.
    fn rewritten(&self, fixed: &Set<Var>) -> Option<Case> {
        if let Some(definition) = self.definition(fixed) {
            return Some(self.with([definition], Term::constant(true)));
        }
        let mut normal = Map::default();
        Term::visit([&self.formula], |term| {
            normal.extend(normalised(term).filter(|new| new != term).map(|new| (term.clone(), new)));
            term.as_app().is_some()
        });
        (!normal.is_empty()).then(|| self.with(normal, Term::constant(true)))
    }

    /// A variable that an equation of the conjunction gives outright, or two bounds that meet. The simplest is best.
    fn definition(&self, fixed: &Set<Var>) -> Option<(Term, Term)> {
        let (mut zeros, mut bounds) = (Vec::new(), Vec::new());
        for conjunct in conjuncts(&self.formula) {
            let (holds, comparison) =
                if let Some((Op::Not, [inner])) = conjunct.as_app() { (false, inner) } else { (true, &conjunct) };
            match (comparison.as_app().map(|(op, _)| op), difference(comparison)) {
                (Some(Op::Eq), Some(polynomial)) if holds => zeros.push(polynomial),
                (Some(Op::Le), Some(polynomial)) => {
                    let at_most_zero =
                        if holds { polynomial } else { Polynomial::constant(1).plus(&polynomial, &IBig::NEG_ONE) };
                    zeros.extend(bounds.contains(&at_most_zero.clone().negated()).then(|| at_most_zero.clone()));
                    bounds.push(at_most_zero);
                }
                _ => {}
            }
        }
        zeros.sort_by_key(|polynomial| (polynomial.degree(), polynomial.len()));
        zeros.iter().find_map(|zero| zero.solve(|var| !fixed.contains(var))).map(|(var, value)| (var.term(), value))
    }

    /// Splits on an innermost conditional or division.
    fn split(&self) -> Option<Vec<Case>> {
        let mut found: Option<&Term> = None;
        Term::visit([&self.formula], |term| {
            let is_splittable = match term.as_app() {
                Some((Op::Ite, _)) => *term.ty() == Type::Int,
                Some((Op::Div | Op::Mod, [_, divisor])) => {
                    divisor.as_int().is_some_and(|n| IBig::ONE <= n && n <= MOST_DIVISOR.into())
                }
                _ => false,
            };
            if is_splittable && found.is_none_or(|other| term.depth() < other.depth()) {
                found = Some(term);
            }
            term.as_app().is_some()
        });
        Some(match found?.as_app()? {
            (Op::Ite, [condition, ..]) => {
                let case = |holds: bool| {
                    self.with(
                        [(condition.clone(), Term::constant(holds))],
                        if holds { condition.clone() } else { condition.not() },
                    )
                };
                vec![case(false), case(true)]
            }
            (_, operands) => {
                let (dividend, divisor) = (&operands[0], &operands[1]);
                let case = |quotient: Term, remainder: Term| {
                    let condition =
                        dividend.equals(&Term::product([divisor.clone(), quotient.clone()]).plus(&remainder));
                    self.with(
                        [(Term::app(Op::Div, operands), quotient), (Term::app(Op::Mod, operands), remainder)],
                        condition,
                    )
                };
                let n = u8::try_from(divisor.as_int()?).ok()?;
                match Polynomial::of(dividend).and_then(|polynomial| divided(polynomial, n)) {
                    Some((quotient, remainder)) => vec![case(quotient, remainder)],
                    None => (0..n)
                        .map(|remainder| case(Var::new("quotient", Type::Int).term(), Term::int(remainder)))
                        .collect(),
                }
            }
        })
    }
}

/// The quotient and the remainder, if only the constant leaves one.
fn divided(polynomial: Polynomial, n: u8) -> Option<(Term, Term)> {
    let (sum, constant) = polynomial.split_constant();
    let part = |op: Op| Term::simplify(op, vec![Term::int(constant.clone()), Term::int(n)]);
    let is_exact = sum.iter().all(|(_, coefficient)| (coefficient % IBig::from(n)).is_zero());
    let quotient: Polynomial = sum.iter().map(|(monomial, coefficient)| (monomial.clone(), coefficient / n)).collect();
    is_exact.then(|| (quotient.term().plus(&part(Op::Div)), part(Op::Mod)))
}

fn difference(comparison: &Term) -> Option<Polynomial> {
    match comparison.as_app()? {
        (Op::Le | Op::Eq, [left, right]) if *left.ty() == Type::Int => Polynomial::difference(left, right),
        _ => None,
    }
}

/// A comparison between a sum of products and a constant. One with a conditional waits until that has been split.
fn normalised(comparison: &Term) -> Option<Term> {
    let (op, sides) = comparison.as_app()?;
    if !matches!(op, Op::Le | Op::Eq)
        || sides.iter().any(|side| side.any(|part| matches!(part.as_app(), Some((Op::Ite, _)))))
    {
        return None;
    }
    let mut polynomial = difference(comparison)?;
    if *op == Op::Eq {
        let is_negative = polynomial.iter().last().is_some_and(|(_, coefficient)| *coefficient < IBig::ZERO);
        polynomial = if is_negative { polynomial.negated() } else { polynomial }.primitive().0;
    }
    let (sum, constant) = polynomial.split_constant();
    Some(Term::simplify(op.clone(), vec![sum.term(), Term::int(-constant)]))
}
