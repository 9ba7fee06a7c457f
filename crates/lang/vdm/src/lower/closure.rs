//! Function values. Each is what computes its result and what computes its precondition, both on boxed values.

use std::sync::Arc;

use verif_ir::{Duty, Interface, ObligationId, Op, Term, Type as Sort, Var};

use super::call::{self, Target, uninstantiated};
use super::conversion::{self, Operand};
use super::frame::Frame;
use super::output::Job;
use super::pattern::{self, Attempt};
use super::representation::{APPLY, PRE, TOTAL, function_sort};
use super::scope::Site;
use super::terms::{self, coerce, truth};
use super::{expression, membership, record, signature};
use crate::checked::Specification;
use crate::syntax::{Bind, Domain, Expr, ExprKind};
use crate::types::{Signature, Type};

type Text<'t, 'a> = &'t dyn Fn(&mut Frame<'_, 'a>, Vec<Operand<'a>>) -> Term;

/// The functions of this arity among the values of a type.
pub fn form(spec: &Specification, ty: &Type, arity: usize) -> Option<Type> {
    let is_total = |ty: &&Type| !matches!(ty, Type::Function { total: false, .. } | Type::Any | Type::Parameter(_));
    let (signature, total) = (spec.types.as_function(ty, arity)?, spec.types.alternatives(ty).iter().all(is_total));
    Some(Type::Function { signature: Arc::new(signature), total })
}

/// The one function type among the alternatives.
fn only_signature<'t>(spec: &'t Specification, ty: &'t Type) -> Option<&'t Signature> {
    let mut found = spec.types.alternatives(ty).into_iter().filter_map(|ty| match ty {
        Type::Function { signature, .. } => Some(&**signature),
        _ => None,
    });
    found.next().filter(|_| found.next().is_none())
}

/// A procedure on boxed arguments. What it uses of the variables around it is added to it later.
fn procedure<'a>(f: &mut Frame<'_, 'a>, parameters: &[Type], site: Site, text: Text<'_, 'a>) -> Term {
    let job = Job::Closure(f.out.number());
    let id = f.out.procedure(job);
    let mut inner = Frame::new(f.out, id, f.scope.clone(), site.at);
    let inputs = Vec::from_iter(parameters.iter().map(|_| Var::new("", Sort::Any)));
    let mut args = Vec::new();
    for (i, (input, ty)) in inputs.iter().zip(parameters).enumerate() {
        inner.out.types.insert(input.clone(), ty.clone());
        inner.scope.context.push(input.term());
        inner.scope.unnamed.push((format!("arg{}", i + 1), format!(":{}", inner.show_type(ty))));
        args.push(Operand::made(coerce(input, &inner.out.sort(ty)), ty.clone(), site, format!("arg{}", i + 1)));
    }
    let value = inner.term(|inner| coerce(&text(inner, args), &Sort::Any));
    f.out.jobs[id.0] = Some(inner.giving(value, inputs, Interface { is_hidden: true, ..Interface::default() }));
    Term::app(Op::Closure(id, 0), [])
}

fn make<'a>(
    f: &mut Frame<'_, 'a>,
    parameters: &[Type],
    site: Site,
    body: Text<'_, 'a>,
    pre: Option<Text<'_, 'a>>,
) -> Term {
    let (total, apply) = (truth(pre.is_none()), procedure(f, parameters, site, body));
    let pre = procedure(f, parameters, site, pre.unwrap_or(&|_, _| truth(true)));
    f.evaluate(terms::record([(APPLY.into(), apply), (PRE.into(), pre), (TOTAL.into(), total)]))
}

/// Lowers an application whose precondition the function value states itself.
fn presuming<'f, 'a>(f: &mut Frame<'f, 'a>, accepts: impl FnOnce(&mut Frame<'f, 'a>) -> Term) {
    let holds = f.trusting(accepts);
    f.know(holds);
}

/// A function that is named, and perhaps instantiated, but not applied.
pub fn named<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr) -> Term {
    match (Target::named(f, expr), &uninstantiated(expr).kind) {
        (Some(target), _) => of_target(f, &target, Vec::new(), 0),
        (None, ExprKind::Field(whole, name)) => record::select(f, uninstantiated(expr), whole, name),
        _ => expression::lower(f, uninstantiated(expr)),
    }
}

/// The function that takes the `next` list of arguments, after those that are given.
pub fn of_target<'a>(f: &mut Frame<'_, 'a>, target: &Target<'a>, given: Vec<Operand<'a>>, next: usize) -> Term {
    let (lists, site) = (signature::heading(f.spec, target.id, target.derived).lists, Site::of(target.name));
    if signature::operation(f.spec, target.id).is_some() && target.derived.is_none() {
        // It can be passed, as to `setPriority`. Applying it is not modelled.
        return terms::quote("Operation");
    }
    let parameters = Vec::from_iter(lists[next].iter().map(|ty| target.instantiated(f, ty)));
    let all = |args: Vec<Operand<'a>>| [given.clone(), args].concat();
    if next + 1 < lists.len() {
        return make(f, &parameters, site, &|f, args| of_target(f, target, all(args), next + 1), None);
    }
    let accepts: Text = &|f, args| target.accepts(f, &all(args));
    let body: Text = &|f, args| {
        if target.has_precondition(f) {
            presuming(f, |f| accepts(f, args.clone()));
        }
        target.call(f, all(args), site)
    };
    make(f, &parameters, site, body, target.has_precondition(f).then_some(accepts))
}

pub fn lambda<'a>(f: &mut Frame<'_, 'a>, binds: &'a [Bind], body: &'a Expr) -> Term {
    let meaning =
        |bind: &Bind| if let Domain::Type(ty) = &bind.domain { f.spec.meaning(ty).clone() } else { Type::Any };
    let parameters = Vec::from_iter(binds.iter().map(meaning));
    let text: Text = &|f, args| {
        let subjects = binds.iter().zip(args).map(|(bind, arg)| (&bind.patterns[0], f.share(arg.term), arg.ty));
        let subjects = subjects.collect();
        let attempt = Attempt::new(f, subjects);
        if attempt.succeeds.as_bool() != Some(true) {
            let goal = pattern::matching(f, &binds[0].patterns[0], "arg1");
            f.require("function parameter patterns", binds[0].span.into(), attempt.succeeds.clone(), goal);
        }
        attempt.bind(f);
        expression::lower(f, body)
    };
    make(f, &parameters, Site::of(body), text, None)
}

fn boxed<'a>(f: &mut Frame<'_, 'a>, function: &Operand<'a>, part: &str, args: &[Operand<'a>]) -> Term {
    let Type::Function { signature, .. } = &function.ty else { unreachable!("the operand is a function") };
    let args = args.iter().zip(&signature.parameters).map(|(arg, ty)| coerce(&arg.clone().narrowed(f, ty), &Sort::Any));
    Term::app(Op::Invoke, Vec::from_iter([terms::get(&function.term, &part.into())].into_iter().chain(args)))
}

/// Whether arguments meet the precondition of a value of a function type.
pub fn accepts<'a>(f: &mut Frame<'_, 'a>, function: &Operand<'a>, args: &[Operand<'a>]) -> Term {
    let answer = terms::equal(&boxed(f, function, PRE, args), &coerce(&truth(true), &Sort::Any));
    f.evaluate(terms::any([terms::get(&function.term, &TOTAL.into()), answer]))
}

pub fn invoke<'a>(f: &mut Frame<'_, 'a>, function: Operand<'a>, args: &[Operand<'a>]) -> Term {
    let Type::Function { signature, total } = &function.ty else { unreachable!("the operand is a function") };
    if !total {
        let texts = Vec::from_iter([&function].into_iter().chain(args).map(|operand| operand.unbracketed(f)));
        let holds = accepts(f, &function, args);
        f.require("function apply", function.site, holds, format!("pre_({})", texts.join(", ")));
    }
    let result = boxed(f, &function, APPLY, args);
    conversion::trusted(f, &result, &signature.result)
}

/// A function with another type than is wanted, as one that checks its arguments and results.
pub fn convert<'a>(f: &mut Frame<'_, 'a>, value: Operand<'a>, wanted: &Type) -> Term {
    let (sort, site) = (f.out.sort(wanted), value.site);
    let signature = only_signature(f.spec, wanted);
    let Some((signature, own)) = signature.and_then(|it| Some(it).zip(form(f.spec, &value.ty, it.parameters.len())))
    else {
        return f.unmodelled("a function of another type within a value", site, sort);
    };
    let Type::Function { signature: known, total } = &own else { unreachable!("the form is a function") };
    let any_function = Type::Function { signature: known.clone(), total: false };
    let is_function = membership::test(f, &value.term, &value.ty, &any_function);
    let inner = Operand { term: coerce(&value.term, &function_sort()), ty: own.clone(), ..value.clone() };
    let pre: Text = &|f, args| f.trusting(|f| accepts(f, &inner, &args));
    let body: Text = &|f, args| {
        let (result, text) = (boxed(f, &inner, APPLY, &args), format!("{}(arg1)", inner.show(f)));
        let result = conversion::trusted(f, &result, &known.result);
        Operand::made(result, known.result.clone(), site, text).narrowed(f, &signature.result)
    };
    let wrap = |f: &mut Frame<'_, 'a>| {
        let wrapped = make(f, &signature.parameters, site, body, (!total).then_some(pre));
        coerce(&terms::apply(Op::Set(TOTAL.into()), [&wrapped, &terms::get(&inner.term, &TOTAL.into())]), &sort)
    };
    if is_function.as_bool() == Some(true) {
        wrap(f)
    } else {
        f.choose(&is_function, wrap, |_| coerce(&value.term, &sort))
    }
}

/// An operand of `comp` or `**`. A named function stays a name, so that proofs see what it does.
enum Stage<'a> {
    Named(Target<'a>),
    Value(Operand<'a>),
}

impl<'a> Stage<'a> {
    fn of(f: &mut Frame<'_, 'a>, expr: &'a Expr) -> Self {
        match Target::named(f, expr).filter(|it| signature::heading(f.spec, it.id, it.derived).lists.len() == 1) {
            Some(target) => Stage::Named(target),
            None => Stage::Value(Operand::of(f, expr).shared(f)),
        }
    }

    fn apply(&self, f: &mut Frame<'_, 'a>, args: Vec<Operand<'a>>, result: &Type, site: Site) -> Operand<'a> {
        let sort = f.out.sort(result);
        let value = match self {
            Stage::Named(target) => coerce(&target.call(f, args, site), &sort),
            Stage::Value(function) => call::of_value(f, function.clone(), args, site, &sort),
        };
        Operand::made(value, result.clone(), site, "result")
    }

    fn accepts(&self, f: &mut Frame<'_, 'a>, args: &[Operand<'a>]) -> Term {
        match self {
            Stage::Named(target) if target.has_precondition(f) => target.accepts(f, args),
            Stage::Named(_) => truth(true),
            Stage::Value(function) => {
                let ty = form(f.spec, &function.ty, args.len()).expect("a stage is a function");
                let function = Operand { term: function.clone().narrowed(f, &ty), ty, ..function.clone() };
                accepts(f, &function, args)
            }
        }
    }
}

/// Lowers what follows under one obligation.
fn answer(f: &mut Frame, answerable: Option<ObligationId>) {
    (f.scope.answerable, f.scope.is_trusted) = (answerable, answerable.is_none());
}

/// The function that `text` computes, with the precondition of the stage that it applies first, if `starts` holds.
fn led_by<'a>(
    f: &mut Frame<'_, 'a>,
    site: Site,
    (first, signature): (&Stage<'a>, &Signature),
    starts: &Term,
    text: Text<'_, 'a>,
) -> Term {
    let pre: Text = &|f, args| terms::implies(starts, f.trusting(|f| first.accepts(f, &args)));
    let body: Text = &|f, args| {
        presuming(f, |f| pre(f, args.clone()));
        text(f, args)
    };
    let is_total = matches!(first, Stage::Named(target) if !target.has_precondition(f));
    make(f, &signature.parameters, site, body, (!is_total).then_some(pre))
}

pub fn composition<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, outer: &'a Expr, inner: &'a Expr) -> Term {
    let [Some(second), Some(first)] = [outer, inner].map(|stage| only_signature(f.spec, f.spec.type_of(stage))) else {
        return f.unmodelled("a composition of functions of several types", Site::of(expr), function_sort());
    };
    let (x, y, ty) =
        (f.show(outer), f.show(inner), first.parameters.first().map_or("bool".into(), |ty| f.show_type(ty)));
    let goal = format!("forall arg : {ty} & pre_({y}, arg) => pre_({x}, {y}(arg))");
    let (outer, inner) = (Stage::of(f, outer), Stage::of(f, inner));
    let (site, answerable) = (Site::of(expr), f.obligation("function compose", Site::of(expr), goal));
    led_by(f, site, (&inner, first), &truth(true), &|f, args| {
        answer(f, answerable);
        let middle = inner.apply(f, args, &first.result, site).shared(f);
        outer.apply(f, vec![middle], &second.result, site).term
    })
}

pub fn iteration<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, function: &'a Expr, count: &'a Expr) -> Term {
    let (stage, times, site) = (Stage::of(f, function), conversion::narrow(f, count, &Type::NAT), Site::of(expr));
    let Some(signature) = only_signature(f.spec, f.spec.type_of(function)) else {
        return f.unmodelled("an iteration of functions of several types", site, function_sort());
    };
    let (x, ty, times) = (f.show(function), f.show_type(&signature.parameters[0]), f.hold(times));
    let goal = format!("{} > 1 => forall arg : {ty} & pre_({x}, arg) => pre_({x}, {x}(arg))", f.show(count));
    let (job, both) =
        (Job::Repetition(f.out.number()), Type::union([signature.parameters[0].clone(), signature.result.clone()]));
    let (id, answerable) = (f.out.procedure(job.clone()), f.obligation("function iteration", site, goal));
    let (left, start) = (Var::new("", Sort::Int), f.out.variable("", &signature.parameters[0]));
    let repeat = |f: &mut Frame, left: Term, start: &Term| {
        let sort = f.out.sort(&both);
        f.call(job.clone(), "**", sort, Duty::Assume, vec![left, start.clone()])
    };
    let mut inner = Frame::new(f.out, id, f.scope.clone(), site.at);
    answer(&mut inner, answerable);
    let (sort, first) =
        (inner.out.sort(&both), Operand::made(start.term(), signature.parameters[0].clone(), site, "arg"));
    let value = inner.choose(
        &terms::at_most(&left, &Term::int(0)),
        |_| coerce(&start, &sort),
        |f| {
            presuming(f, |f| stage.accepts(f, &[first]));
            let before = repeat(f, terms::offset(&left, -1), &start);
            let before = Operand::made(conversion::trusted(f, &before, &both), both.clone(), site, "arg");
            coerce(&stage.apply(f, vec![before], &signature.result, site).term, &sort)
        },
    );
    f.out.jobs[id.0] =
        Some(inner.giving(value, vec![left, start], Interface { is_hidden: true, ..Interface::default() }));
    let starts = terms::below(&Term::int(0), &times);
    led_by(f, site, (&stage, signature), &starts, &|f, args| repeat(f, times.clone(), &args[0].term))
}
