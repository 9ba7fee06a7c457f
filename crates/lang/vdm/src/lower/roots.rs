//! What is lowered when a whole specification is to be checked: all the user's text that can go wrong.

use super::datatype::{self, EQUIVALENCE, STRICT_ORDER, TOTAL_ORDER};
use super::output::{Instance, Job, Output};
use super::{contract, object, outline, signature, value};
use crate::checked::{DefinitionId, DefinitionKind, Derived, Specification};
use crate::types::Type;

/// `@QuickCheck` gives no more instances of one function than this.
const MOST_INSTANCES: usize = 64;

pub fn add(out: &mut Output) {
    let spec = out.spec;
    for class in spec.module_ids().filter(|&module| !spec.module(module).is_embedded) {
        let own = &spec.module(class).definitions;
        let is_constructor = |id: &DefinitionId| matches!(spec.definition(*id).kind, DefinitionKind::Constructor(_));
        let has_state = || !object::variables(spec, class).is_empty() || !object::clauses(spec, class).is_empty();
        let is_made = object::is_class(spec, class) && !own.iter().any(is_constructor) && has_state();
        for job in is_made.then_some(Job::New(class, None)).into_iter().chain(own.iter().flat_map(|&id| jobs(spec, id)))
        {
            out.procedure(job);
        }
    }
}

fn jobs(spec: &Specification, id: DefinitionId) -> Vec<Job> {
    let definition = spec.definition(id);
    match &definition.kind {
        DefinitionKind::Type(_) | DefinitionKind::State(..) => of_type(spec, id),
        DefinitionKind::Function(_) | DefinitionKind::Operation(_) | DefinitionKind::Constructor(_) => {
            let claim = signature::is_implicit(spec, id).then_some(Job::Satisfiability(Derived::Post, id));
            instances(spec, id).into_iter().flat_map(|instance| of_callable(spec, instance)).chain(claim).collect()
        }
        DefinitionKind::Value(_) => vec![Job::Initial(id)],
        DefinitionKind::InstanceVariable(variable) if definition.modifiers.is_static && variable.initial.is_some() => {
            vec![Job::Initial(id)]
        }
        DefinitionKind::Invariant(_) => vec![Job::Clause(id)],
        DefinitionKind::Thread(_) => vec![Job::Thread(id)],
        _ => Vec::new(),
    }
}

fn of_type(spec: &Specification, id: DefinitionId) -> Vec<Job> {
    let (declared, clause, mut jobs) = (spec.types.declared(id), |clause| Job::Derived(clause, id.into()), Vec::new());
    if declared.has_invariant {
        jobs.extend([clause(Derived::Inv), Job::Satisfiability(Derived::Inv, id)]);
    }
    if declared.has_equality {
        jobs.extend([clause(Derived::Eq), Job::Law(id, EQUIVALENCE)]);
    }
    if declared.has_order {
        jobs.extend([clause(Derived::Ord), Job::Law(id, STRICT_ORDER), Job::Law(id, TOTAL_ORDER)]);
    }
    match (value::first_state(spec, id), datatype::init(spec, id)) {
        (Some(_), _) => jobs.push(Job::Initial(id)),
        (_, Some(_)) => jobs.extend([clause(Derived::Init), Job::Satisfiability(Derived::Init, id)]),
        _ => {}
    }
    jobs
}

fn of_callable(spec: &Specification, instance: Instance) -> Vec<Job> {
    let (id, definition) = (instance.id, spec.definition(instance.id));
    let mut jobs = vec![match definition.kind {
        DefinitionKind::Constructor(_) => Job::New(definition.module, Some(id)),
        _ => Job::Callable(instance.clone()),
    }];
    jobs.extend(signature::pre(spec, id).map(|_| Job::Derived(Derived::Pre, instance.clone())));
    jobs.extend(signature::measure(spec, id).map(|_| Job::Derived(Derived::Measure, instance.clone())));
    let is_checked_in_place =
        contract::is_inline(spec, id) && (outline::body(spec, id).is_some() || signature::is_implicit(spec, id));
    jobs.extend(signature::post(spec, id).filter(|_| !is_checked_in_place).map(|_| Job::Promise(instance)));
    jobs
}

/// The function for all types, and at each choice of types that `@QuickCheck` gives.
fn instances(spec: &Specification, id: DefinitionId) -> Vec<Instance> {
    let (definition, mut chosen) = (spec.definition(id), vec![Vec::new()]);
    let given = &definition.annotations.type_arguments;
    for parameter in definition.type_parameters.iter().filter(|_| !given.is_empty()) {
        let named = given.iter().filter(|(name, _)| name.text == *parameter).flat_map(|(_, types)| types);
        let types = Some(Vec::from_iter(named.map(|ty| spec.meaning(ty).clone()))).filter(|types| !types.is_empty());
        let types = types.unwrap_or(vec![Type::INT]);
        let longer =
            chosen.iter().flat_map(|before| types.iter().map(move |ty| [before, std::slice::from_ref(ty)].concat()));
        chosen = longer.take(MOST_INSTANCES).collect();
    }
    chosen.into_iter().map(|arguments| Instance { arguments, ..id.into() }).chain([id.into()]).collect()
}
