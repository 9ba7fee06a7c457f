//! Builds values from shapes. A [`Source`] makes every decision.

use verif_ir::{FunctionBody, Name, ProcedureId, Shape, Type, Value};

use crate::domain::{Domain, spelt_out};
use crate::sources::{Bounds, Chance, Odometer, Source};
use crate::{Generator, Supply, repair};

/// Past this depth of collections, cells and recursion, or this many values in one input, only ways out are taken.
const SOFT_DEPTH: usize = 3;
const SOFT_SIZE: usize = 100;
const MOST_DEPTH: usize = 14;

/// The values that one set of arguments may take to build, rejected ones included.
const FUEL: usize = 3_000;

/// What building one value costs, in steps.
const VALUE_COST: u64 = 12;

/// The field that stands for all those that an open record's type does not name.
const HIDDEN_FIELD: &str = "hidden";

pub(crate) struct Builder<'b, 'a> {
    pub supply: &'b Supply<'a>,
    pub chance: Chance<'b, 'a>,
    /// If there is one, it decides in place of chance.
    pub odometer: Option<&'b mut Odometer>,
    pub cells: Vec<Value>,
    /// The shape of each cell. Only references to the same shape may alias.
    pub targets: Vec<Shape>,
    /// Whether some invariant was met on cells that were unfinished, or that have changed since.
    pub is_doubtful: bool,
    /// How many repairs are under way, one for the sake of another.
    pub repairs: usize,
    /// In steps.
    pub work: u64,
    /// The cells and the named shapes that are being built.
    open_cells: Vec<usize>,
    open_names: Vec<usize>,
    /// The values of named shapes so far. They recur, so that an argument is a key of a map beside it.
    made: Vec<(usize, Value)>,
    /// What the invariants around the next integer say of it.
    bounds: Bounds,
    size: usize,
    fuel: usize,
}

impl<'b, 'a> Builder<'b, 'a> {
    pub fn new(
        supply: &'b Supply<'a>,
        generator: &'b mut Generator<'a>,
        odometer: Option<&'b mut Odometer>,
        cells: Vec<Value>,
    ) -> Self {
        Builder {
            supply,
            chance: Chance::new(generator),
            odometer,
            targets: vec![Shape::Union(Vec::new()); cells.len()],
            cells,
            is_doubtful: false,
            repairs: 0,
            work: 0,
            open_cells: Vec::new(),
            open_names: Vec::new(),
            made: Vec::new(),
            bounds: (None, None),
            size: 0,
            fuel: FUEL,
        }
    }

    pub fn source(&mut self) -> &mut dyn Source {
        match &mut self.odometer {
            Some(odometer) => *odometer,
            None => &mut self.chance,
        }
    }

    pub fn contains(&mut self, shape: &Shape, value: &Value) -> bool {
        let mut domain = Domain::new(&self.supply.machine, &self.cells);
        let verdict = domain.contains(shape, value);
        self.work += domain.work;
        verdict == Some(true)
    }

    pub fn accepts(&mut self, predicate: ProcedureId, value: &Value) -> Option<bool> {
        let mut domain = Domain::new(&self.supply.machine, &self.cells);
        let verdict = domain.accepts(predicate, value);
        self.work += domain.work;
        verdict
    }

    /// A value that may be as large as the first was.
    pub fn input(&mut self, shape: &Shape, ty: &Type) -> Option<Value> {
        self.size = 0;
        self.value(shape, ty, 0)
    }

    pub fn value(&mut self, shape: &Shape, ty: &Type, depth: usize) -> Option<Value> {
        self.fuel = self.fuel.checked_sub(1).filter(|_| depth <= MOST_DEPTH)?;
        (self.size, self.work) = (self.size + 1, self.work + VALUE_COST);
        let bounds = std::mem::take(&mut self.bounds);
        let value = match shape {
            Shape::Of(Type::Int) | Shape::Parameter => Value::Int(self.source().integer(bounds)?),
            Shape::AtLeast(least) => Value::Int(self.source().integer((bounds.0.max(Some(*least)), bounds.1))?),
            Shape::Of(own) => return self.of_type(own, ty, depth),
            Shape::Null => Value::Null,
            Shape::Constant(value) => value.clone(),
            Shape::Seq(_) | Shape::Set(_) | Shape::Map(..) => self.collection(shape, 0, ty, depth)?,
            Shape::NonEmpty(inner) => self.collection(inner, 1, ty, depth)?,
            Shape::Record { fields, is_open } => return self.record(fields, *is_open, ty, depth),
            Shape::Ref(target) => self.reference(target, depth)?,
            Shape::Function { signature, result, .. } => {
                Value::function(*signature, FunctionBody::Constant(self.value(result, &Type::Any, depth + 1)?))
            }
            Shape::Union(shapes) => return self.alternative(shapes, ty, depth),
            Shape::Where(inner, predicate) => {
                self.bounds = bounds;
                return self.stocked(inner, *predicate, ty, depth);
            }
            Shape::Named(index) => {
                self.bounds = bounds;
                return self.named(*index, ty, depth);
            }
        };
        value.coerced(ty)
    }

    fn is_lean(&self, depth: usize) -> bool {
        depth > SOFT_DEPTH || self.size > SOFT_SIZE
    }

    fn of_type(&mut self, own: &Type, ty: &Type, depth: usize) -> Option<Value> {
        let shape = match own {
            Type::Any => {
                let plain = [Type::Bool, Type::Int, Type::seq(Type::Int)].map(Shape::Of);
                Shape::Union([Shape::Null].into_iter().chain(plain).collect())
            }
            Type::Ref => Shape::Ref(Box::new(Shape::Of(Type::Int))),
            Type::Heap => return Some(Value::Heap(Default::default())),
            Type::Function => return None,
            _ if let Some(shape) = spelt_out(own) => shape,
            _ => {
                return self
                    .source()
                    .scalar(own)
                    .and_then(|value| if own == ty { Some(value) } else { value.coerced(ty) });
            }
        };
        self.value(&shape, ty, depth)
    }

    fn collection(&mut self, shape: &Shape, least: usize, ty: &Type, depth: usize) -> Option<Value> {
        let is_collection = |value: &Value| !matches!(value, Value::Record(_)) && !value.parts().is_empty();
        if self.source().once_in(8)
            && let Some(literal) = self.chance.generator.literal(is_collection)
            && self.contains(shape, &literal)
        {
            return Some(literal);
        }
        let length = if self.is_lean(depth) { least } else { self.source().length(depth).max(least) };
        // A long collection is only worth having if its items are small.
        let size = self.size;
        let has_room = |builder: &Self, n: usize| n < least || builder.size < size + SOFT_SIZE + 3 * n;
        let (mut parts, member) = (Vec::new(), ty.member().unwrap_or(&Type::Any));
        let (shapes, types, whole) = match (shape, ty) {
            (Shape::Seq(element), _) => (vec![element], [member; 2], Type::seq(member.clone())),
            (Shape::Set(element), _) => (vec![element], [member; 2], Type::set(member.clone())),
            (Shape::Map(key, target), Type::Map(own)) => (vec![key, target], [&own.0, &own.1], ty.clone()),
            (Shape::Map(key, target), _) => (vec![key, target], [member; 2], Type::map(Type::Any, Type::Any)),
            _ => return self.value(shape, ty, depth).filter(|value| !value.content().parts().is_empty()),
        };
        for n in 0..length {
            let entry = shapes.iter().zip(types).map(|(shape, ty)| self.value(shape, ty, depth + 1));
            match entry.collect::<Option<Vec<_>>>() {
                Some(entry) => parts.extend(entry),
                None if n < least => return None,
                None => break,
            }
            if !has_room(self, n + 1) {
                break;
            }
        }
        if let (Shape::Seq(element), None) = (shape, &self.odometer) {
            let drawn = parts.clone();
            if self.chance.arrange(&mut parts) && !parts.iter().all(|item| self.contains(element, item)) {
                parts = drawn;
            }
        }
        Value::collection(&whole, parts)
    }

    fn record(&mut self, fields: &[(Name, Shape)], is_open: bool, ty: &Type, depth: usize) -> Option<Value> {
        let field = |(name, shape): &(Name, Shape)| Some((name.clone(), self.value(shape, ty.field(name)?, depth)?));
        let mut values: Vec<(Name, Value)> = fields.iter().map(field).collect::<Option<_>>()?;
        let can_grow = is_open && *ty == Type::Any && fields.iter().all(|(name, _)| **name != *HIDDEN_FIELD);
        if can_grow && self.source().pick(2) == 1 {
            values.push((HIDDEN_FIELD.into(), self.value(&Shape::Of(Type::Int), ty, depth)?));
            values.sort();
        }
        let record =
            Value::record(values.iter().map(|(name, _)| name.clone()).collect(), values.into_iter().map(|f| f.1));
        Some(if *ty == Type::Any { Value::Boxed(record.into()) } else { record })
    }

    /// A reference to a cell that is still being built closes a cycle.
    fn reference(&mut self, target: &Shape, depth: usize) -> Option<Value> {
        let is_lean = self.is_lean(depth);
        let may_close = is_lean || self.supply.height(target) == usize::MAX || self.source().once_in(2);
        let can_alias = |cell: &usize| self.targets[*cell] == *target && (may_close || !self.open_cells.contains(cell));
        let known = Vec::from_iter((0..self.cells.len()).filter(can_alias));
        if !known.is_empty() && (is_lean || self.source().pick(2) == 1) {
            let cell = known[self.source().pick(known.len())];
            self.is_doubtful |= self.open_cells.contains(&cell);
            return Some(Value::Ref(cell));
        }
        let (cell, made) = (self.cells.len(), self.made.len());
        self.cells.push(Value::Null);
        self.targets.push(target.clone());
        self.open_cells.push(cell);
        let content = self.value(target, &Type::Any, depth + usize::from(self.open_cells.len() > 1));
        self.open_cells.pop();
        if content.is_none() {
            self.cells.truncate(cell);
            self.targets.truncate(cell);
            self.made.truncate(made);
        }
        self.cells[..].get_mut(cell)?.clone_from(&content?);
        Some(Value::Ref(cell))
    }

    fn alternative(&mut self, shapes: &[Shape], ty: &Type, depth: usize) -> Option<Value> {
        let mut shapes = Vec::from_iter(shapes);
        // The first alternative is also the odometer's simplest, so it must lead out of a recursion.
        if self.is_lean(depth) || self.odometer.is_some() {
            shapes.sort_by_cached_key(|shape| self.supply.height(shape));
        }
        if self.is_lean(depth) {
            let least = self.supply.height(shapes.first()?);
            shapes.retain(|shape| self.supply.height(shape) == least);
        }
        let first = self.source().pick(shapes.len().max(1));
        shapes.iter().cycle().skip(first).take(shapes.len().min(2)).find_map(|shape| self.value(shape, ty, depth))
    }

    fn named(&mut self, index: usize, ty: &Type, depth: usize) -> Option<Value> {
        let supply = self.supply;
        let earlier = if self.source().once_in(4) {
            let made = Vec::from_iter(self.made.iter().filter(|made| made.0 == index).map(|made| &made.1));
            self.chance.generator.random.choice(made).filter(|_| !self.open_names.contains(&index))
        } else if self.source().once_in(6) {
            self.chance.generator.random.choice(supply.constants_of(index))
        } else {
            None
        };
        let value = earlier.and_then(|value| value.coerced(ty)).or_else(|| {
            let depth = depth + usize::from(self.open_names.contains(&index));
            self.open_names.push(index);
            let value = self.value(&supply.machine.shapes()[index], ty, depth);
            self.open_names.pop();
            value
        });
        self.bounds = (None, None);
        self.made.extend(value.clone().map(|value| (index, value)));
        value
    }

    /// A value that meets an invariant: a new one where that is easy, and otherwise mostly one from the stock.
    fn stocked(&mut self, inner: &Shape, predicate: ProcedureId, ty: &Type, depth: usize) -> Option<Value> {
        let bounds = std::mem::take(&mut self.bounds);
        let stock = self.supply.stock(inner, predicate);
        let (values, is_easy) = stock.as_ref().map_or((&[][..], true), |stock| (&stock.values[..], stock.is_easy));
        let is_lean = self.is_lean(depth);
        let attempts = match () {
            _ if self.odometer.is_some() => usize::from(values.is_empty()),
            _ if is_easy && (!is_lean || values.is_empty()) => 3,
            _ if is_lean => 0,
            _ => usize::from(self.source().once_in(if values.is_empty() { 2 } else { 6 })),
        };
        let new = (0..attempts).find_map(|_| {
            self.bounds = bounds;
            self.constrained(inner, predicate, ty, depth)
        });
        new.or_else(|| {
            let count = if is_lean { values.len().div_ceil(3) } else { values.len() };
            values.get(self.source().pick(count.max(1)))?.coerced(ty)
        })
    }

    /// One attempt on a new value that meets an invariant.
    pub fn constrained(&mut self, inner: &Shape, predicate: ProcedureId, ty: &Type, depth: usize) -> Option<Value> {
        let extent = self.supply.extent(predicate);
        self.bounds = (self.bounds.0.max(extent.least), self.bounds.1.into_iter().chain(extent.most).min());
        let value = self.value(inner, ty, depth)?;
        match self.accepts(predicate, &value) {
            Some(true) => Some(value),
            // It may have read a cell that is still being built.
            None if self.is_doubtful && !self.open_cells.is_empty() => Some(value),
            _ => repair::invariant(self, inner, predicate, &value),
        }
    }
}
