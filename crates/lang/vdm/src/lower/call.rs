//! Applications: of functions and operations by name, of function values, of sequences and of maps.

use verif_ir::{Duty, Recursion, Term, Termination, Type as Sort};

use super::conversion::{self, Operand};
use super::frame::{Frame, call};
use super::output::{Instance, Job};
use super::scope::Site;
use super::terms::{self, coerce};
use super::{closure, collection, completion, map, object, order, representation, signature, threads};
use crate::checked::{DefinitionId, DefinitionKind, Derived, ModuleId, Resolution};
use crate::statement;
use crate::syntax::{Expr, ExprKind};
use crate::types::Type;

/// A polymorphic function is run at types with no more parts than this. Its own recursion may make them grow.
const MOST_TYPE_PARTS: usize = 64;

/// A function or an operation that the text names.
#[derive(Clone)]
pub struct Target<'a> {
    pub id: DefinitionId,
    pub derived: Option<Derived>,
    /// The name, without any instantiation.
    pub name: &'a Expr,
    /// The object that it is called on, with the class that this is known to have.
    pub object: Option<(Term, ModuleId)>,
}

fn callable(resolution: Resolution) -> Option<(DefinitionId, Option<Derived>)> {
    match resolution {
        Resolution::Callable(id) => Some((id, None)),
        Resolution::Derived(derived, id) => Some((id, Some(derived))),
        _ => None,
    }
}

pub fn uninstantiated(expr: &Expr) -> &Expr {
    if let ExprKind::Instantiate(inner, _) = &expr.kind { inner } else { expr }
}

impl<'a> Target<'a> {
    /// What a plain name stands for, if that can be called.
    pub fn named(f: &Frame, expr: &'a Expr) -> Option<Self> {
        let name = Some(uninstantiated(expr)).filter(|name| matches!(name.kind, ExprKind::Name(_)))?;
        let (id, derived) = callable(f.spec.resolution(name)?)?;
        let is_own = f.spec.types.is_subclass(f.module(), f.spec.definition(id).module);
        Some(Target { id, derived, name, object: f.scope.object.clone().filter(|_| is_own).zip(Some(f.module())) })
    }

    /// What a field stands for in an object of this class, if that can be called.
    pub fn member(f: &Frame, field: &'a Expr, object: Term, class: ModuleId) -> Option<Self> {
        let (id, derived) = callable(f.spec.members(field).iter().find(|member| member.0 == class)?.1)?;
        Some(Target { id, derived, name: field, object: Some((object, class)) })
    }

    /// One of its own types, as the caller sees it.
    pub fn instantiated(&self, f: &Frame, ty: &Type) -> Type {
        ty.substitute(&f.spec.definition(self.id).type_parameters, f.spec.type_arguments(self.name))
    }

    pub fn has_precondition(&self, f: &Frame) -> bool {
        matches!(self.derived, None | Some(Derived::Measure)) && signature::pre(f.spec, self.id).is_some()
    }

    /// Whether it looks at the types that it is instantiated at, or `=` or `<` means something of its own there.
    fn is_special(&self, f: &Frame) -> bool {
        f.out.effects.inspecting.contains(&self.id)
            || f.spec.type_arguments(self.name).iter().any(|ty| order::has_own_relation(f.spec, &f.actual(ty)))
    }

    fn instance(&self, f: &Frame) -> Instance {
        fn size(ty: &Type) -> usize {
            1 + representation::parts(ty).into_iter().map(size).sum::<usize>()
        }
        let mut arguments = Vec::from_iter(f.spec.type_arguments(self.name).iter().map(|ty| f.actual(ty)));
        if !(f.out.is_for_run || self.is_special(f)) || arguments.iter().map(size).sum::<usize>() > MOST_TYPE_PARTS {
            arguments.clear();
        }
        Instance { id: self.id, arguments, scope: f.scope.functions.get(&self.id).copied() }
    }

    /// The operands of the procedure: the object if it takes one, and the arguments in its own sorts.
    fn operands(&self, f: &mut Frame<'_, 'a>, args: &[Operand<'a>]) -> Vec<Term> {
        let mut operands = Vec::new();
        if f.out.effects.takes_object(self.id, self.derived) {
            let own = self.object.clone().map(|object| object.0);
            operands.push(own.unwrap_or_else(|| object::stand_in(f, self.id, Site::of(self.name))));
        }
        for (arg, ty) in args.iter().zip(signature::heading(f.spec, self.id, self.derived).parameters()) {
            let value = arg.clone().narrowed(f, &self.instantiated(f, ty));
            operands.push(coerce(&value, &f.out.sort(ty)));
        }
        operands
    }

    /// Whether the arguments meet the precondition.
    pub fn accepts(&self, f: &mut Frame<'_, 'a>, args: &[Operand<'a>]) -> Term {
        let operands = self.operands(f, args);
        let accepted = super::contract::precondition(f, &self.instance(f), &operands);
        f.evaluate(accepted)
    }

    /// Calls it, or what overrides it, on all its lists of arguments. The result is in the sort of its type.
    pub fn call(&self, f: &mut Frame<'_, 'a>, args: Vec<Operand<'a>>, site: Site) -> Term {
        let is_qualified =
            matches!(&self.name.kind, ExprKind::Name(name) | ExprKind::Field(_, name) if name.module.is_some());
        let is_replaceable = !is_qualified && self.derived.is_none() && !f.out.effects.overriders(self.id).is_empty();
        let Some((object, class)) = self.object.as_ref().filter(|_| is_replaceable) else {
            return self.direct(f, &args, site);
        };
        let args = Vec::from_iter(args.into_iter().map(|arg| arg.shared(f)));
        let result = self.instantiated(f, &signature::heading(f.spec, self.id, None).result);
        f.first_of(&object::dispatch(f.out, object, *class, self.id), &mut |f, &id| {
            let actual = Target { id, ..self.clone() };
            let (value, ty) = (actual.direct(f, &args, site), signature::heading(f.spec, id, None).result);
            let (ty, text) = (actual.instantiated(f, &ty), actual.text(f, "", &args));
            if result == Type::Void { terms::unit() } else { Operand::made(value, ty, site, text).narrowed(f, &result) }
        })
    }

    /// The text of the call, or of one of a function that is derived from this.
    pub fn text(&self, f: &Frame, prefix: &str, args: &[Operand]) -> String {
        let is_operation = signature::operation(f.spec, self.id).is_some();
        let object = if let ExprKind::Field(whole, _) = &self.name.kind { f.show(whole) } else { "self".into() };
        let name = if prefix.is_empty() { f.show(self.name) } else { statement::name(f.spec, self.id, prefix) };
        let types = Vec::from_iter(f.spec.type_arguments(self.name).iter().map(|ty| f.show_type(ty))).join(", ");
        let mut text = name + &if types.is_empty() { types } else { format!("[{types}]") };
        let mut args = args.iter().map(|arg| arg.unbracketed(f));
        let state = match signature::state(f.spec, self.id) {
            _ if prefix != "pre_" || !is_operation => None,
            Some(state) => Some(super::state::text(f, state, |_| None)),
            None => (!f.spec.definition(self.id).modifiers.is_static).then_some(object),
        };
        for list in signature::heading(f.spec, self.id, self.derived).lists {
            text += &format!("({})", Vec::from_iter(args.by_ref().take(list.len()).chain(state.clone())).join(", "));
        }
        text
    }

    /// A curried function's last list goes to a function value. If its type is partial, that has the obligation of any
    /// such value, which holds at once where no precondition is written.
    fn partial_application(&self, f: &Frame, args: &[Operand]) -> Option<String> {
        let lists = signature::heading(f.spec, self.id, self.derived).lists;
        let (last, earlier) = lists.split_last().filter(|parts| !parts.1.is_empty() && self.derived.is_none())?;
        let value = f.spec.types.uncurried(&f.spec.definition(self.id).ty, earlier.len()).1;
        matches!(f.spec.types.alternatives(&value)[..], [Type::Function { total: false, .. }]).then_some(())?;
        let given = Vec::from_iter(args[args.len() - last.len()..].iter().map(|arg| arg.unbracketed(f))).join(", ");
        let whole = self.text(f, "", args);
        let function = whole.strip_suffix(&format!("({given})"))?;
        Some(format!("pre_({function}{}{given})", if last.is_empty() { "" } else { ", " }))
    }

    fn direct(&self, f: &mut Frame<'_, 'a>, args: &[Operand<'a>], site: Site) -> Term {
        let (spec, definition) = (f.spec, f.spec.definition(self.id));
        let declared = signature::heading(spec, self.id, self.derived).result;
        let (result, is_operation) = (self.instantiated(f, &declared), signature::operation(spec, self.id).is_some());
        let (operands, instance, sort) = (self.operands(f, args), self.instance(f), f.out.sort(&result));
        if instance.arguments.is_empty() && self.is_special(f) {
            return f.unmodelled("a polymorphic function at too large a type", site, sort);
        }
        if is_operation && self.derived == Some(Derived::Post) && object::is_class(spec, definition.module) {
            return f.unmodelled("a call of the postcondition of an operation of a class", site, sort);
        }
        let (kind, mut duty) = (if is_operation { "operation precondition" } else { "function apply" }, Duty::Assume);
        if self.has_precondition(f) {
            duty = f.duty(kind, site, self.text(f, "pre_", args));
        } else if let Some(goal) = self.partial_application(f, args) {
            f.require(kind, site, terms::truth(true), goal);
        }
        let operands = match self.derived {
            None => self.descend(f, operands, &mut duty, args, site),
            Some(_) => operands,
        };
        let name = format!("{}{}", self.derived.map_or("", Derived::prefix), definition.name);
        let value = match self.derived {
            Some(derived) => {
                let own = f.out.sort(&declared);
                f.call(super::contract::job(f.spec, derived, instance), &name, own, duty, operands)
            }
            // The command line waits for what it calls itself.
            None if definition.modifiers.is_async && f.scope.owner.is_some() => {
                threads::send(f, instance, duty, operands)
            }
            None => completion::call(
                f,
                Job::Callable(instance),
                &name,
                f.out.effects.of(self.id),
                &declared,
                (duty, site),
                operands,
            ),
        };
        if result == declared { value } else { conversion::trusted(f, &value, &result) }
    }

    /// For a recursive call: the obligation that it comes nearer to an end.
    fn descend(
        &self,
        f: &mut Frame<'_, 'a>,
        operands: Vec<Term>,
        duty: &mut Duty,
        args: &[Operand],
        site: Site,
    ) -> Vec<Term> {
        let is_local = matches!(f.spec.definition(self.id).kind, DefinitionKind::LocalFunction(_));
        let caller = match is_local {
            true => f.scope.callers.iter().find(|caller| caller.0 == self.id),
            false => f.scope.callers.first().filter(|caller| f.out.effects.is_recursive_call(caller.0, self.id)),
        };
        let Some((caller, before)) = caller.cloned().filter(|_| f.must_end(site.at)) else { return operands };
        let kind =
            if signature::operation(f.spec, self.id).is_some() { "recursive operation" } else { "recursive function" };
        let (instance, ty) = (self.instance(f), signature::heading(f.spec, self.id, Some(Derived::Measure)).result);
        let sort = f.out.sort(&ty);
        let Some(before) =
            before.filter(|before| *before.ty() == sort && signature::measure(f.spec, self.id).is_some())
        else {
            let goal = format!("true /* {} comes nearer to an end */", self.text(f, "", args));
            if !f.out.is_for_run
                && f.scope.answerable.is_none()
                && let Some(obligation) = f.obligation(kind, site, goal)
            {
                let site = Recursion::Call { caller: f.id, callee: f.out.procedure(Job::Callable(instance)) };
                f.out.terminations.push(Termination { obligation, site });
            }
            return operands;
        };
        let operands = Vec::from_iter(operands.into_iter().map(|operand| f.share(operand)));
        if self.has_precondition(f) {
            let accepted = super::contract::precondition(f, &instance, &operands);
            f.steps.push(super::frame::Step::Check(std::mem::replace(duty, Duty::Assume), accepted));
        }
        let after = super::contract::measure(f, &instance, &operands);
        let own = statement::measure(f.spec, caller, signature::measure(f.spec, caller).expect("it has given a value"));
        let (is_less, goal) = decrease(&f.evaluate(after), &before, &self.text(f, "measure_", args), &own);
        f.require(kind, site, is_less, goal);
        operands
    }
}

/// That one measure is below another, as a term and as text.
pub fn decrease(after: &Term, before: &Term, new: &str, old: &str) -> (Term, String) {
    let Sort::Record(fields) = after.ty() else { return (terms::below(after, before), format!("{new} < {old}")) };
    let (holds, text) = (0..fields.len()).rev().fold((terms::truth(false), String::new()), |(rest, text), i| {
        let ([a, b], n) = ([after, before].map(|measure| terms::get(measure, &terms::position(i))), i + 1);
        let text = if text.is_empty() { text } else { format!(" or lhs.#{n} = rhs.#{n} and ({text})") };
        (
            terms::any([terms::below(&a, &b), terms::all([terms::equal(&a, &b), rest])]),
            format!("lhs.#{n} < rhs.#{n}{text}"),
        )
    });
    (holds, format!("let lhs = {new}, rhs = {old} in {text}"))
}

fn operands<'a>(f: &mut Frame<'_, 'a>, args: impl IntoIterator<Item = &'a Expr>) -> Vec<Operand<'a>> {
    args.into_iter().map(|arg| Operand::of(f, arg)).collect()
}

pub fn application<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr) -> Term {
    let (mut head, mut lists, site, sort) = (expr, Vec::new(), Site::of(expr), f.sort_of(expr));
    while let ExprKind::Apply(function, args) = &head.kind {
        lists.insert(0, args);
        head = function;
    }
    let spec = f.spec;
    let is_complete = |(id, derived)| signature::heading(spec, id, derived).lists.len() == lists.len();
    if let Some(mut target) = Target::named(f, head).filter(|target| is_complete((target.id, target.derived))) {
        let mut args = operands(f, lists.iter().copied().flatten());
        take_object(f, &mut target, &mut args);
        return target.call(f, args, site);
    }
    let (field, members) = (uninstantiated(head), spec.members(uninstantiated(head)));
    if let ExprKind::Field(whole, name) = &field.kind
        && !members.is_empty()
        && members.iter().all(|member| callable(member.1).is_some_and(is_complete))
        && spec.types.field(spec.type_of(whole), &name.text).is_empty()
    {
        let whole = Operand::of(f, whole);
        let args = operands(f, lists.iter().copied().flatten());
        let args = Vec::from_iter(args.into_iter().map(|arg| if members.len() > 1 { arg.shared(f) } else { arg }));
        return whole.by_form(f, members.iter().map(|member| Type::Class(member.0)).collect(), |f, object, form| {
            let &Type::Class(class) = form else { unreachable!("each form is a class") };
            let (mut target, mut args) =
                (Target::member(f, field, object, class).expect("it can be called"), args.clone());
            take_object(f, &mut target, &mut args);
            coerce(&target.call(f, args, site), &sort)
        });
    }
    let ExprKind::Apply(function, args) = &expr.kind else { unreachable!("this is an application") };
    let (function, args) = (Operand::of(f, function), operands(f, args));
    of_value(f, function, args, site, &sort)
}

/// The last argument of `pre_op` in a class is the object.
fn take_object<'a>(f: &mut Frame<'_, 'a>, target: &mut Target<'a>, args: &mut Vec<Operand<'a>>) {
    if target.derived == Some(Derived::Pre) && f.out.effects.takes_object(target.id, target.derived) {
        let class = f.spec.definition(target.id).module;
        target.object = args.pop().map(|object| (object.narrowed(f, &Type::Class(class)), class));
    }
}

/// Applies a sequence, a map or a function value.
pub fn of_value<'a>(
    f: &mut Frame<'_, 'a>,
    whole: Operand<'a>,
    args: Vec<Operand<'a>>,
    site: Site,
    sort: &Sort,
) -> Term {
    let (types, text) = (&f.spec.types, whole.show(f));
    let seq = types.as_seq(&whole.ty).map(|(element, _)| Type::seq(element));
    let map = types.as_map(&whole.ty).map(|(from, to, _)| Type::map(from, to));
    let function = closure::form(f.spec, &whole.ty, args.len());
    let forms = Vec::from_iter(seq.into_iter().chain(map).filter(|_| args.len() == 1).chain(function));
    if forms.is_empty() {
        return f.unmodelled("an operation as a value", site, sort.clone());
    }
    let args = Vec::from_iter(args.into_iter().map(|arg| arg.shared(f)));
    whole.by_form(f, forms, |f, whole, form| {
        let value = match form {
            Type::Seq { .. } => terms::at(&whole, &collection::position(f, site, &whole, &text, args[0].clone())),
            Type::Map { from, .. } => {
                terms::lookup(&whole, &map::present(f, site, &whole, &text, args[0].clone(), from))
            }
            _ => closure::invoke(f, Operand::made(whole, form.clone(), site, text.clone()), &args),
        };
        coerce(&value, sort)
    })
}

/// `pre_(function, args…)`
pub fn precondition<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, function: &'a Expr, args: &'a [Expr]) -> Term {
    let (function, args) = (Operand::of(f, function).shared(f), operands(f, args));
    match closure::form(f.spec, &function.ty, args.len()) {
        Some(form) => {
            let function = Operand { term: function.clone().narrowed(f, &form), ty: form, ..function };
            closure::accepts(f, &function, &args)
        }
        None => f.unmodelled("the precondition of what is no function", Site::of(expr), Sort::Bool),
    }
}

/// The call of a predicate that has no precondition.
pub fn predicate(f: &mut Frame, job: Job, name: &str, args: Vec<Term>) -> Term {
    call(f.out, job, name, Sort::Bool, Duty::Assume, args)
}
