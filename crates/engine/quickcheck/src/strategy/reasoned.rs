//! The strategies that conclude without a run.

use super::{Reasoner, Strategy};

/// Looks for obligations that follow from the conditions before them, as `s <> [] => s <> []` does.
pub struct Trivial;

impl Strategy for Trivial {
    fn name(&self) -> &'static str {
        "trivial"
    }

    fn conclude(&self, reasoner: &mut dyn Reasoner) {
        reasoner.prove_by_form();
    }
}

/// Looks at what an obligation is for, and not at its formula.
pub struct Direct;

impl Strategy for Direct {
    fn name(&self) -> &'static str {
        "direct"
    }

    fn conclude(&self, reasoner: &mut dyn Reasoner) {
        reasoner.prove_by_purpose();
    }
}
