//! Freshness and frames.
//!
//! Whatever may allocate (a `new`, a call, a loop) is an event, and events are numbered in the order of the text,
//! which on any path is the order of time. A reference's birth is the event that allocated it. No term can give a
//! reference that is younger than all of its variables.

use rustc_hash::{FxHashMap, FxHashSet};
use verif_ir::{Name, Op, Program, Quantifier, Shape, Symbol, Tag, Term, Type, Value, Var};

const BIRTH: &str = "birth";
/// That a boxed value of the named shape with this index reaches a cell in a heap.
const REACHES: &str = "reaches";

/// How many references are followed within a value whose shape is not known.
const MOST_FOLLOWED: usize = 3;

pub(super) struct Heaps<'a> {
    program: &'a Program,
    now: usize,
    /// The event after which each variable got its value.
    times: FxHashMap<Term, usize>,
    /// The reference that each heap allocates next.
    next: FxHashMap<Term, Term>,
    allocated: FxHashSet<Term>,
    fields: FxHashMap<(Term, Name), Term>,
    /// For a heap that differs from an earlier one only in some fields: that one, those fields, and the event.
    framed: FxHashMap<Term, (Term, Vec<Name>, usize)>,
}

fn birth(cell: &Term) -> Term {
    Symbol::apply(BIRTH, 0, Type::Int, [cell.clone()])
}

fn may_hold_reference(ty: &Type) -> bool {
    match ty {
        Type::Char | Type::Quote => false,
        Type::Set(element) => may_hold_reference(element),
        Type::Map(parts) => may_hold_reference(&parts.0) || may_hold_reference(&parts.1),
        Type::Ref | Type::Any | Type::Heap | Type::Function => true,
        Type::Seq(element) => may_hold_reference(element),
        Type::Record(fields) => fields.iter().any(|(_, ty)| may_hold_reference(ty)),
        Type::Bool | Type::Int | Type::Real | Type::Array(_) | Type::Data(_) | Type::Byte => false,
    }
}

/// A boxed record with some fields taken from another.
fn with_fields(record: Term, other: &Term, fields: &[Name]) -> Term {
    fields.iter().fold(record, |record, name| Term::simplify(Op::Set(name.clone()), vec![record, other.get(name)]))
}

fn some_element(seq: &Term, test: impl FnOnce(&Term) -> Term) -> Term {
    let i = Var::new("i", Type::Int);
    let body = test(&seq.at(&i));
    Term::over_range(Quantifier::Exists, i, Term::int(0), seq.length(), body)
}

impl<'a> Heaps<'a> {
    pub fn new(program: &'a Program) -> Self {
        let (now, times, next, allocated, fields, framed) = Default::default();
        Heaps { program, now, times, next, allocated, fields, framed }
    }

    pub fn begin_event(&mut self) {
        self.now += 1;
    }

    /// Notes that the variable gets its value now.
    pub fn introduce(&mut self, var: Var) -> Term {
        self.times.insert(var.term(), self.now);
        var.term()
    }

    /// Applies any operator that needs no procedure.
    pub fn apply(&mut self, op: &Op, mut args: Vec<Term>) -> Term {
        match op {
            Op::NextRef => self.next_reference(&args[0]),
            Op::Allocate => {
                let cell = self.next_reference(&args[0]);
                args.insert(1, cell);
                Term::app(Op::Write, args)
            }
            Op::Read => self.read(&args[0], &args[1]),
            Op::Get(name) if *args[0].ty() == Type::Any => self.field(&args[0], name),
            _ => Term::simplify(op.clone(), args),
        }
    }

    fn next_reference(&mut self, heap: &Term) -> Term {
        if !self.next.contains_key(heap) {
            self.begin_event();
            let cell = self.introduce(Var::new("new", Type::Ref));
            self.allocated.insert(cell.clone());
            self.next.insert(heap.clone(), cell);
        }
        self.next[heap].clone()
    }

    /// A field that a boxed record is known to have. What writes other fields does not touch it, whichever cell that is in.
    fn field(&mut self, record: &Term, name: &Name) -> Term {
        let key = (record.clone(), name.clone());
        if let Some(known) = self.fields.get(&key) {
            return known.clone();
        }
        let field = match record.as_app() {
            Some((Op::Set(written), [_, value])) if written == name => value.clone(),
            Some((Op::Set(_), [before, _])) => self.field(before, name),
            Some((Op::Read, [heap, cell])) => match heap.as_app() {
                Some((Op::Write, [before, written, content])) if matches!(content.as_app(), Some((Op::Set(_), _))) => {
                    let [old, replaced] = [cell, written].map(|cell| self.field(&self.read(before, cell), name));
                    let new = self.field(content, name);
                    if new == replaced { old } else { Term::ite(&cell.equals(written), &new, &old) }
                }
                Some((Op::Ite, [condition, a, b])) => {
                    let [a, b] = [a, b].map(|heap| self.field(&self.read(heap, cell), name));
                    Term::ite(condition, &a, &b)
                }
                _ => record.get(name),
            },
            _ => record.get(name),
        };
        self.fields.insert(key, field.clone());
        field
    }

    fn read(&self, mut heap: &Term, cell: &Term) -> Term {
        let is_younger =
            |a: &Term, b: &Term| self.allocated.contains(a) && self.time(b).is_some_and(|b| b < self.times[a]);
        while let Some((Op::Write, [before, written, _])) = heap.as_app()
            && (is_younger(cell, written) || is_younger(written, cell))
        {
            heap = before;
        }
        match self.framed.get(heap) {
            Some((before, fields, event)) if self.time(cell).is_some_and(|time| time < *event) => {
                with_fields(self.read(before, cell), &heap.read(cell), fields)
            }
            _ => heap.read(cell),
        }
    }

    /// The latest event that a term's references can stem from.
    fn time(&self, term: &Term) -> Option<usize> {
        let vars = term.vars().into_iter().filter(|var| may_hold_reference(var.ty()));
        vars.map(|var| self.times.get(&*var).copied()).try_fold(0, |latest, time| Some(latest.max(time?)))
    }

    pub fn about(&self, term: &Term) -> Option<Term> {
        if let Some((Op::Member, [cell, set])) = term.as_app() {
            let time = Term::int((*cell.ty() == Type::Ref).then(|| self.time(set))??);
            return Some(term.implies(&birth(cell).at_most(&time)));
        }
        let time = Term::int((*term.ty() == Type::Ref).then(|| self.time(term))??);
        Some(if self.allocated.contains(term) { birth(term).equals(&time) } else { birth(term).at_most(&time) })
    }

    /// That the present event has left alone the older cells, except those that `may_change` gives.
    pub fn frame(&mut self, before: &Term, after: &Term, may_change: impl FnOnce(&Self, &Term) -> Term) -> Term {
        let cell = Var::new("cell", Type::Ref);
        let is_new = Term::int(self.now).at_most(&birth(&cell));
        let body = Term::or([is_new, may_change(self, &cell), after.read(&cell).equals(&before.read(&cell))]);
        Term::quantified(Quantifier::Forall, vec![cell], body)
    }

    /// That the present event has changed no older cell but in these fields.
    pub fn frame_fields(&mut self, before: &Term, after: &Term, fields: &[Name]) -> Term {
        self.framed.insert(after.clone(), (before.clone(), fields.to_vec(), self.now));
        let cell = Var::new("cell", Type::Ref);
        let is_kept = after.read(&cell).equals(&with_fields(before.read(&cell), &after.read(&cell), fields));
        Term::quantified(
            Quantifier::Forall,
            vec![cell.clone()],
            Term::or([Term::int(self.now).at_most(&birth(&cell)), is_kept]),
        )
    }

    pub fn unfold(&self, symbol: &Symbol, args: &[Term]) -> Option<Term> {
        let (REACHES, [value, heap, cell]) = (symbol.name, args) else { return None };
        Some(self.reaches(&self.program.shapes[symbol.index], value, heap, cell))
    }

    /// Holds at least where a procedure that is given `value`, as of this shape, can get at `cell`.
    pub fn reaches(&self, shape: &Shape, value: &Term, heap: &Term, cell: &Term) -> Term {
        if !may_hold_reference(value.ty()) || !self.has_references(shape, &mut Vec::new()) {
            return Term::constant(false);
        }
        if !value.ty().is_boxable() {
            return Term::constant(true);
        }
        let boxed = value.coerce(&Type::Any);
        match shape {
            Shape::Constant(_) | Shape::AtLeast(_) | Shape::Set(_) | Shape::Map(..) | Shape::NonEmpty(_) => {
                Term::constant(true)
            }
            Shape::Ref(target) => {
                let own = boxed.coerce(&Type::Ref);
                let beyond = self.reaches(target, &self.read(heap, &own), heap, cell);
                Term::and([boxed.has(Tag::Ref), Term::or([own.equals(cell), beyond])])
            }
            Shape::Seq(element) => {
                let seq = if *value.ty() == Type::Any { value.coerce(&Type::seq(Type::Any)) } else { value.clone() };
                if seq.ty().element().is_none() {
                    return Term::constant(false);
                }
                Term::and([boxed.has(Tag::Seq), some_element(&seq, |item| self.reaches(element, item, heap, cell))])
            }
            Shape::Record { fields, is_open: false } => {
                let within = fields.iter().map(|(name, shape)| self.reaches(shape, &boxed.get(name), heap, cell));
                Term::and([
                    boxed.has(Tag::Record(fields.iter().map(|field| field.0.clone()).collect())),
                    Term::or(within),
                ])
            }
            Shape::Function { .. } => Term::and([boxed.has(Tag::Function), self.leads_to(value, heap, cell, 0)]),
            Shape::Union(shapes) => Term::or(shapes.iter().map(|shape| self.reaches(shape, value, heap, cell))),
            Shape::Where(shape, _) => self.reaches(shape, value, heap, cell),
            Shape::Named(index) => Symbol::apply(REACHES, *index, Type::Bool, [boxed, heap.clone(), cell.clone()]),
            Shape::Of(_) | Shape::Parameter | Shape::Null | Shape::Record { .. } => self.leads_to(value, heap, cell, 0),
        }
    }

    /// The same for a value of unknown shape, from what its term shows.
    fn leads_to(&self, value: &Term, heap: &Term, cell: &Term, followed: usize) -> Term {
        let within = |part: &Term| self.leads_to(part, heap, cell, followed);
        match (value.ty(), value.as_app()) {
            _ if !may_hold_reference(value.ty()) || value.as_const() == Some(&Value::Null) => Term::constant(false),
            (_, Some((Op::Closure(..) | Op::Seq(_), parts))) => Term::or(parts.iter().map(within)),
            (Type::Any | Type::Seq(_), Some((Op::Coerce(_), [inner]))) => within(inner),
            (Type::Seq(_), _) => some_element(value, within),
            (Type::Record(fields), _) => Term::or(fields.iter().map(|(name, _)| within(&value.get(name)))),
            (Type::Ref, _) if followed < MOST_FOLLOWED => {
                Term::or([value.equals(cell), self.leads_to(&self.read(heap, value), heap, cell, followed + 1)])
            }
            _ => Term::constant(true),
        }
    }

    pub fn has_references(&self, shape: &Shape, open: &mut Vec<usize>) -> bool {
        match shape {
            Shape::Of(ty) => may_hold_reference(ty),
            Shape::Null | Shape::Constant(_) | Shape::AtLeast(_) => false,
            Shape::Map(key, value) => self.has_references(key, open) || self.has_references(value, open),
            Shape::Parameter | Shape::Ref(_) | Shape::Record { is_open: true, .. } => true,
            Shape::Function { result, is_effectful, .. } => *is_effectful || self.has_references(result, open),
            Shape::Seq(shape) | Shape::Set(shape) | Shape::NonEmpty(shape) | Shape::Where(shape, _) => {
                self.has_references(shape, open)
            }
            Shape::Record { fields, .. } => fields.iter().any(|(_, shape)| self.has_references(shape, open)),
            Shape::Union(shapes) => shapes.iter().any(|shape| self.has_references(shape, open)),
            Shape::Named(index) if open.contains(index) => false,
            Shape::Named(index) => {
                open.push(*index);
                self.has_references(&self.program.shapes[*index], open)
            }
        }
    }

    /// Whether the cells that a value of this shape reaches are the same in every heap.
    pub fn is_flat(&self, shape: &Shape, depth: usize) -> bool {
        match shape {
            _ if !self.has_references(shape, &mut Vec::new()) => true,
            Shape::Ref(target) => !self.has_references(target, &mut Vec::new()),
            Shape::Seq(shape) | Shape::Where(shape, _) => self.is_flat(shape, depth),
            Shape::Record { fields, is_open: false } => fields.iter().all(|(_, shape)| self.is_flat(shape, depth)),
            Shape::Union(shapes) => shapes.iter().all(|shape| self.is_flat(shape, depth)),
            Shape::Named(index) => depth < MOST_FOLLOWED && self.is_flat(&self.program.shapes[*index], depth + 1),
            _ => false,
        }
    }
}
