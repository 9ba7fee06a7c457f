//! Which variables other threads can change, and where synchronisation keeps them from it.

use petgraph::Direction::Incoming;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};
use rustc_hash::FxHashMap;
use verif_ir::Set;

use super::outline::{self, assigned, resolutions};
use crate::checked::{DefinitionId, DefinitionKind, Resolution, Specification};
use crate::syntax::{Access, Binary, Counter, Expr, ExprKind, Literal, Name, Node, StmtKind, Thread};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Exposure {
    #[default]
    None,
    /// What the specification's threads write.
    ToThreads,
    /// That, and what any operation writes, since the text itself can run in a thread.
    ToAll,
}

pub struct Sharing<'a> {
    spec: &'a Specification,
    /// The operations that a permission predicate, a `mutex` or a history counter names.
    synchronised: Set<DefinitionId>,
    /// Those that a history counter names.
    pub counted: Set<DefinitionId>,
    /// The first does not start while the second is active on the same object.
    waits_for: Set<(DefinitionId, DefinitionId)>,
    in_threads: Set<DefinitionId>,
    /// The operations and variables that are called or assigned through a reference, and not only on `self`.
    remote: Set<DefinitionId>,
    writers: FxHashMap<DefinitionId, Vec<DefinitionId>>,
    callers: FxHashMap<DefinitionId, Vec<DefinitionId>>,
    /// By [`Exposure`].
    exposed: [Set<DefinitionId>; 3],
}

fn named(spec: &Specification, names: &[Name]) -> Vec<DefinitionId> {
    names.iter().flat_map(|name| spec.operations_named(name)).copied().collect()
}

/// The operations that a `mutex` keeps apart.
pub fn exclusive(spec: &Specification, mutex: DefinitionId) -> Vec<DefinitionId> {
    let definition = spec.definition(mutex);
    let is_operation = |id: &DefinitionId| {
        let own = spec.definition(*id);
        matches!(own.kind, DefinitionKind::Operation(_)) && !own.modifiers.is_static && !own.modifiers.is_pure
    };
    match &definition.kind {
        DefinitionKind::Mutex(names) if names.is_empty() => {
            outline::members(spec, definition.module).filter(is_operation).collect()
        }
        DefinitionKind::Mutex(names) => named(spec, names),
        _ => Vec::new(),
    }
}

/// The operations of which none is active where the predicate holds.
fn idle(spec: &Specification, predicate: &Expr, is_zero: bool) -> Vec<DefinitionId> {
    match (&predicate.kind, is_zero) {
        (ExprKind::Binary(Binary::And, a, b), false) | (ExprKind::Binary(Binary::Add, a, b), true) => {
            let (a, b) = (idle(spec, a, is_zero), idle(spec, b, is_zero));
            if is_zero && (a.is_empty() || b.is_empty()) { Vec::new() } else { [a, b].concat() }
        }
        (ExprKind::Binary(Binary::Equal, count, zero), false) if matches!(&zero.kind, ExprKind::Literal(Literal::Number(n)) if n.is_zero()) => {
            idle(spec, count, true)
        }
        (ExprKind::History(Counter::Active, names), true) => named(spec, names),
        _ => Vec::new(),
    }
}

impl<'a> Sharing<'a> {
    pub fn new(spec: &'a Specification) -> Self {
        let (mut synchronised, mut counted, mut waits_for) = (Set::default(), Set::default(), Set::default());
        for id in (0..spec.definitions.len() as u32).map(DefinitionId) {
            let (waiting, active) = match &spec.definition(id).kind {
                DefinitionKind::Permission(name, predicate) => {
                    for node in Node::Expr(predicate).descendants() {
                        if let Node::Expr(Expr { kind: ExprKind::History(_, names), .. }) = node {
                            counted.extend(named(spec, names));
                        }
                    }
                    (spec.operations_named(name).to_vec(), idle(spec, predicate, false))
                }
                _ => (exclusive(spec, id), exclusive(spec, id)),
            };
            waits_for.extend(waiting.iter().flat_map(|&a| active.iter().map(move |&b| (a, b))));
            synchronised.extend(waiting);
        }
        synchronised.extend(&counted);
        let (in_threads, remote, writers, callers, exposed) = Default::default();
        Sharing { spec, synchronised, counted, waits_for, in_threads, remote, writers, callers, exposed }
    }

    /// `writes` gives what a definition assigns itself.
    pub fn complete<'e>(
        &mut self,
        graph: &DiGraphMap<DefinitionId, ()>,
        writes: impl Fn(DefinitionId) -> &'e Set<DefinitionId>,
    ) {
        let spec = self.spec;
        let starts = |id: &DefinitionId| {
            matches!(spec.definition(*id).kind, DefinitionKind::Thread(_)) || spec.definition(*id).modifiers.is_async
        };
        self.in_threads = graph.nodes().filter(starts).flat_map(|root| Dfs::new(graph, root).iter(graph)).collect();
        if self.in_threads.is_empty() {
            return;
        }
        for id in graph.nodes() {
            self.callers.insert(id, graph.neighbors_directed(id, Incoming).collect());
            outline::body(spec, id).into_iter().flat_map(Node::descendants).for_each(|node| self.note_remote(node));
            // A constructor is taken to have finished before a thread sees its object.
            let is_constructor = matches!(spec.definition(id).kind, DefinitionKind::Constructor(_));
            for &variable in writes(id).iter().filter(|&&v| !is_constructor || spec.definition(v).modifiers.is_static) {
                self.writers.entry(variable).or_default().push(id);
                self.exposed[Exposure::ToThreads as usize].extend(self.in_threads.contains(&id).then_some(variable));
                self.exposed[Exposure::ToAll as usize].insert(variable);
            }
        }
    }

    fn note_remote(&mut self, node: Node) {
        let spec = self.spec;
        let targets = match node {
            Node::Expr(expr) => {
                let callable = |member| if let Resolution::Callable(id) = member { Some(id) } else { None };
                return self.remote.extend(spec.members(expr).iter().filter_map(|member| callable(member.1)));
            }
            Node::Stmt(stmt) => match &stmt.kind {
                StmtKind::Assign(assignment) => std::slice::from_ref(&**assignment),
                StmtKind::Atomic(all) => all,
                _ => return,
            },
            Node::Pattern(_) => return,
        };
        for target in targets.iter().map(|assignment| &assignment.target) {
            if Node::Expr(target).descendants().any(|part| matches!(part, Node::Expr(e) if !spec.members(e).is_empty()))
            {
                self.remote.extend(assigned(spec, target));
            }
        }
    }

    pub fn has_threads(&self) -> bool {
        !self.in_threads.is_empty()
    }

    pub fn is_synchronised(&self, id: DefinitionId) -> bool {
        self.synchronised.contains(&id)
    }

    pub fn exposed(&self, exposure: Exposure) -> &Set<DefinitionId> {
        &self.exposed[exposure as usize]
    }

    /// What can change between the statements of the definition itself. A pure operation runs in one step.
    pub fn exposure(&self, id: DefinitionId) -> Exposure {
        let exposure = if self.in_threads.contains(&id) { Exposure::ToAll } else { Exposure::ToThreads };
        let is_open = match outline::body(self.spec, id) {
            _ if !self.has_threads() || self.spec.definition(id).modifiers.is_pure => false,
            _ if self.is_synchronised(id) => true,
            Some(Node::Stmt(body)) => {
                let is_step = |node: &Node| match node {
                    Node::Stmt(stmt) => !matches!(&stmt.kind, StmtKind::Block(variables, _) if variables.is_empty()),
                    _ => false,
                };
                Node::Stmt(body).descendants().filter(is_step).nth(1).is_some()
                    && self.observes(Node::Stmt(body), exposure)
            }
            _ => false,
        };
        if is_open { exposure } else { Exposure::None }
    }

    /// Whether the text names an exposed variable or an operation.
    pub fn observes(&self, text: Node, exposure: Exposure) -> bool {
        let sees = |resolution| match resolution {
            Resolution::Variable(id) => self.exposed(exposure).contains(&id),
            Resolution::Callable(id) => !matches!(self.spec.definition(id).kind, DefinitionKind::Function(_)),
            _ => false,
        };
        text.descendants()
            .any(|node| matches!(node, Node::Expr(expr) if resolutions(self.spec, expr).into_iter().any(sees)))
    }

    /// The exposed variables of its own object that no other thread can write while the definition runs.
    pub fn kept(&self, id: DefinitionId) -> Vec<DefinitionId> {
        let spec = self.spec;
        let is_apart = |a: DefinitionId, b: DefinitionId| {
            let is_thread = matches!(&spec.definition(a).kind, DefinitionKind::Thread(thread) if matches!(**thread, Thread::Procedural(_)));
            (a == b && is_thread) || (self.waits_for.contains(&(a, b)) && self.waits_for.contains(&(b, a)))
        };
        let is_harmless = |&writer: &DefinitionId| {
            let is_alone = !self.in_threads.contains(&id) && !self.in_threads.contains(&writer);
            is_alone
                || self
                    .only_under(id, &mut Vec::new(), &|a| self.only_under(writer, &mut Vec::new(), &|b| is_apart(a, b)))
        };
        let is_kept = |variable: &DefinitionId| {
            !spec.definition(*variable).modifiers.is_static
                && !self.remote.contains(variable)
                && self.writers.get(variable).is_some_and(|writers| writers.iter().all(is_harmless))
        };
        outline::members(spec, spec.definition(id).module).filter(is_kept).collect()
    }

    /// Whether it runs only as part of definitions that pass the test, on their own object.
    fn only_under(&self, id: DefinitionId, seen: &mut Vec<DefinitionId>, test: &dyn Fn(DefinitionId) -> bool) -> bool {
        if seen.contains(&id) || test(id) {
            return true;
        }
        seen.push(id);
        let (definition, callers) = (self.spec.definition(id), &self.callers[&id]);
        matches!(definition.kind, DefinitionKind::Operation(_))
            && definition.modifiers.access != Access::Public
            && !(definition.modifiers.is_async || self.remote.contains(&id) || callers.is_empty())
            && callers.iter().all(|&caller| self.only_under(caller, seen, test))
    }
}
