//! The parser's place among the tokens.

use smol_str::format_smolstr;
use verif_source::{Diagnostic, Span, limits};

use super::Reader;
use crate::lexer::{Kind, Token, Tokens, words};
use crate::library;
use crate::syntax::{
    Expr, ExprId, ExprKind, Identifier, Literal, Name, Pattern, PatternId, PatternKind, Release, Stmt, StmtId,
    StmtKind, TypeExpr, TypeExprId, TypeKind,
};

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

pub fn fail<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Diagnostic::error(span, message)))
}

pub struct Parser<'a> {
    pub reader: &'a mut Reader,
    pub text: &'a str,
    input: Tokens,
    pub position: usize,
    /// The first annotation that nothing has claimed or passed.
    next_annotation: usize,
    depth: usize,
    /// The greatest depth reached within the current chain of operators.
    deepest: usize,
}

fn next_id(count: &mut u32) -> u32 {
    *count += 1;
    *count - 1
}

impl<'a> Parser<'a> {
    pub fn new(reader: &'a mut Reader, text: &'a str, input: Tokens) -> Self {
        Parser { reader, text, input, position: 0, next_annotation: 0, depth: 0, deepest: 0 }
    }

    pub fn ahead(&self, count: usize) -> Token {
        self.input.tokens[(self.position + count).min(self.input.tokens.len() - 1)]
    }

    pub fn span(&self) -> Span {
        self.ahead(0).span
    }

    /// The keyword or symbol that is `count` tokens on, or nothing.
    pub fn fixed(&self, count: usize) -> &'static str {
        if let Kind::Fixed(text) = self.ahead(count).kind { text } else { "" }
    }

    pub fn peek(&self) -> &'static str {
        self.fixed(0)
    }

    pub fn word(&self, count: usize) -> Option<&'a str> {
        let token = self.ahead(count);
        (token.kind == Kind::Word).then(|| &self.text[token.span.range()])
    }

    pub fn at_end(&self) -> bool {
        self.ahead(0).kind == Kind::End
    }

    pub fn advance(&mut self) -> Span {
        let span = self.span();
        self.position += usize::from(!self.at_end());
        span
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.position += usize::from(found);
        found
    }

    /// Eats both or neither.
    pub fn eat_pair(&mut self, first: &str, second: &str) -> bool {
        self.peek() == first && self.fixed(1) == second && self.eat(first) && self.eat(second)
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    /// Expects a word that is not reserved.
    pub fn expect_word(&mut self, text: &str) -> Parsed<()> {
        if self.word(0) != Some(text) {
            return self.expected(&format!("`{text}`"));
        }
        self.advance();
        Ok(())
    }

    /// `item`, and nothing after it.
    pub fn whole<T>(&mut self, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let item = item(self)?;
        if self.at_end() { Ok(item) } else { self.expected("nothing more") }
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let text = &self.text[self.span().range()];
        let found = match self.ahead(0).kind {
            Kind::End => "the end of the text".into(),
            Kind::Literal(_) if text.starts_with('"') => "a string".into(),
            Kind::Fixed(_) if text.starts_with(char::is_alphabetic) => format!("the keyword `{text}`"),
            _ => format!("`{text}`"),
        };
        fail(self.span(), format!("expected {what}, found {found}"))
    }

    pub fn needs_vdm10(&self, span: Span, what: &str) -> Parsed<()> {
        match self.reader.release {
            Release::Vdm10 => Ok(()),
            Release::Classic if self.reader.is_script => Ok(()),
            Release::Classic => fail(span, format!("the classic release has no {what}")),
        }
    }

    /// From `start` to the last token that was read.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.input.tokens[self.position.saturating_sub(1)].span)
    }

    pub fn literal(&mut self) -> Option<Literal> {
        let literal = match self.ahead(0).kind {
            Kind::Literal(index) => self.input.literals[index as usize].clone(),
            Kind::Fixed("true") => Literal::Bool(true),
            Kind::Fixed("false") => Literal::Bool(false),
            Kind::Fixed("nil") => Literal::Nil,
            _ => return None,
        };
        self.advance();
        Some(literal)
    }

    pub fn at_quote(&self) -> bool {
        matches!(self.ahead(0).kind, Kind::Literal(index) if matches!(self.input.literals[index as usize], Literal::Quote(_)))
    }

    pub fn count(&mut self) -> Parsed<usize> {
        let Ok(count) = self.text[self.span().range()].parse() else { return self.expected("a whole number") };
        self.advance();
        Ok(count)
    }

    pub fn identifier(&mut self) -> Parsed<Identifier> {
        match self.word(0) {
            Some(text) if !text.contains('`') => Ok(Identifier { text: text.into(), span: self.advance() }),
            _ => self.expected("a name"),
        }
    }

    /// On the command line `self` and `x~` are plain names, which the statement of an obligation binds.
    pub fn contextual_name(&mut self) -> Option<Identifier> {
        let start = self.span();
        let text = match self.word(0) {
            _ if !self.reader.is_script => return None,
            Some(word) if self.fixed(1) == "~" => {
                self.position += 2;
                format_smolstr!("{word}~")
            }
            _ => self.eat("self").then(|| "self".into())?,
        };
        Some(Identifier { text, span: self.since(start) })
    }

    /// The name of another module or class.
    pub fn module_name(&mut self) -> Parsed<Identifier> {
        self.identifier().inspect(|name| self.mention(&name.text))
    }

    pub fn mention(&mut self, module: &str) {
        self.reader.mentioned.extend(library::named(module).map(|library| library.name));
    }

    /// The name of something that is being defined.
    pub fn new_name(&mut self) -> Parsed<Identifier> {
        let name = self.identifier()?;
        if let Some(prefix) = words::reserved_prefix(&name.text, self.reader.release) {
            let message = format!("`{}` cannot be defined: names that start with `{prefix}` are reserved", name.text);
            self.reader.diagnostics.push(Diagnostic::error(name.span, message));
        }
        Ok(name)
    }

    pub fn name(&mut self) -> Parsed<Name> {
        self.name_after("")
    }

    /// The rest of a word such as `mk_R`.
    pub fn name_after(&mut self, prefix: &str) -> Parsed<Name> {
        let Some(word) = self.word(0).and_then(|word| word.strip_prefix(prefix)) else {
            return self.expected("a name");
        };
        let (module, text) = word.split_once('`').map_or((None, word), |(module, text)| (Some(module), text));
        self.mention(module.unwrap_or_default());
        Ok(Name { module: module.map(Into::into), text: text.into(), span: self.advance() })
    }

    /// One or more, between separators.
    pub fn separated<T>(&mut self, separator: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number, between commas, and then the closing bracket.
    pub fn until<T>(&mut self, close: &str, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items = if self.peek() == close { Vec::new() } else { self.separated(",", item)? };
        if self.eat(close) { Ok(items) } else { self.expected(&format!("`,` or `{close}`")) }
    }

    pub fn arguments<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        self.until(")", item)
    }

    pub fn bracketed<T>(&mut self, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let inner = item(self)?;
        self.expect(")").map(|()| inner)
    }

    /// `item`, if `lead` comes first.
    pub fn after<T>(&mut self, lead: &str, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat(lead).then(|| item(self)).transpose()
    }

    /// `item`, which `lead` must come before.
    pub fn following<T>(&mut self, lead: &str, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(lead)?;
        item(self)
    }

    /// Runs a rule one level down.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        let result = self.deepen().and_then(|()| rule(self));
        self.depth -= 1;
        self.deepest = self.deepest.max(outer);
        result
    }

    /// Notes that what the current rule has read so far becomes an operand, and so lies one level deeper.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest > limits::NESTING { Err(Box::new(Diagnostic::too_deep(self.span()))) } else { Ok(()) }
    }

    /// The annotations just before the next token, unless a rule further out has taken them.
    pub fn take_annotations(&mut self) -> Vec<Span> {
        let mut found = Vec::new();
        while let Some(&(token, span)) = self.input.annotations.get(self.next_annotation)
            && token <= self.position
        {
            self.next_annotation += 1;
            found.extend((token == self.position).then_some(span));
        }
        found
    }

    pub fn expr(&mut self, start: Span, at: Span, kind: ExprKind) -> Expr {
        Expr { id: ExprId(next_id(&mut self.reader.counts.expressions)), span: self.since(start), at, kind }
    }

    pub fn pattern(&mut self, start: Span, kind: PatternKind) -> Pattern {
        Pattern { id: PatternId(next_id(&mut self.reader.counts.patterns)), span: self.since(start), kind }
    }

    pub fn stmt(&mut self, start: Span, kind: StmtKind) -> Stmt {
        Stmt { id: StmtId(next_id(&mut self.reader.counts.statements)), span: self.since(start), kind }
    }

    pub fn ty(&mut self, start: Span, kind: TypeKind) -> TypeExpr {
        TypeExpr { id: TypeExprId(next_id(&mut self.reader.counts.types)), span: self.since(start), kind }
    }
}
