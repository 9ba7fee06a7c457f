//! The outermost context of each kind of definition: its parameters, its state and its precondition.

use smol_str::{SmolStr, format_smolstr};

use super::context::Path;
use super::endings::{self, Results};
use super::frames::{Bound, Frame};
use super::text::list;
use super::{Moment, flow};
use crate::checked::{Definition, DefinitionId, DefinitionKind, Derived, ModuleId};
use crate::syntax::{Contract, Function, Heading, Operation, Pattern, PatternKind, Thread};
use crate::types::Type;

pub fn enter(path: &mut Path, id: DefinitionId) {
    let (spec, inner) = (path.spec, path.spec.definition(id));
    let mut siblings = spec.module(inner.module).definitions.iter().copied();
    let is_local = matches!(inner.kind, DefinitionKind::LocalFunction(_));
    let outer = is_local.then(|| siblings.find(|&other| path.is_in(spec.definition(other).span))).flatten();
    definition(path, outer.unwrap_or(id));
    if path.moment != Moment::OnReturn {
        path.frames.extend(whole_state(path, inner.module));
    }
}

fn typed<'p>(path: &Path, patterns: impl IntoIterator<Item = &'p Pattern>) -> Vec<Bound> {
    let bind =
        |it| Bound::Always(format!("{}:{}", path.writer.pattern(it), path.writer.ty(path.spec.matched_type(it))));
    patterns.into_iter().map(bind).collect()
}

fn definition(path: &mut Path, id: DefinitionId) {
    let kind = &path.spec.definition(id).kind;
    match kind {
        DefinitionKind::State(state, _)
            if let Some(init) = state.init.as_ref().filter(|it| path.is_in(it.body.span)) =>
        {
            path.frames.push(Frame::All(match &init.pattern.kind {
                PatternKind::Identifier(name) => vec![Bound::Variable(name.clone(), Type::Maximal(id))],
                _ => typed(path, [&init.pattern]),
            }));
            path.within([&init.body]);
        }
        DefinitionKind::Type(_) | DefinitionKind::State(..) => {
            let it = kind.type_definition().expect("both have one");
            let predicates = it.invariant.iter().map(|it| (vec![&it.pattern], &it.body));
            let relations = it.equality.iter().chain(&it.order).map(|it| (vec![&it.left, &it.right], &it.body));
            if let Some((patterns, body)) = predicates.chain(relations).find(|clause| path.is_in(clause.1.span)) {
                path.frames.push(Frame::All(typed(path, patterns)));
                path.within([body]);
            }
        }
        DefinitionKind::Function(it) | DefinitionKind::LocalFunction(it) => function(path, id, it),
        DefinitionKind::Operation(it) | DefinitionKind::Constructor(it) => operation(path, id, it),
        DefinitionKind::Value(value) => path.within([&value.value]),
        DefinitionKind::InstanceVariable(variable) => {
            entry(path, id, &[]);
            path.within(&variable.initial);
        }
        DefinitionKind::Invariant(condition) | DefinitionKind::Permission(_, condition) => {
            entry(path, id, &[]);
            path.within([&**condition]);
        }
        DefinitionKind::Thread(thread) => {
            entry(path, id, &[]);
            match &**thread {
                Thread::Procedural(body) => flow::statement(path, body),
                Thread::Repeated { timing, .. } => path.within(timing),
            }
        }
        DefinitionKind::StateVariable(..) | DefinitionKind::Mutex(_) | DefinitionKind::Trace(_) => {}
    }
}

fn results(path: &Path, id: DefinitionId, heading: &Heading, lists: usize) -> Results {
    let names: Vec<_> = match heading {
        Heading::Explicit(_) => {
            let (_, ty) = path.spec.types.uncurried(&path.spec.definition(id).ty, lists);
            (ty != Type::Void).then(|| ("RESULT".into(), ty)).into_iter().collect()
        }
        Heading::Implicit { results, .. } => results
            .iter()
            .map(|(name, ty)| (SmolStr::from(path.writer.pattern(name)), path.spec.meaning(ty).clone()))
            .collect(),
    };
    let pattern = list(&names, |it| it.0.to_string());
    Results { pattern: if names.len() > 1 { format!("mk_({pattern})") } else { pattern }, names }
}

fn variables(names: &[(SmolStr, Type)]) -> impl Iterator<Item = Bound> {
    names.iter().cloned().map(|(name, ty)| Bound::Variable(name, ty))
}

fn object(definition: &Definition) -> Option<Bound> {
    (!definition.modifiers.is_static).then(|| Bound::Variable("self".into(), Type::Class(definition.module)))
}

pub fn function(path: &mut Path, id: DefinitionId, function: &Function) {
    let definition = path.spec.definition(id);
    let mut bounds = typed(path, function.parameters.iter().flatten());
    if function.post.as_ref().is_some_and(|post| path.is_in(post.span)) {
        bounds.extend(variables(&results(path, id, &function.heading, function.parameters.len()).names));
    }
    bounds.extend(object(definition));
    path.frames.push(Frame::All(bounds));
    let is_plain = function.parameters.iter().flatten().all(|it| matches!(it.kind, PatternKind::Identifier(_)));
    match &function.pre {
        Some(pre) if path.is_in(pre.span) => {}
        Some(_) if is_plain && function.type_parameters.is_empty() => {
            let lists: Vec<_> = function.parameters.iter().map(|it| path.writer.patterns(it)).collect();
            path.frames.push(Frame::Given(format!(
                "{}({})",
                path.writer.defined(id, Derived::Pre.prefix()),
                lists.join(")(")
            )));
        }
        pre => pre.iter().for_each(|pre| path.given(pre, true)),
    }
    path.within([&function.body, &function.pre, &function.post, &function.measure].into_iter().flatten());
}

/// The state, variables and invariants of a module, or of a class and its superclasses, in the order of initialisation.
fn stateful<'a>(path: &Path<'a>, module: ModuleId) -> impl Iterator<Item = &'a Definition> + use<'a> {
    let spec = path.spec;
    spec.types
        .ancestors(module)
        .iter()
        .rev()
        .flat_map(|it| &spec.tables.stateful[it.index()])
        .map(|&id| spec.definition(id))
}

/// Binds the state after `bounds`, but for the names that the parameters hide. A new object has its initial values.
pub fn state(path: &mut Path, module: ModuleId, parameters: &[Pattern], mut bounds: Vec<Bound>, is_new: bool) {
    use DefinitionKind::{InstanceVariable, StateVariable};
    let hidden: Vec<_> = parameters.iter().flat_map(Pattern::identifiers).map(|it| it.0).collect();
    let shown = |name: &SmolStr| if hidden.contains(&name) { "-".into() } else { name.clone() };
    let own = stateful(path, module).filter(|it| matches!(it.kind, StateVariable(..) | InstanceVariable(_)));
    path.state = own
        .map(|it| (shown(&it.name), it.ty.clone()))
        .filter(|it| it.0 != "-" || path.spec.state_of(module).is_some())
        .collect();
    match path.spec.state_of(module) {
        Some(state) => {
            bounds.push(Bound::Fields(path.state.iter().map(|it| it.0.clone()).collect(), Type::Record(state)))
        }
        None => bounds.extend(variables(&path.state)),
    }
    path.frames.push(Frame::All(bounds));
    for member in stateful(path, module).filter(|it| is_new && !it.modifiers.is_static && !hidden.contains(&&it.name)) {
        if let InstanceVariable(variable) = &member.kind
            && let Some(initial) = &variable.initial
        {
            let (ty, value) = (format!(":{}", path.writer.ty(&member.ty)), path.writer.expression(initial));
            path.frames.push(flow::bound_to(member.name.clone(), &ty, value));
        }
    }
}

/// Binds the parameters and the state, and assumes the invariants of the class.
fn entry(path: &mut Path, id: DefinitionId, parameters: &[Pattern]) {
    let definition = path.spec.definition(id);
    let bounds = typed(path, parameters).into_iter().chain(object(definition)).collect();
    state(path, definition.module, parameters, bounds, matches!(definition.kind, DefinitionKind::Constructor(_)));
    if matches!(definition.kind, DefinitionKind::Operation(_)) && !definition.modifiers.is_static {
        for member in stateful(path, definition.module) {
            if let DefinitionKind::Invariant(invariant) = &member.kind {
                path.given(invariant, true);
            }
        }
    }
}

/// Defines `S` and `S~`, the state as one record, from its variables.
fn whole_state(path: &Path, module: ModuleId) -> Vec<Frame> {
    let is_visible = !path.state.is_empty() && path.state.iter().all(|it| it.0 != "-");
    let Some(state) = path.spec.state_of(module).filter(|_| is_visible).map(|id| path.spec.definition(id)) else {
        return Vec::new();
    };
    let record = |age| {
        let fields = list(&path.state, |it| format!("{}{age}", it.0));
        let name = format_smolstr!("{}{age}", state.name);
        Frame::Let {
            text: format!("let {name} = mk_{}!({fields}) in", path.writer.ty(&state.ty)),
            names: vec![name],
            uses: fields,
        }
    };
    ["", "~"].map(record).into()
}

fn operation(path: &mut Path, id: DefinitionId, operation: &Operation) {
    let (definition, results) = (path.spec.definition(id), results(path, id, &operation.heading, 1));
    entry(path, id, &operation.parameters);
    contract(path, &operation.contract, &results);
    match &operation.body {
        Some(body) if path.moment == Moment::OnReturn => {
            let mut ways = endings::ways(path, body, &results);
            // A constructor gives its object, and any other way to the end has no result to speak of.
            ways.iter_mut().filter(|way| !way.has_returned).for_each(|way| way.frames.push(results.unknown()));
            path.goal = endings::conjunction(path, ways, &whole_state(path, definition.module), &path.goal);
        }
        body => {
            path.within(&definition.annotations.measure);
            body.iter().for_each(|body| flow::statement(path, body));
        }
    }
}

pub fn contract(path: &mut Path, contract: &Contract, results: &Results) {
    let mut outcomes = contract.post.iter().chain(contract.errors.iter().map(|case| &case.result));
    let is_in_error = contract.errors.iter().any(|case| path.is_in(case.condition.span.to(case.result.span)));
    if let Some(pre) = contract.pre.as_ref().filter(|pre| !is_in_error && !path.is_in(pre.span)) {
        path.given(pre, true);
    }
    if contract.post.is_some() || !contract.errors.is_empty() {
        path.frames.extend(
            path.state.iter().map(|(name, _)| flow::bound_to(format_smolstr!("{name}~"), "", name.to_string())),
        );
    }
    if path.moment == Moment::OnReturn {
        return;
    }
    if outcomes.any(|outcome| path.is_in(outcome.span)) {
        path.frames.push(Frame::All(variables(&results.names).chain(variables(&path.state)).collect()));
    }
    path.within(contract.clauses());
}
