//! A message with the source lines that it is about.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use verif_source::{Diagnostic, Sources, Span};

pub struct Message {
    level: Level<'static>,
    title: String,
    /// The first is the main place.
    labels: Vec<(Span, String)>,
    notes: Vec<(&'static str, String)>,
}

impl Message {
    /// `name` stands before the title, in the colour of `level`.
    pub fn new(level: Level<'static>, name: &'static str, title: &str) -> Self {
        Message { level: level.with_name(name), title: title.into(), labels: Vec::new(), notes: Vec::new() }
    }

    pub fn error(title: &str) -> Self {
        Message::new(Level::ERROR, "error", title)
    }

    pub fn of(diagnostic: &Diagnostic) -> Self {
        let mut message = match diagnostic.is_error() {
            true => Message::error(&diagnostic.message),
            false => Message::new(Level::WARNING, "warning", &diagnostic.message),
        };
        message.labels.extend(
            diagnostic.span.map(|span| (span, String::new())).into_iter().chain(diagnostic.labels.iter().cloned()),
        );
        message.notes.extend(diagnostic.help.clone().map(|help| ("help", help)));
        message
    }

    pub fn label(mut self, span: Span, text: &str) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    /// An empty note is left out.
    pub fn note(mut self, name: &'static str, text: &str) -> Self {
        self.notes.extend((!text.is_empty()).then(|| (name, text.into())));
        self
    }

    pub fn render(&self, sources: &Sources) -> String {
        // Each snippet is one line, so that a message costs the same in a file of any length.
        let mut lines: verif_ir::Map<(Span, usize), Vec<_>> = verif_ir::Map::default();
        for (i, (span, text)) in self.labels.iter().enumerate() {
            let number = sources.position(*span).line;
            let line = sources.file(span.file).line(number);
            let within = |offset: u32| (offset.min(line.end) - line.start) as usize;
            let kind = if i == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            lines
                .entry((line, number))
                .or_default()
                .push(kind.span(within(span.start)..within(span.end)).label(Some(text).filter(|t| !t.is_empty())));
        }
        let snippets = lines.into_iter().map(|((line, number), annotations)| {
            let path = sources.file(line.file).path.display().to_string();
            Snippet::source(sources.text(line)).line_start(number).path(path).annotations(annotations)
        });
        let notes = self.notes.iter().map(|(name, text)| Level::NOTE.with_name(*name).message(text));
        let group = Group::with_title(self.level.clone().primary_title(&self.title)).elements(snippets).elements(notes);
        Renderer::styled().render(&[group]) + if self.labels.is_empty() { "\n" } else { "\n\n" }
    }
}
