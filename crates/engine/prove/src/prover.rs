//! Puts a procedure's conditions to the solver: all at once, and one by one only where that fails.

use std::cell::OnceCell;

use verif_ir::{CallGraph, Map, Op, ProcedureId, Program, Set, Term, Type, Value, Var};
use verif_smt::theory::{Query, Universe};
use verif_smt::{Answer, Effort, Halt, Solver};

use crate::calculus::{Conditions, Evaluator, Loops, conditions};
use crate::countermodel::Reader;
use crate::definitions::Definitions;
use crate::obvious::Tableau;
use crate::{Annotation, Claim, Countermodel};

const JOINT_EFFORT: Effort = Effort(1_500_000);
const SINGLE_EFFORT: Effort = Effort(4_000_000);

/// How deep instances go, step by step. Only a claim that is taken alone gets the further steps.
const FIRST_DEPTHS: [u32; 2] = [1, 2];
const FURTHER_DEPTHS: [u32; 3] = [3, 4, 6];

/// How many of the procedures that one reaches have their records told apart in its proofs.
const MOST_PROCEDURES: usize = 300;

const BATCH: usize = 16;

/// Countermodels are first looked for among sequences of this length.
const SHORT: usize = 3;

/// What all proofs about one program share.
pub struct Context<'a> {
    pub program: &'a Program,
    pub graph: CallGraph,
    pub(crate) definitions: Definitions<'a>,
    /// For each procedure, that of its own text.
    universes: Vec<OnceCell<Universe>>,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program) -> Self {
        let graph = CallGraph::new(program);
        let universes = vec![OnceCell::new(); program.procedures.len()];
        Context { program, definitions: Definitions::new(program, &graph), graph, universes }
    }

    /// The boxes that a proof within the procedure can tell apart.
    fn universe(&self, id: ProcedureId) -> Universe {
        let mut whole = Universe::default();
        for id in self.graph.around([id], MOST_PROCEDURES) {
            whole.extend(self.universes[id.0].get_or_init(|| Universe::of(self.program, id)));
        }
        whole
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Simplification,
    Solver,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Proved,
    Allowed(Box<Countermodel>),
    /// The solver ran out of work.
    Undecided,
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
        Problem::of(Evaluator::new(context, id, annotations), id, loops, is_wanted)
    }

    fn of(mut evaluator: Evaluator<'a>, id: ProcedureId, loops: Loops, is_wanted: &dyn Fn(Claim) -> bool) -> Self {
        let conditions = conditions(&mut evaluator, id, loops);
        let mut tableau = Tableau::default();
        let goals = conditions.goals.iter().filter(|(claim, _)| is_wanted(**claim)).map(|(claim, ways)| {
            let ways = Vec::from_iter(ways.iter().filter(|way| !tableau.refutes(way, &mut evaluator)).cloned());
            (*claim, Term::or(ways))
        });
        let goals = goals.filter(|(_, goal)| goal.as_bool() != Some(false)).collect();
        Problem { id, evaluator, conditions, goals }
    }
}

impl Context<'_> {
    /// For a lambda that is one term with no contract, the procedures that make it. Its obligations are also claims of
    /// theirs, and are proved once they are within all of them.
    pub fn makers(&self, id: ProcedureId) -> Option<Vec<ProcedureId>> {
        let (interface, contract) = (&self.program[id].interface, &self.program[id].interface.contract);
        self.program[id]
            .definition()
            .filter(|_| interface.is_hidden && contract.requires.is_empty() && contract.ensures.is_empty())?;
        let makers = Vec::from_iter(self.program.ids().filter(|&other| self.graph.callees(other).contains(&id)));
        let is_call = |term: &Term| matches!(term.as_app(), Some((Op::Call(call), _)) if call.procedure == id);
        let is_called = makers.iter().flat_map(|&maker| self.program[maker].terms()).any(|term| term.any(is_call));
        (!is_called && !makers.is_empty() && !self.graph.is_recursive(id)).then_some(makers)
    }

    /// The claims that simplification alone does not prove. No solver is needed.
    pub fn unobvious(&self, id: ProcedureId) -> Set<Claim> {
        Problem::new(self, id, &[], Loops::Cut, &|_| true).goals.into_keys().collect()
    }
}

impl Prover<'_> {
    /// Proves what it can of `claims` within one procedure, with one query for all of them.
    pub fn prove_together(&mut self, id: ProcedureId, claims: &Set<Claim>) -> Result<Vec<(Claim, Method)>, Halt> {
        let mut problem = Problem::new(self.context, id, &[], Loops::Cut, &|claim| claims.contains(&claim));
        let Suspects { allowed, undecided } = self.jointly(&mut problem)?;
        let proved = claims.iter().filter(|claim| !allowed.contains(*claim) && !undecided.contains(claim));
        let method = |claim| if problem.goals.contains_key(claim) { Method::Solver } else { Method::Simplification };
        Ok(proved.map(|claim| (*claim, method(claim))).collect())
    }

    /// Works hard on one claim. `is_real` is given each countermodel to run, and ends the work if the claim fails then.
    pub fn prove_alone(
        &mut self,
        id: ProcedureId,
        claim: Claim,
        is_real: &dyn Fn(&Countermodel) -> bool,
    ) -> Result<Verdict, Halt> {
        let mut problem = Problem::new(self.context, id, &[], Loops::Cut, &|other| other == claim);
        if problem.goals.is_empty() {
            Ok(Verdict::Proved)
        } else {
            self.singly(&mut problem, claim, &FURTHER_DEPTHS, is_real)
        }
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
        let Problem { mut evaluator, goals, .. } = Problem::of(evaluator, id, Loops::Cut, is_wanted);
        if goals.is_empty() {
            return Ok(Some(Vec::new()));
        }
        Query::scoped(self.solver, &self.context.universe(id), &mut evaluator, |query| {
            query.assume(&switches);
            let answer = deepen(query, &Term::or(goals.into_values()), &FIRST_DEPTHS, JOINT_EFFORT.times(self.budget))?;
            Ok((answer == Answer::Unsat).then(|| query.core().to_vec()))
        })
    }

    /// Whether a modest effort shows that the formula cannot hold.
    fn refutes(&mut self, formula: &Term, evaluator: &mut Evaluator, effort: Effort) -> Result<bool, Halt> {
        let ask = |query: &mut Query| deepen(query, formula, &FIRST_DEPTHS, effort.times(self.budget));
        Ok(formula.as_bool() == Some(false)
            || Query::scoped(self.solver, &self.context.universe(evaluator.subject), evaluator, ask)? == Answer::Unsat)
    }

    pub(crate) fn refutes_at_once(&mut self, formula: &Term, evaluator: &mut Evaluator) -> Result<bool, Halt> {
        self.refutes(formula, evaluator, JOINT_EFFORT.times(0.1))
    }

    /// Looks for values of the variables that satisfy the formula.
    pub(crate) fn find(&mut self, formula: &Term, vars: &[Var], evaluator: &mut Evaluator) -> Result<Finding, Halt> {
        let effort = JOINT_EFFORT.times(self.budget);
        Query::scoped(self.solver, &self.context.universe(evaluator.subject), evaluator, |query| {
            vars.iter().for_each(|var| query.mention(var));
            if deepen(query, formula, &[&FIRST_DEPTHS[..], &FURTHER_DEPTHS[..2]].concat(), effort)? == Answer::Unsat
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
        claims: &Set<Claim>,
        passes: usize,
        is_real: &dyn Fn(&Countermodel) -> bool,
    ) -> Result<(), Halt> {
        let mut problem =
            Problem::new(self.context, id, &[], Loops::Unrolled(passes), &|claim| claims.contains(&claim));
        for claim in self.jointly(&mut problem)?.allowed {
            self.singly(&mut problem, claim, &[], is_real)?;
        }
        Ok(())
    }

    /// Whether it can be proved that no input meets the procedure's types and precondition.
    pub fn is_never_entered(&mut self, id: ProcedureId) -> Result<bool, Halt> {
        let Problem { mut evaluator, conditions, .. } = Problem::new(self.context, id, &[], Loops::Cut, &|_| false);
        self.refutes(&conditions.entered, &mut evaluator, JOINT_EFFORT)
    }

    /// Where one query for all goals is too much, they are taken in batches.
    fn jointly(&mut self, problem: &mut Problem) -> Result<Suspects, Halt> {
        let mut suspects = self.batch(problem.goals.clone(), &mut problem.evaluator)?;
        if suspects.undecided.len() > 2 * BATCH {
            for claims in std::mem::take(&mut suspects.undecided).chunks(BATCH) {
                let goals = claims.iter().map(|claim| (*claim, problem.goals[claim].clone())).collect();
                let Suspects { allowed, undecided } = self.batch(goals, &mut problem.evaluator)?;
                suspects.allowed.extend(allowed);
                suspects.undecided.extend(undecided);
            }
        }
        Ok(suspects)
    }

    fn batch(&mut self, mut open: Map<Claim, Term>, evaluator: &mut Evaluator) -> Result<Suspects, Halt> {
        let (effort, mut allowed) = (JOINT_EFFORT.times(self.budget), Set::default());
        Query::scoped(self.solver, &self.context.universe(evaluator.subject), evaluator, |query| {
            if !open.is_empty() {
                let any = Term::or(open.values().cloned());
                open.values().for_each(|goal| query.mention(goal));
                let mut answer = deepen(query, &any, &FIRST_DEPTHS, effort)?;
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

    fn singly(
        &mut self,
        problem: &mut Problem,
        claim: Claim,
        further_depths: &[u32],
        is_real: &dyn Fn(&Countermodel) -> bool,
    ) -> Result<Verdict, Halt> {
        let (goal, effort) = (problem.goals[&claim].clone(), SINGLE_EFFORT.times(self.budget));
        Query::scoped(self.solver, &self.context.universe(problem.id), &mut problem.evaluator, |query| {
            let reader = Reader::new(self.context.program, problem.id, &problem.conditions.abstractions, &goal, query);
            let mut answer = deepen(query, &goal, &FIRST_DEPTHS, effort)?;
            if answer == Answer::Sat {
                let first = reader.read(query)?;
                if is_real(&first) {
                    return Ok(Verdict::Allowed(Box::new(first)));
                }
                if !further_depths.is_empty() {
                    answer = deepen(query, &goal, further_depths, effort)?;
                }
            }
            log::debug!("{claim:?} alone: {answer:?}");
            if answer == Answer::Unsat || query.is_refuted_over_numbers(&goal, effort.times(0.25))? {
                return Ok(Verdict::Proved);
            }
            // Short sequences also make an easier problem, so they are tried where the solver gave up.
            let is_allowed = query.check_short(&goal, SHORT, effort)? == Answer::Sat
                || (answer == Answer::Sat && query.check(&goal, effort)? == Answer::Sat);
            let Some(countermodel) = is_allowed.then(|| reader.read(query)).transpose()? else {
                return Ok(Verdict::Undecided);
            };
            is_real(&countermodel);
            Ok(Verdict::Allowed(Box::new(countermodel)))
        })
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
    let mut last = None;
    for &depth in depths {
        if query.deepen(depth)? || last.is_none() {
            let answer = query.check(goal, effort)?;
            last = Some(answer);
            if answer != Answer::Sat {
                break;
            }
        }
    }
    Ok(last.expect("a depth"))
}
