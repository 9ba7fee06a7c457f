//! The one question that the engines ask of the solver: which of these conclusions follow?

use verif_eval::Valuation;
use verif_ir::{Op, Set, Term, Value, Var};
use verif_smt::{Answer, Effort, Halt, Solver};

use crate::algebra;
use crate::engine::is_nonlinear;
use crate::intervals::Intervals;
use crate::preprocess::conjuncts;

pub(crate) enum Entailment {
    Holds,
    /// Values that meet the premises and break a conclusion.
    Broken(Vec<Value>),
    /// The places of conclusions that were neither shown nor broken.
    Undecided(Vec<usize>),
}

/// A deeper conclusion is first tried with intervals.
const MOST_PLAIN_DEPTH: u32 = 6;

/// Non-linear conclusions that take more than this together are better tried one by one.
const MOST_NONLINEAR_TOGETHER: Effort = Effort(100_000);

/// After this many conclusions have exhausted their effort, the remaining ones are not tried.
const MOST_UNDECIDED: usize = 4;

/// Whether `premises` imply every conclusion. A counterexample gives values to `vars`.
pub(crate) fn entails(
    solver: &mut Solver,
    premises: &[Term],
    conclusions: &[Term],
    vars: &[Var],
    effort: Effort,
) -> Result<Entailment, Halt> {
    let given: Set<&Term> = premises.iter().collect();
    let mut open: Vec<usize> =
        (0..conclusions.len()).filter(|&i| !conclusions[i].conjuncts().iter().all(|c| given.contains(c))).collect();
    let premise = Term::and(premises.iter().cloned());
    if open.iter().any(|&i| conclusions[i].depth() > MOST_PLAIN_DEPTH) {
        let mut intervals = Intervals::new(&conjuncts(&premise));
        open.retain(|&i| !intervals.show(&conclusions[i], true));
    }
    if open.is_empty() || premise.as_bool() == Some(false) {
        return Ok(Entailment::Holds);
    }
    let goal = |places: &[usize]| Term::and(places.iter().map(|&i| conclusions[i].clone()));
    let first_effort = if is_nonlinear(&premise) { effort.min(MOST_NONLINEAR_TOGETHER) } else { effort };
    match attempt(solver, &premise, &goal(&open), vars, first_effort)? {
        Ok(values) => return Ok(Entailment::Broken(values)),
        Err(Answer::Unsat) => return Ok(Entailment::Holds),
        Err(_) if open.len() == 1 && !is_nonlinear(&premise) => return Ok(Entailment::Undecided(open)),
        Err(_) => {}
    }
    let mut undecided = Vec::new();
    let is_equation = |formula: &Term| matches!(formula.as_app(), Some((Op::Eq, _)));
    // Each conclusion that has been shown is a premise for the rest, and equations help most.
    let mut known = conjuncts(&premise);
    open.sort_by_key(|&place| !is_equation(&conclusions[place]));
    for place in open {
        if undecided.len() >= MOST_UNDECIDED {
            undecided.push(place);
            continue;
        }
        // Products hinder the proof of a linear conclusion, and inequalities that of a polynomial one.
        let (conclusion, all) = (&conclusions[place], Term::and(known.iter().cloned()));
        let has_products = is_nonlinear(conclusion);
        let fewer = Term::and(
            known.iter().filter(|part| if has_products { is_equation(part) } else { !is_nonlinear(part) }).cloned(),
        );
        let is_shown = fewer != all && attempt(solver, &fewer, conclusion, &[], first_effort)? == Err(Answer::Unsat);
        match if is_shown { Err(Answer::Unsat) } else { attempt(solver, &all, conclusion, vars, effort)? } {
            Ok(values) => return Ok(Entailment::Broken(values)),
            Err(Answer::Unsat) => known.extend([conclusion.clone()]),
            Err(_) => undecided.push(place),
        }
    }
    undecided.sort_unstable();
    Ok(if undecided.is_empty() { Entailment::Holds } else { Entailment::Undecided(undecided) })
}

/// Values of `vars` that meet the premise and break the conclusion, or the solver's reason for having none.
fn attempt(
    solver: &mut Solver,
    premise: &Term,
    conclusion: &Term,
    vars: &[Var],
    effort: Effort,
) -> Result<Result<Vec<Value>, Answer>, Halt> {
    let (failure, start) = (Term::and([premise.clone(), conclusion.not()]), solver.spent().0);
    for case in
        algebra::cases(&failure, vars, solver.declared().clone()).filter(|case| case.formula.as_bool() != Some(false))
    {
        let left = effort.0.saturating_sub(solver.spent().0 - start);
        match if left > 0 { satisfy(solver, &case, Effort(left))? } else { Err(Answer::Unknown) } {
            Err(Answer::Unsat) => {}
            other => return Ok(other),
        }
    }
    Ok(Err(Answer::Unsat))
}

/// The case's outputs in some model of it.
fn satisfy(solver: &mut Solver, case: &algebra::Case, effort: Effort) -> Result<Result<Vec<Value>, Answer>, Halt> {
    solver.scoped(|solver| {
        solver.assert(&case.formula);
        let answer = solver.check(effort)?;
        if answer != Answer::Sat {
            return Ok(Err(answer));
        }
        let vars = Vec::from_iter(Term::free_vars(&case.outputs));
        Ok(solver
            .values(&vars)?
            .and_then(|values| Valuation::new(&vars, values).values(&case.outputs))
            .ok_or(Answer::Unknown))
    })
}

pub(crate) fn proves(
    solver: &mut Solver,
    premises: &[Term],
    conclusions: &[Term],
    effort: Effort,
) -> Result<bool, Halt> {
    Ok(matches!(entails(solver, premises, conclusions, &[], effort)?, Entailment::Holds))
}

/// The places of the conclusions that a counterexample breaks or, if it can't be evaluated, may break.
pub(crate) fn broken(conclusions: &[Term], valuation: &mut Valuation) -> Vec<usize> {
    let truths: Vec<Option<bool>> = conclusions.iter().map(|conclusion| valuation.holds(conclusion)).collect();
    let culprit = [Some(false), None, Some(true)].into_iter().find(|truth| truths.contains(truth));
    (0..truths.len()).filter(|&i| Some(truths[i]) == culprit).collect()
}
