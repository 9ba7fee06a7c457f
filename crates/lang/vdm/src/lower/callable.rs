//! The procedure for a function or an operation.

use verif_ir::{Duty, Interface, Postcondition, Procedure, ProcedureId, Term, Trust, Var};

use super::completion::{self, Outcome};
use super::conversion::Operand;
use super::frame::Frame;
use super::output::{Instance, Output};
use super::pattern::{self, Attempt};
use super::scope::{Scope, Site};
use super::terms::{self, truth};
use super::vocabulary::Vocabulary;
use super::{contract, library, object, outline, signature, state, statement, threads};
use crate::checked::{DefinitionId, DefinitionKind, Derived};
use crate::statement as text;
use crate::syntax::{Expr, Node, Stmt};
use crate::types::Type;

/// A frame for the body or a clause, and its inputs: the object if it takes one, and the parameters.
pub fn enter<'f, 'a>(
    out: &'f mut Output<'a>,
    procedure: ProcedureId,
    instance: &Instance,
    derived: Option<Derived>,
) -> (Frame<'f, 'a>, Vec<Var>) {
    let (id, definition) = (instance.id, out.spec.definition(instance.id));
    let scope = match instance.scope {
        Some(index) => out.scopes[index].clone(),
        None => Scope::of(out, id),
    };
    let mut f = Frame::new(out, procedure, scope, definition.at);
    if !instance.arguments.is_empty() {
        f.scope.type_arguments.0.splice(..0, definition.type_parameters.iter().cloned());
        f.scope.type_arguments.1.splice(..0, instance.arguments.iter().cloned());
    }
    let mut inputs = Vec::new();
    if f.out.effects.takes_object(id, derived) {
        let object = f.out.variable("self", &Type::Class(definition.module));
        f.scope.object = Some(object.term());
        let is_sound = object::soundness(&mut f);
        f.out.facts.insert(object.clone(), is_sound);
        inputs.push(object);
    }
    inputs.extend(parameters(&mut f, id));
    f.scope.context.extend(inputs.iter().map(Var::term));
    (f, inputs)
}

pub fn parameters(f: &mut Frame, id: DefinitionId) -> Vec<Var> {
    let patterns = signature::patterns(f.spec, id);
    if patterns.is_empty() {
        return Vec::new();
    }
    let heading = signature::heading(f.spec, id, None);
    patterns.into_iter().zip(heading.parameters()).map(|(own, ty)| input(f, pattern::name(own), ty)).collect()
}

/// A variable that is boxed as the declared type asks, for values of what that stands for in this instance.
pub fn input(f: &mut Frame, name: &str, ty: &Type) -> Var {
    let var = f.out.variable(name, ty);
    f.out.types.insert(var.clone(), f.actual(ty));
    var
}

/// Gives the names in the parameters their values. The parameters are the last of `inputs`.
pub fn bind(f: &mut Frame, id: DefinitionId, inputs: &[Var]) {
    let (patterns, heading) = (signature::patterns(f.spec, id), signature::heading(f.spec, id, None));
    let values = inputs[inputs.len() - patterns.len()..].iter().map(Var::term);
    let subjects =
        patterns.iter().zip(values).zip(heading.parameters()).map(|((own, value), ty)| (*own, value, ty.clone()));
    let attempt = Attempt::new(f, subjects.collect());
    if attempt.succeeds.as_bool() != Some(true) {
        let is_operation = signature::operation(f.spec, id).is_some();
        let kind = if is_operation { "operation parameter patterns" } else { "function parameter patterns" };
        let each = patterns
            .iter()
            .zip(heading.parameters())
            .map(|(own, ty)| format!("(forall arg : {} & {})", f.show_type(ty), pattern::matching(f, own, "arg")));
        f.require(kind, f.spec.definition(id).at.into(), attempt.succeeds.clone(), Vec::from_iter(each).join(" and "));
    }
    attempt.bind(f);
}

/// Notes that what follows is the body, with the measure that it starts from.
fn begin(f: &mut Frame, instance: &Instance, inputs: &[Var]) {
    let is_measured = f.out.effects.is_recursive(instance.id) && signature::measure(f.spec, instance.id).is_some();
    let measure = is_measured.then(|| contract::measure(f, instance, &Vec::from_iter(inputs.iter().map(Var::term))));
    let measure = measure.map(|measure| f.evaluate(measure));
    f.scope.callers.push((instance.id, measure));
    bind(f, instance.id, inputs);
}

pub fn procedure(out: &mut Output, procedure: ProcedureId, instance: &Instance) -> Procedure {
    let (spec, id, definition) = (out.spec, instance.id, out.spec.definition(instance.id));
    let (mut f, inputs) = enter(out, procedure, instance, None);
    let (effect, result) = (f.out.effects.of(id), signature::heading(spec, id, None).result);
    let (mut interface, outcome) = completion::interface(&mut f, effect, &result);
    let is_constructor = matches!(definition.kind, DefinitionKind::Constructor(_));
    interface.is_hidden = contract::is_hidden(&f, instance) || is_constructor;
    clauses(&mut f, instance, &inputs, &mut interface, &outcome);
    let Some(body) = outline::body(spec, id) else { return bodiless(f, id, inputs, interface, &outcome) };
    interface.shows_body = true;
    if let (Type::Function { total: true, .. }, Node::Expr(body)) = (&definition.ty, body) {
        contract::totality(&mut f, definition.at, body, &result);
    }
    match body {
        Node::Expr(body) if !f.is_effectful => {
            begin(&mut f, instance, &inputs);
            let value = result_of(&mut f, id, body, &result);
            return f.giving(value, inputs, interface);
        }
        Node::Stmt(body) if !f.is_effectful && statement::is_expression(spec, body) => {
            begin(&mut f, instance, &inputs);
            let value = statement::value(&mut f, body, &result);
            return f.giving(value, inputs, interface);
        }
        _ => completion::run(&mut f, (&interface, &outcome), &result, |f| {
            begin(f, instance, &inputs);
            match body {
                Node::Stmt(body) if is_constructor => super::construction::body(f, Some(body), |_| {}),
                Node::Stmt(body) => threads::synchronised(f, id, |f| operation_body(f, id, body, &result)),
                Node::Expr(body) => {
                    f.copies_reads = true;
                    let value = result_of(f, id, body, &result);
                    completion::give(f, &value);
                }
                Node::Pattern(_) => unreachable!("a pattern is no body"),
            }
        }),
    }
    if !(f.scope.is_trusted || f.out.is_for_run || is_constructor || effect.exits) {
        let names = [None, Some(&outcome)].map(|outcome| Vocabulary::of_contract(&mut f, id, &inputs, outcome));
        f.out.contracts.insert(procedure, names);
    }
    f.finish(inputs, interface)
}

fn result_of<'a>(f: &mut Frame<'_, 'a>, id: DefinitionId, body: &'a Expr, result: &Type) -> Term {
    let site = Site { node: body.span, at: f.spec.definition(id).at };
    Operand { site, ..Operand::of(f, body) }.narrowed(f, result)
}

fn operation_body<'a>(f: &mut Frame<'_, 'a>, id: DefinitionId, body: &'a Stmt, result: &Type) {
    statement::lower(f, body);
    if *result != Type::Void && !statement::always_leaves(f.spec, body) {
        let definition = f.spec.definition(id);
        let goal = format!("true /* {} ends by a return */", definition.name);
        f.require("operation result", Site { node: definition.span, at: definition.at }, truth(false), goal);
    }
}

/// Puts the precondition and the postcondition into the interface.
pub fn clauses(f: &mut Frame, instance: &Instance, inputs: &[Var], interface: &mut Interface, outcome: &Outcome) {
    let (spec, id, operands) = (f.spec, instance.id, Vec::from_iter(inputs.iter().map(Var::term)));
    if signature::pre(spec, id).is_some() {
        interface.contract.requires.push(contract::precondition(f, instance, &operands));
    }
    let Some(post) = signature::post(spec, id) else { return };
    let body = outline::body(spec, id);
    let duty = match body {
        None => Duty::Assume,
        Some(Node::Expr(body)) => {
            let names = Vec::from_iter(signature::results(spec, id).into_iter().map(|own| text::pattern(spec, own)));
            let result = match &names[..] {
                [] => "RESULT".into(),
                [only] => only.clone(),
                _ => format!("mk_({})", names.join(", ")),
            };
            let goal = format!("let {result} = {} in {}", text::expression(spec, body), text::expression(spec, post));
            f.duty("postcondition", Site { node: body.span, at: spec.definition(id).at }, goal)
        }
        Some(_) => f
            .obligation_for(
                "operation postcondition",
                Site::of(post),
                text::Moment::OnReturn,
                text::expression(spec, post),
            )
            .map_or(Duty::Assume, Duty::Prove),
    };
    let holds = |f: &mut Frame| contract::postcondition(f, instance, inputs, outcome);
    let formula = if body.is_some() { f.term(holds) } else { f.trusting(holds) };
    let formula = terms::implies(&outcome.is_normal(), formula);
    interface.contract.ensures.push(Postcondition { span: post.span, duty, formula });
}

/// A library's own function, or one of which only the contract is known.
fn bodiless(
    mut f: Frame,
    id: DefinitionId,
    inputs: Vec<Var>,
    mut interface: Interface,
    outcome: &Outcome,
) -> Procedure {
    let (spec, definition) = (f.spec, f.spec.definition(id));
    let result = signature::heading(spec, id, None).result;
    let parameters = &inputs[inputs.len() - signature::patterns(spec, id).len()..];
    if let Some(post) = signature::post(spec, id).filter(|_| !signature::is_implicit(spec, id)) {
        f.out.assume(post.span, format!("{} meets its postcondition, having no body", f.out.qualified(id)));
    }
    if let Some(native) = library::native(spec, id) {
        // A run may only approximate what the postcondition says.
        let promised = interface.contract.ensures.drain(..).map(|clause| clause.formula);
        interface.contract.result_types.extend(Vec::from_iter(promised));
        completion::run(&mut f, (&interface, outcome), &result, |f| {
            let value = library::apply(f, native, parameters, &result);
            completion::give(f, &value);
        });
        return f.finish(inputs, Interface { trust: Trust::Trusted, is_hidden: true, ..interface });
    }
    if interface.contract.ensures.is_empty() {
        // Without a clause, a run would take it to do nothing.
        interface.contract.ensures.push(Postcondition {
            span: definition.at,
            duty: Duty::Assume,
            formula: truth(true),
        });
    }
    if !f.is_effectful && !f.out.is_for_run {
        let needs = Term::free_vars(&state::visible(&mut f)).into_iter().collect();
        f.out.needs.insert(f.id, needs);
    }
    f.finish(inputs, Interface { trust: Trust::Native, is_hidden: true, ..interface })
}
