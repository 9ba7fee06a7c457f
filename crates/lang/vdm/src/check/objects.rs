//! Expressions and statements about objects and threads.

use verif_source::{Diagnostic, Span};

use super::context::Effects;
use super::expressions::{self, expression, record};
use super::{Checker, applications, classes, declarations, names, references};
use crate::checked::{DefinitionId, DefinitionKind, ModuleId, Resolution};
use crate::library;
use crate::syntax::{Dialect, Expr, ExprKind, ModuleKind, Name, TypeExpr};
use crate::types::Type;

pub fn this(c: &mut Checker, span: Span) -> Type {
    if c.context.has_object {
        Type::Class(c.context.module)
    } else {
        c.error(span, "there is no `self` here, as this needs no object")
    }
}

pub fn class(c: &mut Checker, name: &TypeExpr) -> Option<ModuleId> {
    match declarations::meaning(c, name) {
        Type::Class(class) => return Some(class),
        Type::Any => Type::Never,
        other => c.error(name.span, format!("{} is not a class", c.show(&other))),
    };
    None
}

/// Checks an expression that must be able to be an object.
pub fn object(c: &mut Checker, e: &Expr) {
    let ty = expression(c, e);
    if c.spec.types.classes(&ty).is_empty() && !c.spec.types.is_formless(&ty) {
        c.mismatch(e.span, "an object", &ty);
    }
}

/// Notes a checked test of a name's type, after which the members of the class that it asks about can be used.
pub fn note_test(c: &mut Checker, operand: &Expr, ty: &TypeExpr) -> Type {
    let classes = c.spec.types.classes(c.spec.meaning(ty));
    if let Some(name) = c.spec.resolution(operand).filter(|_| !classes.is_empty()) {
        let tested = c.tested.entry(name).or_insert(Type::Never);
        *tested = Type::union(classes.into_iter().map(Type::Class).chain([tested.clone()]));
    }
    Type::BOOL
}

pub fn new(c: &mut Checker, e: &Expr, tag: &TypeExpr, arguments: &[Expr]) -> Type {
    let given = expressions::each(c, arguments);
    let Some(class) = class(c, tag) else { return Type::Never };
    if c.context.effects != Effects::PureOperation {
        applications::effect(c, e.at, "use `new`");
    }
    let name = Name { module: None, text: c.spec.module(class).name.clone(), span: tag.span };
    instantiable(c, class, &name);
    let own = c.namespaces[class.index()].names.get(&name.text).into_iter().flatten().filter_map(|it| it.definition());
    let constructors: Vec<_> = own.filter(|&id| references::is_constructor(c, id)).collect();
    let parameters =
        |c: &Checker, id| c.spec.definition(id).ty.signature().map_or(Vec::new(), |it| it.parameters.clone());
    let is_default = arguments.is_empty() && !constructors.iter().any(|&id| parameters(c, id).is_empty());
    if constructors.is_empty() && !is_default {
        c.error(tag.span, format!("`{name}` has no constructor, so it takes no arguments"));
    }
    // A processor or a bus means nothing without its speed.
    let is_default = is_default
        && !library::named(&name.text).is_some_and(|it| it.dialect == Dialect::Rt && c.spec.module(class).is_library);
    let meanings: Vec<_> = constructors.into_iter().filter(|_| !is_default).map(Resolution::Callable).collect();
    if let Some(chosen @ Resolution::Callable(id)) = references::choose(c, &meanings, &name, Some(&given)) {
        names::admit(c, id, &name);
        applications::pass(c, tag.span, arguments, &parameters(c, id));
        c.spec.tables.resolutions[e.id.index()] = Some(chosen);
    }
    Type::Class(class)
}

fn inherited(c: &Checker, class: ModuleId) -> impl Iterator<Item = DefinitionId> {
    c.spec.types.ancestors(class).iter().flat_map(|&it| &c.spec.module(it).definitions).copied()
}

fn instantiable(c: &mut Checker, class: ModuleId, name: &Name) {
    if c.spec.module(class).kind == ModuleKind::System {
        c.error(name.span, format!("`{name}` is the system, which has no objects"));
    } else if c.spec.module(class).is_abstract {
        let mut error = Diagnostic::error(name.span, format!("`{name}` is abstract, so it has no objects of its own"));
        let missing = inherited(c, class).filter(|&id| classes::is_unimplemented(c, class, id));
        error.labels.extend(missing.map(|id| (c.spec.definition(id).at, "this is left to a subclass".into())));
        c.report(error);
    }
}

/// The type of the instance variable that an object pattern names.
pub fn matched_variable(c: &mut Checker, class: Option<ModuleId>, field: &Expr) -> Type {
    let (Some(class), ExprKind::Name(name)) = (class, &field.kind) else { return Type::Never };
    let [meaning @ Resolution::Variable(id)] = names::members(c, class, &name.text)[..] else {
        return c.error(name.span, format!("`{}` has no instance variable `{name}`", c.spec.module(class).name));
    };
    names::admit(c, id, name);
    c.spec.tables.resolutions[field.id.index()] = Some(meaning);
    record(c, field, c.spec.definition(id).ty.clone())
}

/// Resolves the operations in `per`, `mutex` or a history counter.
pub fn synchronised(c: &mut Checker, names: &[Name]) {
    for name in names {
        let meanings = names::meanings(c, name);
        let operations: Vec<_> =
            meanings.iter().filter_map(|it| it.definition()).filter(|&id| names::is_operation(c, id)).collect();
        if meanings.is_empty() {
            names::unknown(c, name, false);
        } else if operations.is_empty() {
            c.error(name.span, format!("`{name}` is not an operation"));
        } else if operations.iter().any(|&id| references::is_constructor(c, id)) {
            c.error(name.span, "a constructor cannot be synchronised");
        } else if operations.iter().any(|&id| c.spec.definition(id).modifiers.is_pure) {
            c.error(name.span, format!("`{name}` is `pure`, so it cannot be synchronised"));
        }
        c.spec.tables.named.insert(name.span, operations);
    }
}

/// Checks the operand of `start` or `stop`.
pub fn threads(c: &mut Checker, e: &Expr) {
    let ty = expression(c, e);
    let types = &c.spec.types;
    let objects = Type::union([ty.clone(), types.as_set(&ty).map_or(Type::Never, |set| set.0)]);
    let has_thread =
        |class| inherited(c, class).any(|id| matches!(c.spec.definition(id).kind, DefinitionKind::Thread(_)));
    let classes = types.classes(&objects);
    if classes.is_empty() && !types.as_set(&ty).is_some_and(|set| types.is_formless(&set.0)) {
        c.mismatch(e.span, "an object or a set of objects", &ty);
    } else if !classes.is_empty() && !classes.iter().any(|&it| has_thread(it) || types.descendants(it).any(has_thread))
    {
        c.error(e.span, format!("{} has no thread", c.show(&Type::Class(classes[0]))));
    }
}
