//! The way back from the core to VDM text: values, calls and formulas.

mod annotation;
mod formula;
mod invocation;
mod value;

use std::sync::Arc;

use verif_ir::{Invocation, LoopId, Notation, ProcedureId, Scope, Term, Type as Sort, Value, Var};
use verif_source::{Insertion, Sources};

use crate::checked::{DefinitionId, DefinitionKind, Specification};
use crate::lower::{self, Origins};
pub use value::Values;

pub struct Printer {
    spec: Specification,
    sources: Sources,
    values: Arc<Values>,
    origins: Origins,
}

impl Printer {
    pub fn new(spec: Specification, sources: Sources, values: Arc<Values>, origins: Origins) -> Self {
        Printer { spec, sources, values, origins }
    }

    /// The variables that a slot holds, with their values. A value definition is nothing that can be set.
    fn variables(&self, slot: DefinitionId, value: &Value) -> Option<Vec<(DefinitionId, Value)>> {
        match (&self.spec.definition(slot).kind, value.content()) {
            (DefinitionKind::State(_, variables), Value::Record(state)) => {
                let fields = lower::layout(&self.spec, slot)?;
                variables
                    .iter()
                    .zip(fields.iter())
                    .map(|(variable, field)| Some((*variable, state.get(field)?.clone())))
                    .collect()
            }
            (DefinitionKind::InstanceVariable(_), _) => Some(vec![(slot, value.clone())]),
            _ => None,
        }
    }
}

impl Notation for Printer {
    fn term(&self, term: &Term) -> Option<String> {
        // A formula that was inferred for a place may need the names there.
        let places = self
            .origins
            .loops
            .values()
            .map(|site| &site.vocabulary)
            .chain(self.origins.contracts.values().map(|both| &both[1]));
        let mut places = places.filter(|_| term.as_var().is_none()).map(Some).chain([None]);
        places.find_map(|vocabulary| formula::Formulas::new(self, vocabulary).text(term))
    }

    fn value(&self, value: &Value) -> String {
        self.values.show(value)
    }

    fn parse_value(&self, text: &str, sort: &Sort) -> Result<Value, String> {
        self.values.parse(text)?.coerced(sort).ok_or_else(|| "the value is of another type".into())
    }

    fn add_invariants(&self, id: LoopId, invariants: &[Term]) -> Option<Insertion> {
        annotation::invariants(self, id, invariants)
    }

    fn add_contract(&self, id: ProcedureId, requires: &[Term], ensures: &[Term]) -> Option<Vec<Insertion>> {
        annotation::contract(self, id, requires, ensures)
    }

    fn invocation(&self, id: ProcedureId, args: &[Value], cells: &[Value]) -> Option<Invocation> {
        invocation::write(self, &self.origins.procedures[id.0], args, cells)
    }

    fn scopes(&self) -> Vec<Scope> {
        let spec = &self.spec;
        let scopes = spec.modules.iter().filter(|module| !module.is_embedded).map(|module| {
            let own = || module.definitions.iter().map(|&id| spec.definition(id));
            let spans = own().map(|definition| definition.span).chain([module.span]).collect();
            Scope {
                name: module.name.to_string(),
                spans,
                names: own().map(|definition| definition.name.to_string()).collect(),
            }
        });
        scopes.collect()
    }

    fn state(&self, variables: &[(Var, Value)]) -> Vec<(String, String)> {
        let slots = variables.iter().filter_map(|(var, value)| self.variables(*self.origins.slots.get(var)?, value));
        let written =
            |(id, value)| Some((lower::qualified(&self.spec, id, ""), self.values.write(&value, &mut |_| None)?));
        slots.flatten().filter_map(written).collect()
    }
}
