//! Quantifiers, `iota` and comprehensions.

use verif_ir::{Binder, Op, Term, Type as Sort, Var};

use super::conversion::{self, condition};
use super::expression::lower;
use super::frame::Frame;
use super::scope::Site;
use super::search::{self, Goal, Join, search};
use super::terms::{self, apply, coerce};
use super::{binding, collection, equality, map, order};
use crate::statement;
use crate::syntax::{Bind, Domain, Expr, ExprKind, PatternKind, Quantifier};
use crate::types::Type;

fn filtered<'a>(f: &mut Frame<'_, 'a>, binds: &'a [Bind], filter: Option<&'a Expr>) -> Vec<Goal<'a>> {
    search::goals(f, binds).into_iter().chain(filter.map(Goal::Filter)).collect()
}

/// The text that follows the `|` of a comprehension.
fn range_text(f: &Frame, binds: &[Bind], filter: Option<&Expr>) -> String {
    let binds = Vec::from_iter(binds.iter().map(|bind| statement::bind(f.spec, bind))).join(", ");
    filter.map_or(binds.clone(), |filter| format!("{binds} & {}", statement::expression(f.spec, filter)))
}

pub fn quantified<'a>(f: &mut Frame<'_, 'a>, quantifier: Quantifier, binds: &'a [Bind], body: &'a Expr) -> Term {
    let join = match quantifier {
        Quantifier::Forall => Join::All,
        Quantifier::Exists => Join::Some,
        // Two equal items of a sequence are two.
        Quantifier::ExistsUnique if matches!(binds[0].domain, Domain::Seq(_)) => {
            let (goals, mark) = (filtered(f, binds, Some(body)), apply(Op::Seq(Sort::Bool), [&terms::truth(true)]));
            let marks = search(f, goals, Join::Gather(mark.ty().clone()), |_, _| mark.clone());
            return terms::equal(&terms::length(&marks), &Term::int(1));
        }
        Quantifier::ExistsUnique => return unique(f, &binds[0], body).0,
    };
    let goals = search::goals(f, binds);
    search(f, goals, join, |f, _| condition(f, body))
}

/// Whether exactly one element meets the condition, and the set of those that do, if it can be listed.
fn unique<'a>(f: &mut Frame<'_, 'a>, bind: &'a Bind, body: &'a Expr) -> (Term, Option<Term>) {
    let goals = |f: &mut Frame<'_, 'a>| filtered(f, std::slice::from_ref(bind), Some(body));
    let all = goals(f);
    let Goal::Each(_, source, _) = &all[0] else {
        let is_alone = |f: &mut Frame<'_, 'a>, one: Term| {
            let (Domain::Type(ty), others) = (&bind.domain, goals(f)) else { unreachable!("the bind is over a type") };
            search(f, others, Join::All, |f, found| equality::equal(f, &found.elements[0], &one, f.spec.meaning(ty)))
        };
        return (search(f, all, Join::Some, |f, found| is_alone(f, found.elements[0].clone())), None);
    };
    let sort = Sort::set(terms::element(source));
    let fitting = search(f, all, Join::Gather(sort), |_, found| terms::singleton(&found.elements[0]));
    let fitting = f.share(fitting);
    let is_alone =
        terms::over(Binder::Forall, &fitting, |a| terms::over(Binder::Forall, &fitting, |b| terms::equal(a, b)));
    (terms::all([terms::not(&terms::is_empty(&fitting)), is_alone]), Some(fitting))
}

pub fn iota<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, bind: &'a Bind, body: &'a Expr) -> Term {
    let (is_unique, fitting) = unique(f, bind, body);
    let goal = format!("exists1 {}", range_text(f, std::slice::from_ref(bind), Some(body)));
    f.require("unique existence binding", Site::of(expr), is_unique, goal);
    match fitting {
        Some(fitting) => f.pick(fitting),
        None => binding::suppose(f, bind, Some(body)).remove(0),
    }
}

/// The set of what `item` gives for all the ways to meet the goals.
fn gather<'f, 'a>(
    f: &mut Frame<'f, 'a>,
    (expr, kind): (&Expr, &'static str),
    goals: Vec<Goal<'a>>,
    element: &Type,
    mut item: impl FnMut(&mut Frame<'f, 'a>) -> Term,
) -> Term {
    let sort = f.out.sort(element);
    if search::is_listed(&goals) {
        let join = Join::Gather(Sort::set(sort.clone()));
        return typed(f, &Type::set(element.clone()), |f| {
            search(f, goals, join, |f, _| terms::singleton(&coerce(&item(f), &sort)))
        });
    }
    let (all, member) = (Var::new("", Sort::set(sort.clone())), Var::new("", sort.clone()));
    let is_given = f.term(|f| search(f, goals, Join::Some, |f, _| terms::equal(&member, &coerce(&item(f), &sort))));
    let holds_them = |set: &Term| {
        let agrees = terms::equal(&terms::contains(set, &member), &is_given);
        Term::quantified(verif_ir::Quantifier::Forall, vec![member.clone()], agrees)
    };
    let is_finite = Term::quantified(verif_ir::Quantifier::Exists, vec![all.clone()], holds_them(&all));
    let goal = format!("exists whole : {} & whole = {}", f.show_type(f.spec.type_of(expr)), f.show(expr));
    f.require(kind, Site::of(expr), is_finite, goal);
    let set = f.unknown(all.ty().clone());
    f.know(holds_them(&set));
    set
}

/// A collection that a loop has made has lost what the types of its elements say.
fn typed<'f, 'a>(f: &mut Frame<'f, 'a>, ty: &Type, make: impl FnOnce(&mut Frame<'f, 'a>) -> Term) -> Term {
    let made = f.fragment(make);
    let is_term = made.is_term();
    f.steps.extend(made.steps);
    if is_term { made.value } else { conversion::trusted(f, &made.value, ty) }
}

pub fn set<'a>(
    f: &mut Frame<'_, 'a>,
    expr: &Expr,
    item: &'a Expr,
    binds: &'a [Bind],
    filter: Option<&'a Expr>,
) -> Term {
    let (goals, element) = (filtered(f, binds, filter), collection::set_element(f, f.spec.type_of(expr)));
    let set = gather(f, (expr, "finite set"), goals, &element, |f| lower(f, item));
    equality::distinct(f, set, &element)
}

pub fn seq<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, item: &'a Expr, bind: &'a Bind, filter: Option<&'a Expr>) -> Term {
    let (mut goals, element) =
        (filtered(f, std::slice::from_ref(bind), filter), collection::seq_element(f, f.spec.type_of(expr)));
    let sort = f.out.sort(&element);
    let Goal::Each(own, source, ty) = &mut goals[0] else {
        return f.unmodelled("a sequence over a large type", Site::of(expr), Sort::seq(sort));
    };
    if let (Sort::Set(_), &[(_, name)]) = (source.ty(), &own.identifiers()[..]) {
        // The order is that of the values of the pattern's one name.
        let binder = f.spec.binder_of(name).expect("a name has a binder");
        if own.id != name.id {
            let (all, its) = (vec![Goal::Each(own, source.clone(), ty.clone())], &f.spec.binder(binder).ty);
            let values = gather(f, (expr, "finite set"), all, its, |f| f.scope.values[&binder].clone());
            (*own, *source, *ty) = (name, values, its.clone());
        }
        *source = order::ascending(f, source, ty);
    }
    typed(f, &Type::seq(element), |f| {
        search(f, goals, Join::Gather(Sort::seq(sort.clone())), |f, _| {
            apply(Op::Seq(sort.clone()), [&coerce(&lower(f, item), &sort)])
        })
    })
}

pub fn map<'a>(
    f: &mut Frame<'_, 'a>,
    expr: &Expr,
    (key, value): (&'a Expr, &'a Expr),
    binds: &'a [Bind],
    filter: Option<&'a Expr>,
) -> Term {
    let (goals, (from, to)) = (filtered(f, binds, filter), map::parts(f, f.spec.type_of(expr)));
    let maps = format!("{{{{{} |-> {}}} | {}}}", f.show(key), f.show(value), range_text(f, binds, filter));
    let goal = map::compatibility(&maps);
    if let [Goal::Each(pattern, source, element)] | [Goal::Each(pattern, source, element), Goal::Filter(_)] = &goals[..]
        && let (PatternKind::Identifier(name), ExprKind::Name(key)) = (&pattern.kind, &key.kind)
        && (*name == key.text && key.module.is_none() && matches!(source.ty(), Sort::Set(_)))
        && f.out.effects.within(f.module(), crate::syntax::Node::Expr(expr)).is_none()
    {
        let (var, binder) = (f.out.variable(name, element), f.spec.binder_of(pattern).expect("a name has a binder"));
        let (var, source) = (var.clone(), coerce(source, &Sort::set(var.ty().clone())));
        let join = Join::Gather(source.ty().clone());
        let keys = match filter {
            Some(_) => search(f, goals, join, |_, found| terms::singleton(&coerce(&found.elements[0], var.ty()))),
            None => source,
        };
        f.scope.context.push(var.term());
        let body = f.term(|f| {
            f.bind(binder, &var);
            lower(f, value)
        });
        f.scope.context.pop();
        return f.evaluate(Term::bound(Binder::Tabulate, var, keys, body));
    }
    let pair = Type::Product([from, to].into());
    let pairs = gather(f, (expr, "finite map"), goals, &pair, |f| terms::tuple([lower(f, key), lower(f, value)]));
    map::from_pairs(f, pairs, expr, "map set compatible", goal)
}
