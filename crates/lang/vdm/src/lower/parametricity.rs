//! Which polymorphic functions can tell what their type variables stand for. Such a one is lowered anew for each
//! instantiation; any other is one procedure on boxed values.

use verif_ir::Set;

use super::{outline, representation};
use crate::checked::{DefinitionId, Resolution, Specification};
use crate::syntax::{Bind, Domain, Expr, ExprKind, Node};
use crate::types::Type;

/// Whether a type variable occurs in it.
pub fn is_open(ty: &Type) -> bool {
    matches!(ty, Type::Parameter(_)) || representation::parts(ty).into_iter().any(is_open)
}

/// Whether the expression tests for such a type, or ranges over one.
fn inspects(spec: &Specification, expr: &Expr) -> bool {
    let ranges = |bind: &Bind| matches!(&bind.domain, Domain::Type(ty) if is_open(spec.meaning(ty)));
    match &expr.kind {
        ExprKind::Is(_, ty) | ExprKind::Narrow(_, ty) => is_open(spec.meaning(ty)),
        ExprKind::Quantified(_, binds, _)
        | ExprKind::SetComprehension { binds, .. }
        | ExprKind::MapComprehension { binds, .. } => binds.iter().any(ranges),
        ExprKind::Iota(bind, _) | ExprKind::SeqComprehension { bind, .. } => ranges(bind),
        ExprKind::LetBe(inner) => ranges(&inner.bind),
        _ => false,
    }
}

pub fn inspecting(spec: &Specification) -> Set<DefinitionId> {
    let (mut found, mut calls) = (Set::default(), Vec::new());
    for id in spec.definition_ids().filter(|&id| !spec.definition(id).type_parameters.is_empty()) {
        let Some(function) = spec.definition(id).kind.function() else { continue };
        // With no body, it may give different results at different types.
        found.extend(outline::body(spec, id).is_none().then_some(id));
        let texts = [&function.body, &function.pre, &function.post, &function.measure].into_iter().flatten();
        for node in texts.flat_map(|text| Node::Expr(text).descendants()) {
            let Node::Expr(expr) = node else { continue };
            found.extend(inspects(spec, expr).then_some(id));
            let callees = outline::resolutions(spec, expr).into_iter().filter_map(Resolution::definition);
            calls.extend(callees.filter(|_| spec.type_arguments(expr).iter().any(is_open)).map(|callee| (callee, id)));
        }
    }
    let mut next = 0;
    while let Some(&callee) = found.get_index(next) {
        found.extend(calls.iter().filter(|call| call.0 == callee).map(|call| call.1));
        next += 1;
    }
    found
}
