//! `verif qc`: the strategies, and the ways to give them values.

use serde_json::Value;

use crate::Sandbox;

pub const TALK: &str = "types
    T = set of bool
    inv t == card t = 3;

    Q = nat
    inv q == q > 10 and q < 100;

functions
    f: seq of nat -> nat
    f(s) == if s = [] then 0 else hd s;

    h: real -> nat
    h(r) == r
    pre r > 0;
";

/// It fails only where `n` is 65535, which no constant in it gives away.
const HIDDEN: &str = "functions f: nat * seq of char -> real f(n, s) == 1 / (n ** 2 - 4294836225);";

/// The first obligation of a kind. There is no solver.
fn tested(sandbox: &Sandbox, arguments: &str, kind: &str) -> Value {
    let report = sandbox.verif(&format!("qc --format json --z3 none {arguments}")).json();
    let mut obligations = report["obligations"].as_array().unwrap().iter();
    obligations.find(|obligation| obligation["kind"] == kind).unwrap_or_else(|| panic!("{report}")).clone()
}

fn inputs(text: &str, arguments: &str, kind: &str) -> String {
    let obligation = tested(&Sandbox::with("a.vdmsl", text), &format!("a.vdmsl {arguments}"), kind);
    let inputs = obligation["counterexample"]["inputs"].as_object().unwrap_or_else(|| panic!("{obligation}"));
    Vec::from_iter(inputs.iter().map(|(name, value)| format!("{name} = {}", value.as_str().unwrap()))).join(", ")
}

#[test]
fn each_strategy_decides_its_own_alone() {
    let sandbox = Sandbox::with("a.vdmsl", TALK);
    for (strategy, kind, status) in [
        ("trivial", "non-empty sequence", "proved"),
        ("direct", "total function", "proved"),
        ("finite", "invariant satisfiability", "refuted"),
        ("fixed", "subtype", "refuted"),
        ("search", "subtype", "refuted"),
        ("random", "subtype", "refuted"),
    ] {
        let obligation = tested(&sandbox, &format!("a.vdmsl --strategy {strategy}"), kind);
        assert_eq!([&obligation["status"], &obligation["by"]], [status, strategy]);
    }
    assert_eq!(tested(&sandbox, "a.vdmsl --strategy random", "non-empty sequence")["status"], "unknown");
}

#[test]
fn a_size_bounds_a_strategy() {
    let sandbox = Sandbox::with("a.vdmsl", "functions f: nat -> real f(n) == 1 / (n * n - 2) pre n < 50;");
    assert_eq!(tested(&sandbox, "a.vdmsl --strategy finite --size finite=50", "non-zero")["status"], "proved");
    assert_eq!(tested(&sandbox, "a.vdmsl --strategy finite --size finite=49", "non-zero")["status"], "unknown");
    assert_eq!(tested(&sandbox, "a.vdmsl --strategy fixed --size fixed=2", "non-zero")["tests_passed"], 2);
    assert_eq!(sandbox.verif("qc a.vdmsl --size trivial=2").code, 2);
}

#[test]
fn a_witness_is_reported() {
    let sandbox = Sandbox::with("a.vdmsl", "types Q = nat inv q == q > 10 and q < 100;");
    assert_eq!(tested(&sandbox, "a.vdmsl", "invariant satisfiability")["witness"]["q"], "11");
}

#[test]
fn tests_of_a_type_variable_prove_nothing() {
    let text = "functions f[@T]: @T * @T -> real f(a, b) == 1 / (card {a, b} - 3);";
    assert_eq!(tested(&Sandbox::with("a.vdmsl", text), "a.vdmsl --strategy finite", "non-zero")["status"], "unknown");
}

#[test]
fn sets_maps_and_records_are_shrunk() {
    let text = "types R :: a : nat s : set of nat;
        functions f: map nat to R -> real f(m) == if exists r in set rng m & card r.s > 1 then 1 / card (dom m \\ dom m) else 1;";
    assert_eq!(inputs(text, "--strategy random", "non-zero"), "m = {0 |-> mk_R(0, {0, 1})}");
}

#[test]
fn the_specifications_own_values_are_tried() {
    let text = "types R :: a : nat b : nat; values v : set of R = {mk_R(7 ** 5, 11 ** 4)};
        functions f: R -> real f(r) == 1 / (r.a ** 2 + r.b ** 2 - 496834130);";
    assert_eq!(inputs(text, "", "non-zero"), "r = mk_R(16807, 14641)");
}

#[test]
fn a_replay_sets_the_state() {
    let text = "state S of n : nat init s == s = mk_S(0) end operations op: () ==> real op() == return 1 / (n - 5);";
    let sandbox = Sandbox::with("a.vdmsl", text);
    let obligation = tested(&sandbox, "a.vdmsl", "non-zero");
    let replay = obligation["counterexample"]["replay"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    let output = sandbox.verif(&shlex::try_join(replay).unwrap());
    assert!(output.code == 1 && output.out.contains("non-zero"), "{}{}", output.out, output.err);
    assert_eq!(sandbox.verif("run a.vdmsl -e op() --set n=6").out, "1\n");
}

#[test]
fn calls_that_reach_a_state_are_preferred_to_setting_it() {
    let text = "state S of n : nat init s == s = mk_S(0) end operations
        up: nat ==> () up(by_) == n := n + 2 pre by_ = n mod 3;
        op: () ==> real op() == return 1 / (n - LIMIT);";
    let counterexample = |limit: &str| {
        tested(&Sandbox::with("a.vdmsl", text.replace("LIMIT", limit)), "a.vdmsl", "non-zero")["counterexample"].clone()
    };
    let reached = counterexample("8");
    assert!(
        reached["reached"].is_null() && reached["replay"][3].as_str().unwrap().matches("up(").count() == 4,
        "{reached}"
    );
    assert_eq!(counterexample("7")["reached"], false);
}

#[test]
fn objects_may_refer_to_each_other() {
    let text = "class A instance variables public next : A; public n : nat;
        operations public op: () ==> real op() == return if next <> self and next.next = self then 1 / n else 0; end A";
    assert_eq!(tested(&Sandbox::with("a.vdmpp", text), "a.vdmpp", "non-zero")["status"], "refuted");
}

#[test]
fn values_can_come_from_a_file() {
    let sandbox = Sandbox::with("a.vdmsl", HIDDEN);
    assert_eq!(tested(&sandbox, "a.vdmsl", "non-zero")["status"], "unknown");
    sandbox.write("values", "# Not a nat:\nn = -1\nf.n = 65535\ns = \"x\"\n");
    assert_eq!(tested(&sandbox, "a.vdmsl --values values", "non-zero")["counterexample"]["inputs"]["n"], "65535");
    for wrong in ["n = [", "m = 1", "n"] {
        sandbox.write("values", format!("\n{wrong}"));
        let output = sandbox.verif("qc a.vdmsl --values values");
        assert!(output.code == 2 && output.err.contains("values:2: "), "{}", output.err);
    }
}

#[test]
fn another_program_can_be_a_strategy() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../examples/strategies/powers.py");
    let sandbox = Sandbox::with("a.vdmsl", HIDDEN);
    sandbox.write("powers.py", std::fs::read(example).unwrap());
    sandbox.write(
        "a.whiley",
        "type R is {int[] xs}\nmethod m(R r):\n    assert |r.xs| == 0 || r.xs[0] * r.xs[0] != 4294836225\n",
    );
    assert_eq!(tested(&sandbox, "a.vdmsl --strategy-command 'python3 powers.py'", "non-zero")["by"], "command");
    assert_eq!(tested(&sandbox, "a.whiley --strategy-command 'python3 powers.py'", "assertion")["by"], "command");
}

#[cfg(unix)]
#[test]
fn a_strategy_that_misbehaves_costs_only_its_own_values() {
    let sandbox = Sandbox::with("a.vdmsl", "functions f: nat -> real f(n) == 1 / n;");
    for (command, complaint) in
        [("true", "ended"), ("cat", "no `values`"), ("yes", "not JSON"), ("sleep 60", "in time")]
    {
        let output = sandbox.verif(&format!("qc a.vdmsl --timeout 3 --strategy-command '{command}'"));
        assert!(output.code == 1 && output.err.contains(complaint), "{command}: {}", output.err);
    }
    assert_eq!(sandbox.verif("qc a.vdmsl --strategy-command ./absent").code, 2);
}

#[test]
fn an_export_that_cannot_be_made_is_refused() {
    let sandbox = Sandbox::with("a.vdmsl", TALK);
    for (format, code) in [("boogie", 2), ("horn", 2), ("smtlib", 2), ("ir", 0), ("dot", 0), ("svg", 0)] {
        let output = sandbox.verif(&format!("export --to {format} a.vdmsl"));
        assert_eq!(output.code, code, "{format}: {}", output.err);
    }
}
