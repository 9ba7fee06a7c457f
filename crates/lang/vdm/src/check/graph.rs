//! Orders definitions by what they depend on.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

pub struct Graph(DiGraph<(), ()>);

/// A strongly connected component.
pub struct Group {
    pub members: Vec<u32>,
    pub is_cycle: bool,
}

impl Graph {
    pub fn new(size: usize) -> Self {
        let mut graph = DiGraph::with_capacity(size, size);
        for _ in 0..size {
            graph.add_node(());
        }
        Graph(graph)
    }

    pub fn add(&mut self, from: u32, needs: u32) {
        self.0.add_edge(from.into(), needs.into(), ());
    }

    /// Each after those that it needs.
    pub fn groups(&self) -> Vec<Group> {
        let group = |mut nodes: Vec<NodeIndex>| {
            nodes.sort();
            let is_cycle = nodes.len() > 1 || self.0.contains_edge(nodes[0], nodes[0]);
            Group { members: nodes.into_iter().map(|node| node.index() as u32).collect(), is_cycle }
        };
        kosaraju_scc(&self.0).into_iter().map(group).collect()
    }
}
