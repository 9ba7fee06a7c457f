//! Random IMP programs over a small domain, where running every input gives the truth.
//! `VERIF_CASES` sets how many, and `VERIF_SEED` which.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use verif_driver::{Job, Options, Program, Report, Status, Verdict, annotate, process};

const NAMES: [&str; 4] = ["a", "b", "x", "y"];
const DOMAIN: std::ops::RangeInclusive<i128> = -2..=3;

/// Each generator gives source text, and what that text means. Checks are known by their line.
type Meaning<T> = Box<dyn Fn(&mut [i128; 4]) -> Result<T, Stop>>;

enum Stop {
    Fails(usize),
    Overflow,
}

struct Generator {
    random: Rng,
    lines: Vec<String>,
}

impl Generator {
    fn number(&mut self, depth: u8) -> (String, Meaning<i128>) {
        let (var, constant, line) = (self.random.usize(..4), self.random.i128(-3..=4), self.lines.len() + 1);
        let symbol = match self.random.u8(..if depth == 0 { 3 } else { 10 }) {
            0 => return (format!("({constant})"), Box::new(move |_| Ok(constant))),
            1 | 2 => return (NAMES[var].into(), Box::new(move |state| Ok(state[var]))),
            _ => self.random.choice(['+', '+', '+', '-', '-', '*', '/', '%']).unwrap(),
        };
        let ((left, l), (right, r)) = (self.number(depth - 1), self.number(0));
        let meaning = move |state: &mut [i128; 4]| {
            let result = match (symbol, l(state)?, r(state)?) {
                ('/' | '%', _, 0) => return Err(Stop::Fails(line)),
                ('+', a, b) => a.checked_add(b),
                ('-', a, b) => a.checked_sub(b),
                ('*', a, b) => a.checked_mul(b),
                ('/', a, b) => a.checked_div_euclid(b),
                (_, a, b) => a.checked_rem_euclid(b),
            };
            result.ok_or(Stop::Overflow)
        };
        (format!("({left} {symbol} {right})"), Box::new(meaning))
    }

    fn condition(&mut self, depth: u8) -> (String, Meaning<bool>) {
        if depth > 0 && self.random.bool() {
            let ((left, l), (right, r)) = (self.condition(depth - 1), self.condition(depth - 1));
            return match self.random.u8(..3) {
                0 => (format!("({left} and {right})"), Box::new(move |state| Ok(l(state)? && r(state)?))),
                1 => (format!("({left} or {right})"), Box::new(move |state| Ok(l(state)? || r(state)?))),
                _ => (format!("(not {left} or {right})"), Box::new(move |state| Ok(!l(state)? || r(state)?))),
            };
        }
        type Relation = fn(&i128, &i128) -> bool;
        let relations: [(&str, Relation); 5] =
            [("<", i128::lt), ("<=", i128::le), ("==", i128::eq), ("!=", i128::ne), (">=", i128::ge)];
        let ((symbol, holds), (left, l), (right, r)) =
            (self.random.choice(relations).unwrap(), self.number(1), self.number(1));
        (format!("{left} {symbol} {right}"), Box::new(move |state| Ok(holds(&l(state)?, &r(state)?))))
    }

    fn block(&mut self, depth: u8) -> Meaning<()> {
        let statements: Vec<_> = (0..self.random.usize(1..4)).map(|_| self.statement(depth)).collect();
        Box::new(move |state| statements.iter().try_for_each(|statement| statement(state)))
    }

    fn statement(&mut self, depth: u8) -> Meaning<()> {
        let line = self.lines.len() + 1;
        match self.random.u8(..if depth == 0 { 4 } else { 8 }) {
            0 => {
                // Most random conditions fail at once, so this one gets a second chance.
                let ((first, f), (second, s)) = (self.condition(1), self.condition(1));
                self.lines.push(format!("assert ({first} or {second});"));
                Box::new(move |state| if f(state)? || s(state)? { Ok(()) } else { Err(Stop::Fails(line)) })
            }
            1..4 => {
                let (var, (text, value)) = (self.random.usize(2..4), self.number(2));
                self.lines.push(format!("{} := {text};", NAMES[var]));
                Box::new(move |state| value(state).map(|n| state[var] = n))
            }
            4 | 5 => {
                let (text, condition) = self.condition(1);
                self.lines.push(format!("if ({text})"));
                let then = self.block(depth - 1);
                self.lines.push("else".into());
                let otherwise = self.block(depth - 1);
                self.lines.push("endif;".into());
                Box::new(move |state| if condition(state)? { then(state) } else { otherwise(state) })
            }
            _ => {
                let bound = self.random.usize(..2);
                self.lines.push(format!("i{line} := 0; while (i{line} < {}) i{line} := i{line} + 1;", NAMES[bound]));
                let body = self.block(depth - 1);
                self.lines.push("endwhile;".into());
                Box::new(move |state| (0..state[bound]).try_for_each(|_| body(state)))
            }
        }
    }
}

/// A program, and the lines at which some run fails first.
fn generate(seed: u64) -> Option<(String, BTreeSet<usize>)> {
    let (low, high) = (DOMAIN.start(), DOMAIN.end());
    let start = format!("assume ({low} <= a and a <= {high} and {low} <= b and b <= {high}); x := 0; y := 1;");
    let mut generator = Generator { random: Rng::with_seed(seed), lines: vec![start] };
    let (first, second) = (generator.block(2), generator.block(1));
    let mut failing = BTreeSet::new();
    for mut state in DOMAIN.flat_map(|a| DOMAIN.map(move |b| [a, b, 0, 1])) {
        match first(&mut state).and_then(|()| second(&mut state)) {
            Ok(()) => {}
            Err(Stop::Fails(line)) => failing.extend([line]),
            Err(Stop::Overflow) => return None,
        }
    }
    Some((generator.lines.join("\n"), failing))
}

fn programs() -> impl Iterator<Item = (String, BTreeSet<usize>)> {
    let setting = |name: &str, default: u64| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    (setting("VERIF_SEED", 0)..).filter_map(generate).take(setting("VERIF_CASES", 15) as usize)
}

fn program(text: &str) -> Program {
    Program::new("generated.imp", &verif_imp::Imp, Some(text.into()))
}

fn report(program: &Program, job: Job, options: Options) -> Report {
    let options = Options { budget: 0.2, timeout: Duration::from_secs(2), ..options };
    let report = process(std::slice::from_ref(program), job, &options, &Arc::default()).remove(0);
    assert_eq!((report.legality(), &report.fault), (Verdict::Correct, &None), "{:?}", report.diagnostics);
    report
}

/// Returns how many lines were decided.
fn assert_agrees(report: &Report, failing: &BTreeSet<usize>, text: &str) -> usize {
    let lines = |test: fn(&Status) -> bool| -> BTreeSet<usize> {
        report
            .obligations
            .iter()
            .filter(|v| test(&v.status))
            .map(|v| report.sources.position(v.obligation.span).line)
            .collect()
    };
    let (refuted, unproved) =
        (lines(|s| matches!(s, Status::Refuted { .. })), lines(|s| !matches!(s, Status::Proved { .. })));
    assert!(refuted.is_subset(failing), "wrongly refuted {refuted:?}, of {failing:?} in\n{text}");
    assert!(failing.is_subset(&unproved), "wrongly proved some of {failing:?} in\n{text}");
    lines(Status::is_decided).len()
}

#[test]
fn every_engine_alone_agrees_with_running_every_input() {
    for engine in ["random", "run", "houdini", "spacer", "bmc"] {
        let options = Options { engines: vec![engine.into()], ..Options::default() };
        let agree = |(text, failing): (String, _)| {
            assert_agrees(&report(&program(&text), Job::Verify, options.clone()), &failing, &text)
        };
        assert!(programs().map(agree).sum::<usize>() > 0, "{engine} decided nothing");
    }
}

#[test]
fn modular_proofs_agree_with_running_every_input() {
    for (text, failing) in programs() {
        assert_agrees(
            &report(&program(&text), Job::Verify, Options { infer: false, ..Options::default() }),
            &failing,
            &text,
        );
    }
}

#[test]
fn the_portfolio_agrees_and_no_run_breaks_what_it_infers() {
    for (text, failing) in programs() {
        let inferred = report(&program(&text), Job::Infer, Options::default());
        assert_agrees(&inferred, &failing, &text);
        if let Some(annotated) = annotate(&program(&text), &inferred) {
            let checked = report(&annotated.program, Job::Verify, Options { infer: false, ..Options::default() });
            assert_agrees(&checked, &failing, &annotated.changes[0].new.text);
        }
    }
}
