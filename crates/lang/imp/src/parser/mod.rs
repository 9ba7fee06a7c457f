//! Recursive descent over statements. After an error it goes on at the next statement.

mod cursor;
mod expression;

use verif_source::{Diagnostic, SourceFile, Span, limits};

use crate::lexer::Token;
use crate::syntax::{Expression, Statement, StatementKind, While};
use cursor::{Cursor, Parsed};

pub fn parse(file: &SourceFile) -> Result<Vec<Statement<'_>>, Vec<Diagnostic>> {
    let mut parser = Parser { cursor: Cursor::new(file), file, errors: Vec::new(), open: Vec::new(), suspect: None };
    let block = parser.block();
    if parser.errors.is_empty() { Ok(block) } else { Err(parser.errors) }
}

/// Reads a text that is one number or condition.
pub fn parse_expression(file: &SourceFile) -> Result<Expression<'_>, Vec<Diagnostic>> {
    let mut cursor = Cursor::new(file);
    let expression =
        expression::any(&mut cursor).and_then(|found| cursor.expect(Token::End, "an operator").map(|()| found));
    expression.map_err(|error| vec![*error])
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    file: &'a SourceFile,
    errors: Vec<Diagnostic>,
    /// The words that may end each open block.
    open: Vec<&'static [Token]>,
    /// The first block whose closing word is indented less than its opening one: it may have taken an outer block's.
    suspect: Option<Span>,
}

impl<'a> Parser<'a> {
    fn report(&mut self, error: Diagnostic) {
        let is_echo = self.errors.last().is_some_and(|last| last.span == error.span);
        if !is_echo && !self.cursor.has_given_up() {
            self.errors.push(error);
        }
        if self.errors.len() == limits::ERRORS || self.cursor.is_too_deep() {
            self.cursor.give_up();
        }
    }

    fn at_block_end(&self) -> bool {
        let token = self.cursor.peek();
        token == Token::End
            || (matches!(token, Token::Else | Token::EndIf | Token::EndWhile)
                && self.open.iter().any(|ends| ends.contains(&token)))
    }

    fn block(&mut self) -> Vec<Statement<'a>> {
        let mut statements = Vec::new();
        loop {
            match self.statement() {
                Ok(statement) => {
                    statements.push(statement);
                    if !self.cursor.eat(Token::Semicolon) && !self.at_block_end() {
                        self.missing_semicolon();
                    }
                }
                Err(error) => {
                    self.report(*error);
                    self.skip_statement();
                }
            }
            if self.at_block_end() {
                return statements;
            }
        }
    }

    fn missing_semicolon(&mut self) {
        let (last, next) = (self.cursor.last_span(), self.cursor.span());
        match self.cursor.peek() {
            Token::Name | Token::Skip | Token::If | Token::While | Token::Assert
                if self.file.text[last.end as usize..next.start as usize].contains(['\r', '\n']) =>
            {
                self.report(Diagnostic::error(last.after(), "expected `;` after this statement"));
            }
            _ => {
                self.report(*self.cursor.expected("`;`"));
                self.skip_statement();
            }
        }
    }

    fn skip_statement(&mut self) {
        while !self.at_block_end() && self.cursor.advance() != Token::Semicolon {
            if matches!(self.cursor.peek(), Token::If | Token::While) {
                break;
            }
        }
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        let (start, word) = (self.cursor.span(), self.cursor.text());
        let kind = match (self.cursor.peek(), self.cursor.peek_second()) {
            (Token::If, _) => return self.conditional(),
            (Token::While, _) => return self.repetition(),
            (Token::Skip, _) => {
                self.cursor.advance();
                StatementKind::Skip
            }
            (Token::Assert, _) => StatementKind::Assert(self.clause()?),
            (Token::Name, Token::Open) if word == "assume" => StatementKind::Assume(self.clause()?),
            (Token::Name, Token::Name) if word == "havoc" => {
                self.cursor.advance();
                let name = self.cursor.text();
                self.cursor.advance();
                StatementKind::Havoc(name)
            }
            (Token::Name, second) if second != Token::Becomes && matches!(word, "par" | "await" | "atomic") => {
                self.report(Diagnostic::error(start, format!("`{word}` needs threads, which verif does not support")));
                self.cursor.give_up();
                StatementKind::Skip
            }
            (Token::Name, _) => {
                self.cursor.advance();
                self.cursor.expect(
                    Token::Becomes,
                    if word == "havoc" {
                        "a variable"
                    } else if word == "assume" {
                        "`(`"
                    } else {
                        "`:=`"
                    },
                )?;
                StatementKind::Assign(word, expression::number(&mut self.cursor)?)
            }
            _ => return Err(self.cursor.expected("a statement")),
        };
        Ok(Statement { span: start.to(self.cursor.last_span()), kind })
    }

    /// A word and a condition in brackets.
    fn clause(&mut self) -> Parsed<Expression<'a>> {
        self.cursor.advance();
        self.cursor.expect(Token::Open, "`(`")?;
        let condition = expression::condition(&mut self.cursor)?;
        self.cursor.expect(Token::Close, "`)`")?;
        Ok(condition)
    }

    /// A clause that opens a block. After an error, the block is taken to start on the next line.
    fn header(&mut self) -> (Option<Expression<'a>>, Span) {
        let start = self.cursor.span();
        let condition = self.clause().map_err(|error| self.report(*error)).ok();
        if condition.is_none() {
            let line = self.file.line(self.file.position(start.start).line);
            while self.cursor.span().start < line.end
                && !matches!(self.cursor.peek(), Token::End | Token::EndIf | Token::EndWhile)
            {
                self.cursor.advance();
            }
        }
        (condition, start.to(self.cursor.last_span()))
    }

    fn body(&mut self, ends: &'static [Token], is_header_sound: bool) -> Parsed<Vec<Statement<'a>>> {
        self.cursor.descend()?;
        self.open.push(ends);
        let block = if is_header_sound || !self.at_block_end() { self.block() } else { Vec::new() };
        self.open.pop();
        self.cursor.ascend(1);
        Ok(block)
    }

    fn close(&mut self, token: Token, word: &str, header: Span) -> Parsed<()> {
        let closing = self.cursor.span();
        if self.cursor.eat(token) {
            if self.suspect.is_none() && self.indent(closing).zip(self.indent(header)).is_some_and(|(a, b)| a < b) {
                self.suspect = Some(header);
            }
            return Ok(());
        }
        let began = self.file.position(header.start).line;
        let mut error = *self.cursor.expected(&format!("`end{word}` to close the `{word}` on line {began}"));
        error = error.label(header, "the block begins here");
        if let Some(inner) = self.suspect.take().filter(|inner| inner.start > header.start) {
            error = error.label(inner, "going by the indentation, this block is the one that is not closed");
        }
        Err(Box::new(error))
    }

    /// How far a token is indented, if it starts its line.
    fn indent(&self, span: Span) -> Option<usize> {
        let before = &self.file.text[..span.start as usize];
        let code = before.trim_end_matches([' ', '\t']);
        (code.is_empty() || code.ends_with(['\r', '\n'])).then_some(before.len() - code.len())
    }

    fn conditional(&mut self) -> Parsed<Statement<'a>> {
        let (condition, span) = self.header();
        let then = self.body(&[Token::Else, Token::EndIf], condition.is_some())?;
        let otherwise = if self.cursor.eat(Token::Else) { self.body(&[Token::EndIf], true)? } else { Vec::new() };
        self.close(Token::EndIf, "if", span)?;
        Ok(Statement { span, kind: condition.map_or(StatementKind::Skip, |c| StatementKind::If(c, then, otherwise)) })
    }

    fn repetition(&mut self) -> Parsed<Statement<'a>> {
        let (condition, span) = self.header();
        let mut invariants = Vec::new();
        while self.cursor.text() == "invariant" && self.cursor.peek_second() == Token::Open {
            let (formula, clause) = self.header();
            invariants.extend(formula.map(|formula| (formula, clause)));
        }
        let body = self.body(&[Token::EndWhile], self.errors.is_empty())?;
        self.close(Token::EndWhile, "while", span)?;
        let kind = |condition| StatementKind::While(While { condition, invariants, body });
        Ok(Statement { span, kind: condition.map_or(StatementKind::Skip, kind) })
    }
}
