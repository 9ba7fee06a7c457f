//! Where boxes and arrows go.
//!
//! The main path runs straight down. Branches leave it to the right, and loops return on its left, inner ones inside
//! outer ones. General layered layouts know nothing of loops, and tangle nested ones; here structured code has no
//! crossings, and in any graph no arrow crosses a box:
//!
//! 1. [`rows`] puts each box in a row. Between two rows lies a channel that holds no box.
//! 2. [`columns`] puts boxes, and the vertical part of each arrow, side by side within the rows.
//! 3. [`routes`] joins those parts by horizontal tracks in the channels.

mod columns;
mod routes;
mod rows;

use crate::graph::{Edge, Graph, NodeId};

const MARGIN: i32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub width: i32,
    pub height: i32,
}

pub(crate) struct Layout {
    pub size: Size,
    /// The middle of each box's top side.
    pub tops: Vec<Point>,
    pub routes: Vec<Route>,
}

pub(crate) struct Route {
    pub source: NodeId,
    pub edge: Edge,
    /// The ends and the corners. Each segment is horizontal or vertical.
    pub points: Vec<Point>,
}

/// `sizes` are those of the graph's boxes.
pub(crate) fn layout(graph: &Graph, sizes: &[Size]) -> Layout {
    let rows = rows::Rows::new(graph);
    routes::route(&rows, &columns::Columns::new(graph, sizes, &rows), sizes)
}
