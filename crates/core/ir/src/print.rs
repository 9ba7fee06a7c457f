//! The core as text, for `export --to ir` and for debugging. Shared subterms are written out each time.

use std::fmt::{Debug, Display, Formatter, Result};

use crate::{Kind, Op, Procedure, Program, Quantifier, Statement, StatementKind, Term, Type, Value, Var};

fn join<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn declarations(vars: &[Var]) -> String {
    join(vars.iter().map(|var| format!("{}: {}", var.name(), var.ty())), ", ")
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Type::Bool => f.write_str("bool"),
            Type::Int => f.write_str("int"),
            Type::Real => f.write_str("real"),
            Type::Array(parts) => write!(f, "[{}]{}", parts.0, parts.1),
            Type::Data(id) => write!(f, "data{}", id.0),
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Value::Bool(b) => write!(f, "{b}"),
            Value::Int(n) => write!(f, "{n}"),
            Value::Big(n) => write!(f, "{n}"),
            Value::Real(r) => write!(f, "{r}"),
            Value::Array(array) => {
                let entries = array.entries.iter().map(|(index, element)| format!("{index}: {element}"));
                write!(f, "[{}]", join(entries.chain([format!("else {}", array.default)]), ", "))
            }
            Value::Data(data) => write!(f, "{}({})", data.constructor.name, join(&data.fields, ", ")),
        }
    }
}

fn infix(op: &Op) -> Option<&'static str> {
    Some(match op {
        Op::And => " && ",
        Op::Or => " || ",
        Op::Implies => " ==> ",
        Op::Eq => " == ",
        Op::Lt => " < ",
        Op::Le => " <= ",
        Op::Gt => " > ",
        Op::Ge => " >= ",
        Op::Add => " + ",
        Op::Mul => " * ",
        Op::Div => " div ",
        Op::Mod => " mod ",
        Op::RealDiv => " / ",
        _ => return None,
    })
}

fn operand(term: &Term) -> String {
    match term.as_app() {
        Some((op, _)) if infix(op).is_some() => format!("({term})"),
        _ => term.to_string(),
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self.kind() {
            Kind::Const(value) => write!(f, "{value}"),
            Kind::Var { name, .. } => f.write_str(name),
            Kind::Quantified(quantifier, vars, body) => {
                let word = if *quantifier == Quantifier::Forall { "forall" } else { "exists" };
                write!(f, "({word} {} :: {body})", declarations(vars))
            }
            Kind::App(op, operands) => match (op, &operands[..]) {
                (_, [_, _, ..]) if let Some(symbol) = infix(op) => {
                    f.write_str(&join(operands.iter().map(operand), symbol))
                }
                (Op::Not, [a]) => write!(f, "!{}", operand(a)),
                (Op::Neg, [a]) => write!(f, "-{}", operand(a)),
                (Op::Construct(c), _) => write!(f, "{}({})", c.name, join(operands, ", ")),
                (Op::Is(c), [a]) => write!(f, "({a} is {})", c.name),
                (Op::Field(c, i), [a]) => write!(f, "{}.{}", operand(a), c.fields[*i].name),
                _ => write!(f, "{}({})", format!("{op:?}").to_lowercase(), join(operands, ", ")),
            },
        }
    }
}

impl Debug for Term {
    fn fmt(&self, f: &mut Formatter) -> Result {
        Display::fmt(self, f)
    }
}

fn block(f: &mut Formatter, statements: &[Statement], depth: usize) -> Result {
    let indent = "  ".repeat(depth);
    f.write_str("{\n")?;
    for statement in statements {
        write!(f, "{indent}  ")?;
        match &statement.kind {
            StatementKind::Assign(var, value) => write!(f, "{} := {value}", var.name())?,
            StatementKind::Havoc(var) => write!(f, "havoc {}", var.name())?,
            StatementKind::Assume(formula) => write!(f, "assume {formula}")?,
            StatementKind::Check(id, formula) => write!(f, "check #{} {formula}", id.0 + 1)?,
            StatementKind::Break(id) => write!(f, "break L{}", id.0)?,
            StatementKind::If(condition, then, otherwise) => {
                write!(f, "if {condition} ")?;
                block(f, then, depth + 1)?;
                if !otherwise.is_empty() {
                    f.write_str(" else ")?;
                    block(f, otherwise, depth + 1)?;
                }
            }
            StatementKind::Loop(inner) => {
                write!(f, "loop L{} ", inner.id.0)?;
                inner.invariants.iter().try_for_each(|invariant| write!(f, "invariant {invariant} "))?;
                block(f, &inner.body, depth + 1)?;
            }
        }
        f.write_str("\n")?;
    }
    write!(f, "{indent}}}")
}

impl Display for Procedure {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "procedure {}({})", self.name, declarations(&self.inputs))?;
        if !self.locals.is_empty() {
            writeln!(f, "var {}", declarations(&self.locals))?;
        }
        block(f, &self.body, 0)?;
        f.write_str("\n")
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&join(&self.procedures, "\n"))
    }
}
