//! Whether a value is of a type.

use verif_ir::{Binder, Duty, Interface, Op, Procedure, ProcedureId, Tag, Term, Type as Sort, Var};

use super::frame::{Frame, call};
use super::output::{Job, Output};
use super::representation::{TOKEN, TOTAL, function_sort};
use super::scope::Scope;
use super::terms::{self, all, any, coerce, truth};
use super::{equality, object, record};
use crate::checked::{DefinitionId, Derived};
use crate::syntax::Basic;
use crate::types::Type;

/// What the type says of a value in its own sort.
pub fn typing(out: &mut Output, term: &Term, ty: &Type) -> Term {
    Membership { out, is_assumed: true }.test(term, &Type::Any, ty)
}

/// Whether a value of the type `known` is of the type `wanted`.
pub fn test(f: &mut Frame, term: &Term, known: &Type, wanted: &Type) -> Term {
    let (known, wanted) = (f.actual(known), f.actual(wanted));
    let formula = Membership { out: f.out, is_assumed: false }.test(term, &known, &wanted);
    if formula.any(|part| matches!(part.as_app(), Some((Op::Call(_) | Op::Foreign(_), _)))) {
        f.evaluate(formula)
    } else {
        formula
    }
}

/// The same as [`test`], as a term that may call.
pub fn outline(out: &mut Output, term: &Term, known: &Type, wanted: &Type) -> Term {
    Membership { out, is_assumed: false }.test(term, known, wanted)
}

/// The procedure of [`Job::Member`].
pub fn procedure(out: &mut Output, id: ProcedureId, ty: &Type, sort: Sort) -> Procedure {
    let subject = Var::new("", sort);
    let value = Membership { out, is_assumed: true }.opened(&subject, &Type::Any, ty);
    let scope = Scope { name: format!("is_{}", out.spec.types.display(ty, None)), ..Scope::default() };
    let span = out.spec.modules[0].span;
    Frame::new(out, id, scope, span).giving(value, vec![subject], Interface { is_hidden: true, ..Interface::default() })
}

/// The call of a type's own invariant, on a value of what the type is made of.
pub fn invariant(out: &mut Output, id: DefinitionId, term: &Term) -> Term {
    let declared = out.spec.types.declared(id);
    if !declared.has_invariant {
        return truth(true);
    }
    let (name, sort) = (format!("inv_{}", declared.name), out.sort(&out.spec.types.underlying(id)));
    call(out, Job::Derived(Derived::Inv, id.into()), &name, Sort::Bool, Duty::Assume, vec![coerce(term, &sort)])
}

struct Membership<'o, 'a> {
    out: &'o mut Output<'a>,
    /// The formula is to be assumed, so it may leave out what no term can say.
    is_assumed: bool,
}

/// Whether two types that are neither names nor unions can look alike from outside.
fn look_alike(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Any | Type::Parameter(_), _) | (_, Type::Any | Type::Parameter(_)) => true,
        (Type::Basic(a), Type::Basic(b)) => a == b || (a.is_numeric() && b.is_numeric()),
        (Type::Record(a) | Type::Maximal(a), Type::Record(b) | Type::Maximal(b)) => a == b,
        (Type::Product(a), Type::Product(b)) => a.len() == b.len(),
        (Type::Quote(_), _) => a == b,
        _ => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}

/// Whether the term has the tag, as far as its sort leaves that open.
fn has(term: &Term, tag: Tag) -> Term {
    match term.ty() {
        Sort::Any => terms::has(tag, term),
        Sort::Real => truth(tag == Tag::Number),
        sort => truth(Tag::of(sort).is_some_and(|own| tag.includes(&own))),
    }
}

impl Membership<'_, '_> {
    fn test(&mut self, term: &Term, known: &Type, wanted: &Type) -> Term {
        let types = &self.out.spec.types;
        if types.is_subtype(known, wanted) {
            return truth(true);
        }
        let (mut sure, mut doubtful) = (Vec::new(), Vec::new());
        self.split(known, wanted, &mut sure, &mut doubtful);
        let forms = types.alternatives(wanted);
        doubtful.retain(|ty| forms.iter().any(|form| look_alike(ty, form)));
        if doubtful.is_empty() {
            let sure = Type::union(sure);
            let (alternatives, every) = (types.alternatives(&sure), types.alternatives(known));
            let others = Vec::from_iter(every.into_iter().filter(|ty| !alternatives.contains(ty)));
            let is_apart = others.iter().all(|other| !alternatives.iter().any(|ty| look_alike(ty, other)));
            if is_apart && !alternatives.is_empty() && others.len() < alternatives.len() {
                return terms::not(&any(others.into_iter().map(|ty| self.looks_like(term, ty))));
            } else if is_apart {
                return any(alternatives.into_iter().map(|ty| self.looks_like(term, ty)));
            }
        }
        let is_called = match wanted {
            Type::Named(id) | Type::Record(id) | Type::Maximal(id) if self.out.representation.is_recursive(*id) => true,
            Type::Record(id) | Type::Maximal(id) => !types.records(known).contains(id),
            _ => false,
        };
        if !is_called {
            self.opened(term, known, wanted)
        } else if *term.ty() == self.out.sort(wanted) && self.is_free(wanted) {
            truth(true)
        } else {
            let (name, job) =
                (format!("is_{}", types.display(wanted, None)), Job::Member(wanted.clone(), term.ty().clone()));
            call(self.out, job, &name, Sort::Bool, Duty::Assume, vec![term.clone()])
        }
    }

    /// Sorts the members of `known` into those that are certainly within `wanted` and the others.
    fn split(&self, known: &Type, wanted: &Type, sure: &mut Vec<Type>, doubtful: &mut Vec<Type>) {
        let types = &self.out.spec.types;
        for member in known.members() {
            match member {
                _ if types.is_subtype(member, wanted) => sure.push(member.clone()),
                Type::Named(id) => self.split(&types.underlying(*id), wanted, sure, doubtful),
                _ => doubtful.push(member.clone()),
            }
        }
    }

    /// Whether every value of the type's sort is of the type.
    fn is_free(&mut self, ty: &Type) -> bool {
        let types = &self.out.spec.types;
        match ty {
            Type::Basic(basic) => !matches!(basic, Basic::Nat1 | Basic::Nat | Basic::Rat),
            Type::Any | Type::Parameter(_) | Type::Void => true,
            Type::Named(id) | Type::Record(id) | Type::Maximal(id) => {
                let has_invariant = types.declared(*id).has_invariant && !matches!(ty, Type::Maximal(_));
                let contents = super::representation::contents(self.out.spec, *id);
                !has_invariant
                    && !self.out.representation.is_recursive(*id)
                    && !contents.is_empty()
                    && contents.into_iter().all(|ty| self.is_free(ty))
            }
            Type::Product(parts) => parts.iter().all(|part| self.is_free(part)),
            Type::Set { element, non_empty } => {
                !non_empty && self.is_free(element) && !equality::is_custom(self.out.spec, element)
            }
            Type::Seq { element, non_empty } => !non_empty && self.is_free(element),
            Type::Map { from, to, injective } => {
                !injective && self.is_free(from) && self.is_free(to) && !equality::is_custom(self.out.spec, from)
            }
            _ => false,
        }
    }

    /// Whether the value has the outermost form of a type that is neither a name nor a union.
    fn looks_like(&mut self, term: &Term, ty: &Type) -> Term {
        let layout = |sort: Sort| Tag::of(&sort).expect("a record has a tag");
        match ty {
            Type::Basic(basic) if basic.is_numeric() => has(term, Tag::Number),
            Type::Basic(Basic::Token) => has(term, Tag::Record([TOKEN.into()].into())),
            Type::Quote(name) if matches!(term.ty(), Sort::Any | Sort::Quote) => {
                terms::equal(term, &coerce(&terms::quote(name), term.ty()))
            }
            Type::Quote(_) | Type::Never => truth(false),
            Type::Nil => has(term, Tag::Null),
            Type::Record(id) | Type::Maximal(id) => has(term, record::tag(self.out, *id)),
            Type::Set { .. } => has(term, Tag::Set),
            Type::Seq { .. } => has(term, Tag::Seq),
            Type::Map { .. } => has(term, Tag::Map),
            Type::Function { .. } => has(term, layout(function_sort())),
            Type::Basic(_) | Type::Product(_) | Type::Class(_) | Type::Void => has(term, layout(self.out.sort(ty))),
            Type::Named(_) | Type::Union(_) | Type::Operation(_) | Type::Parameter(_) | Type::Any => truth(true),
        }
    }

    /// The test, spelt out for one level of `wanted`.
    fn opened(&mut self, term: &Term, known: &Type, wanted: &Type) -> Term {
        let types = &self.out.spec.types;
        let form = self.looks_like(term, wanted);
        if form.as_bool() == Some(false) {
            return form;
        }
        let inside = |boxed: Sort| if *term.ty() == Sort::Any { coerce(term, &boxed) } else { term.clone() };
        let rest = match wanted {
            Type::Basic(basic) if basic.is_numeric() => return number(term, types.as_number(known), *basic),
            Type::Named(id) => {
                let within = self.test(term, known, &types.underlying(*id));
                all([within, invariant(self.out, *id, term)])
            }
            Type::Record(id) => {
                let within = self.opened(term, known, &Type::Maximal(*id));
                return all([within, invariant(self.out, *id, term)]);
            }
            Type::Maximal(id) if types.records(known).contains(id) => truth(true),
            Type::Maximal(id) => {
                let layout = self.out.representation.layouts[id].clone();
                let fields = types.fields(*id).iter().zip(layout.iter());
                let marker = types.fields(*id).is_empty().then(|| terms::get(term, &layout[0]));
                let marker = marker.map(|marker| terms::equal(&marker, &coerce(&truth(true), marker.ty())));
                all(fields.map(|(field, name)| self.test(&terms::get(term, name), &Type::Any, &field.ty)).chain(marker))
            }
            Type::Union(members) => any(members.iter().map(|member| self.test(term, known, member))),
            Type::Product(parts) => {
                let known = types.as_tuple(known, parts.len()).unwrap_or_else(|| vec![Type::Any; parts.len()]);
                all((0..parts.len()).map(|i| self.test(&terms::get(term, &terms::position(i)), &known[i], &parts[i])))
            }
            Type::Set { element, non_empty } => {
                let (set, known) = (inside(Sort::set(Sort::Any)), types.as_set(known));
                let elements = self.collection(&set, known, element, *non_empty);
                all([elements, self.distinct(&set, element)])
            }
            Type::Seq { element, non_empty } => {
                self.collection(&inside(Sort::seq(Sort::Any)), types.as_seq(known), element, *non_empty)
            }
            Type::Map { from, to, injective } => {
                let map = inside(Sort::map(Sort::Any, Sort::Any));
                let (keys, values, is_injective) = types.as_map(known).unwrap_or((Type::Any, Type::Any, false));
                let entries = terms::over(Binder::Forall, &terms::domain(&map), |key| {
                    all([self.test(key, &keys, from), self.test(&terms::apply(Op::Lookup, [&map, key]), &values, to)])
                });
                let one_to_one = (*injective && !is_injective).then(|| is_one_to_one(&map));
                all([entries, self.distinct(&terms::domain(&map), from)].into_iter().chain(one_to_one))
            }
            Type::Function { total: true, .. } => coerce(&terms::get(term, &TOTAL.into()), &Sort::Bool),
            Type::Class(class) => object::is_instance(self.out, term, *class),
            Type::Parameter(name) if !self.is_assumed => {
                terms::foreign(format!("is_@{name}"), Sort::Bool, vec![coerce(term, &Sort::Any)], |_, _| None)
            }
            _ => truth(true),
        };
        all([form, rest])
    }

    fn collection(&mut self, items: &Term, known: Option<(Type, bool)>, element: &Type, non_empty: bool) -> Term {
        let (known, is_filled) = known.unwrap_or((Type::Any, false));
        let filled = (non_empty && !is_filled).then(|| terms::not(&terms::is_empty(items)));
        all(filled.into_iter().chain([terms::over(Binder::Forall, items, |item| self.test(item, &known, element))]))
    }

    /// No set holds two elements that their type's own equality cannot tell apart.
    fn distinct(&mut self, set: &Term, element: &Type) -> Term {
        if !self.is_assumed || !equality::is_custom(self.out.spec, element) {
            return truth(true);
        }
        terms::over(Binder::Forall, set, |a| {
            terms::over(Binder::Forall, set, |b| {
                any([terms::equal(a, b), terms::not(&equality::custom(self.out, a, b, element))])
            })
        })
    }
}

pub fn is_one_to_one(map: &Term) -> Term {
    let (keys, value) = (terms::domain(map), |key: &Term| terms::apply(Op::Lookup, [map, key]));
    terms::over(Binder::Forall, &keys, |a| {
        terms::over(Binder::Forall, &keys, |b| terms::implies(&terms::equal(&value(a), &value(b)), terms::equal(a, b)))
    })
}

fn number(term: &Term, known: Option<Basic>, wanted: Basic) -> Term {
    let known = known.unwrap_or(Basic::Real);
    let is_whole = wanted <= Basic::Int;
    let form = match term.ty() {
        Sort::Any => terms::has(if is_whole { Tag::Int } else { Tag::Number }, term),
        Sort::Real if is_whole => terms::apply(Op::IsInteger, [term]),
        _ => truth(true),
    };
    let value = if *term.ty() == Sort::Any {
        coerce(term, if is_whole { &Sort::Int } else { &Sort::Real })
    } else {
        term.clone()
    };
    let rest = match wanted {
        _ if known <= wanted => truth(true),
        Basic::Nat1 => terms::at_most(&terms::number(1, &value), &value),
        Basic::Nat => terms::at_most(&terms::number(0, &value), &value),
        Basic::Rat if *value.ty() == Sort::Real => terms::apply(Op::IsRational, [&value]),
        _ => truth(true),
    };
    all([form, rest])
}
