//! Horn clauses in SMT-LIB, for any Horn solver.

use verif_ir::cfg::{Cfg, Loops};
use verif_ir::horn::{Clause, Head, System, encode};
use verif_ir::{Program, Set, Subject};
use verif_smtlib::{Naming, Writer};

use crate::label::{Labels, one_line};

pub(crate) fn write(labels: Labels) -> Result<String, String> {
    match &labels.module.subject {
        Subject::Program(program) => Ok(script(&system_of(program, Loops::Keep)?, labels)),
        Subject::Horn(system) => Ok(script(system, labels)),
        Subject::Unmodelled(what) => Err(crate::unmodelled(what)),
    }
}

pub(crate) fn script(system: &System, labels: Labels) -> String {
    let comment = |clause: &Clause| {
        let line = labels.line(clause.span);
        Some(match &clause.head {
            Head::Atom(atom) => {
                let predicate = &system.predicates[atom.predicate];
                format!("from line {line} to {} (line {})", predicate.name, labels.line(predicate.span))
            }
            Head::Goals(goals) => match goals.as_slice() {
                [goal] => format!("from line {line} to {}", labels.obligation(goal.obligation)),
                _ => format!("from line {line} to {} checks", goals.len()),
            },
        })
    };
    let clauses = Writer::new(&system.datatypes, Naming::Readable).system(system, &comment);
    format!("; sat: no obligation can fail. unsat: one can.\n{clauses}(check-sat)\n")
}

/// The clauses of all the procedures, as one system.
pub(crate) fn system_of(program: &Program, loops: Loops) -> Result<System, String> {
    let mut whole = System { datatypes: program.datatypes.clone(), ..System::default() };
    let mut names = Set::default();
    for procedure in &program.procedures {
        if !procedure.is_plain() {
            let name = one_line(&procedure.name);
            return Err(format!(
                "cannot write `{name}` in SMT-LIB: it has a contract, a call or a type that needs encoding"
            ));
        }
        let part = encode(&Cfg::new(procedure, loops), &program.datatypes).system;
        let offset = whole.predicates.len();
        for mut predicate in part.predicates {
            if !names.insert(predicate.name.clone()) {
                predicate.name = format!("{}_{}", predicate.name, whole.predicates.len());
            }
            whole.predicates.push(predicate);
        }
        for mut clause in part.clauses {
            clause.body.iter_mut().for_each(|atom| atom.predicate += offset);
            if let Head::Atom(atom) = &mut clause.head {
                atom.predicate += offset;
            }
            whole.clauses.push(clause);
        }
    }
    Ok(whole)
}
