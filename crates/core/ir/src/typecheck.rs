//! Checks what a front end must guarantee of a program. Terms are well-typed by construction.

use crate::{LoopId, Module, Procedure, Set, Statement, StatementKind, Subject, Term, Type, Var};

/// Says how the module is ill-formed, if it is.
pub fn typecheck(module: &Module) -> Result<(), String> {
    let Subject::Program(program) = &module.subject else { return Ok(()) };
    program.procedures.iter().try_for_each(|procedure| {
        Checker::new(procedure, module).block(&procedure.body).map_err(|fault| format!("{}: {fault}", procedure.name))
    })
}

struct Checker {
    vars: Set<Var>,
    obligations: usize,
    loops: Vec<LoopId>,
}

impl Checker {
    fn new(procedure: &Procedure, module: &Module) -> Self {
        Checker { vars: procedure.vars().cloned().collect(), obligations: module.obligations.len(), loops: Vec::new() }
    }

    fn term(&self, term: &Term, ty: &Type) -> Result<(), String> {
        match term.vars().iter().find(|var| !self.vars.contains(*var)) {
            Some(var) => Err(format!("`{}` is not declared", var.name())),
            None if term.ty() != ty => Err(format!("`{term}` is not of type {ty}")),
            None => Ok(()),
        }
    }

    fn block(&mut self, block: &[Statement]) -> Result<(), String> {
        block.iter().try_for_each(|statement| match &statement.kind {
            StatementKind::Assign(var, value) => self.term(var, var.ty()).and(self.term(value, var.ty())),
            StatementKind::Havoc(var) => self.term(var, var.ty()),
            StatementKind::Check(id, _) if id.0 >= self.obligations => Err(format!("no obligation {}", id.0)),
            StatementKind::Assume(formula) | StatementKind::Check(_, formula) => self.term(formula, &Type::Bool),
            StatementKind::If(condition, then, otherwise) => {
                self.term(condition, &Type::Bool).and(self.block(then)).and(self.block(otherwise))
            }
            StatementKind::Loop(inner) => {
                inner.invariants.iter().try_for_each(|invariant| self.term(invariant, &Type::Bool))?;
                self.loops.push(inner.id);
                self.block(&inner.body)?;
                self.loops.pop();
                Ok(())
            }
            StatementKind::Break(id) if self.loops.contains(id) => Ok(()),
            StatementKind::Break(id) => Err(format!("a break outside loop {}", id.0)),
        })
    }
}
