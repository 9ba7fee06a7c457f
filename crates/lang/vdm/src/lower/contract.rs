//! The functions that the clauses of a function or an operation define: `pre_f`, `post_f` and `measure_f`.

use verif_ir::{Duty, Interface, Procedure, ProcedureId, Term, Var};
use verif_source::Span;

use super::call::Target;
use super::completion::Outcome;
use super::conversion::{Operand, condition};
use super::frame::{self, Frame};
use super::output::{Instance, Job, Output};
use super::scope::{Site, place_of_clause};
use super::{callable, object, pattern, signature, state, terms};
use crate::checked::{DefinitionId, Derived, Specification};
use crate::syntax::{Contract, Expr};
use crate::types::Type;

/// The procedure that the text means by the name of a derived function.
pub fn job(spec: &Specification, derived: Derived, instance: Instance) -> Job {
    match derived {
        Derived::Post if signature::pre(spec, instance.id).is_none() => Job::Promise(instance),
        _ => Job::Derived(derived, instance),
    }
}

/// The obligation that nothing goes wrong within `text`, which has a value of this type.
pub fn totality(f: &mut Frame, at: Span, text: &Expr, ty: &Type) {
    gather(f, at, text, has_type(f, text, ty));
}

fn gather(f: &mut Frame, at: Span, text: &Expr, goal: String) {
    if !f.out.is_for_run && f.scope.answerable.is_none() {
        let id = f.obligation("total function", Site { node: text.span, at }, goal);
        f.out.totalities.extend(id.zip(Some(text.span)));
    }
}

fn has_type(f: &Frame, text: &Expr, ty: &Type) -> String {
    format!("is_({}, {})", crate::statement::expression(f.spec, text), f.show_type(ty))
}

/// Whether no test starts at it: no user can call it, or it is tested at chosen types.
pub fn is_hidden(f: &Frame, instance: &Instance) -> bool {
    let definition = f.spec.definition(instance.id);
    instance.scope.is_some()
        || instance.arguments.iter().any(super::parametricity::is_open)
        || f.spec.module(definition.module).is_embedded
        || (instance.arguments.is_empty() && !definition.annotations.type_arguments.is_empty())
}

/// The call of a clause, from the operands of the function or operation itself.
fn derived(f: &mut Frame, clause: Derived, job: Job, id: DefinitionId, operands: &[Term], more: Vec<Term>) -> Term {
    let count = signature::patterns(f.spec, id).len() + usize::from(f.out.effects.takes_object(id, Some(clause)));
    let (name, result) = (
        format!("{}{}", clause.prefix(), f.spec.definition(id).name),
        signature::heading(f.spec, id, Some(clause)).result,
    );
    let sort = f.out.sort(&result);
    frame::call(f.out, job, &name, sort, Duty::Assume, [&operands[operands.len() - count..], &more].concat())
}

pub fn precondition(f: &mut Frame, instance: &Instance, operands: &[Term]) -> Term {
    let state = Vec::from_iter(signature::state(f.spec, instance.id).map(|state| f.out.slot(state).var.term()));
    derived(f, Derived::Pre, Job::Derived(Derived::Pre, instance.clone()), instance.id, operands, state)
}

pub fn measure(f: &mut Frame, instance: &Instance, operands: &[Term]) -> Term {
    derived(f, Derived::Measure, Job::Derived(Derived::Measure, instance.clone()), instance.id, operands, Vec::new())
}

/// Whether an operation of a class has its postcondition in place, since that needs the whole of the old heap.
pub fn is_inline(spec: &Specification, id: DefinitionId) -> bool {
    signature::operation(spec, id).is_some() && object::is_class(spec, spec.definition(id).module)
}

/// The postcondition as the procedure's contract has it, where an input means its value at entry.
pub fn postcondition(f: &mut Frame, instance: &Instance, inputs: &[Var], outcome: &Outcome) -> Term {
    let (id, outer) = (instance.id, f.scope.clone());
    for (slot, new) in &outcome.slots {
        let var = f.out.slot(*slot).var;
        let old = f.evaluate(var.term());
        f.scope.old.push((var.clone(), old));
        f.assign(&var, new);
    }
    if f.out.effects.is_effectful(id) {
        let changed = f.out.effects.changed(f.out.effects.of(id));
        let slots =
            verif_ir::Set::from_iter(changed.into_iter().filter_map(|variable| state::slot_of(f.out, variable)));
        let mut globals =
            Vec::from_iter(slots.into_iter().filter(|_| outcome.slots.is_empty()).map(|slot| f.out.slot(slot)));
        globals.extend(is_inline(f.spec, id).then(|| f.out.heap()));
        f.scope.old.extend(globals.into_iter().map(|global| (global.var, global.old.term())));
    }
    let result = outcome.value.clone().filter(|_| signature::heading(f.spec, id, None).result != Type::Void);
    let holds = if is_inline(f.spec, id) {
        callable::bind(f, id, inputs);
        if f.scope.object.is_none() && !f.spec.definition(id).modifiers.is_static {
            f.scope.object.clone_from(&result);
        }
        promise(f, id, result)
    } else {
        let mut more = Vec::from_iter(result);
        if let Some(state) = signature::state(f.spec, id) {
            let var = f.out.slot(state).var;
            more.extend([state::moment(f, &var, true), var.term()]);
        }
        derived(
            f,
            Derived::Post,
            Job::Promise(instance.clone()),
            id,
            &Vec::from_iter(inputs.iter().map(Var::term)),
            more,
        )
    };
    f.scope = outer;
    holds
}

/// The text of the postcondition, with the parameters and the old state in scope.
pub fn promise(f: &mut Frame, id: DefinitionId, result: Option<Term>) -> Term {
    let (spec, names) = (f.spec, signature::results(f.spec, id));
    if let Some(result) = &result {
        for (name, part) in names.iter().zip(terms::unpack(result, names.len())) {
            let part = Operand::made(part, spec.matched_type(name).clone(), name.span.into(), "RESULT");
            pattern::insist(f, "value binding", name, part);
        }
    }
    f.scope.result = result;
    let post = signature::post(spec, id).expect("there is a postcondition");
    totality(f, place_of_clause(post), post, &Type::BOOL);
    match signature::contract(spec, id) {
        Some(contract) => outcomes(f, contract),
        None => condition(f, post),
    }
}

/// Whether the first of the formulas holds, or else the next, and so on.
fn either<'f, 'a>(
    f: &mut Frame<'f, 'a>,
    count: usize,
    mut lower: impl FnMut(&mut Frame<'f, 'a>, usize) -> Term,
) -> Term {
    let formula = terms::any(Vec::from_iter((0..count).map(|i| f.term(|f| lower(f, i)))));
    f.evaluate(formula)
}

/// The precondition, or the condition of one of the `errs`.
pub fn conditions<'a>(f: &mut Frame<'_, 'a>, contract: &'a Contract) -> Term {
    let Some(pre) = &contract.pre else { return terms::truth(true) };
    let all = Vec::from_iter([pre].into_iter().chain(contract.errors.iter().map(|error| &error.condition)));
    either(f, all.len(), |f, i| condition(f, all[i]))
}

/// The postcondition, or the result of one of the `errs` whose condition held.
pub fn outcomes<'a>(f: &mut Frame<'_, 'a>, contract: &'a Contract) -> Term {
    let errors = contract.errors.iter().map(|error| (Some(&error.condition), Some(&error.result)));
    let normal = (contract.pre.as_ref().filter(|_| !contract.errors.is_empty()), contract.post.as_ref());
    let all = Vec::from_iter([normal].into_iter().chain(errors));
    either(f, all.len(), |f, i| {
        let held = all[i].0.map_or(terms::truth(true), |before| state::at_entry(f, |f| condition(f, before)));
        f.choose(&held, |f| all[i].1.map_or(terms::truth(true), |after| condition(f, after)), |_| terms::truth(false))
    })
}

/// The procedure for a clause. A postcondition that `is_promise` may rely on the precondition.
pub fn procedure(
    out: &mut Output,
    id: ProcedureId,
    clause: Derived,
    instance: &Instance,
    is_promise: bool,
) -> Procedure {
    let (mut f, mut inputs) = callable::enter(out, id, instance, Some(clause));
    let (spec, own, operands) = (f.spec, instance.id, Vec::from_iter(inputs.iter().map(Var::term)));
    let mut interface = Interface { is_hidden: is_hidden(&f, instance), ..Interface::default() };
    let (name, parameters) = (format!("{}{}", clause.prefix(), spec.definition(own).name), inputs.clone());
    let slot = signature::state(spec, own).map(|state| (f.out.slot(state).var, Type::Record(state)));
    let mut result = None;
    if clause == Derived::Post {
        let ty = signature::heading(spec, own, None).result;
        let label = signature::results(spec, own)
            .first()
            .filter(|_| !matches!(ty, Type::Product(_)))
            .map_or("RESULT", |it| pattern::name(it));
        result = (ty != Type::Void).then(|| callable::input(&mut f, label, &ty));
        inputs.extend(result.clone());
        if let Some((var, ty)) = &slot {
            inputs.push(f.out.variable(&format!("{}~", var.name()), ty));
            f.scope.old.push((var.clone(), inputs[inputs.len() - 1].term()));
        }
    }
    inputs.extend(slot.map(|slot| slot.0).filter(|_| clause != Derived::Measure));
    f.scope.context.extend(inputs[parameters.len()..].iter().map(Var::term));
    if signature::pre(spec, own).is_some() && (clause == Derived::Measure || is_promise && !f.out.is_for_run) {
        interface.contract.requires.push(f.term(|f| state::at_entry(f, |f| precondition(f, instance, &operands))));
    } else if clause == Derived::Post && !is_promise && !f.out.is_for_run {
        let site = signature::post(spec, own).expect("there is a postcondition").span.into();
        f.scope.answerable = f.obligation(
            "total function",
            site,
            format!("true /* {name} has a value, whatever the precondition says */"),
        );
    }
    let value = f.term(|f| {
        callable::bind(f, own, &parameters);
        match (clause, signature::pre(spec, own), signature::measure(spec, own)) {
            (Derived::Pre, Some(pre), _) => {
                totality(f, place_of_clause(pre), pre, &Type::BOOL);
                match signature::contract(spec, own) {
                    Some(contract) => conditions(f, contract),
                    None => condition(f, pre),
                }
            }
            (Derived::Measure, _, Some(written)) => {
                let ty = f.show_type(&signature::heading(spec, own, Some(clause)).result);
                let goal = format!("is_({}, {ty})", crate::statement::measure(spec, own, written));
                gather(f, place_of_clause(written), written, goal);
                size(f, own, written, &parameters)
            }
            (Derived::Post, ..) => promise(f, own, result.map(|var| var.term())),
            _ => {
                let sort = f.out.sort(&signature::heading(spec, own, Some(clause)).result);
                f.unknown(sort)
            }
        }
    });
    f.giving(value, inputs, interface)
}

/// The value of a measure, which may name a function of the parameters.
fn size<'a>(f: &mut Frame<'_, 'a>, id: DefinitionId, written: &'a Expr, inputs: &[Var]) -> Term {
    let (heading, site) = (signature::heading(f.spec, id, Some(Derived::Measure)), Site::of(written));
    let Some(target) = Target::named(f, written) else { return Operand::of(f, written).narrowed(f, &heading.result) };
    let patterns = signature::patterns(f.spec, id);
    let given = inputs[inputs.len() - patterns.len()..].iter().zip(heading.parameters()).zip(patterns);
    let args = given.map(|((input, ty), own)| {
        Operand::made(input.term(), ty.clone(), site, crate::statement::pattern(f.spec, own))
    });
    let (mut args, own) = (Vec::from_iter(args), signature::heading(f.spec, target.id, target.derived));
    let count = own.parameters().count();
    if count == 1 && args.len() > 1 {
        let (parts, types) = (args.iter().map(|arg| arg.term.clone()), args.iter().map(|arg| arg.ty.clone()));
        let text = format!("mk_({})", Vec::from_iter(args.iter().map(|arg| arg.show(f))).join(", "));
        args = vec![Operand::made(terms::tuple(parts), Type::Product(types.collect()), site, text)];
    }
    if count != args.len() {
        let sort = f.out.sort(&heading.result);
        return f.unmodelled("a measure with other parameters than its function", site, sort);
    }
    let (text, ty) = (crate::statement::measure(f.spec, id, written), target.instantiated(f, &own.result));
    let value = target.call(f, args, site);
    Operand::made(value, ty, site, text).narrowed(f, &heading.result)
}
