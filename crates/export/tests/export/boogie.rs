//! Each test pins the text that matters. Where Boogie is installed, it also asks Boogie for the verdict.

use std::io::ErrorKind;
use std::process::Command;

use verif_export::Format;

use crate::Input;

/// How many assertions Boogie cannot prove, if it is installed. Its exit status tells nothing.
fn errors(text: &str) -> Option<usize> {
    let file = tempfile::Builder::new().suffix(".bpl").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    let output = match Command::new("boogie").args(["/nologo", "/timeLimit:20"]).arg(file.path()).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => return None,
        output => String::from_utf8(output.unwrap().stdout).unwrap(),
    };
    let summary = output.lines().find_map(|line| line.split_once(" verified, "));
    let (_, count) = summary.unwrap_or_else(|| panic!("{output}\n{text}"));
    Some(count.split(' ').next().unwrap().parse().unwrap())
}

#[track_caller]
fn expect(input: Input, excerpts: &[&str], failures: usize) {
    let text = input.text(Format::Boogie);
    for excerpt in excerpts {
        assert!(text.contains(excerpt), "no `{excerpt}` in\n{text}");
    }
    assert_eq!(errors(&text).unwrap_or(failures), failures, "{text}");
}

fn whiley(text: &str) -> Input {
    Input::load(&verif_whiley::Whiley, text)
}

#[test]
fn and_and_or_are_never_mixed_without_parentheses() {
    let input = Input::imp("if (a > 0 or b > 0 and c > 0) assert (a > 0 or c > 0) endif");
    expect(input, &["(a > 0) || ((b > 0) && (c > 0))"], 0);
}

#[test]
fn reserved_words_are_renamed() {
    let input =
        whiley("function axiom(int type, int var) -> (int call)\nensures call == type + var:\n  return var + type");
    expect(input, &["function axiom'(type': int, var': int)", "call' := var' + type';"], 0);
}

#[test]
fn an_assigned_parameter_means_its_first_value_in_the_postcondition() {
    let program =
        |claim: &str| whiley(&format!("function f(int x) -> (int r)\nensures {claim}:\n  x = x + 1\n  return x"));
    expect(program("r == x + 1"), &["x := x.entry;", "assert r == (x.entry + 1);"], 0);
    expect(program("r == x"), &["assert r == x.entry;"], 1);
}

#[test]
fn a_field_that_only_a_type_names_is_declared() {
    let input = whiley("type Point is {int x, int y}\nfunction f(Point|null p) -> Point|null:\n  return p");
    expect(input, &["const unique Field.x, Field.y: Field;"], 0);
}

#[test]
fn a_bound_variable_does_not_shadow_a_local() {
    let input = whiley("method m(int[] a):\n  assert all { i in 0..|a| | a[i] == a[i] }\n  int i = 0\n  assert i == 0");
    expect(input, &["var i: int;", "(forall i#2: int ::"], 0);
}

#[test]
fn an_obligation_within_a_quantifier_is_quantified() {
    let input = whiley("method m(int[] a):\n  assume all { i in 0..|a| | a[i + 1] > 0 }");
    expect(input, &["assert (forall i: int :: 0 <= i && i < Seq.length(a) ==> ((0 <= (i + 1))"], 1);
}

#[test]
fn a_function_needs_no_result() {
    let lemma = "function lemma(int x)\nrequires x > 1\nensures x * x > x:\n  skip\n";
    expect(whiley(&format!("{lemma}method m():\n  lemma(2)")), &["assume lemma.called(2);"], 0);
    expect(whiley(&format!("{lemma}method m():\n  lemma(1)")), &["assert 1 > 1;"], 1);
}

#[test]
fn arrays_with_the_same_elements_are_equal() {
    let program = |claim: &str| whiley(&format!("method m():\n  int[] a = [0; 2]\n  a[1] = 7\n  assert {claim}"));
    expect(program("a == [0, 7] && a != [7, 0]"), &["Any.equal(a, "], 0);
    expect(program("a == [0, 7, 0]"), &["Any.equal(a, "], 1);
}

#[test]
fn the_invariant_of_a_do_loop_need_not_hold_before_the_first_pass() {
    let input =
        whiley("method m(int n):\n  int i = 0\n  do:\n    i = i + 1\n  while i < n where i > 0\n  assert i > 0");
    expect(input, &["i := i + 1;\n  // #1 invariant on entry, line 5: while i < n where i > 0\n  assert i > 0;"], 0);
}

#[test]
fn division_truncates_and_a_right_shift_keeps_the_sign() {
    let program = |claim: &str| whiley(&format!("method m():\n  assert {claim}"));
    expect(program("-7 / 2 == -3 && (0b1000_0000 >> 1) == 0b1100_0000"), &["Int.quot(-7, 2)", "bvashr"], 0);
    expect(program("-7 / 2 == -4"), &["Int.quot(-7, 2)"], 1);
}

#[test]
fn an_impossible_contract_proves_nothing_else() {
    let input = whiley("function f() -> (int r)\nensures false:\n  return 0\nmethod m(int x):\n  assert x > 0");
    expect(input, &["f.called() ==>"], 2);
}

#[test]
fn a_call_changes_only_the_cells_that_it_reaches() {
    let program = |claim: &str| {
        whiley(&format!(
            "method set(&int p):\n  *p = 0\nmethod m():\n  &int a = new 1\n  &int b = new 2\n  set(a)\n  assert {claim}"
        ))
    };
    expect(program("*b == 2"), &["call set(a);"], 0);
    expect(program("*a == 1"), &["cell.r != p"], 1);
}

#[test]
fn only_the_written_invariants_are_known_in_a_loop() {
    let input = Input::imp("i := 0; while (i < n) i := i + 1 endwhile; assert (i >= 0)");
    expect(input, &["havoc i;"], 1);
}

#[test]
fn a_program_of_integers_needs_no_universal_type() {
    assert!(!Input::imp("assert (x * 0 == 0)").text(Format::Boogie).contains("Any"));
}

#[test]
fn horn_clauses_are_refused() {
    assert!(Input::horn("(assert true)").export(Format::Boogie).unwrap_err().contains("--to horn"));
}
