//! What the console prints.

use std::time::Duration;

use verif_driver::{Counterexample, Reason, Report, RunRequest, Status, Verified};
use verif_ir::{ObligationId, Scope};

use super::request::{Check, Detail};
use super::selection::scope_of;
use crate::output::{count, equations, reason, tally};

pub fn loaded(report: &Report) -> String {
    format!("Read {}, with {}", report.path.display(), count(report.obligations.len(), "obligation"))
}

pub fn scopes(scopes: &[Scope], default: usize) -> String {
    let line =
        |(n, scope): (usize, &Scope)| format!("{}{}\n", scope.name, if n == default { " (default)" } else { "" });
    scopes.iter().enumerate().map(line).collect()
}

/// Its kind, its place and its formula.
fn text(report: &Report, verified: &Verified) -> String {
    let obligation = &verified.obligation;
    let (path, at) = (&report.sources.file(obligation.span.file).path, report.sources.position(obligation.span));
    let scope = scope_of(report, verified).map(|n| format!(" in '{}'", report.scopes[n].name)).unwrap_or_default();
    let place = format!("({}) at line {}:{}", path.display(), at.line, at.column);
    format!("{}: {} obligation{scope} {place}\n{}\n\n", obligation.definition, obligation.kind, obligation.statement)
}

pub fn obligations(report: &Report, chosen: &[ObligationId]) -> String {
    let entry = |id: &ObligationId| {
        let verified = &report.obligations[id.0];
        let is_new = matches!(verified.status, Status::Unknown { reason: Reason::NotTried, .. });
        let status = if is_new { "not tried" } else { verified.status.name() };
        format!("Proof Obligation {}: ({status})\n{}", id.0 + 1, text(report, verified))
    };
    chosen.iter().map(entry).chain([count(chosen.len(), "obligation") + "\n"]).collect()
}

pub fn status(id: ObligationId, verified: &Verified) -> String {
    let listed = |lead: &str, bindings: &[_]| match equations(bindings).join(", ") {
        text if text.is_empty() => text,
        text => format!("{lead}{text}"),
    };
    let detail = match &verified.status {
        Status::Proved { by, .. } => format!(" by {by}{}", listed(" ", &verified.witness)),
        Status::Refuted { by, counterexample } => {
            let note = if counterexample.is_absence() { " (unsatisfiable)" } else { "" };
            format!(" by {by}{note}{}", listed(": Counterexample: ", &counterexample.inputs))
        }
        open => reason(open).map(|why| format!(": {why}")).unwrap_or_default(),
    };
    format!("PO #{}, {}{detail}", id.0 + 1, verified.status.name())
}

pub fn results(report: &Report, chosen: &[ObligationId], check: &Check, time: Duration) -> String {
    let result = |id: &ObligationId| {
        let verified = &report.obligations[id.0];
        let is_refuted = matches!(verified.status, Status::Refuted { .. });
        let is_shown = check.shown.is_empty() || check.shown.contains(&verified.status.name());
        match check.detail {
            _ if !is_shown => String::new(),
            Detail::Quiet if !is_refuted => String::new(),
            Detail::Brief => status(*id, verified) + "\n",
            Detail::Usual if !is_refuted => status(*id, verified) + "\n",
            _ => format!("{}\n----\n{}", status(*id, verified), text(report, verified)),
        }
    };
    let tally = tally(chosen.iter().map(|id| &report.obligations[id.0].status));
    let summary = match &tally[..] {
        [] => "No obligation is chosen; `qc .*` takes all.\n".into(),
        _ => format!("{} in {:.3}s\n", tally.join(", "), time.as_secs_f64()),
    };
    chosen.iter().map(result).chain([summary]).collect()
}

/// What the console does in order to make a run.
pub fn command(request: &RunRequest) -> String {
    let state = equations(&request.inputs).into_iter().map(|equation| format!("with {equation}"));
    let choices = request.choices.iter().map(|choices| format!("with the choices {choices}"));
    let last = request.expression.as_ref().map_or("run".into(), |expression| format!("print {expression}"));
    state.chain(choices).chain([last]).map(|line| format!("=> {line}\n")).collect()
}

/// A refutation that is no single run.
pub fn without_run(id: ObligationId, verified: &Verified, counterexample: &Counterexample) -> String {
    let steps: String = counterexample.trace.iter().map(|step| format!("{}\n", step.fact)).collect();
    let evidence = if steps.is_empty() { format!("=> {}\n= false\n", verified.obligation.statement) } else { steps };
    format!("{}\n{evidence}", status(id, verified))
}
