//! The text of obligations.

use verif_ir::LoadOptions;
use verif_source::Span;
use verif_vdm::checked::{Definition, DefinitionKind};
use verif_vdm::statement::{Moment, expression, statement, statement_for};
use verif_vdm::syntax::{ExprKind, Node};
use verif_vdm::types::Type;

use crate::{Input, SAMPLES, evaluating};

/// The statement of `goal` at the last occurrence of `place` in the definition `f`.
fn stated(text: &str, place: &str, goal: &str) -> String {
    stated_for(text, place, Moment::Here, goal)
}

fn stated_for(text: &str, place: &str, moment: Moment, goal: &str) -> String {
    let (input, start) = (Input::new(text), text.rfind(place).expect("the place"));
    let at = Span::new(input.sources.main().expect("a file").id, start..start + place.len());
    let stated = statement_for(input.spec(), input.definition("f"), at, moment, goal);
    Input::with(text, &evaluating(&stated)).spec();
    stated
}

#[test]
fn a_function_gives_its_parameters_and_precondition() {
    let text = "functions f : real -> nat  f(r) == r + 0 pre r > 1 / r post RESULT > 2 / r";
    assert_eq!(stated(text, "r + 0", "is_nat(r)"), "forall r:real & pre_f(r) => is_nat(r)");
    assert_eq!(stated(text, "1 / r", "r <> 0"), "forall r:real & r <> 0");
    assert_eq!(stated(text, "2 / r", "RESULT > r"), "forall r:real, RESULT:nat & pre_f(r) => RESULT > r");
}

#[test]
fn branches_binds_and_the_lets_that_are_used_lead_to_the_goal() {
    let text = "functions f : seq of nat -> bool
                f(s) == if s = [] then true else let n = len s, other = 0 in other = 1 or forall i in set {1, ..., n} & s(i) > 0";
    assert_eq!(
        stated(text, "s(i)", "i in set inds s"),
        "forall s:seq of nat & not s = [] => let n = len s in let other = 0 in not other = 1 => \
         forall i in set {1, ..., n} & i in set inds s"
    );
    assert_eq!(stated("values f = let a = 1, b = 2 in 1 / b", "1 / b", "b <> 0"), "let b = 2 in b <> 0");
}

#[test]
fn a_case_excludes_those_before_it() {
    let text = "functions f : nat -> real  f(n) == cases n: 0 -> 0, 1 -> 1 / n, m -> 2 / m end";
    assert_eq!(stated(text, "1 / n", "n <> 0"), "forall n:nat & n = 1 => n <> 0");
    assert_eq!(
        stated(text, "2 / m", "m <> 0"),
        "forall n:nat & cases n: 0, 1 -> true, m -> m <> 0, others -> true end"
    );
}

#[test]
fn an_operation_gives_its_state_and_assignments() {
    let text = "state S of a : nat  b : nat end operations f : nat ==> real
                f(n) == (if n = 0 then return 0; a := a + n; return 2 / a) post 1 / a~ > a";
    assert_eq!(stated(text, "2 / a", "a <> 0"), "forall n:nat, mk_S(a, -):S & not n = 0 => let a = a + n in a <> 0");
    assert_eq!(stated(text, "1 / a~", "a~ <> a"), "forall n:nat, mk_S(a, -):S & let a~ = a in forall a:nat & a~ <> a");
}

#[test]
fn a_goal_on_return_follows_each_way_through_the_body() {
    let text = "state S of a : nat end operations f : nat ==> nat
                f(n) == (if n = 0 then return a; a := a + n; return a) post RESULT >= a~";
    assert_eq!(
        stated_for(text, "RESULT >= a~", Moment::OnReturn, "RESULT >= a~"),
        "forall n:nat, mk_S(a):S & let a~ = a in (n = 0 => let RESULT = a in RESULT >= a~) and \
         (not n = 0 => let a = a + n in let RESULT = a in RESULT >= a~)"
    );
}

#[test]
fn a_loop_s_invariant_is_stated_on_entry_and_after_a_pass() {
    let text = "operations f : set of nat ==> ()  f(s) == (dcl n : nat := 0;
                -- @LoopInvariant(n = card done, done)
                for all x in set s do n := n + 1)";
    let goal = "n = card done";
    assert_eq!(
        stated_for(text, goal, Moment::BeforeLoop, goal),
        "forall s:set of nat & let n:nat = 0 in let done = {} in n = card done"
    );
    assert_eq!(
        stated_for(text, goal, Moment::AfterPass, goal),
        "forall s:set of nat & forall x in set s & forall n:nat & forall done:set of nat & n = card done => \
         let n = n + 1 in let done = done union {x} in n = card done"
    );
}

#[test]
fn the_whole_state_is_built_from_its_variables() {
    let text = "state S of a : nat end operations f : () ==> ()  f() == skip post S~ = S";
    assert_eq!(
        stated(text, "S~ = S", "S~ = S"),
        "forall mk_S(a):S & let a~ = a in forall a:nat & let S = mk_S!(a) in let S~ = mk_S!(a~) in S~ = S"
    );
}

#[test]
fn a_loop_forgets_what_it_assigns_and_assumes_its_invariant() {
    let text = "operations f : () ==> ()  f() == (dcl i : int := 9, x : real := 0;
                -- @LoopInvariant(i >= 0)
                while i <> 0 do (x := 1 / i; i := i - 1))";
    assert_eq!(stated(text, "1 / i", "i > 0"), "forall i:int & i >= 0 => i <> 0 => i > 0");
}

fn roots(definition: &Definition) -> Vec<Node<'_>> {
    match &definition.kind {
        DefinitionKind::Function(it) => [&it.body, &it.pre, &it.post].into_iter().flatten().map(Node::Expr).collect(),
        DefinitionKind::Operation(it) | DefinitionKind::Constructor(it) => {
            it.body.iter().map(Node::Stmt).chain(it.contract.clauses().map(Node::Expr)).collect()
        }
        DefinitionKind::Value(it) => vec![Node::Expr(&it.value)],
        DefinitionKind::Invariant(it) => vec![Node::Expr(it)],
        kind => kind.type_definition().iter().flat_map(|it| &it.invariant).map(|it| Node::Expr(&it.body)).collect(),
    }
}

/// A statement about every value in the specification, one a line.
pub fn about_everything(input: &Input) -> String {
    let (spec, mut lines) = (input.spec(), vec!["true".to_string()]);
    for id in spec.definition_ids() {
        for node in roots(spec.definition(id)).into_iter().flat_map(Node::descendants) {
            if let Node::Expr(e) = node
                && !matches!(e.kind, ExprKind::Literal(_))
                && !matches!(spec.type_of(e), Type::Function { .. } | Type::Operation(_) | Type::Void)
            {
                lines.push(statement(spec, id, e.span, &format!("is_({}, ?)", expression(spec, e))));
            }
        }
    }
    format!("[{}]", lines.join(",\n"))
}

#[test]
fn every_statement_can_be_read_back() {
    for sample in SAMPLES {
        let text = about_everything(&Input::of_files(&[sample], &LoadOptions::default()));
        assert_eq!(Input::of_files(&[sample], &evaluating(&text)).errors(), [""; 0], "in {text}");
    }
}
