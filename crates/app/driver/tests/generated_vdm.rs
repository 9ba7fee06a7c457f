//! QuickCheck on random specifications, against what is known of them by construction or by brute force.

use std::sync::Arc;

use fastrand::Rng;
use verif_driver::{Ending, Job, LANGUAGES, Options, Program, Status, Verified, load, on_large_stack, process, run};
use verif_ir::Deadline;

fn specification(text: &str) -> Program {
    let language = LANGUAGES.iter().copied().find(|language| language.extensions().contains(&"vdmsl"));
    Program::new("test.vdmsl", language.expect("VDM"), Some(text.into()))
}

/// The only obligation of this kind, after the strategies that run values. A counterexample is replayed.
fn tested(text: &str, kind: &str) -> Verified {
    let engines = ["finite", "fixed", "search", "random"].map(String::from).into();
    let (program, options) = (specification(text), Options { engines, ..Options::default() });
    let report = process(std::slice::from_ref(&program), Job::Test, &options, &Arc::default()).remove(0);
    let found = Vec::from_iter(report.obligations.iter().filter(|verified| verified.obligation.kind == kind));
    let [only] = found[..] else { panic!("{text}\n{:?}\n{:?}\n{found:?}", report.fault, report.diagnostics) };
    if let Status::Refuted { counterexample, .. } = &only.status
        && let Some(request) = &counterexample.replay
    {
        let ending = on_large_stack(|| {
            let module = load(&program, &request.loading(&options)).1.module;
            run(&module.expect("a replay that can be read"), request, Deadline::NEVER).unwrap().0
        });
        assert!(
            matches!(&ending, Ok(Ending::Failed(failed, _)) if failed.kind == kind),
            "{text}\n{request:?}\n{ending:?}"
        );
    }
    only.clone()
}

/// A condition on `x`, as text and as the set of the integers in [`WINDOW`] that meet it.
struct Condition(String, Vec<i64>);

/// Every constant lies well within it, so each end stands for all that is beyond.
const WINDOW: std::ops::RangeInclusive<i64> = -30..=30;

fn condition(random: &mut Rng, depth: u32) -> Condition {
    let (a, b) = (random.i64(-6..7), random.i64(-6..7));
    let atom = |text: String, test: &dyn Fn(i64) -> bool| Condition(text, WINDOW.filter(|x| test(*x)).collect());
    match random.u8(..if depth == 0 { 7 } else { 16 }) {
        0 => atom(format!("x < {a}"), &|x| x < a),
        1 => atom(format!("{a} <= x"), &|x| a <= x),
        2 => atom(format!("x > {a} / 2"), &|x| 2 * x > a),
        3 => atom(format!("{a} / 2 >= x"), &|x| a >= 2 * x),
        4 => atom(format!("x in set {{{a}, {b}}}"), &|x| x == a || x == b),
        5 => atom(format!("x in set {{{a},...,{b}}}"), &|x| a <= x && x <= b),
        6 => atom(format!("x = {a}"), &|x| x == a),
        7 => {
            let Condition(text, meeting) = condition(random, depth - 1);
            atom(format!("not ({text})"), &|x| !meeting.contains(&x))
        }
        8 => {
            let Condition(text, meeting) = condition(random, depth - 1);
            atom(format!("(let x = x + 1 in {text})"), &|x| meeting.contains(&(x + 1).min(*WINDOW.end())))
        }
        n => {
            let [p, q] = [(); 2].map(|()| condition(random, depth - 1));
            match n {
                9..12 => atom(format!("({} or {})", p.0, q.0), &|x| p.1.contains(&x) || q.1.contains(&x)),
                _ => atom(format!("({} and {})", p.0, q.0), &|x| p.1.contains(&x) && q.1.contains(&x)),
            }
        }
    }
}

#[test]
fn exhaustion_agrees_with_brute_force() {
    let mut proved = 0;
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let ([invariant, pre], zero) = ([(); 2].map(|()| condition(random, 2)), random.i64(-6..7));
        let text = format!(
            "types T = int inv x == {};\nfunctions f: T -> real f(x) == 1 / (x - ({zero})) pre {};",
            invariant.0, pre.0
        );
        let status = tested(&text, "non-zero").status;
        assert_eq!(status.name() == "refuted", invariant.1.contains(&zero) && pre.1.contains(&zero), "{text}");
        proved += usize::from(status.name() == "proved");
    }
    assert!(proved > 40, "{proved}");
}

#[test]
fn a_type_has_a_witness_exactly_when_it_has_a_value() {
    let mut refuted = 0;
    for seed in 0..150 {
        let Condition(invariant, meeting) = condition(&mut Rng::with_seed(seed), 3);
        let verified = tested(&format!("types T = int inv x == {invariant};"), "invariant satisfiability");
        assert_eq!(verified.status.name() == "proved", !meeting.is_empty(), "{invariant}");
        let witness = verified.witness.iter().map(|(_, value)| value.parse::<i64>().expect("an integer"));
        assert!(witness.map(|x| x.clamp(*WINDOW.start(), *WINDOW.end())).all(|x| meeting.contains(&x)), "{invariant}");
        refuted += usize::from(verified.status.name() == "refuted");
    }
    assert!(refuted > 10, "{refuted}");
}

/// Each is rare by chance. They can all hold at once.
const HARD: [&str; 10] = [
    "k in set dom m",
    "k > 1000",
    "len s = 9",
    "i in set inds s and i > 2",
    "r.a = r.b * 3 + 700",
    "r.b = k",
    "card t = 5",
    "t subset dom m",
    "(forall n in set dom m & m(n).a > n + 50)",
    "r in set rng m",
];

#[test]
fn preconditions_that_chance_would_not_meet_are_repaired() {
    for seed in 0..40 {
        let pre = Rng::with_seed(seed).choose_multiple(HARD, 4).join(" and ");
        let text = format!(
            "types R :: a : int b : int;\nfunctions f: map nat to R * nat * seq of char * nat * R * set of nat -> real\n\
             f(m, k, s, i, r, t) == 1 / (k - k) pre {pre};"
        );
        assert_eq!(tested(&text, "non-zero").status.name(), "refuted", "{pre}");
    }
}

#[test]
fn every_choice_is_run_before_a_proof() {
    for zero in 0..8 {
        let text = format!(
            "functions f: bool -> real f(b) == let x in set {{1, 2, 3}} in let y in set {{0, 3}} in 1 / (x + y - {zero});"
        );
        assert_eq!(tested(&text, "non-zero").status.name(), if (1..7).contains(&zero) { "refuted" } else { "proved" });
    }
}
