//! What is true of sets and maps that are made of others, and of sizes.

use verif_ir::{Binder, Kind, Op, Term, Type, Var};

/// How many elements of a set get a name.
pub(super) const ENUMERATED: usize = 4;

/// A new name for a collection, with the equation that gives it. Simplification does not look through the name.
pub(super) fn alias(collection: &Term) -> (Term, Term) {
    let alias = Var::new("alias", collection.ty().clone()).term();
    (alias.clone(), Term::app(Op::Eq, [alias, collection.clone()]))
}

/// What the handle of a set or a map holds, where the term shows how it is made.
pub(super) fn definition(term: &Term) -> Vec<Term> {
    let (alias, equation) = alias(term);
    if matches!(term.ty(), Type::Set(_)) {
        return vec![equation, alias.is_subset(term), term.is_subset(&alias)];
    }
    let entries = alias.domain().every(|key| {
        let value = alias.lookup(key);
        match term.as_app() {
            Some((Op::FromPairs, [pairs])) => {
                pairs.some(|pair| Term::and([pair.get(&"0".into()).equals(key), pair.get(&"1".into()).equals(&value)]))
            }
            _ => value.equals(&term.lookup(key)),
        }
    });
    vec![equation, alias.domain().equals(&term.domain()), entries]
}

/// That two sets, or two maps, hold the same.
pub(super) fn agree(a: &Term, b: &Term) -> Term {
    match a.ty() {
        Type::Map(_) => {
            Term::and([agree(&a.domain(), &b.domain()), a.domain().every(|key| a.lookup(key).equals(&b.lookup(key)))])
        }
        _ => Term::and([a.is_subset(b), b.is_subset(a)]),
    }
}

/// Whether the body of a `Gather` plainly gives one element or none.
pub(super) fn is_at_most_one(body: &Term) -> bool {
    match body.as_app() {
        Some((Op::Ite, [_, a, b])) => is_at_most_one(a) && is_at_most_one(b),
        _ => body.items().is_some_and(|items| items.len() <= 1),
    }
}

fn iff(a: &Term, b: &Term) -> Term {
    Term::and([a.implies(b), b.implies(a)])
}

/// That the images of a collection's members are as many as they exactly where no two have the same.
fn of_images(size: &Term, source: &Term, image: impl Fn(&Term) -> Term) -> [Term; 2] {
    let differ = |a: &Term, b: &Term| image(a).equals(&image(b)).not();
    let (most, is_injective) = match source.ty() {
        Type::Seq(_) => {
            let before = |j: &Term| source.every_index(|i| i.below(j).implies(&differ(&source.at(i), &source.at(j))));
            (source.length(), source.every_index(before))
        }
        _ => (source.card(), source.every(|a| source.every(|b| Term::or([a.equals(b), differ(a, b)])))),
    };
    [size.at_most(&most), iff(&most.at_most(size), &is_injective)]
}

/// That a subset is no larger, and as large only if it is all.
fn of_subset(size: &Term, part: &Term, whole: &Term) -> [Term; 2] {
    [size.at_most(&whole.card()), iff(&whole.card().at_most(size), &whole.is_subset(part))]
}

/// The facts about `size`, which is the `Card` of the set.
pub(super) fn about_size(size: &Term, set: &Term) -> Vec<Term> {
    if set.card() != *size {
        return vec![size.equals(&set.card())];
    }
    let mut facts = vec![Term::int(0).at_most(size), iff(&size.at_most(&Term::int(0)), &set.is_empty())];
    let shared = |a: &Term, b: &Term| Term::simplify(Op::Intersection, vec![a.clone(), b.clone()]).card();
    match set.kind() {
        Kind::App(op, operands) => match (op, &operands[..]) {
            (Op::SetOf(_), items) => facts.push(size.at_most(&Term::int(items.len()))),
            (Op::Union, [a, b]) => facts.push(size.equals(&a.card().plus(&b.card()).minus(&shared(a, b)))),
            (Op::Difference, [a, b]) => facts.push(size.equals(&a.card().minus(&shared(a, b)))),
            (Op::Intersection, [a, b]) => {
                facts.extend([a, b].into_iter().flat_map(|whole| of_subset(size, set, whole)))
            }
            (Op::Ite, [condition, a, b]) => facts.push(size.equals(&Term::ite(condition, &a.card(), &b.card()))),
            (Op::PowerSet, [inner]) => {
                facts.push(size.equals(&Term::simplify(Op::Pow, vec![Term::int(2), inner.card()])));
            }
            (Op::Elements, [seq]) => facts.extend(of_images(size, seq, Term::clone)),
            (Op::Values, [map]) => facts.extend(of_images(size, &map.domain(), |key| map.lookup(key))),
            (Op::Coerce(Type::Set(to)), [inner]) if *inner.ty() != Type::Any => {
                let keeps_all = inner.every(|item| item.is_of(to));
                facts.extend([size.at_most(&inner.card()), iff(&inner.card().at_most(size), &keeps_all)]);
            }
            _ => {}
        },
        Kind::Bound(Binder::Gather, var, parts) if is_at_most_one(&parts[1]) => match (&parts[0], parts[1].items()) {
            (source, Some([image])) => facts.extend(of_images(size, source, |item| image.replace(var, item))),
            (source, _) if source.ty().element().is_some() => facts.push(size.at_most(&source.length())),
            (source, _) if is_filter(var, &parts[1]) => facts.extend(of_subset(size, set, source)),
            (source, _) => facts.push(size.at_most(&source.card())),
        },
        _ => {}
    }
    facts
}

fn is_filter(var: &Var, body: &Term) -> bool {
    match body.as_app() {
        Some((Op::Ite, [_, a, b])) => is_filter(var, a) && is_filter(var, b),
        _ => body.items().is_some_and(|items| items.iter().all(|item| *item == **var)),
    }
}

/// What follows for the sizes of two sets if the first is a subset of the second.
pub(super) fn compare_sizes(part: &Term, whole: &Term) -> Term {
    part.is_subset(whole).implies(&Term::and(of_subset(&part.card(), part, whole)))
}

/// A value for the variable that is in none of the sets in which the formula looks for it, with the fact that says so.
/// There is one because sets are finite.
pub fn outsider(var: &Var, formula: &Term) -> Option<(Term, Term)> {
    fn made_of(number: &Term, ty: &Type) -> Option<Term> {
        let Type::Record(fields) = ty else { return Type::Int.widens_to(ty).then(|| number.coerce(ty)) };
        let values: Vec<Term> = fields.iter().map(|(_, ty)| made_of(number, ty)).collect::<Option<_>>()?;
        Some(Term::app(Op::Record(fields.iter().map(|(name, _)| name.clone()).collect()), values))
    }
    fn tells(item: &Term, number: &Term) -> bool {
        let keeps = matches!(item.as_app(), Some((Op::Record(_) | Op::Coerce(Type::Any) | Op::ToReal, _)));
        item == number || (keeps && item.children().iter().any(|part| tells(part, number)))
    }
    let number = Var::new("outsider", Type::Int);
    let (value, mut facts) = (made_of(&number, var.ty())?, Vec::new());
    let formula = formula.replace(var, &value);
    Term::visit([&formula], |term| {
        if matches!(term.as_app(), Some((Op::Member, [item, set])) if tells(item, &number) && !set.mentions(&number)) {
            facts.push(term.not());
        }
        term.as_app().is_some()
    });
    (!facts.is_empty()).then(|| (value, Term::and(facts.into_iter().chain([Term::int(0).below(&number)]))))
}

/// Names a set's first elements, which are all if it is small.
pub(super) fn enumeration(set: &Term) -> Option<Term> {
    let (size, element) = (set.card(), set.ty().member()?);
    let names = Vec::from_iter((0..ENUMERATED).map(|_| Var::new("member", element.clone()).term()));
    let exists = |n: usize| Term::int(n).below(&size);
    let members = names.iter().enumerate().map(|(n, name)| {
        let is_new = names[..n].iter().map(|earlier| earlier.equals(name).not());
        exists(n).implies(&Term::and(is_new.chain([set.contains(name)])))
    });
    let is_named =
        |item: &Term| Term::or(names.iter().enumerate().map(|(n, name)| Term::and([exists(n), item.equals(name)])));
    Some(Term::and(members.chain([Term::or([exists(ENUMERATED), set.every(is_named)])])))
}
