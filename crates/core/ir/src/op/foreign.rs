//! Functions that a front end computes itself.

use std::fmt::{Debug, Formatter};
use std::hash::{Hash, Hasher};

use crate::{Type, Value};

/// Why a program is run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// To decide obligations: nothing is printed, no file is touched, and no number is approximated.
    #[default]
    Checking,
    /// For a user who wants its result and its effects.
    Live,
}

/// The value of a [`Foreign`] function on these operands. `None` cuts the run off.
pub type Implementation = Box<dyn Fn(&[Value], Mode) -> Option<Value> + Send + Sync>;

/// A function that is written in Rust. It is never folded, and is uninterpreted for the solver.
/// Two are the same if their names and result types are.
pub struct Foreign {
    pub name: String,
    pub result: Type,
    pub apply: Implementation,
}

impl PartialEq for Foreign {
    fn eq(&self, other: &Foreign) -> bool {
        self.name == other.name && self.result == other.result
    }
}

impl Eq for Foreign {}

impl Hash for Foreign {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.result).hash(state);
    }
}

impl Debug for Foreign {
    fn fmt(&self, f: &mut Formatter) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}
