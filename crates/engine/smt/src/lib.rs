//! Queries over core terms, answered by Z3 in a child process. The only crate that knows Z3.
//!
//! A [`Solver`] answers queries over plain types, a [`theory::Query`] those over all others, and [`spacer`] runs Z3's
//! Horn engine. A solver that dies, hangs or talks nonsense gives [`Answer::Unknown`] for that query, and is started
//! again for the next.

mod process;
mod solver;
pub mod spacer;
pub mod theory;

use std::path::PathBuf;

pub use solver::{Answer, Solver};
use verif_ir::Expired;

/// Why no further query can be made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    Timeout,
    /// Z3 cannot be started; the message says what to do.
    NoSolver(String),
}

impl From<Expired> for Halt {
    fn from(_: Expired) -> Halt {
        Halt::Timeout
    }
}

/// The work allowed to a query, in Z3's resource units. A million take some tenths of a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Effort(pub u64);

impl Effort {
    pub fn times(self, factor: f64) -> Effort {
        Effort((self.0 as f64 * factor) as u64)
    }

    /// Z3 reads 0 as no limit, and takes nothing above 32 bits.
    fn rlimit(self) -> u64 {
        self.0.clamp(1, u32::MAX.into())
    }
}

/// The Z3 executable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Z3(PathBuf);

impl Z3 {
    /// The given path, else `VERIF_Z3`, else `z3` beside this executable, else `z3` on `PATH`.
    pub fn locate(given: Option<PathBuf>) -> Z3 {
        let name = format!("z3{}", std::env::consts::EXE_SUFFIX);
        let variable = || std::env::var_os("VERIF_Z3").filter(|path| !path.is_empty()).map(PathBuf::from);
        let beside = || Some(std::env::current_exe().ok()?.with_file_name(&name)).filter(|path| path.is_file());
        Z3(given.or_else(variable).or_else(beside).unwrap_or_else(|| name.clone().into()))
    }
}
