//! What a front end gives to the rest of verif.

use std::path::PathBuf;
use std::sync::Arc;

use verif_source::{Diagnostic, Insertion, SourceFile, Sources, Span};

use crate::{LoopId, ProcedureId, Program, Term, Type, Value, Var, horn};

/// A front end.
pub trait Language: Sync {
    fn name(&self) -> &'static str;

    /// In lower case, without the dot.
    fn extensions(&self) -> &'static [&'static str];

    /// Whether the files that are named together are one program. `load` then finds them all in `sources`.
    fn joins_files(&self) -> bool {
        false
    }

    /// Parses, checks and lowers `file`. The files that it imports are added to `sources`.
    fn load(&self, file: &Arc<SourceFile>, sources: &mut Sources, options: &LoadOptions) -> Loaded;
}

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// Where to look for imports, after the file's own folders.
    pub libraries: Vec<PathBuf>,
    /// An older dialect.
    pub release: Option<String>,
    /// Text to evaluate in the file's scope. It becomes [`Program::main`].
    pub expression: Option<String>,
    /// The [`Scope`] in which the expression is read, if not the first.
    pub scope: Option<String>,
    /// State variables, each with its value as text, for a front end that sets them in [`Program::main`].
    pub state: Vec<(String, String)>,
    /// All the state is wanted afterwards, and not only what the expression uses.
    pub shows_state: bool,
    /// That recursion and loops end is an assumption, and no obligation.
    pub assumes_termination: bool,
    /// Only errors are wanted, so the module may be left empty.
    pub only_check: bool,
}

pub struct Loaded {
    /// Absent exactly when one of the diagnostics is an error.
    pub module: Option<Module>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Loaded {
    pub fn invalid(diagnostics: Vec<Diagnostic>) -> Self {
        Loaded { module: None, diagnostics }
    }
}

pub struct Module {
    pub subject: Subject,
    /// Indexed by [`ObligationId`].
    pub obligations: Vec<Obligation>,
    pub assumptions: Vec<Assumption>,
    pub notation: Box<dyn Notation>,
}

pub enum Subject {
    Program(Program),
    Horn(horn::System),
    /// Legal text that uses something which verif does not model, and what that is. Every obligation is unknown.
    Unmodelled(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObligationId(pub usize);

/// One thing that could go wrong at one place.
#[derive(Clone, Debug)]
pub struct Obligation {
    pub kind: &'static str,
    pub definition: String,
    pub span: Span,
    /// What must hold, in the source language.
    pub statement: String,
}

impl Obligation {
    /// The kind of an obligation that stands for a construct which verif does not model. It is always unknown.
    pub const UNMODELLED: &str = "unmodelled";
}

/// Something that proofs take on trust.
#[derive(Clone, Debug)]
pub struct Assumption {
    pub span: Span,
    pub message: String,
}

/// The way from the core back to the text of a module.
pub trait Notation: Send + Sync {
    /// The term as source text, unless the language cannot say it.
    fn term(&self, term: &Term) -> Option<String>;

    fn value(&self, value: &Value) -> String;

    /// Reads a value as [`Notation::value`] writes it, or says what was expected.
    fn parse_value(&self, text: &str, ty: &Type) -> Result<Value, String>;

    /// The edit that gives a loop these invariants, unless the language cannot say them.
    fn add_invariants(&self, id: LoopId, invariants: &[Term]) -> Option<Insertion>;

    /// The edits that add these clauses to a procedure's contract, unless the language cannot say them.
    fn add_contract(&self, _id: ProcedureId, _requires: &[Term], _ensures: &[Term]) -> Option<Vec<Insertion>> {
        None
    }

    /// A call on these arguments, whose references are indices into `cells`, unless the language cannot write one.
    fn invocation(&self, _id: ProcedureId, _args: &[Value], _cells: &[Value]) -> Option<Invocation> {
        None
    }

    /// The user's modules or classes, with the default one first. A language may have none.
    fn scopes(&self) -> Vec<Scope> {
        Vec::new()
    }

    /// Every state variable as [`LoadOptions::state`] takes it, from the variables that [`Program::main`] ends with.
    fn state(&self, _variables: &[(Var, Value)]) -> Vec<(String, String)> {
        Vec::new()
    }
}

/// A part of a program that has names of its own.
#[derive(Clone, Debug)]
pub struct Scope {
    pub name: String,
    /// The text that it covers.
    pub spans: Vec<Span>,
    /// What it defines.
    pub names: Vec<String>,
}

/// A call as source text.
#[derive(Clone, Debug)]
pub struct Invocation {
    /// Each parameter's name, with its value.
    pub inputs: Vec<(String, String)>,
    /// Each state variable's name, with its value, as [`LoadOptions::state`] takes them.
    pub state: Vec<(String, String)>,
    /// What makes the call when it is given as [`LoadOptions::expression`].
    pub expression: String,
    /// It sets a state by hand, which no sequence of calls is known to reach.
    pub is_set_up: bool,
}
