//! Solvers that are missing or misbehave, and what is left of them afterwards.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use crate::{DIVISION, Sandbox, TRIANGLE};

/// Notes its process id, and then runs `body`.
fn with_stand_in(body: &str) -> Sandbox {
    let sandbox = Sandbox::with("a.imp", "i := 0; while (i < n) i := i + 1 endwhile; assert (i >= 0)");
    // Another test's child could inherit an open handle to a file written here, and keep it from being run.
    sandbox.write("text", format!("#!/bin/sh\necho $$ >> pids\n{body}\n"));
    std::process::Command::new("cp").arg(sandbox.path("text")).arg(sandbox.path("solver")).status().unwrap();
    std::fs::set_permissions(sandbox.path("solver"), std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox
}

fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..3_000).any(|_| {
        condition() || {
            std::thread::sleep(Duration::from_millis(10));
            false
        }
    })
}

fn all_have_ended(sandbox: &Sandbox) -> bool {
    let has_ended =
        |pid: &str| std::fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |stat| stat.contains(") Z "));
    eventually(|| String::from_utf8(sandbox.read("pids")).unwrap().lines().all(has_ended))
}

#[test]
fn a_missing_solver_is_explained_and_only_when_it_is_needed() {
    let sandbox = Sandbox::with("a.imp", TRIANGLE);
    let output = sandbox.verif("--z3 ./none a.imp");
    assert!(output.code == 2 && output.err.contains("pip install z3-solver"), "{}", output.err);
    for command in ["check", "pog", "run", "-h", "-c", "export --to smtlib"] {
        assert_eq!(sandbox.verif(&format!("{command} --z3 ./none a.imp")).code, 0, "{command}");
    }
}

#[test]
fn a_solver_that_dies_hangs_or_talks_nonsense_proves_nothing_and_is_gone_afterwards() {
    let answering =
        |reply: &str| format!("while read -r line; do case $line in *echo*) printf '{reply}verif:end\\n';; esac; done");
    for body in [
        "exit 1".into(),
        "exec sleep 600".into(),
        "exec yes".into(),
        answering("(error \"no\")\\nunsat\\n(:rlimit 1)\\n"),
    ] {
        let sandbox = with_stand_in(&body);
        assert_eq!(sandbox.verif("--z3 ./solver --timeout 2 a.imp").code, 3, "{body}");
        assert!(all_have_ended(&sandbox), "{body}");
    }
}

#[test]
fn killing_verif_ends_its_solver() {
    let sandbox = with_stand_in("exec sleep 600");
    let mut verif = sandbox.command("--z3 ./solver a.imp").spawn().unwrap();
    assert!(eventually(|| sandbox.path("pids").exists()));
    verif.kill().unwrap();
    verif.wait().unwrap();
    assert!(all_have_ended(&sandbox));
}

#[test]
fn a_closed_pipe_is_no_fault() {
    let sandbox = Sandbox::with("a.imp", DIVISION);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command("a.imp").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(1), 0));
}
