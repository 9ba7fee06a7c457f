//! Reads lines, with history and completion.

use std::io::IsTerminal;
use std::path::PathBuf;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context};
use verif_ir::{Scope, Set};

use super::request::COMMANDS;

const MOST_HISTORY: usize = 1_000;

pub struct Editor {
    lines: rustyline::Editor<Words, DefaultHistory>,
    /// Where the history is kept from one start to the next.
    history: Option<PathBuf>,
}

/// Completes commands, and after those the program's names.
struct Words(Vec<Scope>);

impl rustyline::Helper for Words {}
impl rustyline::highlight::Highlighter for Words {}
impl rustyline::validate::Validator for Words {}

impl rustyline::hint::Hinter for Words {
    type Hint = String;
}

impl Completer for Words {
    type Candidate = String;

    fn complete(&self, line: &str, position: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let before = line[..position].trim_end_matches(|c: char| c.is_alphanumeric() || "_`'".contains(c));
        let (word, mut earlier) = (&line[before.len()..position], before.split_whitespace());
        let scopes = self.0.iter().map(|scope| scope.name.clone());
        let candidates: Set<String> = match (earlier.next(), earlier.next_back()) {
            (None, _) => COMMANDS.iter().map(|(name, ..)| name.to_string()).collect(),
            (Some("default"), _) => scopes.collect(),
            (_, Some("-s")) => verif_driver::strategies().into_iter().map(String::from).collect(),
            _ if word.contains('`') => self
                .0
                .iter()
                .flat_map(|scope| scope.names.iter().map(|name| format!("{}`{name}", scope.name)))
                .collect(),
            _ => self.0.iter().flat_map(|scope| scope.names.iter().cloned()).chain(scopes).collect(),
        };
        Ok((before.len(), candidates.into_iter().filter(|candidate| candidate.starts_with(word)).collect()))
    }
}

fn history_file() -> Option<PathBuf> {
    let variable = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let home = || Some(std::env::home_dir()?.join(".local/state"));
    let folder = variable("XDG_STATE_HOME").or_else(|| variable("LOCALAPPDATA")).or_else(home)?.join("verif");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

impl Editor {
    pub fn new() -> rustyline::Result<Editor> {
        let config = Config::builder().max_history_size(MOST_HISTORY)?.completion_type(CompletionType::List);
        let mut editor =
            Editor { lines: rustyline::Editor::with_config(config.auto_add_history(true).build())?, history: None };
        editor.history = editor.is_interactive().then(history_file).flatten();
        // The console is of use without its history, so a file that cannot be read or written is no error.
        _ = editor.history.as_ref().map(|path| editor.lines.load_history(path));
        Ok(editor)
    }

    pub fn is_interactive(&self) -> bool {
        std::io::stdin().is_terminal()
    }

    /// `None` at the end of the input. Ctrl-C gives an empty line.
    pub fn read(&mut self, scopes: &[Scope]) -> Option<String> {
        self.lines.set_helper(Some(Words(scopes.to_vec())));
        let line = self.lines.readline(if self.is_interactive() { "> " } else { "" });
        _ = self.history.as_ref().map(|path| self.lines.append_history(path));
        match line {
            Err(ReadlineError::Interrupted) => Some(String::new()),
            line => line.ok(),
        }
    }
}
