//! Which terms a quantifier is instantiated with: those at which the query looks into the same things as its body.

use verif_ir::{Map, Name, Op, Term, Type};

use super::axioms::is_handle;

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
}
