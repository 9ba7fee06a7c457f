//! Replaces the variables that a clause's constraint defines.

use verif_ir::horn::Clause;
use verif_ir::{Deadline, Map, Op, Polynomial, Set, Substitution, Term, Type, Var};

use super::Derived;

/// Each round may uncover more definitions, as in unit propagation.
const MOST_ROUNDS: usize = 64;

/// A variable with a deeper definition stays.
const MOST_DEPTH: u32 = 200;

/// The clause in normal form, unless its constraint is false.
pub(super) fn eliminate(derived: Derived, deadline: Deadline) -> Option<Derived> {
    let mut derived = derived.substitute(&mut Substitution::default());
    let bound = separate_arguments(&mut derived.clause);
    for _ in (0..MOST_ROUNDS).take_while(|_| deadline.check().is_ok()) {
        let Some(mut substitution) = solution(&conjuncts(&derived.clause.constraint), &bound) else { break };
        derived = derived.substitute(&mut substitution);
    }
    derived.clause.constraint = Term::and(conjuncts(&derived.clause.constraint));
    (derived.clause.constraint.as_bool() != Some(false)).then_some(derived)
}

/// Values that the conjuncts force on some variables other than the `fixed` ones.
pub(crate) fn solution(conjuncts: &Set<Term>, fixed: &Set<Var>) -> Option<Substitution> {
    let mut definitions = Map::default();
    for conjunct in conjuncts {
        definitions.extend(definition(conjunct, |var| !fixed.contains(var) && !definitions.contains_key(var)));
    }
    resolve(&definitions)
}

/// Makes the body's arguments distinct variables, and returns them.
fn separate_arguments(clause: &mut Clause) -> Set<Var> {
    let mut bound = Set::default();
    let mut constraints = vec![clause.constraint.clone()];
    for arg in clause.body.iter_mut().flat_map(|atom| &mut atom.args) {
        if !arg.as_var().is_some_and(|var| bound.insert(var)) {
            let var = Var::new("argument", arg.ty().clone());
            constraints.push(var.equals(arg));
            *arg = var.term();
            bound.insert(var);
        }
    }
    *clause = Clause::new(clause.span, clause.body.clone(), Term::and(constraints), clause.head.clone());
    bound
}

/// The parts of a conjunction, however they are nested or negated.
pub(crate) fn conjuncts(formula: &Term) -> Set<Term> {
    let (mut seen, mut parts) = (Set::default(), Set::default());
    let mut pending = vec![formula.clone()];
    while let Some(term) = pending.pop() {
        match term.as_app() {
            _ if !seen.insert(term.clone()) => {}
            Some((Op::And, operands)) => pending.extend(operands.iter().rev().cloned()),
            Some((Op::Not, [inner])) if let Some((Op::Or, operands)) = inner.as_app() => {
                pending.extend(operands.iter().rev().map(Term::not));
            }
            _ => drop(parts.insert(term)),
        }
    }
    parts
}

fn definition(conjunct: &Term, is_free: impl Fn(&Var) -> bool) -> Option<(Var, Term)> {
    let free = |term: &Term| term.as_var().filter(&is_free);
    let solved =
        |a: &Term, b: &Term| free(a).map(|var| (var, b.clone())).or_else(|| free(b).map(|var| (var, a.clone())));
    match conjunct.as_app() {
        None => Some((free(conjunct)?, Term::constant(true))),
        Some((Op::Not, [inner])) => match inner.as_app() {
            Some((Op::Eq, [a, b])) if *a.ty() == Type::Bool => solved(a, b).map(|(var, value)| (var, value.not())),
            _ => Some((free(inner)?, Term::constant(false))),
        },
        Some((Op::Eq, [a, b])) if *a.ty() == Type::Int => {
            solved(a, b).or_else(|| Polynomial::difference(a, b)?.solve(&is_free))
        }
        Some((Op::Eq, [a, b])) => solved(a, b),
        _ => None,
    }
}

/// The definitions with each other substituted in, leaving out those that would close a circle.
fn resolve(definitions: &Map<Var, Term>) -> Option<Substitution> {
    let mut resolved = Map::<Term, Term>::default();
    let (mut entered, mut circular, mut finished) = (Set::default(), Set::default(), Set::default());
    let mut pending: Vec<(Var, bool)> = definitions.keys().rev().map(|var| (var.clone(), false)).collect();
    while let Some((var, is_ready)) = pending.pop() {
        let Some(value) = definitions.get(&var).filter(|_| !finished.contains(&var)) else { continue };
        if is_ready {
            let known = value.vars().into_iter().filter_map(|used| Some((used.term(), resolved.get(&*used)?.clone())));
            let value = known.collect::<Substitution>().apply(value);
            if !circular.contains(&var) && value.depth() <= MOST_DEPTH {
                resolved.insert(var.term(), value);
            }
            finished.insert(var);
        } else if entered.insert(var.clone()) {
            pending.push((var, true));
            pending.extend(value.vars().into_iter().map(|used| (used, false)));
        } else {
            circular.insert(var);
        }
    }
    (!resolved.is_empty()).then(|| resolved.into_iter().collect())
}
