//! The Whiley that verif ships: its embedded library, on which proofs rest unannounced, and the examples.

use std::path::Path;
use std::process::Command;

/// The last line of the report.
fn verif(arguments: &str) -> String {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    let output =
        Command::new(env!("CARGO_BIN_EXE_verif")).current_dir(root).args(arguments.split(' ')).output().unwrap();
    String::from_utf8(output.stdout).unwrap().lines().last().unwrap_or_default().into()
}

#[track_caller]
fn assert_verdict(arguments: &str, verdict: &str) {
    let summary = verif(arguments);
    assert!(summary.starts_with(&format!("{verdict}: ")), "verif {arguments}: {summary}");
}

#[test]
fn the_embedded_library_is_proved_as_it_is_written() {
    assert_verdict("--no-infer crates/lang/whiley/library/std", "correct");
    assert_verdict("--no-infer --release 2016 crates/lang/whiley/library/whiley", "correct");
}

#[test]
fn the_examples_do_what_the_manual_says() {
    assert_verdict("--no-infer examples/whiley/binary_search.whiley", "correct");
    assert_verdict("--release 2016 examples/whiley/talk.whiley", "correct");
    assert_verdict("examples/whiley/stack.whiley", "incorrect");
    assert_verdict("examples/whiley/alias.whiley", "incorrect");
    assert_verdict("--no-infer examples/whiley/index_of.whiley", "unknown");
    assert_verdict("examples/whiley/index_of.whiley", "correct");
    assert_verdict("examples/whiley/add2.whiley", "correct");
    assert_eq!(verif("run examples/whiley/add2.whiley -e add2(1)"), "3");
}
