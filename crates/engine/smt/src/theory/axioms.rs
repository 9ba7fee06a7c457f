//! What is true of each occurrence of an operator that Z3 does not interpret.

use verif_ir::{Binder, Kind, Op, Quantifier, Set, Symbol, Tag, Term, Type, Var};

use super::sets;

/// The facts about one term.
pub(super) fn about(term: &Term) -> Vec<Term> {
    let Some((op, operands)) = term.as_app() else { return gathered(term).unwrap_or_default() };
    match (op, operands) {
        (Op::Len, _) => vec![Term::int(0).at_most(term)],
        (Op::Seq(_), items) => {
            let item = |(i, item): (usize, &Term)| Term::app(Op::At, [term.clone(), Term::int(i)]).equals(item);
            items.iter().enumerate().map(item).chain([length(term)]).collect()
        }
        _ if is_regular(term) => [elements(term), Vec::from_iter(reboxed(term))].concat(),
        (Op::Sorted, _) => {
            let (alias, mut facts) = same_elements(term);
            let precedes = |a: Term, b: Term| if a.ty().is_number() { a.below(&b) } else { a.equals(&b).not() };
            let follows = |j: &Term| term.every_index(|i| i.below(j).implies(&precedes(alias.at(i), alias.at(j))));
            facts.push(term.every_index(follows));
            facts
        }
        (Op::Card, [set]) => sets::about_size(term, set),
        (Op::Coerce(Type::Real), [boxed]) if *boxed.ty() == Type::Any => {
            let is_fraction = Term::app(Op::IsInteger, [term.clone()]).not();
            vec![Term::or([boxed.has(Tag::Int), boxed.has(Tag::Number).not(), is_fraction])]
        }
        (Op::IsRational, [real]) => {
            let is = |op: Op, real: &Term| Term::simplify(op, vec![real.clone()]);
            let of_parts = match real.as_app() {
                Some((Op::Add | Op::Mul | Op::Neg | Op::RealDiv, parts)) | Some((Op::Ite, [_, parts @ ..])) => {
                    Some(Term::and(parts.iter().map(|part| is(Op::IsRational, part))))
                }
                _ => None,
            };
            vec![Term::or(of_parts.into_iter().chain([is(Op::IsInteger, real)])).implies(term)]
        }
        (Op::Coerce(_), _) => Vec::from_iter(reboxed(term)),
        (Op::Closure(id, signature), captured) => {
            let part = |name, index, result: &Type| Symbol::apply(name, index, result.clone(), [term.clone()]);
            let parts = captured.iter().enumerate().map(|(i, value)| part("captured", i, value.ty()).equals(value));
            let signature = Term::app(Op::Signature, [term.clone()]).equals(&Term::int(*signature));
            parts.chain([signature, part("code", 0, &Type::Int).equals(&Term::int(id.0))]).collect()
        }
        _ => Vec::new(),
    }
}

/// Boxing again what was unboxed gives the original, if its elements had the right tags.
fn reboxed(term: &Term) -> Option<Term> {
    let (Op::Coerce(to), [inner]) = term.as_app()? else { return None };
    let original = inner.narrowed_from().filter(|original| original.ty() == to && is_handle(to))?;
    Some(agree(term, original).implies(&term.equals(original)))
}

/// The item at an index within a sequence that is made of others, if a formula tells it.
pub fn item(seq: &Term, i: &Term) -> Option<Term> {
    if let Kind::Bound(Binder::Gather, var, parts) = seq.kind()
        && let (Type::Seq(_), Some([image])) = (seq.ty(), parts[1].items())
    {
        return Some(image.replace(var, &parts[0].at(i)));
    }
    Some(match seq.as_app()? {
        (Op::Repeat, [item, _]) => item.clone(),
        (Op::Update, [seq, index, new]) => Term::ite(&i.equals(index), new, &seq.at(i)),
        (Op::Concat, [a, b]) => Term::ite(&i.below(&a.length()), &a.at(i), &b.at(&i.minus(&a.length()))),
        (Op::Slice, [seq, from, _]) => seq.at(&i.plus(&from.or_zero())),
        (Op::Reverse, [seq]) => seq.at(&seq.length().minus(i).minus(&Term::int(1))),
        (Op::Sorted, [set]) if let Some((Op::Range, [low, _])) = set.as_app() => low.plus(i),
        (Op::Coerce(Type::Seq(element)), [inner]) if *inner.ty() != Type::Any => inner.at(i).coerce(element),
        _ => return None,
    })
}

fn is_regular(term: &Term) -> bool {
    term.ty().element().is_some() && item(term, &Term::int(0)).is_some()
}

/// The fact about a term that brings in a further term of its kind.
pub(super) fn unfold(term: &Term) -> Option<Term> {
    if let Kind::Bound(Binder::Gather, var, parts) = term.kind() {
        let [source, body] = &**parts;
        let rest = Term::simplify(Op::Slice, vec![source.clone(), Term::int(1), source.length()]);
        let (rest, equation) = sets::alias(&rest);
        let pieces = vec![body.replace(var, &source.at(&Term::int(0))), Term::bind(Binder::Gather, var, &rest, body)];
        let whole = Term::ite(&source.is_empty(), &Term::empty(term.ty()), &Term::simplify(Op::Concat, pieces));
        return Some(Term::and([equation, term.equals(&whole)]));
    }
    let (Op::Pow, [base, exponent]) = term.as_app()? else { return None };
    let (zero, one) = (Term::int(0), Term::int(1));
    let lower = Term::simplify(Op::Pow, vec![base.clone(), exponent.minus(&one)]);
    Some(Term::and([
        exponent.equals(&zero).implies(&term.equals(&one)),
        zero.below(exponent).implies(&term.equals(&Term::product([base.clone(), lower]))),
        Term::and([zero.at_most(exponent), zero.below(base)]).implies(&zero.below(term)),
    ]))
}

/// Whether the term is a sequence whose elements' places no formula tells.
pub(super) fn is_irregular(term: &Term) -> bool {
    matches!((term.kind(), term.ty()), (Kind::Bound(Binder::Gather, ..), Type::Seq(_))) && !is_regular(term)
}

/// The facts about a sequence that is made by a `Gather`.
fn gathered(term: &Term) -> Option<Vec<Term>> {
    let (Kind::Bound(Binder::Gather, var, parts), Type::Seq(_)) = (term.kind(), term.ty()) else { return None };
    let [source, body] = &**parts;
    if is_regular(term) {
        return Some(elements(term));
    }
    let (_, mut facts) = same_elements(term);
    facts.extend(sets::is_at_most_one(body).then(|| term.length().at_most(&source.length())));
    facts.push(source.every(|item| body.replace(var, item).length().at_most(&term.length())));
    Some(facts)
}

/// Gives a sequence its length, and its elements in some order. With the name by which the facts know it.
fn same_elements(seq: &Term) -> (Term, Vec<Term>) {
    let (alias, equation) = sets::alias(seq);
    let has_no_other = seq.every_index(|i| seq.some(|item| item.equals(&alias.at(i))));
    let has_all = seq.every(|item| seq.every_index(|i| alias.at(i).equals(item).not()).not());
    (alias, vec![equation, length(seq), has_no_other, has_all])
}

fn length(seq: &Term) -> Term {
    Term::app(Op::Len, [seq.clone()]).equals(&seq.length())
}

/// Gives a sequence its length and its elements.
fn elements(seq: &Term) -> Vec<Term> {
    // Said of the sequence itself, an instance could simplify to nothing, and be lost to the sequences that equal it.
    let ((alias, equation), i) = (sets::alias(seq), Var::new("i", Type::Int));
    let body = alias.at(&i).equals(&item(seq, &i).expect("a regular sequence"));
    let all = Term::over_range(Quantifier::Forall, i, Term::int(0), seq.length(), body);
    vec![equation, length(seq), all]
}

/// That two collections hold the same.
fn agree(a: &Term, b: &Term) -> Term {
    match a.ty() {
        Type::Seq(_) => Term::and([a.length().equals(&b.length()), a.every_index(|i| a.at(i).equals(&b.at(i)))]),
        _ => sets::agree(a, b),
    }
}

pub(super) fn is_handle(ty: &Type) -> bool {
    matches!(ty, Type::Seq(_) | Type::Set(_) | Type::Map(_))
}

pub(super) fn may_hold_handle(ty: &Type) -> bool {
    match ty {
        Type::Record(fields) => fields.iter().any(|(_, ty)| may_hold_handle(ty)),
        _ => is_handle(ty) || *ty == Type::Any,
    }
}

/// What makes an equation false. Z3 would let two handles differ although their elements do not.
/// Of boxes, only those with one of the `tags` are compared.
pub(super) fn extensionality(equation: &Term, tags: &Set<Tag>) -> Option<Term> {
    let (Op::Eq, [a, b]) = equation.as_app()? else { return None };
    let same_fields =
        |names: &mut dyn Iterator<Item = _>| Term::and(names.map(|name| a.get(name).equals(&b.get(name))));
    let same_as = |ty: Type| a.coerce(&ty).equals(&b.coerce(&ty));
    let same_parts = match a.ty() {
        ty if is_handle(ty) => agree(a, b),
        ty @ Type::Record(fields) if may_hold_handle(ty) => same_fields(&mut fields.iter().map(|field| &field.0)),
        Type::Any => Term::or(tags.iter().filter_map(|tag| {
            let same_content = match tag {
                Tag::Record(names) => same_fields(&mut names.iter()),
                Tag::Seq => same_as(Type::seq(Type::Any)),
                Tag::Set => same_as(Type::set(Type::Any)),
                Tag::Map => same_as(Type::map(Type::Any, Type::Any)),
                _ => return None,
            };
            Some(Term::and([a.has(tag.clone()), b.has(tag.clone()), same_content]))
        })),
        _ => return None,
    };
    Some(same_parts.implies(equation))
}
