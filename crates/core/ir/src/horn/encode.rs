//! From a control-flow graph to Horn clauses: one predicate for each loop's head, over its live variables,
//! and one clause for all the paths between two heads (large-block encoding).

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::{Atom, Clause, Goal, Head, Predicate, PredicateId, System};
use crate::cfg::{Action, Cfg, Exit, Liveness, NodeId};
use crate::{Datatypes, LoopId, Map, Substitution, Term, Var};

/// A deeper term gets a name, so that no traversal's stack grows with the program.
const MOST_DEPTH: u32 = 200;

/// Code that more heads than this lead to gets a predicate, so that it is not encoded once for each of them.
const MOST_SOURCES: usize = 3;

/// Among how many paths the best one to merge with is sought.
const MOST_PARTNERS: usize = 8;

/// A procedure's clauses, and the way back from their derivations to its runs.
#[derive(Clone, Debug)]
pub struct Encoding {
    pub system: System,
    /// The loop that each predicate describes; none for a meeting of paths.
    pub loops: Vec<Option<LoopId>>,
    /// For each clause, the choices on its paths, in the order of a run.
    pub choices: Vec<Arc<[Choice]>>,
}

/// A value that the program leaves open.
#[derive(Clone, Debug)]
pub struct Choice {
    pub origin: Origin,
    /// The program's variable.
    pub var: Var,
    /// The clause's variable. Where the clause lacks it, any value will do.
    pub value: Var,
    /// Whether the run makes the choice.
    pub reached: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Input,
    Havoc,
    /// A loop that was cut.
    Loop(LoopId),
}

/// The graph must be that of a procedure that [`is_plain`](crate::Procedure::is_plain).
pub fn encode(cfg: &Cfg, datatypes: &Datatypes) -> Encoding {
    let liveness = Liveness::new(cfg);
    let cuts = cut_points(cfg);
    let mut system = System { datatypes: datatypes.clone(), ..System::default() };
    let loops: Vec<Option<LoopId>> = cuts.keys().map(|&node| cfg.nodes[node].head_of).collect();
    for (&node, &predicate) in &cuts {
        let name = loops[predicate].map_or_else(|| format!("join{node}"), |id| format!("loop{}", id.0 + 1));
        system.predicates.push(Predicate { name, span: cfg.nodes[node].span, params: liveness.at(node) });
    }
    let mut choices = Vec::new();
    for start in [0].into_iter().chain(cuts.keys().copied()) {
        let mut region = Region::new(cfg, &liveness);
        region.explore(start, &cuts);
        let (clauses, shared) = region.into_clauses(start, &cuts, &system.predicates);
        choices.extend(clauses.iter().map(|_| shared.clone()));
        system.clauses.extend(clauses);
    }
    Encoding { system, loops, choices }
}

fn cut_points(cfg: &Cfg) -> BTreeMap<NodeId, PredicateId> {
    let mut cuts = BTreeMap::new();
    let mut sources = vec![BTreeSet::new(); cfg.nodes.len()];
    sources[0].insert(0);
    for (id, node) in cfg.nodes.iter().enumerate() {
        let mut leading = std::mem::take(&mut sources[id]);
        if node.head_of.is_some() || leading.len() > MOST_SOURCES {
            cuts.insert(id, cuts.len());
            leading = BTreeSet::from([id]);
        }
        node.exit.targets().into_iter().for_each(|target| sources[target].extend(&leading));
    }
    cuts
}

/// The conditions met so far, newest first. Paths that fork share what came before.
#[derive(Clone)]
struct Path(Option<Rc<Link>>);

struct Link {
    condition: Term,
    /// The conjunction of this condition and all before it.
    whole: Term,
    length: usize,
    rest: Path,
}

impl Drop for Link {
    fn drop(&mut self) {
        while let Some(mut link) = self.rest.0.take().and_then(Rc::into_inner) {
            self.rest.0 = link.rest.0.take();
        }
    }
}

impl Path {
    fn whole(&self) -> Term {
        self.0.as_ref().map_or_else(|| Term::constant(true), |link| link.whole.clone())
    }

    fn length(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.length)
    }

    /// What two paths share, and the conditions of each after that, newest first.
    fn fork(a: &Path, b: &Path) -> (Path, [Vec<Term>; 2]) {
        let mut sides = [(a.clone(), Vec::new()), (b.clone(), Vec::new())];
        while sides[0].0.0.as_ref().map(Rc::as_ptr) != sides[1].0.0.as_ref().map(Rc::as_ptr) {
            let (path, conditions) = &mut sides[usize::from(sides[0].0.length() < sides[1].0.length())];
            let link = path.0.clone().expect("the longer path");
            conditions.push(link.condition.clone());
            *path = link.rest.clone();
        }
        let [(shared, left), (_, right)] = sides;
        (shared, [left, right])
    }
}

/// All the runs that reach a node from the start of a region.
#[derive(Clone)]
struct State {
    path: Path,
    /// The variables that have changed, as terms over the start and the choices.
    values: Map<Var, Term>,
}

impl State {
    fn value(&self, var: &Var) -> Term {
        self.values.get(var).unwrap_or(var).clone()
    }

    fn evaluate(&self, term: &Term) -> Term {
        term.vars().iter().map(|var| (var.term(), self.value(var))).collect::<Substitution>().apply(term)
    }
}

/// The symbolic execution of the code between one cut point and the next ones.
struct Region<'a> {
    cfg: &'a Cfg,
    liveness: &'a Liveness,
    /// The names given to deep terms. They constrain nothing else, so they hold on every path.
    definitions: Vec<Term>,
    choices: Vec<Choice>,
    goals: Vec<Goal>,
    arrivals: BTreeMap<NodeId, State>,
}

impl<'a> Region<'a> {
    fn new(cfg: &'a Cfg, liveness: &'a Liveness) -> Self {
        let (definitions, choices, goals, arrivals) = Default::default();
        Region { cfg, liveness, definitions, choices, goals, arrivals }
    }

    fn explore(&mut self, start: NodeId, cuts: &BTreeMap<NodeId, PredicateId>) {
        if start == 0 {
            let reached = Term::constant(true);
            let input = |var: &Var| Choice {
                origin: Origin::Input,
                var: var.clone(),
                value: var.clone(),
                reached: reached.clone(),
            };
            self.choices.extend(self.cfg.inputs.iter().map(input));
        }
        let mut pending = BTreeMap::from([(start, vec![State { path: Path(None), values: Map::default() }])]);
        let mut arrivals: BTreeMap<NodeId, Vec<State>> = BTreeMap::new();
        while let Some((id, states)) = pending.pop_first() {
            let (node, mut state) = (&self.cfg.nodes[id], self.merge_all(states, id));
            node.actions.iter().for_each(|(action, _)| self.act(action, &mut state));
            let leaving = match &node.exit {
                Exit::Stop => Vec::new(),
                Exit::Goto(target) => vec![(*target, state)],
                Exit::Branch { condition, then, otherwise, .. } => {
                    let condition = state.evaluate(condition);
                    let taken =
                        State { path: self.extend(&state.path, condition.clone()), values: state.values.clone() };
                    state.path = self.extend(&state.path, condition.not());
                    vec![(*then, taken), (*otherwise, state)]
                }
            };
            for (target, state) in leaving.into_iter().filter(|(_, state)| state.path.whole().as_bool() != Some(false))
            {
                if cuts.contains_key(&target) { &mut arrivals } else { &mut pending }
                    .entry(target)
                    .or_default()
                    .push(state);
            }
        }
        self.arrivals = arrivals.into_iter().map(|(id, states)| (id, self.merge_all(states, id))).collect();
    }

    /// Paths that parted last are merged first, so that their conditions cancel.
    fn merge_all(&mut self, mut states: Vec<State>, target: NodeId) -> State {
        states.sort_by_key(|state| state.path.length());
        let mut deepest = states.pop().expect("a path to the node");
        let closeness = |a: &State, b: &State| Path::fork(&a.path, &b.path).0.length();
        while let Some(partner) =
            (0..states.len()).rev().take(MOST_PARTNERS).max_by_key(|&i| (closeness(&states[i], &deepest), i))
        {
            let merged = self.merge(states.remove(partner), deepest, target);
            states.insert(states.partition_point(|state| state.path.length() <= merged.path.length()), merged);
            deepest = states.pop().expect("the merged state");
        }
        deepest
    }

    fn act(&mut self, action: &Action, state: &mut State) {
        match action {
            Action::Assign(var, value) => {
                let value = self.shallow(var.name(), state.evaluate(value));
                state.values.insert(var.clone(), value);
            }
            Action::Havoc(var) => self.choose(Origin::Havoc, var, state),
            Action::Forget(id, vars) => vars.iter().for_each(|var| self.choose(Origin::Loop(*id), var, state)),
            Action::Call(_) | Action::Spawn(_) | Action::Await(_) => {
                unreachable!("only plain procedures have Horn clauses")
            }
            Action::Assume(formula) => state.path = self.extend(&state.path, state.evaluate(formula)),
            Action::Check(obligation, formula) => {
                let holds = state.evaluate(formula);
                let fails = Term::and([state.path.whole(), holds.not()]);
                if fails.as_bool() != Some(false) {
                    self.goals.push(Goal { obligation: *obligation, fails });
                }
                state.path = self.extend(&state.path, holds);
            }
        }
    }

    fn choose(&mut self, origin: Origin, var: &Var, state: &mut State) {
        let value = var.fresh();
        state.values.insert(var.clone(), value.term());
        self.choices.push(Choice { origin, var: var.clone(), value, reached: state.path.whole() });
    }

    fn shallow(&mut self, name: &str, term: Term) -> Term {
        if term.depth() <= MOST_DEPTH {
            return term;
        }
        let var = Var::new(name, term.ty().clone());
        self.definitions.push(var.equals(&term));
        var.term()
    }

    fn extend(&mut self, path: &Path, condition: Term) -> Path {
        if condition.as_bool() == Some(true) {
            return path.clone();
        }
        let condition = self.shallow("condition", condition);
        let whole = self.shallow("reached", Term::and([path.whole(), condition.clone()]));
        Path(Some(Rc::new(Link { condition, whole, length: path.length() + 1, rest: path.clone() })))
    }

    /// No run is on both paths, so the left one's own conditions tell them apart. Often the first is enough.
    fn merge(&mut self, left: State, right: State, target: NodeId) -> State {
        let (shared, own) = Path::fork(&left.path, &right.path);
        let [on_left, on_right] = own.map(|conditions| Term::and(conditions.into_iter().rev()));
        let is_left = match (on_left.conjuncts(), on_right.conjuncts()) {
            ([first, ..], [other, ..]) if first.not() == *other => first,
            _ => &on_left,
        };
        let mut values = Map::default();
        for var in left.values.keys().chain(right.values.keys().filter(|var| !left.values.contains_key(*var))) {
            if self.liveness.is_live(var, target) {
                let value = Term::ite(is_left, &left.value(var), &right.value(var));
                values.insert(var.clone(), self.shallow(var.name(), value));
            }
        }
        State { path: self.extend(&shared, Term::or([on_left, on_right])), values }
    }

    fn into_clauses(
        self,
        start: NodeId,
        cuts: &BTreeMap<NodeId, PredicateId>,
        predicates: &[Predicate],
    ) -> (Vec<Clause>, Arc<[Choice]>) {
        let atom = |predicate: PredicateId, value: &dyn Fn(&Var) -> Term| Atom {
            predicate,
            args: predicates[predicate].params.iter().map(value).collect(),
        };
        let body: Vec<Atom> = cuts.get(&start).map(|&predicate| atom(predicate, &Var::term)).into_iter().collect();
        let clause = |path: Term, head: Head| {
            let constraint = Term::and(self.definitions.iter().cloned().chain([path]));
            Clause::new(self.cfg.nodes[start].span, body.clone(), constraint, head)
        };
        let mut clauses: Vec<Clause> = (self.arrivals.iter())
            .map(|(node, state)| clause(state.path.whole(), Head::Atom(atom(cuts[node], &|var| state.value(var)))))
            .collect();
        if !self.goals.is_empty() {
            clauses.push(clause(Term::constant(true), Head::Goals(self.goals.clone())));
        }
        (clauses, self.choices.into())
    }
}
