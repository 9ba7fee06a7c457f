//! The warnings, and `@Warning`, which hides them by number.

use verif_source::{Diagnostic, Span};

use super::Checker;
use crate::checked::DefinitionKind;
use crate::syntax::{Access, Dialect};

/// Each has VDMJ's number, so that a specification's annotations work for both tools.
#[derive(Clone, Copy)]
pub enum Warning {
    Incomparable = 3087,
    NoAlternative = 3090,
    Unused = 5000,
    Uninitialised = 5001,
    Unreachable = 5006,
    Hides = 5008,
    ImpureGuard = 5033,
}

/// Adds the warnings that need the whole specification, and gives all that are not hidden.
pub fn finish(c: &mut Checker, hidden: &[(u32, Span)]) -> Vec<Diagnostic> {
    for binder in c.unused_binders.iter().map(|&id| c.spec.binder(id)) {
        c.warnings
            .push((Warning::Unused, Diagnostic::warning(binder.span, format!("`{}` is never used", binder.name))));
    }
    for id in c.spec.definition_ids() {
        use DefinitionKind::*;
        c.enter(id);
        let definition = c.spec.definition(id);
        let (name, at) = (definition.name.clone(), definition.at);
        let is_internal = match &definition.kind {
            LocalFunction(_) => true,
            Type(_) | Value(_) | Function(_) | Operation(_) | InstanceVariable(_) => match c.spec.dialect {
                Dialect::Sl => !c.namespaces[definition.module.index()].exports(id),
                _ => definition.modifiers.access == Access::Private && definition.overrides.is_empty(),
            },
            _ => false,
        };
        if is_internal && !c.used_definitions.contains(&id) {
            c.warn(Warning::Unused, at, format!("`{name}` is never used"));
        } else if matches!(&definition.kind, InstanceVariable(it) if it.initial.is_none()) && !c.assigned.contains(&id)
        {
            c.warn(Warning::Uninitialised, at, format!("`{name}` is never given a value"));
        }
    }
    let hidden = outermost(hidden);
    let is_shown = |(warning, diagnostic): &(Warning, Diagnostic)| {
        let Some(span) = diagnostic.span else { return true };
        let place = (*warning as u32, Span { end: u32::MAX, ..span });
        let before = &hidden[..hidden.partition_point(|region| *region <= place)];
        !before.last().is_some_and(|&region| covers(region, (*warning as u32, span)))
    };
    c.warnings.drain(..).filter(is_shown).map(|(_, diagnostic)| diagnostic).collect()
}

fn covers((number, outer): (u32, Span), (other, inner): (u32, Span)) -> bool {
    number == other && outer.file == inner.file && outer.start <= inner.start && inner.start < outer.end
}

/// Sorted, and without those that lie within another.
fn outermost(regions: &[(u32, Span)]) -> Vec<(u32, Span)> {
    let mut regions = regions.to_vec();
    regions.sort_by_key(|&(number, span)| (number, span.file, span.start, std::cmp::Reverse(span.end)));
    regions.dedup_by(|inner, outer| covers(*outer, *inner));
    regions
}
