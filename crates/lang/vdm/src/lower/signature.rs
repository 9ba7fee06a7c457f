//! The parameters, results and clauses of functions and operations, and of the functions that clauses define.

use crate::checked::{DefinitionId, DefinitionKind, Derived, Specification};
use crate::syntax::{self, Contract, Expr, ExprKind, Pattern, Relation, TypeDefinition};
use crate::types::Type;

pub struct Heading {
    /// Several if it is curried.
    pub lists: Vec<Vec<Type>>,
    pub result: Type,
}

impl Heading {
    pub fn parameters(&self) -> impl Iterator<Item = &Type> {
        self.lists.iter().flatten()
    }
}

pub fn function(spec: &Specification, id: DefinitionId) -> Option<&syntax::Function> {
    match &spec.definition(id).kind {
        DefinitionKind::Function(function) | DefinitionKind::LocalFunction(function) => Some(function),
        _ => None,
    }
}

pub fn operation(spec: &Specification, id: DefinitionId) -> Option<&syntax::Operation> {
    match &spec.definition(id).kind {
        DefinitionKind::Operation(operation) | DefinitionKind::Constructor(operation) => Some(operation),
        _ => None,
    }
}

pub fn contract(spec: &Specification, id: DefinitionId) -> Option<&Contract> {
    operation(spec, id).map(|operation| &operation.contract)
}

pub fn type_definition(spec: &Specification, id: DefinitionId) -> Option<&TypeDefinition> {
    match &spec.definition(id).kind {
        DefinitionKind::Type(definition) => Some(definition),
        DefinitionKind::State(state, _) => Some(&state.record),
        _ => None,
    }
}

/// The `ord` clause, or for [`Derived::Eq`] the `eq` clause.
pub fn relation(spec: &Specification, id: DefinitionId, derived: Derived) -> &Relation {
    let definition = type_definition(spec, id).expect("only a type has a relation");
    if derived == Derived::Eq { &definition.equality } else { &definition.order }.as_ref().expect("the clause is there")
}

/// The type of the values that such a clause compares.
pub fn compared(spec: &Specification, id: DefinitionId, derived: Derived) -> Type {
    match spec.matched_type(&relation(spec, id, derived).left) {
        Type::Maximal(record) => Type::Record(*record),
        other => other.clone(),
    }
}

pub fn patterns(spec: &Specification, id: DefinitionId) -> Vec<&Pattern> {
    match (function(spec, id), operation(spec, id)) {
        (Some(function), _) => function.parameters.iter().flatten().collect(),
        (_, operation) => operation.into_iter().flat_map(|operation| &operation.parameters).collect(),
    }
}

/// The patterns for an implicit definition's results.
pub fn results(spec: &Specification, id: DefinitionId) -> Vec<&Pattern> {
    match function(spec, id)
        .map(|function| &function.heading)
        .or(operation(spec, id).map(|operation| &operation.heading))
    {
        Some(syntax::Heading::Implicit { results, .. }) => results.iter().map(|result| &result.0).collect(),
        _ => Vec::new(),
    }
}

pub fn pre(spec: &Specification, id: DefinitionId) -> Option<&Expr> {
    function(spec, id).map_or_else(|| contract(spec, id)?.pre.as_ref(), |function| function.pre.as_ref())
}

pub fn post(spec: &Specification, id: DefinitionId) -> Option<&Expr> {
    function(spec, id).map_or_else(|| contract(spec, id)?.post.as_ref(), |function| function.post.as_ref())
}

pub fn measure(spec: &Specification, id: DefinitionId) -> Option<&Expr> {
    let written = function(spec, id).map_or(&spec.definition(id).annotations.measure, |function| &function.measure);
    written.as_ref().filter(|measure| !matches!(measure.kind, ExprKind::NotYetSpecified))
}

/// A natural number, or a tuple of them.
fn measure_type(spec: &Specification, id: DefinitionId) -> Type {
    let mut ty = measure(spec, id).map_or(&Type::NAT, |measure| spec.type_of(measure));
    loop {
        match spec.types.alternatives(ty)[..] {
            [Type::Function { signature, .. }] => ty = &signature.result,
            [Type::Product(parts), ..] => return Type::Product(vec![Type::NAT; parts.len()].into()),
            _ => return Type::NAT,
        }
    }
}

/// The state that the clauses of an operation in a module take as a parameter.
pub fn state(spec: &Specification, id: DefinitionId) -> Option<DefinitionId> {
    operation(spec, id).and(spec.state_of(spec.definition(id).module))
}

/// An operation's object is not among the parameters.
pub fn heading(spec: &Specification, id: DefinitionId, derived: Option<Derived>) -> Heading {
    let single = |parameters: Vec<Type>, result: Type| Heading { lists: vec![parameters], result };
    match derived {
        Some(Derived::Inv | Derived::Init) => return single(vec![spec.types.underlying(id)], Type::BOOL),
        Some(clause @ (Derived::Eq | Derived::Ord)) => return single(vec![compared(spec, id, clause); 2], Type::BOOL),
        Some(Derived::Min | Derived::Max) => {
            let ty = super::order::declared(spec, id);
            return single(vec![ty.clone(); 2], ty);
        }
        _ => {}
    }
    let (mut lists, mut result) = (Vec::new(), &spec.definition(id).ty);
    for _ in 0..function(spec, id).map_or(1, |function| function.parameters.len()) {
        if let [Type::Function { signature, .. } | Type::Operation(signature), ..] = spec.types.alternatives(result)[..]
        {
            lists.push(signature.parameters.clone());
            result = &signature.result;
        }
    }
    let (last, state) = (lists.last_mut().expect("there is a list"), state(spec, id).map(Type::Record));
    let result = match derived {
        Some(Derived::Measure) => measure_type(spec, id),
        Some(clause) => {
            if clause == Derived::Post {
                last.extend([result.clone()].into_iter().filter(|ty| *ty != Type::Void).chain(state.clone()));
            }
            last.extend(state);
            Type::BOOL
        }
        None => result.clone(),
    };
    Heading { lists, result }
}

/// Whether its postcondition stands in the place of a body.
pub fn is_implicit(spec: &Specification, id: DefinitionId) -> bool {
    let has_body = function(spec, id)
        .map_or_else(|| operation(spec, id).is_some_and(|it| it.body.is_some()), |it| it.body.is_some());
    !has_body && post(spec, id).is_some()
}
