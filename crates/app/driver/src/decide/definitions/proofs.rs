//! The stages that need the prover.

use verif_infer::Request;
use verif_ir::{Map, ObligationId, ProcedureId, Set};
use verif_prove::{Annotation, Claim, Countermodel, Depth, Problem, Prover, Verdict};
use verif_smt::Halt;
use verif_source::Diagnostic;

use super::annotations::{describe, edits};
use super::blame::explain;
use super::outline::Outline;
use super::tests::Tests;
use super::{measures, witnesses};
use crate::decide::Task;
use crate::options::{DIRECT, INFERENCE, PROVER, SIMPLIFIER, UNROLLING};
use crate::{Job, Status};

/// How many passes of each loop are followed in the search for a failing run, one search after another.
const PASSES: [usize; 2] = [2, 5];

pub(super) struct Proofs<'a> {
    task: &'a Task<'a>,
    outline: &'a Outline<'a>,
    prover: Prover<'a>,
    proved: Proved<'a>,
    /// What simplification has left for the solver.
    problems: Map<ProcedureId, Problem<'a>>,
}

/// An obligation is proved once it is within every procedure that checks it.
struct Proved<'a> {
    task: &'a Task<'a>,
    outline: &'a Outline<'a>,
    within: Map<ObligationId, Set<ProcedureId>>,
}

impl Proved<'_> {
    fn accept(&mut self, id: ProcedureId, obligation: ObligationId, by: &'static str) {
        let proved = self.within.entry(obligation).or_default();
        proved.insert(id);
        if self.task.is_open(obligation) && self.outline.checkers(obligation).all(|id| proved.contains(&id)) {
            self.task.prove(obligation, by);
        }
    }

    /// Accepts those of the obligations, which the problem was given, that it has no goal for.
    fn accept_closed(&mut self, id: ProcedureId, given: &Set<ObligationId>, problem: &Problem, by: &'static str) {
        let closed = given.iter().filter(|&&obligation| !problem.is_open(Claim::Obligation(obligation)));
        closed.for_each(|&obligation| self.accept(id, obligation, by));
    }
}

fn among(obligations: &Set<ObligationId>) -> impl Fn(Claim) -> bool {
    |claim| matches!(claim, Claim::Obligation(obligation) if obligations.contains(&obligation))
}

impl<'a> Proofs<'a> {
    pub fn new(task: &'a Task<'a>, outline: &'a Outline<'a>, prover: Prover<'a>) -> Self {
        if task.job != Job::Test && prover.context.has_wide_boxes() {
            prover.solver.split_by_structure();
        }
        Proofs {
            task,
            outline,
            prover,
            proved: Proved { task, outline, within: Map::default() },
            problems: Map::default(),
        }
    }

    /// An obligation that no statement checks, such as one in code that cannot be reached, cannot fail.
    fn accept_unchecked(&self) {
        self.outline.unchecked(self.task).into_iter().for_each(|obligation| self.task.prove(obligation, SIMPLIFIER));
    }

    /// Proves what needs no solver, and keeps the rest for it.
    pub fn simplify(&mut self) {
        let (task, outline) = (self.task, self.outline);
        if !task.options.uses(SIMPLIFIER) && (task.job == Job::Test || !task.options.uses(PROVER)) {
            return;
        }
        self.accept_unchecked();
        for (id, open) in
            outline.open(task).into_iter().take_while(|_| task.deadline.check().is_ok() && !task.is_over())
        {
            let problem = Problem::new(outline.context, id, &among(&open));
            self.proved.accept_closed(id, &open, &problem, SIMPLIFIER);
            self.problems.extend((task.job != Job::Test && task.options.uses(PROVER)).then_some((id, problem)));
        }
    }

    /// Proves the terminations and the existences that need no solver.
    pub fn simplify_claims(&self) {
        if self.task.options.uses(DIRECT) {
            if self.task.options.infer {
                measures::prove(self.task, self.outline, None, DIRECT).expect("no solver is asked");
            }
            witnesses::prove_directly(self.task, self.outline);
        }
    }

    pub fn prove_claims(&mut self, tests: &Tests) -> Result<(), Halt> {
        if self.task.options.uses(PROVER) && !self.task.is_over() {
            if self.task.options.infer {
                measures::prove(self.task, self.outline, Some(&mut self.prover), PROVER)?;
            }
            witnesses::decide(self.task, self.outline, &mut self.prover, &tests.existences)?;
        }
        Ok(())
    }

    /// Proves from what is written, with one query for each procedure.
    pub fn prove_together(&mut self) -> Result<(), Halt> {
        let (task, outline) = (self.task, self.outline);
        for (&id, problem) in self.problems.iter_mut().take_while(|_| !task.is_over()) {
            let open = outline.open_in(id, task);
            problem.retain(among(&open));
            self.prover.prove_together(problem)?;
            self.proved.accept_closed(id, &open, problem, PROVER);
        }
        self.prove_lambdas_where_made()
    }

    fn prove_lambdas_where_made(&mut self) -> Result<(), Halt> {
        for (id, mut proved) in self.outline.open(self.task).into_iter().filter(|_| self.task.options.uses(PROVER)) {
            let Some(makers) = self.outline.context.makers(id) else { continue };
            for maker in makers {
                let mut there = Problem::new(self.outline.context, maker, &among(&proved));
                self.prover.prove_together(&mut there)?;
                proved.retain(|&obligation| !there.is_open(Claim::Obligation(obligation)));
            }
            proved.into_iter().for_each(|obligation| self.proved.accept(id, obligation, PROVER));
        }
        Ok(())
    }

    /// Takes what is left one by one. A countermodel is run, and only if the run passes is something blamed.
    pub fn prove_singly(&mut self, tests: &Tests, depth: Depth) -> Result<(), Halt> {
        let (task, outline) = (self.task, self.outline);
        for (&id, problem) in &mut self.problems {
            for obligation in outline.open_in(id, task) {
                let claim = Claim::Obligation(obligation);
                if !problem.is_open(claim) || !task.is_open(obligation) || task.is_over() {
                    continue;
                }
                let is_real = |countermodel: &Countermodel| {
                    tests.replay(countermodel, PROVER);
                    !task.is_open(obligation)
                };
                log::debug!("obligation {} of {}", obligation.0 + 1, outline.program[id].name);
                match self.prover.prove_alone(problem, claim, depth, &is_real)? {
                    Verdict::Proved => self.proved.accept(id, obligation, PROVER),
                    Verdict::Allowed(countermodel) if task.is_open(obligation) => {
                        let blame = explain(task, outline, &countermodel);
                        blame.into_iter().for_each(|blame| task.ledger.record(obligation, Status::Unproved(blame)));
                    }
                    Verdict::Allowed(_) | Verdict::Undecided => {}
                }
            }
        }
        Ok(())
    }

    /// Proves with the help of inferred invariants and contracts.
    pub fn infer(&mut self) -> Result<(), Halt> {
        let (task, outline, notation) = (self.task, self.outline, &*self.task.module.notation);
        if !task.options.infer || !task.options.uses(INFERENCE) || task.is_over() {
            return Ok(());
        }
        let can_say =
            |a: &Annotation| edits(notation, a.procedure, a.site, std::slice::from_ref(a.formula())).is_some();
        let request = Request {
            goals: outline.open(task),
            internal: &outline.internal,
            can_say: &can_say,
            seed: task.options.seed,
        };
        verif_infer::infer(&mut self.prover, &request, &mut |inference| {
            let (inferred, insertions) = describe(outline.program, notation, &inference.annotations);
            let mut report = task.ledger.report();
            (report.inferred, report.annotations) = (inferred, insertions);
            drop(report);
            for (&id, proved) in &inference.proved {
                proved.iter().for_each(|&obligation| self.proved.accept(id, obligation, INFERENCE));
            }
        })
    }

    /// Looks for failing runs that make few passes of each loop.
    pub fn unroll(&mut self, tests: &Tests) -> Result<(), Halt> {
        let (task, outline) = (self.task, self.outline);
        let has_loops = |id: &ProcedureId| outline.is_entry(*id) && !outline.program[*id].loops().is_empty();
        for passes in PASSES.into_iter().filter(|_| task.options.uses(UNROLLING)) {
            for (id, open) in outline.open(task).into_iter().filter(|(id, _)| has_loops(id) && !task.is_over()) {
                self.prover.unroll(id, &among(&open), passes, &|found| tests.replay(found, UNROLLING))?;
            }
        }
        Ok(())
    }

    pub fn warn_of_impossible_preconditions(&mut self, tests: &Tests) -> Result<(), Halt> {
        for id in tests.never_entered().filter(|_| self.task.job != Job::Verdict && self.task.options.uses(PROVER)) {
            if self.prover.is_never_entered(id)? {
                let procedure = &self.outline.program[id];
                let message = format!(
                    "no input meets the types and the precondition of `{}`, so what is proved of it says nothing",
                    procedure.name
                );
                self.task.ledger.report().diagnostics.push(Diagnostic::warning(procedure.span, message));
            }
        }
        Ok(())
    }
}
