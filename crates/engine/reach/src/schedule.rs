//! The portfolio: which engine runs when, and with how much work. The order is by measured yield.

use verif_smt::spacer::Setting;

use crate::bmc::Bmc;
use crate::engine::Engine;
use crate::guess::{Guess, Shape};
use crate::run::Run;
use crate::spacer::{Help, Spacer};

/// The names that choose engines.
pub const ENGINES: [&str; 4] = ["run", "houdini", "spacer", "bmc"];

/// A part of the schedule. A caller may try something of its own between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Some milliseconds, which decide most systems.
    First,
    /// Some tenths of a second.
    Quick,
    Thorough,
}

impl Stage {
    pub const ALL: [Stage; 3] = [Stage::First, Stage::Quick, Stage::Thorough];
}

const fn spacer(setting: Setting, help: Help, effort: u64) -> Spacer {
    Spacer { setting, help, effort }
}

const FIRST: &[&dyn Engine] = &[
    &Run { walks: 12, length: 24 },
    &Guess { shape: Shape::Boxes, effort: 300_000 },
    &Guess { shape: Shape::Convex, effort: 300_000 },
];

const QUICK: &[&dyn Engine] = &[
    &Bmc { depth: 8, effort: 40_000 },
    &Run { walks: 60, length: 40 },
    &Run { walks: 6, length: 400 },
    &Guess { shape: Shape::Polynomial, effort: 400_000 },
    &spacer(Setting::Global, Help::Facts, 150_000),
    &Guess { shape: Shape::Phases, effort: 600_000 },
];

const THOROUGH: &[&dyn Engine] = &[
    &spacer(Setting::Default, Help::None, 600_000),
    &Bmc { depth: 64, effort: 400_000 },
    &Guess { shape: Shape::Cases, effort: 1_000_000 },
    &Run { walks: 8, length: 4_000 },
    &spacer(Setting::Quantified, Help::Facts, 600_000),
    &spacer(Setting::Global, Help::Facts, 2_500_000),
    &spacer(Setting::Default, Help::Facts, 4_000_000),
    &Run { walks: 4, length: 100_000 },
    &Guess { shape: Shape::Cases, effort: 8_000_000 },
    &Bmc { depth: 1_000, effort: 8_000_000 },
    &spacer(Setting::Quantified, Help::Facts, 10_000_000),
    &spacer(Setting::Global, Help::None, 25_000_000),
    &spacer(Setting::Default, Help::None, 25_000_000),
];

pub(crate) fn engines(stage: Stage) -> &'static [&'static dyn Engine] {
    match stage {
        Stage::First => FIRST,
        Stage::Quick => QUICK,
        Stage::Thorough => THOROUGH,
    }
}
