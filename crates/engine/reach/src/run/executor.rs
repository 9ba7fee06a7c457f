//! Applies a clause to concrete facts, with no solver.
//!
//! The constraint is solved by propagation. When that is stuck, a disjunct or a value is chosen at random, and a
//! wrong choice fails the attempt.

use verif_ir::horn::{Clause, ClauseId, System};
use verif_ir::{Kind, Map, Op, Term, Type, Value};

use verif_quickcheck::Generator;

/// A fact with a larger number, or with an argument of more parts, is not derived.
const MOST_BITS: usize = 256;
const MOST_PARTS: usize = 100;

/// The system's clauses, each compiled when it is first applied.
pub(crate) struct Executors<'a> {
    system: &'a System,
    circuits: Vec<Option<Circuit>>,
    generator: Generator<'a>,
    /// The operations done so far.
    pub work: usize,
}

impl<'a> Executors<'a> {
    pub fn new(system: &'a System, random: fastrand::Rng) -> Self {
        let circuits = system.clauses.iter().map(|_| None).collect();
        Executors {
            system,
            circuits,
            generator: Generator::new(&system.datatypes, system.clauses.iter().flat_map(Clause::terms), random),
            work: 0,
        }
    }

    /// Tries the clause on the arguments of its body. Returns the values of its variables, and its head's arguments.
    pub fn apply<'v>(
        &mut self,
        id: ClauseId,
        body: impl Iterator<Item = &'v Value>,
    ) -> Option<(Vec<Value>, Vec<Value>)> {
        let circuit = &*self.circuits[id].get_or_insert_with(|| Circuit::new(&self.system.clauses[id]));
        let cells = vec![Cell::Unknown(0); circuit.gates.len()];
        let mut attempt = Attempt {
            gates: &circuit.gates,
            cells,
            epoch: 1,
            stuck: Vec::new(),
            operands: Vec::new(),
            work: circuit.gates.len() / 8,
        };
        circuit.body.iter().zip(body).for_each(|(&var, value)| attempt.cells[var] = Cell::Known(value.clone()));
        let result = attempt.solve(circuit, &mut self.generator);
        self.work += attempt.work;
        result.filter(|(_, args)| args.iter().all(|arg| is_small(arg, &mut { MOST_PARTS })))
    }
}

fn is_small(value: &Value, parts_left: &mut usize) -> bool {
    *parts_left = parts_left.saturating_sub(1);
    *parts_left > 0
        && match value {
            Value::Data(data) => data.fields.iter().all(|field| is_small(field, parts_left)),
            Value::Array(array) => {
                array.entries.values().chain([&array.default]).all(|element| is_small(element, parts_left))
            }
            _ => value.big_bits() <= MOST_BITS,
        }
}

/// A clause's terms, numbered. Its variables come first.
struct Circuit {
    gates: Vec<Gate>,
    vars: usize,
    body: Vec<usize>,
    condition: usize,
    head: Vec<usize>,
}

enum Gate {
    Var(Type),
    Const(Value),
    App(Op, Vec<usize>),
    Quantified,
}

impl Circuit {
    fn new(clause: &Clause) -> Circuit {
        fn gate(term: &Term, gates: &mut Map<Term, Gate>) -> usize {
            gates.get_index_of(term).unwrap_or_else(|| {
                let new = match term.kind() {
                    Kind::Var { .. } => Gate::Var(term.ty().clone()),
                    Kind::Const(value) => Gate::Const(value.clone()),
                    Kind::App(op, operands) => Gate::App(op.clone(), operands.iter().map(|t| gate(t, gates)).collect()),
                    _ => Gate::Quantified,
                };
                gates.insert_full(term.clone(), new).0
            })
        }
        let mut gates = Map::default();
        let vars = clause.vars.iter().map(|var| gate(var, &mut gates)).count();
        let body = clause.body.iter().flat_map(|atom| &atom.args).map(|arg| gate(arg, &mut gates)).collect();
        let fails = clause.head.atom().is_none().then(|| Term::or(clause.head.terms().cloned()));
        let condition = gate(&Term::and([clause.constraint.clone()].into_iter().chain(fails)), &mut gates);
        let head = clause.head.atom().iter().flat_map(|atom| &atom.args).map(|arg| gate(arg, &mut gates)).collect();
        Circuit { gates: gates.into_values().collect(), vars, body, condition, head }
    }
}

#[derive(Clone)]
enum Cell {
    Known(Value),
    /// It had no value at this epoch.
    Unknown(u32),
}

struct Attempt<'a> {
    gates: &'a [Gate],
    cells: Vec<Cell>,
    /// Counts the assignments.
    epoch: u32,
    /// Gates that must get these values, but cannot be made to yet.
    stuck: Vec<(usize, Value)>,
    operands: Vec<Value>,
    work: usize,
}

impl Attempt<'_> {
    fn solve(&mut self, circuit: &Circuit, generator: &mut Generator) -> Option<(Vec<Value>, Vec<Value>)> {
        let most_work = 1_000 + 50 * self.gates.len();
        self.require(circuit.condition, true.into())?;
        let mut settled_at = 1;
        while !self.stuck.is_empty() {
            if self.epoch == settled_at {
                self.decide(generator)?;
            }
            settled_at = self.epoch;
            for (gate, value) in std::mem::take(&mut self.stuck) {
                (self.work < most_work).then_some(())?;
                self.require(gate, value)?;
            }
        }
        for var in 0..circuit.vars {
            if self.value(var).is_none() {
                self.choose(var, generator)?;
            }
        }
        let values = (0..circuit.vars).map(|var| self.value(var)).collect::<Option<_>>()?;
        Some((values, circuit.head.iter().map(|&arg| self.value(arg)).collect::<Option<_>>()?))
    }

    fn truth(&mut self, gate: usize) -> Option<bool> {
        self.value(gate)?.as_bool()
    }

    fn value(&mut self, gate: usize) -> Option<Value> {
        self.work += 1;
        let value = match (&self.cells[gate], &self.gates[gate]) {
            (Cell::Known(value), _) | (_, Gate::Const(value)) => return Some(value.clone()),
            (Cell::Unknown(epoch), Gate::App(op, operands)) if *epoch != self.epoch => self.compute(op, operands),
            _ => return None,
        };
        self.cells[gate] = value.clone().map_or(Cell::Unknown(self.epoch), Cell::Known);
        value
    }

    fn compute(&mut self, op: &Op, operands: &[usize]) -> Option<Value> {
        match (op, operands) {
            (Op::And | Op::Or, _) => verif_eval::some_is(*op == Op::Or, operands.iter().map(|&gate| self.truth(gate))),
            (Op::Ite, &[condition, a, b]) => {
                let chosen = if self.truth(condition)? { a } else { b };
                self.value(chosen)
            }
            _ => {
                let start = self.operands.len();
                let is_known =
                    operands.iter().all(|&gate| self.value(gate).map(|value| self.operands.push(value)).is_some());
                let result = is_known.then(|| op.apply(&self.operands[start..]).ok()).flatten();
                self.operands.truncate(start);
                result.filter(|value| value.big_bits() <= 8 * MOST_BITS)
            }
        }
    }

    /// Makes the gate have the value as far as that is forced. `None` on a conflict.
    fn require(&mut self, gate: usize, wanted: Value) -> Option<()> {
        if let Some(value) = self.value(gate) {
            return (value == wanted).then_some(());
        }
        let (op, operands) = match &self.gates[gate] {
            Gate::App(op, operands) => (op, operands.as_slice()),
            Gate::Var(_) => {
                self.cells[gate] = Cell::Known(wanted);
                self.epoch += 1;
                return Some(());
            }
            _ => return None,
        };
        match (op, operands, &wanted) {
            (Op::Not, &[inner], Value::Bool(b)) => return self.require(inner, (!b).into()),
            (Op::And, _, Value::Bool(true)) | (Op::Or, _, Value::Bool(false)) => {
                (self.work < 1_000 + 50 * self.gates.len()).then_some(())?;
                return operands.iter().try_for_each(|&part| self.require(part, wanted.clone()));
            }
            (Op::And | Op::Or, ..) if let [only] = self.unknown(operands)[..] => return self.require(only, wanted),
            (Op::Ite, &[condition, a, b], _) if let Some(holds) = self.truth(condition) => {
                return self.require(if holds { a } else { b }, wanted);
            }
            (Op::Eq, &[a, b], Value::Bool(equal)) => {
                match (self.value(a).map(|v| (b, v)).or_else(|| Some((a, self.value(b)?))), equal) {
                    (Some((other, value)), true) => return self.require(other, value),
                    (Some((other, Value::Bool(value))), false) => return self.require(other, (!value).into()),
                    _ => {}
                }
            }
            (Op::Construct(c), _, Value::Data(data)) => {
                (data.constructor.index == c.index).then_some(())?;
                return operands
                    .iter()
                    .zip(&data.fields)
                    .try_for_each(|(&field, value)| self.require(field, value.clone()));
            }
            (Op::Add | Op::Mul, _, &Value::Int(total))
                if let Some(var) = self.first_unknown(gate)
                    && let Some((slope, offset)) = self.line(gate, var).filter(|(slope, _)| *slope != 0) =>
            {
                let rest = total.checked_sub(offset)?;
                return (rest.checked_rem(slope)? == 0).then(|| self.require(var, (rest / slope).into()))?;
            }
            _ => {}
        }
        self.stuck.push((gate, wanted));
        Some(())
    }

    fn unknown(&mut self, gates: &[usize]) -> Vec<usize> {
        gates.iter().copied().filter(|&gate| self.value(gate).is_none()).collect()
    }

    /// A variable that keeps the gate from having a value.
    fn first_unknown(&mut self, gate: usize) -> Option<usize> {
        match &self.gates[gate] {
            Gate::Var(_) => Some(gate),
            Gate::App(Op::Ite, operands) if let Some(holds) = self.truth(operands[0]) => {
                self.first_unknown(operands[2 - usize::from(holds)])
            }
            Gate::App(_, operands) => {
                let operand = operands.iter().find(|&&operand| self.value(operand).is_none())?;
                self.first_unknown(*operand)
            }
            _ => None,
        }
    }

    /// The gate as `slope * var + offset`, if it is linear in `var` and all else is known.
    fn line(&mut self, gate: usize, var: usize) -> Option<(i64, i64)> {
        match (self.value(gate), &self.gates[gate]) {
            (Some(Value::Int(n)), _) => Some((0, n)),
            _ if gate == var => Some((1, 0)),
            (None, Gate::App(Op::Add, summands)) => summands.iter().try_fold((0i64, 0i64), |sum, &summand| {
                let (slope, offset) = self.line(summand, var)?;
                Some((sum.0.checked_add(slope)?, sum.1.checked_add(offset)?))
            }),
            (None, Gate::App(Op::Mul, factors)) => factors.iter().try_fold((0i64, 1i64), |product, &factor| {
                let (slope, offset) = self.line(factor, var).filter(|(slope, _)| *slope == 0 || product.0 == 0)?;
                Some((
                    product.0.checked_mul(offset)?.checked_add(product.1.checked_mul(slope)?)?,
                    product.1.checked_mul(offset)?,
                ))
            }),
            _ => None,
        }
    }

    fn decide(&mut self, generator: &mut Generator) -> Option<()> {
        let (gate, wanted) = self.stuck[0].clone();
        match &self.gates[gate] {
            Gate::App(Op::And | Op::Or, parts) => {
                let part = generator.random.choice(self.unknown(parts))?;
                self.stuck.remove(0);
                self.require(part, wanted)
            }
            // The simpler side then follows from the other.
            &Gate::App(Op::Eq, ref sides)
                if let [a, b] = sides[..]
                    && self.value(a).is_none()
                    && self.value(b).is_none() =>
            {
                let var = self.first_unknown(a.max(b))?;
                self.choose(var, generator)
            }
            _ => {
                let var = self.first_unknown(gate)?;
                self.choose(var, generator)
            }
        }
    }

    /// Gives a variable a random value, within the bounds that the stuck comparisons set.
    fn choose(&mut self, var: usize, generator: &mut Generator) -> Option<()> {
        let Gate::Var(ty) = &self.gates[var] else { return None };
        if *ty != Type::Int {
            return self.require(var, generator.value(ty)?);
        }
        let (mut least, mut most) = (None, None::<i64>);
        for i in 0..self.stuck.len() {
            match self.inequality(i, var) {
                Some((slope @ 1.., offset)) => {
                    most = most.into_iter().chain(offset.saturating_neg().checked_div_euclid(slope)).min()
                }
                Some((slope @ ..=-1, offset)) => {
                    least = least.max(Some(offset.saturating_neg().div_euclid(slope.saturating_neg()).saturating_neg()))
                }
                _ => {}
            }
        }
        self.require(var, generator.int(least, most)?.into())
    }

    /// A stuck comparison as `slope * var + offset <= 0`.
    fn inequality(&mut self, stuck: usize, var: usize) -> Option<(i64, i64)> {
        let (gate, holds) = (self.stuck[stuck].0, self.stuck[stuck].1.as_bool()?);
        let Gate::App(Op::Le, sides) = &self.gates[gate] else { return None };
        let (small, large) = (self.line(sides[usize::from(!holds)], var)?, self.line(sides[usize::from(holds)], var)?);
        Some((small.0.checked_sub(large.0)?, small.1.checked_sub(large.1)?.checked_add(i64::from(!holds))?))
    }
}
