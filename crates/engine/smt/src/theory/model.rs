//! Z3's model as core values.

use verif_ir::{FunctionBody, Map, Name, Set, Tag, Term, Type, Value};
use verif_smtlib::parse;

use super::encode::{Encoder, FIRST_LETTER};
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
    /// For each type of set that has been read, and each of Z3's names for one, terms that denote its elements.
    members: Map<Type, Map<String, Vec<String>>>,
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
        let (references, reference_texts, parts, members) = Default::default();
        Model { solver, encoder, references, reference_texts, parts, members }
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

    fn ask_code(&mut self, text: &str) -> Read<i64> {
        self.ask_one(text)?.replace(['(', ')', ' '], "").parse().map_err(|_| Failure::Unreadable)
    }

    /// A set holds what the query has asked about and found in it, and nothing else.
    fn members(&mut self, text: &str, ty: &Type) -> Read<Vec<String>> {
        if !self.members.contains_key(ty) {
            let encoder = self.encoder;
            let written = |term: &Term| encoder.written(term).unwrap_or_default().to_owned();
            let all = Vec::from_iter(encoder.memberships.iter().filter(|member| member.children()[1].ty() == ty));
            let truths = self.ask(&Vec::from_iter(all.iter().copied().map(written)))?;
            let found = all.into_iter().zip(truths).filter(|(_, truth)| truth == "true");
            let operands = Vec::from_iter(found.flat_map(|(member, _)| member.children()).map(written));
            let (mut sets, mut seen) = (Map::<String, Vec<String>>::default(), Set::default());
            for (values, texts) in self.ask(&operands)?.chunks(2).zip(operands.chunks(2)) {
                if seen.insert(values.to_vec()) {
                    sets.entry(values[1].clone()).or_default().push(texts[0].clone());
                }
            }
            self.members.insert(ty.clone(), sets);
        }
        if self.members[ty].is_empty() {
            return Ok(Vec::new());
        }
        let handle = self.ask_one(text)?;
        Ok(self.members[ty].get(&handle).cloned().unwrap_or_default())
    }

    fn read(&mut self, text: &str, ty: &Type, depth: usize) -> Read<Value> {
        self.parts += 1;
        if self.parts > MOST_PARTS || depth > MOST_DEPTH {
            return Err(Failure::Unreadable);
        }
        let sorts = &self.encoder.sorts;
        Ok(match ty {
            Type::Char => {
                let code = u32::try_from(self.ask_code(text)?.saturating_add(FIRST_LETTER));
                Value::Char(code.ok().and_then(char::from_u32).unwrap_or('?'))
            }
            Type::Quote => {
                let code = self.ask_code(text)?;
                let known = usize::try_from(code).ok().and_then(|place| self.encoder.quotes.get_index(place));
                Value::Quote(known.cloned().unwrap_or_else(|| format!("Other{}", code.unsigned_abs()).into()))
            }
            Type::Set(element) => {
                let members = self.members(text, ty)?;
                let items = members.iter().map(|member| self.read(member, element, depth + 1));
                Value::set(Type::clone(element), items.collect::<Read<Vec<_>>>()?)
            }
            Type::Map(parts) => {
                let (sort, mut pairs) = (sorts.name(ty), Vec::new());
                for key in self.members(&format!("({sort}.dom {text})"), &Type::set(parts.0.clone()))? {
                    let value = self.read(&format!("({sort}.at {text} {key})"), &parts.1, depth + 1)?;
                    pairs.push((self.read(&key, &parts.0, depth + 1)?, value));
                }
                Value::map(parts.0.clone(), parts.1.clone(), pairs)
            }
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
        let handles = [Type::seq(Type::Any), Type::set(Type::Any), Type::map(Type::Any, Type::Any)];
        let scalars =
            [Type::Bool, Type::Int, Type::Real, Type::Byte, Type::Char, Type::Quote, Type::Ref, Type::Function];
        for ty in scalars.into_iter().chain(handles) {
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
