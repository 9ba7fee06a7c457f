//! How a call of a transparent procedure is known: by its value, by its body in place, or by unfolding on demand.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use verif_eval::{Limits, Machine, Outcome};
use verif_ir::{CallGraph, Deadline, Kind, Op, ProcedureId, Program, Term, Trust, Value};

/// A definition with more terms than this, counting those written out within it, is unfolded on demand.
const MOST_INLINE: usize = 48;

/// The same for one that quantifies over indices, which Z3's own quantifiers can use only if it is written out.
const MOST_INLINE_OVER_INDICES: usize = 2_000;

/// The steps allowed to a call on known arguments, and to a constant or a call that a procedure's own text makes.
const CALL_STEPS: u64 = 20_000;
const WRITTEN_CALL_STEPS: u64 = 2_000_000;

/// A value with more parts is not written as a literal.
const MOST_PARTS: usize = 500;

/// A procedure, its arguments, and the steps that its run may take.
type Evaluation = (ProcedureId, Vec<Value>, u64);

pub(crate) struct Definitions<'a> {
    machine: Machine<'a>,
    /// For each procedure, its body if callers may see that.
    bodies: Vec<Option<&'a Term>>,
    /// For each procedure, its size if it is written out in place.
    weights: Vec<Option<usize>>,
    /// For each procedure, whether callers may see all that a run of it evaluates.
    is_evident: Vec<bool>,
    values: RefCell<FxHashMap<Evaluation, Option<Value>>>,
}

fn applies(term: &Term, test: impl Fn(&Op) -> bool) -> bool {
    term.any(|part| part.as_app().is_some_and(|(op, _)| test(op)))
}

fn parts(value: &Value) -> usize {
    value.parts().iter().map(parts).sum::<usize>() + 1
}

impl<'a> Definitions<'a> {
    pub fn new(program: &'a Program, graph: &CallGraph) -> Self {
        let is_foreign = |body: &Term| applies(body, |op| matches!(op, Op::Foreign(_)));
        let bodies = Vec::from_iter(program.procedures.iter().map(|procedure| {
            procedure.definition().filter(|body| procedure.interface.trust == Trust::Verified || !is_foreign(body))
        }));
        let is_plain = Vec::from_iter(bodies.iter().map(|body| body.is_some_and(|body| !is_foreign(body))));
        let (mut is_evident, mut weights) = (vec![true; bodies.len()], vec![None; bodies.len()]);
        for group in graph.groups() {
            let all =
                group.iter().all(|&id| is_plain[id.0] && graph.callees(id).iter().all(|callee| is_evident[callee.0]));
            group.iter().for_each(|id| is_evident[id.0] = all);
        }
        let mut is_over_indices = vec![false; bodies.len()];
        for &id in graph.groups().iter().flatten().filter(|&&id| bodies[id.0].is_some() && !graph.is_recursive(id)) {
            let mut weight = 0;
            is_over_indices[id.0] = graph.callees(id).iter().any(|callee| is_over_indices[callee.0])
                || bodies[id.0].is_some_and(|body| body.any(|term| matches!(term.kind(), Kind::Ranged(..))));
            Term::visit(bodies[id.0], |term| {
                let callee =
                    if let Some((Op::Call(call), _)) = term.as_app() { weights[call.procedure.0] } else { None };
                weight += callee.unwrap_or(1);
                true
            });
            let most = if is_over_indices[id.0] { MOST_INLINE_OVER_INDICES } else { MOST_INLINE };
            weights[id.0] = Some(weight).filter(|&weight| weight <= most);
        }
        let machine = Machine::within(program, ProcedureId(0));
        Definitions { machine, bodies, weights, is_evident, values: RefCell::default() }
    }

    pub fn body(&self, id: ProcedureId) -> Option<&'a Term> {
        self.bodies[id.0]
    }

    pub fn is_inline(&self, id: ProcedureId) -> bool {
        self.weights[id.0].is_some()
    }

    /// The result of a call on known arguments, if it is small and every run passes all checks and gives it.
    pub fn literal(&self, id: ProcedureId, args: &[Term], is_written: bool) -> Option<Term> {
        let value = self.call(id, args, is_written, &mut FxHashMap::default())?;
        (parts(&value) <= MOST_PARTS).then(|| Term::literal(&value))
    }

    fn call(
        &self,
        id: ProcedureId,
        args: &[Term],
        is_written: bool,
        done: &mut FxHashMap<Term, Value>,
    ) -> Option<Value> {
        if !self.is_evident[id.0] || !args.iter().all(Term::is_ground) {
            return None;
        }
        let steps = if is_written || args.is_empty() { WRITTEN_CALL_STEPS } else { CALL_STEPS };
        let key = (id, args.iter().map(|arg| self.value(arg, done)).collect::<Option<Vec<Value>>>()?, steps);
        let mut values = self.values.borrow_mut();
        let run = |(_, args, _): &(ProcedureId, Vec<Value>, u64)| {
            let run =
                self.machine.at(id).run(args, &mut |_| Value::Int(0), Limits { steps, deadline: Deadline::NEVER });
            run.result.filter(|_| !run.chose && matches!(run.outcome, Outcome::Finished(_)))
        };
        values.entry(key).or_insert_with_key(run).clone()
    }

    fn value(&self, term: &Term, done: &mut FxHashMap<Term, Value>) -> Option<Value> {
        let value = match term.kind() {
            Kind::Const(value) => return Some(value.clone()),
            _ if let Some(known) = done.get(term) => return Some(known.clone()),
            Kind::App(Op::Call(call), args) => self.call(call.procedure, args, false, done)?,
            Kind::App(op, operands) => {
                op.apply(&operands.iter().map(|part| self.value(part, done)).collect::<Option<Vec<_>>>()?).ok()?
            }
            _ => return None,
        };
        done.insert(term.clone(), value.clone());
        Some(value)
    }
}
