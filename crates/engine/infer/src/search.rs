//! Guesses annotations, keeps the largest set of them that is inductive (Houdini; Flanagan and Leino, 2001).

use verif_eval::Site;
use verif_ir::{Map, Nature, ObligationId, Op, ProcedureId, Set, Term, Trust};
use verif_prove::{Annotation, Claim, Context, Prover};
use verif_smt::{Effort, Halt};

use crate::candidates::{Candidates, candidates};
use crate::samples::Samples;
use crate::trim::trim;

/// The searches, by rising cost: whether contracts are inferred, and how many tiers of candidates are used.
const SEARCHES: [(bool, usize); 5] = [(false, 1), (false, 2), (false, 3), (true, 1), (true, 3)];

/// The solver's work for all the searches together, in a program whose queries are rationed.
const MOST_EFFORT: Effort = Effort(30_000_000);

/// How many of the procedures that an open one reaches get contracts, and how many entry points are run for a site.
const MOST_CALLEES: usize = 12;
const MOST_ENTRIES: usize = 6;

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
    let most = if context.has_wide_boxes() { MOST_EFFORT.times(prover.budget).0 } else { u64::MAX };
    let end = prover.solver.spent().0.saturating_add(most);
    let mut search = Search { end, prover, request, samples: Samples::default(), candidates: Map::default() };
    let (mut result, mut open, mut tried) = (Inference::default(), request.goals.clone(), Set::default());
    for (with_contracts, tiers) in SEARCHES {
        if search.is_spent() {
            break;
        }
        let sites = sites(context, &Vec::from_iter(open.keys().copied()), with_contracts.then_some(request.internal));
        let mut new = Set::default();
        sites.into_iter().for_each(|site| new.extend(search.candidates(site)[..tiers].iter().flatten().cloned()));
        new.retain(|annotation| !result.annotations.contains(annotation));
        if new.is_subset(&tried) {
            continue;
        }
        tried.extend(new.iter().cloned());
        let settled = result.annotations.len();
        let annotations = search.houdini(result.annotations.iter().cloned().chain(new).collect(), settled)?;
        let mut step = Inference { annotations, proved: Goals::default() };
        let concerned = Set::from_iter(step.annotations[settled..].iter().flat_map(|new| concerned(context, new)));
        for (&id, goals) in open.iter_mut().filter(|(id, _)| concerned.contains(*id)) {
            let failing = search.prover.screen(id, &step.annotations, &|claim| is_among(claim, Some(goals)))?;
            let proved = Set::from_iter(goals.extract_if(.., |&goal| !failing.contains(&Claim::Obligation(goal))));
            step.proved.extend((!proved.is_empty()).then_some((id, proved)));
        }
        open.retain(|_, goals| !goals.is_empty());
        if !step.proved.is_empty() {
            step.proved.iter().for_each(|(&id, proved)| result.proved.entry(id).or_default().extend(proved));
            // Trimming takes time, and the proofs stand without it.
            result.annotations.clone_from(&step.annotations);
            found(&result);
            trim(search.prover, &mut step, settled)?;
            result.annotations = step.annotations;
            found(&result);
        }
    }
    Ok(())
}

/// Whether the claim is that of an annotation after the first `settled`, which have been proved before.
pub(crate) fn is_new(claim: Claim, settled: usize) -> bool {
    matches!(claim, Claim::Annotation(index) if index >= settled)
}

pub(crate) fn is_among(claim: Claim, goals: Option<&Set<ObligationId>>) -> bool {
    matches!(claim, Claim::Obligation(goal) if goals.is_some_and(|goals| goals.contains(&goal)))
}

/// The procedures that must establish an annotation, and those that may rely on it. A contract is also used where it
/// is written out within another.
pub(crate) fn concerned<'a>(
    context: &'a Context,
    annotation: &Annotation,
) -> impl Iterator<Item = ProcedureId> + use<'a> {
    let (id, is_contract) = (annotation.procedure, !matches!(annotation.site, Site::Loop(_)));
    let (ids, graph) = (context.program.ids(), &context.graph);
    ids.filter(move |&other| other == id || (is_contract && graph.reached(other).contains(&id)))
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
        let can_have_contract = |id: &ProcedureId| {
            let interface = &program[*id].interface;
            let is_seen_whole =
                interface.nature == Nature::Transparent && (interface.is_hidden || !context.graph.is_recursive(*id));
            interface.trust == Trust::Verified && !is_seen_whole
        };
        let nearest =
            |&id: &ProcedureId| context.graph.reached(id).iter().copied().filter(can_have_contract).take(MOST_CALLEES);
        let called = Set::from_iter(scope.iter().flat_map(nearest));
        for id in called {
            let is_opaque = program[id].interface.nature != Nature::Transparent;
            sites.extend(
                (is_opaque && internal.contains(&id) && is_only_called_by_name(context, id))
                    .then_some((id, Site::Entry)),
            );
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
    /// The count of the solver's work at which the search is given up.
    end: u64,
    samples: Samples,
    candidates: Map<(ProcedureId, Site), Candidates>,
}

impl Search<'_, '_> {
    fn is_spent(&self) -> bool {
        self.prover.solver.spent().0 > self.end
    }

    fn candidates(&mut self, site: (ProcedureId, Site)) -> &Candidates {
        let (context, request, id) = (self.prover.context, self.request, site.0);
        self.candidates.entry(site).or_insert_with(|| {
            let is_entry =
                |id: &ProcedureId| !request.internal.contains(id) && !context.program[*id].interface.is_hidden;
            let reaches = |entry: &ProcedureId| !is_entry(&id) && context.graph.reached(*entry).contains(&id);
            for entry in
                context.program.ids().filter(is_entry).filter(|entry| *entry == id || reaches(entry)).take(MOST_ENTRIES)
            {
                self.samples.collect(context, entry, request.seed, self.prover.solver.deadline());
            }
            let found = candidates(context, site, &self.samples, request.can_say);
            log::debug!("{site:?}: {:?}", Vec::from_iter(found.iter().flatten().map(Annotation::formula)));
            found
        })
    }

    fn houdini(&mut self, mut annotations: Vec<Annotation>, settled: usize) -> Result<Vec<Annotation>, Halt> {
        let context = self.prover.context;
        let mut pending =
            Set::from_iter(annotations[settled..].iter().flat_map(|annotation| concerned(context, annotation)));
        while let Some(id) = pending.pop() {
            if self.is_spent() {
                annotations.truncate(settled);
                break;
            }
            let failing = self.prover.screen(id, &annotations, &|claim| is_new(claim, settled))?;
            let mut indices = (0..).map(Claim::Annotation);
            for dropped in annotations.extract_if(.., |_| indices.next().is_some_and(|claim| failing.contains(&claim)))
            {
                pending.extend(concerned(context, &dropped));
            }
        }
        log::debug!("inductive: {:?}", Vec::from_iter(annotations.iter().map(Annotation::formula)));
        Ok(annotations)
    }
}
