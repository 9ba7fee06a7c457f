//! Writes a module for other tools and for people: one Rust module for each [`Format`].
//!
//! The entry point is [`export`]. This crate starts no solver, and never asks which language a program came from.
//!
//! A picture is made in steps: `graph` says which boxes and arrows there are, `layout` where they go, `drawing` how
//! they look, and `svg` or `png` writes that down.

mod boogie;
mod dot;
mod drawing;
mod font;
mod graph;
mod horn;
mod ir;
mod label;
mod layout;
mod png;
mod smtlib;
mod style;
mod svg;

use verif_ir::Module;
use verif_source::Sources;

use drawing::Drawing;
use graph::Graph;
use label::Labels;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A Boogie program with one `assert` for each check.
    Boogie,
    /// Horn clauses in SMT-LIB: `sat` means correct.
    Horn,
    /// One SMT-LIB query for each obligation, from the written invariants alone: `unsat` means proved.
    Smtlib,
    /// The control-flow graph, or the graph of predicates and clauses, for Graphviz.
    Dot,
    /// That graph, drawn.
    Svg,
    /// That graph, drawn in pixels.
    Png,
    /// The core language.
    Ir,
}

impl Format {
    pub const ALL: [Format; 7] =
        [Format::Boogie, Format::Horn, Format::Smtlib, Format::Dot, Format::Svg, Format::Png, Format::Ir];

    /// As it is written after `--to`.
    pub fn name(self) -> &'static str {
        match self {
            Format::Boogie => "boogie",
            Format::Horn => "horn",
            Format::Smtlib => "smtlib",
            Format::Dot => "dot",
            Format::Svg => "svg",
            Format::Png => "png",
            Format::Ir => "ir",
        }
    }
}

/// The contents of the exported file, or one line that tells the user why there is none.
pub fn export(module: &Module, sources: &Sources, format: Format) -> Result<Vec<u8>, String> {
    let labels = Labels { module, sources };
    match format {
        Format::Boogie => boogie::write(labels).map(String::into_bytes),
        Format::Horn => horn::write(labels).map(String::into_bytes),
        Format::Smtlib => smtlib::write(labels).map(String::into_bytes),
        Format::Dot => Ok(dot::write(&Graph::new(labels)?).into_bytes()),
        Format::Svg => Ok(svg::write(&Drawing::new(&Graph::new(labels)?)?).into_bytes()),
        Format::Png => png::write(&Drawing::new(&Graph::new(labels)?)?),
        Format::Ir => ir::write(labels).map(String::into_bytes),
    }
}

fn unmodelled(what: &str) -> String {
    format!("cannot export this file, as verif does not model {what}")
}
