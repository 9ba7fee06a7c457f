use serde_json::json;

use crate::{DIVISION, Sandbox, TRIANGLE};

#[test]
fn the_terse_report_gives_the_smallest_inputs_the_line_and_the_values_there() {
    let output = Sandbox::with("a.imp", DIVISION).verif("-v a.imp");
    let expected = "incorrect\nx = 1\ny = 1\nline 10: assertion fails: r < y\n  x = 1\n  y = 1\n  q = 0\n  r = 1\n";
    assert_eq!((output.code, output.out.as_str()), (1, expected));
}

#[test]
fn the_short_flags_combine_with_the_verdict_first() {
    let sandbox = Sandbox::with("a b.IMP", "x := 0; while (x < n) x := x + 1 endwhile; assert (x >= 0);");
    let output = sandbox.verif("-c -h -v 'a b.IMP'");
    let (verdict, clauses) = output.out.split_once('\n').unwrap();
    assert_eq!((output.code, verdict), (0, "correct"));
    assert_eq!(sandbox.z3(clauses), "sat\n");
    assert!(output.out.ends_with("a b.png\n"));
    assert!(sandbox.read("a b.png").starts_with(b"\x89PNG"));
}

#[test]
fn h_alone_is_help() {
    let output = Sandbox::with("a.imp", "skip").verif("-h");
    assert!(output.code == 0 && output.out.contains("Usage: verif"));
}

#[test]
fn an_export_never_replaces_its_source() {
    let sandbox = Sandbox::with("a.imp", TRIANGLE);
    assert_eq!(sandbox.verif("export --to dot a.imp -o ./a.imp").code, 2);
    assert_eq!(sandbox.read("a.imp"), TRIANGLE.as_bytes());
}

#[test]
fn a_proof_names_the_open_obligations_before_it_and_the_assumptions() {
    let report =
        Sandbox::with("a.imp", "assume (x < 9);\nassert (x > 5);\nassert (x > 3)").verif("--format json a.imp").json();
    assert_eq!(report["obligations"][0]["counterexample"]["inputs"], json!({"x": "0"}));
    assert_eq!(report["obligations"][1]["rests_on"], json!([1]));
    assert_eq!(report["assumptions"][0]["message"], "assume (x < 9)");
}

#[test]
fn values_that_depend_on_each_other_shrink_together() {
    let report = Sandbox::with("a.imp", "assume (x == y + 5 and y > 1000 and z == 3 * x); assert (z < 0)")
        .verif("--format json a.imp")
        .json();
    let y: i64 = report["obligations"][0]["counterexample"]["inputs"]["y"].as_str().unwrap().parse().unwrap();
    assert!((1001..=2000).contains(&y), "{y}");
}

#[test]
fn a_weak_invariant_is_blamed_with_the_values_that_it_allows() {
    let program = "i := 0;\nwhile (i < 1) invariant (i <= 2) i := i + 1 endwhile;\nassert (i == 1)";
    let report = Sandbox::with("a.imp", program).verif("--no-infer --format json a.imp").json();
    let blame = &report["obligations"][2]["blame"];
    assert_eq!((&blame["line"], &blame["allows"]), (&json!(2), &json!("i = 2")));
}

#[test]
fn a_folder_gives_one_report_whatever_the_jobs() {
    let sandbox = Sandbox::with("a.imp", TRIANGLE);
    sandbox.write("b.imp", DIVISION);
    sandbox.write("notes.txt", "not a program");
    let (one, two) = (sandbox.verif("--jobs 1 ."), sandbox.verif("--jobs 2 ."));
    assert!(one.out.ends_with("incorrect: 2 proved, 1 refuted (2 files)\n"), "{}", one.out);
    assert_eq!((one.code, one.out), (1, two.out));
}

#[test]
fn run_takes_inputs_choices_and_an_expression() {
    let sandbox = Sandbox::with("a.imp", "s := x; havoc c; while (c != 0) s := s + c; havoc c endwhile");
    assert_eq!(sandbox.verif("run a.imp --set x=-1 --choices -2,5*3").out, "x = -1\ns = 12\nc = 0\n");
    assert_eq!(sandbox.verif("run a.imp --set x=4 -e 's * s > 15'").out, "true\n");
    assert_eq!(sandbox.verif("run --language imp -e '-7 / 2'").out, "-4\n");
    assert_eq!(sandbox.verif("run a.imp -e '1 / s'").code, 1);
    assert!(sandbox.verif("run a.imp --set y=1").err.contains("`y` is not an input: the inputs are x"));
}

#[test]
fn what_is_not_decided_in_time_is_unknown() {
    let program = "assume (x > 0); while (x != 1) if (x % 2 == 0) x := x / 2 else x := 3 * x + 1 endif; assert (x != x0) endwhile";
    let program = format!("x0 := x; assume (x > 4); {program}");
    let output = Sandbox::with("a.imp", program).verif("--timeout 0.3 --format json a.imp");
    assert_eq!((output.code, &output.json()["verdict"]), (3, &json!("unknown")));
}

#[test]
fn the_model_of_safe_clauses_satisfies_them_for_plain_z3() {
    let clauses = include_str!("../../../../../examples/horn/mccarthy.smt2");
    let sandbox = Sandbox::with("a.smt2", clauses);
    let report = sandbox.verif("--format json a.smt2").json();
    let model = report["inferred"][0]["text"].as_str().unwrap();
    for clause in clauses.lines().filter_map(|line| line.strip_prefix("(assert ")) {
        assert_eq!(sandbox.z3(&format!("{model} (assert (not {clause}) (check-sat)")), "unsat\n");
    }
}

#[test]
fn completions_know_the_commands() {
    assert!(Sandbox::with("a.imp", "skip").verif("completions bash").out.contains("--no-infer"));
}
