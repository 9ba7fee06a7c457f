//! One Z3 process: text in, text out, and a watchdog that ends it when it takes too long.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use verif_ir::Deadline;

use crate::{Effort, Halt, Z3};

/// Z3 echoes this line after each reply.
const END: &str = "verif:end";
const MOST_REPLY_BYTES: u64 = 64 << 20;
const MOST_MEGABYTES: u32 = 2048;
const WATCH_INTERVAL: Duration = Duration::from_millis(15);

/// Z3 spends most of its start in page faults. With these, glibc takes memory in a few huge pages.
const ALLOCATOR_SETTINGS: &str =
    "glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=33554432:glibc.malloc.top_pad=33554432";

pub(crate) struct Process {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    watched: Arc<Mutex<Watched>>,
}

struct Watched {
    child: Child,
    reply_due: Deadline,
}

impl Process {
    /// On Linux the process ends with the thread that starts it.
    pub fn start(z3: &Z3) -> Result<Process, Halt> {
        let mut command = Command::new(&z3.0);
        command.args(["-smt2", "-in", &format!("-memory:{MOST_MEGABYTES}")]).env("GLIBC_TUNABLES", ALLOCATOR_SETTINGS);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        #[cfg(target_os = "linux")]
        end_with_parent(&mut command);
        let mut child = command.spawn().map_err(|error| {
            Halt::NoSolver(format!(
                "cannot start the Z3 solver `{}`: {error}. Install it with `pip install z3-solver==5.5.0.0`, \
                 or name it with `--z3 PATH` or VERIF_Z3",
                z3.0.display()
            ))
        })?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("piped streams");
        let watched = Arc::new(Mutex::new(Watched { child, reply_due: Deadline::NEVER }));
        let weak = Arc::downgrade(&watched);
        std::thread::spawn(move || watch(&weak));
        Ok(Process { input, output: BufReader::new(output), watched })
    }

    /// Sends commands and returns all that they print. `None` means that the process is of no more use.
    pub fn ask(&mut self, commands: &str, patience: Duration) -> Option<String> {
        lock(&self.watched).reply_due = Deadline::after(patience);
        log::trace!("{commands}");
        let reply = self.exchange(commands);
        log::trace!("{reply:?}");
        lock(&self.watched).reply_due = Deadline::NEVER;
        reply
    }

    fn exchange(&mut self, commands: &str) -> Option<String> {
        self.input.write_all(format!("{commands}(echo \"{END}\")\n").as_bytes()).ok()?;
        let mut output = (&mut self.output).take(MOST_REPLY_BYTES);
        let mut reply = String::new();
        loop {
            let start = reply.len();
            if output.read_line(&mut reply).ok()? == 0 {
                return None;
            }
            if reply[start..].trim().trim_matches('"') == END {
                reply.truncate(start);
                return Some(reply);
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let child = &mut lock(&self.watched).child;
        let _ = child.kill().and_then(|()| child.wait());
    }
}

/// How long to wait for a query. Z3 counts its own work, but not all of it: this is for when it hangs.
pub(crate) fn patience(effort: Effort, query: &str, deadline: Deadline) -> Duration {
    let allowed = Duration::from_millis(400 + effort.rlimit() / 400 + query.len() as u64 / 200);
    allowed.min(deadline.remaining())
}

fn lock(watched: &Mutex<Watched>) -> MutexGuard<'_, Watched> {
    watched.lock().unwrap_or_else(PoisonError::into_inner)
}

fn watch(watched: &Weak<Mutex<Watched>>) {
    loop {
        std::thread::sleep(WATCH_INTERVAL);
        let Some(watched) = watched.upgrade() else { return };
        let mut watched = lock(&watched);
        if watched.reply_due.check().is_err() {
            let _ = watched.child.kill();
        }
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn end_with_parent(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Signal, set_parent_process_death_signal};

    // SAFETY: the closure makes one system call and allocates nothing, so it may run between fork and exec.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
}
