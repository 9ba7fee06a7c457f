//! The facts that depend on which terms a query has together.

use verif_ir::{Map, Op, Set, Tag, Term, Type, Value};

use super::axioms::may_hold_handle;
use super::{Universe, sets};

/// No more pairs of sets have their sizes compared.
const MOST_COMPARISONS: usize = 12;

/// No more pairs of elements are told apart by their contents.
const MOST_DISTINCTIONS: usize = 40;

/// A fact, and how many generations older than its term it counts as. The costly ones count as older.
pub(super) type Delayed = (Term, u32);

#[derive(Default)]
pub(super) struct Inventory {
    /// The kinds of box that the query can look into.
    pub tags: Set<Tag>,
    /// The sets and maps whose handles have been given their contents.
    defined: Set<Term>,
    /// The sets whose sizes are spoken of, by type.
    counted: Map<Type, Vec<Term>>,
    comparisons: usize,
    /// What is looked for in sets and maps.
    keys: Set<Term>,
}

fn is_made(term: &Term) -> bool {
    matches!(term.ty(), Type::Set(_) | Type::Map(_)) && term.shows_layer()
}

/// Brings in the size of a set's handle, which simplification might write in another way.
fn size_of(set: &Term) -> Delayed {
    (Term::int(0).at_most(&Term::app(Op::Card, [set.clone()])), 0)
}

impl Inventory {
    /// The facts that a new term calls for.
    pub fn add(&mut self, term: &Term, universe: &Universe) -> Vec<Delayed> {
        let mut facts = Vec::new();
        self.tags.extend(term.as_const().filter(|value| **value == Value::Null).map(|_| Tag::Null));
        let Some((op, operands)) = term.as_app() else { return facts };
        match (op, operands) {
            (Op::Has(tag), _) => _ = self.tags.insert(tag.clone()),
            (Op::Coerce(Type::Any), [content]) => self.tags.extend(Tag::of(content.ty())),
            (Op::Coerce(to), [boxed]) if *boxed.ty() == Type::Any => self.tags.extend(Tag::of(to)),
            (Op::Get(name), [boxed]) if *boxed.ty() == Type::Any => {
                self.tags
                    .extend(universe.layouts.iter().filter(|names| names.contains(name)).cloned().map(Tag::Record));
            }
            (Op::Member, [key, _]) | (Op::Lookup, [_, key]) => _ = self.keys.insert(key.clone()),
            (Op::Card, [set]) => self.count(set, &mut facts),
            _ => {}
        }
        // These operators' own facts look through their operands.
        if !is_made(term) && !matches!(op, Op::Card | Op::Sorted | Op::Pick(_) | Op::Symbol(_)) {
            for made in operands.iter().filter(|operand| is_made(operand) && self.defined.insert(Term::clone(operand)))
            {
                facts.extend(sets::definition(made).into_iter().map(|fact| (fact, 0)));
                facts.extend(self.counted.contains_key(made.ty()).then(|| size_of(made)));
            }
        }
        facts
    }

    fn count(&mut self, set: &Term, facts: &mut Vec<Delayed>) {
        if !self.counted.contains_key(set.ty()) {
            facts.extend(self.defined.iter().filter(|made| made.ty() == set.ty()).map(size_of));
        }
        let others = self.counted.entry(set.ty().clone()).or_default();
        let is_own = !matches!(set.as_app(), Some((Op::Intersection | Op::SetOf(_) | Op::Range | Op::Ite, _)));
        if is_own && set.card().children() == std::slice::from_ref(set) {
            for other in others.iter().take(MOST_COMPARISONS - self.comparisons) {
                facts.push((Term::and([sets::compare_sizes(set, other), sets::compare_sizes(other, set)]), 2));
                self.comparisons += 1;
            }
            others.push(set.clone());
            facts.extend(sets::enumeration(set).map(|fact| (fact, 2)));
        }
    }

    pub fn keys(&self) -> &Set<Term> {
        &self.keys
    }

    /// Equations between keys that a model could tell apart by their handles alone.
    pub fn distinctions(&self) -> Vec<Term> {
        let keys = Vec::from_iter(self.keys.iter().filter(|key| may_hold_handle(key.ty())));
        let pairs = keys.iter().enumerate().flat_map(|(n, a)| keys[..n].iter().map(move |b| (a, b)));
        pairs.filter(|(a, b)| a.ty() == b.ty()).map(|(a, b)| a.equals(b)).take(MOST_DISTINCTIONS).collect()
    }
}
