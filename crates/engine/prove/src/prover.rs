//! Puts a procedure's conditions to the solver: all at once, and one by one only where that fails.

use verif_ir::{Map, ProcedureId, Set, Term, Type, Value, Var};
use verif_smt::theory::Query;
use verif_smt::{Answer, Effort, Halt, Solver};

use crate::calculus::{Evaluator, Loops};
use crate::countermodel::Reader;
use crate::{Annotation, Claim, Context, Countermodel, Problem};

/// The work allowed to a first attempt, to a query for the claims that inference makes, and to a last attempt.
const FIRST_EFFORT: Effort = Effort(250_000);
const JOINT_EFFORT: Effort = Effort(1_500_000);
const SINGLE_EFFORT: Effort = Effort(4_000_000);

/// How deep instances go, step by step.
const DEPTHS: [u32; 5] = [1, 2, 3, 4, 6];

/// How many of those steps a query for several claims takes, and one of [`Depth::Shallow`].
const JOINT: usize = 2;
const SHALLOW: usize = 3;

const BATCH: usize = 16;

/// Countermodels are first looked for among sequences of this length.
const SHORT: usize = 3;

#[derive(Clone, Debug)]
pub enum Verdict {
    Proved,
    Allowed(Box<Countermodel>),
    /// The solver ran out of work.
    Undecided,
}

/// How far the instances for one claim go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Shallow,
    Deep,
}

/// What a search for values comes to.
#[derive(Clone, Debug)]
pub enum Finding {
    Impossible,
    /// The solver's suggestion.
    Values(Vec<Value>),
    Unknown,
}

pub struct Prover<'a> {
    pub context: &'a Context<'a>,
    pub solver: &'a mut Solver,
    /// The factor on all work.
    pub budget: f64,
}

impl Prover<'_> {
    /// Proves what it can with one query for all the open claims.
    pub fn prove_together(&mut self, problem: &mut Problem) -> Result<(), Halt> {
        let Suspects { allowed, undecided } = self.jointly(problem, FIRST_EFFORT)?;
        problem.retain(|claim| allowed.contains(&claim) || undecided.contains(&claim));
        Ok(())
    }

    /// The wanted claims within one procedure that a modest effort does not prove.
    pub fn screen(
        &mut self,
        id: ProcedureId,
        annotations: &[Annotation],
        is_wanted: &dyn Fn(Claim) -> bool,
    ) -> Result<Set<Claim>, Halt> {
        let mut problem = Problem::of(Evaluator::new(self.context, id, annotations), Loops::Cut, is_wanted);
        let Suspects { mut allowed, undecided } = self.jointly(&mut problem, JOINT_EFFORT)?;
        for claim in undecided {
            if !self.refutes(&problem.goals[&claim], &mut problem.evaluator, JOINT_EFFORT.times(0.25))? {
                allowed.insert(claim);
            }
        }
        Ok(allowed)
    }

    /// Whether one query proves all the wanted claims within a procedure.
    pub fn confirms(
        &mut self,
        id: ProcedureId,
        annotations: &[Annotation],
        is_wanted: &dyn Fn(Claim) -> bool,
    ) -> Result<bool, Halt> {
        let Problem { mut evaluator, goals, .. } =
            Problem::of(Evaluator::new(self.context, id, annotations), Loops::Cut, is_wanted);
        self.refutes(&Term::or(goals.into_values()), &mut evaluator, JOINT_EFFORT)
    }

    /// Some of the annotations that suffice for the wanted claims within a procedure, if one query proves those.
    pub fn support(
        &mut self,
        id: ProcedureId,
        annotations: &[Annotation],
        is_wanted: &dyn Fn(Claim) -> bool,
    ) -> Result<Option<Vec<usize>>, Halt> {
        let switches = Vec::from_iter(annotations.iter().map(|_| Var::new("switch", Type::Bool)));
        let mut evaluator = Evaluator::new(self.context, id, annotations);
        evaluator.switches.clone_from(&switches);
        let Problem { mut evaluator, goals, .. } = Problem::of(evaluator, Loops::Cut, is_wanted);
        if goals.is_empty() {
            return Ok(Some(Vec::new()));
        }
        Query::scoped(self.solver, &self.context.universe(id), &mut evaluator, |query| {
            query.assume(&switches);
            let answer =
                deepen(query, &Term::or(goals.into_values()), &DEPTHS[..JOINT], JOINT_EFFORT.times(self.budget))?;
            Ok((answer == Answer::Unsat).then(|| query.core().to_vec()))
        })
    }

    /// Whether a modest effort shows that the formula cannot hold.
    fn refutes(&mut self, formula: &Term, evaluator: &mut Evaluator, effort: Effort) -> Result<bool, Halt> {
        let ask = |query: &mut Query| deepen(query, formula, &DEPTHS[..JOINT], effort.times(self.budget));
        Ok(formula.as_bool() == Some(false)
            || Query::scoped(self.solver, &self.context.universe(evaluator.subject), evaluator, ask)? == Answer::Unsat)
    }

    pub(crate) fn refutes_at_once(&mut self, formula: &Term, evaluator: &mut Evaluator) -> Result<bool, Halt> {
        self.refutes(formula, evaluator, FIRST_EFFORT.times(0.3))
    }

    /// Looks for values of the variables that satisfy the formula.
    pub(crate) fn find(&mut self, formula: &Term, vars: &[Var], evaluator: &mut Evaluator) -> Result<Finding, Halt> {
        let effort = FIRST_EFFORT.times(self.budget);
        Query::scoped(self.solver, &self.context.universe(evaluator.subject), evaluator, |query| {
            vars.iter().for_each(|var| query.mention(var));
            if deepen(query, formula, &DEPTHS[..SHALLOW], effort)? == Answer::Unsat
                || query.is_refuted_over_numbers(formula, effort)?
            {
                return Ok(Finding::Impossible);
            }
            if query.check_short(formula, SHORT, effort)? != Answer::Sat && query.check(formula, effort)? != Answer::Sat
            {
                return Ok(Finding::Unknown);
            }
            let mut model = query.model();
            let values: Option<Vec<Value>> = vars.iter().map(|var| model.value(var)).collect::<Result<_, _>>()?;
            Ok(values.map_or(Finding::Unknown, Finding::Values))
        })
    }

    /// Has `is_real` run the countermodels in which no loop is cut, and none makes more than `passes` passes.
    pub fn unroll(
        &mut self,
        id: ProcedureId,
        is_wanted: &dyn Fn(Claim) -> bool,
        passes: usize,
        is_real: &dyn Fn(&Countermodel) -> bool,
    ) -> Result<(), Halt> {
        let mut problem = Problem::of(Evaluator::new(self.context, id, &[]), Loops::Unrolled(passes), is_wanted);
        for claim in self.jointly(&mut problem, JOINT_EFFORT)?.allowed {
            self.prove_alone(&mut problem, claim, Depth::Shallow, is_real)?;
        }
        Ok(())
    }

    /// Whether it can be proved that no input meets the procedure's types and precondition.
    pub fn is_never_entered(&mut self, id: ProcedureId) -> Result<bool, Halt> {
        let Problem { mut evaluator, conditions, .. } = Problem::new(self.context, id, &|_| false);
        self.refutes(&conditions.entered, &mut evaluator, JOINT_EFFORT)
    }

    /// Where one query for all goals is too much, they are taken in batches.
    fn jointly(&mut self, problem: &mut Problem, effort: Effort) -> Result<Suspects, Halt> {
        let mut suspects = self.batch(problem.goals.clone(), &mut problem.evaluator, effort)?;
        if suspects.undecided.len() > 2 * BATCH {
            for claims in std::mem::take(&mut suspects.undecided).chunks(BATCH) {
                let goals = claims.iter().map(|claim| (*claim, problem.goals[claim].clone())).collect();
                let Suspects { allowed, undecided } = self.batch(goals, &mut problem.evaluator, effort)?;
                suspects.allowed.extend(allowed);
                suspects.undecided.extend(undecided);
            }
        }
        Ok(suspects)
    }

    fn batch(
        &mut self,
        mut open: Map<Claim, Term>,
        evaluator: &mut Evaluator,
        effort: Effort,
    ) -> Result<Suspects, Halt> {
        let (effort, mut allowed) = (effort.times(self.budget), Set::default());
        Query::scoped(self.solver, &self.context.universe(evaluator.subject), evaluator, |query| {
            if !open.is_empty() {
                let any = Term::or(open.values().cloned());
                open.values().for_each(|goal| query.mention(goal));
                let mut answer = deepen(query, &any, &DEPTHS[..JOINT], effort)?;
                while answer == Answer::Sat {
                    let goals = Vec::from_iter(open.values().cloned());
                    let Some(truths) = query.model().truths(&goals)?.filter(|truths| truths.contains(&true)) else {
                        break;
                    };
                    allowed.extend(open.keys().zip(truths).filter(|(_, is_true)| *is_true).map(|(claim, _)| *claim));
                    open.retain(|claim, _| !allowed.contains(claim));
                    answer = query.check(&Term::or(open.values().cloned()), effort)?;
                }
                log::debug!("{} claims together: {answer:?}, but for {allowed:?}", open.len());
                open.retain(|_, _| answer != Answer::Unsat);
            }
            Ok(Suspects { allowed, undecided: open.into_keys().collect() })
        })
    }

    /// Works on one open claim. `is_real` is given each countermodel to run, and ends the work if the claim fails then.
    pub fn prove_alone(
        &mut self,
        problem: &mut Problem,
        claim: Claim,
        depth: Depth,
        is_real: &dyn Fn(&Countermodel) -> bool,
    ) -> Result<Verdict, Halt> {
        let (id, goal, effort) =
            (problem.evaluator.subject, problem.goals[&claim].clone(), SINGLE_EFFORT.times(self.budget));
        let (depths, effort) = match depth {
            Depth::Shallow => (&DEPTHS[..SHALLOW], FIRST_EFFORT.times(self.budget)),
            Depth::Deep => (&DEPTHS[..], effort),
        };
        let verdict = Query::scoped(self.solver, &self.context.universe(id), &mut problem.evaluator, |query| {
            let reader = Reader::new(self.context.program, id, &problem.conditions.abstractions, &goal, query);
            let mut answer = deepen(query, &goal, &depths[..JOINT], effort)?;
            if answer == Answer::Sat && depth == Depth::Shallow {
                let first = reader.read(query)?;
                if is_real(&first) {
                    return Ok(Verdict::Allowed(Box::new(first)));
                }
            }
            if answer == Answer::Sat {
                answer = deepen(query, &goal, &depths[JOINT..], effort)?;
            }
            log::debug!("{claim:?} alone: {answer:?}");
            if answer == Answer::Unsat || query.is_refuted_over_numbers(&goal, effort.times(0.25))? {
                return Ok(Verdict::Proved);
            }
            let effort = if depth == Depth::Deep { effort.times(0.25) } else { effort };
            // Short sequences also make an easier problem, so they are tried where the solver gave up.
            let is_allowed = query.check_short(&goal, SHORT, effort)? == Answer::Sat
                || (answer == Answer::Sat && query.check(&goal, effort)? == Answer::Sat);
            let Some(countermodel) = is_allowed.then(|| reader.read(query)).transpose()? else {
                return Ok(Verdict::Undecided);
            };
            is_real(&countermodel);
            Ok::<_, Halt>(Verdict::Allowed(Box::new(countermodel)))
        })?;
        problem.retain(|other| other != claim || !matches!(verdict, Verdict::Proved));
        Ok(verdict)
    }
}

/// The claims that a query for all of them has not proved.
struct Suspects {
    allowed: Set<Claim>,
    undecided: Vec<Claim>,
}

/// Asks again with more instances for as long as there is a model.
fn deepen(query: &mut Query, goal: &Term, depths: &[u32], effort: Effort) -> Result<Answer, Halt> {
    query.add(goal);
    let (mut last, end) = (None, query.spent().0.saturating_add(effort.0));
    for &depth in depths {
        let left = if query.is_rationed() { Effort(end.saturating_sub(query.spent().0)) } else { effort };
        if last.is_some() && left == Effort(0) {
            return Ok(Answer::Unknown);
        }
        if query.deepen(depth)? || last.is_none() {
            let answer = query.check(goal, left)?;
            last = Some(answer);
            if answer != Answer::Sat {
                break;
            }
        }
    }
    Ok(last.expect("a depth"))
}
