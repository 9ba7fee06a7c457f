//! `verif repl`: a console on one program, with the commands of VDMJ's.

mod editor;
mod request;
mod selection;
mod show;

use std::path::PathBuf;

use verif_driver::{Ending, Job, Options, Program, Reason, Report, RunRequest, Status, Verdict};
use verif_ir::ObligationId;

use crate::commands::{evaluate, only_program};
use crate::output::{self, Exit, equations, human};
use crate::progress::process;
use editor::Editor;
use request::{Check, Request};
use selection::Selection;

struct Console<'a> {
    paths: &'a [PathBuf],
    options: Options,
    program: Program,
    /// Each obligation with what has been found out since the program was read.
    report: Report,
    /// An index into the report's scopes.
    default: usize,
    /// What earlier expressions have left. It is empty at the start, and after `init`.
    state: Vec<(String, String)>,
}

pub fn converse(paths: &[PathBuf], options: Options) -> Result<Exit, Exit> {
    let mut console = Console::open(paths, options)?;
    let mut editor = Editor::new().map_err(|error| output::error(&format!("cannot use the terminal: {error}")))?;
    if editor.is_interactive() {
        output::text(&format!("{}. Type `help` for the commands.\n", show::loaded(&console.report)))?;
    }
    while let Some(line) = editor.read(&console.report.scopes) {
        // What went wrong with a command has been said, and the next may do better.
        match Request::parse(&line) {
            Ok(Request::Quit) => break,
            Ok(request) => _ = console.answer(request),
            Err(problem) => _ = output::error(&problem),
        }
    }
    Ok(Exit::Correct)
}

/// The report on one program, unless that is illegal or verif has failed on it.
fn reported(program: &Program, job: Job, options: &Options, known: &Report) -> Result<Report, Exit> {
    let reports = process(std::slice::from_ref(program), job, options);
    let is_new = |diagnostic: &&_| !known.diagnostics.contains(diagnostic);
    human::diagnostics(&reports[0].sources, &Vec::from_iter(reports[0].diagnostics.iter().filter(is_new).cloned()));
    let exit = output::conclude(&reports, Job::List);
    reports.into_iter().find(|report| report.legality() == Verdict::Correct).ok_or(exit)
}

impl<'a> Console<'a> {
    fn open(paths: &'a [PathBuf], options: Options) -> Result<Self, Exit> {
        let program = only_program(paths, &options)?;
        let report = reported(&program, Job::List, &options, &Report::default())?;
        Ok(Console { paths, options, program, report, default: 0, state: Vec::new() })
    }

    fn answer(&mut self, request: Request) -> Result<(), Exit> {
        if !matches!(request, Request::Nothing | Request::Help | Request::Reload) && self.is_stale() {
            output::aside("The files have changed, so they are read again.\n");
            self.reload()?;
        }
        match request {
            Request::Nothing | Request::Quit => Ok(()),
            Request::Help => output::text(&request::help()),
            Request::Pog(selection) => {
                let chosen = self.choose(&selection, None)?;
                output::text(&show::obligations(&self.report, &chosen))
            }
            Request::Check(check) => self.check(&check),
            Request::Replay(number) => self.replay(number),
            Request::Print(expression) => self.print(expression),
            Request::Default(name) => self.set_default(name.as_deref()),
            Request::Modules => output::text(&show::scopes(&self.report.scopes, self.default)),
            Request::Env => {
                let names = self.report.scopes.get(self.default).into_iter().flat_map(|scope| &scope.names);
                output::text(&names.map(|name| format!("{name}\n")).collect::<String>())
            }
            Request::State => self.show_state(),
            Request::Init => {
                self.state.clear();
                output::text("The state is as at the start.\n")
            }
            Request::Reload => self.reload(),
        }
    }

    /// Each command reads the files afresh, and the obligations' numbers must mean what they did.
    fn is_stale(&self) -> bool {
        let mut files = self.report.sources.files().iter();
        files.any(|file| std::fs::read(&file.path).is_ok_and(|bytes| bytes != file.bytes))
    }

    fn reload(&mut self) -> Result<(), Exit> {
        let default = self.report.scopes.get(self.default).map(|scope| scope.name.clone());
        *self = Console::open(self.paths, self.options.clone())?;
        self.default = self.report.scopes.iter().position(|scope| Some(&scope.name) == default.as_ref()).unwrap_or(0);
        output::text(&format!("{}.\n", show::loaded(&self.report)))
    }

    fn set_default(&mut self, name: Option<&str>) -> Result<(), Exit> {
        let scopes = &self.report.scopes;
        let place = name.map_or(Some(self.default), |name| scopes.iter().position(|scope| scope.name == name));
        let scope = place.and_then(|place| scopes.get(place));
        let scope = scope.ok_or_else(|| output::error("there is no such module or class; `modules` lists them"))?;
        self.default = place.unwrap_or(self.default);
        output::text(&format!("The default is {}.\n", scope.name))
    }

    fn choose(&self, selection: &Selection, scope: Option<usize>) -> Result<Vec<ObligationId>, Exit> {
        selection.among(&self.report, scope).map_err(|problem| output::error(&problem))
    }

    fn check(&mut self, check: &Check) -> Result<(), Exit> {
        let chosen = self.choose(&check.selection, Some(self.default))?;
        let began = std::time::Instant::now();
        self.decide(&chosen, check.job, check.options(&self.options, chosen.len()))?;
        output::text(&show::results(&self.report, &chosen, check, began.elapsed()))
    }

    fn decide(&mut self, chosen: &[ObligationId], job: Job, options: Options) -> Result<(), Exit> {
        if !chosen.is_empty() {
            let options = Options { only: chosen.iter().map(|id| id.0 + 1..=id.0 + 1).collect(), ..options };
            let found = reported(&self.program, job, &options, &self.report)?;
            for (id, verified) in chosen.iter().filter_map(|id| Some((id, found.obligations.get(id.0)?))) {
                self.report.obligations[id.0].clone_from(verified);
            }
        }
        Ok(())
    }

    /// Repeats a counterexample. It starts from its own state, and leaves the console's alone.
    fn replay(&mut self, number: usize) -> Result<(), Exit> {
        let id = self.choose(&Selection::of_number(number), None)?[0];
        if let Status::Unknown { reason: Reason::NotTried, .. } = self.report.obligations[id.0].status {
            self.decide(&[id], Job::Test, self.options.clone())?;
        }
        let verified = &self.report.obligations[id.0];
        let Status::Refuted { counterexample, .. } = &verified.status else {
            return output::text(&format!("{}: there is no counterexample to run\n", show::status(id, verified)));
        };
        if let Some(request) = &counterexample.replay {
            output::text(&show::command(request))?;
            return self.show(request, None).map(drop);
        }
        if counterexample.inputs.is_empty() && counterexample.is_absence() {
            let request =
                RunRequest { expression: Some(verified.obligation.statement.clone()), ..RunRequest::default() };
            let scope = selection::scope_of(&self.report, verified);
            // Over a type with no end, the formula cannot be run as it stands.
            if let (_, Ending::Evaluated(Some(value), _)) = self.run(&request, scope, false)? {
                return output::text(&format!("{}= {value}\n", show::command(&request)));
            }
        }
        output::text(&show::without_run(id, verified, counterexample))
    }

    fn print(&mut self, expression: String) -> Result<(), Exit> {
        let request = RunRequest { expression: Some(expression), inputs: self.state.clone(), choices: None };
        if let Ending::Evaluated(_, state) = self.show(&request, Some(self.default))? {
            self.state = state;
        }
        Ok(())
    }

    fn show_state(&self) -> Result<(), Exit> {
        let request = RunRequest { expression: Some("true".into()), inputs: self.state.clone(), choices: None };
        match self.run(&request, Some(self.default), true)? {
            (_, Ending::Evaluated(_, state)) if state.is_empty() => output::text("There is no state.\n"),
            (_, Ending::Evaluated(_, state)) => output::text(&(equations(&state).join("\n") + "\n")),
            (sources, ending) => human::ending(&sources, &ending, &[]).map(drop),
        }
    }

    fn show(&self, request: &RunRequest, scope: Option<usize>) -> Result<Ending, Exit> {
        let (sources, ending) = self.run(request, scope, false)?;
        match &ending {
            Ending::Evaluated(value, _) => output::text(&format!("= {}\n", value.as_deref().unwrap_or("()")))?,
            _ => _ = human::ending(&sources, &ending, &[])?,
        }
        Ok(ending)
    }

    fn run(
        &self,
        request: &RunRequest,
        scope: Option<usize>,
        shows_state: bool,
    ) -> Result<(verif_source::Sources, Ending), Exit> {
        let mut options = self.options.clone();
        options.load.shows_state = shows_state;
        options.load.scope = scope.and_then(|place| self.report.scopes.get(place)).map(|scope| scope.name.clone());
        evaluate(&self.program, request, &options).map(|(sources, ending, _)| (sources, ending))
    }
}
