//! Terms to SMT-LIB. An operator that Z3 lacks becomes an uninterpreted function.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use verif_ir::{Kind, Name, Op, Set, Tag, Term, Type, Value, Var};
use verif_smtlib::Writer;

use super::binder::Binder;
use super::sorts::{Sorts, Universe};

pub(super) struct Encoder<'a> {
    pub sorts: Sorts<'a>,
    texts: FxHashMap<Term, String>,
    functions: FxHashMap<(Op, Vec<Type>), String>,
    named: FxHashSet<Term>,
    symbols: usize,
    /// The variables of the quantifiers that are being written, with their names.
    bound: Vec<(Term, String)>,
    /// What has been written within the innermost of those quantifiers.
    local: Local,
    commands: String,
    /// A quote is written as its place here.
    pub quotes: Set<Name>,
    /// The ground `Member`s. A model tells nothing of a set but through these.
    pub memberships: Vec<Term>,
}

/// Terms that have a bound variable can have no `define-fun`, so their long texts get a `let`.
#[derive(Default)]
struct Local {
    texts: FxHashMap<Term, String>,
    lets: String,
    count: usize,
}

/// A character is written as its distance from this one, so that small numbers in a model are letters.
pub(super) const FIRST_LETTER: i64 = 'a' as i64;

/// A longer text gets a name, so that the script is as long as the DAG is large.
const MOST_INLINE: usize = 60;

fn application(function: &str, operands: &[String]) -> String {
    if operands.is_empty() { function.into() } else { format!("({function} {})", operands.join(" ")) }
}

impl<'a> Encoder<'a> {
    pub fn new(universe: &'a Universe, plain: Writer) -> Self {
        let (texts, functions, named, symbols, bound, commands, quotes, memberships) = Default::default();
        Encoder {
            sorts: Sorts::new(universe, plain),
            texts,
            functions,
            named,
            symbols,
            bound,
            local: Local::default(),
            commands,
            quotes,
            memberships,
        }
    }

    pub fn take_commands(&mut self) -> String {
        std::mem::take(&mut self.commands)
    }

    pub fn assert(&mut self, formula: &Term) {
        let text = self.term(formula);
        let _ = writeln!(self.commands, "(assert {text})");
    }

    /// A constant that, when it is assumed, asserts `formula`.
    pub fn switch(&mut self, formula: &Term) -> String {
        let (text, switch) = (self.term(formula), self.declare(&[], &Type::Bool));
        let _ = writeln!(self.commands, "(assert (=> {switch} {text}))");
        switch
    }

    /// Makes a constant for the term. Z3 tells the value of one at once, and takes long over any other term.
    pub fn name(&mut self, term: &Term) {
        let text = self.term(term);
        if term.as_const().is_none() && self.named.insert(term.clone()) && term.as_app().is_some() {
            let name = self.declare(&[], term.ty());
            let _ = writeln!(self.commands, "(assert (= {name} {text}))");
            self.texts.insert(term.clone(), name);
        }
    }

    /// The text of a term that has been written before.
    pub fn written(&self, term: &Term) -> Option<&str> {
        self.texts.get(term).map(String::as_str)
    }

    fn sort(&mut self, ty: &Type) -> String {
        self.sorts.declare(ty, &mut self.commands)
    }

    fn symbol(&mut self) -> String {
        self.symbols += 1;
        format!("t{}", self.symbols)
    }

    fn declare(&mut self, params: &[Type], result: &Type) -> String {
        let params: Vec<String> = params.iter().map(|ty| self.sort(ty)).collect();
        let (result, name) = (self.sort(result), self.symbol());
        let _ = writeln!(self.commands, "(declare-fun {name} ({}) {result})", params.join(" "));
        name
    }

    /// That the binder's claim holds of all values, as a quantifier of Z3's own.
    pub fn forall(&mut self, binder: &Binder) -> String {
        let (sort, name) = (self.sort(binder.var.ty()), self.symbol());
        // The range lies outside the scope of the variable, which may hide another.
        let mut within = |var: &Var, formula: &Term| {
            self.bound.push((var.term(), name.clone()));
            let outer = std::mem::take(&mut self.local);
            let text = self.term(formula);
            let Local { lets, count, .. } = std::mem::replace(&mut self.local, outer);
            self.bound.pop();
            lets + &text + &")".repeat(count)
        };
        let value = binder.var.fresh();
        let (is_within, claim) = (within(&value, &binder.covers(&value)), within(&binder.var, &binder.claim));
        format!("(forall (({name} {sort})) (=> {is_within} {claim}))")
    }

    /// Outside [`Encoder::forall`], a quantifier is a constant.
    pub fn term(&mut self, term: &Term) -> String {
        let is_bound = |part: &Term| self.bound.iter().any(|(var, _)| var == part);
        let is_open = !self.bound.is_empty() && (term.has_quantifier() || term.any(is_bound));
        let known = match is_open {
            true => self.bound.iter().rfind(|(var, _)| var == term).map(|b| &b.1).or(self.local.texts.get(term)),
            false => self.texts.get(term),
        };
        if let Some(text) = known {
            return text.clone();
        }
        let sort = self.sort(term.ty());
        let mut text = match term.kind() {
            Kind::Const(Value::Char(letter)) => self.sorts.plain.value(&(*letter as i64 - FIRST_LETTER).into()),
            Kind::Const(Value::Quote(name)) => self.quotes.insert_full(name.clone()).0.to_string(),
            Kind::Const(Value::Null) => "any.null".into(),
            Kind::Const(Value::Byte(byte)) => format!("#x{byte:02x}"),
            Kind::Const(value) if term.ty().is_plain() => self.sorts.plain.value(value),
            Kind::App(op @ (Op::Quot | Op::Rem), operands) => {
                self.term(&Term::truncated(op, &operands[0], &operands[1]))
            }
            Kind::App(op, operands) => {
                let texts: Vec<String> = operands.iter().map(|operand| self.term(operand)).collect();
                self.interpreted(op, operands, &texts, &sort)
                    .unwrap_or_else(|| application(&self.uninterpreted(op, operands, term.ty()), &texts))
            }
            _ if is_open && let Some(binder) = Binder::of(term) => {
                let all = self.forall(&binder);
                if binder.premise == *term { all } else { format!("(not {all})") }
            }
            Kind::Const(_) | Kind::Var { .. } | Kind::Quantified(..) | Kind::Ranged(..) | Kind::Bound(..) => {
                self.declare(&[], term.ty())
            }
        };
        if is_open {
            if text.len() > MOST_INLINE {
                let name = self.symbol();
                let _ = write!(self.local.lets, "(let (({name} {text})) ");
                (text, self.local.count) = (name, self.local.count + 1);
            }
            self.local.texts.insert(term.clone(), text.clone());
            return text;
        }
        if text.len() > MOST_INLINE {
            let name = self.symbol();
            let _ = writeln!(self.commands, "(define-fun {name} () {sort} {text})");
            text = name;
        }
        self.memberships.extend(matches!(term.as_app(), Some((Op::Member, _))).then(|| term.clone()));
        self.texts.insert(term.clone(), text.clone());
        text
    }

    fn uninterpreted(&mut self, op: &Op, operands: &[Term], result: &Type) -> String {
        let key = (op.clone(), Vec::from_iter(operands.iter().map(|operand| operand.ty().clone())));
        if !self.functions.contains_key(&key) {
            let name = self.declare(&key.1, result);
            self.functions.insert(key.clone(), name);
        }
        self.functions[&key].clone()
    }

    fn interpreted(&mut self, op: &Op, operands: &[Term], texts: &[String], sort: &str) -> Option<String> {
        let universe = self.sorts.universe;
        let first = operands.first().map(Term::ty);
        let member = |member: &str| Some(format!("{}.{member}", self.sorts.name(first?)));
        let function = match (op, first) {
            (Op::BitAnd, _) => "bvand".into(),
            (Op::BitOr, _) => "bvor".into(),
            (Op::BitXor, _) => "bvxor".into(),
            (Op::ShiftLeft, _) => return Some(shift("bvshl", &texts[0], &texts[1])),
            (Op::ShiftRight, _) => return Some(shift("bvashr", &texts[0], &texts[1])),
            (Op::Len, _) => member("len")?,
            (Op::At | Op::Lookup, _) => member("at")?,
            (Op::Domain, _) => member("dom")?,
            (Op::Member, _) => {
                return Some(format!("({}.has {} {})", self.sorts.name(operands[1].ty()), texts[1], texts[0]));
            }
            (Op::IsInteger, _) => "is_int".into(),
            (Op::Has(Tag::Number), _) => {
                return Some(format!("(or ((_ is any.int) {0}) ((_ is any.fraction) {0}))", texts[0]));
            }
            (Op::Coerce(Type::Any), Some(Type::Real)) => {
                return Some(format!("(ite (is_int {0}) (any.int (to_int {0})) (any.fraction {0}))", texts[0]));
            }
            (Op::Coerce(Type::Real), Some(Type::Any)) => {
                return Some(format!(
                    "(ite ((_ is any.int) {0}) (to_real (any.int.0 {0})) (any.fraction.0 {0}))",
                    texts[0]
                ));
            }
            (Op::Record(_), _) => format!("{sort}.make"),
            (Op::Get(name), Some(Type::Record(fields))) => {
                member(&fields.iter().position(|field| field.0 == *name)?.to_string())?
            }
            (Op::Get(name), _) => return Some(self.get(name, &texts[0], operands)),
            (Op::Set(name), Some(Type::Any)) => return Some(self.set(name, texts, operands)),
            (Op::Has(Tag::Field(name)), _) => return has_field(universe, name, &texts[0]),
            (Op::Has(tag), _) => format!("(_ is {})", universe.constructor(tag)?),
            (Op::Coerce(Type::Any), Some(ty)) => {
                let constructor = universe.constructor(&Tag::of(operands[0].ty())?)?;
                let Type::Record(fields) = ty else { return Some(application(&constructor, texts)) };
                let fields: Vec<String> = fields.iter().map(|(name, _)| self.term(&operands[0].get(name))).collect();
                return Some(application(&constructor, &fields));
            }
            (Op::Coerce(to), Some(Type::Any)) => format!("{}.0", universe.constructor(&Tag::of(to)?)?),
            (Op::Read, _) => "select".into(),
            (Op::Write, _) => "store".into(),
            (Op::Signature, _) => "signature".into(),
            (Op::ConstArray(_), _) => format!("(as const {sort})"),
            (Op::Seq(_) | Op::Repeat | Op::Update | Op::Set(_) | Op::Coerce(_) | Op::Pow, _)
            | (Op::NextRef | Op::Allocate | Op::Closure(..) | Op::Invoke, _)
            | (Op::Concat | Op::Slice | Op::Reverse | Op::Sorted | Op::Elements | Op::Card | Op::Subset, _)
            | (Op::SetOf(_) | Op::Range | Op::Union | Op::Intersection | Op::Difference | Op::PowerSet, _)
            | (Op::MapOf(..) | Op::Values | Op::Put | Op::Override | Op::FromPairs | Op::IsFunctional, _)
            | (Op::Pick(_) | Op::IsRational | Op::Foreign(_), _)
            | (Op::Call(_) | Op::Check(_) | Op::Symbol(_), _) => return None,
            _ => self.sorts.plain.operator(op),
        };
        Some(application(&function, texts))
    }

    /// A field of a boxed record, by cases on its layout.
    fn get(&mut self, name: &Name, record: &str, operands: &[Term]) -> String {
        let universe = self.sorts.universe;
        let mut text = match universe.open_fields.get_index_of(name) {
            Some(slot) => format!("(any.slot{slot} {record})"),
            None => format!("({} {record})", self.uninterpreted(&Op::Get(name.clone()), operands, &Type::Any)),
        };
        for (n, _, i) in layouts_with(universe, name) {
            text = format!("(ite ((_ is any.record{n}) {record}) (any.record{n}.{i} {record}) {text})");
        }
        text
    }

    /// What is no record with that field stays as it is.
    fn set(&mut self, name: &Name, texts: &[String], operands: &[Term]) -> String {
        let (universe, record, new) = (self.sorts.universe, &texts[0], &texts[1]);
        let slot = universe.open_fields.get_index_of(name);
        let rest = match slot {
            Some(_) => format!("(any.rest {record})"),
            None => application(&self.uninterpreted(&Op::Set(name.clone()), operands, &Type::Int), texts),
        };
        let mut other = format!("(any.other {rest}");
        for i in 0..universe.open_fields.len() {
            let old = format!("(any.slot{i} {record})");
            let _ = write!(other, " (any.has{i} {record}) {}", if slot == Some(i) { new } else { &old });
        }
        let mut text = format!("(ite ((_ is any.other) {record}) {other}) {record})");
        for (n, width, changed) in layouts_with(universe, name) {
            let field = |i: usize| if i == changed { new.clone() } else { format!("(any.record{n}.{i} {record})") };
            let rebuilt = application(&format!("any.record{n}"), &Vec::from_iter((0..width).map(field)));
            text = format!("(ite ((_ is any.record{n}) {record}) {rebuilt} {text})");
        }
        text
    }
}

/// The layouts that have a field: the number of each, its width, and the field's place.
fn layouts_with<'a>(universe: &'a Universe, name: &'a Name) -> impl Iterator<Item = (usize, usize, usize)> + 'a {
    let layouts = universe.layouts.iter().enumerate();
    layouts.filter_map(move |(n, names)| Some((n, names.len(), names.iter().position(|other| other == name)?)))
}

fn has_field(universe: &Universe, name: &Name, record: &str) -> Option<String> {
    let slot = universe.open_fields.get_index_of(name)?;
    let known: String =
        layouts_with(universe, name).map(|(n, ..)| format!(" ((_ is any.record{n}) {record})")).collect();
    Some(format!("(or (and ((_ is any.other) {record}) (any.has{slot} {record})){known})"))
}

/// By cases on the distance, since Z3 is slow to convert between integers and bit-vectors.
fn shift(function: &str, byte: &str, distance: &str) -> String {
    let cases: String = (0..8).map(|n| format!("(ite (= {distance} {n}) #x0{n} ")).collect();
    format!("({function} {byte} {cases}#x08{})", ")".repeat(8))
}
