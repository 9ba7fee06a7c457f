//! `always`, `trap` and `tixe`. An exception sets a variable and leaves for the nearest handler.

use verif_ir::{LoopId, StatementKind, Term};

use super::completion::{Way, has_ended, how, labelled, leave};
use super::conversion::{self, Operand};
use super::frame::Frame;
use super::{binding, loops, statement, terms};
use crate::syntax::{Handler, Stmt};

/// Lowers statements whose exceptions end here.
pub fn catching<'f, 'a>(f: &mut Frame<'f, 'a>, lower: impl FnOnce(&mut Frame<'f, 'a>, LoopId)) {
    let label = f.out.label();
    let outer = f.completion.on_exit.replace(label);
    let block = f.block(|f| lower(f, label));
    f.completion.on_exit = outer;
    labelled(f, label, block);
}

fn when<'f, 'a>(f: &mut Frame<'f, 'a>, way: Way, lower: impl FnOnce(&mut Frame<'f, 'a>)) {
    let (is_so, block) = (has_ended(f, way), f.block(lower));
    f.emit(StatementKind::If(is_so, block, Vec::new()));
}

fn resume(f: &mut Frame) {
    let way = how(f).0;
    f.assign(&way, &Way::Normal.term());
}

/// Runs `cleanup` however `body` ends, and then ends in the same way.
pub fn finally<'f, 'a>(
    f: &mut Frame<'f, 'a>,
    body: impl FnOnce(&mut Frame<'f, 'a>),
    cleanup: impl FnOnce(&mut Frame<'f, 'a>),
) {
    catching(f, |f, label| {
        let outer = (f.completion.on_return.replace(label), std::mem::replace(&mut f.completion.is_guarded, true));
        body(f);
        (f.completion.on_return, f.completion.is_guarded) = outer;
    });
    let ((way, thrown), (_, result)) = (how(f), f.completion.result.clone().expect("it is in a body"));
    let saved = [way, thrown, result].map(|var| (f.evaluate(var.term()), var));
    resume(f);
    cleanup(f);
    saved.iter().for_each(|(value, var)| f.assign(var, value));
    when(f, Way::Return, |f| leave(f, Way::Return));
    when(f, Way::Exit, |f| leave(f, Way::Exit));
}

pub fn always<'a>(f: &mut Frame<'_, 'a>, cleanup: &'a Stmt, body: &'a Stmt) {
    finally(f, |f| statement::lower(f, body), |f| statement::lower(f, cleanup));
}

/// Runs the first handler that matches the exception, or else leaves for `outer`.
fn handle<'a>(f: &mut Frame<'_, 'a>, handlers: &'a [Handler], outer: LoopId) -> Term {
    let Some((handler, rest)) = handlers.split_first() else {
        f.emit(StatementKind::Break(outer));
        return terms::unit();
    };
    let (thrown, site) = (how(f).1, handler.pattern.pattern.span.into());
    let thrown = Operand::made(f.evaluate(thrown.term()), crate::types::Type::Any, site, "exception");
    let attempt = binding::attempt(f, &handler.pattern, &thrown);
    let matched = |f: &mut Frame<'_, 'a>| {
        if handler.pattern.domain.is_none() {
            conversion::trusted(f, &thrown.term, f.spec.matched_type(&handler.pattern.pattern));
        }
        attempt.bind(f);
        resume(f);
        statement::lower(f, &handler.body);
        terms::unit()
    };
    f.choose(&attempt.succeeds.clone(), matched, |f| handle(f, rest, outer))
}

pub fn trap<'a>(f: &mut Frame<'_, 'a>, handler: &'a Handler, body: &'a Stmt) {
    let outer = f.completion.on_exit.expect("it is in a body");
    catching(f, |f, _| statement::lower(f, body));
    when(f, Way::Exit, |f| drop(handle(f, std::slice::from_ref(handler), outer)));
}

/// An exception from a handler is handled like one from the body.
pub fn tixe<'a>(f: &mut Frame<'_, 'a>, handlers: &'a [Handler], body: &'a Stmt) {
    let outer = f.completion.on_exit.expect("it is in a body");
    catching(f, |f, _| statement::lower(f, body));
    let is_pending = terms::any([has_ended(f, Way::Normal), has_ended(f, Way::Exit)]);
    loops::repeat(f, None, vec![is_pending], |f, label| {
        when(f, Way::Normal, |f| f.emit(StatementKind::Break(label)));
        catching(f, |f, _| drop(handle(f, handlers, outer)));
    });
}
