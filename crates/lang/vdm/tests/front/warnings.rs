//! Warnings and annotations.

use crate::Input;

#[test]
fn suspicious_text_gets_a_warning() {
    let text = "operations op : nat ==> bool
                op(unused) == (return 1 = true;
                               skip)";
    assert_eq!(
        Input::new(text).warnings(),
        [
            "2: `unused` is never used",
            "2: `=` relates `nat1` to `bool`, which share no value",
            "3: this statement is never reached"
        ]
    );
}

#[test]
fn an_annotation_hides_the_warnings_of_its_number_within_its_definition() {
    let text = "functions
                -- @Warning(5000)
                f : nat -> bool  f(a) == 1 = true;
                g : nat -> nat  g(b) == 1";
    assert_eq!(
        Input::new(text).warnings(),
        ["3: `=` relates `nat1` to `bool`, which share no value", "4: `b` is never used"]
    );
}

#[test]
fn a_faulty_annotation_is_left_out_with_a_warning() {
    let text = "operations op : () ==> ()  op() ==
                -- @LoopInvariant(missing > 0)
                -- @LoopMeasure(1 +)
                while false do skip";
    assert_eq!(
        Input::new(text).warnings(),
        [
            "2: this annotation is ignored: unknown name `missing`",
            "3: this annotation is ignored: expected an expression, found `)`"
        ]
    );
}

#[test]
fn annotations_are_kept_with_their_definitions() {
    let input = Input::new("functions\n-- @QuickCheck @T = nat, bool;\n-- @NoPOG\nid[@T] : @T -> @T  id(x) == x");
    assert_eq!(input.spec().definition(input.definition("id")).annotations.type_arguments[0].1.len(), 2);
    assert_eq!(input.spec().without_obligations.len(), 1);
}
