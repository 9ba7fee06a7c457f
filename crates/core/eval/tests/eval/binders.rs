//! Quantifiers, comprehensions and local definitions.

use fastrand::Rng;
use verif_eval::{Cutoff, Machine, Outcome, Valuation};
use verif_ir::{Binder, Duty, ObligationId, Op, Term, Type, Value, Var};

use crate::{function, integers, run};

/// Makes terms that have a value everywhere. Subterms and bound variables recur, as they do after a lowering.
struct Terms {
    random: Rng,
    vars: Vec<Var>,
    made: Vec<Term>,
}

impl Terms {
    fn term(&mut self, ty: &Type, depth: u32) -> Term {
        let is_usable = |term: &&Term| term.ty() == ty && term.vars().iter().all(|var| self.vars.contains(var));
        let known = Vec::from_iter(self.made.iter().chain(self.vars.iter().map(|var| &**var)).filter(is_usable));
        let term = match self.random.u8(..8) {
            n if depth == 0 || n == 0 => return known[self.random.usize(..known.len())].clone(),
            1 => Term::app(Op::Ite, [&Type::Bool, ty, ty].map(|ty| self.term(ty, depth - 1))),
            2 => self.bound(Binder::Let, ty, depth),
            _ => self.operation(ty, depth),
        };
        self.made.push(term.clone());
        term
    }

    fn bound(&mut self, binder: Binder, body: &Type, depth: u32) -> Term {
        let source = self.term(&if binder == Binder::Let { Type::Int } else { Type::set(Type::Int) }, depth - 1);
        let var = if self.random.bool() { self.vars[0].clone() } else { Var::new("x", Type::Int) };
        self.vars.push(var.clone());
        let body = self.term(body, depth - 1);
        self.vars.pop();
        Term::bound(binder, var, source, body)
    }

    fn operation(&mut self, ty: &Type, depth: u32) -> Term {
        let (int, truth, set) = (&Type::Int, &Type::Bool, &Type::set(Type::Int));
        let (op, operands) = match (ty, self.random.u8(..6)) {
            (Type::Bool, 0) => return self.bound(Binder::Forall, truth, depth),
            (Type::Bool, 1) => return self.bound(Binder::Exists, truth, depth),
            (Type::Bool, 2) => (Op::Member, vec![int, set]),
            (Type::Bool, 3) => (Op::Implies, vec![truth, truth]),
            (Type::Bool, 4) => (Op::Subset, vec![set, set]),
            (Type::Bool, _) => (Op::Lt, vec![int, int]),
            (Type::Int, 0..2) => (Op::Card, vec![set]),
            (Type::Int, 2) => (Op::Neg, vec![int]),
            (Type::Int, _) => (Op::Add, vec![int, int]),
            (_, 0) => return self.bound(Binder::Gather, set, depth),
            (_, 1) => {
                let side = if self.random.bool() { Op::Domain } else { Op::Values };
                return Term::app(side, [self.bound(Binder::Tabulate, int, depth)]);
            }
            (_, 2) => (Op::Range, vec![int, int]),
            (_, 3) => (Op::Difference, vec![set, set]),
            (_, 4) => (Op::Union, vec![set, set]),
            _ => (Op::SetOf(Type::Int), vec![int, int]),
        };
        Term::app(op, Vec::from_iter(operands.into_iter().map(|ty| self.term(ty, depth - 1))))
    }
}

#[test]
fn compiled_terms_have_the_values_that_a_walk_gives() {
    let types = [Type::Int, Type::Bool, Type::set(Type::Int)];
    let vars = Vec::from_iter(types.iter().map(|ty| Var::new("input", ty.clone())));
    for seed in 0..1_500 {
        let mut terms = Terms { random: Rng::with_seed(seed), vars: vars.clone(), made: vec![Term::int(1)] };
        let term = terms.term(&types[seed as usize % 3], 4);
        let random = &mut terms.random;
        let inputs = [Value::Int(random.i64(-2..4)), random.bool().into(), integers((0..4).filter(|_| random.bool()))];
        let compiled = run(&Machine::new(&function(&vars, term.clone())), &inputs, &[]).result;
        assert_eq!(compiled, Valuation::new(&vars, inputs).value(&term), "seed {seed}: {term}");
    }
}

#[test]
fn a_quantifier_checks_every_element_even_once_its_value_is_known() {
    let x = Var::new("x", Type::Int);
    let is_small = Term::app(Op::Lt, [x.term(), Term::int(2)]);
    let body = Term::app(Op::Check(Duty::Prove(ObligationId(0))), [is_small, Term::constant(true)]);
    let exists = function(&[], Term::bound(Binder::Exists, x, Term::constant(integers(0..3)), body));
    assert!(matches!(run(&Machine::new(&exists), &[], &[]).outcome, Outcome::Failed(_)));
}

#[test]
fn a_set_too_costly_to_build_cuts_the_run_off() {
    let range = Term::app(Op::Range, [Term::int(0), Term::int(1i64 << 40)]);
    let huge = function(&[], Term::app(Op::Card, [range]));
    assert!(matches!(run(&Machine::new(&huge), &[], &[]).outcome, Outcome::Cut(Cutoff::Steps)));
}
