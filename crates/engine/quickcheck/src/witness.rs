//! Decides by testing a claim that, for all given values, some others exist.

use verif_eval::{Limits, Outcome};
use verif_ir::{Existence, Term, Value, Var};

use crate::domain::{Domain, RUN_COST};
use crate::strategy::Question;
use crate::{Binds, Effort, Script, Strategy};

/// How many given values that have no witness yet are kept. Each has cost a whole search, so they also end a round.
const MOST_UNWITNESSED: usize = 3;

/// The steps allowed to the predicate on values that come from elsewhere.
const OFFERED_STEPS: u64 = 2_000_000;

/// Where there are many given values, each is worth only this part of a round's search for a witness.
const PART_FOR_EACH: f64 = 0.1;

#[derive(Clone, Debug)]
pub enum Finding {
    /// Nothing is given, and these values fit.
    Witness(Vec<Value>),
    /// The given values are few, and each has a witness.
    Everywhere,
    /// For these given values, every candidate has been run and none fits.
    Nothing(Vec<Value>),
}

pub struct Witnesses<'a> {
    binds: Binds<'a>,
    existence: Existence,
    /// Given values that meet their types and the precondition, and for which no witness was found.
    pub unwitnessed: Vec<Vec<Value>>,
    /// How many had one.
    pub passed: u64,
}

impl<'a> Witnesses<'a> {
    /// The binds are those of the claim's predicate.
    pub fn new(binds: Binds<'a>, existence: Existence) -> Self {
        let unwitnessed = Vec::from_iter((existence.given == 0).then(Vec::new));
        Witnesses { binds, existence, unwitnessed, passed: 0 }
    }

    /// The strategies propose the given values, and then the witnesses for each.
    pub fn search(&mut self, strategies: &[Box<dyn Strategy + '_>], effort: Effort) -> Option<Finding> {
        let given = self.binds.first(self.existence.given);
        if self.existence.given == 0 {
            given.allowance.set(effort.all_steps);
            let is_claimed = self.meets(&Script::default()) == Some(true);
            return self
                .witness(Script::default(), strategies, effort)
                .filter(|f| is_claimed || matches!(f, Finding::Witness(_)));
        }
        let each = Effort { portion: (0.0, effort.portion.1 * PART_FOR_EACH), ..effort };
        let mut open = Vec::new();
        for strategy in strategies {
            given.allowance.set(effort.all_steps);
            let Some(proposal) = strategy.propose(Self::question(&self.existence, &given, effort)) else { continue };
            let mut is_everywhere = proposal.is_complete;
            for script in proposal.scripts {
                if open.len() == MOST_UNWITNESSED || !given.can_go_on() {
                    is_everywhere = false;
                    break;
                }
                match self.meets(&script) {
                    Some(true) => match self.witness(script.clone(), strategies, each) {
                        Some(nothing @ Finding::Nothing(_)) => return Some(nothing),
                        Some(_) => self.passed += 1,
                        None => {
                            is_everywhere = false;
                            if !open.contains(&script.inputs) {
                                open.push(script.inputs);
                            }
                        }
                    },
                    Some(false) => {}
                    None => is_everywhere = false,
                }
            }
            if is_everywhere {
                return Some(Finding::Everywhere);
            }
        }
        self.unwitnessed = open;
        None
    }

    /// Whether the claim speaks of these given values.
    pub fn admits(&self, given: &[Value]) -> bool {
        self.is_offered(given, self.existence.given) && self.meets(&offered(given)) == Some(true)
    }

    /// Whether these values, one for each of the predicate's inputs, make it true whatever it picks.
    pub fn accepts(&self, values: &[Value]) -> bool {
        self.is_offered(values, self.binds.iter().len()) && self.fits(offered(values), OFFERED_STEPS) == Some(true)
    }

    fn is_offered(&self, values: &[Value], count: usize) -> bool {
        self.binds.allowance.set(OFFERED_STEPS);
        values.iter().map(Value::ty).eq(self.binds.iter().take(count).map(|(var, _)| var.ty().clone()))
            && Domain::new(&self.binds.machine, &offered(values).cells).is_passable(values)
    }

    fn question<'q>(existence: &'q Existence, binds: &'q Binds<'a>, effort: Effort) -> Question<'q, 'a> {
        let obligations = std::slice::from_ref(&existence.obligation);
        Question { binds, obligations, is_open: &|_| false, portion: effort.portion }
    }

    fn witness(&self, given: Script, strategies: &[Box<dyn Strategy + '_>], effort: Effort) -> Option<Finding> {
        let rest = self.binds.after(given.clone(), self.binds.machine.procedure().definition()?);
        for mut proposal in
            strategies.iter().filter_map(|strategy| strategy.propose(Self::question(&self.existence, &rest, effort)))
        {
            let mut is_nothing = proposal.is_complete;
            for script in proposal.scripts.by_ref() {
                rest.can_go_on().then_some(())?;
                match self.fits(script.clone(), effort.steps) {
                    Some(true) => return Some(Finding::Witness(script.inputs)),
                    verdict => is_nothing &= verdict.is_some(),
                }
            }
            if is_nothing {
                return Some(Finding::Nothing(given.inputs));
            }
        }
        None
    }

    /// Whether given values meet their types and the precondition, if a run with no choice can tell.
    fn meets(&self, given: &Script) -> Option<bool> {
        let (machine, predicate) = (&self.binds.machine, self.binds.machine.procedure());
        let contract = &predicate.interface.contract;
        let value_of = |var: &Var| given.inputs.get(predicate.inputs.iter().position(|input| input == var)?).cloned();
        let holds = |formula: &Term| {
            let run =
                machine.evaluate(formula, value_of, Limits { steps: OFFERED_STEPS, deadline: self.binds.deadline() });
            self.binds.spend(RUN_COST + run.steps);
            run.result.filter(|_| !run.chose)?.as_bool()
        };
        let formulas = contract.input_types[..self.existence.given].iter().chain(&contract.requires);
        formulas.map(holds).find(|verdict| *verdict != Some(true)).unwrap_or(Some(true))
    }

    /// The predicate's value, if it is the same whatever is picked.
    fn fits(&self, script: Script, steps: u64) -> Option<bool> {
        let (binds, mut verdict) = (&self.binds, None);
        let is_certain = script.for_every_pick(|script| {
            binds.can_go_on().then_some(())?;
            let run = script.run(&binds.machine, binds.supply.datatypes, Limits { steps, deadline: binds.deadline() });
            binds.spend(RUN_COST + run.steps);
            let holds = match run.outcome {
                Outcome::Finished(_) => run.result?.as_bool()?,
                Outcome::Failed(_) => false,
                Outcome::Discarded(_) if run.refused => false,
                Outcome::Discarded(_) | Outcome::Cut(_) => return None,
            };
            run.widths.filter(|_| *verdict.get_or_insert(holds) == holds)
        });
        verdict.filter(|_| is_certain)
    }
}

/// Values whose cells are those of the heap among them.
fn offered(values: &[Value]) -> Script {
    let heap = values.iter().find(|value| matches!(value, Value::Heap(_)));
    Script {
        inputs: values.to_vec(),
        cells: heap.map_or(Vec::new(), |heap| heap.parts().to_vec()),
        ..Script::default()
    }
}
