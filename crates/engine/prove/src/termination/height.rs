//! How deeply one value nests, compared with another, from what its term shows.
//!
//! A scalar and an empty collection have height 0, and any other value one more than its highest part. The terms are
//! those of a run, in which each part that is taken is there.

use rustc_hash::FxHashMap;
use verif_ir::{Binder, Kind, Op, Term, Type};

/// A number that the height of `value` exceeds that of `root` by at most. Each of `drawn` is an element of its source.
pub(super) fn excess(value: &Term, root: &Term, drawn: &[(Term, Term)]) -> Option<i32> {
    Heights { root, drawn: drawn.to_vec(), known: FxHashMap::default() }.of(value, 0)
}

pub(super) fn can_nest(ty: &Type) -> bool {
    match ty {
        Type::Any => true,
        Type::Seq(element) | Type::Set(element) => can_nest(element),
        Type::Map(parts) => can_nest(&parts.0) || can_nest(&parts.1),
        Type::Record(fields) => fields.iter().any(|(_, ty)| can_nest(ty)),
        _ => false,
    }
}

fn is_scalar(term: &Term) -> bool {
    let content = term.in_box().unwrap_or(term);
    term.as_const().is_some_and(|value| value.parts().is_empty())
        || content.items() == Some(&[])
        || !matches!(content.ty(), Type::Any | Type::Seq(_) | Type::Set(_) | Type::Map(_) | Type::Record(_))
}

struct Heights<'a> {
    root: &'a Term,
    drawn: Vec<(Term, Term)>,
    known: FxHashMap<(Term, i32), Option<i32>>,
}

impl Heights<'_> {
    /// `floor` is an excess that a scalar is known to stay within.
    fn of(&mut self, term: &Term, floor: i32) -> Option<i32> {
        if term == self.root {
            return Some(0);
        }
        if let Some(known) = self.known.get(&(term.clone(), floor)) {
            return *known;
        }
        let excess = self.by_cases(term, floor);
        self.known.insert((term.clone(), floor), excess);
        excess
    }

    fn highest<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>, floor: i32) -> Option<i32> {
        let nested = terms.into_iter().filter(|term| !is_scalar(term));
        let all: Vec<i32> = nested.map(|term| self.of(term, floor)).collect::<Option<_>>()?;
        Some(all.into_iter().max().unwrap_or(floor))
    }

    fn by_cases(&mut self, term: &Term, floor: i32) -> Option<i32> {
        if let Some((_, source)) = self.drawn.iter().rfind(|(element, _)| element == term).cloned() {
            return Some(self.of(&source, floor)? - 1);
        }
        if let Kind::Bound(binder, var, parts) = term.kind()
            && *term.ty() != Type::Bool
        {
            let (source, (var, body)) = (self.of(&parts[0], floor)?, parts[1].opened(var));
            self.drawn.push((var.term(), parts[0].clone()));
            return Some(source.max(self.of(&body, source - 1)? + i32::from(*binder == Binder::Tabulate)));
        }
        use Op::*;
        match term.as_app() {
            Some((Get(_) | At | Lookup | Pick(_), [whole, ..])) => Some(self.of(whole, floor)? - 1),
            Some((Coerce(_) | Slice | Reverse | Elements | Sorted | Values | Domain | Difference, [whole, ..])) => {
                self.of(whole, floor)
            }
            _ if is_scalar(term) => Some(floor),
            Some((Intersection, [a, b])) => self.of(a, floor).or_else(|| self.of(b, floor)),
            Some((Union | Concat | Override, [a, b]) | (Ite, [_, a, b])) => {
                Some(self.of(a, floor)?.max(self.of(b, floor)?))
            }
            Some((Record(_) | Seq(_) | SetOf(_) | MapOf(..), parts)) => Some(self.highest(parts, floor)? + 1),
            Some((Set(_) | Update | Put, [whole, parts @ ..])) => {
                let whole = self.of(whole, floor)?;
                Some(whole.max(self.highest(parts, whole - 1)? + 1))
            }
            _ => None,
        }
    }
}
