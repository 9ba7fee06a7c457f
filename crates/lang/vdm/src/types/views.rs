//! A type seen as a set, a sequence, a map and so on.
//!
//! Each view looks through names, keeps the alternatives of the wanted form and joins them. It is `None` if no value
//! of the type can have that form. `?` and `@T` can have every form.

use super::{Basic, Shape, Signature, Type, Types};
use crate::checked::{DefinitionId, ModuleId};

impl Types {
    /// The type's members through names and unions, so that none is `Named`, `Union` or `Never`. The invariants of
    /// the names are lost.
    pub fn alternatives<'a>(&'a self, ty: &'a Type) -> Vec<&'a Type> {
        let mut found = Vec::new();
        self.open(ty, &mut Vec::new(), &mut found);
        found
    }

    fn open<'a>(&'a self, ty: &'a Type, seen: &mut Vec<DefinitionId>, found: &mut Vec<&'a Type>) {
        for member in ty.members() {
            match member {
                Type::Named(id) if seen.contains(id) => {}
                Type::Named(id) => {
                    seen.push(*id);
                    if let Shape::Alias(inner) = &self.declared(*id).shape {
                        self.open(inner, seen, found);
                    }
                }
                _ => found.push(member),
            }
        }
    }

    /// What `pick` gives for each alternative of the wanted form, with `filled(Any)` for one of unknown form, and
    /// `filled(Never)` alone for a type without values.
    fn view<T>(&self, ty: &Type, filled: impl Fn(Type) -> T, pick: impl Fn(&Type) -> Option<T>) -> Option<Vec<T>> {
        let alternatives = self.alternatives(ty);
        if alternatives.is_empty() {
            return Some(vec![filled(Type::Never)]);
        }
        let picked = alternatives.into_iter().filter_map(|alternative| match alternative {
            Type::Any | Type::Parameter(_) => Some(filled(Type::Any)),
            _ => pick(alternative),
        });
        Some(picked.collect::<Vec<_>>()).filter(|picked| !picked.is_empty())
    }

    /// The narrowest numeric type that holds all the numbers of `ty`.
    pub fn as_number(&self, ty: &Type) -> Option<Basic> {
        let pick = |ty: &Type| match ty {
            Type::Basic(basic) if basic.is_numeric() => Some(*basic),
            _ => None,
        };
        self.view(ty, |_| Basic::Real, pick)?.into_iter().max()
    }

    /// The elements' type, and whether every such set has one.
    pub fn as_set(&self, ty: &Type) -> Option<(Type, bool)> {
        let pick = |ty: &Type| match ty {
            Type::Set { element, non_empty } => Some(((**element).clone(), *non_empty)),
            _ => None,
        };
        self.view(ty, |element| (element, false), pick).map(join_collections)
    }

    /// The elements' type, and whether every such sequence has one.
    pub fn as_seq(&self, ty: &Type) -> Option<(Type, bool)> {
        let pick = |ty: &Type| match ty {
            Type::Seq { element, non_empty } => Some(((**element).clone(), *non_empty)),
            _ => None,
        };
        self.view(ty, |element| (element, false), pick).map(join_collections)
    }

    /// The types of keys and values, and whether every such map is injective.
    pub fn as_map(&self, ty: &Type) -> Option<(Type, Type, bool)> {
        let pick = |ty: &Type| match ty {
            Type::Map { from, to, injective } => Some(((**from).clone(), (**to).clone(), *injective)),
            _ => None,
        };
        let maps = self.view(ty, |part| (part.clone(), part, false), pick)?;
        let (from, to) = (maps.iter().map(|map| map.0.clone()), maps.iter().map(|map| map.1.clone()));
        Some((Type::union(from), Type::union(to), maps.iter().all(|map| map.2)))
    }

    /// The parts of the tuples of this length.
    pub fn as_tuple(&self, ty: &Type, length: usize) -> Option<Vec<Type>> {
        let pick = |ty: &Type| match ty {
            Type::Product(parts) if parts.len() == length => Some(parts.to_vec()),
            _ => None,
        };
        let tuples = self.view(ty, |part| vec![part; length], pick)?;
        Some((0..length).map(|i| Type::union(tuples.iter().map(|parts| parts[i].clone()))).collect())
    }

    /// The type of `.#position`, counted from 1.
    pub fn tuple_part(&self, ty: &Type, position: usize) -> Option<Type> {
        let pick = |ty: &Type| match ty {
            Type::Product(parts) => parts.get(position.checked_sub(1)?).cloned(),
            _ => None,
        };
        self.view(ty, |part| part, pick).map(Type::union)
    }

    /// The functions of this many parameters. Each parameter's type is what some alternative accepts.
    pub fn as_function(&self, ty: &Type, arity: usize) -> Option<Signature> {
        let pick = |ty: &Type| match ty {
            Type::Function { signature, .. } if signature.parameters.len() == arity => Some((**signature).clone()),
            _ => None,
        };
        self.view(ty, |result| Signature { parameters: vec![Type::Any; arity], result }, pick).map(join_signatures)
    }

    /// As [`as_function`](Self::as_function), but a type of unknown form is no operation.
    pub fn as_operation(&self, ty: &Type, arity: usize) -> Option<Signature> {
        let signatures = self.alternatives(ty).into_iter().filter_map(|ty| match ty {
            Type::Operation(signature) if signature.parameters.len() == arity => Some((**signature).clone()),
            _ => None,
        });
        Some(signatures.collect::<Vec<_>>()).filter(|found| !found.is_empty()).map(join_signatures)
    }

    /// The first `count` lists of parameters of a curried type, or as many as it has, and the result after them.
    pub fn uncurried(&self, ty: &Type, count: usize) -> (Vec<Vec<Type>>, Type) {
        let (mut lists, mut result) = (Vec::new(), ty.clone());
        while lists.len() < count
            && let [only] = self.alternatives(&result)[..]
            && let Some(signature) = only.signature().cloned()
        {
            lists.push(signature.parameters.clone());
            result = signature.result.clone();
        }
        (lists, result)
    }

    /// The records among the alternatives.
    pub fn records(&self, ty: &Type) -> Vec<DefinitionId> {
        let ids = self.alternatives(ty).into_iter().filter_map(|ty| match ty {
            Type::Record(id) | Type::Maximal(id) => Some(*id),
            _ => None,
        });
        sorted(ids.collect())
    }

    /// Each record among the alternatives that has this field, with the field's position and type.
    pub fn field(&self, ty: &Type, name: &str) -> Vec<(DefinitionId, usize, &Type)> {
        let find = |id| {
            let position = self.fields(id).iter().position(|field| field.name.as_deref() == Some(name))?;
            Some((id, position, &self.fields(id)[position].ty))
        };
        self.records(ty).into_iter().filter_map(find).collect()
    }

    /// The classes among the alternatives.
    pub fn classes(&self, ty: &Type) -> Vec<ModuleId> {
        let ids = self.alternatives(ty).into_iter().filter_map(|ty| match ty {
            Type::Class(id) => Some(*id),
            _ => None,
        });
        sorted(ids.collect())
    }

    /// Whether the type says nothing of its values' form.
    pub fn is_formless(&self, ty: &Type) -> bool {
        self.view(ty, |_| (), |_| None).is_some()
    }

    /// The outermost types with an `ord` clause that `ty` leads to through names and unions.
    pub fn orders(&self, ty: &Type) -> Vec<DefinitionId> {
        let (mut found, mut seen, mut pending) = (Vec::new(), Vec::new(), vec![ty]);
        while let Some(ty) = pending.pop() {
            for member in ty.members() {
                if let Type::Named(id) | Type::Record(id) | Type::Maximal(id) = member
                    && !seen.contains(id)
                {
                    seen.push(*id);
                    match self.declared(*id) {
                        declared if declared.has_order => found.push(*id),
                        super::Declared { shape: Shape::Alias(inner), .. } => pending.push(inner),
                        _ => {}
                    }
                }
            }
        }
        found
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

fn join_collections(collections: Vec<(Type, bool)>) -> (Type, bool) {
    let non_empty = collections.iter().all(|collection| collection.1);
    (Type::union(collections.into_iter().map(|collection| collection.0)), non_empty)
}

fn join_signatures(mut signatures: Vec<Signature>) -> Signature {
    if signatures.len() == 1 {
        return signatures.remove(0);
    }
    let parameter = |i: usize| Type::union(signatures.iter().map(|signature| signature.parameters[i].clone()));
    Signature {
        parameters: (0..signatures[0].parameters.len()).map(parameter).collect(),
        result: Type::union(signatures.iter().map(|signature| signature.result.clone())),
    }
}
