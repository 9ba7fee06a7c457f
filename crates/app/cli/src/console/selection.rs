//! The ways to choose obligations: by number, by a pattern for their definitions' names, and by status.

use std::ops::RangeInclusive;

use regex_lite::Regex;
use verif_driver::{Report, Verified};
use verif_ir::ObligationId;

use crate::arguments;

#[derive(Default)]
pub struct Selection {
    numbers: Vec<RangeInclusive<usize>>,
    patterns: Vec<Regex>,
    statuses: Vec<&'static str>,
}

/// Our word for a status, from that or from VDMJ's.
pub fn status_named(word: &str) -> Option<&'static str> {
    Some(match word.to_lowercase().as_str() {
        "proved" | "provable" => "proved",
        "refuted" | "failed" | "disproved" => "refuted",
        "unproved" => "unproved",
        "unknown" | "maybe" | "timeout" | "unchecked" => "unknown",
        _ => return None,
    })
}

/// The index of the scope whose text has the obligation.
pub fn scope_of(report: &Report, verified: &Verified) -> Option<usize> {
    let at = verified.obligation.span;
    let covers = |span: &verif_source::Span| span.file == at.file && span.range().contains(&(at.start as usize));
    report.scopes.iter().position(|scope| scope.spans.iter().any(covers))
}

impl Selection {
    pub fn of_number(number: usize) -> Selection {
        Selection { numbers: vec![number..=number], ..Selection::default() }
    }

    pub fn parse<'w>(words: impl Iterator<Item = &'w str>, takes_statuses: bool) -> Result<Selection, String> {
        let text = Vec::from_iter(words).join(" ").replace(" -", "-").replace("- ", "-");
        let mut selection = Selection::default();
        for word in text.split_whitespace() {
            if word.starts_with(|c: char| c.is_ascii_digit()) {
                for part in word.split(',').filter(|part| !part.is_empty()) {
                    selection.numbers.push(arguments::numbers(part).map_err(|problem| format!("`{part}`: {problem}"))?);
                }
            } else if let Some(status) = status_named(word).filter(|_| takes_statuses) {
                selection.statuses.push(status);
            } else {
                let pattern = Regex::new(&format!("^(?:{word})$"));
                selection.patterns.push(pattern.map_err(|problem| format!("`{word}` is no pattern: {problem}"))?);
            }
        }
        Ok(selection)
    }

    /// With no number and no pattern, it takes those of `scope`, or else all.
    pub fn among(&self, report: &Report, scope: Option<usize>) -> Result<Vec<ObligationId>, String> {
        let count = report.obligations.len();
        if let Some(number) =
            self.numbers.iter().flat_map(|r| [*r.start(), *r.end()]).find(|n| !(1..=count).contains(n))
        {
            return Err(format!("there is no obligation {number}: the program has {count}"));
        }
        let is_chosen = |id: &ObligationId| {
            let verified = &report.obligations[id.0];
            let own = scope_of(report, verified);
            let is_named = match (&self.numbers[..], &self.patterns[..]) {
                ([], []) => scope.is_none() || own.is_none() || own == scope,
                (numbers, patterns) => {
                    let name = verified.obligation.definition.rsplit('`').next().unwrap_or_default();
                    let full = own.map(|own| format!("{}`{name}", report.scopes[own].name)).unwrap_or(name.into());
                    numbers.iter().any(|range| range.contains(&(id.0 + 1)))
                        || patterns.iter().any(|pattern| pattern.is_match(name) || pattern.is_match(&full))
                }
            };
            is_named && (self.statuses.is_empty() || self.statuses.contains(&verified.status.name()))
        };
        Ok((0..count).map(ObligationId).filter(is_chosen).collect())
    }
}
