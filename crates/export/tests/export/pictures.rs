//! What the pictures say, and their limits.

use tiny_skia::Pixmap;
use verif_export::Format;
use verif_ir::{Statement, StatementKind};

use crate::Input;
use crate::svg::Picture;

const NESTED: &str = "\
i := 0;
while (i < n)
  j := 0;
  while (j < i) j := j + 1 endwhile
endwhile;
assert (i >= 0)";

fn picture(input: &Input) -> Picture {
    Picture::read(&input.text(Format::Svg))
}

#[test]
fn arrows_follow_the_control_flow() {
    let picture = picture(&Input::imp(NESTED));
    let mut drawn: Vec<_> = picture.arrows.iter().map(|arrow| picture.ends(arrow)).collect();
    let mut expected = [
        ("start", "i := 0"),
        ("i := 0", "loop 1"),
        ("loop 1", "j := 0"),
        ("loop 1", "check: assertion"),
        ("j := 0", "loop 2"),
        ("loop 2", "j := j + 1"),
        ("loop 2", "loop 1"),
        ("j := j + 1", "loop 2"),
        ("check: assertion", "end"),
    ]
    .map(|(source, target)| (picture.box_of(source), picture.box_of(target)));
    drawn.sort();
    expected.sort();
    assert_eq!(drawn, expected);
}

#[test]
fn each_outcome_stands_at_its_own_arrow() {
    for (program, targets) in [
        ("if (x != 0) a := 1 else b := 1 endif", ["a := 1", "b := 1"]),
        ("if (x != 0) skip else b := 1 endif", ["end", "b := 1"]),
    ] {
        let picture = picture(&Input::imp(program));
        assert_eq!(picture.box_of("x != 0"), 1);
        for (outcome, target) in ["true", "false"].into_iter().zip(targets) {
            let (x, y) = picture.text(outcome).start;
            let nearest =
                picture.arrows.iter().min_by_key(|arrow| (arrow.points[0].0 - x).abs() + (arrow.points[0].1 - y).abs());
            assert_eq!(picture.ends(nearest.unwrap()), (1, picture.box_of(target)));
        }
    }
}

#[test]
fn a_branch_that_leaves_a_loop_does_not_take_the_main_path() {
    let mut input = Input::imp("while (i < n) if (i == k) found := 1 endif; i := i + 1 endwhile; done := 1");
    let StatementKind::Loop(search) = &mut input.program().procedures[0].body[0].kind else { panic!("no loop") };
    let StatementKind::If(_, pass, _) = &mut search.body[0].kind else { panic!("no test") };
    let StatementKind::If(_, found, _) = &mut pass[0].kind else { panic!("no branch") };
    found.push(Statement { span: found[0].span, kind: StatementKind::Break(search.id) });
    let picture = picture(&input);
    let middle = |shown: &str| {
        let bounds = picture.boxes[picture.box_of(shown)];
        (bounds.left + bounds.right) / 2
    };
    assert_eq!([middle("loop 1"), middle("i := i + 1"), middle("done := 1")], [middle("start"); 3]);
    assert!(middle("found := 1") > middle("start"));
}

#[test]
fn a_long_formula_is_wrapped_before_its_connectives_and_stays_in_its_box() {
    let formula = (0..12).map(|i| format!("count{i} == {i}")).collect::<Vec<_>>().join(" and ");
    let picture = picture(&Input::imp(&format!("assert ({formula})")));
    let lines: Vec<_> = picture.texts.iter().filter(|text| text.text.contains("==")).collect();
    assert_eq!(lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" "), formula);
    assert!(lines.len() > 1 && lines[1..].iter().all(|line| line.text.starts_with("and ")));
    let bounds = picture.boxes[picture.box_of("check: assertion")];
    assert!(lines.iter().all(|line| bounds.contains((line.start.0 + line.width, line.start.1))));
}

#[test]
fn a_name_stays_text_in_every_picture() {
    let input = Input::horn("(declare-fun |<a>&\"中\n| (Int) Bool) (assert (|<a>&\"中\n| 0))");
    assert!(input.text(Format::Dot).contains(r#"[label="<a>&amp;\"中\n", "#));
    assert!(input.text(Format::Svg).contains(r#">&lt;a&gt;&amp;"\u{4e2d}</text>"#));
}

#[test]
fn dot_has_the_statements_and_the_outcomes() {
    let dot = Input::imp(NESTED).text(Format::Dot);
    for part in [r#"n4 [label="loop 2\n4: j < i\l""#, r#"n4 -> n5 [label="true""#, r#"n4 -> n2 [label="false""#] {
        assert!(dot.contains(part), "{part} is not in {dot}");
    }
}

#[test]
fn the_png_has_ink_at_every_letter_and_none_at_a_space() {
    let input = Input::imp(NESTED);
    let (picture, pixels) = (picture(&input), Pixmap::decode_png(&input.export(Format::Png).unwrap()).unwrap());
    let scale = pixels.width() as i32 / picture.size.0;
    assert_eq!(pixels.height() as i32, scale * picture.size.1);
    let line = picture.text("j := j + 1");
    let advance = line.width / line.text.len() as i32;
    for (column, c) in (0..).zip(line.text.chars()) {
        let (left, baseline) = (scale * (line.start.0 + column * advance), scale * line.start.1);
        let mut cell =
            (left..left + scale * advance).flat_map(|x| (baseline - scale * 8..baseline).map(move |y| (x, y)));
        assert_eq!(cell.any(|(x, y)| pixels.pixel(x as u32, y as u32).unwrap().red() < 128), c != ' ', "at {column}");
    }
}

#[test]
fn a_graph_too_large_for_one_format_is_sent_to_the_next() {
    let loops = |count: usize| Input::imp(&"while (x < 1) x := x + 1 endwhile;\n".repeat(count));
    let large = loops(1_000);
    assert!(large.export(Format::Png).unwrap_err().contains("--to svg"));
    assert_eq!(picture(&large).arrows.len(), 3_001);
    let huge = loops(17_000);
    assert!(huge.export(Format::Svg).unwrap_err().contains("--to dot"));
    assert_eq!(huge.text(Format::Dot).matches(" -> ").count(), 51_001);
}
