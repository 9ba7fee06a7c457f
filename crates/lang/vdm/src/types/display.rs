//! Types as VDM text.

use super::{Signature, Type, Types};
use crate::checked::ModuleId;

/// How tightly a type's outermost constructor binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Function,
    Union,
    Product,
    Prefix,
}

/// Whether to write the module before a name that it defines.
type Qualifies<'a> = &'a dyn Fn(ModuleId, &str) -> bool;

impl Types {
    /// The type as it is written in `module`: the names of other modules are qualified.
    pub fn display(&self, ty: &Type, module: Option<ModuleId>) -> String {
        self.display_with(ty, &|owner, _| self.module_names[owner.index()] != "DEFAULT" && module != Some(owner))
    }

    pub fn display_with(&self, ty: &Type, qualifies: Qualifies) -> String {
        self.text(ty, qualifies, Level::Function)
    }

    fn text(&self, ty: &Type, qualifies: Qualifies, least: Level) -> String {
        let at = |ty: &Type, level| self.text(ty, qualifies, level);
        let list =
            |types: &[Type], separator, level| types.iter().map(|ty| at(ty, level)).collect::<Vec<_>>().join(separator);
        let arrow = |signature: &Signature, arrow| {
            let parameters = list(&signature.parameters, " * ", Level::Prefix);
            let parameters = if parameters.is_empty() { "()" } else { &parameters };
            (format!("{parameters} {arrow} {}", at(&signature.result, Level::Function)), Level::Function)
        };
        let collection = |word, element: &Type, non_empty: bool| {
            (format!("{word}{} of {}", if non_empty { "1" } else { "" }, at(element, Level::Prefix)), Level::Prefix)
        };
        let atom = |text: String| (text, Level::Prefix);
        let (text, level) = match ty {
            Type::Basic(basic) => atom(basic.keyword().into()),
            Type::Quote(name) => atom(format!("<{name}>")),
            Type::Nil => atom("nil".into()),
            Type::Named(id) | Type::Record(id) | Type::Maximal(id) => {
                let declared = self.declared(*id);
                let owner = &self.module_names[declared.module.index()];
                let mark = if matches!(ty, Type::Maximal(_)) && declared.has_invariant { "!" } else { "" };
                if !qualifies(declared.module, &declared.name) {
                    atom(format!("{}{mark}", declared.name))
                } else {
                    atom(format!("{owner}`{}{mark}", declared.name))
                }
            }
            Type::Union(members) if members.contains(&Type::Nil) => {
                let rest = Type::union(members.iter().filter(|member| **member != Type::Nil).cloned());
                atom(format!("[{}]", at(&rest, Level::Function)))
            }
            Type::Union(members) => (list(members, " | ", Level::Product), Level::Union),
            Type::Product(parts) => (list(parts, " * ", Level::Prefix), Level::Product),
            Type::Set { element, non_empty } => collection("set", element, *non_empty),
            Type::Seq { element, non_empty } => collection("seq", element, *non_empty),
            Type::Map { from, to, injective } => {
                let word = if *injective { "inmap" } else { "map" };
                atom(format!("{word} {} to {}", at(from, Level::Prefix), at(to, Level::Prefix)))
            }
            Type::Function { signature, total } => arrow(signature, if *total { "+>" } else { "->" }),
            Type::Operation(signature) => arrow(signature, "==>"),
            Type::Parameter(name) => atom(format!("@{name}")),
            Type::Class(class) => atom(self.module_names[class.index()].to_string()),
            Type::Any | Type::Never => atom("?".into()),
            Type::Void => atom("()".into()),
        };
        if level < least { format!("({text})") } else { text }
    }
}
