//! What is known on one branch of a search for a contradiction, and what that makes of a term.

use rustc_hash::FxHashMap;
use verif_ir::{Map, Op, Set, Tag, Term, Type};

use super::linear::Bounds;

#[derive(Clone, Default)]
pub(super) struct Knowledge {
    /// The literals, and the disjunctions that have been assumed as wholes.
    pub truths: Map<Term, bool>,
    /// Each to an equal term that shows more.
    equals: FxHashMap<Term, Term>,
    tags: FxHashMap<Term, Tag>,
    bounds: Bounds,
    /// A count of the steps taken, which its owner may reset.
    pub work: usize,
    /// The results of [`Knowledge::reduce`] since something was last learnt.
    reduced: FxHashMap<Term, Term>,
    /// Where those terms look into something, and with which index.
    pub looks: Set<(Term, Term)>,
}

/// The collection or the heap that a term looks into, and with which index.
pub(super) fn looks(term: &Term) -> Vec<(Term, &Term)> {
    match term.as_app() {
        Some((Op::At | Op::Read, [whole, index]) | (Op::Member, [index, whole])) => vec![(whole.clone(), index)],
        Some((Op::Lookup, [map, key])) => vec![(map.domain(), key)],
        _ => Vec::new(),
    }
}

/// Of two equal terms, the one that ranks lower stands for both.
fn rank(term: &Term) -> (u8, u32) {
    let is_name = matches!(term.as_app(), None | Some((Op::Call(_) | Op::Pick(_), _)));
    let kind = match term.as_const() {
        Some(_) => 0,
        None if term.shows_layer() => 1,
        None => 2 + u8::from(is_name),
    };
    (kind, term.depth())
}

impl Knowledge {
    /// Learns a literal. Returns whether that is a contradiction.
    pub fn learn(&mut self, atom: &Term, is_true: bool) -> bool {
        if let Some(known) = self.truths.insert(atom.clone(), is_true) {
            return known != is_true;
        }
        self.work += 1;
        if !self.reduced.is_empty() {
            self.reduced.clear();
        }
        match (atom.as_app(), is_true) {
            (Some((Op::Le, [a, b])), true) => self.bounds.learn(a, b, false, &mut self.work),
            (Some((Op::Le, [a, b])), false) => self.bounds.learn(b, a, true, &mut self.work),
            (Some((Op::Eq, [a, b])), true) => {
                let (from, to) = if rank(b) <= rank(a) { (a, b) } else { (b, a) };
                if !self.leads_to(to, from) {
                    self.equals.entry(from.clone()).or_insert_with(|| to.clone());
                }
                a.ty().is_number()
                    && [(a, b), (b, a)].iter().any(|(a, b)| self.bounds.learn(a, b, false, &mut self.work))
            }
            (Some((Op::Has(tag), [boxed])), true) if !matches!(tag, Tag::Field(_)) => {
                let is_impossible = self.has(boxed, tag) == Some(false);
                if *tag != Tag::Number || !self.tags.contains_key(boxed) {
                    self.tags.insert(boxed.clone(), tag.clone());
                }
                is_impossible
            }
            _ => false,
        }
    }

    /// Whether rewriting `term` can come to `part`.
    fn leads_to(&self, term: &Term, part: &Term) -> bool {
        let (mut pending, mut seen) = (vec![term], Set::default());
        while let Some(term) = pending.pop() {
            if seen.insert(term) {
                pending.extend(term.children().iter().chain(self.equals.get(term)));
            }
        }
        seen.contains(part)
    }

    fn has(&self, boxed: &Term, tag: &Tag) -> Option<bool> {
        let known = self.tags.get(boxed)?;
        (*known != Tag::Number || *tag != Tag::Int).then(|| tag.includes(known))
    }

    /// The atom's truth value, if what is known of other atoms tells it.
    fn implied(&mut self, atom: &Term) -> Option<bool> {
        let mut is_never = |a: &Term, b: &Term, is_strict| self.bounds.rules_out(a, b, is_strict, &mut self.work);
        match atom.as_app()? {
            (Op::Le, [a, b]) if is_never(a, b, false) => Some(false),
            (Op::Le, [a, b]) if is_never(b, a, true) => Some(true),
            (Op::Eq, [a, b]) if a.ty().is_number() && (is_never(a, b, false) || is_never(b, a, false)) => Some(false),
            (Op::Eq, [a, b]) => self.truths.get(&Term::app(Op::Eq, [b.clone(), a.clone()])).copied(),
            (Op::Has(tag), [boxed]) => self.has(boxed, tag),
            _ => None,
        }
    }

    /// The term with its parts reduced. The bodies of binders are left alone.
    pub fn reduce_parts(&mut self, term: &Term) -> Term {
        let outside = term.children().len() - usize::from(!term.bound_vars().is_empty());
        let mut changed: Option<Vec<Term>> = None;
        for (n, part) in term.children()[..outside].iter().enumerate() {
            let reduced = self.reduce(part);
            if reduced != *part {
                changed.get_or_insert_with(|| term.children().to_vec())[n] = reduced;
            }
        }
        self.work += 3 * usize::from(changed.is_some());
        let term = changed.map_or_else(|| term.clone(), |parts| term.rebuilt(term.bound_vars(), parts));
        self.looks.extend(looks(&term).into_iter().map(|(whole, index)| (whole, index.clone())));
        term
    }

    /// An equal term, in which what is known has been used.
    pub fn reduce(&mut self, term: &Term) -> Term {
        if term.as_const().is_some() {
            return term.clone();
        }
        if let Some(known) = self.reduced.get(term) {
            return known.clone();
        }
        // Rewriting can bring a term back within itself.
        self.reduced.insert(term.clone(), term.clone());
        self.work += 1;
        let result = self.known(term).unwrap_or_else(|| {
            let reduced = self.reduce_parts(term);
            match reduced == *term {
                true if *term.ty() == Type::Bool => self.implied(term).map_or(reduced, Term::constant),
                true => reduced,
                false => self.reduce(&reduced),
            }
        });
        self.reduced.insert(term.clone(), result.clone());
        result
    }

    fn known(&mut self, term: &Term) -> Option<Term> {
        if let Some(truth) = self.truths.get(term) {
            return Some(Term::constant(*truth));
        }
        let other = self.equals.get(term)?.clone();
        Some(self.reduce(&other))
    }
}
