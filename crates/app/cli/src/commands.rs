//! What each command does.

use std::path::{Path, PathBuf};

use clap::CommandFactory;
use verif_driver::{
    Bindings, Ending, Job, Options, Program, Report, RunRequest, annotate, find_programs, load, on_large_stack,
};
use verif_export::Format;
use verif_ir::{Deadline, Module};
use verif_source::{Diagnostic, Sources};

use crate::arguments::{Arguments, Command, ReportFormat, Run};
use crate::output::{self, Exit, human, json, terse};
use crate::progress::process;

/// A command's exit code. As an error, its cause has been reported.
type Outcome = Result<Exit, Exit>;

pub fn dispatch(arguments: &Arguments) -> Exit {
    let (options, format) = (arguments.flags.options(), arguments.flags.format);
    let outcome = match &arguments.command {
        _ if arguments.command.is_some()
            && (arguments.verdict || arguments.graph || arguments.horn || !arguments.paths.is_empty()) =>
        {
            Err(output::error("a command comes first, and does not combine with -v, -h or -c; see `verif --help`"))
        }
        None if arguments.paths.is_empty() => help(arguments.horn && !arguments.verdict && !arguments.graph),
        None if arguments.verdict || arguments.horn || arguments.graph => short_flags(arguments, &options),
        None => report(&arguments.paths, Job::Verify, format, &options),
        Some(Command::Verify(given)) => report(&given.paths, Job::Verify, format, &options),
        Some(Command::Check(given)) => report(&given.paths, Job::Check, format, &options),
        Some(Command::Pog(given)) => report(&given.paths, Job::List, format, &options),
        Some(Command::Qc { paths, strategy }) => {
            let engines = [&options.engines[..], strategy].concat();
            report(&paths.paths, Job::Test, format, &Options { engines, ..options })
        }
        Some(Command::Run(request)) => run(request, options),
        Some(Command::Repl(given)) => crate::console::converse(&given.paths, options),
        Some(Command::Infer { paths, write }) => infer(&paths.paths, *write, format, &options),
        Some(Command::Export { to, infer, paths }) => {
            export(&paths.paths, *to, *infer, arguments.output.as_deref(), &options)
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "verif", &mut script);
            output::bytes(&script).map(|()| Exit::Correct)
        }
    };
    outcome.unwrap_or_else(|exit| exit)
}

fn help(was_asked: bool) -> Outcome {
    let text = Arguments::command().render_help().ansi().to_string();
    if was_asked {
        return output::text(&text).map(|()| Exit::Correct);
    }
    output::aside(&text);
    Err(Exit::Invalid)
}

fn programs(paths: &[PathBuf], options: &Options) -> Result<Vec<Program>, Exit> {
    find_programs(paths, options).map_err(|error| output::error(&error.message))
}

pub fn only_program(paths: &[PathBuf], options: &Options) -> Result<Program, Exit> {
    let found = <[Program; 1]>::try_from(programs(paths, options)?);
    found.map(|[only]| only).map_err(|found| output::error(&format!("this takes one program, not {}", found.len())))
}

fn report(paths: &[PathBuf], job: Job, format: ReportFormat, options: &Options) -> Outcome {
    if !options.only.is_empty() {
        // Over several programs `pog` numbers straight on, which a program alone cannot know.
        only_program(paths, options)?;
    }
    let reports = find_programs(paths, options)
        .map_or_else(|error| vec![Report::invalid(error)], |found| process(&found, job, options));
    match format {
        ReportFormat::Human => human::print(&reports, job, options)?,
        ReportFormat::Json => output::bytes(json::render(&reports, job, options).as_bytes())?,
    }
    Ok(output::conclude(&reports, job))
}

/// `-v`, `-h` and `-c`, in that order.
fn short_flags(arguments: &Arguments, options: &Options) -> Outcome {
    let program = only_program(&arguments.paths, options)?;
    let mut exit = Exit::Correct;
    if arguments.verdict {
        let reports = process(std::slice::from_ref(&program), Job::Verdict, options);
        human::diagnostics(&reports[0].sources, &reports[0].diagnostics);
        exit = output::conclude(&reports, Job::Verdict);
        if exit == Exit::Invalid {
            return Err(exit);
        }
        output::text(&terse::render(&reports[0]))?;
    }
    if arguments.horn {
        let clauses = exported(&program, Format::Horn, options)?;
        deliver(&clauses, arguments.output.as_deref().filter(|_| !arguments.graph), &program)?;
    }
    if arguments.graph {
        let path = arguments.output.clone().unwrap_or_else(|| program.path.with_extension("png"));
        deliver(&exported(&program, Format::Png, options)?, Some(&path), &program)?;
        // After the clauses the path is a comment, so that a solver still takes the output.
        let prefix = if arguments.horn { "; " } else { "" };
        output::text(&format!("{prefix}{}\n", path.display().to_string().replace('\n', &format!("\n{prefix}"))))?;
    }
    Ok(exit)
}

/// Loads a program, and gives its module to `work`.
fn with_module<T: Send>(
    program: &Program,
    options: &Options,
    is_shown: fn(&Diagnostic) -> bool,
    work: impl FnOnce(&Module, &Sources) -> Result<T, Exit> + Send,
) -> Result<T, Exit> {
    let result = on_large_stack(|| {
        let (sources, mut loaded) = load(program, options);
        loaded.diagnostics.retain(is_shown);
        human::diagnostics(&sources, &loaded.diagnostics);
        work(&loaded.module.ok_or(Exit::Invalid)?, &sources)
    });
    result.map_err(|panic| output::fault(&program.path.display().to_string(), &panic))?
}

fn exported(program: &Program, format: Format, options: &Options) -> Result<Vec<u8>, Exit> {
    with_module(
        program,
        options,
        |_| true,
        |module, sources| {
            verif_export::export(module, sources, format)
                .map_err(|problem| output::error(&format!("{}: {problem}", program.path.display())))
        },
    )
}

fn deliver(bytes: &[u8], path: Option<&Path>, source: &Program) -> Result<(), Exit> {
    let Some(path) = path else { return output::bytes(bytes) };
    let mut sources = [&source.path].into_iter().chain(&source.others).flat_map(|file| file.canonicalize());
    if path.canonicalize().is_ok_and(|target| sources.any(|source| source == target)) {
        return Err(output::error(&format!("{}: the output would replace the program itself", path.display())));
    }
    std::fs::write(path, bytes)
        .map_err(|error| output::error(&format!("{}: cannot write this file: {error}", path.display())))
}

fn export(paths: &[PathBuf], format: Format, infer: bool, target: Option<&Path>, options: &Options) -> Outcome {
    let mut program = only_program(paths, options)?;
    if format == Format::Png && target.is_none() && std::io::IsTerminal::is_terminal(&std::io::stdout()) {
        return Err(output::error("a PNG cannot be shown here: name a file with -o"));
    }
    if infer {
        let reports = process(std::slice::from_ref(&program), Job::Infer, options);
        if let exit @ (Exit::Invalid | Exit::Fault) = output::conclude(&reports, Job::Infer) {
            human::diagnostics(&reports[0].sources, &reports[0].diagnostics);
            return Err(exit);
        }
        program = annotate(&program, &reports[0]).map_or(program, |annotated| annotated.program);
    }
    deliver(&exported(&program, format, options)?, target, &program).map(|()| Exit::Correct)
}

fn infer(paths: &[PathBuf], write: bool, format: ReportFormat, options: &Options) -> Outcome {
    let programs = programs(paths, options)?;
    let mut reports = process(&programs, Job::Infer, options);
    for (program, report) in programs.iter().zip(&mut reports) {
        let annotated = annotate(program, report);
        let refusal = annotated.as_ref().filter(|_| write).and_then(|annotated| annotated.write(options).err());
        if format == ReportFormat::Human {
            human::inference(report, annotated.as_ref(), write && refusal.is_none())?;
        }
        report.diagnostics.extend(refusal.map(Diagnostic::general));
    }
    match format {
        ReportFormat::Human => human::print(&reports, Job::Infer, options)?,
        ReportFormat::Json => output::bytes(json::render(&reports, Job::Infer, options).as_bytes())?,
    }
    Ok(output::conclude(&reports, Job::Infer))
}

fn run(request: &Run, mut options: Options) -> Outcome {
    let language =
        verif_driver::LANGUAGES.iter().copied().find(|language| options.language.as_deref() == Some(language.name()));
    let program = match (&request.paths[..], language) {
        ([], Some(language)) => Program::new("<none>", language, Some(Vec::new())),
        (paths, _) => only_program(paths, &options)?,
    };
    options.load.scope.clone_from(&request.default);
    let Run { expression, set, choices, .. } = request;
    let request = RunRequest { expression: expression.clone(), inputs: set.clone(), choices: choices.clone() };
    let (sources, ending, unset) = evaluate(&program, &request, &options)?;
    human::ending(&sources, &ending, &unset)
}

/// Makes one run. It also gives the inputs that took the simplest value.
pub fn evaluate(
    program: &Program,
    request: &RunRequest,
    options: &Options,
) -> Result<(Sources, Ending, Bindings), Exit> {
    with_module(program, &request.loading(options), Diagnostic::is_error, |module, sources| {
        let ran = verif_driver::run(module, request, Deadline::after(options.timeout));
        ran.map(|(ending, unset)| (sources.clone(), ending, unset)).map_err(|problem| output::error(&problem))
    })
}
