//! Puts a procedure's conditions to the solver: all at once, and one by one only where that fails.

use verif_ir::{CallGraph, Map, ProcedureId, Program, Set, Term};
use verif_smt::theory::{Query, Universe};
use verif_smt::{Answer, Effort, Halt, Solver};

use crate::calculus::{Conditions, Evaluator, Loops, conditions};
use crate::countermodel::Reader;
use crate::{Annotation, Claim, Countermodel, obvious};

const JOINT_EFFORT: Effort = Effort(1_500_000);
const SINGLE_EFFORT: Effort = Effort(4_000_000);

/// How deep instances go for all goals together, and then, step by step, for one.
const JOINT_DEPTHS: [u32; 2] = [1, 2];
const SINGLE_DEPTHS: [u32; 5] = [1, 2, 3, 4, 6];

/// Countermodels are first looked for among sequences of this length.
const SHORT: usize = 3;

/// What all proofs about one program share.
pub struct Context<'a> {
    pub program: &'a Program,
    pub graph: CallGraph,
    universe: Universe,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program) -> Self {
        Context { program, graph: CallGraph::new(program), universe: Universe::of(program) }
    }
}

#[derive(Clone, Debug)]
pub enum Verdict {
    /// Simplification alone proves it.
    Obvious,
    Proved,
    Allowed(Box<Countermodel>),
    /// The solver ran out of work.
    Undecided,
}

impl Verdict {
    pub fn is_proved(&self) -> bool {
        matches!(self, Verdict::Obvious | Verdict::Proved)
    }
}

pub struct Prover<'a> {
    pub context: &'a Context<'a>,
    pub solver: &'a mut Solver,
    /// The factor on all work.
    pub budget: f64,
}

/// The claims of one procedure, with the conditions under which they fail.
struct Problem<'a> {
    id: ProcedureId,
    evaluator: Evaluator<'a>,
    conditions: Conditions,
    /// Those that are not obvious.
    goals: Map<Claim, Term>,
}

impl<'a> Problem<'a> {
    fn new(
        context: &'a Context,
        id: ProcedureId,
        annotations: &'a [Annotation],
        loops: Loops,
        is_wanted: &dyn Fn(Claim) -> bool,
    ) -> Self {
        let mut evaluator = Evaluator::new(context, annotations);
        let conditions = conditions(&mut evaluator, id, loops);
        let goals = conditions.goals.iter().filter(|(claim, _)| is_wanted(**claim)).map(|(claim, ways)| {
            let ways = Vec::from_iter(ways.iter().filter(|way| !obvious::is_unsatisfiable(way)).cloned());
            (*claim, Term::or(ways))
        });
        let goals = goals.filter(|(_, goal)| goal.as_bool() != Some(false)).collect();
        Problem { id, evaluator, conditions, goals }
    }
}

impl Context<'_> {
    /// The claims that simplification alone does not prove. No solver is needed.
    pub fn unobvious(&self, id: ProcedureId) -> Set<Claim> {
        Problem::new(self, id, &[], Loops::Cut, &|_| true).goals.into_keys().collect()
    }
}

impl Prover<'_> {
    /// Decides `claims` within one procedure, and tells `decided` of each as soon as it is.
    pub fn prove(
        &mut self,
        id: ProcedureId,
        annotations: &[Annotation],
        claims: &Set<Claim>,
        decided: &mut dyn FnMut(Claim, Verdict),
    ) -> Result<(), Halt> {
        let mut problem = Problem::new(self.context, id, annotations, Loops::Cut, &|claim| claims.contains(&claim));
        let obvious = claims.iter().filter(|claim| !problem.goals.contains_key(*claim));
        obvious.for_each(|claim| decided(*claim, Verdict::Obvious));
        let suspects = if problem.goals.len() > 1 { self.jointly(&mut problem)? } else { Suspects::all(&problem) };
        let suspects = Vec::from_iter(suspects.allowed.into_iter().chain(suspects.undecided));
        problem
            .goals
            .keys()
            .filter(|claim| !suspects.contains(claim))
            .for_each(|claim| decided(*claim, Verdict::Proved));
        for claim in suspects {
            decided(claim, self.singly(&mut problem, claim)?);
        }
        Ok(())
    }

    /// The wanted claims within one procedure that a modest effort does not prove.
    pub fn screen(
        &mut self,
        id: ProcedureId,
        annotations: &[Annotation],
        is_wanted: &dyn Fn(Claim) -> bool,
    ) -> Result<Set<Claim>, Halt> {
        let mut problem = Problem::new(self.context, id, annotations, Loops::Cut, is_wanted);
        let Suspects { mut allowed, undecided } = self.jointly(&mut problem)?;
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
        let Problem { mut evaluator, goals, .. } = Problem::new(self.context, id, annotations, Loops::Cut, is_wanted);
        self.refutes(&Term::or(goals.into_values()), &mut evaluator, JOINT_EFFORT)
    }

    /// Whether a modest effort shows that the formula cannot hold.
    fn refutes(&mut self, formula: &Term, evaluator: &mut Evaluator, effort: Effort) -> Result<bool, Halt> {
        let ask = |query: &mut Query| deepen(query, formula, &JOINT_DEPTHS, effort.times(self.budget));
        Ok(formula.as_bool() == Some(false)
            || Query::scoped(self.solver, &self.context.universe, evaluator, ask)?.0 == Answer::Unsat)
    }

    /// Countermodels in which no loop is cut and none makes more than `passes` passes.
    pub fn unroll(&mut self, id: ProcedureId, claims: &Set<Claim>, passes: usize) -> Result<Vec<Countermodel>, Halt> {
        let mut problem =
            Problem::new(self.context, id, &[], Loops::Unrolled(passes), &|claim| claims.contains(&claim));
        let mut countermodels = Vec::new();
        for claim in self.jointly(&mut problem)?.allowed {
            if let Verdict::Allowed(countermodel) = self.singly(&mut problem, claim)? {
                countermodels.push(*countermodel);
            }
        }
        Ok(countermodels)
    }

    /// Whether it can be proved that no input meets the procedure's types and precondition.
    pub fn is_never_entered(&mut self, id: ProcedureId) -> Result<bool, Halt> {
        let Problem { mut evaluator, conditions, .. } = Problem::new(self.context, id, &[], Loops::Cut, &|_| false);
        self.refutes(&conditions.entered, &mut evaluator, JOINT_EFFORT)
    }

    fn jointly(&mut self, problem: &mut Problem) -> Result<Suspects, Halt> {
        let effort = JOINT_EFFORT.times(self.budget);
        let (mut open, mut allowed) = (problem.goals.clone(), Set::default());
        Query::scoped(self.solver, &self.context.universe, &mut problem.evaluator, |query| {
            if !open.is_empty() {
                let any = Term::or(open.values().cloned());
                open.values().for_each(|goal| query.mention(goal));
                let mut answer = deepen(query, &any, &JOINT_DEPTHS, effort)?.0;
                while answer == Answer::Sat {
                    let goals = Vec::from_iter(open.values().cloned());
                    let Some(truths) = query.model().truths(&goals)?.filter(|truths| truths.contains(&true)) else {
                        break;
                    };
                    allowed.extend(open.keys().zip(truths).filter(|(_, is_true)| *is_true).map(|(claim, _)| *claim));
                    open.retain(|claim, _| !allowed.contains(claim));
                    answer = query.check(&Term::or(open.values().cloned()), effort)?;
                }
                open.retain(|_, _| answer != Answer::Unsat);
            }
            Ok(Suspects { allowed, undecided: open.into_keys().collect() })
        })
    }

    fn singly(&mut self, problem: &mut Problem, claim: Claim) -> Result<Verdict, Halt> {
        let (goal, effort) = (problem.goals[&claim].clone(), SINGLE_EFFORT.times(self.budget));
        Query::scoped(self.solver, &self.context.universe, &mut problem.evaluator, |query| {
            let reader = Reader::new(self.context.program, problem.id, &problem.conditions.abstractions, &goal, query);
            let (answer, depth) = deepen(query, &goal, &SINGLE_DEPTHS, effort)?;
            if answer == Answer::Unsat {
                return Ok(Verdict::Proved);
            }
            // Short sequences also make an easier problem, so they are tried where the solver gave up.
            let is_allowed = query.check_short(&goal, SHORT, depth, effort)? == Answer::Sat
                || (answer == Answer::Sat && query.check(&goal, effort)? == Answer::Sat);
            Ok(if is_allowed { Verdict::Allowed(Box::new(reader.read(query)?)) } else { Verdict::Undecided })
        })
    }
}

/// The claims that a query for all of them has not proved.
struct Suspects {
    allowed: Set<Claim>,
    undecided: Vec<Claim>,
}

impl Suspects {
    fn all(problem: &Problem) -> Self {
        Suspects { allowed: Set::default(), undecided: problem.goals.keys().copied().collect() }
    }
}

/// Asks again with more instances for as long as there is a model. Gives the last answer, and its depth.
fn deepen(query: &mut Query, goal: &Term, depths: &[u32], effort: Effort) -> Result<(Answer, u32), Halt> {
    query.add(goal);
    let mut last = None;
    for &depth in depths {
        if query.deepen(depth)? || last.is_none() {
            let answer = query.check(goal, effort)?;
            last = Some((answer, depth));
            if answer != Answer::Sat {
                break;
            }
        }
    }
    Ok(last.expect("a depth"))
}
