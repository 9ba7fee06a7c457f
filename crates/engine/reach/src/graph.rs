//! How predicates depend on each other.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use verif_ir::horn::{ClauseId, PredicateId, System};

/// Predicates that are defined in terms of each other.
pub(crate) struct Component {
    pub predicates: Vec<PredicateId>,
    /// The clauses that define them from earlier components alone.
    pub entries: Vec<ClauseId>,
    /// The other clauses that define them.
    pub steps: Vec<ClauseId>,
}

/// Which predicates some goal depends on.
pub(crate) fn relevant(system: &System) -> Vec<bool> {
    let definitions = system.definitions();
    let mut is_relevant = vec![false; system.predicates.len()];
    let mut pending: Vec<ClauseId> = queries(system).collect();
    while let Some(clause) = pending.pop() {
        for atom in &system.clauses[clause].body {
            if !std::mem::replace(&mut is_relevant[atom.predicate], true) {
                pending.extend(&definitions[atom.predicate]);
            }
        }
    }
    is_relevant
}

/// The clauses that have a goal.
pub(crate) fn queries(system: &System) -> impl Iterator<Item = ClauseId> {
    (0..system.clauses.len()).filter(|&id| !system.clauses[id].head.goals().is_empty())
}

/// The clauses that have a goal or lead to one.
pub(crate) fn relevant_clauses(system: &System) -> Vec<ClauseId> {
    let is_relevant = relevant(system);
    let matters = |&id: &ClauseId| {
        let clause = &system.clauses[id];
        clause.defines().map_or(!clause.head.goals().is_empty(), |predicate| is_relevant[predicate])
    };
    (0..system.clauses.len()).filter(matters).collect()
}

/// The components that some goal depends on, each after those that it depends on.
pub(crate) fn components(system: &System) -> Vec<Component> {
    let mut graph = DiGraph::<(), (), usize>::default();
    for _ in &system.predicates {
        graph.add_node(());
    }
    for clause in &system.clauses {
        let edges =
            clause.defines().into_iter().flat_map(|head| clause.body.iter().map(move |atom| (head, atom.predicate)));
        graph.extend_with_edges(edges);
    }
    let (definitions, is_relevant) = (system.definitions(), relevant(system));
    let component = |nodes: Vec<NodeIndex<usize>>| {
        let mut predicates: Vec<PredicateId> = nodes.into_iter().map(NodeIndex::index).collect();
        predicates.sort_unstable();
        let is_inside = |id: &ClauseId| {
            system.clauses[*id].body.iter().any(|atom| predicates.binary_search(&atom.predicate).is_ok())
        };
        let (steps, entries) = predicates.iter().flat_map(|&p| definitions[p].iter().copied()).partition(is_inside);
        Component { predicates, entries, steps }
    };
    kosaraju_scc(&graph).into_iter().filter(|nodes| is_relevant[nodes[0].index()]).map(component).collect()
}
