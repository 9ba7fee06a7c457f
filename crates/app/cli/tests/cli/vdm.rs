//! Running VDM, and writing what is inferred into its files.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::Sandbox;

fn run(sandbox: &Sandbox, place: &str, expression: &str) -> String {
    let output = sandbox.verif(&format!("run {place} -e {}", shlex::try_quote(expression).unwrap()));
    assert_eq!(output.code, 0, "{expression}: {}{}", output.out, output.err);
    output.out.trim_end().to_string()
}

fn assert_values(name: &str, text: &str, rows: &[(&str, &str)]) {
    let sandbox = Sandbox::with(name, text);
    for (expression, value) in rows {
        assert_eq!(run(&sandbox, name, expression), *value, "{expression}");
    }
}

#[test]
fn expressions_have_their_values() {
    let text = "types R :: a : nat  b : char; Down = nat ord x < y == x > y;
        functions next : nat -> nat next(n) == n + 1;
        down : set of Down -> seq of Down down(s) == [x | x in set s];";
    assert_values(
        "a.vdmsl",
        text,
        &[
            ("[1 / 3, 1 / 8, -5 / 2, 2 ** 64, 8 ** (1 / 3)]", "[1/3, 0.125, -2.5, 18446744073709551616, 2]"),
            ("mu(mk_R(1, 'x'), a |-> 2)", "mk_R(2, 'x')"),
            ("let a ^ b = [1, 2, 3] in mk_(a, b)", "mk_([1, 2], [3])"),
            ("let {1 |-> a} munion - = {1 |-> 2, 3 |-> 4} in a", "2"),
            ("[x | mk_(x, -) in set {mk_(2, 0), mk_(1, 5), mk_(1, 6)}]", "[1, 2]"),
            ("down({1, 2, 3})", "[3, 2, 1]"),
            ("mk_((next ** 3)(1), (next comp next)(0))", "mk_(4, 2)"),
            ("{1 |-> 2, 2 |-> 1} ** 2", "{1 |-> 1, 2 |-> 2}"),
            ("card {m | m : map bool to bool}", "9"),
            ("(dcl n : nat := 0; for 1 in [1, 2, 1] do n := n + 1; return n)", "2"),
            ("\"a\\n\" ^ ['\"']", "\"a\\n\\\"\""),
        ],
    );
}

#[test]
fn static_variables_are_initialised_before_what_reads_them() {
    let text = "class A instance variables public static x : nat := B`y + 1; end A
        class B instance variables public static y : nat := 4; end B";
    assert_values("a.vdmpp", text, &[("A`x", "5")]);
}

#[test]
fn threads_wait_for_their_permissions() {
    let text = "class Box
        instance variables items : seq of nat := [];
        operations
          public put : nat ==> () put(n) == items := items ^ [n];
          public all_of : () ==> seq of nat all_of() == return items;
        sync per all_of => #fin(put) = 2;
        end Box
        class Worker
        instance variables box : Box;
        operations public Worker : Box ==> Worker Worker(b) == box := b;
        thread box.put(threadid)
        end Worker";
    let script = "let b = new Box() in (start(new Worker(b)); start(new Worker(b)); return b.all_of())";
    assert_values("a.vdmpp", text, &[(script, "[2, 3]")]);
}

#[test]
fn periodic_threads_take_turns_by_time() {
    let class = |name: &str, period: u32| {
        format!(
            "class {name} operations tick : () ==> () tick() == Log`seen := Log`seen ^ [time];
            thread periodic({period}, 0, 0, {period})(tick) end {name}\n"
        )
    };
    let log = "class Log instance variables public static seen : seq of nat := [];
        operations public first : () ==> seq of nat first() == return seen(1, ..., 4);
        sync per first => len seen >= 4; end Log\n";
    let script = "(start(new Fast()); start(new Slow()); return new Log().first())";
    assert_values("a.vdmrt", &(class("Fast", 20) + &class("Slow", 30) + log), &[(script, "[20, 30, 40, 60]")]);
}

const WRITER: &str = "class A operations
    public save : nat ==> nat
    save(n) == (IO`printf(\"%s%3s\\n\", [\"n\", n]); def - = IO`fwriteval[seq of nat](\"out\", [n], <start>) in return n - 1);
    end A";

#[test]
fn only_a_run_prints_and_touches_files() {
    let sandbox = Sandbox::with("a.vdmpp", WRITER);
    assert!(!sandbox.verif("a.vdmpp --budget 0.1").out.contains("n  0"));
    assert!(!sandbox.path("out").exists());
    assert_eq!(run(&sandbox, "a.vdmpp", "new A().save(7)"), "n  7\n6");
    assert_eq!(run(&sandbox, "a.vdmpp", "IO`freadval[seq of nat](\"out\")"), "mk_(true, [7])");
    assert_eq!(run(&sandbox, "a.vdmpp", "IO`freadval[bool](\"out\")"), "mk_(false, nil)");
}

#[test]
fn an_irrational_is_approximated_only_in_a_run() {
    let text = "module M imports from MATH all exports all definitions
        functions f : () -> bool f() == MATH`sqrt(2) * MATH`sqrt(2) = 2 post RESULT; end M";
    let sandbox = Sandbox::with("m.vdmsl", text);
    assert_eq!(sandbox.verif("qc m.vdmsl").code, 3);
    assert_eq!(run(&sandbox, "m.vdmsl", "mk_(MATH`sqrt(2), MATH`sqrt(2.25))"), "mk_(1.4142135623730951, 1.5)");
}

#[test]
fn an_invariant_is_written_into_the_file_of_its_loop() {
    let first = "module A exports all definitions values one = 1; end A\n";
    let sandbox = Sandbox::with("a.vdmsl", first);
    let second = "module B exports all definitions operations\r\n\top : nat ==> nat\r\n\top(n) == (dcl i : nat := 0;\r\n\
        \t\twhile i < n do i := i + 1;\r\n\t\treturn i) post RESULT = n;\r\nend B";
    sandbox.write("b.vdmsl", second);
    assert_eq!(sandbox.verif("infer --write a.vdmsl b.vdmsl").code, 0);
    assert_eq!(sandbox.read("a.vdmsl"), first.as_bytes());
    let written = second.replace("while", "-- @LoopInvariant(i <= n)\r\n\t\twhile");
    assert_eq!(String::from_utf8(sandbox.read("b.vdmsl")).unwrap(), written);
}

/// Literals in the one form in which verif writes them.
fn literal() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        any::<i64>().prop_map(|n| n.to_string()),
        (-99..99, 1..9).prop_map(|(whole, tenth)| format!("{whole}.{tenth}")),
        "\"[a-zé |)]{1,4}\"",
        prop::sample::select(&["nil", "true", "<Q>", "'\\''", "2/3", "{}", "{|->}"][..]).prop_map(String::from),
    ];
    leaf.prop_recursive(3, 12, 2, |part| {
        let forms = &["[1st, 2nd]", "{1st}", "{1st |-> 2nd}", "mk_(1st, 2nd)", "mk_R(1st, 2nd)", "mk_token(1st)"][..];
        let filled = |(form, a, b): (&str, String, String)| form.replace("1st", &a).replace("2nd", &b);
        (prop::sample::select(forms), part.clone(), part)
            .prop_map(filled)
            .prop_filter("no string", |text| !text.contains("['"))
    })
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_literal_is_written_and_read_as_it_stands(text in literal()) {
        let sandbox = Sandbox::with("a.vdmpp", "class A types public R :: z : ? a : ?; end A");
        let both = format!("let v : ? = {text} in mk_(v, VDMUtil`seq_of_char2val[?](VDMUtil`val2seq_of_char[?](v)))");
        prop_assert_eq!(run(&sandbox, "a.vdmpp", &both), format!("mk_({text}, mk_(true, {text}))"));
    }
}
