//! Checks what a front end must guarantee of a program. Operators are well-typed by construction.

use crate::{
    CallStatement, Callee, Duty, LoopId, Module, Nature, Op, Procedure, ProcedureId, Program, Set, Statement,
    StatementKind, Subject, Term, Type, Var,
};

/// Says how the module is ill-formed, if it is.
pub fn typecheck(module: &Module) -> Result<(), String> {
    let Subject::Program(program) = &module.subject else { return Ok(()) };
    program.procedures.iter().try_for_each(|procedure| {
        let obligations = module.obligations.len();
        let mut checker = Checker { program, vars: Set::default(), obligations, in_requires: false, loops: Vec::new() };
        checker.procedure(procedure).map_err(|fault| format!("{}: {fault}", procedure.name))
    })?;
    claims(program, module.obligations.len())
}

fn claims(program: &Program, obligations: usize) -> Result<(), String> {
    let conjunctions = program.conjunctions.iter().flat_map(|(whole, parts)| parts.iter().chain([whole]));
    let existences = program.existences.iter().map(|existence| &existence.obligation);
    let terminations = program.terminations.iter().map(|termination| &termination.obligation);
    let mut named = conjunctions.chain(existences).chain(terminations);
    named.try_for_each(|id| ensure(id.0 < obligations, || format!("no obligation {}", id.0)))?;
    program.existences.iter().try_for_each(|existence| {
        let is_predicate = |predicate: &Procedure| {
            let (interface, inputs) = (&predicate.interface, &predicate.inputs);
            predicate.definition().is_some_and(|body| *body.ty() == Type::Bool)
                && [interface.shapes.len(), interface.contract.input_types.len()] == [inputs.len(); 2]
                && inputs.get(..existence.given).is_some_and(|given| {
                    Term::free_vars(&interface.contract.requires).iter().all(|var| given.contains(var))
                })
        };
        ensure(program.procedures.get(existence.predicate.0).is_some_and(is_predicate), || {
            format!("an ill-formed predicate for obligation {}", existence.obligation.0)
        })
    })
}

struct Checker<'a> {
    program: &'a Program,
    vars: Set<Var>,
    obligations: usize,
    in_requires: bool,
    loops: Vec<LoopId>,
}

fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

impl Checker<'_> {
    fn procedure(&mut self, procedure: &Procedure) -> Result<(), String> {
        let (interface, contract) = (&procedure.interface, &procedure.interface.contract);
        ensure([0, procedure.inputs.len()].contains(&interface.shapes.len()), || "one shape for each input".into())?;
        ensure(interface.result.iter().all(|var| procedure.locals.contains(var)), || "the result is no local".into())?;
        ensure(interface.result.is_some() || procedure.is_effectful(), || "a function needs a result".into())?;
        let is_defined = interface.nature != Nature::Transparent || procedure.definition().is_some();
        ensure(is_defined, || "a transparent body is one assignment".into())?;

        let globals = self.program.globals.iter().filter(|_| procedure.is_effectful());
        self.vars.extend(globals.flat_map(|global| [&global.var, &global.old]).chain(&procedure.inputs).cloned());
        self.formulas(&contract.input_types)?;
        self.in_requires = true;
        self.formulas(&contract.requires)?;
        self.in_requires = false;
        self.vars.extend(interface.result.clone());
        self.formulas(&contract.result_types)?;
        for clause in &contract.ensures {
            self.duty(clause.duty).and(self.term(&clause.formula, &Type::Bool))?;
        }
        self.vars.extend(procedure.locals.iter().cloned());
        self.block(&procedure.body)
    }

    fn duty(&self, duty: Duty) -> Result<(), String> {
        match duty {
            Duty::Prove(id) => ensure(id.0 < self.obligations, || format!("no obligation {}", id.0)),
            Duty::Caller => ensure(self.in_requires, || "a caller's duty outside a precondition".into()),
            Duty::Assume => Ok(()),
        }
    }

    fn formulas(&self, formulas: &[Term]) -> Result<(), String> {
        formulas.iter().try_for_each(|formula| self.term(formula, &Type::Bool))
    }

    fn term(&self, term: &Term, ty: &Type) -> Result<(), String> {
        if let Some(var) = term.vars().iter().find(|var| !self.vars.contains(*var)) {
            return Err(format!("`{}` is not declared", var.name()));
        }
        let mut result = ensure(term.ty() == ty, || format!("`{term}` is not of type {ty}"));
        Term::visit([term], |term| {
            if let (Ok(()), Some((op, operands))) = (&result, term.as_app()) {
                result = self.application(op, operands);
            }
            result.is_ok()
        });
        result
    }

    fn application(&self, op: &Op, operands: &[Term]) -> Result<(), String> {
        match op {
            Op::Check(duty) => self.duty(*duty),
            Op::Call(call) => {
                self.duty(call.precondition).and(self.call(call.procedure, operands, Some(&call.result), false))
            }
            Op::Closure(id, _) => {
                let callee = self.callee(*id)?;
                let (captured, rest) = callee.inputs.split_at(operands.len().min(callee.inputs.len()));
                let is_boxed = rest.iter().chain(&callee.interface.result).all(|var| *var.ty() == Type::Any);
                ensure(is_boxed && fits(captured, operands), || format!("an ill-typed closure of {}", callee.name))
            }
            _ => Ok(()),
        }
    }

    fn callee(&self, id: ProcedureId) -> Result<&Procedure, String> {
        self.program.procedures.get(id.0).ok_or_else(|| format!("no procedure {}", id.0))
    }

    fn call(&self, id: ProcedureId, args: &[Term], result: Option<&Type>, is_statement: bool) -> Result<(), String> {
        let callee = self.callee(id)?;
        let gives_result = result.is_none() || result == callee.interface.result.as_ref().map(|var| var.ty());
        ensure(fits(&callee.inputs, args) && gives_result && callee.is_effectful() == is_statement, || {
            format!("an ill-typed call of {}", callee.name)
        })
    }

    fn call_statement(&self, call: &CallStatement) -> Result<(), String> {
        let mut terms = call.terms().chain(call.result.as_deref());
        terms.try_for_each(|term| self.term(term, term.ty()))?;
        match &call.callee {
            Callee::Procedure(id, duty) => {
                self.duty(*duty).and(self.call(*id, &call.args, call.result.as_ref().map(|var| var.ty()), true))
            }
            Callee::Value(function) => {
                let mut boxed = call.args.iter().chain(call.result.as_deref());
                self.term(function, &Type::Function).and(boxed.try_for_each(|term| self.term(term, &Type::Any)))
            }
        }
    }

    fn labelled(&mut self, id: LoopId, body: &[Statement]) -> Result<(), String> {
        self.loops.push(id);
        self.block(body)?;
        self.loops.pop();
        Ok(())
    }

    fn block(&mut self, block: &[Statement]) -> Result<(), String> {
        block.iter().try_for_each(|statement| match &statement.kind {
            StatementKind::Assign(var, value) => self.term(var, var.ty()).and(self.term(value, var.ty())),
            StatementKind::Havoc(var) => self.term(var, var.ty()),
            StatementKind::Check(id, formula) => self.duty(Duty::Prove(*id)).and(self.term(formula, &Type::Bool)),
            StatementKind::Assume(formula) => self.term(formula, &Type::Bool),
            StatementKind::If(condition, then, otherwise) => {
                self.term(condition, &Type::Bool).and(self.block(then)).and(self.block(otherwise))
            }
            StatementKind::Loop(inner) => self.formulas(&inner.invariants).and(self.labelled(inner.id, &inner.body)),
            StatementKind::Labelled(id, body) => self.labelled(*id, body),
            StatementKind::Break(id) => ensure(self.loops.contains(id), || format!("a break outside loop {}", id.0)),
            StatementKind::Return => Ok(()),
            StatementKind::Call(call) => self.call_statement(call),
            StatementKind::Spawn(_) | StatementKind::Await(_) if self.program.main.is_none() => {
                Err("threads in a program that is to be verified".into())
            }
            StatementKind::Spawn(call) => {
                ensure(call.result.is_none(), || "a thread has no result".into()).and(self.call_statement(call))
            }
            StatementKind::Await(formula) => self.term(formula, &Type::Bool),
        })
    }
}

fn fits(inputs: &[Var], args: &[Term]) -> bool {
    inputs.iter().map(|var| var.ty()).eq(args.iter().map(Term::ty))
}
