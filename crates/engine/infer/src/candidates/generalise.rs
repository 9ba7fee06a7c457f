//! Candidates that say of the part done so far what the goal says of the whole (Furia and Meyer, 2010).

use verif_ir::{Kind, Op, Quantifier, Set, Substitution, Term, Type, Var};

use super::place::Place;
use crate::text::subformulas;

fn replace(term: &Term, from: &Term, to: &Term) -> Term {
    Substitution::from_iter([(from.clone(), to.clone())]).apply(term)
}

/// Each counter, and its neighbours.
fn positions(place: &Place) -> Vec<Term> {
    place.counters.keys().flat_map(|counter| [0, 1, -1].map(|offset| counter.plus(&Term::int(offset)))).collect()
}

/// The goals and their parts, as they are.
pub(super) fn goals(place: &Place) -> Vec<Term> {
    let whole = place.text.goals.iter().flat_map(Term::conjuncts).cloned();
    let parts = subformulas(place.text.goals.iter().chain(&place.text.conditions));
    let sequences = Vec::from_iter(place.visible.iter().filter(|var| !var.ty().is_plain() && *var.ty() != Type::Heap));
    let pairs =
        sequences.iter().flat_map(|a| sequences.iter().filter(move |b| a < b && a.ty() == b.ty()).map(|b| a.equals(b)));
    whole.chain(parts.into_iter().flat_map(|part| [part.not(), part])).chain(pairs).collect()
}

/// The goals with a counter in the place of a measure, of a quantifier's bound or of a call's argument.
pub(super) fn partial_goals(place: &Place) -> Vec<Term> {
    let (positions, mut found) = (positions(place), Vec::new());
    for goal in subformulas(place.text.goals.iter().filter(|goal| place.is_open(goal))) {
        // The parts of a conjunction are taken one by one.
        Term::visit([&goal].into_iter().filter(|goal| goal.conjuncts().len() == 1), |part| {
            let variants = positions.iter().flat_map(|position| match part.kind() {
                _ if place.measures.contains(part) && !place.is_about_subject(part) && part.depth() < 2 => {
                    [vec![position.clone()], with_argument(part, position)].concat()
                }
                Kind::Ranged(quantifier, var, parts) => {
                    let [low, high, body] = &**parts;
                    let over = |low: &Term, high: &Term| {
                        Term::over_range(*quantifier, var.clone(), low.clone(), high.clone(), body.clone())
                    };
                    vec![over(low, position), over(position, high)]
                }
                _ => with_argument(part, position),
            });
            for variant in variants {
                found.push(replace(&goal, part, &variant));
                // What has been added up and what is left make the whole.
                if matches!(part.as_app(), Some((Op::Call(_), _)))
                    && *part.ty() == Type::Int
                    && variant.as_app().is_some()
                {
                    found.push(replace(&goal, part, &part.minus(&variant)));
                }
            }
            true
        });
    }
    found
}

fn with_argument(term: &Term, position: &Term) -> Vec<Term> {
    let Some((op @ (Op::Call(_) | Op::Pow), args)) = term.as_app() else { return Vec::new() };
    let with = |n: usize| Term::app(op.clone(), [&args[..n], std::slice::from_ref(position), &args[n + 1..]].concat());
    (0..args.len()).filter(|&n| *args[n].ty() == Type::Int).map(with).collect()
}

/// What the text says of one element, said of all or of some in a range.
pub(super) fn over_ranges(place: &Place) -> Vec<Term> {
    let k = Var::new("k", Type::Int);
    let mut found = Vec::new();
    for (quantifier, body) in bodies(place, &k) {
        let ranges = ranges(place, &body, &k).into_iter();
        found.extend(ranges.map(|(low, high)| Term::over_range(quantifier, k.clone(), low, high, body.clone())));
    }
    found
}

/// Formulas about the element at `k`.
fn bodies(place: &Place, k: &Var) -> Set<(Quantifier, Term)> {
    let mut bodies = Set::default();
    for goal in subformulas(place.text.goals.iter().filter(|goal| place.is_open(goal))) {
        if let Kind::Ranged(quantifier, var, parts) = goal.kind() {
            let body = replace(&parts[2], var, k);
            let dual = if *quantifier == Quantifier::Forall { Quantifier::Exists } else { Quantifier::Forall };
            bodies.extend([(dual, body.not()), (*quantifier, body)]);
        }
    }
    for statement in statements_about_elements(place) {
        let mut indices = Set::default();
        Term::visit([&statement], |term| {
            if let Some((Op::At, [_, index])) = term.as_app() {
                let vars = index.vars().into_iter().filter(|var| *var.ty() == Type::Int);
                indices.extend(
                    vars.filter(|var| place.subjects.contains(var) || !place.visible.contains(var))
                        .map(|var| var.term()),
                );
                indices.insert(index.clone());
            }
            true
        });
        for body in indices.iter().map(|index| replace(&statement, index, k)) {
            let is_equation = matches!(body.as_app(), Some((Op::Eq, _)));
            bodies.extend(
                [(Quantifier::Forall, body.clone())]
                    .into_iter()
                    .chain(is_equation.then_some((Quantifier::Exists, body))),
            );
        }
    }
    let sequences = Vec::from_iter(place.visible.iter().filter(|var| var.ty().element().is_some()));
    for changed in sequences.iter().filter(|var| place.subjects.contains(**var)) {
        for other in sequences.iter().filter(|other| *other != changed && other.ty() == changed.ty()) {
            let mirrored = other.length().minus(k).minus(&Term::int(1));
            bodies.extend([k, &mirrored].map(|index| (Quantifier::Forall, changed.at(k).equals(&other.at(index)))));
        }
    }
    bodies.retain(|(_, body)| {
        body.vars().contains(k) && body.vars().iter().all(|var| var == k || place.visible.contains(var))
    });
    bodies
}

/// What the tests and the assignments may leave true of the elements that they touch.
fn statements_about_elements(place: &Place) -> Set<Term> {
    let mut formulas = Set::default();
    let mut relate = |formula: Term| {
        if let Some((Op::Le | Op::Eq, [a, b])) = formula.as_app()
            && *a.ty() == Type::Int
        {
            formulas.extend([a.at_most(b), b.at_most(a), a.equals(b)].into_iter().flat_map(|atom| [atom.not(), atom]));
        }
        formulas.extend([formula.not(), formula]);
    };
    subformulas(&place.actions.conditions).into_iter().for_each(&mut relate);
    for (var, value) in &place.actions.assignments {
        match value.as_app() {
            Some((Op::Update, [seq, index, new])) => relate(seq.at(index).equals(new)),
            Some((Op::Write, [heap, cell, new])) if let Some(content) = new.in_box() => {
                relate(heap.read(cell).coerce(content.ty()).equals(content));
            }
            Some((Op::At, _)) => relate(var.equals(value)),
            _ => {}
        }
    }
    // A fresh array holds one value throughout, where it has not been written yet.
    for (var, value) in &place.text.assignments {
        if let Some((Op::Repeat, [element, _])) = value.as_app() {
            formulas.insert(var.at(&Var::new("index", Type::Int)).equals(element));
        }
    }
    formulas
}

fn ranges(place: &Place, body: &Term, k: &Var) -> Set<(Term, Term)> {
    let (zero, one) = (Term::int(0), Term::int(1));
    let mut lengths = Set::default();
    Term::visit([body], |term| {
        if let Some((Op::At, [seq, _])) = term.as_app() {
            lengths.extend(Some(seq.length()).filter(|length| !length.vars().contains(k)));
        }
        true
    });
    let (mut lows, mut highs) = (Set::from_iter([zero]), lengths.clone());
    for formula in subformulas(place.text.goals.iter().chain(&place.actions.conditions)) {
        match formula.kind() {
            Kind::Ranged(_, _, parts) => _ = (lows.insert(parts[0].clone()), highs.insert(parts[1].clone())),
            Kind::App(Op::Le, sides)
                if let Some(n) = sides.iter().position(|side| place.counters.contains_key(side)) =>
            {
                highs.extend(Some(sides[1 - n].clone()).filter(|limit| place.measures.contains(limit)));
            }
            _ => {}
        }
    }
    let mut ranges = Set::default();
    for (counter, starts) in &place.counters {
        let from_end = lengths.iter().map(|length| length.minus(counter));
        for position in [counter.clone(), counter.plus(&one)].into_iter().chain(from_end) {
            ranges.extend(lows.iter().chain(starts).map(|low| (low.clone(), position.clone())));
            let after_start = starts.iter().filter(|start| start.as_const().is_none()).map(|start| start.plus(&one));
            ranges.extend(highs.iter().cloned().chain(after_start).map(|high| (position.clone(), high)));
            let others = place.counters.keys().flat_map(|other| [other.clone(), other.plus(&one)]);
            ranges.extend(others.map(|other| (position.clone(), other)));
        }
    }
    ranges.extend(lows.iter().flat_map(|low| highs.iter().map(|high| (low.clone(), high.clone()))));
    ranges.retain(|(low, high)| {
        place.can_see(low) && place.can_see(high) && high.minus(low).as_int().is_none_or(|n| n > 1.into())
    });
    ranges
}
