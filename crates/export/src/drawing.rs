//! A graph as outlines and text at fixed places, so that SVG and PNG show the same picture.

use ttf_parser::Face;

use crate::font::{self, ADVANCE, ASCENT, LINE_HEIGHT};
use crate::graph::{Graph, Node};
use crate::layout::{Point, Route, Size, layout};
use crate::style::{self, Colour, Shape, Style};

/// Layout takes time in proportion to the arrows times the rows that they pass.
const MOST_ARROWS: usize = 50_000;

pub(crate) const STROKE_WIDTH: f32 = 1.4;
const PADDING: Size = Size { width: 12, height: 6 };
/// How far the left and right corners of a hexagon stick out.
const HEXAGON_TIP: i32 = 14;
const ARROWHEAD: Size = Size { width: 4, height: 9 };
const BEND_RADIUS: i32 = 7;

pub(crate) struct Drawing {
    pub size: Size,
    pub figures: Vec<Figure>,
    /// These lie over the figures.
    pub texts: Vec<Text>,
}

pub(crate) struct Figure {
    pub steps: Vec<Step>,
    pub paint: Paint,
}

#[derive(Clone, Copy)]
pub(crate) enum Step {
    Move(Point),
    Line(Point),
    /// A quadratic curve, by its control point and its end.
    Curve(Point, Point),
    Close,
}

#[derive(Clone, Copy)]
pub(crate) enum Paint {
    Box { fill: Colour, border: Colour },
    Line(Colour),
    Arrowhead(Colour),
}

pub(crate) struct Text {
    /// The left end of the baseline.
    pub start: Point,
    pub text: String,
    pub colour: Colour,
}

impl Drawing {
    pub fn new(graph: &Graph) -> Result<Drawing, String> {
        let arrows: usize = graph.nodes.iter().map(|node| node.edges.len()).sum();
        if arrows > MOST_ARROWS {
            return Err(format!(
                "the graph has {arrows} arrows, and verif draws up to {MOST_ARROWS}; use `export --to dot`"
            ));
        }
        let face = font::face();
        let contents: Vec<Content> = graph.nodes.iter().map(|node| Content::new(node, &face)).collect();
        let layout = layout(graph, &contents.iter().map(|content| content.size).collect::<Vec<_>>());
        let mut drawing = Drawing { size: layout.size, figures: Vec::new(), texts: Vec::new() };
        layout.routes.iter().for_each(|route| drawing.add_arrow(route));
        contents.into_iter().zip(layout.tops).for_each(|(content, top)| drawing.add_box(content, top));
        Ok(drawing)
    }

    fn add_box(&mut self, Content { style, size, texts }: Content, top: Point) {
        let at = |x: i32, y: i32| Point { x: top.x + x, y: top.y + y };
        let (half, height) = (size.width / 2, size.height);
        let (inner, middle) = (half - HEXAGON_TIP, height / 2);
        let rectangle = [at(half, 0), at(half, height), at(-half, height), at(-half, 0)];
        let hexagon =
            [at(inner, 0), at(half, middle), at(inner, height), at(-inner, height), at(-half, middle), at(-inner, 0)];
        let (corners, radius) = match style.shape {
            Shape::Rectangle => (&rectangle[..], 3),
            Shape::Rounded => (&rectangle[..], 15),
            Shape::Hexagon => (&hexagon[..], 0),
        };
        let mut steps = rounded(&[&[top], corners, &[top]].concat(), radius);
        steps.push(Step::Close);
        self.figures.push(Figure { steps, paint: Paint::Box { fill: style.fill, border: style.border } });
        self.texts.extend(texts.into_iter().map(|text| Text { start: at(text.start.x, text.start.y), ..text }));
    }

    fn add_arrow(&mut self, route: &Route) {
        let colour = style::of_edge(route.edge.target <= route.source);
        let mut points = route.points.clone();
        let [.., before, tip] = points.as_mut_slice() else { unreachable!("a route has two ends") };
        let base = towards(*tip, *before, ARROWHEAD.height);
        let (dx, dy) = if base.x == tip.x { (ARROWHEAD.width, 0) } else { (0, ARROWHEAD.width) };
        let wing = |side: i32| Step::Line(Point { x: base.x + side * dx, y: base.y + side * dy });
        let head = vec![Step::Move(*tip), wing(1), wing(-1), Step::Close];
        *tip = base;
        self.figures.push(Figure { steps: rounded(&points, BEND_RADIUS), paint: Paint::Line(colour) });
        self.figures.push(Figure { steps: head, paint: Paint::Arrowhead(colour) });
        if let Some(outcome) = route.edge.outcome {
            let (Point { x, y }, is_down) = (points[0], points[0].x == points[1].x);
            let start = Point { x: x + 7, y: if is_down { y + ASCENT + 1 } else { y - 6 } };
            self.texts.push(Text { start, text: outcome.to_string(), colour });
        }
    }
}

/// A box before it has a place. Its texts are relative to the middle of its top side.
struct Content {
    style: Style,
    size: Size,
    texts: Vec<Text>,
}

impl Content {
    fn new(node: &Node, face: &Face) -> Content {
        let style = style::of_box(node.role);
        let heading = node.heading.as_ref().map(|heading| font::legible(face, heading));
        let lines: Vec<String> = node.lines.iter().map(|line| font::legible(face, &line.text)).collect();
        let greatest_number = node.lines.iter().filter_map(|line| line.number).max();
        let gutter = greatest_number.map_or(0, |number| font::width(&number.to_string()) + 2 * ADVANCE);
        let body_width = gutter + lines.iter().map(|line| font::width(line)).max().unwrap_or(0);
        let left = -body_width / 2;

        let mut texts = Vec::new();
        let mut add = |x: i32, row: usize, text: String, colour: Colour| {
            let start = Point { x, y: PADDING.height + row as i32 * LINE_HEIGHT + ASCENT };
            texts.push(Text { start, text, colour });
        };
        let (first_row, heading_width) = heading.as_ref().map_or((0, 0), |heading| (1, font::width(heading)));
        heading.into_iter().for_each(|heading| add(-heading_width / 2, 0, heading, style.border));
        for (row, (line, text)) in (first_row..).zip(node.lines.iter().zip(lines)) {
            if let Some(number) = line.number.map(|number| number.to_string()) {
                add(left + gutter - 2 * ADVANCE - font::width(&number), row, number, style::FAINT);
            }
            add(left + gutter, row, text, style::INK);
        }

        let tip = if style.shape == Shape::Hexagon { HEXAGON_TIP - PADDING.width / 2 } else { 0 };
        let width = body_width.max(heading_width) + 2 * (PADDING.width + tip);
        let height = (first_row + node.lines.len()) as i32 * LINE_HEIGHT + 2 * PADDING.height;
        Content { style, size: Size { width, height }, texts }
    }
}

/// The line through `points`, with its corners rounded. Unless `radius` is 0, it must be horizontal and vertical.
fn rounded(points: &[Point], radius: i32) -> Vec<Step> {
    let distance = |a: Point, b: Point| (a.x - b.x).abs() + (a.y - b.y).abs();
    let mut steps = vec![Step::Move(points[0])];
    for &[before, corner, after] in points.array_windows() {
        let radius = radius.min(distance(before, corner) / 2).min(distance(corner, after) / 2);
        steps.push(Step::Line(towards(corner, before, radius)));
        steps.extend((radius > 0).then(|| Step::Curve(corner, towards(corner, after, radius))));
    }
    steps.extend(points.last().copied().map(Step::Line));
    steps
}

fn towards(from: Point, to: Point, distance: i32) -> Point {
    Point { x: from.x + (to.x - from.x).signum() * distance, y: from.y + (to.y - from.y).signum() * distance }
}
