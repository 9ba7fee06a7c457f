//! What a procedure's text says, as simplified terms without checks.

use std::sync::Arc;

use verif_ir::{
    Call, Callee, Duty, Kind, Map, Op, Procedure, ProcedureId, Set, Statement, StatementKind, Substitution, Term, Type,
    Var,
};
use verif_prove::Context;

/// A larger term suggests nothing that a person would write.
pub(crate) const MOST_SIZE: usize = 120;

/// Rebuilds a term from the bottom, without its checks. `call` may stand in for a call.
fn rewrite(term: &Term, call: &dyn Fn(ProcedureId, &[Term]) -> Option<Term>, done: &mut Map<Term, Term>) -> Term {
    if let Some(known) = done.get(term) {
        return known.clone();
    }
    let mut parts: Vec<Term> = term.children().iter().map(|child| rewrite(child, call, done)).collect();
    let result = match term.kind() {
        Kind::App(Op::Check(_), _) => parts.remove(1),
        Kind::App(Op::Call(site), _) => call(site.procedure, &parts).unwrap_or_else(|| {
            Term::app(Op::Call(Arc::new(Call { precondition: Duty::Assume, ..Call::clone(site) })), parts)
        }),
        Kind::Const(_) => term.simplified(),
        _ => term.rebuilt(term.bound_vars(), parts),
    };
    done.insert(term.clone(), result.clone());
    result
}

pub(crate) fn unchecked(term: &Term) -> Term {
    rewrite(term, &|_, _| None, &mut Map::default())
}

/// Without checks, and with the definitions that are not recursive written out.
pub(crate) fn plain(context: &Context, term: &Term) -> Term {
    let inline = |id: ProcedureId, args: &[Term]| {
        let body = context.program[id].definition().filter(|_| !context.graph.is_recursive(id))?;
        (Term::size([body]) <= 4 * MOST_SIZE && context.graph.reached(id).len() < MOST_SIZE / 10)
            .then(|| plain(context, body).instantiate(&context.program[id].inputs, args))
    };
    rewrite(term, &inline, &mut Map::default())
}

/// The parts of some statements that candidates are made from.
#[derive(Default)]
pub(crate) struct Text {
    /// What is checked or assumed, and what the callees require.
    pub goals: Vec<Term>,
    pub conditions: Vec<Term>,
    pub assignments: Vec<(Var, Term)>,
}

impl Text {
    pub fn of(context: &Context, block: &[Statement]) -> Text {
        let (mut text, plain) = (Text::default(), |term: &Term| plain(context, term));
        let required = |callee: &Procedure, args: &[Term]| {
            let args = Vec::from_iter(args.iter().map(plain));
            Vec::from_iter(
                callee.interface.contract.requires.iter().map(|f| plain(f).instantiate(&callee.inputs, &args)),
            )
        };
        Statement::visit(block, &mut |statement| {
            match &statement.kind {
                StatementKind::Assign(var, value) => text.assignments.push((var.clone(), plain(value))),
                StatementKind::Check(_, formula) | StatementKind::Assume(formula) => text.goals.push(plain(formula)),
                StatementKind::If(condition, ..) => text.conditions.push(plain(condition)),
                StatementKind::Call(call) if let Callee::Procedure(id, _) = call.callee => {
                    text.goals.extend(required(&context.program[id], &call.args));
                }
                _ => {}
            }
            Term::visit(statement.terms(), |term| {
                match term.as_app() {
                    Some((Op::Check(Duty::Prove(_)), [condition, _])) => text.goals.push(plain(condition)),
                    Some((Op::Call(call), args)) => text.goals.extend(required(&context.program[call.procedure], args)),
                    _ => {}
                }
                true
            });
        });
        text
    }

    pub fn values_of<'t>(&'t self, var: &'t Var) -> impl Iterator<Item = &'t Term> {
        self.assignments.iter().filter(move |(assigned, _)| assigned == var).map(|(_, value)| value)
    }

    /// What writes out the variables that are assigned once, except those to `keep`.
    pub fn abbreviations(&self, keep: &dyn Fn(&Var) -> bool) -> Substitution {
        let mut substitution = Substitution::default();
        for (var, value) in &self.assignments {
            if !keep(var) && *var.ty() != Type::Heap && self.values_of(var).count() == 1 && !value.vars().contains(var)
            {
                let value = substitution.apply(value);
                if Term::size([&value]) <= MOST_SIZE {
                    substitution.insert(var.term(), value);
                }
            }
        }
        substitution
    }

    pub fn substitute(&self, substitution: &mut Substitution) -> Text {
        let assignments =
            self.assignments.iter().map(|(var, value)| (var.clone(), substitution.apply(value))).collect();
        Text {
            assignments,
            goals: substitution.apply_all(&self.goals),
            conditions: substitution.apply_all(&self.conditions),
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.conditions.iter().chain(&self.goals).chain(self.assignments.iter().map(|(_, value)| value))
    }
}

/// The formulas, and those within them down to comparisons and quantifiers, without their negations.
pub(crate) fn subformulas<'t>(formulas: impl IntoIterator<Item = &'t Term>) -> Set<Term> {
    let mut found = Set::default();
    Term::visit(formulas, |term| {
        let is_negation = matches!(term.as_app(), Some((Op::Not, _)));
        if *term.ty() == Type::Bool && !is_negation && term.as_const().is_none() && Term::size([term]) <= MOST_SIZE {
            found.insert(term.clone());
        }
        term.as_app().is_some()
    });
    found
}
