//! The command line: arguments in, reports out. It holds no verification logic.

mod arguments;
mod commands;
mod console;
mod output;
mod progress;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        // A panic is caught, and reported as a fault with the file's name.
        std::panic::set_hook(Box::new(|_| {}));
    }
    let start = std::time::Instant::now();
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("VERIF_LOG", "off"))
        .format(move |out, record| writeln!(out, "[{:8.1} ms] {}", start.elapsed().as_secs_f64() * 1e3, record.args()))
        .init();
    let arguments = arguments::Arguments::parse();
    let exit = std::panic::catch_unwind(|| commands::dispatch(&arguments));
    ExitCode::from(exit.unwrap_or_else(|_| output::fault("its own input", "a panic")) as u8)
}
