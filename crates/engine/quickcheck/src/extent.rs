//! What a formula's truth says of one variable. Proofs by exhaustion rest on this, so it may say too little but never
//! too much.

use verif_eval::{Limits, Machine};
use verif_ir::{Binder, Deadline, IBig, Kind, Op, ProcedureId, Set, Term, Value, Var};

/// The subterms that are looked at for one formula.
const FUEL: usize = 200;

/// The steps allowed to a bound.
const BOUND_STEPS: u64 = 20_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Extent {
    /// Like `most`, this speaks only of integers, and includes the bound.
    pub least: Option<i64>,
    pub most: Option<i64>,
    /// The only values, boxed.
    pub among: Option<Set<Value>>,
}

impl Extent {
    /// The values of `subject` for which all the formulas can be true, where the `known` variables have these values.
    pub fn of(machine: &Machine, formulas: &[Term], subject: &Var, known: Vec<(Var, Value)>) -> Extent {
        let mut reader = Reader { machine, fuel: FUEL };
        reader.all(formulas, &Scope { aliases: vec![subject.clone()], known })
    }

    pub fn of_predicate(machine: &Machine, id: ProcedureId) -> Extent {
        let predicate = &machine.procedures()[id.0];
        Extent::of(machine, predicate.definition().cloned().as_slice(), &predicate.inputs[0], Vec::new())
    }

    pub fn at_least(least: i64) -> Extent {
        Extent { least: Some(least), ..Extent::default() }
    }

    fn listed(values: &[Value]) -> Extent {
        Extent { among: Some(values.iter().map(Value::boxed).collect()), ..Extent::default() }
    }

    pub fn and(self, other: Extent) -> Extent {
        let among = match (self.among, other.among) {
            (Some(a), Some(b)) => Some(a.intersection(&b).cloned().collect()),
            (a, b) => a.or(b),
        };
        Extent { least: self.least.max(other.least), most: self.most.into_iter().chain(other.most).min(), among }
    }

    fn or(self, other: Extent) -> Extent {
        Extent {
            least: self.least.min(other.least),
            most: self.most.zip(other.most).map(|(a, b)| a.max(b)),
            among: self.among.zip(other.among).map(|(a, b)| a.union(&b).cloned().collect()),
        }
    }
}

#[derive(Clone, Default)]
struct Scope {
    /// The variables that hold the subject.
    aliases: Vec<Var>,
    known: Vec<(Var, Value)>,
}

impl Scope {
    fn is_subject(&self, term: &Term) -> bool {
        match term.as_app() {
            Some((Op::Coerce(_) | Op::ToReal | Op::Check(_), [.., inner])) => self.is_subject(inner),
            _ => self.aliases.iter().any(|alias| **alias == *term),
        }
    }
}

struct Reader<'r> {
    machine: &'r Machine<'r>,
    fuel: usize,
}

impl Reader<'_> {
    fn all(&mut self, formulas: &[Term], scope: &Scope) -> Extent {
        formulas.iter().fold(Extent::default(), |so_far, formula| so_far.and(self.formula(formula, scope)))
    }

    fn formula(&mut self, formula: &Term, scope: &Scope) -> Extent {
        self.read(formula, scope).unwrap_or_default()
    }

    fn read(&mut self, formula: &Term, scope: &Scope) -> Option<Extent> {
        self.fuel = self.fuel.checked_sub(1)?;
        if let Kind::Bound(Binder::Let, var, parts) = formula.kind() {
            let mut inner = scope.clone();
            self.bind(&mut inner, var, &parts[0], scope);
            return self.read(&parts[1], &inner);
        }
        match formula.as_app()? {
            (Op::And | Op::Check(_), parts) => Some(self.all(parts, scope)),
            (Op::Or, parts) => parts.iter().map(|part| self.formula(part, scope)).reduce(Extent::or),
            (Op::Coerce(_), [inner]) => self.read(inner, scope),
            (Op::Call(call), args) => {
                let (callee, mut inner) = (&self.machine.procedures()[call.procedure.0], Scope::default());
                let body = callee.definition()?;
                callee.inputs.iter().zip(args).for_each(|(var, arg)| self.bind(&mut inner, var, arg, scope));
                self.read(body, &inner)
            }
            (Op::Eq, [a, b]) if scope.is_subject(a) => Some(Extent::listed(&[self.value(b, scope)?])),
            (Op::Eq, [a, b]) if scope.is_subject(b) => Some(Extent::listed(&[self.value(a, scope)?])),
            (Op::Member, [item, set]) if scope.is_subject(item) => match set.as_app() {
                Some((Op::Range, [low, high])) => {
                    let above = self.ordered(low, item, false, scope).unwrap_or_default();
                    Some(above.and(self.ordered(item, high, true, scope).unwrap_or_default()))
                }
                _ => Some(Extent::listed(self.value(set, scope)?.parts())),
            },
            (op @ (Op::Le | Op::Lt), [a, b]) | (op @ (Op::Ge | Op::Gt), [b, a]) => {
                self.ordered(a, b, matches!(op, Op::Lt | Op::Gt), scope)
            }
            _ => None,
        }
    }

    fn ordered(&mut self, low: &Term, high: &Term, is_strict: bool, scope: &Scope) -> Option<Extent> {
        if scope.is_subject(low) {
            let bound = self.value(high, scope)?.as_rational()?;
            let most = if is_strict { bound.ceil() - IBig::ONE } else { bound.floor() };
            Some(Extent { most: most.try_into().ok(), ..Extent::default() })
        } else {
            let bound = scope.is_subject(high).then(|| self.value(low, scope))??.as_rational()?;
            let least = if is_strict { bound.floor() + IBig::ONE } else { bound.ceil() };
            least.try_into().ok().map(Extent::at_least)
        }
    }

    fn bind(&mut self, inner: &mut Scope, var: &Var, source: &Term, outer: &Scope) {
        inner.aliases.retain(|other| other != var);
        inner.known.retain(|(other, _)| other != var);
        if outer.is_subject(source) {
            inner.aliases.push(var.clone());
        } else {
            inner.known.extend(self.value(source, outer).map(|value| (var.clone(), value)));
        }
    }

    /// Only a term that does not depend on the subject, nor on a choice, has one.
    fn value(&self, term: &Term, scope: &Scope) -> Option<Value> {
        let known = |var: &Var| scope.known.iter().find(|(other, _)| other == var).map(|(_, value)| value.clone());
        let run = self.machine.evaluate(term, known, Limits { steps: BOUND_STEPS, deadline: Deadline::NEVER });
        run.result.filter(|_| !run.chose)
    }
}
