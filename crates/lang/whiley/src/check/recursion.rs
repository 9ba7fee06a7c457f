//! Types that are defined by themselves.

use rustc_hash::FxHashMap;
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
    let refusal = |id: usize, problem: &str| {
        let name = &program.constraints[id].name;
        Diagnostic::error(name.span, format!("`{}` {problem}", name.text))
            .help("a recursive type needs a base case and a record or an array, as in `null|{List next}`")
    };
    if !pending.is_empty() {
        return errors
            .extend(pending.into_iter().map(|id| refusal(id, "has no values: it has no case that is not recursive")));
    }
    let mut heights = FxHashMap::default();
    for id in 0..types.definitions.len() {
        let body = types.definitions[id].body;
        let mut unguarded = Unguarded { types, path: vec![DefinitionId(id)], heights: &mut heights, deepest: 0 };
        match unguarded.strip(body) {
            _ if unguarded.deepest > limits::NESTING => {
                return errors.push(Diagnostic::too_deep(program.constraints[id].name.span));
            }
            Some(body) => types.definitions[id].body = body,
            None => return errors.push(refusal(id, "is defined by itself")),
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
    /// The names from which no unguarded path leads to a cycle, each with the length of its longest.
    heights: &'a mut FxHashMap<Type, usize>,
    /// The length of the longest path so far.
    deepest: usize,
}

impl Unguarded<'_> {
    /// `ty` without those mentions. None if dropping them would change its meaning.
    fn strip(&mut self, ty: Type) -> Option<Type> {
        match self.types.kind(ty) {
            Kind::Named(..) if let Some(height) = self.heights.get(&ty) => {
                self.deepest = self.deepest.max(self.path.len() + height);
                Some(ty)
            }
            Kind::Named(id, arguments) if arguments.is_empty() && self.path.contains(&id) => Some(Type::VOID),
            Kind::Named(..) if self.deepest > limits::NESTING => None,
            Kind::Named(id, _) => {
                let body = self.types.unfold(ty);
                self.path.push(id);
                let outer = std::mem::replace(&mut self.deepest, self.path.len());
                let stripped = self.strip(body)?;
                self.path.pop();
                let height = self.deepest - self.path.len();
                self.deepest = self.deepest.max(outer);
                if stripped == body {
                    self.heights.insert(ty, height);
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
