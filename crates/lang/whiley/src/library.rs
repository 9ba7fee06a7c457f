//! The modules that are built in, for programs that have none of their own by these names.

use crate::Release;

macro_rules! modules {
    ($($file:literal),*) => { [$(($file, include_str!(concat!("../library/", $file)))),*] };
}

/// The text of the module in `file`, and its dialect.
pub fn module(file: &str) -> Option<(&'static str, Release)> {
    let modules = modules![
        "std/array.whiley",
        "std/ascii.whiley",
        "std/collections/vector.whiley",
        "std/integer.whiley",
        "std/io.whiley",
        "std/math.whiley",
        "whiley/lang/ASCII.whiley",
        "whiley/lang/Int.whiley",
        "whiley/lang/Math.whiley",
        "whiley/lang/System.whiley"
    ];
    let (_, text) = modules.into_iter().find(|&(name, _)| name == file)?;
    Some((text, if file.starts_with("whiley/") { Release::Of2016 } else { Release::Current }))
}
