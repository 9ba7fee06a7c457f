use verif_source::{Diagnostic, SourceFile, Span, limits};

use crate::lexer::{Token, tokens};

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

/// A place among the tokens, and how deeply it is nested.
pub struct Cursor<'a> {
    text: &'a str,
    tokens: Vec<(Token, Span)>,
    next: usize,
    depth: usize,
    has_given_up: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a SourceFile) -> Self {
        Cursor { text: &file.text, tokens: tokens(file), next: 0, depth: 0, has_given_up: false }
    }

    pub fn peek(&self) -> Token {
        self.tokens[self.next].0
    }

    pub fn peek_second(&self) -> Token {
        self.tokens.get(self.next + 1).map_or(Token::End, |(token, _)| *token)
    }

    pub fn span(&self) -> Span {
        self.tokens[self.next].1
    }

    pub fn last_span(&self) -> Span {
        self.tokens[self.next.saturating_sub(1)].1
    }

    pub fn text(&self) -> &'a str {
        &self.text[self.span().range()]
    }

    pub fn advance(&mut self) -> Token {
        let token = self.peek();
        self.next += usize::from(token != Token::End);
        token
    }

    pub fn eat(&mut self, token: Token) -> bool {
        self.peek() == token && self.advance() == token
    }

    pub fn expect(&mut self, token: Token, description: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(description)) }
    }

    pub fn expected(&self, description: &str) -> Box<Diagnostic> {
        let error = |found: String| Diagnostic::error(self.span(), format!("expected {description}, found {found}"));
        let found = || error(format!("`{}`", self.text().chars().take(40).collect::<String>()));
        Box::new(match (self.peek(), self.text()) {
            (Token::Stray, text) => Diagnostic::stray_character(self.span(), text.chars().next().unwrap_or_default()),
            (Token::End, _) => error("the end of the file".into()),
            (Token::Foreign, "=") => found().help("`:=` assigns, and `==` compares"),
            (Token::Foreign, "{" | "}") => found().help("a block has no braces, and ends with `endif` or `endwhile`"),
            (Token::Foreign, _) => found().help("conditions are joined with `and`, `or` and `not`"),
            _ => found(),
        })
    }

    pub fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.is_too_deep() { Err(Box::new(Diagnostic::too_deep(self.span()))) } else { Ok(()) }
    }

    pub fn ascend(&mut self, levels: usize) {
        self.depth -= levels;
    }

    pub fn is_too_deep(&self) -> bool {
        self.depth > limits::NESTING
    }

    /// Skips the rest of the file.
    pub fn give_up(&mut self) {
        self.next = self.tokens.len() - 1;
        self.has_given_up = true;
    }

    pub fn has_given_up(&self) -> bool {
        self.has_given_up
    }
}
