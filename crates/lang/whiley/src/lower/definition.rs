//! The procedures that stand for something other than a callable: types, static variables, lambdas and scripts.

use verif_ir::{Contract, Duty, Interface, Nature, Op, Procedure, Shape, Term, Type as Sort, Var};
use verif_source::Span;

use super::callable::{shape, typings};
use super::expression::{self, as_type, conjunction};
use super::frame::{Answerable, Frame, Heap};
use super::output::{Job, Output, Setting};
use super::statement::{self, Surroundings};
use super::{call, membership, terms};
use crate::modules::ModuleId;
use crate::typed::{ExprId, ExprKind, Statement, Static, StaticId};
use crate::types::relation::{Rule, is_subtype};
use crate::types::{Kind, Type};

/// The name of a job that tests a value, and the sort of the value that it takes.
pub fn predicate_head(out: &mut Output, job: &Job) -> (String, Sort) {
    match *job {
        Job::Constraint(ty) => {
            let body = out.program.types.unfold(ty);
            (out.program.types.show(ty), out.sort(body))
        }
        Job::Predicate(ty) => (format!("is {}", out.program.types.show(ty)), Sort::Any),
        Job::Signatures(ty) => (format!("is {}", out.program.types.show(ty)), Sort::Function),
        _ => unreachable!("only a type has a predicate"),
    }
}

fn heap_of(out: &Output, ty: Type) -> Vec<Var> {
    out.heap_use.by_type(&out.program.types, ty).then(|| Var::new("heap", Sort::Heap)).into_iter().collect()
}

/// Ends a procedure whose result is `value`.
fn giving(f: &mut Frame, value: Term, span: Span, nature: Nature) -> Interface {
    let result = f.temporary("result", value.ty().clone());
    f.assign(&result, value, span);
    Interface { result: Some(result), nature, trust: f.setting.trust(), is_hidden: true, ..Interface::default() }
}

pub fn constraint(out: &mut Output, ty: Type) -> Procedure {
    let Kind::Named(id, arguments) = out.program.types.kind(ty) else { unreachable!("only a name has a constraint") };
    let (constraint, template) =
        (out.program.constraints[id.0].clone(), out.program.types.definition(id).template.clone());
    out.rely_on(constraint.module);
    let is_own = constraint.module == ModuleId::ENTRY && out.own_arguments(&template) == *arguments;
    let is_verified = is_own || out.checks_everything;
    let setting = Setting { definition: constraint.name.text, template, arguments: arguments.to_vec(), is_verified };
    let (name, heaps, obligations) =
        (predicate_head(out, &Job::Constraint(ty)).0, heap_of(out, ty), out.obligations.len());
    let f = &mut Frame::new(out, setting, Heap::Given(heaps.clone()));
    let (subject, body) = (f.variable(constraint.subject), f.out.program[constraint.subject].ty);
    let value = conjunction(f, &constraint.clauses);
    let interface = Interface {
        shapes: [shape(f, body)].into_iter().chain(heaps.iter().map(|_| Shape::Of(Sort::Heap))).collect(),
        contract: Contract { input_types: typings(f, [(&subject, body)]), ..Contract::default() },
        is_hidden: !is_own || f.out.obligations.len() == obligations,
        ..giving(f, value, constraint.name.span, Nature::Transparent)
    };
    f.procedure(name, constraint.name.span, [vec![subject], heaps].concat(), interface)
}

pub fn predicate(out: &mut Output, ty: Type, file: Span) -> Procedure {
    let span = if let Kind::Named(id, _) = out.program.types.kind(ty) {
        out.program.constraints[id.0].name.span
    } else {
        file
    };
    let ((name, sort), heaps) = (predicate_head(out, &Job::Predicate(ty)), heap_of(out, ty));
    let subject = Var::new("value", sort);
    let value = membership::definition(out, &subject, ty, heaps.first().map(|heap| &**heap));
    let f = &mut Frame::new(out, Setting::default(), Heap::Given(Vec::new()));
    let interface = giving(f, value, span, Nature::Transparent);
    f.procedure(name, span, [vec![subject], heaps].concat(), interface)
}

/// Complete only once every function value has been lowered.
pub fn signatures(out: &mut Output, ty: Type, file: Span) -> Procedure {
    let (name, sort) = predicate_head(out, &Job::Signatures(ty));
    let subject = Var::new("value", sort);
    let own = Term::app(Op::Signature, [subject.term()]);
    let numbered = out.origins.signatures.iter().enumerate();
    let fitting = numbered.filter(|&(_, &made)| is_subtype(&mut out.program.types, made, ty, Rule::Certain));
    let value = terms::any(fitting.map(|(number, _)| Term::app(Op::Eq, [own.clone(), Term::int(number)])));
    let f = &mut Frame::new(out, Setting::default(), Heap::Given(Vec::new()));
    let interface = giving(f, value, file, Nature::Transparent);
    f.procedure(name, file, vec![subject], interface)
}

fn setting_of(out: &mut Output, variable: &Static) -> Setting {
    out.rely_on(variable.module);
    if variable.modifiers.is_unsafe {
        let message = format!("the first value of `{}` is of its type: it is unsafe", variable.name.text);
        out.assumptions.insert((variable.name.span, message));
    }
    let is_verified = out.checks_everything || (variable.module == ModuleId::ENTRY && !variable.modifiers.is_unsafe);
    Setting { definition: variable.name.text.clone(), is_verified, ..Setting::default() }
}

fn initial_value(f: &mut Frame, variable: &Static) -> Term {
    as_type(f, variable.value.expect("a checked variable has a value"), variable.ty)
}

/// Checks no type, because a constant may be named by the constraint of its own type.
pub fn constant(out: &mut Output, id: StaticId) -> Procedure {
    let variable = out.program[id].clone();
    let setting = Setting { is_verified: out.checks_everything, ..setting_of(out, &variable) };
    let f = &mut Frame { checks_types: false, ..Frame::new(out, setting, Heap::Given(Vec::new())) };
    let value = initial_value(f, &variable);
    let interface = giving(f, value, variable.name.span, Nature::Transparent);
    f.procedure(variable.name.text.to_string(), variable.name.span, Vec::new(), interface)
}

pub fn initialiser(out: &mut Output, id: StaticId) -> Procedure {
    let variable = out.program[id].clone();
    let setting = setting_of(out, &variable);
    let f = &mut Frame::new(out, setting, Heap::Given(Vec::new()));
    let value = initial_value(f, &variable);
    let interface = Interface { is_hidden: false, ..giving(f, value, variable.name.span, Nature::Opaque) };
    f.procedure(format!("value of {}", variable.name.text), variable.name.span, Vec::new(), interface)
}

/// Unless it `checks`, it does nothing.
pub fn guard(out: &mut Output, id: StaticId, checks: bool) -> Procedure {
    let variable = out.program[id].clone();
    let (initialiser, sort) = (out.procedure(Job::Initialiser(id)), out.sort(variable.ty));
    let checked = call::pure(initialiser, &variable.name.text, sort, Duty::Assume, Vec::new());
    let value = if checks { terms::after(&checked, Term::constant(true)) } else { Term::constant(true) };
    let f = &mut Frame::new(out, Setting::default(), Heap::Given(Vec::new()));
    let interface = giving(f, value, variable.name.span, Nature::Transparent);
    f.procedure(variable.name.text.to_string(), variable.name.span, Vec::new(), interface)
}

/// Gives its first value to each static variable that is not final. None of them can read another.
pub fn start(out: &mut Output, file: Span) -> Procedure {
    let f = &mut Frame::new(out, Setting::default(), Heap::Global);
    for id in f.out.globals.keys().flatten().copied().collect::<Vec<_>>() {
        let variable = f.out.program[id].clone();
        f.setting = setting_of(f.out, &variable);
        let answerable = if f.setting.is_verified { Answerable::Author } else { Answerable::Nobody };
        let (var, value) = (f.global(id), f.answered_by(answerable, |f| initial_value(f, &variable)));
        f.assign(&var, value, variable.name.span);
    }
    f.procedure("static variables".into(), file, Vec::new(), Interface::default())
}

/// The procedure behind a function value: it takes what was captured, and then boxed arguments.
pub fn closure(out: &mut Output, expr: ExprId, setting: Setting) -> Procedure {
    let Kind::Callable(signature) = out.program.types.kind(out.program[expr].ty) else {
        unreachable!("a function value has a function's type")
    };
    let (heap, nature) = if signature.is_method {
        (Heap::Global, Nature::Effectful)
    } else {
        (Heap::Given(Vec::new()), Nature::Transparent)
    };
    let f = &mut Frame::new(out, setting, heap);
    let captured = call::captured(f.out.program, expr);
    let mut typed: Vec<(Var, Type)> =
        captured.into_iter().map(|local| (f.variable(local), f.out.program[local].ty)).collect();
    let mut input_types: Vec<Term> = typed.iter().map(|(var, ty)| f.typing(var, *ty)).collect();
    let boxed = |name: &str| Var::new(name, Sort::Any);
    let (name, parameters, value) = match f.out.program[expr].kind.clone() {
        ExprKind::Lambda(locals, body) => {
            let parameters: Vec<Var> = locals.iter().map(|&local| boxed(&f.out.program[local].name.text)).collect();
            locals.iter().zip(&parameters).for_each(|(&local, var)| f.bind(local, var.term()));
            let value = if signature.result == Type::UNIT {
                terms::after(&expression::lower(f, body), terms::null())
            } else {
                as_type(f, body, signature.result)
            };
            (format!("lambda in {}", f.setting.definition), parameters, value)
        }
        ExprKind::Address(instance) => {
            let callee = &f.out.program[instance.callable];
            let parameters: Vec<Var> =
                callee.parameters.iter().map(|&local| boxed(&f.out.program[local].name.text)).collect();
            let name = format!("&{}", callee.name.text);
            let value = call::invoke(f, expr, &instance, parameters.iter().map(Var::term).collect());
            (name, parameters, value)
        }
        _ => unreachable!("only a lambda or an address is a closure"),
    };
    let first_parameter = typed.len();
    typed.extend(parameters.into_iter().zip(signature.parameters.iter().copied()));
    input_types.extend(typings(f, typed[first_parameter..].iter().map(|(var, ty)| (var, *ty))));
    input_types.retain(|fact| fact.as_bool() != Some(true));
    let span = f.span(expr);
    let interface = Interface {
        shapes: typed.iter().map(|&(_, ty)| shape(f, ty)).collect(),
        contract: Contract { input_types, ..Contract::default() },
        ..giving(f, terms::coerce(value, &Sort::Any), span, nature)
    };
    f.procedure(name, span, typed.into_iter().map(|input| input.0).collect(), interface)
}

pub fn script(out: &mut Output, statements: &[Statement], result: ExprId) -> Procedure {
    const NAME: &str = "the expression";
    let setting = Setting { definition: NAME.into(), is_verified: true, ..Setting::default() };
    let f = &mut Frame::new(out, setting, Heap::Global);
    statement::sequence(f, &mut Surroundings::default(), statements);
    let span = f.span(result);
    let interface = if f.type_of(result) == Type::UNIT {
        statement::evaluate(f, result);
        Interface { is_hidden: true, ..Interface::default() }
    } else {
        let value = expression::lower(f, result);
        giving(f, value, span, Nature::Effectful)
    };
    // A constant that the run has not read is checked last, so that it does not hide the failure that a replay is to show.
    for id in (0..f.out.program.statics.len()).map(StaticId) {
        let variable = f.out.program[id].clone();
        if variable.module == ModuleId::ENTRY && variable.modifiers.is_final {
            f.setting.definition = variable.name.text.clone();
            let value = initial_value(f, &variable);
            f.save(&variable.name.text, value, variable.name.span);
        }
    }
    f.procedure(NAME.into(), span, Vec::new(), interface)
}
