//! What the checker knows at one point of one declaration.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use verif_source::{Diagnostic, Span};

use super::facts::Facts;
use crate::Release;
use crate::modules::ModuleId;
use crate::names::{Declared, Names, Namespace};
use crate::syntax::{Name, Path, Symbol};
use crate::typed::{ExprId, Local, LocalId, Program};
use crate::types::relation::{Rule, is_subtype};
use crate::types::{Type, Types, narrowing};

/// Why something has no type. Without a diagnostic, the cause has been reported already.
#[derive(Clone, Debug)]
pub struct Refusal(pub Option<Box<Diagnostic>>);

impl From<Diagnostic> for Refusal {
    fn from(error: Diagnostic) -> Self {
        Refusal(Some(Box::new(error)))
    }
}

pub type Checked<T> = Result<T, Refusal>;

pub struct Context<'a> {
    pub program: &'a mut Program,
    pub names: &'a Names,
    pub release: Release,
    pub module: ModuleId,
    pub errors: &'a mut Vec<Diagnostic>,
    pub template: Vec<Symbol>,
    /// No variable hides another. One whose declaration was refused has no id.
    pub scope: IndexMap<Symbol, Option<LocalId>, FxBuildHasher>,
    declared: FxHashMap<Span, LocalId>,
    /// In the constraint of a record type, the record whose fields stand as variables.
    pub subject: Option<LocalId>,
    /// The public declaration whose interface is being checked, which may name nothing private.
    pub exposed: Option<Span>,
    pub is_script: bool,
    pub facts: Facts,
    /// Narrowings that the language grants though they need not hold. Each use of one is checked, as a cast is.
    pub presumed: Facts,
    /// Each overload looks at the arguments again; without this, nested calls would take exponential time.
    pub tried: FxHashMap<(Span, Option<Type>), Checked<ExprId>>,
}

impl<'a> Context<'a> {
    pub fn new(
        program: &'a mut Program,
        names: &'a Names,
        release: Release,
        module: ModuleId,
        errors: &'a mut Vec<Diagnostic>,
    ) -> Self {
        Context {
            program,
            names,
            release,
            module,
            errors,
            template: Vec::new(),
            scope: IndexMap::default(),
            declared: FxHashMap::default(),
            subject: None,
            exposed: None,
            is_script: false,
            facts: Facts::default(),
            presumed: Facts::default(),
            tried: FxHashMap::default(),
        }
    }

    pub fn types(&mut self) -> &mut Types {
        &mut self.program.types
    }

    pub fn show(&self, ty: Type) -> String {
        self.program.types.show(ty)
    }

    pub fn type_of(&self, expr: ExprId) -> Type {
        self.program[expr].ty
    }

    pub fn is_2016(&self) -> bool {
        self.release == Release::Of2016
    }

    /// Whether a value of type `actual` may stand, with no cast, where `expected` is wanted.
    pub fn accepts(&mut self, expected: Type, actual: Type) -> bool {
        if !self.is_2016() {
            return is_subtype(self.types(), actual, expected, Rule::Unambiguous);
        }
        is_subtype(self.types(), actual, expected, Rule::Unconstrained)
            || narrowing::subtract(self.types(), actual, expected) == Type::VOID
    }

    /// Reports a refusal, and forgets what was tried: the next piece is checked under other facts.
    pub fn report<T>(&mut self, result: Checked<T>) -> Option<T> {
        if !self.tried.is_empty() {
            self.tried = FxHashMap::default();
        }
        result.map_err(|refusal| self.errors.extend(refusal.0.map(|error| *error))).ok()
    }

    pub fn resolve(&self, path: &Path, namespace: Namespace) -> Checked<Vec<Declared>> {
        let mut found = self.names.resolve(self.module, path, namespace)?;
        let Some(exposed) = self.exposed.filter(|_| !self.is_2016()) else { return Ok(found) };
        let first = self.names.syntax(found[0]).name.span;
        found.retain(|&declared| self.names.syntax(declared).modifiers.is_public);
        if found.is_empty() {
            let message = format!("`{}` is private, and so cannot be part of a public interface", path.name.text);
            let error = Diagnostic::error(path.span, message).label(exposed, "this is public");
            return Err(error.label(first, "declared here, without `public`").into());
        }
        Ok(found)
    }

    /// Text that is checked again declares the same variable again, so what is remembered of it stays true.
    pub fn add_local(&mut self, name: Name, ty: Type, is_final: bool) -> LocalId {
        *self.declared.entry(name.span).or_insert_with(|| {
            self.program.locals.push(Local { name, ty, is_final });
            LocalId(self.program.locals.len() - 1)
        })
    }

    /// Brings a variable into scope.
    pub fn bind(&mut self, local: LocalId) -> Checked<()> {
        let name = &self.program[local].name;
        let error = || Diagnostic::error(name.span, format!("`{}` is already declared", name.text));
        match self.scope.get(&name.text) {
            _ if name.text.is_empty() => {}
            _ if self.template.contains(&name.text) => return Err(error().help("it is a template parameter").into()),
            Some(&Some(first)) => {
                return Err(error().label(self.program[first].name.span, "first declared here").into());
            }
            _ => drop(self.scope.insert(name.text.clone(), Some(local))),
        }
        Ok(())
    }

    /// Forgets all but the first `outer` variables in scope.
    pub fn close_scope(&mut self, outer: usize) {
        self.scope.drain(outer..).filter_map(|variable| variable.1).for_each(|local| self.facts.forget(local));
    }

    /// Forgets afterwards the variables that `check` declares.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = check(self);
        self.close_scope(outer);
        result
    }

    /// Runs `check` under other facts.
    pub fn assuming<T>(&mut self, facts: Facts, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.facts, facts);
        let result = check(self);
        self.facts = outer;
        result
    }

    /// The type that flow typing gives a variable here.
    pub fn current_type(&self, local: LocalId) -> Type {
        self.facts.narrowed(local).unwrap_or(self.program[local].ty)
    }
}
