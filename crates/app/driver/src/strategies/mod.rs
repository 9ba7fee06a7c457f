//! The strategies that the options ask for.

mod command;
mod file;
mod json;

use std::path::PathBuf;

use verif_ir::Program;
use verif_quickcheck::Strategy;
use verif_quickcheck::strategy::{Direct, Finite, Fixed, Random, Search, Trivial};
use verif_source::Diagnostic;

use crate::decide::Task;

/// The sizes that strategies have unless they are given others.
pub const SIZES: [(&str, usize); 5] =
    [("finite", 10_000), ("fixed", 100), ("search", 12), ("random", 1_000), (command::NAME, 1_000)];

/// What the strategies are given.
#[derive(Clone, Debug, Default)]
pub struct Testing {
    /// Each strategy's name, with its size. Of two for one strategy, the later counts.
    pub sizes: Vec<(String, usize)>,
    /// A file of values to try first.
    pub values: Option<PathBuf>,
    /// Programs to ask for values, each with its arguments.
    pub commands: Vec<Vec<String>>,
}

impl Testing {
    fn size(&self, strategy: &str) -> usize {
        let sizes = SIZES.into_iter().chain(self.sizes.iter().map(|(name, size)| (name.as_str(), *size)));
        sizes.rev().find(|(name, _)| *name == strategy).map_or(0, |(_, size)| size)
    }

    /// In the order in which they are tried.
    fn built_in(&self) -> [Box<dyn Strategy>; 6] {
        [
            Box::new(Trivial),
            Box::new(Direct),
            Box::new(Finite { size: self.size("finite") }),
            Box::new(Fixed { size: self.size("fixed") }),
            Box::new(Search { size: self.size("search") }),
            Box::new(Random { size: self.size("random") }),
        ]
    }
}

/// The names of the built-in strategies, none of which needs a solver.
pub fn strategies() -> Vec<&'static str> {
    Testing::default().built_in().iter().map(|strategy| strategy.name()).collect()
}

/// The user's own values come first.
pub(crate) fn chosen<'a>(task: &'a Task<'a>, program: &Program) -> Result<Vec<Box<dyn Strategy + 'a>>, Diagnostic> {
    let (testing, mut all) = (&task.options.testing, Vec::<Box<dyn Strategy>>::new());
    if let Some(path) = &testing.values {
        all.push(Box::new(file::Listed::read(path, task, program, testing.size("fixed"))?));
    }
    for words in &testing.commands {
        all.push(Box::new(command::Command::start(words, task, testing.size(command::NAME))?));
    }
    all.extend(
        testing
            .built_in()
            .into_iter()
            .filter(|strategy| task.options.uses(strategy.name()))
            .map(|s| s as Box<dyn Strategy>),
    );
    Ok(all)
}
