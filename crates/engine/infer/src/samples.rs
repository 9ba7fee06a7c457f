//! States that real runs pass through. They weed out candidates far more cheaply than a solver does.

use verif_eval::{Limits, Machine, Site};
use verif_ir::{Deadline, Map, ProcedureId, Program, Set, Value, Var};
use verif_prove::Context;
use verif_quickcheck::{Binds, Supply};

/// How many sets of inputs are drawn for a procedure, at most, and how many runs that get under way are enough.
const DRAWS: usize = 1_200;
const RUNS: usize = 90;
const STEPS: u64 = 8_000;

const MOST_PER_SITE: usize = 240;
/// A run's first visits to a site are all kept, and of the later ones ever fewer.
const FIRST_VISITS: usize = 6;

pub(crate) type State = Vec<(Var, Value)>;

#[derive(Default)]
pub(crate) struct Samples {
    states: Map<(ProcedureId, Site), Set<State>>,
    sampled: Set<ProcedureId>,
}

impl Samples {
    pub fn at(&self, id: ProcedureId, site: Site) -> impl Iterator<Item = &State> {
        self.states.get(&(id, site)).into_iter().flatten()
    }

    /// Runs a procedure on random inputs, unless that has been done.
    pub fn collect(&mut self, context: &Context, id: ProcedureId, seed: u64, deadline: Deadline) {
        if !self.sampled.insert(id) {
            return;
        }
        let (program, machine) = (context.program, Machine::observable(context.program, id));
        let text = context.graph.from(id).flat_map(|id| program[id].terms()).collect();
        let supply = Supply::new(machine.clone(), &program.datatypes, seed, deadline);
        let binds = Binds::new(&supply, id, text);
        let (mut runs, mut tried) = (0, Set::default());
        for _ in 0..DRAWS {
            if runs == RUNS || deadline.check().is_err() {
                break;
            }
            let Some(script) =
                binds.draw(None).filter(|script| tried.insert((script.inputs.clone(), script.cells.clone())))
            else {
                continue;
            };
            let mut run = Run { program, visits: Map::default(), entered: Map::default(), samples: self, entry: id };
            let mut observe = |id, site, state: &dyn Fn() -> State| run.visit(id, site, state);
            let mut choose = |var: &Var| program.datatypes.simplest(var.ty()).unwrap_or(Value::Null);
            let limits = Limits { steps: STEPS, deadline };
            runs +=
                usize::from(!machine.observe(&script.inputs, &script.cells, &mut choose, &mut observe, limits).refused);
        }
    }
}

struct Run<'a> {
    program: &'a Program,
    entry: ProcedureId,
    visits: Map<(ProcedureId, Site), usize>,
    /// For each call in progress, the globals as it found them.
    entered: Map<ProcedureId, Vec<State>>,
    samples: &'a mut Samples,
}

impl Run<'_> {
    fn visit(&mut self, id: ProcedureId, site: Site, state: &dyn Fn() -> State) {
        let (globals, calls) = (&self.program.globals, self.entered.entry(id).or_default());
        if site == Site::Entry && !globals.is_empty() {
            let old = |(var, value): (Var, Value)| Some((globals.iter().find(|g| g.var == var)?.old.clone(), value));
            calls.push(state().into_iter().filter_map(old).collect());
        }
        let visits = self.visits.entry((id, site)).or_default();
        *visits += 1;
        // A callee's own runs get room too.
        let room = if id == self.entry { 2 * MOST_PER_SITE } else { MOST_PER_SITE };
        let known = self.samples.states.entry((id, site)).or_default();
        if (*visits <= FIRST_VISITS || (*visits - FIRST_VISITS).is_power_of_two()) && known.len() < room {
            known.insert(state().into_iter().chain(calls.last().into_iter().flatten().cloned()).collect());
        }
        if site == Site::Exit {
            calls.pop();
        }
    }
}
