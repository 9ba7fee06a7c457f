//! The recorded types, which must hold every value that an expression can have.

use crate::{assert_legal, type_in};

const SCOPE: &str = "
types
  Even = nat inv n == n mod 2 = 0;
  Pair = seq1 of nat inv s == len s = 2;
  R :: a : nat  b : bool inv r == r.b;
  S :: a : char;
values
  p : nat1 = 1; n : nat = 0; i : int = 0; x : real = 0; e : Even = 0; pair : Pair = [1, 2];
  m : inmap nat to char = {|->}; r : R | S = mk_S('a'); some : set1 of nat = {1};
functions
  id[@T] : @T -> @T  id(v) == v pre true;
  add : nat -> nat -> int  add(a)(b) == a + b post true";

#[track_caller]
fn assert_types(rows: &[(&str, &str)]) {
    for (expression, ty) in rows {
        assert_eq!(type_in(SCOPE, expression), *ty, "the type of {expression}");
    }
}

#[test]
fn arithmetic_follows_signs() {
    assert_types(&[
        ("p + n", "nat1"),
        ("p * n", "nat"),
        ("p - p", "int"),
        ("p / p", "rat"),
        ("x / p", "real"),
        ("p div p", "nat"),
        ("i mod p", "nat"),
        ("p mod i", "int"),
        ("i rem p", "int"),
        ("p rem i", "nat"),
        ("p ** n", "nat1"),
        ("p ** i", "rat"),
        ("p ** 0.5", "real"),
        ("-n", "int"),
        ("abs i", "nat"),
        ("floor x", "int"),
        ("{p, ..., x}", "set of nat1"),
        ("{x, ..., p}", "set of int"),
    ]);
}

#[test]
fn an_operator_s_result_loses_its_operand_s_invariant() {
    assert_types(&[
        ("e", "Even"),
        ("+e", "nat"),
        ("e + e", "nat"),
        ("tl pair", "seq of nat"),
        ("reverse pair", "seq1 of nat"),
        ("pair ++ {1 |-> -1}", "seq1 of int"),
        ("pair(1, ..., 0)", "seq of nat"),
        ("some \\ some", "set of nat"),
        ("m ++ m", "map nat to char"),
        ("{1} <: m", "inmap nat to char"),
        ("{1 |-> 2, 3 |-> 2}", "map nat1 to nat1"),
        ("{1 |-> 'a'} ** 0", "map nat1 to (nat1 | char)"),
        ("mk_R!(1, false)", "R!"),
    ]);
}

#[test]
fn alternatives_are_joined() {
    assert_types(&[
        ("if true then e else nil", "[Even]"),
        ("r.a", "nat | char"),
        ("mu(r, b |-> true)", "R"),
        ("cases r: mk_R(v, -), mk_S(v) -> v end", "nat | char"),
        ("let a ^ - = pair in a", "seq of nat"),
        ("if is_nat(i) then i else 0", "int"),
    ]);
}

#[test]
fn clauses_define_functions() {
    assert_types(&[
        ("inv_Even", "nat +> bool"),
        ("inv_R", "R! +> bool"),
        ("post_add", "nat +> nat * int +> bool"),
        ("pre_id[char]", "char +> bool"),
        ("let same = id in same[bool](true)", "bool"),
    ]);
}

#[test]
fn values_may_be_used_before_they_are_defined() {
    assert_eq!(type_in("values a = [b]; mk_(b, -) = mk_(c, 1); c = 'c'", "a"), "seq1 of char");
}

#[test]
fn what_is_possibly_right_is_accepted() {
    assert_legal("functions f : [nat] | bool -> nat1  f(x) == x + 1;  g : real -> nat  g(x) == x mod 2");
    assert_legal("types T = seq of T | nat;  U = U | bool  values t : T = [[1], []];  u : U = true");
}

#[test]
fn a_call_s_type_covers_every_override() {
    let classes = "class A operations public get : () ==> nat  get() == return 1 end A
                   class B is subclass of A operations public get : () ==> int  get() == return -1 end B";
    assert_eq!(type_in(classes, "new A().get()"), "int");
}
