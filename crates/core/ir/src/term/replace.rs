//! Puts a value for one variable in a simplified term, at the cost of the parts that mention it alone.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Term, Var};

impl Term {
    /// Whether the variable is free here.
    pub fn mentions(&self, var: &Var) -> bool {
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        while let Some(term) = pending.pop() {
            if term == &**var {
                return true;
            }
            if term.may_mention(var) && seen.insert(term) {
                let parts = term.children();
                pending.extend(&parts[..parts.len() - usize::from(term.bound_vars().contains(var))]);
            }
        }
        false
    }

    /// The variables that this term binds in its last child.
    pub fn bound_vars(&self) -> &[Var] {
        match self.kind() {
            Kind::Const(_) | Kind::Var { .. } | Kind::App(..) => &[],
            Kind::Quantified(_, vars, _) => vars,
            Kind::Ranged(_, var, _) | Kind::Bound(_, var, _) => std::slice::from_ref(var),
        }
    }

    /// Like [`Term::instantiate`], where this term and the value are simplified.
    pub fn replace(&self, var: &Var, value: &Term) -> Term {
        Replacement { var, value, done: FxHashMap::default() }.apply(self)
    }

    /// This term with other children and bound variables, simplified.
    pub fn rebuilt(&self, bound: &[Var], mut parts: Vec<Term>) -> Term {
        match self.kind() {
            Kind::Const(_) | Kind::Var { .. } => self.clone(),
            Kind::App(op, _) => Term::simplify(op.clone(), parts),
            Kind::Quantified(quantifier, ..) => Term::quantified(*quantifier, bound.to_vec(), parts.remove(0)),
            Kind::Ranged(quantifier, ..) => {
                let [low, high, body] = parts.try_into().expect("a range and a body");
                Term::over_range(*quantifier, bound[0].clone(), low, high, body)
            }
            Kind::Bound(binder, ..) => Term::bind(*binder, &bound[0], &parts[0], &parts[1]),
        }
    }
}

struct Replacement<'a> {
    var: &'a Var,
    value: &'a Term,
    done: FxHashMap<Term, Term>,
}

impl Replacement<'_> {
    fn apply(&mut self, term: &Term) -> Term {
        if term == &**self.var {
            return self.value.clone();
        }
        if !term.may_mention(self.var) || term.children().is_empty() {
            return term.clone();
        }
        if let Some(known) = self.done.get(term) {
            return known.clone();
        }
        let (last, others) = term.children().split_last().expect("a child");
        let mut parts = Vec::from_iter(others.iter().map(|part| self.apply(part)));
        let (mut bound, mut last) = (term.bound_vars().to_vec(), last.clone());
        if bound.is_empty() || (!bound.contains(self.var) && last.mentions(self.var)) {
            for captor in bound.iter_mut().filter(|var| self.value.mentions(var)) {
                (*captor, last) = last.opened(captor);
            }
            last = self.apply(&last);
        }
        parts.push(last);
        let result = if parts == term.children() { term.clone() } else { term.rebuilt(&bound, parts) };
        self.done.insert(term.clone(), result.clone());
        result
    }
}
