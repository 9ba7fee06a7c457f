//! Who calls whom.

use std::sync::OnceLock;

use crate::{Callee, Op, Procedure, ProcedureId, Program, Set, Statement, StatementKind, Term};

/// Calls in contracts count, and so does making a function value of a procedure.
pub struct CallGraph {
    callees: Vec<Set<ProcedureId>>,
    reached: Vec<OnceLock<Set<ProcedureId>>>,
}

impl CallGraph {
    pub fn new(program: &Program) -> Self {
        let callees: Vec<_> = program.procedures.iter().map(callees).collect();
        CallGraph { reached: vec![OnceLock::new(); callees.len()], callees }
    }

    pub fn callees(&self, id: ProcedureId) -> &Set<ProcedureId> {
        &self.callees[id.0]
    }

    /// What one call or more lead to, nearest first.
    pub fn reached(&self, id: ProcedureId) -> &Set<ProcedureId> {
        self.reached[id.0].get_or_init(|| {
            let mut reached = self.callees(id).clone();
            let mut next = 0;
            while let Some(&callee) = reached.get_index(next) {
                reached.extend(self.callees(callee));
                next += 1;
            }
            reached
        })
    }

    /// The procedure, and then what it reaches.
    pub fn from(&self, id: ProcedureId) -> impl Iterator<Item = ProcedureId> {
        [id].into_iter().chain(self.reached(id).iter().copied().filter(move |other| *other != id))
    }

    pub fn is_recursive(&self, id: ProcedureId) -> bool {
        self.reached(id).contains(&id)
    }
}

fn callees(procedure: &Procedure) -> Set<ProcedureId> {
    let mut callees = Set::default();
    Statement::visit(&procedure.body, &mut |statement| {
        if let StatementKind::Call(call) = &statement.kind
            && let Callee::Procedure(id, _) = call.callee
        {
            callees.insert(id);
        }
    });
    Term::visit(procedure.terms(), |term| {
        match term.as_app() {
            Some((Op::Call(call), _)) => _ = callees.insert(call.procedure),
            Some((Op::Closure(id, _), _)) => _ = callees.insert(*id),
            _ => {}
        }
        true
    });
    callees
}
