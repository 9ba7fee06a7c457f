//! The language of 2016, and the older form of a property.

use verif_ir::LoadOptions;

use crate::{Input, evaluating, run};

fn of_2016(text: &str, expression: &str) -> Input {
    Input::with(text, LoadOptions { release: Some("2016".into()), ..evaluating(expression) })
}

#[test]
fn a_file_that_needs_the_other_release_is_told_so() {
    assert!(Input::new("import whiley.lang.*\nconstant N is 1").help().contains("--release 2016"));
    assert!(of_2016("final int N = 1", "N").help().contains("leave out `--release`"));
    assert!(!Input::new("int x = true").help().contains("--release"));
}

#[test]
fn operators_have_their_ordinary_precedence() {
    assert_eq!(
        of_2016("", "(1 + 2 * 3, 10 - 3 + 2, true || false && false, 0101b)").result(),
        "(7, 9, true, 0b00000101)"
    );
}

#[test]
fn a_constraint_is_an_obligation_where_today_a_cast_is_needed() {
    let text = "type pos is (int x) where x > 0\nfunction f(int x) -> pos:\n  return x";
    assert_eq!(of_2016(text, "f(0)").result(), "failed type constraint: x is pos");
}

#[test]
fn types_can_be_intersected_and_negated() {
    let text = "type pos is (int x) where x > 0\nfunction f(int&!pos x) -> int:\n  return x - 1
function g(any x) -> !null:\n  if x is null:\n    return 0\n  return x";
    assert_eq!(of_2016(text, "(f(0), g(null), g([true]))").result(), "(-1, 0, [true])");
    assert_eq!(of_2016(text, "f(1)").result(), "failed type constraint: 1 is int&(!pos)");
}

#[test]
fn constants_take_the_types_of_their_values() {
    assert_eq!(of_2016("constant B is [A, A]\nconstant A is Math.max(1, 2)", "B").result(), "[2, 2]");
}

#[test]
fn break_leaves_a_switch_and_several_results_need_no_parentheses() {
    let text = "function two() -> (int a, int b):\n  return 1, 2
function f() -> int:\n  int a\n  int b\n  a, b = two()\n  switch a:\n    case 1:\n      break\n  return b";
    assert_eq!(of_2016(text, "f()").result(), "2");
}

#[test]
fn no_is_a_quantifier_and_lifetimes_are_dropped() {
    let text = "method m() -> bool:\n  &this:int p = this:new 3\n  return no { i in 0..*p | i > 2 }";
    assert_eq!(of_2016(text, "m()").result(), "true");
}

#[test]
fn a_property_may_be_a_list_of_clauses() {
    assert_eq!(run("property digit(int x)\nwhere 0 <= x\nwhere x < 10", "(digit(9), digit(10))"), "(true, false)");
}

#[test]
fn a_list_of_clauses_must_be_defined_where_it_is_used() {
    let text = "property first(int[] a, int x)\nwhere a[0] == x\nmethod m(int[] a):\n  assume first(a, 1)";
    assert_eq!(Input::new(text).obligations(), ["precondition: first(a, 1) is defined"]);
}
