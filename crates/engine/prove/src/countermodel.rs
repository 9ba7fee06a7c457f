//! A failure that the contracts and invariants allow, read from the solver's model.

use verif_ir::{LoopId, ProcedureId, Program, Term, Type, Value, Var};
use verif_smt::Halt;
use verif_smt::theory::Query;
use verif_source::Span;

use crate::calculus::{Abstracted, Abstraction};

#[derive(Clone, Debug)]
pub struct Countermodel {
    pub procedure: ProcedureId,
    /// Absent where the model's are too large to read.
    pub inputs: Option<Inputs>,
    /// What it passes on the way, in order.
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug)]
pub struct Inputs {
    pub args: Vec<Value>,
    /// What the references among them lead to.
    pub cells: Vec<Value>,
    /// The globals other than the heap.
    pub globals: Vec<(Var, Value)>,
}

/// A place that a proof knows only by a description, with values that fit the description.
#[derive(Clone, Debug)]
pub enum Gap {
    Loop {
        id: LoopId,
        span: Span,
        state: Vec<(Var, Value)>,
    },
    /// Without a procedure, the call of a function value.
    Call {
        procedure: Option<ProcedureId>,
        span: Span,
        args: Option<Vec<Value>>,
        result: Option<Value>,
    },
}

/// Reads countermodels of one procedure.
pub(crate) struct Reader<'a> {
    program: &'a Program,
    id: ProcedureId,
    abstractions: Vec<&'a Abstraction>,
}

impl<'a> Reader<'a> {
    /// Prepares the query, before it is checked. Only the abstractions that `goal` speaks of can matter.
    pub fn new(program: &'a Program, id: ProcedureId, all: &'a [Abstraction], goal: &Term, query: &mut Query) -> Self {
        let mut present = verif_ir::Set::default();
        Term::visit([goal], |term| present.insert(term));
        let matters = |abstraction: &&Abstraction| match &abstraction.kind {
            Abstracted::Loop(_, values) => values.iter().any(|(_, value)| present.contains(value)),
            Abstracted::Call { result: Some(result), .. } if result.as_var().is_none() => present.contains(result),
            Abstracted::Call { .. } => true,
        };
        let reader = Reader { program, id, abstractions: all.iter().filter(matters).collect() };
        program[id].inputs.iter().chain(reader.globals()).for_each(|var| query.mention(var));
        for abstraction in &reader.abstractions {
            query.mention(&abstraction.reached);
            match &abstraction.kind {
                Abstracted::Loop(_, values) => values.iter().for_each(|(_, value)| query.mention(value)),
                Abstracted::Call { args, result, .. } => args.iter().chain(result).for_each(|term| query.mention(term)),
            }
        }
        reader
    }

    fn globals(&self) -> impl Iterator<Item = &'a Var> + use<'a> {
        let is_effectful = self.program[self.id].is_effectful();
        self.program.globals.iter().filter(move |_| is_effectful).map(|global| &global.var)
    }

    pub fn read(&self, query: &mut Query) -> Result<Countermodel, Halt> {
        let mut model = query.model();
        let inputs = &self.program[self.id].inputs;
        let mut read = |var: &Var| {
            if *var.ty() == Type::Heap { Ok(Some(Value::Heap(Default::default()))) } else { model.value(var) }
        };
        let args: Result<Option<Vec<Value>>, Halt> = inputs.iter().map(&mut read).collect();
        let cells = match self.globals().chain(inputs).find(|var| *var.ty() == Type::Heap) {
            Some(heap) => model.cells(heap)?,
            None => Some(Vec::new()),
        };
        let mut globals = Vec::new();
        for var in self.globals() {
            globals.extend(model.value(var)?.map(|value| (var.clone(), value)));
        }
        let inputs = args?.zip(cells).map(|(args, cells)| Inputs { args, cells, globals });

        let reached = Vec::from_iter(self.abstractions.iter().map(|abstraction| abstraction.reached.clone()));
        let reached = model.truths(&reached)?.unwrap_or_default();
        let mut gaps = Vec::new();
        for (&&Abstraction { span, ref kind, .. }, _) in self.abstractions.iter().zip(reached).filter(|pair| pair.1) {
            gaps.push(match kind {
                Abstracted::Loop(id, values) => {
                    let mut state = Vec::new();
                    for (var, value) in values {
                        state.extend(model.value(value)?.map(|value| (var.clone(), value)));
                    }
                    Gap::Loop { id: *id, span, state }
                }
                Abstracted::Call { procedure, args, result } => {
                    let args = args.iter().map(|arg| model.value(arg)).collect::<Result<_, _>>()?;
                    let result = result.as_ref().map(|result| model.value(result)).transpose()?.flatten();
                    Gap::Call { procedure: *procedure, span, args, result }
                }
            });
        }
        Ok(Countermodel { procedure: self.id, inputs, gaps })
    }
}
