//! Core terms and values back to IMP.

use std::sync::Arc;

use verif_ir::{IBig, Kind, LoopId, Notation, Op, Term, Type, Value};
use verif_source::{Insertion, SourceFile, Span};

pub struct Printer {
    pub file: Arc<SourceFile>,
    /// Each loop's header, with its written invariants.
    pub headers: Vec<Span>,
}

impl Notation for Printer {
    fn term(&self, term: &Term) -> Option<String> {
        operand(term, Level::Or)
    }

    fn value(&self, value: &Value) -> String {
        value.to_string()
    }

    fn parse_value(&self, text: &str, _: &Type) -> Result<Value, String> {
        text.trim().parse::<IBig>().map(Value::from).map_err(|_| "expected an integer".into())
    }

    /// On lines of their own if the body starts on one, and otherwise after the header.
    fn add_invariants(&self, id: LoopId, invariants: &[Term]) -> Option<Insertion> {
        let header = self.headers[id.0];
        let after = &self.file.text[header.end as usize..];
        let (rest_of_line, below) = after.split_at(after.find(['\r', '\n']).unwrap_or(after.len()));
        let (offset, separator) = if rest_of_line.trim().is_empty() || rest_of_line.trim().starts_with("//") {
            let body = below.split(['\r', '\n']).find(|line| !line.trim().is_empty()).unwrap_or_default();
            (header.end as usize + rest_of_line.len(), format!("\n{}", &body[..body.len() - body.trim_start().len()]))
        } else {
            (header.end as usize, " ".into())
        };
        let clauses =
            invariants.iter().map(|invariant| Some(format!("{separator}invariant ({})", self.term(invariant)?)));
        Some(Insertion { file: header.file, offset, text: clauses.collect::<Option<_>>()? })
    }
}

/// How tightly a piece of text binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Unary,
}

/// The term, in brackets if it binds less tightly than `least`.
fn operand(term: &Term, least: Level) -> Option<String> {
    let (text, level) = print(term)?;
    Some(if level < least { format!("({text})") } else { text })
}

fn joined(operands: &[Term], separator: &str, least: Level) -> Option<String> {
    Some(operands.iter().map(|term| operand(term, least)).collect::<Option<Vec<_>>>()?.join(separator))
}

fn print(term: &Term) -> Option<(String, Level)> {
    let (op, operands) = match term.kind() {
        Kind::Const(value) if matches!(term.ty(), Type::Bool | Type::Int) => {
            return Some((value.to_string(), Level::Unary));
        }
        Kind::Var { name, .. } if *term.ty() == Type::Int => return Some((name.to_string(), Level::Unary)),
        Kind::App(op, operands) => (op, &operands[..]),
        _ => return None,
    };
    let compare = |symbol: &str, sides: &[Term]| Some((joined(sides, symbol, Level::Sum)?, Level::Comparison));
    let multiply = |symbol: &str| {
        let (first, rest) = operands.split_first()?;
        Some((
            format!("{}{symbol}{}", operand(first, Level::Product)?, joined(rest, symbol, Level::Unary)?),
            Level::Product,
        ))
    };
    match (op, operands) {
        (Op::And | Op::Or | Op::Add | Op::Mul, [only]) => print(only),
        // Brackets around a conjunction in a disjunction are not needed, but people write them.
        (Op::Or, [_, ..]) => Some((joined(operands, " or ", Level::Not)?, Level::Or)),
        (Op::And, [_, ..]) => Some((joined(operands, " and ", Level::And)?, Level::And)),
        (Op::Implies, [premise, conclusion]) => print(&Term::app(Op::Or, [premise.not(), conclusion.clone()])),
        (Op::Not, [inner]) => match inner.as_app() {
            Some((Op::Eq, sides)) if *sides[0].ty() == Type::Int => compare(" != ", sides),
            _ => Some((format!("not {}", operand(inner, Level::Unary)?), Level::Not)),
        },
        (Op::Eq, [a, _]) if *a.ty() == Type::Int => compare(" == ", operands),
        (Op::Lt, _) => compare(" < ", operands),
        (Op::Le, _) => compare(" <= ", operands),
        (Op::Gt, _) => compare(" > ", operands),
        (Op::Ge, _) => compare(" >= ", operands),
        (Op::Add, [first, rest @ ..]) => {
            let summands = rest.iter().map(|summand| match summand.as_app() {
                Some((Op::Neg, [negated])) => Some(format!(" - {}", operand(negated, Level::Product)?)),
                _ => Some(format!(" + {}", operand(summand, Level::Product)?)),
            });
            Some((operand(first, Level::Sum)? + &summands.collect::<Option<String>>()?, Level::Sum))
        }
        (Op::Neg, [inner]) => Some((format!("-{}", operand(inner, Level::Unary)?), Level::Unary)),
        (Op::Mul, _) => multiply(" * "),
        (Op::Div, _) => multiply(" / "),
        (Op::Mod, _) => multiply(" % "),
        _ => None,
    }
}
