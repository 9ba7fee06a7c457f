//! The layers of an obligation's context, and their text.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::text::{Writer, list};
use crate::lexer::continues_word;
use crate::types::Type;

#[derive(Clone)]
pub enum Frame {
    /// `condition =>`
    Given(String),
    /// `let … in`, which is left out unless one of its names is used. `uses` is the part that names other things.
    Let { names: Vec<SmolStr>, text: String, uses: String },
    /// `forall binds &`
    All(Vec<Bound>),
    /// Text before and after.
    Around(String, &'static str),
}

#[derive(Clone)]
pub enum Bound {
    Always(String),
    /// Left out unless it is used.
    Variable(SmolStr, Type),
    /// A record's pattern, with these names for its fields. Left out unless one of them is used.
    Fields(Vec<SmolStr>, Type),
}

/// The words of the text so far. A field's name counts too, which can only keep a frame that was not needed.
#[derive(Default)]
struct Used(FxHashSet<SmolStr>);

impl Used {
    fn add(&mut self, text: &str) {
        self.0.extend(text.split(|c| !continues_word(c) && c != '~').map(SmolStr::from));
    }

    /// Whether any of the names is used, which they no longer are further out.
    fn take(&mut self, names: &[SmolStr]) -> bool {
        names.iter().filter(|name| self.0.remove(*name)).count() > 0
    }
}

/// The goal within the frames, of which the first is the outermost.
pub fn text(writer: Writer, frames: Vec<Frame>, goal: &str) -> String {
    let (mut used, mut before, mut after) = (Used::default(), Vec::new(), String::new());
    used.add(goal);
    for frame in frames.into_iter().rev() {
        match frame {
            Frame::Given(condition) => {
                used.add(&condition);
                before.push(format!("{condition} =>"));
            }
            Frame::Let { names, text, uses } if used.take(&names) => {
                used.add(&uses);
                before.push(text);
            }
            Frame::Let { .. } => {}
            Frame::All(all) => {
                let binds: Vec<_> = all.into_iter().filter_map(|it| bind(writer, &mut used, it)).collect();
                before.extend((!binds.is_empty()).then(|| format!("forall {} &", binds.join(", "))));
            }
            Frame::Around(opening, closing) => {
                used.add(&opening);
                before.push(opening);
                after += closing;
            }
        }
    }
    // Only `<=>` binds less tightly than `=>`.
    let needs_brackets = goal.contains("<=>") && before.first().is_some_and(|nearest| nearest.ends_with("=>"));
    before.reverse();
    before.push(if needs_brackets { format!("({goal})") } else { goal.into() });
    before.join(" ") + &after
}

fn bind(writer: Writer, used: &mut Used, bound: Bound) -> Option<String> {
    match bound {
        Bound::Always(text) => Some(text),
        Bound::Variable(name, ty) => used.0.remove(&name).then(|| format!("{name}:{}", writer.ty(&ty))),
        Bound::Fields(names, ty) => {
            let shown: Vec<_> = names.into_iter().map(|name| used.0.take(&name)).collect();
            let (record, fields) = (writer.ty(&ty), list(&shown, |name| name.as_deref().unwrap_or("-").into()));
            shown.iter().any(Option::is_some).then(|| format!("mk_{record}({fields}):{record}"))
        }
    }
}
