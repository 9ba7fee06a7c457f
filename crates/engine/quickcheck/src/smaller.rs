//! How large values are, and those that are one step simpler.

use verif_ir::{FunctionBody, IBig, RBig, Value};

/// Smaller is better: the number of parts, then the size of the numbers, then the number of negative ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Size {
    pub parts: u64,
    magnitude: IBig,
    negative: usize,
}

impl Size {
    /// Of values that each occur so many times.
    pub fn of<'v>(values: impl IntoIterator<Item = (&'v Value, u64)>) -> Size {
        let mut size = Size::default();
        values.into_iter().for_each(|(value, count)| size.add(value, count));
        size
    }

    fn add(&mut self, value: &Value, count: u64) {
        self.parts = self.parts.saturating_add(count);
        let number = match value {
            Value::Bool(b) => Some(IBig::from(*b)),
            Value::Byte(byte) => Some(IBig::from(*byte)),
            Value::Char(c) => Some(IBig::from(u32::from(*c).abs_diff('a'.into()))),
            Value::Real(real) => Some(real.numerator() * real.denominator()),
            _ => value.as_int(),
        };
        if let Some(n) = number {
            self.negative += usize::from(n < IBig::ZERO);
            self.magnitude += magnitude(&n) * count;
        }
        value.parts().iter().for_each(|part| self.add(part, count));
    }
}

pub(crate) fn magnitude(n: &IBig) -> IBig {
    n * n.signum()
}

/// Changes to the outermost layer alone, the boldest first. Each has the type of `value`.
pub(crate) fn smaller(value: &Value) -> Vec<Value> {
    let parts = value.parts();
    let mut values = match value {
        Value::Bool(true) => vec![false.into()],
        Value::Byte(byte) => [0, byte & byte.wrapping_sub(1), byte >> 1].map(Value::Byte).into(),
        Value::Char(_) => ['a', 'b'].map(Value::Char).into(),
        Value::Real(real) => {
            let (half, whole) = (RBig::ONE / RBig::from(2), RBig::from(real.trunc()));
            let near = [&whole / RBig::from(2), whole.clone(), whole + &half, -&**real];
            [RBig::ZERO, RBig::ONE, half, RBig::NEG_ONE].into_iter().chain(near).map(Value::from).collect()
        }
        Value::Seq(_) | Value::Set(_) | Value::Map(_) => {
            let width = if let Value::Map(_) = value { 2 } else { 1 };
            let without = |gone: std::ops::Range<usize>| {
                with_parts(value, [&parts[..gone.start * width], &parts[gone.end * width..]].concat())
            };
            let end = parts.len() / width;
            let halves = [end / 2..end, 0..end / 2].into_iter().filter(|_| end > 2);
            let singles = (0..end).map(|i| i..i + 1).filter(|_| end > 1);
            std::iter::once(0..end).chain(halves).chain(singles).filter_map(without).collect()
        }
        // A value of a recursive type often fails as one of its own parts does.
        Value::Boxed(content) => [Value::Null].into_iter().chain(content.parts().iter().cloned()).collect(),
        _ => value.as_int().map_or(Vec::new(), |n| {
            let nearer = [&n / 2, magnitude(&n), &n - &n / 4, &n - &n / 16, &n - n.signum()];
            [IBig::ZERO, IBig::ONE].into_iter().chain(nearer).map(Value::from).collect()
        }),
    };
    values.dedup();
    values.retain(|other| other != value);
    values
}

/// The value with other [`Value::parts`].
pub(crate) fn with_parts(value: &Value, parts: Vec<Value>) -> Option<Value> {
    Some(match value {
        Value::Seq(_) | Value::Set(_) | Value::Map(_) => Value::collection(&value.ty(), parts)?,
        Value::Record(record) => Value::record(record.names.clone(), parts),
        Value::Data(data) => Value::data(data.constructor.clone(), parts),
        Value::Boxed(_) => parts.first()?.boxed(),
        Value::Function(function) if matches!(function.body, FunctionBody::Constant(_)) => {
            Value::function(function.signature, FunctionBody::Constant(parts.into_iter().next()?))
        }
        _ => return None,
    })
}

/// The value with `new` at the end of a path of indices into parts.
pub(crate) fn replaced_at(value: &Value, path: &[usize], new: Value) -> Option<Value> {
    let Some((&first, rest)) = path.split_first() else { return Some(new) };
    let mut parts = value.parts().to_vec();
    parts[first] = replaced_at(parts.get(first)?, rest, new)?;
    with_parts(value, parts)
}

/// The value with `new` wherever it has `old`.
pub(crate) fn replaced(value: &Value, old: &Value, new: &Value) -> Value {
    if value == old {
        return new.clone();
    }
    let parts = Vec::from_iter(value.parts().iter().map(|part| replaced(part, old, new)));
    (parts != value.parts()).then(|| with_parts(value, parts)).flatten().unwrap_or_else(|| value.clone())
}
