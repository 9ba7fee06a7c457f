//! Each box's row: below all that leads to it, and below the whole of any loop that it follows.

use crate::graph::{Graph, NodeId};

pub(super) struct Rows {
    pub count: usize,
    pub of: Vec<usize>,
    /// Indexed by the head.
    pub loops: Vec<Option<Loop>>,
    /// The head of the innermost loop around each node.
    pub enclosing: Vec<Option<NodeId>>,
}

/// The nodes from a head to the last one that leads back to it, with the whole of each loop that starts among them.
#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub last: NodeId,
    /// The lowest row.
    pub bottom: usize,
    /// The first later node that it leads to.
    pub follower: Option<NodeId>,
}

/// A loop whose last node is still to come.
struct Open {
    head: NodeId,
    last: NodeId,
    bottom: usize,
    targets: Vec<NodeId>,
}

impl Rows {
    pub fn new(graph: &Graph) -> Rows {
        let size = graph.nodes.len();
        let mut rows = Rows { count: 0, of: vec![0; size], loops: vec![None; size], enclosing: vec![None; size] };
        let mut open: Vec<Open> = Vec::new();
        for (id, (node, last)) in graph.nodes.iter().zip(last_nodes(graph)).enumerate() {
            // A node that nothing earlier leads to goes below all others, or beside one that leads to the same place.
            if id > 0 && rows.of[id] == 0 {
                let target = |id: NodeId| graph.nodes[id].edges.first().map(|edge| edge.target);
                rows.of[id] = if target(id) == target(id - 1) { rows.of[id - 1] } else { rows.count };
            }
            rows.count = rows.count.max(rows.of[id] + 1);
            open.extend(last.map(|last| Open { head: id, last, bottom: 0, targets: Vec::new() }));
            rows.enclosing[id] = open.last().map(|inner| inner.head);

            let mut bottom = rows.of[id];
            let mut targets: Vec<NodeId> = node.edges.iter().map(|edge| edge.target).collect();
            rows.push_below(bottom, id, &mut targets);
            while let Some(inner) = open.last_mut() {
                inner.bottom = inner.bottom.max(bottom);
                inner.targets.append(&mut targets);
                let Some(closed) = open.pop_if(|inner| inner.last == id) else { break };
                (bottom, targets) = (closed.bottom, closed.targets);
                rows.push_below(bottom, id, &mut targets);
                rows.loops[closed.head] = Some(Loop { last: id, bottom, follower: targets.iter().min().copied() });
            }
        }
        rows
    }

    /// Keeps those of `targets` that come after `node`, and moves them below `row`.
    fn push_below(&mut self, row: usize, node: NodeId, targets: &mut Vec<NodeId>) {
        targets.retain(|&target| target > node);
        targets.iter().for_each(|&target| self.of[target] = self.of[target].max(row + 1));
    }

    /// The row below which an edge turns towards its target: to enter it from above, or to go back up to it.
    pub fn turn(&self, source: NodeId, target: NodeId) -> usize {
        match self.loops[target] {
            Some(closed) if target <= source => closed.bottom,
            _ => self.of[target] - 1,
        }
    }
}

/// The last node of the loop that each node heads. Two loops are nested or apart.
fn last_nodes(graph: &Graph) -> Vec<Option<NodeId>> {
    let mut lasts = vec![None; graph.nodes.len()];
    for (id, node) in graph.nodes.iter().enumerate() {
        node.edges.iter().filter(|edge| edge.target <= id).for_each(|edge| lasts[edge.target] = Some(id));
    }
    for head in (0..lasts.len()).rev() {
        let Some(last) = lasts[head] else { continue };
        let mut reached = head;
        while reached < last {
            reached = lasts[reached + 1].unwrap_or(reached + 1);
        }
        lasts[head] = Some(reached);
    }
    lasts
}
