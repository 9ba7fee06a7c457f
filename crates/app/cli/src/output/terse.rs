//! The report of `-v`: the verdict, and then the first failure.

use verif_driver::{Report, Status};

use super::{equations, reason};

pub fn render(report: &Report) -> String {
    let line = |span| report.sources.position(span).line;
    let mut lines = vec![report.verdict().name().to_owned()];
    let refuted = report.obligations.iter().find_map(|verified| match &verified.status {
        Status::Refuted { counterexample, .. } => Some((&verified.obligation, counterexample)),
        _ => None,
    });
    if let Some((obligation, counterexample)) = refuted {
        lines.extend(equations(&counterexample.inputs));
        lines.push(format!("line {}: {} fails: {}", line(obligation.span), obligation.kind, obligation.statement));
        lines.extend(equations(&counterexample.state).into_iter().map(|equation| format!("  {equation}")));
        lines.extend(counterexample.trace.iter().map(|step| format!("  {} by line {}", step.fact, line(step.span))));
        lines.extend(
            counterexample.replay.iter().flat_map(|run| &run.choices).map(|choices| format!("choices: {choices}")),
        );
    } else {
        let open =
            report.obligations.iter().filter_map(|verified| Some((&verified.obligation, reason(&verified.status)?)));
        lines.extend(
            open.map(|(obligation, reason)| format!("line {}: {}: {reason}", line(obligation.span), obligation.kind)),
        );
    }
    lines.join("\n") + "\n"
}
