//! Horn clauses in SMT-LIB, in the format of CHC-COMP.
//!
//! [`Horn`] reads a script's commands and splits its assertions into clauses. Each assertion that can derive `false`
//! is an obligation. This crate knows no solver and no engine.

mod clauses;
mod script;

use std::sync::Arc;

use verif_ir::{Language, LoadOptions, Loaded, LoopId, Module, Notation, Obligation, Subject, Term, Type, Value};
use verif_smtlib::{Naming, Problem, Writer};
use verif_source::{Diagnostic, Insertion, SourceFile, Sources, Span};

pub struct Horn;

impl Language for Horn {
    fn name(&self) -> &'static str {
        "horn"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["smt2"]
    }

    fn load(&self, file: &Arc<SourceFile>, _: &mut Sources, _: &LoadOptions) -> Loaded {
        let (subject, obligations, datatypes) = match script::read(file) {
            Ok((system, obligations)) => {
                let datatypes = system.datatypes.clone();
                (Subject::Horn(system), obligations, datatypes)
            }
            Err(error) => {
                let span = Span::new(file.id, error.range);
                match error.problem {
                    Problem::Illegal(message) => return Loaded::invalid(vec![Diagnostic::error(span, message)]),
                    Problem::Stray(c) => return Loaded::invalid(vec![Diagnostic::stray_character(span, c)]),
                    Problem::Unmodelled(what) => {
                        let statement = "the clauses are satisfiable".into();
                        let obligation = Obligation { kind: "query", definition: String::new(), span, statement };
                        (Subject::Unmodelled(what), vec![obligation], Default::default())
                    }
                }
            }
        };
        let notation = Box::new(SmtLib(Writer::new(&datatypes, Naming::Readable)));
        Loaded {
            module: Some(Module { subject, obligations, assumptions: Vec::new(), notation }),
            diagnostics: Vec::new(),
        }
    }
}

struct SmtLib(Writer);

impl Notation for SmtLib {
    fn term(&self, term: &Term) -> Option<String> {
        Some(self.0.clone().term(term))
    }

    fn value(&self, value: &Value) -> String {
        self.0.value(value)
    }

    fn parse_value(&self, _: &str, _: &Type) -> Result<Value, String> {
        Err("Horn clauses take no input".into())
    }

    fn add_invariants(&self, _: LoopId, _: &[Term]) -> Option<Insertion> {
        None
    }
}
