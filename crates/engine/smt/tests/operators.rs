//! The encoding of each operator agrees with the interpreter.

use std::sync::Arc;

use fastrand::Rng;
use verif_eval::Valuation;
use verif_ir::{Binder, Datatypes, Deadline, Name, Op, Quantifier, RBig, Tag, Term, Type, Value, Var};
use verif_smt::theory::{Query, Universe};
use verif_smt::{Answer, Effort, Solver, Z3};

const ROUNDS: u64 = 4;

fn names(names: &[&str]) -> Arc<[Name]> {
    names.iter().map(|&name| name.into()).collect()
}

fn point() -> Type {
    Type::record([("x".into(), Type::Int), ("y".into(), Type::seq(Type::Int))])
}

fn pair() -> Type {
    Type::record([("0".into(), Type::Int), ("1".into(), Type::Bool)])
}

fn boxable() -> Vec<Type> {
    use Type::{Bool, Byte, Char, Int, Quote, Real};
    vec![Bool, Int, Real, Byte, Char, Quote, Type::seq(Int), Type::set(Int), Type::map(Quote, Int), point()]
}

fn value(ty: &Type, random: &mut Rng) -> Value {
    match ty {
        Type::Bool => random.bool().into(),
        Type::Int => random.i64(-3..=9).into(),
        Type::Real => (RBig::from(random.i64(-3..=9)) / RBig::from(random.u8(1..=2))).into(),
        Type::Char => Value::Char(random.char('X'..='c')),
        Type::Quote => Value::Quote(["A", "B", "C"][random.usize(..3)].into()),
        Type::Set(element) => {
            Value::set(Type::clone(element), Vec::from_iter((0..random.u8(..4)).map(|_| value(element, random))))
        }
        Type::Map(parts) => {
            let pairs = (0..random.u8(..3)).map(|_| (value(&parts.0, random), value(&parts.1, random)));
            Value::map(parts.0.clone(), parts.1.clone(), Vec::from_iter(pairs))
        }
        Type::Byte => Value::Byte(random.u8(..)),
        Type::Seq(element) => {
            Value::seq(Type::clone(element), Vec::from_iter((0..random.u8(..4)).map(|_| value(element, random))))
        }
        Type::Record(fields) => {
            Value::record(fields.iter().map(|f| f.0.clone()).collect(), fields.iter().map(|f| value(&f.1, random)))
        }
        _ => {
            let line = Type::record([("x".into(), Type::Bool)]);
            let types = [boxable(), vec![line]].concat();
            types.get(random.usize(..=types.len())).map_or(Value::Null, |ty| value(ty, random).boxed())
        }
    }
}

fn signatures() -> Vec<(Op, Vec<Type>)> {
    use Type::{Any, Byte, Int};
    let (ints, x) = (Type::seq(Int), Name::from("x"));
    let mut all = vec![
        (Op::Seq(Any), vec![Any, Any]),
        (Op::Repeat, vec![point(), Int]),
        (Op::Len, vec![ints.clone()]),
        (Op::At, vec![Type::seq(ints.clone()), Int]),
        (Op::Update, vec![Type::seq(Any), Int, Any]),
        (Op::Record(names(&["x", "y"])), vec![Int, ints.clone()]),
        (Op::Get(x.clone()), vec![point()]),
        (Op::Get(x.clone()), vec![Any]),
        (Op::Set(x.clone()), vec![point(), Int]),
        (Op::Set(x.clone()), vec![Any, Any]),
        (Op::Coerce(Type::seq(Any)), vec![Type::seq(point())]),
    ];
    all.extend([Op::Quot, Op::Rem, Op::Div, Op::Mod, Op::Pow].map(|op| (op, vec![Int, Int])));
    all.extend([Op::BitAnd, Op::BitOr, Op::BitXor].map(|op| (op, vec![Byte, Byte])));
    all.extend([Op::ShiftLeft, Op::ShiftRight].map(|op| (op, vec![Byte, Int])));
    for ty in boxable().into_iter().chain([Any]) {
        all.extend([(Op::Coerce(Any), vec![ty.clone()]), (Op::Coerce(ty.clone()), vec![Any])]);
        all.push((Op::Eq, vec![ty.clone(), ty]));
    }
    let tags = [Tag::Null, Tag::Bool, Tag::Int, Tag::Byte, Tag::Seq, Tag::Record(names(&["x"])), Tag::Field(x)];
    let tags = tags.into_iter().chain([Tag::Number, Tag::Char, Tag::Quote, Tag::Set, Tag::Map]);
    all.extend(tags.map(|tag| (Op::Has(tag), vec![Any])));
    all
}

fn collection_signatures() -> Vec<(Op, Vec<Type>)> {
    use Type::{Any, Char, Int, Real};
    let (set, seq, map) = (Type::set(Int), Type::seq(Int), Type::map(Int, Char));
    let mut all = vec![
        (Op::SetOf(Any), vec![Any, Any]),
        (Op::Range, vec![Int, Int]),
        (Op::Member, vec![Int, set.clone()]),
        (Op::Member, vec![seq.clone(), Type::set(seq.clone())]),
        (Op::Card, vec![Type::set(point())]),
        (Op::Concat, vec![seq.clone(), seq.clone()]),
        (Op::Slice, vec![seq.clone(), Int, Int]),
        (Op::MapOf(Int, Char), vec![Int, Char, Int, Char]),
        (Op::Lookup, vec![map.clone(), Int]),
        (Op::Put, vec![map.clone(), Int, Char]),
        (Op::Override, vec![map.clone(), map.clone()]),
        (Op::Coerce(Type::set(Real)), vec![set.clone()]),
        (Op::Coerce(Type::map(Real, Any)), vec![map.clone()]),
        (Op::IsInteger, vec![Real]),
    ];
    all.extend(
        [Op::Union, Op::Intersection, Op::Difference, Op::Subset].map(|op| (op, vec![set.clone(), set.clone()])),
    );
    all.extend([Op::Card, Op::Sorted, Op::PowerSet].map(|op| (op, vec![set.clone()])));
    all.extend([Op::Elements, Op::Reverse].map(|op| (op, vec![seq.clone()])));
    all.extend([Op::Domain, Op::Values].map(|op| (op, vec![map.clone()])));
    all.extend([Op::FromPairs, Op::IsFunctional].map(|op| (op, vec![Type::set(pair())])));
    all
}

fn solver() -> Solver {
    Solver::new(Z3::locate(None), &Datatypes::default(), Deadline::NEVER)
}

/// The answer, and after `Sat` the value of `wanted`.
fn ask(solver: &mut Solver, formula: &Term, wanted: &Term, depth: u32) -> (Answer, Option<Value>) {
    let record = Var::new("record", point());
    Query::scoped(solver, &Universe::of_terms([formula, &record]), &mut (), |query| {
        query.mention(wanted);
        query.add(formula);
        let mut answers = (1..=depth).map(|depth| {
            query.deepen(depth).unwrap();
            query.check(formula, Effort(20_000_000)).unwrap()
        });
        let answer = answers.find(|answer| *answer != Answer::Sat).unwrap_or(Answer::Sat);
        let answer =
            if answer == Answer::Sat { query.check_short(formula, 9, Effort(20_000_000)).unwrap() } else { answer };
        (answer, (answer == Answer::Sat).then(|| query.model().value(wanted).unwrap()).flatten())
    })
}

/// With its variables fixed, the term can have the interpreter's value and no other.
fn assert_agrees(solver: &mut Solver, term: &Term, vars: &[Var], values: &[Value]) {
    let expected = Valuation::new(vars, values.to_vec()).value(term).expect("a value");
    let literals = Vec::from_iter(values.iter().map(Term::literal));
    let folded = term.instantiate(vars, &literals);
    assert_eq!(Valuation::default().value(&folded).as_ref(), Some(&expected), "simplifying {term} on {values:?}");

    let given = Term::and(vars.iter().zip(&literals).map(|(var, value)| var.equals(value)));
    let result = Var::new("result", term.ty().clone());
    let defined = Term::and([given, result.equals(&term.simplified())]);
    let differs = Term::and([defined.clone(), result.equals(&Term::literal(&expected)).not()]);
    assert_eq!(ask(solver, &differs, &result, 12).0, Answer::Unsat, "{term} on {values:?}");
    let agrees = Term::and([defined, result.equals(&Term::literal(&expected))]);
    assert_eq!(ask(solver, &agrees, &result, 4), (Answer::Sat, Some(expected)), "{term} on {values:?}");
}

#[test]
fn each_operator_has_the_interpreters_value() {
    assert_all_agree(signatures());
}

#[test]
fn each_operator_on_collections_has_the_interpreters_value() {
    assert_all_agree(collection_signatures());
}

#[test]
fn each_binder_has_the_interpreters_value() {
    let mut solver = solver();
    let (x, limit) = (Var::new("x", Type::Int), Var::new("limit", Type::Int));
    let (test, image) = (x.below(&limit), Term::simplify(Op::Mod, vec![x.term(), Term::int(3)]));
    let filtered = |one: Term| Term::ite(&test, &one, &Term::empty(one.ty()));
    let listed = Term::app(Op::Seq(Type::Int), [image.clone()]);
    let bodies = [
        (Binder::Forall, test.clone()),
        (Binder::Exists, test.clone()),
        (Binder::Gather, filtered(image.singleton())),
        (Binder::Gather, filtered(listed.clone())),
        (Binder::Gather, listed),
        (Binder::Tabulate, image),
    ];
    for source in [Type::set(Type::Int), Type::seq(Type::Int)].map(|ty| Var::new("source", ty)) {
        for (binder, body) in bodies.iter().filter(|(b, body)| b.result_type(x.ty(), source.ty(), body.ty()).is_some())
        {
            let (term, vars) =
                (Term::bound(*binder, x.clone(), source.term(), body.clone()), [source.clone(), limit.clone()]);
            let mut random = Rng::with_seed(1);
            for _ in 0..ROUNDS {
                assert_agrees(&mut solver, &term, &vars, &vars.each_ref().map(|var| value(var.ty(), &mut random)));
            }
        }
    }
}

fn assert_all_agree(signatures: Vec<(Op, Vec<Type>)>) {
    let mut solver = solver();
    for (op, types) in signatures {
        let vars = Vec::from_iter(types.iter().map(|ty| Var::new("operand", ty.clone())));
        let term = Term::app(op.clone(), Vec::from_iter(vars.iter().map(Var::term)));
        let mut random = Rng::with_seed(1);
        let operands = std::iter::repeat_with(|| Vec::from_iter(types.iter().map(|ty| value(ty, &mut random))));
        for values in operands.filter(|values| op.apply(values).is_ok()).take(ROUNDS as usize) {
            assert_agrees(&mut solver, &term, &vars, &values);
        }
    }
}

#[test]
fn quantifiers_over_ranges_have_the_interpreters_value() {
    let mut solver = solver();
    let vars = [Var::new("items", Type::seq(Type::Int)), Var::new("limit", Type::Int)];
    let (i, items) = (Var::new("i", Type::Int), &vars[0]);
    for quantifier in [Quantifier::Forall, Quantifier::Exists] {
        let term = Term::ranged(quantifier, i.clone(), Term::int(0), items.length(), items.at(&i).below(&vars[1]));
        for seed in 0..2 * ROUNDS {
            let mut random = Rng::with_seed(seed);
            assert_agrees(&mut solver, &term, &vars, &vars.each_ref().map(|var| value(var.ty(), &mut random)));
        }
    }
}

#[test]
fn an_operator_outside_its_domain_proves_nothing() {
    let (n, items) = (Var::new("n", Type::Int), Var::new("items", Type::seq(Type::Int)));
    let repeated = Term::simplify(Op::Repeat, vec![Term::int(0), n.term()]);
    let updated = Term::simplify(Op::Update, vec![repeated, n.term(), Term::int(1)]);
    let formula = Term::and([items.equals(&updated), n.below(&Term::int(0)), items.at(&n).equals(&Term::int(2))]);
    assert_eq!(ask(&mut solver(), &formula, &n, 4).0, Answer::Sat);
}
