//! Derivations as formulas: the solver fills in which clause each step uses, and its values.

use verif_eval::Valuation;
use verif_ir::horn::{ClauseId, Derivation, Step, System};
use verif_ir::{IBig, ObligationId, Term, Type, Value, Var};
use verif_smt::spacer::Node;
use verif_smt::{Answer, Effort, Halt, Solver};

use crate::engine::{Context, all_equal, renamed};

const COMPLETION_EFFORT: u64 = 3_000_000;
const SHRINKING_EFFORT: u64 = 30_000;

/// A longer derivation is not made smaller by the solver.
const MOST_SHRUNK_STEPS: usize = 100;

/// The sizes within which smaller values are sought, in turn.
const MAGNITUDES: [i64; 4] = [10, 100, 1_000, 1_000_000];

/// Facts that may be derived, each from earlier ones. The solver knows how, while its scope lasts.
#[derive(Default)]
pub(crate) struct Unrolling {
    slots: Vec<Slot>,
}

struct Slot {
    predicate: Option<usize>,
    params: Vec<Term>,
    derived: Var,
    ways: Vec<Way>,
}

/// One clause that may derive a slot.
struct Way {
    clause: ClauseId,
    taken: Var,
    vars: Vec<Var>,
    /// The slots that the body may use.
    premises: Vec<usize>,
}

impl Unrolling {
    /// Adds a fact, or with no predicate a failure, that one of `clauses` derives from some of `premises`.
    /// Returns its slot, unless no clause fits.
    pub fn add(
        &mut self,
        system: &System,
        clauses: &[ClauseId],
        premises: &[usize],
        solver: &mut Solver,
    ) -> Option<usize> {
        let predicate = system.clauses[*clauses.first()?].defines();
        let params: Vec<Term> =
            predicate.iter().flat_map(|&p| &system.predicates[p].params).map(|param| param.fresh().term()).collect();
        let mut ways = Vec::new();
        for &id in clauses {
            let fitting = |predicate| {
                premises.iter().map(|&i| &self.slots[i]).filter(move |slot| slot.predicate == Some(predicate))
            };
            if system.clauses[id].body.iter().any(|atom| fitting(atom.predicate).next().is_none()) {
                continue;
            }
            let (clause, vars) = renamed(&system.clauses[id]);
            let body = clause.body.iter().map(|atom| {
                Term::or(
                    fitting(atom.predicate)
                        .map(|slot| Term::and([slot.derived.term(), all_equal(&atom.args, &slot.params)])),
                )
            });
            let head = clause
                .head
                .atom()
                .map_or_else(|| Term::or(clause.head.terms().cloned()), |atom| all_equal(&params, &atom.args));
            let taken = solver.switch(&Term::and(body.chain([clause.constraint.clone(), head])));
            ways.push(Way { clause: id, taken, vars, premises: premises.to_vec() });
        }
        ways.first()?;
        let derived = solver.switch(&Term::or(ways.iter().map(|way| way.taken.term())));
        self.slots.push(Slot { predicate, params, derived, ways });
        Some(self.slots.len() - 1)
    }

    /// Looks for a derivation of one of the `failures` under the `assumed` switches.
    pub fn solve(
        &self,
        system: &System,
        failures: &[usize],
        assumed: &[Var],
        solver: &mut Solver,
        effort: Effort,
    ) -> Result<Result<Derivation, Answer>, Halt> {
        let fails = solver.switch(&Term::or(failures.iter().map(|&slot| self.slots[slot].derived.term())));
        match solver.check_assuming(&[assumed, &[fails]].concat(), effort)? {
            Answer::Sat => {}
            other => return Ok(Err(other)),
        }
        let vars = self.slots.iter().flat_map(|slot| &slot.ways).flat_map(|way| way.vars.iter().chain([&way.taken]));
        let vars: Vec<Var> = vars.chain(self.slots.iter().map(|slot| &slot.derived)).cloned().collect();
        let model = solver.values(&vars)?.map(|values| Valuation::new(&vars, values));
        Ok(model.and_then(|model| self.read(system, failures, model)).ok_or(Answer::Unknown))
    }

    fn read(&self, system: &System, failures: &[usize], mut model: Valuation) -> Option<Derivation> {
        // For each slot that is derived: its step, with slots as premises, and its arguments.
        let mut facts: Vec<Option<(Step, Vec<Value>)>> = Vec::new();
        for slot in &self.slots {
            let way = slot.ways.iter().find(|way| model.holds(&way.taken) == Some(true));
            let fact = way.and_then(|way| {
                let clause = &system.clauses[way.clause];
                let values: Vec<Value> = way.vars.iter().map(|var| model.value(var)).collect::<Option<_>>()?;
                let mut valuation = Valuation::new(&clause.vars, values.clone());
                let mut premises = Vec::new();
                for atom in &clause.body {
                    let args = valuation.values(&atom.args)?;
                    let fits = |i: &&usize| {
                        self.slots[**i].predicate == Some(atom.predicate)
                            && facts[**i].as_ref().is_some_and(|fact| fact.1 == args)
                    };
                    premises.push(*way.premises.iter().find(fits)?);
                }
                let args = valuation.values(clause.head.atom().map_or(&[], |atom| &atom.args))?;
                Some((Step { clause: way.clause, values, premises }, args))
            });
            facts.push(fact);
        }
        let last = *failures.iter().find(|&&slot| facts[slot].is_some())?;
        derivation(system, last, |slot| &facts[slot].as_ref().expect("a premise that was derived").0)
    }
}

/// The steps that `last` rests on, in order, as a derivation of the goal that it breaks. Premises are earlier steps.
pub(crate) fn derivation<'a>(system: &System, last: usize, step: impl Fn(usize) -> &'a Step) -> Option<Derivation> {
    let mut needed = std::collections::BTreeSet::from([last]);
    let mut order = Vec::new();
    while let Some(next) = needed.pop_last() {
        needed.extend(&step(next).premises);
        order.push(next);
    }
    order.reverse();
    let place = |old: &usize| order.partition_point(|other| other < old);
    let steps = order
        .iter()
        .map(|&i| Step { premises: step(i).premises.iter().map(place).collect(), ..step(i).clone() })
        .collect();
    Some(Derivation { obligation: broken_goal(system, step(last))?, steps })
}

fn broken_goal(system: &System, step: &Step) -> Option<ObligationId> {
    let clause = &system.clauses[step.clause];
    let mut valuation = Valuation::new(&clause.vars, step.values.iter().cloned());
    clause.head.goals().iter().find(|goal| valuation.holds(&goal.fails) == Some(true)).map(|goal| goal.obligation)
}

/// A derivation with the shape of Spacer's proof.
pub(crate) fn complete(nodes: &[Node], context: &mut Context) -> Result<Option<Derivation>, Halt> {
    let (system, effort) = (&context.system, context.effort(COMPLETION_EFFORT));
    let (definitions, queries) = (system.definitions(), Vec::from_iter(crate::graph::queries(system)));
    context.solver.scoped(|solver| {
        let mut unrolling = Unrolling::default();
        let mut hints = Vec::new();
        for node in nodes {
            let clauses = node.predicate.map_or(&queries, |predicate| &definitions[predicate]);
            let Some(slot) = unrolling.add(system, clauses, &node.premises, solver) else { return Ok(None) };
            let known = unrolling.slots[slot]
                .params
                .iter()
                .zip(&node.args)
                .filter_map(|(param, arg)| Some((param, Term::constant(arg.clone()?))));
            hints.extend(known.filter(|(param, arg)| param.ty() == arg.ty()).map(|(param, arg)| param.equals(&arg)));
        }
        let (last, hinted) = ([nodes.len() - 1], solver.switch(&Term::and(hints)));
        match unrolling.solve(system, &last, &[hinted], solver, effort)? {
            Ok(derivation) => Ok(Some(derivation)),
            Err(_) => Ok(unrolling.solve(system, &last, &[], solver, effort)?.ok()),
        }
    })
}

/// The same steps with smaller values, if there are such. Only the values that a step chooses count.
pub(crate) fn shrink(derivation: &Derivation, context: &mut Context) -> Result<Option<Derivation>, Halt> {
    let (mut system, effort) = (context.system.clone(), context.effort(SHRINKING_EFFORT));
    crate::goals::retain(&mut system, |obligation| obligation == derivation.obligation);
    let is_chosen = |clause: ClauseId, i: usize| {
        let clause = &system.clauses[clause];
        *clause.vars[i].ty() == Type::Int && !clause.body.iter().any(|atom| atom.args.contains(&clause.vars[i]))
    };
    let chosen = derivation
        .steps
        .iter()
        .flat_map(|step| step.values.iter().enumerate().filter(|(i, _)| is_chosen(step.clause, *i)));
    let largest = chosen.filter_map(|(_, value)| value.as_int()).map(|n| n.clone().max(-n)).max().unwrap_or_default();
    if derivation.steps.len() > MOST_SHRUNK_STEPS || largest <= IBig::from(MAGNITUDES[0]) {
        return Ok(None);
    }
    context.solver.scoped(|solver| {
        let mut unrolling = Unrolling::default();
        let mut vars = Vec::new();
        for step in &derivation.steps {
            let Some(slot) = unrolling.add(&system, &[step.clause], &step.premises, solver) else { return Ok(None) };
            let own = unrolling.slots[slot].ways[0].vars.iter().enumerate();
            vars.extend(own.filter(|(i, _)| is_chosen(step.clause, *i)).map(|(_, var)| var.term()));
        }
        for bound in MAGNITUDES.into_iter().filter(|&bound| IBig::from(bound) < largest) {
            let within = vars.iter().flat_map(|var| [Term::int(-bound).at_most(var), var.at_most(&Term::int(bound))]);
            let small = solver.switch(&Term::and(within));
            if let Ok(smaller) = unrolling.solve(&system, &[derivation.steps.len() - 1], &[small], solver, effort)? {
                return Ok(Some(smaller));
            }
        }
        Ok(None)
    })
}
