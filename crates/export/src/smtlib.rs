//! The modular verification conditions in SMT-LIB: one query for each obligation.

use std::fmt::Write;

use verif_ir::cfg::Loops;
use verif_ir::{Map, ObligationId, Op, Program, Subject, Substitution, Term, Var};
use verif_smtlib::{Naming, Writer};

use crate::horn;
use crate::label::Labels;

pub(crate) fn write(labels: Labels) -> Result<String, String> {
    match &labels.module.subject {
        Subject::Program(program) => Ok(script(program, &failures(program, labels.module.obligations.len())?, labels)),
        Subject::Horn(system) => Ok(horn::script(system, labels)),
        Subject::Unmodelled(what) => Err(crate::unmodelled(what)),
    }
}

/// For each obligation, a formula that is satisfiable if the written invariants let it be the first to fail.
fn failures(program: &Program, obligations: usize) -> Result<Vec<Term>, String> {
    let mut ways = vec![Vec::new(); obligations];
    for clause in horn::system_of(program, Loops::Cut)?.clauses {
        for goal in clause.head.goals() {
            // Not simplified, which would copy the constraint's conjuncts into every goal.
            ways[goal.obligation.0].push(Term::app(Op::And, [clause.constraint.clone(), goal.fails.clone()]));
        }
    }
    Ok(ways.into_iter().map(Term::or).collect())
}

fn script(program: &Program, failures: &[Term], labels: Labels) -> String {
    let mut writer = Writer::new(&program.datatypes, Naming::Readable);
    let mut text =
        "; One query for each obligation. unsat: the written invariants prove it.\n(set-logic ALL)\n".to_owned();
    text += &writer.declare_datatypes();
    text.extend(Term::free_vars(failures).iter().map(|var| writer.declare_const(var)));
    let mut names = Substitution::default();
    for term in shared_subterms(failures) {
        let var = Var::new("shared", term.ty().clone());
        let (sort, body) = (writer.sort(term.ty()), writer.term(&names.apply(term)));
        let _ = writeln!(text, "(define-fun {} () {sort} {body})", writer.var(&var));
        names.insert(term.clone(), var.term());
    }
    for (id, fails) in failures.iter().enumerate() {
        let (label, fails) = (labels.obligation(ObligationId(id)), writer.term(&names.apply(fails)));
        let _ = writeln!(text, "\n; {label}\n(push 1)\n(assert {fails})\n(check-sat)\n(pop 1)");
    }
    text
}

/// The subterms outside quantifiers that are worth a name, parts before wholes. Naming them keeps the queries from
/// each repeating the code that comes before.
fn shared_subterms(roots: &[Term]) -> Vec<&Term> {
    let mut uses: Map<&Term, usize> = Map::default();
    Term::visit(roots, |term| {
        let Some((_, operands)) = term.as_app() else { return false };
        operands.iter().for_each(|operand| *uses.entry(operand).or_default() += 1);
        true
    });
    let is_large = |term: &Term| term.depth() > 2 || term.children().len() > 3;
    let mut shared: Vec<&Term> =
        uses.into_iter().filter(|&(term, uses)| uses > 1 && is_large(term)).map(|(term, _)| term).collect();
    shared.sort_by_key(|term| term.depth());
    shared
}
