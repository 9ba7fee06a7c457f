//! The horizontal parts of the arrows, and from the room that they need, the height of everything.

use verif_ir::Map;

use super::columns::{Columns, Departure, Descent};
use super::rows::Rows;
use super::{Layout, MARGIN, Point, Route, Size};
use crate::graph::NodeId;

/// From the bottom of a row to its channel's first track.
const CHANNEL_TOP: i32 = 22;
const TRACK_SPACING: i32 = 12;
/// The height of a channel with no tracks.
const CHANNEL_HEIGHT: i32 = 30;

/// Edges that share one horizontal line. In a channel these kinds lie in this order from the top, which keeps the way
/// back to a loop's head inside the way out of the loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bundle {
    From(NodeId),
    BackTo(NodeId),
    Into(NodeId),
}

impl Bundle {
    fn rank(self) -> u8 {
        match self {
            Bundle::From(_) => 0,
            Bundle::BackTo(_) => 1,
            Bundle::Into(_) => 2,
        }
    }
}

/// A horizontal part of an edge, in the channel below `row`.
struct Jog {
    row: usize,
    bundle: Bundle,
    from: i32,
    to: i32,
}

#[derive(Default)]
struct Channel {
    /// The left and right end of each bundle.
    extents: Map<Bundle, (i32, i32)>,
}

impl Channel {
    fn add(&mut self, jog: &Jog) {
        let (left, right) = self.extents.entry(jog.bundle).or_insert((jog.from, jog.from));
        *left = jog.from.min(jog.to).min(*left);
        *right = jog.from.max(jog.to).max(*right);
    }

    /// Each bundle's track. One that overlaps a shorter one lies below it.
    fn tracks(mut self) -> Map<Bundle, i32> {
        self.extents.sort_by_cached_key(|bundle, (left, right)| (bundle.rank(), right - left));
        let mut tracks: Map<Bundle, i32> = Map::default();
        for (&bundle, &(left, right)) in &self.extents {
            let earlier = self.extents.values().zip(tracks.values());
            let overlapping = earlier.filter(|((start, end), _)| *start <= right && left <= *end);
            tracks.insert(bundle, overlapping.map(|(_, track)| track + 1).max().unwrap_or(0));
        }
        tracks
    }
}

pub(super) fn route(rows: &Rows, columns: &Columns, sizes: &[Size]) -> Layout {
    let jogs: Vec<Vec<Jog>> = columns.descents.iter().map(|descent| jogs(descent, rows, columns, sizes)).collect();
    let mut channels: Vec<Channel> = std::iter::repeat_with(Channel::default).take(rows.count).collect();
    jogs.iter().flatten().for_each(|jog| channels[jog.row].add(jog));
    let tracks: Vec<Map<Bundle, i32>> = channels.into_iter().map(Channel::tracks).collect();

    let mut heights = vec![0; rows.count];
    rows.of.iter().zip(sizes).for_each(|(&row, size)| heights[row] = size.height.max(heights[row]));
    let mut row_tops = vec![MARGIN];
    for row in 0..rows.count {
        let track_count = tracks[row].values().max().map_or(0, |last| last + 1);
        row_tops.push(row_tops[row] + heights[row] + CHANNEL_HEIGHT + track_count * TRACK_SPACING);
    }
    let tops: Vec<Point> = columns.x.iter().zip(&rows.of).map(|(&x, &row)| Point { x, y: row_tops[row] }).collect();

    let track_y =
        |jog: &Jog| row_tops[jog.row] + heights[jog.row] + CHANNEL_TOP + tracks[jog.row][&jog.bundle] * TRACK_SPACING;
    let routes = columns.descents.iter().zip(&jogs).map(|(&Descent { source, edge, x, departure }, jogs)| {
        let (top, size) = (tops[source], sizes[source]);
        let mut points = match departure {
            Departure::Down => vec![Point { x, y: top.y + size.height }],
            Departure::Under => vec![Point { x: jogs[0].from, y: top.y + size.height }],
            Departure::Right => [top.x + size.width / 2, x].map(|x| Point { x, y: top.y + size.height / 2 }).into(),
        };
        points.extend(jogs.iter().flat_map(|jog| [jog.from, jog.to].map(|x| Point { x, y: track_y(jog) })));
        let (top, size) = (tops[edge.target], sizes[edge.target]);
        if edge.target > source {
            points.push(top);
        } else {
            let ends = [columns.return_x[edge.target], top.x - size.width / 2];
            points.extend(ends.map(|x| Point { x, y: top.y + size.height / 2 }));
        }
        Route { source, edge, points }
    });
    Layout { size: Size { width: columns.width, height: row_tops[rows.count] }, routes: routes.collect(), tops }
}

fn jogs(descent: &Descent, rows: &Rows, columns: &Columns, sizes: &[Size]) -> Vec<Jog> {
    let (source, target) = (descent.source, descent.edge.target);
    let mut jogs = Vec::new();
    if descent.departure == Departure::Under {
        let from = columns.x[source] + sizes[source].width / 4;
        jogs.push(Jog { row: rows.of[source], bundle: Bundle::From(source), from, to: descent.x });
    }
    let (bundle, to) = if target > source {
        (Bundle::Into(target), columns.x[target])
    } else {
        (Bundle::BackTo(target), columns.return_x[target])
    };
    if to != descent.x {
        jogs.push(Jog { row: rows.turn(source, target), bundle, from: descent.x, to });
    }
    jogs
}
