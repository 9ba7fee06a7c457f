//! `let`, `def` and `cases`, whose bodies are expressions, statements or traces.

use super::conformance::{expect, fits};
use super::expressions::expression;
use super::patterns::{self, Binders};
use super::references::{self, Use};
use super::{Checker, functions, names};
use crate::checked::Resolution;
use crate::syntax::{Cases, Domain, ExprKind, LocalDefinition, PatternKind, ValueDefinition};
use crate::types::Type;

/// Brings the definitions into scope.
pub fn definitions(c: &mut Checker, definitions: &[LocalDefinition]) {
    for definition in definitions {
        match definition {
            LocalDefinition::Value(definition) if alias(c, definition).is_some() => {}
            LocalDefinition::Value(definition) => {
                let ty = value(c, definition);
                patterns::introduce(c, [(&definition.pattern, &ty)]);
            }
            LocalDefinition::Function(function) => functions::local(c, function),
        }
    }
}

/// Checks `let g = f`, if `f` is polymorphic. Then `g` is another name for `f`, and takes types as that does.
fn alias(c: &mut Checker, definition: &ValueDefinition) -> Option<()> {
    let ValueDefinition { pattern, domain: None, value } = definition else { return None };
    let (PatternKind::Identifier(alias), ExprKind::Name(name)) = (&pattern.kind, &value.kind) else { return None };
    let [function @ Resolution::Callable(id)] = names::meanings(c, name)[..] else { return None };
    let unknown =
        Some(vec![Type::Any; c.spec.definition(id).type_parameters.len()]).filter(|types| !types.is_empty())?;
    let ty = references::used(c, value, Use { arguments: None, instance: Some(&unknown) });
    patterns::pattern(c, &mut Binders::default(), pattern, &ty);
    c.locals.add(alias.clone(), function);
    Some(())
}

/// Checks the right side, and gives the type that the pattern is matched against.
pub fn value(c: &mut Checker, definition: &ValueDefinition) -> Type {
    let Some(domain) = &definition.domain else { return expression(c, &definition.value) };
    let declared = patterns::domain(c, domain);
    if matches!(domain, Domain::Type(_)) {
        expect(c, &definition.value, &declared);
        return declared;
    }
    let ty = expression(c, &definition.value);
    fits(c, &definition.value, &declared);
    ty
}

/// What `check` gives for each body.
pub fn cases<Body, T>(c: &mut Checker, cases: &Cases<Body>, check: fn(&mut Checker, &Body) -> T) -> Vec<T> {
    let subject = expression(c, &cases.subject);
    let mut results = Vec::new();
    for alternative in &cases.alternatives {
        results.push(c.scoped(|c| {
            patterns::alternatives(c, &alternative.patterns, &subject);
            check(c, &alternative.body)
        }));
    }
    results.extend(cases.others.as_ref().map(|body| check(c, body)));
    results
}
