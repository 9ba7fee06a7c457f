//! Value definitions, which may use each other in any order but not in a circle.

use verif_source::Diagnostic;

use super::graph::Graph;
use super::patterns::{self, Binders};
use super::{Checker, locals, names};
use crate::checked::{DefinitionId, DefinitionKind, Resolution};
use crate::syntax::{Binary, Expr, ExprKind, LocalDefinition, Node};

/// Checks the values. One without a written type comes after those that it names, and takes its expression's.
pub fn values(c: &mut Checker) {
    let mut graph = Graph::new(c.spec.definitions.len());
    for id in c.spec.definition_ids() {
        let DefinitionKind::Value(definition) = c.spec.definition(id).kind.clone() else { continue };
        c.enter(id);
        if definition.domain.is_some() {
            patterns::pattern(c, &mut Binders::default(), &definition.pattern, &c.spec.definition(id).ty.clone());
        }
        for node in Node::Expr(&definition.value).descendants() {
            if let Node::Expr(Expr { kind: ExprKind::Name(name), .. }) = node
                && let [Resolution::Value(other, _)] = names::meanings(c, name)[..]
                && matches!(&c.spec.definition(other).kind, DefinitionKind::Value(it) if it.domain.is_none())
            {
                graph.add(id.0, other.0);
            }
        }
    }
    for id in graph.groups().into_iter().flat_map(|group| group.members).map(DefinitionId) {
        let DefinitionKind::Value(definition) = c.spec.definition(id).kind.clone() else { continue };
        c.enter(id);
        let ty = locals::value(c, &definition);
        if definition.domain.is_none() {
            patterns::pattern(c, &mut Binders::default(), &definition.pattern, &ty);
            c.definition_mut(id).ty = ty;
        }
    }
}

/// Reports each value whose evaluation certainly needs the value itself.
pub fn cycles(c: &mut Checker) {
    let mut graph = Graph::new(c.spec.definitions.len());
    for id in c.spec.definition_ids() {
        let mut pending = match &c.spec.definition(id).kind {
            DefinitionKind::Value(definition) => vec![&definition.value],
            DefinitionKind::InstanceVariable(variable) => variable.initial.iter().collect(),
            DefinitionKind::Function(function) if function.parameters.len() == 1 => function.body.iter().collect(),
            _ => continue,
        };
        while let Some(e) = pending.pop() {
            let called = if let ExprKind::Apply(callee, _) = &e.kind { c.spec.resolution(callee) } else { None };
            if let (Some(Resolution::Value(other, _) | Resolution::Variable(other)), _)
            | (_, Some(Resolution::Callable(other))) = (c.spec.resolution(e), called)
            {
                graph.add(id.0, other.0);
            }
            pending.extend(certainly_evaluated(e));
        }
    }
    for group in graph.groups().into_iter().filter(|group| group.is_cycle) {
        let members: Vec<_> = group.members.iter().map(|&id| c.spec.definition(DefinitionId(id))).collect();
        if let Some(value) = members.iter().find(|it| it.kind.function().is_none()) {
            let mut error = Diagnostic::error(value.at, format!("the value of `{}` depends on itself", value.name));
            error
                .labels
                .extend(members.iter().filter(|it| it.at != value.at).take(3).map(|it| (it.at, "through this".into())));
            c.report(error);
        }
    }
}

fn certainly_evaluated(e: &Expr) -> Vec<&Expr> {
    use ExprKind::*;
    let binds = match &e.kind {
        If(first, ..) | Binary(self::Binary::And | self::Binary::Or | self::Binary::Implies, first, _) => {
            return vec![first];
        }
        Cases(cases) => return vec![&cases.subject],
        Let(local) => {
            let values = local.definitions.iter().filter_map(|it| match it {
                LocalDefinition::Value(definition) => Some(&definition.value),
                LocalDefinition::Function(_) => None,
            });
            return values.chain([&local.body]).collect();
        }
        Quantified(_, binds, _)
        | SetComprehension { binds, .. }
        | MapComprehension { binds, .. }
        | Lambda(binds, _) => &binds[..],
        Iota(bind, _) | SeqComprehension { bind, .. } => std::slice::from_ref(&**bind),
        _ => {
            let operand = |node| if let Node::Expr(operand) = node { Some(operand) } else { None };
            return Node::Expr(e).children().into_iter().filter_map(operand).collect();
        }
    };
    binds.iter().filter_map(|bind| bind.domain.source()).collect()
}
