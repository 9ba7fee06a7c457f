//! Systems of constrained Horn clauses, and the two kinds of evidence about them.

mod encode;

use std::fmt::{self, Display, Formatter};

use verif_source::Span;

pub use encode::{Choice, Encoding, Origin, encode};

use crate::{Datatypes, ObligationId, Substitution, Term, Value, Var};

/// An index into [`System::predicates`].
pub type PredicateId = usize;
/// An index into [`System::clauses`].
pub type ClauseId = usize;

#[derive(Clone, Debug, Default)]
pub struct System {
    pub datatypes: Datatypes,
    pub predicates: Vec<Predicate>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub struct Predicate {
    pub name: String,
    pub span: Span,
    /// The variables over which its interpretations are written.
    pub params: Vec<Var>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Atom {
    pub predicate: PredicateId,
    pub args: Vec<Term>,
}

/// For all `vars`, `body` and `constraint` imply `head`.
#[derive(Clone, Debug)]
pub struct Clause {
    pub span: Span,
    pub vars: Vec<Var>,
    pub body: Vec<Atom>,
    pub constraint: Term,
    pub head: Head,
}

#[derive(Clone, Debug)]
pub enum Head {
    Atom(Atom),
    /// None of these fails. They share a clause so that the checks of one block of code share its encoding.
    Goals(Vec<Goal>),
}

#[derive(Clone, Debug)]
pub struct Goal {
    pub obligation: ObligationId,
    pub fails: Term,
}

impl Atom {
    pub fn substitute(&self, substitution: &mut Substitution) -> Atom {
        Atom { predicate: self.predicate, args: substitution.apply_all(&self.args) }
    }
}

impl Head {
    pub fn atom(&self) -> Option<&Atom> {
        if let Head::Atom(atom) = self { Some(atom) } else { None }
    }

    pub fn goals(&self) -> &[Goal] {
        if let Head::Goals(goals) = self { goals } else { &[] }
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.atom().into_iter().flat_map(|atom| &atom.args).chain(self.goals().iter().map(|goal| &goal.fails))
    }

    pub fn substitute(&self, substitution: &mut Substitution) -> Head {
        match self {
            Head::Atom(atom) => Head::Atom(atom.substitute(substitution)),
            Head::Goals(goals) => {
                Head::Goals(goals.iter().map(|goal| Goal { fails: substitution.apply(&goal.fails), ..*goal }).collect())
            }
        }
    }
}

impl Clause {
    /// The clause over the variables that occur in it.
    pub fn new(span: Span, body: Vec<Atom>, constraint: Term, head: Head) -> Clause {
        let mut clause = Clause { span, vars: Vec::new(), body, constraint, head };
        clause.vars = Term::free_vars(clause.terms()).into_iter().collect();
        clause
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.body.iter().flat_map(|atom| &atom.args).chain([&self.constraint]).chain(self.head.terms())
    }

    pub fn substitute(&self, substitution: &mut Substitution) -> Clause {
        let body = self.body.iter().map(|atom| atom.substitute(substitution)).collect();
        Clause::new(self.span, body, substitution.apply(&self.constraint), self.head.substitute(substitution))
    }

    /// The predicate of the head.
    pub fn defines(&self) -> Option<PredicateId> {
        self.head.atom().map(|atom| atom.predicate)
    }
}

impl System {
    /// The clauses that define each predicate.
    pub fn definitions(&self) -> Vec<Vec<ClauseId>> {
        let mut definitions = vec![Vec::new(); self.predicates.len()];
        for (id, clause) in self.clauses.iter().enumerate() {
            clause.defines().into_iter().for_each(|predicate| definitions[predicate].push(id));
        }
        definitions
    }

    /// The clauses that have each predicate in their body.
    pub fn uses(&self) -> Vec<Vec<ClauseId>> {
        let mut uses = vec![Vec::new(); self.predicates.len()];
        for (id, clause) in self.clauses.iter().enumerate() {
            clause.body.iter().for_each(|atom| uses[atom.predicate].push(id));
        }
        uses.iter_mut().for_each(Vec::dedup);
        uses
    }

    /// What `formula`, written over the predicate's parameters, says of an atom's arguments.
    pub fn instantiate(&self, formula: &Term, atom: &Atom) -> Term {
        formula.instantiate(&self.predicates[atom.predicate].params, &atom.args)
    }
}

/// A claim that an obligation fails: clause instances, each resting on earlier ones. The last has the goal.
#[derive(Clone, Debug)]
pub struct Derivation {
    pub obligation: ObligationId,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub clause: ClauseId,
    /// One for each of the clause's variables.
    pub values: Vec<Value>,
    /// For each atom of the body, the step that derives it.
    pub premises: Vec<usize>,
}

impl Display for System {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let atom = |atom: &Atom| {
            let args: Vec<String> = atom.args.iter().map(Term::to_string).collect();
            format!("{}({})", self.predicates[atom.predicate].name, args.join(", "))
        };
        for clause in &self.clauses {
            let goals = clause.head.goals().iter().map(|goal| format!("#{} if {}", goal.obligation.0 + 1, goal.fails));
            let head: Vec<String> = clause.head.atom().map(atom).into_iter().chain(goals).collect();
            let body: Vec<String> = clause.body.iter().map(atom).chain([clause.constraint.to_string()]).collect();
            writeln!(f, "{} <- {}", head.join("; "), body.join(", "))?;
        }
        Ok(())
    }
}
