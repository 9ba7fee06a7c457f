//! The ways of choosing inputs that need no chance.

use verif_eval::Machine;

use crate::Script;
use crate::build::arguments;
use crate::sources::Odometer;

/// Inputs to try.
pub struct Plan {
    pub scripts: Vec<Script>,
    /// Whether a caller can pass no others.
    pub is_complete: bool,
}

pub trait Strategy: Sync {
    fn name(&self) -> &'static str;

    /// At most `most` inputs for the machine's procedure.
    fn plan(&self, machine: &Machine, most: usize) -> Plan;
}

/// In the order in which they are tried. Random testing comes after them.
pub const STRATEGIES: [&dyn Strategy; 2] = [&Finite, &Fixed];

/// Every input, if there are few enough.
struct Finite;

impl Strategy for Finite {
    fn name(&self) -> &'static str {
        "finite"
    }

    fn plan(&self, machine: &Machine, most: usize) -> Plan {
        let (mut odometer, mut scripts) = (Odometer::new(usize::MAX), Vec::new());
        for _ in 0..most {
            scripts.extend(arguments(machine, &mut odometer));
            if !odometer.is_complete {
                break;
            }
            if !odometer.advance() {
                return Plan { scripts, is_complete: true };
            }
        }
        Plan { scripts: Vec::new(), is_complete: false }
    }
}

/// The combinations of the simplest values, from ever more of them.
struct Fixed;

impl Strategy for Fixed {
    fn name(&self) -> &'static str {
        "fixed"
    }

    fn plan(&self, machine: &Machine, most: usize) -> Plan {
        let mut seen = verif_ir::Set::default();
        for breadth in [1, 2, 3, 4, 6] {
            let mut odometer = Odometer::new(breadth);
            for _ in seen.len()..most {
                seen.extend(arguments(machine, &mut odometer).map(|script| (script.inputs, script.cells)));
                if !odometer.advance() {
                    break;
                }
            }
        }
        let scripts = seen.into_iter().map(|(inputs, cells)| Script { inputs, cells, ..Script::default() });
        Plan { scripts: scripts.collect(), is_complete: false }
    }
}
