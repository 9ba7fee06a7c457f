//! Formulas that say that a value is of a type. They ask only what the value's static type leaves open.

use verif_ir::{Call, Duty, Op, Term, Type as Sort};

use super::definition::predicate_head;
use super::output::{Job, Output, Setting};
use super::representation::{fields, may_share_tags, tags};
use super::terms::{self, all, any, coerce, not, truth};
use crate::types::relation::{Overlap, Rule, is_subtype, overlap};
use crate::types::{Kind, Type, Types};

struct Test<'a, 'b> {
    out: &'a mut Output<'b>,
    /// A test is built from the types as written, so that it means the same in a template and in its instances.
    setting: &'a Setting,
    heap: Option<&'a Term>,
    /// Whether the formula is only to be assumed, and so may say less than the whole truth.
    is_fact: bool,
}

/// Whether `term`, which is of type `known`, is of type `wanted`.
pub fn test(out: &mut Output, setting: &Setting, term: &Term, known: Type, wanted: Type, heap: Option<&Term>) -> Term {
    Test { out, setting, heap, is_fact: false }.holds(term, known, wanted)
}

/// What follows from `term` being of type `ty`. With no heap, that leaves out the constraints which read one.
pub fn typing(out: &mut Output, term: &Term, ty: Type, heap: Option<&Term>) -> Term {
    let is_boxed = *term.ty() == Sort::Any;
    let known = if is_boxed { Type::ANY } else { out.representation.erasure(&mut out.program.types, ty) };
    let term = if is_boxed { term.clone() } else { coerce(term.clone(), &out.sort(ty)) };
    Test { out, setting: &Setting::default(), heap, is_fact: true }.holds(&term, known, ty)
}

/// The body of [`Job::Predicate`].
pub fn definition(out: &mut Output, term: &Term, ty: Type, heap: Option<&Term>) -> Term {
    Test { out, setting: &Setting::default(), heap, is_fact: true }.by_form(term, Type::ANY, ty)
}

impl Test<'_, '_> {
    fn types(&mut self) -> &mut Types {
        &mut self.out.program.types
    }

    fn is_certain(&mut self, known: Type, wanted: Type) -> bool {
        is_subtype(self.types(), known, wanted, Rule::Certain)
            && !self.out.heap_use.by_type(&self.out.program.types, wanted)
    }

    fn is_opaque(&mut self, ty: Type) -> bool {
        self.out.representation.is_opaque(&mut self.out.program.types, ty)
    }

    fn holds(&mut self, term: &Term, known: Type, wanted: Type) -> Term {
        if self.is_certain(known, wanted) {
            return truth(true);
        }
        if let Some(test) = self.by_tags(term, known, wanted) {
            return test;
        }
        if self.is_opaque(wanted) && (self.is_opaque(known) || !self.can_unfold(known)) {
            self.refuse_parameters(known, wanted);
            return self.call(Job::Predicate, term, wanted);
        }
        self.by_form(term, known, wanted)
    }

    /// Whether each member of `known` has parts that are smaller than itself.
    fn can_unfold(&mut self, known: Type) -> bool {
        let members = self.types().members(known);
        members.into_iter().all(|member| !self.is_opaque(member) && tags(&self.types().shape(member)).is_some())
    }

    /// The predicate of a recursive type lets any value pass for a template parameter.
    fn refuse_parameters(&mut self, known: Type, wanted: Type) {
        let is_generic = self.types().mentions(wanted, |kind| matches!(kind, Kind::Parameter(_)));
        let members = self.types().members(known);
        let mut is_settled = |member| {
            is_subtype(self.types(), member, wanted, Rule::Unconstrained)
                || !overlap(self.types(), member, wanted, Overlap::Possible)
        };
        if is_generic && !members.into_iter().all(&mut is_settled) && !self.is_fact {
            self.out.cannot_model("a test for a template parameter");
        }
    }

    /// The test, if each member of `known` is wholly within `wanted` or wholly outside, and tags tell which it is.
    fn by_tags(&mut self, term: &Term, known: Type, wanted: Type) -> Option<Term> {
        let (mut within, mut outside) = (Vec::new(), Vec::new());
        for member in self.types().members(known) {
            let shape = self.types().shape(member);
            match self.is_certain(member, wanted) {
                true => within.push(shape),
                false if !overlap(self.types(), member, wanted, Overlap::Possible) => outside.push(shape),
                false => return None,
            }
        }
        if outside.is_empty() {
            return Some(truth(true));
        }
        let is_apart = within.iter().all(|shape| outside.iter().all(|other| !may_share_tags(shape, other)));
        is_apart.then(|| any(within.iter().map(|shape| has_tags(term, shape))))
    }

    fn by_form(&mut self, term: &Term, known: Type, wanted: Type) -> Term {
        let parts = self.types().parts(wanted).into_iter();
        match self.types().kind(wanted) {
            Kind::Void => truth(false),
            Kind::Any | Kind::Unknown(_) => truth(true),
            Kind::Tuple(members) if members.is_empty() => truth(true),
            Kind::Union(_) => any(parts.map(|member| self.holds(term, known, member))),
            Kind::Intersection(_) => all(parts.map(|member| self.holds(term, known, member))),
            Kind::Negation(_)
                if self.is_fact
                    && self.heap.is_none()
                    && self.out.heap_use.by_type(&self.out.program.types, wanted) =>
            {
                truth(true)
            }
            Kind::Negation(inner) => not(self.holds(term, known, inner)),
            Kind::Parameter(_) => self.parameter(term, known, wanted),
            Kind::Named(..) => {
                let body = self.types().unfold(wanted);
                let is_shaped = self.holds(term, known, body);
                if is_shaped.as_bool() == Some(false) || !self.types().is_constrained(wanted) {
                    return is_shaped;
                }
                all([is_shaped, self.call(Job::Constraint, term, wanted)])
            }
            shape => self.by_parts(term, known, wanted, &shape),
        }
    }

    /// A value of `T|null` is a `T` if it is not null. More cannot be told, since a run does not know what `T` is.
    fn parameter(&mut self, term: &Term, known: Type, wanted: Type) -> Term {
        if self.is_fact {
            return truth(true);
        }
        let mut members = self.types().members(known);
        let is_member = members.contains(&wanted);
        members.retain(|&member| member != wanted);
        let others: Vec<Kind> = members.into_iter().map(|member| self.types().shape(member)).collect();
        if others.iter().any(|shape| tags(shape).is_none()) {
            self.out.cannot_model("a test for a template parameter");
        }
        all([truth(is_member), not(any(others.iter().map(|shape| has_tags(term, shape))))])
    }

    fn by_parts(&mut self, term: &Term, known: Type, wanted: Type, shape: &Kind) -> Term {
        let members = self.types().members(known);
        let mut shapes: Vec<Kind> = members.iter().map(|&member| self.types().shape(member)).collect();
        let is_tagged = shapes.iter().all(|own| tags(own) == tags(shape));
        let guard = if is_tagged { truth(true) } else { has_tags(term, shape) };
        shapes.retain(|own| may_share_tags(own, shape));
        if guard.as_bool() == Some(false) || shapes.is_empty() {
            return truth(false);
        }
        // What is known of a part is what the members with these tags say of it.
        let known_part = |types: &mut Types, part: &dyn Fn(&Kind) -> Option<Type>| {
            types.union(shapes.iter().map(|own| part(own).unwrap_or(Type::ANY)).collect::<Vec<_>>())
        };
        let content = match shape {
            Kind::Array(wanted) => {
                let known =
                    known_part(self.types(), &|own| if let Kind::Array(element) = own { Some(*element) } else { None });
                terms::each_element(&terms::sequence(unboxed(term)), |element| self.holds(&element, known, *wanted))
            }
            Kind::Record(_) | Kind::Tuple(_) => all(fields(shape).into_iter().map(|(name, wanted)| {
                let known = known_part(self.types(), &|own| {
                    fields(own).into_iter().find(|field| field.0 == name).map(|field| field.1)
                });
                self.holds(&field(term, &name), known, wanted)
            })),
            Kind::Reference(_) | Kind::Callable(_) if !self.is_fact => self.by_static_type(term, &shapes, wanted),
            _ => truth(true),
        };
        all([guard, content])
    }

    /// Where the static type leaves it open, a reference is told by its cell and a function by its signature.
    fn by_static_type(&mut self, term: &Term, shapes: &[Kind], wanted: Type) -> Term {
        let mut rivals: Vec<Type> = shapes.iter().map(|shape| self.types().intern(shape.clone())).collect();
        rivals.retain(|&rival| !is_subtype(self.types(), rival, wanted, Rule::Certain));
        if rivals.is_empty() || rivals.len() == shapes.len() && shapes.iter().all(|shape| tags(shape).is_some()) {
            return truth(rivals.is_empty());
        }
        if let (Kind::Reference(target), Some(heap)) = (self.types().kind(wanted), self.heap)
            && rivals.iter().all(|&rival| match self.types().kind(rival) {
                Kind::Reference(other) => !overlap(self.types(), other, target, Overlap::Possible),
                _ => false,
            })
        {
            let cell = Term::app(Op::Read, [heap.clone(), coerce(term.clone(), &Sort::Ref)]);
            let targets: Vec<Type> = shapes
                .iter()
                .flat_map(|shape| if let Kind::Reference(target) = shape { Some(*target) } else { None })
                .collect();
            let known = self.types().union(targets);
            return self.holds(&cell, known, target);
        }
        if let Kind::Callable(_) = self.types().kind(wanted) {
            return self.call(Job::Signatures, term, wanted);
        }
        self.out.cannot_model("a test that tells apart references whose cells may hold the same value");
        truth(true)
    }

    fn call(&mut self, job: fn(Type) -> Job, term: &Term, ty: Type) -> Term {
        let Setting { template, arguments, .. } = self.setting;
        let mut ty = self.types().instantiate(ty, template, arguments);
        if let Kind::Named(id, arguments) = self.types().kind(ty) {
            let template = self.types().definition(id).template.clone();
            let arguments = self.out.canonical(&template, arguments.to_vec());
            ty = self.types().intern(Kind::Named(id, arguments.into()));
        }
        let job = job(ty);
        let (name, sort) = predicate_head(self.out, &job);
        let mut operands = vec![coerce(term.clone(), &sort)];
        if self.out.heap_use.by_type(&self.out.program.types, ty) {
            let Some(heap) = self.heap else {
                if !self.is_fact {
                    self.out.cannot_model("a constraint that reads the heap, where there is none");
                }
                return truth(true);
            };
            operands.push(heap.clone());
        }
        let call = Call {
            procedure: self.out.procedure(job),
            name: name.into(),
            result: Sort::Bool,
            precondition: Duty::Assume,
        };
        Term::app(Op::Call(call.into()), operands)
    }
}

fn has_tags(term: &Term, shape: &Kind) -> Term {
    all(tags(shape).into_iter().flatten().map(|tag| terms::has(term, &tag)))
}

fn unboxed(term: &Term) -> Term {
    if let Some((Op::Coerce(Sort::Any), [inner])) = term.as_app() { inner.clone() } else { term.clone() }
}

/// The whole value is evaluated beside its test, so the test may pick a literal apart.
fn field(record: &Term, name: &str) -> Term {
    let record = unboxed(record);
    let written = match record.as_app() {
        Some((Op::Record(names), values)) => names.iter().position(|own| **own == *name).map(|i| values[i].clone()),
        _ => None,
    };
    written.unwrap_or_else(|| terms::field(record, name))
}
