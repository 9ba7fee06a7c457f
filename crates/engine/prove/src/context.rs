//! What all proofs about one program share.

use std::cell::OnceCell;

use verif_ir::{CallGraph, Op, ProcedureId, Program, Term};
use verif_smt::theory::Universe;

use crate::definitions::Definitions;

/// How many of the procedures that one reaches have their records told apart in its proofs.
const MOST_PROCEDURES: usize = 300;

pub struct Context<'a> {
    pub program: &'a Program,
    pub graph: CallGraph,
    pub(crate) definitions: Definitions<'a>,
    /// For each procedure, that of its own text.
    universes: Vec<OnceCell<Universe>>,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program) -> Self {
        let graph = CallGraph::new(program);
        let universes = vec![OnceCell::new(); program.procedures.len()];
        Context { program, definitions: Definitions::new(program, &graph), graph, universes }
    }

    /// Whether boxes can hold sets, maps, characters, quotes or reals.
    pub fn has_wide_boxes(&self) -> bool {
        self.program.ids().any(|id| self.own_universe(id).is_wide)
    }

    fn own_universe(&self, id: ProcedureId) -> &Universe {
        self.universes[id.0].get_or_init(|| Universe::of(self.program, id))
    }

    /// The boxes that a proof within the procedure can tell apart.
    pub(crate) fn universe(&self, id: ProcedureId) -> Universe {
        let mut whole = Universe::default();
        for id in self.graph.around([id], MOST_PROCEDURES) {
            whole.extend(self.own_universe(id));
        }
        whole
    }

    /// For a lambda that is one term with no contract, the procedures that make it. Its obligations are also claims of
    /// theirs, and are proved once they are within all of them.
    pub fn makers(&self, id: ProcedureId) -> Option<Vec<ProcedureId>> {
        let (interface, contract) = (&self.program[id].interface, &self.program[id].interface.contract);
        self.program[id]
            .definition()
            .filter(|_| interface.is_hidden && contract.requires.is_empty() && contract.ensures.is_empty())?;
        let makers = Vec::from_iter(self.program.ids().filter(|&other| self.graph.callees(other).contains(&id)));
        let is_call = |term: &Term| matches!(term.as_app(), Some((Op::Call(call), _)) if call.procedure == id);
        let is_called = makers.iter().flat_map(|&maker| self.program[maker].terms()).any(|term| term.any(is_call));
        (!is_called && !makers.is_empty() && !self.graph.is_recursive(id)).then_some(makers)
    }
}
