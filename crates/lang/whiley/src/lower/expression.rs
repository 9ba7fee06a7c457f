//! Expressions to terms. What has an effect becomes a statement before the term, in the order of evaluation.

use verif_ir::{Op, Quantifier as Core, StatementKind, Term, Type as Sort, Value};

use super::frame::Frame;
use super::terms::{self, at_most, checked, coerce, length, not};
use super::{call, operator};
use crate::syntax::{Literal, Quantifier, UnaryOp};
use crate::typed::{ExprId, ExprKind, Range};
use crate::types::relation::{Rule, is_subtype};
use crate::types::{Kind, Type};

/// The value as one of type `ty`, with an obligation unless it certainly is one.
pub fn as_type(f: &mut Frame, expr: ExprId, ty: Type) -> Term {
    let (known, sort) = (f.type_of(expr), f.sort(ty));
    let fits = is_subtype(&mut f.out.program.types, known, ty, Rule::Unconstrained);
    let term = if fits { in_sort(f, expr, &sort) } else { lower(f, expr) };
    coerce(if f.checks_types { constrained(f, term, known, ty, expr) } else { term }, &sort)
}

/// `term`, which is the value of `expr`, once it has been found to be a `wanted`.
fn constrained(f: &mut Frame, term: Term, known: Type, wanted: Type, expr: ExprId) -> Term {
    let condition = f.test(&term, known, wanted);
    if condition.as_bool() == Some(true) {
        return term;
    }
    checked(type_duty(f, expr, wanted, f.span(expr)), condition, term)
}

pub fn type_duty(f: &mut Frame, expr: ExprId, ty: Type, span: verif_source::Span) -> verif_ir::Duty {
    f.duty("type constraint", span, |f| format!("{} is {}", f.operand(expr), f.out.program.types.show(ty)))
}

/// A literal is built in the sort that is wanted, which spares the solver a conversion of the whole.
pub fn in_sort(f: &mut Frame, expr: ExprId, sort: &Sort) -> Term {
    coerce(towards(f, expr, Some(sort)), sort)
}

pub fn formula(f: &mut Frame, expr: ExprId) -> Term {
    in_sort(f, expr, &Sort::Bool)
}

pub fn conjunction(f: &mut Frame, clauses: &[ExprId]) -> Term {
    terms::all(clauses.iter().map(|&clause| formula(f, clause)))
}

pub fn integer(f: &mut Frame, expr: ExprId) -> Term {
    in_sort(f, expr, &Sort::Int)
}

/// In whichever sort the value comes: a variable that flow typing has narrowed is still boxed.
pub fn lower(f: &mut Frame, expr: ExprId) -> Term {
    towards(f, expr, None)
}

/// Lowers operands from the left, and saves those that the effect of a later one could change or overtake.
pub fn operands(f: &mut Frame, exprs: &[ExprId], mut lower: impl FnMut(&mut Frame, usize) -> Term) -> Vec<Term> {
    let last_effect = exprs.iter().rposition(|expr| f.out.effects[expr.0]).unwrap_or(0);
    let operand = |position: usize| {
        let term = lower(f, position);
        if position < last_effect { f.save("operand", term, f.span(exprs[position])) } else { term }
    };
    (0..exprs.len()).map(operand).collect()
}

pub fn in_sorts<const N: usize>(f: &mut Frame, pairs: [(ExprId, Option<&Sort>); N]) -> [Term; N] {
    let terms = operands(f, &pairs.map(|pair| pair.0), |f, position| match pairs[position] {
        (expr, Some(sort)) => in_sort(f, expr, sort),
        (expr, None) => lower(f, expr),
    });
    std::array::from_fn(|position| terms[position].clone())
}

fn towards(f: &mut Frame, expr: ExprId, wanted: Option<&Sort>) -> Term {
    let (ty, span) = (f.type_of(expr), f.span(expr));
    let element_sort = |f: &mut Frame| match wanted {
        Some(Sort::Seq(element)) => Sort::clone(element),
        Some(_) => Sort::Any,
        None => f.sort(ty).element().cloned().unwrap_or(Sort::Any),
    };
    match f.out.program[expr].kind.clone() {
        ExprKind::Literal(literal) => Term::constant(value(literal)),
        ExprKind::Local(local) => f.values[&local].clone(),
        ExprKind::Static(id) if f.out.program[id].modifiers.is_final => call::constant(f, id),
        ExprKind::Static(id) => f.global(id).term(),
        ExprKind::Unary(UnaryOp::Not, operand) => not(formula(f, operand)),
        ExprKind::Unary(UnaryOp::Negate, operand) => operator::negated(integer(f, operand)),
        ExprKind::Unary(UnaryOp::Length, array) => length(&terms::sequence(lower(f, array))),
        ExprKind::Unary(UnaryOp::Complement, operand) => {
            Term::app(Op::BitXor, [in_sort(f, operand, &Sort::Byte), Term::constant(Value::Byte(u8::MAX))])
        }
        ExprKind::Binary(op, left, right) => operator::binary(f, op, left, right),
        ExprKind::Is(operand, tested) => {
            let term = lower(f, operand);
            let test = f.test(&term, f.type_of(operand), tested);
            terms::after(&term, test)
        }
        ExprKind::Cast(operand) => as_type(f, operand, ty),
        ExprKind::Quantified(Quantifier::All, ranges, body) => quantified(f, Core::Forall, &ranges, body),
        ExprKind::Quantified(Quantifier::Some, ranges, body) => quantified(f, Core::Exists, &ranges, body),
        ExprKind::Quantified(Quantifier::No, ranges, body) => not(quantified(f, Core::Exists, &ranges, body)),
        ExprKind::Array(elements) => {
            let sort = element_sort(f);
            let elements = operands(f, &elements, |f, position| in_sort(f, elements[position], &sort));
            Term::app(Op::Seq(sort), elements)
        }
        ExprKind::Repeat(element, count) => {
            let sort = element_sort(f);
            let [element, size] = in_sorts(f, [(element, Some(&sort)), (count, Some(&Sort::Int))]);
            let duty = f.duty("length", f.span(count), |f| format!("{} >= 0", f.quote(count)));
            Term::app(Op::Repeat, [element, checked(duty, at_most(&Term::int(0), &size), size)])
        }
        ExprKind::Index(array, index) => {
            let [whole, position] = in_sorts(f, [(array, None), (index, Some(&Sort::Int))]);
            let whole = terms::sequence(whole);
            Term::app(Op::At, [whole.clone(), in_bounds(f, &whole, position, array, index)])
        }
        ExprKind::WithElement(array, index, element) => {
            let sort = element_sort(f);
            let [whole, position, element] = in_sorts(
                f,
                [(array, Some(&Sort::seq(sort.clone()))), (index, Some(&Sort::Int)), (element, Some(&sort))],
            );
            Term::app(Op::Update, [whole.clone(), in_bounds(f, &whole, position, array, index), element])
        }
        ExprKind::Record(fields) => {
            record(f, fields.iter().map(|(name, value)| (name.as_str().into(), *value)).collect(), ty, wanted)
        }
        ExprKind::Tuple(members) => {
            record(f, members.iter().enumerate().map(|(i, value)| (terms::member(i), *value)).collect(), ty, wanted)
        }
        ExprKind::Field(whole, name) => terms::field(lower(f, whole), &name),
        ExprKind::WithField(whole, name, value) => {
            let sort = f.sort(ty);
            let [whole, value] = in_sorts(f, [(whole, Some(&sort)), (value, sort.field(&name))]);
            terms::with_field(whole, &name, value)
        }
        ExprKind::New(content) => {
            let target = if let Kind::Reference(target) = f.out.program.types.kind(ty) { target } else { Type::ANY };
            let content = coerce(as_type(f, content, target), &Sort::Any);
            let (reference, heap) = (f.temporary("cell", Sort::Ref), f.out.heap().var.clone());
            f.assign(&reference, Term::app(Op::NextRef, [heap.term()]), span);
            f.emit(StatementKind::Assign(heap.clone(), Term::app(Op::Allocate, [heap.term(), content])), span);
            reference.term()
        }
        ExprKind::Dereference(reference) => {
            let reference = in_sort(f, reference, &Sort::Ref);
            let cell = Term::app(Op::Read, [f.needed_heap(), reference]);
            f.trusted(cell, ty)
        }
        ExprKind::Old(inner) => {
            let outer = std::mem::replace(&mut f.looks_back, true);
            let term = towards(f, inner, wanted);
            f.looks_back = outer;
            term
        }
        ExprKind::Call(instance, arguments) => call::direct(f, expr, &instance, &arguments),
        ExprKind::Apply(callee, arguments) => call::indirect(f, expr, callee, &arguments),
        ExprKind::Address(_) | ExprKind::Lambda(..) => call::closure(f, expr),
    }
}

pub fn value(literal: Literal) -> Value {
    match literal {
        Literal::Null => Value::Null,
        Literal::Bool(value) => value.into(),
        Literal::Byte(value) => Value::Byte(value),
        Literal::Int(value) => value.into(),
        // As in the language's interpreter, the bytes are signed.
        Literal::String(bytes) => {
            Value::seq(Sort::Int, bytes.into_iter().map(|byte| Value::Int(byte.cast_signed().into())))
        }
    }
}

fn record(f: &mut Frame, fields: Vec<(verif_ir::Name, ExprId)>, ty: Type, wanted: Option<&Sort>) -> Term {
    let own = f.sort(ty);
    let (names, exprs): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
    let values = operands(f, &exprs, |f, position| {
        let name = &names[position];
        in_sort(f, exprs[position], wanted.and_then(|sort| sort.field(name)).or(own.field(name)).unwrap_or(&Sort::Any))
    });
    terms::record(names.into_iter().zip(values).collect())
}

/// `position`, once it has been found to be an index of `whole`.
pub fn in_bounds(f: &mut Frame, whole: &Term, position: Term, array: ExprId, index: ExprId) -> Term {
    let duty = f.duty("index", f.span(index), |f| format!("0 <= {0} && {0} < |{1}|", f.quote(index), f.quote(array)));
    let condition =
        terms::all([at_most(&Term::int(0), &position), Term::app(Op::Lt, [position.clone(), length(whole)])]);
    checked(duty, condition, position)
}

/// The bounds, of which the first is checked not to be past the second.
pub fn bounds(f: &mut Frame, range: &Range) -> [Term; 2] {
    let [start, end] = in_sorts(f, [(range.start, Some(&Sort::Int)), (range.end, Some(&Sort::Int))]);
    let span = f.span(range.start).to(f.span(range.end));
    let duty = f.duty("range", span, |f| format!("{} <= {}", f.quote(range.start), f.quote(range.end)));
    [checked(duty, at_most(&start, &end), start), end]
}

fn quantified(f: &mut Frame, quantifier: Core, ranges: &[Range], body: ExprId) -> Term {
    let [range, rest @ ..] = ranges else { return formula(f, body) };
    let [start, end] = bounds(f, range);
    let variable = f.variable(range.variable);
    Term::ranged(quantifier, variable, start, end, quantified(f, quantifier, rest, body))
}
