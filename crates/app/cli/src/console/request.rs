//! The console's commands, from their text.

use std::time::Duration;

use verif_driver::{Job, Options};

use super::selection::{Selection, status_named};
use crate::arguments;

/// Each command's name, its arguments, and what it does.
pub const COMMANDS: [(&str, &str, &str); 13] = [
    ("pog", "[N | N - M | PATTERN | STATUS]…", "list the obligations"),
    ("qc", "[OPTION]… [N | N - M | PATTERN]…", "decide those, or else the default module's, with no solver"),
    ("verify", "[OPTION]… [N | N - M | PATTERN]…", "the same with the solver too"),
    ("qr", "N", "run an obligation's counterexample"),
    ("print", "EXPR", "evaluate an expression or call an operation; also `p`"),
    ("default", "[NAME]", "show or set the default module or class"),
    ("modules", "", "list the modules or classes; also `classes`"),
    ("env", "", "list what the default module or class defines"),
    ("state", "", "show the state variables"),
    ("init", "", "put the state back as it was at the start"),
    ("reload", "", "read the files again"),
    ("help", "", "show this"),
    ("quit", "", "leave; also `q`"),
];

const OPTIONS: &str = "
A PATTERN is a regular expression for the whole of a definition's name, with or without its module: `qc .*` takes all.
The options of `qc` and `verify`:
  -s STRATEGY       use only this strategy; repeatable
  -i STATUS         show only results with this status; repeatable
  -q, -n, -v        show only what is refuted; one line for each; each obligation's text too
  -t MS             allow this much time for each obligation, in all
  -STRATEGY:size N  size `finite`, `fixed`, `search` or `random`
  -random:seed N    seed the random choices
  -fixed:file FILE  try the values in this file first
";

pub fn help() -> String {
    let lines = COMMANDS.map(|(name, arguments, job)| format!("  {:42}{job}\n", format!("{name} {arguments}")));
    lines.concat() + OPTIONS
}

pub enum Request {
    Nothing,
    Pog(Selection),
    Check(Check),
    Replay(usize),
    Print(String),
    Default(Option<String>),
    Modules,
    Env,
    State,
    Init,
    Reload,
    Help,
    Quit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Quiet,
    Brief,
    Usual,
    Verbose,
}

pub struct Check {
    pub job: Job,
    pub selection: Selection,
    pub detail: Detail,
    /// The statuses to show; all if there is none.
    pub shown: Vec<&'static str>,
    strategies: Vec<String>,
    sizes: Vec<(String, usize)>,
    seed: Option<u64>,
    values: Option<String>,
    time_for_each: Option<Duration>,
}

impl Request {
    pub fn parse(line: &str) -> Result<Request, String> {
        let (name, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        Ok(match (name, rest.trim()) {
            ("", _) => Request::Nothing,
            _ if name.starts_with("--") => Request::Nothing,
            ("pog", rest) => Request::Pog(Selection::parse(rest.split_whitespace(), true)?),
            ("qc" | "quickcheck", "-?" | "-help") | ("help" | "?", _) => Request::Help,
            ("qc" | "quickcheck", rest) => Request::Check(Check::parse(Job::Test, rest)?),
            ("verify", rest) => Request::Check(Check::parse(Job::Verify, rest)?),
            ("qr" | "qcrun", rest) if let Ok(number) = rest.trim_start_matches('#').parse() => Request::Replay(number),
            ("print" | "p", expression) if !expression.is_empty() => Request::Print(expression.into()),
            ("default", name) => Request::Default((!name.is_empty()).then(|| name.into())),
            ("modules" | "classes", "") => Request::Modules,
            ("env", "") => Request::Env,
            ("state", "") => Request::State,
            ("init", "") => Request::Init,
            ("reload", "") => Request::Reload,
            ("quit" | "q" | "exit", "") => Request::Quit,
            _ => {
                return Err(match COMMANDS.iter().find(|(known, ..)| *known == name) {
                    Some((_, arguments, _)) => format!("expected `{}`", format!("{name} {arguments}").trim_end()),
                    None => format!("there is no command `{name}`; `help` lists them"),
                });
            }
        })
    }
}

impl Check {
    fn parse(job: Job, text: &str) -> Result<Check, String> {
        let (selection, shown, strategies, sizes, seed, values, time_for_each) = Default::default();
        let mut check =
            Check { job, selection, detail: Detail::Usual, shown, strategies, sizes, seed, values, time_for_each };
        let (mut words, mut others) = (text.split_whitespace(), Vec::new());
        while let Some(word) = words.next() {
            match word.strip_prefix('-').filter(|option| option.starts_with(char::is_alphabetic)) {
                None => others.push(word),
                Some("q") => check.detail = Detail::Quiet,
                Some("n") => check.detail = Detail::Brief,
                Some("v") => check.detail = Detail::Verbose,
                Some(option) => check.set(option, words.next()).map_err(|problem| format!("{word}: {problem}"))?,
            }
        }
        Ok(Check { selection: Selection::parse(others.into_iter(), false)?, ..check })
    }

    fn set(&mut self, option: &str, value: Option<&str>) -> Result<(), String> {
        let value = value.ok_or("expected a value after it");
        let number = || value?.parse::<u64>().map_err(|_| "expected a number");
        match option {
            "s" if verif_driver::strategies().contains(&value?) => self.strategies.push(value?.into()),
            "s" => return Err(format!("the strategies are {}", verif_driver::strategies().join(", "))),
            "i" => self.shown.push(status_named(value?).ok_or("expected proved, refuted, unproved or unknown")?),
            "t" => self.time_for_each = Some(Duration::from_millis(number()?)).filter(|time| !time.is_zero()),
            "random:seed" => self.seed = Some(number()?),
            "fixed:file" => self.values = Some(value?.into()),
            _ if let Some(name) = option.strip_suffix(":size") => {
                self.sizes.push(arguments::size(&format!("{name}={}", value?))?);
            }
            _ => return Err("there is no such option; `help` lists them".into()),
        }
        Ok(())
    }

    /// The console's own options, with those of this command for so many obligations.
    pub fn options(&self, base: &Options, count: usize) -> Options {
        let mut options = base.clone();
        if !self.strategies.is_empty() {
            options.engines.clone_from(&self.strategies);
        }
        options.testing.sizes.extend(self.sizes.iter().cloned());
        options.testing.values = self.values.as_ref().map(Into::into).or(options.testing.values);
        options.seed = self.seed.unwrap_or(base.seed);
        let time = self.time_for_each.map(|time| time.saturating_mul(count.try_into().unwrap_or(u32::MAX)));
        Options { timeout: time.unwrap_or(base.timeout), ..options }
    }
}
