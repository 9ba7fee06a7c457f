//! Invariants and contract clauses that are not in the program's text.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use verif_eval::Site;
use verif_ir::{Call, Duty, Kind, ObligationId, Op, ProcedureId, Term};

/// Something to be proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    Obligation(ObligationId),
    /// That the annotation with this index is defined and true wherever it has to be established.
    Annotation(usize),
    /// That a measure falls at the step of a recursion, or the pass of a loop, with this index.
    Descent(usize),
}

/// A precondition, a loop invariant or a postcondition. It is both assumed and claimed, as a written one is.
/// What it calls must be known to end, because no run evaluates it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Annotation {
    pub procedure: ProcedureId,
    pub site: Site,
    formula: Term,
    guarded: Term,
}

impl Annotation {
    /// The formula has no checks. They are implied, so that it would pass as written text.
    pub fn new(procedure: ProcedureId, site: Site, formula: Term) -> Self {
        Annotation { procedure, site, guarded: guard(&formula, &mut FxHashMap::default()), formula }
    }

    pub fn formula(&self) -> &Term {
        &self.formula
    }

    /// The formula with a check, on the caller's duty, before each partial operation.
    pub fn guarded(&self) -> &Term {
        &self.guarded
    }
}

fn guard(term: &Term, done: &mut FxHashMap<Term, Term>) -> Term {
    if let Some(guarded) = done.get(term) {
        return guarded.clone();
    }
    let parts: Vec<Term> = term.children().iter().map(|child| guard(child, done)).collect();
    let zero = Term::int(0);
    let (condition, value) = match term.kind() {
        Kind::Ranged(quantifier, var, _) => {
            let [low, high, body] = parts.try_into().expect("a range and a body");
            (None, Term::ranged(*quantifier, var.clone(), low, high, body))
        }
        Kind::Bound(binder, var, _) => {
            let [source, body] = parts.try_into().expect("a source and a body");
            (None, Term::bound(*binder, var.clone(), source, body))
        }
        Kind::Quantified(quantifier, vars, _) => (None, Term::quantified(*quantifier, vars.to_vec(), parts[0].clone())),
        Kind::App(Op::Call(call), _) => {
            (None, Term::app(Op::Call(Arc::new(Call { precondition: Duty::Caller, ..Call::clone(call) })), parts))
        }
        Kind::App(op, _) => {
            let condition = match (op, &parts[..]) {
                (Op::At | Op::Update, [seq, index, ..]) => {
                    let below = Term::app(Op::Lt, [index.clone(), Term::app(Op::Len, [seq.clone()])]);
                    Some(Term::app(Op::And, [Term::app(Op::Le, [zero, index.clone()]), below]))
                }
                (Op::Div | Op::Mod | Op::Quot | Op::Rem, [_, divisor]) => {
                    Some(Term::app(Op::Eq, [divisor.clone(), zero]).not())
                }
                (Op::RealDiv, [_, divisor]) => {
                    Some(Term::app(Op::Eq, [divisor.clone(), zero.coerce(divisor.ty())]).not())
                }
                (Op::Lookup, [map, key]) => {
                    Some(Term::app(Op::Member, [key.clone(), Term::app(Op::Domain, [map.clone()])]))
                }
                (Op::Repeat | Op::Pow | Op::ShiftLeft | Op::ShiftRight, [_, n]) => {
                    Some(Term::app(Op::Le, [zero, n.clone()]))
                }
                _ => None,
            };
            (condition, Term::app(op.clone(), parts))
        }
        Kind::Const(_) | Kind::Var { .. } => return term.clone(),
    };
    let guarded = match condition {
        Some(condition) => Term::app(Op::Check(Duty::Caller), [condition, value]),
        None => value,
    };
    done.insert(term.clone(), guarded.clone());
    guarded
}
