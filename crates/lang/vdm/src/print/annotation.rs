//! The edits that add inferred invariants and contracts to the text.

use verif_ir::{LoopId, ProcedureId, Term};
use verif_source::{Insertion, Span};

use super::Printer;
use super::formula::Formulas;
use crate::lower::{self, Job, Vocabulary};
use crate::syntax::Expr;

impl Printer {
    /// The white space that brings a new line to the column of `place`.
    fn indent(&self, place: Span) -> String {
        let file = self.sources.file(place.file);
        let before = &file.text[file.line(file.position(place.start).line).start as usize..place.start as usize];
        before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect()
    }
}

fn before(place: Span, text: String) -> Insertion {
    Insertion { file: place.file, offset: place.start as usize, text }
}

pub fn invariants(printer: &Printer, id: LoopId, invariants: &[Term]) -> Option<Insertion> {
    let site = printer.origins.loops.get(&id)?;
    let (mut formulas, indent) = (Formulas::new(printer, Some(&site.vocabulary)), printer.indent(site.statement));
    let lines =
        invariants.iter().map(|invariant| Some(format!("-- @LoopInvariant({})\n{indent}", formulas.text(invariant)?)));
    Some(before(site.statement, lines.collect::<Option<_>>()?))
}

/// Only an operation that has no `ext` and no `errs`, and cannot end in an exception, takes clauses.
pub fn contract(printer: &Printer, id: ProcedureId, requires: &[Term], ensures: &[Term]) -> Option<Vec<Insertion>> {
    let (spec, [entry, exit]) = (&printer.spec, printer.origins.contracts.get(&id)?);
    let Job::Callable(instance) = &printer.origins.procedures[id.0].job else { return None };
    let (operation, indent) = (lower::operation(spec, instance.id)?, printer.indent(spec.definition(instance.id).span));
    let (contract, mut edits) = (&operation.contract, Vec::new());
    let body = operation.body.as_ref().filter(|_| contract.errors.is_empty() && contract.externals.is_empty())?.span;
    let mut add = |word: &str, old: Option<&Expr>, after: Span, new: &[Term], vocabulary: &Vocabulary| {
        let mut formulas = Formulas::new(printer, Some(vocabulary));
        let text = new.iter().map(|formula| formulas.conjunct(formula)).collect::<Option<Vec<_>>>()?.join(" and ");
        match old {
            _ if new.is_empty() => {}
            Some(old) => {
                edits.extend([before(old.span, "(".into()), before(old.span.after(), format!(") and {text}"))])
            }
            None => edits.push(before(after.after(), format!("\n{indent}{word} {text}"))),
        }
        Some(())
    };
    add("pre", contract.pre.as_ref(), body, requires, entry)?;
    add("post", contract.post.as_ref(), contract.pre.as_ref().map_or(body, |pre| pre.span), ensures, exit)?;
    Some(edits)
}
