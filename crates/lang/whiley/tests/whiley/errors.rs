//! What is refused, where, and in which words.

use crate::{Input, assert_error, assert_legal};

#[test]
fn the_parser_reports_one_error_for_each_faulty_statement() {
    let errors =
        Input::new("method m():\n  int x = (1 +\n  skip\nmethod n()\n  skip\nmethod o():\n  x = = 2\n  y 3").errors();
    let expected = [
        "2:15: expected an expression, found the end of the line",
        "4:11: expected `:`, found the end of the line",
        "7:7: expected an expression, found `=`",
        "8:5: expected `=`, found `3`",
    ];
    assert_eq!(errors, expected);
}

#[test]
fn a_line_must_align_with_its_block() {
    assert_error("method m():\n    skip\n  skip", "3:3: this line is not aligned with the others of its block");
}

#[test]
fn operators_of_one_family_need_parentheses() {
    assert_error("int x = 1 + 2 * 3", "1:11: `*` and `+` need parentheses to show which comes first");
    assert_error("bool b = true ==> true ==> true", "1:15: `==>` and `==>` need parentheses to show which comes first");
    assert_error("bool b = 1 < 2 < 3", "1:16: comparisons cannot be chained");
    assert_legal("bool b = 1 + 2 + 3 < 7 && true && 2 * 2 == 4 ==> true");
}

#[test]
fn faulty_literals_are_named() {
    assert_error("byte b = 0b111111111", "1:10: a byte has up to eight binary digits, as in `0b0101`");
    assert_error("int[] s = \"a\\qb\"", "1:13: unknown escape");
    assert_error("int[] s = \"abc", "1:11: this string has no closing `\"`");
    assert_error("/* never closed", "1:1: this comment has no closing `*/`");
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    let input = Input::new("function f(int count) -> int:\n  return cuont");
    assert_eq!(
        (input.errors(), input.help()),
        (vec!["2:10: cannot find a variable named `cuont`".into()], "did you mean `count`?")
    );
}

#[test]
fn a_refused_declaration_causes_no_further_errors() {
    assert_error("method m():\n  Missing x = 1\n  assert x.f > 0", "2:3: cannot find a type named `Missing`");
}

#[test]
fn no_variable_hides_another() {
    assert_error("method m(int i):\n  assert all { i in 0..1 | true }", "2:16: `i` is already declared");
}

#[test]
fn a_variable_is_assigned_on_every_path_before_it_is_read() {
    assert_error("method m(bool b):\n  int x\n  if b:\n    x = 1\n  assert x > 0", "5:10: `x` may have no value yet");
    assert_legal("method m(bool b):\n  int x\n  do:\n    x = 1\n  while b\n  assert x > 0");
    let skipped = "method m(bool b):\n  int x\n  do:\n    if b:\n      break\n    x = 1\n  while b\n  assert x > 0";
    assert_error(skipped, "8:10: `x` may have no value yet");
}

#[test]
fn a_final_variable_is_assigned_once() {
    assert_legal("method m(bool b):\n  final int x\n  if b:\n    x = 1\n  else:\n    x = 2");
    assert_error("method m():\n  for i in 0..2:\n    i = 0", "3:5: `i` is final, and so cannot be assigned again");
}

#[test]
fn control_reaches_every_statement_and_no_end_without_a_result() {
    assert_error("method m():\n  return\n  skip", "3:3: this statement can never be reached");
    assert_error("function f(bool b) -> int:\n  if b:\n    return 1", "1:10: `f` can end without returning a value");
    assert_error("method m():\n  break", "2:3: `break` is not in a loop");
}

#[test]
fn functions_and_conditions_have_no_effects() {
    assert_error("function f(&int p) -> int:\n  return *p", "2:10: a function cannot read through a reference");
    assert_error(
        "int n = 0\nfunction f() -> int:\n  return n",
        "3:10: a function cannot use `n`, which is not `final`",
    );
    assert_error("method b() -> bool:\n  assert b()\n  return true", "2:10: an assertion cannot call the method `b`");
    assert_error(
        "method m(&int p)\nrequires old(*p) > 0:\n  skip",
        "2:10: a precondition cannot use `old`, as it has no earlier state",
    );
}

#[test]
fn definitions_are_not_circular() {
    assert_error("final int A = A + 1", "1:11: the value of `A` depends on itself");
    assert_error("type T is {T next}", "1:6: `T` has no values: it has no case that is not recursive");
    assert_legal("type T is T|null\nT x = null");
}

#[test]
fn a_public_interface_names_nothing_private() {
    let text = "type Secret is int\npublic function f(Secret s) -> int:\n  return 0";
    assert_error(text, "2:19: `Secret` is private, and so cannot be part of a public interface");
}

#[test]
fn a_switch_has_each_case_once() {
    assert_error("method m(int x):\n  switch x:\n    case -1, 1:\n    case -1:", "4:10: this case is given twice");
}
