//! Z3's model as core values.

use verif_ir::{FunctionBody, Name, Set, Tag, Term, Type, Value};
use verif_smtlib::parse;

use super::encode::Encoder;
use crate::{Halt, Solver};

/// A model can hold endless values. None of more parts than this is read.
const MOST_PARTS: usize = 2_000;
const MOST_DEPTH: usize = 40;

pub struct Model<'a> {
    solver: &'a mut Solver,
    encoder: &'a Encoder<'a>,
    /// Z3's names for the references met so far. [`Value::Ref`] is an index into them.
    references: Set<String>,
    /// For each of those, a term that denotes it.
    reference_texts: Vec<String>,
    parts: usize,
}

/// Why a value was not read.
enum Failure {
    Unreadable,
    Halt(Halt),
}

type Read<T> = Result<T, Failure>;

fn finish<T>(read: Read<T>) -> Result<Option<T>, Halt> {
    match read {
        Ok(value) => Ok(Some(value)),
        Err(Failure::Unreadable) => Ok(None),
        Err(Failure::Halt(halt)) => Err(halt),
    }
}

impl<'a> Model<'a> {
    pub(super) fn new(solver: &'a mut Solver, encoder: &'a Encoder<'a>) -> Self {
        Model { solver, encoder, references: Set::default(), reference_texts: Vec::new(), parts: 0 }
    }

    /// Which of these formulas are true. Each must have been [mentioned](super::Query::mention).
    pub fn truths(&mut self, formulas: &[Term]) -> Result<Option<Vec<bool>>, Halt> {
        Ok(self.texts(formulas)?.map(|values| values.iter().map(|value| value == "true").collect()))
    }

    /// Z3's own text for each term's value.
    pub(super) fn texts(&mut self, terms: &[Term]) -> Result<Option<Vec<String>>, Halt> {
        let texts: Option<Vec<String>> = terms.iter().map(|t| self.encoder.written(t).map(String::from)).collect();
        finish(texts.ok_or(Failure::Unreadable).and_then(|texts| self.ask(&texts)))
    }

    /// The value of a term that has been mentioned. Of a function, only the signature is read.
    pub fn value(&mut self, term: &Term) -> Result<Option<Value>, Halt> {
        self.parts = 0;
        let Some(text) = self.encoder.written(term) else { return Ok(None) };
        finish(self.read(text, term.ty(), 0))
    }

    /// The cells of `heap` that the values read so far reach.
    pub fn cells(&mut self, heap: &Term) -> Result<Option<Vec<Value>>, Halt> {
        let Some(heap) = self.encoder.written(heap) else { return Ok(None) };
        self.parts = 0;
        let mut cells = Vec::new();
        while let Some(cell) = self.reference_texts.get(cells.len()) {
            let Some(value) = finish(self.read(&format!("(select {heap} {cell})"), &Type::Any, 0))? else {
                return Ok(None);
            };
            cells.push(value);
        }
        Ok(Some(cells))
    }

    /// The text of each term's value.
    fn ask(&mut self, texts: &[String]) -> Read<Vec<String>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let reply = self.solver.follow_up(&format!("(get-value ({}))", texts.join(" "))).map_err(Failure::Halt)?;
        let values = reply.and_then(|reply| {
            let sexps = parse(&reply).ok()?;
            let pairs = sexps.first()?.list().ok().filter(|pairs| pairs.len() == texts.len())?;
            pairs.iter().map(|pair| Some(reply[pair.pair("").ok()?.1.range.clone()].to_owned())).collect()
        });
        values.ok_or(Failure::Unreadable)
    }

    fn ask_one(&mut self, text: &str) -> Read<String> {
        Ok(self.ask(&[text.into()])?.remove(0))
    }

    fn ask_count(&mut self, text: &str) -> Read<usize> {
        // Nothing has been said of a length that the query does not use, so it may be negative.
        let value = self.ask_one(text)?;
        if value.starts_with("(-") { Ok(0) } else { value.parse().map_err(|_| Failure::Unreadable) }
    }

    fn read(&mut self, text: &str, ty: &Type, depth: usize) -> Read<Value> {
        self.parts += 1;
        if self.parts > MOST_PARTS || depth > MOST_DEPTH {
            return Err(Failure::Unreadable);
        }
        let sorts = &self.encoder.sorts;
        Ok(match ty {
            Type::Set(_) | Type::Map(_) | Type::Char | Type::Quote => unimplemented!("collections have no encoding"),
            Type::Byte => {
                let digits = self.ask_one(text)?;
                Value::Byte(u8::from_str_radix(digits.trim_start_matches("#x"), 16).map_err(|_| Failure::Unreadable)?)
            }
            Type::Seq(element) => {
                let sort = sorts.name(ty);
                let length = self.ask_count(&format!("({sort}.len {text})"))?;
                let items = (0..length).map(|i| self.read(&format!("({sort}.at {text} {i})"), element, depth + 1));
                Value::seq(Type::clone(element), items.collect::<Read<Vec<_>>>()?)
            }
            Type::Record(fields) => {
                let sort = sorts.name(ty);
                let part = |(i, (name, ty)): (usize, &(Name, Type))| {
                    (name.clone(), format!("({sort}.{i} {text})"), ty.clone())
                };
                self.read_record(fields.iter().enumerate().map(part).collect(), depth)?
            }
            Type::Any => self.read_any(text, depth)?.boxed(),
            Type::Ref => {
                let name = self.ask_one(text)?;
                let (index, is_new) = self.references.insert_full(name);
                self.reference_texts.extend(is_new.then(|| text.to_owned()));
                Value::Ref(index)
            }
            Type::Function => {
                let signature = self.ask_count(&format!("(signature {text})"))?;
                Value::function(signature as u32, FunctionBody::Constant(Value::Null))
            }
            Type::Heap => return Err(Failure::Unreadable),
            Type::Bool | Type::Int | Type::Real | Type::Array(_) | Type::Data(_) => {
                let value = self.ask_one(text)?;
                self.solver.read_value(&value, ty).ok_or(Failure::Unreadable)?
            }
        })
    }

    fn read_record(&mut self, mut fields: Vec<(Name, String, Type)>, depth: usize) -> Read<Value> {
        fields.sort();
        let values: Read<Vec<Value>> = fields.iter().map(|(_, text, ty)| self.read(text, ty, depth + 1)).collect();
        Ok(Value::record(fields.into_iter().map(|(name, ..)| name).collect(), values?))
    }

    fn read_any(&mut self, text: &str, depth: usize) -> Read<Value> {
        let universe = self.encoder.sorts.universe;
        let value = self.ask_one(text)?;
        let is_built_by = |tag: &Tag| {
            let constructor = universe.constructor(tag).filter(|name| constructor_of(&value) == name)?;
            Some(move |i: usize| format!("({constructor}.{i} {text})"))
        };
        for ty in [Type::Bool, Type::Int, Type::Byte, Type::seq(Type::Any), Type::Ref, Type::Function] {
            if let Some(part) = Tag::of(&ty).and_then(|tag| is_built_by(&tag)) {
                return self.read(&part(0), &ty, depth + 1);
            }
        }
        for names in &universe.layouts {
            if let Some(part) = is_built_by(&Tag::Record(names.clone())) {
                let fields = names.iter().enumerate().map(|(i, name)| (name.clone(), part(i), Type::Any));
                return self.read_record(fields.collect(), depth);
            }
        }
        if constructor_of(&value) != "any.other" {
            return Ok(Value::Null);
        }
        let slots = 0..universe.open_fields.len();
        let has = self.ask(&Vec::from_iter(slots.clone().map(|i| format!("(any.has{i} {text})"))))?;
        let field = |i: usize| (universe.open_fields[i].clone(), format!("(any.slot{i} {text})"), Type::Any);
        let hidden = ("hidden".into(), format!("(any.int (any.rest {text}))"), Type::Any);
        let mut fields = Vec::from_iter(slots.filter(|&i| has[i] == "true").map(field));
        fields.extend((!universe.open_fields.contains("hidden")).then_some(hidden));
        self.read_record(fields, depth)
    }
}

/// The outermost constructor of a printed value, which may stand within `let`s.
fn constructor_of(value: &str) -> &str {
    let sexps = parse(value).unwrap_or_default();
    let mut body = sexps.first();
    while let Some(("let", [_, inner])) = body.and_then(|sexp| sexp.call()) {
        body = Some(inner);
    }
    body.and_then(|sexp| sexp.call().map(|(name, _)| name).or(sexp.symbol().ok())).unwrap_or_default()
}
