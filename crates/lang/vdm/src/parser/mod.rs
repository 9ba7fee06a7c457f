//! From tokens to syntax, by recursive descent. After an error the parser goes on at the next definition.

mod annotations;
mod cursor;
mod definitions;
mod expressions;
mod locals;
mod modules;
mod patterns;
mod statements;
mod traces;
mod types;

use std::collections::BTreeSet;

use verif_source::{Diagnostic, SourceFile, Span};

use crate::lexer::{self, literate};
use crate::syntax::{Dialect, Expr, Module, Release, Stmt};
pub use annotations::ignored as ignored_annotation;
use cursor::Parser;

/// How many ids of each kind have been given out.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub expressions: u32,
    pub patterns: u32,
    pub statements: u32,
    pub types: u32,
}

pub enum Script {
    Expression(Expr),
    Statement(Stmt),
}

/// Reads the files of one specification, and keeps what they share.
pub struct Reader {
    pub dialect: Dialect,
    pub release: Release,
    pub counts: Counts,
    pub diagnostics: Vec<Diagnostic>,
    /// The annotations to pass over.
    pub ignored: BTreeSet<Span>,
    /// The annotations that were read.
    pub annotations: BTreeSet<Span>,
    /// What stands under `@NoPOG`.
    pub without_obligations: Vec<Span>,
    /// What stands under `@Warning`, after the warning's number.
    pub without_warnings: Vec<(u32, Span)>,
    /// The libraries whose names occur where a module or a class can.
    pub mentioned: BTreeSet<&'static str>,
    /// The text is from the command line, where values may be built without their checks.
    is_script: bool,
}

impl Reader {
    pub fn new(dialect: Dialect, release: Release, ignored: BTreeSet<Span>) -> Self {
        Reader {
            dialect,
            release,
            counts: Counts::default(),
            diagnostics: Vec::new(),
            ignored,
            annotations: BTreeSet::new(),
            without_obligations: Vec::new(),
            without_warnings: Vec::new(),
            mentioned: BTreeSet::new(),
            is_script: false,
        }
    }

    pub fn modules(&mut self, file: &SourceFile) -> Vec<Module> {
        self.read(file, &literate::without_prose(&file.text), |parser| Ok(modules::file(parser))).unwrap_or_default()
    }

    /// An expression from the command line.
    pub fn expression(&mut self, file: &SourceFile) -> Option<Expr> {
        self.command_line(file, |parser| parser.whole(expressions::expression))
    }

    /// If the text is neither an expression nor a statement, the error is that of the reading which got further.
    pub fn script(&mut self, file: &SourceFile) -> Option<Script> {
        self.command_line(file, |parser| {
            parser.whole(expressions::expression).map(Script::Expression).or_else(|first| {
                parser.position = 0;
                let further = |second: Box<Diagnostic>| if second.span > first.span { second } else { first };
                parser.whole(statements::statement).map(Script::Statement).map_err(further)
            })
        })
    }

    fn command_line<T>(&mut self, file: &SourceFile, rule: impl FnOnce(&mut Parser) -> cursor::Parsed<T>) -> Option<T> {
        self.is_script = true;
        let result = self.read(file, &file.text, rule);
        self.is_script = false;
        result
    }

    fn read<T>(
        &mut self,
        file: &SourceFile,
        text: &str,
        rule: impl FnOnce(&mut Parser) -> cursor::Parsed<T>,
    ) -> Option<T> {
        let tokens = lexer::tokens(text, Span::new(file.id, 0..text.len()), self.dialect, self.release);
        let result = tokens.and_then(|tokens| rule(&mut Parser::new(self, text, tokens)).map_err(|error| vec![*error]));
        result.map_err(|errors| self.diagnostics.extend(errors)).ok()
    }
}
