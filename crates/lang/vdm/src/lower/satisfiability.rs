//! What has a postcondition in the place of a body: implicit definitions, and specification statements.

use verif_ir::{Existence, Interface, Procedure, ProcedureId, Quantifier, Set, Term, Var};

use super::frame::Frame;
use super::output::{Instance, Output};
use super::scope::Site;
use super::{callable, contract, conversion, outline, pattern, signature, state, terms};
use crate::checked::{DefinitionId, Derived};
use crate::statement;
use crate::syntax::{Contract, Stmt};
use crate::types::Type;

/// A variable for the new value of each of these.
fn new_values(f: &mut Frame, variables: &[DefinitionId]) -> Vec<Var> {
    variables
        .iter()
        .map(|&id| f.spec.definition(id))
        .map(|variable| f.out.variable(&variable.name, &variable.ty))
        .collect()
}

/// Gives the variables new values and keeps the old state in scope. The result says whether the invariants hold.
fn change(f: &mut Frame, variables: &[DefinitionId], values: &[Term], site: Site) -> Term {
    let slots = Set::from_iter(variables.iter().map(|&id| state::slot_of(f.out, id)));
    for slot in slots {
        let var = match slot {
            Some(slot) => f.out.slot(slot).var,
            None => f.out.heap().var,
        };
        let old = f.evaluate(var.term());
        f.scope.old.push((var, old));
    }
    variables.iter().zip(values).for_each(|(&id, value)| state::write(f, id, None, value, site));
    terms::all(Set::from_iter(variables.iter().filter_map(|&id| state::invariant(f, id, None))))
}

fn binds(f: &Frame, vars: &[Var]) -> String {
    let bind = |var: &Var| {
        format!("{} : {}", if var.name().is_empty() { "-" } else { var.name() }, f.show_type(&f.out.types[var]))
    };
    if vars.is_empty() {
        String::new()
    } else {
        format!("exists {} & ", Vec::from_iter(vars.iter().map(bind)).join(", "))
    }
}

/// The postcondition of an implicit definition, as a predicate on all that it speaks of. If `is_claim`, there is an
/// obligation that it can be met.
pub fn relation(out: &mut Output, procedure: ProcedureId, id: DefinitionId, is_claim: bool) -> Procedure {
    let (spec, definition, instance) = (out.spec, out.spec.definition(id), Instance::from(id));
    let (mut f, mut inputs) = callable::enter(out, procedure, &instance, Some(Derived::Post));
    let (given, mut interface) = (inputs.clone(), Interface { is_hidden: true, ..Interface::default() });
    if signature::pre(spec, id).is_some() {
        let operands = Vec::from_iter(given.iter().map(Var::term));
        interface.contract.requires.push(contract::precondition(&mut f, &instance, &operands));
    }
    let (names, ty) = (signature::results(spec, id), signature::heading(spec, id, None).result);
    let mut results =
        Vec::from_iter(names.iter().map(|name| f.out.variable(pattern::name(name), spec.matched_type(name))));
    results.extend((names.is_empty() && ty != Type::Void).then(|| f.out.variable("RESULT", &ty)));
    let frame = signature::contract(spec, id).filter(|_| !definition.modifiers.is_pure);
    let mut variables = frame.map_or(Vec::new(), |contract| outline::framed(spec, definition.module, contract));
    variables.retain(|&variable| f.scope.object.is_some() || state::slot_of(f.out, variable).is_some());
    let values = new_values(&mut f, &variables);
    inputs.extend(results.iter().chain(&values).cloned());
    let holds = |f: &mut Frame| {
        callable::bind(f, id, &given);
        let is_sound = change(f, &variables, &Vec::from_iter(values.iter().map(Var::term)), definition.at.into());
        let result = (!results.is_empty()).then(|| terms::pack(results.iter().map(Var::term).collect()));
        f.choose(&is_sound, |f| contract::promise(f, id, result), |_| terms::truth(false))
    };
    // Its checks stay obligations, as values for which the text is undefined do not meet it.
    let holds = f.term(holds);
    if is_claim {
        let kind = if signature::operation(spec, id).is_some() {
            "operation satisfiability"
        } else {
            "function satisfiability"
        };
        let post = signature::post(spec, id).expect("it is implicit");
        let goal = binds(&f, &inputs[given.len()..]) + &statement::expression(spec, post);
        let obligation = f.obligation(kind, Site { node: definition.span, at: definition.at }, goal);
        f.out.existences.extend(obligation.map(|obligation| Existence {
            obligation,
            predicate: procedure,
            given: given.len(),
        }));
    }
    f.giving(holds, inputs, interface)
}

/// `[ext … pre … post …]`
pub fn specification<'a>(f: &mut Frame<'_, 'a>, stmt: &Stmt, contract: &'a Contract) {
    let (site, outer) = (Site::from(stmt.span), std::mem::take(&mut f.scope.old));
    if let Some(pre) = &contract.pre {
        let holds = contract::conditions(f, contract);
        f.require("specification precondition", pre.span.into(), holds, statement::expression(f.spec, pre));
    }
    let variables = outline::framed(f.spec, f.module(), contract);
    let (vars, text) = (
        new_values(f, &variables),
        contract.post.as_ref().map_or("true".into(), |post| statement::expression(f.spec, post)),
    );
    let is_met = |f: &mut Frame<'_, 'a>, values: &[Term]| {
        f.scope.old.clear();
        let is_sound = change(f, &variables, values, site);
        f.choose(&is_sound, |f| contract::outcomes(f, contract), |_| terms::truth(false))
    };
    let values = Vec::from_iter(vars.iter().map(Var::term));
    let are_typed = terms::all(vars.iter().map(|var| super::membership::typing(f.out, var, &f.out.types[var].clone())));
    let holds = terms::all([are_typed, f.term(|f| is_met(f, &values))]);
    let goal = binds(f, &vars) + &text;
    f.require("statement satisfiability", site, Term::quantified(Quantifier::Exists, vars.clone(), holds), goal);
    let chosen = Vec::from_iter(vars.iter().map(|var| {
        let (value, ty) = (f.unknown(var.ty().clone()), f.out.types[var].clone());
        conversion::trusted(f, &value, &ty)
    }));
    let holds = f.trusting(|f| is_met(f, &chosen));
    f.know(holds);
    variables.iter().zip(&chosen).for_each(|(&id, value)| state::write(f, id, None, value, site));
    f.scope.old = outer;
}
