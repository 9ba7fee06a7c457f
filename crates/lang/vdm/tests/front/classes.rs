//! Inheritance, access, overloading and threads.

use crate::{Input, assert_error, assert_legal, type_in};

const BASE: &str = "class A
  instance variables hidden : nat := 0; protected shared : nat := hidden
  operations
    public A : nat ==> A  A(n) == shared := n;
    public op : nat ==> nat  op(n) == return n;
    public op : bool ==> bool  op(b) == return b;
  end A\n";

#[track_caller]
fn assert_refused(rows: &[(&str, &str)]) {
    for (text, error) in rows {
        assert_error(&format!("{BASE}class B {text} end B"), &format!("8: {error}"));
    }
}

#[test]
fn arguments_choose_among_overloads() {
    assert_eq!(type_in(BASE, "mk_(new A(1).op(1), new A().op(true))"), "nat * bool");
    assert_refused(&[
        ("values v = new A().op('c')", "no `op` takes `char`"),
        (
            "functions f : nat -> nat  f(n) == n;  f : int -> nat  f(-) == 1",
            "`f` cannot be told from another of its name by the types of its parameters",
        ),
    ]);
}

#[test]
fn access_follows_the_hierarchy() {
    assert_legal(&format!(
        "{BASE}class B is subclass of A operations public B : () ==> B  B() == (A`A(1); shared := 2) end B"
    ));
    assert_refused(&[
        ("is subclass of A instance variables v : nat := hidden", "`hidden` is private to `A`"),
        ("values v = new A().shared", "`shared` is protected, so only `A` and its subclasses can use it"),
        ("values v = A`op(1)", "`A`op` is not static, so it needs an object"),
        (
            "types T = nat functions public f : T -> nat  f(t) == t",
            "`f` is more visible than the type `T`, which it uses",
        ),
    ]);
}

#[test]
fn an_override_keeps_the_promises_of_its_original() {
    assert_refused(&[
        (
            "is subclass of A operations op : nat ==> nat  op(n) == return n",
            "`op` is less visible than the member that it overrides",
        ),
        ("is subclass of A functions public op : nat -> nat  op(n) == n", "`op` overrides a member of another kind"),
        ("is subclass of B", "`B` inherits from itself"),
    ]);
}

#[test]
fn a_call_is_dispatched_to_the_nearest_override() {
    let input = Input::new(&format!(
        "{BASE}class B is subclass of A operations public op : nat ==> nat  op(-) == return 0 end B  class C is subclass of B end C"
    ));
    let (spec, original) = (input.spec(), input.definition("op"));
    let owners: Vec<_> =
        spec.module_ids().map(|class| spec.definition(spec.dispatch(class, original)).module.0).collect();
    assert_eq!(owners, [0, 1, 1]);
}

#[test]
fn a_test_for_a_subclass_makes_its_members_usable() {
    let classes = "class A end A  class B is subclass of A values public v = 1 functions f : A -> bool  f(a) ==";
    assert_legal(&format!("{classes} is_(a, B) and a.v > 0 end B"));
    assert_error(&format!("{classes} a.v > 0 end B"), "1: `A` has no member `v`");
}

#[test]
fn a_value_of_unknown_form_has_the_members_of_every_class_that_shows_them() {
    let text = "class A values public v = 1 end A  class B values v = 2 end B  class C functions f : ? -> ?  f(x) == x.v end C";
    let input = Input::new(text);
    let function = input.spec().definition(input.definition("f")).kind.function().expect("a function");
    let classes: Vec<_> =
        input.spec().members(function.body.as_ref().expect("a body")).iter().map(|it| it.0.0).collect();
    assert_eq!(classes, [0]);
}

#[test]
fn two_parents_must_not_disagree() {
    let parents = "class L values public v = 1 end L  class R values public v = 2 end R\n";
    assert_error(&format!("{parents}class C is subclass of L, R end C"), "2: `C` inherits two definitions of `v`");
    assert_legal(&format!("{parents}class M is subclass of L end M  class C is subclass of M, L end C"));
}

#[test]
fn objects_and_threads() {
    assert_refused(&[
        (
            "operations public op : () ==> ()  op() == is subclass responsibility values v = new B()",
            "`B` is abstract, so it has no objects of its own",
        ),
        ("functions f : () -> A  f() == new A()", "a function or an assertion cannot use `new`"),
        ("operations static op : () ==> B  op() == return self", "there is no `self` here, as this needs no object"),
        ("thread start(new A())", "`A` has no thread"),
        ("values v = 1 sync mutex(v)", "`v` is not an operation"),
    ]);
}
