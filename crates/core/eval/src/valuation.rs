use rustc_hash::FxHashMap;
use verif_ir::{Binder, Deadline, Kind, Op, Quantifier, Term, Type, Value, Var};

use crate::{Limits, Machine};

const CALL_STEPS: u64 = 20_000;

/// A quantifier over a longer range has no value.
const MOST_INSTANCES: i64 = 256;

/// Values for some variables, and with them for terms.
///
/// A term has no value where it depends on a variable without one, a call, a pick, an unbounded quantifier, or an operator
/// outside its domain. A connective has one whenever the other operands decide it.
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
        self.value_with(term, None)
    }

    /// With a machine of the term's program, calls that return soon have a value too.
    pub fn value_with(&mut self, term: &Term, machine: Option<&Machine>) -> Option<Value> {
        let value = match term.kind() {
            Kind::Const(value) => return Some(value.clone()),
            _ if let Some(known) = self.0.get(term) => return known.clone(),
            Kind::Var { .. } | Kind::Quantified(..) => None,
            Kind::Bound(binder, var, parts) => self.bind(*binder, var, parts, term.ty(), machine),
            Kind::Ranged(quantifier, var, parts) => self.search(*quantifier, var, parts, machine),
            Kind::App(op, operands) => self.apply(op, operands, machine),
        };
        self.0.insert(term.clone(), value.clone());
        value
    }

    fn search(
        &mut self,
        quantifier: Quantifier,
        var: &Var,
        parts: &[Term; 3],
        machine: Option<&Machine>,
    ) -> Option<Value> {
        let [low, high, body] = parts;
        let (Value::Int(low), Value::Int(high)) = (self.value_with(low, machine)?, self.value_with(high, machine)?)
        else {
            return None;
        };
        (high.checked_sub(low)? <= MOST_INSTANCES).then_some(())?;
        let instance = self.instances(var, body, machine);
        some_is(quantifier == Quantifier::Exists, (low..high).map(|index| instance(&Value::Int(index))?.as_bool()))
    }

    fn bind(
        &mut self,
        binder: Binder,
        var: &Var,
        parts: &[Term; 2],
        ty: &Type,
        machine: Option<&Machine>,
    ) -> Option<Value> {
        let source = self.value_with(&parts[0], machine)?;
        let instance = self.instances(var, &parts[1], machine);
        let items = source.parts().iter();
        let pushed: Vec<Value> = match binder {
            Binder::Let => return instance(&source),
            _ if items.len() > MOST_INSTANCES as usize => return None,
            Binder::Forall | Binder::Exists => {
                return some_is(binder == Binder::Exists, items.map(|item| instance(item)?.as_bool()));
            }
            Binder::Gather => {
                items.map(|item| Some(instance(item)?.parts().to_vec())).collect::<Option<Vec<_>>>()?.concat()
            }
            Binder::Tabulate => {
                items.map(|item| Some([item.clone(), instance(item)?])).collect::<Option<Vec<_>>>()?.concat()
            }
        };
        Value::collection(ty, pushed)
    }

    /// The body's value for each value of a variable that it binds.
    fn instances<'a>(
        &mut self,
        var: &'a Var,
        body: &'a Term,
        machine: Option<&'a Machine<'a>>,
    ) -> impl Fn(&Value) -> Option<Value> + use<'a> {
        let outer = Valuation(body.vars().iter().map(|var| (var.term(), self.value(var))).collect());
        move |value| {
            let mut inner = outer.clone();
            inner.0.insert(var.term(), Some(value.clone()));
            inner.value_with(body, machine)
        }
    }

    fn apply(&mut self, op: &Op, operands: &[Term], machine: Option<&Machine>) -> Option<Value> {
        let mut value = |term: &Term| self.value_with(term, machine);
        let mut holds = |term: &Term| value(term)?.as_bool();
        match (op, operands) {
            (Op::And, _) => some_is(false, operands.iter().map(holds)),
            (Op::Or, _) => some_is(true, operands.iter().map(holds)),
            (Op::Implies, [a, b]) => some_is(true, [holds(a).map(|a| !a), holds(b)]),
            (Op::Ite, [condition, a, b]) => {
                let chosen = if holds(condition)? { a } else { b };
                value(chosen)
            }
            _ => {
                let values: Vec<Value> = operands.iter().map(value).collect::<Option<_>>()?;
                let Op::Call(call) = op else { return op.apply(&values).ok() };
                let limits = Limits { steps: CALL_STEPS, deadline: Deadline::NEVER };
                let run = machine?.at(call.procedure).run(&values, &mut |_| Value::Null, limits);
                run.result.filter(|_| !run.chose)
            }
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
