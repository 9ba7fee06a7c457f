//! What it takes for a pattern to match, and the values that its names then have.

use verif_ir::{Op, Set, Term, Type as Sort, Var};

use super::conversion::Operand;
use super::frame::Frame;
use super::scope::Site;
use super::search::{self, Goal};
use super::terms::{self, apply, coerce, length};
use super::{collection, equality, expression, map, membership, record, state};
use crate::checked::{BinderId, Resolution, Specification};
use crate::statement;
use crate::syntax::{Literal, Node, Pattern, PatternKind};
use crate::types::Type;

/// The name that reports give a value which the pattern matches.
pub fn name(pattern: &Pattern) -> &str {
    if let PatternKind::Identifier(name) = &pattern.kind { name } else { "" }
}

/// The pattern and those within it, but not those of the expressions that it holds.
fn within(pattern: &Pattern) -> Vec<&Pattern> {
    let parts = Node::Pattern(pattern).children().into_iter();
    let inner = parts.flat_map(|node| if let Node::Pattern(part) = node { within(part) } else { Vec::new() });
    [pattern].into_iter().chain(inner).collect()
}

pub fn binders(spec: &Specification, pattern: &Pattern) -> Vec<BinderId> {
    Set::from_iter(pattern.identifiers().into_iter().filter_map(|(_, part)| spec.binder_of(part))).into_iter().collect()
}

/// Whether one value may match it in several ways.
pub fn is_loose(pattern: &Pattern) -> bool {
    within(pattern).into_iter().any(|part| match &part.kind {
        PatternKind::Set(items) => items.len() > 1,
        PatternKind::Map(maplets) => maplets.len() > 1,
        PatternKind::Union(..) | PatternKind::MapUnion(..) => true,
        PatternKind::Concatenation(left, right) => fixed_length(left).or(fixed_length(right)).is_none(),
        _ => false,
    })
}

fn fixed_length(pattern: &Pattern) -> Option<usize> {
    match &pattern.kind {
        PatternKind::Seq(items) => Some(items.len()),
        PatternKind::Literal(Literal::Text(text)) => Some(text.chars().count()),
        PatternKind::Concatenation(left, right) => Some(fixed_length(left)? + fixed_length(right)?),
        _ => None,
    }
}

/// One level of the match. `bound` has the names that this match has given values so far.
pub fn goals<'a>(
    f: &mut Frame<'_, 'a>,
    pattern: &'a Pattern,
    value: &Term,
    ty: &Type,
    bound: &mut Vec<BinderId>,
) -> Vec<Goal<'a>> {
    let equals = |f: &mut Frame, other: &Term, its: &Type| {
        vec![Goal::Test(equality::equal(f, value, other, &equality::common(f, ty, its)))]
    };
    match (&pattern.kind, f.spec.binder_of(pattern)) {
        (_, Some(binder)) if bound.contains(&binder) => {
            equals(f, &f.scope.values[&binder].clone(), &f.spec.binder(binder).ty)
        }
        (_, Some(binder)) => {
            bound.push(binder);
            vec![Goal::Name(binder, value.clone())]
        }
        (PatternKind::Literal(literal), _) => equals(f, &expression::literal(literal), &Type::Any),
        (PatternKind::Value(expr), _) => {
            let other = expression::lower(f, expr);
            equals(f, &other, f.spec.type_of(expr))
        }
        _ => match form(f, pattern, ty) {
            Some(form) => {
                let has_form = Goal::Test(membership::test(f, value, ty, &form));
                let value = coerce(value, &f.out.sort(&form));
                [has_form].into_iter().chain(parts(f, pattern, &value, &form)).collect()
            }
            None => Vec::new(),
        },
    }
}

/// The part of `ty` whose values have the outermost form of a compound pattern.
fn form(f: &Frame, pattern: &Pattern, ty: &Type) -> Option<Type> {
    use PatternKind::*;
    Some(match &pattern.kind {
        Ignore | Identifier(_) | Literal(_) | Value(_) => return None,
        Set(_) | Union(..) => Type::set(collection::set_element(f, ty)),
        Seq(_) | Concatenation(..) => Type::seq(collection::seq_element(f, ty)),
        Map(_) | MapUnion(..) => {
            let (from, to) = map::parts(f, ty);
            Type::map(from, to)
        }
        Tuple(parts) => {
            Type::Product(f.spec.types.as_tuple(ty, parts.len()).unwrap_or_else(|| vec![Type::Any; parts.len()]).into())
        }
        Record(tag, _) => Type::Maximal(f.spec.record_of(tag)),
        Object(class, _) => f.spec.meaning(class).clone(),
    })
}

/// The goals for a value that has the pattern's form. Their terms mean something only after the tests before them.
fn parts<'a>(f: &mut Frame<'_, 'a>, pattern: &'a Pattern, value: &Term, form: &Type) -> Vec<Goal<'a>> {
    let int = |n: usize| Term::int(n);
    match (&pattern.kind, form) {
        (PatternKind::Tuple(parts), Type::Product(types)) => (parts.iter().zip(types.iter()).enumerate())
            .map(|(i, (part, ty))| Goal::Match(part, terms::get(value, &terms::position(i)), ty.clone()))
            .collect(),
        (PatternKind::Record(_, parts), &Type::Maximal(id)) => (parts.iter().zip(f.spec.types.fields(id)).enumerate())
            .map(|(i, (part, field))| Goal::Match(part, record::field(f.out, value, id, i), field.ty.clone()))
            .collect(),
        (PatternKind::Object(_, fields), _) => (fields.iter())
            .filter_map(|(field, part)| {
                let Resolution::Variable(id) = f.spec.resolution(field)? else { return None };
                let content = f.term(|f| state::read(f, id, Some(value), false, Site::of(field)));
                Some(Goal::Match(part, content, f.spec.definition(id).ty.clone()))
            })
            .collect(),
        (PatternKind::Seq(items), Type::Seq { element, .. }) => {
            let item = |(i, item)| Goal::Match(item, terms::at(value, &int(i)), Type::clone(element));
            let fits =
                if items.is_empty() { terms::is_empty(value) } else { terms::equal(&length(value), &int(items.len())) };
            [Goal::Test(fits)].into_iter().chain(items.iter().enumerate().map(item)).collect()
        }
        (PatternKind::Concatenation(left, right), _) => {
            let size = length(value);
            let (mut goals, cut) = match (fixed_length(left), fixed_length(right)) {
                (Some(n), _) => (vec![Goal::Test(terms::at_most(&int(n), &size))], int(n)),
                (_, Some(n)) => (vec![Goal::Test(terms::at_most(&int(n), &size))], terms::minus(&size, &int(n))),
                _ => {
                    let (cut, cuts) = (Var::new("", Sort::Int), apply(Op::Range, [&int(0), &terms::offset(&size, 1)]));
                    (vec![Goal::Range(cut.clone(), cuts), imbalance(&cut, &size)], cut.term())
                }
            };
            goals.push(Goal::Match(left, terms::slice(value, &int(0), &cut), form.clone()));
            goals.push(Goal::Match(right, terms::slice(value, &cut, &size), form.clone()));
            goals
        }
        _ => partition(pattern, value, form),
    }
}

/// Is least where the left part is half of the whole, rounded up.
fn imbalance<'a>(left: &Term, whole: &Term) -> Goal<'a> {
    let times = |n: i64, term: &Term| apply(Op::Mul, [&Term::int(n), term]);
    let gap = terms::offset(&terms::minus(&times(4, left), &times(2, whole)), -1);
    Goal::Rank(terms::ite(&terms::at_most(&Term::int(0), &gap), gap.clone(), apply(Op::Neg, [&gap])))
}

/// The patterns for the elements of a set, or for the keys and values of a map, if the pattern lists them.
fn listed(pattern: &Pattern) -> Option<Vec<(&Pattern, Option<&Pattern>)>> {
    match &pattern.kind {
        PatternKind::Set(items) => Some(items.iter().map(|item| (item, None)).collect()),
        PatternKind::Map(maplets) => Some(maplets.iter().map(|(key, value)| (key, Some(value))).collect()),
        _ => None,
    }
}

/// The goals for a set or a map, which is shared out among the parts of the pattern.
fn partition<'a>(pattern: &'a Pattern, value: &Term, form: &Type) -> Vec<Goal<'a>> {
    let (mut keys, key_type, value_type) = match form {
        Type::Map { from, to, .. } => (terms::domain(value), &**from, Some(&**to)),
        Type::Set { element, .. } => (value.clone(), &**element, None),
        _ => unreachable!("only sets and maps are shared out"),
    };
    let part = |pattern: &'a Pattern, keys: &Term| {
        let share = if value_type.is_some() { terms::restricted(value, keys) } else { keys.clone() };
        Goal::Match(pattern, share, form.clone())
    };
    let (items, rest) = match &pattern.kind {
        PatternKind::Union(left, right) | PatternKind::MapUnion(left, right) => match (listed(left), listed(right)) {
            (Some(items), _) => (items, Some(right)),
            (_, Some(items)) => (items, Some(left)),
            _ => {
                let some = Var::new("", keys.ty().clone());
                let rank = imbalance(&apply(Op::Card, [&some]), &apply(Op::Card, [&keys]));
                let sides = [part(left, &some), part(right, &apply(Op::Difference, [&keys, &some]))];
                return [Goal::Range(some, apply(Op::PowerSet, [&keys])), rank].into_iter().chain(sides).collect();
            }
        },
        _ => (listed(pattern).unwrap_or_default(), None),
    };
    let mut goals = Vec::new();
    if rest.is_none() {
        let has_size = terms::equal(&apply(Op::Card, [&keys]), &Term::int(items.len()));
        goals.push(Goal::Test(if items.is_empty() { terms::is_empty(value) } else { has_size }));
    }
    for &(key_pattern, value_pattern) in &items {
        let key = if items.len() == 1 && rest.is_none() {
            terms::at(&apply(Op::Sorted, [&keys]), &Term::int(0))
        } else {
            let key = Var::new("", terms::element(&keys));
            goals.push(Goal::Range(key.clone(), keys.clone()));
            key.term()
        };
        goals.push(Goal::Match(key_pattern, key.clone(), key_type.clone()));
        let mapped = value_pattern.zip(value_type);
        goals.extend(mapped.map(|(pattern, ty)| Goal::Match(pattern, terms::lookup(value, &key), ty.clone())));
        keys = apply(Op::Difference, [&keys, &terms::singleton(&key)]);
    }
    goals.extend(rest.map(|rest| part(rest, &keys)));
    goals
}

/// A value that is tried against patterns.
pub struct Attempt<'a> {
    subjects: Vec<(&'a Pattern, Term, Type)>,
    /// For loose patterns: the set of all the matches.
    matches: Option<super::binding::Matches>,
    pub succeeds: Term,
}

impl<'a> Attempt<'a> {
    /// The values must be cheap to repeat, and no assignment may change them before [`Attempt::bind`].
    pub fn new(f: &mut Frame<'_, 'a>, subjects: Vec<(&'a Pattern, Term, Type)>) -> Self {
        Attempt::guarded(f, terms::truth(true), subjects)
    }

    /// An attempt that fails unless `guard` holds.
    pub fn guarded(f: &mut Frame<'_, 'a>, guard: Term, subjects: Vec<(&'a Pattern, Term, Type)>) -> Self {
        let goals = subjects.iter().map(|(pattern, value, ty)| Goal::Match(pattern, value.clone(), ty.clone()));
        let goals = [Goal::Test(guard)].into_iter().chain(goals).collect();
        if subjects.iter().any(|subject| is_loose(subject.0)) {
            let matches = super::binding::Matches::new(f, goals);
            return Attempt { subjects, succeeds: matches.exist(), matches: Some(matches) };
        }
        let succeeds = search::succeeds(f, goals);
        Attempt { subjects, matches: None, succeeds }
    }

    /// Gives the names their values, where the attempt has succeeded.
    pub fn bind(&self, f: &mut Frame<'_, 'a>) {
        if let Some(matches) = &self.matches {
            return matches.pick(f);
        }
        let mut bound = Vec::new();
        let mut pending = Vec::from_iter(self.subjects.iter().rev().cloned());
        while let Some((pattern, value, ty)) = pending.pop() {
            if let Some(binder) = f.spec.binder_of(pattern).filter(|binder| !bound.contains(binder)) {
                bound.push(binder);
                f.bind(binder, &value);
            } else if let Some(form) = form(f, pattern, &ty) {
                let value = coerce(&value, &f.out.sort(&form));
                for goal in parts(f, pattern, &value, &form).into_iter().rev() {
                    if let Goal::Match(part, value, ty) = goal {
                        pending.push((part, value, ty));
                    }
                }
            }
        }
    }
}

/// The text that says that a value matches.
pub fn matching(f: &Frame, pattern: &Pattern, value: &str) -> String {
    format!("cases {value}: {} -> true, others -> false end", statement::pattern(f.spec, pattern))
}

/// Binds a pattern that must match.
pub fn insist<'a>(f: &mut Frame<'_, 'a>, kind: &'static str, pattern: &'a Pattern, value: Operand<'a>) {
    if let Some(binder) = f.spec.binder_of(pattern) {
        return f.bind(binder, &value.term);
    }
    let subject = f.hold(value.term.clone());
    let attempt = Attempt::new(f, vec![(pattern, subject, value.ty.clone())]);
    if attempt.succeeds.as_bool() != Some(true) {
        let site = Site { node: value.site.node, at: pattern.span };
        f.require(kind, site, attempt.succeeds.clone(), matching(f, pattern, &value.show(f)));
    }
    attempt.bind(f);
}
