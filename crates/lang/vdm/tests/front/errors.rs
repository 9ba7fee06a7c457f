//! Mistakes within one module.

use crate::{Input, assert_error};

#[track_caller]
fn assert_errors(before: &str, rows: &[(&str, &str)]) {
    for (text, error) in rows {
        assert_error(&format!("{before} {text}"), &format!("1: {error}"));
    }
}

#[test]
fn expressions() {
    assert_errors(
        "types R :: a : nat functions f : nat -> nat f(n) == n; id[@T] : @T -> @T id(x) == x values v =",
        &[
            ("1 + true", "expected a number, found `bool`"),
            ("hd {1}", "expected a sequence, found `set1 of nat1`"),
            ("'a' < 1", "expected a number, or a type with `ord`, found `char`"),
            ("true in set {1}", "`in set` relates `bool` to `nat1`, which share no value"),
            ("f(1, 2)", "this takes 1 argument, not 2"),
            ("f(nil)", "expected `nat`, found `nil`"),
            ("id(1)", "`id` is polymorphic, and needs its types"),
            ("f[nat](1)", "`f` is not polymorphic, so it takes no types"),
            ("mk_R(1).b", "`R` has no field `b`"),
            ("mk_R()", "`R` has 1 field, not 0"),
            ("mk_(1, 2).#3", "expected a tuple with a part 3, found `nat1 * nat1`"),
            ("let [a] = 1 in a", "expected a sequence for this pattern, found `nat1`"),
            ("cases 1: <a> -> 1 end", "a pattern of type `<a>` cannot match a value of type `nat1`"),
            (
                "[b | b in set {true}]",
                "expected numbers, or a type with `ord`, to put the sequence in order, found `bool`",
            ),
            ("v + 1", "the value of `v` depends on itself"),
        ],
    );
}

#[test]
fn definitions() {
    assert_errors(
        "",
        &[
            ("types T = U; U = T", "`T` is defined as itself"),
            ("types R :: a : nat  a : nat", "the record already has a field `a`"),
            ("values a = 1; a = 2", "`a` is defined twice"),
            ("values a : nat1 = 0", "this number is not of type `nat1`"),
            ("values a : seq of nat = [1, 'x']", "expected `nat`, found `char`"),
            ("functions f : nat -> nat  f(a, b) == a", "the type of `f` has 1 parameter, but its definition has 2"),
            ("functions f : nat -> nat  f(a) == if a = 0 then true else 1", "expected `nat`, found `bool`"),
            ("functions f : @T -> nat  f(-) == 1", "unknown type parameter `@T`"),
            ("functions f : nat -> nat  f(a) == f(a) measure f", "a function cannot be its own measure"),
            (
                "functions f : nat -> nat  f(a) == a measure true",
                "expected a measure that is a `nat` or a tuple of them, found `bool`",
            ),
        ],
    );
}

#[test]
fn state_and_statements() {
    assert_errors(
        "state S of a : nat  b : nat end operations get : () ==> nat  get() == return a;",
        &[
            ("functions f : () -> nat  f() == a", "`a` is a variable, which only an operation can use"),
            (
                "functions f : () -> nat  f() == get()",
                "a function or an assertion cannot call `get`, which is not `pure`",
            ),
            ("op : nat ==> ()  op(n) == n := 1", "`n` cannot be assigned because it is no variable"),
            ("op : () ==> nat  op() == if a = 0 then return 1", "`op` can end without returning a value"),
            ("op : () ==> ()  op() == get()", "this call would return `nat` from what has no result"),
            ("op : () ==> ()  op() == a := op()", "expected a value, found a call that returns no value"),
            ("op : () ==> ()  op() == skip pre a~ = 0", "`a~` can be used only in the postcondition of an operation"),
            ("op() == a := 1 ext rd a", "`a` cannot be assigned here, as `ext` lists it as `rd`"),
            ("op() == a := b ext wr a", "`b` is not listed in `ext`"),
            ("pure op : () ==> nat  op() == (a := 1; return 1)", "`a` cannot be assigned in a `pure` operation"),
        ],
    );
}

#[test]
fn one_mistake_is_reported_once() {
    assert_error("values a = let mk_(x, [y]) = missing(1).part in x + hd y", "1: unknown name `missing`");
}

#[test]
fn a_near_miss_gets_a_hint() {
    assert_eq!(Input::new("values balance = 1; b = balnace").help(), "did you mean `balance`?");
    assert_eq!(Input::new("types T = nat values b = inv_T(1)").help(), "`T` has no `inv` clause");
}
