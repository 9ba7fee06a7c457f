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
        (Op::Repeat, [item, _]) => elements(term, |_| item.clone()),
        (Op::Update, [seq, index, new]) => elements(term, |i| Term::ite(&i.equals(index), new, &seq.at(i))),
        (Op::Concat, [a, b]) => {
            elements(term, |i| Term::ite(&i.below(&a.length()), &a.at(i), &b.at(&i.minus(&a.length()))))
        }
        (Op::Slice, [seq, from, _]) => elements(term, |i| seq.at(&i.plus(&from.or_zero()))),
        (Op::Reverse, [seq]) => elements(term, |i| seq.at(&seq.length().minus(i).minus(&Term::int(1)))),
        (Op::Sorted, [set]) if let Some((Op::Range, [low, _])) = set.as_app() => elements(term, |i| low.plus(i)),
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
        (Op::Coerce(to), [inner]) if is_handle(to) && *inner.ty() != Type::Any => {
            let mut facts = to.element().map_or_else(Vec::new, |ty| elements(term, |i| inner.at(i).coerce(ty)));
            // Boxing again what was unboxed gives the original, if its elements had the right tags.
            if let Some((Op::Coerce(_), [original])) = inner.as_app()
                && original.ty() == to
            {
                facts.push(agree(term, original).implies(&term.equals(original)));
            }
            facts
        }
        (Op::Closure(id, signature), captured) => {
            let part = |name, index, result: &Type| Symbol::apply(name, index, result.clone(), [term.clone()]);
            let parts = captured.iter().enumerate().map(|(i, value)| part("captured", i, value.ty()).equals(value));
            let signature = Term::app(Op::Signature, [term.clone()]).equals(&Term::int(*signature));
            parts.chain([signature, part("code", 0, &Type::Int).equals(&Term::int(id.0))]).collect()
        }
        _ => Vec::new(),
    }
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
    let Kind::Bound(Binder::Gather, _, parts) = term.kind() else { return false };
    term.ty().element().is_some() && parts[1].items().is_none_or(|items| items.len() != 1)
}

/// The facts about a sequence that is made by a `Gather`.
fn gathered(term: &Term) -> Option<Vec<Term>> {
    let (Kind::Bound(Binder::Gather, var, parts), Type::Seq(_)) = (term.kind(), term.ty()) else { return None };
    let [source, body] = &**parts;
    if let Some([image]) = body.items() {
        return Some(elements(term, |i| image.replace(var, &source.at(i))));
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
fn elements(seq: &Term, element: impl FnOnce(&Term) -> Term) -> Vec<Term> {
    // Said of the sequence itself, an instance could simplify to nothing, and be lost to the sequences that equal it.
    let ((alias, equation), i) = (sets::alias(seq), Var::new("i", Type::Int));
    let body = alias.at(&i).equals(&element(&i));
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
