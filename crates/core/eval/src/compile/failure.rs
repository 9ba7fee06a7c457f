//! Which terms can fail a check. A quantifier whose body cannot may stop as soon as its value is known.

use std::sync::OnceLock;

use verif_ir::{Op, Procedure, Statement, StatementKind, Term};

pub(crate) struct Fallibility<'a> {
    procedures: &'a [Procedure],
    /// For each procedure, whether a call of it can fail.
    calls: OnceLock<Vec<bool>>,
}

impl<'a> Fallibility<'a> {
    pub fn new(procedures: &'a [Procedure]) -> Self {
        Fallibility { procedures, calls: OnceLock::new() }
    }

    pub fn can_fail(&self, term: &Term) -> bool {
        term.any(|term| match term.as_app() {
            Some((Op::Call(call), _)) => self.calls.get_or_init(|| calls(self.procedures))[call.procedure.0],
            _ => checks(term),
        })
    }
}

fn checks(term: &Term) -> bool {
    matches!(term.as_app(), Some((Op::Check(_) | Op::Invoke, _)))
}

fn calls(procedures: &[Procedure]) -> Vec<bool> {
    let mut callers = vec![Vec::new(); procedures.len()];
    let mut failing = Vec::new();
    for (id, procedure) in procedures.iter().enumerate() {
        let contract = &procedure.interface.contract;
        let mut fails = !contract.requires.is_empty() || !contract.ensures.is_empty();
        let mut terms = Vec::new();
        Statement::visit(&procedure.body, &mut |statement| {
            use StatementKind::{Assume, Call, Check};
            fails |= matches!(statement.kind, Check(..) | Assume(_) | Call(_));
            terms.extend(statement.terms());
        });
        Term::visit(terms, |term| {
            if let Some((Op::Call(call), _)) = term.as_app() {
                callers[call.procedure.0].push(id);
            }
            fails |= checks(term);
            !fails
        });
        failing.extend(fails.then_some(id));
    }
    let mut can_fail = vec![false; procedures.len()];
    while let Some(id) = failing.pop() {
        if !std::mem::replace(&mut can_fail[id], true) {
            failing.append(&mut callers[id]);
        }
    }
    can_fail
}
