use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use verif_ir::LoadOptions;
use verif_source::Encoding;

use crate::{Testing, strategies};

/// The engine that runs a program on generated inputs.
pub(crate) const TESTING: &str = "random";
/// Proofs by making every run.
pub(crate) const EXHAUSTIVE: &str = "finite";
/// Proofs that need no solver.
pub(crate) const SIMPLIFIER: &str = "trivial";
/// Proofs from what an obligation is for, and not from its formula.
pub(crate) const DIRECT: &str = "direct";
/// Modular proofs by the solver.
pub(crate) const PROVER: &str = "smt";
/// The search for failures that make few passes of each loop.
pub(crate) const UNROLLING: &str = "bmc";
/// Proofs from inferred invariants and contracts.
pub(crate) const INFERENCE: &str = "houdini";

/// The names that [`Options::engines`] takes.
pub fn engines() -> Vec<&'static str> {
    let all = strategies().into_iter().chain([PROVER]).chain(verif_reach::ENGINES).chain([INFERENCE, UNROLLING]);
    Vec::from_iter(verif_ir::Set::from_iter(all))
}

/// How far to go with a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// Syntax and types.
    Check,
    /// List the obligations.
    List,
    /// Decide them without a solver.
    Test,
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
    pub testing: Testing,
    /// If false, proofs rest only on what is written.
    pub infer: bool,
    /// The only definitions that are called from outside; all if there is none.
    pub entries: Vec<String>,
    /// The numbers of the obligations to decide, counted from 1 in each program; all if there is none.
    pub only: Vec<RangeInclusive<usize>>,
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
            testing: Testing::default(),
            infer: true,
            entries: Vec::new(),
            only: Vec::new(),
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
