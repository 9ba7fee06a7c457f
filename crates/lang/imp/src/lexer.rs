use logos::Logos;
use verif_source::{SourceFile, Span};

/// Only the words of the original grammar are reserved. The others are names that the parser knows by their place.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f]+|//[^\r\n]*")]
pub enum Token {
    #[token("skip")]
    Skip,
    #[token("if")]
    If,
    #[token("else")]
    Else,
    #[token("endif")]
    EndIf,
    #[token("while")]
    While,
    #[token("endwhile")]
    EndWhile,
    #[token("assert")]
    Assert,
    #[token("not")]
    Not,
    #[token("and")]
    And,
    #[token("or")]
    Or,
    #[regex(r"\p{L}[\p{L}\p{M}0-9_]*")]
    Name,
    #[regex("[0-9]+")]
    Number,
    #[token(":=")]
    Becomes,
    #[token(";")]
    Semicolon,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("%")]
    Percent,
    #[token("==")]
    Equal,
    #[token("!=")]
    Unequal,
    #[token("<")]
    Less,
    #[token("<=")]
    AtMost,
    #[token(">")]
    Greater,
    #[token(">=")]
    AtLeast,
    /// What other languages would have here.
    #[regex(r"=|&&|\|\||!|\{|\}")]
    Foreign,
    Stray,
    End,
}

/// The tokens of a file, and then `End` just after the last of them.
pub fn tokens(file: &SourceFile) -> Vec<(Token, Span)> {
    let lexer = Token::lexer(&file.text).spanned();
    let mut tokens: Vec<_> =
        lexer.map(|(token, range)| (token.unwrap_or(Token::Stray), Span::new(file.id, range))).collect();
    tokens.push((Token::End, tokens.last().map_or(Span::new(file.id, 0..0), |(_, span)| span.after())));
    tokens
}
