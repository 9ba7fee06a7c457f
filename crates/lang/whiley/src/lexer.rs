//! Text to tokens. Layout is not a token: the first token of a line carries that line's indentation.

use logos::Logos;
use verif_source::{Diagnostic, SourceFile, Span, limits};

const TAB_STOP: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    /// Present on the first token of a line, and on the end of the file.
    pub indent: Option<u32>,
}

#[rustfmt::skip]
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0c]+")]
#[logos(skip r"//[^\r\n]*")]
pub enum Kind {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")] Name,
    #[regex(r"[0-9][A-Za-z0-9_]*")] Number,
    #[regex(r"'([^'\\\r\n]|\\[^\r\n])'")] Character,
    #[regex(r#""([^"\\]|\\[^\r\n])*""#)] String,

    #[token("all")] All, #[token("assert")] Assert, #[token("assume")] Assume, #[token("bool")] Bool,
    #[token("break")] Break, #[token("byte")] Byte, #[token("case")] Case, #[token("continue")] Continue,
    #[token("debug")] Debug, #[token("default")] Default, #[token("do")] Do, #[token("else")] Else,
    #[token("ensures")] Ensures, #[token("export")] Export, #[token("fail")] Fail, #[token("false")] False,
    #[token("final")] Final, #[token("for")] For, #[token("function")] Function, #[token("if")] If,
    #[token("import")] Import, #[token("in")] In, #[token("int")] Int, #[token("is")] Is,
    #[token("method")] Method, #[token("native")] Native, #[token("new")] New, #[token("no")] No,
    #[token("null")] Null, #[token("old")] Old, #[token("package")] Package, #[token("private")] Private,
    #[token("property")] Property, #[token("public")] Public, #[token("requires")] Requires,
    #[token("return")] Return, #[token("skip")] Skip, #[token("some")] Some, #[token("switch")] Switch,
    #[token("this")] This, #[token("true")] True, #[token("unsafe")] Unsafe, #[token("variant")] Variant,
    #[token("where")] Where, #[token("while")] While,

    #[token("(")] OpenParen, #[token(")")] CloseParen, #[token("[")] OpenBracket, #[token("]")] CloseBracket,
    #[token("{")] OpenBrace, #[token("}")] CloseBrace,
    #[token(",")] Comma, #[token(";")] Semicolon, #[token(":")] Colon, #[token("::")] PathSeparator,
    #[token(":=")] Becomes, #[token(".")] Dot, #[token("..")] Range, #[token("...")] Ellipsis, #[token("->")] Arrow,
    #[token("=")] Assign, #[token("==")] Equal, #[token("!=")] NotEqual,
    #[token("<")] Less, #[token("<=")] #[token("≤")] AtMost, #[token("<<")] ShiftLeft,
    // `>>` is two of these, so that it can also close two lists of template arguments.
    #[token(">")] Greater, #[token(">=")] #[token("≥")] AtLeast,
    #[token("+")] Plus, #[token("-")] Minus, #[token("*")] Star, #[token("**")] StarStar, #[token("/")] Slash,
    #[token("%")] Percent, #[token("&")] Ampersand, #[token("|")] Bar, #[token("^")] Caret, #[token("~")] Tilde,
    #[token("!")] Bang, #[token("&&")] And, #[token("||")] Or, #[token("==>")] Implies, #[token("<==>")] Iff,

    #[regex(r"\r\n|\r|\n")] LineBreak,
    #[token("/*")] OpenComment,
    End,
}

/// Whether `text` can be the name of a variable.
pub fn is_name(text: &str) -> bool {
    let mut lexer = Kind::lexer(text);
    lexer.next() == Some(Ok(Kind::Name)) && lexer.slice() == text
}

/// The tokens of a file. The last is [`Kind::End`].
pub fn tokens(file: &SourceFile, release: crate::Release) -> Result<Vec<Token>, Vec<Diagnostic>> {
    let text = file.text.as_str();
    let mut lexer = Kind::lexer(text);
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut errors = Vec::new();
    let mut line_start = Some(0);
    while let Some(kind) = lexer.next()
        && errors.len() < limits::ERRORS
    {
        let span = Span::new(file.id, lexer.span());
        match kind {
            Ok(Kind::LineBreak) => line_start = Some(lexer.span().end),
            Ok(Kind::OpenComment) => match lexer.remainder().find("*/") {
                Some(length) => lexer.bump(length + 2),
                None => {
                    errors.push(Diagnostic::error(span, "this comment has no closing `*/`"));
                    break;
                }
            },
            Ok(kind) => {
                let is_later_word = matches!(kind, Kind::Old | Kind::Variant | Kind::Unsafe | Kind::Final);
                let kind = if is_later_word && release == crate::Release::Of2016 { Kind::Name } else { kind };
                tokens.push(Token { kind, span, indent: line_start.take().map(|start| indentation(&text[start..])) });
            }
            Err(()) => errors.push(stray(file, span.start as usize)),
        }
    }
    let end = tokens.last().map_or(Span::new(file.id, 0..0), |last| last.span.after());
    tokens.push(Token { kind: Kind::End, span: end, indent: Some(0) });
    if errors.is_empty() { Ok(tokens) } else { Err(errors) }
}

fn indentation(line: &str) -> u32 {
    let blanks = line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks.fold(0, |width, blank| if blank == b' ' { width + 1 } else { (width / TAB_STOP + 1) * TAB_STOP })
}

fn stray(file: &SourceFile, start: usize) -> Diagnostic {
    let character = file.text[start..].chars().next().unwrap_or_default();
    let span = Span::new(file.id, start..start + character.len_utf8());
    match character {
        '"' => Diagnostic::error(span, "this string has no closing `\"`"),
        '\'' => {
            Diagnostic::error(span, "a character literal is one character between quotes, such as `'a'` or `'\\n'`")
        }
        _ => Diagnostic::stray_character(span, character),
    }
}
