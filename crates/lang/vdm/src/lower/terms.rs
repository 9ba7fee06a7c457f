//! Constructors of core terms. Unlike the core's own, they drop no operand that a run would evaluate.

use std::sync::Arc;

use verif_ir::{Binder, Datatypes, Foreign, Mode, Name, Op, Tag, Term, Type as Sort, Value, Var};

pub fn truth(value: bool) -> Term {
    Term::constant(value)
}

pub fn null() -> Term {
    Term::constant(Value::Null)
}

pub fn quote(name: &str) -> Term {
    Term::constant(Value::Quote(name.into()))
}

/// Some value of the sort, for a place that no run reads.
pub fn filler(sort: &Sort) -> Term {
    Term::constant(Datatypes::default().simplest(sort).expect("only a data type can be empty"))
}

/// The application, or its value if that only gathers constants.
pub fn apply<const N: usize>(op: Op, operands: [&Term; N]) -> Term {
    apply_all(op, operands.into_iter().cloned().collect())
}

pub fn apply_all(op: Op, operands: Vec<Term>) -> Term {
    let is_folded =
        matches!(
            op,
            Op::SetOf(_) | Op::Seq(_) | Op::MapOf(..) | Op::Record(_) | Op::Coerce(_) | Op::ToReal | Op::Neg | Op::Add
        ) || matches!(op, Op::Eq | Op::Le | Op::Lt | Op::Not | Op::Has(_) | Op::Get(_) | Op::Len | Op::Card);
    let values: Option<Vec<Value>> = operands.iter().map(|term| term.as_const().cloned()).collect();
    match values.filter(|_| is_folded).and_then(|values| op.apply(&values).ok()) {
        Some(value) => Term::constant(value),
        None => Term::app(op, operands),
    }
}

pub fn foreign(
    name: impl Into<String>,
    result: Sort,
    operands: Vec<Term>,
    apply: impl Fn(&[Value], Mode) -> Option<Value> + Send + Sync + 'static,
) -> Term {
    Term::app(Op::Foreign(Arc::new(Foreign { name: name.into(), result, apply: Box::new(apply) })), operands)
}

pub fn not(formula: &Term) -> Term {
    match formula.as_app() {
        Some((Op::Not, [inner])) => inner.clone(),
        _ => apply(Op::Not, [formula]),
    }
}

pub fn all(formulas: impl IntoIterator<Item = Term>) -> Term {
    Term::in_turn(Op::And, formulas)
}

pub fn any(formulas: impl IntoIterator<Item = Term>) -> Term {
    Term::in_turn(Op::Or, formulas)
}

pub fn implies(premise: &Term, conclusion: Term) -> Term {
    ite(premise, conclusion, truth(true))
}

pub fn ite(condition: &Term, a: Term, b: Term) -> Term {
    match (condition.as_bool(), a.as_bool(), b.as_bool()) {
        (Some(true), ..) => a,
        (Some(false), ..) => b,
        (_, _, Some(false)) => all([condition.clone(), a]),
        (_, Some(true), _) => any([condition.clone(), b]),
        (_, _, Some(true)) => Term::app(Op::Implies, [condition.clone(), a]),
        _ => Term::app(Op::Ite, [condition.clone(), a, b]),
    }
}

/// The value beside the first condition that holds. The last condition is taken to hold.
pub fn first_of(branches: Vec<(Term, Term)>) -> Option<Term> {
    let mut branches = branches.into_iter().rev();
    let last = branches.next()?.1;
    Some(branches.fold(last, |rest, (condition, value)| ite(&condition, value, rest)))
}

pub fn equal(a: &Term, b: &Term) -> Term {
    apply(Op::Eq, [a, b])
}

pub fn at_most(low: &Term, high: &Term) -> Term {
    apply(Op::Le, [low, high])
}

pub fn below(low: &Term, high: &Term) -> Term {
    apply(Op::Lt, [low, high])
}

/// The integer as a number of the same sort as `like`.
pub fn number(n: i64, like: &Term) -> Term {
    coerce(&Term::int(n), like.ty())
}

pub fn offset(term: &Term, by: i64) -> Term {
    if by == 0 { term.clone() } else { apply(Op::Add, [term, &number(by, term)]) }
}

pub fn minus(a: &Term, b: &Term) -> Term {
    apply(Op::Add, [a, &apply(Op::Neg, [b])])
}

pub fn has(tag: Tag, boxed: &Term) -> Term {
    apply(Op::Has(tag), [boxed])
}

/// The sort of the elements of a set or a sequence.
pub fn element(collection: &Term) -> Sort {
    collection.ty().member().expect("a set or a sequence").clone()
}

pub fn empty(sort: &Sort) -> Term {
    filler(sort)
}

pub fn is_empty(collection: &Term) -> Term {
    equal(collection, &empty(collection.ty()))
}

pub fn singleton(item: &Term) -> Term {
    apply(Op::SetOf(item.ty().clone()), [item])
}

pub fn contains(set: &Term, item: &Term) -> Term {
    apply(Op::Member, [item, set])
}

pub fn domain(map: &Term) -> Term {
    apply(Op::Domain, [map])
}

pub fn length(seq: &Term) -> Term {
    apply(Op::Len, [seq])
}

/// The binder over the elements of a set or a sequence.
pub fn over(binder: Binder, source: &Term, body: impl FnOnce(&Term) -> Term) -> Term {
    let var = Var::new("", element(source));
    let body = body(&var);
    if binder == Binder::Forall && body.as_bool() == Some(true) {
        return body;
    }
    Term::bound(binder, var, source.clone(), body)
}

pub fn filter(set: &Term, test: impl FnOnce(&Term) -> Term) -> Term {
    over(Binder::Gather, set, |item| ite(&test(item), singleton(item), empty(set.ty())))
}

/// The fields may come in any order.
pub fn record(fields: impl IntoIterator<Item = (Name, Term)>) -> Term {
    let mut fields = Vec::from_iter(fields);
    fields.sort_by(|a, b| a.0.cmp(&b.0));
    let (names, values): (Vec<Name>, Vec<Term>) = fields.into_iter().unzip();
    apply_all(Op::Record(names.into()), values)
}

pub fn position(index: usize) -> Name {
    index.to_string().into()
}

pub fn tuple(parts: impl IntoIterator<Item = Term>) -> Term {
    record(parts.into_iter().enumerate().map(|(i, part)| (position(i), part)))
}

/// A field of a plain or a boxed record, which has it.
pub fn get(record: &Term, name: &Name) -> Term {
    if let Some((Op::Record(names), values)) = record.as_app()
        && let Some(i) = names.iter().position(|other| other == name)
    {
        return values[i].clone();
    }
    let record = if record.ty().field(name).is_some() { record.clone() } else { coerce(record, &Sort::Any) };
    apply(Op::Get(name.clone()), [&record])
}

/// One term for several, and the way back.
pub fn pack(parts: Vec<Term>) -> Term {
    if let [only] = &parts[..] { only.clone() } else { tuple(parts) }
}

pub fn unpack(packed: &Term, count: usize) -> Vec<Term> {
    if count == 1 { vec![packed.clone()] } else { (0..count).map(|i| get(packed, &position(i))).collect() }
}

/// The same value in another sort, which must have it.
pub fn coerce(term: &Term, sort: &Sort) -> Term {
    let each = |parts: &[Term], sort: &Sort| parts.iter().map(|part| coerce(part, sort)).collect();
    match (term.as_app(), sort) {
        _ if term.ty() == sort => term.clone(),
        (Some((Op::Coerce(_) | Op::ToReal, [inner])), _) => coerce(inner, sort),
        (_, Sort::Real) if *term.ty() == Sort::Int => apply(Op::ToReal, [term]),
        (Some((Op::SetOf(_), items)), Sort::Set(to)) => apply_all(Op::SetOf(Sort::clone(to)), each(items, to)),
        (Some((Op::Seq(_), items)), Sort::Seq(to)) => apply_all(Op::Seq(Sort::clone(to)), each(items, to)),
        (Some((Op::MapOf(..), items)), Sort::Map(to)) => {
            let pairs = items.chunks(2).flat_map(|pair| [coerce(&pair[0], &to.0), coerce(&pair[1], &to.1)]);
            apply_all(Op::MapOf(to.0.clone(), to.1.clone()), pairs.collect())
        }
        (Some((Op::Record(names), values)), Sort::Record(to)) if names.iter().eq(to.iter().map(|field| &field.0)) => {
            let values = values.iter().zip(to.iter()).map(|(value, (_, sort))| coerce(value, sort));
            apply_all(Op::Record(names.clone()), values.collect())
        }
        _ => apply(Op::Coerce(sort.clone()), [term]),
    }
}

/// The narrowest sort that has the values of both.
pub fn join(a: &Sort, b: &Sort) -> Sort {
    match (a, b) {
        _ if a == b => a.clone(),
        (Sort::Int, Sort::Real) | (Sort::Real, Sort::Int) => Sort::Real,
        (Sort::Set(a), Sort::Set(b)) => Sort::set(join(a, b)),
        (Sort::Seq(a), Sort::Seq(b)) => Sort::seq(join(a, b)),
        (Sort::Map(a), Sort::Map(b)) => Sort::map(join(&a.0, &b.0), join(&a.1, &b.1)),
        (Sort::Record(x), Sort::Record(y)) if Tag::of(a) == Tag::of(b) => {
            Sort::Record(x.iter().zip(y.iter()).map(|(x, y)| (x.0.clone(), join(&x.1, &y.1))).collect())
        }
        _ => Sort::Any,
    }
}

/// Both terms in one sort. A constant takes the other's sort if that has it.
pub fn unify(a: &Term, b: &Term) -> (Term, Term) {
    let fits = |constant: &Term, other: &Term| constant.as_const().is_some_and(|c| c.coerced(other.ty()).is_some());
    let sort = match () {
        _ if fits(b, a) => a.ty().clone(),
        _ if fits(a, b) => b.ty().clone(),
        _ => join(a.ty(), b.ty()),
    };
    (coerce(a, &sort), coerce(b, &sort))
}

/// What a statement gives.
pub fn unit() -> Term {
    record([])
}

/// The sequence of the integers from `low` up to but without `high`.
pub fn counting(low: &Term, high: &Term) -> Term {
    apply(Op::Sorted, [&apply(Op::Range, [low, high])])
}

pub fn lookup(map: &Term, key: &Term) -> Term {
    apply(Op::Lookup, [map, key])
}

pub fn at(seq: &Term, index: &Term) -> Term {
    apply(Op::At, [seq, index])
}

pub fn slice(seq: &Term, from: &Term, to: &Term) -> Term {
    apply(Op::Slice, [seq, from, to])
}

/// The part of a map whose keys are in a subset of its domain.
pub fn restricted(map: &Term, keys: &Term) -> Term {
    over(Binder::Tabulate, keys, |key| lookup(map, key))
}
