//! A drawing as PNG.

use tiny_skia::{FillRule, Path, PathBuilder, Pixmap, Stroke, Transform};
use ttf_parser::{Face, OutlineBuilder};
use verif_ir::Map;

use crate::drawing::{Drawing, Figure, Paint, STROKE_WIDTH, Step, Text};
use crate::layout::Size;
use crate::style::Colour;
use crate::{font, style};

/// Many viewers refuse a longer side.
const MOST_SIDE: i32 = 32_767;
/// Each takes four bytes, twice over while it is compressed.
const MOST_PIXELS: i64 = 40_000_000;
/// A drawing up to this area gets two pixels for each unit of length, which makes its text sharper.
const MOST_DOUBLED_AREA: i64 = 2_000_000;

pub(crate) fn write(drawing: &Drawing) -> Result<Vec<u8>, String> {
    let Size { width, height } = drawing.size;
    let (side, area) = (width.max(height), i64::from(width) * i64::from(height));
    if side > MOST_SIDE || area > MOST_PIXELS {
        return Err(format!(
            "the picture would be {width} by {height} pixels, and a PNG may have {MOST_SIDE} a side and {} million in all; \
             use `export --to svg` or `--to dot`",
            MOST_PIXELS / 1_000_000
        ));
    }
    let scale = if area <= MOST_DOUBLED_AREA && 2 * side <= MOST_SIDE { 2 } else { 1 };
    let mut canvas = Canvas {
        pixels: Pixmap::new((width * scale) as u32, (height * scale) as u32).expect("a size within the limits"),
        scale: Transform::from_scale(scale as f32, scale as f32),
        face: font::face(),
        glyphs: Map::default(),
    };
    canvas.pixels.fill(colour(style::PAPER));
    drawing.figures.iter().for_each(|figure| canvas.draw(figure));
    drawing.texts.iter().for_each(|text| canvas.write(text));
    canvas.pixels.encode_png().map_err(|error| format!("cannot encode the picture: {error}"))
}

struct Canvas {
    pixels: Pixmap,
    scale: Transform,
    face: Face<'static>,
    /// In the font's units. A space has no outline.
    glyphs: Map<char, Option<Path>>,
}

impl Canvas {
    fn draw(&mut self, figure: &Figure) {
        let Some(path) = path(&figure.steps) else { return };
        let (fill, border) = match figure.paint {
            Paint::Box { fill, border } => (Some(fill), Some(border)),
            Paint::Line(colour) => (None, Some(colour)),
            Paint::Arrowhead(colour) => (Some(colour), None),
        };
        if let Some(fill) = fill {
            self.pixels.fill_path(&path, &paint(fill), FillRule::Winding, self.scale, None);
        }
        if let Some(border) = border {
            let stroke = Stroke { width: STROKE_WIDTH, ..Stroke::default() };
            self.pixels.stroke_path(&path, &paint(border), &stroke, self.scale, None);
        }
    }

    fn write(&mut self, Text { start, text, colour }: &Text) {
        let unit = font::SIZE / f32::from(self.face.units_per_em());
        for (column, c) in (0..).zip(text.chars()) {
            let Some(glyph) = self.glyphs.entry(c).or_insert_with(|| outline(&self.face, c)) else { continue };
            let x = start.x + column * font::ADVANCE;
            let place = self.scale.pre_translate(x as f32, start.y as f32).pre_scale(unit, -unit);
            self.pixels.fill_path(glyph, &paint(*colour), FillRule::Winding, place, None);
        }
    }
}

fn colour(Colour(rgb): Colour) -> tiny_skia::Color {
    let [_, red, green, blue] = rgb.to_be_bytes();
    tiny_skia::Color::from_rgba8(red, green, blue, u8::MAX)
}

fn paint(solid: Colour) -> tiny_skia::Paint<'static> {
    let mut paint = tiny_skia::Paint::default();
    paint.set_color(colour(solid));
    paint
}

fn path(steps: &[Step]) -> Option<Path> {
    let mut path = PathBuilder::new();
    for step in steps {
        match step {
            Step::Move(to) => path.move_to(to.x as f32, to.y as f32),
            Step::Line(to) => path.line_to(to.x as f32, to.y as f32),
            Step::Curve(control, to) => path.quad_to(control.x as f32, control.y as f32, to.x as f32, to.y as f32),
            Step::Close => path.close(),
        }
    }
    path.finish()
}

fn outline(face: &Face, c: char) -> Option<Path> {
    let mut pen = Pen(PathBuilder::new());
    face.outline_glyph(face.glyph_index(c)?, &mut pen)?;
    pen.0.finish()
}

struct Pen(PathBuilder);

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
