//! The functions and operations of the standard libraries that have no body. While verif checks, they print nothing
//! and touch no file.

use std::io::Write;
use std::sync::Mutex;

use verif_ir::{Mode, RBig, Term, Type as Sort, Value, Var};

use super::expression::text_value;
use super::frame::Frame;
use super::number::{approximation, real_power};
use super::representation::CLASS;
use super::terms::{self, coerce};
use super::{conversion, membership};
use crate::checked::{DefinitionId, Specification};
use crate::print::Values;
use crate::types::Type;

/// From boxed arguments to a result. `None` cuts the run off.
type Body = fn(&Values, &[Value], Mode) -> Option<Value>;

pub struct Native {
    name: String,
    body: Body,
    /// It gives a flag and a value that it has read, which may be of another type than is wanted.
    reads: bool,
}

/// What a run remembers from one call to the next.
struct Memory {
    error: String,
    /// `None` turns the random numbers off.
    random: Option<u64>,
}

static MEMORY: Mutex<Memory> = Mutex::new(Memory { error: String::new(), random: Some(0) });

/// Whether an operation gives the same result at every call, as far as a proof can tell.
pub fn is_function(spec: &Specification, id: DefinitionId) -> bool {
    native(spec, id).is_some() && !matches!(spec.definition(id).name.as_str(), "rand" | "srand2" | "ferror")
}

pub fn native(spec: &Specification, id: DefinitionId) -> Option<Native> {
    let (definition, module) = (spec.definition(id), spec.module(spec.definition(id).module));
    let (name, count) = (definition.name.as_str(), super::signature::patterns(spec, id).len());
    let body: Body = match (module.name.as_str(), name, count) {
        _ if !module.is_library => return None,
        ("MATH", "pi_f", 0) => |_, _, mode| approximation(std::f64::consts::PI, mode),
        ("MATH", "sqrt", 1) => {
            |_, n, mode| real_power(&n[0].content().as_rational()?, &RBig::from_parts(1.into(), 2u8.into()), mode)
        }
        ("MATH", "sin", 1) => |_, n, mode| real(n, f64::sin, mode),
        ("MATH", "cos", 1) => |_, n, mode| real(n, f64::cos, mode),
        ("MATH", "tan", 1) => |_, n, mode| real(n, f64::tan, mode),
        ("MATH", "cot", 1) => |_, n, mode| real(n, |n| n.tan().recip(), mode),
        ("MATH", "asin", 1) => |_, n, mode| real(n, f64::asin, mode),
        ("MATH", "acos", 1) => |_, n, mode| real(n, f64::acos, mode),
        ("MATH", "atan", 1) => |_, n, mode| real(n, f64::atan, mode),
        ("MATH", "acot", 1) => |_, n, mode| real(n, |n| n.recip().atan(), mode),
        ("MATH", "exp", 1) => |_, n, mode| real(n, f64::exp, mode),
        ("MATH", "ln", 1) => |_, n, mode| real(n, f64::ln, mode),
        ("MATH", "log", 1) => |_, n, mode| real(n, f64::log10, mode),
        ("MATH", "fac", 1) => |_, n, _| factorial(&n[0]),
        ("MATH", "srand2", 1) => seed,
        ("MATH", "rand", 1) => random,
        ("IO", "print", 1) => |values, args, mode| output(mode, None, || plain(values, &args[0])),
        ("IO", "println", 1) => |values, args, mode| output(mode, None, || plain(values, &args[0]) + "\n"),
        ("IO", "printf", 2) => |values, args, mode| output(mode, None, || formatted(values, args)),
        ("IO", "writeval", 1) => |values, args, mode| output(mode, None, || values.show(&args[0])),
        ("IO", "fwriteval", 3) => |values, args, mode| output(mode, Some(args), || values.show(&args[1])),
        ("IO", "fecho", 3) => |_, args, mode| output(mode, Some(args), || text(&args[1])),
        ("IO", "freadval", 1) => |values, args, mode| input(mode, &args[0], |all| values.parse(all)),
        ("IO" | "CSV", "ferror", 0) => {
            |_, _, mode| (mode == Mode::Live).then(|| text_value(&std::mem::take(&mut memory().error)))
        }
        ("CSV", "fwriteval", 3) => |values, args, mode| output(mode, Some(args), || row(values, &args[1])),
        ("CSV", "flinecount", 1) => {
            |_, args, mode| input(mode, &args[0], |all| Ok(Value::Int(all.lines().count() as i64)))
        }
        ("CSV", "freadval", 2) => |values, args, mode| input(mode, &args[0], |all| values.parse(&line(all, &args[1])?)),
        ("VDMUtil", "set2seq", 1) => |_, args, _| Some(Value::seq(Sort::Any, args[0].content().parts().to_vec())),
        ("VDMUtil", "val2seq_of_char", 1) => |values, args, _| Some(text_value(&values.show(&args[0]))),
        ("VDMUtil", "seq_of_char2val", 1) => |values, args, _| Some(answer(values.parse(&text(&args[0])).ok())),
        ("VDMUtil", "get_file_pos", 0) => |_, _, _| Some(Value::Null),
        ("VDMUtil", "classname", 1) => |_, args, _| Some(class_name(&args[0]).unwrap_or(Value::Null)),
        _ => return None,
    };
    let reads = matches!(name, "freadval" | "seq_of_char2val");
    Some(Native { name: format!("{}`{name}", module.name), body, reads })
}

pub fn apply(f: &mut Frame, native: Native, parameters: &[Var], result: &Type) -> Term {
    let (values, args) = (f.out.values.clone(), parameters.iter().map(|var| coerce(var, &Sort::Any)).collect());
    let Native { name, body, reads } = native;
    let mut value =
        f.evaluate(terms::foreign(name, Sort::Any, args, move |args, mode| Some(body(&values, args, mode)?.boxed())));
    if reads {
        let fits = membership::test(f, &value, &Type::Any, result);
        value = terms::ite(&fits, value, Term::constant(answer(None).boxed()));
    }
    if *result == Type::Void { terms::unit() } else { conversion::trusted(f, &value, result) }
}

fn memory() -> std::sync::MutexGuard<'static, Memory> {
    MEMORY.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// These functions are rational at a rational only where both numbers are 0 or 1.
fn real(args: &[Value], function: fn(f64) -> f64, mode: Mode) -> Option<Value> {
    let n = args[0].content().as_rational()?;
    let result = function(n.to_f64().value());
    let is_exact = (n.is_zero() || n.is_one()) && (result == 0.0 || result == 1.0);
    approximation(result, if is_exact { Mode::Live } else { mode })
}

fn factorial(n: &Value) -> Option<Value> {
    let n = u16::try_from(n.content().as_int()?).ok()?;
    Some((1..=n).map(verif_ir::IBig::from).product::<verif_ir::IBig>().into())
}

fn seed(_: &Values, args: &[Value], mode: Mode) -> Option<Value> {
    if mode == Mode::Live {
        memory().random = u64::try_from(args[0].content().as_int()?).ok();
    }
    Some(args[0].clone())
}

fn random(_: &Values, args: &[Value], mode: Mode) -> Option<Value> {
    let (mut memory, bound) =
        (Some(memory()).filter(|_| mode == Mode::Live)?, i64::try_from(args[0].content().as_int()?).ok()?);
    let Some(seed) = memory.random.filter(|_| bound > 0) else { return Some(Value::Int(bound)) };
    let mut numbers = fastrand::Rng::with_seed(seed);
    let drawn = numbers.i64(0..bound);
    memory.random = Some(numbers.get_seed());
    Some(Value::Int(drawn))
}

fn text(value: &Value) -> String {
    let letter = |item: &Value| if let Value::Char(c) = item.content() { Some(*c) } else { None };
    value.content().parts().iter().filter_map(letter).collect()
}

/// A string without its quotes, and any other value as it is written.
fn plain(values: &Values, value: &Value) -> String {
    let is_text = matches!(value.content(), Value::Seq(seq) if seq.items.iter().all(|item| matches!(item.content(), Value::Char(_))));
    if is_text { text(value) } else { values.show(value) }
}

/// `%s` takes the next value, and may have a width as in `%5s` and `%-5s`.
fn formatted(values: &Values, args: &[Value]) -> String {
    let (format, mut items, mut result) = (text(&args[0]), args[1].content().parts().iter(), String::new());
    let mut rest = format.as_str();
    while let Some((before, after)) = rest.split_once('%') {
        result += before;
        let (width, tail) =
            after.split_at(after.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(after.len()));
        let (count, mut letters) =
            (usize::from(width.trim_start_matches('-').parse::<u16>().unwrap_or(0)), tail.chars());
        result += &match letters.next() {
            Some('s') => {
                let item = items.next().map(|item| plain(values, item)).unwrap_or_default();
                if width.starts_with('-') { format!("{item:<count$}") } else { format!("{item:>count$}") }
            }
            Some('n') => "\n".into(),
            Some('%') => "%".into(),
            other => format!("%{width}{}", String::from_iter(other)),
        };
        rest = letters.as_str();
    }
    result + rest
}

fn row(values: &Values, items: &Value) -> String {
    Vec::from_iter(items.content().parts().iter().map(|item| values.show(item))).join(",") + "\n"
}

fn line(all: &str, number: &Value) -> Result<String, String> {
    let index = number.content().as_int().and_then(|n| usize::try_from(n).ok()?.checked_sub(1));
    index
        .and_then(|index| all.lines().nth(index))
        .map(|line| format!("[{line}]"))
        .ok_or_else(|| "there is no such line".into())
}

fn class_name(object: &Value) -> Option<Value> {
    let Value::Record(record) = object.content() else { return None };
    if let Value::Quote(name) = record.get(&CLASS.into())?.content() { Some(text_value(name)) } else { None }
}

/// Writes to the console, or to the file that the first of `file` names, in the way that the last says.
fn output(mode: Mode, file: Option<&[Value]>, content: impl FnOnce() -> String) -> Option<Value> {
    let written = match file.map(|args| (text(&args[0]), args[2].content())).filter(|file| !file.0.is_empty()) {
        // Writing a file may fail, so no one result can stand for it.
        Some(_) if mode == Mode::Checking => return None,
        None if mode == Mode::Checking => Ok(()),
        None => std::io::stdout().write_all(content().as_bytes()),
        Some((path, way)) => {
            let appends = *way == Value::Quote("append".into());
            let opened =
                std::fs::OpenOptions::new().create(true).write(true).append(appends).truncate(!appends).open(path);
            opened.and_then(|mut file| file.write_all(content().as_bytes()))
        }
    };
    Some(written.map_err(|error| memory().error = error.to_string()).is_ok().into())
}

fn input(mode: Mode, path: &Value, read: impl FnOnce(&str) -> Result<Value, String>) -> Option<Value> {
    let all = (mode == Mode::Live).then(|| std::fs::read_to_string(text(path)).map_err(|error| error.to_string()))?;
    Some(answer(all.and_then(|all| read(&all)).map_err(|error| memory().error = error).ok()))
}

fn answer(found: Option<Value>) -> Value {
    let parts = [Value::Bool(found.is_some()).boxed(), found.map_or(Value::Null, |value| value.boxed())];
    Value::record([terms::position(0), terms::position(1)].into(), parts)
}
