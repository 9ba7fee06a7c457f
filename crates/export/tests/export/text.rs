//! The formats for solvers, judged by Z3, and the core's text.

use std::io::Write;
use std::process::{Command, Stdio};

use verif_export::Format;
use verif_ir::{Subject, Term};

use crate::Input;

/// All that Z3 prints, errors too.
fn z3(script: &str) -> Vec<String> {
    let program = std::env::var_os("VERIF_Z3").unwrap_or_else(|| "z3".into());
    let mut child = Command::new(program).arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap().lines().map(String::from).collect()
}

fn counting(invariant: &str, claim: &str) -> Input {
    Input::imp(&format!("i := 0;\nwhile (i < 10) {invariant}\n  i := i + 1\nendwhile;\nassert ({claim})"))
}

#[test]
fn horn_clauses_are_satisfiable_exactly_for_a_correct_program() {
    assert_eq!(z3(&counting("", "i == 10").text(Format::Horn)), ["sat"]);
    assert_eq!(z3(&counting("", "i == 9").text(Format::Horn)), ["unsat"]);
    assert_eq!(z3(&Input::imp("x := 1").text(Format::Horn)), ["sat"]);
}

#[test]
fn horn_clauses_name_their_lines() {
    let script = counting("", "i == 10").text(Format::Horn);
    assert!(script.contains("; from line 2 to #1 assertion at line 5: i == 10\n"), "{script}");
}

#[test]
fn procedures_share_a_system_but_no_predicate() {
    let up_to = |limit: u8, claim: u8| {
        Input::imp(&format!("i := 0; while (i < {limit}) i := i + 1 endwhile; assert (i == {claim})"))
    };
    for (claim, answer) in [(5, "sat"), (3, "unsat")] {
        let mut both = up_to(3, 3);
        both.program().procedures.append(&mut up_to(5, claim).program().procedures);
        assert_eq!(z3(&both.text(Format::Horn)), [answer]);
    }
}

#[test]
fn conditions_rest_on_the_written_invariants_alone() {
    assert_eq!(z3(&counting("", "i == 10").text(Format::Smtlib)), ["sat"]);
    assert_eq!(z3(&counting("invariant (i <= 10)", "i == 10").text(Format::Smtlib)), ["unsat"; 3]);
    assert_eq!(z3(&counting("invariant (i <= 5)", "i == 10").text(Format::Smtlib)), ["unsat", "sat", "unsat"]);
}

#[test]
fn every_obligation_has_a_query_and_may_assume_the_earlier_ones() {
    let input = Input::imp("assert (true); assert (x > 0); y := 10 / x; assert (y > 0)");
    assert_eq!(z3(&input.text(Format::Smtlib)), ["unsat", "sat", "unsat", "sat"]);
}

fn branches(count: usize) -> Input {
    let step = "havoc c; if (c > x) x := x + 1 else x := 2 * x endif; assert (x > 0);\n";
    Input::imp(&format!("assume (x > 0);\n{}assert (x > 1000)", step.repeat(count)))
}

#[test]
fn conditions_keep_their_meaning_when_they_share_code() {
    assert_eq!(z3(&branches(12).text(Format::Smtlib)), [&["unsat"; 12][..], &["sat"]].concat());
}

#[test]
fn scripts_grow_linearly_with_the_program() {
    for format in [Format::Smtlib, Format::Horn] {
        let [small, large] = [100, 400].map(|count| branches(count).text(format).len());
        assert!(large < 5 * small, "{format:?} grew from {small} to {large}");
    }
}

#[test]
fn the_solvers_words_can_be_variables() {
    let input = Input::imp("let := 0; ite := 1; while (let < mod) let := let + ite endwhile; assert (let >= 0)");
    assert_eq!(z3(&input.text(Format::Horn)), ["sat"]);
    assert_eq!(z3(&input.text(Format::Smtlib)), ["sat"]);
}

#[test]
fn a_statement_cannot_end_its_comment() {
    let mut input = Input::imp("assert (x > 0)");
    input.module.obligations[0].statement = "x\n(echo \"a\")\r(echo \"b\")".into();
    assert_eq!(z3(&input.text(Format::Horn)), ["unsat"]);
    assert_eq!(z3(&input.text(Format::Smtlib)), ["sat"]);
}

#[test]
fn a_horn_module_is_written_as_its_clauses() {
    for (bound, answer) in [(0, "sat"), (1, "unsat")] {
        let input = Input::horn(&format!(
            "(declare-fun |a b| (Int) Bool)
             (assert (|a b| 0))
             (assert (forall ((x Int)) (=> (|a b| x) (|a b| (+ x 1)))))
             (assert (forall ((x Int)) (=> (and (|a b| x) (< x {bound})) false)))"
        ));
        assert_eq!(z3(&input.text(Format::Horn)), [answer]);
        assert_eq!(z3(&input.text(Format::Smtlib)), [answer]);
    }
}

#[test]
fn the_core_is_followed_by_its_obligations() {
    let text = Input::imp("y := 1 / x;\nassert (y < 2)").text(Format::Ir);
    assert!(text.contains("check #2 y < 2\n"), "{text}");
    assert!(text.ends_with("obligations\n  #1 divisor at line 1: x != 0\n  #2 assertion at line 2: y < 2\n"), "{text}");
}

#[test]
fn shared_subterms_are_never_written_out_exponentially() {
    let lets = "(let ((x (div x x))) ".repeat(60);
    let input = Input::horn(&format!("(assert (forall ((x Int)) (=> {lets}(> x 1){} false)))", ")".repeat(60)));
    assert!(input.export(Format::Ir).unwrap_err().contains("--to horn"));
    assert!(input.text(Format::Horn).len() < 5_000);
    assert!(input.text(Format::Dot).contains('…'));
}

#[test]
fn a_contract_is_refused_and_not_dropped() {
    let mut input = Input::imp("assert (x > 0)");
    input.program().procedures[0].interface.contract.requires.push(Term::constant(false));
    for format in [Format::Horn, Format::Smtlib] {
        assert!(input.export(format).unwrap_err().contains("`main`"));
    }
    assert!(input.text(Format::Dot).contains("requires false"));
}

#[test]
fn what_is_not_modelled_is_refused_by_name() {
    let mut input = Input::imp("x := 1");
    input.module.subject = Subject::Unmodelled("bit-vectors".into());
    for format in Format::ALL {
        assert!(input.export(format).unwrap_err().contains("bit-vectors"));
    }
}
