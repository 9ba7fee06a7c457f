//! Picks and foreign functions.

use std::sync::Arc;

use verif_eval::{Cutoff, Machine, Outcome};
use verif_ir::{Binder, Choice, Foreign, Mode, Op, ProcedureId, Program, Term, Type, Value, Var};

use crate::{function, integers, run};

/// The sequence of two evaluations of one pick from 5, 6 and 7.
fn twice(is_stable: bool) -> verif_ir::Procedure {
    let pick = Term::app(Op::Pick(Choice { site: 0, is_stable }), [Term::constant(integers(5..8))]);
    let passes = Term::app(Op::Sorted, [Term::constant(integers(0..2))]);
    function(
        &[],
        Term::bound(Binder::Gather, Var::new("pass", Type::Int), passes, Term::app(Op::Seq(Type::Int), [pick])),
    )
}

#[test]
fn a_free_pick_chooses_each_time() {
    let run = run(&Machine::new(&twice(false)), &[], &[2, 1]);
    assert_eq!((run.result.unwrap().parts(), run.widths), (&[7.into(), 6.into()][..], Some(vec![3, 3])));
}

#[test]
fn a_stable_pick_chooses_once_for_the_same_operands() {
    let run = run(&Machine::new(&twice(true)), &[], &[2, 1]);
    assert_eq!((run.result.unwrap().parts(), run.widths), (&[7.into(), 7.into()][..], Some(vec![3])));
}

#[test]
fn a_constant_that_chooses_is_not_shared_between_runs() {
    let procedure = twice(true);
    assert_eq!(Machine::new(&procedure).constant(ProcedureId(0), verif_ir::Deadline::NEVER), None);
}

#[test]
fn a_foreign_function_is_told_why_it_is_run() {
    let apply = Box::new(|_: &[Value], mode| (mode == Mode::Live).then_some(Value::Int(3)));
    let foreign = Op::Foreign(Arc::new(Foreign { name: "clock".into(), result: Type::Int, apply }));
    let program = Program { procedures: vec![function(&[], Term::app(foreign, []))], ..Program::default() };
    assert!(matches!(run(&Machine::within(&program, ProcedureId(0)), &[], &[]).outcome, Outcome::Cut(Cutoff::Native)));
    assert_eq!(run(&Machine::live(&program, ProcedureId(0)), &[], &[]).result, Some(Value::Int(3)));
}
