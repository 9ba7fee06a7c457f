//! Whether one type is definitely within another, and whether two may share a value.

use rustc_hash::FxHashSet;

use super::{Signature, Type, Types};

impl Types {
    /// Whether every value of `ty` is certainly one of `of`, invariants included.
    pub fn is_subtype(&self, ty: &Type, of: &Type) -> bool {
        ty == of || Comparison::new(self).within(ty, of)
    }

    /// Whether the type checker accepts `ty` where `expected` is wanted: the two may share a value. Invariants are
    /// ignored, and two collections must be able to share an element unless one is written as empty.
    pub fn overlaps(&self, ty: &Type, expected: &Type) -> bool {
        ty == expected || Comparison::new(self).meets(ty, expected)
    }
}

/// Both relations are coinductive: a pair that comes up again inside itself is taken to hold.
struct Comparison<'a> {
    types: &'a Types,
    assumed: FxHashSet<(Type, Type)>,
    /// The members of `assumed`, in order, so that a failure can take back what rested on it.
    trail: Vec<(Type, Type)>,
    failed: FxHashSet<(Type, Type)>,
}

impl<'a> Comparison<'a> {
    fn new(types: &'a Types) -> Self {
        Comparison { types, assumed: FxHashSet::default(), trail: Vec::new(), failed: FxHashSet::default() }
    }

    fn assuming(&mut self, a: &Type, b: &Type, test: impl FnOnce(&mut Self) -> bool) -> bool {
        let pair = (a.clone(), b.clone());
        if self.failed.contains(&pair) {
            return false;
        }
        if !self.assumed.insert(pair.clone()) {
            return true;
        }
        let mark = self.trail.len();
        self.trail.push(pair.clone());
        let holds = test(self);
        if !holds {
            for taken_back in self.trail.drain(mark..) {
                self.assumed.remove(&taken_back);
            }
            self.failed.insert(pair);
        }
        holds
    }

    fn within(&mut self, ty: &Type, of: &Type) -> bool {
        use Type::*;
        let types = self.types;
        match (ty, of) {
            _ if ty == of => true,
            (Never, _) | (_, Any) => true,
            (Union(members), _) => members.iter().all(|member| self.within(member, of)),
            (_, Union(members)) if members.binary_search(ty).is_ok() => true,
            (Named(id), _) => {
                self.assuming(ty, of, |this| this.within_part(ty, of) || this.within(&types.underlying(*id), of))
            }
            (_, Named(_)) => self.assuming(ty, of, |this| this.within_part(ty, of)),
            (_, Union(_)) => self.within_part(ty, of),
            (Basic(a), Basic(b)) => a.is_numeric() && b.is_numeric() && a <= b,
            (Record(a), Maximal(b)) => a == b,
            (Maximal(a), Record(b)) => a == b && !types.declared(*a).has_invariant,
            (Class(a), Class(b)) => types.is_subclass(*a, *b),
            (Product(a), Product(b)) => a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| self.within(a, b)),
            (Set { element: a, non_empty: has }, Set { element: b, non_empty: needs })
            | (Seq { element: a, non_empty: has }, Seq { element: b, non_empty: needs }) => {
                has >= needs && self.within(a, b)
            }
            (Map { from, to, injective: has }, Map { from: keys, to: values, injective: needs }) => {
                has >= needs && self.within(from, keys) && self.within(to, values)
            }
            (Function { signature: a, total: has }, Function { signature: b, total: needs }) => {
                has >= needs && self.signature_within(a, b)
            }
            (Operation(a), Operation(b)) => self.signature_within(a, b),
            _ => false,
        }
    }

    /// Whether `ty` is within a member of the union `of`, or within what the name `of` stands for.
    fn within_part(&mut self, ty: &Type, of: &Type) -> bool {
        match of {
            Type::Union(members) => members.iter().any(|member| self.within(ty, member)),
            Type::Named(id) => !self.types.declared(*id).has_invariant && self.within(ty, &self.types.underlying(*id)),
            _ => false,
        }
    }

    fn signature_within(&mut self, a: &Signature, b: &Signature) -> bool {
        a.parameters.len() == b.parameters.len()
            && a.parameters.iter().zip(&b.parameters).all(|(a, b)| self.within(b, a))
            && self.within(&a.result, &b.result)
    }

    fn meets(&mut self, a: &Type, b: &Type) -> bool {
        use Type::*;
        let types = self.types;
        match (a, b) {
            _ if a == b => true,
            (Any | Never, _) | (_, Any | Never) => true,
            (_, Union(members)) if members.binary_search(a).is_ok() => true,
            (Union(members), _) => members.iter().any(|member| self.meets(member, b)),
            (_, Union(members)) => members.iter().any(|member| self.meets(a, member)),
            (Named(id), _) => self.assuming(a, b, |this| this.meets(&types.underlying(*id), b)),
            (_, Named(id)) => self.assuming(a, b, |this| this.meets(a, &types.underlying(*id))),
            (Void, _) | (_, Void) => false,
            (Parameter(_), _) | (_, Parameter(_)) => true,
            (Basic(a), Basic(b)) => a.is_numeric() && b.is_numeric(),
            (Record(a) | Maximal(a), Record(b) | Maximal(b)) => a == b,
            (Class(a), Class(b)) => types.is_subclass(*a, *b) || types.is_subclass(*b, *a),
            (Product(a), Product(b)) => self.all_meet(a, b),
            (Set { element: a, non_empty: x }, Set { element: b, non_empty: y })
            | (Seq { element: a, non_empty: x }, Seq { element: b, non_empty: y }) => {
                !(**a == Never && !x && *y || **b == Never && !y && *x) && self.meets(a, b)
            }
            (Map { from, to, .. }, Map { from: keys, to: values, .. }) => {
                self.meets(from, keys) && self.meets(to, values)
            }
            (Function { signature: a, .. }, Function { signature: b, .. }) | (Operation(a), Operation(b)) => {
                self.all_meet(&a.parameters, &b.parameters) && self.meets(&a.result, &b.result)
            }
            _ => false,
        }
    }

    fn all_meet(&mut self, a: &[Type], b: &[Type]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.meets(a, b))
    }
}
