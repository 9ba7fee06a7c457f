//! From an asserted formula to clauses.
//!
//! The formula's negation is spread into cases, each a conjunction. In a case, an atom that is true belongs to the
//! body, and the one atom that may be false is the head.

use verif_ir::horn::{Atom, Clause, Goal, Head};
use verif_ir::{Kind, Map, ObligationId, Op, Quantifier, Set, Term, Type, Var};
use verif_source::Span;

/// How many parts the cases of one assertion may have in all.
const MOST_PARTS: usize = 1_000_000;

/// A formula and the truth value that it has in a case.
type Signed = (Term, bool);

#[derive(Clone, Default)]
struct Case {
    pending: Vec<Signed>,
    body: Vec<Atom>,
    constraints: Vec<Term>,
    head: Option<Atom>,
}

/// `atoms` are the variables of `formula` that stand for applications of predicates.
pub fn split(
    formula: &Term,
    atoms: &Map<Var, Atom>,
    span: Span,
    obligation: ObligationId,
) -> Result<Vec<Clause>, String> {
    let not_horn = |why: &str| Err(format!("this is not a Horn clause: {why}"));
    let mut with_atoms = WithAtoms { atoms, known: Map::default() };
    if atoms.values().flat_map(|atom| &atom.args).any(|arg| with_atoms.contains(arg)) {
        return not_horn("a predicate is the argument of another");
    }
    let mut clauses = Vec::new();
    let mut cases = vec![Case { pending: vec![(formula.clone(), false)], ..Case::default() }];
    let mut parts = 0;
    while let Some(mut case) = cases.pop() {
        let mut seen = Set::default();
        while let Some((term, truth)) = case.pending.pop() {
            if !seen.insert((term.clone(), truth)) {
                continue;
            }
            if let Some(atom) = term.as_var().and_then(|var| atoms.get(&var)) {
                if truth {
                    case.body.push(atom.clone());
                } else if case.head.replace(atom.clone()).is_some_and(|other| other != *atom) {
                    return not_horn("it has two predicates as its conclusion, or a negated one as a premise");
                }
                continue;
            }
            match (alternatives(&term, truth), with_atoms.contains(&term)) {
                (Some(mut ways), has_atoms) if !ways.is_empty() && (has_atoms || ways.len() == 1) => {
                    for way in ways.drain(1..).rev() {
                        parts += case.pending.len() + case.body.len() + case.constraints.len() + 1;
                        if parts > MOST_PARTS {
                            return Err(format!(
                                "this spreads into more than {MOST_PARTS} parts, which is verif's limit"
                            ));
                        }
                        let mut other = case.clone();
                        other.pending.extend(way.into_iter().rev());
                        cases.push(other);
                    }
                    case.pending.extend(ways.remove(0).into_iter().rev());
                }
                (_, true) => return not_horn("a predicate stands inside a term, or under the wrong quantifier"),
                (_, false) => case.constraints.push(if truth { term } else { Term::app(Op::Not, [term]) }),
            }
        }
        let head =
            case.head.map_or_else(|| Head::Goals(vec![Goal { obligation, fails: Term::constant(true) }]), Head::Atom);
        clauses.push(Clause::new(span, case.body, Term::app(Op::And, case.constraints), head));
    }
    Ok(clauses)
}

/// The ways in which a connective has the given truth value. The variables of a quantifier become the clause's.
fn alternatives(term: &Term, truth: bool) -> Option<Vec<Vec<Signed>>> {
    let signed = |term: &Term, truth: bool| (term.clone(), truth);
    Some(match term.kind() {
        Kind::Quantified(quantifier, _, body) if (*quantifier == Quantifier::Exists) == truth => {
            vec![vec![signed(body, truth)]]
        }
        Kind::App(op, operands) => match (op, &operands[..]) {
            (Op::Not, [a]) => vec![vec![signed(a, !truth)]],
            (Op::And | Op::Or, _) if (*op == Op::And) == truth => {
                vec![operands.iter().map(|a| signed(a, truth)).collect()]
            }
            (Op::And | Op::Or, _) => operands.iter().map(|a| vec![signed(a, truth)]).collect(),
            (Op::Implies, [a, b]) if truth => vec![vec![signed(a, false)], vec![signed(b, true)]],
            (Op::Implies, [a, b]) => vec![vec![signed(a, true), signed(b, false)]],
            (Op::Ite, [c, a, b]) => {
                vec![vec![signed(c, true), signed(a, truth)], vec![signed(c, false), signed(b, truth)]]
            }
            (Op::Eq, [a, b]) if let Some(constant) = b.as_bool() => vec![vec![signed(a, constant == truth)]],
            (Op::Eq, [a, b]) if *a.ty() == Type::Bool => {
                vec![vec![signed(a, true), signed(b, truth)], vec![signed(a, false), signed(b, !truth)]]
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// Remembers which terms contain an atom.
struct WithAtoms<'a> {
    atoms: &'a Map<Var, Atom>,
    known: Map<Term, bool>,
}

impl WithAtoms<'_> {
    fn contains(&mut self, term: &Term) -> bool {
        if let Some(&known) = self.known.get(term) {
            return known;
        }
        let found = term.as_var().is_some_and(|var| self.atoms.contains_key(&var))
            || term.children().iter().any(|child| self.contains(child));
        self.known.insert(term.clone(), found);
        found
    }
}
