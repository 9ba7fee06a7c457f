//! Reports in their several forms, the streams that they go to, and exit codes.

pub mod human;
pub mod json;
mod snippet;
pub mod terse;

use std::io::{self, Write};

use verif_driver::{Counterexample, Job, Options, Reason, Report, RunRequest, Status, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Correct = 0,
    Incorrect = 1,
    Invalid = 2,
    Unknown = 3,
    Fault = 4,
}

/// A reader that has gone away has what it wanted, so a closed pipe is no error.
fn written(result: io::Result<()>) -> Result<(), Exit> {
    match result {
        Err(problem) if problem.kind() != io::ErrorKind::BrokenPipe => {
            Err(error(&format!("cannot write the output: {problem}")))
        }
        _ => Ok(()),
    }
}

/// Writes to standard output, unchanged.
pub fn bytes(bytes: &[u8]) -> Result<(), Exit> {
    let mut stream = io::stdout().lock();
    written(stream.write_all(bytes).and_then(|()| stream.flush()))
}

/// Writes to standard output, with colours only where they can be shown.
pub fn text(text: &str) -> Result<(), Exit> {
    let mut stream = anstream::stdout().lock();
    written(stream.write_all(text.as_bytes()).and_then(|()| stream.flush()))
}

/// Writes to standard error.
pub fn aside(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn error(message: &str) -> Exit {
    aside(&snippet::Message::error(message).render(&Default::default()));
    Exit::Invalid
}

pub fn fault(file: &str, cause: &str) -> Exit {
    error(&format!("verif itself has failed on {file}: {cause}. This is a bug in verif, not in your program."));
    Exit::Fault
}

fn verdict(reports: &[Report], job: Job) -> Verdict {
    let of = if matches!(job, Job::Check | Job::List) { Report::legality } else { Report::verdict };
    reports.iter().map(of).max().unwrap_or(Verdict::Correct)
}

/// Reports the faults, and returns the exit code.
pub fn conclude(reports: &[Report], job: Job) -> Exit {
    let mut exit = match verdict(reports, job) {
        Verdict::Correct => Exit::Correct,
        Verdict::Incorrect => Exit::Incorrect,
        Verdict::Invalid => Exit::Invalid,
        Verdict::Unknown => Exit::Unknown,
    };
    for (report, cause) in reports.iter().filter_map(|report| Some((report, report.fault.as_ref()?))) {
        exit = fault(&report.path.display().to_string(), cause);
    }
    exit
}

/// The arguments of the command that repeats a failure.
fn replay(report: &Report, counterexample: &Counterexample, options: &Options) -> Option<Vec<String>> {
    let paths = [&report.path].into_iter().chain(&report.others).map(|path| path.display().to_string());
    let mut arguments = vec!["run".into()];
    arguments.extend(paths.map(|path| if path.starts_with('-') { format!("./{path}") } else { path }));
    let RunRequest { expression, inputs, choices } = counterexample.replay.as_ref()?;
    arguments.extend(expression.iter().flat_map(|expression| ["-e".into(), expression.clone()]));
    arguments.extend(inputs.iter().flat_map(|(name, value)| ["--set".into(), format!("{name}={value}")]));
    arguments.extend(choices.iter().map(|choices| format!("--choices={choices}")));
    arguments.extend(options.encoding.map(|encoding| format!("--encoding={}", encoding.name())));
    arguments.extend(options.language.as_ref().map(|language| format!("--language={language}")));
    arguments.extend(options.load.release.as_ref().map(|release| format!("--release={release}")));
    arguments.extend(options.load.libraries.iter().map(|folder| format!("--lib={}", folder.display())));
    Some(arguments)
}

/// Why an obligation is open.
pub fn reason(status: &Status) -> Option<String> {
    match status {
        Status::Unproved(blame) => Some(format!("the {} is too weak: it allows {}", blame.kind, blame.allows)),
        Status::Unknown { reason: Reason::NotTried, .. } => Some(Reason::NotTried.to_string()),
        Status::Unknown { reason, tests_passed: 0 } => Some(reason.to_string()),
        Status::Unknown { reason, tests_passed } => {
            Some(format!("{reason}; it passed {}", count(*tests_passed as usize, "test")))
        }
        Status::Proved { .. } | Status::Refuted { .. } => None,
    }
}

pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// How many have each status, for the statuses that occur.
pub fn tally<'a>(statuses: impl Iterator<Item = &'a Status> + Clone) -> Vec<String> {
    let counted = |name| (statuses.clone().filter(|status| status.name() == name).count(), name);
    let counts = ["proved", "refuted", "unproved", "unknown"].map(counted);
    counts.iter().filter(|(n, _)| *n > 0).map(|(n, name)| format!("{n} {name}")).collect()
}

pub fn equations(bindings: &[(String, String)]) -> Vec<String> {
    bindings.iter().map(|(name, value)| format!("{name} = {value}")).collect()
}
