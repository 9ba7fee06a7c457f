use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::{Action, Cfg, Exit, NodeId};
use crate::{Set, Term, Var};

/// Which variables can still affect a branch, an assumption or a check (strong liveness).
pub struct Liveness {
    vars: Set<Var>,
    at_start: Vec<FixedBitSet>,
}

impl Liveness {
    pub fn new(cfg: &Cfg) -> Self {
        let mut vars: Set<Var> = cfg.inputs.iter().cloned().collect();
        let effects: Vec<Vec<Effect>> = cfg.nodes.iter().map(|node| effects(node, &mut vars)).collect();
        let mut sources = vec![Vec::new(); cfg.nodes.len()];
        for (id, node) in cfg.nodes.iter().enumerate() {
            node.exit.targets().into_iter().for_each(|target| sources[target].push(id));
        }
        let mut at_start = vec![FixedBitSet::new(); cfg.nodes.len()];
        let mut pending: BTreeSet<NodeId> = (0..cfg.nodes.len()).collect();
        while let Some(id) = pending.pop_last() {
            let mut live = FixedBitSet::with_capacity(vars.len());
            cfg.nodes[id].exit.targets().into_iter().for_each(|target| live.union_with(&at_start[target]));
            for effect in effects[id].iter().rev() {
                if effect.writes.is_none_or(|var| live.contains(var)) {
                    effect.writes.into_iter().for_each(|var| live.remove(var));
                    live.extend(effect.reads.iter().copied());
                }
            }
            if !live.is_subset(&at_start[id]) {
                at_start[id] = live;
                pending.extend(&sources[id]);
            }
        }
        Liveness { vars, at_start }
    }

    /// The variables that are live at the start of a node, oldest first.
    pub fn at(&self, node: NodeId) -> Vec<Var> {
        let mut live: Vec<Var> = self.at_start[node].ones().map(|i| self.vars[i].clone()).collect();
        live.sort();
        live
    }

    pub fn is_live(&self, var: &Var, node: NodeId) -> bool {
        self.vars.get_index_of(var).is_some_and(|i| self.at_start[node].contains(i))
    }
}

/// The reads matter only if nothing is written, or what is written is live.
struct Effect {
    writes: Option<usize>,
    reads: Vec<usize>,
}

fn effects(node: &super::Node, vars: &mut Set<Var>) -> Vec<Effect> {
    let mut effects = Vec::new();
    let mut add = |writes: Option<&Var>, reads: Option<&Term>| {
        let writes = writes.map(|var| vars.insert_full(var.clone()).0);
        let reads = Term::free_vars(reads).into_iter().map(|var| vars.insert_full(var).0).collect();
        effects.push(Effect { writes, reads });
    };
    for (action, _) in &node.actions {
        match action {
            Action::Assign(var, value) => add(Some(var), Some(value)),
            Action::Havoc(var) => add(Some(var), None),
            Action::Forget(_, forgotten) => forgotten.iter().for_each(|var| add(Some(var), None)),
            Action::Assume(formula) | Action::Check(_, formula) | Action::Await(formula) => add(None, Some(formula)),
            Action::Call(call) | Action::Spawn(call) => {
                call.terms().for_each(|term| add(None, Some(term)));
                add(call.result.as_ref(), None);
            }
        }
    }
    if let Exit::Branch { condition, .. } = &node.exit {
        add(None, Some(condition));
    }
    effects
}
