//! What an annotation can name at a place, so that an inferred one can be written there.

use verif_ir::{Map, Name, Term, Var};
use verif_source::Span;

use super::completion::Outcome;
use super::frame::Frame;
use super::{object, pattern, record, signature, state, terms};
use crate::checked::{DefinitionId, ModuleId};
use crate::syntax::Access;

#[derive(Clone)]
pub struct Vocabulary {
    pub module: ModuleId,
    pub names: Map<Term, String>,
    /// The fields of the cell of `self` that are visible.
    pub fields: Vec<Name>,
    pub sees_old: bool,
}

impl Vocabulary {
    fn new(f: &Frame) -> Self {
        let (spec, module) = (f.spec, f.module());
        let is_visible = |id: &DefinitionId| {
            spec.definition(*id).module == module || spec.definition(*id).modifiers.access != Access::Private
        };
        let fields = object::variables(spec, module).into_iter().filter(is_visible).map(|id| object::field(spec, id));
        let names = f.scope.object.iter().map(|own| (own.clone(), "self".into())).collect();
        Vocabulary { module, names, fields: fields.collect(), sees_old: false }
    }

    /// A later name hides an earlier one.
    fn add(&mut self, term: Term, name: String) {
        self.names.retain(|_, other| *other != name);
        self.fields.retain(|field| field.split_once('`').is_none_or(|parts| parts.1 != name));
        if term.as_const().is_none() {
            self.names.entry(term.simplified()).or_insert(name);
        }
    }

    /// Names the variables of the module's own slots, for which `value` gives a term.
    fn add_slots(&mut self, f: &mut Frame, suffix: &str, value: impl Fn(DefinitionId, &Var) -> Option<Term>) {
        let spec = f.spec;
        let own = f.out.slots.iter().filter(|slot| spec.definition(*slot.0).module == self.module);
        for (slot, whole) in Vec::from_iter(own.filter_map(|(&id, slot)| Some((id, value(id, &slot.var)?)))) {
            for (i, &variable) in state::fields(spec, slot).iter().enumerate() {
                self.add(record::field(f.out, &whole, slot, i), format!("{}{suffix}", spec.definition(variable).name));
            }
            self.add(whole, format!("{}{suffix}", spec.definition(slot).name));
        }
    }

    /// At the head of a loop.
    pub fn here(f: &mut Frame) -> Self {
        let mut found = Vocabulary::new(f);
        found.add_slots(f, "", |_, var| Some(var.term()));
        for (binder, term) in &f.scope.values {
            let is_unset =
                f.completion.variables.iter().any(|variable| variable.binder == *binder && variable.is_set.is_some());
            found.add(if is_unset { terms::unit() } else { term.clone() }, f.spec.binder(*binder).name.to_string());
        }
        found
    }

    /// In the precondition of an operation, or with its outcome in the postcondition.
    pub fn of_contract(f: &mut Frame, id: DefinitionId, inputs: &[Var], outcome: Option<&Outcome>) -> Self {
        let mut found = Vocabulary { sees_old: outcome.is_some(), ..Vocabulary::new(f) };
        let new = |slot| outcome?.slots.iter().find(|changed| changed.0 == slot).map(|changed| changed.1.clone());
        found.add_slots(f, "~", |slot, var| new(slot).map(|_| var.term()));
        found.add_slots(f, "", |slot, var| new(slot).or(Some(var.term())));
        let patterns = signature::patterns(f.spec, id);
        for (own, input) in patterns
            .iter()
            .zip(&inputs[inputs.len() - patterns.len()..])
            .filter(|pair| !pattern::name(pair.0).is_empty())
        {
            found.add(input.term(), pattern::name(own).into());
        }
        if let Some(value) = outcome.and_then(|outcome| outcome.value.as_ref()) {
            match &signature::results(f.spec, id)[..] {
                [] => found.add(value.clone(), "RESULT".into()),
                names => names
                    .iter()
                    .zip(terms::unpack(value, names.len()))
                    .for_each(|(own, part)| found.add(part, pattern::name(own).into())),
            }
        }
        found
    }
}

/// A loop of the user's.
pub struct LoopSite {
    pub statement: Span,
    pub vocabulary: Vocabulary,
}
