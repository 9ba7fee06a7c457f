//! A quantifier, whichever its kind, as a claim about all values.

use verif_ir::{Datatypes, Kind, Op, Quantifier, Term, Type, Var};

/// A constant range up to this long is written out.
const MOST_EXPANDED: i64 = 24;

const MOST_WRITTEN: usize = 3_000;

/// The truth values that a formula may need to have, as a set of bits.
pub(super) type Polarity = u8;
pub(super) const TRUE: Polarity = 1;
pub(super) const FALSE: Polarity = 2;
pub(super) const EITHER: Polarity = TRUE | FALSE;

/// A quantifier read as a statement about all values: `Forall` where it is true, or `Exists` where it is false.
#[derive(Clone)]
pub struct Binder {
    /// That it is so.
    pub premise: Term,
    pub var: Var,
    pub range: Option<(Term, Term)>,
    pub set: Option<Term>,
    /// What then holds of each value.
    pub claim: Term,
}

/// Where a quantifier's variable is used as an index.
#[derive(Clone, PartialEq)]
pub struct Pattern {
    form: Form,
    ty: Type,
}

#[derive(Clone, PartialEq)]
enum Form {
    /// The variable itself, perhaps boxed.
    Plain,
    Plus(Term),
    SubtractedFrom(Term),
}

/// Whether the simplest value of the type may be no real one.
fn may_hold_cell(ty: &Type) -> bool {
    match ty {
        Type::Record(fields) => fields.iter().any(|(_, ty)| may_hold_cell(ty)),
        _ => matches!(ty, Type::Ref | Type::Heap | Type::Function | Type::Array(_) | Type::Data(_)),
    }
}

impl Pattern {
    /// `bound` are the variables of the enclosing quantifiers.
    fn of(var: &Var, index: &Term, bound: &[Var]) -> Option<Pattern> {
        let is_ground = |offset: &Term| bound.iter().all(|var| !offset.mentions(var));
        let form = match (index.ty(), var.ty()) {
            _ if !index.mentions(var) => return None,
            (Type::Int, Type::Int) if *index != **var => match (index.minus(var), index.plus(var)) {
                (offset, _) if is_ground(&offset) => Form::Plus(offset),
                (_, offset) if is_ground(&offset) => Form::SubtractedFrom(offset),
                _ => return None,
            },
            (wider, own)
                if own == wider || (own.is_boxable() && own.widens_to(wider) && var.coerce(wider) == *index) =>
            {
                Form::Plain
            }
            _ => return None,
        };
        (form != Form::Plain || index.ty() != var.ty() || *index == **var)
            .then(|| Pattern { form, ty: var.ty().clone() })
    }

    /// The value of the variable at which the index is this one.
    pub fn solve(&self, index: &Term) -> Term {
        match &self.form {
            Form::Plain if self.ty.widens_to(index.ty()) && self.ty.is_boxable() => index.coerce(&self.ty),
            Form::Plain => index.clone(),
            Form::Plus(offset) => index.minus(offset),
            Form::SubtractedFrom(offset) => offset.minus(index),
        }
    }
}

impl Binder {
    /// The set that a value must be looked for in, if it is to be known as one of those that are ranged over.
    pub fn handle(&self) -> Option<&Term> {
        self.set.as_ref().map(|set| set.narrowed_from().unwrap_or(set)).filter(|set| !set.shows_layer())
    }

    /// The places that the variable looks into, where `looks` gives a term's places and indices.
    pub fn patterns<P: PartialEq>(&self, mut looks: impl FnMut(&Term) -> Vec<(P, &Term)>) -> Vec<(P, Pattern)> {
        let (mut bound, mut found) = (vec![self.var.clone()], Vec::new());
        let membership = self.handle().map(|_| self.covers(&self.var));
        Term::visit([membership.as_ref().unwrap_or(&self.claim)], |term| {
            bound.extend(term.bound_vars().iter().cloned());
            for (place, index) in looks(term) {
                let pattern = Pattern::of(&self.var, index, &bound).map(|pattern| (place, pattern));
                found.extend(pattern.filter(|pattern| !found.contains(pattern)));
            }
            true
        });
        found
    }

    /// The term must be simplified.
    pub fn of(term: &Term) -> Option<Binder> {
        let (quantifier, var, range, set, body) = match term.kind() {
            Kind::Ranged(quantifier, var, parts) => {
                (*quantifier, var, Some((parts[0].clone(), parts[1].clone())), None, parts[2].clone())
            }
            Kind::Bound(verif_ir::Binder::Forall, var, parts) => {
                (Quantifier::Forall, var, None, Some(parts[0].clone()), parts[1].clone())
            }
            Kind::Quantified(quantifier, vars, body) => {
                (*quantifier, &vars[0], None, None, Term::quantified(*quantifier, vars[1..].to_vec(), body.clone()))
            }
            _ => return None,
        };
        let (premise, claim) = match quantifier {
            Quantifier::Forall => (term.clone(), body),
            Quantifier::Exists => (term.not(), body.not()),
        };
        Some(Binder { premise, var: var.clone(), range, set, claim })
    }

    /// The polarity at which the quantifier is universal.
    pub(super) fn polarity(&self) -> Polarity {
        if self.premise.as_app().is_some() { FALSE } else { TRUE }
    }

    /// That the claim is about this value.
    pub fn covers(&self, value: &Term) -> Term {
        let in_range = self.range.iter().map(|(low, high)| value.within(low, high));
        Term::and(in_range.chain(self.set.iter().map(|set| set.contains(value))))
    }

    pub fn at(&self, value: &Term) -> Term {
        let is_within = self.covers(value);
        if is_within.as_bool() == Some(false) {
            return Term::constant(true);
        }
        is_within.implies(&self.claim.replace(&self.var, value))
    }

    /// Whether Z3's own quantifiers say the same. They cannot where a collection depends on the variable, or over all of
    /// a sort that has more values than its type.
    pub(super) fn is_native(&self) -> bool {
        let is_exact = |var: &Var| matches!(var.ty(), Type::Bool | Type::Int | Type::Real | Type::Ref);
        let is_beyond = |term: &Term| match term.kind() {
            Kind::Quantified(_, vars, _) => !vars.iter().all(is_exact),
            _ => !term.bound_vars().is_empty() && *term.ty() != Type::Bool,
        };
        self.is_short() && !self.premise.any(is_beyond)
    }

    /// Whether the claim is short even with its shared subterms written out each time.
    fn is_short(&self) -> bool {
        let (mut pending, mut count) = (vec![&self.claim], 0);
        while let Some(term) = pending.pop().filter(|_| count < MOST_WRITTEN) {
            pending.extend(term.children());
            count += 1;
        }
        count < MOST_WRITTEN
    }

    /// Values that are worth trying although nothing need look at them.
    pub fn extremes(&self) -> Vec<Term> {
        match self.set.as_ref().map(Term::as_app) {
            Some(Some((Op::SetOf(_), items))) => items.to_vec(),
            Some(Some((Op::PowerSet, [whole]))) => vec![whole.clone(), Term::empty(whole.ty())],
            None if self.range.is_none() && !may_hold_cell(self.var.ty()) => {
                Vec::from_iter(Datatypes::default().simplest(self.var.ty()).as_ref().map(Term::literal))
            }
            _ => Vec::new(),
        }
    }

    pub fn all_values(&self) -> Option<Vec<Term>> {
        if *self.var.ty() == Type::Bool {
            return Some(vec![Term::constant(false), Term::constant(true)]);
        }
        let (low, high) = self.range.as_ref()?;
        let count = i64::try_from(high.minus(low).as_int()?).ok().filter(|&count| count <= MOST_EXPANDED)?;
        Some((0..count).map(|i| low.plus(&Term::int(i))).collect())
    }
}
