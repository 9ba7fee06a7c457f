//! The one question that the engines ask of the solver: which of these conclusions follow?

use verif_eval::Valuation;
use verif_ir::{Set, Term, Value, Var};
use verif_smt::{Answer, Effort, Halt, Solver};

use crate::algebra;

pub(crate) enum Entailment {
    Holds,
    /// Values that meet the premises and break a conclusion.
    Broken(Vec<Value>),
    /// The places of conclusions that were neither shown nor broken.
    Undecided(Vec<usize>),
}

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
    let open: Vec<usize> =
        (0..conclusions.len()).filter(|&i| !conclusions[i].conjuncts().iter().all(|c| given.contains(c))).collect();
    let premise = Term::and(premises.iter().cloned());
    if open.is_empty() || premise.as_bool() == Some(false) {
        return Ok(Entailment::Holds);
    }
    let attempt = |solver: &mut Solver, places: &[usize]| {
        let failure = Term::and([premise.clone(), Term::and(places.iter().map(|&i| conclusions[i].clone())).not()]);
        let mut result = Entailment::Holds;
        let start = solver.spent().0;
        for case in algebra::cases(&failure, vars).filter(|case| case.formula.as_bool() != Some(false)) {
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
    match attempt(solver, &open)? {
        Entailment::Undecided(_) if open.len() > 1 => {}
        result => return Ok(result),
    }
    let mut undecided = Vec::new();
    for place in open {
        match if undecided.len() < MOST_UNDECIDED {
            attempt(solver, &[place])?
        } else {
            Entailment::Undecided(Vec::new())
        } {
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
