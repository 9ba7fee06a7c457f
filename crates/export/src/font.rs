//! The embedded font. Every character is equally wide, so text is measured by counting.

use ttf_parser::Face;

pub(crate) const BYTES: &[u8] = include_bytes!("../font/DejaVuSansMono-subset.ttf");
pub(crate) const FAMILY: &str = "DejaVu Sans Mono";

/// The size at which a character is [`ADVANCE`] wide.
pub(crate) const SIZE: f32 = 13.288;
pub(crate) const ADVANCE: i32 = 8;
pub(crate) const LINE_HEIGHT: i32 = 18;
/// From the top of a line to its baseline.
pub(crate) const ASCENT: i32 = 14;

pub(crate) fn face() -> Face<'static> {
    Face::parse(BYTES, 0).expect("a valid embedded font")
}

pub(crate) fn width(text: &str) -> i32 {
    text.chars().count() as i32 * ADVANCE
}

/// `text` with an escape for each character that the font lacks.
pub(crate) fn legible(face: &Face, text: &str) -> String {
    let mut legible = String::new();
    for c in text.chars() {
        match face.glyph_index(c) {
            Some(_) => legible.push(c),
            None => legible.extend(c.escape_unicode()),
        }
    }
    legible
}
