use fastrand::Rng;
use verif_eval::Valuation;
use verif_infer::readable;
use verif_ir::{Op, Set, Term, Type, Value, Var};

fn number(random: &mut Rng, vars: &[Var], depth: u8) -> Term {
    let operand = |random: &mut Rng| number(random, vars, depth - 1);
    match random.u8(..if depth == 0 { 2 } else { 8 }) {
        0 => Term::int(random.i8(-4..=4)),
        1 => random.choice(vars).unwrap().term(),
        2 | 3 => Term::app(Op::Add, [operand(random), operand(random)]),
        4 => Term::app(Op::Mul, [operand(random), operand(random)]),
        5 => Term::app(Op::Neg, [operand(random)]),
        6 => Term::app(
            random.choice([Op::Div, Op::Mod]).unwrap(),
            [operand(random), Term::int(random.choice([-2, 2, 3]).unwrap())],
        ),
        _ => Term::app(Op::Ite, [formula(random, vars, 0), operand(random), operand(random)]),
    }
}

fn formula(random: &mut Rng, vars: &[Var], depth: u8) -> Term {
    if depth == 0 {
        let (op, depth) = (random.choice([Op::Eq, Op::Le, Op::Lt, Op::Ge, Op::Gt]).unwrap(), random.u8(..3));
        return Term::app(op, [number(random, vars, depth), number(random, vars, 0)]);
    }
    let (op, arity) =
        random.choice([(Op::Not, 1), (Op::And, 2), (Op::Or, 3), (Op::Implies, 2), (Op::Eq, 2), (Op::Ite, 3)]).unwrap();
    Term::app(op, Vec::from_iter((0..arity).map(|_| formula(random, vars, depth - 1))))
}

#[test]
fn simplifying_and_making_readable_keep_a_formulas_meaning() {
    let vars = [Var::new("x", Type::Int), Var::new("y", Type::Int)];
    let mut random = Rng::with_seed(1);
    for case in 0..3_000 {
        let original = formula(&mut random, &vars, (case % 3) as u8);
        let shaped = Term::app(Op::And, readable(std::slice::from_ref(&original), &Set::from_iter([vars[0].clone()])));
        let simplified = original.simplified();
        for point in (-3..=3).flat_map(|x| (-3..=3).map(move |y| [Value::Int(x), Value::Int(y)])) {
            let mut valuation = Valuation::new(&vars, point);
            let truth = valuation.holds(&original);
            assert_eq!(
                [valuation.holds(&simplified), valuation.holds(&shaped)],
                [truth, truth],
                "{original} as {simplified} and {shaped}"
            );
        }
    }
}

#[test]
fn bounds_that_meet_are_an_equation_and_a_gap_is_an_inequation() {
    let (i, n) = (Var::new("i", Type::Int), Var::new("n", Type::Int));
    let shown = |formulas: &[Term]| format!("{:?}", readable(formulas, &Set::from_iter([i.clone()])));
    assert_eq!(shown(&[n.minus(&i).at_most(&Term::int(0)).not()]), "[i < n]");
    assert_eq!(shown(&[Term::or([i.equals(&n), i.below(&n)])]), "[i <= n]");
    assert_eq!(shown(&[i.at_most(&n), n.at_most(&i)]), "[i == n]");
    assert_eq!(shown(&[Term::or([i.below(&n), n.below(&i)])]), "[!(i == n)]");
}
