//! A drawing as SVG. Its text stays text, which can be searched and copied, and it carries its own font.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::drawing::{Drawing, Paint, STROKE_WIDTH, Step, Text};
use crate::layout::Size;
use crate::{font, style};

pub(crate) fn write(drawing: &Drawing) -> String {
    let Size { width, height } = drawing.size;
    let (family, size, font, paper) = (font::FAMILY, font::SIZE, BASE64_STANDARD.encode(font::BYTES), style::PAPER);
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<style>@font-face {{ font-family: "{family}"; src: url(data:font/ttf;base64,{font}); }}</style>
<rect width="{width}" height="{height}" fill="{paper}"/>
<g stroke-width="{STROKE_WIDTH}" font-family="'{family}', monospace" font-size="{size}">
"#
    );
    for figure in &drawing.figures {
        let paint = match figure.paint {
            Paint::Box { fill, border } => format!(r#"class="box" fill="{fill}" stroke="{border}""#),
            Paint::Line(colour) => format!(r#"class="line" fill="none" stroke="{colour}""#),
            Paint::Arrowhead(colour) => format!(r#"class="arrowhead" fill="{colour}""#),
        };
        let _ = writeln!(svg, r#"<path {paint} d="{}"/>"#, figure.steps.iter().map(step).collect::<String>());
    }
    for Text { start, text, colour } in &drawing.texts {
        // SVG drops leading spaces. The length keeps the text in its box in a viewer that uses another font.
        let shown = text.trim_start();
        let (x, y, length) = (start.x + font::width(text) - font::width(shown), start.y, font::width(shown));
        let shown = shown.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let _ = writeln!(svg, r#"<text x="{x}" y="{y}" textLength="{length}" fill="{colour}">{shown}</text>"#);
    }
    svg + "</g>\n</svg>\n"
}

fn step(step: &Step) -> String {
    match step {
        Step::Move(to) => format!("M{} {}", to.x, to.y),
        Step::Line(to) => format!("L{} {}", to.x, to.y),
        Step::Curve(control, to) => format!("Q{} {} {} {}", control.x, control.y, to.x, to.y),
        Step::Close => "Z".into(),
    }
}
