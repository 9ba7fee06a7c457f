//! Candidates that compare integers.

use verif_eval::Valuation;
use verif_ir::{IBig, Op, Set, Term, Type};

use super::place::Place;
use crate::text::subformulas;

const MOST_CONSTANTS: usize = 6;
const OFFSETS: [i64; 3] = [0, -1, 1];

/// Bounds of each measure of a subject by another measure, or by a constant of the text.
pub(super) fn bounds(place: &Place) -> Vec<Term> {
    let mut constants = Set::from_iter([Term::int(0)]);
    Term::visit(place.text.terms(), |term| {
        constants.extend(term.as_int().map(Term::int));
        true
    });
    let mut bounds = Vec::new();
    for measure in place.measures.iter().filter(|measure| place.is_about_subject(measure)) {
        let starts = place.counters.get(measure).into_iter().flatten();
        for other in starts.chain(&place.measures).chain(constants.iter().take(MOST_CONSTANTS)) {
            bounds.push(measure.equals(other));
            for near in OFFSETS.map(|offset| other.plus(&Term::int(offset))) {
                bounds.extend([measure.at_most(&near), near.at_most(measure)]);
            }
        }
    }
    bounds
}

/// The comparisons of the text, either way round and loosened by one, as a loop's test is at its last pass.
pub(super) fn comparisons(place: &Place) -> Vec<Term> {
    let mut found = Vec::new();
    for formula in subformulas(place.text.conditions.iter().chain(&place.text.goals)) {
        if let Some((Op::Le | Op::Eq, [a, b])) = formula.as_app()
            && *a.ty() == Type::Int
        {
            for near in OFFSETS.map(|offset| b.plus(&Term::int(offset))) {
                found.extend([a.at_most(&near), near.at_most(a)]);
            }
        }
    }
    found
}

/// The affine and polynomial equalities between the measures that all samples satisfy.
pub(super) fn equalities(place: &Place, samples: &mut [Valuation]) -> Vec<Term> {
    let column = |measure: &Term, samples: &mut [Valuation]| -> Option<Vec<IBig>> {
        samples.iter_mut().map(|sample| sample.value(measure)?.as_int()).collect()
    };
    let (measures, columns): (Vec<Term>, Vec<_>) =
        place.measures.iter().filter_map(|measure| Some((measure.clone(), column(measure, samples)?))).unzip();
    let point = |n: usize| Vec::from_iter(columns.iter().map(|column| column[n].clone()));
    verif_reach::equalities(&measures, &Vec::from_iter(Set::from_iter((0..samples.len()).map(point))))
}
