mod dialects;
mod errors;
mod imports;
mod meaning;
mod notation;
mod robustness;
mod typing;

use std::time::Duration;

use verif_eval::{Limits, Machine, Outcome};
use verif_ir::{Deadline, Language, LoadOptions, Loaded, Module, Program, Subject, Value};
use verif_source::{Sources, limits};
use verif_whiley::Whiley;

struct Input {
    loaded: Loaded,
    sources: Sources,
}

impl Input {
    fn new(text: &str) -> Input {
        Input::with(text, LoadOptions::default())
    }

    fn with(text: &str, options: LoadOptions) -> Input {
        Input::of_file("input.whiley".as_ref(), text.into(), options)
    }

    fn of_file(path: &std::path::Path, bytes: Vec<u8>, options: LoadOptions) -> Input {
        let mut sources = Sources::default();
        let file = sources.add_bytes(path, bytes);
        let loaded = Whiley.load(&file, &mut sources, &options);
        if let Some(module) = &loaded.module {
            verif_ir::typecheck(module).unwrap();
        }
        Input { loaded, sources }
    }

    /// Each as `line:column: message`.
    fn errors(&self) -> Vec<String> {
        let errors =
            self.loaded.diagnostics.iter().map(|error| match error.span.map(|span| self.sources.position(span)) {
                Some(position) => format!("{}:{}: {}", position.line, position.column, error.message),
                None => error.message.clone(),
            });
        errors.collect()
    }

    fn help(&self) -> &str {
        self.loaded.diagnostics[0].help.as_deref().unwrap_or_default()
    }

    #[track_caller]
    fn module(&self) -> &Module {
        self.loaded.module.as_ref().unwrap_or_else(|| panic!("{:?}", self.errors()))
    }

    #[track_caller]
    fn program(&self) -> &Program {
        let Subject::Program(program) = &self.module().subject else { panic!("not modelled") };
        program
    }

    /// Each as `kind: statement`.
    fn obligations(&self) -> Vec<String> {
        self.module()
            .obligations
            .iter()
            .map(|obligation| format!("{}: {}", obligation.kind, obligation.statement))
            .collect()
    }

    /// The expression's value, or `failed kind: statement`.
    #[track_caller]
    fn result(&self) -> String {
        let (program, limits) =
            (self.program(), Limits { steps: 1_000_000, deadline: Deadline::after(Duration::from_secs(60)) });
        let run = Machine::within(program, program.main.unwrap()).run(&[], &mut |_| Value::Null, limits);
        match run.outcome {
            Outcome::Finished(_) => run.result.map(|value| self.module().notation.value(&value)).unwrap_or_default(),
            Outcome::Failed(failure) => format!("failed {}", self.obligations()[failure.obligation().0]),
            other => panic!("{other:?}"),
        }
    }
}

fn evaluating(expression: &str) -> LoadOptions {
    LoadOptions { expression: Some(expression.into()), ..LoadOptions::default() }
}

#[track_caller]
fn run(text: &str, expression: &str) -> String {
    Input::with(text, evaluating(expression)).result()
}

#[track_caller]
fn assert_legal(text: &str) {
    assert_eq!(Input::new(text).errors(), [""; 0]);
}

#[track_caller]
fn assert_error(text: &str, error: &str) {
    assert_eq!(Input::new(text).errors(), [error]);
}

fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(test).unwrap().join().unwrap();
}
