//! Testing, proof, blame and inference on programs of definitions.

use std::sync::Arc;

use verif_driver::{Job, LANGUAGES, Options, Program, Reason, Report, Status, Verdict, annotate, process};
use verif_ir::{Language, LoadOptions, Loaded, LoopId, Notation, Term, Type, Value};
use verif_source::{Insertion, SourceFile, Sources};

fn program(text: &str) -> Program {
    let language = LANGUAGES.iter().copied().find(|language| language.name() == "whiley").expect("Whiley");
    Program::new("test.whiley", language, Some(text.into()))
}

fn decide(program: &Program, job: Job, options: &Options) -> Report {
    let report = process(std::slice::from_ref(program), job, options, &Arc::default()).remove(0);
    assert_eq!((&report.fault, report.legality()), (&None, Verdict::Correct), "{:?}", report.diagnostics);
    report
}

fn verify(text: &str, options: &Options) -> Report {
    decide(&program(text), Job::Verify, options)
}

fn modular() -> Options {
    Options { infer: false, ..Options::default() }
}

fn only(engines: &[&str]) -> Options {
    Options { engines: engines.iter().map(|&engine| engine.into()).collect(), ..Options::default() }
}

fn without_solver() -> Options {
    Options { z3: Some("no-such-solver".into()), ..Options::default() }
}

/// The status of the only obligation that is not proved.
fn finding(report: &Report) -> &Status {
    let mut others = report.obligations.iter().filter(|verified| !matches!(verified.status, Status::Proved { .. }));
    let (Some(only), None) = (others.next(), others.next()) else { panic!("{:#?}", report.obligations) };
    &only.status
}

fn inputs(report: &Report) -> Vec<String> {
    let Status::Refuted { counterexample, .. } = finding(report) else { panic!("{:?}", finding(report)) };
    counterexample.inputs.iter().map(|(name, value)| format!("{name} = {value}")).collect()
}

fn inferred(report: &Report) -> Vec<String> {
    report.inferred.iter().map(|found| format!("{}: {}", found.kind, found.text)).collect()
}

const WEAK_CONTRACT: &str = "
function incr(int x) -> (int y)
ensures y > x:
    return x + 1

function add2(int x) -> (int y)
ensures y == x + 2:
    return incr(incr(x))
";

const HELPER: &str = "
function get(int[] xs, int i) -> int:
    return xs[i]

function first(int[] xs) -> int:
    if |xs| > 0:
        return get(xs, 0)
    return 0
";

#[test]
fn a_weak_postcondition_is_blamed_with_the_values_that_it_allows() {
    let report = verify(WEAK_CONTRACT, &modular());
    let Status::Unproved(blame) = finding(&report) else { panic!("{:?}", finding(&report)) };
    assert_eq!((blame.definition.as_str(), blame.kind), ("incr", "postcondition"));
    let (argument, result) = blame.allows.strip_prefix("incr(").and_then(|rest| rest.split_once(") = ")).unwrap();
    assert!(result.parse::<i64>().unwrap() > argument.parse::<i64>().unwrap() + 1, "{}", blame.allows);
}

#[test]
fn a_missing_invariant_is_blamed_and_never_refuted() {
    let text =
        "function f(int n) -> (int r)\nensures r >= 0:\n    r = 0\n    while r < n:\n        r = r + 1\n    return r\n";
    assert!(matches!(finding(&verify(text, &modular())), Status::Unproved(blame) if blame.kind == "loop invariant"));
}

#[test]
fn an_assignment_before_a_return_is_not_forgotten_by_the_loop() {
    let text = "
function f(int[] xs) -> (int[] r)
ensures |r| == |xs|:
    for i in 0..|xs|:
        if xs[i] == 0:
            xs[i] = 1
            return xs
    return xs
";
    assert_eq!(verify(text, &modular()).verdict(), Verdict::Correct);
}

#[test]
fn a_weak_postcondition_is_strengthened() {
    let report = verify(WEAK_CONTRACT, &Options::default());
    assert_eq!((report.verdict(), inferred(&report)), (Verdict::Correct, vec!["postcondition: y == x + 1".into()]));
}

#[test]
fn what_is_inferred_passes_without_inference() {
    let bare = program(include_str!("../../../../tests/programs/whiley/inference.whiley"));
    let report = decide(&bare, Job::Infer, &Options::default());
    let annotated = annotate(&bare, &report).expect("annotations");
    assert_eq!(decide(&annotated.program, Job::Verify, &modular()).verdict(), Verdict::Correct);
}

#[test]
fn a_precondition_is_inferred_only_behind_an_entry_point() {
    assert_eq!(inputs(&verify(HELPER, &Options::default())), ["xs = []", "i = 0"]);
    let report = verify(HELPER, &Options { entries: vec!["first".into()], ..Options::default() });
    assert_eq!(report.verdict(), Verdict::Correct);
    assert!(report.inferred.iter().all(|found| (found.kind, found.definition.as_str()) == ("precondition", "get")));
}

#[test]
fn an_entry_point_that_breaks_its_helper_is_refuted() {
    let report =
        verify(&HELPER.replace("> 0", ">= 0"), &Options { entries: vec!["first".into()], ..Options::default() });
    assert_eq!(inputs(&report), ["xs = []"]);
}

#[test]
fn an_inferred_invariant_never_calls_a_definition_that_may_not_end() {
    let text = "
property liar(int x) -> (bool r):
    return !liar(x)

function f(int n) -> (int r)
ensures r == 0 || r == n + 1 || (n < 0 && liar(r)):
    r = 0
    while r < n:
        r = r + 1
    return r
";
    assert_ne!(verify(text, &only(&["smt", "houdini"])).verdict(), Verdict::Correct);
}

#[test]
fn the_solver_and_search_find_an_input_that_chance_would_not() {
    let text = "function f(int[] xs) -> int:\n    assert |xs| != 2 || (xs[0] * 3) != (xs[1] + 123457) || xs[1] < 9999\n    return 0\n";
    assert!(matches!(finding(&verify(text, &only(&["random", "smt"]))), Status::Refuted { by: "smt", .. }));
    assert!(matches!(finding(&verify(text, &only(&["search", "trivial"]))), Status::Refuted { by: "search", .. }));
}

#[test]
fn a_failing_array_is_shrunk() {
    let text = "function f(int[] xs) -> int:\n    assert all { i in 0..|xs| | xs[i] < 5 }\n    return 0\n";
    let report = verify(text, &only(&["random", "smt"]));
    assert_eq!(inputs(&report), ["xs = [5]"]);
}

#[test]
fn shrinking_keeps_a_value_within_its_type() {
    let text = "type big is (int x) where x > 6\nmethod m(&big p):\n    assert *p < 0\n";
    assert_eq!(inputs(&verify(text, &only(&["random"]))), ["p = new 7"]);
}

#[test]
fn tests_pass_one_reference_twice() {
    let text = "method set(&int p, &int q)\nensures *p == 1:\n    *p = 1\n    *q = 2\n";
    assert_eq!(inputs(&decide(&program(text), Job::Test, &without_solver())), ["p = new 0", "q = p"]);
}

#[test]
fn a_finite_domain_is_proved_without_a_solver() {
    let text =
        "function f(bool a, bool|null b) -> (bool r)\nensures r ==> (a || b != null):\n    return a != (b == true)\n";
    let report = verify(text, &without_solver());
    assert!(matches!(report.obligations[0].status, Status::Proved { by: "finite", .. }));
}

/// Whiley, with no way to write anything down.
struct Mute;

impl Language for Mute {
    fn name(&self) -> &'static str {
        "mute"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }

    fn load(&self, file: &Arc<SourceFile>, sources: &mut Sources, options: &LoadOptions) -> Loaded {
        let mut loaded = verif_whiley::Whiley.load(file, sources, options);
        loaded.module.as_mut().expect("a legal program").notation = Box::new(Mute);
        loaded
    }
}

impl Notation for Mute {
    fn term(&self, _: &Term) -> Option<String> {
        None
    }

    fn value(&self, value: &Value) -> String {
        value.to_string()
    }

    fn parse_value(&self, text: &str, _: &Type) -> Result<Value, String> {
        Err(text.into())
    }

    fn add_invariants(&self, _: LoopId, _: &[Term]) -> Option<Insertion> {
        None
    }
}

#[test]
fn a_failure_that_cannot_be_replayed_is_neither_refuted_nor_proved() {
    let mute = Program { language: &Mute, ..program("function f(bool b) -> int:\n    assert b\n    return 0\n") };
    assert_eq!(decide(&mute, Job::Verify, &Options::default()).verdict(), Verdict::Unknown);
}

#[test]
fn a_run_from_the_first_value_of_a_static_proves_nothing() {
    let report = verify("int count = 0\nmethod m():\n    assert count == 0\n", &Options::default());
    assert!(matches!(finding(&report), Status::Unproved(_)));
}

#[test]
fn only_the_chosen_obligations_are_tried() {
    let text = "function f(int x) -> int:\n    assert x != 0\n    assert x != 1\n    return x\n";
    let report = decide(&program(text), Job::Test, &Options { only: vec![2..=2], ..without_solver() });
    assert!(matches!(report.obligations[0].status, Status::Unknown { reason: Reason::NotTried, .. }));
    assert_eq!(report.obligations[1].status.name(), "refuted");
}

#[test]
fn a_precondition_that_nothing_meets_gets_a_warning() {
    let report = verify("function f(int x) -> int\nrequires x > 1 && x < 0:\n    return 1 / x\n", &Options::default());
    assert!(report.diagnostics[0].message.starts_with("no input meets"), "{:?}", report.diagnostics);
}

/// Testing guards proving: with the tests out of the way, no proof covers an obligation that a run breaks.
#[test]
fn nothing_that_tests_refute_is_proved() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/programs/whiley");
    let mut refuted = 0;
    for program in verif_driver::find_programs(&[folder.into()], &Options::default()).unwrap() {
        let tested = process(
            std::slice::from_ref(&program),
            Job::Test,
            &Options { budget: 0.2, ..without_solver() },
            &Arc::default(),
        );
        let is_refuted =
            Vec::from_iter(tested[0].obligations.iter().map(|verified| verified.status.name() == "refuted"));
        if is_refuted.contains(&true) {
            let proved = decide(&program, Job::Verify, &only(&["smt", "houdini"]));
            for (verified, _) in proved.obligations.iter().zip(is_refuted).filter(|(_, is_refuted)| *is_refuted) {
                assert_ne!(verified.status.name(), "proved", "{}: {:?}", program.path.display(), verified.obligation);
                refuted += 1;
            }
        }
    }
    assert!(refuted > 10);
}
