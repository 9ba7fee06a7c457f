//! Z3's Horn engine. What it says is a claim, which the caller must check.

use rustc_hash::FxHashMap;
use verif_eval::Valuation;
use verif_ir::horn::{PredicateId, System};
use verif_ir::{Deadline, Term, Value};
use verif_smtlib::{Naming, Reader, Sexp, Signature, Writer, parse};

use crate::process::{Process, patience};
use crate::{Effort, Halt, Z3};

/// These would drop, merge or rename predicates, and the answer would be about another system.
const TRANSFORMATIONS: [&str; 5] =
    ["slice", "inline_linear", "inline_eager", "compress_unbound", "subsumption_checker"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Default,
    /// Global guidance (Krishnan, Chen, Shoham and Gurfinkel, 2020).
    Global,
    /// Quantified lemmas over arrays (Gurfinkel, Shoham and Vizel, 2018).
    Quantified,
}

#[derive(Clone, Debug)]
pub enum Claim {
    /// A formula for each predicate, over its parameters.
    Safe(Vec<Term>),
    /// The outline of a derivation. The last node is the failure.
    Unsafe(Vec<Node>),
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// Absent for the failure.
    pub predicate: Option<PredicateId>,
    /// Those of the arguments that could be read.
    pub args: Vec<Option<Value>>,
    /// Earlier nodes, in no particular order.
    pub premises: Vec<usize>,
}

pub fn solve(z3: &Z3, system: &System, setting: Setting, effort: Effort, deadline: Deadline) -> Result<Claim, Halt> {
    deadline.check()?;
    let options: &[&str] = match setting {
        Setting::Default => &[],
        Setting::Global => &["spacer.global true"],
        Setting::Quantified => &["spacer.q3.use_qgen true", "spacer.ground_pobs false", "spacer.mbqi false"],
    };
    let mut script = String::from("(set-option :produce-proofs true)\n");
    script.extend(TRANSFORMATIONS.map(|name| format!("(set-option :fp.xform.{name} false)\n")));
    script.extend(options.iter().map(|option| format!("(set-option :fp.{option})\n")));
    let mut writer = Writer::new(&system.datatypes, Naming::Canonical);
    script += &writer.system(system, &|_| None);
    script += &format!("(set-option :rlimit {})(check-sat)(set-option :rlimit 0)\n", effort.rlimit());

    let mut process = Process::start(z3)?;
    let mut ask = |commands: &str| process.ask(commands, patience(effort, &script, deadline));
    let names = (0..system.predicates.len()).map(|id| (writer.predicate(system, id), id)).collect();
    let mut replies = Replies { system, names, reader: Reader::new(Signature::canonical(&system.datatypes)) };
    let claim = match ask(&script).as_deref().map(str::trim) {
        Some("sat") => ask("(get-model)\n").and_then(|reply| replies.model(&reply)).map(Claim::Safe),
        Some("unsat") => ask("(get-proof)\n").and_then(|reply| replies.proof(&reply)).map(Claim::Unsafe),
        _ => None,
    };
    deadline.check()?;
    Ok(claim.unwrap_or(Claim::Unknown))
}

struct Replies<'a> {
    system: &'a System,
    names: FxHashMap<String, PredicateId>,
    reader: Reader,
}

impl Replies<'_> {
    fn model(&mut self, reply: &str) -> Option<Vec<Term>> {
        let mut formulas = vec![None; self.system.predicates.len()];
        for item in parse(reply).ok()?.first()?.list().ok()? {
            if let Some(("define-fun", [name, params, sort, body])) = item.call()
                && let Some(&id) = self.names.get(name.symbol().ok()?)
            {
                let (params, body) = self.reader.function(params, sort, body).ok()?;
                let ours: Vec<Term> = self.system.predicates[id].params.iter().map(|param| param.term()).collect();
                let fits = params.iter().map(|param| param.ty()).eq(ours.iter().map(Term::ty))
                    && *body.ty() == verif_ir::Type::Bool;
                formulas[id] = Some(fits.then(|| body.instantiate(&params, &ours))?);
            }
        }
        // Z3 leaves out a predicate that nothing defines or that nothing uses.
        let definitions = self.system.definitions();
        let default = |id: usize| Term::constant(!definitions[id].is_empty());
        Some(formulas.into_iter().enumerate().map(|(id, formula)| formula.unwrap_or_else(|| default(id))).collect())
    }

    fn proof(&mut self, reply: &str) -> Option<Vec<Node>> {
        let sexps = parse(reply).ok()?;
        let mut root = sexps.first()?.list().ok()?.iter().find_map(|item| match item.call()? {
            ("proof", [root]) => Some(root),
            _ => None,
        })?;
        let mut proof =
            Proof { replies: self, bindings: FxHashMap::default(), done: FxHashMap::default(), nodes: Vec::new() };
        while let Some(("let", [bindings, body])) = root.call() {
            for binding in bindings.list().ok()? {
                let (name, value) = binding.pair("").ok()?;
                proof.bindings.insert(name.symbol().ok()?, value);
            }
            root = body;
        }
        let premises = proof.facts(root, 0)?;
        proof.nodes.push(Node { predicate: None, args: Vec::new(), premises });
        Some(proof.nodes)
    }
}

/// A proof by hyper-resolution, whose shared parts are named by `let`s.
struct Proof<'a, 'b> {
    replies: &'a mut Replies<'b>,
    bindings: FxHashMap<&'a str, &'a Sexp<'a>>,
    /// What the step at each offset of the reply derives.
    done: FxHashMap<usize, Vec<usize>>,
    nodes: Vec<Node>,
}

impl<'a> Proof<'a, '_> {
    fn resolve(&self, sexp: &'a Sexp<'a>) -> &'a Sexp<'a> {
        sexp.symbol().ok().and_then(|name| self.bindings.get(name)).unwrap_or(&sexp)
    }

    /// The node that a step derives or, if it derives one of Z3's own predicates, the nodes that it rests on.
    fn facts(&mut self, step: &'a Sexp<'a>, depth: usize) -> Option<Vec<usize>> {
        let step = self.resolve(step);
        if let Some(known) = self.done.get(&step.range.start) {
            return Some(known.clone());
        }
        let [_rule, premises @ .., conclusion] = step.list().ok().filter(|_| depth < verif_smtlib::MOST_DEPTH)? else {
            return None;
        };
        // The first premise of a hyper-resolution is the clause.
        let premises = if step.call().is_none() { premises.get(1..)? } else { premises };
        let mut nodes = Vec::new();
        for premise in premises {
            nodes.extend(self.facts(premise, depth + 1)?);
        }
        let conclusion = self.resolve(conclusion);
        let (name, args) = conclusion.call().or_else(|| Some((conclusion.symbol().ok()?, &[][..])))?;
        if let Some(&predicate) = self.replies.names.get(name) {
            let args: Vec<&Sexp> = args.iter().map(|arg| self.resolve(arg)).collect();
            let args =
                args.into_iter().map(|arg| Valuation::default().value(&self.replies.reader.term(arg).ok()?)).collect();
            self.nodes.push(Node { predicate: Some(predicate), args, premises: nodes });
            nodes = vec![self.nodes.len() - 1];
        }
        self.done.insert(step.range.start, nodes.clone());
        Some(nodes)
    }
}
