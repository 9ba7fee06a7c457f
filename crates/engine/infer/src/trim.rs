//! Drops the annotations that no proof needs, so that a person would want to read the rest.

use verif_ir::{ProcedureId, Set};
use verif_prove::{Annotation, Claim, Prover};
use verif_smt::{Effort, Halt};

use crate::Inference;
use crate::search::{concerned, is_among, is_new};

/// Among more annotations than this, whole runs are tried before single ones.
const FEW: usize = 12;

const LIKELIEST: usize = 2;

/// How often a smaller set is tried for one procedure, and the work that all those attempts may take.
const MOST_ATTEMPTS: usize = 60;
const MOST_EFFORT: Effort = Effort(5_000_000);

/// The first `settled` annotations stay.
pub(crate) fn trim(prover: &mut Prover, inference: &mut Inference, settled: usize) -> Result<(), Halt> {
    let needed = supporting(prover, inference, settled)?;
    inference.annotations = needed.into_iter().map(|index| inference.annotations[index].clone()).collect();
    for id in Set::from_iter(inference.annotations[settled..].iter().map(|annotation| annotation.procedure)) {
        thin(prover, inference, settled, id)?;
    }
    Ok(())
}

/// The annotations that the proofs of the goals use, those that their own proofs use, and so on.
fn supporting(
    prover: &mut Prover,
    Inference { annotations, proved }: &Inference,
    settled: usize,
) -> Result<Vec<usize>, Halt> {
    let context = prover.context;
    let (mut needed, mut new) = (Set::from_iter(0..settled), Set::default());
    let mut pending = Set::from_iter(proved.keys().copied());
    while !pending.is_empty() {
        let mut used = Set::default();
        for id in pending {
            let goals = proved.get(&id).filter(|_| new.is_empty());
            let is_wanted = |claim| is_among(claim, goals) || matches!(claim, Claim::Annotation(n) if new.contains(&n));
            let is_usable = |n: &usize| concerned(context, &annotations[*n]).any(|other| other == id);
            let support = prover.support(id, annotations, &is_wanted)?;
            used.extend(support.unwrap_or_else(|| (0..annotations.len()).filter(is_usable).collect()));
        }
        // A solver's core has no taste, so the likeliest candidates of a site stay in the running.
        let place = |n: usize| (annotations[n].procedure, annotations[n].site);
        for site in Set::from_iter(used.iter().filter(|&&n| n >= settled).map(|&n| place(n))) {
            used.extend((settled..annotations.len()).filter(|&n| place(n) == site).take(LIKELIEST));
        }
        new = used.into_iter().filter(|&n| needed.insert(n)).collect();
        pending = new.iter().flat_map(|&n| concerned(context, &annotations[n])).collect();
    }
    needed.sort();
    Ok(Vec::from_iter(needed))
}

/// Tries to do without each of a procedure's annotations, the least likely first.
fn thin(
    prover: &mut Prover,
    Inference { annotations, proved }: &mut Inference,
    settled: usize,
    id: ProcedureId,
) -> Result<(), Halt> {
    let own = |annotations: &[Annotation]| {
        Vec::from_iter(annotations[settled..].iter().filter(|a| a.procedure == id).cloned())
    };
    let lengths =
        std::iter::successors(Some(own(annotations).len().div_ceil(FEW).next_power_of_two()), |n| Some(n / 2));
    let (mut attempts, end) = (MOST_ATTEMPTS, prover.solver.spent().0 + MOST_EFFORT.times(prover.budget).0);
    for length in lengths.take_while(|&length| length > 0) {
        for dropped in own(annotations).rchunks(length).take(attempts) {
            if prover.solver.spent().0 > end {
                return Ok(());
            }
            attempts -= 1;
            let rest = Vec::from_iter(annotations.iter().filter(|annotation| !dropped.contains(annotation)).cloned());
            let mut stands = true;
            for id in Set::from_iter(dropped.iter().flat_map(|annotation| concerned(prover.context, annotation))) {
                let is_wanted = |claim| is_new(claim, settled) || is_among(claim, proved.get(&id));
                stands = stands && prover.confirms(id, &rest, &is_wanted)?;
            }
            if stands {
                *annotations = rest;
            }
        }
    }
    Ok(())
}
