//! The values that are one step simpler than a structured one.

use verif_ir::{FunctionBody, IBig, Type, Value};

/// The boldest steps come first. Each has the type of `value`.
pub(crate) fn smaller(value: &Value) -> Vec<Value> {
    let parts = value.parts();
    let mut values = match value {
        Value::Bool(true) => vec![false.into()],
        Value::Byte(byte) => [0, byte & byte.wrapping_sub(1), byte >> 1].map(Value::Byte).into(),
        Value::Seq(seq) => {
            let without = |gone: std::ops::Range<usize>| {
                Value::seq(seq.element.clone(), parts[..gone.start].iter().chain(&parts[gone.end..]).cloned())
            };
            let (half, end) = (parts.len() / 2, parts.len());
            [0..end, half..end, 0..half].into_iter().chain((0..end).map(|i| i..i + 1)).map(without).collect()
        }
        // A value of a recursive type often fails as one of its own parts does.
        Value::Boxed(content) => [Value::Null].into_iter().chain(content.parts().iter().cloned()).collect(),
        _ => value.as_int().map_or(Vec::new(), |n| {
            [IBig::ZERO, IBig::ONE, &n / 2, &n * n.signum(), &n - n.signum()].map(Value::from).into()
        }),
    };
    for (i, part) in parts.iter().enumerate() {
        let with = |new: Value| with_parts(value, parts[..i].iter().chain([&new]).chain(&parts[i + 1..]).cloned());
        values.extend(smaller(part).into_iter().filter_map(with));
    }
    values.retain(|other| other != value);
    values
}

fn with_parts(value: &Value, mut parts: impl Iterator<Item = Value>) -> Option<Value> {
    Some(match value {
        Value::Seq(seq) => Value::seq(Type::clone(&seq.element), parts),
        Value::Record(record) => Value::record(record.names.clone(), parts),
        Value::Data(data) => Value::data(data.constructor.clone(), parts.collect()),
        Value::Boxed(_) => parts.next()?.boxed(),
        Value::Function(function) if matches!(function.body, FunctionBody::Constant(_)) => {
            Value::function(function.signature, FunctionBody::Constant(parts.next()?))
        }
        _ => return None,
    })
}

/// How many parts a value has at any depth. Each number within it is added to `numbers`.
pub(crate) fn measure(value: &Value, numbers: &mut Vec<IBig>) -> u64 {
    numbers.extend(match value {
        Value::Bool(b) => Some(IBig::from(*b)),
        Value::Byte(byte) => Some(IBig::from(*byte)),
        _ => value.as_int(),
    });
    1 + value.parts().iter().map(|part| measure(part, numbers)).sum::<u64>()
}
