//! The way back from the core to VDM text: values, calls and formulas.

mod invocation;
mod value;

use std::sync::Arc;

use verif_ir::{Invocation, LoopId, Notation, ProcedureId, Scope, Term, Type as Sort, Value, Var};
use verif_source::Insertion;

use crate::checked::{DefinitionId, DefinitionKind, Specification};
use crate::lower::{self, Origins};
pub use value::Values;

pub struct Printer {
    spec: Specification,
    values: Arc<Values>,
    origins: Origins,
}

impl Printer {
    pub fn new(spec: Specification, values: Arc<Values>, origins: Origins) -> Self {
        Printer { spec, values, origins }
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
        term.as_var().map(|var| var.name().to_string()).filter(|name| !name.is_empty())
    }

    fn value(&self, value: &Value) -> String {
        self.values.show(value)
    }

    fn parse_value(&self, text: &str, sort: &Sort) -> Result<Value, String> {
        self.values.parse(text)?.coerced(sort).ok_or_else(|| "the value is of another type".into())
    }

    fn add_invariants(&self, _: LoopId, _: &[Term]) -> Option<Insertion> {
        None
    }

    fn invocation(&self, id: ProcedureId, args: &[Value], cells: &[Value]) -> Option<Invocation> {
        invocation::write(self, &self.origins.procedures[id.0], args, cells)
    }

    fn scopes(&self) -> Vec<Scope> {
        let spec = &self.spec;
        let scopes = spec.modules.iter().filter(|module| !module.is_library).map(|module| {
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
