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
    let attempt = |solver: &mut Solver, premise: &Term, places: &[usize]| {
        let failure = Term::and([premise.clone(), Term::and(places.iter().map(|&i| conclusions[i].clone())).not()]);
        let mut result = Entailment::Holds;
        let start = solver.spent().0;
        for case in algebra::cases(&failure, vars, solver.declared().clone())
            .filter(|case| case.formula.as_bool() != Some(false))
        {
            let left = effort.0.saturating_sub(solver.spent().0 - start);
            match if left > 0 { satisfy(solver, &case, Effort(left))? } else { Err(Answer::Unknown) } {
                Ok(values) => return Ok(Entailment::Broken(values)),
                Err(Answer::Unsat) => {}
                Err(_) => {
                    result = Entailment::Undecided(places.to_vec());
                    break;
                }
            }
        }
        Ok::<_, Halt>(result)
    };
    match attempt(solver, &premise, &open)? {
        Entailment::Undecided(_) if open.len() > 1 || is_nonlinear(&premise) => {}
        result => return Ok(result),
    }
    let mut undecided = Vec::new();
    // Products hinder the proof of a linear conclusion, and inequalities that of a polynomial equation.
    let parts = conjuncts(&premise);
    let linear = Term::and(parts.iter().filter(|part| !is_nonlinear(part)).cloned());
    let equations = Term::and(parts.iter().filter(|part| matches!(part.as_app(), Some((Op::Eq, _)))).cloned());
    for place in open {
        if undecided.len() >= MOST_UNDECIDED {
            undecided.push(place);
            continue;
        }
        let fewer = if is_nonlinear(&conclusions[place]) { &equations } else { &linear };
        if *fewer != premise && matches!(attempt(solver, fewer, &[place])?, Entailment::Holds) {
            continue;
        }
        match attempt(solver, &premise, &[place])? {
            Entailment::Holds => {}
            Entailment::Undecided(_) => undecided.push(place),
            broken => return Ok(broken),
        }
    }
    Ok(if undecided.is_empty() { Entailment::Holds } else { Entailment::Undecided(undecided) })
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
