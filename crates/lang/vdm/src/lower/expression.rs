//! Expressions: each form is sent to the file that knows it.

use verif_ir::{Op, Term, Type as Sort, Value};

use super::conversion::{self, Operand, condition, narrow};
use super::frame::Frame;
use super::representation::TOKEN;
use super::scope::Site;
use super::terms::{self, coerce, truth};
use super::{binding, call, closure, collection, comprehension, equality, membership, number, object, order};
use super::{record, state, threads};
use crate::checked::Resolution;
use crate::syntax::{Binary, Expr, ExprKind, Literal, Unary};
use crate::types::Type;

/// The value, in the sort of the expression's type.
pub fn lower<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr) -> Term {
    let (sort, names) = (f.sort_of(expr), f.scope.values.len());
    let value = form(f, expr, &sort);
    f.scope.values.truncate(names);
    coerce(&value, &sort)
}

fn form<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr, sort: &Sort) -> Term {
    use ExprKind::*;
    let spec = f.spec;
    let mut branch = |f: &mut Frame<'_, 'a>, body: &'a Expr| coerce(&lower(f, body), sort);
    match &expr.kind {
        Literal(value) => literal(value),
        Name(_) | Old(_) => name(f, expr, sort),
        Unary(op, operand) => unary(f, expr, *op, operand),
        Binary(op, left, right) => binary(f, expr, *op, left, right),
        If(test, then, otherwise) => {
            let test = condition(f, test);
            let (then, otherwise) = (f.fragment(|f| branch(f, then)), f.fragment(|f| branch(f, otherwise)));
            f.either(&test, then, otherwise)
        }
        Cases(cases) => binding::cases(f, cases, Some((Site::of(expr), sort)), &mut branch),
        Let(inner) => {
            binding::define(f, &inner.definitions);
            lower(f, &inner.body)
        }
        LetBe(inner) => {
            binding::choose(f, &inner.bind, inner.condition.as_ref(), Site::of(expr));
            lower(f, &inner.body)
        }
        Quantified(quantifier, binds, body) => comprehension::quantified(f, *quantifier, binds, body),
        Iota(bind, body) => comprehension::iota(f, expr, bind, body),
        Set(items) => collection::set(f, expr, items),
        Seq(items) => collection::seq(f, expr, items),
        Map(maplets) => super::map::enumeration(f, expr, maplets),
        Range(low, high) => {
            let (low, high) = number::bounds(f, low, high);
            terms::apply(Op::Range, [&low, &terms::offset(&high, 1)])
        }
        SetComprehension { element, binds, filter } => comprehension::set(f, expr, element, binds, filter.as_deref()),
        SeqComprehension { element, bind, filter } => comprehension::seq(f, expr, element, bind, filter.as_deref()),
        MapComprehension { key, value, binds, filter } => {
            comprehension::map(f, expr, (key, value), binds, filter.as_deref())
        }
        Subsequence(whole, from, to) => {
            let whole = Operand::of(f, whole).seq(f).0;
            let (from, to) = number::bounds(f, from, to);
            terms::slice(&whole, &terms::offset(&from, -1), &to)
        }
        Tuple(parts) => terms::tuple(Vec::from_iter(parts.iter().map(|part| lower(f, part)))),
        Record { tag, fields, is_maximal } => record::make(f, expr, spec.record_of(tag), fields, *is_maximal),
        Token(content) => terms::record([(TOKEN.into(), coerce(&lower(f, content), &Sort::Any))]),
        Mu(whole, changes) => record::mu(f, expr, whole, changes),
        Apply(..) => call::application(f, expr),
        Field(whole, name) => record::select(f, expr, whole, name),
        Select(whole, position) => select(f, expr, whole, *position, sort),
        Instantiate(..) => closure::named(f, expr),
        Lambda(binds, body) => closure::lambda(f, binds, body),
        Is(operand, ty) => {
            let operand = Operand::of(f, operand).shared(f);
            match conversion::hides_function(f, &operand.ty, spec.meaning(ty)) {
                true => f.unmodelled("a test of the type of a function", Site::of(expr), Sort::Bool),
                false => membership::test(f, &operand.term, &operand.ty, spec.meaning(ty)),
            }
        }
        Narrow(operand, ty) => narrow(f, operand, spec.meaning(ty)),
        Precondition(function, args) => call::precondition(f, expr, function, args),
        Undefined => undefined(f, expr, sort),
        NotYetSpecified | SubclassResponsibility => f.unknown(sort.clone()),
        SelfObject => object::own(f, Site::of(expr)),
        RawObject(class) => super::construction::raw(f, spec.types.classes(spec.meaning(class))[0], Site::of(expr)),
        New(..) => super::construction::new(f, expr),
        IsOfClass(..) | IsOfBaseClass(..) | SameClass(..) | SameBaseClass(..) => object::relation(f, expr),
        History(counter, names) => threads::history(f, *counter, names),
        ThreadId => threads::identity(f),
        Time => threads::time(f),
    }
}

pub fn literal(value: &Literal) -> Term {
    Term::constant(match value {
        Literal::Bool(value) => Value::Bool(*value),
        Literal::Number(n) if n.denominator().is_one() => n.numerator().clone().into(),
        Literal::Number(n) => n.clone().into(),
        Literal::Char(c) => Value::Char(*c),
        Literal::Text(text) => text_value(text),
        Literal::Quote(name) => Value::Quote(name.as_str().into()),
        Literal::Nil => Value::Null,
    })
}

pub fn text_value(text: &str) -> Value {
    Value::seq(Sort::Char, text.chars().map(Value::Char))
}

/// An expression that has no value, so that it must not be reached.
pub fn undefined(f: &mut Frame, expr: &Expr, sort: &Sort) -> Term {
    f.require("undefined", Site::of(expr), truth(false), "false".into());
    terms::filler(sort)
}

fn name<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr, sort: &Sort) -> Term {
    let (site, is_old) = (Site::of(expr), matches!(expr.kind, ExprKind::Old(_)));
    let known = match f.spec.resolution(expr).expect("a name is resolved") {
        Resolution::Local(binder) => state::local(f, binder, site),
        Resolution::Value(id, binder) => Some(super::value::read(f, id, binder)),
        Resolution::Callable(_) | Resolution::Derived(..) => Some(closure::named(f, expr)),
        Resolution::Variable(id) | Resolution::State(id) => Some(state::read(f, id, None, is_old, site)),
        Resolution::Result => f.scope.result.clone(),
    };
    known.unwrap_or_else(|| f.unmodelled("a name that has no value here", site, sort.clone()))
}

fn unary<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr, op: Unary, operand: &'a Expr) -> Term {
    use Unary::*;
    let operand = Operand::of(f, operand);
    match op {
        Not => terms::not(&operand.narrowed(f, &Type::BOOL)),
        Plus | Minus | Abs | Floor => number::unary(f, op, operand),
        Card | Power | Dunion | Dinter => collection::of_set(f, expr, op, operand),
        Hd | Tl | Len | Elems | Inds | Reverse | Conc => collection::of_seq(f, expr, op, operand),
        Dom | Rng | Merge | Inverse => super::map::unary(f, expr, op, operand),
    }
}

fn binary<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr, op: Binary, left: &'a Expr, right: &'a Expr) -> Term {
    use Binary::*;
    if let And | Or | Implies = op {
        let test = condition(f, left);
        let (rest, decided) = (f.fragment(|f| condition(f, right)), f.fragment(|_| truth(op != And)));
        return if op == Or { f.either(&test, decided, rest) } else { f.either(&test, rest, decided) };
    }
    let (types, ty) = (&f.spec.types, f.spec.type_of(left));
    match op {
        Compose if types.as_map(ty).is_none() => return closure::composition(f, expr, left, right),
        Iterate if types.as_map(ty).is_none() && types.as_number(ty).is_none() => {
            return closure::iteration(f, expr, left, right);
        }
        _ => {}
    }
    let (a, b) = (Operand::of(f, left), Operand::of(f, right));
    match op {
        And | Or | Implies | Equivalent => {
            let a = a.narrowed(f, &Type::BOOL);
            terms::equal(&a, &b.narrowed(f, &Type::BOOL))
        }
        Equal | NotEqual => {
            let are_equal = equality::equal(f, &a.term, &b.term, &equality::common(f, &a.ty, &b.ty));
            if op == Equal { are_equal } else { terms::not(&are_equal) }
        }
        Less | LessEqual | Greater | GreaterEqual => order::comparison(f, op, a, b),
        Iterate if f.spec.types.as_number(&a.ty).is_some() => number::binary(f, expr, op, a, b),
        Add | Subtract | Multiply | Divide | Rem | Mod | Div => number::binary(f, expr, op, a, b),
        Subset | ProperSubset | Union | Difference | Inter => collection::of_sets(f, op, a, b),
        InSet => collection::contains(f, a, b),
        NotInSet => terms::not(&collection::contains(f, a, b)),
        Concatenate => collection::concatenation(f, expr, a, b),
        Override => super::map::overriding(f, expr, a, b),
        MapUnion | DomainTo | DomainBy | RangeTo | RangeBy | Compose | Iterate => super::map::binary(f, expr, op, a, b),
    }
}

/// `whole.#position`
fn select<'a>(f: &mut Frame<'_, 'a>, expr: &Expr, whole: &'a Expr, position: usize, sort: &Sort) -> Term {
    let operand = conversion::Operand::of(f, whole);
    let is_long = |ty: &&Type| matches!(ty, Type::Product(parts) if parts.len() >= position);
    let forms = Vec::from_iter(f.spec.types.alternatives(&operand.ty).into_iter().filter(is_long).cloned());
    if forms.is_empty() || f.spec.types.is_formless(&operand.ty) {
        return f.unmodelled("a part of a value that is not known to be a tuple", Site::of(expr), sort.clone());
    }
    terms::get(&operand.narrowed(f, &Type::union(forms)), &terms::position(position - 1))
}
