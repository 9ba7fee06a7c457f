//! Modules, packages and the embedded library.

use std::fs;

use tempfile::TempDir;
use verif_ir::LoadOptions;

use crate::{Input, assert_error, evaluating, run};

fn tree(files: &[(&str, &str)]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

fn load(root: &TempDir, file: &str, text: &str, expression: &str) -> Input {
    let options = LoadOptions { libraries: vec![root.path().join("library")], ..evaluating(expression) };
    Input::of_file(&root.path().join(file), text.into(), options)
}

#[test]
fn each_form_of_import_gives_its_own_names() {
    let root = tree(&[("a.whiley", "final int X = 1\nfinal int Y = 2")]);
    let errors =
        |import: &str, value: &str| load(&root, "main.whiley", &format!("{import}\nint z = {value}"), "z").errors();
    assert_eq!(errors("import a", "a::X"), [""; 0]);
    assert_eq!(errors("import a with X", "X + a::Y"), [""; 0]);
    assert_eq!(errors("import * from a", "X + Y"), [""; 0]);
    assert_eq!(errors("import X from a", "Y"), ["2:9: cannot find a variable named `Y`"]);
    assert_eq!(errors("import Z from a", "0"), ["1:8: `a` declares nothing named `Z`"]);
}

#[test]
fn a_module_is_found_in_the_folders_above_and_in_a_package() {
    let root = tree(&[
        ("wy.toml", "[build.whiley]\nsource = \"code\""),
        ("code/p/a.whiley", "package p\nfinal int X = 1"),
        ("test/b.whiley", "final int Y = 2"),
        ("test/deep/unused", ""),
    ]);
    assert_eq!(load(&root, "test/deep/main.whiley", "import p::a\nimport b", "a::X + b::Y").result(), "3");
}

#[test]
fn a_library_shows_only_its_public_names() {
    let root = tree(&[("library/wy.toml", ""), ("library/src/a.whiley", "public final int X = Y\nfinal int Y = 2")]);
    assert_eq!(load(&root, "main.whiley", "import a", "a::X").result(), "2");
    assert_eq!(load(&root, "main.whiley", "import a", "a::Y").errors(), ["1:4: `Y` is private to its package"]);
}

#[test]
fn a_module_on_disk_comes_before_the_embedded_one() {
    let root = tree(&[("std/math.whiley", "package std\nfunction abs(int x) -> int:\n  return 42")]);
    assert_eq!(load(&root, "main.whiley", "import std::math", "math::abs(1)").result(), "42");
}

#[test]
fn a_missing_module_is_named() {
    assert_error("import no::such", "1:8: cannot find the module `no::such`");
}

#[test]
fn the_embedded_library_computes_what_its_names_say() {
    let text =
        "import std::array\nimport std::ascii\nimport std::integer\nimport std::math\nimport std::collections::vector";
    assert_eq!(run(text, "(math::abs(-3), math::isqrt(24), math::isqrt(25), math::pow(2, 5))"), "(3, 4, 5, 32)");
    assert_eq!(
        run(text, "(integer::to_int(0b1111_1110), integer::to_uint([0b1, 0b1]), integer::to_signed_byte(-2))"),
        "(-2, 257, 0b11111110)"
    );
    assert_eq!(
        run(text, "(array::append([1], [2, 3]), array::append([1], 2), array::remove([1, 2, 3], 1))"),
        "([1, 2, 3], [1, 2], [1, 3])"
    );
    assert_eq!(
        run(text, "(array::last_index_of([7, 7], 7), array::filter([1, 2, 3], &(int x -> x != 2)))"),
        "(1, [1, 3])"
    );
    assert_eq!(
        run(text, r#"(ascii::to_string([-10, 2]) == "[-10,2]", ascii::parse_int("-12"), ascii::parse_int("-"))"#),
        "(true, -12, null)"
    );
    assert_eq!(run(text, "vector::to_array(vector::pop(vector::push(vector::push(vector::Vector(), 1), 2)))"), "[1]");
}

#[test]
fn constraints_that_read_alike_in_two_modules_may_differ() {
    let root = tree(&[("a.whiley", "final int MAX = 1\ntype Small is (int n) where n < MAX")]);
    let text =
        "import a\nfinal int MAX = 9\ntype Small is (int n) where n < MAX\nmethod m(&a::Small p):\n  &Small q = p";
    assert_eq!(load(&root, "main.whiley", text, "0").errors().len(), 1);
}
