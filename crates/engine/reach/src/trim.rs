//! Cuts inductive lemmas down to what the goals need, and prefers the short ones.

use std::collections::BTreeMap;

use verif_ir::horn::{Clause, ClauseId, PredicateId, System};
use verif_ir::{Op, Set, Term, Var};
use verif_smt::{Answer, Effort, Halt, Solver};

use crate::engine::{Lemmas, instantiate, is_nonlinear, premises};
use crate::graph;
use crate::query::proves;

/// A predicate with more lemmas than this, or a core with more, is not made minimal: each costs a query.
const MOST_POLISHED: usize = 16;

pub(crate) struct Trimmer<'a> {
    system: &'a System,
    definitions: Vec<Vec<ClauseId>>,
    uses: Vec<Vec<ClauseId>>,
    solver: &'a mut Solver,
    effort: Effort,
    /// Once the solver has spent this, whatever has not been looked at is kept.
    most_spent: u64,
    kept: Lemmas,
}

/// A disjunction or a non-linear bound is harder to read than any other lemma.
const CASES_COST: usize = 100;

/// How hard a lemma is to read.
fn cost(lemma: &Term) -> usize {
    let is_equation = matches!(lemma.as_app(), Some((Op::Eq, _)));
    let mut cost = usize::from(is_nonlinear(lemma)) * if is_equation { 10 } else { CASES_COST };
    Term::visit([lemma], |term| {
        cost += match (term.as_int(), term.as_app()) {
            (Some(n), _) => usize::from(n != 0.into() && n != (-1).into()),
            (_, Some((Op::Or, _))) => CASES_COST,
            (_, Some((Op::Mod, _))) => 6,
            (_, Some(_)) => 0,
            _ => 2,
        };
        true
    });
    cost
}

impl<'a> Trimmer<'a> {
    /// `kept` are lemmas that stay in any case.
    pub fn new(system: &'a System, kept: Lemmas, solver: &'a mut Solver, effort: Effort) -> Self {
        let most_spent = solver.spent().0 + effort.0 * (4 + 2 * system.predicates.len() as u64);
        Trimmer { most_spent, system, definitions: system.definitions(), uses: system.uses(), solver, effort, kept }
    }

    pub fn trim(mut self, lemmas: &Lemmas) -> Result<Lemmas, Halt> {
        let system = self.system;
        let mut unsupported: BTreeMap<PredicateId, Vec<Term>> = BTreeMap::new();
        let mut pending: Vec<(&Clause, Vec<Term>)> = (graph::queries(system).map(|id| &system.clauses[id]))
            .map(|clause| (clause, self.conclusions(clause)))
            .collect();
        loop {
            for (clause, conclusions) in pending.drain(..) {
                for (predicate, lemma) in self.support(clause, &conclusions, lemmas)? {
                    if !self.kept[predicate].contains(&lemma) {
                        self.kept[predicate].push(lemma.clone());
                        unsupported.entry(predicate).or_default().push(lemma);
                    }
                }
            }
            let Some((predicate, needed)) = unsupported.pop_last() else { break };
            let clauses = self.definitions[predicate].iter().map(|&id| &system.clauses[id]);
            pending.extend(
                clauses.map(|clause| (clause, instantiate(system, &needed, clause.head.atom().expect("a definition")))),
            );
        }
        for predicate in (0..self.kept.len()).rev() {
            // A predicate with no clause is `false`, and the clauses that need that have been removed.
            if self.kept[predicate].len() <= MOST_POLISHED && !self.definitions[predicate].is_empty() {
                self.drop_disjuncts(predicate)?;
                self.drop_lemmas(predicate)?;
            }
        }
        Ok(self.kept)
    }

    fn conclusions(&self, clause: &Clause) -> Vec<Term> {
        match clause.head.atom() {
            Some(atom) => instantiate(self.system, &self.kept[atom.predicate], atom),
            None => clause.head.terms().map(Term::not).collect(),
        }
    }

    /// The further lemmas of the body that the conclusions need.
    fn support(
        &mut self,
        clause: &Clause,
        conclusions: &[Term],
        lemmas: &Lemmas,
    ) -> Result<Vec<(PredicateId, Term)>, Halt> {
        let mut offers = Vec::new();
        for atom in &clause.body {
            let spare: Vec<Term> =
                lemmas[atom.predicate].iter().filter(|l| !self.kept[atom.predicate].contains(l)).cloned().collect();
            offers.extend(
                instantiate(self.system, &spare, atom)
                    .into_iter()
                    .zip(spare)
                    .map(|(instance, lemma)| (instance, atom.predicate, lemma)),
            );
        }
        offers.sort_by_cached_key(|(_, _, lemma)| cost(lemma));
        let known = premises(self.system, &self.kept, clause);
        // A lemma that the clause passes on unchanged is its own best support.
        let wanted: Set<&Term> = conclusions.iter().collect();
        let (passed, offers): (Vec<_>, Vec<_>) =
            offers.into_iter().partition(|(instance, ..)| clause.head.atom().is_some() && wanted.contains(instance));
        let known: Set<Term> = known.into_iter().chain(passed.iter().map(|(instance, ..)| instance.clone())).collect();
        let failure = Term::and(conclusions.iter().filter(|c| !known.contains(*c)).cloned()).not();
        let question = Term::and(known.into_iter().chain([failure]));
        let instances: Vec<Term> = offers.iter().map(|(instance, ..)| instance.clone()).collect();
        let needed = if question.as_bool() == Some(false) || offers.is_empty() {
            Vec::new()
        } else {
            self.core(&question, &instances, offers.partition_point(|(.., lemma)| cost(lemma) < CASES_COST))?
        };
        Ok(needed
            .into_iter()
            .map(|i| &offers[i])
            .chain(&passed)
            .map(|(_, predicate, lemma)| (*predicate, lemma.clone()))
            .collect())
    }

    /// The places of few and early `offers` that contradict `question`. The first `simple` are tried alone.
    fn core(&mut self, question: &Term, offers: &[Term], simple: usize) -> Result<Vec<usize>, Halt> {
        let effort = self.effort;
        if self.solver.spent().0 > self.most_spent {
            return Ok((0..offers.len()).collect());
        }
        self.solver.scoped(|solver| {
            solver.assert(question);
            let mut switches: Vec<Var> = Vec::new();
            let mut core = loop {
                match solver.check_assuming(&switches, effort)? {
                    Answer::Unsat => break solver.core()?,
                    _ if switches.len() == offers.len() => return Ok((0..offers.len()).collect()),
                    _ => {
                        let end = if switches.len() < simple { simple } else { offers.len() };
                        let more = offers[switches.len()..end].iter().take(3 * switches.len() + 6);
                        switches.extend(more.map(|offer| solver.switch(offer)).collect::<Vec<_>>());
                    }
                }
            };
            let mut untried = if (2..=MOST_POLISHED).contains(&core.len()) { core.clone() } else { Vec::new() };
            while let Some(dropped) = untried.pop() {
                let rest: Vec<usize> = core.iter().copied().filter(|&i| i != dropped).collect();
                let assumed: Vec<Var> = rest.iter().map(|&i| switches[i].clone()).collect();
                if solver.check_assuming(&assumed, effort)? == Answer::Unsat {
                    core = rest;
                }
            }
            Ok(core)
        })
    }

    fn hold(&mut self, clauses: Vec<ClauseId>) -> Result<bool, Halt> {
        for clause in clauses.into_iter().rev().map(|id| &self.system.clauses[id]) {
            let (premises, conclusions) = (premises(self.system, &self.kept, clause), self.conclusions(clause));
            if self.solver.spent().0 > self.most_spent || !proves(self.solver, &premises, &conclusions, self.effort)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Shortens each disjunction while it stays inductive.
    fn drop_disjuncts(&mut self, predicate: PredicateId) -> Result<(), Halt> {
        for i in 0..self.kept[predicate].len() {
            let disjuncts = self.kept[predicate][i].operands_of(&Op::Or).to_vec();
            for dropped in disjuncts.iter().filter(|_| disjuncts.len() > 1) {
                let shorter =
                    Term::or(self.kept[predicate][i].operands_of(&Op::Or).iter().filter(|d| *d != dropped).cloned());
                let longer = std::mem::replace(&mut self.kept[predicate][i], shorter);
                if !self.hold(self.definitions[predicate].clone())? {
                    self.kept[predicate][i] = longer;
                }
            }
        }
        Ok(())
    }

    /// Drops each lemma that the others make needless.
    fn drop_lemmas(&mut self, predicate: PredicateId) -> Result<(), Halt> {
        self.kept[predicate].sort_by_cached_key(cost);
        for i in (0..self.kept[predicate].len()).rev() {
            let dropped = self.kept[predicate].remove(i);
            if !self.hold(self.uses[predicate].clone())? {
                self.kept[predicate].insert(i, dropped);
            }
        }
        Ok(())
    }
}
