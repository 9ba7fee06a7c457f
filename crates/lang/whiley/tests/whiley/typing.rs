//! Flow typing, templates and overloading.

use crate::{Input, assert_error, assert_legal, run};

const NAT: &str = "type nat is (int n) where n >= 0\n";

#[test]
fn a_variable_needs_a_cast_to_gain_a_constraint_and_a_computed_value_does_not() {
    assert_error(&format!("{NAT}function f(int x) -> nat:\n  return x"), "3:10: expected `nat`, found `int`");
    let obligations =
        |value: &str| Input::new(&format!("{NAT}function f(int x, nat y) -> nat:\n  return {value}")).obligations();
    assert_eq!(obligations("(nat) x"), ["type constraint: x is nat"]);
    assert_eq!(obligations("x + 0"), ["type constraint: (x + 0) is nat"]);
    assert_eq!(obligations("y"), [""; 0]);
}

#[test]
fn a_value_must_fit_exactly_one_member_of_a_union() {
    let text = format!("{NAT}type neg is (int n) where n < 0\nnat|neg x = 1");
    assert_error(&text, "3:13: this `int` could be meant as `nat` or as `neg`");
}

#[test]
fn a_test_narrows_both_branches_and_the_rest_of_a_condition() {
    assert_legal("function f(int|null x) -> int:\n  if x is null || x < 0:\n    return 0\n  return x");
    assert_legal("function f({int|bool v} r) -> bool:\n  if r.v is int:\n    return r.v > 0\n  return r.v");
    assert_error(
        "function f(int|null x) -> int:\n  if x is int && x > 0:\n    return x\n  return x",
        "4:10: expected `int`, found `int|null`",
    );
}

#[test]
fn failing_a_constrained_test_rules_out_nothing() {
    let text = format!("{NAT}function f(int|null x) -> null:\n  if x is nat:\n    return null\n  return x");
    assert_error(&text, "5:10: expected `null`, found `int|null`");
}

#[test]
fn a_loop_keeps_only_the_narrowings_that_its_body_keeps() {
    let program =
        |value: &str| format!("method m(bool b):\n  int|null x = 0\n  while b:\n    assert x >= 0\n    x = {value}");
    assert_legal(&program("x + 1"));
    assert_error(&program("null"), "4:12: expected `int`, found `int|null`");
}

#[test]
fn a_break_carries_its_facts_out_of_the_loop() {
    let text = "function f(int|null x) -> null:\n  while x is int:\n    break\n  return x";
    assert_error(text, "4:10: expected `null`, found `int|null`");
}

#[test]
fn a_narrowing_across_an_equivalence_is_checked() {
    let text = "function f(int|null x) -> bool:\n  return x is int <==> x > 0";
    assert_eq!(run(text, "f(null)"), "failed type constraint: x is int");
}

#[test]
fn references_are_invariant_but_may_forget_fields() {
    assert_error("method m(&int p):\n  &(int|null) q = p", "2:19: expected `&(int|null)`, found `&int`");
    assert_legal("method m(&{int x, int y} p):\n  &{int x, ...} q = p");
    let constrained = "type Pair is {int x, int y} where x < y\nmethod m(&Pair p):\n  &{int x, ...} q = p";
    assert_error(constrained, "3:21: expected `&{int x, ...}`, found `&Pair`");
}

#[test]
fn the_overload_with_the_narrowest_parameters_is_chosen() {
    let text = "function f(int x) -> int:\n  return 1\nfunction f(int|null x) -> int:\n  return 2";
    assert_eq!(run(text, "(f(0), f(null))"), "(1, 2)");
}

#[test]
fn the_expected_type_chooses_among_overloads() {
    let text = "function f() -> int:\n  return 1\nfunction f() -> bool:\n  return true\n";
    assert_eq!(run(text, "bool b = f(); int i = f(); (b, i)"), "(true, 1)");
    assert_error(&format!("{text}method m():\n  f()"), "6:3: more than one `f` fits here");
}

#[test]
fn template_arguments_come_from_the_arguments_and_from_the_result() {
    let text =
        format!("{NAT}function pair<T>(T a, T b) -> T[]:\n  return [a, b]\nfunction none<T>() -> T[]:\n  return []");
    assert_eq!(run(&text, "pair(1, null)"), "[1, null]");
    assert_eq!(run(&text, "bool[] b = none(); b"), "[]");
    assert_eq!(run(&text, "nat[] n = pair(1, -1); n"), "failed type constraint: -1 is nat");
}

#[test]
fn a_test_for_a_template_parameter_means_the_same_in_every_instance() {
    let text = "function has<T>(T|null x) -> bool:\n  return x is T";
    assert_eq!(run(text, "(has<int>(1), has<int>(null))"), "(true, false)");
}

#[test]
fn function_values_are_told_apart_by_their_types() {
    let text = "type One is function(int)->(int)\ntype Two is function(int, int)->(int)\nfunction arity(One|Two f) -> int:\n  if f is One:\n    return 1\n  return 2";
    assert_eq!(run(text, "(arity(&(int a -> a)), arity(&(int a, int b -> a)))"), "(1, 2)");
}
