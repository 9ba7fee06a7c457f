//! What all the tests of one program share. Each part is worked out when it is first needed, from the program and the
//! seed alone.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use verif_eval::Machine;
use verif_ir::{Datatypes, Deadline, Map, ProcedureId, Set, Shape, Type, Value};

use crate::domain::Domain;
use crate::every::Listing;
use crate::extent::Extent;
use crate::stock::Stock;

/// How many parts of one of the program's constants are kept, and how many in all.
const PARTS_OF_ONE: usize = 200;
const PARTS: usize = 4_000;

/// How many of them are kept for one shape, and the steps that finding those may take.
const FITTING: usize = 32;
const FITTING_STEPS: u64 = 100_000;

pub struct Supply<'a> {
    pub(crate) machine: Machine<'a>,
    pub(crate) datatypes: &'a Datatypes,
    pub(crate) seed: u64,
    pub(crate) deadline: Deadline,
    /// For each named shape, like `fitting`.
    pub(crate) listings: Vec<Cell<Listing>>,
    fitting: Vec<OnceCell<Vec<Value>>>,
    outlines: OnceCell<Vec<Outline>>,
    constants: OnceCell<Set<Value>>,
    extents: RefCell<Map<ProcedureId, Rc<Extent>>>,
    /// `None` while it is being made.
    stocks: RefCell<Map<ProcedureId, Option<Rc<Stock>>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Outline {
    /// How many layers the shallowest value has.
    height: usize,
    has_reference: bool,
}

impl<'a> Supply<'a> {
    /// The machine may be that of any of the program's procedures.
    pub fn new(machine: Machine<'a>, datatypes: &'a Datatypes, seed: u64, deadline: Deadline) -> Self {
        let listings = machine.shapes().iter().map(|_| Cell::default()).collect();
        let (fitting, (outlines, constants, extents, stocks)) =
            (vec![OnceCell::new(); machine.shapes().len()], Default::default());
        Supply { machine, datatypes, seed, deadline, listings, fitting, outlines, constants, extents, stocks }
    }

    pub fn machine(&self) -> &Machine<'a> {
        &self.machine
    }

    pub(crate) fn extent(&self, predicate: ProcedureId) -> Rc<Extent> {
        let read = || Rc::new(Extent::of_predicate(&self.machine, predicate));
        self.extents.borrow_mut().entry(predicate).or_insert_with(read).clone()
    }

    /// Values of `inner` that the predicate accepts. There is no stock of those that depend on a heap.
    pub(crate) fn stock(&self, inner: &Shape, predicate: ProcedureId) -> Option<Rc<Stock>> {
        if let Some(known) = self.stocks.borrow().get(&predicate) {
            return known.clone().filter(|stock| stock.inner == *inner);
        }
        self.stocks.borrow_mut().insert(predicate, None);
        let stock = (!self.has_reference(inner)).then(|| Rc::new(Stock::new(self, inner, predicate)));
        self.stocks.borrow_mut().insert(predicate, stock.clone());
        stock
    }

    /// The values of the program's constants, and the parts of those, that are of a named shape.
    pub(crate) fn constants_of(&self, index: usize) -> &[Value] {
        self.fitting[index].get_or_init(|| self.constants_in(&self.machine.shapes()[index]))
    }

    pub(crate) fn constants_in(&self, shape: &Shape) -> Vec<Value> {
        let mut domain = Domain::new(&self.machine, &[]);
        let fits = |value: &&Value| domain.work < FITTING_STEPS && domain.contains(shape, value) == Some(true);
        self.constants().iter().filter(fits).take(FITTING).cloned().collect()
    }

    fn constants(&self) -> &Set<Value> {
        self.constants.get_or_init(|| {
            let ids = (0..self.machine.procedures().len()).map(ProcedureId);
            let mut all = Set::default();
            for whole in ids.filter_map(|id| self.machine.constant(id, self.deadline)) {
                let (mut parts, mut next) = (vec![whole.content()], 0);
                while let Some(&part) = parts.get(next) {
                    parts.extend(part.parts().iter().map(Value::content).take(PARTS_OF_ONE - parts.len()));
                    next += 1;
                }
                all.extend(parts.into_iter().take(PARTS - all.len()).cloned());
            }
            all
        })
    }

    /// How many layers the shallowest value has. It is the largest number if every value has a cycle.
    pub(crate) fn height(&self, shape: &Shape) -> usize {
        outline(shape, self.outlines()).height
    }

    pub(crate) fn has_reference(&self, shape: &Shape) -> bool {
        outline(shape, self.outlines()).has_reference
    }

    fn outlines(&self) -> &[Outline] {
        self.outlines.get_or_init(|| {
            let shapes = self.machine.shapes();
            let mut named = vec![Outline { height: usize::MAX, has_reference: false }; shapes.len()];
            loop {
                let before = named.clone();
                for index in (0..shapes.len()).rev().chain(0..shapes.len()) {
                    named[index] = outline(&shapes[index], &named);
                }
                if named == before {
                    return named;
                }
            }
        })
    }
}

fn outline(shape: &Shape, named: &[Outline]) -> Outline {
    let leaf = Outline { height: 0, has_reference: false };
    let both = |a: Outline, b: &Shape| {
        let b = outline(b, named);
        Outline { height: a.height.max(b.height.saturating_add(1)), has_reference: a.has_reference || b.has_reference }
    };
    match shape {
        Shape::Of(ty) => Outline { has_reference: matches!(ty, Type::Ref | Type::Heap), ..leaf },
        Shape::Parameter | Shape::Null | Shape::Constant(_) | Shape::AtLeast(_) => leaf,
        Shape::Seq(element) | Shape::Set(element) => Outline { height: 0, ..both(leaf, element) },
        Shape::Map(key, target) => Outline { height: 0, ..both(both(leaf, key), target) },
        Shape::NonEmpty(inner) => match &**inner {
            Shape::Seq(element) | Shape::Set(element) => both(leaf, element),
            other => both(leaf, other),
        },
        Shape::Record { fields, .. } => fields.iter().fold(leaf, |so_far, (_, field)| both(so_far, field)),
        Shape::Ref(target) => Outline { has_reference: true, ..both(leaf, target) },
        Shape::Function { result, .. } => both(leaf, result),
        Shape::Union(shapes) => shapes.iter().fold(Outline { height: usize::MAX, ..leaf }, |a, b| {
            let b = outline(b, named);
            Outline { height: a.height.min(b.height), has_reference: a.has_reference || b.has_reference }
        }),
        Shape::Where(inner, _) => outline(inner, named),
        Shape::Named(index) => named[*index],
    }
}
