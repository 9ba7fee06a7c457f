//! The report for scripts. `docs/command-line.md` describes it.

use serde_json::{Map, Value, json};
use verif_driver::{Counterexample, Job, Options, Report, Status, Verified};
use verif_source::{Diagnostic, Span};

use super::{reason, replay, verdict};

pub fn render(reports: &[Report], job: Job, options: &Options) -> String {
    let (mut diagnostics, mut obligations, mut inferred, mut assumptions) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for report in reports {
        let writer = Writer { report, options, first_id: obligations.len() + 1 };
        diagnostics.extend(report.diagnostics.iter().map(|diagnostic| writer.diagnostic(diagnostic)));
        obligations.extend(report.obligations.iter().enumerate().map(|(i, verified)| writer.obligation(i, verified)));
        inferred.extend(
            report
                .inferred
                .iter()
                .map(|i| writer.at(i.span, json!({"definition": i.definition, "kind": i.kind, "text": i.text}))),
        );
        assumptions.extend(report.assumptions.iter().map(|a| writer.at(a.span, json!({"message": a.message}))));
    }
    let mut report = json!({"version": 1, "verdict": verdict(reports, job).name()});
    for (key, items) in [
        ("diagnostics", diagnostics),
        ("obligations", obligations),
        ("inferred", inferred),
        ("assumptions", assumptions),
    ] {
        report[key] = items.into();
    }
    format!("{report}\n")
}

fn object(bindings: &[(String, String)]) -> Map<String, Value> {
    bindings.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect()
}

struct Writer<'a> {
    report: &'a Report,
    options: &'a Options,
    first_id: usize,
}

impl Writer<'_> {
    fn at(&self, span: Span, mut fields: Value) -> Value {
        let position = self.report.sources.position(span);
        fields["file"] = self.report.sources.file(span.file).path.to_string_lossy().into();
        (fields["line"], fields["column"]) = (position.line.into(), position.column.into());
        fields
    }

    fn diagnostic(&self, diagnostic: &Diagnostic) -> Value {
        let related: Vec<Value> =
            diagnostic.labels.iter().map(|(span, text)| self.at(*span, json!({"message": text}))).collect();
        let fields = json!({
            "severity": if diagnostic.is_error() { "error" } else { "warning" },
            "message": diagnostic.message,
            "file": Some(self.report.path.to_string_lossy()).filter(|path| !path.is_empty()),
            "line": null,
            "column": null,
            "help": diagnostic.help,
            "related": related,
        });
        diagnostic.span.into_iter().fold(fields, |fields, span| self.at(span, fields))
    }

    fn obligation(&self, index: usize, Verified { obligation, status, witness, time }: &Verified) -> Value {
        let named = json!({"id": self.first_id + index, "kind": obligation.kind, "definition": obligation.definition});
        let mut fields = self.at(obligation.span, named);
        (fields["statement"], fields["status"]) = (obligation.statement.as_str().into(), status.name().into());
        (fields["by"], fields["reason"]) = (Value::Null, reason(status).into());
        fields["ms"] = (time.as_micros() as f64 / 1000.0).into();
        if !witness.is_empty() {
            fields["witness"] = object(witness).into();
        }
        match status {
            Status::Proved { by, rests_on } => {
                (fields["by"], fields["rests_on"]) =
                    ((*by).into(), rests_on.iter().map(|id| self.first_id + id.0).collect());
            }
            Status::Refuted { by, counterexample } => {
                (fields["by"], fields["counterexample"]) = ((*by).into(), self.counterexample(counterexample))
            }
            Status::Unproved(blame) => {
                fields["blame"] = self.at(
                    blame.span,
                    json!({"definition": blame.definition, "kind": blame.kind, "allows": blame.allows}),
                );
            }
            Status::Unknown { tests_passed, .. } => fields["tests_passed"] = (*tests_passed).into(),
        }
        fields
    }

    fn counterexample(&self, counterexample: &Counterexample) -> Value {
        let mut fields = json!({"inputs": object(&counterexample.inputs), "replay": replay(self.report, counterexample, self.options)});
        if counterexample.is_set_up {
            fields["reached"] = false.into();
        }
        if counterexample.trace.is_empty() {
            (fields["choices"], fields["state"]) = (
                counterexample.replay.as_ref().and_then(|run| run.choices.clone()).into(),
                object(&counterexample.state).into(),
            );
        } else {
            let step = |step: &verif_driver::Step| json!({"line": self.report.sources.position(step.span).line, "thread": null, "values": object(&step.values), "fact": step.fact});
            fields["trace"] = counterexample.trace.iter().map(step).collect();
        }
        fields
    }
}
