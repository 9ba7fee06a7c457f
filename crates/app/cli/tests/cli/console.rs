//! `verif repl`, with its commands from a pipe.

use crate::Sandbox;
use crate::quickcheck::TALK;

const MODULES: &str = "module A exports all definitions
state S of n : nat init s == s = mk_S(0) end
operations
    next: () ==> nat next() == (n := n + 1; return n);
    share: () ==> real share() == return 1 / (n - 5);
end A
module B exports all definitions
functions
    f: nat -> real f(x) == 1 / x;
    g: nat -> real g(x) == let y in set {1, 2} in 1 / (y - 2);
end B
";

/// What it prints on standard output, and then on standard error.
fn converse(text: &str, commands: &str) -> String {
    let sandbox = Sandbox::with("a.vdmsl", text);
    sandbox.write("commands", commands);
    let commands = std::fs::File::open(sandbox.path("commands")).unwrap();
    let output = sandbox.command("repl a.vdmsl").stdin(commands).output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[track_caller]
fn assert_says(output: &str, parts: &[&str]) {
    let mut rest = output;
    for part in parts {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("`{part}` is missing or out of order in:\n{output}")).1;
    }
}

fn numbers(output: &str) -> Vec<&str> {
    output.lines().filter_map(|line| line.strip_prefix("PO #")?.split(',').next()).collect()
}

#[test]
fn the_dialogue_of_the_talk_works() {
    let output = converse(TALK, "qc\nqr 2\npog failed\nprint forall s : set of bool & s <> {} => card s <> 0\n");
    assert_says(&output, &["PO #1, proved by direct", "PO #2, refuted by finite (unsatisfiable)", "by witness q = 11"]);
    assert_says(&output, &["proved by trivial", "Counterexample: r = ", "h: subtype obligation"]);
    assert_says(&output, &["=> print exists t", "= false", "Proof Obligation 2: (refuted)", "2 obligations\n= true"]);
}

#[test]
fn obligations_are_chosen_as_in_vdmj() {
    let all = converse(MODULES, "qc .*");
    let (all, of_b) = (numbers(&all), converse(MODULES, "default B\nqc"));
    assert_eq!([numbers(&converse(MODULES, "qc")), numbers(&of_b)].concat(), all);
    assert_eq!(numbers(&converse(MODULES, "qc B`.*")), numbers(&of_b));
    assert_eq!(numbers(&converse(MODULES, "qc 1 - 2 4")), ["1", "2", "4"]);
    assert_eq!(numbers(&converse(MODULES, "qc -s fixed -fixed:size 5 -i failed f")).len(), 1);
}

#[test]
fn every_counterexample_can_be_run() {
    let refuted = converse(MODULES, "qc -i refuted -n .*");
    let output =
        converse(MODULES, &numbers(&refuted).iter().map(|number| format!("qr {number}\n")).collect::<String>());
    assert_says(
        &output,
        &["next()", "share()", "failed: non-zero", "f(0)", "failed: non-zero", "choices 1", "failed: non-zero"],
    );
}

#[test]
fn state_lasts_until_init() {
    let output = converse(MODULES, "print next()\np next()\nstate\ndefault B\np f(1)\np A`next()\ninit\np A`next()\n");
    assert_says(&output, &["= 1\n= 2\n", "n = 2\n", "= 1\n= 3\n", "= 1\n"]);
}

#[test]
fn a_wrong_command_does_not_end_the_console() {
    let output =
        converse(MODULES, "nonsense\nqr 99\nqc (\nqc -s none\ndefault C\nprint 1 +\nreload\nhelp\np 2\nquit\np 3\n");
    assert_says(&output, &["Read a.vdmsl", "qr N", "= 2\n", "there is no command", "no obligation 99", "no pattern"]);
    assert_says(&output, &["the strategies are", "no such module"]);
}
