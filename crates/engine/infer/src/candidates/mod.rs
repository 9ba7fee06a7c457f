//! Formulas that may hold at a site: made from the text, and kept if the samples bear them out.

mod generalise;
mod numeric;
mod place;

use verif_eval::{Machine, Site, Valuation};
use verif_ir::{Kind, Op, ProcedureId, Set, Term};
use verif_prove::{Annotation, Context};

use crate::samples::Samples;
use crate::termination::is_callable;
use crate::text::MOST_SIZE;
use place::Place;

/// How many candidates of one site go to the solver.
const MOST_SIMPLE: usize = 120;
const MOST_QUANTIFIED: usize = 40;

/// How many are tried on the samples.
const MOST_TRIED: usize = 6_000;

/// The candidates of one site. In each list the likelier come first.
#[derive(Default)]
pub(crate) struct Candidates {
    /// With no quantifier and no guard.
    pub simple: Vec<Annotation>,
    pub elaborate: Vec<Annotation>,
}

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
    let mut sieve = Sieve::new(samples, &place.guards, context);
    let (mut always, mut guarded) = (Vec::new(), Vec::new());
    for formula in formulas.into_iter().filter(is_usable).take(MOST_TRIED) {
        match sieve.fit(&formula) {
            Fit::Always => always.push(formula),
            Fit::Under(guards) => guarded.extend(guards.into_iter().map(|guard| guard.implies(&formula))),
        }
    }
    let select = |formulas: &[Term], quantified: bool, most: usize| {
        let wanted =
            formulas.iter().filter(|formula| formula.has_quantifier() == quantified && formula.as_bool().is_none());
        Vec::from_iter(wanted.map(|formula| Annotation::new(id, site, formula.clone())).filter(can_say).take(most))
    };
    let elaborate = [
        select(&always, true, MOST_QUANTIFIED),
        select(&guarded, false, MOST_SIMPLE / 2),
        select(&guarded, true, MOST_QUANTIFIED / 2),
    ];
    Candidates { simple: select(&always, false, MOST_SIMPLE), elaborate: elaborate.concat() }
}

enum Fit<'a> {
    Always,
    /// The formula holds wherever one of these does.
    Under(Vec<&'a Term>),
}

struct Sieve<'a> {
    samples: Vec<Valuation>,
    /// The guards that some samples meet and others do not, each with those that do.
    guards: Vec<(&'a Term, Vec<bool>)>,
    machine: Machine<'a>,
}

impl<'a> Sieve<'a> {
    fn new(mut samples: Vec<Valuation>, guards: &'a [Term], context: &'a Context) -> Self {
        let truths =
            |guard: &'a Term| (guard, Vec::from_iter(samples.iter_mut().map(|s| s.holds(guard) == Some(true))));
        let guards = guards.iter().map(truths).filter(|(_, truths)| truths.contains(&true) && truths.contains(&false));
        Sieve { guards: guards.collect(), samples, machine: Machine::within(context.program, ProcedureId(0)) }
    }

    fn fit(&mut self, formula: &Term) -> Fit<'a> {
        let (mut is_always, mut guards) = (true, Vec::from_iter(0..self.guards.len()));
        for (n, sample) in self.samples.iter_mut().enumerate() {
            let matters = is_always || guards.iter().any(|&guard| self.guards[guard].1[n]);
            if matters && sample.value_with(formula, Some(&self.machine)) != Some(true.into()) {
                is_always = false;
                guards.retain(|&guard| !self.guards[guard].1[n]);
                if guards.is_empty() {
                    break;
                }
            }
        }
        // A range that is empty, or has one element, in every sample says nothing that is worth a quantifier.
        let mut is_telling = |guard: Option<usize>| {
            let Kind::Ranged(_, _, parts) = formula.kind() else { return true };
            let (is_long, mut samples) =
                (parts[0].plus(&Term::int(1)).below(&parts[1]), self.samples.iter_mut().enumerate());
            samples.len() == 0
                || samples
                    .any(|(n, s)| guard.is_none_or(|guard| self.guards[guard].1[n]) && s.holds(&is_long) == Some(true))
        };
        if is_always {
            return if is_telling(None) { Fit::Always } else { Fit::Under(Vec::new()) };
        }
        guards.retain(|&guard| is_telling(Some(guard)));
        Fit::Under(guards.into_iter().map(|guard| self.guards[guard].0).collect())
    }
}
