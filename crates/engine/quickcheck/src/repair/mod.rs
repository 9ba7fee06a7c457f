//! Changes values until a formula over them is true, where drawing them afresh would starve.
//!
//! Each step follows the formula down to one comparison that is wrong, and then follows one side of that back to the
//! part of an input which it comes from. So `k in dom m` takes a key from the map or adds one to it, and `len s = 4`
//! cuts or extends the sequence. Nothing rests on a repair: what it gives is run like any other value.

mod collections;
mod conform;
mod formulas;
mod places;
mod scope;
mod shapes;

use verif_ir::{ProcedureId, Shape, Term, Type, Value, Var};

use crate::build::Builder;
use scope::{Origin, Scope};

/// The changes for one formula.
const MOST_CHANGES: usize = 24;

/// The subterms that one repair may visit, and the steps that it may take.
const FUEL: usize = 600;
const MOST_WORK: u64 = 40_000;

/// A repair may break an invariant of a part, whose repair may break another, but no more.
const MOST_NESTED: usize = 3;

/// A variable of the formula.
pub(crate) struct Root<'r> {
    pub var: &'r Var,
    /// Without one, the value stays as it is.
    pub shape: Option<&'r Shape>,
    pub value: Value,
}

/// The values that are being changed, and the means to change them.
struct Repair<'r, 'b, 'a, 's> {
    builder: &'r mut Builder<'b, 'a>,
    roots: &'r mut [Root<'s>],
    fuel: usize,
    /// The builder's work at which this repair gives up.
    end: u64,
}

/// A value of the shape `inner`, like this one, that the predicate accepts.
pub(crate) fn invariant(builder: &mut Builder, inner: &Shape, predicate: ProcedureId, value: &Value) -> Option<Value> {
    let procedure = &builder.supply.machine.procedures()[predicate.0];
    let (body, var) = (procedure.definition()?, &procedure.inputs[0]);
    let heap = procedure.inputs.get(1).map(|var| Root { var, shape: None, value: Value::Null });
    let mut roots = Vec::from_iter([Root { var, shape: Some(inner), value: value.coerced(var.ty())? }]);
    roots.extend(heap);
    inputs(builder, &mut roots, &[body], true).then(|| roots[0].value.coerced(&value.ty()))?
}

/// Tries to make all the formulas true, and says whether they are. Unless it `insists`, values on which one fails a
/// check are often left as they are, so that a run can show the failure.
pub(crate) fn inputs(builder: &mut Builder, roots: &mut [Root], formulas: &[&Term], insists: bool) -> bool {
    if builder.repairs == MOST_NESTED {
        return false;
    }
    let (odometer, end) = (builder.odometer.take(), builder.work + MOST_WORK);
    builder.repairs += 1;
    let is_met = Repair { builder, roots, fuel: FUEL, end }.meet(formulas, insists);
    (builder.odometer, builder.repairs) = (odometer, builder.repairs - 1);
    is_met
}

impl Repair<'_, '_, '_, '_> {
    fn meet(&mut self, formulas: &[&Term], insists: bool) -> bool {
        for changes in 0..=MOST_CHANGES {
            let scope = self.scope();
            let mut truths = formulas.iter().map(|formula| (formula, self.holds(formula, &scope)));
            let Some((formula, truth)) = truths.find(|(_, truth)| *truth != Some(true)) else { return true };
            let is_left = changes == MOST_CHANGES || (truth.is_none() && !insists && self.once_in(2));
            if is_left || !formulas::turn(self, formula, truth, true, &scope) {
                break;
            }
        }
        false
    }

    fn scope(&self) -> Scope {
        let heap = || Some(Value::Heap(self.builder.cells.clone().into()));
        let heaps = self.builder.supply.machine.globals().iter().filter(|global| *global.var.ty() == Type::Heap);
        let heaps = heaps.flat_map(|global| [&global.var, &global.old]);
        let outer = heaps.fold(Scope::default(), |scope, var| scope.with(var, heap(), Origin::Fixed));
        self.roots.iter().enumerate().fold(outer, |scope, (n, root)| match root.var.ty() {
            Type::Heap => scope.with(root.var, heap(), Origin::Fixed),
            _ => scope.with(root.var, Some(root.value.clone()), Origin::Root(n)),
        })
    }

    /// Counts one subterm, unless the repair has had its share.
    fn visit(&mut self) -> Option<()> {
        self.fuel = self.fuel.checked_sub(1).filter(|_| self.builder.work < self.end)?;
        Some(())
    }

    fn value(&mut self, term: &Term, scope: &Scope) -> Option<Value> {
        (self.builder.work < self.end)
            .then(|| scope.evaluate(term, &self.builder.supply.machine, &mut self.builder.work))?
    }

    fn holds(&mut self, formula: &Term, scope: &Scope) -> Option<bool> {
        self.value(formula, scope)?.as_bool()
    }

    fn random(&mut self) -> &mut fastrand::Rng {
        &mut self.builder.chance.generator.random
    }

    fn once_in(&mut self, times: u8) -> bool {
        self.random().u8(..times) == 0
    }

    /// Tries the ways numbered up to `count`, from a random one on, until one makes a change.
    fn any(&mut self, count: usize, mut way: impl FnMut(&mut Self, usize) -> bool) -> bool {
        let first = self.random().usize(..count.max(1));
        (0..count).any(|n| self.fuel > 0 && way(self, (first + n) % count))
    }

    /// What a term stands for, one layer down: the source of a variable, the body of a `Let` or of a callee, or the
    /// branch that is taken.
    fn open(&mut self, term: &Term, scope: &Scope) -> Option<(Term, Scope)> {
        use verif_ir::{Binder, Kind, Op};
        match term.kind() {
            Kind::Var { .. } => match &scope.find(term)?.origin {
                Origin::Is(source, outer) => Some((source.clone(), outer.clone())),
                _ => None,
            },
            Kind::Bound(Binder::Let, var, parts) => {
                let value = self.value(&parts[0], scope);
                Some((parts[1].clone(), scope.with(var, value, Origin::Is(parts[0].clone(), scope.clone()))))
            }
            Kind::App(Op::Call(call), args) => {
                let body = self.builder.supply.machine.procedures()[call.procedure.0].definition()?;
                Some((body.clone(), self.callee(call.procedure, args, scope)))
            }
            Kind::App(Op::Ite, parts) => {
                Some((parts[2 - usize::from(self.holds(&parts[0], scope)?)].clone(), scope.clone()))
            }
            Kind::App(Op::Check(_) | Op::Coerce(_) | Op::ToReal, parts) => Some((parts.last()?.clone(), scope.clone())),
            _ => None,
        }
    }

    fn callee(&mut self, id: ProcedureId, args: &[Term], scope: &Scope) -> Scope {
        let inputs = self.builder.supply.machine.procedures()[id.0].inputs.iter().zip(args);
        inputs.fold(Scope::default(), |inner, (var, arg)| {
            inner.with(var, self.value(arg, scope), Origin::Is(arg.clone(), scope.clone()))
        })
    }
}
