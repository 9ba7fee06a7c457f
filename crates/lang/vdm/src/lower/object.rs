//! Objects: their classes, their cells in the heap, and their invariants.
//!
//! A reference is a cell and the name of a class. The cell is a boxed record of the instance variables.

use verif_ir::{Interface, Map, Name, Op, Procedure, ProcedureId, Set, Shape, Tag, Term, Type as Sort, Value};

use super::call::{self, Target};
use super::conversion::{self, Operand};
use super::frame::Frame;
use super::output::{Job, Output};
use super::representation::{CLASS, OBJECT, object_sort};
use super::scope::{Scope, Site, place_of_clause};
use super::terms::{self, apply, coerce, truth};
use super::{closure, effects, membership, outline, shapes, state, value};
use crate::checked::{DefinitionId, DefinitionKind, ModuleId, Resolution, Specification};
use crate::syntax::{Expr, ExprKind, ModuleKind, Node};
use crate::types::Type;

/// The field of a cell that says that construction has ended, so that the invariants hold.
pub const READY: &str = "ready";

pub fn is_class(spec: &Specification, module: ModuleId) -> bool {
    matches!(spec.module(module).kind, ModuleKind::Class | ModuleKind::System)
}

/// The classes that share an object with this one.
pub fn family(spec: &Specification, class: ModuleId) -> Set<ModuleId> {
    spec.types.descendants(class).flat_map(|heir| spec.types.ancestors(heir).iter().rev().copied()).collect()
}

/// The classes that an object of this one can have. An abstract one counts if it is made, or has no other heir.
pub fn classes(out: &Output, class: ModuleId) -> Vec<ModuleId> {
    let spec = out.spec;
    let is_possible = |&heir: &ModuleId| {
        !spec.module(heir).is_abstract
            || out.is_for_run
            || out.effects.instantiated.contains(&heir)
            || spec.types.descendants(heir).all(|other| spec.module(other).is_abstract)
    };
    spec.types.descendants(class).filter(is_possible).collect()
}

/// The instance variables that are not static.
pub fn variables(spec: &Specification, class: ModuleId) -> Vec<DefinitionId> {
    let is_variable = |id: &DefinitionId| {
        matches!(spec.definition(*id).kind, DefinitionKind::InstanceVariable(_))
            && !spec.definition(*id).modifiers.is_static
    };
    outline::members(spec, class).filter(is_variable).collect()
}

pub fn field(spec: &Specification, variable: DefinitionId) -> Name {
    super::output::qualified(spec, variable, "").into()
}

pub fn reference(spec: &Specification, cell: Term, class: ModuleId) -> Term {
    terms::record([(OBJECT.into(), cell), (CLASS.into(), terms::quote(&spec.module(class).name))])
}

pub fn cell(object: &Term) -> Term {
    coerce(&terms::get(object, &OBJECT.into()), &Sort::Ref)
}

pub fn has_class(spec: &Specification, object: &Term, classes: impl IntoIterator<Item = ModuleId>) -> Term {
    let own = terms::get(object, &CLASS.into());
    terms::any(
        classes.into_iter().map(|class| terms::equal(&own, &coerce(&terms::quote(&spec.module(class).name), own.ty()))),
    )
}

/// Whether a value that looks like an object is one of the class.
pub fn is_instance(out: &Output, object: &Term, class: ModuleId) -> Term {
    let has_cell = (*object.ty() == Sort::Any).then(|| terms::has(Tag::Ref, &terms::get(object, &OBJECT.into())));
    terms::all(has_cell.into_iter().chain([has_class(out.spec, object, classes(out, class))]))
}

/// What a call of `id` on an object of the class can run, each with the condition for it.
pub fn dispatch(out: &Output, object: &Term, class: ModuleId, id: DefinitionId) -> Vec<(Term, DefinitionId)> {
    let mut runs: Map<DefinitionId, Vec<ModuleId>> = Map::default();
    classes(out, class).into_iter().for_each(|heir| runs.entry(out.spec.dispatch(heir, id)).or_default().push(heir));
    runs.into_iter().map(|(actual, heirs)| (has_class(out.spec, object, heirs), actual)).collect()
}

pub fn own(f: &mut Frame, site: Site) -> Term {
    f.scope.object.clone().unwrap_or_else(|| f.unmodelled("an instance variable with no object", site, object_sort()))
}

/// The object for a call that has none. Most functions look only at its class.
pub fn stand_in(f: &mut Frame, callee: DefinitionId, site: Site) -> Term {
    let definition = f.spec.definition(callee);
    match definition.kind {
        DefinitionKind::Function(_) if f.out.effects.need(callee) < effects::Need::State => {
            let class = Some(f.module()).filter(|&own| f.spec.types.is_subclass(own, definition.module));
            reference(f.spec, Term::constant(Value::Ref(0)), classes(f.out, class.unwrap_or(definition.module))[0])
        }
        _ => f.unmodelled("a call of an operation with no object", site, object_sort()),
    }
}

/// A field of the object's cell, boxed.
pub fn content(f: &mut Frame, object: &Term, field: &Name, is_old: bool) -> Term {
    let heap = f.out.heap().var;
    terms::get(&apply(Op::Read, [&state::moment(f, &heap, is_old), &cell(object)]), field)
}

pub fn store(f: &mut Frame, object: &Term, field: &Name, value: &Term) {
    let (heap, cell) = (f.out.heap().var, cell(object));
    let old = apply(Op::Read, [&heap, &cell]);
    f.know(terms::has(Tag::Field(field.clone()), &old));
    f.assign(
        &heap,
        &apply(Op::Write, [&heap, &cell, &apply(Op::Set(field.clone()), [&old, &coerce(value, &Sort::Any)])]),
    );
}

/// `object.name`, where it is not applied.
pub fn member<'a>(f: &mut Frame<'_, 'a>, field: &'a Expr, object: Term, form: &Type) -> Term {
    let &Type::Class(class) = form else { unreachable!("the form is a class") };
    if let Some(target) = Target::member(f, field, object.clone(), class) {
        return closure::of_target(f, &target, Vec::new(), 0);
    }
    match f.spec.members(field).iter().find(|member| member.0 == class).map(|member| member.1) {
        Some(Resolution::Variable(id)) => state::read(f, id, Some(&object), false, Site::of(field)),
        Some(Resolution::Value(id, binder)) => value::read(f, id, binder),
        _ => unreachable!("a member is a variable, a value or what can be called"),
    }
}

/// `isofclass` and its kin.
pub fn relation<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr) -> Term {
    let spec = f.spec;
    let is_of =
        |f: &mut Frame, value: &Operand, class| membership::test(f, &value.term, &value.ty, &Type::Class(class));
    let is_base = |class: &ModuleId| spec.module(*class).superclasses.is_empty();
    let every = (0..spec.modules.len() as u32).map(ModuleId).filter(|&class| is_class(spec, class));
    match &expr.kind {
        ExprKind::IsOfClass(class, operand) | ExprKind::IsOfBaseClass(class, operand) => {
            let (operand, class) = (Operand::of(f, operand).shared(f), spec.types.classes(spec.meaning(class))[0]);
            let is_possible = matches!(expr.kind, ExprKind::IsOfClass(..)) || is_base(&class);
            if is_possible { is_of(f, &operand, class) } else { truth(false) }
        }
        ExprKind::SameClass(a, b) | ExprKind::SameBaseClass(a, b) => {
            let (a, b) = (Operand::of(f, a).shared(f), Operand::of(f, b).shared(f));
            let mut share_base = Vec::new();
            for base in every.filter(is_base).filter(|&base| spec.types.overlaps(&a.ty, &Type::Class(base))) {
                share_base.push(terms::all([is_of(f, &a, base), is_of(f, &b, base)]));
            }
            let [a, b] = [a, b].map(|operand| coerce(&terms::get(&operand.term, &CLASS.into()), &Sort::Quote));
            let is_exact = matches!(expr.kind, ExprKind::SameClass(..)).then(|| terms::equal(&a, &b));
            terms::all([terms::any(share_base)].into_iter().chain(is_exact))
        }
        _ => unreachable!("the expression compares classes"),
    }
}

/// The `inv` clauses that an object of the class may have to meet.
pub fn clauses(spec: &Specification, class: ModuleId) -> Vec<DefinitionId> {
    let own = family(spec, class).into_iter().flat_map(|owner| spec.module(owner).definitions.iter().copied());
    own.filter(|&id| matches!(spec.definition(id).kind, DefinitionKind::Invariant(_))).collect()
}

pub fn invariant(f: &mut Frame, object: &Term, class: ModuleId) -> Option<Term> {
    let name = format!("inv_{}", f.spec.module(class).name);
    (!clauses(f.spec, class).is_empty()).then(|| call::predicate(f, Job::Invariant(class), &name, vec![object.clone()]))
}

pub fn is_ready(f: &mut Frame, object: &Term) -> Term {
    terms::equal(&content(f, object, &READY.into(), false), &coerce(&truth(true), &Sort::Any))
}

pub fn invariant_if_ready(f: &mut Frame, object: &Term, class: ModuleId) -> Option<Term> {
    let holds = invariant(f, object, class)?;
    Some(terms::implies(&is_ready(f, object), holds))
}

/// What holds of `self` between statements.
pub fn soundness(f: &mut Frame) -> Term {
    let (Some(object), Some(owner), false) = (f.scope.object.clone(), f.scope.owner, f.out.is_for_run) else {
        return truth(true);
    };
    let holds = match f.spec.definition(owner).kind {
        DefinitionKind::Operation(_) if f.out.effects.in_construction.contains(&owner) => {
            invariant_if_ready(f, &object, f.module())
        }
        DefinitionKind::Operation(_) | DefinitionKind::Thread(_) => {
            invariant(f, &object, f.module()).map(|holds| terms::all([is_ready(f, &object), holds]))
        }
        _ => None,
    };
    holds.unwrap_or(truth(true))
}

/// The procedure of [`Job::Invariant`].
pub fn invariant_procedure(out: &mut Output, id: ProcedureId, class: ModuleId) -> Procedure {
    let (spec, object) = (out.spec, out.variable("self", &Type::Class(class)));
    let scope = Scope { name: format!("inv_{}", spec.module(class).name), ..Scope::default() };
    let (mut f, mut parts) = (Frame::new(out, id, scope, spec.module(class).span), Vec::new());
    for clause in clauses(spec, class) {
        let owner = spec.definition(clause).module;
        let applies =
            if spec.types.is_subclass(class, owner) { truth(true) } else { is_instance(f.out, &object, owner) };
        parts.push(terms::implies(&applies, call::predicate(&mut f, Job::Clause(clause), "inv", vec![object.term()])));
    }
    f.giving(terms::all(parts), vec![object], Interface { is_hidden: true, ..Interface::default() })
}

/// The procedure of [`Job::Clause`]. It may rely on the clauses before it.
pub fn clause_procedure(out: &mut Output, id: ProcedureId, clause: DefinitionId) -> Procedure {
    let (spec, class) = (out.spec, out.spec.definition(clause).module);
    let DefinitionKind::Invariant(formula) = &spec.definition(clause).kind else { unreachable!("it is a clause") };
    let (object, mut interface) =
        (out.variable("self", &Type::Class(class)), Interface { is_hidden: true, ..Interface::default() });
    let mut f = Frame::of(out, id, clause);
    f.scope.object = Some(object.term());
    f.scope.context.extend([object.term(), f.out.heap().var.term()]);
    let earlier = spec.module(class).definitions.iter().copied().take_while(|&other| other != clause);
    for other in earlier.filter(|&other| matches!(spec.definition(other).kind, DefinitionKind::Invariant(_))) {
        interface.contract.input_types.push(call::predicate(&mut f, Job::Clause(other), "inv", vec![object.term()]));
    }
    let looks_beyond = |node| {
        let Node::Expr(expr) = node else { return false };
        outline::resolutions(spec, expr).into_iter().any(|name| match name {
            Resolution::Variable(id) => spec.definition(id).modifiers.is_static || !spec.members(expr).is_empty(),
            Resolution::Callable(id) => super::signature::operation(spec, id).is_some(),
            _ => false,
        })
    };
    if Node::Expr(formula).descendants().any(looks_beyond) && !f.scope.is_trusted {
        f.out.assume(formula.span, "no change outside the object breaks this invariant".into());
    }
    super::contract::totality(&mut f, place_of_clause(formula), formula, &Type::BOOL);
    let holds = f.term(|f| conversion::condition(f, formula));
    f.giving(holds, vec![object], interface)
}

/// The objects that tests build for the class.
pub fn shape(out: &mut Output, class: ModuleId) -> Shape {
    let spec = out.spec;
    let exactly = |out: &mut Output, heir: ModuleId| {
        // No type is a product of one, so that is free to name the cell.
        let cell =
            shapes::named(out, &Type::Product([Type::Class(heir)].into()), |out| {
                let own = variables(spec, heir)
                    .into_iter()
                    .map(|id| (field(spec, id), shapes::shape(out, &spec.definition(id).ty)));
                let own = Vec::from_iter(own).into_iter().chain([(READY.into(), Shape::Constant(true.into()))]);
                shapes::record(own.chain(
                    super::threads::counters(out, heir).into_iter().map(|name| (name, Shape::Constant(0.into()))),
                ))
            });
        let name = Shape::Constant(Value::Quote(spec.module(heir).name.as_str().into()));
        let object = shapes::record([(OBJECT.into(), Shape::Ref(Box::new(cell))), (CLASS.into(), name)]);
        if clauses(spec, heir).is_empty() {
            object
        } else {
            Shape::Where(Box::new(object), out.procedure(Job::Invariant(heir)))
        }
    };
    match Vec::from_iter(classes(out, class).into_iter().map(|heir| exactly(out, heir))) {
        mut one if one.len() == 1 => one.remove(0),
        several => Shape::Union(several),
    }
}

/// The `inv` clauses of the class and its superclasses.
pub fn inherited_clauses(spec: &Specification, class: ModuleId) -> Vec<DefinitionId> {
    clauses(spec, class).into_iter().filter(|&id| spec.types.is_subclass(class, spec.definition(id).module)).collect()
}

/// The variables of subclasses are not in scope, so their clauses are only mentioned.
pub fn invariant_text(spec: &Specification, class: ModuleId, with_subclasses: bool) -> String {
    let text = |id: &DefinitionId| match &spec.definition(*id).kind {
        DefinitionKind::Invariant(formula) => Some(crate::statement::operand(spec, formula)),
        _ => None,
    };
    let own = inherited_clauses(spec, class);
    let has_more = with_subclasses && own.len() < clauses(spec, class).len();
    let rest = has_more.then(|| "true /* the invariants of the subclasses */".into());
    Vec::from_iter(own.iter().filter_map(text).chain(rest)).join(" and ")
}
