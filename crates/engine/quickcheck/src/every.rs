//! All the values of a shape that has few.

use std::rc::Rc;

use verif_ir::{Name, Set, Shape, Type, Value};

use crate::Supply;
use crate::domain::{Domain, spelt_out};
use crate::extent::Extent;

/// What is known of a named shape.
#[derive(Clone, Default)]
pub(crate) enum Listing {
    #[default]
    Unknown,
    /// Also while it is being listed: a shape that contains itself has no end of values.
    Over(usize),
    Known(Rc<[Value]>),
}

/// The values of the shape, boxed, unless there are over `most` or it is not certain which they are.
/// Those outside the extent may be left out.
pub(crate) fn every(supply: &Supply, shape: &Shape, within: &Extent, most: usize) -> Option<Rc<[Value]>> {
    let mut domain = Domain::new(&supply.machine, &[]);
    let whole = |shape: &Shape| every(supply, shape, &Extent::default(), most);
    let values: Vec<Value> = match shape {
        _ if let Some(among) = within.among.as_ref().filter(|among| among.len() <= most) => {
            filtered(among, |value| domain.contains(shape, value).filter(|_| !supply.has_reference(shape)))?
        }
        Shape::Null => vec![Value::Null],
        Shape::Constant(value) => vec![value.boxed()],
        Shape::Of(Type::Bool) => vec![Value::Bool(false).boxed(), Value::Bool(true).boxed()],
        Shape::Of(Type::Byte) => (0..=u8::MAX).map(|byte| Value::Byte(byte).boxed()).collect(),
        Shape::Of(Type::Int) => {
            let (low, high) = (within.least?, within.most?);
            (high < low || high.abs_diff(low) < most as u64).then_some(())?;
            (low..=high).map(|n| Value::Int(n).boxed()).collect()
        }
        Shape::Of(ty) => return whole(&spelt_out(ty)?),
        Shape::AtLeast(least) => {
            return every(supply, &Shape::Of(Type::Int), &within.clone().and(Extent::at_least(*least)), most);
        }
        Shape::Record { fields, is_open: false } => {
            let names: std::sync::Arc<[Name]> = fields.iter().map(|(name, _)| name.clone()).collect();
            let lists: Vec<_> = fields.iter().map(|(_, shape)| whole(shape)).collect::<Option<_>>()?;
            product(lists, most)?.map(|values| Value::record(names.clone(), values).boxed()).collect()
        }
        Shape::Set(element) => {
            let choices = whole(element)?.iter().map(|item| Rc::from([None, Some(item.clone())])).collect();
            product(choices, most)?.map(|items| Value::set(Type::Any, items.into_iter().flatten()).boxed()).collect()
        }
        Shape::Map(key, target) => {
            let (keys, targets) = (whole(key)?, whole(target)?);
            let targets = Rc::from_iter([None].into_iter().chain(targets.iter().cloned().map(Some)));
            let map = |targets: Vec<Option<Value>>| {
                let pairs = keys.iter().zip(targets).filter_map(|(key, target)| Some((key.clone(), target?)));
                Value::map(Type::Any, Type::Any, pairs).boxed()
            };
            product(vec![targets; keys.len()], most)?.map(map).collect()
        }
        Shape::NonEmpty(inner) => filtered(&*whole(inner)?, |value| Some(!value.content().parts().is_empty()))?,
        Shape::Union(shapes) => {
            let lists: Vec<_> = shapes.iter().map(|shape| every(supply, shape, within, most)).collect::<Option<_>>()?;
            Vec::from_iter(Set::from_iter(lists.iter().flat_map(|list| list.iter().cloned())))
        }
        Shape::Where(inner, predicate) if supply.machine.procedures()[predicate.0].inputs.len() == 1 => {
            let within = within.clone().and(Extent::clone(&supply.extent(*predicate)));
            let is_accepted =
                |value: &Value| supply.deadline.check().ok().and_then(|()| domain.accepts(*predicate, value));
            filtered(&*every(supply, inner, &within, most)?, is_accepted)?
        }
        Shape::Named(index) => return named(supply, *index, within, most),
        Shape::Parameter | Shape::Seq(_) | Shape::Record { .. } | Shape::Ref(_) => return None,
        Shape::Function { .. } | Shape::Where(..) => return None,
    };
    (values.len() <= most).then(|| values.into())
}

fn named(supply: &Supply, index: usize, within: &Extent, most: usize) -> Option<Rc<[Value]>> {
    let (shape, listing) = (&supply.machine.shapes()[index], &supply.listings[index]);
    let before = listing.replace(Listing::Over(usize::MAX));
    let after = match before {
        Listing::Over(usize::MAX) => return None,
        Listing::Known(_) => before,
        Listing::Over(tried) if tried >= most => before,
        _ => every(supply, shape, &Extent::default(), most).map_or(Listing::Over(most), Listing::Known),
    };
    let values = match &after {
        Listing::Known(values) if values.len() <= most => Some(values.clone()),
        _ if within.most.is_some() => every(supply, shape, within, most),
        _ => None,
    };
    listing.set(after);
    values
}

fn filtered<'v>(
    values: impl IntoIterator<Item = &'v Value>,
    mut keeps: impl FnMut(&Value) -> Option<bool>,
) -> Option<Vec<Value>> {
    let mut kept = Vec::new();
    for value in values {
        kept.extend(keeps(value)?.then(|| value.clone()));
    }
    Some(kept)
}

/// Each way to take one item from each list, the last fastest, unless there are over `most`.
pub(crate) fn product<T: Clone>(lists: Vec<Rc<[T]>>, most: usize) -> Option<impl Iterator<Item = Vec<T>>> {
    let count = lists.iter().fold(1usize, |count, list| count.saturating_mul(list.len()));
    let combination = move |mut number: usize| {
        let mut items = Vec::with_capacity(lists.len());
        for list in lists.iter().rev() {
            items.push(list[number % list.len()].clone());
            number /= list.len();
        }
        items.reverse();
        items
    };
    (count <= most).then(|| (0..count).map(combination))
}
