//! What makes a picture readable, on random programs and random Horn systems.

use proptest::prelude::*;
use verif_export::Format;

use crate::Input;
use crate::svg::{Bounds, Picture};

fn programs() -> impl Strategy<Value = String> {
    let simple = prop_oneof![
        Just("skip".to_owned()),
        Just("assert (x > 0)".to_owned()),
        (0..30usize).prop_map(|terms| format!("x := x{}", " + y".repeat(terms))),
    ];
    simple.prop_recursive(6, 60, 3, |inner| {
        let block = prop::collection::vec(inner, 1..4).prop_map(|statements| statements.join(";\n"));
        let test = prop::sample::select(&["x < y", "x / y < 1"]);
        prop_oneof![
            (test.clone(), block.clone()).prop_map(|(test, body)| format!("while ({test}) {body} endwhile")),
            (test.clone(), block.clone()).prop_map(|(test, then)| format!("if ({test}) {then} endif")),
            (test, block.clone(), block.clone())
                .prop_map(|(test, then, otherwise)| format!("if ({test}) {then} else {otherwise} endif")),
            block,
        ]
    })
}

const PREDICATES: usize = 7;

/// The predicates of each clause's body, and that of its head.
fn systems() -> impl Strategy<Value = Vec<(Vec<usize>, Option<usize>)>> {
    let body = prop::sample::subsequence(Vec::from_iter(0..PREDICATES), 0..4);
    prop::collection::vec((body, prop::option::weighted(0.85, 0..PREDICATES)), 1..25)
}

/// Boxes lie apart, and each arrow can be followed from its box to its box without meeting a third.
fn assert_readable(picture: &Picture) {
    let page = Bounds::around(&[(1, 1), (picture.size.0 - 1, picture.size.1 - 1)]);
    for (id, bounds) in picture.boxes.iter().enumerate() {
        assert!(page.contains((bounds.left, bounds.top)) && page.contains((bounds.right, bounds.bottom)));
        assert!(!picture.boxes[..id].iter().any(|other| other.cuts(bounds)), "{bounds:?} overlaps another box");
    }
    for arrow in &picture.arrows {
        assert!(arrow.points.iter().all(|&point| page.contains(point)));
        for segment in arrow.segments() {
            assert!(segment.left == segment.right || segment.top == segment.bottom, "{arrow:?} slants");
            assert!(!picture.boxes.iter().any(|bounds| bounds.cuts(&segment)), "{arrow:?} crosses a box");
        }
    }
    let overlap = |a: &Bounds, b: &Bounds| {
        let (across, down) = (a.right.min(b.right) - a.left.max(b.left), a.bottom.min(b.bottom) - a.top.max(b.top));
        across.min(down) == 0 && across.max(down) > 0
    };
    assert_unrelated_arrows_never(picture, overlap);
}

/// Arrows from one box, or to one box, may share a line.
fn assert_unrelated_arrows_never(picture: &Picture, meet: impl Fn(&Bounds, &Bounds) -> bool) {
    let arrows: Vec<_> = picture.arrows.iter().map(|arrow| (arrow, picture.ends(arrow))).collect();
    for (index, (a, (source, target))) in arrows.iter().enumerate() {
        for (b, _) in arrows[..index].iter().filter(|(_, ends)| ends.0 != *source && ends.1 != *target) {
            assert!(!a.segments().any(|x| b.segments().any(|y| meet(&x, &y))), "{a:?} meets {b:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_structured_program_has_no_crossing(program in programs()) {
        let picture = Picture::read(&Input::imp(&program).text(Format::Svg));
        assert_readable(&picture);
        assert_unrelated_arrows_never(&picture, Bounds::cuts);
    }

    #[test]
    fn any_horn_system_is_readable_and_has_all_its_arrows(clauses in systems()) {
        let mut script: String = (0..PREDICATES).map(|id| format!("(declare-fun p{id} (Int) Bool)\n")).collect();
        for (id, (body, head)) in clauses.iter().enumerate() {
            let body: String = body.iter().map(|used| format!("(p{used} x) ")).collect();
            let head = head.map_or_else(|| "false".into(), |head| format!("(p{head} x)"));
            script += &format!("(assert (forall ((x Int)) (=> (and {body}(<= x {id})) {head})))\n");
        }
        let picture = Picture::read(&Input::horn(&script).text(Format::Svg));
        assert_readable(&picture);

        let predicate = |id: &usize| picture.box_of(&format!("p{id}"));
        let mut expected = Vec::new();
        for (id, (body, head)) in clauses.iter().enumerate() {
            let clause = picture.box_of(&format!("x &lt;= {id}"));
            expected.extend(body.iter().map(|used| (predicate(used), clause)));
            expected.extend(head.iter().map(|head| (clause, predicate(head))));
        }
        let mut drawn: Vec<_> = picture.arrows.iter().map(|arrow| picture.ends(arrow)).collect();
        expected.sort();
        drawn.sort();
        prop_assert_eq!(drawn, expected);
    }
}
