//! What verif has to say about a program. Values and formulas are text in the program's own language.

use std::path::PathBuf;
use std::time::Duration;

use verif_eval::{FailedRun, Replayed};
use verif_ir::horn::System;
use verif_ir::{Assumption, Invocation, Notation, Obligation, ObligationId, Program, Scope, Type, Value, Var};
use verif_source::{Diagnostic, Insertion, Sources, Span};

use crate::run::{RunRequest, write_choices};

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub path: PathBuf,
    /// As [`Program::others`](crate::Program::others).
    pub others: Vec<PathBuf>,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// Indexed by [`ObligationId`].
    pub obligations: Vec<Verified>,
    pub inferred: Vec<Inferred>,
    /// The edits that write what was inferred into the program's file.
    pub annotations: Vec<Insertion>,
    pub assumptions: Vec<Assumption>,
    pub scopes: Vec<Scope>,
    /// False if time ran out before the obligations were known.
    pub is_loaded: bool,
    /// A fault of verif itself.
    pub fault: Option<String>,
}

/// In rising order of precedence, when several programs have one verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Correct,
    Unknown,
    Incorrect,
    Invalid,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Correct => "correct",
            Verdict::Unknown => "unknown",
            Verdict::Incorrect => "incorrect",
            Verdict::Invalid => "invalid",
        }
    }
}

impl Report {
    /// The report on input that could not be looked at.
    pub fn invalid(error: Diagnostic) -> Report {
        Report { diagnostics: vec![error], ..Report::default() }
    }

    pub fn verdict(&self) -> Verdict {
        let verdicts = self.obligations.iter().map(|verified| match verified.status {
            Status::Proved { .. } => Verdict::Correct,
            Status::Refuted { .. } => Verdict::Incorrect,
            Status::Unproved(_) | Status::Unknown { .. } => Verdict::Unknown,
        });
        verdicts.fold(self.legality(), Verdict::max)
    }

    /// The verdict on syntax and types alone.
    pub fn legality(&self) -> Verdict {
        match self.diagnostics.iter().any(Diagnostic::is_error) {
            true => Verdict::Invalid,
            false if self.is_loaded && self.fault.is_none() => Verdict::Correct,
            false => Verdict::Unknown,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Verified {
    pub obligation: Obligation,
    pub status: Status,
    /// If it says that something exists, the values that show it.
    pub witness: Bindings,
    /// From the start of the work on the program until it was decided.
    pub time: Duration,
}

#[derive(Clone, Debug)]
pub enum Status {
    Proved {
        by: &'static str,
        /// The obligations that a run passes before this one, and that are not proved.
        rests_on: Vec<ObligationId>,
    },
    Refuted {
        by: &'static str,
        counterexample: Counterexample,
    },
    Unproved(Blame),
    Unknown {
        reason: Reason,
        tests_passed: u64,
    },
}

impl Status {
    pub fn name(&self) -> &'static str {
        match self {
            Status::Proved { .. } => "proved",
            Status::Refuted { .. } => "refuted",
            Status::Unproved(_) => "unproved",
            Status::Unknown { .. } => "unknown",
        }
    }

    /// Whether there is work to do on it.
    pub(crate) fn is_open(&self) -> bool {
        !self.is_decided() && !matches!(self, Status::Unknown { reason: Reason::NotTried | Reason::Unmodelled(_), .. })
    }

    /// Whether it is refuted, but only from a state that was set by hand.
    pub fn is_set_up(&self) -> bool {
        matches!(self, Status::Refuted { counterexample, .. } if counterexample.is_set_up)
    }

    pub fn is_decided(&self) -> bool {
        matches!(self, Status::Proved { .. } | Status::Refuted { .. })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    NotTried,
    Timeout,
    Budget,
    SolverFailed,
    Unmodelled(String),
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Reason::NotTried => f.write_str("not tried"),
            Reason::Timeout => f.write_str("out of time"),
            Reason::Budget => f.write_str("out of budget"),
            Reason::SolverFailed => f.write_str("the solver died, hung or gave no usable answer"),
            Reason::Unmodelled(what) => write!(f, "verif does not model {what}"),
        }
    }
}

/// A contract or invariant that is too weak.
#[derive(Clone, Debug)]
pub struct Blame {
    pub definition: String,
    pub kind: &'static str,
    pub span: Span,
    /// The values that it wrongly lets through.
    pub allows: String,
}

#[derive(Clone, Debug)]
pub struct Inferred {
    pub definition: String,
    pub kind: &'static str,
    pub span: Span,
    pub text: String,
}

/// Names with their values.
pub type Bindings = Vec<(String, String)>;

/// Made only from what the interpreter has seen fail, or from the certainty that nothing exists.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    pub inputs: Bindings,
    /// The variables at the failure.
    pub state: Bindings,
    /// What `verif run FILE` needs in order to repeat it. Absent for a derivation, and where nothing exists.
    pub replay: Option<RunRequest>,
    /// Whether the run starts from a state that is set by hand, and that no calls were found to reach.
    pub is_set_up: bool,
    /// The steps of a derivation.
    pub trace: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub span: Span,
    /// What it derives.
    pub fact: String,
    pub values: Bindings,
}

pub(crate) fn bindings(values: &[(Var, Value)], notation: &dyn Notation) -> Bindings {
    let is_the_users = |(var, _): &&(Var, Value)| *var.ty() != Type::Heap && notation.term(var).is_some();
    values.iter().filter(is_the_users).map(|(var, value)| (var.name().to_string(), notation.value(value))).collect()
}

impl Counterexample {
    /// Whether it shows that nothing exists, and so is neither a run nor a derivation.
    pub fn is_absence(&self) -> bool {
        self.replay.is_none() && self.trace.is_empty()
    }

    pub(crate) fn of_run(run: &FailedRun, notation: &dyn Notation) -> Self {
        let inputs = bindings(run.inputs(), notation);
        let choices = (!run.choices().is_empty()).then(|| write_choices(run.choices(), notation));
        let request = RunRequest { expression: None, inputs: inputs.clone(), choices };
        Counterexample {
            inputs,
            state: bindings(run.state(), notation),
            replay: Some(request),
            is_set_up: false,
            trace: Vec::new(),
        }
    }

    /// `None` if the language cannot write the call that started the run.
    pub(crate) fn of_entry(run: &FailedRun, program: &Program, notation: &dyn Notation) -> Option<Self> {
        if crate::run::script(program, notation).is_some() {
            return Some(Counterexample::of_run(run, notation));
        }
        let args = Vec::from_iter(run.inputs().iter().map(|(_, value)| value.clone()));
        let Invocation { mut inputs, state, expression, is_set_up } =
            notation.invocation(run.entry(), &args, run.cells())?;
        let unnamed = Vec::from_iter(state.iter().filter(|binding| !inputs.contains(binding)).cloned());
        inputs.extend(unnamed);
        // A pick that is not given takes the first element.
        let is_needed = run.choices().repeats().iter().any(|(value, _)| *value != Value::Int(0));
        let choices = is_needed.then(|| write_choices(run.choices(), notation));
        let replay = Some(RunRequest { expression: Some(expression), inputs: state, choices });
        Some(Counterexample { inputs, state: bindings(run.state(), notation), replay, is_set_up, trace: Vec::new() })
    }

    /// For given values of which it is certain that nothing fits them.
    pub(crate) fn of_absence(inputs: Bindings) -> Self {
        Counterexample { inputs, state: Vec::new(), replay: None, is_set_up: false, trace: Vec::new() }
    }

    pub(crate) fn of_derivation(replayed: &Replayed, system: &System, notation: &dyn Notation) -> Self {
        let writer = verif_smtlib::Writer::new(&system.datatypes, verif_smtlib::Naming::Readable);
        let trace = replayed.derivation().steps.iter().zip(replayed.facts()).map(|(step, fact)| {
            let clause = &system.clauses[step.clause];
            let name = fact.predicate.map_or_else(|| "false".into(), |predicate| writer.predicate(system, predicate));
            let args: String = fact.args.iter().map(|arg| format!(" {}", notation.value(arg))).collect();
            let values = Vec::from_iter(clause.vars.iter().cloned().zip(step.values.iter().cloned()));
            Step {
                span: clause.span,
                fact: if args.is_empty() { name } else { format!("({name}{args})") },
                values: bindings(&values, notation),
            }
        });
        Counterexample { inputs: Vec::new(), state: Vec::new(), replay: None, is_set_up: false, trace: trace.collect() }
    }
}
