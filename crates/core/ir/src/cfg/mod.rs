//! Control-flow graphs: the statements of a procedure as basic blocks.

mod liveness;

use verif_source::Span;

pub use liveness::Liveness;

use crate::{CallStatement, Loop, LoopId, ObligationId, Procedure, Statement, StatementKind, Term, Var};

/// An index into [`Cfg::nodes`].
pub type NodeId = usize;

/// The entry is node 0. Nodes are in the order of the text, so only an edge to a loop's head can lead backwards.
#[derive(Clone, Debug)]
pub struct Cfg {
    pub inputs: Vec<Var>,
    pub nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// The loop whose every pass starts here.
    pub head_of: Option<LoopId>,
    /// Where the node starts.
    pub span: Span,
    pub actions: Vec<(Action, Span)>,
    pub exit: Exit,
}

#[derive(Clone, Debug)]
pub enum Action {
    Assign(Var, Term),
    Havoc(Var),
    Assume(Term),
    Check(ObligationId, Term),
    /// Gives the variables any values. It stands for some passes of the loop, and is no step of a real run.
    Forget(LoopId, Vec<Var>),
    Call(CallStatement),
    Spawn(CallStatement),
    Await(Term),
}

#[derive(Clone, Debug)]
pub enum Exit {
    Goto(NodeId),
    Branch { condition: Term, span: Span, then: NodeId, otherwise: NodeId },
    Stop,
}

impl Exit {
    pub fn targets(&self) -> Vec<NodeId> {
        match self {
            Exit::Goto(target) => vec![*target],
            Exit::Branch { then, otherwise, .. } => vec![*then, *otherwise],
            Exit::Stop => Vec::new(),
        }
    }
}

/// What becomes of loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loops {
    Keep,
    /// Each is known only by its written invariants and by what it leaves unchanged. The graph has no cycle.
    Cut,
}

impl Cfg {
    pub fn new(procedure: &Procedure, loops: Loops) -> Cfg {
        let mut builder = Builder { nodes: Vec::new(), loops, breaks: Vec::new() };
        let entry = builder.node(procedure.span, &[]);
        builder.block(&procedure.body, vec![Edge::Goto(entry)]);
        Cfg { inputs: procedure.inputs.clone(), nodes: builder.nodes }
    }

    /// For each of `checked`, those of `earlier` that a run can pass before it.
    pub fn preceding(&self, checked: &[ObligationId], earlier: &[ObligationId]) -> Vec<Vec<ObligationId>> {
        let place = |ids: &[ObligationId]| ids.iter().copied().collect::<crate::Set<_>>();
        let (checked, earlier) = (place(checked), place(earlier));
        let nothing = fixedbitset::FixedBitSet::with_capacity(earlier.len());
        let mut result = vec![nothing.clone(); checked.len()];
        let mut before = vec![nothing; self.nodes.len()];
        let mut pending: std::collections::BTreeSet<NodeId> = (0..self.nodes.len()).collect();
        while let Some(id) = pending.pop_first() {
            let mut passed = before[id].clone();
            for (action, _) in &self.nodes[id].actions {
                if let Action::Check(obligation, _) = action {
                    checked.get_index_of(obligation).into_iter().for_each(|i| result[i].union_with(&passed));
                    passed.extend(earlier.get_index_of(obligation));
                }
            }
            for target in self.nodes[id].exit.targets() {
                if !passed.is_subset(&before[target]) {
                    before[target].union_with(&passed);
                    pending.insert(target);
                }
            }
        }
        result.iter().map(|set| set.ones().map(|i| earlier[i]).collect()).collect()
    }
}

/// An edge whose target is not known yet.
#[derive(Clone, Copy)]
enum Edge {
    Goto(NodeId),
    Then(NodeId),
    Otherwise(NodeId),
}

struct Builder {
    nodes: Vec<Node>,
    loops: Loops,
    /// The edges that leave each enclosing loop.
    breaks: Vec<(LoopId, Vec<Edge>)>,
}

impl Builder {
    /// Adds a node that `edges` lead to.
    fn node(&mut self, span: Span, edges: &[Edge]) -> NodeId {
        self.nodes.push(Node { head_of: None, span, actions: Vec::new(), exit: Exit::Stop });
        self.connect(edges, self.nodes.len() - 1);
        self.nodes.len() - 1
    }

    fn connect(&mut self, edges: &[Edge], target: NodeId) {
        for &edge in edges {
            let (Edge::Goto(source) | Edge::Then(source) | Edge::Otherwise(source)) = edge;
            match (edge, &mut self.nodes[source].exit) {
                (Edge::Then(_), Exit::Branch { then, .. }) => *then = target,
                (Edge::Otherwise(_), Exit::Branch { otherwise, .. }) => *otherwise = target,
                (_, exit) => *exit = Exit::Goto(target),
            }
        }
    }

    /// The node that the next action belongs to.
    fn current(&mut self, span: Span, edges: &[Edge]) -> NodeId {
        if let [Edge::Goto(open)] = edges { *open } else { self.node(span, edges) }
    }

    fn act(&mut self, action: Action, span: Span, edges: &[Edge]) -> Vec<Edge> {
        let node = self.current(span, edges);
        self.nodes[node].actions.push((action, span));
        vec![Edge::Goto(node)]
    }

    /// Adds the statements after `edges`, and returns the edges that leave them.
    fn statements(&mut self, statements: &[Statement], mut edges: Vec<Edge>) -> Vec<Edge> {
        for Statement { span, kind } in statements {
            edges = match kind {
                StatementKind::Assign(var, value) => {
                    self.act(Action::Assign(var.clone(), value.clone()), *span, &edges)
                }
                StatementKind::Havoc(var) => self.act(Action::Havoc(var.clone()), *span, &edges),
                StatementKind::Assume(formula) => self.act(Action::Assume(formula.clone()), *span, &edges),
                StatementKind::Check(id, formula) => self.act(Action::Check(*id, formula.clone()), *span, &edges),
                StatementKind::If(condition, then, otherwise) => {
                    let node = self.current(*span, &edges);
                    self.nodes[node].exit =
                        Exit::Branch { condition: condition.clone(), span: *span, then: node, otherwise: node };
                    let mut leaving = self.statements(then, vec![Edge::Then(node)]);
                    leaving.extend(self.statements(otherwise, vec![Edge::Otherwise(node)]));
                    leaving
                }
                StatementKind::Loop(inner) => self.repeat(inner, *span, &edges),
                StatementKind::Call(call) => self.act(Action::Call(call.clone()), *span, &edges),
                StatementKind::Spawn(call) => self.act(Action::Spawn(call.clone()), *span, &edges),
                StatementKind::Await(formula) => self.act(Action::Await(formula.clone()), *span, &edges),
                StatementKind::Labelled(id, body) => {
                    self.breaks.push((*id, Vec::new()));
                    let mut leaving = self.statements(body, edges);
                    leaving.extend(self.breaks.pop().expect("this block's edges").1);
                    leaving
                }
                StatementKind::Return => {
                    self.current(*span, &edges);
                    Vec::new()
                }
                StatementKind::Break(id) => {
                    let (_, leaving) = self.breaks.iter_mut().rfind(|(open, _)| open == id).expect("an enclosing loop");
                    leaving.extend(edges);
                    Vec::new()
                }
            };
        }
        edges
    }

    /// Adds statements after which the run stops.
    fn block(&mut self, statements: &[Statement], edges: Vec<Edge>) {
        let leaving = self.statements(statements, edges);
        if let Some(last) = statements.last().filter(|_| !leaving.is_empty()) {
            self.node(last.span.after(), &leaving);
        }
    }

    fn repeat(&mut self, inner: &Loop, span: Span, edges: &[Edge]) -> Vec<Edge> {
        let head = self.node(span, edges);
        self.breaks.push((inner.id, Vec::new()));
        match self.loops {
            Loops::Keep => {
                self.nodes[head].head_of = Some(inner.id);
                let repeating = self.statements(&inner.body, vec![Edge::Goto(head)]);
                self.connect(&repeating, head);
            }
            Loops::Cut => {
                let forget = Action::Forget(inner.id, inner.modified().into_iter().collect());
                let actions = [forget].into_iter().chain(inner.invariants.iter().cloned().map(Action::Assume));
                self.nodes[head].actions = actions.map(|action| (action, span)).collect();
                self.block(&inner.body, vec![Edge::Goto(head)]);
            }
        }
        self.breaks.pop().expect("this loop's edges").1
    }
}
