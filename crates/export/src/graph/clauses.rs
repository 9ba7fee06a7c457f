//! A Horn system as a graph: from each predicate to the clauses that use it, and from each clause to its head.

use verif_ir::Term;
use verif_ir::horn::{Atom, Clause, PredicateId, System};

use super::{Edge, Graph, Node, NodeId, Role};
use crate::label::{Labels, application, in_core};

/// How many conjuncts of a clause's constraint are shown.
const MOST_CONJUNCTS: usize = 8;

pub(super) fn graph(system: &System, labels: Labels) -> Graph {
    // Clauses come first, so that a clause's node has the clause's id.
    let clauses = system.clauses.iter().map(|clause| {
        let head = clause.defines().map(|predicate| system.clauses.len() + predicate);
        leading_to(head, clause_box(clause, system, labels))
    });
    let predicates = (system.predicates.iter().zip(system.uses()))
        .map(|(predicate, uses)| leading_to(uses, Node::headed(Role::Head, &predicate.name)));
    let nodes: Vec<Node> = clauses.chain(predicates).collect();
    let order = reading_order(system, &nodes);
    renumber(nodes, &order)
}

/// Predicates come before those that depend on them, cycles apart. A clause comes just before its head, or else, if it
/// closes a cycle or has no head, just after the last predicate of its body. So every loop has a predicate at its top.
fn reading_order(system: &System, nodes: &[Node]) -> Vec<NodeId> {
    let first_predicate = system.clauses.len();
    let facts = (0..first_predicate).filter(|&id| system.clauses[id].body.is_empty());
    let ranks = places(&reverse_postorder(nodes, facts.chain(first_predicate..nodes.len())));
    let rank = |predicate: PredicateId| ranks[first_predicate + predicate];
    let mut order = Vec::from_iter(0..nodes.len());
    order.sort_by_cached_key(|&id| {
        let Some(clause) = system.clauses.get(id) else { return (ranks[id], Slot::Predicate) };
        match (clause.body.iter().map(|atom| rank(atom.predicate)).max(), clause.defines().map(rank)) {
            (None, head) => (head.unwrap_or(0), Slot::Fact),
            (Some(last), None) => (last, Slot::Query),
            (Some(last), Some(head)) if last < head => (head, Slot::Entering),
            (Some(last), Some(_)) => (last, Slot::Returning),
        }
    });
    order
}

/// The nodes around one predicate, in reading order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Entering,
    Fact,
    Predicate,
    Returning,
    Query,
}

fn leading_to(targets: impl IntoIterator<Item = NodeId>, node: Node) -> Node {
    Node { edges: targets.into_iter().map(|target| Edge { target, outcome: None }).collect(), ..node }
}

/// No source language has a notation for a predicate's application, so the whole clause is in the core's.
fn clause_box(clause: &Clause, system: &System, labels: Labels) -> Node {
    let atom = |atom: &Atom| application(&system.predicates[atom.predicate].name, atom.args.iter().map(in_core));
    let goals = clause.head.goals();
    let mut node =
        goals.first().map_or_else(|| Node::new(Role::Statements), |goal| Node::check(goal.obligation, labels));
    let fails = (!goals.is_empty()).then(|| Term::or(goals.iter().map(|goal| goal.fails.clone())));
    let mut conjuncts: Vec<&Term> = [&clause.constraint].into_iter().chain(&fails).flat_map(Term::conjuncts).collect();
    conjuncts.retain(|conjunct| conjunct.simplified().as_bool() != Some(true));
    let shown = conjuncts.iter().copied().take(MOST_CONJUNCTS).map(in_core);
    let hidden = (conjuncts.len() > MOST_CONJUNCTS).then(|| format!("… {} more", conjuncts.len() - MOST_CONJUNCTS));
    let head = format!("⇒ {}", clause.head.atom().map_or_else(|| "false".into(), atom));
    let mut number = Some(labels.line(clause.span));
    for text in clause.body.iter().map(atom).chain(shown).chain(hidden).chain([head]) {
        node.write(number.take(), &text);
    }
    node
}

/// An order in which only the edges that close a cycle lead backwards.
fn reverse_postorder(nodes: &[Node], roots: impl Iterator<Item = NodeId>) -> Vec<NodeId> {
    let mut seen = vec![false; nodes.len()];
    let mut is_first_visit = |id: NodeId| !std::mem::replace(&mut seen[id], true);
    let mut order = Vec::new();
    for root in roots {
        let mut path = Vec::from_iter(is_first_visit(root).then(|| (root, nodes[root].edges.iter())));
        while let Some((id, edges)) = path.last_mut() {
            match edges.rfind(|edge| is_first_visit(edge.target)) {
                Some(edge) => path.push((edge.target, nodes[edge.target].edges.iter())),
                None => {
                    order.push(*id);
                    path.pop();
                }
            }
        }
    }
    order.reverse();
    order
}

/// Where each node stands in `order`.
fn places(order: &[NodeId]) -> Vec<usize> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &id)| places[id] = place);
    places
}

fn renumber(nodes: Vec<Node>, order: &[NodeId]) -> Graph {
    let places = places(order);
    let mut placed: Vec<(NodeId, Node)> = places.iter().copied().zip(nodes).collect();
    placed.sort_by_key(|(place, _)| *place);
    let mut nodes: Vec<Node> = placed.into_iter().map(|(_, node)| node).collect();
    nodes.iter_mut().flat_map(|node| &mut node.edges).for_each(|edge| edge.target = places[edge.target]);
    Graph { nodes }
}
