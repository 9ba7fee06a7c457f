//! `let`, `def`, `let … be st` and `cases`, which expressions and statements share.

use verif_ir::{Term, Type as Sort};

use super::conversion::{self, Operand};
use super::frame::Frame;
use super::output::{Instance, Job};
use super::pattern::{self, Attempt};
use super::scope::Site;
use super::search::{self, Goal, Join};
use super::terms::{self, apply, truth};
use super::{collection, membership};
use crate::checked::BinderId;
use crate::statement;
use crate::syntax::{Bind, Cases, Domain, Expr, LocalDefinition, Pattern, PatternBind, ValueDefinition};
use crate::types::Type;

pub fn define<'a>(f: &mut Frame<'_, 'a>, definitions: &'a [LocalDefinition]) {
    for definition in definitions {
        match definition {
            LocalDefinition::Value(value) => define_value(f, value),
            LocalDefinition::Function(function) => {
                let (id, scope) = (f.spec.local_function(function), f.out.scopes.len());
                f.scope.functions.insert(id, scope);
                f.out.scopes.push(f.scope.clone());
                if !f.out.is_for_run {
                    f.out.procedure(Job::Callable(Instance { id, arguments: Vec::new(), scope: Some(scope) }));
                }
            }
        }
    }
}

pub fn define_value<'a>(f: &mut Frame<'_, 'a>, definition: &'a ValueDefinition) {
    let mut value = Operand::of(f, &definition.value);
    if let Some(domain) = &definition.domain {
        value.site.at = definition.pattern.span;
        value = within(f, value, domain);
    }
    pattern::insist(f, "value binding", &definition.pattern, value);
}

/// The value, once it is known to be in the domain of a bind.
pub fn within<'a>(f: &mut Frame<'_, 'a>, value: Operand<'a>, domain: &'a Domain) -> Operand<'a> {
    let (kind, all, elems) = match domain {
        Domain::Type(ty) => {
            let ty = f.spec.meaning(ty).clone();
            return Operand { term: value.clone().narrowed(f, &ty), ty, ..value };
        }
        Domain::Set(set) => ("set membership", set, ""),
        Domain::Seq(seq) => ("sequence membership", seq, "elems "),
    };
    let value = value.shared(f);
    let is_member = is_within(f, &value, domain);
    f.require(kind, value.site, is_member, format!("{} in set {elems}{}", value.show(f), f.show(all)));
    value
}

fn is_within<'a>(f: &mut Frame<'_, 'a>, value: &Operand<'a>, domain: &'a Domain) -> Term {
    let set = match domain {
        Domain::Type(ty) => return membership::test(f, &value.term, &value.ty, f.spec.meaning(ty)),
        Domain::Set(set) => Operand::of(f, set),
        Domain::Seq(seq) => {
            let (items, element) = Operand::of(f, seq).seq(f);
            Operand::made(apply(verif_ir::Op::Elements, [&items]), Type::set(element), value.site, "")
        }
    };
    collection::contains(f, value.clone(), set)
}

/// Tries a value against a pattern and its domain, as a handler does.
pub fn attempt<'a>(f: &mut Frame<'_, 'a>, bind: &'a PatternBind, value: &Operand<'a>) -> Attempt<'a> {
    let fits = bind.domain.as_ref().map_or(truth(true), |domain| is_within(f, value, domain));
    let ty = match &bind.domain {
        Some(Domain::Type(ty)) => f.spec.meaning(ty),
        _ => &value.ty,
    };
    Attempt::guarded(f, fits, vec![(&bind.pattern, value.term.clone(), ty.clone())])
}

/// The set of all the ways to meet some goals, each as the values of the names.
pub struct Matches {
    set: Term,
    binders: Vec<BinderId>,
    ranks: usize,
}

impl Matches {
    /// The goals must be [listed](search::is_listed).
    pub fn new<'a>(f: &mut Frame<'_, 'a>, goals: Vec<Goal<'a>>) -> Matches {
        let patterns = Vec::from_iter(goals.iter().filter_map(Goal::pattern));
        let binders = verif_ir::Set::from_iter(patterns.iter().flat_map(|part| pattern::binders(f.spec, part)));
        let (binders, ranks) = (Vec::from_iter(binders), usize::from(patterns.iter().copied().any(pattern::is_loose)));
        if let ([Goal::Each(only, set, _)], [binder]) = (&goals[..], &binders[..])
            && f.spec.binder_of(only) == Some(*binder)
            && matches!(set.ty(), Sort::Set(_))
        {
            return Matches { set: set.clone(), binders, ranks };
        }
        let sorts = binders.iter().map(|binder| terms::filler(&f.out.sort(&f.spec.binder(*binder).ty)));
        let sort = Sort::set(terms::pack((0..ranks).map(Term::int).chain(sorts).collect()).ty().clone());
        let set = search::search(f, goals, Join::Gather(sort), |f, found| {
            let rank = terms::apply_all(verif_ir::Op::Add, [&[Term::int(0)], &found.ranks[..]].concat());
            let values = binders.iter().map(|binder| f.scope.values[binder].clone());
            terms::singleton(&terms::pack((ranks > 0).then_some(rank).into_iter().chain(values).collect()))
        });
        Matches { set: f.hold(set), binders, ranks }
    }

    pub fn exist(&self) -> Term {
        terms::not(&terms::is_empty(&self.set))
    }

    /// Gives the names the values of any match.
    pub fn pick(&self, f: &mut Frame) {
        if self.binders.is_empty() {
            return;
        }
        let values = terms::unpack(&f.pick(self.set.clone()), self.ranks + self.binders.len());
        for (binder, value) in self.binders.iter().zip(&values[self.ranks..]) {
            f.bind(*binder, value);
        }
    }
}

/// `let bind be st condition`
pub fn choose<'a>(f: &mut Frame<'_, 'a>, bind: &'a Bind, condition: Option<&'a Expr>, site: Site) {
    let text = condition.map_or("true".into(), |condition| statement::expression(f.spec, condition));
    let goal = format!("exists {} & {text}", statement::bind(f.spec, bind));
    let goals = |f: &mut Frame<'_, 'a>| {
        let binds = search::goals(f, std::slice::from_ref(bind));
        Vec::from_iter(binds.into_iter().chain(condition.map(Goal::Filter)))
    };
    let all = goals(f);
    if search::is_listed(&all) {
        let matches = Matches::new(f, all);
        f.require("let be st existence", site, matches.exist(), goal);
        return matches.pick(f);
    }
    let exists = search::search(f, all, Join::Some, |_, _| truth(true));
    f.require("let be st existence", site, exists, goal);
    suppose(f, bind, condition);
}

/// Gives the patterns of a bind over a large type values of which only the condition is known.
pub fn suppose<'a>(f: &mut Frame<'_, 'a>, bind: &'a Bind, condition: Option<&'a Expr>) -> Vec<Term> {
    let Domain::Type(ty) = &bind.domain else { unreachable!("only a type can be too large to list") };
    let (ty, mut subjects) = (f.spec.meaning(ty), Vec::new());
    for pattern in &bind.patterns {
        let sort = f.out.sort(ty);
        let value = f.unknown(sort);
        subjects.push((pattern, conversion::trusted(f, &value, ty), ty.clone()));
    }
    let values = subjects.iter().map(|subject| subject.1.clone()).collect();
    let attempt = Attempt::new(f, subjects);
    f.know(attempt.succeeds.clone());
    attempt.bind(f);
    if let Some(condition) = condition {
        let holds = f.trusting(|f| conversion::condition(f, condition));
        f.know(holds);
    }
    values
}

type Branch<'s, 'f, 'a, Body> = &'s mut dyn FnMut(&mut Frame<'f, 'a>, &'a Body) -> Term;

/// An expression, whose site and sort are given, must have a branch for the value. A statement need not.
pub fn cases<'f, 'a, Body>(
    f: &mut Frame<'f, 'a>,
    cases: &'a Cases<Body>,
    whole: Option<(Site, &Sort)>,
    lower: Branch<'_, 'f, 'a, Body>,
) -> Term {
    let mut subject = Operand::of(f, &cases.subject);
    subject.term = f.hold(subject.term);
    let arms = cases.alternatives.iter().flat_map(|arm| arm.patterns.iter().map(move |pattern| (pattern, &arm.body)));
    let arms: Vec<(&Pattern, &Body)> = arms.collect();
    let (outer, mut tried) = (std::mem::take(&mut f.steps), Vec::new());
    let names = f.scope.values.len();
    for &(pattern, body) in &arms {
        let attempt = Attempt::new(f, vec![(pattern, subject.term.clone(), subject.ty.clone())]);
        let branch = f.fragment(|f| {
            attempt.bind(f);
            lower(f, body)
        });
        f.scope.values.truncate(names);
        tried.push((std::mem::take(&mut f.steps), attempt.succeeds, branch));
    }
    let mut value = match (&cases.others, whole) {
        (Some(others), _) => lower(f, others),
        (None, None) => terms::unit(),
        (None, Some((_, sort))) if tried.iter().any(|arm| arm.1.as_bool() == Some(true)) => terms::filler(sort),
        (None, Some((site, sort))) => {
            let patterns = Vec::from_iter(arms.iter().map(|arm| statement::pattern(f.spec, arm.0))).join(", ");
            let goal = format!("cases {}: {patterns} -> true, others -> false end", subject.show(f));
            f.require("cases exhaustive", site, truth(false), goal);
            terms::filler(sort)
        }
    };
    for (before, succeeds, branch) in tried.into_iter().rev() {
        let rest = super::frame::Fragment { steps: std::mem::replace(&mut f.steps, before), value };
        value = f.either(&succeeds, branch, rest);
    }
    let inner = std::mem::replace(&mut f.steps, outer);
    f.steps.extend(inner);
    value
}
