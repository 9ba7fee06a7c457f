//! The SMT-LIB sort of each core type, declared when first needed.

use std::fmt::Write;
use std::sync::Arc;

use verif_ir::{Map, Name, Op, Program, Set, Tag, Term, Type, Value};
use verif_smtlib::Writer;

/// The boxed records that a program can tell apart. `Any` is a data type with a constructor for each layout, and one
/// for all other records.
#[derive(Clone, Debug, Default)]
pub struct Universe {
    pub(super) layouts: Set<Arc<[Name]>>,
    /// The fields that are looked for in records of unknown layout.
    pub(super) open_fields: Set<Name>,
}

impl Universe {
    pub fn of(program: &Program) -> Universe {
        Universe::of_terms(program.procedures.iter().flat_map(|p| p.vars().map(|var| &**var).chain(p.terms())))
    }

    pub fn of_terms<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Universe {
        let mut universe = Universe::default();
        Term::visit(terms, |term| {
            universe.add_type(term.ty());
            term.as_const().into_iter().for_each(|value| universe.add_value(value));
            match term.as_app() {
                Some((Op::Has(Tag::Record(names)), _)) => _ = universe.layouts.insert(names.clone()),
                Some((Op::Has(Tag::Field(name)), _)) => _ = universe.open_fields.insert(name.clone()),
                _ => {}
            }
            true
        });
        universe
    }

    fn add_type(&mut self, ty: &Type) {
        match ty {
            Type::Seq(element) => self.add_type(element),
            Type::Record(fields) => {
                self.layouts.insert(fields.iter().map(|(name, _)| name.clone()).collect());
                fields.iter().for_each(|(_, ty)| self.add_type(ty));
            }
            _ => {}
        }
    }

    fn add_value(&mut self, value: &Value) {
        self.add_type(&value.ty());
        value.parts().iter().for_each(|part| self.add_value(part));
    }

    /// The constructor of `Any` for a tag. The selector of its n-th part is its name, a dot and n.
    pub(super) fn constructor(&self, tag: &Tag) -> Option<String> {
        Some(match tag {
            Tag::Number | Tag::Char | Tag::Quote | Tag::Set | Tag::Map => {
                unimplemented!("collections have no encoding")
            }
            Tag::Null => "any.null".into(),
            Tag::Bool => "any.bool".into(),
            Tag::Int => "any.int".into(),
            Tag::Byte => "any.byte".into(),
            Tag::Seq => "any.seq".into(),
            Tag::Ref => "any.ref".into(),
            Tag::Function => "any.function".into(),
            Tag::Record(names) => format!("any.record{}", self.layouts.get_index_of(names)?),
            Tag::Field(_) => return None,
        })
    }

    fn declare_any(&self) -> String {
        let mut text = "(declare-datatypes ((Any 0)) (((any.null)".to_owned();
        let scalars = [("bool", "Bool"), ("int", "Int"), ("byte", BYTE), ("seq", "SeqAny"), ("ref", "Ref")];
        for (name, sort) in scalars.into_iter().chain([("function", "Function")]) {
            let _ = write!(text, "(any.{name} (any.{name}.0 {sort}))");
        }
        for (n, names) in self.layouts.iter().enumerate() {
            let fields: String = (0..names.len()).map(|i| format!(" (any.record{n}.{i} Any)")).collect();
            let _ = write!(text, "(any.record{n}{fields})");
        }
        text.push_str("(any.other (any.rest Int)");
        for i in 0..self.open_fields.len() {
            let _ = write!(text, " (any.has{i} Bool) (any.slot{i} Any)");
        }
        text + "))))\n"
    }
}

pub(super) const BYTE: &str = "(_ BitVec 8)";

pub(super) struct Sorts<'a> {
    pub universe: &'a Universe,
    /// Writes what SMT-LIB has built in.
    pub plain: Writer,
    names: Map<Type, String>,
}

impl<'a> Sorts<'a> {
    pub fn new(universe: &'a Universe, plain: Writer) -> Self {
        Sorts { universe, plain, names: Map::default() }
    }

    /// The name of a sort that has been declared. A sequence sort `S` has the functions `S.len` and `S.at`, and a
    /// record sort `R` has the constructor `R.make` and the selectors `R.0`, `R.1` and so on.
    pub fn name(&self, ty: &Type) -> &str {
        &self.names[ty]
    }

    /// Adds to `commands` what declares the sort and those within it, unless that has been done.
    pub fn declare(&mut self, ty: &Type, commands: &mut String) -> String {
        if let Some(name) = self.names.get(ty) {
            return name.clone();
        }
        let name = match ty {
            Type::Set(_) | Type::Map(_) | Type::Char | Type::Quote => unimplemented!("collections have no encoding"),
            Type::Byte => BYTE.into(),
            Type::Ref => {
                commands.push_str("(declare-sort Ref 0)\n");
                "Ref".into()
            }
            Type::Function => {
                commands.push_str("(declare-sort Function 0)(declare-fun signature (Function) Int)\n");
                "Function".into()
            }
            Type::Heap => format!("(Array Ref {})", self.declare(&Type::Any, commands)),
            Type::Any => {
                [Type::Ref, Type::Function].iter().for_each(|ty| _ = self.declare(ty, commands));
                let any = self.universe.declare_any();
                let _ = write!(commands, "(declare-sort SeqAny 0){any}{}", accessors("SeqAny", "Any"));
                self.names.insert(Type::seq(Type::Any), "SeqAny".into());
                "Any".into()
            }
            Type::Seq(element) => {
                let element = self.declare(element, commands);
                let name = format!("Seq{}", self.names.len());
                if let Some(declared_with_any) = self.names.get(ty) {
                    return declared_with_any.clone();
                }
                let _ = write!(commands, "(declare-sort {name} 0){}", accessors(&name, &element));
                name
            }
            Type::Record(fields) => {
                let sorts: Vec<String> = fields.iter().map(|(_, ty)| self.declare(ty, commands)).collect();
                let name = format!("Record{}", self.names.len());
                let fields: String =
                    sorts.iter().enumerate().map(|(i, sort)| format!(" ({name}.{i} {sort})")).collect();
                let _ = writeln!(commands, "(declare-datatypes (({name} 0)) ((({name}.make{fields}))))");
                name
            }
            Type::Bool | Type::Int | Type::Real | Type::Array(_) | Type::Data(_) => self.plain.sort(ty),
        };
        self.names.insert(ty.clone(), name.clone());
        name
    }
}

fn accessors(seq: &str, element: &str) -> String {
    format!("(declare-fun {seq}.len ({seq}) Int)(declare-fun {seq}.at ({seq} Int) {element})\n")
}
