use rustc_hash::FxHashMap;
use verif_ir::{Kind, Op, Quantifier, Term, Value, Var};

/// A quantifier over a longer range has no value.
const MOST_INSTANCES: i64 = 256;

/// Values for some variables, and with them for terms.
///
/// A term has no value where it depends on a variable without one, a call, an unbounded quantifier, or an operator
/// outside its domain.
/// A connective has one whenever the other operands decide it.
#[derive(Clone, Debug, Default)]
pub struct Valuation(FxHashMap<Term, Option<Value>>);

impl Valuation {
    pub fn new<'a>(vars: impl IntoIterator<Item = &'a Var>, values: impl IntoIterator<Item = Value>) -> Self {
        Valuation(vars.into_iter().map(Var::term).zip(values.into_iter().map(Some)).collect())
    }

    pub fn holds(&mut self, formula: &Term) -> Option<bool> {
        self.value(formula)?.as_bool()
    }

    pub fn values(&mut self, terms: &[Term]) -> Option<Vec<Value>> {
        terms.iter().map(|term| self.value(term)).collect()
    }

    pub fn value(&mut self, term: &Term) -> Option<Value> {
        let value = match term.kind() {
            Kind::Const(value) => return Some(value.clone()),
            _ if let Some(known) = self.0.get(term) => return known.clone(),
            Kind::Var { .. } | Kind::Quantified(..) => None,
            Kind::Ranged(quantifier, var, parts) => self.search(*quantifier, var, parts),
            Kind::App(op, operands) => self.apply(op, operands),
        };
        self.0.insert(term.clone(), value.clone());
        value
    }

    fn search(&mut self, quantifier: Quantifier, var: &Var, [low, high, body]: &[Term; 3]) -> Option<Value> {
        let (Value::Int(low), Value::Int(high)) = (self.value(low)?, self.value(high)?) else { return None };
        (high.checked_sub(low)? <= MOST_INSTANCES).then_some(())?;
        let known = self.0.iter().filter(|(term, _)| term.depth() == 0);
        let outer = Valuation(known.map(|(term, value)| (term.clone(), value.clone())).collect());
        let instance = |index: i64| {
            let mut inner = outer.clone();
            inner.0.insert(var.term(), Some(Value::Int(index)));
            inner.holds(body)
        };
        some_is(quantifier == Quantifier::Exists, (low..high).map(instance))
    }

    fn apply(&mut self, op: &Op, operands: &[Term]) -> Option<Value> {
        match (op, operands) {
            (Op::And, _) => some_is(false, operands.iter().map(|operand| self.holds(operand))),
            (Op::Or, _) => some_is(true, operands.iter().map(|operand| self.holds(operand))),
            (Op::Implies, [a, b]) => some_is(true, [self.holds(a).map(|a| !a), self.holds(b)]),
            (Op::Ite, [condition, a, b]) => {
                let chosen = if self.holds(condition)? { a } else { b };
                self.value(chosen)
            }
            _ => op.apply(&self.values(operands)?).ok(),
        }
    }
}

/// A disjunction if `decisive` is true, and otherwise a conjunction, of operands that may have no value.
pub fn some_is(decisive: bool, operands: impl IntoIterator<Item = Option<bool>>) -> Option<Value> {
    let mut result = Some(!decisive);
    for operand in operands {
        match operand {
            Some(b) if b == decisive => return Some(decisive.into()),
            Some(_) => {}
            None => result = None,
        }
    }
    result.map(Value::Bool)
}
