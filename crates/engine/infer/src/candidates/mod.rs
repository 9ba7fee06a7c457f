//! Formulas that may hold at a site: made from the text, and kept if the samples bear them out.

mod collections;
mod generalise;
mod numeric;
mod place;
mod sieve;

use verif_eval::{Site, Valuation};
use verif_ir::{Op, ProcedureId, Set, Term};
use verif_prove::{Annotation, Context};

use crate::samples::Samples;
use crate::termination::is_callable;
use crate::text::MOST_SIZE;
use place::Place;
use sieve::Sieve;

/// How many candidates of one site go to the solver.
const MOST_SIMPLE: usize = 120;
const MOST_QUANTIFIED: usize = 40;

/// How many are tried on the samples.
const MOST_TRIED: usize = 6_000;

/// The candidates of one site, in tiers: the simple, the quantified and the guarded. In each the likelier come first.
pub(crate) type Candidates = [Vec<Annotation>; 3];

pub(crate) fn candidates(
    context: &Context,
    (id, site): (ProcedureId, Site),
    samples: &Samples,
    can_say: &dyn Fn(&Annotation) -> bool,
) -> Candidates {
    let place = Place::new(context, id, site, can_say);
    let valuation = |state: &crate::samples::State| {
        Valuation::new(state.iter().map(|(var, _)| var), state.iter().map(|(_, value)| value.clone()))
    };
    let mut samples = Vec::from_iter(samples.at(id, site).map(valuation));
    let formulas = [
        generalise::goals(&place),
        numeric::comparisons(&place),
        generalise::partial_goals(&place),
        numeric::equalities(&place, &mut samples),
        numeric::bounds(&place),
        collections::inclusions(&place),
        generalise::over_ranges(&place),
    ];
    let is_usable = |formula: &Term| {
        let is_barred = |term: &Term| match term.as_app() {
            Some((Op::Call(call), _)) => !is_callable(context, call.procedure),
            Some((op, _)) => matches!(op, Op::Invoke | Op::NextRef | Op::Allocate),
            None => false,
        };
        place.is_about_subject(formula)
            && place.can_see(formula)
            && Term::size([formula]) <= MOST_SIZE
            && !formula.any(is_barred)
    };
    let formulas = Set::from_iter(formulas.into_iter().flatten());
    let mut sieve = Sieve::new(samples, &place.guards, context.program);
    let (mut always, mut guarded) = (Vec::new(), Vec::new());
    for (guard, formula) in sieve.sift(formulas.into_iter().filter(is_usable).take(MOST_TRIED)) {
        match guard {
            None => always.push(formula),
            // What a guard says of its own variables alone is no news.
            Some(guard) if site != Site::Exit && formula.vars().is_subset(&guard.vars()) => {}
            Some(guard) => guarded.push(guard.implies(&formula)),
        }
    }
    let select = |formulas: &[Term], quantified: bool, most: usize| {
        let wanted =
            formulas.iter().filter(|formula| formula.has_quantifier() == quantified && formula.as_bool().is_none());
        Vec::from_iter(wanted.map(|formula| Annotation::new(id, site, formula.clone())).filter(can_say).take(most))
    };
    let guarded = [select(&guarded, false, MOST_SIMPLE / 2), select(&guarded, true, MOST_QUANTIFIED / 2)].concat();
    [select(&always, false, MOST_SIMPLE), select(&always, true, MOST_QUANTIFIED), guarded]
}
