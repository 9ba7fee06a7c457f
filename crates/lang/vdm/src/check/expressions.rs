//! The types of expressions.

use std::slice;

use super::conformance::{condition, expect, fits, number, viewed};
use super::context::Effects;
use super::declarations::meaning;
use super::{Checker, applications, locals, objects, operators, patterns, references};
use crate::syntax::{Bind, Domain, Expr, ExprKind, Identifier, Literal, TypeExpr};
use crate::types::{Basic, Type, Types};

/// Checks an expression that must have a value.
pub fn expression(c: &mut Checker, e: &Expr) -> Type {
    match evaluated(c, e) {
        Type::Void if !c.context.is_script => {
            let nothing = c.mismatch(e.span, "a value", &Type::Void);
            record(c, e, nothing)
        }
        ty => ty,
    }
}

/// Checks an expression that may be a call without a result.
pub fn evaluated(c: &mut Checker, e: &Expr) -> Type {
    let ty = c.scoped(|c| infer(c, e));
    record(c, e, ty)
}

pub fn record(c: &mut Checker, e: &Expr, ty: Type) -> Type {
    c.spec.tables.expressions[e.id.index()] = ty.clone();
    ty
}

pub fn each<'a>(c: &mut Checker, all: impl IntoIterator<Item = &'a Expr>) -> Vec<Type> {
    all.into_iter().map(|e| expression(c, e)).collect()
}

pub fn literal(literal: &Literal) -> Type {
    match literal {
        Literal::Bool(_) => Type::BOOL,
        Literal::Number(n) if n.is_zero() => Type::NAT,
        Literal::Number(n) if n.is_int() => Type::NAT1,
        Literal::Number(_) => Type::Basic(Basic::Rat),
        Literal::Char(_) => Type::CHAR,
        Literal::Text(text) if text.is_empty() => Type::seq(Type::Never),
        Literal::Text(_) => Type::seq_of(Type::CHAR, true),
        Literal::Quote(name) => Type::Quote(name.clone()),
        Literal::Nil => Type::Nil,
    }
}

/// The names that `e` binds stay in scope.
fn infer(c: &mut Checker, e: &Expr) -> Type {
    use ExprKind::*;
    match &e.kind {
        Literal(it) => literal(it),
        Name(_) | Old(_) | Field(..) | Instantiate(..) => references::reference(c, e, None),
        Unary(operator, operand) => operators::unary(c, *operator, operand),
        Binary(operator, left, right) => operators::binary(c, *operator, e.at, left, right),
        If(test, then, otherwise) => {
            condition(c, test);
            Type::union(each(c, [&**then, otherwise]))
        }
        Cases(cases) => Type::union(locals::cases(c, cases, expression)),
        Let(local) => {
            locals::definitions(c, &local.definitions);
            expression(c, &local.body)
        }
        LetBe(local) => {
            filtered(c, slice::from_ref(&local.bind), local.condition.as_ref());
            expression(c, &local.body)
        }
        Quantified(_, binds, body) => {
            filtered(c, binds, Some(body));
            Type::BOOL
        }
        Iota(bind, body) => Type::union(filtered(c, slice::from_ref(bind), Some(body))),
        Set(elements) => Type::set_of(Type::union(each(c, elements)), !elements.is_empty()),
        Seq(elements) => Type::seq_of(Type::union(each(c, elements)), !elements.is_empty()),
        Map(maplets) => {
            let (from, to) = (each(c, maplets.iter().map(|it| &it.0)), each(c, maplets.iter().map(|it| &it.1)));
            Type::map_of(Type::union(from), Type::union(to), maplets.len() < 2)
        }
        Range(low, high) => Type::set(Type::Basic((number(c, low), number(c, high)).0.min(Basic::Int))),
        SetComprehension { element, binds, filter } => {
            filtered(c, binds, filter.as_deref());
            Type::set(expression(c, element))
        }
        SeqComprehension { element, bind, filter } => {
            filtered(c, slice::from_ref(bind), filter.as_deref());
            if !matches!(bind.domain, Domain::Seq(_)) {
                sorting(c, bind);
            }
            Type::seq(expression(c, element))
        }
        MapComprehension { key, value, binds, filter } => {
            filtered(c, binds, filter.as_deref());
            Type::map(expression(c, key), expression(c, value))
        }
        Subsequence(sequence, low, high) => {
            let (element, _) = viewed(c, sequence, "a sequence", Types::as_seq);
            number(c, low);
            number(c, high);
            Type::seq(element)
        }
        Tuple(parts) => Type::Product(each(c, parts).into()),
        Record { tag, fields, is_maximal } => construction(c, tag, fields, *is_maximal),
        Token(inner) => {
            expression(c, inner);
            Type::Basic(Basic::Token)
        }
        Mu(record, changes) => modification(c, record, changes),
        Apply(callee, arguments) => applications::apply(c, callee, arguments),
        Select(tuple, position) => {
            viewed(c, tuple, &format!("a tuple with a part {position}"), |types, ty| types.tuple_part(ty, *position))
        }
        Lambda(binds, body) => c.nested(|c| {
            c.context.effects = Effects::Functional;
            Type::function(patterns::binds(c, binds), expression(c, body), false)
        }),
        Is(operand, ty) => {
            expression(c, operand);
            meaning(c, ty);
            objects::note_test(c, operand, ty)
        }
        Narrow(operand, ty) => {
            let ty = meaning(c, ty);
            expression(c, operand);
            fits(c, operand, &ty);
            ty
        }
        Precondition(function, arguments) => applications::precondition(c, function, arguments),
        Undefined | NotYetSpecified | SubclassResponsibility => Type::Never,
        SelfObject => objects::this(c, e.span),
        New(class, arguments) => objects::new(c, e, class, arguments),
        RawObject(class) => objects::class(c, class).map_or(Type::Never, Type::Class),
        IsOfClass(class, object) | IsOfBaseClass(class, object) => {
            objects::class(c, class);
            objects::object(c, object);
            objects::note_test(c, object, class)
        }
        SameClass(left, right) | SameBaseClass(left, right) => {
            objects::object(c, left);
            objects::object(c, right);
            Type::BOOL
        }
        History(_, operations) => {
            objects::synchronised(c, operations);
            Type::NAT
        }
        ThreadId => {
            applications::effect(c, e.span, "use `threadid`");
            Type::NAT
        }
        Time => {
            applications::effect(c, e.span, "use `time`");
            Type::NAT
        }
    }
}

/// Brings the names of the binds into scope, and gives the type of each one's values.
pub fn filtered(c: &mut Checker, binds: &[Bind], filter: Option<&Expr>) -> Vec<Type> {
    let types = patterns::binds(c, binds);
    filter.into_iter().for_each(|filter| condition(c, filter));
    types
}

/// A sequence over a set or a type is in the order of its one variable.
fn sorting(c: &mut Checker, bind: &Bind) {
    let pattern = &bind.patterns[0];
    let ty = match pattern.identifiers()[..] {
        [] => c.spec.matched_type(pattern).clone(),
        [(_, only)] => c.spec.matched_type(only).clone(),
        _ => c.error(pattern.span, "this must bind one name, whose order is that of the sequence"),
    };
    if !operators::is_ordered(c, &ty) {
        c.mismatch(bind.span, "numbers, or a type with `ord`, to put the sequence in order", &ty);
    }
}

fn construction(c: &mut Checker, tag: &TypeExpr, fields: &[Expr], is_maximal: bool) -> Type {
    let Some(id) = patterns::record(c, tag, fields.len()) else {
        each(c, fields);
        return Type::Never;
    };
    for (position, field) in fields.iter().enumerate() {
        expect(c, field, &c.spec.types.fields(id)[position].ty.clone());
    }
    if is_maximal { Type::Maximal(id) } else { Type::Record(id) }
}

fn modification(c: &mut Checker, record: &Expr, changes: &[(Identifier, Expr)]) -> Type {
    let ty = expression(c, record);
    let is_formless = c.spec.types.is_formless(&ty);
    let is_record = |it: &&Type| matches!(it, Type::Record(_) | Type::Maximal(_));
    let mut records = Type::union(c.spec.types.alternatives(&ty).into_iter().filter(is_record).cloned());
    if records == Type::Never && !is_formless {
        c.mismatch(record.span, "a record", &ty);
    }
    for (name, value) in changes {
        let expected = match references::record_field(c, &records, &name.text, name.span) {
            Some(field) if !is_formless => field,
            None if !is_formless && records != Type::Never => references::no_field(c, &records, &name.text, name.span),
            _ => Type::Any,
        };
        expect(c, value, &expected);
        records =
            Type::union(records.members().iter().filter(|it| !c.spec.types.field(it, &name.text).is_empty()).cloned());
    }
    if is_formless { Type::Any } else { records }
}
