//! Tries candidates on samples.

use std::ops::Range;

use verif_eval::{Machine, Valuation};
use verif_ir::{Kind, Map, ProcedureId, Program, Quantifier, Term, Value, Var};

pub(super) struct Sieve<'a> {
    samples: Vec<Valuation>,
    /// Conditions, each with the samples that meet it. The first is none at all.
    guards: Vec<(Option<&'a Term>, Vec<bool>)>,
    machine: Machine<'a>,
}

/// What a quantifier ranges over in each sample.
type Extent = Vec<Range<i64>>;

fn includes(outer: &Extent, inner: &Extent) -> bool {
    outer
        .iter()
        .zip(inner)
        .all(|(outer, inner)| inner.is_empty() || (outer.start <= inner.start && inner.end <= outer.end))
}

impl<'a> Sieve<'a> {
    pub fn new(mut samples: Vec<Valuation>, guards: &'a [Term], program: &'a Program) -> Self {
        let always = (None, vec![true; samples.len()]);
        let truths =
            |guard: &'a Term| (Some(guard), Vec::from_iter(samples.iter_mut().map(|s| s.holds(guard) == Some(true))));
        let guards = guards.iter().map(truths).filter(|(_, truths)| truths.contains(&true) && truths.contains(&false));
        Sieve {
            guards: [always].into_iter().chain(guards).collect(),
            samples,
            machine: Machine::within(program, ProcedureId(0)),
        }
    }

    /// The formulas that hold in all samples, or in all that meet the guard beside them. Of the quantifiers that
    /// differ only in their ranges, only the strongest are kept: each costs the solver dearly.
    pub fn sift(&mut self, formulas: impl Iterator<Item = Term>) -> Vec<(Option<&'a Term>, Term)> {
        let k = Var::new("k", verif_ir::Type::Int);
        let mut kept: Vec<Option<(usize, Term)>> = Vec::new();
        let mut families: Map<(usize, Quantifier, Term), Vec<(usize, Extent)>> = Map::default();
        for formula in formulas {
            for guard in self.fitting(&formula) {
                if let Kind::Ranged(quantifier, var, parts) = formula.kind()
                    && !self.samples.is_empty()
                {
                    let extent = self.extent(guard, &parts[0], &parts[1]);
                    let implies = |a: &Extent, b: &Extent| {
                        if *quantifier == Quantifier::Forall { includes(a, b) } else { includes(b, a) }
                    };
                    let body = parts[2].instantiate(std::slice::from_ref(var), &[k.term()]);
                    let family = families.entry((guard, *quantifier, body)).or_default();
                    let is_long = extent.iter().any(|range| range.end.saturating_sub(range.start) > 1);
                    if !is_long || family.iter().any(|(_, other)| implies(other, &extent)) {
                        continue;
                    }
                    family
                        .extract_if(.., |(_, other)| implies(&extent, other))
                        .for_each(|(place, _)| kept[place] = None);
                    family.push((kept.len(), extent));
                }
                kept.push(Some((guard, formula.clone())));
            }
        }
        kept.into_iter().flatten().map(|(guard, formula)| (self.guards[guard].0, formula)).collect()
    }

    /// The guards under which the formula holds; only the first, if that is among them.
    fn fitting(&mut self, formula: &Term) -> Vec<usize> {
        let mut guards = Vec::from_iter(0..self.guards.len());
        for (n, sample) in self.samples.iter_mut().enumerate() {
            let matters = guards.iter().any(|&guard| self.guards[guard].1[n]);
            if matters && sample.value_with(formula, Some(&self.machine)) != Some(true.into()) {
                guards.retain(|&guard| !self.guards[guard].1[n]);
            }
        }
        guards.truncate(if guards.first() == Some(&0) { 1 } else { guards.len() });
        guards
    }

    fn extent(&mut self, guard: usize, low: &Term, high: &Term) -> Extent {
        let samples = self.samples.iter_mut().zip(&self.guards[guard].1).filter(|(_, is_met)| **is_met);
        let range = |(sample, _): (&mut Valuation, _)| match (sample.value(low), sample.value(high)) {
            (Some(Value::Int(low)), Some(Value::Int(high))) => low..high,
            _ => 0..0,
        };
        samples.map(range).collect()
    }
}
