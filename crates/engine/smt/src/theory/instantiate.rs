//! Ground instances of quantifiers and of recursive definitions.
//!
//! Each term has a generation: 0 if it is in the query, and otherwise one more than what its instance was made from.
//! A bound on the generation ends every matching loop.
//!
//! The first instances are made at once. Past those, one waits until a model needs it: its quantifier is true there,
//! and its value is in range and differs from those of the instances before it (after Ge and de Moura, 2009).

use rustc_hash::{FxHashMap, FxHashSet};
use verif_ir::{Deadline, Expired, IBig, Map, Op, Set, Tag, Term, Type};

use super::binder::{Binder, EITHER, FALSE, Pattern, Polarity, TRUE};
use super::inventory::Inventory;
use super::triggers::{PlaceId, Places};
use super::{Universe, axioms, outsider};

/// Facts may add so many terms to a query, times the square of the depth.
const MOST_TERMS: usize = 1_200;

/// How many instances are found, times the square of the depth. A model is asked about each.
const MOST_INSTANCES: usize = 600;

/// Without sets and maps, types say little and most instances matter, so those bounds have this factor at every depth.
const AMPLE_ROOM: usize = 36;

/// How many instances are made without waiting for a model.
const MOST_EAGER: usize = 200;

/// So many unfoldings that make progress on known data cost no generation.
const MOST_FREE_UNFOLDINGS: usize = 200;

/// The unfoldings of the kind [`Unfolding::Whole`] are at most so many, times the square of the depth.
const WHOLE_UNFOLDINGS: usize = 16;

/// When a symbol is unfolded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfolding {
    /// Soon, as if it were written out in place. Such unfoldings must come to an end.
    Whole,
    /// Once the query has come to its arguments. What it says of their parts is of the next generation.
    Stepwise,
}

/// What the author of a query knows about its [`Op::Symbol`]s and other terms. All of it must be true.
pub trait Facts {
    /// Asked once for every ground term.
    fn about(&mut self, term: &Term) -> Vec<Term>;

    /// Asked at most once for an application of a symbol. The answer may apply the symbol again.
    fn unfold(&mut self, application: &Term) -> Option<Term>;

    fn unfolding(&self, _application: &Term) -> Unfolding {
        Unfolding::Stepwise
    }
}

/// Nothing is known.
impl Facts for () {
    fn about(&mut self, _: &Term) -> Vec<Term> {
        Vec::new()
    }

    fn unfold(&mut self, _: &Term) -> Option<Term> {
        None
    }
}

struct Universal {
    binder: Binder,
    generation: u32,
    triggers: Vec<(PlaceId, Pattern)>,
    /// Values that have yet to be tried.
    extremes: Vec<Term>,
    matched: FxHashSet<(usize, Term)>,
    /// For each value, the generation of its instance while that is waiting, and nothing once it is made.
    values: Map<Term, Option<u32>>,
    /// If it ranges over a handle, for the first of those values, that each is in it.
    memberships: Vec<Term>,
}

impl Universal {
    fn is_waiting(&self) -> bool {
        self.values.values().any(Option::is_some)
    }

    fn make(&mut self, value: usize) -> Option<(Term, u32, bool)> {
        let (value, waiting) = self.values.get_index_mut(value)?;
        waiting.take().map(|generation| (self.binder.premise.implies(&self.binder.at(value)), generation, true))
    }
}

/// How many generations older a symbol counts as, for having no argument that the goals speak of.
fn handicap(focus: &FxHashSet<Term>, term: &Term) -> u32 {
    let is_relevant = focus.contains(term) || term.is_ground() || term.children().iter().any(|arg| focus.contains(arg));
    u32::from(matches!(term.as_app(), Some((Op::Symbol(_), _))) && !is_relevant)
}

pub(super) struct Instantiator<'a> {
    facts: &'a mut dyn Facts,
    universe: &'a Universe,
    /// The ground terms, each with its generation and the polarities at which it has been met.
    seen: Map<Term, (u32, Polarity)>,
    /// The terms within the goals and within what has been unfolded of those.
    focus: FxHashSet<Term>,
    /// How many terms the query has itself.
    own_terms: usize,
    places: Places,
    looks: Set<(PlaceId, Term)>,
    witnesses: Vec<Term>,
    seeds: Vec<Term>,
    universals: Vec<Universal>,
    /// Terms whose unfolding is still to come, with the generation that it counts as.
    folded: Vec<(Term, u32)>,
    free_unfoldings: usize,
    /// The same for [`Unfolding::Whole`], and how many of those have been made.
    whole: Vec<(Term, u32)>,
    whole_unfoldings: usize,
    inventory: Inventory,
    /// Facts with their generation, and the depth from which they are told.
    delayed: Vec<(Term, u32, u32)>,
    /// Whether a model is wanted more than a proof.
    is_thorough: bool,
    /// How many instances have been found, made or not.
    instances: usize,
    /// Facts with their generation, and whether they are instances. Their terms have not been looked at yet.
    fresh: Vec<(Term, u32, bool)>,
}

impl<'a> Instantiator<'a> {
    pub fn new(facts: &'a mut dyn Facts, universe: &'a Universe) -> Self {
        let (seen, places, looks, witnesses, seeds, universals, folded, free_unfoldings, fresh) = Default::default();
        let (whole, whole_unfoldings, inventory, delayed, is_thorough, focus, own_terms) = Default::default();
        Instantiator {
            focus,
            own_terms,
            whole,
            whole_unfoldings,
            inventory,
            delayed,
            is_thorough,
            facts,
            universe,
            seen,
            places,
            looks,
            witnesses,
            seeds,
            universals,
            folded,
            free_unfoldings,
            instances: 0,
            fresh,
        }
    }

    pub fn add(&mut self, formula: &Term) {
        // A way to fail ends with what is to be proved.
        formula.operands_of(&Op::Or).iter().filter_map(|way| way.conjuncts().last()).for_each(|goal| self.attend(goal));
        self.scan(formula, 0, false);
        self.own_terms = self.own_terms.max(Term::size([formula]));
    }

    /// The factor on the bounds of a query's size.
    fn room(&self, depth: u32) -> usize {
        if self.universe.is_wide { depth.pow(2) as usize } else { AMPLE_ROOM }
    }

    fn attend(&mut self, goal: &Term) {
        Term::visit([goal], |term| term.as_const().is_none() && self.focus.insert(term.clone()));
    }

    /// Adds what is known of a term.
    fn tell(&mut self, term: &Term, fact: Term, generation: u32, is_instance: bool) {
        if self.focus.contains(term) {
            self.attend(&fact);
        }
        self.fresh.push((fact, generation, is_instance));
    }

    /// Aims at a model that is real: every quantifier over integers is instantiated with the seeds too, and every one over
    /// a set with whatever the model puts in it.
    pub fn be_thorough(&mut self, seeds: impl IntoIterator<Item = Term>) {
        self.seeds.extend(seeds);
        self.is_thorough = true;
        self.fresh.extend(self.delayed.drain(..).map(|(fact, generation, _)| (fact, generation, false)));
        let equations = self
            .folded
            .iter_mut()
            .filter(|(term, _)| matches!(term.as_app(), Some((Op::Eq, [a, _])) if *a.ty() != Type::Any));
        equations.for_each(|(_, generation)| *generation -= 1);
        self.inventory.distinctions().iter().for_each(|equation| self.scan(&equation.not(), 0, false));
    }

    pub fn tags(&self) -> &Set<Tag> {
        &self.inventory.tags
    }

    /// Whether some quantifier over numbers has nothing that suggests a value.
    pub fn lacks_numbers(&self) -> bool {
        let is_blind = |u: &Universal| u.binder.set.is_none() && (u.binder.range.is_none() || u.triggers.is_empty());
        self.universals.iter().any(|universal| universal.binder.var.ty().is_number() && is_blind(universal))
    }

    pub fn binders(&self) -> impl Iterator<Item = &Binder> {
        self.universals.iter().map(|universal| &universal.binder)
    }

    /// A count that grows whenever an instance is found.
    pub fn instances(&self) -> usize {
        self.instances
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.seen.keys()
    }

    /// The new facts that come from terms of a generation below `depth`.
    pub fn saturate(&mut self, depth: u32, deadline: Deadline) -> Result<Vec<Term>, Expired> {
        let mut facts = Vec::new();
        let most = self.own_terms * 2 + MOST_TERMS * self.room(depth);
        // Older generations go first, so that they get the room.
        for depth in 1..=depth {
            loop {
                while !self.fresh.is_empty() {
                    let mut pending = std::mem::take(&mut self.fresh).into_iter();
                    while self.seen.len() < most
                        && let Some((fact, generation, is_instance)) = pending.next()
                    {
                        deadline.check()?;
                        if fact.as_bool() != Some(true) {
                            self.scan(&fact, generation, is_instance);
                            facts.push(fact);
                        }
                    }
                    if self.seen.len() >= most {
                        self.fresh.splice(..0, pending);
                        return Ok(facts);
                    }
                }
                if self.unfold_whole(depth) {
                    continue;
                }
                let due = self.delayed.extract_if(.., |(.., from)| *from <= depth);
                self.fresh.extend(due.map(|(fact, generation, _)| (fact, generation, false)));
                self.unfold(depth);
                self.instantiate(depth, deadline)?;
                if self.fresh.is_empty() {
                    break;
                }
            }
        }
        Ok(facts)
    }

    /// The terms whose values in a model decide which of the waiting instances it needs.
    pub fn probes(&mut self) -> Set<Term> {
        let mut probes = Set::default();
        for Universal { binder, values, memberships, .. } in self.universals.iter_mut().filter(|u| u.is_waiting()) {
            let new = values.keys().skip(memberships.len()).filter(|_| binder.handle().is_some());
            memberships.extend(new.map(|value| binder.covers(value)));
            let ends = binder.range.iter().flat_map(|(low, high)| [low, high]);
            probes.extend(ends.chain([&binder.premise]).chain(values.keys()).chain(&*memberships).cloned());
        }
        probes
    }

    /// Makes the instances that a model needs, given its text for each probe. Returns whether there was one.
    pub fn release(&mut self, model: &FxHashMap<Term, String>) -> bool {
        let number = |term: &Term| model[term].replace(['(', ')', ' '], "").parse::<IBig>().ok();
        let is_active =
            |universal: &&mut Universal| universal.is_waiting() && model[&universal.binder.premise] == "true";
        for universal in self.universals.iter_mut().filter(is_active) {
            let range = universal.binder.range.as_ref().and_then(|(low, high)| Some(number(low)?..number(high)?));
            let is_within =
                |value: &Term| range.as_ref().zip(number(value)).is_none_or(|(range, n)| range.contains(&n));
            let made = universal.values.iter().filter(|(_, waiting)| waiting.is_none());
            let mut covered = FxHashSet::from_iter(made.map(|(value, _)| &model[value]));
            for n in 0..universal.values.len() {
                let (value, _) = universal.values.get_index(n).expect("a value");
                let is_member = universal.memberships.get(n).is_none_or(|member| model[member] == "true");
                if is_member && is_within(value) && covered.insert(&model[value]) {
                    self.fresh.extend(universal.make(n));
                }
            }
        }
        !self.fresh.is_empty()
    }

    fn scan(&mut self, formula: &Term, generation: u32, is_instance: bool) {
        let mut stack = vec![(formula, TRUE)];
        while let Some((term, polarity)) = stack.pop() {
            let (_, known) = self.seen.entry(term.clone()).or_insert((generation, 0));
            let (is_new, polarity) = (*known == 0, if *term.ty() == Type::Bool { polarity } else { EITHER } & !*known);
            *known |= polarity;
            if polarity == 0 {
                continue;
            }
            if is_new {
                self.meet(term, generation);
            }
            let flipped = (polarity & TRUE) << 1 | (polarity & FALSE) >> 1;
            match term.as_app() {
                Some((Op::Not, [inner])) => stack.push((inner, flipped)),
                Some((Op::And | Op::Or, parts)) => stack.extend(parts.iter().map(|part| (part, polarity))),
                Some((Op::Ite, [condition, a, b])) => stack.extend([(condition, EITHER), (a, polarity), (b, polarity)]),
                Some((op, operands)) => {
                    if *op == Op::Eq && polarity & FALSE != 0 {
                        self.distinguish(term, generation);
                    }
                    stack.extend(operands.iter().map(|operand| (operand, EITHER)));
                }
                None => {
                    let Some(binder) = Binder::of(term) else { continue };
                    let universal = binder.polarity();
                    if polarity & !universal != 0 {
                        self.skolemise(term, &binder, generation);
                    }
                    // The quantifiers of `all i. all j. …` count as one.
                    if polarity & universal != 0 {
                        self.generalise(binder, generation - u32::from(is_instance));
                    }
                }
            }
        }
    }

    fn meet(&mut self, term: &Term, generation: u32) {
        self.places.connect(term);
        let looks = self.places.looks(term);
        self.looks.extend(looks.into_iter().map(|(place, index)| (place, index.clone())));
        let facts = axioms::about(term).into_iter().chain(self.facts.about(term));
        self.fresh.extend(facts.map(|fact| (fact, generation, generation > 0)));
        for (fact, delay) in self.inventory.add(term, self.universe) {
            match delay {
                0 => self.fresh.push((fact, generation, generation > 0)),
                _ => self.delayed.push((fact, generation, generation + delay)),
            }
        }
        match term.as_app() {
            Some((Op::Symbol(_), _)) if self.facts.unfolding(term) == Unfolding::Whole => {
                self.whole.push((term.clone(), generation));
            }
            Some((Op::Symbol(_) | Op::Pow, _)) => self.folded.push((term.clone(), generation)),
            _ if axioms::is_irregular(term) => self.folded.push((term.clone(), generation + 2)),
            _ => {}
        }
    }

    fn distinguish(&mut self, equation: &Term, generation: u32) {
        // Boxes nest without end, and seldom hold equal sequences unnoticed.
        if *equation.children()[0].ty() == Type::Any {
            self.folded.push((equation.clone(), generation + 2));
        } else if !self.focus.contains(equation) && generation > 0 && !equation.children().iter().any(Term::shows_layer)
        {
            self.folded.push((equation.clone(), generation + 1));
        } else if let Some(fact) = axioms::extensionality(equation, self.tags()) {
            self.tell(equation, fact, generation, false);
        }
    }

    fn skolemise(&mut self, quantifier: &Term, binder: &Binder, generation: u32) {
        let counterexamples = binder.all_values().unwrap_or_else(|| {
            self.witnesses.push(binder.var.fresh().term());
            self.witnesses[self.witnesses.len() - 1..].to_vec()
        });
        let cases = counterexamples.iter().map(|value| binder.at(value).not());
        self.tell(quantifier, Term::or(cases.chain([binder.premise.clone()])), generation, false);
    }

    fn generalise(&mut self, binder: Binder, generation: u32) {
        if let Some(values) = binder.all_values() {
            let all = Term::and(values.iter().map(|value| binder.at(value)));
            self.fresh.push((binder.premise.implies(&all), generation, false));
        } else {
            let triggers = binder.patterns(|term| self.places.looks(term));
            let mut extremes = binder.extremes();
            if binder.set.is_none()
                && binder.range.is_none()
                && let Some((value, fact)) = outsider(&binder.var, &binder.claim)
            {
                extremes.push(value);
                self.fresh.push((fact, generation, false));
            }
            let (matched, values, memberships) = Default::default();
            self.universals.push(Universal { binder, generation, triggers, extremes, matched, values, memberships });
        }
    }

    /// Returns whether there was one.
    fn unfold_whole(&mut self, depth: u32) -> bool {
        let room = (WHOLE_UNFOLDINGS * depth.pow(2) as usize).saturating_sub(self.whole_unfoldings);
        self.whole.sort_by_cached_key(|(term, _)| handicap(&self.focus, term));
        let is_due = |(term, generation): &mut (Term, u32)| *generation + handicap(&self.focus, term) <= depth;
        let due = Vec::from_iter(self.whole.extract_if(.., is_due).take(room));
        self.whole_unfoldings += due.len();
        for (term, generation) in &due {
            if let Some(fact) = self.facts.unfold(term) {
                if term.children().iter().all(|arg| arg.is_ground() || self.focus.contains(arg)) {
                    self.attend(&fact);
                }
                self.fresh.push((fact, *generation, *generation > 0));
            }
        }
        !due.is_empty()
    }

    fn unfold(&mut self, depth: u32) {
        for (term, generation) in &mut self.folded {
            if let Some((Op::Symbol(_), args)) = term.as_app() {
                let of_args = args.iter().filter_map(|arg| self.seen.get(arg)).map(|(generation, _)| *generation).max();
                *generation = of_args.unwrap_or(0).min(*generation);
            }
        }
        let is_due = |(term, generation): &mut (Term, u32)| *generation + handicap(&self.focus, term) < depth;
        let due = Vec::from_iter(self.folded.extract_if(.., is_due));
        for (term, generation) in due {
            let fact = match term.as_app() {
                Some((Op::Symbol(_), _)) => self.facts.unfold(&term),
                _ => axioms::unfold(&term).or_else(|| axioms::extensionality(&term, self.tags())),
            };
            let Some(fact) = fact else { continue };
            let is_on_data = term.children().iter().any(|arg| arg.in_box().is_some()) || term.vars().is_empty();
            let is_free = is_on_data && self.free_unfoldings < MOST_FREE_UNFOLDINGS;
            self.free_unfoldings += usize::from(is_free);
            self.tell(&term, fact, generation + u32::from(!is_free), !is_free);
        }
    }

    fn instantiate(&mut self, depth: u32, deadline: Deadline) -> Result<(), Expired> {
        let generation_of = |term: &Term| self.seen.get(term).map_or(0, |(generation, _)| *generation);
        let mut families: FxHashMap<PlaceId, Vec<&Term>> = FxHashMap::default();
        for (place, index) in self.looks.iter().filter(|(_, index)| generation_of(index) < depth) {
            families.entry(self.places.family(*place)).or_default().push(index);
        }
        let (mut found, mut others, room) = (Vec::new(), 0, self.room(depth));
        for (place, universal) in self.universals.iter_mut().enumerate().filter(|(_, u)| u.generation < depth) {
            deadline.check()?;
            if self.instances + found.len() + others > MOST_INSTANCES * room {
                break;
            }
            let binder = &universal.binder;
            let mut values: Vec<(Term, u32)> =
                self.seeds.iter().filter(|_| binder.set.is_none()).map(|seed| (seed.clone(), 0)).collect();
            for (n, (place, trigger)) in universal.triggers.iter().enumerate() {
                let indices = families.get(&self.places.family(*place)).into_iter().flatten();
                let new = indices.filter(|index| universal.matched.insert((n, Term::clone(index))));
                values.extend(new.map(|index| (trigger.solve(index), generation_of(index))));
            }
            values.extend(std::mem::take(&mut universal.extremes).into_iter().map(|value| (value, 0)));
            // With nothing to match, or once matching has not been enough, the likeliest values are guessed.
            let handicap = if universal.triggers.is_empty() { 0 } else { 2 };
            let ends = binder.range.iter().flat_map(|(low, high)| [low.clone(), high.minus(&Term::int(1))]);
            let guesses = ends.map(|end| (end, 0)).chain(self.witnesses.iter().map(|w| (w.clone(), generation_of(w))));
            let is_likely = |generation: u32| handicap == 0 || generation + universal.generation == 0;
            let guesses = guesses.filter(|guess| is_likely(guess.1) && binder.set.is_none());
            values.extend(guesses.map(|(value, age)| (value, age + handicap)));
            for (value, generation) in values {
                if generation < depth && value.ty() == binder.var.ty() && !universal.values.contains_key(&value) {
                    let generation = universal.generation.max(generation) + 1;
                    found.push((place, universal.values.insert_full(value, Some(generation)).0));
                }
            }
            if self.is_thorough && universal.binder.set.is_some() {
                let keys = self.inventory.keys().iter().filter(|key| key.ty() == universal.binder.var.ty());
                for key in keys.filter(|key| generation_of(key) <= depth) {
                    let generation = universal.generation.max(generation_of(key)) + 1;
                    others += usize::from(!universal.values.contains_key(key));
                    universal.values.entry(key.clone()).or_insert(Some(generation));
                }
            }
        }
        self.instances += found.len() + others;
        if self.instances <= MOST_EAGER {
            self.fresh.extend(found.into_iter().filter_map(|(place, value)| self.universals[place].make(value)));
        }
        Ok(())
    }
}
