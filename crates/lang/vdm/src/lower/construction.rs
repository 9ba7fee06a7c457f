//! Making objects: the first values of instance variables, constructors, and the first check of the invariants.

use verif_ir::{Duty, Interface, Op, Procedure, ProcedureId, Term, Type as Sort};

use super::conversion::{Operand, narrow};
use super::frame::Frame;
use super::object::{self, READY};
use super::output::{Job, Output};
use super::scope::{Scope, Site};
use super::terms::{self, apply, coerce, truth};
use super::{callable, completion, outline, signature, state, statement, threads};
use crate::checked::{DefinitionId, ModuleId, Resolution};
use crate::statement::{self as text, Moment};
use crate::syntax::{Expr, ExprKind, Node, Stmt};
use crate::types::Type;

pub fn new<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr) -> Term {
    let ExprKind::New(class, args) = &expr.kind else { unreachable!("the expression makes an object") };
    let (spec, site, class) = (f.spec, Site::of(expr), f.spec.types.classes(f.spec.meaning(class))[0]);
    let constructor =
        spec.resolution(expr).and_then(|name| if let Resolution::Callable(id) = name { Some(id) } else { None });
    let (args, mut operands, mut duty) =
        (Vec::from_iter(args.iter().map(|arg| Operand::of(f, arg))), Vec::new(), Duty::Assume);
    if let Some(id) = constructor {
        operands.extend(
            args.iter()
                .zip(signature::heading(spec, id, None).parameters())
                .map(|(arg, ty)| arg.clone().narrowed(f, ty)),
        );
        if signature::pre(spec, id).is_some() {
            let goal = precondition_text(f, id, args.iter().map(|arg| arg.unbracketed(f)));
            duty = f.duty("operation precondition", site, goal);
        }
    }
    make(f, class, constructor, (duty, site), operands)
}

pub fn make(
    f: &mut Frame,
    class: ModuleId,
    constructor: Option<DefinitionId>,
    call: (Duty, Site),
    args: Vec<Term>,
) -> Term {
    let effect = f.out.effects.of_new(class, constructor);
    completion::call(f, Job::New(class, constructor), "new", &effect, &Type::Class(class), call, args)
}

/// An object whose variables have no values yet.
fn allocate(f: &mut Frame, class: ModuleId, is_ready: bool) -> Term {
    let (spec, heap) = (f.spec, f.out.heap().var);
    let fields = object::variables(spec, class).into_iter().map(|id| (object::field(spec, id), terms::null()));
    let fields = fields
        .chain([(READY.into(), truth(is_ready))])
        .chain(threads::counters(f.out, class).into_iter().map(|name| (name, Term::int(0))));
    let (content, cell) = (coerce(&terms::record(fields), &Sort::Any), f.evaluate(apply(Op::NextRef, [&heap])));
    f.assign(&heap, &apply(Op::Allocate, [&heap, &content]));
    f.evaluate(object::reference(spec, cell, class))
}

/// `new C!()`
pub fn raw(f: &mut Frame, class: ModuleId, site: Site) -> Term {
    match f.is_effectful {
        true => allocate(f, class, true),
        false => f.unmodelled("a new object where only a value is wanted", site, super::representation::object_sort()),
    }
}

/// A constructor's statement, and what follows it. Whatever it returns, the result is the object.
pub fn body<'f, 'a>(f: &mut Frame<'f, 'a>, stmt: Option<&'a Stmt>, after: impl FnOnce(&mut Frame<'f, 'a>)) {
    let (end, ignored) = (f.out.label(), f.local(terms::unit().ty().clone()));
    let outer = (f.completion.on_return.replace(end), f.completion.result.replace((Type::Void, ignored)));
    let block = f.block(|f| stmt.into_iter().for_each(|stmt| statement::lower(f, stmt)));
    (f.completion.on_return, f.completion.result) = outer;
    completion::labelled(f, end, block);
    after(f);
    let object = f.scope.object.clone().expect("a constructor has an object");
    completion::give(f, &object);
}

/// The procedure of [`Job::New`].
pub fn procedure(out: &mut Output, id: ProcedureId, class: ModuleId, constructor: Option<DefinitionId>) -> Procedure {
    let (spec, module, ty) = (out.spec, out.spec.module(class), Type::Class(class));
    let scope = match constructor {
        Some(constructor) => Scope::of(out, constructor),
        None => Scope {
            name: module.name.to_string(),
            is_trusted: module.is_embedded && !out.is_for_run,
            ..Scope::default()
        },
    };
    let last_clause = outline::members(spec, class).filter(|id| object::clauses(spec, class).contains(id)).last();
    let at = constructor.or(last_clause).map_or(module.span, |id| spec.definition(id).at);
    let mut f = Frame::new(out, id, scope, at);
    let effect = f.out.effects.of_new(class, constructor);
    let (interface, outcome) = completion::interface(&mut f, &effect, &ty);
    let mut interface =
        Interface { shows_body: true, is_hidden: module.is_embedded || module.is_abstract, ..interface };
    let inputs = constructor.map_or(Vec::new(), |constructor| callable::parameters(&mut f, constructor));
    if let Some(constructor) = constructor {
        callable::clauses(&mut f, &constructor.into(), &inputs, &mut interface, &outcome);
    }
    if let Some(made) = outcome.value.as_ref().filter(|_| !f.out.is_for_run) {
        let is_exact = terms::equal(made, &object::reference(spec, object::cell(made), class));
        let is_sound =
            object::invariant(&mut f, made, class).map(|holds| terms::all([object::is_ready(&mut f, made), holds]));
        interface
            .contract
            .result_types
            .push(terms::implies(&outcome.is_normal(), terms::all([is_exact].into_iter().chain(is_sound))));
    }
    completion::run(&mut f, (&interface, &outcome), &ty, |f| {
        let made = allocate(f, class, false);
        f.scope.object = Some(made.clone());
        initialise(f, class, &made, at.into());
        let mut stmt = None;
        if let Some(constructor) = constructor {
            callable::bind(f, constructor, &inputs);
            stmt = if let Some(Node::Stmt(stmt)) = outline::body(spec, constructor) { Some(stmt) } else { None };
            if stmt.is_none() && !module.is_library {
                return implicit(f, constructor, &inputs, &made, at.into());
            }
        }
        body(f, stmt, |f| complete(f, class, &made, at.into()));
    });
    f.finish(inputs, interface)
}

fn initialise(f: &mut Frame, class: ModuleId, made: &Term, site: Site) {
    let spec = f.spec;
    for variable in object::variables(spec, class) {
        if let Some(Node::Expr(initial)) = outline::body(spec, variable) {
            f.copies_reads = true;
            let value = f.within(variable, |f| narrow(f, initial, &spec.definition(variable).ty));
            state::write(f, variable, Some(made), &value, site);
        }
    }
    for id in
        spec.types.ancestors(class)[1..].iter().rev().filter_map(|&owner| outline::default_constructor(spec, owner))
    {
        call_constructor(f, id, vec![made.clone()], site);
    }
}

fn precondition_text(f: &Frame, constructor: DefinitionId, args: impl IntoIterator<Item = String>) -> String {
    let object = format!("new {}!()", f.spec.definition(constructor).name);
    let args = Vec::from_iter(args.into_iter().chain([object]));
    format!("{}({})", text::name(f.spec, constructor, "pre_"), args.join(", "))
}

fn call_constructor(f: &mut Frame, id: DefinitionId, args: Vec<Term>, site: Site) {
    let (definition, mut duty) = (f.spec.definition(id), Duty::Assume);
    if signature::pre(f.spec, id).is_some() && args.len() == 1 {
        duty = f.duty("operation precondition", site, precondition_text(f, id, []));
    }
    let (effect, result) = (f.out.effects.of(id), Type::Class(definition.module));
    completion::call(f, Job::Callable(id.into()), &definition.name, effect, &result, (duty, site), args);
}

/// A constructor with no body is known by its contract, like any other operation.
fn implicit(f: &mut Frame, id: DefinitionId, inputs: &[verif_ir::Var], made: &Term, site: Site) {
    call_constructor(f, id, [made.clone()].into_iter().chain(inputs.iter().map(verif_ir::Var::term)).collect(), site);
    let class = f.spec.definition(id).module;
    body(f, None, |f| complete(f, class, made, site));
}

fn complete(f: &mut Frame, class: ModuleId, made: &Term, site: Site) {
    object::store(f, made, &READY.into(), &truth(true));
    // The object is of exactly this class, so the invariants of subclasses say nothing of it.
    if !object::inherited_clauses(f.spec, class).is_empty()
        && let Some(holds) = object::invariant(f, made, class)
    {
        let goal = object::invariant_text(f.spec, class, false);
        let goal = if f.scope.owner.is_some() { goal } else { text::initially(f.spec, class, &goal) };
        f.require_for("state invariant", site, Moment::OnReturn, holds, goal);
    }
}
