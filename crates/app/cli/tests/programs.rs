//! One test for each file below `tests/programs`, and one for each example.
//!
//! A comment such as `//~ refuted: index` gives the status and the kind of an obligation on its line, and
//! `//~ error: text` or `//~ warning: text` a part of a diagnostic. Whatever has no mark must be proved.
//! `//~ flags: …` adds arguments. Every counterexample is replayed, and every proof is put to the test.

use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;

fn verif(arguments: &[&str]) -> (Option<i32>, Value) {
    let output = Command::new(env!("CARGO_BIN_EXE_verif")).args(arguments).output().unwrap();
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap_or_default())
}

fn items<'a>(report: &'a Value, key: &str) -> &'a [Value] {
    report[key].as_array().map_or(&[], Vec::as_slice)
}

fn text<'a>(item: &'a Value, key: &str) -> &'a str {
    item[key].as_str().unwrap_or_default()
}

/// Each mark's line, and its text.
fn marks(source: &str) -> Vec<(u64, &str)> {
    let of_line = |(line, number)| {
        ["//~", ";~", "--~"]
            .into_iter()
            .flat_map(move |start| str::split(line, start).skip(1))
            .map(move |mark: &str| (number, mark.trim()))
    };
    source.lines().zip(1..).flat_map(of_line).collect()
}

fn check_evidence(path: &str, flags: &[&str], report: &Value) -> Result<(), Failed> {
    for obligation in items(report, "obligations").iter().filter(|obligation| obligation["status"] == "refuted") {
        let replay: Vec<&str> =
            items(&obligation["counterexample"], "replay").iter().filter_map(Value::as_str).collect();
        let is_shown = if replay.is_empty() {
            text(obligation, "kind").ends_with("satisfiability")
                || !items(&obligation["counterexample"], "trace").is_empty()
        } else {
            verif(&replay).0 == Some(1)
        };
        if !is_shown {
            return Err(format!("no failure is shown for {obligation}").into());
        }
    }
    let (_, tested) = verif(&[&["qc", "--format", "json", path], flags].concat());
    for (proved, tested) in items(report, "obligations").iter().zip(items(&tested, "obligations")) {
        if proved["status"] == "proved" && tested["status"] == "refuted" {
            return Err(format!("proved, but a test breaks it: {tested}").into());
        }
    }
    Ok(())
}

fn check_program(path: &str) -> Result<(), Failed> {
    let source = std::fs::read_to_string(path)?;
    let (flags, mut expected): (Vec<_>, Vec<_>) =
        marks(&source).into_iter().partition(|(_, mark)| mark.starts_with("flags:"));
    let flags: Vec<&str> = flags.iter().flat_map(|(_, mark)| mark.split_whitespace().skip(1)).collect();
    let (code, report) = verif(&[&["--format", "json", path], &flags[..]].concat());
    let said = |item: &Value, name: &str, detail: &str| {
        (item["line"].as_u64().unwrap_or(0), format!("{}: {}", text(item, name), text(item, detail)))
    };
    let open = items(&report, "obligations").iter().filter(|obligation| obligation["status"] != "proved");
    let mut found: Vec<(u64, String)> = open.map(|obligation| said(obligation, "status", "kind")).collect();
    found.extend(items(&report, "diagnostics").iter().map(|diagnostic| said(diagnostic, "severity", "message")));
    expected.retain(|(line, mark)| {
        let (name, detail) = mark.split_once(':').unwrap_or((mark, ""));
        let place =
            found.iter().position(|(at, said)| at == line && said.starts_with(name) && said.contains(detail.trim()));
        place.map(|place| found.remove(place)).is_none()
    });
    if !expected.is_empty() || !found.is_empty() || !matches!(code, Some(0..=3)) || report.is_null() {
        return Err(
            format!("exit code {code:?}\nmarked but not found: {expected:?}\nfound but not marked: {found:?}").into()
        );
    }
    check_evidence(path, &flags, &report)
}

/// An example has no marks. It must get a verdict, or say which release it needs.
fn check_example(path: &str) -> Result<(), Failed> {
    let source = std::fs::read_to_string(path)?;
    let release = source
        .split_once("--release ")
        .map(|(_, rest)| rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default());
    let flags: Vec<&str> = release.into_iter().flat_map(|name| ["--release", name]).collect();
    match verif(&[&["--format", "json", path], &flags[..]].concat()) {
        (Some(0 | 1), report) => check_evidence(path, &flags, &report),
        (code, report) => Err(format!("exit code {code:?}: {report}").into()),
    }
}

fn trials(folder: &str, check: fn(&str) -> Result<(), Failed>) -> impl Iterator<Item = Trial> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    let entries = walkdir::WalkDir::new(root.join(folder)).sort_by_file_name().into_iter();
    let is_source = |path: &PathBuf| {
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        verif_driver::LANGUAGES.iter().any(|language| language.extensions().contains(&extension))
    };
    entries.map(|entry| entry.unwrap().into_path()).filter(is_source).map(move |path| {
        Trial::test(path.strip_prefix(&root).unwrap().display().to_string(), move || check(path.to_str().unwrap()))
    })
}

fn main() {
    let trials = trials("tests/programs", check_program).chain(trials("examples", check_example));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
