//! Contradictions that need no solver: a small tableau with unit propagation, rewriting by equations, linear bounds,
//! and a few rounds of unfolding and instantiation.

mod knowledge;
mod linear;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use verif_ir::{Op, Set, Term, Type};
use verif_smt::theory::{Binder, Facts, Pattern, item};

use knowledge::{Knowledge, looks};

/// The steps allowed to one contradiction, and what an unfolding or an instance counts as.
const FUEL: usize = 2_500;
const FACT_COST: usize = 25;

/// The rounds of unfolding and instantiation on one branch, and how many facts each may add.
const ROUNDS: usize = 5;
const MOST_ADDED: usize = 8;

/// How many disjunctions that do not stem from the goal are split on one branch.
const MOST_SIDE_SPLITS: usize = 2;

/// Rewriting recurses, so deeper terms are left to the solver.
const MOST_DEPTH: u32 = 200;

/// Refutes formulas that share most of their parts.
#[derive(Default)]
pub(crate) struct Tableau {
    instances: FxHashMap<(Term, Term), Term>,
    /// For each quantifier that may be false, the value at which it then is.
    witnesses: FxHashMap<Term, Term>,
    patterns: FxHashMap<Term, Patterns>,
    fuel: usize,
}

/// The collections that a quantifier's variable looks into, and how.
type Patterns = Rc<[(Term, Pattern)]>;

/// A formula, and whether it stems from the goal rather than from what is known on the way there.
type Marked = (Term, bool);

#[derive(Clone, Default)]
struct Branch {
    knowledge: Knowledge,
    /// The literals whose parts may yet be rewritten.
    literals: Vec<Marked>,
    /// The disjunctions that are not yet known to hold.
    open: Vec<Marked>,
    folded: Vec<Marked>,
    universals: Vec<(Binder, Patterns, bool)>,
    instantiated: Set<(Term, Term)>,
    witnesses: Vec<Term>,
    rounds: usize,
    side_splits: usize,
    /// The terms within the formulas that stem from the goal. Only what speaks of one is unfolded or instantiated.
    focus: FxHashSet<Term>,
}

fn literal(formula: &Term) -> (&Term, bool) {
    match formula.as_app() {
        Some((Op::Not, [atom])) => (atom, false),
        _ => (formula, true),
    }
}

/// What an atom's operators say beyond its linear sums.
fn lemmas(atom: &Term) -> Vec<Term> {
    let (zero, mut lemmas) = (Term::int(0), Vec::new());
    Term::visit([atom], |term| {
        match term.as_app() {
            Some((Op::Card, [set])) => {
                lemmas.push(Term::app(Op::Ite, [set.is_empty(), term.at_most(&zero), zero.below(term)]))
            }
            Some((Op::At, [seq, index])) if let Some(item) = item(seq, index) => {
                lemmas.push(index.within(&zero, &seq.length()).implies(&term.equals(&item)));
            }
            Some((Op::Ite, [condition, ..])) => lemmas.push(Term::app(Op::Or, [condition.clone(), condition.not()])),
            Some((Op::Mul, factors)) if *term.ty() == Type::Int && factors[0].as_const().is_none() => {
                let at_least =
                    |least: &Term| Term::and(factors.iter().map(|f| least.at_most(f))).implies(&least.at_most(term));
                lemmas.extend([at_least(&zero), at_least(&Term::int(1))]);
            }
            Some((Op::Div, [a, b])) if b.as_int().is_some_and(|divisor| divisor > 0.into()) => {
                lemmas.push(a.minus(&Term::product([b.clone(), term.clone()])).within(&zero, b));
            }
            _ => {}
        }
        matches!(term.as_app(), Some((op, _)) if !matches!(op, Op::Ite | Op::Symbol(_) | Op::Call(_)))
    });
    lemmas
}

impl Tableau {
    /// The formula's last conjunct is taken for the goal.
    pub fn refutes(&mut self, formula: &Term, facts: &mut dyn Facts) -> bool {
        self.fuel = FUEL;
        let mut branch = Branch::default();
        self.assume(&mut branch, formula, true) || self.closes(branch, facts)
    }

    /// Returns whether that is a contradiction.
    fn assume(&mut self, branch: &mut Branch, formula: &Term, is_goal: bool) -> bool {
        let mut pending = vec![(formula.clone(), is_goal)];
        while let Some((formula, is_goal)) = pending.pop() {
            let (atom, is_true) = literal(&formula);
            let parts = match (atom.as_app(), is_true) {
                _ if formula.as_bool() == Some(false) => return true,
                (Some((Op::And, parts)), true) => parts.to_vec(),
                (Some((Op::Or, parts)), false) => parts.iter().map(Term::not).collect(),
                (Some((Op::Ite, [condition, a, b])), _) => {
                    let [a, b] = [a, b].map(|part| if is_true { part.clone() } else { part.not() });
                    let cases = [Term::and([condition.clone(), a]), Term::and([condition.not(), b])];
                    vec![Term::or(cases)]
                }
                _ if formula.as_bool().is_some() || formula.depth() > MOST_DEPTH => continue,
                (Some((Op::And | Op::Or, _)), _) => {
                    if !branch.open.iter().any(|(known, _)| *known == formula) {
                        branch.open.push((formula, is_goal));
                    }
                    continue;
                }
                _ if let Some(known) = branch.knowledge.truths.get(atom) => match *known == is_true {
                    true => continue,
                    false => return true,
                },
                _ if branch.knowledge.learn(atom, is_true) => return true,
                _ => self.consequences(branch, &formula, is_goal),
            };
            let last = parts.len().saturating_sub(1);
            pending.extend(parts.into_iter().enumerate().map(|(n, part)| (part, is_goal && n == last)).rev());
        }
        false
    }

    /// Files a new literal, and gives what follows from it alone.
    fn consequences(&mut self, branch: &mut Branch, formula: &Term, is_goal: bool) -> Vec<Term> {
        branch.literals.push((formula.clone(), is_goal));
        let (atom, is_true) = literal(formula);
        match (atom.as_app(), Binder::of(atom)) {
            (Some((Op::Symbol(_), _)), _) if is_true => branch.folded.push((atom.clone(), is_goal)),
            (_, Some(binder)) if binder.premise == *formula => {
                let patterns = self.patterns.entry(atom.clone()).or_insert_with(|| binder.patterns(looks).into());
                branch.universals.push((binder, patterns.clone(), is_goal));
            }
            (_, Some(binder)) => {
                let witness = self.witnesses.entry(atom.clone()).or_insert_with(|| binder.var.fresh().term()).clone();
                branch.witnesses.push(witness.clone());
                return vec![self.instance(&binder, &witness).not()];
            }
            (Some((Op::Eq, [a, b])), _) if !is_true && a.ty().is_number() => {
                return [lemmas(atom), vec![Term::or([a.below(b), b.below(a)])]].concat();
            }
            (Some((Op::Eq, [a, b])), _) if *a.ty() == Type::Bool => {
                return vec![Term::app(
                    Op::Ite,
                    [a.clone(), b.equals(&Term::constant(is_true)), b.equals(&Term::constant(!is_true))],
                )];
            }
            _ => return lemmas(atom),
        }
        Vec::new()
    }

    fn instance(&mut self, binder: &Binder, value: &Term) -> Term {
        self.instances.entry((binder.premise.clone(), value.clone())).or_insert_with(|| binder.at(value)).clone()
    }

    /// Rewrites all formulas by the literals, for as long as that gives a new one. Returns whether one became false.
    fn propagate(&mut self, branch: &mut Branch) -> bool {
        loop {
            let mut news = Vec::new();
            let Branch { knowledge, literals, open, .. } = branch;
            literals.retain(|(formula, is_goal)| {
                let (atom, is_true) = literal(formula);
                // An equation that rewrites its own side would only say that it is true.
                let reduced = match atom.as_app() {
                    Some((Op::Eq, [a, b])) if is_true => knowledge.reduce_parts(a).equals(&knowledge.reduce_parts(b)),
                    _ => knowledge.reduce_parts(atom),
                };
                let is_same = reduced == *atom;
                news.extend((!is_same).then(|| (if is_true { reduced } else { reduced.not() }, *is_goal)));
                if let (Some((Op::Eq, [a, b])), true) = (atom.as_app(), is_true) {
                    news.push((knowledge.reduce(a).equals(&knowledge.reduce(b)), *is_goal));
                }
                is_same
            });
            open.retain(|(formula, is_goal)| {
                let reduced = knowledge.reduce(formula);
                news.extend((reduced != *formula).then(|| (reduced.clone(), *is_goal)));
                reduced == *formula
            });
            let known = branch.knowledge.truths.len();
            if news.iter().any(|(formula, is_goal)| self.assume(branch, formula, *is_goal)) {
                return true;
            }
            self.fuel = self.fuel.saturating_sub(1 + std::mem::take(&mut branch.knowledge.work));
            if branch.knowledge.truths.len() == known || self.fuel == 0 {
                return false;
            }
        }
    }

    /// Unfoldings and instances that have not been made, the goal's first.
    fn extend(&mut self, branch: &mut Branch, facts: &mut dyn Facts) -> Vec<Marked> {
        let mut found = Vec::new();
        let Branch { literals, open, focus, folded, .. } = branch;
        let goals = literals.iter().chain(&*open).filter(|(_, is_goal)| *is_goal).map(|(formula, _)| formula);
        Term::visit(goals, |term| term.as_const().is_none() && focus.insert(term.clone()));
        let is_relevant = |term: &Term| term.is_ground() || focus.contains(term);
        let is_due = |(symbol, is_goal): &mut Marked| {
            *is_goal || symbol.is_ground() || symbol.children().iter().any(|arg| focus.contains(arg))
        };
        folded.sort_by_key(|(_, is_goal)| !is_goal);
        for (symbol, is_goal) in folded.extract_if(.., is_due).take(MOST_ADDED) {
            found.extend(facts.unfold(&symbol).map(|fact| (fact, is_goal)));
        }
        let most = found.len() + MOST_ADDED;
        for (binder, patterns, is_goal) in branch.universals.iter().rev() {
            let knowledge = &mut branch.knowledge;
            let mut values = binder.extremes();
            for (whole, pattern) in patterns.iter() {
                let whole = knowledge.reduce(whole);
                let fits =
                    |look: &&(Term, Term)| look.0 == whole && (*is_goal || is_relevant(&look.1) || is_relevant(&whole));
                values.extend(knowledge.looks.iter().rev().filter(fits).map(|look| pattern.solve(&look.1)));
            }
            values.extend(branch.witnesses.iter().filter(|_| patterns.is_empty()).cloned());
            for value in values.iter().filter(|value| value.ty() == binder.var.ty()) {
                if found.len() < most && branch.instantiated.insert((binder.premise.clone(), value.clone())) {
                    found.push((self.instance(binder, value), *is_goal));
                }
            }
        }
        found
    }

    fn closes(&mut self, mut branch: Branch, facts: &mut dyn Facts) -> bool {
        loop {
            if self.propagate(&mut branch) {
                return true;
            }
            if self.fuel == 0 {
                return false;
            }
            let is_goal_open = branch.rounds > 0 && branch.open.iter().any(|(_, is_goal)| *is_goal);
            let more =
                if branch.rounds < ROUNDS && !is_goal_open { self.extend(&mut branch, facts) } else { Vec::new() };
            if more.is_empty() {
                break;
            }
            branch.rounds += 1;
            self.fuel = self.fuel.saturating_sub(FACT_COST * more.len());
            if more.iter().any(|(fact, is_goal)| self.assume(&mut branch, fact, *is_goal)) {
                return true;
            }
        }
        let of_goal = branch.open.iter().rposition(|(_, is_goal)| *is_goal);
        let of_side = || branch.open.len().checked_sub(1).filter(|_| branch.side_splits < MOST_SIDE_SPLITS);
        let Some(place) = of_goal.or_else(of_side) else { return false };
        let (formula, is_goal) = branch.open.remove(place);
        branch.side_splits += usize::from(!is_goal);
        formula.disjuncts().iter().all(|case| {
            let mut inner = branch.clone();
            self.fuel = self.fuel.saturating_sub(inner.literals.len());
            self.assume(&mut inner, case, is_goal) || self.closes(inner, facts)
        })
    }
}
