//! Binary operators.

use verif_ir::{Op, StatementKind, Term, Type as Sort};

use super::expression::{formula, in_sorts};
use super::frame::Frame;
use super::terms::{at_most, checked, not, truth};
use crate::syntax::BinaryOp;
use crate::typed::ExprId;
use crate::types::Type;
use crate::types::relation::{Rule, is_subtype};

/// The language's interpreter takes the distance of a shift modulo this.
const SHIFT_MODULUS: u8 = 32;

pub fn negated(term: Term) -> Term {
    term.as_int().map_or_else(|| Term::app(Op::Neg, [term]), |constant| Term::int(-constant))
}

pub fn binary(f: &mut Frame, op: BinaryOp, left: ExprId, right: ExprId) -> Term {
    use BinaryOp::*;
    let (core, left_sort, right_sort) = match op {
        And => return short_circuit(f, Op::And, left, right),
        Or => return short_circuit(f, Op::Or, left, right),
        Implies => return short_circuit(f, Op::Implies, left, right),
        Equal | NotEqual | Iff => {
            let sort = common_sort(f, f.type_of(left), f.type_of(right));
            (Op::Eq, sort.clone(), sort)
        }
        BitAnd => (Op::BitAnd, Sort::Byte, Sort::Byte),
        BitOr => (Op::BitOr, Sort::Byte, Sort::Byte),
        BitXor => (Op::BitXor, Sort::Byte, Sort::Byte),
        ShiftLeft => (Op::ShiftLeft, Sort::Byte, Sort::Int),
        ShiftRight => (Op::ShiftRight, Sort::Byte, Sort::Int),
        Less => (Op::Lt, Sort::Int, Sort::Int),
        AtMost => (Op::Le, Sort::Int, Sort::Int),
        Greater => (Op::Gt, Sort::Int, Sort::Int),
        AtLeast => (Op::Ge, Sort::Int, Sort::Int),
        Add | Subtract => (Op::Add, Sort::Int, Sort::Int),
        Multiply => (Op::Mul, Sort::Int, Sort::Int),
        Divide => (Op::Quot, Sort::Int, Sort::Int),
        Remainder => (Op::Rem, Sort::Int, Sort::Int),
        Power => (Op::Pow, Sort::Int, Sort::Int),
    };
    let [a, b] = in_sorts(f, [(left, Some(&left_sort)), (right, Some(&right_sort))]);
    let b = match op {
        Subtract => negated(b),
        Divide | Remainder => {
            let duty = f.duty("divisor", f.span(right), |f| format!("{} != 0", f.quote(right)));
            checked(duty, not(Term::app(Op::Eq, [b.clone(), Term::int(0)])), b)
        }
        Power => {
            let duty = f.duty("exponent", f.span(right), |f| format!("{} >= 0", f.quote(right)));
            checked(duty, at_most(&Term::int(0), &b), b)
        }
        ShiftLeft | ShiftRight if b.as_const().is_some() => Term::simplify(Op::Mod, vec![b, Term::int(SHIFT_MODULUS)]),
        ShiftLeft | ShiftRight => Term::app(Op::Mod, [b, Term::int(SHIFT_MODULUS)]),
        _ => b,
    };
    let result = Term::app(core, [a, b]);
    if op == NotEqual { not(result) } else { result }
}

/// The type of two values that are compared, which decides the sort in which they are.
fn common_type(f: &mut Frame, a: Type, b: Type) -> Type {
    let types = &mut f.out.program.types;
    if is_subtype(types, a, b, Rule::Unconstrained) {
        b
    } else if is_subtype(types, b, a, Rule::Unconstrained) {
        a
    } else {
        types.union([a, b])
    }
}

pub fn common_sort(f: &mut Frame, a: Type, b: Type) -> Sort {
    let common = common_type(f, a, b);
    f.sort(common)
}

fn short_circuit(f: &mut Frame, op: Op, left: ExprId, right: ExprId) -> Term {
    let first = formula(f, left);
    if !f.out.effects[right.0] {
        return Term::app(op, [first, formula(f, right)]);
    }
    let (result, span) = (f.temporary("outcome", Sort::Bool), f.span(left));
    let evaluated = f.nested(|f| {
        let second = formula(f, right);
        f.assign(&result, second, f.span(right));
    });
    let settled = f.nested(|f| f.assign(&result, truth(op != Op::And), span));
    f.emit(StatementKind::If(if op == Op::Or { not(first) } else { first }, evaluated, settled), span);
    result.term()
}
