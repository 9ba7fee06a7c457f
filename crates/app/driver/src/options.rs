use std::path::PathBuf;
use std::time::Duration;

use verif_ir::LoadOptions;
use verif_source::Encoding;

/// The engine that runs a program on generated inputs.
pub(crate) const TESTING: &str = "random";

/// The names that [`Options::engines`] takes.
pub fn engines() -> Vec<&'static str> {
    [TESTING].into_iter().chain(verif_reach::ENGINES).collect()
}

/// How far to go with a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// Syntax and types.
    Check,
    /// List the obligations.
    List,
    /// Decide them.
    Verify,
    /// Decide them, but stop at the first that is refuted.
    Verdict,
    /// Decide them by proofs that have invariants to show.
    Infer,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Wall time for each program.
    pub timeout: Duration,
    /// The factor on the work allowed to each obligation.
    pub budget: f64,
    /// How many programs are worked on at once.
    pub jobs: usize,
    pub seed: u64,
    /// The engines to use; all if there is none.
    pub engines: Vec<String>,
    /// If false, proofs rest only on what is written.
    pub infer: bool,
    /// For files that have no byte-order mark; UTF-8 if absent.
    pub encoding: Option<&'static Encoding>,
    /// The language of every file, whatever its extension.
    pub language: Option<String>,
    pub z3: Option<PathBuf>,
    pub load: LoadOptions,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            timeout: Duration::from_secs(60),
            budget: 1.0,
            jobs: 1,
            seed: 0,
            engines: Vec::new(),
            infer: true,
            encoding: None,
            language: None,
            z3: None,
            load: LoadOptions::default(),
        }
    }
}

impl Options {
    pub(crate) fn uses(&self, engine: &str) -> bool {
        self.engines.is_empty() || self.engines.iter().any(|name| name == engine)
    }
}
