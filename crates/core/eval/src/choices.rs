use verif_ir::Value;

/// The values that a run's `havoc`s take, and the places of the elements that it picks, in order.
/// Repeats are counted, so that a long run stays short to write.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices(Vec<(Value, u64)>);

impl Choices {
    pub fn push(&mut self, value: Value, times: u64) {
        match self.0.last_mut() {
            Some((last, count)) if *last == value => *count = count.saturating_add(times),
            _ if times > 0 => self.0.push((value, times)),
            _ => {}
        }
    }

    /// Each value with how often it is repeated.
    pub fn repeats(&self) -> &[(Value, u64)] {
        &self.0
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.0.iter().flat_map(|(value, count)| (0..*count).map(|_| value.clone()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Gives `run` each combination of places for a run's picks; a pick beyond those takes the first element.
/// That returns [`Run::widths`](crate::Run::widths), or `None` to stop. Returns whether every combination was run.
pub fn for_every_pick(mut run: impl FnMut(&[usize]) -> Option<Vec<usize>>) -> bool {
    let mut places = Vec::new();
    while let Some(widths) = run(&places) {
        places.resize(widths.len(), 0);
        let Some(last) = places.iter().zip(widths).rposition(|(place, width)| place + 1 < width) else { return true };
        places.truncate(last + 1);
        places[last] += 1;
    }
    false
}

impl FromIterator<(Value, u64)> for Choices {
    fn from_iter<I: IntoIterator<Item = (Value, u64)>>(repeats: I) -> Self {
        let mut choices = Choices::default();
        repeats.into_iter().for_each(|(value, times)| choices.push(value, times));
        choices
    }
}
