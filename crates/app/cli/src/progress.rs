//! A progress bar, for work that takes long enough to want one.

use std::io::IsTerminal;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use verif_driver::{Job, Options, Program, Progress, Report};

const DELAY: Duration = Duration::from_millis(400);
const INTERVAL: Duration = Duration::from_millis(100);

/// [`verif_driver::process`], with a bar if standard error is a terminal.
pub fn process(programs: &[Program], job: Job, options: &Options) -> Vec<Report> {
    let progress = Arc::default();
    std::thread::scope(|scope| {
        let (_working, done) = mpsc::channel();
        if std::io::stderr().is_terminal() {
            let progress = &progress;
            scope.spawn(move || show(progress, programs.len(), &done));
        }
        verif_driver::process(programs, job, options, &progress)
    })
}

fn show(progress: &Progress, programs: usize, done: &mpsc::Receiver<()>) {
    let goes_on = |time: Duration| done.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout);
    if !goes_on(DELAY) {
        return;
    }
    let style =
        ProgressStyle::with_template("{spinner} [{bar:30}] {pos}/{len} {msg}, {elapsed}").expect("a valid template");
    let bar = ProgressBar::new(0).with_style(style.progress_chars("=> ")).with_elapsed(DELAY);
    bar.set_message(if programs > 1 { "programs" } else { "obligations decided" });
    while goes_on(INTERVAL) {
        let (position, length) = match programs {
            1 => (progress.obligations_decided.load(Relaxed), progress.obligations.load(Relaxed)),
            _ => (progress.programs_done.load(Relaxed), programs),
        };
        bar.set_length(length as u64);
        bar.set_position(position as u64);
        bar.tick();
    }
    bar.finish_and_clear();
}
