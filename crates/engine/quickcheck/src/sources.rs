//! The two ways to decide what is built: by chance, and by trying every combination.

use verif_ir::{Type, Value};

use crate::Generator;
use crate::build::Source;

/// How long a sequence may be made to match a constant of the text.
const MOST_LENGTH: usize = 300;

/// Decides by chance. Within one set of arguments numbers recur, so that indices fit lengths and lengths agree.
pub(crate) struct Chance<'g, 'a> {
    generator: &'g mut Generator<'a>,
    /// Chosen at the first sequence or constraint, before which numbers are just the generator's.
    style: Option<Style>,
    lengths: Vec<usize>,
    numbers: Vec<i64>,
}

#[derive(Clone, Copy)]
struct Style {
    is_sorted: bool,
    /// If there is one, numbers are from 0 up to it.
    most: Option<i64>,
}

impl<'g, 'a> Chance<'g, 'a> {
    pub fn new(generator: &'g mut Generator<'a>) -> Self {
        Chance { generator, style: None, lengths: Vec::new(), numbers: Vec::new() }
    }

    fn style(&mut self) -> Style {
        let random = &mut self.generator.random;
        *self.style.get_or_insert_with(|| Style {
            is_sorted: random.u8(..3) == 0,
            most: random.choice([None, None, None, Some(1), Some(3), Some(6)]).flatten(),
        })
    }

    fn number(&mut self, style: Style) -> Option<i64> {
        let random = &mut self.generator.random;
        let number = match (random.u8(..8), style.most) {
            (0, _) if let Some(&earlier) = random.choice(&self.numbers) => earlier,
            (1 | 2, _) if let Some(&length) = random.choice(&self.lengths) => random.usize(..=length) as i64,
            (_, Some(most)) => random.i64(0..=most),
            _ => self.generator.int(None, None)?,
        };
        self.numbers.push(number);
        Some(number)
    }
}

impl Source for Chance<'_, '_> {
    fn pick(&mut self, count: usize) -> usize {
        self.generator.random.usize(..count)
    }

    fn scalar(&mut self, ty: &Type) -> Option<Value> {
        match (ty, self.style) {
            (Type::Int, Some(style)) => self.number(style).map(Value::Int),
            _ => self.generator.value(ty),
        }
    }

    fn length(&mut self, depth: usize) -> usize {
        self.style();
        let random = &mut self.generator.random;
        let length = match random.u8(..16) {
            0..6 if let Some(&earlier) = random.choice(&self.lengths) => earlier,
            14 if depth == 0 => usize::try_from(self.generator.near_constant()).unwrap_or(0).min(MOST_LENGTH),
            15 if depth == 0 => self.generator.int(Some(0), Some(40)).unwrap_or(0) as usize,
            _ => random.usize(..if depth == 0 { 7 } else { 4 }),
        };
        self.lengths.push(length);
        length
    }

    fn arrange(&mut self, items: &mut [Value]) {
        if self.style().is_sorted {
            items.sort();
        } else if self.generator.random.u8(..8) == 0 && items.iter().all(|item| matches!(item, Value::Int(_))) {
            items.iter_mut().zip(0..).for_each(|(item, index)| *item = Value::Int(index));
            self.generator.random.shuffle(items);
        }
    }

    fn attempts(&self) -> usize {
        30
    }
}

/// Counts through all combinations of decisions, the last one fastest, among the `breadth` simplest values of a type.
pub(crate) struct Odometer {
    breadth: usize,
    /// Each decision so far, with its number of alternatives.
    digits: Vec<(usize, usize)>,
    next: usize,
    /// Whether no value has been left out.
    pub is_complete: bool,
}

const SIMPLEST_NUMBERS: [i64; 6] = [0, 1, -1, 2, 3, -2];

impl Odometer {
    pub fn new(breadth: usize) -> Self {
        Odometer { breadth, digits: Vec::new(), next: 0, is_complete: true }
    }

    /// Moves to the next combination, unless that was the last.
    pub fn advance(&mut self) -> bool {
        self.digits.truncate(std::mem::take(&mut self.next));
        while let Some((digit, count)) = self.digits.pop() {
            if digit + 1 < count {
                self.digits.push((digit + 1, count));
                return true;
            }
        }
        false
    }
}

impl Source for Odometer {
    fn pick(&mut self, count: usize) -> usize {
        if self.next == self.digits.len() {
            self.digits.push((0, count));
        }
        self.next += 1;
        self.digits[self.next - 1].0
    }

    fn scalar(&mut self, ty: &Type) -> Option<Value> {
        match ty {
            Type::Bool => Some(Value::Bool(self.pick(2) == 1)),
            Type::Byte if self.breadth > usize::from(u8::MAX) => Some(Value::Byte(self.pick(256) as u8)),
            _ => {
                self.leave_out();
                let number = SIMPLEST_NUMBERS[self.pick(self.breadth.min(SIMPLEST_NUMBERS.len()))];
                match ty {
                    Type::Int => Some(Value::Int(number)),
                    Type::Byte => Some(Value::Byte(number as u8)),
                    _ => None,
                }
            }
        }
    }

    fn length(&mut self, _: usize) -> usize {
        self.pick(self.breadth.min(4))
    }

    fn attempts(&self) -> usize {
        1
    }

    fn leave_out(&mut self) {
        self.is_complete = false;
    }
}
