//! Imports and exports.

use crate::{assert_error, assert_legal};

fn importing(imports: &str, value: &str) -> String {
    format!(
        "module A exports types struct Open; Closed functions f : nat -> nat definitions
           types Open :: a : nat inv o == o.a > 0; Closed :: a : nat  values secret = 1  functions f : nat -> nat  f(n) == n pre n > secret
         end A
         module B imports from A {imports} exports all definitions values v = {value} end B"
    )
}

#[test]
fn a_renamed_import_brings_its_clauses() {
    assert_legal(&importing("types Open renamed O functions f renamed g", "pre_g(1) and inv_O(mk_O(g(2)))"));
}

#[test]
fn only_what_is_exported_and_imported_is_visible() {
    assert_error(&importing("all", "A`secret"), "4: `A` does not export `secret`");
    assert_error(&importing("types Open", "A`f(1)"), "4: `f` is not imported from `A`");
    assert_error(&importing("all", "f(1)"), "4: unknown name `f`");
    assert_error(&importing("values f", "1"), "4: `A` defines no value `f`");
}

#[test]
fn a_type_exported_without_struct_is_opaque() {
    assert_error(&importing("all", "mk_A`Closed(1)"), "4: the structure of `Closed` is hidden here");
}

#[test]
fn a_stated_type_must_be_the_definition_s() {
    assert_error(&importing("functions f : int -> nat", "1"), "4: `f` has type `nat -> nat`, not `int -> nat`");
}
