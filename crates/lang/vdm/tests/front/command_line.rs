//! The text of `-e` and `--set`.

use verif_ir::LoadOptions;

use crate::{Input, assert_error, classic, evaluating, type_in};

const MODULES: &str = "module A exports all definitions values v = 'a' end A
                       module B definitions state S of n : nat end values v = true; w = nil end B";

#[test]
fn a_name_is_sought_in_the_chosen_module_and_then_in_the_others() {
    assert_eq!(type_in(MODULES, "mk_(v, B`v, n)"), "char * bool * nat");
    let scoped = |name: &str| Input::with(MODULES, &LoadOptions { scope: Some(name.into()), ..evaluating("not v") });
    scoped("B").spec();
    assert_eq!(scoped("A").errors(), ["1: expected `bool`, found `char`"]);
    assert_eq!(scoped("C").errors()[0], "0: the specification has no module or class `C`");
}

#[test]
fn a_block_may_build_objects_and_records_without_their_checks() {
    let class = "class C types R :: a : nat inv r == r.a > 0 instance variables r : R operations op : () ==> ()  op() == skip end C";
    let script = Some("let c = new C!() in (c.r := mk_R!(0); c.op())".into());
    assert!(Input::with(class, &LoadOptions { expression: script, ..classic() }).spec().script.is_some());
    assert_error("class C values c = new C!() end C", "1: expected `(`, found `!`");
}

#[test]
fn only_a_variable_can_be_set_and_only_to_a_value_of_its_type() {
    let set = |name: &str, value: &str| {
        Input::with(MODULES, &LoadOptions { state: vec![(name.into(), value.into())], ..evaluating("n") })
    };
    let input = set("B`n", "1 + 2");
    assert_eq!(input.spec().settings[0].0, input.definition("n"));
    assert_eq!(set("n", "true").errors(), ["1: expected `nat`, found `bool`"]);
    assert_eq!(set("v", "'b'").errors(), ["1: only a state variable can be set"]);
}
