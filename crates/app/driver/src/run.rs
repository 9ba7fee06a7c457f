//! Runs a program on given inputs.

use verif_eval::{Choices, Cutoff, Limits, Machine, Outcome};
use verif_ir::{
    Deadline, LoadOptions, Module, Notation, Obligation, Procedure, ProcedureId, Program, Subject, Type, Value,
};
use verif_quickcheck::Script;
use verif_source::Span;

use crate::Options;
use crate::report::{Bindings, bindings};

#[derive(Clone, Debug, Default)]
pub struct RunRequest {
    /// What to evaluate, unless the program is run as a whole.
    pub expression: Option<String>,
    /// A whole program's inputs, or else state variables, with their values as text.
    pub inputs: Bindings,
    /// Values between commas. `5*3` is the value 5, three times.
    pub choices: Option<String>,
}

impl RunRequest {
    /// The options under which a program must be loaded for this run.
    pub fn loading(&self, options: &Options) -> Options {
        let state = if self.expression.is_some() { self.inputs.clone() } else { Vec::new() };
        let load = LoadOptions { expression: self.expression.clone(), state, ..options.load.clone() };
        Options { load, ..options.clone() }
    }
}

#[derive(Clone, Debug)]
pub enum Ending {
    /// A whole program has ended, with these variables.
    Finished(Bindings),
    /// An expression has given its value, if it has one, and left this state.
    Evaluated(Option<String>, Bindings),
    Failed(Obligation, Bindings),
    /// This assumption was false.
    Discarded(Span),
    /// The run was cut off, for this reason.
    Stopped(String),
}

/// The program's only procedure, if that is run as a whole and not called by name.
pub(crate) fn script<'p>(program: &'p Program, notation: &dyn Notation) -> Option<&'p Procedure> {
    let [only] = &program.procedures[..] else { return None };
    let args: Vec<_> = only.inputs.iter().map(|var| program.datatypes.simplest(var.ty())).collect::<Option<_>>()?;
    let is_script = only.is_effectful() && only.interface.shapes.is_empty() && !only.interface.is_hidden;
    (is_script && notation.invocation(ProcedureId(0), &args, &[]).is_none()).then_some(only)
}

pub(crate) fn write_choices(choices: &Choices, notation: &dyn Notation) -> String {
    let write = |value: &Value| value.as_int().map_or_else(|| notation.value(value), |n| n.to_string());
    let written = choices.repeats().iter().map(|(value, count)| match (write(value), count) {
        (text, 1..=3) => vec![text; *count as usize].join(","),
        (text, _) => format!("{text}*{count}"),
    });
    written.collect::<Vec<_>>().join(",")
}

fn read_choices(text: &str, notation: &dyn Notation) -> Result<Choices, String> {
    let repeat = |item: &str| {
        let (value, count) = item.split_once('*').unwrap_or((item, "1"));
        let wrong = |problem: String| format!("`{item}` in --choices: {problem}");
        Ok((
            value.trim().parse().map(Value::Int).or_else(|_| notation.parse_value(value, &Type::Int)).map_err(wrong)?,
            count.trim().parse().map_err(|_| wrong("expected a count after `*`".into()))?,
        ))
    };
    text.split(',').filter(|item| !item.trim().is_empty()).map(repeat).collect()
}

/// Returns how the run ended, and the inputs that were not given and so took the simplest value.
pub fn run(module: &Module, request: &RunRequest, deadline: Deadline) -> Result<(Ending, Bindings), String> {
    let Subject::Program(program) = &module.subject else { return Err("Horn clauses cannot be run".into()) };
    let notation = &*module.notation;
    let entry = program.main.or(script(program, notation).map(|_| ProcedureId(0)));
    let entry = entry.ok_or("say what to evaluate with -e, as in `-e 'test()'`")?;
    let procedure = &program[entry];
    let names: Vec<&str> = procedure.inputs.iter().map(|var| &**var.name()).collect();
    // A front end that has scopes has also taken the state, and refused the names that it lacks.
    let is_taken = |name: &str| names.contains(&name) || (program.main.is_some() && !notation.scopes().is_empty());
    if let Some((name, _)) = request.inputs.iter().find(|(name, _)| !is_taken(name)) {
        let known = if names.is_empty() {
            "the program has none".into()
        } else {
            format!("the inputs are {}", names.join(", "))
        };
        return Err(format!("`{name}` is not an input: {known}"));
    }
    let (mut inputs, mut unset) = (Vec::new(), Vec::new());
    for var in &procedure.inputs {
        inputs.push(match request.inputs.iter().rfind(|(name, _)| **name == **var.name()) {
            Some((name, text)) => {
                notation.parse_value(text, var.ty()).map_err(|problem| format!("`{name}={text}`: {problem}"))?
            }
            None => {
                let value =
                    program.datatypes.simplest(var.ty()).ok_or_else(|| format!("`{}` needs a value", var.name()))?;
                unset.push((var.clone(), value.clone()));
                value
            }
        });
    }
    let choices = read_choices(request.choices.as_deref().unwrap_or_default(), notation)?;
    let script = Script { inputs, choices, ..Script::default() };
    let run = script.run(&Machine::live(program, entry), &program.datatypes, Limits { steps: u64::MAX, deadline });
    let ending = match run.outcome {
        Outcome::Finished(variables) if request.expression.is_none() => {
            Ending::Finished(bindings(&variables, notation))
        }
        Outcome::Finished(variables) => {
            Ending::Evaluated(run.result.map(|value| notation.value(&value)), notation.state(&variables))
        }
        Outcome::Failed(failure) => {
            Ending::Failed(module.obligations[failure.obligation().0].clone(), bindings(failure.state(), notation))
        }
        Outcome::Discarded(span) => Ending::Discarded(span),
        Outcome::Cut(Cutoff::Time | Cutoff::Steps) => Ending::Stopped("time ran out (see --timeout)".into()),
        Outcome::Cut(Cutoff::Choices) => Ending::Stopped("it made too many choices".into()),
        Outcome::Cut(Cutoff::NumberTooLarge) => Ending::Stopped("a number or a collection grew too large".into()),
        Outcome::Cut(Cutoff::Deadlock) => Ending::Stopped("deadlock: every thread waits for another".into()),
        Outcome::Cut(Cutoff::Depth) => Ending::Stopped("its calls are nested too deeply".into()),
        Outcome::Cut(Cutoff::Native) => Ending::Stopped("it called a definition that has no body".into()),
        Outcome::Cut(Cutoff::NoValue) => Ending::Stopped("it met a term that cannot be evaluated".into()),
    };
    Ok((ending, bindings(&unset, notation)))
}
