use crate::Sandbox;

#[test]
fn a_file_that_is_no_program_gets_one_line() {
    let sandbox = Sandbox::with("empty.imp", " \n");
    sandbox.write("binary.imp", b"\x7fELF\0\0\x01");
    sandbox.write("a.txt", "skip;");
    for (name, cause) in [
        ("empty.imp", "is empty"),
        ("binary.imp", "binary"),
        ("a.txt", "unknown extension"),
        ("gone.imp", "cannot read"),
    ] {
        for command in ["", "-v", "-h", "check", "run"] {
            let output = sandbox.verif(&format!("{command} {name}"));
            assert_eq!((output.code, output.out.as_str(), output.err.lines().count()), (2, "", 1), "{command} {name}");
            assert!(output.err.contains(cause) && output.err.contains(name), "{}", output.err);
        }
        assert_eq!(sandbox.verif(&format!("--format json {name}")).json()["verdict"], "invalid");
    }
}

#[test]
fn an_unclosed_block_shows_where_it_began_and_which_one_the_indentation_blames() {
    let output = Sandbox::with("a.imp", "if (x > 0)\n  if (y > 0)\n    x := 1\nendif;\nskip").verif("a.imp");
    for part in ["expected `endif` to close the `if` on line 1", "the block begins here", "2 |   if (y > 0)"] {
        assert!(output.err.contains(part), "{}", output.err);
    }
}

#[test]
fn an_undecodable_byte_outside_a_comment_names_the_flag() {
    let sandbox = Sandbox::with("a.imp", b"assert (caf\xE9 > 0)");
    assert!(sandbox.verif("a.imp").err.contains("--encoding"));
    let report = sandbox.verif("--encoding latin1 --format json a.imp").json();
    let replay: Vec<&str> = report["obligations"][0]["counterexample"]["replay"]
        .as_array()
        .unwrap()
        .iter()
        .map(|a| a.as_str().unwrap())
        .collect();
    assert_eq!(sandbox.verif(&replay.join(" ")).code, 1);
}

#[test]
fn input_past_a_limit_is_refused_and_input_within_it_is_verified() {
    type Shape = fn(usize) -> String;
    let shapes: [(&str, usize, Shape); 7] = [
        ("a.imp", 1_990, |n| format!("assert ({}x == x{})", "(".repeat(n), ")".repeat(n))),
        ("a.imp", 1_990, |n| format!("assert ({} x == x)", "not ".repeat(n))),
        ("a.imp", 1_990, |n| format!("assert (x{} == x)", " * 1".repeat(n))),
        ("a.imp", 1_990, |n| format!("{}assert (x > 0){}", "if (x > 0) ".repeat(n), " endif".repeat(n))),
        ("a.imp", 10_000, |n| format!("assert ({} > 0)", "9".repeat(n))),
        ("a.smt2", 19_990, |n| format!("(assert {}true{})", "(not ".repeat(n), ")".repeat(n))),
        ("a.smt2", 19_990, |n| format!("(assert {}true{})", "(let ((a true)) ".repeat(n), ")".repeat(n))),
    ];
    for (name, most, shape) in shapes {
        assert_eq!(Sandbox::with(name, shape(most)).verif(name).code, 0, "{}", shape(2));
        let output = Sandbox::with(name, shape(100 * most)).verif(&format!("--format json {name}"));
        assert_eq!(output.code, 2, "{}", shape(2));
        assert!(output.json()["diagnostics"][0]["message"].as_str().unwrap().contains("verif's limit"));
    }
}

#[test]
fn a_long_chain_of_assignments_does_not_overflow_the_stack() {
    let program =
        format!("y := 0; {} assert (y >= 0 or y < 0)", "if (y < x) y := y * x endif; y := y + x;".repeat(5_000));
    assert_eq!(Sandbox::with("a.imp", program).verif("-h a.imp").code, 0);
}

#[test]
fn a_number_that_grows_without_end_stops_the_run() {
    let output = Sandbox::with("a.imp", "x := 2; while (true) x := x * x endwhile").verif("run a.imp");
    assert!(output.code == 3 && output.out.contains("too large"), "{}", output.out);
}
