//! Closes the procedures. One is lowered with free variables: state, the heap, and what a lambda or a local function
//! sees around it. Here they become further inputs, and each call passes them on.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use verif_ir::{
    Block, Call, Callee, Duty, Kind, ObligationId, Op, Procedure, ProcedureId, Set, Shape, Statement, StatementKind,
    Term, Type as Sort, Var,
};

use super::output::{Job, Output};
use super::{membership, shapes, terms};

/// What the text of a procedure names.
#[derive(Default)]
pub struct Uses {
    pub vars: Set<Var>,
    /// The variables of its binders.
    bound: Set<Var>,
    pub callees: Set<ProcedureId>,
}

impl Uses {
    pub fn of(procedure: &Procedure) -> Uses {
        let mut uses = Uses::default();
        Statement::visit(&procedure.body, &mut |statement| {
            uses.vars.extend(statement.assigned().cloned());
            if let StatementKind::Call(call) | StatementKind::Spawn(call) = &statement.kind
                && let Callee::Procedure(id, _) = call.callee
            {
                uses.callees.insert(id);
            }
        });
        uses.add(procedure.terms());
        uses
    }

    fn add<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>) {
        Term::visit(terms, |term| {
            match term.as_app() {
                Some((Op::Call(call), _)) => drop(self.callees.insert(call.procedure)),
                Some((Op::Closure(id, _), _)) => drop(self.callees.insert(*id)),
                _ => self.bound.extend(term.bound_vars().iter().cloned()),
            }
            self.vars.extend(term.as_var());
            true
        });
    }
}

struct Open {
    uses: Uses,
    /// What it must be given besides its own inputs.
    captured: Set<Var>,
    /// For each input that has been described so far: what its type says, and its shape.
    described: FxHashMap<Var, (Term, Shape)>,
}

#[derive(Default)]
pub struct Captures {
    /// By [`ProcedureId`].
    open: Vec<Open>,
}

/// A function value gets what it has captured first, and so does a claim that something exists.
fn comes_first(job: &Job) -> bool {
    matches!(job, Job::Closure(_) | Job::Satisfiability(..))
}

impl Captures {
    /// Takes in the procedures that have been lowered. Describing their inputs may ask for more, and then this says so.
    pub fn advance(&mut self, out: &mut Output) -> bool {
        for (index, procedure) in out.jobs.values().enumerate().skip(self.open.len()) {
            let mut uses = Uses::of(procedure.as_ref().expect("every job is done"));
            uses.vars.extend(out.needs.get(&ProcedureId(index)).into_iter().flatten().cloned());
            self.open.push(Open { uses, captured: Set::default(), described: FxHashMap::default() });
        }
        self.spread(out);
        let mut is_new = false;
        for (index, open) in self.open.iter_mut().enumerate() {
            let own = out.jobs[index].as_ref().expect("every job is done").inputs.clone();
            for input in own.into_iter().chain(open.captured.clone()) {
                if !open.described.contains_key(&input) {
                    let description = describe(out, &input);
                    open.uses.add([&description.0]);
                    open.described.insert(input, description);
                    is_new = true;
                }
            }
        }
        is_new
    }

    fn spread(&mut self, out: &Output) {
        let (globals, mut callers) = (out.globals(), vec![Vec::new(); self.open.len()]);
        let globals = Set::from_iter(globals.iter().flat_map(|global| [&global.var, &global.old]));
        let mut pending = Vec::new();
        for (index, open) in self.open.iter().enumerate() {
            open.uses.callees.iter().for_each(|callee| callers[callee.0].push(index));
            pending.extend(open.uses.vars.iter().rev().map(|var| (index, var.clone())));
            pending.extend(
                open.uses
                    .callees
                    .iter()
                    .flat_map(|callee| &self.open[callee.0].captured)
                    .map(|var| (index, var.clone())),
            );
        }
        let own =
            Vec::from_iter(out.jobs.values().flatten().map(|procedure| (procedure, Set::from_iter(procedure.vars()))));
        while let Some((index, var)) = pending.pop() {
            let (open, (procedure, own)) = (&mut self.open[index], &own[index]);
            // A `let` of a slot only hides it for a while.
            let is_bound = open.uses.bound.contains(&var) && !out.assignable.contains(&var);
            let is_seen = procedure.is_effectful() && globals.contains(&var);
            if !(is_bound || is_seen || own.contains(&var)) && open.captured.insert(var.clone()) {
                pending.extend(callers[index].iter().map(|&caller| (caller, var.clone())));
            }
        }
    }

    pub fn of(&self, id: ProcedureId) -> &Set<Var> {
        &self.open[id.0].captured
    }

    /// The closed procedure, in which each obligation has the id that `ids` gives it.
    pub fn close(
        &self,
        id: ProcedureId,
        job: &Job,
        mut procedure: Procedure,
        globals: &Set<Var>,
        ids: &[ObligationId],
    ) -> Procedure {
        let open = &self.open[id.0];
        let place = if comes_first(job) { 0 } else { procedure.inputs.len() };
        procedure.inputs.splice(place..place, open.captured.iter().cloned());
        let (typings, shapes): (Vec<Term>, _) =
            procedure.inputs.iter().map(|input| open.described[input].clone()).unzip();
        let is_claim = matches!(job, Job::Satisfiability(..));
        let contract = &mut procedure.interface.contract;
        contract.input_types.splice(..0, typings.into_iter().filter(|fact| is_claim || fact.as_bool() != Some(true)));
        procedure.interface.shapes = shapes;
        let mut rewriter = Rewriter {
            captures: self,
            ids,
            renamed: FxHashMap::default(),
            done: FxHashMap::default(),
            inputs: Set::default(),
        };
        for input in &mut procedure.inputs {
            rewriter.inputs.insert(input.clone());
            if globals.contains(input) {
                let own = input.fresh();
                rewriter.renamed.insert(std::mem::replace(input, own.clone()), own);
            }
        }
        rewriter.inputs.extend(globals.iter().chain(&procedure.locals).cloned());
        let contract = &mut procedure.interface.contract;
        for formula in contract.input_types.iter_mut().chain(&mut contract.requires).chain(&mut contract.result_types) {
            *formula = rewriter.term(formula);
        }
        for clause in &mut contract.ensures {
            (clause.duty, clause.formula) = (rewriter.duty(clause.duty), rewriter.term(&clause.formula));
        }
        rewriter.block(&mut procedure.body);
        procedure
    }

    /// The shape without the predicates that need more than a value and the heap. The types of inputs still have them.
    pub fn loosened(&self, shape: &Shape) -> Shape {
        let inner = |shape: &Shape| Box::new(self.loosened(shape));
        match shape {
            Shape::Where(wider, id)
                if self.of(*id).len() > 1 || self.of(*id).iter().any(|var| *var.ty() != Sort::Heap) =>
            {
                self.loosened(wider)
            }
            Shape::Where(wider, id) => Shape::Where(inner(wider), *id),
            Shape::Seq(element) => Shape::Seq(inner(element)),
            Shape::Set(element) => Shape::Set(inner(element)),
            Shape::Map(key, value) => Shape::Map(inner(key), inner(value)),
            Shape::NonEmpty(whole) => Shape::NonEmpty(inner(whole)),
            Shape::Ref(cell) => Shape::Ref(inner(cell)),
            Shape::Record { fields, .. } => {
                shapes::record(fields.iter().map(|(name, field)| (name.clone(), self.loosened(field))))
            }
            Shape::Union(shapes) => Shape::Union(shapes.iter().map(|shape| self.loosened(shape)).collect()),
            Shape::Function { signature, result, is_effectful } => {
                Shape::Function { signature: *signature, result: inner(result), is_effectful: *is_effectful }
            }
            Shape::Of(_)
            | Shape::Parameter
            | Shape::Null
            | Shape::Constant(_)
            | Shape::AtLeast(_)
            | Shape::Named(_) => shape.clone(),
        }
    }
}

fn describe(out: &mut Output, input: &Var) -> (Term, Shape) {
    let Some(ty) = out.types.get(input).filter(|_| !out.is_for_run).cloned() else {
        return (terms::truth(true), Shape::Of(input.ty().clone()));
    };
    let typing = membership::typing(out, input, &ty);
    (terms::all([typing].into_iter().chain(out.facts.get(input).cloned())), shapes::shape(out, &ty))
}

struct Rewriter<'r> {
    captures: &'r Captures,
    ids: &'r [ObligationId],
    /// The variables that the procedure has throughout, so that no binder may have them.
    inputs: Set<Var>,
    renamed: FxHashMap<Var, Var>,
    done: FxHashMap<Term, Term>,
}

impl Rewriter<'_> {
    fn duty(&self, duty: Duty) -> Duty {
        duty.obligation().map_or(duty, |id| Duty::Prove(self.ids[id.0]))
    }

    fn passed(&self, callee: ProcedureId) -> impl Iterator<Item = Term> {
        self.captures.of(callee).iter().map(|var| self.renamed.get(var).unwrap_or(var).term())
    }

    fn term(&mut self, term: &Term) -> Term {
        if let Some(known) = self.done.get(term) {
            return known.clone();
        }
        let result = match term.kind() {
            Kind::Const(_) => return term.clone(),
            Kind::Var { .. } => {
                return term.as_var().and_then(|var| self.renamed.get(&var)).map_or(term.clone(), Var::term);
            }
            Kind::App(op, operands) => {
                let mut operands = Vec::from_iter(operands.iter().map(|operand| self.term(operand)));
                let op = match op {
                    Op::Call(call) => {
                        operands.extend(self.passed(call.procedure));
                        Op::Call(Arc::new(Call { precondition: self.duty(call.precondition), ..Call::clone(call) }))
                    }
                    Op::Closure(id, _) => {
                        operands.extend(self.passed(*id));
                        op.clone()
                    }
                    Op::Check(duty) => Op::Check(self.duty(*duty)),
                    _ => op.clone(),
                };
                Term::app(op, operands)
            }
            Kind::Quantified(quantifier, vars, body) => Term::quantified(*quantifier, vars.to_vec(), self.term(body)),
            Kind::Ranged(..) => unreachable!("a range is a set here"),
            Kind::Bound(binder, var, parts) if self.inputs.contains(var) => {
                let (source, own) = (self.term(&parts[0]), var.fresh());
                let outer = (self.renamed.clone(), std::mem::take(&mut self.done));
                self.renamed.insert(var.clone(), own.clone());
                let body = self.term(&parts[1]);
                (self.renamed, self.done) = outer;
                Term::bound(*binder, own, source, body)
            }
            Kind::Bound(binder, var, parts) => {
                Term::bound(*binder, var.clone(), self.term(&parts[0]), self.term(&parts[1]))
            }
        };
        self.done.insert(term.clone(), result.clone());
        result
    }

    fn block(&mut self, block: &mut Block) {
        use StatementKind::*;
        for statement in block {
            match &mut statement.kind {
                Assign(_, term) | Assume(term) | Await(term) => *term = self.term(term),
                Check(id, term) => (*id, *term) = (self.ids[id.0], self.term(term)),
                If(condition, then, otherwise) => {
                    *condition = self.term(condition);
                    self.block(then);
                    self.block(otherwise);
                }
                Loop(inner) => {
                    inner.invariants.iter_mut().for_each(|invariant| *invariant = self.term(invariant));
                    self.block(&mut inner.body);
                }
                Labelled(_, body) => self.block(body),
                Call(call) | Spawn(call) => {
                    call.args.iter_mut().for_each(|arg| *arg = self.term(arg));
                    if let Callee::Procedure(id, duty) = &mut call.callee {
                        call.args.extend(self.passed(*id));
                        *duty = self.duty(*duty);
                    }
                }
                Havoc(_) | Break(_) | Return => {}
            }
        }
    }
}
