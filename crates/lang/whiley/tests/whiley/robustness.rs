//! No input makes the front end panic, overflow its stack or take exponential time.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use verif_ir::{LoadOptions, Subject};
use verif_source::limits;

use crate::{Input, evaluating, on_large_stack};

const SAMPLE: &str = "import std::math
type nat is (int n) where n >= 0
type List<T> is null | { T head , List<T> tail }
final nat LIMIT = 3
property sorted ( int [ ] a ) -> bool :
    return all { i in 1 .. | a | | a [ i - 1 ] <= a [ i ] }
function length<T> ( List<T> list ) -> ( nat r ) :
    if list is null :
        return 0
    return 1 + length ( list . tail )
method fill ( & ( nat [ ] ) p , function ( int ) -> ( int ) f ) -> ( int a , bool b )
ensures | * p | == | old ( * p ) | :
    int | null last = null
    for i in 0 .. | * p | where true :
        switch i :
            case 0 , LIMIT :
                continue
            default :
                ( * p ) [ i ] , last = ( nat ) f ( i ) , i
    return math::abs ( - 1 ) , last is int && sorted ( [ last ; 2 ] )
";

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let obligations =
        |bytes: Vec<u8>| Input::of_file("input.whiley".as_ref(), bytes, LoadOptions::default()).obligations();
    let clean = obligations(SAMPLE.into());
    assert_eq!(clean.len(), 13);
    let variants = [
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', "\r"),
        SAMPLE.replace("    ", "\t"),
        SAMPLE.replace('\n', " // déjà vu\n\n"),
        format!("\u{feff}{}", SAMPLE.trim_end()),
    ];
    for variant in variants {
        assert_eq!(obligations(variant.into()), clean);
    }
    assert_eq!(obligations([b"// caf\xe9\n", SAMPLE.as_bytes()].concat()), clean);
}

#[test]
fn nesting_is_accepted_up_to_the_limit_and_refused_past_it() {
    on_large_stack(|| {
        let shapes: [fn(usize) -> String; 9] = [
            |n| format!("int x = {}1{}", "(".repeat(n), ")".repeat(n)),
            |n| format!("int x = 1{}", " + 1".repeat(n)),
            |n| format!("int x = {}1", "- ".repeat(n)),
            |n| (0..n).map(|i| format!("type T{i} is T{}\n", i + 1)).chain([format!("type T{n} is int")]).collect(),
            |n| (0..n).fold("type T0 is int".into(), |text, i| text + &format!("\ntype T{} is T{i}", i + 1)),
            |n| format!("int{} x = []", "[]".repeat(n)),
            |n| format!("function f(int x) -> int:\n  return {}1{}", "f(".repeat(n), ")".repeat(n)),
            |n| format!("method m(int x):\n  if x == 0:\n    skip{}", "\n  else if x == 1:\n    skip".repeat(n)),
            |n| (1..=n).fold("method m(bool b):".into(), |text, depth| text + "\n" + &" ".repeat(depth) + "while b:"),
        ];
        for shape in shapes {
            assert_eq!(Input::new(&shape(limits::NESTING - 10)).errors(), [""; 0]);
            assert!(Input::new(&shape(limits::NESTING + 10)).errors()[0].contains("verif's limit"));
        }
    });
}

#[test]
fn nested_overloaded_templates_are_checked_once_each() {
    on_large_stack(|| {
        let text = "function f<T>(T[] x) -> T[]:\n  return x\nfunction f<T>(T x, T y) -> T:\n  return x\nfunction f(bool b) -> int:\n  return 0";
        let call = format!("{}[1]{}", "f(f(".repeat(100), "), [2])".repeat(100));
        assert_eq!(Input::with(text, evaluating(&call)).result(), "[1]");
    });
}

#[test]
fn variables_bound_within_an_argument_survive_its_second_reading() {
    let text = "function id<T>(T x) -> T:\n  return x\nfunction id<T>(T[] x) -> bool:\n  return true";
    assert_eq!(Input::with(text, evaluating("id(all { i in 0..2 | id(i) < 2 })")).result(), "true");
}

#[test]
fn nested_lambdas_are_checked_once_each() {
    let text = "function f<T>(T x) -> int:\n  return 0\nfunction f<T>(T[] x) -> bool:\n  return true";
    let lambdas = format!("{}1{}", "f(&(-> ".repeat(40), "))".repeat(40));
    assert_eq!(Input::with(text, evaluating(&lambdas)).result(), "0");
}

#[test]
fn a_type_of_exponential_size_is_not_unfolded() {
    let doubling = (1..=80).map(|n| format!("type T{n} is {{T{0} a, T{0} b}}\n", n - 1));
    let text: String =
        doubling.chain(["type T0 is (int x) where x > 0\nfunction f(T80 t) -> T79:\n  return t.a".into()]).collect();
    assert_eq!(Input::new(&text).obligations(), [""; 0]);
}

#[test]
fn a_template_that_grows_for_ever_is_not_modelled() {
    let input = Input::new("function f<T>(T x) -> int:\n  return f([x])");
    assert!(matches!(&input.module().subject, Subject::Unmodelled(what) if what.contains("ever larger")));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Most such texts are illegal. Those that are legal must lower to a well-typed core.
    #[test]
    fn a_program_with_words_exchanged_is_loaded_or_refused(edits in prop::collection::vec(any::<[prop::sample::Index; 2]>(), 1..3), is_old: bool) {
        let mut words: Vec<&str> = SAMPLE.split(' ').collect();
        for [place, source] in edits {
            let (place, source) = (place.index(words.len()), source.index(words.len()));
            words[place] = words[source];
        }
        let input = Input::with(&words.join(" "), LoadOptions { release: is_old.then(|| "2016".into()), ..LoadOptions::default() });
        prop_assert_eq!(input.loaded.module.is_none(), !input.errors().is_empty());
    }
}
