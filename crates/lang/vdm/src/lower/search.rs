//! All the ways in which patterns match and binds range, joined into one value.
//!
//! A search is a list of goals. Each goal is a test, a choice among the elements of a collection, or further goals.

use verif_ir::{Binder, Op, Quantifier, Term, Type as Sort, Var};

use super::conversion::{Operand, condition};
use super::frame::{Fragment, Frame};
use super::terms::{self, apply, truth};
use super::{loops, membership, parametricity, pattern, shapes};
use crate::checked::BinderId;
use crate::syntax::{Bind, Domain, Expr, Pattern};
use crate::types::Type;

pub enum Goal<'a> {
    /// The pattern matches this value of this type.
    Match(&'a Pattern, Term, Type),
    /// The pattern matches some element of the collection, which has this type.
    Each(&'a Pattern, Term, Type),
    /// The pattern matches some value of a type that has too many to list.
    Any(&'a Pattern, Type),
    Name(BinderId, Term),
    Filter(&'a Expr),
    Test(Term),
    /// The variable takes each element of the collection.
    Range(Var, Term),
    /// A run prefers the matches for which this is least.
    Rank(Term),
}

impl<'a> Goal<'a> {
    pub fn pattern(&self) -> Option<&'a Pattern> {
        match self {
            Goal::Match(pattern, ..) | Goal::Each(pattern, ..) | Goal::Any(pattern, _) => Some(pattern),
            _ => None,
        }
    }
}

/// How the values for the matches are joined.
#[derive(Clone)]
pub enum Join {
    All,
    Some,
    /// They are sets or sequences of this sort.
    Gather(Sort),
}

impl Join {
    fn neutral(&self) -> Term {
        match self {
            Join::All => truth(true),
            Join::Some => truth(false),
            Join::Gather(sort) => terms::empty(sort),
        }
    }

    fn both(&self, a: &Term, b: &Term) -> Term {
        match self {
            Join::All => terms::all([a.clone(), b.clone()]),
            Join::Some => terms::any([a.clone(), b.clone()]),
            Join::Gather(Sort::Seq(_)) => apply(Op::Concat, [a, b]),
            Join::Gather(_) => apply(Op::Union, [a, b]),
        }
    }
}

/// What is known where all the goals have been met.
#[derive(Default)]
pub struct Found {
    pub binders: Vec<BinderId>,
    pub ranks: Vec<Term>,
    /// The element that each bind has taken.
    pub elements: Vec<Term>,
}

type Body<'s, 'f, 'a> = &'s mut dyn FnMut(&mut Frame<'f, 'a>, &Found) -> Term;

/// Evaluates the collections of the binds.
pub fn goals<'a>(f: &mut Frame<'_, 'a>, binds: &'a [Bind]) -> Vec<Goal<'a>> {
    let mut goals = Vec::new();
    for bind in binds {
        let (source, element) = source(f, &bind.domain);
        goals.extend(bind.patterns.iter().map(|pattern| match &source {
            Some(source) => Goal::Each(pattern, source.clone(), element.clone()),
            None => Goal::Any(pattern, element.clone()),
        }));
    }
    goals
}

/// What a bind ranges over, unless that is a large type, and the type of its elements.
pub fn source<'a>(f: &mut Frame<'_, 'a>, domain: &'a Domain) -> (Option<Term>, Type) {
    let (source, element) = match domain {
        Domain::Set(set) => Operand::of(f, set).set(f),
        Domain::Seq(seq) => Operand::of(f, seq).seq(f),
        Domain::Type(ty) => {
            let ty = f.spec.meaning(ty);
            let (actual, sort) = (f.actual(ty), f.out.sort(ty));
            let values = shapes::values(f.out, &actual).map(|values| terms::coerce(&values, &Sort::set(sort)));
            return (values.map(|values| f.share(values)), ty.clone());
        }
    };
    // Engines see more in a range or a domain than in a variable that holds one, and a run need not build it.
    let is_view = matches!(source.as_app(), Some((Op::Range | Op::Domain, _))) && !f.copies_reads;
    (Some(if is_view { source } else { f.share(source) }), element)
}

pub fn is_listed(goals: &[Goal]) -> bool {
    !goals.iter().any(|goal| matches!(goal, Goal::Any(..)))
}

/// With [`Join::Gather`], the goals must be [listed](is_listed).
pub fn search<'f, 'a>(
    f: &mut Frame<'f, 'a>,
    goals: Vec<Goal<'a>>,
    join: Join,
    mut body: impl FnMut(&mut Frame<'f, 'a>, &Found) -> Term,
) -> Term {
    Search { pending: goals, join, is_test: false, found: Found::default(), body: &mut body }.run(f)
}

/// Whether patterns match. Their names get no lasting values.
pub fn succeeds<'a>(f: &mut Frame<'_, 'a>, goals: Vec<Goal<'a>>) -> Term {
    let body = &mut |_: &mut Frame, _: &Found| truth(true);
    Search { pending: goals, join: Join::Some, is_test: true, found: Found::default(), body }.run(f)
}

struct Search<'s, 'f, 'a> {
    /// The next goal is the last.
    pending: Vec<Goal<'a>>,
    join: Join,
    /// No text sees the names, so they need no variables.
    is_test: bool,
    found: Found,
    body: Body<'s, 'f, 'a>,
}

impl<'f, 'a> Search<'_, 'f, 'a> {
    fn run(mut self, f: &mut Frame<'f, 'a>) -> Term {
        let depth = f.scope.context.len();
        self.pending.reverse();
        let value = self.go(f);
        f.scope.context.truncate(depth);
        value
    }

    fn go(&mut self, f: &mut Frame<'f, 'a>) -> Term {
        while let Some(goal) = self.pending.pop() {
            match goal {
                Goal::Match(pattern, value, ty) => {
                    let parts = pattern::goals(f, pattern, &value, &ty, &mut self.found.binders);
                    self.pending.extend(parts.into_iter().rev());
                }
                Goal::Each(pattern, source, element) => {
                    let var = self.element(f, pattern, &element, terms::element(&source));
                    return self.over(f, var, source);
                }
                Goal::Any(pattern, ty) => {
                    let sort = f.out.sort(&ty);
                    let var = self.element(f, pattern, &ty, sort);
                    let actual = f.actual(&ty);
                    let (known, exact) = (membership::typing(f.out, &var, &actual), parametricity::is_open(&actual));
                    self.pending.push(Goal::Test(if exact {
                        membership::outline(f.out, &var, &Type::Any, &actual)
                    } else {
                        known
                    }));
                    f.scope.context.push(var.term());
                    let quantifier = if let Join::All = self.join { Quantifier::Forall } else { Quantifier::Exists };
                    let body = f.term(|f| self.go(f));
                    return f.evaluate(Term::quantified(quantifier, vec![var], body));
                }
                Goal::Name(binder, value) if self.is_test => {
                    let sort = f.out.sort(&f.spec.binder(binder).ty);
                    f.scope.values.insert(binder, terms::coerce(&value, &sort));
                }
                Goal::Name(binder, value) => f.bind(binder, &value),
                Goal::Filter(filter) => self.pending.push(Goal::Test(condition(f, filter))),
                Goal::Test(test) if test.as_bool() == Some(true) => {}
                Goal::Test(test) => {
                    let (rest, neutral) = (f.fragment(|f| self.go(f)), f.fragment(|_| self.join.neutral()));
                    return f.either(&test, rest, neutral);
                }
                Goal::Range(var, source) => return self.over(f, var, source),
                Goal::Rank(rank) => self.found.ranks.push(rank),
            }
        }
        (self.body)(f, &self.found)
    }

    /// A variable for the elements that the pattern is to match next.
    fn element(&mut self, f: &mut Frame, pattern: &'a Pattern, ty: &Type, sort: Sort) -> Var {
        let var = Var::new(pattern::name(pattern), sort);
        f.out.types.insert(var.clone(), ty.clone());
        self.found.elements.push(var.term());
        self.pending.push(Goal::Match(pattern, var.term(), ty.clone()));
        var
    }

    fn over(&mut self, f: &mut Frame<'f, 'a>, var: Var, source: Term) -> Term {
        f.scope.context.push(var.term());
        let is_ordered = matches!(self.join, Join::Gather(Sort::Seq(_)));
        let source = if is_ordered && source.ty().element().is_none() { apply(Op::Sorted, [&source]) } else { source };
        let inner = f.fragment(|f| self.go(f));
        if !inner.is_term() {
            return self.looped(f, var, source, inner);
        }
        let binder = match self.join {
            Join::All => Binder::Forall,
            Join::Some => Binder::Exists,
            Join::Gather(_) => Binder::Gather,
        };
        f.evaluate(Term::bound(binder, var, source, inner.into_term()))
    }

    /// The same, where what is done for an element has effects.
    fn looped(&mut self, f: &mut Frame<'f, 'a>, var: Var, source: Term, inner: Fragment) -> Term {
        let joined = f.local(self.join.neutral().ty().clone());
        f.assign(&joined, &self.join.neutral());
        let items = if source.ty().element().is_some() { source } else { apply(Op::Sorted, [&source]) };
        loops::each(f, &items, |f, item| {
            f.locals.insert(var.clone());
            f.assign(&var, item);
            f.steps.extend(inner.steps);
            f.assign(&joined, &self.join.both(&joined, &inner.value));
        });
        joined.term()
    }
}
