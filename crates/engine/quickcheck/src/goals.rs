//! For each check in a procedure, a formula over its inputs that leads there and breaks it.
//!
//! A goal is only a guide for a repair. It takes each loop to be in its first pass, and forgets what branches and
//! calls have assigned.

use verif_ir::{
    Binder, Callee, Duty, Kind, ObligationId, Op, Procedure, ProcedureId, Set, Statement, StatementKind, Term, Var,
};

/// A check that lies further down a path gets no goal.
const MOST_STEPS: usize = 48;

/// One thing on the way to a check.
enum Step {
    Given(Term),
    /// By `Let`, or by `Exists` for some element.
    Bound(Binder, Var, Term),
}

struct Walk<'w> {
    procedures: &'w [Procedure],
    is_wanted: &'w dyn Fn(ObligationId) -> bool,
    path: Vec<Step>,
    seen: Set<Term>,
    goals: Vec<(ObligationId, Term)>,
}

/// Each goal includes as much of the precondition as is evaluated before its check.
pub(crate) fn goals(
    procedure: &Procedure,
    procedures: &[Procedure],
    is_wanted: &dyn Fn(ObligationId) -> bool,
) -> Vec<(ObligationId, Term)> {
    let mut walk = Walk { procedures, is_wanted, path: Vec::new(), seen: Set::default(), goals: Vec::new() };
    let contract = &procedure.interface.contract;
    for formula in &contract.requires {
        walk.term(formula);
        walk.path.push(Step::Given(formula.clone()));
    }
    walk.block(&procedure.body);
    contract.ensures.iter().for_each(|clause| walk.check(clause.duty, &clause.formula));
    walk.goals
}

fn not(formula: &Term) -> Term {
    Term::app(Op::Not, [formula.clone()])
}

impl Walk<'_> {
    fn under(&mut self, steps: impl IntoIterator<Item = Step>, walk: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        self.path.extend(steps);
        walk(self);
        self.path.truncate(length);
    }

    fn check(&mut self, duty: Duty, formula: &Term) {
        self.term(formula);
        self.aim(duty, formula);
    }

    fn aim(&mut self, duty: Duty, formula: &Term) {
        if let Some(id) = duty.obligation().filter(|id| self.path.len() <= MOST_STEPS && (self.is_wanted)(*id)) {
            let goal = self.path.iter().rev().fold(not(formula), |rest, step| match step {
                Step::Given(condition) => Term::app(Op::And, [condition.clone(), rest]),
                Step::Bound(binder, var, source) => Term::bound(*binder, var.clone(), source.clone(), rest),
            });
            self.goals.push((id, goal));
        }
    }

    fn call(&mut self, id: ProcedureId, duty: Duty, args: &[Term]) {
        if duty.obligation().is_some_and(self.is_wanted) {
            let callee = &self.procedures[id.0];
            // A recursive call's arguments speak of the very variables that they are for.
            let copies = Vec::from_iter(callee.inputs.iter().map(Var::fresh));
            let passed =
                copies.iter().zip(args.iter().cloned()).chain(callee.inputs.iter().zip(copies.iter().map(Var::term)));
            let steps = Vec::from_iter(passed.map(|(var, source)| Step::Bound(Binder::Let, var.clone(), source)));
            self.under(steps, |walk| walk.aim(duty, &Term::app(Op::And, &callee.interface.contract.requires[..])));
        }
    }

    fn term(&mut self, term: &Term) {
        if term.depth() == 0 || !self.seen.insert(term.clone()) {
            return;
        }
        let given = |formula: &Term, holds: bool| Step::Given(if holds { formula.clone() } else { not(formula) });
        match term.kind() {
            Kind::App(Op::Check(duty), parts) => {
                self.check(*duty, &parts[0]);
                self.under([given(&parts[0], true)], |walk| walk.term(&parts[1]));
            }
            Kind::App(Op::Ite, parts) => {
                self.term(&parts[0]);
                (1..3).for_each(|n| self.under([given(&parts[0], n == 1)], |walk| walk.term(&parts[n])));
            }
            Kind::App(op @ (Op::And | Op::Or | Op::Implies), parts) => self.under([], |walk| {
                for part in parts {
                    walk.term(part);
                    walk.path.push(given(part, *op != Op::Or));
                }
            }),
            Kind::App(op, parts) => {
                parts.iter().for_each(|part| self.term(part));
                if let Op::Call(call) = op {
                    self.call(call.procedure, call.precondition, parts);
                }
            }
            Kind::Bound(binder, var, parts) => {
                self.term(&parts[0]);
                let binder = if *binder == Binder::Let { Binder::Let } else { Binder::Exists };
                self.under([Step::Bound(binder, var.clone(), parts[0].clone())], |walk| walk.term(&parts[1]));
            }
            Kind::Ranged(_, var, parts) => {
                parts[..2].iter().for_each(|end| self.term(end));
                let range = Term::app(Op::Range, &parts[..2]);
                self.under([Step::Bound(Binder::Exists, var.clone(), range)], |walk| walk.term(&parts[2]));
            }
            Kind::Const(_) | Kind::Var { .. } | Kind::Quantified(..) => {}
        }
    }

    /// Leaves on the path what holds after the block.
    fn block(&mut self, block: &[Statement]) {
        use StatementKind::*;
        let leaves = |block: &[Statement]| matches!(block.last(), Some(Statement { kind: Return | Break(_), .. }));
        for statement in block {
            statement.terms().into_iter().for_each(|term| self.term(term));
            match &statement.kind {
                Assign(var, value) => self.path.push(Step::Bound(Binder::Let, var.clone(), value.clone())),
                Check(id, formula) => self.aim(Duty::Prove(*id), formula),
                Assume(formula) => self.path.push(Step::Given(formula.clone())),
                If(condition, then, otherwise) => {
                    self.under([Step::Given(condition.clone())], |walk| walk.block(then));
                    self.under([Step::Given(not(condition))], |walk| walk.block(otherwise));
                    self.path.extend(leaves(then).then(|| Step::Given(not(condition))));
                    self.path.extend(leaves(otherwise).then(|| Step::Given(condition.clone())));
                }
                Loop(inner) => self.under([], |walk| walk.block(&inner.body)),
                Labelled(_, body) => self.block(body),
                Call(call) => {
                    if let Callee::Procedure(id, duty) = call.callee {
                        self.call(id, duty, &call.args);
                    }
                }
                Havoc(_) | Break(_) | Return | Spawn(_) | Await(_) => {}
            }
        }
    }
}
