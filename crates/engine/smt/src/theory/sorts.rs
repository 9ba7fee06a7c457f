//! The SMT-LIB sort of each core type, declared when first needed.

use std::fmt::Write;
use std::sync::Arc;

use verif_ir::{Map, Name, Op, ProcedureId, Program, Set, Tag, Term, Type, Value};
use verif_smtlib::Writer;

/// The boxed records that a query can tell apart. `Any` is a data type with a constructor for each layout, and one
/// for all other records.
#[derive(Clone, Debug, Default)]
pub struct Universe {
    pub(super) layouts: Set<Arc<[Name]>>,
    /// The fields that are looked for in records of unknown layout.
    pub(super) open_fields: Set<Name>,
    /// Whether it has sets, maps, characters, quotes or reals. If not, they too count as other records.
    pub is_wide: bool,
}

impl Universe {
    /// That of one procedure's own text.
    pub fn of(program: &Program, id: ProcedureId) -> Universe {
        let globals = program.globals.iter().filter(|_| program[id].is_effectful()).map(|global| &global.typing);
        Universe::of_terms(program[id].vars().map(|var| &**var).chain(program[id].terms()).chain(globals))
    }

    pub fn extend(&mut self, other: &Universe) {
        self.layouts.extend(other.layouts.iter().cloned());
        self.open_fields.extend(other.open_fields.iter().cloned());
        self.is_wide |= other.is_wide;
    }

    pub fn of_terms<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Universe {
        let mut universe = Universe::default();
        Term::visit(terms, |term| {
            universe.add_type(term.ty());
            term.as_const().into_iter().for_each(|value| universe.add_value(value));
            match term.as_app() {
                Some((Op::Has(Tag::Record(names)), _)) => _ = universe.layouts.insert(names.clone()),
                Some((Op::Has(Tag::Field(name)), _)) => _ = universe.open_fields.insert(name.clone()),
                Some((Op::Has(Tag::Set | Tag::Map | Tag::Char | Tag::Quote | Tag::Number), _)) => {
                    universe.is_wide = true
                }
                _ => {}
            }
            true
        });
        universe
    }

    fn add_type(&mut self, ty: &Type) {
        self.is_wide |= matches!(ty, Type::Set(_) | Type::Map(_) | Type::Char | Type::Quote | Type::Real);
        match ty {
            Type::Seq(element) | Type::Set(element) => self.add_type(element),
            Type::Map(parts) => [&parts.0, &parts.1].into_iter().for_each(|ty| self.add_type(ty)),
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
    /// That of `Number` is for the numbers that are no integers.
    pub(super) fn constructor(&self, tag: &Tag) -> Option<String> {
        Some(match tag {
            Tag::Number | Tag::Char | Tag::Quote | Tag::Set | Tag::Map if !self.is_wide => return None,
            Tag::Number => "any.fraction".into(),
            Tag::Char => "any.char".into(),
            Tag::Quote => "any.quote".into(),
            Tag::Set => "any.set".into(),
            Tag::Map => "any.map".into(),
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
        let wide = [("fraction", "Real"), ("char", "Int"), ("quote", "Int"), ("set", "SetAny"), ("map", "MapAny")];
        let wide = wide.into_iter().filter(|_| self.is_wide);
        for (name, sort) in scalars.into_iter().chain([("function", "Function")]).chain(wide) {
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

    /// The name of a sort that has been declared. A sequence sort `S` has the functions `S.len` and `S.at`, a set sort
    /// `S.has`, and a map sort `S.dom` and `S.at`. A record sort `R` has the constructor `R.make` and the selectors
    /// `R.0`, `R.1` and so on.
    pub fn name(&self, ty: &Type) -> &str {
        &self.names[ty]
    }

    /// Adds to `commands` what declares the sort and those within it, unless that has been done.
    pub fn declare(&mut self, ty: &Type, commands: &mut String) -> String {
        if let Some(name) = self.names.get(ty) {
            return name.clone();
        }
        let name = match ty {
            Type::Char | Type::Quote => "Int".into(),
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
                let handles = [
                    (Type::seq(Type::Any), "SeqAny"),
                    (Type::set(Type::Any), "SetAny"),
                    (Type::map(Type::Any, Type::Any), "MapAny"),
                ];
                commands.extend(handles.iter().map(|(_, name)| format!("(declare-sort {name} 0)")));
                commands.push_str(&self.universe.declare_any());
                self.names.insert(Type::Any, "Any".into());
                for (handle, name) in handles {
                    self.declare_accessors(&handle, name, commands);
                    self.names.insert(handle, name.into());
                }
                "Any".into()
            }
            Type::Seq(_) | Type::Set(_) | Type::Map(_) => {
                let parts = match ty {
                    Type::Map(parts) => vec![Type::set(parts.0.clone()), parts.1.clone()],
                    _ => Vec::from_iter(ty.member().cloned()),
                };
                parts.iter().for_each(|part| _ = self.declare(part, commands));
                if let Some(declared_with_any) = self.names.get(ty) {
                    return declared_with_any.clone();
                }
                let name = format!("Handle{}", self.names.len());
                let _ = write!(commands, "(declare-sort {name} 0)");
                self.declare_accessors(ty, &name, commands);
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

    /// The sorts of the handle's parts have been declared.
    fn declare_accessors(&self, handle: &Type, name: &str, commands: &mut String) {
        let accessors = match handle {
            Type::Seq(element) => vec![("len", "", "Int"), ("at", "Int", self.name(element))],
            Type::Set(element) => vec![("has", self.name(element), "Bool")],
            Type::Map(parts) => {
                let keys = self.name(&Type::set(parts.0.clone()));
                vec![("dom", "", keys), ("at", self.name(&parts.0), self.name(&parts.1))]
            }
            _ => Vec::new(),
        };
        for (accessor, index, result) in accessors {
            let _ = writeln!(commands, "(declare-fun {name}.{accessor} ({name} {index}) {result})");
        }
    }
}
