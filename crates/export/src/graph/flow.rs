//! A program's control-flow graphs, in which statements, checks and tests have boxes of their own.

use verif_ir::cfg::{self, Action, Cfg, Exit, Loops};
use verif_ir::{CallStatement, Callee, Procedure, Program, Trust, Var};

use super::{Edge, Graph, Node, NodeId, Role};
use crate::label::{Labels, application};

/// The graphs of the procedures that the user wrote to be verified, one after another.
pub(super) fn graph(program: &Program, labels: Labels) -> Graph {
    let mut graph = Graph::default();
    for procedure in &program.procedures {
        if procedure.interface.trust == Trust::Verified && !procedure.interface.is_hidden {
            add_procedure(&mut graph, procedure, program, labels);
        }
    }
    graph
}

fn add_procedure(graph: &mut Graph, procedure: &Procedure, program: &Program, labels: Labels) {
    let cfg = Cfg::new(procedure, Loops::Keep);
    let mut blocks: Vec<Vec<Node>> = cfg.nodes.iter().map(|block| boxes(block, program, labels)).collect();
    let title = if program.procedures.len() == 1 { "start" } else { &procedure.name };
    blocks[0].insert(0, start(title, procedure, labels));

    // An edge to a block that has no boxes goes on to where that block leads.
    let mut entries: Vec<NodeId> = Vec::new();
    let mut count = graph.nodes.len();
    for boxes in &blocks {
        entries.push(count);
        count += boxes.len();
    }
    for (id, block) in cfg.nodes.iter().enumerate().rev() {
        if let (Exit::Goto(target), []) = (&block.exit, blocks[id].as_slice()) {
            entries[id] = entries[*target];
        }
    }

    for (block, boxes) in cfg.nodes.iter().zip(blocks) {
        let end = graph.nodes.len() + boxes.len();
        for mut node in boxes {
            let next = graph.nodes.len() + 1;
            node.edges = if next < end { vec![Edge { target: next, outcome: None }] } else { exits(block, &entries) };
            graph.nodes.push(node);
        }
    }
}

fn start(title: &str, procedure: &Procedure, labels: Labels) -> Node {
    let mut start = Node::headed(Role::Terminal, title);
    if !procedure.inputs.is_empty() {
        start.write(None, &format!("input {}", names(&procedure.inputs)));
    }
    let contract = &procedure.interface.contract;
    let requires = contract.requires.iter().map(|formula| ("requires", formula));
    for (word, formula) in requires.chain(contract.ensures.iter().map(|clause| ("ensures", &clause.formula))) {
        start.write(None, &format!("{word} {}", labels.term(formula)));
    }
    start
}

fn boxes(block: &cfg::Node, program: &Program, labels: Labels) -> Vec<Node> {
    let mut boxes = Vec::from_iter(block.head_of.map(|id| Node::headed(Role::Head, &format!("loop {}", id.0 + 1))));
    for (action, span) in &block.actions {
        let empty = match action {
            Action::Check(id, _) => Node::check(*id, labels),
            _ => Node::new(Role::Statements),
        };
        if boxes.last().is_none_or(|last| last.heading != empty.heading) {
            boxes.push(empty);
        }
        let text = describe(action, program, labels);
        boxes.last_mut().expect("a box for this action").write(Some(labels.line(*span)), &text);
    }
    match &block.exit {
        Exit::Goto(_) => {}
        Exit::Stop => boxes.push(Node::headed(Role::Terminal, "end")),
        Exit::Branch { condition, span, .. } => {
            let head = boxes.pop_if(|last| last.role == Role::Head);
            let mut test = head.map_or_else(|| Node::new(Role::Test), |head| Node { role: Role::LoopTest, ..head });
            test.write(Some(labels.line(*span)), &labels.term(condition));
            boxes.push(test);
        }
    }
    boxes
}

fn exits(block: &cfg::Node, entries: &[NodeId]) -> Vec<Edge> {
    let edge = |target: &cfg::NodeId, outcome| Edge { target: entries[*target], outcome };
    match &block.exit {
        Exit::Stop => Vec::new(),
        Exit::Goto(target) => vec![edge(target, None)],
        Exit::Branch { then, otherwise, .. } => vec![edge(then, Some(true)), edge(otherwise, Some(false))],
    }
}

fn describe(action: &Action, program: &Program, labels: Labels) -> String {
    match action {
        Action::Assign(var, value) => format!("{} := {}", var.name(), labels.term(value)),
        Action::Havoc(var) => format!("havoc {}", var.name()),
        Action::Forget(_, vars) => format!("havoc {}", names(vars)),
        Action::Assume(formula) => format!("assume {}", labels.term(formula)),
        Action::Check(_, formula) => labels.term(formula),
        Action::Await(formula) => format!("await {}", labels.term(formula)),
        Action::Spawn(call) => format!("spawn {}", describe(&Action::Call(call.clone()), program, labels)),
        Action::Call(CallStatement { result, callee, args }) => {
            let target = result.as_ref().map_or_else(String::new, |var| format!("{} := ", var.name()));
            let callee = match callee {
                Callee::Procedure(id, _) => program[*id].name.clone(),
                Callee::Value(function) => labels.term(function),
            };
            target + &application(&callee, args.iter().map(|arg| labels.term(arg)))
        }
    }
}

fn names(vars: &[Var]) -> String {
    vars.iter().map(|var| &**var.name()).collect::<Vec<_>>().join(", ")
}
