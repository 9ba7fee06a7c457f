//! Making records, and reading and replacing their fields.

use verif_ir::{Op, Tag, Term, Type as Sort};

use super::conversion::{self, Operand};
use super::frame::Frame;
use super::output::Output;
use super::scope::Site;
use super::terms::{self, coerce};
use super::{membership, object};
use crate::checked::DefinitionId;
use crate::statement;
use crate::syntax::{Dialect, Expr, Identifier, Name};
use crate::types::Type;

pub fn tag(out: &Output, id: DefinitionId) -> Tag {
    let mut names = out.representation.layouts[&id].to_vec();
    names.sort();
    Tag::Record(names.into())
}

/// The record with these fields, each in the sort of its type. Its invariant is not checked.
pub fn build(out: &mut Output, id: DefinitionId, fields: Vec<Term>) -> Term {
    let names = out.representation.layouts[&id].clone();
    let plain = terms::record(names.iter().cloned().zip(fields.into_iter().chain([terms::truth(true)])));
    coerce(&plain, &out.sort(&Type::Maximal(id)))
}

/// A field of a value that is such a record, in the sort of the field's type.
pub fn field(out: &mut Output, record: &Term, id: DefinitionId, index: usize) -> Term {
    let sort = out.sort(&out.spec.types.fields(id)[index].ty);
    coerce(&terms::get(record, &out.representation.layouts[&id][index]), &sort)
}

/// The record, which is in the sort of its type, with one field replaced.
pub fn with(out: &Output, record: &Term, id: DefinitionId, index: usize, value: &Term) -> Term {
    let name = out.representation.layouts[&id][index].clone();
    let value = coerce(value, record.ty().field(&name).unwrap_or(&Sort::Any));
    terms::apply(Op::Set(name), [record, &value])
}

/// The record, once it is known to meet its invariant. `text` makes it without asking that.
pub fn checked(f: &mut Frame, id: DefinitionId, record: Term, site: Site, text: impl FnOnce(&Frame) -> String) -> Term {
    if !f.spec.types.declared(id).has_invariant {
        return record;
    }
    let record = f.share(record);
    let (holds, goal) =
        (membership::invariant(f.out, id, &record), format!("{}({})", statement::name(f.spec, id, "inv_"), text(f)));
    f.require("subtype", site, holds, goal);
    record
}

/// The text of the record with these fields, whatever its invariant says.
pub fn maximal_text(f: &Frame, id: DefinitionId, fields: impl IntoIterator<Item = String>) -> String {
    format!("mk_{}!({})", f.show_type(&Type::Record(id)), Vec::from_iter(fields).join(", "))
}

pub fn make<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, id: DefinitionId, fields: &'a [Expr], is_maximal: bool) -> Term {
    let declared = f.spec.types.fields(id);
    let values = fields.iter().zip(declared).map(|(value, field)| conversion::narrow(f, value, &field.ty)).collect();
    let record = build(f.out, id, values);
    if is_maximal {
        return record;
    }
    let text = |f: &Frame| maximal_text(f, id, fields.iter().map(|field| statement::expression(f.spec, field)));
    checked(f, id, record, Site::of(expr), text)
}

/// The records that a value of the type can be and that have all these fields.
pub fn having(f: &Frame, ty: &Type, names: &[&str]) -> Vec<DefinitionId> {
    let types = &f.spec.types;
    let mut records = types.records(ty);
    if types.is_formless(ty) {
        records = f.out.representation.layouts.keys().copied().collect();
        records.sort();
    }
    records.retain(|&id| names.iter().all(|name| position(f, id, name).is_some()));
    records
}

pub fn position(f: &Frame, id: DefinitionId, name: &str) -> Option<usize> {
    f.spec.types.fields(id).iter().position(|field| field.name.as_deref() == Some(name))
}

/// The text of a record that differs from `whole` in some fields.
pub fn changed_text(f: &Frame, id: DefinitionId, whole: &str, changed: impl Fn(&str) -> Option<String>) -> String {
    let names = f.spec.types.fields(id).iter().map(|field| field.name.as_deref().unwrap_or_default());
    maximal_text(f, id, names.map(|name| changed(name).unwrap_or_else(|| format!("{whole}.{name}"))))
}

pub fn mu<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, whole: &'a Expr, changes: &'a [(Identifier, Expr)]) -> Term {
    let (operand, sort) = (Operand::of(f, whole), f.sort_of(expr));
    let values = Vec::from_iter(changes.iter().map(|(_, value)| Operand::of(f, value).shared(f)));
    let names = Vec::from_iter(changes.iter().map(|(name, _)| name.text.as_str()));
    let forms = Vec::from_iter(having(f, &operand.ty, &names).into_iter().map(Type::Maximal));
    if forms.is_empty() {
        return super::expression::undefined(f, expr, &sort);
    }
    operand.by_form(f, forms, |f, mut record, form| {
        let &Type::Maximal(id) = form else { unreachable!("each form is a record") };
        for (name, value) in names.iter().zip(&values) {
            let index = position(f, id, name).expect("the record has the field");
            let value = value.clone().narrowed(f, &f.spec.types.fields(id)[index].ty);
            record = with(f.out, &record, id, index, &value);
        }
        let changed = |f: &Frame, name: &str| Some(values[names.iter().position(|other| *other == name)?].show(f));
        let text = |f: &Frame| changed_text(f, id, &f.show(whole), |name| changed(f, name));
        coerce(&checked(f, id, record, Site::of(expr), text), &sort)
    })
}

/// `whole.name`, of a record or an object.
pub fn select<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr, whole: &'a Expr, name: &Name) -> Term {
    let (operand, sort) = (Operand::of(f, whole), f.sort_of(expr));
    let records = having(f, &operand.ty, &[&name.text]).into_iter().map(Type::Maximal);
    let forms = Vec::from_iter(records.chain(f.spec.members(expr).iter().map(|member| Type::Class(member.0))));
    let may_be_object = f.spec.dialect != Dialect::Sl && f.spec.types.is_formless(&operand.ty);
    if may_be_object && !f.spec.types.alternatives(&operand.ty).is_empty() && f.spec.members(expr).is_empty() {
        return f.unmodelled("a field of a value of unknown type", Site::of(expr), sort);
    }
    if forms.is_empty() {
        return super::expression::undefined(f, expr, &sort);
    }
    operand.by_form(f, forms, |f, whole, form| {
        let value = match *form {
            Type::Maximal(id) => {
                field(f.out, &whole, id, position(f, id, &name.text).expect("the record has the field"))
            }
            _ => object::member(f, expr, whole, form),
        };
        coerce(&value, &sort)
    })
}
