//! The way back from the core: values, calls and inferred clauses are legal Whiley.

use verif_ir::{FunctionBody, Op, ProcedureId, Quantifier, Shape, Term, Type, Value, Var};

use crate::{Input, assert_legal, run};

fn first_call(text: &str, args: &[Value], cells: &[Value]) -> String {
    Input::new(text).module().notation.invocation(ProcedureId(0), args, cells).unwrap().expression
}

#[test]
fn a_call_shows_which_references_are_the_same() {
    let text = "method set(&int p, &int q)\nensures *p == 1:\n  *p = 1\n  *q = 2";
    let call = first_call(text, &[Value::Ref(0), Value::Ref(0)], &[Value::Int(0).boxed()]);
    assert_eq!(call, "&int p = new 0; set(p, p)");
    assert_eq!(run(text, &call), "failed postcondition: *p == 1");
}

#[test]
fn a_call_casts_what_would_be_ambiguous() {
    let types = "type pos is (int x) where x > 0\ntype neg is (int x) where x < 0\n";
    let text = format!("function f(pos|neg x, int y) -> int:\n  return y\n{types}");
    assert_eq!(first_call(&text, &[Value::Int(-1), Value::Int(2)], &[]), "f((pos|neg) -1, 2)");
    let text = format!("function f(int x) -> int:\n  return 1\nfunction f(pos x) -> int:\n  return 2\n{types}");
    assert_eq!(run(&text, &first_call(&text, &[Value::Int(5)], &[])), "1");
}

#[test]
fn a_call_casts_a_reference_to_its_constrained_type() {
    let text = "method get(Positive p) -> int:\n  return *p\ntype Positive is (&int p) where *p > 0";
    assert_eq!(run(text, &first_call(text, &[Value::Ref(0)], &[Value::Int(3).boxed()])), "3");
}

#[test]
fn a_made_up_function_is_a_lambda() {
    let text = "function apply<T>(function(T)->(int) f, T x) -> int:\n  return f(x)";
    let input = Input::new(text);
    let Shape::Function { signature, .. } = input.program().procedures[0].interface.shapes[0] else { panic!() };
    let call = first_call(
        text,
        &[Value::function(signature, FunctionBody::Constant(Value::Int(7).boxed())), Value::Int(0).boxed()],
        &[],
    );
    assert_eq!(run(text, &call), "7");
}

#[test]
fn values_are_read_as_they_are_written() {
    let input = Input::new("int x = 0");
    let notation = &input.module().notation;
    for text in ["-5", "[{a: null, b: (true, 0b00000001)}, []]"] {
        assert_eq!(notation.value(&notation.parse_value(text, &Type::Any).unwrap()), text);
    }
    assert_eq!(notation.parse_value("true", &Type::Int).unwrap_err(), "an integer");
}

const SEARCH: &str = "function find(int[] a, int k) -> (int r):\n  int i = 0\n  while i < |a|:\n    int inner = i\n    i = i + 1\n  return i\n";

fn variable(input: &Input, name: &str) -> Term {
    input.program().procedures[0].vars().find(|var| **var.name() == *name).unwrap().term()
}

fn inserted(input: &Input, edits: &[verif_source::Insertion]) -> String {
    let file = input.sources.file(input.program().procedures[0].span.file);
    String::from_utf8(file.bytes_with(edits)).unwrap()
}

#[test]
fn inferred_invariants_are_legal_and_in_an_order_that_defines_them() {
    let input = Input::new(SEARCH);
    let [a, k, i] = ["a", "k", "i"].map(|name| variable(&input, name));
    let j = Var::new("k", Type::Int);
    let differs = Term::app(Op::At, [a.clone(), j.term()]).equals(&k).not();
    let unseen = Term::ranged(Quantifier::Forall, j, Term::int(0), i.clone(), differs);
    let invariants = [unseen, Term::int(0).at_most(&i), i.minus(&Term::app(Op::Len, [a])).at_most(&Term::int(0))];
    let id = input.program().procedures[0].loops()[0].0.id;
    let text = inserted(&input, &[input.module().notation.add_invariants(id, &invariants).unwrap()]);
    assert!(text.contains("  while i < |a|\n  where 0 <= i\n  where i <= |a|\n  where all { j in 0..i | "), "{text}");
    assert_legal(&text);
    assert_eq!(input.module().notation.add_invariants(id, &[variable(&input, "inner").at_most(&i)]), None);
}

#[test]
fn sums_get_the_parentheses_that_the_language_asks_for() {
    let input = Input::new(SEARCH);
    let [k, r] = ["k", "r"].map(|name| variable(&input, name));
    let claim = Term::app(
        Op::Eq,
        [r.clone(), Term::app(Op::Add, [Term::app(Op::Mul, [Term::int(2), k.clone()]), k.clone(), Term::int(-1)])],
    );
    let text = inserted(
        &input,
        &input.module().notation.add_contract(ProcedureId(0), &[Term::int(0).at_most(&k)], &[claim]).unwrap(),
    );
    assert!(text.contains("(int r)\nrequires 0 <= k\nensures r == ((2 * k) + k) - 1:\n"), "{text}");
    assert_legal(&text);
    assert_eq!(input.module().notation.add_contract(ProcedureId(0), &[r.at_most(&k)], &[]), None);
}

#[test]
fn a_result_is_named_when_a_postcondition_needs_it() {
    let input = Input::new("function f(int r) -> int:\n  return r");
    let claim = Term::app(Op::Le, [variable(&input, "r"), variable(&input, "result")]);
    let text = inserted(&input, &input.module().notation.add_contract(ProcedureId(0), &[], &[claim]).unwrap());
    assert_eq!(text, "function f(int r) -> (int result)\nensures r <= result:\n  return r");
}

#[test]
fn a_cycle_of_cells_is_closed_by_an_assignment() {
    let text = "method is_loop(Node n) -> bool:\n  return n->next == n\ntype Node is &{null|Node next}";
    let call = first_call(text, &[Value::Ref(0)], &[Value::record(["next".into()].into(), [Value::Ref(0)]).boxed()]);
    assert_eq!(call, "&{null|Node next} n = new {next: null}; *n = {next: n}; is_loop(n)");
    assert_eq!(run(text, &call), "true");
}
