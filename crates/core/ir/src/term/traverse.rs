//! The traversals of terms. Each meets a shared node once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Term, Var};
use crate::Set;

impl Kind {
    pub(super) fn children(&self) -> &[Term] {
        match self {
            Kind::Const(_) | Kind::Var { .. } => &[],
            Kind::App(_, operands) => operands,
            Kind::Quantified(_, _, body) => std::slice::from_ref(body),
            Kind::Ranged(_, _, parts) => &parts[..],
            Kind::Bound(_, _, parts) => &parts[..],
        }
    }
}

impl Term {
    pub fn children(&self) -> &[Term] {
        self.kind().children()
    }

    /// Calls `enter` on each distinct subterm, parents first and from the left, and descends where it returns true.
    pub fn visit<'a>(roots: impl IntoIterator<Item = &'a Term>, mut enter: impl FnMut(&'a Term) -> bool) {
        let mut seen = FxHashSet::default();
        let mut stack = Vec::new();
        for root in roots {
            stack.push(root);
            while let Some(term) = stack.pop() {
                if seen.insert(term) && enter(term) {
                    stack.extend(term.children().iter().rev());
                }
            }
        }
    }

    /// Whether some subterm passes `test`.
    pub fn any(&self, mut test: impl FnMut(&Term) -> bool) -> bool {
        let mut found = false;
        Term::visit([self], |term| {
            found = found || test(term);
            !found
        });
        found
    }

    /// The free variables, in order of appearance.
    pub fn free_vars<'a>(roots: impl IntoIterator<Item = &'a Term>) -> Set<Var> {
        let mut vars = Set::default();
        Term::visit(roots, |term| match term.kind() {
            _ if term.is_ground() => false,
            Kind::Quantified(_, bound, body) => {
                vars.extend(body.vars().into_iter().filter(|var| !bound.contains(var)));
                false
            }
            Kind::Ranged(_, bound, _) | Kind::Bound(_, bound, _) => {
                let (body, outside) = term.children().split_last().expect("a binder has a body");
                vars.extend(Term::free_vars(outside));
                vars.extend(body.vars().into_iter().filter(|var| var != bound));
                false
            }
            _ => {
                vars.extend(term.as_var());
                true
            }
        });
        vars
    }

    pub fn vars(&self) -> Set<Var> {
        Term::free_vars([self])
    }

    /// The number of distinct subterms.
    pub fn size<'a>(roots: impl IntoIterator<Item = &'a Term>) -> usize {
        let mut size = 0;
        Term::visit(roots, |_| {
            size += 1;
            true
        });
        size
    }

    /// Replaces each of `vars` by the term in the same place of `terms`, and simplifies.
    pub fn instantiate(&self, vars: &[Var], terms: &[Term]) -> Term {
        Substitution::zip(vars, terms).apply(self)
    }

    pub fn simplified(&self) -> Term {
        Substitution::default().apply(self)
    }
}

/// Replaces terms by terms, all at once, and simplifies what it rebuilds.
#[derive(Clone, Debug, Default)]
pub struct Substitution {
    replacements: FxHashMap<Term, Term>,
    done: FxHashMap<Term, Term>,
}

impl Substitution {
    pub fn zip(vars: &[Var], terms: &[Term]) -> Self {
        vars.iter().map(Var::term).zip(terms.iter().cloned()).collect()
    }

    pub fn insert(&mut self, from: Term, to: Term) {
        self.replacements.insert(from, to);
        self.done = FxHashMap::default();
    }

    pub fn get(&self, from: &Term) -> Option<&Term> {
        self.replacements.get(from)
    }

    pub fn apply(&mut self, term: &Term) -> Term {
        if let Some(result) = self.replacements.get(term).or_else(|| self.done.get(term)) {
            return result.clone();
        }
        let result = match term.kind() {
            Kind::Const(value) if !term.ty().is_plain() => Term::literal(value),
            Kind::Const(_) | Kind::Var { .. } => return term.clone(),
            Kind::App(op, operands) => Term::simplify(op.clone(), self.apply_all(operands)),
            Kind::Quantified(quantifier, bound, body) => {
                // Renaming the bound variables keeps them from capturing a replacement's.
                let renamed: Vec<Var> = bound.iter().map(Var::fresh).collect();
                let mut inner = self.under(bound);
                inner.replacements.extend(bound.iter().zip(&renamed).map(|(old, new)| (old.term(), new.term())));
                Term::quantified(*quantifier, renamed, inner.apply(body))
            }
            Kind::Ranged(quantifier, bound, parts) => {
                let (low, high) = (self.apply(&parts[0]), self.apply(&parts[1]));
                let (var, body) = self.within(term, bound, &parts[2]);
                Term::over_range(*quantifier, var, low, high, body)
            }
            Kind::Bound(binder, bound, parts) => {
                let source = self.apply(&parts[0]);
                let (var, body) = self.within(term, bound, &parts[1]);
                Term::bind(*binder, &var, &source, &body)
            }
        };
        self.done.insert(term.clone(), result.clone());
        result
    }

    /// The variable and the body of `binder` afterwards.
    fn within(&self, binder: &Term, bound: &Var, body: &Term) -> (Var, Term) {
        // The bound variable stays where it captures nothing, so that equal instances are one term.
        let free = binder.vars().into_iter().filter_map(|var| self.replacements.get(&*var));
        let var = if Term::free_vars(free).contains(bound) { bound.fresh() } else { bound.clone() };
        let mut inner = self.under(std::slice::from_ref(bound));
        inner.replacements.insert(bound.term(), var.term());
        (var, inner.apply(body))
    }

    /// Under a binder, a term that has one of its variables is not the same term as outside.
    fn under(&self, bound: &[Var]) -> Substitution {
        let is_shadowed = |from: &Term| from.depth() > 0 && from.vars().iter().any(|var| bound.contains(var));
        self.replacements
            .iter()
            .filter(|(from, _)| !is_shadowed(from))
            .map(|(from, to)| (from.clone(), to.clone()))
            .collect()
    }

    pub fn apply_all(&mut self, terms: &[Term]) -> Vec<Term> {
        terms.iter().map(|term| self.apply(term)).collect()
    }
}

impl FromIterator<(Term, Term)> for Substitution {
    fn from_iter<I: IntoIterator<Item = (Term, Term)>>(pairs: I) -> Self {
        Substitution { replacements: pairs.into_iter().collect(), done: FxHashMap::default() }
    }
}
