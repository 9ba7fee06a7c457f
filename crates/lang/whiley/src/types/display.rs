//! Types as Whiley text.

use super::{Kind, Type, Types};

/// Interned types share their parts, so the text of a small one can be huge.
const LONGEST: usize = 2_000;

impl Types {
    pub fn show(&self, ty: Type) -> String {
        self.spell(ty, &[])
    }

    /// With each definition's name after its entry in `qualifiers`.
    pub fn spell(&self, ty: Type, qualifiers: &[String]) -> String {
        let mut text = Text { types: self, qualifiers, out: String::new() };
        text.ty(ty);
        text.out
    }

    /// `(a, b)`, as parameters are written.
    pub fn show_list(&self, types: &[Type]) -> String {
        let mut text = Text { types: self, qualifiers: &[], out: String::new() };
        text.list("(", types, ")");
        text.out
    }
}

struct Text<'a> {
    types: &'a Types,
    qualifiers: &'a [String],
    out: String,
}

impl Text<'_> {
    fn ty(&mut self, ty: Type) {
        if self.out.len() > LONGEST {
            return self.out.push('…');
        }
        match self.types.kind(ty) {
            Kind::Void => self.out += "void",
            Kind::Any => self.out += "any",
            Kind::Null => self.out += "null",
            Kind::Bool => self.out += "bool",
            Kind::Byte => self.out += "byte",
            Kind::Int => self.out += "int",
            Kind::Unknown(_) => self.out += "_",
            Kind::Parameter(name) => self.out += &name,
            Kind::Tuple(members) => self.list("(", &members, ")"),
            Kind::Array(element) => {
                self.operand("", element);
                self.out += "[]";
            }
            Kind::Reference(target) => self.operand("&", target),
            Kind::Negation(inner) => self.operand("!", inner),
            Kind::Union(members) => self.joined("|", &members),
            Kind::Intersection(members) => self.joined("&", &members),
            Kind::Named(id, arguments) => {
                self.out += self.qualifiers.get(id.0).map_or("", String::as_str);
                self.out += &self.types.definition(id).name;
                if !arguments.is_empty() {
                    self.list("<", &arguments, ">");
                }
            }
            Kind::Record(record) => {
                for (position, (name, field)) in record.fields.iter().enumerate() {
                    self.out += if position == 0 { "{" } else { ", " };
                    self.ty(*field);
                    self.out.extend([" ", name]);
                }
                self.out += if record.open { ", ...}" } else { "}" };
            }
            Kind::Callable(signature) => {
                self.list(if signature.is_method { "method(" } else { "function(" }, &signature.parameters, ")");
                if signature.result != Type::UNIT {
                    self.list("->(", &[signature.result], ")");
                }
            }
        }
    }

    fn operand(&mut self, prefix: &str, ty: Type) {
        self.out += prefix;
        match self.types.kind(ty) {
            Kind::Union(_) | Kind::Intersection(_) | Kind::Negation(_) | Kind::Reference(_) | Kind::Callable(_) => {
                self.list("(", &[ty], ")");
            }
            _ => self.ty(ty),
        }
    }

    fn joined(&mut self, operator: &str, members: &[Type]) {
        for (position, &member) in members.iter().enumerate() {
            self.operand(if position == 0 { "" } else { operator }, member);
        }
    }

    fn list(&mut self, open: &str, types: &[Type], close: &str) {
        self.out += open;
        for (position, &ty) in types.iter().enumerate() {
            self.out += if position == 0 { "" } else { ", " };
            self.ty(ty);
        }
        self.out += close;
    }
}
