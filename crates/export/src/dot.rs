//! A graph in the language of Graphviz.

use std::fmt::Write;

use crate::font;
use crate::graph::{Graph, Node};
use crate::style::{self, Shape, Style};

pub(crate) fn write(graph: &Graph) -> String {
    let font = format!("fontname=\"{},monospace\", fontsize=11", font::FAMILY);
    let mut dot = format!("digraph {{\n  node [{font}];\n  edge [{font}];\n");
    for (id, node) in graph.nodes.iter().enumerate() {
        let Style { shape, fill, border } = style::of_box(node.role);
        let shape = match shape {
            Shape::Rectangle => "shape=box, style=filled",
            Shape::Rounded => "shape=box, style=\"filled,rounded\"",
            Shape::Hexagon => "shape=hexagon, style=filled",
        };
        let _ =
            writeln!(dot, "  n{id} [label=\"{}\", {shape}, fillcolor=\"{fill}\", color=\"{border}\"];", label(node));
    }
    for (id, node) in graph.nodes.iter().enumerate() {
        for edge in &node.edges {
            let label = edge.outcome.map_or_else(String::new, |outcome| format!("label=\"{outcome}\", "));
            let _ =
                writeln!(dot, "  n{id} -> n{} [{label}color=\"{}\"];", edge.target, style::of_edge(edge.target <= id));
        }
    }
    dot + "}\n"
}

/// A line that ends in `\n` is centred, and one that ends in `\l` is flush left.
fn label(node: &Node) -> String {
    let gutter = node.lines.iter().filter_map(|line| line.number).max().map_or(0, |most| most.to_string().len() + 2);
    let heading = node.heading.iter().map(|heading| format!("{}\\n", escape(heading)));
    let lines = node.lines.iter().map(|line| {
        let number = line.number.map_or_else(String::new, |number| format!("{number}: "));
        format!("{number:>gutter$}{}\\l", escape(&line.text))
    });
    heading.chain(lines).collect()
}

/// Graphviz also reads HTML's entities in a label.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
