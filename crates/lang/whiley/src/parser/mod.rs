//! Tokens to a syntax tree, by recursive descent. After an error, parsing resumes at the next statement or declaration.

mod cursor;
mod declaration;
mod expression;
mod literal;
mod operator;
mod statement;
mod types;

use verif_source::{Diagnostic, SourceFile};

use crate::lexer::{self, Kind};
use crate::{Release, syntax};
use cursor::Parser;

type Parsed<T> = Result<T, Box<Diagnostic>>;

pub fn parse_file(source: &SourceFile, release: Release) -> Result<syntax::File, Vec<Diagnostic>> {
    let mut p = Parser::new(source, lexer::tokens(source, release)?, release);
    let mut file = declaration::file(&mut p);
    file.qualifiers = p.finish()?;
    Ok(file)
}

/// What the command line asks to evaluate: an expression, after any statements, each of which ends in `;`.
#[derive(Debug)]
pub struct Script {
    pub statements: Vec<syntax::Statement>,
    pub result: syntax::Expr,
}

pub fn parse_script(source: &SourceFile, release: Release) -> Result<Script, Vec<Diagnostic>> {
    let mut p = Parser::new(source, lexer::tokens(source, release)?, release);
    script(&mut p).map_err(|error| vec![*error])
}

fn script(p: &mut Parser) -> Parsed<Script> {
    let mut statements = Vec::new();
    while p.has_semicolon_outside_brackets() {
        statements.push(statement::simple(p)?);
        p.expect(Kind::Semicolon, "`;`")?;
    }
    let result = expression::enclosed(p)?;
    p.expect(Kind::End, "the end of the expression")?;
    Ok(Script { statements, result })
}
