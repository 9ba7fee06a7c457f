//! Programs: structured statements over terms, with every obligation an explicit check.

use verif_source::Span;

use crate::{
    Datatypes, Duty, Existence, Global, Interface, Kind, Nature, ObligationId, Op, Set, Shape, Term, Termination, Type,
    Var,
};

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub datatypes: Datatypes,
    pub procedures: Vec<Procedure>,
    pub globals: Vec<Global>,
    /// What [`Shape::Named`] refers to.
    pub shapes: Vec<Shape>,
    /// Gives every global but the heap its first value. Each run starts with it. It is effectful and has no input.
    pub start: Option<ProcedureId>,
    /// What evaluates [`LoadOptions::expression`](crate::LoadOptions::expression). It has no input.
    pub main: Option<ProcedureId>,
    /// Each obligation that says no more than that these others hold.
    pub conjunctions: Vec<(ObligationId, Vec<ObligationId>)>,
    pub existences: Vec<Existence>,
    pub terminations: Vec<Termination>,
}

/// An index into [`Program::procedures`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProcedureId(pub usize);

impl std::ops::Index<ProcedureId> for Program {
    type Output = Procedure;

    fn index(&self, id: ProcedureId) -> &Procedure {
        &self.procedures[id.0]
    }
}

impl Program {
    pub fn ids(&self) -> impl Iterator<Item = ProcedureId> + use<> {
        (0..self.procedures.len()).map(ProcedureId)
    }

    pub fn heap(&self) -> Option<&Global> {
        self.globals.iter().find(|global| *global.var.ty() == Type::Heap)
    }
}

#[derive(Clone, Debug)]
pub struct Procedure {
    pub name: String,
    pub span: Span,
    /// The variables that may hold anything at the start.
    pub inputs: Vec<Var>,
    /// The other variables. None is read before it is assigned.
    pub locals: Vec<Var>,
    pub body: Block,
    pub interface: Interface,
}

impl Procedure {
    pub fn is_effectful(&self) -> bool {
        self.interface.nature == Nature::Effectful
    }

    /// Whether it is transparent and has no input.
    pub fn is_constant(&self) -> bool {
        self.interface.nature == Nature::Transparent && self.inputs.is_empty()
    }

    /// Whether it is a script that Horn clauses can express: no contract, no call, and only plain types.
    pub fn is_plain(&self) -> bool {
        let contract = &self.interface.contract;
        let mut is_plain =
            contract.input_types.is_empty() && contract.requires.is_empty() && contract.ensures.is_empty();
        Statement::visit(&self.body, &mut |statement| is_plain &= !matches!(statement.kind, StatementKind::Call(_)));
        Term::visit(self.vars().map(|var| &**var).chain(self.terms()), |term| {
            is_plain &= term.ty().is_plain()
                && match term.kind() {
                    Kind::App(op, _) => !matches!(
                        op,
                        Op::Call(_)
                            | Op::Check(_)
                            | Op::Pow
                            | Op::Coerce(_)
                            | Op::IsInteger
                            | Op::IsRational
                            | Op::Foreign(_)
                    ),
                    kind => !matches!(kind, Kind::Ranged(..) | Kind::Bound(..)),
                };
            is_plain
        });
        is_plain
    }

    /// The body of a transparent procedure.
    pub fn definition(&self) -> Option<&Term> {
        match (self.interface.nature, &self.body[..]) {
            (Nature::Transparent, [Statement { kind: StatementKind::Assign(_, value), .. }]) => Some(value),
            _ => None,
        }
    }

    /// The obligations that its own text checks.
    pub fn obligations(&self) -> Set<ObligationId> {
        let mut duties = Vec::from_iter(self.interface.contract.ensures.iter().map(|clause| clause.duty));
        Statement::visit(&self.body, &mut |statement| match &statement.kind {
            StatementKind::Check(id, _) => duties.push(Duty::Prove(*id)),
            StatementKind::Call(call) | StatementKind::Spawn(call) if let Callee::Procedure(_, duty) = call.callee => {
                duties.push(duty)
            }
            _ => {}
        });
        Term::visit(self.terms(), |term| {
            match term.as_app() {
                Some((Op::Check(duty), _)) => duties.push(*duty),
                Some((Op::Call(call), _)) => duties.push(call.precondition),
                _ => {}
            }
            true
        });
        duties.into_iter().filter_map(Duty::obligation).collect()
    }

    /// What callers can pass for the n-th input.
    pub fn shape(&self, n: usize) -> Shape {
        self.interface.shapes.get(n).cloned().unwrap_or_else(|| Shape::Of(self.inputs[n].ty().clone()))
    }

    /// The terms of the contract and of the body.
    pub fn terms(&self) -> Vec<&Term> {
        let contract = &self.interface.contract;
        let mut terms = Vec::from_iter(contract.input_types.iter().chain(&contract.requires));
        Statement::visit(&self.body, &mut |statement| terms.extend(statement.terms()));
        terms.extend(contract.result_types.iter().chain(contract.ensures.iter().map(|clause| &clause.formula)));
        terms
    }

    pub fn vars(&self) -> impl Iterator<Item = &Var> {
        self.inputs.iter().chain(&self.locals)
    }

    /// The loops, outer ones first, each with the span of its header.
    pub fn loops(&self) -> Vec<(&Loop, Span)> {
        let mut loops = Vec::new();
        Statement::visit(&self.body, &mut |statement| {
            if let StatementKind::Loop(found) = &statement.kind {
                loops.push((found, statement.span));
            }
        });
        loops
    }
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub struct Statement {
    /// For an `If` or a `Loop`, the header alone.
    pub span: Span,
    pub kind: StatementKind,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Assign(Var, Term),
    /// Gives the variable any value.
    Havoc(Var),
    /// Discards the runs in which the formula is false.
    Assume(Term),
    /// Fails the obligation where the formula is false. An obligation may be checked in several places.
    Check(ObligationId, Term),
    If(Term, Block, Block),
    Loop(Loop),
    /// Leaves the enclosing loop or labelled block that has this id.
    Break(LoopId),
    /// Runs the block once. Around a loop's body, it is what `continue` leaves.
    Labelled(LoopId, Block),
    /// Goes to the end of the procedure, where its postconditions are checked.
    Return,
    Call(CallStatement),
    /// Starts the call, which has no result, as a thread that shares the globals. A run ends when its first thread does.
    /// Like `Await`, it occurs only in a program that has a [`Program::main`], which is run and never verified.
    Spawn(CallStatement),
    /// Lets other threads run, and goes on once the formula is true. No thread is interrupted anywhere else.
    Await(Term),
}

/// A call of an effectful procedure.
#[derive(Clone, Debug)]
pub struct CallStatement {
    pub result: Option<Var>,
    pub callee: Callee,
    pub args: Vec<Term>,
}

#[derive(Clone, Debug)]
pub enum Callee {
    /// With the duty for its precondition.
    Procedure(ProcedureId, Duty),
    /// A function value, which may change every cell. Its precondition is assumed.
    Value(Term),
}

impl CallStatement {
    /// In the order of evaluation.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let function = if let Callee::Value(function) = &self.callee { Some(function) } else { None };
        function.into_iter().chain(&self.args)
    }
}

/// Tells a program's loops and labelled blocks apart. Copies of one source loop, over the same variables, share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(pub usize);

/// Repeats its body until a `Break`.
#[derive(Clone, Debug)]
pub struct Loop {
    pub id: LoopId,
    /// What a modular proof assumes at the top of the body. The front end checks it on every path that leads there.
    pub invariants: Vec<Term>,
    pub body: Block,
}

impl Loop {
    /// The variables that the body assigns. Its calls may change the globals too.
    pub fn modified(&self) -> Set<Var> {
        let mut vars = Set::default();
        Statement::visit(&self.body, &mut |statement| {
            vars.extend(statement.assigned().cloned());
        });
        vars
    }
}

impl Statement {
    pub fn assigned(&self) -> Option<&Var> {
        match &self.kind {
            StatementKind::Assign(var, _) | StatementKind::Havoc(var) => Some(var),
            StatementKind::Call(call) => call.result.as_ref(),
            _ => None,
        }
    }

    /// Its own terms, without those of the statements within it.
    pub fn terms(&self) -> Vec<&Term> {
        use StatementKind::*;
        match &self.kind {
            Assign(_, term) | Assume(term) | Check(_, term) | If(term, ..) | Await(term) => vec![term],
            Loop(inner) => inner.invariants.iter().collect(),
            Call(call) | Spawn(call) => call.terms().collect(),
            Havoc(_) | Break(_) | Labelled(..) | Return => Vec::new(),
        }
    }

    /// Calls `enter` on each statement of `block`, nested ones too, in the order of the text.
    pub fn visit<'a>(block: &'a [Statement], enter: &mut impl FnMut(&'a Statement)) {
        use StatementKind::*;
        for statement in block {
            enter(statement);
            match &statement.kind {
                Assign(..) | Havoc(_) | Assume(_) | Check(..) | Break(_) | Return | Call(_) | Spawn(_) | Await(_) => {}
                Labelled(_, body) => Statement::visit(body, enter),
                If(_, then, otherwise) => {
                    Statement::visit(then, enter);
                    Statement::visit(otherwise, enter);
                }
                Loop(inner) => Statement::visit(&inner.body, enter),
            }
        }
    }
}
