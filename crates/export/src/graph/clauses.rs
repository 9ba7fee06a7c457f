//! A Horn system as a graph: from each predicate to the clauses that use it, and from each clause to its head.

use verif_ir::horn::{Atom, Clause, System};

use super::{Edge, Graph, Node, NodeId, Role};
use crate::label::Labels;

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
    let facts = (0..system.clauses.len()).filter(|&id| system.clauses[id].body.is_empty());
    let order = reverse_postorder(&nodes, facts.chain(system.clauses.len()..nodes.len()));
    renumber(nodes, &order)
}

fn leading_to(targets: impl IntoIterator<Item = NodeId>, node: Node) -> Node {
    Node { edges: targets.into_iter().map(|target| Edge { target, outcome: None }).collect(), ..node }
}

fn clause_box(clause: &Clause, system: &System, labels: Labels) -> Node {
    let atom = |atom: &Atom| labels.application(&system.predicates[atom.predicate].name, &atom.args);
    let goals = clause.head.goals();
    let mut node =
        goals.first().map_or_else(|| Node::new(Role::Statements), |goal| Node::check(goal.obligation, labels));
    let conjuncts: Vec<_> =
        clause.constraint.conjuncts().iter().chain(goals.iter().flat_map(|goal| goal.fails.conjuncts())).collect();
    let shown = conjuncts.iter().take(MOST_CONJUNCTS).map(|conjunct| labels.term(conjunct));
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

fn renumber(nodes: Vec<Node>, order: &[NodeId]) -> Graph {
    let mut places = vec![0; nodes.len()];
    order.iter().enumerate().for_each(|(place, &id)| places[id] = place);
    let mut placed: Vec<(NodeId, Node)> = places.iter().copied().zip(nodes).collect();
    placed.sort_by_key(|(place, _)| *place);
    let mut nodes: Vec<Node> = placed.into_iter().map(|(_, node)| node).collect();
    nodes.iter_mut().flat_map(|node| &mut node.edges).for_each(|edge| edge.target = places[edge.target]);
    Graph { nodes }
}
