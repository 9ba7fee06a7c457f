//! What programs do when they are run.

use crate::{Input, run};

#[test]
fn division_truncates() {
    assert_eq!(run("", "(-7 / 2, -7 % 2, 7 / -2, 7 % -2, 2 ** 10)"), "(-3, -1, -3, 1, 1024)");
}

#[test]
fn a_right_shift_keeps_the_sign() {
    assert_eq!(run("", "(0b1000_0000 >> 1, 0b1000_0001 << 1, ~0b1111)"), "(0b11000000, 0b00000010, 0b11110000)");
}

#[test]
fn strings_are_arrays_of_utf8_bytes() {
    assert_eq!(run("", r#"(|"é"|, "a\n", 'é')"#), "(2, [97, 10], 233)");
}

#[test]
fn each_partial_operation_is_checked() {
    assert_eq!(run("", "[1][1]"), "failed index: 0 <= 1 && 1 < |[1]|");
    assert_eq!(run("", "1 % 0"), "failed divisor: 0 != 0");
    assert_eq!(run("", "[0; -1]"), "failed length: -1 >= 0");
    assert_eq!(run("", "2 ** -1"), "failed exponent: -1 >= 0");
    assert_eq!(run("", "all { i in 1..0 | true }"), "failed range: 1 <= 0");
    assert_eq!(run("", "(1 / 0) is int"), "failed divisor: 0 != 0");
    assert_eq!(run("", "false && 1 / 0 == 0"), "false");
}

#[test]
fn an_assumption_is_trusted_by_proofs_and_checked_by_runs() {
    let text = "method m(int x):\n  assume x > 0";
    assert_eq!((Input::new(text).obligations().len(), Input::new(text).module().assumptions.len()), (0, 1));
    assert_eq!(run(text, "m(0)"), "failed assumption: x > 0");
}

#[test]
fn effects_happen_from_left_to_right_and_only_as_needed() {
    let text = "method next(&int p) -> int:\n  *p = *p + 1\n  return *p";
    assert_eq!(run(text, "&int p = new 0; [*p, next(p), *p, next(p)]"), "[0, 1, 1, 2]");
    assert_eq!(
        run(text, "&int p = new 0; (true || next(p) > 0, false ==> next(p) > 0, true && next(p) > 0, *p)"),
        "(true, true, true, 1)"
    );
}

#[test]
fn an_assignment_is_simultaneous_and_its_constraint_is_checked_afterwards() {
    let text = "type Span is {int low, int high} where low < high";
    assert_eq!(run(text, "int a = 1; int b = 2; a, b = b, a; (a, b)"), "(2, 1)");
    assert_eq!(run(text, "&Span p = new {low: 0, high: 1}; p->low, p->high = 5, 6; *p"), "{high: 6, low: 5}");
    assert_eq!(run(text, "Span[] s = [{low: 0, high: 1}]; s[0].low = 5; s"), "failed type constraint: s is Span[]");
}

#[test]
fn the_hidden_fields_of_an_open_record_count() {
    assert_eq!(
        run("", "{int x, ...} r = {x: 1, y: 2}; r.x = 3; (r, r == {x: 3}, r is {int x, int y})"),
        "({x: 3, y: 2}, false, true)"
    );
}

#[test]
fn a_type_test_evaluates_constraints_at_every_depth() {
    let text = "type nat is (int n) where n >= 0\ntype Nats is null|{nat head, Nats tail}\ntype Ints is null|{int head, Ints tail}
function all_natural(Ints list) -> bool:\n  return list is Nats";
    assert_eq!(run(text, "all_natural({head: 1, tail: {head: 2, tail: null}})"), "true");
    assert_eq!(run(text, "all_natural({head: 1, tail: {head: -2, tail: null}})"), "false");
}

#[test]
fn a_constraint_that_reads_the_heap_is_checked_again_at_each_call() {
    let text = "type Positive is (&int p) where *p > 0\nmethod use(Positive p):\n  skip";
    assert_eq!(
        run(text, "&int q = new 1; Positive p = (Positive) q; *q = 0; use(p)"),
        "failed type constraint: p is Positive"
    );
}

#[test]
fn a_constant_may_be_named_by_its_own_type() {
    let text = |last: u8| {
        format!("type Side is (int s) where LEFT <= s && s <= 1\nfinal Side LEFT = 0\nfinal Side RIGHT = {last}")
    };
    assert_eq!(run(&text(1), "RIGHT"), "1");
    assert_eq!(run(&text(2), "RIGHT"), "failed type constraint: 2 is Side");
}

#[test]
fn a_switch_does_not_fall_through_and_break_leaves_the_loop() {
    let text = "function f() -> int:
  int total = 0
  for i in 0..9:
    switch i:
      case 0:
      case 1, 2:
        total = total + 10
      case 3:
        continue
      default:
        break
    total = total + 1
  return total";
    assert_eq!(run(text, "f()"), "23");
}

#[test]
fn the_bounds_of_a_for_loop_are_evaluated_once() {
    assert_eq!(run("function f(int n) -> int:\n  for i in 0..n:\n    n = n + 1\n  return n", "f(3)"), "6");
}

#[test]
fn a_do_loop_need_not_meet_its_invariant_before_the_first_pass() {
    let text = "function f(int i) -> int:\n  do:\n    i = i + 1\n  while i < 3 where i > 0\n  return i";
    assert_eq!(run(text, "f(0)"), "3");
    assert_eq!(run(text, "f(-1)"), "failed invariant on entry: i > 0");
}

#[test]
fn old_and_parameters_mean_their_values_at_entry() {
    let text = "int calls = 0\nvariant grew(&int p, int by)\nwhere *p == old(*p) + by
method add(&int p, int n)\nensures grew(p, n) && calls == old(calls) + 1:\n  *p, calls = *p + n, calls + 1\n  n = 0";
    assert_eq!(run(text, "&int p = new 1; add(p, 2); add(p, 3); (*p, calls)"), "(6, 2)");
}

#[test]
fn a_lambda_captures_values() {
    assert_eq!(run("", "int n = 1; function(int)->(int) f = &(int x -> x + n); n = 5; f(1)"), "2");
}

#[test]
fn a_property_checks_even_the_variables_that_it_does_not_use() {
    let text = "property p(int[] a) -> bool:\n  int first = a[0]\n  return true";
    assert_eq!(run(text, "p([])"), "failed index: 0 <= 0 && 0 < |a|");
}

#[test]
fn native_and_unsafe_code_is_listed_as_an_assumption() {
    let input = Input::new("native function f() -> (int r)\nensures r > 0\nunsafe method m():\n  assert false");
    let messages: Vec<&str> = input.module().assumptions.iter().map(|assumption| assumption.message.as_str()).collect();
    assert_eq!(
        messages,
        ["the function `f` keeps its contract: it is native", "the method `m` keeps its contract: it is unsafe"]
    );
    assert_eq!(input.obligations(), [""; 0]);
}

#[test]
fn a_write_through_a_narrowed_variable_keeps_its_declared_constraint() {
    let text = "type Box is {null|int[] items} where items is null || items != [0]
function clear(Box b) -> Box:\n  if b.items is int[]:\n    b.items[0] = 0\n  return b";
    assert_eq!(run(text, "clear({items: [1]})"), "failed type constraint: b is Box");
}
