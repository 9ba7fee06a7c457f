//! Loops. The core's loop only assumes its invariants, so the written ones are checked on each path to its head.

use verif_ir::{self as ir, Block, LoopId, Op, Recursion, Statement, StatementKind, Term, Termination, Type as Sort};

use super::completion::{self, Way};
use super::conversion::{self, Operand, condition};
use super::frame::Frame;
use super::pattern::Attempt;
use super::scope::Site;
use super::terms::{self, apply, at_most, coerce};
use super::vocabulary::{LoopSite, Vocabulary};
use super::{binding, call, number, object, pattern, state, statement, threads};
use crate::checked::DefinitionKind;
use crate::statement::{self as text, Moment};
use crate::syntax::{Expr, Loop, LoopHeader, Node, Pattern};
use crate::types::Type;

pub fn jump(f: &Frame, label: LoopId) -> Block {
    vec![Statement { span: f.span, kind: StatementKind::Break(label) }]
}

fn leave_if(f: &mut Frame, is_done: Term, label: LoopId) {
    f.emit(StatementKind::If(is_done, jump(f, label), Vec::new()));
}

/// A loop, with what the types and the invariants of the state say at its head. `text` is all that it runs.
pub fn repeat<'f, 'a>(
    f: &mut Frame<'f, 'a>,
    text: Option<&[Node]>,
    mut invariants: Vec<Term>,
    body: impl FnOnce(&mut Frame<'f, 'a>, LoopId),
) -> LoopId {
    let id = f.out.label();
    f.completion.has_begun = true;
    let mut found = ir::Loop { id, invariants: Vec::new(), body: f.block(|f| body(f, id)) };
    let (modified, effects) = (found.modified(), f.out.effects);
    let mut effect = f.scope.owner.map(|owner| effects.of(owner).clone()).unwrap_or_default();
    if let Some(nodes) = text {
        effect.writes = nodes.iter().flat_map(|&node| effects.within(f.module(), node).writes).collect();
    }
    for variable in f.completion.variables.clone().into_iter().filter(|variable| modified.contains(&variable.var)) {
        let is_typed = f.typing(&variable.var, &f.spec.binder(variable.binder).ty);
        invariants.push(variable.is_set.map_or(is_typed.clone(), |is_set| terms::implies(&is_set, is_typed)));
    }
    let slots = f.out.slots.iter().filter(|slot| modified.contains(&slot.1.var) && !f.out.is_for_run);
    for (slot, var) in Vec::from_iter(slots.map(|(id, global)| (*id, global.var.clone()))) {
        invariants.push(f.typing(&var, &state::slot_type(f.spec, slot)));
        let before = f.evaluate(var.term());
        invariants.extend(state::unchanged(f, slot, &before, &var, &effects.changed(&effect)));
    }
    if let Some((way, _)) = f.completion.how.clone().filter(|how| modified.contains(&how.0))
        && !Term::free_vars(&invariants).contains(&way)
    {
        invariants.push(completion::has_ended(f, Way::Normal));
    }
    invariants.extend((!effects.changed(&effect).is_empty()).then(|| object::soundness(f)));
    found.invariants = invariants.into_iter().filter(|fact| fact.as_bool() != Some(true)).collect();
    f.emit(StatementKind::Loop(found));
    id
}

/// Lowers `body` for each item of a sequence.
pub fn each<'f, 'a>(f: &mut Frame<'f, 'a>, items: &Term, body: impl FnOnce(&mut Frame<'f, 'a>, &Term)) {
    let (items, index) = (f.hold(items.clone()), f.local(Sort::Int));
    f.assign(&index, &Term::int(0));
    repeat(f, None, vec![at_most(&Term::int(0), &index)], |f, label| {
        leave_if(f, at_most(&terms::length(&items), &index), label);
        body(f, &terms::at(&items, &index));
        f.assign(&index, &terms::offset(&index, 1));
    });
}

/// What a header adds to a loop.
struct Course<'c, 'f, 'a> {
    invariants: Vec<Term>,
    /// The elements that have been done.
    done: Option<Term>,
    /// Leaves the loop, or gives the next element if there are any. One that does not match is passed over.
    enter: &'c mut dyn FnMut(&mut Frame<'f, 'a>, LoopId) -> Option<Attempt<'a>>,
    advance: &'c mut dyn FnMut(&mut Frame<'f, 'a>),
}

fn check<'a>(f: &mut Frame<'_, 'a>, written: &'a Loop, moment: Moment) {
    let remark = if moment == Moment::BeforeLoop { "before the loop" } else { "after each pass" };
    for invariant in &written.invariants {
        let (holds, goal) = (f.term(|f| condition(f, invariant)), text::expression(f.spec, invariant));
        f.require_for("loop invariant", invariant.span.into(), moment, holds, format!("{goal} /* {remark} */"));
    }
}

fn run<'f, 'a>(
    f: &mut Frame<'f, 'a>,
    written: &'a Loop,
    header: Option<&'a Expr>,
    course: Course<'_, 'f, 'a>,
) -> LoopId {
    let Course { mut invariants, done, enter, advance } = course;
    if let Some((binder, done)) = written.ghost.as_ref().and_then(|ghost| f.spec.binder_of(ghost)).zip(done) {
        let sort = f.out.sort(&f.spec.binder(binder).ty);
        f.scope.values.insert(binder, coerce(&done, &sort));
    }
    check(f, written, Moment::BeforeLoop);
    invariants.extend(written.invariants.iter().map(|invariant| f.trusting(|f| condition(f, invariant))));
    let text = Vec::from_iter(header.map(Node::Expr).into_iter().chain([Node::Stmt(&written.body)]));
    let (statement, names) = (f.span, f.scope.values.len());
    let id = repeat(f, Some(&text), invariants, |f, label| {
        threads::turn(f);
        let element = enter(f, label);
        let measure = |f: &mut Frame<'f, 'a>, measure: &'a Expr| {
            let wanted = match f.spec.types.alternatives(f.spec.type_of(measure))[..] {
                [Type::Product(parts)] => Type::Product(vec![Type::NAT; parts.len()].into()),
                _ => Type::NAT,
            };
            let value = f.term(|f| conversion::narrow(f, measure, &wanted));
            f.evaluate(value)
        };
        let before = written
            .measure
            .as_ref()
            .filter(|written| f.must_end(written.span))
            .map(|written| (written, measure(f, written)));
        let matches = element.as_ref().map_or(terms::truth(true), |element| element.succeeds.clone());
        let pass = |f: &mut Frame<'f, 'a>| {
            element.iter().for_each(|element| element.bind(f));
            statement::lower(f, &written.body);
        };
        if matches.as_bool() == Some(true) {
            pass(f);
        } else {
            let block = f.block(pass);
            f.emit(StatementKind::If(matches, block, Vec::new()));
        }
        advance(f);
        check(f, written, Moment::AfterPass);
        if let Some((written, before)) = before {
            let (is_less, goal) = call::decrease(&measure(f, written), &before, &f.show(written), text::MEASURE_BEFORE);
            f.require_for("loop measure", written.span.into(), Moment::AfterPass, is_less, goal);
        }
    });
    if !f.scope.is_trusted && !f.out.is_for_run {
        f.scope.values.truncate(names);
        let vocabulary = Vocabulary::here(f);
        f.out.loops.insert(id, LoopSite { statement, vocabulary });
    }
    id
}

pub fn lower<'a>(f: &mut Frame<'_, 'a>, written: &'a Loop) {
    let depth = f.scope.context.len();
    match &written.header {
        LoopHeader::While(test) => while_loop(f, written, test),
        LoopHeader::Index { variable, from, to, step } => index_loop(f, written, variable, [from, to], step.as_deref()),
        LoopHeader::Set(own, set) => {
            let (all, element) = Operand::of(f, set).set(f);
            let (all, rest) = (f.hold(all.clone()), f.local(all.ty().clone()));
            f.assign(&rest, &all);
            f.scope.context.push(rest.term());
            let picked = f.local(terms::element(&all));
            let enter = &mut |f: &mut Frame<'_, 'a>, label| {
                leave_if(f, terms::is_empty(&rest), label);
                let item = f.pick(rest.term());
                f.assign(&picked, &item);
                Some(Attempt::new(f, vec![(own, item, element.clone())]))
            };
            let advance =
                &mut |f: &mut Frame| f.assign(&rest, &apply(Op::Difference, [&rest, &terms::singleton(&picked)]));
            let (invariants, done) =
                (vec![apply(Op::Subset, [&rest, &all])], Some(apply(Op::Difference, [&all, &rest])));
            run(f, written, None, Course { invariants, done, enter, advance });
        }
        LoopHeader::Seq(bind, seq) => {
            let ((all, element), site) = (Operand::of(f, seq).seq(f), Site::of(seq));
            let (all, index, zero) = (f.hold(all), f.local(Sort::Int), Term::int(0));
            f.assign(&index, &zero);
            f.scope.context.push(index.term());
            let enter = &mut |f: &mut Frame<'_, 'a>, label| {
                leave_if(f, at_most(&terms::length(&all), &index), label);
                let item = Operand::made(terms::at(&all, &index), element.clone(), site, "element");
                f.scope.unnamed.push(("element".into(), format!(" in seq {}", f.show(seq))));
                let item = bind.domain.iter().fold(item, |item, domain| binding::within(f, item, domain));
                f.scope.unnamed.pop();
                let value = f.hold(item.term);
                Some(Attempt::new(f, vec![(&bind.pattern, value, item.ty)]))
            };
            let advance = &mut |f: &mut Frame| f.assign(&index, &terms::offset(&index, 1));
            let invariants = vec![at_most(&zero, &index), at_most(&index, &terms::length(&all))];
            run(f, written, None, Course { invariants, done: Some(terms::slice(&all, &zero, &index)), enter, advance });
        }
    }
    f.scope.context.truncate(depth);
}

fn while_loop<'a>(f: &mut Frame<'_, 'a>, written: &'a Loop, test: &'a Expr) {
    let enter = &mut |f: &mut Frame<'_, 'a>, label| {
        threads::before(f, &[Node::Expr(test)]);
        let goes_on = condition(f, test);
        leave_if(f, terms::not(&goes_on), label);
        None
    };
    let id = run(f, written, Some(test), Course { invariants: Vec::new(), done: None, enter, advance: &mut |_| {} });
    let is_thread =
        f.scope.owner.is_some_and(|owner| matches!(f.spec.definition(owner).kind, DefinitionKind::Thread(_)));
    if written.measure.is_none() && !is_thread && !f.out.is_for_run && f.must_end(test.span) {
        let obligation = f.obligation("loop measure", test.span.into(), "true /* the loop ends */".into());
        f.out
            .terminations
            .extend(obligation.map(|obligation| Termination { obligation, site: Recursion::Loop(f.id, id) }));
    }
}

fn index_loop<'a>(
    f: &mut Frame<'_, 'a>,
    written: &'a Loop,
    variable: &Pattern,
    ends: [&'a Expr; 2],
    by: Option<&'a Expr>,
) {
    let mut evaluate = |expr: &'a Expr| {
        let value = conversion::narrow(f, expr, &Type::INT);
        f.hold(value)
    };
    let ([from, to], step) = (ends.map(&mut evaluate), by.map_or(Term::int(1), evaluate));
    let is_moving = terms::not(&number::is_zero(&step));
    if let Some(by) = by.filter(|_| is_moving.as_bool() != Some(true)) {
        f.require("non-zero", Site::of(by), is_moving, format!("{} <> 0", f.show(by)));
    }
    let ((from, step), binder) =
        (number::alike(&from, &step), f.spec.binder_of(variable).expect("a counter has a name"));
    let (counter, ty) = (ir::Var::new(pattern::name(variable), from.ty().clone()), &f.spec.binder(binder).ty);
    f.locals.insert(counter.clone());
    f.assign(&counter, &from);
    f.scope.context.push(counter.term());
    let sort = f.out.sort(ty);
    f.scope.values.insert(binder, coerce(&counter, &sort));
    let ascends = at_most(&terms::number(0, &step), &step);
    let precedes = |a: &Term, b: &Term| {
        let (a, b) = number::alike(a, b);
        terms::ite(&ascends, at_most(&a, &b), at_most(&b, &a))
    };
    let has_started = terms::any([terms::equal(&counter, &from), precedes(&terms::minus(&counter, &step), &to)]);
    let enter = &mut |f: &mut Frame<'_, 'a>, label| {
        leave_if(f, terms::not(&precedes(&counter, &to)), label);
        conversion::trusted(f, &counter, ty);
        None
    };
    let advance = &mut |f: &mut Frame| f.assign(&counter, &apply(Op::Add, [&counter, &step]));
    let done = (*counter.ty() == Sort::Int && by.is_none()).then(|| terms::counting(&from, &counter));
    run(f, written, None, Course { invariants: vec![precedes(&from, &counter), has_started], done, enter, advance });
}
