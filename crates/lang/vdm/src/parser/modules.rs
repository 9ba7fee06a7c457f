//! Modules, classes and their sections.

use verif_source::{Diagnostic, limits};

use super::annotations::{self, Place};
use super::cursor::{Parsed, Parser};
use super::{definitions, types};
use crate::syntax::{Annotations, Dialect, Identifier, Import, Item, Module, ModuleKind, Section, Signature};

pub fn file(p: &mut Parser) -> Vec<Module> {
    let mut modules = Vec::new();
    while !p.at_end() && !has_given_up(p) {
        let position = p.position;
        match module(p) {
            Ok(module) => modules.push(module),
            Err(error) => {
                p.reader.diagnostics.push(*error);
                while !p.at_end() && (p.position == position || !opens_module(p.peek())) {
                    p.advance();
                }
            }
        }
    }
    modules
}

fn has_given_up(p: &Parser) -> bool {
    p.reader.diagnostics.iter().rev().take_while(|diagnostic| diagnostic.is_error()).count() >= limits::ERRORS
}

fn opens_module(word: &str) -> bool {
    matches!(word, "module" | "class" | "system")
}

fn opens_section(word: &str) -> bool {
    matches!(
        word,
        "types" | "values" | "functions" | "operations" | "state" | "instance" | "sync" | "thread" | "traces"
    )
}

fn module(p: &mut Parser) -> Parsed<Module> {
    let start = p.span();
    let kind = match p.peek() {
        "module" => ModuleKind::Module,
        "class" => ModuleKind::Class,
        "system" => ModuleKind::System,
        word if p.reader.dialect == Dialect::Sl && (opens_section(word) || word == "imports") => ModuleKind::Flat,
        _ => return Err(not_a_module(p)),
    };
    let mut module = Module { kind, ..Module::flat(start) };
    if kind == ModuleKind::Flat {
        module.imports = imports(p)?;
        module.items = sections(p)?;
        return Ok(module);
    }
    let annotated = annotations::before(p, Place::Definition);
    p.advance();
    module.name = p.identifier()?;
    if kind == ModuleKind::Module {
        module.imports = imports(p)?;
        module.exports = p.after("exports", |p| signatures(p, true))?.unwrap_or(Some(Vec::new()));
        if module.imports.is_empty() {
            module.imports = imports(p)?;
        }
        if p.peek() != "end" {
            p.expect("definitions")?;
        }
    } else if p.eat_pair("is", "subclass") {
        module.superclasses = p.following("of", |p| p.separated(",", Parser::module_name))?;
    }
    module.items = sections(p)?;
    if !p.eat("end") {
        return p.expected(&format!("a section such as `functions`, or `end {}`", module.name.text));
    }
    p.expect_word(&module.name.text)?;
    if let Some(annotated) = annotated {
        annotated.cover(p, p.since(start));
        module.annotations = annotated.of_definition;
    }
    Ok(module)
}

fn not_a_module(p: &Parser) -> Box<Diagnostic> {
    let wanted = if p.reader.dialect == Dialect::Sl { "`module`, or a section such as `functions`" } else { "`class`" };
    let mut error = p.expected::<()>(wanted).unwrap_err();
    let extension = match (p.word(0), p.reader.dialect) {
        (Some("class"), _) => Some(".vdmpp"),
        (Some("system"), _) => Some(".vdmrt"),
        (Some("module"), _) => Some(".vdmsl"),
        _ => opens_section(p.peek()).then_some(".vdmsl"),
    };
    error.help =
        extension.map(|extension| format!("the extension gives the dialect, and this looks like a `{extension}` file"));
    error
}

fn imports(p: &mut Parser) -> Parsed<Vec<Import>> {
    let import = |p: &mut Parser| {
        Ok(Import { module: p.following("from", Parser::module_name)?, signatures: signatures(p, false)? })
    };
    Ok(p.after("imports", |p| p.separated(",", import))?.unwrap_or_default())
}

/// `None` for `all`.
fn signatures(p: &mut Parser, is_export: bool) -> Parsed<Option<Vec<Signature>>> {
    if p.eat("all") {
        return Ok(None);
    }
    let mut signatures = Vec::new();
    loop {
        let section = match p.peek() {
            "types" => Section::Types,
            "values" => Section::Values,
            "functions" => Section::Functions,
            "operations" => Section::Operations,
            _ => return Ok(Some(signatures)),
        };
        p.advance();
        while p.word(0).is_some() || p.peek() == "struct" {
            signatures.extend(signature(p, section, is_export)?);
            p.eat(";");
        }
    }
}

fn signature(p: &mut Parser, section: Section, is_export: bool) -> Parsed<Vec<Signature>> {
    let is_struct = is_export && section == Section::Types && p.eat("struct");
    let named = |p: &mut Parser| {
        let name = p.name()?;
        Ok((Identifier { text: name.text, span: name.span }, types::parameters(p)?))
    };
    let names = match section {
        Section::Types if !is_export && matches!(p.fixed(1), "=" | "::") => {
            vec![(definitions::type_definition(p)?.name, Vec::new())]
        }
        _ if is_export && section != Section::Types => p.separated(",", named)?,
        _ => vec![named(p)?],
    };
    let ty = match section {
        Section::Types => None,
        _ if is_export => Some(p.following(":", types::ty)?),
        _ => p.after(":", types::ty)?,
    };
    let renamed = if is_export { None } else { p.after("renamed", Parser::identifier)? };
    let shared = names.last().map(|last| last.1.clone()).unwrap_or_default();
    let signature = |(name, own): (Identifier, Vec<Identifier>)| {
        let type_parameters = if own.is_empty() { shared.clone() } else { own };
        Signature { section, name, type_parameters, ty: ty.clone(), is_struct, renamed: renamed.clone() }
    };
    Ok(names.into_iter().map(signature).collect())
}

fn ends_section(p: &Parser) -> bool {
    p.at_end() || opens_section(p.peek()) || opens_module(p.peek()) || p.peek() == "end"
}

fn sections(p: &mut Parser) -> Parsed<Vec<Item>> {
    let mut items = Vec::new();
    while opens_section(p.peek()) {
        let section = p.peek();
        p.advance();
        if section == "instance" {
            p.expect_word("variables")?;
        }
        while !ends_section(p) {
            let start = p.position;
            match item(p, section) {
                Ok(item) => items.push(item),
                Err(error) if has_given_up(p) => return Err(error),
                Err(error) => {
                    p.reader.diagnostics.push(*error);
                    skip_definition(p, start);
                }
            }
        }
    }
    Ok(items)
}

fn item(p: &mut Parser, section: &str) -> Parsed<Item> {
    let (start, annotated) = (p.span(), annotations::before(p, Place::Definition));
    let (modifiers, kind) = (definitions::modifiers(p, section)?, definitions::definition(p, section)?);
    let mut item = Item { span: p.since(start), modifiers, annotations: Annotations::default(), kind };
    if let Some(annotated) = annotated {
        annotated.cover(p, item.span);
        item.annotations = annotated.of_definition;
    }
    if !p.eat(";") && !ends_section(p) && section != "traces" {
        let mut error = p.expected::<()>("`;` after the definition").unwrap_err();
        error.labels.push((item.span.after(), "the definition ends here".into()));
        return Err(error);
    }
    Ok(item)
}

/// Goes past the error and the first semicolon outside brackets, or on to the end of the section.
fn skip_definition(p: &mut Parser, start: usize) {
    let failed = std::mem::replace(&mut p.position, start);
    let (mut depth, mut in_def) = (0i32, 0i32);
    while !p.at_end() {
        let (word, is_past) = (p.peek(), p.position >= failed);
        let ends_module =
            word == "end" && p.word(1).is_some() && (opens_module(p.fixed(2)) || p.ahead(2).span.range().is_empty());
        if is_past && p.position > start && (opens_section(word) || opens_module(word) || ends_module) {
            return;
        }
        p.advance();
        match word {
            "(" => depth += 1,
            ")" => depth -= 1,
            "def" => in_def = 1,
            "in" if p.peek() != "set" => in_def = 0,
            ";" if is_past && depth <= 0 && in_def == 0 => return,
            _ => {}
        }
    }
}
