//! Incremental queries.

use std::fmt::Write;

use rustc_hash::FxHashSet;
use verif_ir::{Datatypes, Deadline, Term, Type, Value, Var};
use verif_smtlib::{Naming, Reader, Sexp, Signature, Writer, parse};

use crate::process::{Process, patience};
use crate::{Effort, Halt, Z3};

/// What a process that hangs or dies is taken to have spent.
const LOST_WITH_PROCESS: Effort = Effort(500_000);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Sat,
    Unsat,
    Unknown,
}

/// A stack of assertions. Z3 is started at the first query, and told the whole stack again if it has to be replaced.
pub struct Solver {
    z3: Z3,
    deadline: Deadline,
    process: Option<Process>,
    writer: Writer,
    reader: Reader,
    /// The commands that build the present stack.
    script: String,
    /// What the process has not been told yet.
    unsent: String,
    scopes: Vec<Scope>,
    declared: verif_ir::Set<Var>,
    /// The names of the last query's assumptions.
    assumed: Vec<String>,
    spent: u64,
    spent_by_process: u64,
    /// Absent before the first query.
    has_answered: Option<bool>,
}

#[derive(Clone, Copy)]
struct Scope {
    script: usize,
    declared: usize,
}

impl Solver {
    pub fn new(z3: Z3, datatypes: &Datatypes, deadline: Deadline) -> Self {
        let writer = Writer::new(datatypes, Naming::Canonical);
        let script = format!(
            "(set-option :produce-unsat-cores true)\n(set-option :model.compact false)\n{}(push)\n",
            writer.declare_datatypes()
        );
        let reader = Reader::new(Signature::canonical(datatypes));
        let (process, unsent, scopes, declared, assumed, spent, spent_by_process) = Default::default();
        Solver {
            z3,
            deadline,
            process,
            writer,
            reader,
            script,
            unsent,
            scopes,
            declared,
            assumed,
            spent,
            spent_by_process,
            has_answered: None,
        }
    }

    pub fn z3(&self) -> &Z3 {
        &self.z3
    }

    pub fn deadline(&self) -> Deadline {
        self.deadline
    }

    /// The work of all queries so far.
    pub fn spent(&self) -> Effort {
        Effort(self.spent + self.spent_by_process)
    }

    /// Has Z3 split cases as the formulas suggest, and not by activity. Where many values are boxed, it otherwise spends
    /// its effort on boxes that do not matter. This must come before the first query.
    pub fn split_by_structure(&mut self) {
        self.script.insert_str(0, "(set-option :auto_config false)(set-option :smt.case_split 3)\n");
    }

    /// Counts work that Z3 does not.
    pub(crate) fn charge(&mut self, effort: Effort) {
        self.spent += effort.0;
    }

    /// The variables of the present assertions.
    pub fn declared(&self) -> &verif_ir::Set<Var> {
        &self.declared
    }

    /// Whether there have been queries, and none has had a well-formed answer.
    pub fn has_only_failed(&self) -> bool {
        self.has_answered == Some(false)
    }

    pub(crate) fn writer(&self) -> &Writer {
        &self.writer
    }

    pub(crate) fn command(&mut self, text: &str) {
        self.script.push_str(text);
        self.unsent.push_str(text);
    }

    /// Runs `queries`, and then takes back what they asserted.
    pub fn scoped<T>(&mut self, queries: impl FnOnce(&mut Solver) -> T) -> T {
        self.scopes.push(Scope { script: self.script.len(), declared: self.declared.len() });
        self.command("(push)\n");
        let result = queries(self);
        let scope = self.scopes.pop().expect("the scope that was pushed");
        self.script.truncate(scope.script);
        self.declared.truncate(scope.declared);
        self.unsent.push_str("(pop)\n");
        if self.declared.is_empty() {
            self.writer.forget_vars();
        }
        result
    }

    fn declare(&mut self, term: &Term) {
        for var in term.vars() {
            if self.declared.insert(var.clone()) {
                let declaration = self.writer.declare_const(&var);
                self.command(&declaration);
            }
        }
    }

    pub fn assert(&mut self, formula: &Term) {
        if formula.as_bool() != Some(true) {
            self.declare(formula);
            let assertion = format!("(assert {})\n", self.writer.term(formula));
            self.command(&assertion);
        }
    }

    /// A variable that, when it is assumed, asserts `formula`.
    pub fn switch(&mut self, formula: &Term) -> Var {
        let switch = Var::new("switch", Type::Bool);
        self.assert(&switch.implies(formula));
        switch
    }

    pub fn check(&mut self, effort: Effort) -> Result<Answer, Halt> {
        self.check_assuming(&[], effort)
    }

    /// Whether `formula` can hold beside the assertions. No model is left.
    pub fn check_formula(&mut self, formula: &Term, effort: Effort) -> Result<Answer, Halt> {
        if formula.as_bool() == Some(false) {
            return Ok(Answer::Unsat);
        }
        self.scoped(|solver| {
            solver.assert(formula);
            solver.check(effort)
        })
    }

    /// Whether the assertions can hold with these Boolean variables true.
    pub fn check_assuming(&mut self, switches: &[Var], effort: Effort) -> Result<Answer, Halt> {
        switches.iter().for_each(|switch| self.declare(switch));
        let names = switches.iter().map(|switch| self.writer.var(switch).to_owned()).collect();
        self.check_names(names, effort)
    }

    pub(crate) fn check_names(&mut self, switches: Vec<String>, effort: Effort) -> Result<Answer, Halt> {
        self.assumed = switches;
        // The limit is lifted again because it would also make a `push` fail.
        let mut query = format!("(set-option :rlimit {})", effort.rlimit());
        let _ = writeln!(
            query,
            "(check-sat-assuming ({}))(set-option :rlimit 0)(get-info :rlimit)",
            self.assumed.join(" ")
        );
        let reply = self.ask(&query, effort)?;
        let Some((answer, count)) = reply.as_deref().and_then(read_answer) else {
            self.has_answered.get_or_insert(false);
            self.discard_process(effort);
            return Ok(Answer::Unknown);
        };
        (self.spent_by_process, self.has_answered) = (count, Some(true));
        Ok(answer)
    }

    /// After [`Answer::Sat`], the variables' values, unless one of them is no core value.
    pub fn values(&mut self, vars: &[Var]) -> Result<Option<Vec<Value>>, Halt> {
        let known: Vec<&Var> = vars.iter().filter(|var| self.declared.contains(*var)).collect();
        let names: Vec<String> = known.iter().map(|var| self.writer.var(var).to_owned()).collect();
        let reply = if names.is_empty() {
            Some("()".into())
        } else {
            self.follow_up(&format!("(get-value ({}))", names.join(" ")))?
        };
        Ok(reply.and_then(|reply| self.read_values(&reply, vars)))
    }

    /// After [`Answer::Unsat`], the places of some of the assumed switches that suffice for it.
    pub fn core(&mut self) -> Result<Vec<usize>, Halt> {
        let reply = if self.assumed.is_empty() { None } else { self.follow_up("(get-unsat-core)")? };
        let names: Option<FxHashSet<&str>> =
            reply.as_deref().map(|reply| reply.split(['(', ')', ' ', '\n', '\r']).collect());
        let is_needed = |&i: &usize| names.as_ref().is_none_or(|names| names.contains(self.assumed[i].as_str()));
        Ok((0..self.assumed.len()).filter(is_needed).collect())
    }

    fn read_values(&mut self, reply: &str, vars: &[Var]) -> Option<Vec<Value>> {
        let sexps = parse(reply).ok()?;
        let mut pairs = sexps.first()?.list().ok()?.iter();
        let value = |var: &Var| {
            if !self.declared.contains(var) {
                return self.reader.signature.datatypes.simplest(var.ty());
            }
            self.evaluate(pairs.next()?.pair("").ok()?.1, var.ty())
        };
        vars.iter().map(value).collect()
    }

    pub(crate) fn read_value(&mut self, text: &str, ty: &Type) -> Option<Value> {
        self.evaluate(parse(text).ok()?.first()?, ty)
    }

    fn evaluate(&mut self, sexp: &Sexp, ty: &Type) -> Option<Value> {
        verif_eval::Valuation::default().value(&self.reader.typed(sexp, ty).ok()?)
    }

    /// Asks about the last answer, which only the process that gave it can do.
    pub(crate) fn follow_up(&mut self, command: &str) -> Result<Option<String>, Halt> {
        if self.process.is_none() {
            return Ok(None);
        }
        Ok(self.ask(command, Effort(0))?.filter(|reply| !reply.contains("(error")))
    }

    fn ask(&mut self, query: &str, effort: Effort) -> Result<Option<String>, Halt> {
        self.deadline.check()?;
        if self.process.is_none() {
            self.process = Some(Process::start(&self.z3)?);
            self.unsent.clone_from(&self.script);
        }
        let commands = std::mem::take(&mut self.unsent) + query;
        let patience = patience(effort, &self.script, self.deadline);
        let reply = self.process.as_mut().and_then(|process| process.ask(&commands, patience));
        if reply.is_none() {
            self.deadline.check()?;
            self.discard_process(LOST_WITH_PROCESS);
        }
        Ok(reply)
    }

    fn discard_process(&mut self, lost: Effort) {
        self.process = None;
        self.spent += std::mem::take(&mut self.spent_by_process) + lost.0;
    }
}

/// Anything but an answer and a count, such as an `(error …)` before them, voids the query.
fn read_answer(reply: &str) -> Option<(Answer, u64)> {
    let (answer, count) = reply.trim().split_once('\n')?;
    let answer = match answer.trim() {
        "sat" => Answer::Sat,
        "unsat" => Answer::Unsat,
        "unknown" => Answer::Unknown,
        _ => return None,
    };
    Some((answer, count.trim().strip_prefix("(:rlimit ")?.strip_suffix(')')?.parse().ok()?))
}
