//! Whether an expression can have the form or the type that its place needs.

use std::fmt::Display;

use verif_source::Span;

use super::expressions::expression;
use super::{Checker, names};
use crate::syntax::{Expr, ExprKind, Literal, Unary};
use crate::types::{Basic, Type, Types};

/// What `view` sees of a type; after an error, what it sees of a type without values.
pub fn seen_as<T>(
    c: &mut Checker,
    span: Span,
    ty: &Type,
    wanted: impl Display,
    view: impl Fn(&Types, &Type) -> Option<T>,
) -> T {
    if let Type::Named(id) = ty {
        names::open(c, *id, span);
    }
    view(&c.spec.types, ty).unwrap_or_else(|| {
        let nothing = c.mismatch(span, wanted, ty);
        view(&c.spec.types, &nothing).expect("a type without values has every form")
    })
}

/// Checks an expression, and gives what `view` sees of its type.
pub fn viewed<T>(c: &mut Checker, e: &Expr, wanted: &str, view: impl Fn(&Types, &Type) -> Option<T>) -> T {
    let ty = expression(c, e);
    seen_as(c, e.span, &ty, wanted, view)
}

pub fn number(c: &mut Checker, e: &Expr) -> Basic {
    viewed(c, e, "a number", Types::as_number)
}

pub fn condition(c: &mut Checker, e: &Expr) {
    expression(c, e);
    fits(c, e, &Type::BOOL);
}

/// Some value of a checked expression must be of the expected type. This is the rule for arguments.
pub fn fits(c: &mut Checker, e: &Expr, expected: &Type) {
    let found = c.spec.type_of(e).clone();
    if !c.spec.types.overlaps(&found, expected) {
        c.mismatch(e.span, c.show(expected), &found);
    }
}

/// Checks an expression that is written for a declared type: each branch and each listed element must be able to fit.
pub fn expect(c: &mut Checker, e: &Expr, expected: &Type) {
    expression(c, e);
    conforms(c, e, expected);
}

fn conforms(c: &mut Checker, e: &Expr, expected: &Type) {
    let (types, errors) = (&c.spec.types, c.errors.len());
    let all = |parts: Vec<&Expr>, c: &mut Checker| parts.into_iter().for_each(|part| conforms(c, part, expected));
    let parts: Option<Vec<(&Expr, Type)>> = match &e.kind {
        ExprKind::If(_, then, otherwise) => return all(vec![then, otherwise], c),
        ExprKind::Cases(cases) => {
            return all(cases.alternatives.iter().map(|it| &it.body).chain(&cases.others).collect(), c);
        }
        ExprKind::Let(local) => return conforms(c, &local.body, expected),
        ExprKind::LetBe(local) => return conforms(c, &local.body, expected),
        ExprKind::Set(elements) => {
            types.as_set(expected).map(|it| elements.iter().zip(std::iter::repeat(it.0)).collect())
        }
        ExprKind::Seq(elements) => {
            types.as_seq(expected).map(|it| elements.iter().zip(std::iter::repeat(it.0)).collect())
        }
        ExprKind::Map(maplets) => types.as_map(expected).map(|(from, to, _)| {
            maplets.iter().flat_map(|(key, value)| [(key, from.clone()), (value, to.clone())]).collect()
        }),
        ExprKind::Tuple(parts) => types.as_tuple(expected, parts.len()).map(|it| parts.iter().zip(it).collect()),
        _ => None,
    };
    parts.into_iter().flatten().for_each(|(part, ty)| conforms(c, part, &ty));
    if c.errors.len() > errors {
        return;
    }
    match (c.spec.type_of(e), c.spec.types.as_number(expected)) {
        (Type::Basic(found), Some(widest)) if is_numeral(e) && *found > widest => {
            c.error(e.span, format!("this number is not of type {}", c.show(expected)));
        }
        _ => fits(c, e, expected),
    }
}

/// Whether no narrower numeric type than the expression's own holds its value.
fn is_numeral(e: &Expr) -> bool {
    match &e.kind {
        ExprKind::Literal(Literal::Number(_)) => true,
        ExprKind::Unary(Unary::Minus, operand) => {
            matches!(&operand.kind, ExprKind::Literal(Literal::Number(n)) if !n.is_zero())
        }
        _ => false,
    }
}
