//! Who calls whom.

use std::sync::OnceLock;

use petgraph::graph::DiGraph;

use crate::{Callee, Op, Procedure, ProcedureId, Program, Set, Statement, StatementKind, Term};

/// Calls in contracts count, and so does making a function value of a procedure.
pub struct CallGraph {
    callees: Vec<Set<ProcedureId>>,
    reached: Vec<OnceLock<Set<ProcedureId>>>,
    groups: Vec<Vec<ProcedureId>>,
    group_of: Vec<usize>,
}

impl CallGraph {
    pub fn new(program: &Program) -> Self {
        let callees: Vec<_> = program.procedures.iter().map(callees).collect();
        let mut graph = DiGraph::<(), (), usize>::default();
        let nodes = Vec::from_iter(callees.iter().map(|_| graph.add_node(())));
        for (caller, callees) in nodes.iter().zip(&callees) {
            callees.iter().for_each(|callee| _ = graph.add_edge(*caller, nodes[callee.0], ()));
        }
        let (mut groups, mut group_of) = (Vec::new(), vec![0; callees.len()]);
        petgraph::algo::TarjanScc::new().run(&graph, |group| {
            group.iter().for_each(|node| group_of[node.index()] = groups.len());
            groups.push(Vec::from_iter(group.iter().map(|node| ProcedureId(node.index()))));
        });
        CallGraph { reached: vec![OnceLock::new(); callees.len()], callees, groups, group_of }
    }

    /// The sets of procedures that all reach each other. Each comes after those that it calls.
    pub fn groups(&self) -> &[Vec<ProcedureId>] {
        &self.groups
    }

    /// An index into [`CallGraph::groups`].
    pub fn group(&self, id: ProcedureId) -> usize {
        self.group_of[id.0]
    }

    /// The procedures and what they reach, nearest first, up to `most` in all.
    pub fn around(&self, roots: impl IntoIterator<Item = ProcedureId>, most: usize) -> Set<ProcedureId> {
        let (mut found, mut next) = (Set::from_iter(roots), 0);
        while let Some(&caller) = found.get_index(next) {
            found.extend(self.callees(caller).iter().take(most.saturating_sub(found.len())));
            next += 1;
        }
        found
    }

    pub fn callees(&self, id: ProcedureId) -> &Set<ProcedureId> {
        &self.callees[id.0]
    }

    /// What one call or more lead to, nearest first.
    pub fn reached(&self, id: ProcedureId) -> &Set<ProcedureId> {
        self.reached[id.0].get_or_init(|| self.around(self.callees(id).iter().copied(), usize::MAX))
    }

    /// The procedure, and then what it reaches.
    pub fn from(&self, id: ProcedureId) -> impl Iterator<Item = ProcedureId> {
        [id].into_iter().chain(self.reached(id).iter().copied().filter(move |other| *other != id))
    }

    pub fn is_recursive(&self, id: ProcedureId) -> bool {
        self.groups[self.group(id)].len() > 1 || self.callees(id).contains(&id)
    }
}

fn callees(procedure: &Procedure) -> Set<ProcedureId> {
    let mut callees = Set::default();
    Statement::visit(&procedure.body, &mut |statement| {
        if let StatementKind::Call(call) | StatementKind::Spawn(call) = &statement.kind
            && let Callee::Procedure(id, _) = call.callee
        {
            callees.insert(id);
        }
    });
    Term::visit(procedure.terms(), |term| {
        match term.as_app() {
            Some((Op::Call(call), _)) => _ = callees.insert(call.procedure),
            Some((Op::Closure(id, _), _)) => _ = callees.insert(*id),
            _ => {}
        }
        true
    });
    callees
}
