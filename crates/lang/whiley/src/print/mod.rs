//! The way back from the core to Whiley text: values, calls, formulas, and edits that add them to a file.

mod formula;
mod invocation;
mod value;

use std::sync::{Mutex, MutexGuard, PoisonError};

use verif_ir::{Invocation, LoopId, Notation, ProcedureId, Term, Value};
use verif_source::{Insertion, Sources, Span};

use crate::Release;
use crate::lower::{Job, Origins};
use crate::modules::{Module, ModuleId};
use crate::syntax::{CallableKind, Name};
use crate::typed::{Body, Program};
use formula::{Formulas, Scope, Taken};

pub struct Printer {
    /// Looking into a type may intern others.
    program: Mutex<Program>,
    origins: Origins,
    sources: Sources,
    /// What to write before a name of each module, and before that of each type.
    modules: Vec<String>,
    type_qualifiers: Vec<String>,
}

impl Printer {
    pub fn new(program: Program, origins: Origins, modules: &[Module], sources: Sources, release: Release) -> Self {
        let separator = if release == Release::Of2016 { "." } else { "::" };
        let qualifier = |(id, module): (usize, &Module)| match ModuleId(id) {
            ModuleId::ENTRY => String::new(),
            _ => module.path.join(separator) + separator,
        };
        let modules: Vec<String> = modules.iter().enumerate().map(qualifier).collect();
        let type_qualifiers =
            program.constraints.iter().map(|definition| modules[definition.module.0].clone()).collect();
        Printer { program: Mutex::new(program), origins, sources, modules, type_qualifiers }
    }

    fn program(&self) -> MutexGuard<'_, Program> {
        self.program.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The names that a new variable must avoid in the callable around `place`.
    fn taken(&self, place: Span) -> Taken {
        let program = self.program();
        let starts =
            || program.callables.iter().map(|callable| callable.name.span).filter(|span| span.file == place.file);
        let (first, next) =
            (starts().filter(|&start| start <= place).max(), starts().filter(|&start| start > place).min());
        let is_within =
            |span: Span| span.file == place.file && first <= Some(span) && next.is_none_or(|next| span < next);
        let locals = program.locals.iter().map(|local| &local.name).filter(|name| is_within(name.span));
        Taken(
            locals
                .chain(program.statics.iter().map(|variable| &variable.name))
                .map(|name| name.text.to_string())
                .collect(),
        )
    }

    /// One clause a line, each indented as the line of `header` is.
    fn clauses(&self, keyword: &str, formulas: &[Term], scope: Scope, header: Span) -> Option<String> {
        let file = self.sources.file(header.file);
        let line = self.sources.text(file.line(file.position(header.start).line));
        let indent = &line[..line.len() - line.trim_start().len()];
        let taken = self.taken(header);
        let texts = Formulas::new(self, &mut self.program(), Some(scope), taken).clauses(formulas)?;
        Some(texts.iter().map(|text| format!("\n{indent}{keyword} {text}")).collect())
    }
}

impl Notation for Printer {
    fn term(&self, term: &Term) -> Option<String> {
        let named = term.vars().into_iter().filter_map(|var| self.origins.variables.get(&*var));
        let taken = Taken(named.map(|variable| variable.0.clone()).collect());
        Formulas::new(self, &mut self.program(), None, taken).text(term)
    }

    fn value(&self, value: &Value) -> String {
        value::show(self, &self.program(), value)
    }

    fn parse_value(&self, text: &str, ty: &verif_ir::Type) -> Result<Value, String> {
        value::parse(text, ty)
    }

    fn add_invariants(&self, id: LoopId, invariants: &[Term]) -> Option<Insertion> {
        let site = self.origins.loops.get(id.0)?.as_ref()?;
        let scope = Scope {
            variables: &site.variables,
            narrowed: &site.narrowed,
            sees_state: site.is_method,
            sees_old: site.is_method,
        };
        let text = self.clauses("where", invariants, scope, site.header)?;
        Some(Insertion { file: site.header.file, offset: site.after_invariant.start as usize, text })
    }

    fn add_contract(&self, id: ProcedureId, requires: &[Term], ensures: &[Term]) -> Option<Vec<Insertion>> {
        let Job::Callable(instance) = self.origins.procedures.get_index(id.0)? else { return None };
        let callable = self.program()[instance.callable].clone();
        let is_method = callable.kind == CallableKind::Method;
        let takes_ensures = is_method || callable.kind == CallableKind::Function;
        if callable.module != ModuleId::ENTRY
            || !matches!(callable.body, Body::Block(_))
            || !(takes_ensures || ensures.is_empty())
        {
            return None;
        }
        let (inputs, results) = &self.origins.contracts[&id];
        let before = Scope { variables: inputs, narrowed: &[], sees_state: is_method, sees_old: false };
        let after = Scope { variables: &[&inputs[..], results].concat(), sees_old: is_method, ..before };
        let at = |offset: u32, text: String| Insertion { file: callable.name.span.file, offset: offset as usize, text };
        let mut edits = Vec::new();
        if let [only] = callable.results[..]
            && let Name { text, span } = { self.program()[only].name.clone() }
            && text.is_empty()
            && Term::free_vars(ensures).iter().any(|var| results.contains(var))
        {
            edits.extend([
                at(span.start, "(".into()),
                at(span.end, format!(" {})", self.taken(callable.name.span).result())),
            ]);
        }
        edits.push(at(callable.after_requires.start, self.clauses("requires", requires, before, callable.name.span)?));
        edits.push(at(callable.after_ensures.start, self.clauses("ensures", ensures, after, callable.name.span)?));
        edits.retain(|edit| !edit.text.is_empty());
        Some(edits)
    }

    fn invocation(&self, id: ProcedureId, args: &[Value], cells: &[Value]) -> Option<Invocation> {
        invocation::write(self, &mut self.program(), self.origins.procedures.get_index(id.0)?, args, cells)
    }
}
