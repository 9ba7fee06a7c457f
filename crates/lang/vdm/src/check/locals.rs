//! `let`, `def` and `cases`, whose bodies are expressions, statements or traces.

use super::conformance::{expect, fits};
use super::expressions::expression;
use super::{Checker, functions, patterns};
use crate::syntax::{Cases, Domain, LocalDefinition, ValueDefinition};
use crate::types::Type;

/// Brings the definitions into scope.
pub fn definitions(c: &mut Checker, definitions: &[LocalDefinition]) {
    for definition in definitions {
        match definition {
            LocalDefinition::Value(definition) => {
                let ty = value(c, definition);
                patterns::introduce(c, [(&definition.pattern, &ty)]);
            }
            LocalDefinition::Function(function) => functions::local(c, function),
        }
    }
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
