//! Annotations: comments that start with `@`. One that is malformed gets a warning, and unknown ones are comments.

use verif_source::{Diagnostic, Span};

use super::cursor::{Parsed, Parser};
use super::expressions::expression;
use super::{patterns, types};
use crate::lexer;
use crate::syntax::{Annotations, Expr, Pattern};

/// What the annotations at one place say.
#[derive(Default)]
pub struct Found {
    pub of_definition: Annotations,
    pub invariants: Vec<Expr>,
    pub ghost: Option<Pattern>,
    pub measure: Option<Expr>,
    hides_obligations: bool,
    hidden_warnings: Vec<u32>,
}

impl Found {
    /// Records the extent of what was annotated.
    pub fn cover(&self, p: &mut Parser, span: Span) {
        p.reader.without_obligations.extend(self.hides_obligations.then_some(span));
        p.reader.without_warnings.extend(self.hidden_warnings.iter().map(|&number| (number, span)));
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Definition,
    Loop,
    Other,
}

type Rule = fn(&mut Parser, &mut Found) -> Parsed<()>;

/// The annotations before the next token, if there are any.
pub fn before(p: &mut Parser, place: Place) -> Option<Box<Found>> {
    let spans = p.take_annotations();
    let mut found = (!spans.is_empty()).then(Box::<Found>::default)?;
    for span in spans {
        let name = p.text[span.range()][1..].split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        let (wanted, rule): (Place, Rule) = match name {
            "QuickCheck" => (Place::Definition, quickcheck),
            "OperationMeasure" => (Place::Definition, operation_measure),
            "LoopInvariant" => (Place::Loop, loop_invariant),
            "LoopMeasure" => (Place::Loop, loop_measure),
            "Warning" => (place, warning),
            _ => {
                found.hides_obligations |= name == "NoPOG";
                continue;
            }
        };
        if p.reader.ignored.contains(&span) {
            continue;
        }
        let problem = if place == wanted {
            let rest = Span { start: span.start + 1 + name.len() as u32, ..span };
            match lexer::tokens(p.text, rest, p.reader.dialect, p.reader.release) {
                Ok(tokens) => rule(&mut Parser::new(p.reader, p.text, tokens), &mut found).err().map(|error| *error),
                Err(errors) => errors.into_iter().next(),
            }
        } else {
            let what = if wanted == Place::Loop { "a loop" } else { "a definition" };
            Some(Diagnostic::error(span, format!("it must stand just before {what}")))
        };
        p.reader.annotations.insert(span);
        p.reader.diagnostics.extend(problem.map(ignored));
    }
    Some(found)
}

/// The warning for an error within an annotation.
pub fn ignored(error: Diagnostic) -> Diagnostic {
    let message = format!("this annotation is ignored: {}", error.message);
    Diagnostic { severity: verif_source::Severity::Warning, message, ..error }
}

fn quickcheck(p: &mut Parser, found: &mut Found) -> Parsed<()> {
    if p.peek() == "new" {
        found.of_definition.objects.push(expression(p)?);
    } else {
        let parameter = p.following("@", Parser::identifier)?;
        p.expect("=")?;
        found.of_definition.type_arguments.push((parameter, p.separated(",", types::ty)?));
    }
    Ok(())
}

fn warning(p: &mut Parser, found: &mut Found) -> Parsed<()> {
    found
        .hidden_warnings
        .extend(p.arguments(Parser::count)?.into_iter().filter_map(|number| u32::try_from(number).ok()));
    Ok(())
}

fn operation_measure(p: &mut Parser, found: &mut Found) -> Parsed<()> {
    found.of_definition.measure = Some(p.bracketed(expression)?);
    Ok(())
}

fn loop_invariant(p: &mut Parser, found: &mut Found) -> Parsed<()> {
    let (invariant, ghost) = p.bracketed(|p| Ok((expression(p)?, p.after(",", patterns::variable)?)))?;
    found.invariants.push(invariant);
    found.ghost = found.ghost.take().or(ghost);
    Ok(())
}

fn loop_measure(p: &mut Parser, found: &mut Found) -> Parsed<()> {
    found.measure = Some(p.bracketed(expression)?);
    Ok(())
}
