//! The types of variables, and of the elements, fields and targets of values.

use verif_source::Diagnostic;

use super::context::{Checked, Context, Refusal};
use crate::names::{Namespace, suggest};
use crate::syntax::{self, Name, Path};
use crate::typed::{ExprId, ExprKind, StaticId};
use crate::types::{Kind, Type};

pub fn variable(cx: &mut Context, path: &Path) -> Checked<(ExprKind, Type)> {
    let name = &path.name.text;
    if path.module.is_empty() {
        if let Some(local) = cx.scope.get(name) {
            let local = local.ok_or(Refusal(None))?;
            let ty = cx.current_type(local);
            return Ok(match cx.presumed.narrowed(local).filter(|_| cx.facts.narrowed(local).is_none()) {
                Some(presumed) => (ExprKind::Cast(cx.program.add(ExprKind::Local(local), ty, path.span)), presumed),
                None => (ExprKind::Local(local), ty),
            });
        }
        if let Some(subject) = cx.subject
            && let ty = cx.current_type(subject)
            && let Kind::Record(record) = cx.types().shape(ty)
            && let Some(field) = record.field(name)
        {
            let whole = cx.program.add(ExprKind::Local(subject), ty, path.span);
            return Ok((ExprKind::Field(whole, name.clone()), field));
        }
    }
    let declared = cx.resolve(path, Namespace::Static).map_err(|refusal| {
        Refusal(
            refusal
                .0
                .map(|error| if error.help.is_some() { error } else { suggest(*error, name, cx.scope.keys()).into() }),
        )
    })?;
    let id = StaticId(declared[0].index);
    match cx.program[id].ty {
        // A constant of 2016 whose type is not yet known.
        Type::VOID => Err(Refusal(None)),
        ty => Ok((ExprKind::Static(id), ty)),
    }
}

/// The name that `expr` is, if it is one. In 2016 a module's member looks like a field: `Math.abs`.
pub fn as_path(cx: &Context, expr: &syntax::Expr) -> Option<Path> {
    match &expr.kind {
        syntax::ExprKind::Name(path) => Some(path.clone()),
        syntax::ExprKind::Field(whole, name) if cx.is_2016() => {
            let syntax::ExprKind::Name(module) = &whole.kind else { return None };
            let path = Path { module: vec![module.name.text.clone()], name: name.clone(), span: expr.span };
            (!cx.scope.contains_key(&module.name.text) && cx.names.has_module(cx.module, &path)).then_some(path)
        }
        _ => None,
    }
}

/// Applies `part` to a type's shape. In 2016 a union has a part if each of its members has.
fn project(cx: &mut Context, ty: Type, part: impl Fn(Kind) -> Option<Type>) -> Option<Type> {
    match cx.types().shape(ty) {
        Kind::Void => Some(Type::VOID),
        Kind::Union(_) if cx.is_2016() => {
            let members = cx.types().members(ty);
            let parts: Option<Vec<Type>> = members.into_iter().map(|member| part(cx.types().shape(member))).collect();
            Some(cx.types().union(parts?))
        }
        shape => part(shape),
    }
}

pub fn element_type(cx: &mut Context, array: Type) -> Option<Type> {
    project(cx, array, |shape| if let Kind::Array(element) = shape { Some(element) } else { None })
}

pub fn field_type(cx: &mut Context, record: Type, name: &str) -> Option<Type> {
    project(cx, record, |shape| if let Kind::Record(record) = shape { record.field(name) } else { None })
}

pub fn element(cx: &mut Context, array: ExprId) -> Checked<Type> {
    element_type(cx, cx.type_of(array)).ok_or_else(|| wrong_shape(cx, array, "an array").into())
}

pub fn field(cx: &mut Context, record: ExprId, name: &Name) -> Checked<Type> {
    let ty = cx.type_of(record);
    field_type(cx, ty, &name.text).ok_or_else(|| match cx.types().shape(ty) {
        Kind::Record(record) => {
            let error = Diagnostic::error(name.span, format!("`{}` has no field `{}`", cx.show(ty), name.text));
            suggest(error, &name.text, record.fields.iter().map(|field| &field.0)).into()
        }
        Kind::Reference(_) => wrong_shape(cx, record, "a record")
            .help(format!("to go through the reference, write `->{}`", name.text))
            .into(),
        _ => wrong_shape(cx, record, "a record").into(),
    })
}

pub fn target(cx: &mut Context, reference: ExprId) -> Checked<Type> {
    match cx.program.types.shape(cx.type_of(reference)) {
        Kind::Reference(target) => Ok(target),
        _ => Err(wrong_shape(cx, reference, "a reference").into()),
    }
}

pub fn wrong_shape(cx: &mut Context, expr: ExprId, wanted: &str) -> Diagnostic {
    let ty = cx.type_of(expr);
    let error = Diagnostic::error(cx.program[expr].span, format!("expected {wanted}, found `{}`", cx.show(ty)));
    match cx.types().shape(ty) {
        Kind::Union(_) => error.help("find out first which member of the union it is, with `is`"),
        _ => explain_narrowing(cx, error, expr),
    }
}

/// Says so if `expr` is a variable whose type here is not the one that it was declared with.
pub fn explain_narrowing(cx: &Context, error: Diagnostic, expr: ExprId) -> Diagnostic {
    let ExprKind::Local(local) = cx.program[expr].kind else { return error };
    let (local, ty) = (&cx.program[local], cx.type_of(expr));
    if local.ty == ty {
        return error;
    }
    error.label(
        local.name.span,
        format!("declared here, but a test or an assignment has narrowed it to `{}`", cx.show(ty)),
    )
}
