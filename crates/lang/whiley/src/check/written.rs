//! Written types to interned ones.

use verif_source::{Diagnostic, Span};

use super::context::{Checked, Context};
use crate::names::Namespace;
use crate::syntax::{self, Name, Path, TypeKind};
use crate::typed::LocalId;
use crate::types::{DefinitionId, Kind, Signature, Type};

pub fn ty(cx: &mut Context, written: &syntax::Type) -> Checked<Type> {
    let kind = match &written.kind {
        TypeKind::Null => return Ok(Type::NULL),
        TypeKind::Bool => return Ok(Type::BOOL),
        TypeKind::Byte => return Ok(Type::BYTE),
        TypeKind::Int => return Ok(Type::INT),
        TypeKind::Any => return Ok(Type::ANY),
        TypeKind::Void => return Ok(Type::VOID),
        TypeKind::Union(members) => return union(cx, members),
        TypeKind::Record { fields, open } => {
            let fields = fields.iter().map(|(name, field)| Ok((name.text.clone(), ty(cx, field)?)));
            let fields = fields.collect::<Checked<_>>()?;
            return Ok(cx.types().record(fields, *open));
        }
        TypeKind::Named(path, arguments) => named(cx, path, arguments, written.span)?,
        TypeKind::Array(element) => Kind::Array(ty(cx, element)?),
        TypeKind::Reference(target) => Kind::Reference(ty(cx, target)?),
        TypeKind::Negation(inner) => Kind::Negation(ty(cx, inner)?),
        TypeKind::Tuple(members) => Kind::Tuple(list(cx, members)?.into()),
        TypeKind::Intersection(members) => Kind::Intersection(list(cx, members)?.into()),
        TypeKind::Callable { is_method, parameters, result } => Kind::Callable(Signature {
            is_method: *is_method,
            parameters: list(cx, parameters)?.into(),
            result: result.as_ref().map_or(Ok(Type::UNIT), |result| ty(cx, result))?,
        }),
    };
    Ok(cx.types().intern(kind))
}

pub fn list(cx: &mut Context, written: &[syntax::Type]) -> Checked<Vec<Type>> {
    written.iter().map(|member| ty(cx, member)).collect()
}

fn union(cx: &mut Context, written: &[syntax::Type]) -> Checked<Type> {
    let members = list(cx, written)?;
    let mut seen = rustc_hash::FxHashSet::default();
    if let Some(repeated) = members.iter().position(|&member| !seen.insert(member)).filter(|_| !cx.is_2016()) {
        let message = format!("`{}` is already a member of this union", cx.show(members[repeated]));
        return Err(Diagnostic::error(written[repeated].span, message).into());
    }
    Ok(cx.types().union(members))
}

fn named(cx: &mut Context, path: &Path, arguments: &[syntax::Type], span: Span) -> Checked<Kind> {
    if path.module.is_empty() && cx.template.contains(&path.name.text) {
        expect_template_arguments(&path.name, 0, arguments.len(), span)?;
        return Ok(Kind::Parameter(path.name.text.clone()));
    }
    let declared = cx.resolve(path, Namespace::Type)?[0];
    let declaration = cx.names.syntax(declared);
    expect_template_arguments(&path.name, declaration.template.len(), arguments.len(), span)
        .map_err(|error| error.label(declaration.name.span, "declared here"))?;
    Ok(Kind::Named(DefinitionId(declared.index), list(cx, arguments)?.into()))
}

pub fn expect_template_arguments(name: &Name, wanted: usize, given: usize, span: Span) -> Result<(), Diagnostic> {
    if wanted == given {
        return Ok(());
    }
    let takes = super::count(wanted, "template argument");
    Err(Diagnostic::error(span, format!("`{}` takes {takes}, but is given {given}", name.text)))
}

/// Makes a variable, which is not yet in scope.
pub fn variable(cx: &mut Context, written: &syntax::Variable) -> Checked<LocalId> {
    let name = written.name.clone().unwrap_or(Name { text: Default::default(), span: written.ty.span });
    let ty = ty(cx, &written.ty)?;
    Ok(cx.add_local(name, ty, written.is_final))
}

/// Makes variables and brings them into scope.
pub fn bound_variables(cx: &mut Context, written: &[syntax::Variable]) -> Checked<Vec<LocalId>> {
    written.iter().map(|written| variable(cx, written).and_then(|local| cx.bind(local).map(|()| local))).collect()
}
