//! From text to tokens.

pub mod literate;
pub mod words;

use dashu::integer::UBig;
use dashu::rational::RBig;
use verif_source::{Diagnostic, Span, limits};

use crate::syntax::{Dialect, Literal, Release};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A keyword or a symbol.
    Fixed(&'static str),
    /// An identifier, perhaps qualified.
    Word,
    /// An index into [`Tokens::literals`].
    Literal(u32),
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Default)]
pub struct Tokens {
    /// The last is [`Kind::End`].
    pub tokens: Vec<Token>,
    pub literals: Vec<Literal>,
    /// The text of each comment that starts with `@`, after the index of the token that follows it.
    pub annotations: Vec<(usize, Span)>,
}

/// The tokens of the part of `text` that `span` covers.
pub fn tokens(text: &str, span: Span, dialect: Dialect, release: Release) -> Result<Tokens, Vec<Diagnostic>> {
    let mut lexer =
        Lexer { text: &text[..span.end as usize], next: span.start as usize, span, output: Tokens::default() };
    let mut errors = Vec::new();
    while errors.len() < limits::ERRORS {
        lexer.take_while(|c| c.is_whitespace() || c == '\u{feff}' || c == '\u{1a}');
        let (start, Some(first)) = (lexer.next, lexer.rest().chars().next()) else { break };
        match lexer.token(first, dialect, release) {
            Ok(Some(kind)) => lexer.output.tokens.push(Token { kind, span: lexer.since(start) }),
            Ok(None) => {}
            Err(error) => errors.push(error),
        }
    }
    let end = lexer.output.tokens.last().map_or(Span { end: span.start, ..span }, |last| last.span.after());
    lexer.output.tokens.push(Token { kind: Kind::End, span: end });
    if errors.is_empty() { Ok(lexer.output) } else { Err(errors) }
}

fn starts_word(c: char) -> bool {
    c.is_alphabetic()
        || c == '$'
        || c >= '\u{100}' && !c.is_whitespace() && !matches!(c, '\u{2000}'..='\u{2bff}' | '\u{fffd}')
}

pub fn continues_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '\'' || starts_word(c)
}

struct Lexer<'a> {
    text: &'a str,
    next: usize,
    span: Span,
    output: Tokens,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.next..]
    }

    fn since(&self, start: usize) -> Span {
        Span::new(self.span.file, start..self.next)
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !wanted(c)).unwrap_or(rest.len());
        self.next += length;
        &rest[..length]
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.next += if found { text.len() } else { 0 };
        found
    }

    /// Eats `lead` only if a character of the wanted kind follows it.
    fn eat_before(&mut self, lead: &str, wanted: impl Fn(char) -> bool) -> bool {
        self.rest().strip_prefix(lead).is_some_and(|rest| rest.starts_with(wanted)) && self.eat(lead)
    }

    /// `None` for a comment.
    fn token(&mut self, first: char, dialect: Dialect, release: Release) -> Result<Option<Kind>, Diagnostic> {
        let start = self.next;
        let literal = if starts_word(first) {
            let word = self.take_while(continues_word);
            if self.eat_before("`", starts_word) {
                self.take_while(continues_word);
                return Ok(Some(Kind::Word));
            }
            return Ok(Some(words::keyword(word, dialect, release).map_or(Kind::Word, Kind::Fixed)));
        } else if first.is_ascii_digit() {
            Literal::Number(self.number()?)
        } else if self.eat("--") {
            self.take_while(|c| c != '\n' && c != '\r');
            self.comment(start + 2, self.next);
            return Ok(None);
        } else if self.eat("/*") {
            self.block_comment(start)?;
            return Ok(None);
        } else if self.eat("\"") {
            Literal::Text(self.string(start)?)
        } else if self.eat("'") {
            match self.character()? {
                Some(c) if self.eat("'") => Literal::Char(c),
                _ => {
                    self.take_while(continues_word);
                    let error = Diagnostic::error(self.since(start), "expected one character between single quotes");
                    return Err(error.help("a string stands between double quotes"));
                }
            }
        } else if let Some(name) = self.quote() {
            Literal::Quote(name.into())
        } else if let Some(symbol) = words::SYMBOLS.iter().find(|symbol| self.eat(symbol)) {
            return Ok(Some(Kind::Fixed(symbol)));
        } else {
            self.next += first.len_utf8();
            return Err(Diagnostic::stray_character(self.since(start), first));
        };
        self.output.literals.push(literal);
        Ok(Some(Kind::Literal(self.output.literals.len() as u32 - 1)))
    }

    fn comment(&mut self, start: usize, end: usize) {
        let body = self.text[start..end].trim_start();
        if body.starts_with('@') {
            self.output.annotations.push((self.output.tokens.len(), Span::new(self.span.file, end - body.len()..end)));
        }
    }

    fn block_comment(&mut self, start: usize) -> Result<(), Diagnostic> {
        let opening = self.since(start);
        let Some(length) = self.rest().find("*/") else {
            self.next = self.text.len();
            return Err(Diagnostic::error(opening, "this comment has no `*/`"));
        };
        self.comment(self.next, self.next + length);
        self.next += length + 2;
        Ok(())
    }

    fn quote(&mut self) -> Option<&'a str> {
        let start = self.next;
        if self.eat_before("<", starts_word) {
            let name = self.take_while(continues_word);
            if self.eat(">") {
                return Some(name);
            }
        }
        self.next = start;
        None
    }

    fn number(&mut self) -> Result<RBig, Diagnostic> {
        let start = self.next;
        let is_digit = |c: char| c.is_ascii_digit();
        let is_hex = ["0x", "0X"].iter().any(|lead| self.eat_before(lead, |c| c.is_ascii_hexdigit()));
        let radix = if is_hex { 16 } else { 10 };
        let whole = self.take_while(|c| c.is_digit(radix));
        let fraction = if !is_hex && self.eat_before(".", is_digit) { self.take_while(is_digit) } else { "" };
        let lead = ["e", "E", "e+", "E+", "e-", "E-"].into_iter().find(|lead| self.eat_before(lead, is_digit));
        let exponent = lead.map_or(0, |_| self.take_while(is_digit).parse().unwrap_or(usize::MAX));
        if exponent.saturating_add(whole.len() + fraction.len()) > limits::DIGITS {
            return Err(Diagnostic::too_many_digits(self.since(start)));
        }
        let digits = UBig::from_str_radix(&[whole, fraction].concat(), radix).unwrap_or_default();
        let (up, down) = if lead.is_some_and(|lead| lead.ends_with('-')) { (0, exponent) } else { (exponent, 0) };
        let ten = UBig::from(10u8);
        Ok(RBig::from_parts((digits * ten.pow(up)).into(), ten.pow(down + fraction.len())))
    }

    fn string(&mut self, start: usize) -> Result<String, Diagnostic> {
        let opening = self.since(start);
        let (mut text, mut error) = (String::new(), None);
        while !self.eat("\"") {
            match self.character() {
                Ok(Some(c)) => text.push(c),
                Ok(None) => return Err(Diagnostic::error(opening, "this string has no closing `\"`")),
                Err(found) => error = error.or(Some(found)),
            }
        }
        error.map_or(Ok(text), Err)
    }

    /// One character of a literal, or `None` at the end of the text.
    fn character(&mut self) -> Result<Option<char>, Diagnostic> {
        let start = self.next;
        if self.eat("\r\n") || self.eat("\r") {
            return Ok(Some('\n'));
        }
        let is_escaped = self.eat("\\");
        let Some(c) = self.rest().chars().next() else { return Ok(None) };
        self.next += c.len_utf8();
        let meant = match c {
            _ if !is_escaped => Some(c),
            '\\' | '"' | '\'' => Some(c),
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            'f' => Some('\x0c'),
            'e' => Some('\x1b'),
            'a' => Some('\x07'),
            'x' => self.code(2, 16),
            'u' => self.code(4, 16),
            'c' => self.rest().chars().next().filter(char::is_ascii_alphabetic).map(|letter| {
                self.next += 1;
                char::from(letter as u8 & 0x1f)
            }),
            '0'..='7' => {
                self.next -= 1;
                self.code(3, 8)
            }
            _ => None,
        };
        let unknown = || Diagnostic::error(self.since(start), "unknown escape sequence").help("a backslash is `\\\\`");
        meant.map(Some).ok_or_else(unknown)
    }

    fn code(&mut self, length: usize, radix: u32) -> Option<char> {
        let digits = self.rest().get(..length).filter(|digits| digits.chars().all(|c| c.is_digit(radix)))?;
        self.next += length;
        char::from_u32(u32::from_str_radix(digits, radix).ok()?)
    }
}
