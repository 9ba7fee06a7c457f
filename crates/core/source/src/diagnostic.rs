use crate::{Span, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// A message for the user: the problem, its place, and what to try.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    /// Other places that explain the problem.
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error that has no place in a text, such as a missing file.
    pub fn general(message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Error, message: message.into(), span: None, labels: Vec::new(), help: None }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Diagnostic { span: Some(span), ..Self::general(message) }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// What a lexer reports for a character that starts no token.
    pub fn stray_character(span: Span, character: char) -> Self {
        match character {
            char::REPLACEMENT_CHARACTER => Self::error(
                span,
                "this byte cannot be decoded: name the file's encoding with `--encoding`, such as `--encoding latin1`",
            ),
            c if c.is_ascii_graphic() => Self::error(span, format!("unexpected character `{c}`")),
            c => Self::error(span, format!("unexpected character `{}` (U+{:04X})", c.escape_debug(), u32::from(c))),
        }
    }

    /// What a parser reports past [`limits::NESTING`].
    pub fn too_deep(span: Span) -> Self {
        Self::error(span, format!("this is nested more than {} deep, which is verif's limit", limits::NESTING))
    }

    /// What a parser reports past [`limits::DIGITS`].
    pub fn too_many_digits(span: Span) -> Self {
        Self::error(span, format!("this number has more than {} digits, which is verif's limit", limits::DIGITS))
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
