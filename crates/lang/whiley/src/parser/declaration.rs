//! The top level of a file.

use verif_source::Diagnostic;

use super::{Parsed, Parser, expression, statement, types};
use crate::lexer::Kind;
use crate::syntax::{
    Body, Callable, CallableKind, Declaration, DeclarationKind, File, Import, ImportForm, Modifiers, Name, Selection,
    Symbol, TypeKind, Variable,
};

pub fn file(p: &mut Parser) -> File {
    let mut file = File::default();
    if p.eat(Kind::Package) {
        file.package = p.recovering(0, package).unwrap_or_default();
    }
    while !p.at(Kind::End) {
        if p.at(Kind::Import) {
            file.imports.extend(p.recovering(0, import));
        } else {
            file.declarations.extend(p.recovering(0, |p| p.scoped(declaration)));
        }
    }
    file
}

fn package(p: &mut Parser) -> Parsed<Vec<Symbol>> {
    let path = p.separated(p.separator(), |p| Ok(p.segment()?.text))?;
    p.end_of_line()?;
    Ok(path)
}

fn import(p: &mut Parser) -> Parsed<Import> {
    p.bump();
    let from = p.attempt(|p| selection(p).ok().filter(|_| p.on_line() && p.eat_word("from")));
    let start = p.token().span;
    let mut path = vec![p.segment()?.text];
    while p.eat_on_line(p.separator()) {
        if from.is_none() && p.eat(Kind::Star) {
            p.end_of_line()?;
            return Ok(Import { path, form: ImportForm::Package, span: p.since(start) });
        }
        path.push(p.segment()?.text);
    }
    let span = p.since(start);
    let qualifies = from.is_none();
    let names = match from {
        Some(names) => names,
        None if p.on_line() && p.eat_word("with") => selection(p)?,
        None if p.at(Kind::Dot) => return Err(Box::new(p.expected("`::`").help("write a path as `std::array`"))),
        None => Selection::Only(Vec::new()),
    };
    p.end_of_line()?;
    Ok(Import { path, form: ImportForm::Module { qualifies, names }, span })
}

fn selection(p: &mut Parser) -> Parsed<Selection> {
    if p.eat(Kind::Star) { Ok(Selection::All) } else { p.separated(Kind::Comma, Parser::name).map(Selection::Only) }
}

fn declaration(p: &mut Parser) -> Parsed<Declaration> {
    let mut modifiers = modifiers(p)?;
    let names_next = p.ahead(1).kind == Kind::Name;
    let callable_kind = match p.token().kind {
        Kind::Function if p.ahead(1).kind != Kind::OpenParen => Some(CallableKind::Function),
        Kind::Method if p.ahead(1).kind != Kind::OpenParen => Some(CallableKind::Method),
        Kind::Property => Some(CallableKind::Property),
        Kind::Variant => Some(CallableKind::Variant),
        _ => None,
    };
    if let Some(kind) = callable_kind {
        p.bump();
        types::lifetimes(p)?;
        let (name, template) = (p.name()?, template(p)?);
        let kind = DeclarationKind::Callable(callable(p, kind, modifiers)?);
        return Ok(Declaration { modifiers, name, template, kind });
    }
    let (name, template, kind) = if p.eat_word("type") {
        (p.name()?, template(p)?, type_definition(p)?)
    } else if p.is_2016() && names_next && p.eat_word("constant") {
        let name = p.name()?;
        p.expect(Kind::Is, "`is`")?;
        modifiers.is_final = true;
        (name, Vec::new(), DeclarationKind::Static { ty: None, value: expression::on_line(p)? })
    } else if types::can_start(p) {
        let (ty, name) = (Some(types::parse(p)?), p.name()?);
        p.expect(Kind::Assign, "`=` and the variable's first value")?;
        (name, Vec::new(), DeclarationKind::Static { ty, value: expression::on_line(p)? })
    } else {
        let error = p.unexpected("a declaration");
        let is_indented = p.token().indent.is_some_and(|indent| indent > 0);
        return Err(if is_indented {
            Box::new(error.help("this line is indented less than its block"))
        } else {
            error
        });
    };
    p.end_of_line()?;
    Ok(Declaration { modifiers, name, template, kind })
}

fn modifiers(p: &mut Parser) -> Parsed<Modifiers> {
    let mut modifiers = Modifiers::default();
    let mut visibility = None;
    loop {
        let token = p.token();
        match token.kind {
            Kind::Public | Kind::Private => {
                if let Some(first) = visibility.replace(token.span) {
                    let error = Diagnostic::error(token.span, "the visibility is given twice");
                    return Err(Box::new(error.label(first, "first given here")));
                }
                modifiers.is_public = token.kind == Kind::Public;
            }
            Kind::Native => modifiers.is_native = true,
            Kind::Export => modifiers.is_export = true,
            Kind::Final => modifiers.is_final = true,
            Kind::Unsafe => modifiers.is_unsafe = true,
            _ => return Ok(modifiers),
        }
        p.bump();
    }
}

fn template(p: &mut Parser) -> Parsed<Vec<Name>> {
    let start = p.token().span;
    if !p.eat(Kind::Less) {
        return Ok(Vec::new());
    }
    let names = p.list(Kind::Greater, Parser::name)?;
    if names.is_empty() {
        return Err(Box::new(Diagnostic::error(
            p.since(start),
            "a template needs at least one parameter, as in `<T>`",
        )));
    }
    Ok(names)
}

fn type_definition(p: &mut Parser) -> Parsed<DeclarationKind> {
    p.expect(Kind::Is, "`is`")?;
    let named = p.attempt(|p| {
        let subject = p.eat(Kind::OpenParen).then(|| variable(p).ok())??;
        p.eat(Kind::CloseParen).then_some(subject)
    });
    let subject = match named {
        Some(subject) => subject,
        None => unnamed(p)?,
    };
    if let (None, TypeKind::Record { fields, .. }) = (&subject.name, &subject.ty.kind) {
        fields.iter().for_each(|(field, _)| p.declare(field));
    }
    Ok(DeclarationKind::Type { subject, invariant: expression::clauses(p, Kind::Where)? })
}

fn callable(p: &mut Parser, kind: CallableKind, modifiers: Modifiers) -> Parsed<Callable> {
    p.expect(Kind::OpenParen, "`(`")?;
    let parameters = p.list(Kind::CloseParen, variable)?;
    let has_clauses = kind == CallableKind::Variant || (kind == CallableKind::Property && !p.at(Kind::Arrow));
    let results = if !has_clauses && p.eat(Kind::Arrow) { results(p)? } else { Vec::new() };
    let mut requires = expression::clauses(p, Kind::Requires)?;
    let after_requires = p.previous().after();
    let mut ensures = Vec::new();
    if matches!(kind, CallableKind::Function | CallableKind::Method) {
        ensures = expression::clauses(p, Kind::Ensures)?;
        while p.is_2016() && p.at(Kind::Requires) {
            requires.extend(expression::clauses(p, Kind::Requires)?);
            ensures.extend(expression::clauses(p, Kind::Ensures)?);
        }
    }
    let after_ensures = p.previous().after();
    let body = if has_clauses {
        Body::Clauses(expression::clauses(p, Kind::Where)?)
    } else if modifiers.is_native && kind != CallableKind::Property {
        Body::Native
    } else if p.at(Kind::Requires) {
        return Err(Box::new(p.unexpected("`:`").help("`requires` comes before `ensures`")));
    } else {
        Body::Block(statement::block(p, 0)?)
    };
    p.end_of_line()?;
    Ok(Callable { kind, parameters, results, requires, ensures, body, after_requires, after_ensures })
}

fn results(p: &mut Parser) -> Parsed<Vec<Variable>> {
    let bare = p.attempt(|p| unnamed(p).ok().filter(|_| !p.on_line() || !p.at(Kind::Name)));
    match bare {
        Some(Variable { ty, .. }) if matches!(ty.kind, TypeKind::Void) => Ok(Vec::new()),
        Some(result) => Ok(vec![result]),
        None if p.eat(Kind::OpenParen) => p.list(Kind::CloseParen, variable),
        None => Ok(vec![unnamed(p)?]),
    }
}

fn unnamed(p: &mut Parser) -> Parsed<Variable> {
    Ok(Variable { is_final: false, ty: types::parse(p)?, name: None })
}

/// Parses a type and a name, and brings the name into scope.
pub fn variable(p: &mut Parser) -> Parsed<Variable> {
    let is_final = p.eat(Kind::Final);
    let (name, ty) = types::with_name(p)?;
    p.declare(&name);
    Ok(Variable { is_final, ty, name: Some(name) })
}
