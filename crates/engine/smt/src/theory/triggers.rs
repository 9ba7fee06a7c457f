//! Which terms a quantifier is instantiated with: those at which the query looks into the same things as its body.

use verif_ir::{Kind, Map, Op, Term, Type, Var};

/// Something that is looked into.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Place {
    Sequence(Term),
    /// All sequences of a type that are parts of other values.
    Stored(Type),
    /// The sequences that a function gives.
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

    fn of_sequence(&mut self, seq: &Term) -> PlaceId {
        self.id(match seq.as_app() {
            None | Some((Op::Seq(_) | Op::Repeat | Op::Update | Op::Ite, _)) => Place::Sequence(seq.clone()),
            Some((op @ (Op::Call(_) | Op::Symbol(_)), _)) => Place::Result(op.clone()),
            Some(_) => Place::Stored(seq.ty().clone()),
        })
    }

    /// Notes which sequences a term may make equal.
    pub fn connect(&mut self, term: &Term) {
        let Some((op, operands)) = term.as_app() else { return };
        for seq in operands.iter().filter(|operand| operand.ty().element().is_some()) {
            let other = match op {
                Op::Eq => self.of_sequence(&operands[0]),
                Op::Ite => self.of_sequence(term),
                Op::Update if *seq == operands[0] => self.of_sequence(term),
                Op::Len | Op::At | Op::Call(_) | Op::Symbol(_) | Op::Coerce(Type::Seq(_)) => continue,
                _ => self.id(Place::Stored(seq.ty().clone())),
            };
            let own = self.of_sequence(seq);
            self.join(own, other);
        }
    }

    /// Where a term looks, and with which index.
    pub fn looks<'a>(&mut self, term: &'a Term) -> Vec<(PlaceId, &'a Term)> {
        match term.as_app() {
            Some((Op::At, [seq, index])) => vec![(self.of_sequence(seq), index)],
            Some((Op::Read, [_, cell])) => vec![(self.id(Place::Heap), cell)],
            Some((op @ (Op::Call(_) | Op::Symbol(_)), args)) => {
                let numbers = args.iter().enumerate().filter(|(_, arg)| *arg.ty() == Type::Int);
                numbers.map(|(i, arg)| (self.id(Place::Argument(op.clone(), i)), arg)).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn triggers(&mut self, var: &Var, body: &Term) -> Vec<Trigger> {
        let (mut bound, mut triggers) = (vec![var.clone()], Vec::new());
        Term::visit([body], |term| {
            match term.kind() {
                Kind::Ranged(_, inner, _) => bound.push(inner.clone()),
                Kind::Quantified(_, inner, _) => bound.extend(inner.iter().cloned()),
                _ => {}
            }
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
