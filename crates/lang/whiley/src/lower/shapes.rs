//! Types as the core's shapes, from which tests make values.

use verif_ir::{Shape, Type as Sort};

use super::output::{Job, Output};
use super::representation;
use crate::types::{Kind, Type};

pub fn shape(out: &mut Output, ty: Type) -> Shape {
    match out.program.types.kind(ty) {
        Kind::Void => Shape::Union(Vec::new()),
        Kind::Any => Shape::Of(Sort::Any),
        Kind::Bool => Shape::Of(Sort::Bool),
        Kind::Byte => Shape::Of(Sort::Byte),
        Kind::Int => Shape::Of(Sort::Int),
        Kind::Parameter(_) | Kind::Unknown(_) => Shape::Parameter,
        Kind::Null => Shape::Null,
        Kind::Tuple(members) if members.is_empty() => Shape::Null,
        Kind::Array(element) => Shape::Seq(Box::new(shape(out, element))),
        Kind::Reference(target) => {
            out.heap();
            Shape::Ref(Box::new(shape(out, target)))
        }
        kind @ (Kind::Record(_) | Kind::Tuple(_)) => Shape::Record {
            fields: representation::fields(&kind).into_iter().map(|(name, field)| (name, shape(out, field))).collect(),
            is_open: matches!(kind, Kind::Record(record) if record.open),
        },
        Kind::Callable(signature) => Shape::Function {
            signature: out.signature(ty),
            result: Box::new(shape(out, signature.result)),
            is_effectful: signature.is_method,
        },
        Kind::Union(members) => Shape::Union(members.iter().map(|&member| shape(out, member)).collect()),
        Kind::Intersection(members) => {
            let widest = members.iter().find(|&&member| !matches!(out.program.types.kind(member), Kind::Negation(_)));
            let widest = shape(out, widest.copied().unwrap_or(Type::ANY));
            Shape::Where(Box::new(widest), out.procedure(Job::Predicate(ty)))
        }
        Kind::Negation(_) => Shape::Where(Box::new(Shape::Of(Sort::Any)), out.procedure(Job::Predicate(ty))),
        Kind::Named(..) => named(out, ty),
    }
}

fn named(out: &mut Output, ty: Type) -> Shape {
    if let Some(known) = out.shapes.get_index_of(&ty) {
        return Shape::Named(known);
    }
    if out.is_runaway(&[ty]) {
        return Shape::Of(Sort::Any);
    }
    let index = out.shapes.insert_full(ty, Shape::Null).0;
    let body = out.program.types.unfold(ty);
    let mut found = shape(out, body);
    if out.program.types.is_constrained(ty) {
        found = Shape::Where(Box::new(found), out.procedure(Job::Constraint(ty)));
    }
    out.shapes[index] = found;
    Shape::Named(index)
}
