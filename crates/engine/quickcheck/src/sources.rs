//! The two ways to decide what is built: by chance, and by trying the simplest combinations first.

use verif_ir::{RBig, Type, Value};

use crate::Generator;

/// How long a sequence may be made to match a constant of the text.
const MOST_LENGTH: usize = 300;

/// The least and the greatest integer that is wanted.
pub(crate) type Bounds = (Option<i64>, Option<i64>);

pub(crate) trait Source {
    /// One of `count` alternatives, of which the first are the simplest.
    fn pick(&mut self, count: usize) -> usize;

    /// Whether to take a short cut that is wanted once in so many times.
    fn once_in(&mut self, times: u8) -> bool;

    fn integer(&mut self, bounds: Bounds) -> Option<i64>;

    /// A value of another type that has no parts to be built.
    fn scalar(&mut self, ty: &Type) -> Option<Value>;

    fn length(&mut self, depth: usize) -> usize;
}

/// Decides by chance. Within one set of arguments numbers recur, so that indices fit lengths and lengths agree.
pub(crate) struct Chance<'g, 'a> {
    pub generator: &'g mut Generator<'a>,
    /// Chosen at the first collection, before which numbers are just the generator's.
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

    /// May sort a sequence, or make its integers a permutation of its indices, as preconditions often ask.
    /// Returns whether it has put in other values.
    pub fn arrange(&mut self, items: &mut [Value]) -> bool {
        if self.style().is_sorted {
            items.sort();
        } else if self.once_in(8) && items.iter().all(|item| matches!(item, Value::Int(_))) {
            items.iter_mut().zip(0..).for_each(|(item, index)| *item = Value::Int(index));
            self.generator.random.shuffle(items);
            return true;
        }
        false
    }
}

impl Source for Chance<'_, '_> {
    fn pick(&mut self, count: usize) -> usize {
        self.generator.random.usize(..count)
    }

    fn once_in(&mut self, times: u8) -> bool {
        self.generator.random.u8(..times) == 0
    }

    fn integer(&mut self, (least, most): Bounds) -> Option<i64> {
        let Some(style) = self.style else { return self.generator.int(least, most) };
        let random = &mut self.generator.random;
        let recurring = match (random.u8(..8), style.most) {
            (0, _) if let Some(&earlier) = random.choice(&self.numbers) => Some(earlier),
            (1 | 2, _) if let Some(&length) = random.choice(&self.lengths) => Some(random.usize(..=length) as i64),
            (_, most) => most.map(|most| random.i64(0..=most)),
        };
        let is_within = |n: &i64| least.is_none_or(|least| least <= *n) && most.is_none_or(|most| *n <= most);
        let number = recurring.filter(is_within).or_else(|| self.generator.int(least, most))?;
        self.numbers.push(number);
        Some(number)
    }

    fn scalar(&mut self, ty: &Type) -> Option<Value> {
        match ty {
            Type::Real | Type::Char | Type::Quote
                if self.once_in(4)
                    && let Some(literal) = self.generator.literal(|value| value.ty() == *ty) =>
            {
                Some(literal)
            }
            Type::Real => {
                let divisor = self.generator.random.choice([1, 1, 1, 2, 2, 3, 4, 10])?;
                Some((RBig::from(self.integer((None, None))?) / RBig::from(divisor)).into())
            }
            Type::Char if self.once_in(4) => Some(Value::Char(self.generator.random.char(' '..='~'))),
            Type::Char => Some(Value::Char(self.generator.random.char('a'..='c'))),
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
}

/// Counts through the combinations of decisions by the sum of their places: first the simplest alternative
/// everywhere, then the second in one place, and so on. No input waits for the others to run out.
#[derive(Default)]
pub(crate) struct Odometer {
    /// Each decision so far, with its number of alternatives.
    digits: Vec<(usize, usize)>,
    next: usize,
    sum: usize,
    /// Whether some combination has a greater sum.
    has_more: bool,
}

const SIMPLEST_NUMBERS: [i64; 8] = [0, 1, -1, 2, 3, -2, 10, 100];
const SIMPLEST_REALS: [(i64, u8); 7] = [(0, 1), (1, 1), (1, 2), (-1, 1), (2, 1), (-1, 2), (5, 4)];
const SIMPLEST_CHARACTERS: [char; 5] = ['a', 'b', 'A', '0', ' '];

impl Odometer {
    /// Moves to the next combination, unless that was the last.
    pub fn advance(&mut self) -> bool {
        self.digits.truncate(std::mem::take(&mut self.next));
        let mut sum: usize = self.digits.iter().map(|(digit, _)| digit).sum();
        while let Some((digit, count)) = self.digits.pop() {
            if digit + 1 < count && sum < self.sum {
                self.digits.push((digit + 1, count));
                return true;
            }
            self.has_more |= digit + 1 < count;
            sum -= digit;
        }
        self.sum += 1;
        std::mem::take(&mut self.has_more)
    }

    /// Whether the combination that was just built did not also come up under a smaller sum.
    pub fn is_new(&self) -> bool {
        self.digits[..self.next].iter().map(|(digit, _)| digit).sum::<usize>() == self.sum
    }

    fn among<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.pick(items.len())).copied()
    }
}

impl Source for Odometer {
    fn pick(&mut self, count: usize) -> usize {
        if self.next == self.digits.len() {
            self.digits.push((0, count));
        }
        self.next += 1;
        // A repair may have changed what is decided here.
        self.digits[self.next - 1].0.min(count.saturating_sub(1))
    }

    fn once_in(&mut self, _: u8) -> bool {
        false
    }

    fn integer(&mut self, (least, most): Bounds) -> Option<i64> {
        let range = least.unwrap_or(i64::MIN)..=most.unwrap_or(i64::MAX);
        let nearest = 0.max(*range.start()).min(*range.end());
        let near = SIMPLEST_NUMBERS.iter().map(|offset| nearest.saturating_add(*offset));
        let mut numbers = Vec::from_iter(near.filter(|n| range.contains(n) && (*n == nearest || Some(*n) != most)));
        if let Some(most) = most.filter(|most| *most > nearest) {
            numbers.insert(numbers.len().min(2), most);
        }
        self.among(&numbers)
    }

    fn scalar(&mut self, ty: &Type) -> Option<Value> {
        match ty {
            Type::Bool => self.among(&[false, true]).map(Value::Bool),
            Type::Byte => self.among(&SIMPLEST_NUMBERS).map(|n| Value::Byte(n as u8)),
            Type::Real => self.among(&SIMPLEST_REALS).map(|(a, b)| (RBig::from(a) / RBig::from(b)).into()),
            Type::Char => self.among(&SIMPLEST_CHARACTERS).map(Value::Char),
            Type::Quote => self.among(&["A", "B"]).map(|name| Value::Quote(name.into())),
            _ => None,
        }
    }

    fn length(&mut self, _: usize) -> usize {
        self.pick(4)
    }
}
