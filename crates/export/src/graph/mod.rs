//! What a picture shows: boxes of text, and arrows between them.

mod clauses;
mod flow;

use verif_ir::{ObligationId, Subject};

use crate::label::{Labels, one_line};

/// The characters in a line of a box.
const MOST_COLUMNS: usize = 52;
/// The lines that one statement or formula may take.
const MOST_LINES: usize = 12;
const CONTINUATION_INDENT: &str = "  ";
const CONNECTIVES: [&str; 5] = [" and ", " or ", " && ", " || ", " ==> "];

/// An index into [`Graph::nodes`].
pub(crate) type NodeId = usize;

/// The nodes are in reading order: an edge that does not lead to a later node closes a loop.
#[derive(Default)]
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
}

pub(crate) struct Node {
    pub role: Role,
    pub heading: Option<String>,
    pub lines: Vec<Line>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// A start or an end.
    Terminal,
    Statements,
    Check,
    Test,
    /// A test at which each pass of a loop starts.
    LoopTest,
    /// Any other head of a loop, or a predicate.
    Head,
}

pub(crate) struct Line {
    /// The line of the source that this one starts to show.
    pub number: Option<usize>,
    pub text: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub target: NodeId,
    /// The outcome of the test that it leaves.
    pub outcome: Option<bool>,
}

impl Graph {
    pub fn new(labels: Labels) -> Result<Graph, String> {
        match &labels.module.subject {
            Subject::Program(program) => Ok(flow::graph(program, labels)),
            Subject::Horn(system) => Ok(clauses::graph(system, labels)),
            Subject::Unmodelled(what) => Err(crate::unmodelled(what)),
        }
    }
}

impl Node {
    fn new(role: Role) -> Node {
        Node { role, heading: None, lines: Vec::new(), edges: Vec::new() }
    }

    fn headed(role: Role, heading: &str) -> Node {
        Node { heading: Some(wrap(heading, 1).concat()), ..Node::new(role) }
    }

    fn check(id: ObligationId, labels: Labels) -> Node {
        Node::headed(Role::Check, &format!("check: {}", labels.module.obligations[id.0].kind))
    }

    fn write(&mut self, mut number: Option<usize>, text: &str) {
        self.lines.extend(wrap(text, MOST_LINES).into_iter().map(|text| Line { number: number.take(), text }));
    }
}

/// Breaks `text` into lines, of which the last ends in an ellipsis if `most_lines` are too few.
fn wrap(text: &str, most_lines: usize) -> Vec<String> {
    let text = one_line(text);
    let mut rest = text.as_str();
    let mut lines = Vec::new();
    loop {
        let indent = if lines.is_empty() { "" } else { CONTINUATION_INDENT };
        let Some((limit, _)) = rest.char_indices().nth(MOST_COLUMNS - indent.len()) else {
            lines.push(format!("{indent}{rest}"));
            return lines;
        };
        let (line, after) = rest.split_at(break_point(&rest[..limit]));
        if lines.len() + 1 == most_lines {
            lines.push(format!("{indent}{line}…"));
            return lines;
        }
        lines.push(format!("{indent}{line}"));
        rest = after.trim_start();
    }
}

/// The best space in the later part of `line`, or else its end: within the fewest brackets, then before a connective,
/// then the last.
fn break_point(line: &str) -> usize {
    let mut depth = 0;
    let mut spaces = Vec::new();
    for (offset, c) in line.char_indices() {
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            ' ' if offset >= line.len() / 3 => {
                let is_before_connective = CONNECTIVES.iter().any(|word| line[offset..].starts_with(word));
                spaces.push((-depth, is_before_connective, offset));
            }
            _ => {}
        }
    }
    spaces.into_iter().max().map_or(line.len(), |(.., offset)| offset)
}
