//! Terms that may be witnesses, read off the equations, bounds and memberships of a formula.

use verif_ir::{Map, Op, Program, Tag, Term, Type, Value, Var};
use verif_smt::theory::outsider;

use crate::calculus::Evaluator;

/// How many cases of a formula get a guess, and how many of its parts are read.
const MOST_CASES: usize = 12;
const MOST_READ: usize = 400;

/// How many of the bounds in one case are each tried first.
const MOST_BOUNDS: usize = 2;

/// A value for some of the unknowns. None mentions an unknown that has one.
type Guess = Map<Var, Term>;

pub(super) struct Guesser<'g, 'a> {
    pub evaluator: &'g mut Evaluator<'a>,
    pub unknowns: &'g [Var],
    /// What is true of the new variables in the guesses.
    pub choices: Vec<Term>,
    pub read: usize,
}

/// The value as a record of new variables, at any depth. They are added to `leaves`, each with its path.
pub(super) fn spread(path: &Term, leaves: &mut Map<Var, Term>) -> Term {
    let Type::Record(fields) = path.ty() else {
        let leaf = Var::new("sought", path.ty().clone());
        leaves.insert(leaf.clone(), path.clone());
        return leaf.term();
    };
    let values = Vec::from_iter(fields.iter().map(|(name, _)| spread(&path.get(name), leaves)));
    Term::app(Op::Record(fields.iter().map(|(name, _)| name.clone()).collect()), values)
}

/// What an unknown is if nothing tells: the same field of a given value, such as an earlier state, or else the simplest.
pub(super) fn fallback(program: &Program, path: &Term, given: &[Term]) -> Option<Term> {
    fn alike(path: &Term, given: &[Term]) -> Option<Term> {
        let in_record = || match path.as_app()? {
            (Op::Get(name), [record]) => Some(alike(record, given)?.get(name)),
            _ => None,
        };
        let is_record = matches!(path.ty(), Type::Record(_));
        in_record().or_else(|| given.iter().find(|value| is_record && value.ty() == path.ty()).cloned())
    }
    alike(path, given).or_else(|| program.datatypes.simplest(path.ty()).map(|value| Term::literal(&value)))
}

fn bind(guess: &mut Guess, var: Var, value: Term) {
    guess.values_mut().for_each(|known| *known = known.replace(&var, &value));
    guess.insert(var, value);
}

pub(super) fn apply(guess: &Guess, term: &Term) -> Term {
    guess.iter().fold(term.clone(), |term, (var, value)| term.replace(var, value))
}

impl Guesser<'_, '_> {
    /// One guess for each case of the formula.
    pub fn guesses(&mut self, formula: &Term) -> Vec<Guess> {
        let mut found = Vec::new();
        self.solve(vec![formula.clone()], Vec::new(), Guess::default(), &mut found);
        found
    }

    /// `later` are the literals that count only once no equation is left.
    fn solve(&mut self, mut pending: Vec<Term>, mut later: Vec<Term>, mut guess: Guess, found: &mut Vec<Guess>) {
        while let Some(formula) = pending.pop().filter(|_| self.read < MOST_READ) {
            self.read += 1;
            let formula = apply(&guess, &formula);
            let (cases, negated) = (formula.disjuncts(), formula.not().disjuncts());
            match formula.as_app() {
                _ if !self.unknowns.iter().any(|var| formula.mentions(var)) => {}
                _ if negated.len() > 1 => pending.extend(negated.iter().rev().map(Term::not)),
                _ if cases.len() > 1 => return self.branch(&cases, pending, later, guess, found),
                Some((Op::Ite, [_, a, b])) => {
                    return self.branch(&[a.clone(), b.clone()], pending, later, guess, found);
                }
                _ if let Some((var, value)) = self.equation(&formula) => bind(&mut guess, var, value),
                _ if let Some(body) = self.evaluator.expanded(&formula) => pending.push(body),
                _ => later.push(formula),
            }
        }
        // The postcondition comes after the types, and says more. Which of its bounds is the tightest is not known.
        later.reverse();
        for first in 0..later.len().clamp(1, MOST_BOUNDS) {
            let mut guess = guess.clone();
            for literal in later.iter().skip(first).chain(&later) {
                if let Some((var, value)) = self.bound(&apply(&guess, literal)) {
                    bind(&mut guess, var, value);
                }
            }
            found.push(guess);
        }
    }

    fn branch(
        &mut self,
        cases: &[Term],
        mut pending: Vec<Term>,
        later: Vec<Term>,
        guess: Guess,
        found: &mut Vec<Guess>,
    ) {
        // A case that says nothing of the unknowns is left to the others, unless it is one of two.
        let (open, closed): (Vec<_>, Vec<_>) =
            cases.iter().partition(|case| self.unknowns.iter().any(|var| case.mentions(var)));
        for case in open.into_iter().chain(closed.into_iter().take(1)) {
            if found.len() < MOST_CASES {
                pending.push(case.clone());
                self.solve(pending.clone(), later.clone(), guess.clone(), found);
                pending.pop();
            }
        }
    }

    /// The unknown's value if `side` is to be `value`.
    fn isolate(&self, side: &Term, value: &Term) -> Option<(Var, Term)> {
        match side.as_app() {
            None => side
                .as_var()
                .filter(|var| self.unknowns.contains(var) && !value.mentions(var))
                .map(|var| (var, value.clone())),
            Some((Op::Coerce(_) | Op::ToReal, [inner])) => self.isolate(inner, &value.coerce(inner.ty())),
            Some((Op::Add, parts)) if *side.ty() == Type::Int => {
                parts.iter().find_map(|part| self.isolate(part, &value.minus(&side.minus(part))))
            }
            Some((Op::Mul, [sign, inner])) if *sign == Term::int(-1) => self.isolate(inner, &Term::int(0).minus(value)),
            Some((Op::Mul, [factor, inner])) if factor.as_int().is_some() => {
                self.isolate(inner, &Term::simplify(Op::Div, vec![value.clone(), factor.clone()]))
            }
            _ => None,
        }
    }

    fn equation(&self, literal: &Term) -> Option<(Var, Term)> {
        match literal.as_app() {
            None => self.isolate(literal, &Term::constant(true)),
            Some((Op::Not, [atom])) => self.isolate(atom, &Term::constant(false)),
            Some((Op::Eq, [a, b])) => self.isolate(a, b).or_else(|| self.isolate(b, a)),
            Some((Op::Has(Tag::Null), [boxed])) => self.isolate(boxed, &Term::constant(Value::Null)),
            _ => None,
        }
    }

    /// A value at the edge of what the literal allows.
    fn bound(&mut self, literal: &Term) -> Option<(Var, Term)> {
        let shifted =
            |term: &Term, by: i64| Term::simplify(Op::Add, vec![term.clone(), Term::int(by).coerce(term.ty())]);
        match (literal.as_app()?, literal.not().as_app()) {
            ((Op::Le, [a, b]), _) => self.isolate(a, b).or_else(|| self.isolate(b, a)),
            (_, Some((Op::Le | Op::Eq, [a, b]))) if a.ty().is_number() => {
                self.isolate(a, &shifted(b, 1)).or_else(|| self.isolate(b, &shifted(a, -1)))
            }
            (_, Some((Op::Member, _))) => {
                let (var, (value, fact)) = self.unknowns.iter().find_map(|var| Some((var, outsider(var, literal)?)))?;
                self.unknowns.iter().all(|other| !fact.mentions(other)).then(|| self.choices.push(fact))?;
                Some((var.clone(), value))
            }
            ((Op::Member, [item, set]), _) if self.unknowns.iter().all(|var| !set.mentions(var)) => {
                let chosen = Var::new("chosen", item.ty().clone());
                self.choices.push(Term::or([set.is_empty(), set.contains(&chosen)]));
                self.isolate(item, &chosen)
            }
            ((Op::Member, [item, set]), _) => self.isolate(set, &item.singleton()),
            _ => None,
        }
    }
}
