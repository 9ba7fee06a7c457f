//! Reports for people. Results go to standard output, and complaints about the input to standard error.

use annotate_snippets::Level;
use anstyle::{AnsiColor, Style};
use verif_driver::{Annotated, Counterexample, Ending, Job, Options, Reason, Report, Status, Verdict, Verified};
use verif_source::{Diagnostic, Sources, Span};

use super::snippet::Message;
use super::{Exit, aside, count, equations, reason, replay, tally, text, verdict};

/// A longer list shows only its ends. The JSON report has all of it.
const MOST_ITEMS: usize = 24;

pub fn diagnostics(sources: &Sources, diagnostics: &[Diagnostic]) {
    diagnostics.iter().for_each(|diagnostic| aside(&Message::of(diagnostic).render(sources)));
}

pub fn print(reports: &[Report], job: Job, options: &Options) -> Result<(), Exit> {
    // Under `infer`, standard output is a patch.
    let emit = |output: &str| {
        if job == Job::Infer {
            aside(output);
            Ok(())
        } else {
            text(output)
        }
    };
    let mut first_number = 1;
    for report in reports {
        diagnostics(&report.sources, &report.diagnostics);
        match job {
            _ if report.legality() == Verdict::Invalid => {}
            Job::Check => {}
            Job::List => emit(&list(report, first_number))?,
            Job::Test | Job::Verify | Job::Verdict | Job::Infer => emit(&results(report, job, options))?,
        }
        first_number += report.obligations.len();
    }
    if verdict(reports, job) == Verdict::Invalid && reports.len() == 1 { Ok(()) } else { emit(&summary(reports, job)) }
}

fn place(sources: &Sources, span: Span) -> String {
    format!("{}:{}", sources.file(span.file).path.display(), sources.position(span).line)
}

fn abridged(mut items: Vec<String>, separator: &str) -> String {
    if items.len() > MOST_ITEMS {
        let hidden = MOST_ITEMS / 2..items.len() - MOST_ITEMS / 2;
        items.splice(hidden.clone(), [format!("… {} more …", hidden.len())]);
    }
    items.join(separator)
}

fn list(report: &Report, first_number: usize) -> String {
    let entry = |(Verified { obligation, .. }, number): (&Verified, usize)| {
        let (place, column) =
            (place(&report.sources, obligation.span), report.sources.position(obligation.span).column);
        format!("#{number} {place}:{column}: {}: {}\n", obligation.kind, obligation.statement)
    };
    report.obligations.iter().zip(first_number..).map(entry).collect()
}

fn results(report: &Report, job: Job, options: &Options) -> String {
    let sources = &report.sources;
    let mut output: String =
        report.obligations.iter().filter_map(|v| finding(report, v, job, options)).map(|m| m.render(sources)).collect();
    let dim = Style::new().dimmed();
    for inferred in report.inferred.iter().filter(|_| job != Job::Infer) {
        output +=
            &format!("{dim}{}: inferred {}:{dim:#} {}\n", place(sources, inferred.span), inferred.kind, inferred.text);
    }
    for assumption in &report.assumptions {
        output += &format!("{dim}{}: taken on trust:{dim:#} {}\n", place(sources, assumption.span), assumption.message);
    }
    let resting = report.obligations.iter().filter_map(|verified| match &verified.status {
        Status::Proved { rests_on, .. } if !rests_on.is_empty() => {
            let lines: verif_ir::Set<usize> =
                rests_on.iter().map(|id| sources.position(report.obligations[id.0].obligation.span).line).collect();
            let (noun, lines) = (
                if lines.len() == 1 { "line" } else { "lines" },
                abridged(lines.iter().map(usize::to_string).collect(), ", "),
            );
            Some(format!(
                "{dim}{}: {} proved for the runs that get past {noun} {lines}{dim:#}\n",
                place(sources, verified.obligation.span),
                verified.obligation.kind
            ))
        }
        _ => None,
    });
    output.extend(resting);
    output
}

fn finding(
    report: &Report,
    Verified { obligation, status, .. }: &Verified,
    job: Job,
    options: &Options,
) -> Option<Message> {
    let start = |level, label: &str| Message::new(level, status.name(), obligation.kind).label(obligation.span, label);
    Some(match status {
        Status::Proved { .. } | Status::Unknown { reason: Reason::NotTried, .. } => return None,
        Status::Refuted { counterexample, .. } => {
            let inputs = abridged(equations(&counterexample.inputs), ", ");
            let is_absence = counterexample.is_absence();
            let (claim, link) = if is_absence { ("no value fits", "for") } else { ("fails", "on") };
            let label = if inputs.is_empty() { claim.into() } else { format!("{claim} {link} the input {inputs}") };
            evidence(start(Level::ERROR, &label), report, counterexample, options)
        }
        Status::Unproved(blame) => {
            start(Level::WARNING, "does not follow from what is written, though no run was found to break it")
                .label(blame.span, &reason(status)?)
                .note("help", if options.infer { "strengthen it" } else { "strengthen it, or let `verif infer` do so" })
        }
        Status::Unknown { reason: why, .. } => start(Level::WARNING, &reason(status)?).note(
            "help",
            match why {
                _ if job == Job::Test => "try a proof with `verif verify`, or more tests with --budget",
                Reason::Timeout => "allow more time with --timeout, or write an invariant",
                Reason::Budget => "allow more work with --budget, or write an invariant",
                _ => "",
            },
        ),
    })
}

fn evidence(message: Message, report: &Report, counterexample: &Counterexample, options: &Options) -> Message {
    let step = |step: &verif_driver::Step| format!("{} by line {}", step.fact, report.sources.position(step.span).line);
    let quoted = |argument: &String| {
        let is_plain = argument.chars().all(|c| c.is_alphanumeric() || "-_=,./".contains(c));
        shlex::try_quote(argument).ok().filter(|_| !is_plain).map_or(argument.clone(), String::from)
    };
    let command = replay(report, counterexample, options)
        .map(|arguments| format!("verif {}", Vec::from_iter(arguments.iter().map(quoted)).join(" ")));
    let state =
        if counterexample.state == counterexample.inputs { Vec::new() } else { equations(&counterexample.state) };
    (message.note("values there", &abridged(state, ", ")))
        .note("derivation", &abridged(counterexample.trace.iter().map(step).collect(), "\n"))
        .note(
            "note",
            if counterexample.is_set_up { "the state is set by hand: no calls were found that reach it" } else { "" },
        )
        .note("replay", &command.unwrap_or_default())
}

fn summary(reports: &[Report], job: Job) -> String {
    let verdict = verdict(reports, job);
    let colour = match verdict {
        Verdict::Correct => AnsiColor::Green,
        Verdict::Unknown => AnsiColor::Yellow,
        Verdict::Incorrect | Verdict::Invalid => AnsiColor::Red,
    };
    let (style, name) = (colour.on_default().bold(), verdict.name());
    let statuses = || reports.iter().flat_map(|report| &report.obligations).map(|verified| &verified.status);
    let invalid = reports.iter().filter(|report| report.legality() == Verdict::Invalid).count();
    let mut parts = tally(statuses());
    parts.extend((invalid > 0).then(|| format!("{} with errors", count(invalid, "file"))));
    let files = if reports.len() > 1 { format!(" ({})", count(reports.len(), "file")) } else { String::new() };
    match job {
        Job::List => format!("{}{files}\n", count(statuses().count(), "obligation")),
        Job::Check if verdict == Verdict::Correct => {
            format!("{style}{name}{style:#}: no syntax or type error{files}\n")
        }
        _ if parts.is_empty() && verdict == Verdict::Correct => {
            format!("{style}{name}{style:#}: nothing to prove{files}\n")
        }
        _ if parts.is_empty() => format!("{style}{name}{style:#}{files}\n"),
        _ => format!("{style}{name}{style:#}: {}{files}\n", parts.join(", ")),
    }
}

/// What `infer` found for one program: a patch, or the formulas where the language has no place for them.
pub fn inference(report: &Report, annotated: Option<&Annotated>, is_written: bool) -> Result<(), Exit> {
    let path = report.path.display().to_string();
    match annotated {
        Some(_) if is_written => text(&format!("{path}: wrote {}\n", count(report.inferred.len(), "annotation"))),
        Some(annotated) => annotated.changes.iter().try_for_each(|change| {
            let (diff, path) = (
                similar::TextDiff::from_lines(&change.old.text, &change.new.text),
                change.old.path.display().to_string(),
            );
            super::bytes(diff.unified_diff().header(&path, &path).to_string().as_bytes())
        }),
        None => text(&report.inferred.iter().map(|inferred| format!("{}\n", inferred.text)).collect::<String>()),
    }
}

/// How a run ended. `unset` are the inputs that were not given.
pub fn ending(sources: &Sources, ending: &Ending, unset: &[(String, String)]) -> Result<Exit, Exit> {
    if !unset.is_empty() {
        let title = format!("inputs not given with --set: {}", abridged(equations(unset), ", "));
        aside(&Message::new(Level::NOTE, "note", &title).render(sources));
    }
    let (output, exit) = match ending {
        Ending::Evaluated(result, _) => (result.iter().map(|value| format!("{value}\n")).collect(), Exit::Correct),
        Ending::Finished(state) => (equations(state).into_iter().map(|line| line + "\n").collect(), Exit::Correct),
        Ending::Failed(obligation, state) => {
            let message = Message::new(Level::ERROR, "failed", obligation.kind).label(obligation.span, "");
            (message.note("values there", &equations(state).join(", ")).render(sources), Exit::Incorrect)
        }
        Ending::Discarded(span) => (
            Message::new(Level::NOTE, "stopped", "this assumption is false").label(*span, "").render(sources),
            Exit::Correct,
        ),
        Ending::Stopped(why) => (Message::new(Level::WARNING, "stopped", why).render(sources), Exit::Unknown),
    };
    text(&output).map(|()| exit)
}
