//! Loops. The core's loop only assumes its invariants, so they are checked here on each path to its head.

use verif_ir::{self as ir, Block, LoopId, Op, Set, StatementKind as Core, Term};
use verif_source::Span;

use super::LoopSite;
use super::expression::{self, formula};
use super::frame::{Answerable, Frame, Heap};
use super::statement::{self, Surroundings, jump};
use super::terms::{at_most, not};
use crate::typed::{ExprId, ExprKind, LocalId, Loop, LoopForm, Program, Range, Statement, StatementKind};

/// Nested `do` loops double the code at each level.
const MOST_DOUBLINGS: u32 = 10;

pub fn lower(f: &mut Frame, around: &mut Surroundings, written: &Loop, span: Span) {
    let (outer_break, outer_continue, outer_scope) = (around.on_break, around.on_continue, around.scope.len());
    let assigned = assigned(f.out.program, &written.body);
    match &written.form {
        LoopForm::While(condition) => repeat(f, around, written, &assigned, Test::While(*condition), span),
        LoopForm::For(range) => {
            let test = counter(f, range, &assigned, span);
            around.scope.push(range.variable);
            repeat(f, around, written, &assigned, test, span);
        }
        LoopForm::DoWhile(_) if around.doublings >= MOST_DOUBLINGS => {
            f.out.cannot_model("`do` loops nested more than ten deep")
        }
        // The invariant need not hold before the first pass, which therefore stands before the loop.
        LoopForm::DoWhile(condition) => {
            let whole = f.out.origins.label(None);
            around.on_break = Some(whole);
            around.doublings += 1;
            let block = f.nested(|f| {
                iteration(f, around, written, span);
                repeat(f, around, written, &assigned, Test::While(*condition), span);
            });
            around.doublings -= 1;
            labelled(f, whole, block, span);
        }
    }
    (around.on_break, around.on_continue) = (outer_break, outer_continue);
    around.scope.truncate(outer_scope);
}

enum Test {
    While(ExprId),
    Count { counter: ir::Var, start: Term, end: Term },
}

fn counter(f: &mut Frame, range: &Range, assigned: &Set<LocalId>, span: Span) -> Test {
    let bounds = expression::bounds(f, range);
    let counter = f.declare(range.variable);
    f.assign(&counter, bounds[0].clone(), span);
    // A bound that cannot change keeps its own form, in which an inferred invariant can be written.
    let [start, end] =
        [(range.start, counter.term(), "start"), (range.end, bounds[1].clone(), "end")].map(|(expr, term, name)| {
            if is_stable(f.out.program, expr, assigned) {
                f.answered_by(Answerable::Nobody, |f| expression::integer(f, expr))
            } else {
                f.save(name, term, span)
            }
        });
    Test::Count { counter, start, end }
}

fn is_stable(program: &Program, expr: ExprId, assigned: &Set<LocalId>) -> bool {
    program.descendants(expr).all(|part| match &part.kind {
        ExprKind::Local(local) => !assigned.contains(local),
        ExprKind::Static(id) => program[*id].modifiers.is_final,
        ExprKind::Literal(_)
        | ExprKind::Unary(..)
        | ExprKind::Binary(..)
        | ExprKind::Field(..)
        | ExprKind::Index(..) => true,
        _ => false,
    })
}

fn repeat(f: &mut Frame, around: &mut Surroundings, written: &Loop, assigned: &Set<LocalId>, test: Test, span: Span) {
    let unassigned = f.out.program.unassigned.get(&span).cloned().unwrap_or_default();
    let in_scope: Vec<LocalId> = around.scope.iter().copied().filter(|local| !unassigned.contains(local)).collect();
    let variables = in_scope.iter().map(|local| f.values[local].clone()).collect();
    let narrowed =
        written.narrowed.iter().filter_map(|(local, ty)| Some((f.values.get(local)?.clone(), *ty))).collect();
    let is_method = matches!(f.heap, Heap::Global);
    let site = LoopSite { header: span, after_invariant: written.after_invariant, variables, narrowed, is_method };
    // The copies of a loop within a `do` are one loop to the user, and so must share what is inferred for it.
    let id = *around.loops.entry(span).or_insert_with(|| f.out.origins.label(f.setting.is_verified.then_some(site)));
    around.on_break = Some(id);

    let mut invariants = Vec::new();
    for local in in_scope.into_iter().filter(|local| assigned.contains(local)) {
        let narrowed = written.narrowed.iter().find(|fact| fact.0 == local).map(|fact| fact.1);
        for ty in [f.out.program[local].ty].into_iter().chain(narrowed) {
            invariants.push(f.typing(&f.values[&local].clone(), ty));
        }
    }
    if let Test::Count { counter, start, end } = &test {
        invariants.extend([at_most(start, counter), at_most(counter, end)]);
    }
    invariants
        .extend(written.invariant.iter().map(|&clause| f.answered_by(Answerable::Nobody, |f| formula(f, clause))));
    invariants.retain(|invariant| invariant.as_bool() != Some(true));

    check(f, written, "invariant on entry");
    let body = f.nested(|f| {
        let goes_on = match &test {
            Test::While(condition) => formula(f, *condition),
            Test::Count { counter, end, .. } => Term::app(Op::Lt, [counter.term(), end.clone()]),
        };
        f.emit(Core::If(not(goes_on), vec![jump(id, span)], Vec::new()), span);
        iteration(f, around, written, span);
        if let Test::Count { counter, .. } = &test {
            f.assign(counter, Term::app(Op::Add, [counter.term(), Term::int(1)]), span);
        }
        check(f, written, "invariant preserved");
    });
    f.emit(Core::Loop(ir::Loop { id, invariants, body }), span);
}

fn check(f: &mut Frame, written: &Loop, kind: &'static str) {
    for &clause in &written.invariant {
        let (holds, span) = (formula(f, clause), f.span(clause));
        let duty = f.duty(kind, span, |f| f.quote(clause));
        f.require(duty, holds, span);
    }
}

fn iteration(f: &mut Frame, around: &mut Surroundings, written: &Loop, span: Span) {
    let id = f.out.origins.label(None);
    around.on_continue = Some(id);
    let body = statement::block(f, around, &written.body);
    labelled(f, id, body, span);
}

/// Emits the block, under its label only if something leaves it.
fn labelled(f: &mut Frame, id: LoopId, block: Block, span: Span) {
    let mut is_left = false;
    ir::Statement::visit(&block, &mut |statement| {
        is_left |= matches!(statement.kind, Core::Break(target) if target == id)
    });
    if is_left { f.emit(Core::Labelled(id, block), span) } else { f.block.extend(block) }
}

/// The local variables that a block assigns, in whole or in part.
fn assigned(program: &Program, block: &[Statement]) -> Set<LocalId> {
    let mut pending: Vec<ExprId> = Vec::new();
    for statement in Statement::all(block) {
        if let StatementKind::Assign(pairs) = &statement.kind {
            pending.extend(pairs.iter().map(|pair| pair.0));
        }
    }
    let mut locals = Set::default();
    while let Some(target) = pending.pop() {
        match &program[program.root(target)].kind {
            ExprKind::Local(local) => drop(locals.insert(*local)),
            ExprKind::Tuple(members) => pending.extend(members),
            _ => {}
        }
    }
    locals
}
