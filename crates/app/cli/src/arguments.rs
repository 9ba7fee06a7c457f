use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};
use verif_driver::{LANGUAGES, Options, SIZES, Testing};
use verif_export::Format;
use verif_ir::LoadOptions;
use verif_source::Encoding;

const EXIT_CODES: &str = "Exit codes: 0 correct, 1 incorrect, 2 invalid, 3 unknown, 4 a fault of verif itself.";

/// For each thing that could go wrong in a program, a proof or an input that makes it go wrong.
#[derive(Parser)]
#[command(name = "verif", version, disable_help_flag = true, after_help = EXIT_CODES)]
#[command(override_usage = "verif [COMMAND] [OPTIONS] PATH...\n       verif [-v] [-h] [-c] FILE")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Files or folders to verify
    pub paths: Vec<PathBuf>,
    /// Verify tersely: `correct`, `unknown`, or `incorrect` and the values that reach the error
    #[arg(short = 'v')]
    pub verdict: bool,
    /// Print the Horn clauses in SMT-LIB; with no file, print help
    #[arg(short = 'h', global = true)]
    pub horn: bool,
    /// Draw the control-flow graph as NAME.png beside the file
    #[arg(short = 'c')]
    pub graph: bool,
    /// Where -c and `export` write
    #[arg(short = 'o', long, value_name = "FILE", global = true)]
    pub output: Option<PathBuf>,
    /// Print help
    #[arg(long, action = ArgAction::Help, global = true)]
    help: Option<bool>,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Decide every obligation, by testing, proof and inference (the default)
    Verify(Paths),
    /// Check syntax and types only
    Check(Paths),
    /// List the obligations without deciding them
    Pog(Paths),
    /// Decide the obligations by testing alone, without a solver
    Qc {
        #[command(flatten)]
        paths: Paths,
        /// Use only this strategy; repeatable
        #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(verif_driver::strategies()))]
        strategy: Vec<String>,
    },
    /// Run a program with every check on; exit 1 when one fails
    Run(Run),
    /// Open a console, with `pog`, `qc`, `qr` and `print`
    Repl(Paths),
    /// Show the inferred invariants and contracts as a diff, or write them into the files
    Infer {
        #[command(flatten)]
        paths: Paths,
        /// Verify the new text without inference, then replace the file
        #[arg(long)]
        write: bool,
    },
    /// Write a program for another tool, or draw it
    Export {
        #[arg(long, value_name = "FORMAT", value_parser = export_format())]
        to: Format,
        /// Add the inferred invariants first
        #[arg(long)]
        infer: bool,
        #[command(flatten)]
        paths: Paths,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Paths {
    /// Files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Run {
    /// The program; not needed with --language and -e
    #[arg(required_unless_present_all = ["language", "expression"], value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Evaluate this, and print its value
    #[arg(short = 'e', long, value_name = "EXPR", allow_hyphen_values = true)]
    pub expression: Option<String>,
    /// Read the expression within this module or class
    #[arg(long, value_name = "NAME", requires = "expression")]
    pub default: Option<String>,
    /// Give an input or a state variable its value; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = binding)]
    pub set: Vec<(String, String)>,
    /// The values of the nondeterministic choices, in order: `1,0,7*20` (7 twenty times)
    #[arg(long, value_name = "VALUES", allow_hyphen_values = true)]
    pub choices: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Human,
    Json,
}

#[derive(Args)]
pub struct Flags {
    /// The report's form
    #[arg(long, global = true, value_enum, default_value = "human")]
    pub format: ReportFormat,
    /// Wall time for each program
    #[arg(long, global = true, value_name = "SECONDS", default_value = "60", value_parser = positive)]
    timeout: f64,
    /// Scale the work allowed to each obligation, which is counted and not timed
    #[arg(long, global = true, value_name = "FACTOR", default_value = "1", value_parser = positive)]
    budget: f64,
    /// How many programs to work on at once [default: the cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// The seed of random testing
    #[arg(long, global = true, value_name = "N", default_value = "0")]
    seed: u64,
    /// Use only this engine; repeatable
    #[arg(long, global = true, value_name = "NAME", value_parser = PossibleValuesParser::new(verif_driver::engines()))]
    engine: Vec<String>,
    /// Size a strategy: `finite`, `fixed`, `search`, `random` or `command`; repeatable
    #[arg(long, global = true, value_name = "STRATEGY=N", value_parser = size)]
    size: Vec<(String, usize)>,
    /// Try these values first: lines of `input = value` or `definition.input = value`
    #[arg(long, global = true, value_name = "FILE")]
    values: Option<PathBuf>,
    /// Ask this program for values too, over JSON lines; repeatable
    #[arg(long, global = true, value_name = "PROGRAM", value_parser = command)]
    strategy_command: Vec<Words>,
    /// Decide only these obligations, numbered as by `pog`: `3,7-9`
    #[arg(long, global = true, value_name = "N,M-K", value_delimiter = ',', value_parser = numbers)]
    only: Vec<RangeInclusive<usize>>,
    /// Prove from the written invariants and contracts alone
    #[arg(long, global = true)]
    no_infer: bool,
    /// Do not ask that recursion and loops end
    #[arg(long, global = true)]
    no_termination: bool,
    /// Take this as one of the only definitions called from outside, and infer the others' preconditions; repeatable
    #[arg(long, global = true, value_name = "NAME")]
    entry: Vec<String>,
    /// Look for imports in this folder too; repeatable
    #[arg(long, global = true, value_name = "DIR", value_parser = folder)]
    lib: Vec<PathBuf>,
    /// An older dialect: `2016` for Whiley
    #[arg(long, global = true, value_name = "NAME")]
    release: Option<String>,
    /// Use no stored result (verif stores none)
    #[arg(long, global = true)]
    no_cache: bool,
    /// The language of the files, whatever their extension
    #[arg(long, global = true, value_name = "NAME", value_parser = PossibleValuesParser::new(LANGUAGES.iter().map(|l| l.name())))]
    language: Option<String>,
    /// The encoding of files that are not UTF-8 and have no byte-order mark
    #[arg(long, global = true, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The solver [default: VERIF_Z3, else z3 beside verif, else z3 on PATH]
    #[arg(long, global = true, value_name = "PATH")]
    z3: Option<PathBuf>,
}

/// A program and its arguments.
#[derive(Clone)]
pub struct Words(pub Vec<String>);

impl Flags {
    pub fn options(&self) -> Options {
        Options {
            timeout: Duration::try_from_secs_f64(self.timeout).unwrap_or(Duration::MAX),
            budget: self.budget,
            jobs: self.jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from),
            seed: self.seed,
            engines: self.engine.clone(),
            testing: Testing {
                sizes: self.size.clone(),
                values: self.values.clone(),
                commands: self.strategy_command.iter().map(|words| words.0.clone()).collect(),
            },
            infer: !self.no_infer,
            encoding: self.encoding,
            language: self.language.clone(),
            z3: self.z3.clone(),
            entries: self.entry.clone(),
            load: LoadOptions {
                libraries: self.lib.clone(),
                release: self.release.clone(),
                assumes_termination: self.no_termination,
                ..LoadOptions::default()
            },
            only: self.only.clone(),
        }
    }
}

/// Far more than anyone waits for, and small enough that no count of work overflows.
const MOST_NUMBER: f64 = 1e6;

fn positive(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|&n: &f64| n > 0.0 && n <= MOST_NUMBER)
        .ok_or(format!("expected a number above 0 and up to {MOST_NUMBER}"))
}

pub fn numbers(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last)| first..=last);
    range
        .filter(|range| *range.start() > 0 && !range.is_empty())
        .ok_or("expected a number from 1, or a range such as 7-9")
}

pub fn size(text: &str) -> Result<(String, usize), String> {
    let (name, size) = text.split_once('=').ok_or("expected STRATEGY=N, such as random=5000")?;
    let names = SIZES.map(|(name, _)| name);
    if !names.contains(&name) {
        return Err(format!("the strategies that have a size are {}", names.join(", ")));
    }
    let size = size.parse().ok().filter(|size| (1..=MOST_NUMBER as usize).contains(size));
    Ok((name.into(), size.ok_or(format!("expected a size from 1 to {MOST_NUMBER}"))?))
}

fn command(text: &str) -> Result<Words, &'static str> {
    let is_file = std::path::Path::new(text).is_file();
    let words = if is_file { Some(vec![text.into()]) } else { shlex::split(text) };
    words
        .filter(|words| !words.is_empty())
        .map(Words)
        .ok_or("expected a program, and any arguments quoted as for a shell")
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}

fn binding(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.trim().into(), value.trim().into())).ok_or("expected NAME=VALUE")
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a label such as latin1, windows-1251, shift_jis or utf-16le")
}

fn export_format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.map(Format::name))
        .try_map(|name| Format::ALL.into_iter().find(|format| format.name() == name).ok_or("unknown format"))
}
