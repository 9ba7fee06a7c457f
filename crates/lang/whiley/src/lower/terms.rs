//! Constructors of core terms that keep every check within their operands.

use verif_ir::{Duty, Name, Op, Quantifier, Tag, Term, Type as Sort, Value, Var};

pub fn truth(value: bool) -> Term {
    Term::constant(value)
}

pub fn null() -> Term {
    Term::constant(Value::Null)
}

pub fn not(formula: Term) -> Term {
    formula.as_bool().map_or_else(|| Term::app(Op::Not, [formula]), |value| truth(!value))
}

pub fn all(formulas: impl IntoIterator<Item = Term>) -> Term {
    Term::in_turn(Op::And, formulas)
}

pub fn any(formulas: impl IntoIterator<Item = Term>) -> Term {
    Term::in_turn(Op::Or, formulas)
}

pub fn at_most(low: &Term, high: &Term) -> Term {
    Term::app(Op::Le, [low.clone(), high.clone()])
}

pub fn length(array: &Term) -> Term {
    Term::app(Op::Len, [array.clone()])
}

/// `value`, once `condition` has been found true.
pub fn checked(duty: Duty, condition: Term, value: Term) -> Term {
    if condition.as_bool() == Some(true) { value } else { Term::app(Op::Check(duty), [condition, value]) }
}

/// Whether evaluating the term can fail, or tells the prover something.
pub fn has_checks(term: &Term) -> bool {
    term.any(|part| matches!(part.as_app(), Some((Op::Check(_) | Op::Call(_) | Op::Invoke, _))))
}

/// `value`, once `first` has been evaluated for the sake of its checks.
pub fn after(first: &Term, value: Term) -> Term {
    if has_checks(first) {
        checked(Duty::Assume, Term::app(Op::Eq, [first.clone(), first.clone()]), value)
    } else {
        value
    }
}

/// The same value in another sort, which must have it.
pub fn coerce(term: Term, sort: &Sort) -> Term {
    match term.as_app() {
        _ if term.ty() == sort => term,
        Some((Op::Coerce(Sort::Any), [inner])) => coerce(inner.clone(), sort),
        _ => {
            let convert = |term: Term| Term::try_app(Op::Coerce(sort.clone()), [term]);
            let constant = term.as_const().and_then(|value| value.coerced(sort)).map(Term::constant);
            // Sorts with no value in common meet only in code that no run reaches.
            let by_way_of_any =
                || Term::app(Op::Coerce(sort.clone()), [Term::app(Op::Coerce(Sort::Any), [term.clone()])]);
            constant.or_else(|| convert(term.clone())).unwrap_or_else(by_way_of_any)
        }
    }
}

/// A term that is known to be an array, as a sequence. Its elements stay boxed if it was.
pub fn sequence(array: Term) -> Term {
    if array.ty().element().is_some() { array } else { coerce(array, &Sort::seq(Sort::Any)) }
}

/// A field of a term that is known to be a record with that field.
pub fn field(record: Term, name: &str) -> Term {
    let record = if record.ty().field(name).is_some() { record } else { coerce(record, &Sort::Any) };
    Term::app(Op::Get(name.into()), [record])
}

pub fn with_field(record: Term, name: &str, value: Term) -> Term {
    let record = if record.ty().field(name).is_some() { record } else { coerce(record, &Sort::Any) };
    let value = coerce(value, record.ty().field(name).unwrap_or(&Sort::Any));
    Term::app(Op::Set(name.into()), [record, value])
}

pub fn record(mut fields: Vec<(Name, Term)>) -> Term {
    fields.sort_by(|a, b| a.0.cmp(&b.0));
    let (names, values): (Vec<Name>, Vec<Term>) = fields.into_iter().unzip();
    Term::app(Op::Record(names.into()), values)
}

/// The name of a tuple's member in the record that stands for it.
pub fn member(position: usize) -> Name {
    position.to_string().into()
}

pub fn has(term: &Term, tag: &Tag) -> Term {
    match Tag::of(term.ty()) {
        Some(own) => truth(tag.includes(&own)),
        None => Term::app(Op::Has(tag.clone()), [term.clone()]),
    }
}

/// Whether each element of a sequence passes `test`.
pub fn each_element(array: &Term, mut test: impl FnMut(Term) -> Term) -> Term {
    if let Some((Op::Seq(_), elements)) = array.as_app() {
        return all(elements.iter().cloned().map(test).collect::<Vec<_>>());
    }
    let index = Var::new("k", Sort::Int);
    let body = test(Term::app(Op::At, [array.clone(), index.term()]));
    if body.as_bool() == Some(true) {
        body
    } else {
        Term::ranged(Quantifier::Forall, index, Term::int(0), length(array), body)
    }
}
