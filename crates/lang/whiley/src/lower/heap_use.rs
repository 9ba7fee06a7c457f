//! Which functions, properties and types depend on the heap. In the core it is an input of those that do.

use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};
use rustc_hash::FxHashSet;

use super::representation::constituents;
use crate::syntax::CallableKind;
use crate::typed::{CallableId, ExprId, ExprKind, Program};
use crate::types::{DefinitionId, Type, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Node {
    Heap,
    Callable(usize),
    Definition(DefinitionId),
}

pub struct HeapUse {
    readers: FxHashSet<Node>,
    any_type_reads: bool,
}

impl HeapUse {
    pub fn new(program: &Program) -> Self {
        let mut needed_by = DiGraphMap::<Node, ()>::new();
        needed_by.add_node(Node::Heap);
        let mut add = |node, exprs: Vec<ExprId>, types: Vec<Type>| {
            needed_by.extend(needs(program, exprs, types).into_iter().map(|needed| (needed, node)));
        };
        if program.exprs.iter().any(|expr| matches!(expr.kind, ExprKind::Dereference(_))) {
            for (id, constraint) in program.constraints.iter().enumerate() {
                add(
                    Node::Definition(DefinitionId(id)),
                    constraint.clauses.clone(),
                    vec![program[constraint.subject].ty],
                );
            }
            for (id, callable) in program.callables.iter().enumerate().filter(|(_, c)| c.kind != CallableKind::Method) {
                let signature = &callable.signature;
                add(Node::Callable(id), callable.exprs(), [&signature.parameters[..], &[signature.result]].concat());
            }
        }
        let readers: FxHashSet<Node> = Dfs::new(&needed_by, Node::Heap).iter(&needed_by).collect();
        HeapUse { any_type_reads: readers.iter().any(|node| matches!(node, Node::Definition(_))), readers }
    }

    pub fn by_callable(&self, id: CallableId) -> bool {
        self.readers.contains(&Node::Callable(id.0))
    }

    /// Whether a value can cease to be of this type when a cell is written.
    pub fn by_type(&self, types: &Types, ty: Type) -> bool {
        self.any_type_reads
            && constituents(types, ty).into_iter().any(|id| self.readers.contains(&Node::Definition(id)))
    }
}

fn needs(program: &Program, exprs: Vec<ExprId>, mut types: Vec<Type>) -> Vec<Node> {
    let mut needed = Vec::new();
    for expr in exprs.into_iter().flat_map(|expr| program.descendants(expr)) {
        types.push(expr.ty);
        match &expr.kind {
            ExprKind::Dereference(_) => needed.push(Node::Heap),
            ExprKind::Call(instance, _) => needed.push(Node::Callable(instance.callable.0)),
            ExprKind::Is(_, tested) => types.push(*tested),
            _ => {}
        }
    }
    types.sort_unstable();
    types.dedup();
    needed.extend(types.into_iter().flat_map(|ty| constituents(&program.types, ty)).map(Node::Definition));
    needed
}
