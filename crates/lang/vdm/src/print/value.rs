//! Values as VDM text, and back.

use std::sync::Arc;

use dashu::base::UnsignedAbs;
use rustc_hash::FxHashMap;
use verif_ir::{IBig, Name, RBig, RecordValue, Type as Sort, Value};
use verif_source::Span;

use crate::checked::{DefinitionKind, Specification};
use crate::lexer::{self, Kind, Tokens};
use crate::lower::{self, APPLY, CLASS, OBJECT, TOKEN};
use crate::syntax::{Dialect, Release};

/// No value that is read is nested more deeply.
const MOST_DEPTH: usize = 200;

struct Record {
    /// The shortest name that means it on the command line.
    name: String,
    qualified: String,
    /// In the order of the text.
    fields: Arc<[Name]>,
    count: usize,
}

/// What it takes to write and read the values of a specification.
pub struct Values {
    /// By the name of the field that sorts first.
    records: FxHashMap<Name, Record>,
    anywhere: Span,
}

/// The text of an object or a function, which no literal can give.
pub type Special<'s> = &'s mut dyn FnMut(&RecordValue) -> Option<String>;

impl Values {
    pub fn new(spec: &Specification) -> Self {
        let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
        let is_type = |kind: &DefinitionKind| kind.type_definition().is_some();
        spec.definitions.iter().filter(|it| is_type(&it.kind)).for_each(|it| *uses.entry(&it.name).or_default() += 1);
        let records = spec.definition_ids().filter(|&id| is_type(&spec.definition(id).kind)).filter_map(|id| {
            let (fields, name, qualified) =
                (lower::layout(spec, id)?, &spec.definition(id).name, lower::qualified(spec, id, ""));
            let name = if uses[name.as_str()] == 1 { name.to_string() } else { qualified.clone() };
            Some((fields.iter().min()?.clone(), Record { name, qualified, fields, count: spec.types.fields(id).len() }))
        });
        Values { records: records.collect(), anywhere: spec.modules[0].span }
    }

    /// The name of the record whose first field this is.
    pub fn record_name(&self, first: &Name) -> Option<&str> {
        self.records.get(first).map(|record| record.name.as_str())
    }

    pub fn show(&self, value: &Value) -> String {
        self.write(value, &mut |record| match (
            record.get(&CLASS.into()).map(Value::content),
            record.get(&OBJECT.into()),
        ) {
            (Some(Value::Quote(class)), Some(cell)) => Some(format!("{class}{{#{}}}", address(cell)? + 1)),
            _ => Some("(a function)".into()),
        })
        .unwrap_or_default()
    }

    pub fn write(&self, value: &Value, special: Special) -> Option<String> {
        let mut list = |items: &mut dyn Iterator<Item = &Value>| {
            items.map(|item| self.write(item, special)).collect::<Option<Vec<_>>>()
        };
        Some(match value.content() {
            Value::Bool(truth) => truth.to_string(),
            Value::Null => "nil".into(),
            Value::Char(c) => format!("'{}'", escaped(*c, '\'')),
            Value::Quote(name) => format!("<{name}>"),
            Value::Seq(seq) => match seq.items.iter().map(letter).collect::<Option<Vec<char>>>() {
                Some(letters) if !letters.is_empty() => {
                    format!("\"{}\"", String::from_iter(letters.into_iter().map(|c| escaped(c, '"'))))
                }
                _ => format!("[{}]", list(&mut seq.items.iter())?.join(", ")),
            },
            Value::Set(set) => format!("{{{}}}", list(&mut set.items.iter())?.join(", ")),
            Value::Map(map) if map.is_empty() => "{|->}".into(),
            map @ Value::Map(_) => {
                let parts = list(&mut map.parts().iter())?;
                format!("{{{}}}", Vec::from_iter(parts.chunks(2).map(|pair| pair.join(" |-> "))).join(", "))
            }
            Value::Record(record) => {
                let Some(first) = record.names.first() else { return Some("()".into()) };
                let (name, fields) = match (self.records.get(first), &**first) {
                    (Some(known), _) => (known.name.as_str(), known.fields[..known.count].to_vec()),
                    (_, TOKEN) => (TOKEN, vec![first.clone()]),
                    (_, APPLY | OBJECT) => return special(record),
                    _ => ("", (0..record.names.len()).map(lower::position).collect()),
                };
                format!("mk_{name}({})", list(&mut fields.iter().filter_map(|field| record.get(field)))?.join(", "))
            }
            other => number(&other.as_rational()?),
        })
    }

    /// Reads a literal, and gives its boxed form.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        let span =
            Span { start: 0, end: u32::try_from(text.len()).map_err(|_| "the text is too long")?, ..self.anywhere };
        let tokens =
            lexer::tokens(text, span, Dialect::Sl, Release::Vdm10).map_err(|errors| errors[0].message.clone())?;
        let mut reader = Reader { values: self, text, tokens, next: 0 };
        let value = reader.value(0)?;
        if reader.tokens.tokens[reader.next].kind == Kind::End { Ok(value) } else { Err(reader.expected("the end")) }
    }
}

pub fn address(cell: &Value) -> Option<usize> {
    if let Value::Ref(address) = cell.content() { Some(*address) } else { None }
}

fn letter(value: &Value) -> Option<char> {
    if let Value::Char(c) = value.content() { Some(*c) } else { None }
}

fn escaped(c: char, quote: char) -> String {
    match c {
        '\n' => "\\n".into(),
        '\r' => "\\r".into(),
        '\t' => "\\t".into(),
        _ if c == quote || c == '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\x{:02x}", c as u32),
        _ => c.into(),
    }
}

/// In decimal where that is exact, and else as a quotient.
fn number(n: &RBig) -> String {
    let (above, below) = (n.numerator().unsigned_abs(), n.denominator());
    let (mut rest, sign) = (below.clone(), if *n < RBig::ZERO { "-" } else { "" });
    let places = [2u8, 5].map(|factor| rest.remove(&factor.into()).unwrap_or(0)).into_iter().max().unwrap_or(0);
    if !rest.is_one() {
        return format!("{sign}{above}/{below}");
    }
    let digits = (above * dashu::integer::UBig::from(10u8).pow(places) / below).to_string();
    let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
    let (whole, fraction) = digits.split_at(digits.len() - places);
    format!("{sign}{whole}{}{fraction}", if places > 0 { "." } else { "" })
}

struct Reader<'r> {
    values: &'r Values,
    text: &'r str,
    tokens: Tokens,
    next: usize,
}

impl<'r> Reader<'r> {
    fn word(&self) -> &'r str {
        &self.text[self.tokens.tokens[self.next].span.range()]
    }

    fn expected(&self, what: &str) -> String {
        format!(
            "expected {what}, but found {}",
            if self.word().is_empty() { "the end".into() } else { format!("`{}`", self.word()) }
        )
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let is_there = matches!(self.tokens.tokens[self.next].kind, Kind::Fixed(found) if found == symbol);
        self.next += usize::from(is_there);
        is_there
    }

    /// Values between commas, up to `end`. Each maplet is two, and the flag says that there was one.
    fn list(&mut self, end: &str, depth: usize) -> Result<(Vec<Value>, bool), String> {
        let (mut items, mut is_map) = (Vec::new(), end == "}" && self.eat("|->"));
        while !self.eat(end) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{end}`")));
            }
            items.push(self.value(depth + 1)?);
            if end == "}" && (is_map || items.len() == 1) && self.eat("|->") {
                is_map = true;
                items.push(self.value(depth + 1)?);
            } else if is_map {
                return Err(self.expected("`|->`"));
            }
        }
        Ok((items, is_map))
    }

    fn number(&mut self, depth: usize) -> Result<RBig, String> {
        let wrong = self.expected("a number");
        self.value(depth + 1)?.content().as_rational().ok_or(wrong)
    }

    fn value(&mut self, depth: usize) -> Result<Value, String> {
        let (word, kind) = (self.word(), self.tokens.tokens[self.next].kind);
        let value = match kind {
            _ if depth > MOST_DEPTH => return Err(format!("values are nested more than {MOST_DEPTH} deep")),
            Kind::Literal(index) => {
                self.next += 1;
                let value = lower::literal(&self.tokens.literals[index as usize])
                    .as_const()
                    .cloned()
                    .expect("a literal is constant");
                match value.as_rational().filter(|_| self.eat("/")) {
                    Some(above) => {
                        (above / Some(self.number(depth)?).filter(|n| !n.is_zero()).ok_or("a divisor is zero")?).into()
                    }
                    None => value,
                }
            }
            _ if self.eat("-") => (RBig::from(IBig::ZERO) - self.number(depth)?).into(),
            _ if self.eat("true") || self.eat("false") => Value::Bool(word == "true"),
            _ if self.eat("nil") => Value::Null,
            _ if self.eat("[") => Value::seq(Sort::Any, self.list("]", depth)?.0),
            _ if self.eat("{") => match self.list("}", depth)? {
                (parts, true) => {
                    Value::map(Sort::Any, Sort::Any, parts.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())))
                }
                (items, false) => Value::set(Sort::Any, items),
            },
            _ if let Some(name) = word.strip_prefix("mk_") => {
                self.next += 1;
                if !self.eat("(") {
                    return Err(self.expected("`(`"));
                }
                let parts = self.list(")", depth)?.0;
                self.record(name, parts)?
            }
            _ => return Err(self.expected("a value")),
        };
        Ok(value.boxed())
    }

    fn record(&self, name: &str, parts: Vec<Value>) -> Result<Value, String> {
        let is_meant = |record: &&Record| {
            [&record.name, &record.qualified].iter().any(|own| *own == name) && record.count == parts.len()
        };
        let names = match (name, self.values.records.values().find(is_meant)) {
            (_, Some(record)) => record.fields.to_vec(),
            (TOKEN, _) if parts.len() == 1 => vec![TOKEN.into()],
            ("", _) if parts.len() > 1 => (0..parts.len()).map(lower::position).collect(),
            _ => return Err(format!("no record `{name}` has {} fields", parts.len())),
        };
        let mut fields = Vec::from_iter(names.into_iter().zip(parts.into_iter().chain([Value::Bool(true).boxed()])));
        fields.sort();
        let (names, values): (Vec<Name>, Vec<Value>) = fields.into_iter().unzip();
        Ok(Value::record(names.into(), values))
    }
}
