//! How much testing is done at a time.

use verif_quickcheck::Effort;

use crate::Job;
use crate::decide::Task;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Round {
    /// Before any proof, and cheaper than starting a solver.
    First,
    Second,
    Last,
}

impl Round {
    /// With no solver far more obligations stay open, and a quick answer is what is asked for.
    pub fn effort(self, task: &Task) -> Effort {
        let (portion, steps, all_steps, deep_steps) = match (self, task.job) {
            (Round::First, _) => ((0.0, 0.03), 3_000, 20_000, 100_000),
            (Round::Second, Job::Test) => ((0.03, 0.25), 6_000, 60_000, 300_000),
            (Round::Last, Job::Test) => ((0.25, 1.0), 20_000, 200_000, 2_000_000),
            (Round::Second, _) => ((0.03, 0.25), 6_000, 300_000, 3_000_000),
            (Round::Last, _) => ((0.25, 1.0), 20_000, 3_000_000, 40_000_000),
        };
        Effort { portion, steps, all_steps, deep_steps }.scaled(task.options.budget)
    }
}
