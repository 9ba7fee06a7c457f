//! The ways through a statement to its end, for goals about what it leaves behind.

use smol_str::SmolStr;

use super::context::Path;
use super::flow::{self, RECALLED};
use super::frames::{self, Bound, Frame};
use crate::syntax::{Node, Stmt, StmtKind};
use crate::types::Type;

/// Past this many ways, a branch is summed up by what it may assign.
const MOST_WAYS: usize = 6;

#[derive(Clone, Default)]
pub struct Way {
    pub frames: Vec<Frame>,
    pub has_returned: bool,
}

/// What a `return` gives its value to: the pattern, and the names in it with their types.
#[derive(Default)]
pub struct Results {
    pub pattern: String,
    pub names: Vec<(SmolStr, Type)>,
}

impl Results {
    pub fn unknown(&self) -> Frame {
        Frame::All(self.names.iter().cloned().map(|(name, ty)| Bound::Variable(name, ty)).collect())
    }
}

/// That the goal holds after each of the ways and then `last`.
pub fn conjunction(path: &Path, ways: Vec<Way>, last: &[Frame], goal: &str) -> String {
    let mut texts: Vec<_> =
        ways.into_iter().map(|way| frames::text(path.writer, [&way.frames, last].concat(), goal)).collect();
    texts.dedup();
    match &texts[..] {
        [] => "true".into(),
        [only] => only.clone(),
        _ => format!("({})", texts.join(") and (")),
    }
}

/// The ways that end normally or by `return`.
pub fn ways(path: &mut Path, s: &Stmt, results: &Results) -> Vec<Way> {
    let (outer, mut room) = (std::mem::take(&mut path.frames), MOST_WAYS - 1);
    let ways = extend(path, Way::default(), s, results, &mut room);
    path.frames = outer;
    ways
}

/// The way with the frames that `add` gives.
fn with(path: &mut Path, mut way: Way, add: impl FnOnce(&mut Path)) -> Way {
    add(path);
    way.frames.append(&mut path.frames);
    way
}

/// `room` is how many more ways may be opened.
fn extend(path: &mut Path, way: Way, s: &Stmt, results: &Results, room: &mut usize) -> Vec<Way> {
    use StmtKind::*;
    let returned = |way| Way { has_returned: true, ..way };
    match &s.kind {
        _ if way.has_returned => vec![way],
        Exit(_) | Error => Vec::new(),
        Return(None) => vec![returned(way)],
        Return(Some(value)) if !flow::calls(path, Node::Expr(value)) => {
            let (names, uses) = (results.names.iter().map(|it| it.0.clone()).collect(), path.writer.expression(value));
            let text = format!("let {} = {uses} in", results.pattern);
            vec![returned(with(path, way, |path| path.frames.push(Frame::Let { names, text, uses })))]
        }
        Block(declarations, statements) if statements.len() <= RECALLED => {
            let first = with(path, way, |path| declarations.iter().for_each(|it| flow::declare(path, it)));
            statements.iter().fold(vec![first], |ways, s| {
                ways.into_iter().flat_map(|way| extend(path, way, s, results, room)).collect()
            })
        }
        Let(local)
            if !Node::Stmt(s).children().into_iter().any(|it| matches!(it, Node::Expr(_)) && flow::calls(path, it)) =>
        {
            let way = with(path, way, |path| local.definitions.iter().for_each(|it| path.define(it, local.is_def)));
            extend(path, way, &local.body, results, room)
        }
        LetBe(local) => {
            let way = with(path, way, |path| {
                path.all([path.writer.bind(&local.bind)]);
                local.condition.iter().for_each(|condition| path.given(condition, true));
            });
            extend(path, way, &local.body, results, room)
        }
        If(test, then, otherwise) if *room > 0 && !flow::calls(path, Node::Expr(test)) => {
            *room -= 1;
            let [taken, passed] = [true, false].map(|holds| with(path, way.clone(), |path| path.given(test, holds)));
            let mut ways = extend(path, taken, then, results, room);
            ways.extend(otherwise.as_ref().map_or(vec![passed.clone()], |it| extend(path, passed, it, results, room)));
            ways
        }
        Duration(_, body) | Cycles(_, body) => extend(path, way, body, results, room),
        _ => summary(path, way, s, results),
    }
}

/// A statement by what it may assign, with one more way if it may return.
fn summary(path: &mut Path, way: Way, s: &Stmt, results: &Results) -> Vec<Way> {
    let may_return = Node::Stmt(s).descendants().any(|node| match node {
        Node::Stmt(Stmt { kind: StmtKind::Call(call), .. }) => {
            *path.spec.type_of(call) != Type::Void && !results.names.is_empty()
        }
        Node::Stmt(inner) => matches!(inner.kind, StmtKind::Return(_)),
        _ => false,
    });
    let is_last = matches!(s.kind, StmtKind::Return(_) | StmtKind::Call(_));
    let mut ways = Vec::new();
    if may_return {
        let left = with(path, way.clone(), |path| {
            flow::forget(path, Node::Stmt(s));
            path.frames.push(results.unknown());
        });
        ways.push(Way { has_returned: true, ..left });
    }
    ways.extend((!may_return || !is_last).then(|| with(path, way, |path| flow::pass(path, s))));
    ways
}
