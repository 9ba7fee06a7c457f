//! Brings a value that has been changed back within its shape.

use verif_ir::{Shape, Value};

use crate::build::Builder;
use crate::smaller::with_parts;

/// The value, or one like it whose parts meet their invariants. What it shares with `old` is known to.
pub(super) fn conform(builder: &mut Builder, shape: &Shape, new: &Value, old: Option<&Value>) -> Option<Value> {
    if old == Some(new) {
        return Some(new.clone());
    }
    builder.work += 8;
    let (content, known) = (new.content(), old.map_or(&[][..], |old| old.content().parts()));
    let parts: Option<Vec<Value>> = match (shape, content) {
        (Shape::Named(index), _) => return conform(builder, &builder.supply.machine.shapes()[*index], new, old),
        (Shape::NonEmpty(inner), _) if !content.parts().is_empty() => return conform(builder, inner, new, old),
        (Shape::Where(inner, predicate), _) => {
            let value = conform(builder, inner, new, old)?;
            let is_met = builder.accepts(*predicate, &value) == Some(true);
            return if is_met { Some(value) } else { super::invariant(builder, inner, *predicate, &value) };
        }
        (Shape::Record { fields, .. }, Value::Record(record))
            if record.names.iter().eq(fields.iter().map(|f| &f.0)) =>
        {
            let parts = fields.iter().zip(&record.values).enumerate();
            parts.map(|(n, ((_, shape), part))| conform(builder, shape, part, known.get(n))).collect()
        }
        (Shape::Seq(element), Value::Seq(_)) | (Shape::Set(element), Value::Set(_)) => {
            let parts = content.parts().iter();
            parts.map(|part| conform(builder, element, part, known.iter().find(|old| *old == part))).collect()
        }
        (Shape::Map(key, target), Value::Map(_)) => {
            let same = |n: usize, part: &Value| known.iter().skip(n % 2).step_by(2).find(|old| *old == part);
            let parts = content.parts().iter().enumerate();
            parts.map(|(n, part)| conform(builder, [key, target][n % 2], part, same(n, part))).collect()
        }
        _ => return builder.contains(shape, new).then(|| new.clone()),
    };
    let conformed = with_parts(content, parts?)?;
    Some(if let Value::Boxed(_) = new { conformed.boxed() } else { conformed })
}
