//! Types that are defined by themselves.

use rustc_hash::FxHashSet;
use verif_source::{Diagnostic, limits};

use crate::typed::Program;
use crate::types::{DefinitionId, Kind, Type, Types};

/// Refuses a type with no base case, and rewrites `T is T|null` as `T is null`, so that unfolding always ends.
pub fn check(program: &mut Program, errors: &mut Vec<Diagnostic>) {
    let types = &mut program.types;
    let mut grounded = vec![false; types.definitions.len()];
    let mut pending: Vec<usize> = (0..grounded.len()).collect();
    loop {
        let before = pending.len();
        pending.retain(|&id| {
            grounded[id] = has_base_case(types, types.definitions[id].body, &grounded);
            !grounded[id]
        });
        // Definitions come in either order, and each sweep settles a whole chain that runs its way.
        pending.reverse();
        if pending.len() == before {
            break;
        }
    }
    pending.sort_unstable();
    let mut refuse = |id: usize, problem: &str| {
        let name = &program.constraints[id].name;
        let error = Diagnostic::error(name.span, format!("`{}` {problem}", name.text));
        errors
            .push(error.help("a recursive type needs a base case and a record or an array, as in `null|{List next}`"));
    };
    if !pending.is_empty() {
        return pending.into_iter().for_each(|id| refuse(id, "has no values: it has no case that is not recursive"));
    }
    let mut clean = FxHashSet::default();
    for id in 0..types.definitions.len() {
        let body = types.definitions[id].body;
        match (Unguarded { types, path: vec![DefinitionId(id)], clean: &mut clean }).strip(body) {
            Some(body) => types.definitions[id].body = body,
            None => return refuse(id, "is defined by itself"),
        }
    }
}

fn has_base_case(types: &Types, ty: Type, grounded: &[bool]) -> bool {
    match types.kind(ty) {
        Kind::Named(id, _) => grounded[id.0],
        Kind::Callable(_) => true,
        _ => {
            let parts = types.parts(ty);
            parts.is_empty() || parts.into_iter().any(|part| has_base_case(types, part, grounded))
        }
    }
}

/// Finds the mentions of a type in its own definition that no record, array, tuple or reference guards.
struct Unguarded<'a> {
    types: &'a mut Types,
    path: Vec<DefinitionId>,
    /// Names from which no unguarded path leads to a cycle.
    clean: &'a mut FxHashSet<Type>,
}

impl Unguarded<'_> {
    /// `ty` without those mentions. None if dropping them would change its meaning.
    fn strip(&mut self, ty: Type) -> Option<Type> {
        match self.types.kind(ty) {
            Kind::Named(..) if self.clean.contains(&ty) => Some(ty),
            Kind::Named(id, arguments) if arguments.is_empty() && self.path.contains(&id) => Some(Type::VOID),
            Kind::Named(..) if self.path.len() > limits::NESTING => None,
            Kind::Named(id, _) => {
                let body = self.types.unfold(ty);
                self.path.push(id);
                let stripped = self.strip(body)?;
                self.path.pop();
                if stripped == body {
                    self.clean.insert(ty);
                    return Some(ty);
                }
                (!self.types.is_constrained(ty)).then_some(stripped)
            }
            Kind::Union(members) => {
                let members = members.iter().map(|&member| self.strip(member)).collect::<Option<Vec<_>>>()?;
                Some(self.types.union(members))
            }
            Kind::Intersection(_) | Kind::Negation(_) => {
                self.types.parts(ty).into_iter().all(|part| self.strip(part) == Some(part)).then_some(ty)
            }
            _ => Some(ty),
        }
    }
}
