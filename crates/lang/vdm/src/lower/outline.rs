//! Questions about one definition, or one name, that its text alone answers.

use verif_ir::Set;

use crate::checked::{DefinitionId, DefinitionKind, ModuleId, Resolution, Specification};
use crate::syntax::{Contract, Expr, ExprKind, Node, StmtKind, Thread};

/// The text that runs when the definition does, without its contract.
pub fn body(spec: &Specification, id: DefinitionId) -> Option<Node<'_>> {
    match &spec.definition(id).kind {
        DefinitionKind::Function(function) | DefinitionKind::LocalFunction(function) => function
            .body
            .as_ref()
            .filter(|body| !matches!(body.kind, ExprKind::NotYetSpecified | ExprKind::SubclassResponsibility))
            .map(Node::Expr),
        DefinitionKind::Operation(operation) | DefinitionKind::Constructor(operation) => operation
            .body
            .as_ref()
            .filter(|body| !matches!(body.kind, StmtKind::NotYetSpecified | StmtKind::SubclassResponsibility))
            .map(Node::Stmt),
        DefinitionKind::Value(value) => Some(Node::Expr(&value.value)),
        DefinitionKind::InstanceVariable(variable) => variable.initial.as_ref().map(Node::Expr),
        DefinitionKind::Thread(thread) => Some(match &**thread {
            Thread::Procedural(body) => Node::Stmt(body),
            Thread::Repeated { operation, .. } => Node::Expr(operation),
        }),
        _ => None,
    }
}

/// Whether only the subclasses give it a body.
pub fn is_abstract(spec: &Specification, id: DefinitionId) -> bool {
    match &spec.definition(id).kind {
        DefinitionKind::Function(function) => {
            function.body.as_ref().is_some_and(|body| matches!(body.kind, ExprKind::SubclassResponsibility))
        }
        DefinitionKind::Operation(operation) => {
            operation.body.as_ref().is_some_and(|body| matches!(body.kind, StmtKind::SubclassResponsibility))
        }
        _ => false,
    }
}

/// The variables that an operation or a specification statement without a body may change.
pub fn framed(spec: &Specification, module: ModuleId, contract: &Contract) -> Vec<DefinitionId> {
    if contract.externals.is_empty() {
        let is_variable = |id: &DefinitionId| {
            matches!(spec.definition(*id).kind, DefinitionKind::StateVariable(..) | DefinitionKind::InstanceVariable(_))
        };
        let own = spec.state_of(module).into_iter().flat_map(|state| match &spec.definition(state).kind {
            DefinitionKind::State(_, variables) => variables.clone(),
            _ => Vec::new(),
        });
        return Set::from_iter(own.chain(members(spec, module).filter(is_variable))).into_iter().collect();
    }
    let written = contract.externals.iter().filter(|external| external.writes);
    written.filter_map(|external| variable(spec.resolution(&external.variable)?)).collect()
}

/// The definitions of a class and of all that it inherits from, those of superclasses first.
pub fn members(spec: &Specification, class: ModuleId) -> impl Iterator<Item = DefinitionId> {
    spec.types.ancestors(class).iter().rev().flat_map(|&owner| spec.module(owner).definitions.iter().copied())
}

/// The class's own constructor without parameters.
pub fn default_constructor(spec: &Specification, class: ModuleId) -> Option<DefinitionId> {
    let is_default = |id: &DefinitionId| matches!(&spec.definition(*id).kind, DefinitionKind::Constructor(operation) if operation.parameters.is_empty());
    spec.module(class).definitions.iter().copied().find(is_default)
}

fn variable(resolution: Resolution) -> Option<DefinitionId> {
    if let Resolution::Variable(id) = resolution { Some(id) } else { None }
}

pub fn resolutions(spec: &Specification, expr: &Expr) -> Vec<Resolution> {
    let own = spec.resolution(expr).filter(|_| !matches!(expr.kind, ExprKind::Field(..)));
    own.into_iter().chain(spec.members(expr).iter().map(|member| member.1)).collect()
}

/// The variables that an assignment to a state designator changes.
pub fn assigned(spec: &Specification, target: &Expr) -> Vec<DefinitionId> {
    let mut own = Vec::from_iter(resolutions(spec, target).into_iter().filter_map(variable));
    match (&target.kind, spec.resolution(target)) {
        (ExprKind::Field(whole, name), _) if !spec.types.field(spec.type_of(whole), &name.text).is_empty() => {
            own.extend(assigned(spec, whole));
        }
        (ExprKind::Apply(whole, _), _) => own.extend(assigned(spec, whole)),
        (_, Some(Resolution::State(id))) => own.extend(framed(spec, spec.definition(id).module, &Contract::default())),
        _ => {}
    }
    own
}
