//! Works on programs side by side, each within its time.
//!
//! A worker writes each result to a shared report as it comes. So the report can be given at the limit, whatever the
//! worker is doing then, and also if it panics.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use verif_ir::{Deadline, LoadOptions};
use verif_source::{Diagnostic, limits};

use crate::ledger::Ledger;
use crate::{Job, Options, Program, Report, decide, load};

/// How long a worker has, after the deadline, to notice it and to end its solver.
const GRACE: Duration = Duration::from_millis(80);

/// Counts that another thread may watch.
#[derive(Debug, Default)]
pub struct Progress {
    pub programs_done: AtomicUsize,
    pub obligations: AtomicUsize,
    pub obligations_decided: AtomicUsize,
}

fn large_stack() -> thread::Builder {
    thread::Builder::new().stack_size(limits::STACK_BYTES)
}

fn panic_message(panic: &(dyn std::any::Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    text.unwrap_or("a panic").into()
}

/// Does work that recurses over programs. The error is the message of a panic.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    thread::scope(|scope| {
        let worker = large_stack().spawn_scoped(scope, work).map_err(|error| error.to_string())?;
        worker.join().map_err(|panic| panic_message(&*panic))
    })
}

/// One report for each program, in their order.
pub fn process(programs: &[Program], job: Job, options: &Options, progress: &Arc<Progress>) -> Vec<Report> {
    let (next, reports) = (AtomicUsize::new(0), Mutex::new(vec![Report::default(); programs.len()]));
    let work = || {
        while let Some((place, program)) =
            Some(next.fetch_add(1, Relaxed)).and_then(|place| Some((place, programs.get(place)?)))
        {
            let report = supervise(program, job, options, progress);
            reports.lock().unwrap_or_else(PoisonError::into_inner)[place] = report;
            progress.programs_done.fetch_add(1, Relaxed);
        }
    };
    thread::scope(|scope| {
        for _ in 1..options.jobs.min(programs.len()) {
            scope.spawn(work);
        }
        work();
    });
    reports.into_inner().unwrap_or_else(PoisonError::into_inner)
}

fn supervise(program: &Program, job: Job, options: &Options, progress: &Arc<Progress>) -> Report {
    let ledger = Ledger::new(
        Report { path: program.path.clone(), others: program.others.clone(), ..Report::default() },
        progress.clone(),
    );
    let deadline = Deadline::after(options.timeout);
    let (done, finished) = mpsc::channel::<()>();
    let owned = (program.clone(), options.clone(), ledger.clone());
    let worker = large_stack().spawn(move || {
        let _done = done;
        work(&owned.0, job, &owned.1, deadline, &owned.2);
    });
    let fault = match (finished.recv_timeout(options.timeout.saturating_add(GRACE)), worker) {
        (_, Err(error)) => Some(error.to_string()),
        (Err(mpsc::RecvTimeoutError::Timeout), _) => None,
        (_, Ok(worker)) => worker.join().err().map(|panic| panic_message(&*panic)),
    };
    let mut report = Report { fault, ..ledger.report().clone() };
    if !report.is_loaded && report.fault.is_none() && report.diagnostics.is_empty() {
        let late =
            Diagnostic::general(format!("{}: time ran out while the file was being read", program.path.display()));
        report.diagnostics.push(Diagnostic { severity: verif_source::Severity::Warning, ..late });
    }
    report
}

fn work(program: &Program, job: Job, options: &Options, deadline: Deadline, ledger: &Ledger) {
    let load_options = LoadOptions { only_check: job == Job::Check, ..options.load.clone() };
    let (sources, loaded) = load(program, &Options { load: load_options, ..options.clone() });
    let mut report = ledger.report();
    (report.sources, report.diagnostics) = (sources, loaded.diagnostics);
    let Some(module) = loaded.module else { return };
    report.is_loaded = true;
    if job == Job::Check {
        return;
    }
    if let Some(last) = options.only.iter().map(|range| *range.end()).find(|&last| last > module.obligations.len()) {
        let count = module.obligations.len();
        let message = format!("--only {last}: {} has {count} obligations", program.path.display());
        return report.diagnostics.push(Diagnostic::general(message));
    }
    report.scopes = module.notation.scopes();
    report.assumptions.clone_from(&module.assumptions);
    drop(report);
    ledger.enter(&module, job, options);
    if job != Job::List {
        decide::decide(&decide::Task { module: &module, job, options, deadline, ledger });
    }
}
