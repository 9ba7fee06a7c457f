//! The colours and shapes of every picture. Shapes and headings tell the boxes apart even without colour.

use std::fmt::{self, Display, Formatter};

use crate::graph::Role;

/// As `0xRRGGBB`.
#[derive(Clone, Copy)]
pub(crate) struct Colour(pub u32);

pub(crate) const PAPER: Colour = Colour(0xffffff);
pub(crate) const INK: Colour = Colour(0x1b1f24);
pub(crate) const FAINT: Colour = Colour(0x6e7781);
const LINE: Colour = Colour(0x4a535c);
const LOOP: Colour = Colour(0x0b5cc4);

impl Display for Colour {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Rectangle,
    Rounded,
    Hexagon,
}

pub(crate) struct Style {
    pub shape: Shape,
    pub fill: Colour,
    /// Also the heading's colour.
    pub border: Colour,
}

pub(crate) fn of_box(role: Role) -> Style {
    let (shape, fill, border) = match role {
        Role::Terminal => (Shape::Rounded, Colour(0xe4e8ec), INK),
        Role::Statements => (Shape::Rectangle, Colour(0xf8f9fb), LINE),
        Role::Check => (Shape::Rectangle, Colour(0xffeeec), Colour(0xbc2029)),
        Role::Test => (Shape::Hexagon, Colour(0xfff7d6), Colour(0x8f6400)),
        Role::LoopTest => (Shape::Hexagon, Colour(0xe2f0ff), LOOP),
        Role::Head => (Shape::Rounded, Colour(0xe2f0ff), LOOP),
    };
    Style { shape, fill, border }
}

pub(crate) fn of_edge(closes_loop: bool) -> Colour {
    if closes_loop { LOOP } else { LINE }
}
