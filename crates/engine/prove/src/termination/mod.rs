//! Shows that recursions and loops end, with no written measure.
//!
//! It looks for one measure for each procedure of a cycle, so that no call lets it rise. The calls at which it falls
//! can then be made only finitely often. They are taken out, and the cycles that remain get measures of their own, which
//! makes the whole lexicographic (after Alias, Darte, Feautrier and Gonnord, 2010).

mod height;
mod measures;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;
use verif_ir::{LoopId, Map, ObligationId, ProcedureId, Recursion, Set, Term, Termination, Var};
use verif_smt::Halt;

use crate::calculus::{Evaluator, Loops, Step, Target, conditions};
use crate::refuter::Refuter;
use crate::{Claim, Context, Prover};
pub use measures::size;
use measures::{Measure, difference, measures};

/// For each step of a group, how many comparisons may take a proof, and how many may be made at all.
const PROOFS_PER_STEP: usize = 10;
const COMPARISONS_PER_STEP: usize = 2_000;

/// The best comes first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Falls,
    Stays,
    MayRise,
}

struct Node {
    parameters: Vec<Var>,
    measures: Vec<Measure>,
    /// The place of the evaluator that knows the symbols in its steps.
    evaluator: usize,
}

struct Edge {
    from: usize,
    to: usize,
    condition: Term,
    step: Step,
}

struct Search<'s, 'p, 'a> {
    refuter: &'s mut Refuter<'p, 'a>,
    evaluators: Vec<Evaluator<'a>>,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    changes: FxHashMap<(usize, usize, usize), Change>,
    proofs: usize,
    comparisons: usize,
}

/// A proof that a call comes nearer to an end.
pub struct Descent {
    pub obligation: ObligationId,
    /// The calls of its cycle at which the same measure is not known to fall.
    pub rests_on: Vec<ObligationId>,
}

/// Those of the obligations that a measure proves. With no prover, no solver is needed.
///
/// Where a cycle may not end, `apportions` has the calls proved at which one measure falls, as a written one would.
/// That must be asked only once for a program, since two measures could each answer for a part of the cycle.
pub fn terminating<'a>(
    context: &'a Context<'a>,
    prover: Option<&mut Prover<'a>>,
    wanted: &[Termination],
    apportions: bool,
) -> Result<Vec<Descent>, Halt> {
    let (mut refuter, mut failed) = (Refuter::new(prover), Set::default());
    let mut groups: Map<usize, Vec<(ObligationId, ProcedureId, ProcedureId)>> = Map::default();
    for &Termination { obligation, site } in wanted {
        match site {
            Recursion::Loop(id, inner) => {
                let cycles = Search::of_loop(context, id, inner, &mut refuter).unbounded()?;
                failed.extend((!cycles.is_empty()).then_some(obligation));
            }
            Recursion::Call { caller, callee } => {
                groups.entry(context.graph.group(caller)).or_default().push((obligation, caller, callee));
            }
        }
    }
    let mut rests_on: Map<ObligationId, Vec<ObligationId>> =
        wanted.iter().map(|claim| (claim.obligation, Vec::new())).collect();
    for (index, claims) in groups {
        let group = &context.graph.groups()[index];
        let mut search = Search::of_group(context, group, &mut refuter);
        let ends = Vec::from_iter(search.edges.iter().map(|edge| (group[edge.from], group[edge.to])));
        let answering = |edge: &usize| {
            let (from, to) = ends[*edge];
            // A callee may also be reached through one that chooses it.
            let leads_to = |callee| {
                to == callee
                    || context.program[to].interface.is_hidden
                    || !context.graph.callees(from).contains(&callee)
            };
            Vec::from_iter(claims.iter().filter(|claim| claim.1 == from && leads_to(claim.2)).map(|claim| claim.0))
        };
        for cycle in search.unbounded()? {
            let rest = if apportions { search.least_unexplained(&cycle)? } else { cycle.clone() };
            let rest = if rest.iter().any(|edge| answering(edge).is_empty()) { &cycle } else { &rest };
            let open = Set::from_iter(rest.iter().flat_map(answering));
            cycle.iter().flat_map(answering).for_each(|obligation| rests_on[&obligation].extend(&open));
            failed.extend(open);
        }
    }
    let proved = rests_on.into_iter().filter(|(obligation, _)| !failed.contains(obligation));
    Ok(proved
        .map(|(obligation, rests_on)| Descent { obligation, rests_on: Vec::from_iter(Set::from_iter(rests_on)) })
        .collect())
}

/// The steps that a procedure can take, each with the condition under which it does.
fn steps(evaluator: &mut Evaluator, id: ProcedureId) -> Vec<(Step, Term)> {
    let goals = conditions(evaluator, id, Loops::Cut).goals;
    let met = std::mem::take(&mut evaluator.steps).met;
    let ways = |(index, step): (usize, Step)| {
        Vec::from_iter(goals.get(&Claim::Descent(index)).into_iter().flatten().map(|way| (step.clone(), way.clone())))
    };
    met.into_iter().enumerate().flat_map(ways).collect()
}

fn texts<'t>(steps: impl IntoIterator<Item = &'t (Step, Term)>) -> Vec<Term> {
    steps.into_iter().flat_map(|(step, condition)| [condition].into_iter().chain(&step.values)).cloned().collect()
}

impl<'s, 'p, 'a> Search<'s, 'p, 'a> {
    fn new(refuter: &'s mut Refuter<'p, 'a>) -> Self {
        let (evaluators, nodes, edges, changes, proofs, comparisons) = Default::default();
        Search { refuter, evaluators, nodes, edges, changes, proofs, comparisons }
    }

    fn of_group(context: &'a Context<'a>, group: &[ProcedureId], refuter: &'s mut Refuter<'p, 'a>) -> Self {
        let (mut search, members) = (Search::new(refuter), Set::from_iter(group.iter().copied()));
        for (from, &id) in group.iter().enumerate() {
            let (procedure, mut evaluator) = (&context.program[id], Evaluator::new(context, id, &[]));
            evaluator.steps.group.clone_from(&members);
            let steps = steps(&mut evaluator, id);
            let globals = context.program.globals.iter().filter(|_| procedure.is_effectful()).map(|global| &global.var);
            let parameters = Vec::from_iter(procedure.inputs.iter().chain(globals).cloned());
            search.nodes.push(Node {
                measures: measures(&parameters, &texts(&steps), |_| false),
                parameters,
                evaluator: from,
            });
            search.evaluators.push(evaluator);
            for (step, condition) in steps {
                if let Target::Procedure(callee) = step.target {
                    let to = members.get_index_of(&callee).expect("a step stays in its group");
                    search.edges.push(Edge { from, to, condition, step });
                }
            }
        }
        search
    }

    /// Each copy of the loop is a node.
    fn of_loop(context: &'a Context<'a>, id: ProcedureId, inner: LoopId, refuter: &'s mut Refuter<'p, 'a>) -> Self {
        let (mut search, mut evaluator) = (Search::new(refuter), Evaluator::new(context, id, &[]));
        evaluator.steps.cycle = Some(inner);
        for (node, pass) in steps(&mut evaluator, id).into_iter().enumerate() {
            let Target::Loop { at_top, fixed } = &pass.0.target else { unreachable!("only the loop is watched") };
            let measures = measures(at_top, &texts([&pass]), |var| fixed.contains(var));
            search.nodes.push(Node { parameters: at_top.clone(), measures, evaluator: 0 });
            search.edges.push(Edge { from: node, to: node, condition: pass.1, step: pass.0 });
        }
        search.evaluators.push(evaluator);
        search
    }

    /// The edges that may be taken infinitely often, by cycle.
    fn unbounded(&mut self) -> Result<Vec<Vec<usize>>, Halt> {
        (self.proofs, self.comparisons) = (PROOFS_PER_STEP * self.edges.len(), COMPARISONS_PER_STEP * self.edges.len());
        let (mut pending, mut stuck) = (vec![Vec::from_iter(0..self.edges.len())], Vec::new());
        while let Some(edges) = pending.pop() {
            let ends = Vec::from_iter(edges.iter().map(|&edge| (self.edges[edge].from, self.edges[edge].to)));
            for cycle in tarjan_scc(&DiGraphMap::<usize, ()>::from_edges(&ends)) {
                let is_inside =
                    |(_, (from, to)): &(&usize, &(usize, usize))| cycle.contains(from) && cycle.contains(to);
                let (inside, ends): (Vec<usize>, Vec<_>) =
                    edges.iter().zip(&ends).filter(is_inside).map(|(e, p)| (*e, *p)).unzip();
                if !inside.is_empty() {
                    match self.assign(&connected(&ends), &inside, &mut Map::default())? {
                        Some(rest) => pending.push(rest),
                        None => stuck.push(inside),
                    }
                }
            }
        }
        Ok(stuck)
    }

    /// Chooses measures for the rest of the nodes, so that none of the edges lets them rise and some make them fall.
    /// Gives the other edges.
    fn assign(
        &mut self,
        nodes: &[usize],
        edges: &[usize],
        chosen: &mut Map<usize, usize>,
    ) -> Result<Option<Vec<usize>>, Halt> {
        let Some(&node) = nodes.get(chosen.len()) else {
            let stays = |&edge: &usize| {
                self.changes[&(edge, chosen[&self.edges[edge].from], chosen[&self.edges[edge].to])] == Change::Stays
            };
            return Ok(
                Some(Vec::from_iter(edges.iter().copied().filter(stays))).filter(|rest| rest.len() < edges.len())
            );
        };
        'measures: for measure in 0..self.nodes[node].measures.len() {
            chosen.insert(node, measure);
            for &edge in edges {
                let Edge { from, to, .. } = self.edges[edge];
                if let (true, Some(&before), Some(&after)) =
                    (from == node || to == node, chosen.get(&from), chosen.get(&to))
                    && self.change(edge, before, after)? == Change::MayRise
                {
                    continue 'measures;
                }
            }
            if let Some(rest) = self.assign(nodes, edges, chosen)? {
                return Ok(Some(rest));
            }
        }
        chosen.shift_remove(&node);
        Ok(None)
    }

    /// The edges of a cycle at which its likeliest measures do not fall.
    fn least_unexplained(&mut self, edges: &[usize]) -> Result<Vec<usize>, Halt> {
        self.comparisons = COMPARISONS_PER_STEP * edges.len();
        let ends = Vec::from_iter(edges.iter().map(|&edge| (self.edges[edge].from, self.edges[edge].to)));
        let (nodes, mut best) = (connected(&ends), edges.to_vec());
        for first in 0..self.nodes[nodes[0]].measures.len() {
            let mut chosen = Map::from_iter([(nodes[0], first)]);
            for &node in &nodes[1..] {
                let mut scores = Vec::new();
                for measure in 0..self.nodes[node].measures.len() {
                    chosen.insert(node, measure);
                    let changes = self.changes_under(edges, &chosen)?;
                    scores.push(changes.into_iter().map(|change| change as usize).sum::<usize>());
                }
                chosen.shift_remove(&node);
                chosen.extend((0..scores.len()).min_by_key(|&measure| scores[measure]).map(|measure| (node, measure)));
            }
            let changes = edges.iter().zip(self.changes_under(edges, &chosen)?);
            let rest = Vec::from_iter(changes.filter(|(_, change)| *change != Change::Falls).map(|(edge, _)| *edge));
            best = std::cmp::min_by_key(best, rest, Vec::len);
        }
        Ok(best)
    }

    /// An edge with no measure at one of its ends may rise.
    fn changes_under(&mut self, edges: &[usize], chosen: &Map<usize, usize>) -> Result<Vec<Change>, Halt> {
        let change = |&edge: &usize| match (chosen.get(&self.edges[edge].from), chosen.get(&self.edges[edge].to)) {
            (Some(&before), Some(&after)) => self.change(edge, before, after),
            _ => Ok(Change::MayRise),
        };
        edges.iter().map(change).collect()
    }

    fn change(&mut self, edge: usize, before: usize, after: usize) -> Result<Change, Halt> {
        let Some(left) = self.comparisons.checked_sub(1) else { return Ok(Change::MayRise) };
        self.comparisons = left;
        if !self.changes.contains_key(&(edge, before, after)) {
            let change = self.compare(edge, before, after)?;
            self.changes.insert((edge, before, after), change);
        }
        Ok(self.changes[&(edge, before, after)])
    }

    fn compare(&mut self, edge: usize, before: usize, after: usize) -> Result<Change, Halt> {
        let Edge { from, to, condition, step } = &self.edges[edge];
        let (from, to) = (&self.nodes[*from], &self.nodes[*to]);
        // A function value that is made now may be called in any later state.
        let values = Vec::from_iter(
            step.values.iter().cloned().chain(to.parameters[step.values.len()..].iter().map(|var| var.fresh().term())),
        );
        let (before, after) = match (&from.measures[before], &to.measures[after]) {
            (Measure::Number(before), Measure::Number(after)) => (before, after.instantiate(&to.parameters, &values)),
            (Measure::Height(before), Measure::Height(after)) => {
                return Ok(match height::excess(&after.instantiate(&to.parameters, &values), before, &step.drawn) {
                    Some(..0) => Change::Falls,
                    Some(0) => Change::Stays,
                    _ => Change::MayRise,
                });
            }
            _ => return Ok(Change::MayRise),
        };
        let at_least = |least: i64, term: &Term| Term::int(least).coerce(term.ty()).at_most(term);
        let loss = difference(before, &after);
        let is_unrelated =
            after.vars().iter().all(|var| from.parameters.contains(var)) && after.vars().is_disjoint(&before.vars());
        let falls = Term::and([at_least(1, &loss), at_least(0, before)]);
        // Most measures may rise, which the first claim alone shows.
        let mut change = Change::MayRise;
        for (better, claim) in [(Change::Stays, at_least(0, &loss)), (Change::Falls, falls)] {
            let is_worthwhile = claim.as_bool().is_none() && self.proofs > 0 && !is_unrelated;
            self.proofs -= usize::from(is_worthwhile);
            let evaluator = &mut self.evaluators[from.evaluator];
            if claim.as_bool() != Some(true)
                && !(is_worthwhile && self.refuter.refutes(condition, &claim.not(), evaluator)?)
            {
                break;
            }
            change = better;
        }
        Ok(change)
    }
}

/// The nodes of a cycle, each but the first with an edge to or from an earlier one.
fn connected(ends: &[(usize, usize)]) -> Vec<usize> {
    let (mut nodes, mut next) = (Set::from_iter([ends[0].0]), 0);
    while let Some(&node) = nodes.get_index(next) {
        nodes.extend(ends.iter().filter(|(from, _)| *from == node).map(|(_, to)| *to));
        next += 1;
    }
    Vec::from_iter(nodes)
}
