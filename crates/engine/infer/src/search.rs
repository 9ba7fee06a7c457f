//! Guesses annotations, keeps the largest set of them that is inductive (Houdini; Flanagan and Leino, 2001), and then
//! drops those that no proof needs.

use verif_eval::Site;
use verif_ir::{Map, Nature, ObligationId, Op, ProcedureId, Set, Term, Trust};
use verif_prove::{Annotation, Claim, Context, Prover};
use verif_smt::Halt;

use crate::candidates::{Candidates, candidates};
use crate::samples::Samples;

/// How often a smaller set of annotations is tried.
const MOST_TRIMS: usize = 160;

/// Obligations, by the procedure that checks them.
pub type Goals = Map<ProcedureId, Set<ObligationId>>;

pub struct Request<'a> {
    pub goals: Goals,
    /// The procedures that only the program calls, so that their preconditions may be inferred.
    pub internal: &'a Set<ProcedureId>,
    /// Whether the source language can state an annotation at its site. No other is inferred.
    pub can_say: &'a dyn Fn(&Annotation) -> bool,
    pub seed: u64,
}

/// Annotations, each proved from all of them, and the goals that follow.
#[derive(Clone, Default)]
pub struct Inference {
    pub annotations: Vec<Annotation>,
    pub proved: Goals,
}

/// Tells `found` of each result, which replaces the one before.
pub fn infer(prover: &mut Prover, request: &Request, found: &mut dyn FnMut(&Inference)) -> Result<(), Halt> {
    let context = prover.context;
    let mut search = Search { prover, request, samples: Samples::default(), candidates: Map::default() };
    let (mut best, mut tried) = (Inference::default(), Set::default());
    for (with_contracts, is_elaborate) in [(false, false), (false, true), (true, false), (true, true)] {
        let open =
            Vec::from_iter(request.goals.keys().copied().filter(|id| best.proved.get(id) != request.goals.get(id)));
        let mut annotations = Set::from_iter(best.annotations.iter().cloned());
        for site in sites(context, &open, with_contracts.then_some(request.internal)) {
            let Candidates { simple, elaborate } = search.candidates(site);
            annotations.extend(simple.iter().chain(elaborate.iter().filter(|_| is_elaborate)).cloned());
        }
        if annotations.iter().all(|annotation| tried.contains(annotation)) {
            continue;
        }
        tried.extend(annotations.iter().cloned());
        let annotations = search.houdini(Vec::from_iter(annotations))?;
        let mut proved = Goals::default();
        for (&id, goals) in &request.goals {
            let failing = search.prover.screen(id, &annotations, &|claim| is_among(claim, Some(goals)))?;
            proved.insert(
                id,
                goals.iter().copied().filter(|&goal| !failing.contains(&Claim::Obligation(goal))).collect(),
            );
        }
        let count = |goals: &Goals| goals.values().map(Set::len).sum::<usize>();
        let keeps_the_old = best.proved.iter().all(|(id, old)| old.is_subset(&proved[id]));
        if keeps_the_old && count(&proved) > count(&best.proved) {
            best = Inference { annotations, proved };
            found(&best);
            search.trim(&mut best)?;
            found(&best);
        }
    }
    Ok(())
}

fn is_among(claim: Claim, goals: Option<&Set<ObligationId>>) -> bool {
    matches!(claim, Claim::Obligation(goal) if goals.is_some_and(|goals| goals.contains(&goal)))
}

fn callers(context: &Context, id: ProcedureId) -> impl Iterator<Item = ProcedureId> {
    context.program.ids().filter(move |&caller| context.graph.callees(caller).contains(&id))
}

/// Where annotations may help the procedures `open`. With `internal`, contracts are among them.
fn sites(context: &Context, open: &[ProcedureId], internal: Option<&Set<ProcedureId>>) -> Vec<(ProcedureId, Site)> {
    let program = context.program;
    let mut scope = Set::from_iter(open.iter().copied());
    let mut sites = Vec::new();
    if let Some(internal) = internal {
        let leads_there =
            |id: &ProcedureId| open.iter().any(|o| internal.contains(o) && context.graph.reached(*id).contains(o));
        scope.extend(program.ids().filter(leads_there));
        let called = Set::from_iter(scope.iter().flat_map(|&id| context.graph.reached(id)).copied());
        let has_body = |id: &ProcedureId| {
            program[*id].interface.trust == Trust::Verified && program[*id].interface.nature != Nature::Transparent
        };
        for id in called.into_iter().filter(has_body) {
            sites.extend((internal.contains(&id) && is_only_called_by_name(context, id)).then_some((id, Site::Entry)));
            sites.push((id, Site::Exit));
            scope.insert(id);
        }
    }
    sites.extend(
        scope.iter().flat_map(|&id| program[id].loops().into_iter().map(move |(inner, _)| (id, Site::Loop(inner.id)))),
    );
    sites
}

/// A call through a function value, or of a copy made from the same text, would go past an inferred precondition.
fn is_only_called_by_name(context: &Context, id: ProcedureId) -> bool {
    let program = context.program;
    let is_closure = |term: &Term| matches!(term.as_app(), Some((Op::Closure(target, _), _)) if *target == id);
    program.ids().all(|other| other == id || program[other].span != program[id].span)
        && callers(context, id).all(|caller| !program[caller].terms().iter().any(|term| term.any(is_closure)))
}

struct Search<'s, 'a> {
    prover: &'s mut Prover<'a>,
    request: &'s Request<'s>,
    samples: Samples,
    candidates: Map<(ProcedureId, Site), Candidates>,
}

impl Search<'_, '_> {
    fn candidates(&mut self, site: (ProcedureId, Site)) -> &Candidates {
        let (context, request, id) = (self.prover.context, self.request, site.0);
        self.candidates.entry(site).or_insert_with(|| {
            let is_entry =
                |id: &ProcedureId| !request.internal.contains(id) && !context.program[*id].interface.is_hidden;
            let reaches = |entry: &ProcedureId| !is_entry(&id) && context.graph.reached(*entry).contains(&id);
            for entry in context.program.ids().filter(is_entry).filter(|entry| *entry == id || reaches(entry)) {
                self.samples.collect(context, entry, request.seed, self.prover.solver.deadline());
            }
            let found = candidates(context, site, &self.samples, request.can_say);
            log::debug!(
                "{site:?}: {:?}",
                Vec::from_iter(found.simple.iter().chain(&found.elaborate).map(Annotation::formula))
            );
            found
        })
    }

    /// The procedures that must establish an annotation, and those that may rely on it.
    fn concerned(&self, annotation: &Annotation) -> impl Iterator<Item = ProcedureId> {
        let is_contract = !matches!(annotation.site, Site::Loop(_));
        let context = self.prover.context;
        // A contract is also used where it is written out within another.
        let id = annotation.procedure;
        context
            .program
            .ids()
            .filter(move |&other| other == id || (is_contract && context.graph.reached(other).contains(&id)))
    }

    fn houdini(&mut self, mut annotations: Vec<Annotation>) -> Result<Vec<Annotation>, Halt> {
        let mut pending = Set::from_iter(annotations.iter().flat_map(|annotation| self.concerned(annotation)));
        while let Some(id) = pending.pop() {
            let failing = self.prover.screen(id, &annotations, &|claim| matches!(claim, Claim::Annotation(_)))?;
            let mut indices = (0..).map(Claim::Annotation);
            for dropped in annotations.extract_if(.., |_| indices.next().is_some_and(|claim| failing.contains(&claim)))
            {
                pending.extend(self.concerned(&dropped));
            }
        }
        log::debug!("inductive: {:?}", Vec::from_iter(annotations.iter().map(Annotation::formula)));
        Ok(annotations)
    }

    /// Drops ever shorter runs of annotations, the least likely first, as long as all the rest is still proved.
    fn trim(&mut self, inference: &mut Inference) -> Result<(), Halt> {
        let Inference { annotations, proved } = inference;
        let (mut length, mut attempts) = (annotations.len(), 0);
        while length > 0 {
            let mut end = annotations.len();
            while end > 0 && attempts < MOST_TRIMS {
                let (start, mut rest) = (end.saturating_sub(length), annotations.clone());
                let dropped = Vec::from_iter(rest.drain(start..end));
                let mut stands = true;
                for id in Set::from_iter(dropped.iter().flat_map(|annotation| self.concerned(annotation))) {
                    let is_wanted = |claim| matches!(claim, Claim::Annotation(_)) || is_among(claim, proved.get(&id));
                    stands = stands && self.prover.confirms(id, &rest, &is_wanted)?;
                }
                if stands {
                    *annotations = rest;
                }
                (end, attempts) = (start, attempts + 1);
            }
            length = if length == 1 { 0 } else { length.min(annotations.len()).div_ceil(2) };
        }
        Ok(())
    }
}
