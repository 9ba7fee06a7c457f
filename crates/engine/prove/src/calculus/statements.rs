//! Symbolic execution of statements.

use verif_eval::Site;
use verif_ir::{
    CallStatement, Callee, Duty, Global, Loop, LoopId, Map, Nature, Op, ProcedureId, Program, Set, Shape, Statement,
    StatementKind, Term, Trust, Type, Var,
};
use verif_source::Span;

use super::carried::{carried, fields_written};
use super::evaluated::{Evaluated, Fault, Sequence};
use super::state::State;
use super::terms::{Evaluator, Values};
use super::{Abstracted, Abstraction, Conditions, calls};

/// How many terms of its callees' bodies are written out within one procedure.
const MOST_INLINED: usize = 3_000;

/// What becomes of loops.
#[derive(Clone, Copy)]
pub(crate) enum Loops {
    /// Each is known by its invariants, and by what it leaves unchanged.
    Cut,
    /// Only the runs with at most so many passes are followed. That proves nothing.
    Unrolled(usize),
}

pub(crate) fn conditions(evaluator: &mut Evaluator, id: ProcedureId, loops: Loops) -> Conditions {
    let mut executor = Executor::new(evaluator, id, loops);
    executor.procedure();
    executor.conditions
}

pub(super) struct Executor<'a, 'e> {
    evaluator: &'e mut Evaluator<'a>,
    program: &'a Program,
    id: ProcedureId,
    loops: Loops,
    conditions: Conditions,
    noted_calls: Set<Term>,
    /// The paths that have left each enclosing loop or block.
    breaks: Map<LoopId, Option<State>>,
    returns: Vec<State>,
    /// Whether this is a callee's body, whose claims are the callee's own.
    is_inlined: bool,
    inlined_terms: usize,
}

impl<'a, 'e> Executor<'a, 'e> {
    pub fn new(evaluator: &'e mut Evaluator<'a>, id: ProcedureId, loops: Loops) -> Self {
        let (program, conditions) = (
            evaluator.context.program,
            Conditions { goals: Map::default(), entered: Term::constant(true), abstractions: Vec::new() },
        );
        let (noted_calls, breaks, returns, is_inlined, inlined_terms) = Default::default();
        Executor { evaluator, program, id, loops, conditions, noted_calls, breaks, returns, is_inlined, inlined_terms }
    }

    /// Gives the paths that reach the postconditions.
    pub fn procedure(&mut self) -> Vec<State> {
        let procedure = &self.program[self.id];
        let contract = &procedure.interface.contract;
        let mut state = State::new(Values::default());
        let globals = if procedure.is_effectful() { &self.program.globals[..] } else { &[] };
        for var in procedure.inputs.iter().chain(globals.iter().map(|global| &global.var)) {
            state.values.insert(var.clone(), self.evaluator.heaps.introduce(var.clone()));
        }
        state.values.extend(globals.iter().map(|global| (global.old.clone(), global.var.term())));
        // No call evaluates the types, so they take no step of a recursion.
        let watched = std::mem::take(&mut self.evaluator.steps);
        for formula in self.typing_of(globals).into_iter().chain(&contract.input_types) {
            self.require(&mut state, formula, Duty::Assume, procedure.span);
        }
        self.evaluator.steps = watched;
        for formula in &contract.requires {
            self.require(&mut state, formula, Duty::Assume, procedure.span);
        }
        state.learn(self.evaluator.established([], (self.id, Site::Entry), &state.values));
        self.conditions.entered = state.known();

        let end = self.block(&procedure.body, Some(state));
        let exits = Vec::from_iter(std::mem::take(&mut self.returns).into_iter().chain(end));
        for mut state in exits.iter().cloned() {
            state.values.extend(procedure.inputs.iter().map(|var| (var.clone(), var.term())));
            for clause in &contract.ensures {
                self.require(&mut state, &clause.formula, clause.duty, clause.span);
            }
            self.claim(&mut state, Site::Exit);
        }
        exits
    }

    /// What may be assumed of globals. While they are being set up, that is nothing.
    fn typing_of(&self, globals: impl IntoIterator<Item = &'a Global>) -> Vec<&'a Term> {
        globals.into_iter().filter(|_| self.program.start != Some(self.id)).map(|global| &global.typing).collect()
    }

    fn take(&mut self, state: &mut State, steps: Sequence) {
        for (fault, failure) in steps.failures.into_iter().filter(|_| !self.is_inlined) {
            let goal = state.and(&failure);
            if let (Fault::Claim(claim), false) = (fault, goal.as_bool() == Some(false)) {
                self.conditions.goals.entry(claim).or_default().push(goal);
            }
        }
        state.learn(steps.passed);
    }

    fn claim(&mut self, state: &mut State, site: Site) {
        let mut steps = Sequence::new();
        self.evaluator.claim(self.id, site, &state.values, &mut steps);
        self.take(state, steps);
    }

    fn note(&mut self, state: &State, span: Span, kind: Abstracted) {
        self.conditions.abstractions.push(Abstraction { span, reached: state.decisions(), kind });
    }

    /// Evaluates a term, and notes the calls in it that are known only by their contracts.
    fn evaluate(&mut self, state: &State, term: &Term, span: Span) -> Evaluated {
        let evaluated = self.evaluator.evaluate(term, &state.values);
        let mut calls = Vec::new();
        if term.any(|term| matches!(term.as_app(), Some((Op::Call(_) | Op::Invoke, _)))) {
            Term::visit([&evaluated.value, &evaluated.done], |term| {
                match term.as_app() {
                    Some((Op::Call(call), _)) if self.program[call.procedure].interface.nature == Nature::Opaque => {
                        calls.push((Some(call.procedure), term));
                    }
                    Some((Op::Invoke, _)) => calls.push((None, term)),
                    _ => {}
                }
                term.as_app().is_some()
            });
        }
        calls.sort_by_key(|(_, call)| call.depth());
        for (procedure, call) in calls {
            if self.noted_calls.insert(call.clone()) {
                let args = call.children()[usize::from(procedure.is_none())..].to_vec();
                self.note(state, span, Abstracted::Call { procedure, args, result: Some(call.clone()) });
            }
        }
        evaluated
    }

    fn value(&mut self, state: &mut State, term: &Term, span: Span) -> Term {
        let mut steps = Sequence::new();
        let value = steps.value(self.evaluate(state, term, span));
        self.take(state, steps);
        value
    }

    fn require(&mut self, state: &mut State, formula: &Term, duty: Duty, span: Span) {
        let mut steps = Sequence::new();
        steps.require(self.evaluate(state, formula, span), Fault::of(duty));
        self.take(state, steps);
    }

    fn havoc(&mut self, state: &mut State, var: &Var) -> Term {
        let value = self.evaluator.heaps.introduce(var.fresh());
        state.values.insert(var.clone(), value.clone());
        value
    }

    /// Gives the paths that run off the block's end.
    fn block(&mut self, block: &[Statement], state: Option<State>) -> Option<State> {
        block.iter().try_fold(state?, |state, statement| self.statement(statement, state).filter(|s| !s.is_dead()))
    }

    fn statement(&mut self, statement: &Statement, mut state: State) -> Option<State> {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Assign(var, term) => {
                let value = self.value(&mut state, term, span);
                state.values.insert(var.clone(), value);
            }
            StatementKind::Havoc(var) => _ = self.havoc(&mut state, var),
            StatementKind::Assume(formula) => self.require(&mut state, formula, Duty::Assume, span),
            StatementKind::Check(id, formula) => self.require(&mut state, formula, Duty::Prove(*id), span),
            StatementKind::Call(call) => self.call(call, &mut state, span),
            StatementKind::Spawn(_) | StatementKind::Await(_) => unreachable!("a program with threads is only run"),
            StatementKind::If(condition, then, otherwise) => {
                let Evaluated { value, holds, fails, failures, .. } = self.evaluate(&state, condition, span);
                self.take(&mut state, Sequence { failures, ..Sequence::new() });
                let decision = if value.has_quantifier() { Var::new("branch", Type::Bool).term() } else { value };
                let mut other = state.clone();
                state.decide(decision.clone(), holds);
                other.decide(decision.not(), fails);
                let [state, other] = [state, other].map(|state| Some(state).filter(|state| !state.is_dead()));
                return State::merge(self.block(then, state), self.block(otherwise, other));
            }
            StatementKind::Labelled(id, body) => {
                let end = self.block(body, Some(state));
                return State::merge(self.breaks.swap_remove(id).flatten(), end);
            }
            StatementKind::Loop(inner) => {
                match self.loops {
                    Loops::Cut => self.cut(inner, state, span),
                    Loops::Unrolled(passes) => {
                        // Each further level of loops would multiply the size by the number of passes again.
                        self.loops = Loops::Unrolled(passes.div_ceil(2) - usize::from(passes == 1));
                        (0..=passes).try_fold(state, |state, _| self.block(&inner.body, Some(state)));
                        self.loops = Loops::Unrolled(passes);
                    }
                }
                return self.breaks.swap_remove(&inner.id).flatten();
            }
            StatementKind::Break(id) => {
                let leaving = self.breaks.entry(*id).or_default();
                *leaving = State::merge(leaving.take(), Some(state));
                return None;
            }
            StatementKind::Return => {
                self.returns.push(state);
                return None;
            }
        }
        Some(state)
    }

    fn cut(&mut self, inner: &Loop, mut state: State, span: Span) {
        let site = Site::Loop(inner.id);
        self.claim(&mut state, site);
        let changed = carried(inner, &self.program.globals);

        let before = state.values.clone();
        let heap = self.program.heap().map(|global| &global.var).filter(|heap| changed.contains(*heap));
        let written = heap.and_then(|heap| self.written_by(inner, heap, &changed, &before));
        self.evaluator.heaps.begin_event();
        let values = Vec::from_iter(changed.iter().map(|var| (var.clone(), self.havoc(&mut state, var))));
        self.note(
            &state,
            span,
            Abstracted::Loop(inner.id, values.into_iter().filter(|(var, _)| before.contains_key(var)).collect()),
        );
        if let Some((heap, fields)) = heap.and_then(|heap| Some((heap, fields_written(self.program, inner, heap)?))) {
            state.learn(self.evaluator.heaps.frame_fields(&before[heap], &state.values[heap], &fields));
        }
        if let (Some(heap), Some(written)) = (heap, written) {
            state.learn(self.frame(&before[heap], &state.values[heap], &written));
        }
        let typing = self.typing_of(self.program.globals.iter().filter(|global| changed.contains(&global.var)));
        let formulas = typing.into_iter().chain(&inner.invariants);
        state.learn(self.evaluator.established(formulas, (self.id, site), &state.values));
        let read = |state: &State| Vec::from_iter(changed.iter().map(|var| state.values[var].clone()));
        let (at_top, is_watched) = (read(&state), self.evaluator.steps.cycle == Some(inner.id) && !self.is_inlined);
        if let Some(mut end) = self.block(&inner.body, Some(state)) {
            if is_watched {
                let step = self.evaluator.steps.pass(&at_top, read(&end), before.values());
                self.take(&mut end, Sequence { failures: [step].into_iter().collect(), ..Sequence::new() });
            }
            self.claim(&mut end, site);
        }
    }

    /// Values that reach all the older cells that a loop can write, if that can be told before it starts.
    fn written_by(
        &mut self,
        inner: &Loop,
        heap: &Var,
        changed: &Set<Var>,
        before: &Values,
    ) -> Option<Vec<(Shape, Term)>> {
        let mut roots = Some(Vec::new());
        let cell = Shape::Ref(Box::new(Shape::Null));
        Statement::visit(&inner.body, &mut |statement| match &statement.kind {
            StatementKind::Assign(var, value) if var == heap => {
                let mut value = value;
                while let Some((op, operands)) = value.as_app() {
                    match op {
                        Op::Check(_) => value = &operands[1],
                        Op::Allocate => value = &operands[0],
                        Op::Write => {
                            roots.iter_mut().for_each(|roots| roots.push((cell.clone(), operands[1].clone())));
                            value = &operands[0];
                        }
                        _ => break,
                    }
                }
                roots.take_if(|_| *value != **heap);
            }
            StatementKind::Call(call) => match (&mut roots, self.roots(call, &call.args, |var| var.term())) {
                (Some(roots), Some(more)) => roots.extend(more),
                _ => roots = None,
            },
            _ => _ = roots.take_if(|_| statement.assigned() == Some(heap)),
        });
        let mut roots = roots?;
        roots.retain(|(shape, _)| self.evaluator.heaps.has_references(shape, &mut Vec::new()));
        let evaluate = |(shape, term): (Shape, Term)| {
            let is_fixed = self.evaluator.heaps.is_flat(&shape, 0) && term.vars().is_disjoint(changed);
            is_fixed.then(|| (shape, self.evaluator.evaluate(&term, before).value))
        };
        roots.into_iter().map(evaluate).collect()
    }

    /// The values through which a call can get at cells. None where it is not known what is called.
    fn roots(&self, call: &CallStatement, args: &[Term], value: impl Fn(&Var) -> Term) -> Option<Vec<(Shape, Term)>> {
        let Callee::Procedure(id, _) = call.callee else { return None };
        let globals = self.program.globals.iter().filter(|global| *global.var.ty() != Type::Heap);
        let args = args.iter().enumerate().map(|(n, arg)| (self.program[id].shape(n), arg.clone()));
        Some(args.chain(globals.map(|global| (global.shape.clone(), value(&global.var)))).collect())
    }

    fn frame(&mut self, before: &Term, after: &Term, roots: &[(Shape, Term)]) -> Term {
        self.evaluator.heaps.frame(before, after, |heaps, cell| {
            Term::or(roots.iter().map(|(shape, value)| heaps.reaches(shape, value, before, cell)))
        })
    }

    fn may_inline(&mut self, id: ProcedureId) -> bool {
        let (callee, is_recursive) = (&self.program[id], self.evaluator.context.graph.is_recursive(id));
        if !callee.interface.shows_body || callee.interface.trust != Trust::Verified || is_recursive {
            return false;
        }
        let total = self.inlined_terms + Term::size(callee.terms());
        self.inlined_terms = if total <= MOST_INLINED { total } else { self.inlined_terms };
        total <= MOST_INLINED
    }

    /// Follows a callee's body. `entry` has its inputs and the globals.
    fn inline(&mut self, id: ProcedureId, result: Option<&Var>, mut entry: Values, state: &mut State) {
        let (callee, globals) = (&self.program[id], &self.program.globals);
        let mut inner = state.clone();
        inner.values.clone_from(&entry);
        let outer = (std::mem::take(&mut self.returns), std::mem::replace(&mut self.is_inlined, true));
        let end = self.block(&callee.body, Some(inner));
        let exits = std::mem::replace(&mut self.returns, outer.0);
        self.is_inlined = outer.1;
        let outputs = Vec::from_iter(globals.iter().map(|global| &global.var).chain(&callee.interface.result));
        let exits = exits.into_iter().chain(end).map(|mut exit| {
            exit.values.retain(|var, _| outputs.contains(&var));
            Some(exit)
        });
        let Some(mut exit) = exits.fold(None, State::merge) else { return state.learn(Term::constant(false)) };
        let changed = std::mem::replace(&mut exit.values, std::mem::take(&mut state.values));
        entry.extend(changed);
        exit.values.extend(globals.iter().map(|global| (global.var.clone(), entry[&global.var].clone())));
        exit.values
            .extend(result.cloned().zip(callee.interface.result.as_ref().and_then(|var| entry.get(var)).cloned()));
        exit.learn(calls::promised(self.evaluator, id, &entry));
        *state = exit;
    }

    fn call(&mut self, call: &CallStatement, state: &mut State, span: Span) {
        let mut args = Vec::from_iter(call.terms().map(|term| self.value(state, term, span)));
        let args = args.split_off(args.len() - call.args.len());
        let globals = &self.program.globals;
        let before = |var: &Var| state.values[var].clone();
        let roots = self.roots(call, &args, before);
        let mut values: Values =
            globals.iter().flat_map(|g| [&g.var, &g.old].map(|var| (var.clone(), before(&g.var)))).collect();
        let procedure = if let Callee::Procedure(id, duty) = call.callee {
            values.extend(self.program[id].inputs.iter().cloned().zip(args.iter().cloned()));
            let mut steps = calls::admit(self.evaluator, id, &values, duty);
            let passed = args.iter().cloned().chain(globals.iter().map(|global| before(&global.var)));
            steps.may_fail(self.evaluator.descent(id, &Vec::from_iter(passed)));
            self.take(state, steps);
            if self.may_inline(id) {
                return self.inline(id, call.result.as_ref(), values, state);
            }
            Some(id)
        } else {
            None
        };

        self.evaluator.heaps.begin_event();
        for global in globals.iter().filter(|global| !global.is_final) {
            let after = self.havoc(state, &global.var);
            let before = values.insert(global.var.clone(), after.clone()).expect("a global's value");
            match (global.var.ty(), procedure.and_then(|id| self.program[id].interface.writes.as_ref()), &roots) {
                (Type::Heap, Some(fields), _) => {
                    state.learn(self.evaluator.heaps.frame_fields(&before, &after, fields))
                }
                (Type::Heap, None, Some(roots)) => state.learn(self.frame(&before, &after, roots)),
                _ => {}
            }
        }
        for typing in self.typing_of(globals) {
            state.learn(self.evaluator.evaluate(typing, &values).holds);
        }
        let declared = procedure.and_then(|id| self.program[id].interface.result.as_ref());
        let result = declared.or(call.result.as_ref()).map(|var| self.evaluator.heaps.introduce(var.fresh()));
        values.extend(declared.cloned().zip(result.clone()));
        state.values.extend(call.result.clone().zip(result.clone()));
        procedure.into_iter().for_each(|id| state.learn(calls::promised(self.evaluator, id, &values)));
        self.note(state, span, Abstracted::Call { procedure, args, result });
    }
}
