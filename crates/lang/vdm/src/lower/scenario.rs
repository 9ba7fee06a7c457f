//! Procedures for stateful testing: an object is made, or a module's state initialised, and then called as a user
//! could call it. A failure in one of these shows that its state can be reached.

use verif_ir::{Duty, Interface, Procedure, ProcedureId, Term, Trust};

use super::conversion::narrow;
use super::effects::Effect;
use super::frame::Frame;
use super::outline;
use super::output::{Job, Output};
use super::scope::{Scope, Site};
use super::terms::{self, coerce};
use super::{callable, completion, construction, loops, object, signature, state, value};
use crate::checked::{DefinitionId, DefinitionKind, ModuleId, Specification};
use crate::syntax::Access;
use crate::types::Type;

/// What comes before the calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opening {
    State,
    New(Option<DefinitionId>),
    /// The `@QuickCheck new …` of this number.
    Given(usize),
}

/// The operations that a user can call. A call names one by its place here.
pub fn operations(spec: &Specification, module: ModuleId) -> Vec<DefinitionId> {
    let is_offered = |&id: &DefinitionId| {
        let definition = spec.definition(id);
        matches!(definition.kind, DefinitionKind::Operation(_))
            && definition.modifiers.access == Access::Public
            && definition.modifiers.is_static != object::is_class(spec, module)
            && !spec.module(definition.module).is_embedded
            && outline::body(spec, id).is_some()
            && spec.dispatch(module, id) == id
    };
    outline::members(spec, module).filter(is_offered).collect()
}

/// Tests take values from the constants of a program, so this must be a quote that can be written.
pub fn tag(place: usize) -> String {
    format!("Call{place}")
}

pub fn openings(spec: &Specification, module: ModuleId) -> Vec<Opening> {
    let own = spec.module(module);
    if own.is_embedded || own.is_abstract || operations(spec, module).is_empty() {
        return Vec::new();
    }
    if !object::is_class(spec, module) {
        return Vec::from_iter(
            spec.state_of(module).and_then(|id| value::first_state(spec, id)).map(|_| Opening::State),
        );
    }
    if !own.annotations.objects.is_empty() {
        return (0..own.annotations.objects.len()).map(Opening::Given).collect();
    }
    let is_constructor = |id: &&DefinitionId| matches!(spec.definition(**id).kind, DefinitionKind::Constructor(_));
    match Vec::from_iter(own.definitions.iter().filter(is_constructor).map(|&id| Opening::New(Some(id)))) {
        none if none.is_empty() => vec![Opening::New(None)],
        some => some,
    }
}

/// The last input is the calls. Each is a tuple of a quote, which has the operation's place, and the arguments.
pub fn procedure(out: &mut Output, id: ProcedureId, module: ModuleId, opening: Opening) -> Procedure {
    let (spec, own, effects) = (out.spec, out.spec.module(module), out.effects);
    let (operations, site) = (operations(spec, module), Site::from(own.span));
    let mut f =
        Frame::new(out, id, Scope { name: own.name.to_string(), is_trusted: true, ..Scope::default() }, own.span);
    let call = |(place, &id): (usize, &DefinitionId)| {
        let parameters = signature::heading(spec, id, None).lists.remove(0);
        Type::Product([Type::Quote(tag(place).into())].into_iter().chain(parameters).collect())
    };
    let calls = f.out.variable("", &Type::seq(Type::union(operations.iter().enumerate().map(call))));
    let mut inputs = if let Opening::New(Some(id)) = opening { callable::parameters(&mut f, id) } else { Vec::new() };
    let (interface, outcome) = completion::interface(&mut f, &Effect { acts: true, ..Effect::default() }, &Type::Void);
    completion::run(&mut f, (&interface, &outcome), &Type::Void, |f| {
        for slot in Vec::from_iter(f.out.slots.keys().copied()) {
            if state::has_plain_start(f.out, slot)
                && (object::is_class(spec, module) || spec.state_of(module) == Some(slot))
            {
                let var = f.out.slot(slot).var;
                let first = f.call(Job::Initial(slot), "init", var.ty().clone(), Duty::Assume, Vec::new());
                f.locals.insert(var.clone());
                f.assign(&var, &first);
            }
        }
        f.copies_reads = true;
        let subject = match opening {
            Opening::State => None,
            Opening::New(id) => Some(construction::make(
                f,
                module,
                id,
                (Duty::Assume, site),
                inputs.iter().map(|var| var.term()).collect(),
            )),
            Opening::Given(n) => Some(narrow(f, &own.annotations.objects[n], &Type::Class(module))),
        };
        loops::each(f, &calls, |f, item| {
            let item = f.evaluate(item.clone());
            let part = |i: usize| terms::get(&item, &terms::position(i));
            let is_meant = |place: usize| terms::equal(&part(0), &coerce(&terms::quote(&tag(place)), part(0).ty()));
            let options = Vec::from_iter(operations.iter().enumerate().map(|(place, &id)| (is_meant(place), id)));
            f.first_of(&options, &mut |f, &id| {
                let heading = signature::heading(spec, id, None);
                let args = heading.parameters().enumerate().map(|(i, ty)| coerce(&part(i + 1), &f.out.sort(ty)));
                let args: Vec<Term> = subject.iter().cloned().chain(args).collect();
                completion::call(
                    f,
                    Job::Callable(id.into()),
                    "",
                    effects.of(id),
                    &heading.result,
                    (Duty::Assume, site),
                    args,
                );
                terms::unit()
            });
        });
    });
    inputs.push(calls);
    f.finish(inputs, Interface { is_hidden: true, is_scenario: true, trust: Trust::Trusted, ..interface })
}
