//! The core's types in Boogie, and the declarations that a program turns out to need.

use std::collections::BTreeSet;
use std::sync::Arc;

use verif_ir::{Name, Set, Tag, Type};

use super::names::identifier;

/// A part of the prelude, in the order in which they are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Values,
    Sequences,
    Records,
    Heap,
    Bytes,
    Division,
    Power,
}

#[derive(Default)]
pub struct Theory {
    parts: BTreeSet<Part>,
    /// The scalar types that are boxed, each with its name in `Any.from…`.
    boxes: Set<(&'static str, &'static str)>,
    fields: Set<Name>,
    layouts: Set<Arc<[Name]>>,
    /// Declarations that are made on demand, each once.
    pub others: Set<String>,
    /// What the program uses that has no form here.
    pub unsupported: Option<String>,
}

impl Theory {
    pub fn need(&mut self, part: Part) {
        if self.parts.insert(part) {
            match part {
                Part::Sequences | Part::Records => self.need(Part::Values),
                Part::Heap => {
                    self.parts.extend([Part::Values, Part::Sequences, Part::Records]);
                    self.box_of(&Type::Ref);
                }
                Part::Values | Part::Bytes | Part::Division | Part::Power => {}
            }
        }
    }

    pub fn refuse(&mut self, what: &str) -> String {
        self.unsupported.get_or_insert_with(|| what.to_string());
        String::new()
    }

    pub fn ty(&mut self, ty: &Type) -> String {
        let (name, part) = match ty {
            Type::Set(_) | Type::Map(_) | Type::Char | Type::Quote => unreachable!("such a program is refused"),
            Type::Bool => ("bool", None),
            Type::Int => ("int", None),
            Type::Real => ("real", None),
            Type::Byte => ("bv8", None),
            Type::Ref => ("Ref", Some(Part::Values)),
            Type::Heap => ("Heap", Some(Part::Heap)),
            Type::Any | Type::Seq(_) | Type::Record(_) | Type::Function => ("Any", Some(Part::Values)),
            Type::Array(parts) => return format!("[{}]{}", self.ty(&parts.0), self.ty(&parts.1)),
            Type::Data(_) => return self.refuse("algebraic data types"),
        };
        part.into_iter().for_each(|part| self.need(part));
        name.into()
    }

    fn box_of(&mut self, ty: &Type) -> Option<&'static str> {
        self.need(Part::Values);
        let (name, boogie) = match ty {
            Type::Set(_) | Type::Map(_) | Type::Char | Type::Quote => unreachable!("such a program is refused"),
            Type::Bool => ("Bool", "bool"),
            Type::Int => ("Int", "int"),
            Type::Byte => ("Byte", "bv8"),
            Type::Ref => ("Ref", "Ref"),
            Type::Real | Type::Array(_) | Type::Data(_) | Type::Heap => {
                self.refuse(&format!("a sequence or a record that holds a value of type {ty}"));
                return None;
            }
            Type::Any | Type::Seq(_) | Type::Record(_) | Type::Function => return None,
        };
        self.boxes.insert((name, boogie));
        Some(name)
    }

    pub fn boxed(&mut self, value: String, ty: &Type) -> String {
        self.box_of(ty).map_or(value.clone(), |name| format!("Any.from{name}({value})"))
    }

    pub fn unboxed(&mut self, value: String, ty: &Type) -> String {
        self.box_of(ty).map_or(value.clone(), |name| format!("Any.to{name}({value})"))
    }

    pub fn field(&mut self, name: &Name) -> String {
        self.need(Part::Records);
        self.fields.insert(name.clone());
        field(name)
    }

    /// The name of the constructor of records with these fields.
    pub fn constructor(&mut self, names: &Arc<[Name]>) -> String {
        self.need(Part::Records);
        self.fields.extend(names.iter().cloned());
        self.layouts.insert(names.clone());
        format!("Record{}", layout(names))
    }

    pub fn has(&mut self, value: &str, tag: &Tag) -> String {
        self.need(Part::Values);
        let name = match tag {
            Tag::Number | Tag::Char | Tag::Quote | Tag::Set | Tag::Map => unreachable!("such a program is refused"),
            Tag::Field(name) => return format!("Tag.has(Any.tag({value}), {})", self.field(name)),
            Tag::Record(names) => format!("Tag.{}", self.constructor(names)),
            Tag::Null => "Tag.null".into(),
            Tag::Seq => "Tag.seq".into(),
            Tag::Function => "Tag.function".into(),
            Tag::Bool | Tag::Int | Tag::Byte | Tag::Ref => {
                let scalar = [Type::Bool, Type::Int, Type::Byte, Type::Ref]
                    .into_iter()
                    .find(|ty| Tag::of(ty).as_ref() == Some(tag));
                format!("Tag.{}", scalar.and_then(|ty| self.box_of(&ty)).unwrap_or_default().to_lowercase())
            }
        };
        format!("Any.tag({value}) == {name}")
    }

    /// What a variable's core type says that its Boogie type does not.
    pub fn typing(&mut self, value: &str, ty: &Type) -> Vec<String> {
        if matches!(ty, Type::Seq(_) | Type::Record(_) | Type::Function) { self.form(value, ty, 0) } else { Vec::new() }
    }

    fn form(&mut self, value: &str, ty: &Type, depth: usize) -> Vec<String> {
        let mut facts = Vec::from_iter(Tag::of(ty).map(|tag| self.has(value, &tag)));
        match ty {
            Type::Seq(element) if **element != Type::Any => {
                self.need(Part::Sequences);
                let i = format!("i.{depth}");
                let item = format!("Seq.at({value}, {i})");
                let form = self.form(&item, element, depth + 1).join(" && ");
                facts.push(format!("(forall {i}: int :: {{{item}}} 0 <= {i} && {i} < Seq.length({value}) ==> {form})"));
            }
            Type::Record(fields) => {
                for (name, ty) in fields.iter() {
                    let part = format!("Record.get({value}, {})", self.field(name));
                    facts.extend(self.form(&part, ty, depth));
                }
            }
            _ => {}
        }
        facts
    }

    pub fn prelude(&self) -> Vec<String> {
        let fixed = self.parts.iter().map(|part| match part {
            Part::Values => include_str!("prelude/values.bpl"),
            Part::Sequences => include_str!("prelude/sequences.bpl"),
            Part::Records => include_str!("prelude/records.bpl"),
            Part::Heap => include_str!("prelude/heap.bpl"),
            Part::Bytes => include_str!("prelude/bytes.bpl"),
            Part::Division => include_str!("prelude/division.bpl"),
            Part::Power => include_str!("prelude/power.bpl"),
        });
        let fields: Vec<String> = self.fields.iter().map(field).collect();
        let fields = (!fields.is_empty()).then(|| format!("const unique {}: Field;\n", fields.join(", ")));
        let boxes = self.boxes.iter().map(|(name, ty)| box_declarations(name, ty));
        let layouts = self.layouts.iter().map(|names| layout_declarations(names, self.parts.contains(&Part::Heap)));
        fixed.map(String::from).chain(boxes).chain(fields).chain(layouts).chain(self.others.iter().cloned()).collect()
    }
}

fn field(name: &Name) -> String {
    format!("Field.{}", identifier(name))
}

/// Unlike `Record.get` and `Record.set`, whatever the fields are called.
fn layout(names: &[Name]) -> String {
    names.iter().fold(".of".into(), |text, name| format!("{text}.{}", identifier(name)))
}

fn box_declarations(name: &str, ty: &str) -> String {
    let (from, to, tag) = (format!("Any.from{name}"), format!("Any.to{name}"), format!("Tag.{}", name.to_lowercase()));
    format!(
        "function {from}(x: {ty}): Any;\nfunction {to}(a: Any): {ty};\n\
         axiom (forall x: {ty} :: {{{from}(x)}} Any.tag({from}(x)) == {tag} && {to}({from}(x)) == x);\n\
         axiom (forall a: Any :: {{{to}(a)}} Any.tag(a) == {tag} ==> {from}({to}(a)) == a);\n"
    )
}

fn layout_declarations(names: &[Name], has_heap: bool) -> String {
    let constructor = format!("Record{}", layout(names));
    let tag = format!("Tag.{constructor}");
    let each = |separator: &str, none: &str, text: &dyn Fn(usize, String) -> String| {
        let texts: Vec<String> = names.iter().enumerate().map(|(i, name)| text(i, field(name))).collect();
        if texts.is_empty() { none.to_string() } else { texts.join(separator) }
    };
    let parameters = each(", ", "", &|i, _| format!("x{i}: Any"));
    let built = format!("{constructor}({})", each(", ", "", &|i, _| format!("x{i}")));
    let parts = each("\n  && ", "true", &|i, f| format!("Record.get({built}, {f}) == x{i}"));
    let binders = if names.is_empty() { String::new() } else { format!("forall {parameters} :: {{{built}}} ") };
    let is_field = each(" || ", "false", &|_, f| format!("f == {f}"));
    let agree = each("\n  && ", "true", &|_, f| format!("Any.equal(Record.get(r, {f}), Record.get(s, {f}))"));
    let mut text = format!(
        "const unique {tag}: Tag;\nfunction {constructor}({parameters}): Any;\n\
         axiom ({binders}Any.tag({built}) == {tag}\n  && {parts});\n\
         axiom (forall f: Field :: {{Tag.has({tag}, f)}} Tag.has({tag}, f) <==> {is_field});\n\
         axiom (forall r: Any, s: Any :: {{Any.equal(r, s)}} Any.tag(r) == {tag} && Any.tag(s) == {tag}\n  && {agree} ==> r == s);\n"
    );
    if has_heap {
        let within = each(" || ", "false", &|_, f| format!("Heap.reaches(h, Record.get(a, {f}), r)"));
        text += &format!(
            "axiom (forall h: Heap, a: Any, r: Ref :: {{:weight 4}} {{Heap.reaches(h, a, r)}}\n  \
             Heap.reaches(h, a, r) && Any.tag(a) == {tag} ==> {within});\n"
        );
    }
    text
}
