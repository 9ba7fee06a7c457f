//! The core language as text, followed by the obligations that its checks refer to.

use verif_ir::horn::Clause;
use verif_ir::{ObligationId, Subject};

use crate::label::{Labels, fit};

/// The most operators and operands that are written.
const MOST_NODES: usize = 20_000_000;

pub(crate) fn write(labels: Labels) -> Result<String, String> {
    let mut text = match &labels.module.subject {
        Subject::Program(program) => program.to_string(),
        Subject::Horn(system) if fit(system.clauses.iter().flat_map(Clause::terms), MOST_NODES) => system.to_string(),
        Subject::Horn(_) => {
            return Err("these clauses are too large to write without `let`; use `export --to horn`".into());
        }
        Subject::Unmodelled(what) => return Err(crate::unmodelled(what)),
    };
    if !labels.module.obligations.is_empty() {
        text.push_str("\nobligations\n");
        text.extend(
            (0..labels.module.obligations.len()).map(|id| format!("  {}\n", labels.obligation(ObligationId(id)))),
        );
    }
    Ok(text)
}
