//! What the text of the clauses suggests about each predicate, said over its parameters.

use verif_ir::horn::{Atom, Clause, System};
use verif_ir::{IBig, Map, Op, Set, Substitution, Term, Type, Var};

use crate::engine::instantiate;
use crate::graph::{self, Component};
use crate::preprocess::conjuncts;

/// A predicate takes no more hints of one kind than this. Its own come first, and then its neighbours'.
const MOST_HINTS: usize = 24;

/// A larger formula is no hint.
const MOST_SIZE: usize = 60;

#[derive(Clone, Default)]
pub(super) struct Hints {
    /// The tests of the clauses that repeat: first those that choose between two values.
    pub guards: Set<Term>,
    /// What the goals ask for, and parts of that.
    pub assertions: Set<Term>,
    /// All other comparisons.
    pub comparisons: Set<Term>,
    /// That a parameter has its initial value.
    pub initial: Set<Term>,
    /// The parameters that may hold anything, whatever the others do.
    pub noise: Set<Term>,
    pub constants: Set<IBig>,
}

fn offer(set: &mut Set<Term>, hints: impl IntoIterator<Item = Term>) {
    let room = MOST_HINTS.saturating_sub(set.len());
    let new: Set<Term> =
        hints.into_iter().filter(|hint| hint.as_const().is_none() && !set.contains(hint)).take(room).collect();
    set.extend(new);
}

/// The Boolean subterms that are not made of others.
pub(super) fn atoms<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Vec<Term> {
    let mut atoms = Vec::new();
    Term::visit(terms, |term| {
        let is_connective = match term.as_app() {
            Some((Op::Not | Op::And | Op::Or | Op::Ite, _)) => true,
            Some((Op::Eq, sides)) => *sides[0].ty() == Type::Bool,
            _ => false,
        };
        atoms.extend((*term.ty() == Type::Bool && !is_connective).then(|| term.clone()));
        term.as_app().is_some()
    });
    atoms
}

/// Says terms over a clause's variables in terms of one atom's parameters, where that is possible.
struct Projection(Substitution);

impl Projection {
    fn new(system: &System, atom: &Atom) -> Self {
        let pairs = atom
            .args
            .iter()
            .zip(&system.predicates[atom.predicate].params)
            .rev()
            .filter(|(arg, _)| arg.as_const().is_none());
        let shifted = pairs.clone().filter_map(|(arg, param)| match arg.as_app()? {
            (Op::Add, [inner, shift]) if shift.as_int().is_some() => Some((inner.clone(), param.minus(shift))),
            _ => None,
        });
        Projection(shifted.chain(pairs.map(|(arg, param)| (arg.clone(), param.term()))).collect())
    }

    /// A conditional number would make a hint hard to read and to check, so it is none.
    fn project(&mut self, term: &Term) -> Option<Term> {
        let (mut size, mut fits) = (0, true);
        Term::visit([term], |part| {
            size += 1;
            let is_argument = self.0.get(part).is_some();
            let is_foreign = part.as_var().is_some() || matches!(part.as_app(), Some((Op::Ite, _)));
            fits &= size <= MOST_SIZE && (is_argument || !is_foreign);
            fits && !is_argument
        });
        fits.then(|| self.0.apply(term))
    }

    fn all<'a>(&'a mut self, terms: &'a [Term]) -> impl Iterator<Item = Term> {
        terms.iter().filter_map(|term| self.project(term))
    }
}

pub(super) fn collect(system: &System, components: &[Component]) -> Vec<Hints> {
    let mut hints = vec![Hints::default(); system.predicates.len()];
    let queries: Vec<&Clause> = graph::queries(system).map(|id| &system.clauses[id]).collect();
    for clause in &queries {
        read_assertions(system, clause, &mut hints);
    }
    let clauses = |ids: &[usize]| Vec::from_iter(ids.iter().map(|&id| &system.clauses[id]));
    for component in components {
        read_noise(system, component, &mut hints);
        clauses(&component.steps).into_iter().for_each(|clause| read_guards(system, clause, &mut hints));
        clauses(&component.entries).into_iter().for_each(|clause| read_initial(system, clause, &mut hints));
    }
    let definitions: Vec<&Clause> =
        components.iter().flat_map(|c| [clauses(&c.entries), clauses(&c.steps)].concat()).collect();
    for clause in queries.iter().chain(&definitions) {
        let (atoms, mut constants) = (atoms(clause.terms()), Vec::new());
        Term::visit(clause.terms(), |term| {
            constants.extend(term.as_int());
            true
        });
        for atom in clause.body.iter().chain(clause.head.atom()) {
            offer(&mut hints[atom.predicate].comparisons, Projection::new(system, atom).all(&atoms));
            hints[atom.predicate].constants.extend(constants.iter().take(MOST_HINTS).cloned());
        }
    }
    for (clause, is_forward) in
        definitions.iter().rev().map(|c| (c, false)).chain(definitions.iter().map(|c| (c, true)))
    {
        let head = clause.head.atom().expect("a definition");
        for atom in clause.body.iter().filter(|atom| atom.predicate != head.predicate) {
            let (from, to) = if is_forward { (atom, head) } else { (head, atom) };
            pass(system, from, to, &mut hints);
        }
    }
    hints
}

fn read_assertions(system: &System, clause: &Clause, hints: &mut [Hints]) {
    for atom in &clause.body {
        let mut projection = Projection::new(system, atom);
        for fails in clause.head.terms().take(MOST_HINTS) {
            let failure = Vec::from_iter(conjuncts(&Term::and([clause.constraint.clone(), fails.clone()])));
            let parts: Vec<Term> = projection.all(&failure).collect();
            let without = |skipped: usize| Term::or((0..parts.len()).filter(|&i| i != skipped).map(|i| parts[i].not()));
            let last = parts.last().into_iter().flat_map(|part| conjuncts(&part.not()));
            let weakened = (0..=parts.len()).rev().filter(|_| parts.len() <= 6).map(without);
            offer(&mut hints[atom.predicate].assertions, last.chain(weakened));
        }
    }
}

fn read_guards(system: &System, clause: &Clause, hints: &mut [Hints]) {
    let tests = atoms(clause.head.terms().chain([&clause.constraint]));
    for atom in &clause.body {
        offer(&mut hints[atom.predicate].guards, Projection::new(system, atom).all(&tests));
    }
}

/// Finds the parameters that every step sets to anything, or that hold anything on entry and are only passed on.
fn read_noise(system: &System, component: &Component, hints: &mut [Hints]) {
    let params =
        |predicate: usize| system.predicates[predicate].params.iter().map(move |param| (predicate, param.term()));
    let mut passed: Set<(usize, Term)> = component.predicates.iter().flat_map(|&p| params(p)).collect();
    let mut chosen = if component.steps.is_empty() { Set::default() } else { passed.clone() };
    loop {
        let before = passed.len();
        for (id, is_step) in
            component.entries.iter().map(|id| (id, false)).chain(component.steps.iter().map(|id| (id, true)))
        {
            let clause = &system.clauses[*id];
            let head = clause.head.atom().expect("a definition");
            let mut uses: Map<Var, usize> = Map::default();
            head.args
                .iter()
                .chain([&clause.constraint])
                .flat_map(Term::vars)
                .for_each(|var| *uses.entry(var).or_default() += 1);
            let is_noise = |param: (usize, Term)| passed.contains(&param) || hints[param.0].noise.contains(&param.1);
            let sources: Map<&Term, bool> = clause
                .body
                .iter()
                .flat_map(|atom| atom.args.iter().zip(params(atom.predicate).map(is_noise)))
                .collect();
            for (arg, param) in head.args.iter().zip(params(head.predicate)) {
                let is_alone = arg.as_var().is_some_and(|var| uses[&var] == 1);
                if is_step && (!is_alone || sources.contains_key(arg)) {
                    chosen.swap_remove(&param);
                }
                if !is_alone || sources.get(arg) == Some(&false) {
                    passed.swap_remove(&param);
                }
            }
        }
        if passed.len() == before {
            return chosen
                .into_iter()
                .chain(passed)
                .for_each(|(predicate, param)| hints[predicate].noise.extend([param]));
        }
    }
}

fn read_initial(system: &System, clause: &Clause, hints: &mut [Hints]) {
    let head = clause.head.atom().expect("a definition");
    let pairs = system.predicates[head.predicate].params.iter().zip(&head.args);
    offer(
        &mut hints[head.predicate].initial,
        pairs.filter(|(_, arg)| arg.as_int().is_some()).map(|(param, arg)| param.equals(arg)),
    );
}

/// Carries the hints of one atom of a clause over to another.
fn pass(system: &System, from: &Atom, to: &Atom, hints: &mut [Hints]) {
    let mut projection = Projection::new(system, to);
    let source = hints[from.predicate].clone();
    let target = &mut hints[to.predicate];
    let kinds = [
        (source.assertions, &mut target.assertions),
        (source.guards, &mut target.guards),
        (source.comparisons, &mut target.comparisons),
    ];
    for (known, set) in kinds {
        offer(set, projection.all(&instantiate(system, &Vec::from_iter(known), from)));
    }
}
