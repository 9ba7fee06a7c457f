//! What each definition can do besides giving a value, through all that it calls, and which ones call each other.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};
use verif_ir::Set;

use super::outline::{assigned, body, default_constructor, framed, is_abstract, members, resolutions};
use super::sharing::{Exposure, Sharing};
use crate::checked::{DefinitionId, DefinitionKind, Derived, ModuleId, Resolution, Specification};
use crate::syntax::{Expr, ExprKind, LoopHeader, Node, StmtKind};
use crate::types::Type;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    /// State variables and instance variables.
    pub writes: Set<DefinitionId>,
    /// It makes an object, starts a thread, waits, or calls an operation that has no body.
    pub acts: bool,
    pub exits: bool,
    /// Two calls on the same arguments and state may differ.
    pub is_loose: bool,
    /// What other threads may change meanwhile.
    pub exposure: Exposure,
}

impl Effect {
    pub fn add(&mut self, other: &Effect) {
        self.writes.extend(&other.writes);
        self.acts |= other.acts;
        self.exits |= other.exits;
        self.is_loose |= other.is_loose;
        self.exposure = self.exposure.max(other.exposure);
    }

    pub fn is_none(&self) -> bool {
        self.writes.is_empty() && !self.acts && !self.exits && !self.is_loose && self.exposure == Exposure::None
    }
}

/// What a function of a class uses of the object that it is called on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Nothing,
    /// To find what overrides the functions that it calls.
    Class,
    /// Only the classic release allows this.
    State,
}

fn need(spec: &Specification, id: DefinitionId) -> Need {
    let Some(function) = spec.definition(id).kind.function() else { return Need::Nothing };
    let is_own = |expr: &Expr| match (&expr.kind, spec.resolution(expr)) {
        (ExprKind::SelfObject, _) => true,
        (ExprKind::Name(_), Some(Resolution::Variable(id) | Resolution::Callable(id))) => {
            spec.definition(id).kind.function().is_none() && !spec.definition(id).modifiers.is_static
        }
        _ => false,
    };
    let texts = [&function.body, &function.pre, &function.post, &function.measure].into_iter().flatten();
    let uses_state = texts
        .flat_map(|text| Node::Expr(text).descendants())
        .any(|node| matches!(node, Node::Expr(expr) if is_own(expr)));
    if uses_state { Need::State } else { Need::Nothing }
}

pub struct Effects<'a> {
    spec: &'a Specification,
    effects: Vec<Effect>,
    /// For each definition, those that replace it.
    overriders: Vec<Vec<DefinitionId>>,
    /// For each recursive definition, the number of its group.
    groups: Vec<Option<usize>>,
    needs: Vec<Need>,
    written: Set<DefinitionId>,
    /// The operations that can run on an object before its construction has ended.
    pub in_construction: Set<DefinitionId>,
    /// The classes that some `new` names.
    pub instantiated: Set<ModuleId>,
    /// See [`parametricity`](super::parametricity).
    pub inspecting: Set<DefinitionId>,
    pub sharing: Sharing<'a>,
}

impl<'a> Effects<'a> {
    pub fn new(spec: &'a Specification) -> Self {
        let (count, ids) = (spec.definitions.len(), || (0..spec.definitions.len() as u32).map(DefinitionId));
        let mut found = Effects {
            spec,
            effects: vec![Effect::default(); count],
            overriders: vec![Vec::new(); count],
            groups: vec![None; count],
            needs: ids().map(|id| need(spec, id)).collect(),
            written: Set::default(),
            in_construction: Set::default(),
            instantiated: Set::default(),
            inspecting: super::parametricity::inspecting(spec),
            sharing: Sharing::new(spec),
        };
        for id in ids() {
            spec.definition(id).overrides.iter().for_each(|replaced| found.overriders[replaced.index()].push(id));
        }
        let mut graph = DiGraphMap::<DefinitionId, ()>::new();
        for id in ids() {
            let (effect, callees) = found.own(id);
            found.written.extend(&effect.writes);
            found.effects[id.index()] = effect;
            graph.add_node(id);
            graph.extend(callees.into_iter().map(|callee| (id, callee)));
        }
        found.sharing.complete(&graph, |id| &found.effects[id.index()].writes);
        for id in ids() {
            found.effects[id.index()].exposure = found.sharing.exposure(id);
            found.note_construction(&graph, id);
        }
        for (number, group) in kosaraju_scc(&graph).into_iter().enumerate() {
            found.close(&graph, &group, number);
        }
        found
    }

    fn note_construction(&mut self, graph: &DiGraphMap<DefinitionId, ()>, id: DefinitionId) {
        let (spec, definition) = (self.spec, self.spec.definition(id));
        if !super::object::is_class(spec, definition.module) {
            return;
        }
        for node in body(spec, id).into_iter().flat_map(Node::descendants) {
            if let Node::Expr(Expr { kind: ExprKind::New(class, _), .. }) = node {
                self.instantiated.extend(spec.types.classes(spec.meaning(class)));
            }
        }
        if let DefinitionKind::Constructor(_) | DefinitionKind::InstanceVariable(_) = definition.kind {
            let family = super::object::family(spec, definition.module);
            let reached = Dfs::new(graph, id).iter(graph);
            self.in_construction.extend(reached.filter(|&callee| family.contains(&spec.definition(callee).module)));
        }
    }

    /// Gives a group what its members and their callees, which are done, can do.
    fn close(&mut self, graph: &DiGraphMap<DefinitionId, ()>, group: &[DefinitionId], number: usize) {
        let reached = || group.iter().flat_map(|&id| graph.neighbors(id).chain([id]));
        let mut effect = Effect::default();
        reached().for_each(|id| effect.add(&self.effects[id.index()]));
        let is_replaced = |id: DefinitionId| !self.overriders[id.index()].is_empty() || is_abstract(self.spec, id);
        let is_function = |id: &DefinitionId| matches!(self.spec.definition(*id).kind, DefinitionKind::Function(_));
        let of =
            |id: DefinitionId| self.needs[id.index()].max(if is_replaced(id) { Need::Class } else { Need::Nothing });
        let is_member = |id: &DefinitionId| !self.spec.definition(*id).modifiers.is_static;
        let need = reached().filter(is_function).filter(is_member).map(of).max().unwrap_or(Need::Nothing);
        for &id in group {
            let definition = self.spec.definition(id);
            let is_operation = matches!(definition.kind, DefinitionKind::Operation(_) | DefinitionKind::Constructor(_));
            let is_loose = effect.is_loose && is_operation && !definition.modifiers.is_pure;
            self.effects[id.index()] = Effect { is_loose, ..effect.clone() };
            self.needs[id.index()] = need;
            self.groups[id.index()] = (group.len() > 1 || graph.contains_edge(id, id)).then_some(number);
        }
    }

    fn own(&self, id: DefinitionId) -> (Effect, Vec<DefinitionId>) {
        let (spec, definition) = (self.spec, self.spec.definition(id));
        let (mut effect, callees) = body(spec, id).map(|body| self.direct(definition.module, body)).unwrap_or_default();
        if let DefinitionKind::Operation(operation) | DefinitionKind::Constructor(operation) = &definition.kind {
            let is_implicit = body(spec, id).is_none() && !is_abstract(spec, id);
            if is_implicit && (spec.module(definition.module).is_embedded || super::library::native(spec, id).is_some())
            {
                effect.acts = !super::library::is_function(spec, id);
            } else if is_implicit && !definition.modifiers.is_pure {
                effect.acts = true;
                effect.writes.extend(framed(spec, definition.module, &operation.contract));
            }
            effect.acts |= self.sharing.is_synchronised(id) || definition.modifiers.is_async;
            effect.acts |= matches!(&definition.ty, Type::Operation(signature) if signature.result == Type::Void);
            effect.acts |= matches!(definition.kind, DefinitionKind::Constructor(_));
        }
        effect.acts |= matches!(definition.kind, DefinitionKind::Thread(_));
        (effect, callees)
    }

    /// What the text does itself, and what it calls.
    fn direct(&self, module: ModuleId, text: Node) -> (Effect, Vec<DefinitionId>) {
        let (spec, mut effect, mut callees) = (self.spec, Effect::default(), Vec::new());
        for node in text.descendants() {
            match node {
                Node::Expr(expr) => {
                    for resolution in resolutions(spec, expr) {
                        if let Resolution::Callable(id) = resolution {
                            let is_qualified = matches!(&expr.kind, ExprKind::Name(name) if name.module.is_some());
                            callees.extend(self.overriders[id.index()].iter().filter(|_| !is_qualified).chain([&id]));
                        }
                    }
                    match &expr.kind {
                        ExprKind::New(class, _) => {
                            effect.acts = true;
                            callees.extend(
                                spec.types.classes(spec.meaning(class)).into_iter().flat_map(|c| self.making(c)),
                            );
                        }
                        ExprKind::RawObject(_) | ExprKind::Time => effect.acts = true,
                        ExprKind::LetBe(_) => effect.is_loose = true,
                        _ => {}
                    }
                }
                Node::Stmt(stmt) => match &stmt.kind {
                    StmtKind::Assign(assignment) => effect.writes.extend(assigned(spec, &assignment.target)),
                    StmtKind::Atomic(all) => effect.writes.extend(all.iter().flat_map(|a| assigned(spec, &a.target))),
                    StmtKind::Specification(contract) => {
                        effect.acts = true;
                        effect.writes.extend(framed(spec, module, contract));
                    }
                    StmtKind::Exit(_) => effect.exits = true,
                    StmtKind::Start(_) | StmtKind::Stop(_) | StmtKind::Duration(..) | StmtKind::Cycles(..) => {
                        effect.acts = true;
                    }
                    StmtKind::LetBe(_) => effect.is_loose = true,
                    StmtKind::Nondeterministic(_) => effect.is_loose = true,
                    StmtKind::Loop(inner) => effect.is_loose |= matches!(inner.header, LoopHeader::Set(..)),
                    _ => {}
                },
                Node::Pattern(pattern) => effect.is_loose |= super::pattern::is_loose(pattern),
            }
        }
        (effect, callees)
    }

    /// What runs for each new object of the class, besides the constructor that is named.
    fn making(&self, class: ModuleId) -> Vec<DefinitionId> {
        let spec = self.spec;
        let is_initialised = |id: &DefinitionId| {
            let definition = spec.definition(*id);
            matches!(definition.kind, DefinitionKind::InstanceVariable(_)) && !definition.modifiers.is_static
        };
        let defaults = spec.types.ancestors(class)[1..].iter().filter_map(|&owner| default_constructor(spec, owner));
        members(spec, class).filter(is_initialised).chain(defaults).collect()
    }

    /// What making an object with this constructor can do.
    pub fn of_new(&self, class: ModuleId, constructor: Option<DefinitionId>) -> Effect {
        let mut effect = Effect { acts: true, ..Effect::default() };
        self.making(class).into_iter().chain(constructor).for_each(|part| effect.add(self.of(part)));
        effect
    }

    /// The variables that may differ afterwards, by what it does or by what other threads do.
    pub fn changed(&self, effect: &Effect) -> Set<DefinitionId> {
        effect.writes.iter().chain(self.sharing.exposed(effect.exposure)).copied().collect()
    }

    /// Whether any text assigns the variable.
    pub fn is_written(&self, id: DefinitionId) -> bool {
        self.written.contains(&id)
    }

    pub fn is_recursive(&self, id: DefinitionId) -> bool {
        self.groups[id.index()].is_some()
    }

    pub fn of(&self, id: DefinitionId) -> &Effect {
        &self.effects[id.index()]
    }

    /// What a part of a definition of `module` can do.
    pub fn within(&self, module: ModuleId, text: Node) -> Effect {
        let (mut effect, callees) = self.direct(module, text);
        callees.into_iter().for_each(|callee| effect.add(self.of(callee)));
        effect
    }

    /// Whether calling it takes a statement.
    pub fn is_effectful(&self, id: DefinitionId) -> bool {
        !self.of(id).is_none()
    }

    pub fn overriders(&self, id: DefinitionId) -> &[DefinitionId] {
        &self.overriders[id.index()]
    }

    pub fn is_recursive_call(&self, caller: DefinitionId, callee: DefinitionId) -> bool {
        self.groups[caller.index()].is_some() && self.groups[caller.index()] == self.groups[callee.index()]
    }

    pub fn need(&self, id: DefinitionId) -> Need {
        self.needs[id.index()]
    }

    /// Whether it is called on an object.
    pub fn takes_object(&self, id: DefinitionId, derived: Option<Derived>) -> bool {
        let definition = self.spec.definition(id);
        let is_member = !definition.modifiers.is_static && super::object::is_class(self.spec, definition.module);
        match &definition.kind {
            DefinitionKind::Operation(_) => is_member,
            DefinitionKind::Constructor(_) => derived.is_none(),
            DefinitionKind::Thread(_) => true,
            DefinitionKind::Function(_) => {
                is_member && self.needs[id.index()] >= if derived.is_none() { Need::Class } else { Need::State }
            }
            _ => false,
        }
    }
}
