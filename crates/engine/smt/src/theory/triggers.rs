//! Which terms a quantifier is instantiated with: those at which the query looks into the same things as its body.

use verif_ir::{Map, Name, Op, Term, Type};

use super::axioms::is_handle;
use super::binder::Binder;

/// Something that is looked into.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Place {
    Collection(Term),
    /// The collections in this field of plain records.
    Field(Name, Type),
    /// All collections of a type that are other parts of values.
    Stored(Type),
    /// The collections that a function gives.
    Result(Op),
    Argument(Op, usize),
    Heap,
}

/// The number of a [`Place`].
pub(super) type PlaceId = usize;

/// Places, in families of those that may be equal (union-find).
#[derive(Default)]
pub(super) struct Places(Map<Place, PlaceId>);

/// A subterm that looks into `place` at `sign * var + offset`.
#[derive(PartialEq)]
pub(super) struct Trigger {
    pub place: PlaceId,
    is_negated: bool,
    offset: Option<Term>,
}

impl Trigger {
    /// The value of the bound variable at which the subterm looks at `index`.
    pub fn solve(&self, index: &Term) -> Term {
        match &self.offset {
            None => index.clone(),
            Some(offset) if self.is_negated => offset.minus(index),
            Some(offset) => index.minus(offset),
        }
    }
}

impl Places {
    fn id(&mut self, place: Place) -> PlaceId {
        let next = self.0.len();
        let entry = self.0.entry(place);
        let id = entry.index();
        entry.or_insert(next);
        id
    }

    pub fn family(&mut self, mut id: PlaceId) -> PlaceId {
        while self.0[id] != id {
            self.0[id] = self.0[self.0[id]];
            id = self.0[id];
        }
        id
    }

    fn join(&mut self, a: PlaceId, b: PlaceId) {
        let (a, b) = (self.family(a), self.family(b));
        self.0[a] = b;
    }

    /// A map and its domain are one place.
    fn of(&mut self, collection: &Term) -> PlaceId {
        self.id(match collection.as_app() {
            Some((Op::Domain, [map])) => return self.of(map),
            Some((op @ (Op::Call(_) | Op::Symbol(_)), _)) => Place::Result(op.clone()),
            Some((Op::Get(name), _)) => Place::Field(name.clone(), collection.ty().clone()),
            None | Some((Op::Repeat | Op::Update | Op::Ite, _)) => Place::Collection(collection.clone()),
            Some((op, _)) if collection.shows_layer() && !matches!(op, Op::Coerce(_)) => {
                Place::Collection(collection.clone())
            }
            Some(_) => Place::Stored(collection.ty().clone()),
        })
    }

    /// Notes which collections a term may make equal.
    pub fn connect(&mut self, term: &Term) {
        let Some((op, operands)) = term.as_app() else { return };
        for (n, part) in operands.iter().enumerate().filter(|(_, operand)| is_handle(operand.ty())) {
            let other = match op {
                Op::Eq => self.of(&operands[0]),
                Op::Ite => self.of(term),
                Op::Update if n == 0 => self.of(term),
                Op::Record(names) => self.id(Place::Field(names[n].clone(), part.ty().clone())),
                Op::Seq(_) | Op::Repeat | Op::Update | Op::Coerce(Type::Any) | Op::Closure(..) => {
                    self.id(Place::Stored(part.ty().clone()))
                }
                _ => continue,
            };
            let own = self.of(part);
            self.join(own, other);
        }
    }

    /// Where a term looks, and with which index.
    pub fn looks<'a>(&mut self, term: &'a Term) -> Vec<(PlaceId, &'a Term)> {
        match term.as_app() {
            Some((Op::At | Op::Lookup, [collection, index]) | (Op::Member, [index, collection])) => {
                vec![(self.of(collection), index)]
            }
            Some((Op::Read, [_, cell])) => vec![(self.id(Place::Heap), cell)],
            Some((op @ (Op::Call(_) | Op::Symbol(_)), args)) => {
                args.iter().enumerate().map(|(i, arg)| (self.id(Place::Argument(op.clone(), i)), arg)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Only a value that is looked for in a set can be known to be in it, so that is all that a handle needs.
    pub fn triggers(&mut self, binder: &Binder) -> Vec<Trigger> {
        if let Some(set) = binder.set.as_ref().filter(|set| !set.shows_layer()) {
            return vec![Trigger { place: self.of(set), is_negated: false, offset: None }];
        }
        let var = &binder.var;
        let (mut bound, mut triggers) = (vec![var.clone()], Vec::new());
        Term::visit([&binder.claim], |term| {
            bound.extend(term.bound_vars().iter().cloned());
            for (place, index) in self.looks(term) {
                let is_ground = |offset: &Term| !offset.vars().iter().any(|var| bound.contains(var));
                let trigger = match index.ty() {
                    _ if *index == **var => Trigger { place, is_negated: false, offset: None },
                    Type::Int if var.ty() == index.ty() => {
                        let offsets = [(false, index.minus(var)), (true, index.plus(var))];
                        let Some((is_negated, offset)) = offsets.into_iter().find(|(_, o)| is_ground(o)) else {
                            continue;
                        };
                        Trigger { place, is_negated, offset: Some(offset) }
                    }
                    _ => continue,
                };
                if !triggers.contains(&trigger) {
                    triggers.push(trigger);
                }
            }
            true
        });
        triggers
    }
}
