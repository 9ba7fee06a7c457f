//! Values that meet a type's invariant. They are found once, with more effort than one test could spend.

use verif_ir::{ProcedureId, Set, Shape, Value};

use crate::build::Builder;
use crate::domain::Domain;
use crate::smaller::Size;
use crate::sources::Odometer;
use crate::{Generator, Supply};

/// The attempts on the simplest values, and on random ones. An invariant that is hard to meet gets more of the latter.
const SIMPLE_ATTEMPTS: usize = 10;
const ATTEMPTS: usize = 12;
const MOST_ATTEMPTS: usize = 120;

/// With this many values there is no need for the further attempts.
const ENOUGH: usize = 8;

/// How many of the values that an invariant lists are taken.
const LISTED: usize = 128;

const MOST_STEPS: u64 = 400_000;

pub(crate) struct Stock {
    pub inner: Shape,
    /// The smallest first.
    pub values: Vec<Value>,
    /// Whether most attempts on a new value succeed, and cheaply.
    pub is_easy: bool,
}

impl Stock {
    pub fn new(supply: &Supply, inner: &Shape, predicate: ProcedureId) -> Stock {
        let procedure = &supply.machine.procedures()[predicate.0];
        let (whole, ty) = (Shape::Where(Box::new(inner.clone()), predicate), procedure.inputs[0].ty());
        let mut domain = Domain::new(&supply.machine, &[]);
        let extent = supply.extent(predicate);
        let listed = extent.among.iter().flatten().take(LISTED).filter(|v| domain.contains(&whole, v) == Some(true));
        let given = listed.cloned().chain(supply.constants_in(&whole));
        let mut values = Set::from_iter(given.filter_map(|value| value.coerced(ty)));

        let mut generator = Generator::new(supply.datatypes, procedure.terms(), fastrand::Rng::with_seed(supply.seed));
        let mut attempt = |odometer: Option<&mut Odometer>| {
            let mut builder = Builder::new(supply, &mut generator, odometer, Vec::new());
            (builder.constrained(inner, predicate, ty, 1), builder.work)
        };
        let (mut odometer, mut steps) = (Odometer::default(), 0);
        for _ in 0..SIMPLE_ATTEMPTS {
            let (value, work) = attempt(Some(&mut odometer));
            values.extend(value);
            steps += work;
            if steps > MOST_STEPS / 2 || !odometer.advance() {
                break;
            }
        }
        let (mut tried, mut made) = (0, 0);
        while steps < MOST_STEPS && tried < if values.len() < ENOUGH { MOST_ATTEMPTS } else { ATTEMPTS } {
            let (value, work) = attempt(None);
            (tried, made, steps) = (tried + 1, made + usize::from(value.is_some()), steps + work);
            values.extend(value);
            if made == tried && tried >= ATTEMPTS {
                break;
            }
        }
        let mut values = Vec::from_iter(values);
        values.sort_by_cached_key(|value| Size::of([(value, 1)]));
        let is_easy = 2 * made > tried && steps < MOST_STEPS / 10 && extent.among.is_none();
        Stock { inner: inner.clone(), values, is_easy }
    }
}
