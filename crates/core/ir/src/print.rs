//! The core as text, for `export --to ir` and for debugging. Shared subterms are written out each time.

use std::fmt::{Debug, Display, Formatter, Result};

use crate::{
    Binder, Callee, Duty, Existence, FunctionBody, Kind, Nature, Op, Procedure, Program, Quantifier, Recursion,
    Statement, StatementKind, Term, Type, Value, Var,
};

fn join<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn declarations(vars: &[Var]) -> String {
    join(vars.iter().map(|var| format!("{}: {}", var.name(), var.ty())), ", ")
}

fn fields<T: Display>(names: &[crate::Name], values: &[T]) -> String {
    format!("{{{}}}", join(names.iter().zip(values).map(|(name, value)| format!("{name}: {value}")), ", "))
}

/// Each key is followed by its value.
fn maplets<T: Display>(parts: &[T]) -> String {
    let pairs = parts.chunks(2).map(|pair| format!("{} -> {}", pair[0], pair[1]));
    if parts.is_empty() { "{->}".into() } else { format!("{{{}}}", join(pairs, ", ")) }
}

impl Display for Quantifier {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(if *self == Quantifier::Forall { "forall" } else { "exists" })
    }
}

impl Display for Duty {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Duty::Prove(id) => write!(f, "#{}", id.0 + 1),
            Duty::Assume => f.write_str("#assumed"),
            Duty::Caller => f.write_str("#caller"),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Type::Bool => f.write_str("bool"),
            Type::Int => f.write_str("int"),
            Type::Real => f.write_str("real"),
            Type::Array(parts) => write!(f, "[{}]{}", parts.0, parts.1),
            Type::Data(id) => write!(f, "data{}", id.0),
            Type::Byte => f.write_str("byte"),
            Type::Seq(element) => write!(f, "seq<{element}>"),
            Type::Set(element) => write!(f, "set<{element}>"),
            Type::Map(parts) => write!(f, "map<{}, {}>", parts.0, parts.1),
            Type::Char => f.write_str("char"),
            Type::Quote => f.write_str("quote"),
            Type::Record(fields) => {
                write!(f, "{{{}}}", join(fields.iter().map(|(name, ty)| format!("{name}: {ty}")), ", "))
            }
            Type::Any => f.write_str("any"),
            Type::Ref => f.write_str("ref"),
            Type::Heap => f.write_str("heap"),
            Type::Function => f.write_str("function"),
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
            Value::Byte(byte) => write!(f, "{byte:#010b}"),
            Value::Seq(seq) => write!(f, "[{}]", join(&seq.items, ", ")),
            Value::Char(c) => write!(f, "{c:?}"),
            Value::Quote(name) => write!(f, "<{name}>"),
            Value::Set(set) => write!(f, "{{{}}}", join(&set.items, ", ")),
            Value::Map(_) => f.write_str(&maplets(self.parts())),
            Value::Record(record) => f.write_str(&fields(&record.names, &record.values)),
            Value::Null => f.write_str("null"),
            Value::Boxed(content) => write!(f, "{content}"),
            Value::Ref(cell) => write!(f, "@{cell}"),
            Value::Heap(cells) => write!(f, "heap({})", join(cells.iter(), ", ")),
            Value::Function(function) => match &function.body {
                FunctionBody::Closure(id, captured) => write!(f, "&{}({})", id.0, join(captured, ", ")),
                FunctionBody::Constant(result) => write!(f, "&(_ -> {result})"),
            },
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
        Op::Member => " in ",
        Op::Concat => " ++ ",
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
            Kind::Quantified(quantifier, vars, body) => write!(f, "({quantifier} {} :: {body})", declarations(vars)),
            Kind::Ranged(quantifier, var, parts) => {
                write!(f, "({quantifier} {} in {}..{} :: {})", var.name(), parts[0], parts[1], parts[2])
            }
            Kind::Bound(Binder::Let, var, parts) => write!(f, "(let {} = {}; {})", var.name(), parts[0], parts[1]),
            Kind::Bound(binder, var, parts) => {
                write!(f, "({} {} in {} :: {})", format!("{binder:?}").to_lowercase(), var.name(), parts[0], parts[1])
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
                (Op::Seq(_), _) => write!(f, "[{}]", join(operands, ", ")),
                (Op::SetOf(_), _) => write!(f, "{{{}}}", join(operands, ", ")),
                (Op::MapOf(..), _) => f.write_str(&maplets(operands)),
                (Op::Pick(choice), _) => {
                    let word = if choice.is_stable { "pick" } else { "choose" };
                    write!(f, "{word}{}({})", choice.site, join(operands, ", "))
                }
                (Op::Foreign(foreign), _) => write!(f, "foreign {}({})", foreign.name, join(operands, ", ")),
                (Op::Len | Op::Card, [a]) => write!(f, "|{a}|"),
                (Op::At | Op::Lookup, [a, index]) => write!(f, "{}[{index}]", operand(a)),
                (Op::Update | Op::Put, [a, index, element]) => write!(f, "{}[{index} := {element}]", operand(a)),
                (Op::Record(names), _) => f.write_str(&fields(names, operands)),
                (Op::Get(name), [a]) => write!(f, "{}.{name}", operand(a)),
                (Op::Set(name), [a, value]) => write!(f, "{}{{{name} := {value}}}", operand(a)),
                (Op::Coerce(ty), [a]) => write!(f, "({a} as {ty})"),
                (Op::Has(tag), [a]) => write!(f, "({a} is {tag:?})"),
                (Op::Closure(id, _), _) => write!(f, "&{}({})", id.0, join(operands, ", ")),
                (Op::Call(call), _) if call.precondition == Duty::Assume => {
                    write!(f, "{}({})", call.name, join(operands, ", "))
                }
                (Op::Call(call), _) => write!(f, "{}{}({})", call.name, call.precondition, join(operands, ", ")),
                (Op::Symbol(symbol), _) => write!(f, "{}{}({})", symbol.name, symbol.index, join(operands, ", ")),
                (Op::Check(duty), [condition, value]) => write!(f, "(check {duty} {condition}; {value})"),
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
            StatementKind::Return => f.write_str("return")?,
            StatementKind::Labelled(id, body) => {
                write!(f, "L{}: ", id.0)?;
                block(f, body, depth + 1)?;
            }
            StatementKind::Await(formula) => write!(f, "await {formula}")?,
            kind @ (StatementKind::Call(call) | StatementKind::Spawn(call)) => {
                f.write_str(if let StatementKind::Spawn(_) = kind { "spawn " } else { "" })?;
                call.result.iter().try_for_each(|result| write!(f, "{} := ", result.name()))?;
                match &call.callee {
                    Callee::Procedure(id, duty) => write!(f, "call {}{duty}", id.0)?,
                    Callee::Value(function) => write!(f, "call {}", operand(function))?,
                }
                write!(f, "({})", join(&call.args, ", "))?;
            }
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
        let word = match self.interface.nature {
            Nature::Effectful => "procedure",
            Nature::Opaque => "function",
            Nature::Transparent => "transparent function",
        };
        write!(f, "{word} {}({})", self.name, declarations(&self.inputs))?;
        self.interface.result.iter().try_for_each(|result| write!(f, " -> {}", result.name()))?;
        f.write_str("\n")?;
        let contract = &self.interface.contract;
        contract.input_types.iter().try_for_each(|formula| writeln!(f, "given {formula}"))?;
        contract.requires.iter().try_for_each(|formula| writeln!(f, "requires {formula}"))?;
        contract.result_types.iter().try_for_each(|formula| writeln!(f, "gives {formula}"))?;
        contract.ensures.iter().try_for_each(|clause| writeln!(f, "ensures {} {}", clause.duty, clause.formula))?;
        if !self.locals.is_empty() {
            writeln!(f, "var {}", declarations(&self.locals))?;
        }
        block(f, &self.body, 0)?;
        f.write_str("\n")
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> Result {
        for global in &self.globals {
            writeln!(f, "global {}", declarations(std::slice::from_ref(&global.var)))?;
        }
        for (whole, parts) in &self.conjunctions {
            writeln!(f, "#{} is all of [{}]", whole.0 + 1, join(parts.iter().map(|id| Duty::Prove(*id)), ", "))?;
        }
        for Existence { obligation, predicate, given } in &self.existences {
            writeln!(f, "#{} is that {} can be met, given {given} inputs", obligation.0 + 1, predicate.0)?;
        }
        for termination in &self.terminations {
            write!(f, "#{} is the end of ", termination.obligation.0 + 1)?;
            match termination.site {
                Recursion::Call { caller, callee } => writeln!(f, "the calls from {} to {}", caller.0, callee.0)?,
                Recursion::Loop(procedure, id) => writeln!(f, "L{} in {}", id.0, procedure.0)?,
            }
        }
        match &self.procedures[..] {
            [only] => write!(f, "{only}"),
            _ => f.write_str(&join(self.ids().map(|id| format!("{}: {}", id.0, self[id])), "\n")),
        }
    }
}
