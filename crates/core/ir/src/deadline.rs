use std::time::{Duration, Instant};

/// When all work on a program must stop. Everything short of it is limited by counting work, not time.
#[derive(Clone, Copy, Debug)]
pub struct Deadline(Option<Instant>);

/// The deadline has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expired;

impl Deadline {
    pub const NEVER: Deadline = Deadline(None);

    pub fn after(time: Duration) -> Self {
        Deadline(Instant::now().checked_add(time))
    }

    pub fn remaining(self) -> Duration {
        self.0.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()))
    }

    pub fn check(self) -> Result<(), Expired> {
        if self.remaining().is_zero() { Err(Expired) } else { Ok(()) }
    }
}
