//! Syntax to the typed tree: name resolution, flow typing, overloading and templates.

mod access;
mod assignment;
mod call;
mod condition;
mod construction;
mod context;
mod declaration;
mod expression;
mod facts;
mod recursion;
mod statement;
mod written;

use verif_source::{Diagnostic, Sources, limits};

use crate::modules::ModuleId;
use crate::names::{Declared, Names, Namespace};
use crate::parser::Script;
use crate::syntax::StatementKind;
use crate::typed::{ExprId, Program, Statement};
use crate::types::{Definition, Type};
use crate::{Release, flow};
use context::{Checked, Context};

struct Checker<'a> {
    program: Program,
    names: &'a Names,
    release: Release,
    errors: Vec<Diagnostic>,
}

/// Each stage runs only if those before it found no error, as it would report their consequences.
pub fn program(names: &Names, sources: &Sources, release: Release) -> Result<Program, Vec<Diagnostic>> {
    let mut checker = Checker { program: Program::default(), names, release, errors: Vec::new() };
    // A message about one type may name another that is not yet defined.
    checker.program.types.definitions.extend(names.all(Namespace::Type).map(|(_, declaration)| Definition {
        name: declaration.name.text.clone(),
        template: Vec::new(),
        body: Type::VOID,
        constraint: None,
    }));
    names.check_imports(&mut checker.errors);
    checker.stop_on_errors()?;
    checker.each(|cx, declared, _| declaration::interface(cx, declared, sources));
    checker.stop_on_errors()?;
    recursion::check(&mut checker.program, &mut checker.errors);
    checker.each(declaration::distinct);
    checker.stop_on_errors()?;
    checker.type_constants();
    checker.stop_on_errors()?;
    checker.each(|cx, declared, _| declaration::body(cx, declared));
    checker.stop_on_errors()?;
    flow::check(&mut checker.program, &mut checker.errors);
    checker.stop_on_errors()?;
    Ok(checker.program)
}

/// Checks a script as if it were the body of a method of the entry module.
pub fn script(
    program: &mut Program,
    names: &Names,
    release: Release,
    script: &Script,
) -> Result<(Vec<Statement>, ExprId), Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let mut cx = Context::new(program, names, release, ModuleId::ENTRY, &mut errors);
    cx.is_script = true;
    if let Some(early) = script.statements.iter().find(|statement| matches!(statement.kind, StatementKind::Return(_))) {
        return Err(vec![Diagnostic::error(early.span, "there is nothing to return from")]);
    }
    let statements = statement::Flow::new(&mut cx, Type::UNIT).sequence(&script.statements);
    let result = expression::elaborate(&mut cx, &script.result, None);
    let Some(result) = cx.report(result).filter(|_| cx.errors.is_empty()) else { return Err(errors) };
    flow::check_script(program, &statements, result, &mut errors);
    if errors.is_empty() { Ok((statements, result)) } else { Err(errors) }
}

impl Checker<'_> {
    fn within(&mut self, declared: Declared, check: impl FnOnce(&mut Context) -> Checked<()>) {
        let mut cx = Context::new(&mut self.program, self.names, self.release, declared.module, &mut self.errors);
        let result = check(&mut cx);
        cx.report(result);
    }

    fn each(&mut self, check: impl Fn(&mut Context, Declared, Namespace) -> Checked<()>) {
        for namespace in Namespace::ALL {
            for (declared, _) in self.names.all(namespace) {
                if self.errors.len() < limits::ERRORS {
                    self.within(declared, |cx| check(cx, declared, namespace));
                }
            }
        }
    }

    /// A constant of 2016 takes the type of its value, which may name other constants.
    fn type_constants(&mut self) {
        let mut pending: Vec<_> = self.names.all(Namespace::Static).collect();
        let mut before = usize::MAX;
        loop {
            pending.retain(|(declared, _)| self.program.statics[declared.index].ty == Type::VOID);
            if pending.len() == before || !self.errors.is_empty() {
                break;
            }
            before = pending.len();
            pending.iter().for_each(|&(declared, _)| self.within(declared, |cx| declaration::body(cx, declared)));
            pending.reverse();
        }
        if self.errors.is_empty() {
            self.errors.extend(pending.iter().map(|(_, declaration)| flow::cycles::error(&declaration.name)));
        }
    }

    fn stop_on_errors(&mut self) -> Result<(), Vec<Diagnostic>> {
        self.errors.sort_by_key(|error| error.span);
        self.errors.truncate(limits::ERRORS);
        if self.errors.is_empty() { Ok(()) } else { Err(std::mem::take(&mut self.errors)) }
    }
}

/// `1 value`, `2 values`.
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
