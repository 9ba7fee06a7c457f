//! A report that is being written. A conjunction is decided as soon as its parts decide it, so that a report which is
//! cut short has that too.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use verif_ir::{Map, Module, Obligation, ObligationId, Set, Subject};

use crate::options::DIRECT;
use crate::{Job, Options, Progress, Reason, Report, Status, Verified};

#[derive(Clone)]
pub(crate) struct Ledger(Arc<Book>);

struct Book {
    report: Mutex<Report>,
    conjunctions: Mutex<Conjunctions>,
    /// How many obligations there is work to do on.
    open: AtomicUsize,
    has_refuted: AtomicBool,
    progress: Arc<Progress>,
    began: Instant,
}

#[derive(Default)]
struct Conjunctions {
    /// Those that each obligation is a part of.
    wholes: Map<ObligationId, Vec<ObligationId>>,
    /// How many parts of each are not proved.
    lacking: Map<ObligationId, usize>,
    can_prove: bool,
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Ledger {
    pub fn new(report: Report, progress: Arc<Progress>) -> Self {
        let (conjunctions, open, has_refuted) = Default::default();
        Ledger(Arc::new(Book {
            report: report.into(),
            conjunctions,
            open,
            has_refuted,
            progress,
            began: Instant::now(),
        }))
    }

    pub fn report(&self) -> MutexGuard<'_, Report> {
        locked(&self.0.report)
    }

    /// Lists the obligations, each with what stands if the work is cut short.
    pub fn enter(&self, module: &Module, job: Job, options: &Options) {
        let conjunctions = match &module.subject {
            Subject::Program(program) => &program.conjunctions[..],
            _ => &[],
        };
        let wanted = wanted(module.obligations.len(), conjunctions, options);
        let undecided = |(id, obligation): (usize, &Obligation)| {
            let reason = match obligation.kind {
                _ if job == Job::List || !wanted.contains(&ObligationId(id)) => Reason::NotTried,
                Obligation::UNMODELLED => Reason::Unmodelled(format!("what `{}` stands for", obligation.statement)),
                _ => Reason::Timeout,
            };
            let status = Status::Unknown { reason, tests_passed: 0 };
            self.0.open.fetch_add(status.is_open().into(), Relaxed);
            Verified { obligation: obligation.clone(), status, witness: Vec::new(), time: Duration::ZERO }
        };
        self.report().obligations = module.obligations.iter().enumerate().map(undecided).collect();
        self.0.progress.obligations.fetch_add(module.obligations.len(), Relaxed);

        let mut known = Conjunctions { can_prove: options.uses(DIRECT), ..Conjunctions::default() };
        for (whole, parts) in conjunctions {
            let others = Vec::from_iter(parts.iter().filter(|part| *part != whole));
            *known.lacking.entry(*whole).or_default() += others.len();
            others.into_iter().for_each(|part| known.wholes.entry(*part).or_default().push(*whole));
        }
        let empty = known.lacking.iter().filter(|(_, parts)| **parts == 0 && known.can_prove);
        let empty = Vec::from_iter(empty.map(|(whole, _)| *whole));
        *locked(&self.0.conjunctions) = known;
        empty.into_iter().for_each(|whole| self.record(whole, Status::Proved { by: DIRECT, rests_on: Vec::new() }));
    }

    /// What is not asked for stays as it is. So does what is decided, unless calls now reach a state that was set up.
    pub fn record(&self, id: ObligationId, status: Status) {
        let mut pending = vec![(id, status)];
        while let Some((id, status)) = pending.pop() {
            let verified = &mut self.report().obligations[id.0];
            let is_reached = matches!(&status, Status::Refuted { counterexample, .. } if !counterexample.is_set_up);
            if verified.status.is_open() {
                self.0.open.fetch_sub((!status.is_open()).into(), Relaxed);
                self.0.has_refuted.fetch_or(matches!(status, Status::Refuted { .. }), Relaxed);
                self.0.progress.obligations_decided.fetch_add(status.is_decided().into(), Relaxed);
            } else if !(is_reached && verified.status.is_set_up()) {
                continue;
            }
            pending.extend(locked(&self.0.conjunctions).follow(id, &status));
            (verified.status, verified.time) = (status, self.0.began.elapsed());
        }
    }

    pub fn note_tests(&self, id: ObligationId, passed: u64) {
        if let Status::Unknown { tests_passed, .. } = &mut self.report().obligations[id.0].status {
            *tests_passed = passed;
        }
    }

    /// Whether there is no work left to do.
    pub fn is_settled(&self) -> bool {
        self.0.open.load(Relaxed) == 0
    }

    pub fn has_refuted(&self) -> bool {
        self.0.has_refuted.load(Relaxed)
    }
}

impl Conjunctions {
    /// What a part's new status means for the wholes.
    fn follow(&mut self, part: ObligationId, status: &Status) -> Vec<(ObligationId, Status)> {
        let wholes = self.wholes.get(&part).into_iter().flatten();
        let consequence = |&whole: &ObligationId| match status {
            Status::Proved { .. } => {
                self.lacking[&whole] -= 1;
                let proof = (whole, Status::Proved { by: DIRECT, rests_on: Vec::new() });
                (self.lacking[&whole] == 0 && self.can_prove).then_some(proof)
            }
            Status::Refuted { .. } => Some((whole, status.clone())),
            Status::Unproved(_) | Status::Unknown { .. } => None,
        };
        wholes.filter_map(consequence).collect()
    }
}

/// The obligations that are asked for, and what those are made of.
fn wanted(count: usize, conjunctions: &[(ObligationId, Vec<ObligationId>)], options: &Options) -> Set<ObligationId> {
    let asked = if options.only.is_empty() { &[1..=count] } else { &options.only[..] };
    let mut wanted: Set<_> =
        asked.iter().cloned().flatten().filter_map(|n| n.checked_sub(1).map(ObligationId)).collect();
    let parts = Map::from_iter(conjunctions.iter().map(|(whole, parts)| (*whole, parts)));
    let mut next = 0;
    while let Some(&whole) = wanted.get_index(next) {
        wanted.extend(parts.get(&whole).copied().into_iter().flatten());
        next += 1;
    }
    wanted
}
