//! What evaluating a term can come to, and how that composes.

use verif_ir::{Duty, Map, Term, Type};

use crate::Claim;

/// Who is at fault when an evaluation fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fault {
    Claim(Claim),
    /// Whoever must establish the formula that is being evaluated.
    Caller,
}

impl Fault {
    pub fn of(duty: Duty) -> Option<Fault> {
        match duty {
            Duty::Prove(id) => Some(Fault::Claim(Claim::Obligation(id))),
            Duty::Caller => Some(Fault::Caller),
            Duty::Assume => None,
        }
    }
}

/// For each fault, the condition under which the evaluation stops with it.
pub(super) type Failures = Map<Fault, Term>;

#[derive(Clone)]
pub(super) struct Evaluated {
    pub value: Term,
    /// What is known once the evaluation has ended well: its checks passed and its calls kept their contracts.
    pub done: Term,
    /// That it ended with `true`. Unlike `done && value`, this has each quantifier at one polarity.
    pub holds: Term,
    pub fails: Term,
    pub failures: Failures,
}

impl Evaluated {
    pub fn total(value: Term) -> Self {
        let is_formula = *value.ty() == Type::Bool;
        let (holds, fails) =
            if is_formula { (value.clone(), value.not()) } else { (Term::constant(false), Term::constant(false)) };
        Evaluated { value, done: Term::constant(true), holds, fails, failures: Failures::default() }
    }

    pub fn is_total(&self) -> bool {
        self.done.as_bool() == Some(true) && self.failures.is_empty()
    }

    pub fn not(self) -> Self {
        Evaluated { value: self.value.not(), holds: self.fails, fails: self.holds, ..self }
    }

    pub fn ite(condition: Evaluated, a: Evaluated, b: Evaluated) -> Self {
        let value = match (a.done.as_bool(), b.done.as_bool()) {
            (Some(false), _) => b.value.clone(),
            (_, Some(false)) => a.value.clone(),
            _ => Term::ite(&condition.value, &a.value, &b.value),
        };
        if [&condition, &a, &b].iter().all(|part| part.is_total()) {
            return Evaluated::total(value);
        }
        let by_cases = |a: &Term, b: &Term| {
            Term::or([Term::and([condition.holds.clone(), a.clone()]), Term::and([condition.fails.clone(), b.clone()])])
        };
        let (holds, fails) = (by_cases(&a.holds, &b.holds), by_cases(&a.fails, &b.fails));
        let done = if condition.value.has_quantifier() {
            by_cases(&a.done, &b.done)
        } else {
            Term::and([condition.done.clone(), Term::ite(&condition.value, &a.done, &b.done)])
        };
        let mut failures = condition.failures;
        add_all(&mut failures, &condition.holds, a.failures);
        add_all(&mut failures, &condition.fails, b.failures);
        Evaluated { value, done, holds, fails, failures }
    }

    /// `first && second`.
    pub fn and(first: Evaluated, second: Evaluated) -> Self {
        let value = Term::and([first.value.clone(), second.value]);
        let mut failures = first.failures;
        add_all(&mut failures, &first.holds, second.failures);
        let done = Term::and([first.done, first.value.implies(&second.done)]);
        if done.as_bool() == Some(true) {
            return Evaluated { failures, ..Evaluated::total(value) };
        }
        let fails = Term::or([first.fails, Term::and([first.holds.clone(), second.fails])]);
        let holds = Term::and([first.holds, second.holds]);
        let done = if first.value.has_quantifier() { Term::or([holds.clone(), fails.clone()]) } else { done };
        Evaluated { value, done, holds, fails, failures }
    }

    /// That `body` holds of all values, where `all` and `some` close a formula over them.
    pub fn forall(body: Evaluated, all: impl Fn(Term) -> Term, some: impl Fn(Term) -> Term) -> Self {
        let value = all(body.value);
        let failures = body.failures.into_iter().map(|(fault, failure)| (fault, some(failure))).collect();
        if body.done.as_bool() == Some(true) {
            return Evaluated { failures, ..Evaluated::total(value) };
        }
        // The search stops at the first false instance, so nothing is known of the later ones.
        let (holds, fails) = (all(body.holds), some(body.fails));
        Evaluated { done: Term::or([holds.clone(), fails.clone()]), value, holds, fails, failures }
    }

    /// The collection that `make` builds from the values of `body`, which is evaluated for every element.
    pub fn collect(
        body: Evaluated,
        make: impl Fn(Term) -> Term,
        all: impl Fn(Term) -> Term,
        some: impl Fn(Term) -> Term,
    ) -> Self {
        let failures = body.failures.into_iter().map(|(fault, failure)| (fault, some(failure))).collect();
        Evaluated { done: all(body.done), failures, ..Evaluated::total(make(body.value)) }
    }

    /// Takes out the steps of a recursion. A binder leaves its variables free in those, within `range`, since a measure
    /// has yet to be put to them.
    pub fn take_descents(&mut self, range: impl FnOnce() -> Term) -> Failures {
        let is_descent = |fault: &Fault| matches!(fault, Fault::Claim(Claim::Descent(_)));
        let mut descents = Failures::default();
        if self.failures.keys().any(is_descent) {
            add_all(&mut descents, &range(), self.failures.extract_if(.., |fault, _| is_descent(fault)));
        }
        descents
    }

    /// The evaluation of another procedure's text, which answers for its own checks.
    pub fn foreign(mut self) -> Self {
        self.failures.retain(|fault, _| *fault == Fault::Caller);
        self
    }

    /// Keeps the call that a quantified formula is the body of, so that calls on equal arguments agree at once.
    pub fn named(mut self, call: Term) -> Self {
        if *call.ty() == Type::Bool && self.value.has_quantifier() {
            (self.holds, self.fails) = (Term::and([call.clone(), self.holds]), Term::and([call.not(), self.fails]));
            self.done = Term::or([self.holds.clone(), self.fails.clone()]);
        }
        self
    }

    /// That the evaluation fails a check, whoever answers for that.
    pub fn failure(&self) -> Term {
        Term::or(self.failures.values().cloned())
    }

    /// That the formula is false, or not defined.
    pub fn breach(&self) -> Term {
        Term::or(self.failures.get(&Fault::Caller).into_iter().chain([&self.fails]).cloned())
    }
}

fn add_all(failures: &mut Failures, guard: &Term, more: impl IntoIterator<Item = (Fault, Term)>) {
    for (fault, failure) in more {
        let failure = Term::and([guard.clone(), failure]);
        if failure.as_bool() != Some(false) {
            let known = failures.entry(fault).or_insert(Term::constant(false));
            *known = Term::or([known.clone(), failure]);
        }
    }
}

/// Evaluations, one after another.
#[derive(Clone)]
pub(super) struct Sequence {
    pub passed: Term,
    pub failures: Failures,
}

impl Sequence {
    pub fn new() -> Self {
        Sequence { passed: Term::constant(true), failures: Failures::default() }
    }

    pub fn learn(&mut self, fact: Term) {
        self.passed = Term::and([self.passed.clone(), fact]);
    }

    pub fn may_fail(&mut self, failures: impl IntoIterator<Item = (Fault, Term)>) {
        add_all(&mut self.failures, &self.passed, failures);
    }

    pub fn value(&mut self, evaluated: Evaluated) -> Term {
        self.may_fail(evaluated.failures);
        self.learn(evaluated.done);
        evaluated.value
    }

    pub fn require(&mut self, formula: Evaluated, fault: Option<Fault>) {
        self.may_fail(formula.failures.into_iter().chain(fault.map(|fault| (fault, formula.fails))));
        self.learn(formula.holds);
    }

    pub fn then(mut self, last: Evaluated) -> Evaluated {
        self.may_fail(last.failures);
        let after = |formula: Term| Term::and([self.passed.clone(), formula]);
        let (done, holds, fails) = (after(last.done), after(last.holds), after(last.fails));
        Evaluated { value: last.value, done, holds, fails, failures: self.failures }
    }
}
