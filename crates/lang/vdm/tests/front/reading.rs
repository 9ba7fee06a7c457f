//! Syntax, literate files, dialects, releases and libraries.

use verif_ir::LoadOptions;

use crate::{Input, SAMPLES, assert_error, assert_legal, classic, evaluating};

#[test]
fn the_samples_are_legal_and_without_warnings() {
    for sample in SAMPLES {
        let warnings = Input::of_files(&[sample], &LoadOptions::default()).warnings();
        assert!(warnings.iter().all(|warning| warning.contains("`bus`")), "{warnings:?}");
    }
}

#[test]
fn operators_group_as_the_manual_says() {
    for (text, grouped) in [
        ("(1 + (2 * 3)) - 4", "1 + 2 * 3 - 4"),
        ("1 - (2 - 3)", "1 - (2 - 3)"),
        ("-(2 ** 2)", "-2 ** 2"),
        ("(-2) ** 2", "(-2) ** 2"),
        ("true => (false => true)", "true => false => true"),
        ("(true => false) => true", "(true => false) => true"),
        ("(not (1 = 2)) and true", "not 1 = 2 and true"),
        ("({1} <: ({1} <-: {1 |-> 2})) ++ {|->}", "{1} <: {1} <-: {1 |-> 2} ++ {|->}"),
        ("(if true then 1 else 2) + 0x10", "(if true then 1 else 2) + 16"),
        ("- -1.50e-2", "-(-0.015)"),
    ] {
        for source in [text, grouped] {
            let input = Input::with("", &evaluating(source));
            assert_eq!(
                verif_vdm::statement::expression(input.spec(), input.spec().expression.as_ref().unwrap()),
                grouped
            );
        }
    }
}

#[test]
fn the_parser_goes_on_at_the_next_definition() {
    let errors = Input::new("values\n a = 1 +;\n b = 2;\n c = (3;\nfunctions\n f : nat\n f(x) == x").errors();
    assert_eq!(
        errors,
        [
            "2: expected an expression, found `;`",
            "4: expected `)`, found `;`",
            "6: a function's type needs `->` or `+>`"
        ]
    );
}

#[test]
fn literate_files_keep_their_line_numbers() {
    let latex = "\\section{Prose}\nIt's \"free\n\\begin{vdm_al}\nvalues a = 1;\n\\end{vdm_al}\nmore\n\\begin{vdm_al}\nb = c\n\\end{vdm_al}";
    assert_error(latex, "8: unknown name `c`");
    assert_error("# Title\n\n<!-- vdm -->\n```\nvalues a = c\n```\n<!-- vdm -->\nThat's all.", "5: unknown name `c`");
}

#[test]
fn a_file_is_told_which_release_it_needs() {
    let old = "values max_size = 3\nfunctions f : nat -> nat  f(max_n) == max_n; max_of : () -> nat  max_of() == 1";
    assert!(Input::new(old).help().contains("`--release classic`"));
    Input::with(old, &classic()).spec();
    assert!(Input::with("values a = reverse [1]", &classic()).help().contains("leave out `--release`"));
}

#[test]
fn files_named_together_are_one_specification() {
    let options = LoadOptions::default();
    Input::of_files(&[("a.vdmsl", "values a = b"), ("b.VDMSL", "values b = 1")], &options).spec();
    let mixed = Input::of_files(&[("a.vdmsl", "class A end A")], &options);
    assert!(mixed.help().contains("`.vdmpp`"));
}

#[test]
fn a_library_is_read_only_when_it_is_named() {
    assert_eq!(Input::new("values MATH = 1").spec().modules.len(), 1);
    assert_eq!(Input::new("values a = MATH`pi").spec().modules.len(), 2);
    assert_eq!(Input::new("class A types Test = nat values a : Test = 1 end A").spec().modules.len(), 1);
}

#[test]
fn every_library_is_legal_in_every_dialect_and_release() {
    let modules = "values a = mk_(MATH`pi, IO`writeval[nat], CSV`flinecount, VDMUtil`get_file_pos)";
    let classes = "system S instance variables a : TestRunner * BUS * MATH * CSV * VDMUtil end S";
    for options in [LoadOptions::default(), classic()] {
        assert_eq!(Input::with(modules, &options).spec().modules.len(), 5);
        assert_eq!(Input::with(classes, &options).spec().modules.len(), 17);
    }
}

#[test]
fn a_specification_s_own_copy_takes_the_place_of_a_library() {
    let own = "module MATH exports all definitions values tau = 6 end MATH\n";
    assert_legal(&format!("{own}module A imports from MATH all exports all definitions values a = MATH`tau end A"));
    assert_error(&format!("{own}values a = MATH`pi"), "2: `MATH` has no name `pi`");
}
