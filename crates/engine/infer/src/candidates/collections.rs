//! Candidates that compare sets.

use verif_ir::{Op, Set, Term, Type};

use super::place::Place;

const MOST_SETS: usize = 8;

/// That one set includes another or is apart from it, where the domain of a map and the items of a sequence count too.
pub(super) fn inclusions(place: &Place) -> Vec<Term> {
    let mut sets = Set::default();
    let values = place.parts.iter().filter(|value| !matches!(value.ty(), Type::Seq(_)));
    sets.extend(values.filter_map(as_set));
    // Where there is no set, sequences are compared by their indices.
    if !sets.is_empty() {
        sets.extend(place.parts.iter().filter_map(as_set));
    }
    sets.sort_by_cached_key(|set| !place.is_about_subject(set));
    sets.truncate(MOST_SETS);
    let pairs = sets.iter().flat_map(|a| sets.iter().filter(move |b| a != *b && a.ty() == b.ty()).map(move |b| (a, b)));
    pairs.flat_map(|(a, b)| [a.is_subset(b), a.every(|item| b.contains(item).not())]).collect()
}

fn as_set(value: &Term) -> Option<Term> {
    match value.ty() {
        Type::Set(_) => Some(value.clone()),
        Type::Map(_) => Some(value.domain()),
        Type::Seq(_) => Some(Term::simplify(Op::Elements, vec![value.clone()])),
        _ => None,
    }
}
