//! A strategy that asks another program for values, with one line of JSON each way. `docs/quickcheck.md` describes
//! the protocol.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};

use serde_json::{Value as Json, json};
use verif_ir::{Map, Value, Var};
use verif_quickcheck::Strategy;
use verif_quickcheck::strategy::{Proposal, Question};
use verif_source::{Diagnostic, Severity};

use super::json::{Describer, decode};
use crate::decide::Task;

pub(super) const NAME: &str = "command";

/// The length of the longest reply.
const MOST_BYTES: u64 = 32 << 20;

pub(super) struct Command<'a> {
    task: &'a Task<'a>,
    program: &'a str,
    size: usize,
    /// Absent once the program has let us down.
    link: RefCell<Option<Link>>,
    /// The values for each list of variables, which is asked about once.
    answers: RefCell<Map<Vec<Var>, Vec<Vec<Value>>>>,
}

/// A thread does the talking, so that a program which does not answer cannot keep verif past its time.
struct Link {
    child: Child,
    requests: Sender<String>,
    replies: Receiver<String>,
}

impl Drop for Link {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Link {
    fn open(program: &str, arguments: &[String]) -> std::io::Result<Link> {
        let mut command = std::process::Command::new(program);
        let mut child = command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take().map(BufReader::new));
        let ((requests, asked), (answered, replies)) = (mpsc::channel::<String>(), mpsc::channel());
        let link = Link { child, requests, replies };
        std::thread::Builder::new().spawn(move || -> Option<()> {
            let (mut input, mut output) = pipes?;
            loop {
                let mut reply = String::new();
                input.write_all(asked.recv().ok()?.as_bytes()).ok()?;
                output.by_ref().take(MOST_BYTES).read_line(&mut reply).ok().filter(|length| *length > 0)?;
                answered.send(reply).ok()?;
            }
        })?;
        Ok(link)
    }
}

impl<'a> Command<'a> {
    pub fn start(words: &'a [String], task: &'a Task<'a>, size: usize) -> Result<Self, Diagnostic> {
        let (program, arguments) =
            words.split_first().ok_or(Diagnostic::general("--strategy-command needs a program"))?;
        let refuse = |error| Diagnostic::general(format!("cannot start the strategy `{program}`: {error}"));
        let link = Link::open(program, arguments).map_err(refuse)?;
        Ok(Command { task, program, size, link: RefCell::new(Some(link)), answers: RefCell::default() })
    }

    fn request(&self, Question { binds, obligations, .. }: Question) -> Json {
        let mut describer = Describer::new(binds.machine());
        let bind = |(var, shape): (&Var, _)| json!({"name": **var.name(), "type": describer.describe(shape)});
        let described = Vec::from_iter(binds.iter().map(bind));
        let obligations = obligations.iter().map(|id| {
            let obligation = &self.task.module.obligations[id.0];
            json!({"id": id.0 + 1, "kind": obligation.kind, "statement": obligation.statement})
        });
        json!({
            "version": 1,
            "definition": binds.machine().procedure().name,
            "obligations": Vec::from_iter(obligations),
            "binds": described,
            "types": describer.named(),
            "size": self.size,
            "seed": self.task.options.seed,
        })
    }

    fn ask(&self, link: &Link, question: Question) -> Result<Vec<Vec<Value>>, String> {
        let binds = question.binds;
        _ = link.requests.send(format!("{}\n", self.request(question)));
        // Half the time stays for the other strategies.
        let reply = link.replies.recv_timeout(binds.deadline().remaining() / 2).map_err(|error| match error {
            RecvTimeoutError::Timeout => "it did not answer in time",
            RecvTimeoutError::Disconnected => "it ended without an answer",
        })?;
        let reply: Json = serde_json::from_str(&reply).map_err(|error| format!("its answer is not JSON: {error}"))?;
        let lists =
            reply["values"].as_array().and_then(|lists| lists.iter().map(Json::as_array).collect::<Option<Vec<_>>>());
        let lists = lists.filter(|lists| lists.len() == binds.iter().len());
        let lists = lists.ok_or("its answer has no `values` with one list for each bind")?;
        let admitted = binds.iter().zip(lists).enumerate().map(|(n, ((_, shape), list))| {
            let values = list.iter().take(self.size).filter_map(|json| decode(json, shape, binds.machine().shapes()));
            values.filter_map(|value| binds.admit(n, &value)).collect()
        });
        Ok(admitted.collect())
    }

    fn values(&self, question: Question) -> Vec<Vec<Value>> {
        let mut link = self.link.borrow_mut();
        link.as_ref().map_or(Ok(Vec::new()), |link| self.ask(link, question)).unwrap_or_else(|problem| {
            *link = None;
            let warning = Diagnostic::general(format!("went on without the strategy `{}`, as {problem}", self.program));
            self.task.ledger.report().diagnostics.push(Diagnostic { severity: Severity::Warning, ..warning });
            Vec::new()
        })
    }
}

impl Strategy for Command<'_> {
    fn name(&self) -> &'static str {
        NAME
    }

    fn propose<'q, 'a: 'q>(&'q self, question: Question<'q, 'a>) -> Option<Proposal<'q>> {
        let vars =
            Some(Vec::from_iter(question.binds.iter().map(|(var, _)| var.clone()))).filter(|vars| !vars.is_empty())?;
        let lists = self.answers.borrow_mut().entry(vars).or_insert_with(|| self.values(question)).clone();
        Some(Proposal::sample(question.binds.combined(lists, self.size)?))
    }
}
