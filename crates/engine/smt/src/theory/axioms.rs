//! What is true of each occurrence of an operator that Z3 does not interpret.

use verif_ir::{Op, Quantifier, Symbol, Tag, Term, Type, Var};

use super::Universe;

/// The facts about one term.
pub(super) fn about(term: &Term) -> Vec<Term> {
    let Some((op, operands)) = term.as_app() else { return Vec::new() };
    match (op, operands) {
        (Op::Len, _) => vec![Term::int(0).at_most(term)],
        (Op::Seq(_), items) => {
            let item = |(i, item): (usize, &Term)| Term::app(Op::At, [term.clone(), Term::int(i)]).equals(item);
            items.iter().enumerate().map(item).chain([length(term)]).collect()
        }
        (Op::Repeat, [item, _]) => elements(term, |_| item.clone()),
        (Op::Update, [seq, index, new]) => elements(term, |i| Term::ite(&i.equals(index), new, &seq.at(i))),
        (Op::Coerce(to @ Type::Seq(element)), [seq]) if *seq.ty() != Type::Any => {
            let mut facts = elements(term, |i| seq.at(i).coerce(element));
            // Boxing again what was unboxed gives the original, if its elements had the right tags.
            if let Some((Op::Coerce(_), [original])) = seq.as_app()
                && original.ty() == to
            {
                facts.push(Term::or([term.equals(original), differ(term, original)]));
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
    let (Op::Pow, [base, exponent]) = term.as_app()? else { return None };
    let (zero, one) = (Term::int(0), Term::int(1));
    let lower = Term::simplify(Op::Pow, vec![base.clone(), exponent.minus(&one)]);
    Some(Term::and([
        exponent.equals(&zero).implies(&term.equals(&one)),
        zero.below(exponent).implies(&term.equals(&Term::product([base.clone(), lower]))),
        Term::and([zero.at_most(exponent), zero.below(base)]).implies(&zero.below(term)),
    ]))
}

fn length(seq: &Term) -> Term {
    Term::app(Op::Len, [seq.clone()]).equals(&seq.length())
}

/// Gives a sequence its length and its elements.
fn elements(seq: &Term, element: impl FnOnce(&Term) -> Term) -> Vec<Term> {
    // Said of the sequence itself, an instance could simplify to nothing, and be lost to the sequences that equal it.
    let (alias, i) = (Var::new("alias", seq.ty().clone()), Var::new("i", Type::Int));
    let body = alias.at(&i).equals(&element(&i));
    let all = Term::over_range(Quantifier::Forall, i, Term::int(0), seq.length(), body);
    vec![Term::app(Op::Eq, [alias.term(), seq.clone()]), length(seq), all]
}

fn differ(a: &Term, b: &Term) -> Term {
    let i = Var::new("i", Type::Int);
    let body = a.at(&i).equals(&b.at(&i)).not();
    let somewhere = Term::over_range(Quantifier::Exists, i, Term::int(0), a.length(), body);
    Term::or([a.length().equals(&b.length()).not(), somewhere])
}

fn may_hold_sequence(ty: &Type) -> bool {
    match ty {
        Type::Seq(_) | Type::Any => true,
        Type::Record(fields) => fields.iter().any(|(_, ty)| may_hold_sequence(ty)),
        _ => false,
    }
}

/// What makes an equation false. Z3 would let two handles differ although their elements do not.
pub(super) fn extensionality(equation: &Term, universe: &Universe) -> Option<Term> {
    let (Op::Eq, [a, b]) = equation.as_app()? else { return None };
    let same_fields =
        |names: &mut dyn Iterator<Item = _>| Term::and(names.map(|name| a.get(name).equals(&b.get(name))));
    let both = |tag: Tag| Term::and([a.has(tag.clone()), b.has(tag)]);
    let same_parts = match a.ty() {
        Type::Seq(_) => differ(a, b).not(),
        ty @ Type::Record(fields) if may_hold_sequence(ty) => same_fields(&mut fields.iter().map(|field| &field.0)),
        Type::Any => {
            let seq = Type::seq(Type::Any);
            let as_seqs = Term::and([both(Tag::Seq), a.coerce(&seq).equals(&b.coerce(&seq))]);
            let as_records = (universe.layouts.iter())
                .map(|names| Term::and([both(Tag::Record(names.clone())), same_fields(&mut names.iter())]));
            Term::or(as_records.chain([as_seqs]))
        }
        _ => return None,
    };
    Some(same_parts.implies(equation))
}
