//! What a formula at one site can speak of, and what the text around it suggests.

use verif_eval::Site;
use verif_ir::{Kind, Map, Op, ProcedureId, Set, Statement, StatementKind, Substitution, Tag, Term, Type, Value, Var};
use verif_prove::{Annotation, Context, summarise};

use crate::text::{MOST_SIZE, Text, plain};

const MOST_MEASURES: usize = 18;
const MOST_GUARDS: usize = 8;

pub(super) struct Place {
    pub visible: Set<Var>,
    /// The visible variables, with records taken apart.
    pub parts: Vec<Term>,
    /// The variables that the formula is there to describe.
    pub subjects: Set<Var>,
    /// The whole procedure, its contract included, in terms of the visible variables where that can be.
    pub text: Text,
    /// The statements that make the subjects what they are.
    pub actions: Text,
    /// For each integer subject, what it starts as.
    pub counters: Map<Term, Vec<Term>>,
    /// Integer terms that may be related.
    pub measures: Vec<Term>,
    /// Conditions under which a formula may hold that does not hold always.
    pub guards: Vec<Term>,
    /// The preconditions that speak of no subject, and so hold throughout.
    given: Vec<Term>,
}

impl Place {
    pub fn new(context: &Context, id: ProcedureId, site: Site, can_say: &dyn Fn(&Annotation) -> bool) -> Place {
        let (program, procedure) = (context.program, &context.program[id]);
        let globals = if procedure.is_effectful() { &program.globals[..] } else { &[] };
        let result = procedure.interface.result.as_ref();
        let own: Vec<&Var> = match site {
            Site::Entry => procedure.inputs.iter().collect(),
            Site::Loop(_) => procedure.vars().collect(),
            Site::Exit => procedure.inputs.iter().chain(result).collect(),
        };
        let has_name = |var: &&Var| can_say(&Annotation::new(id, site, Term::app(Op::Eq, [var.term(), var.term()])));
        let state = globals.iter().flat_map(|global| [Some(&global.var), (site != Site::Entry).then_some(&global.old)]);
        let mut visible: Set<Var> = own.into_iter().filter(has_name).chain(state.flatten()).cloned().collect();
        // A tuple may have names for its parts alone.
        visible.extend(result.filter(|_| site == Site::Exit).cloned());

        let inner = procedure.loops().into_iter().map(|(inner, _)| inner).find(|inner| site == Site::Loop(inner.id));
        let mut subjects: Set<Var> = match (site, inner) {
            (_, Some(inner)) => inner.modified(),
            (Site::Exit, _) => result.into_iter().cloned().collect(),
            _ => procedure.inputs.iter().cloned().collect(),
        };
        let block = inner.map_or(&procedure.body, |inner| &inner.body);
        let mut has_calls = false;
        Statement::visit(block, &mut |statement| has_calls |= matches!(statement.kind, StatementKind::Call(_)));
        subjects.extend(globals.iter().filter(|_| has_calls || inner.is_none()).map(|global| global.var.clone()));
        subjects.retain(|var| visible.contains(var));

        let whole = Text::of(context, &procedure.body);
        let returned = Vec::from_iter(result.into_iter().flat_map(|result| whole.values_of(result)).cloned());
        let mut renaming = Substitution::default();
        if let (Site::Exit, Some(result)) = (site, result) {
            returned.iter().for_each(|value| name_parts(value, result, &mut renaming));
        }
        let is_kept = |var: &Var| visible.contains(var) || renaming.get(var).is_some();
        let mut abbreviations = whole.abbreviations(&is_kept);
        let mut prepare = |text: &Text| text.substitute(&mut abbreviations).substitute(&mut renaming.clone());
        let (actions, mut text) = (prepare(&Text::of(context, block)), prepare(&whole));

        let contract = &procedure.interface.contract;
        let promised = contract.ensures.iter().map(|clause| &clause.formula).chain(&contract.result_types);
        let promised = Vec::from_iter(promised.map(|formula| plain(context, formula)));
        let mut goals = match (site, result) {
            (Site::Loop(_), Some(result)) => {
                let returned = text.values_of(result).cloned();
                let alike = subjects.iter().filter(|var| var.ty() == result.ty()).map(Var::term);
                let mut copies = copies_of_inputs(&whole, &procedure.inputs);
                let promised = Set::from_iter(copies.apply_all(&promised).into_iter().chain(promised));
                let values = Set::from_iter(returned.chain(alike));
                let instance = |value| {
                    promised
                        .iter()
                        .map(move |f| f.instantiate(std::slice::from_ref(result), std::slice::from_ref(value)))
                };
                values.iter().flat_map(instance).collect()
            }
            (Site::Exit, _) => outcomes(context, id),
            _ => promised,
        };
        goals.append(&mut text.goals);
        let mut given = Vec::from_iter(contract.requires.iter().map(|formula| plain(context, formula)));
        goals.extend(given.iter().cloned());
        given.retain(|formula| formula.vars().is_disjoint(&subjects));
        text.goals = goals;

        let mut parts = Vec::new();
        visible.iter().for_each(|var| paths(var, 2, &mut parts));
        let mut place = Place {
            parts,
            visible,
            subjects,
            text,
            actions,
            counters: Map::default(),
            measures: Vec::new(),
            guards: Vec::new(),
            given,
        };
        place.measures = place.find_measures();
        place.counters = place.find_counters(site);
        place.guards = place.find_guards();
        place
    }

    pub fn can_see(&self, term: &Term) -> bool {
        term.vars().iter().all(|var| self.visible.contains(var))
    }

    pub fn is_about_subject(&self, term: &Term) -> bool {
        !term.vars().is_disjoint(&self.subjects)
    }

    /// Whether a goal is yet to be reached, so that a part of it may be worth saying.
    pub fn is_open(&self, goal: &Term) -> bool {
        !self.given.contains(goal)
    }

    fn find_measures(&self) -> Vec<Term> {
        let integer =
            |value: &Term| if *value.ty() == Type::Int { Some(value.clone()) } else { verif_prove::size(value) };
        let mut measures = Set::from_iter(self.parts.iter().filter_map(integer));
        Term::visit(self.text.terms(), |term| {
            let is_atom = match term.as_app() {
                Some((Op::Mul, factors)) => factors.iter().all(|factor| factor.as_const().is_none()),
                Some((op, _)) => !matches!(op, Op::Add | Op::Ite),
                None => false,
            };
            if *term.ty() == Type::Int && is_atom && self.can_see(term) && Term::size([term]) <= MOST_SIZE / 10 {
                measures.insert(term.clone());
            }
            true
        });
        // What a cell held at entry is worth comparing with what it holds now.
        let heaps = Vec::from_iter(self.visible.iter().filter(|var| *var.ty() == Type::Heap));
        if let [now, old] = heaps[..] {
            let at_entry = |term: &Term| term.instantiate(std::slice::from_ref(now), &[old.term()]);
            measures.extend(Vec::from_iter(measures.iter().map(at_entry)));
        }
        measures.into_iter().take(MOST_MEASURES).collect()
    }

    fn find_counters(&self, site: Site) -> Map<Term, Vec<Term>> {
        let is_counter = |term: &&Term| {
            self.is_about_subject(term)
                && !term.any(|part| matches!(part.as_app(), Some((op, _)) if !matches!(op, Op::Get(_) | Op::Coerce(_))))
        };
        let starts = |counter: &Term| {
            let var = counter.as_var().filter(|_| site != Site::Entry);
            let values = var.iter().flat_map(|var| self.text.values_of(var));
            let is_start = |value: &&Term| self.can_see(value) && !self.is_about_subject(value);
            Vec::from_iter(Set::from_iter(values.filter(is_start).cloned()))
        };
        self.measures.iter().filter(is_counter).map(|counter| (counter.clone(), starts(counter))).collect()
    }

    fn find_guards(&self) -> Vec<Term> {
        let mut tests = Set::default();
        for var in &self.subjects {
            let values = self.text.values_of(var);
            match var.ty() {
                Type::Bool => _ = tests.insert(var.term()),
                Type::Any => {
                    let tag = |value: &Term| Some(var.has(Tag::of(value.in_box()?.ty())?));
                    let null = |value: &Term| (value.as_const() == Some(&Value::Null)).then(|| var.has(Tag::Null));
                    tests.extend(values.filter_map(|value| tag(value).or_else(|| null(value))));
                }
                _ => {}
            }
        }
        let sentinels =
            self.counters.iter().flat_map(|(counter, starts)| starts.iter().map(|start| counter.equals(start)));
        tests.extend(sentinels);
        tests.into_iter().flat_map(|test| [test.not(), test]).take(MOST_GUARDS).collect()
    }
}

/// The value, or the fields within it that are no records.
fn paths(term: &Term, depth: usize, found: &mut Vec<Term>) {
    match term.ty() {
        Type::Record(fields) if depth > 0 => {
            fields.iter().for_each(|(name, _)| paths(&term.get(name), depth - 1, found))
        }
        _ => found.push(term.clone()),
    }
}

/// Has each variable that `value` returns stand for its place in `result`.
fn name_parts(value: &Term, result: &Term, renaming: &mut Substitution) {
    match value.kind() {
        Kind::Var { .. } => renaming.insert(value.clone(), result.clone()),
        Kind::App(Op::Coerce(_), inner) => name_parts(&inner[0], &result.coerce(inner[0].ty()), renaming),
        Kind::App(Op::Record(names), parts) => {
            names.iter().zip(parts).for_each(|(name, part)| name_parts(part, &result.get(name), renaming));
        }
        _ => {}
    }
}

/// In a postcondition an input means its value at entry. Within a loop, only a copy of it can say that.
fn copies_of_inputs(text: &Text, inputs: &[Var]) -> Substitution {
    let is_copy = |(var, value): &&(Var, Term)| {
        value.as_var().is_some_and(|input| inputs.contains(&input) && text.values_of(&input).next().is_some())
            && text.values_of(var).count() == 1
    };
    text.assignments.iter().filter(is_copy).map(|(var, input)| (input.clone(), var.term())).collect()
}

/// What each way of returning makes of the result and the cells, and when it is taken.
fn outcomes(context: &Context, id: ProcedureId) -> Vec<Term> {
    let (program, mut formulas) = (context.program, Vec::new());
    let mut at_entry: Substitution =
        program.globals.iter().map(|global| (global.var.term(), global.old.term())).collect();
    for summary in summarise(context, id) {
        let result = program[id].interface.result.iter().zip(&summary.result);
        let mut effects = Vec::from_iter(result.map(|(var, value)| (var.term(), at_entry.apply(value))));
        for (global, value) in program.globals.iter().zip(&at_entry.apply_all(&summary.globals)) {
            let mut heap = value;
            while let Some((Op::Write, [before, cell, content])) = heap.as_app() {
                effects.push((global.var.read(cell), content.clone()));
                heap = before;
            }
            effects.extend((*value.ty() != Type::Heap).then(|| (global.var.term(), value.clone())));
        }
        let condition = at_entry.apply(&summary.condition);
        effects.iter().for_each(|(place, value)| by_cases(&condition, place, value, &mut formulas));
    }
    formulas
}

fn by_cases(condition: &Term, place: &Term, value: &Term, formulas: &mut Vec<Term>) {
    match (value.as_app(), value.in_box()) {
        _ if formulas.len() > MOST_SIZE => {}
        (Some((Op::Ite, [test, a, b])), _) => {
            by_cases(&Term::and([condition.clone(), test.clone()]), place, a, formulas);
            by_cases(&Term::and([condition.clone(), test.not()]), place, b, formulas);
        }
        // A cell's type says what is in the box.
        (_, Some(content)) if matches!(place.as_app(), Some((Op::Read, _))) && content.ty().is_plain() => {
            formulas.push(condition.implies(&place.coerce(content.ty()).equals(content)));
        }
        _ => formulas.push(condition.implies(&place.equals(value))),
    }
}
