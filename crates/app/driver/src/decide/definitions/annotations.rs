//! Inferred formulas as the program's own text.

use verif_eval::Site;
use verif_ir::{Map, Notation, ProcedureId, Program, Term};
use verif_prove::Annotation;
use verif_source::Insertion;

use crate::Inferred;

/// The edits that add formulas at a site, unless the language cannot say them there.
pub(super) fn edits(notation: &dyn Notation, id: ProcedureId, site: Site, formulas: &[Term]) -> Option<Vec<Insertion>> {
    match site {
        Site::Entry => notation.add_contract(id, formulas, &[]),
        Site::Loop(inner) => notation.add_invariants(inner, formulas).map(|edit| vec![edit]),
        Site::Exit => notation.add_contract(id, &[], formulas),
    }
}

pub(super) fn describe(
    program: &Program,
    notation: &dyn Notation,
    all: &[Annotation],
) -> (Vec<Inferred>, Vec<Insertion>) {
    let mut sites: Map<(ProcedureId, Site), Vec<Term>> = Map::default();
    for annotation in all {
        sites.entry((annotation.procedure, annotation.site)).or_default().push(annotation.formula().clone());
    }
    sites.sort_keys();
    let (mut inferred, mut insertions) = (Vec::new(), Vec::new());
    for ((id, site), formulas) in sites {
        let procedure = &program[id];
        let header = procedure.loops().into_iter().find(|(inner, _)| site == Site::Loop(inner.id));
        let (span, definition) = (header.map_or(procedure.span, |(_, span)| span), &procedure.name);
        let kind = match site {
            Site::Entry => "precondition",
            Site::Loop(_) => "loop invariant",
            Site::Exit => "postcondition",
        };
        let texts = formulas.iter().filter_map(|formula| notation.term(formula));
        inferred.extend(texts.map(|text| Inferred { definition: definition.clone(), kind, span, text }));
        insertions.extend(edits(notation, id, site, &formulas).into_iter().flatten());
    }
    (inferred, insertions)
}
