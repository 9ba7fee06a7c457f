//! Simplification of sequences, records and boxes.
//!
//! Each rule holds even where an operator is outside its domain, if there `Update` changes nothing, `Repeat` is empty,
//! `At` and `Get` give what null unboxes to, and so does unboxing with the wrong tag. So a solver may be told what is
//! true of the simplified terms.
//!
//! What is left of a `Coerce` does one thing: it puts on or takes off the outermost box, or converts a collection's
//! elements. A real that is no integer coerces to its floor.

use std::sync::Arc;

use super::{Term, coercion, collections, reals};
use crate::{FunctionBody, Name, Op, Tag, Type, Value};

/// A longer `Repeat` is not written out.
const MOST_REPEATS: usize = 16;

/// A higher power is not multiplied out.
const MOST_FACTORS: usize = 8;

pub(super) fn simplify(op: &Op, operands: &[Term]) -> Option<Term> {
    let inner = operands.first().and_then(Term::as_app);
    Some(match (op, operands, inner) {
        (Op::Len, _, Some((Op::Seq(_), items))) => Term::int(items.len()),
        (Op::Len, _, Some((Op::Update | Op::Coerce(_), [seq, ..]))) if seq.ty().element().is_some() => seq.length(),
        (Op::Len, _, Some((Op::Repeat, [_, n]))) => Term::ite(&Term::int(0).at_most(n), n, &Term::int(0)),
        (Op::At, [_, index], Some((Op::Seq(_), items))) => items.get(small(index)?)?.clone(),
        (Op::At, [_, index], Some((Op::Update, [seq, at, _]))) if at.equals(index).as_bool() == Some(false) => {
            seq.at(index)
        }
        (Op::At, [seq, index], Some((Op::Coerce(Type::Seq(element)), _))) => {
            seq.narrowed_from()?.at(index).coerce(element)
        }
        (Op::Update, [_, index, new], Some((literal @ Op::Seq(_), items))) => {
            let mut items = items.to_vec();
            *items.get_mut(small(index)?)? = new.clone();
            Term::app(literal.clone(), items)
        }
        (Op::Repeat, [item, n], _) => {
            Term::app(Op::Seq(item.ty().clone()), vec![item.clone(); small(n).filter(|&n| n <= MOST_REPEATS)?])
        }
        (Op::Get(name), _, Some((Op::Record(names), values))) => values[names.iter().position(|n| n == name)?].clone(),
        (Op::Get(_) | Op::Has(_), _, Some((Op::Ite, [condition, a, b]))) if a.shows_layer() || b.shows_layer() => {
            let [a, b] = [a, b].map(|branch| Term::simplify(op.clone(), vec![branch.clone()]));
            Term::ite(condition, &a, &b)
        }
        (Op::Get(name), _, Some((Op::Set(other), [record, _]))) if name != other => record.get(name),
        (Op::Record(names), values, _) => whole_record(names, values)?,
        (Op::Get(name), [boxed], _) => boxed.in_box().filter(|record| record.ty().field(name).is_some())?.get(name),
        (Op::Set(name), [record, new], _) if let Type::Record(fields) = record.ty() => {
            build_record(fields, |field, _| if field == name { new.clone() } else { record.get(field) })
        }
        (Op::Set(name), [boxed, new], _) => {
            let record = boxed.in_box().filter(|record| record.ty().field(name).is_some())?;
            Term::simplify(op.clone(), vec![record.clone(), new.clone()]).coerce(&Type::Any)
        }
        (Op::Has(tag), _, Some((Op::Set(_), [record, _]))) => record.has(tag.clone()),
        (Op::Has(tag), [boxed], _) if let Some(real) = boxed_real(boxed) => match tag {
            Tag::Int => Term::simplify(Op::IsInteger, vec![real.clone()]),
            _ => Term::constant(*tag == Tag::Number),
        },
        (Op::Has(tag), [boxed], _) => Term::constant(tag.includes(&Tag::of(boxed.in_box()?.ty())?)),
        (Op::Coerce(to), [value], _) => value.coerce(to),
        (Op::Read, [_, cell], Some((Op::Write, [_, written, value]))) if cell == written => value.clone(),
        (Op::Signature, _, Some((Op::Closure(_, signature), _))) => Term::int(*signature),
        (Op::Pow, [base, n], _) => Term::product(vec![base.clone(); small(n).filter(|&n| n <= MOST_FACTORS)?]),
        (Op::Check(_), [condition, value], _) if condition.as_bool() == Some(true) => value.clone(),
        _ => return None,
    })
}

/// An equation whose left side shows its outermost layer, as what that says of the parts.
pub(super) fn equation(left: &Term, right: &Term) -> Option<Term> {
    if let Some(content) = left.in_box().or_else(|| boxed_real(left)) {
        let has_tag = right.has(Tag::of(content.ty())?);
        let is_open = has_tag.as_bool() != Some(false);
        return Some(Term::and(
            [has_tag].into_iter().chain(is_open.then(|| content.equals(&right.coerce(content.ty())))),
        ));
    }
    Some(match (left.as_app(), right.as_app()) {
        _ if left.as_const() == Some(&Value::Null) => right.has(Tag::Null),
        (Some((Op::Record(names), values)), _) => {
            Term::and(names.iter().zip(values).map(|(name, value)| value.equals(&right.get(name))))
        }
        (Some((Op::Seq(_), a)), Some((Op::Seq(_), b))) if a.len() != b.len() => Term::constant(false),
        (Some((Op::Seq(_), a)), Some((Op::Seq(_), b))) => Term::and(a.iter().zip(b).map(|(a, b)| a.equals(b))),
        _ if collections::is_empty_literal(left) => right.is_empty(),
        (Some((Op::SetOf(_), [a])), Some((Op::SetOf(_), [b]))) => a.equals(b),
        (Some((Op::Coerce(to), [a])), Some((Op::Coerce(_), [b]))) if a.ty() == b.ty() && a.ty().widens_to(to) => {
            a.equals(b)
        }
        _ => return None,
    })
}

fn small(term: &Term) -> Option<usize> {
    usize::try_from(term.as_int()?).ok()
}

fn boxed_real(boxed: &Term) -> Option<&Term> {
    match boxed.as_app()? {
        (Op::Coerce(Type::Any), [content]) if *content.ty() == Type::Real => Some(content),
        _ => None,
    }
}

/// The record of which these are all the fields, if each is taken from the same one.
fn whole_record(names: &[Name], values: &[Term]) -> Option<Term> {
    let record = values.first()?.children().first()?;
    let is_its_field = |(name, value): (&Name, &Term)| matches!(value.as_app(), Some((Op::Get(field), [from])) if field == name && from == record);
    let has_no_more = matches!(record.ty(), Type::Record(fields) if fields.len() == names.len());
    (has_no_more && names.iter().zip(values).all(is_its_field)).then(|| record.clone())
}

fn build_record(fields: &[(Name, Type)], mut value: impl FnMut(&Name, &Type) -> Term) -> Term {
    let names: Arc<[Name]> = fields.iter().map(|(name, _)| name.clone()).collect();
    Term::simplify(Op::Record(names), Vec::from_iter(fields.iter().map(|(name, ty)| value(name, ty))))
}

/// The type that a box holds a value of this type as.
fn layer(ty: &Type) -> Type {
    match ty {
        Type::Seq(_) => Type::seq(Type::Any),
        Type::Set(_) => Type::set(Type::Any),
        Type::Map(_) => Type::map(Type::Any, Type::Any),
        Type::Record(fields) => Type::Record(fields.iter().map(|(name, _)| (name.clone(), Type::Any)).collect()),
        _ => ty.clone(),
    }
}

impl Term {
    /// The value as operators on scalars, which simplification can see into.
    pub fn literal(value: &Value) -> Term {
        let parts = || Vec::from_iter(value.parts().iter().map(Term::literal));
        match value {
            Value::Seq(seq) => Term::app(Op::Seq(seq.element.clone()), parts()),
            Value::Set(set) => Term::app(Op::SetOf(set.element.clone()), parts()),
            Value::Map(map) => Term::app(Op::MapOf(map.key.clone(), map.value.clone()), parts()),
            Value::Record(record) => Term::app(Op::Record(record.names.clone()), parts()),
            Value::Boxed(_) => Term::app(Op::Coerce(Type::Any), parts()),
            Value::Function(function) if let FunctionBody::Closure(id, _) = function.body => {
                Term::app(Op::Closure(id, function.signature), parts())
            }
            _ => Term::constant(value.clone()),
        }
    }

    pub fn length(&self) -> Term {
        Term::simplify(Op::Len, vec![self.clone()])
    }

    pub fn at(&self, index: &Term) -> Term {
        Term::simplify(Op::At, vec![self.clone(), index.clone()])
    }

    pub fn get(&self, name: &Name) -> Term {
        Term::simplify(Op::Get(name.clone()), vec![self.clone()])
    }

    pub fn has(&self, tag: Tag) -> Term {
        Term::simplify(Op::Has(tag), vec![self.clone()])
    }

    /// The cell of this heap.
    pub fn read(&self, cell: &Term) -> Term {
        Term::simplify(Op::Read, vec![self.clone(), cell.clone()])
    }

    /// `low <= self < high`.
    pub fn within(&self, low: &Term, high: &Term) -> Term {
        Term::and([low.at_most(self), self.below(high)])
    }

    /// What this term boxes, if it does, and if that tells its tag. A real's does not.
    pub fn in_box(&self) -> Option<&Term> {
        match self.as_app()? {
            (_, [content]) if *content.ty() == Type::Real => None,
            (Op::Coerce(Type::Any), [content]) if *content.ty() == layer(content.ty()) => Some(content),
            _ => None,
        }
    }

    pub fn coerce(&self, to: &Type) -> Term {
        let step = |to: Type, value: Term| Term::app(Op::Coerce(to), [value]);
        match (self.ty(), to) {
            (from, _) if from == to => self.clone(),
            (Type::Real, Type::Any) if let Some(integer) = reals::integer(self) => integer.coerce(to),
            (from, Type::Any) => step(Type::Any, self.coerce(&layer(from))),
            (Type::Any, _) => match (self.in_box().or_else(|| boxed_real(self)), self.as_app(), to) {
                (Some(content), ..) if Tag::of(content.ty()) == Tag::of(to) => content.coerce(to),
                (Some(content), ..) if content.ty().is_number() && to.is_number() => content.coerce(to),
                (_, _, Type::Record(fields)) => build_record(fields, |name, ty| self.get(name).coerce(ty)),
                (_, Some((Op::Ite, [condition, a, b])), _) if a.shows_layer() || b.shows_layer() => {
                    Term::ite(condition, &a.coerce(to), &b.coerce(to))
                }
                _ => step(layer(to), self.clone()).coerce(to),
            },
            (Type::Seq(_), Type::Seq(_)) | (Type::Set(_), Type::Set(_)) | (Type::Map(_), Type::Map(_)) => {
                coercion::collection(self, to)
            }
            (Type::Int, Type::Real) => Term::simplify(Op::ToReal, vec![self.clone()]),
            (Type::Real, Type::Int) => Term::simplify(Op::Floor, vec![self.clone()]),
            (from, Type::Record(fields)) if Tag::of(from) == Tag::of(to) => {
                build_record(fields, |name, ty| self.get(name).coerce(ty))
            }
            _ => self.coerce(&Type::Any).coerce(to),
        }
    }
}
