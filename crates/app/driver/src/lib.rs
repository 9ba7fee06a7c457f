//! Loads programs, schedules the engines, and reports: the library behind the command line.
//!
//! [`find_programs`] turns paths into programs, and [`process`] gives a [`Report`] for each. [`run`] evaluates one,
//! and [`annotate`] adds what was inferred to its text. Only this crate sees both languages and engines.

mod annotate;
mod decide;
mod ledger;
mod load;
mod options;
mod report;
mod run;
mod session;
mod strategies;

pub use annotate::{Annotated, annotate};
pub use load::{LANGUAGES, Program, find_programs, load};
pub use options::{Job, Options, engines};
pub use report::{Bindings, Blame, Counterexample, Inferred, Reason, Report, Status, Step, Verdict, Verified};
pub use run::{Ending, RunRequest, run};
pub use session::{Progress, on_large_stack, process};
pub use strategies::{SIZES, Testing, strategies};
