//! What the exports call things, in the user's own words.

use verif_ir::{Module, ObligationId, Term};
use verif_source::{Sources, Span};

/// A term with more operators and operands than this is not spelled out.
const MOST_NODES: usize = 2_000;

#[derive(Clone, Copy)]
pub(crate) struct Labels<'a> {
    pub module: &'a Module,
    pub sources: &'a Sources,
}

impl Labels<'_> {
    pub fn line(self, span: Span) -> usize {
        self.sources.position(span).line
    }

    /// In the source language, if that can say it.
    pub fn term(self, term: &Term) -> String {
        fit([term], MOST_NODES).then(|| self.module.notation.term(term)).flatten().unwrap_or_else(|| in_core(term))
    }

    /// One line that names an obligation: its number as `verif pog` gives it, its kind, place and statement.
    pub fn obligation(self, id: ObligationId) -> String {
        let obligation = &self.module.obligations[id.0];
        let line = self.line(obligation.span);
        one_line(&format!("#{} {} at line {line}: {}", id.0 + 1, obligation.kind, obligation.statement))
    }
}

pub(crate) fn in_core(term: &Term) -> String {
    if fit([term], MOST_NODES) { term.to_string() } else { "…".into() }
}

pub(crate) fn application(name: &str, args: impl Iterator<Item = String>) -> String {
    format!("{name}({})", args.collect::<Vec<_>>().join(", "))
}

/// `text` with one space for each run of white space and control characters, so that it cannot end a comment.
pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// Whether `terms` have at most `most` nodes when shared subterms are written out, which can take exponential space.
pub(crate) fn fit<'a>(terms: impl IntoIterator<Item = &'a Term>, most: usize) -> bool {
    let mut unwritten = Vec::from_iter(terms);
    for _ in 0..most {
        let Some(term) = unwritten.pop() else { break };
        unwritten.extend(term.children());
    }
    unwritten.is_empty()
}
