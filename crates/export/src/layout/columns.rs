//! Where each box and each vertical line stands from left to right.
//!
//! The graph is cut into columns, depth first. A column follows each box's main edge for as long as that leads to a box
//! with no place yet; every other edge starts a new column. Each column stands just right of all that was placed before
//! in its rows, so inner branches lie inside outer ones.

use super::rows::Rows;
use super::{MARGIN, Size};
use crate::graph::{Edge, Graph, NodeId};

const GAP: i32 = 24;
/// The length of a line that leaves a box sideways, which leaves room for `false`.
const BRANCH_LENGTH: i32 = 56;

pub(super) struct Columns {
    pub width: i32,
    /// The middle of each box.
    pub x: Vec<i32>,
    /// For the head of a loop, where the line back up to it stands.
    pub return_x: Vec<i32>,
    pub descents: Vec<Descent>,
}

/// The part of an edge that runs down from its source's row.
pub(super) struct Descent {
    pub source: NodeId,
    pub edge: Edge,
    pub x: i32,
    pub departure: Departure,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Departure {
    Down,
    Right,
    /// To the right through the channel below, as another box is in the way.
    Under,
}

impl Columns {
    pub fn new(graph: &Graph, sizes: &[Size], rows: &Rows) -> Columns {
        let size = graph.nodes.len();
        let mut placer = Placer {
            graph,
            sizes,
            rows,
            main_edges: main_edges(graph, rows),
            is_placed: vec![false; size],
            skyline: vec![MARGIN - GAP; rows.count],
            rightmost: vec![0; rows.count],
            branches: Vec::new(),
            columns: Columns { width: 0, x: vec![0; size], return_x: vec![0; size], descents: Vec::new() },
        };
        for root in 0..size {
            if !placer.is_placed[root] {
                placer.place_column(root, None);
            }
            while let Some((source, edge)) = placer.branches.pop() {
                placer.place_branch(source, edge);
            }
        }
        Columns { width: placer.skyline.iter().max().unwrap_or(&MARGIN) + MARGIN, ..placer.columns }
    }
}

/// For each node, which of its edges goes straight down: one that stays in the loop, and of those the first in the text.
fn main_edges(graph: &Graph, rows: &Rows) -> Vec<Option<usize>> {
    let mut can_repeat = vec![false; graph.nodes.len()];
    let mut main_edges = vec![None; graph.nodes.len()];
    for (id, node) in graph.nodes.iter().enumerate().rev() {
        let stays = |target: NodeId| {
            let Some(head) = rows.enclosing[id] else { return false };
            let is_inside = target > id && rows.loops[head].is_some_and(|around| target <= around.last);
            target == head || (is_inside && can_repeat[target])
        };
        let targets = node.edges.iter().map(|edge| edge.target);
        let best = targets.enumerate().min_by_key(|&(_, target)| (!stays(target), target <= id, target));
        main_edges[id] = best.map(|(index, _)| index);
        can_repeat[id] = rows.loops[id].is_some() || best.is_some_and(|(_, target)| stays(target));
    }
    main_edges
}

struct Placer<'a> {
    graph: &'a Graph,
    sizes: &'a [Size],
    rows: &'a Rows,
    main_edges: Vec<Option<usize>>,
    is_placed: Vec<bool>,
    /// How far right each row is taken.
    skyline: Vec<i32>,
    /// The last box placed in each row.
    rightmost: Vec<NodeId>,
    /// The edges that are still to start a column, with their sources.
    branches: Vec<(NodeId, Edge)>,
    columns: Columns,
}

impl Placer<'_> {
    fn place_branch(&mut self, source: NodeId, edge: Edge) {
        let row = self.rows.of[source];
        let departure = if self.rightmost[row] == source { Departure::Right } else { Departure::Under };
        let x = if edge.target <= source || self.is_placed[edge.target] {
            let reaches = vec![Reach::default(); self.rows.turn(source, edge.target) + 1 - row];
            self.claim(row, &reaches, Some(source))
        } else {
            self.place_column(edge.target, Some(source))
        };
        self.columns.descents.push(Descent { source, edge, x, departure });
    }

    /// Places the column that starts at `first`, which a branch of `source` leads to, and returns where it stands.
    fn place_column(&mut self, first: NodeId, source: Option<NodeId>) -> i32 {
        let rows = self.rows;
        let members = self.gather(first);
        let top = rows.of[source.unwrap_or(first)];
        let bottom = members.iter().map(|&id| self.lowest_row(id)).max().unwrap_or(top);
        let mut reaches = vec![Reach::default(); bottom + 1 - top];
        for &id in &members {
            let half = self.sizes[id].width / 2;
            reaches[rows.of[id] - top] = Reach { left: half, right: half };
        }
        let mut returns = Vec::new();
        for &head in members.iter().rev() {
            let Some(inner) = rows.loops[head] else { continue };
            let beside = &mut reaches[rows.of[head] - top..=inner.bottom - top];
            let left = beside.iter().map(|reach| reach.left).max().unwrap_or(0) + GAP;
            beside.iter_mut().for_each(|reach| reach.left = left);
            returns.push((head, left));
        }

        let x = self.claim(top, &reaches, source);
        returns.into_iter().for_each(|(head, left)| self.columns.return_x[head] = x - left);
        for id in members {
            self.columns.x[id] = x;
            self.rightmost[rows.of[id]] = id;
            for (index, &edge) in self.graph.nodes[id].edges.iter().enumerate().rev() {
                if self.main_edges[id] == Some(index) {
                    self.columns.descents.push(Descent { source: id, edge, x, departure: Departure::Down });
                } else {
                    self.branches.push((id, edge));
                }
            }
        }
        x
    }

    /// The boxes of the column that starts at `first`. After a loop it goes on with what follows the loop.
    fn gather(&mut self, first: NodeId) -> Vec<NodeId> {
        let (mut members, mut followers) = (Vec::new(), Vec::new());
        let mut next = Some(first);
        while let Some(id) = next {
            self.is_placed[id] = true;
            members.push(id);
            followers.extend(self.rows.loops[id].and_then(|inner| inner.follower));
            next = match self.main_target(id) {
                Some(target) if target > id => Some(target).filter(|&target| !self.is_placed[target]),
                _ => {
                    let lowest = self.lowest_row(id);
                    std::iter::from_fn(|| followers.pop())
                        .find(|&follower| !self.is_placed[follower] && self.rows.of[follower] > lowest)
                }
            };
        }
        members
    }

    fn main_target(&self, id: NodeId) -> Option<NodeId> {
        self.main_edges[id].map(|index| self.graph.nodes[id].edges[index].target)
    }

    /// How far down a box needs its column: for itself, its main edge, and the loop that it heads.
    fn lowest_row(&self, id: NodeId) -> usize {
        let own = self.rows.loops[id].map_or(self.rows.of[id], |inner| inner.bottom);
        self.main_target(id).map_or(own, |target| own.max(self.rows.turn(id, target)))
    }

    /// Takes the leftmost free place for a column that starts in row `top`.
    fn claim(&mut self, top: usize, reaches: &[Reach], source: Option<NodeId>) -> i32 {
        let least = source.map_or(0, |id| self.columns.x[id] + self.sizes[id].width / 2 + BRANCH_LENGTH);
        let skyline = &mut self.skyline[top..];
        let x = skyline.iter().zip(reaches).map(|(taken, reach)| taken + GAP + reach.left).fold(least, i32::max);
        skyline.iter_mut().zip(reaches).for_each(|(taken, reach)| *taken = x + reach.right);
        x
    }
}

/// How far a column extends from its middle in one row.
#[derive(Clone, Copy, Default)]
struct Reach {
    left: i32,
    right: i32,
}
