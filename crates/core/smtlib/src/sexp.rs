use std::ops::Range;

use logos::Logos;

use crate::{Error, Problem, Result};

/// The deepest S-expression, and the deepest term. Generated files nest one `let` for each shared term.
pub const MOST_DEPTH: usize = 20_000;

#[derive(Clone, Debug)]
pub struct Sexp<'a> {
    pub range: Range<usize>,
    pub form: Form<'a>,
}

#[derive(Clone, Debug)]
pub enum Form<'a> {
    /// Without its bars, if it was quoted.
    Symbol(&'a str),
    Numeral(&'a str),
    Decimal(&'a str),
    Keyword,
    /// A string or a bit-vector.
    Literal,
    List(Vec<Sexp<'a>>),
}

#[derive(Logos, Clone, Copy)]
#[logos(skip r"[ \t\r\n\f]+|;[^\r\n]*")]
enum Token {
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex(r"[a-zA-Z~!@$%^&*_+=<>.?/-][0-9a-zA-Z~!@$%^&*_+=<>.?/#'-]*")]
    Symbol,
    #[regex(r"\|[^|\u{FFFD}]*\|")]
    Quoted,
    #[regex("[0-9]+")]
    Numeral,
    #[regex(r"[0-9]+\.[0-9]+")]
    Decimal,
    #[regex(r":[0-9a-zA-Z~!@$%^&*_+=<>.?/-]+")]
    Keyword,
    #[regex(r#""([^"]|"")*"|#x[0-9a-fA-F]+|#b[01]+"#)]
    Literal,
}

/// Reads all the S-expressions of a text.
pub fn parse(text: &str) -> Result<Vec<Sexp<'_>>> {
    let illegal = |range: Range<usize>, message: String| Err(Error { range, problem: Problem::Illegal(message) });
    let mut items = Vec::new();
    let mut open: Vec<(usize, Vec<Sexp>)> = Vec::new();
    for (token, mut range) in Token::lexer(text).spanned() {
        let slice = &text[range.clone()];
        let form = match token {
            Ok(Token::Open) if open.len() == MOST_DEPTH => {
                return illegal(range, format!("this is nested more than {MOST_DEPTH} deep, which is verif's limit"));
            }
            Ok(Token::Open) => {
                open.push((range.start, std::mem::take(&mut items)));
                continue;
            }
            Ok(Token::Close) => {
                let Some((start, outer)) = open.pop() else { return illegal(range, "this `)` closes nothing".into()) };
                range.start = start;
                Form::List(std::mem::replace(&mut items, outer))
            }
            Ok(Token::Symbol) => Form::Symbol(slice),
            Ok(Token::Quoted) => Form::Symbol(&slice[1..slice.len() - 1]),
            Ok(Token::Numeral) => Form::Numeral(slice),
            Ok(Token::Decimal) => Form::Decimal(slice),
            Ok(Token::Keyword) => Form::Keyword,
            Ok(Token::Literal) => Form::Literal,
            Err(()) => return Err(unreadable(text, range.start)),
        };
        items.push(Sexp { range, form });
    }
    match open.first() {
        Some(&(start, _)) => illegal(start..start + 1, "this `(` is never closed".into()),
        None => Ok(items),
    }
}

fn unreadable(text: &str, start: usize) -> Error {
    let stray = |at: usize, c: char| Error { range: at..at + c.len_utf8(), problem: Problem::Stray(c) };
    match text[start..].chars().next().unwrap_or_default() {
        '|' if let Some(offset) = text[start..].find(char::REPLACEMENT_CHARACTER) => {
            stray(start + offset, char::REPLACEMENT_CHARACTER)
        }
        c @ ('|' | '"') => {
            Error { range: start..start + 1, problem: Problem::Illegal(format!("this `{c}` is never closed")) }
        }
        c => stray(start, c),
    }
}

impl<'a> Sexp<'a> {
    pub fn illegal<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Error { range: self.range.clone(), problem: Problem::Illegal(message.into()) })
    }

    pub fn unmodelled<T>(&self, what: impl Into<String>) -> Result<T> {
        Err(Error { range: self.range.clone(), problem: Problem::Unmodelled(what.into()) })
    }

    pub fn symbol(&self) -> Result<&'a str> {
        if let Form::Symbol(name) = self.form { Ok(name) } else { self.illegal("expected a name") }
    }

    pub fn list(&self) -> Result<&[Sexp<'a>]> {
        if let Form::List(items) = &self.form { Ok(items) } else { self.illegal("expected `(`") }
    }

    /// The two items of a list, which `shape` describes.
    pub fn pair(&self, shape: &str) -> Result<(&Sexp<'a>, &Sexp<'a>)> {
        match self.list() {
            Ok([first, second]) => Ok((first, second)),
            _ => self.illegal(format!("expected `{shape}`")),
        }
    }

    /// The symbol that starts a list, and the rest of the list.
    pub fn call(&self) -> Option<(&'a str, &[Sexp<'a>])> {
        let Form::List(items) = &self.form else { return None };
        match items.split_first()? {
            (Sexp { form: Form::Symbol(name), .. }, rest) => Some((name, rest)),
            _ => None,
        }
    }
}
