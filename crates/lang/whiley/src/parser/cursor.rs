//! The parser's place in the tokens, and the little that it must remember.

use rustc_hash::FxHashMap;
use verif_source::{Diagnostic, SourceFile, Span, limits};

use super::Parsed;
use crate::Release;
use crate::lexer::{Kind, Token};
use crate::syntax::{Name, Path, Symbol};

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    position: usize,
    pub release: Release,
    errors: Vec<Diagnostic>,
    depth: usize,
    /// The depth of the deepest leaf below the node that is being parsed.
    deepest: usize,
    /// The variables in scope: `(x) - 1` is a subtraction if `x` is one, and otherwise a cast.
    variables: Vec<Symbol>,
    bindings: FxHashMap<Symbol, usize>,
    qualifiers: Vec<Vec<Symbol>>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a SourceFile, tokens: Vec<Token>, release: Release) -> Self {
        Parser {
            text: &source.text,
            tokens,
            position: 0,
            release,
            errors: Vec::new(),
            depth: 0,
            deepest: 0,
            variables: Vec::new(),
            bindings: FxHashMap::default(),
            qualifiers: Vec::new(),
        }
    }

    /// The qualifiers that were seen, or the errors.
    pub fn finish(mut self) -> Result<Vec<Vec<Symbol>>, Vec<Diagnostic>> {
        self.qualifiers.sort();
        self.qualifiers.dedup();
        if self.errors.is_empty() { Ok(self.qualifiers) } else { Err(self.errors) }
    }

    pub fn is_2016(&self) -> bool {
        self.release == Release::Of2016
    }

    pub fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    pub fn token(&self) -> Token {
        self.tokens[self.position]
    }

    pub fn at(&self, kind: Kind) -> bool {
        self.token().kind == kind
    }

    /// Whether the next token is a word that is reserved only where it stands, such as `type` or `from`.
    pub fn at_word(&self, word: &str) -> bool {
        self.at(Kind::Name) && self.text(self.token().span) == word
    }

    pub fn on_line(&self) -> bool {
        self.token().indent.is_none()
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    pub fn bump(&mut self) -> Span {
        let span = self.token().span;
        self.position += usize::from(!self.at(Kind::End));
        span
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
        self.at(kind) && {
            self.bump();
            true
        }
    }

    pub fn eat_on_line(&mut self, kind: Kind) -> bool {
        self.on_line() && self.eat(kind)
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.at_word(word) && self.eat(Kind::Name)
    }

    pub fn expect(&mut self, kind: Kind, what: &str) -> Parsed<Span> {
        if self.at(kind) { Ok(self.bump()) } else { Err(self.expected(what)) }
    }

    pub fn previous(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous())
    }

    /// What is missing at the end of a line is reported there, and not on the next line.
    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        let token = self.token();
        let (span, found) = match token.kind {
            Kind::End => (token.span, "the end of the file".to_string()),
            _ if !self.on_line() && self.position > 0 => (self.previous().after(), "the end of the line".to_string()),
            _ => (token.span, format!("`{}`", self.text(token.span))),
        };
        Box::new(Diagnostic::error(span, format!("expected {what}, found {found}")))
    }

    /// For a token that cannot start `what`, wherever on its line it stands.
    pub fn unexpected(&self, what: &str) -> Box<Diagnostic> {
        let span = self.token().span;
        match self.token().kind {
            Kind::End => self.expected(what),
            _ => Box::new(Diagnostic::error(span, format!("expected {what}, found `{}`", self.text(span)))),
        }
    }

    pub fn end_of_line(&self) -> Parsed<()> {
        if self.on_line() { Err(self.expected("the end of the line")) } else { Ok(()) }
    }

    pub fn name(&mut self) -> Parsed<Name> {
        let span = self.expect(Kind::Name, "a name")?;
        Ok(Name { text: self.text(span).into(), span })
    }

    /// A part of a module's path, which may be a reserved word.
    pub fn segment(&mut self) -> Parsed<Name> {
        if !self.text(self.token().span).starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            return Err(self.expected("a name"));
        }
        let span = self.bump();
        Ok(Name { text: self.text(span).into(), span })
    }

    pub fn path(&mut self, separator: Kind) -> Parsed<Path> {
        let mut path = Path::from(self.name()?);
        while self.eat_on_line(separator) {
            let next = self.segment()?;
            path.module.push(std::mem::replace(&mut path.name, next).text);
        }
        path.span = self.since(path.span);
        if !path.module.is_empty() {
            self.qualifiers.push(path.module.clone());
        }
        Ok(path)
    }

    /// What separates the parts of a qualified name.
    pub fn separator(&self) -> Kind {
        if self.is_2016() { Kind::Dot } else { Kind::PathSeparator }
    }

    pub fn note_qualifier(&mut self, module: Symbol) {
        self.qualifiers.push(vec![module]);
    }

    /// Items between commas, and then `close`. What opens the list has been taken.
    pub fn list<T>(&mut self, close: Kind, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let open = self.previous();
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(Kind::Comma) {
                let what = match close {
                    Kind::CloseParen => "`,` or `)`",
                    Kind::CloseBracket => "`,` or `]`",
                    Kind::CloseBrace => "`,` or `}`",
                    Kind::Greater => "`,` or `>`",
                    _ => "`,` or `->`",
                };
                return Err(Box::new(self.expected(what).label(open, "the list starts here")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// One or more items, while `separator` follows on the same line.
    pub fn separated<T>(&mut self, separator: Kind, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat_on_line(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Takes nothing unless `parse` gives something.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let result = parse(self);
        if result.is_none() {
            self.position = start;
        }
        result
    }

    /// Parses a child of the current node.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        let result = self.deepen().and_then(|()| parse(self));
        self.depth -= 1;
        self.deepest = self.deepest.max(outer);
        result
    }

    /// Counts a node that is put above all that has been parsed at this level, as each operator of a chain is.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest > limits::NESTING { Err(Box::new(Diagnostic::too_deep(self.token().span))) } else { Ok(()) }
    }

    pub fn declare(&mut self, name: &Name) {
        self.variables.push(name.text.clone());
        *self.bindings.entry(name.text.clone()).or_default() += 1;
    }

    pub fn is_variable(&self, name: &str) -> bool {
        self.bindings.get(name).is_some_and(|&count| count > 0)
    }

    /// Forgets afterwards the variables that `parse` declares.
    pub fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.variables.len();
        let result = parse(self);
        for name in self.variables.drain(outer..) {
            self.bindings.entry(name).and_modify(|count| *count -= 1);
        }
        result
    }

    /// Parses one item of a block. If that fails, skips to the next line that is indented by at most `indent`.
    pub fn recovering<T>(&mut self, indent: u32, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let start = self.position;
        let error = match parse(self) {
            Ok(item) => return Some(item),
            Err(error) => error,
        };
        self.deepest = self.depth;
        if self.errors.len() < limits::ERRORS {
            self.errors.push(*error);
        } else {
            self.position = self.tokens.len() - 1;
        }
        while !self.at(Kind::End) && (self.position == start || !self.starts_item(indent)) {
            self.bump();
        }
        None
    }

    fn starts_item(&self, indent: u32) -> bool {
        use Kind::{CloseBrace, CloseBracket, CloseParen, Else, Ensures, Requires, Where};
        let token = self.token();
        let continues =
            matches!(token.kind, Else | Requires | Ensures | Where | CloseBrace | CloseBracket | CloseParen);
        token.indent.is_some_and(|own| own < indent || (own == indent && !continues))
    }

    pub fn has_semicolon_outside_brackets(&self) -> bool {
        let mut open = 0;
        self.tokens[self.position..].iter().any(|token| {
            open += i32::from(token.kind == Kind::OpenBracket) - i32::from(token.kind == Kind::CloseBracket);
            token.kind == Kind::Semicolon && open == 0
        })
    }
}
