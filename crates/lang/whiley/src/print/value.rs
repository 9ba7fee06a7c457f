//! Values as literals, and back.

use verif_ir::{FunctionBody, RecordValue, Type as Sort, Value};
use verif_source::Sources;

use super::Printer;
use crate::lower::{self, Job};
use crate::syntax::{Expr, ExprKind, UnaryOp};
use crate::typed::Program;
use crate::{Release, parser};

/// A reference is shown by its address: what it refers to is not in the value.
pub fn show(printer: &Printer, program: &Program, value: &Value) -> String {
    let parts = || value.content().parts().iter().map(|part| show(printer, program, part)).collect();
    match value.content() {
        Value::Ref(address) => format!("&{address}"),
        Value::Function(function) => match &function.body {
            FunctionBody::Constant(result) => format!("&(… -> {})", show(printer, program, result)),
            FunctionBody::Closure(id, _) => match printer.origins.procedures.get_index(id.0) {
                Some(Job::Closure(expr, _)) => printer.sources.text(program[*expr].span).to_string(),
                _ => "&…".into(),
            },
        },
        other => literal(other, parts()),
    }
}

/// A value that is neither a reference nor a function, given the text of its parts.
pub fn literal(value: &Value, parts: Vec<String>) -> String {
    match value.content() {
        Value::Null => "null".into(),
        Value::Bool(truth) => truth.to_string(),
        Value::Byte(byte) => format!("0b{byte:08b}"),
        Value::Int(number) => number.to_string(),
        Value::Big(number) => number.to_string(),
        Value::Record(record) => record_literal(&record.names, parts),
        _ => format!("[{}]", parts.join(", ")),
    }
}

/// A tuple is a record whose names are numerals.
pub fn record_literal(names: &[verif_ir::Name], parts: Vec<String>) -> String {
    let positions: Option<Vec<usize>> = names.iter().map(|name| name.parse().ok()).collect();
    let Some(positions) = positions.filter(|positions| !positions.is_empty()) else {
        let fields: Vec<String> = names.iter().zip(parts).map(|(name, part)| format!("{name}: {part}")).collect();
        return format!("{{{}}}", fields.join(", "));
    };
    let mut members: Vec<(usize, String)> = positions.into_iter().zip(parts).collect();
    members.sort();
    format!("({})", members.into_iter().map(|member| member.1).collect::<Vec<_>>().join(", "))
}

pub fn parse(text: &str, sort: &Sort) -> Result<Value, String> {
    let script = parser::parse_script(&Sources::default().add_text("value", text), Release::Current).ok();
    let value = script.filter(|script| script.statements.is_empty()).and_then(|script| constant(&script.result));
    value.and_then(|value| value.coerced(sort)).ok_or_else(|| {
        match sort {
            Sort::Bool => "`true` or `false`",
            Sort::Int => "an integer",
            Sort::Byte => "a byte, such as `0b0101`",
            Sort::Seq(_) => "an array of the variable's type, such as `[1, 2]`",
            _ => "a literal of the variable's type",
        }
        .into()
    })
}

fn constant(expr: &Expr) -> Option<Value> {
    let record = |mut fields: Vec<(verif_ir::Name, &Expr)>| {
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        let values = fields.iter().map(|field| constant(field.1)).collect::<Option<_>>()?;
        Some(Value::Record(RecordValue { names: fields.into_iter().map(|field| field.0).collect(), values }.into()))
    };
    match &expr.kind {
        ExprKind::Literal(literal) => Some(lower::value(literal.clone())),
        ExprKind::Parenthesised(inner) => constant(inner),
        ExprKind::Unary(UnaryOp::Negate, operand) => Some((-constant(operand)?.as_int()?).into()),
        ExprKind::Array(elements) => {
            let elements: Option<Vec<Value>> =
                elements.iter().map(|element| Some(constant(element)?.boxed())).collect();
            Some(Value::seq(Sort::Any, elements?))
        }
        ExprKind::Record(fields) => {
            record(fields.iter().map(|(name, value)| (name.text.as_str().into(), value)).collect())
        }
        ExprKind::Tuple(members) => {
            record(members.iter().enumerate().map(|(i, member)| (i.to_string().into(), member)).collect())
        }
        _ => None,
    }
}
