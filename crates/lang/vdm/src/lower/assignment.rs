//! Assignments. All the places and values are evaluated, then all are written, and then the invariants are checked.

use verif_ir::{Map, Op, Term};
use verif_source::Span;

use super::conversion::Operand;
use super::frame::Frame;
use super::scope::Site;
use super::terms::{self, apply, coerce, truth};
use super::{collection, map, object, record, state};
use crate::checked::{BinderId, DefinitionId, DefinitionKind, Resolution};
use crate::statement;
use crate::syntax::{Assignment, Expr, ExprKind};
use crate::types::Type;

/// A state designator whose keys and objects have been evaluated.
struct Place<'a> {
    expr: &'a Expr,
    kind: Kind<'a>,
}

enum Kind<'a> {
    Local(BinderId),
    /// With its object, unless that is `self` or there is none. The object's class may tell which variable it is.
    Variable(Option<Term>, Vec<(Term, DefinitionId)>),
    Field(Box<Place<'a>>, &'a str),
    Element(Box<Place<'a>>, Operand<'a>),
}

fn place<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr) -> Option<Place<'a>> {
    let spec = f.spec;
    let kind = match (&expr.kind, spec.resolution(expr)) {
        (ExprKind::Name(_), Some(Resolution::Local(binder))) => Kind::Local(binder),
        (ExprKind::Name(_), Some(Resolution::Variable(id) | Resolution::State(id))) => {
            Kind::Variable(None, vec![(truth(true), id)])
        }
        (ExprKind::Field(whole, name), _) if spec.members(expr).is_empty() => {
            Kind::Field(Box::new(container(f, whole)?), &name.text)
        }
        (ExprKind::Field(whole, name), _) if spec.types.field(spec.type_of(whole), &name.text).is_empty() => {
            let classes = Type::union(spec.members(expr).iter().map(|member| Type::Class(member.0)));
            let whole = Operand::of(f, whole).narrowed(f, &classes);
            let whole = f.hold(whole);
            let variables = spec.members(expr).iter().filter_map(|&(class, member)| match member {
                Resolution::Variable(id) => Some((object::is_instance(f.out, &whole, class), id)),
                _ => None,
            });
            Kind::Variable(Some(whole.clone()), variables.collect())
        }
        (ExprKind::Apply(whole, args), _) => {
            let (whole, mut key) = (container(f, whole)?, Operand::of(f, &args[0]));
            key.term = f.hold(key.term);
            Kind::Element(Box::new(whole), key)
        }
        _ => return None,
    };
    Some(Place { expr, kind })
}

/// A place of which a part is assigned, so that it must have a value already.
fn container<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr) -> Option<Place<'a>> {
    let found = place(f, expr)?;
    match &found.kind {
        Kind::Local(binder) => drop(state::local(f, *binder, Site::of(expr))),
        Kind::Variable(object, variables) => drop(f.first_of(variables, &mut |f, &id| {
            state::read(f, id, object.as_ref(), false, Site::of(expr));
            terms::unit()
        })),
        _ => {}
    }
    Some(found)
}

impl<'a> Place<'a> {
    fn ty(&self, f: &Frame<'_, 'a>) -> &'a Type {
        f.spec.type_of(self.expr)
    }

    /// The forms of the whole that have this part.
    fn forms(&self, f: &Frame<'_, 'a>) -> Vec<Type> {
        match &self.kind {
            Kind::Field(whole, name) => {
                record::having(f, whole.ty(f), &[name]).into_iter().map(Type::Maximal).collect()
            }
            Kind::Element(whole, _) => {
                let (types, ty) = (&f.spec.types, whole.ty(f));
                let map = types.as_map(ty).map(|(from, to, _)| Type::map(from, to));
                let seq = types.as_seq(ty).map(|(element, non_empty)| Type::Seq { element: element.into(), non_empty });
                map.into_iter().chain(seq).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The present value, which may break invariants.
    fn read(&self, f: &mut Frame<'_, 'a>) -> Operand<'a> {
        let (site, sort) = (Site::of(self.expr), f.sort_of(self.expr));
        let term = match &self.kind {
            Kind::Local(binder) => f.scope.values[binder].clone(),
            Kind::Variable(object, variables) => {
                f.first_of(variables, &mut |f, &id| coerce(&state::peek(f, id, object.as_ref(), false, site), &sort))
            }
            Kind::Field(whole, _) | Kind::Element(whole, _) => {
                let text = f.show(whole.expr);
                whole.read(f).by_form(f, self.forms(f), |f, whole, form| {
                    let part = match (&self.kind, form) {
                        (Kind::Field(_, name), &Type::Maximal(id)) => {
                            record::field(f.out, &whole, id, record::position(f, id, name).expect("it has the field"))
                        }
                        (Kind::Element(_, key), Type::Map { from, .. }) => {
                            terms::lookup(&whole, &map::present(f, site, &whole, &text, key.clone(), from))
                        }
                        (Kind::Element(_, key), _) => {
                            terms::at(&whole, &collection::position(f, site, &whole, &text, key.clone()))
                        }
                        _ => unreachable!("the form suits the part"),
                    };
                    coerce(&part, &sort)
                })
            }
        };
        Operand::made(term, self.ty(f).clone(), site, f.show(self.expr))
    }

    /// `value` is in the sort of the place.
    fn write(&self, f: &mut Frame<'_, 'a>, value: &Term) {
        let site = Site::of(self.expr);
        match &self.kind {
            Kind::Local(binder) => {
                let variable = f.completion.variables.iter().rev().find(|variable| variable.binder == *binder).cloned();
                let variable = variable.expect("only what `dcl` declares is assigned");
                f.assign(&variable.var, value);
                variable.is_set.iter().for_each(|is_set| f.assign(is_set, &truth(true)));
            }
            Kind::Variable(object, variables) => drop(f.first_of(variables, &mut |f, &id| {
                state::write(f, id, object.as_ref(), value, site);
                terms::unit()
            })),
            Kind::Field(whole, _) | Kind::Element(whole, _) => {
                let (text, sort) = (f.show(whole.expr), f.sort_of(whole.expr));
                let new = whole.read(f).by_form(f, self.forms(f), |f, old, form| {
                    let new = match (&self.kind, form) {
                        (Kind::Field(_, name), &Type::Maximal(id)) => record::with(
                            f.out,
                            &old,
                            id,
                            record::position(f, id, name).expect("it has the field"),
                            value,
                        ),
                        (Kind::Element(_, key), Type::Map { from, to, .. }) => {
                            let (key, value) = (map::key(f, &old, key.clone(), from), coerce(value, &f.out.sort(to)));
                            apply(Op::Put, [&old, &key, &value])
                        }
                        (Kind::Element(_, key), _) => {
                            let index = collection::position(f, site, &old, &text, key.clone());
                            apply(Op::Update, [&old, &index, &coerce(value, &terms::element(&old))])
                        }
                        _ => unreachable!("the form suits the part"),
                    };
                    coerce(&new, &sort)
                });
                whole.write(f, &new);
            }
        }
    }

    /// Checks the types of the places around this one, whose new value is `text`. Gives the outermost, and its text.
    fn verify(&self, f: &mut Frame<'_, 'a>, text: String, site: Site) -> (&Place<'a>, String) {
        let (Kind::Field(whole, _) | Kind::Element(whole, _)) = &self.kind else { return (self, text) };
        let (forms, old) = (self.forms(f), f.show(whole.expr));
        let text = match (&self.kind, &forms[..]) {
            (Kind::Field(_, name), &[Type::Maximal(id)]) => {
                record::changed_text(f, id, &old, |field| (field == *name).then(|| text.clone()))
            }
            (Kind::Field(_, name), _) => format!("mu({old}, {name} |-> {text})"),
            (Kind::Element(_, key), _) => format!("({old} ++ {{{} |-> {text}}})", key.unbracketed(f)),
            _ => unreachable!("it is a part"),
        };
        let known = Type::union(forms);
        if !f.spec.types.is_subtype(&known, whole.ty(f)) {
            let new = coerce(&whole.read(f).term, &f.out.sort(&known));
            Operand::made(new, known, site, text.clone()).narrowed(f, whole.ty(f));
        }
        whole.verify(f, text, site)
    }
}

pub fn lower<'a>(f: &mut Frame<'_, 'a>, assignments: &'a [Assignment], span: Span) {
    let mut pending = Vec::new();
    for assignment in assignments {
        let value = super::conversion::narrow(f, &assignment.value, f.spec.type_of(&assignment.target));
        let value = if assignments.len() > 1 || f.copies_reads { f.hold(value) } else { value };
        match place(f, &assignment.target)
            .filter(|place| matches!(place.kind, Kind::Local(_) | Kind::Variable(..)) || !place.forms(f).is_empty())
        {
            Some(place) => pending.push((place, value, statement::expression(f.spec, &assignment.value))),
            None => drop(f.unmodelled("an assignment to what has no such part", span.into(), verif_ir::Type::Bool)),
        }
    }
    pending.iter().for_each(|(place, value, _)| place.write(f, value));
    let mut changed: Map<(Option<Term>, DefinitionId), String> = Map::default();
    for (place, _, text) in &pending {
        if let (Place { kind: Kind::Variable(object, variables), .. }, text) =
            place.verify(f, text.clone(), span.into())
        {
            changed.extend(variables.iter().map(|variable| ((object.clone(), variable.1), text.clone())));
        }
    }
    let mut checked = Vec::new();
    for (object, id) in changed.keys() {
        let is_constructing =
            f.scope.owner.is_some_and(|owner| matches!(f.spec.definition(owner).kind, DefinitionKind::Constructor(_)));
        let holds = state::invariant(f, *id, object.as_ref()).filter(|_| object.is_some() || !is_constructing);
        if let Some(holds) = holds.filter(|holds| !checked.contains(holds)) {
            checked.push(holds.clone());
            let goal = invariant_text(f, *id, &changed);
            f.require("state invariant", span.into(), holds, goal);
        }
    }
}

fn invariant_text(f: &Frame, id: DefinitionId, changed: &Map<(Option<Term>, DefinitionId), String>) -> String {
    let definition = f.spec.definition(id);
    match definition.kind {
        DefinitionKind::StateVariable(state, _) => {
            let new = state::text(f, state, |variable| changed.get(&(None, variable)).cloned());
            format!("{}({new})", statement::name(f.spec, state, "inv_"))
        }
        DefinitionKind::State(..) => format!("{}({})", statement::name(f.spec, id, "inv_"), changed[&(None, id)]),
        _ => {
            let values =
                changed.iter().map(|((_, variable), text)| format!("{} = {text}", f.spec.definition(*variable).name));
            format!(
                "let {} in {}",
                Vec::from_iter(values).join(", "),
                object::invariant_text(f.spec, definition.module, true)
            )
        }
    }
}
