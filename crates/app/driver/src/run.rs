//! Runs a program on given inputs.

use verif_eval::{Choices, Cutoff, Limits, Machine, Outcome};
use verif_ir::{Deadline, Module, Notation, Obligation, Procedure, ProcedureId, Program, Subject, Type};
use verif_quickcheck::Script;
use verif_source::Span;

use crate::report::{Bindings, bindings};

#[derive(Clone, Debug, Default)]
pub struct RunRequest {
    /// Inputs by name, with their values as text.
    pub inputs: Bindings,
    /// Values between commas. `5*3` is the value 5, three times.
    pub choices: String,
}

#[derive(Clone, Debug)]
pub enum Ending {
    /// With the result, if there is one, and the variables.
    Finished(Option<String>, Bindings),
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
    let written = choices.repeats().iter().map(|(value, count)| match (notation.value(value), count) {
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
            notation.parse_value(value, &Type::Int).map_err(wrong)?,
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
    if let Some((name, _)) = request.inputs.iter().find(|(name, _)| !names.contains(&name.as_str())) {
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
    let script = Script { inputs, cells: Vec::new(), choices: read_choices(&request.choices, notation)? };
    let ending = match script
        .run(&Machine::within(program, entry), &program.datatypes, Limits { steps: u64::MAX, deadline })
        .outcome
    {
        Outcome::Finished(state) => {
            let result = state.iter().find(|(var, _)| Some(var) == procedure.interface.result.as_ref());
            Ending::Finished(result.map(|(_, value)| notation.value(value)), bindings(&state, notation))
        }
        Outcome::Failed(failure) => {
            Ending::Failed(module.obligations[failure.obligation().0].clone(), bindings(failure.state(), notation))
        }
        Outcome::Discarded(span) => Ending::Discarded(span),
        Outcome::Cut(Cutoff::Time | Cutoff::Steps) => Ending::Stopped("time ran out (see --timeout)".into()),
        Outcome::Cut(Cutoff::Choices) => Ending::Stopped("it made too many choices".into()),
        Outcome::Cut(Cutoff::NumberTooLarge) => Ending::Stopped("a number or an array grew too large".into()),
        Outcome::Cut(Cutoff::Depth) => Ending::Stopped("its calls are nested too deeply".into()),
        Outcome::Cut(Cutoff::Native) => Ending::Stopped("it called a definition that has no body".into()),
        Outcome::Cut(Cutoff::NoValue) => Ending::Stopped("it met a term that cannot be evaluated".into()),
    };
    Ok((ending, bindings(&unset, notation)))
}
