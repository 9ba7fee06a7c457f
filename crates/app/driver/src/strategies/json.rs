//! Shapes as JSON, and values from JSON, in a form that is the same for every language.

use serde_json::{Value as Json, json};
use verif_eval::Machine;
use verif_ir::{IBig, RBig, Set, Shape, Type, Value};
use verif_quickcheck::spelt_out;
use verif_source::limits;

/// How many names and unions a value is looked for in, without a step into it.
const MOST_LAYERS: usize = 16;

pub(super) struct Describer<'a> {
    machine: &'a Machine<'a>,
    /// The named shapes that have come up.
    names: Set<usize>,
}

impl<'a> Describer<'a> {
    pub fn new(machine: &'a Machine<'a>) -> Self {
        Describer { machine, names: Set::default() }
    }

    pub fn describe(&mut self, shape: &Shape) -> Json {
        let simple = |kind: &str| json!({"kind": kind});
        match shape {
            Shape::Of(ty) if let Some(shape) = spelt_out(ty) => self.describe(&shape),
            Shape::Of(Type::Int) | Shape::Parameter => simple("int"),
            Shape::Of(Type::Bool) => simple("bool"),
            Shape::Of(Type::Real) => simple("real"),
            Shape::Of(Type::Byte) => simple("byte"),
            Shape::Of(Type::Char) => simple("char"),
            Shape::Of(Type::Quote) => simple("quote"),
            Shape::Of(_) | Shape::Ref(_) | Shape::Function { .. } => simple("other"),
            Shape::Null => json!({"kind": "constant", "value": null}),
            Shape::Constant(value) => json!({"kind": "constant", "value": constant(value)}),
            Shape::AtLeast(least) => json!({"kind": "int", "least": least}),
            Shape::Seq(element) => json!({"kind": "seq", "element": self.describe(element)}),
            Shape::Set(element) => json!({"kind": "set", "element": self.describe(element)}),
            Shape::Map(key, value) => json!({"kind": "map", "key": self.describe(key), "value": self.describe(value)}),
            Shape::NonEmpty(inner) => {
                let mut described = self.describe(inner);
                described["non_empty"] = true.into();
                described
            }
            Shape::Record { fields, .. } => {
                let fields = fields.iter().map(|(name, shape)| (name.to_string(), self.describe(shape)));
                json!({"kind": "record", "fields": serde_json::Map::from_iter(fields)})
            }
            Shape::Union(shapes) => {
                json!({"kind": "union", "alternatives": Vec::from_iter(shapes.iter().map(|shape| self.describe(shape)))})
            }
            Shape::Where(base, predicate) => {
                let invariant = &self.machine.procedures()[predicate.0].name;
                json!({"kind": "constrained", "base": self.describe(base), "invariant": invariant})
            }
            Shape::Named(index) => {
                self.names.insert(*index);
                json!({"kind": "named", "id": index.to_string()})
            }
        }
    }

    /// The named shapes that the descriptions so far lead to.
    pub fn named(mut self) -> Json {
        let mut named = serde_json::Map::new();
        while let Some(&index) = self.names.get_index(named.len()) {
            named.insert(index.to_string(), self.describe(&self.machine.shapes()[index]));
        }
        named.into()
    }
}

fn constant(value: &Value) -> Json {
    match value {
        Value::Bool(b) => (*b).into(),
        Value::Int(n) => (*n).into(),
        Value::Quote(name) => (**name).into(),
        other => other.to_string().into(),
    }
}

/// A boxed value that has the form of the shape. It may yet break an invariant.
pub(super) fn decode(json: &Json, shape: &Shape, named: &[Shape]) -> Option<Value> {
    within(json, shape, named, MOST_LAYERS).map(|value| value.boxed())
}

fn within(json: &Json, shape: &Shape, named: &[Shape], layers: usize) -> Option<Value> {
    let same = |shape: &Shape| within(json, shape, named, layers.checked_sub(1)?);
    let each =
        |items: &[Json], shape: &Shape| items.iter().map(|item| decode(item, shape, named)).collect::<Option<Vec<_>>>();
    Some(match (shape, json) {
        (Shape::Of(ty), _) if let Some(shape) = spelt_out(ty) => same(&shape)?,
        (Shape::Of(Type::Int) | Shape::Parameter | Shape::AtLeast(_), _) => number(json)?.coerced(&Type::Int)?,
        (Shape::Of(Type::Real), _) => number(json)?,
        (Shape::Of(Type::Bool), Json::Bool(b)) => Value::Bool(*b),
        (Shape::Of(Type::Byte), _) => Value::Byte(json.as_u64()?.try_into().ok()?),
        (Shape::Of(Type::Char), Json::String(text)) => Value::Char(text.parse().ok()?),
        (Shape::Of(Type::Quote), Json::String(name)) => Value::Quote(name.as_str().into()),
        (Shape::Null, Json::Null) => Value::Null,
        (Shape::Constant(value), _) if constant(value) == *json => value.clone(),
        (Shape::Seq(element), Json::String(text)) => {
            Value::seq(Type::Any, each(&Vec::from_iter(text.chars().map(|c| c.to_string().into())), element)?)
        }
        (Shape::Seq(element), Json::Array(items)) => Value::seq(Type::Any, each(items, element)?),
        (Shape::Set(element), Json::Array(items)) => Value::set(Type::Any, each(items, element)?),
        (Shape::Map(key, value), Json::Array(pairs)) => {
            let pair = |pair: &Json| decode(pair.get(0)?, key, named).zip(decode(pair.get(1)?, value, named));
            Value::map(Type::Any, Type::Any, pairs.iter().map(pair).collect::<Option<Vec<_>>>()?)
        }
        (Shape::Record { fields, .. }, Json::Object(given)) if given.len() == fields.len() => {
            let values = fields.iter().map(|(name, shape)| decode(given.get(&**name)?, shape, named));
            Value::record(fields.iter().map(|(name, _)| name.clone()).collect(), values.collect::<Option<Vec<_>>>()?)
        }
        (Shape::Union(shapes), _) => shapes.iter().find_map(same)?,
        (Shape::NonEmpty(inner) | Shape::Where(inner, _), _) => same(inner)?,
        (Shape::Named(index), _) => same(&named[*index])?,
        _ => return None,
    })
}

/// An integer, or a string such as `"-5/4"` for any other number.
fn number(json: &Json) -> Option<Value> {
    let text = json.as_str().map_or_else(|| json.as_number().map(ToString::to_string), |text| Some(text.into()))?;
    let (numerator, denominator) = text.split_once('/').unwrap_or((&text, "1"));
    let integer = |digits: &str| (digits.len() <= limits::DIGITS).then(|| digits.parse::<IBig>().ok())?.map(RBig::from);
    Some((integer(numerator)? / integer(denominator).filter(|divisor| *divisor != RBig::ZERO)?).into())
}
