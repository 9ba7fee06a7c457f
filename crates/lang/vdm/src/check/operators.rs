//! The types of unary and binary operators.

use verif_source::Span;

use super::Checker;
use super::conformance::{condition, number, seen_as, viewed};
use super::expressions::expression;
use super::warnings::Warning;
use crate::syntax::{Binary, Expr, ExprKind, Literal, Unary};
use crate::types::{Basic, Type, Types};

fn set(c: &mut Checker, e: &Expr) -> (Type, bool) {
    viewed(c, e, "a set", Types::as_set)
}

fn seq(c: &mut Checker, e: &Expr) -> (Type, bool) {
    viewed(c, e, "a sequence", Types::as_seq)
}

fn map(c: &mut Checker, e: &Expr) -> (Type, Type, bool) {
    viewed(c, e, "a map", Types::as_map)
}

pub fn unary(c: &mut Checker, operator: Unary, e: &Expr) -> Type {
    use Unary::*;
    match operator {
        Plus => Type::Basic(number(c, e)),
        Minus => Type::Basic(number(c, e).max(Basic::Int)),
        Abs => Type::Basic(Some(number(c, e)).filter(|&it| it != Basic::Int).unwrap_or(Basic::Nat)),
        Floor => Type::Basic(number(c, e).min(Basic::Int)),
        Not => {
            condition(c, e);
            Type::BOOL
        }
        Card => size(set(c, e).1),
        Len => size(seq(c, e).1),
        Power => Type::set_of(Type::set(set(c, e).0), true),
        Dunion | Dinter => Type::set(viewed(c, e, "a set of sets", |types, ty| types.as_set(&types.as_set(ty)?.0)).0),
        Hd => seq(c, e).0,
        Tl => Type::seq(seq(c, e).0),
        Inds => Type::set_of(Type::NAT1, seq(c, e).1),
        Elems | Reverse => {
            let (element, non_empty) = seq(c, e);
            if operator == Elems { Type::set_of(element, non_empty) } else { Type::seq_of(element, non_empty) }
        }
        Conc => Type::seq(viewed(c, e, "a sequence of sequences", |types, ty| types.as_seq(&types.as_seq(ty)?.0)).0),
        Dom => Type::set(map(c, e).0),
        Rng => Type::set(map(c, e).1),
        Merge => {
            let (from, to, _) = viewed(c, e, "a set of maps", |types, ty| types.as_map(&types.as_set(ty)?.0));
            Type::map(from, to)
        }
        Inverse => {
            let (from, to, _) = map(c, e);
            Type::map_of(to, from, true)
        }
    }
}

fn size(non_empty: bool) -> Type {
    if non_empty { Type::NAT1 } else { Type::NAT }
}

pub fn is_ordered(c: &Checker, ty: &Type) -> bool {
    c.spec.types.as_number(ty).is_some() || !c.spec.types.orders(ty).is_empty()
}

/// Reports operands that have no value in common, where the operator is pointless without one.
fn related(c: &mut Checker, operator: Binary, at: Span, left: &Type, right: &Type) {
    if !c.spec.types.overlaps(left, right) {
        let message =
            format!("`{}` relates {} to {}, which share no value", operator.text(), c.show(left), c.show(right));
        match operator {
            Binary::Equal | Binary::NotEqual => c.warn(Warning::Incomparable, at, message),
            _ if c.context.is_script => {}
            _ => _ = c.error(at, message),
        }
    }
}

pub fn binary(c: &mut Checker, operator: Binary, at: Span, left: &Expr, right: &Expr) -> Type {
    use Binary::*;
    let related = |c: &mut Checker, left: &Type, right: &Type| related(c, operator, at, left, right);
    match operator {
        Equivalent | Implies | Or | And => {
            condition(c, left);
            condition(c, right);
            Type::BOOL
        }
        Less | LessEqual | Greater | GreaterEqual => {
            for operand in [left, right] {
                let ty = expression(c, operand);
                if !is_ordered(c, &ty) {
                    c.mismatch(operand.span, "a number, or a type with `ord`", &ty);
                }
            }
            Type::BOOL
        }
        Equal | NotEqual | Subset | ProperSubset | InSet | NotInSet => {
            let (left, right) = match operator {
                Equal | NotEqual => (expression(c, left), expression(c, right)),
                InSet | NotInSet => (expression(c, left), set(c, right).0),
                _ => (set(c, left).0, set(c, right).0),
            };
            related(c, &left, &right);
            Type::BOOL
        }
        Add | Subtract | Multiply | Divide | Rem | Mod | Div => {
            if operator == Divide
                && matches!(&right.kind, ExprKind::Literal(Literal::Number(n)) if n.is_zero())
                && !c.context.is_script
            {
                c.error(right.span, "this divides by zero");
            }
            Type::Basic(arithmetic(operator, number(c, left), number(c, right)))
        }
        Union => {
            let (left, right) = (set(c, left), set(c, right));
            Type::set_of(Type::union([left.0, right.0]), left.1 || right.1)
        }
        Concatenate => {
            let (left, right) = (seq(c, left), seq(c, right));
            Type::seq_of(Type::union([left.0, right.0]), left.1 || right.1)
        }
        Inter | Difference => {
            let (left, right) = (set(c, left).0, set(c, right).0);
            related(c, &left, &right);
            Type::set(left)
        }
        MapUnion => {
            let (left, right) = (map(c, left), map(c, right));
            Type::map(Type::union([left.0, right.0]), Type::union([left.1, right.1]))
        }
        DomainTo | DomainBy => {
            let ((keys, _), (from, to, injective)) = (set(c, left), map(c, right));
            related(c, &keys, &from);
            Type::map_of(from, to, injective)
        }
        RangeTo | RangeBy => {
            let ((from, to, injective), (values, _)) = (map(c, left), set(c, right));
            related(c, &to, &values);
            Type::map_of(from, to, injective)
        }
        Override => overridden(c, left, right),
        Compose => composed(c, at, left, right),
        Iterate => iterated(c, left, right),
    }
}

fn arithmetic(operator: Binary, left: Basic, right: Basic) -> Basic {
    let widest = left.max(right);
    let whole = |sign: Basic| sign.clamp(Basic::Nat, Basic::Int);
    match operator {
        Binary::Add if widest == Basic::Nat => left.min(right),
        Binary::Subtract => widest.max(Basic::Int),
        Binary::Divide => widest.max(Basic::Rat),
        Binary::Div => whole(widest),
        Binary::Rem => whole(left),
        Binary::Mod => whole(right),
        Binary::Iterate if right <= Basic::Nat => left,
        Binary::Iterate if right == Basic::Int => left.max(Basic::Rat),
        Binary::Iterate => Basic::Real,
        _ => widest,
    }
}

/// The union of the results for each form that an operand can have, of which there must be one.
fn either(types: &Types, ty: &Type, forms: impl IntoIterator<Item = Option<Type>>) -> Option<Type> {
    let results: Vec<_> = forms.into_iter().flatten().collect();
    match types.alternatives(ty).is_empty() {
        true => Some(Type::Never),
        false => (!results.is_empty()).then(|| Type::union(results)),
    }
}

fn overridden(c: &mut Checker, left: &Expr, right: &Expr) -> Type {
    let (whole, (keys, values, _)) = (expression(c, left), map(c, right));
    let with = |old: Type, new: &Type| Type::union([old, new.clone()]);
    let can_index = c.spec.types.as_number(&keys).is_some();
    if !can_index && c.spec.types.as_map(&whole).is_none() && c.spec.types.as_seq(&whole).is_some() {
        return c.mismatch(right.span, "a map from indices", &c.spec.type_of(right).clone());
    }
    seen_as(c, left.span, &whole, "a map or a sequence", |types, ty| {
        let map = types.as_map(ty).map(|(from, to, _)| Type::map(with(from, &keys), with(to, &values)));
        let seq = types.as_seq(ty).map(|(element, non_empty)| Type::seq_of(with(element, &values), non_empty));
        either(types, ty, [map, seq])
    })
}

/// What a map or a function of one parameter takes and gives.
fn arrows(types: &Types, ty: &Type) -> [Option<(Type, Type)>; 2] {
    let function = types.as_function(ty, 1).map(|mut it| (it.parameters.remove(0), it.result));
    [types.as_map(ty).map(|(from, to, _)| (from, to)), function]
}

fn arrow(is_map: bool, from: Type, to: Type) -> Type {
    if is_map { Type::map(from, to) } else { Type::function(vec![from], to, false) }
}

fn composed(c: &mut Checker, at: Span, left: &Expr, right: &Expr) -> Type {
    let (outer, inner) = (expression(c, left), expression(c, right));
    let pairs = arrows(&c.spec.types, &outer).into_iter().zip(arrows(&c.spec.types, &inner));
    let (mut results, mut misfit) = (Vec::new(), None);
    for (is_map, pair) in [true, false].into_iter().zip(pairs) {
        match pair {
            (Some((takes, to)), Some((from, gives))) if c.spec.types.overlaps(&gives, &takes) => {
                results.push(arrow(is_map, from, to))
            }
            (Some((takes, _)), Some((_, gives))) => misfit = Some((takes, gives)),
            _ => {}
        }
    }
    match misfit {
        _ if !results.is_empty() => Type::union(results),
        Some((takes, gives)) => {
            c.error(at, format!("the right side gives {}, but the left takes {}", c.show(&gives), c.show(&takes)))
        }
        None => {
            let found = format!("{} and {}", c.show(&outer), c.show(&inner));
            c.error(at, format!("`comp` needs two maps, or two functions of one parameter, but has {found}"))
        }
    }
}

fn iterated(c: &mut Checker, left: &Expr, right: &Expr) -> Type {
    let (base, exponent) = (expression(c, left), number(c, right));

    seen_as(c, left.span, &base, "a number, a map or a function of one parameter", |types, ty| {
        let power = types.as_number(ty).map(|base| Type::Basic(arithmetic(Binary::Iterate, base, exponent)));
        // No iterations give the identity.
        let repeated = |is_map, (from, to): (Type, Type)| arrow(is_map, from.clone(), Type::union([from, to]));
        let [map, function] = arrows(types, ty);
        either(types, ty, [power, map.map(|it| repeated(true, it)), function.map(|it| repeated(false, it))])
    })
}
