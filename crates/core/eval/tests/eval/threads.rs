//! Threads that share one integer.

use verif_eval::{Cutoff, Machine, Outcome};
use verif_ir::StatementKind::{self, Assign, Await, Spawn};
use verif_ir::{CallStatement, Callee, Duty, Global, Loop, LoopId, Op, ProcedureId, Program, Shape, Term, Type, Var};

use crate::{block, procedure, run};

/// The integer starts at 0. The first thread starts the second, and then they run these bodies.
fn outcome(bodies: impl Fn(&Var) -> [Vec<StatementKind>; 2]) -> Outcome {
    let var = Var::new("shared", Type::Int);
    let [first, second] = bodies(&var);
    let call =
        CallStatement { result: None, callee: Callee::Procedure(ProcedureId(1), Duty::Assume), args: Vec::new() };
    let first = [Assign(var.clone(), Term::int(0)), Spawn(call)].into_iter().chain(first);
    let global =
        Global { old: var.fresh(), var, shape: Shape::Of(Type::Int), typing: Term::constant(true), is_final: false };
    let program =
        Program { procedures: vec![procedure(first), procedure(second)], globals: vec![global], ..Program::default() };
    run(&Machine::live(&program, ProcedureId(0)), &[], &[]).outcome
}

fn reaches(var: &Var, n: i64) -> StatementKind {
    Await(Term::app(Op::Ge, [var.term(), Term::int(n)]))
}

fn add(var: &Var, n: i64) -> StatementKind {
    Assign(var.clone(), Term::app(Op::Add, [var.term(), Term::int(n)]))
}

#[test]
fn threads_take_turns_where_they_wait() {
    let outcome =
        outcome(|n| [vec![reaches(n, 1), add(n, 10), reaches(n, 100)], vec![add(n, 1), reaches(n, 11), add(n, 100)]]);
    assert!(matches!(&outcome, Outcome::Finished(state) if state[0].1 == 111.into()), "{outcome:?}");
}

#[test]
fn a_thread_that_never_ends_does_not_starve_the_first() {
    let endless = |n: &Var| Loop { id: LoopId(0), invariants: Vec::new(), body: block([add(n, 1), reaches(n, 0)]) };
    assert!(matches!(outcome(|n| [vec![reaches(n, 5)], vec![StatementKind::Loop(endless(n))]]), Outcome::Finished(_)));
}

#[test]
fn threads_that_all_wait_are_a_deadlock() {
    assert!(matches!(
        outcome(|n| [vec![reaches(n, 2)], vec![add(n, 1), reaches(n, 3)]]),
        Outcome::Cut(Cutoff::Deadlock)
    ));
    assert!(matches!(outcome(|n| [vec![reaches(n, 2)], vec![add(n, 1)]]), Outcome::Cut(Cutoff::Deadlock)));
}
