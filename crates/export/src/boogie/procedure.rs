//! A Boogie procedure for each body.
//!
//! Contracts are `free`, and every obligation is an `assert` of its own, beside the source line that it comes from.

use verif_ir::{
    CallStatement, Callee, Duty, Loop, LoopId, Map, Procedure, ProcedureId, Set, Statement, StatementKind, Term, Trust,
    Type, Var,
};

use super::evaluation::{self, Evaluation};
use super::expression::Expressions;
use super::frame;
use crate::label::{Labels, one_line};

/// Deeper blocks are indented no further, so that the text grows no faster than the program.
const DEEPEST_INDENT: usize = 40;
const LONGEST_QUOTE: usize = 160;

struct Writer<'a, 'b> {
    expressions: &'a mut Expressions<'b>,
    labels: Labels<'a>,
    /// The heap's name, in a procedure that can use it.
    heap: Option<String>,
    /// Variables that the export adds.
    extra: Vec<String>,
    text: String,
    depth: usize,
    innermost: Option<LoopId>,
    /// The label after each open block, and after the procedure's body, that a `goto` leaves.
    left: Map<Option<LoopId>, String>,
    labels_made: usize,
}

/// `name: type`, with what is known of every value that the variable takes.
pub fn constrained(expressions: &mut Expressions, var: &Var, heap: Option<&str>, mut facts: Vec<String>) -> String {
    let name = expressions.variable(var);
    facts.extend(expressions.theory.typing(&name, var.ty()));
    facts.extend(heap.and_then(|heap| frame::allocated(&name, var.ty(), heap)));
    let declaration = expressions.declaration(var);
    if facts.is_empty() { declaration } else { format!("{declaration} where {}", facts.join(" && ")) }
}

pub fn declaration(expressions: &mut Expressions, labels: Labels, id: ProcedureId) -> String {
    let (program, procedure) = (expressions.program, &expressions.program[id]);
    let (interface, contract) = (&procedure.interface, &procedure.interface.contract);
    let heap = program.heap().filter(|_| procedure.is_effectful()).map(|heap| expressions.variable(&heap.var));

    // Boogie's parameters cannot be assigned, so one that is gets a copy.
    let mut assigned = Set::default();
    Statement::visit(&procedure.body, &mut |statement| assigned.extend(statement.assigned().cloned()));
    let copied: Vec<Var> = procedure.inputs.iter().filter(|input| assigned.contains(*input)).cloned().collect();
    let at_entry: Vec<String> = copied.iter().map(|input| format!("{}.entry", expressions.variable(input))).collect();
    let outer = expressions.bind(&copied, at_entry.clone());

    let mut declare = |vars: &[Var]| {
        vars.iter().map(|var| constrained(expressions, var, heap.as_deref(), Vec::new())).collect::<Vec<_>>().join(", ")
    };
    let (parameters, result) = (declare(&procedure.inputs), declare(interface.result.as_slice()));
    let mut clauses = Vec::new();
    let requires = [&contract.input_types[..], &contract.requires].concat();
    clauses.extend(evaluation::known(expressions, &requires).iter().map(|fact| format!("free requires {fact}")));
    if procedure.is_effectful() {
        clauses.extend(program.globals.iter().map(|global| format!("modifies {}", expressions.variable(&global.var))));
        let ensures: Vec<Term> = contract
            .result_types
            .iter()
            .chain(contract.ensures.iter().map(|clause| &clause.formula))
            .cloned()
            .collect();
        let mut ensures = evaluation::known(expressions, &ensures);
        ensures.extend(heap.iter().flat_map(|heap| frame::of_procedure(expressions, procedure, heap)));
        clauses.extend(ensures.iter().map(|fact| format!("free ensures {fact}")));
    }
    expressions.unbind(outer);

    let suffix = if procedure.is_effectful() { "" } else { ".body" };
    let returns = if result.is_empty() { String::new() } else { format!(" returns ({result})") };
    let head = format!("procedure {}{suffix}({parameters}){returns}", expressions.name(id));
    let clauses: String = clauses.iter().map(|clause| format!("  {clause};\n")).collect();
    if interface.trust != Trust::Verified {
        return format!("{head};\n{clauses}");
    }
    let writer = Writer {
        expressions,
        labels,
        heap,
        extra: Vec::new(),
        text: String::new(),
        depth: 1,
        innermost: None,
        left: Map::default(),
        labels_made: 0,
    };
    format!("{head}\n{clauses}{{\n{}}}\n", writer.body(procedure, &copied, at_entry))
}

impl Writer<'_, '_> {
    fn body(mut self, procedure: &Procedure, copied: &[Var], at_entry: Vec<String>) -> String {
        let locals =
            copied.iter().chain(&procedure.locals).filter(|var| Some(*var) != procedure.interface.result.as_ref());
        let mut variables: Vec<String> =
            locals.map(|var| constrained(self.expressions, var, self.heap.as_deref(), Vec::new())).collect();
        for (input, entry) in copied.iter().zip(&at_entry) {
            let name = self.expressions.variable(input);
            self.line(&format!("{name} := {entry};"));
        }
        let ends_by_returning = matches!(procedure.body.last(), Some(Statement { kind: StatementKind::Return, .. }));
        self.block(&procedure.body[..procedure.body.len() - usize::from(ends_by_returning)]);
        self.landing(None);
        let outer = self.expressions.bind(copied, at_entry);
        for clause in &procedure.interface.contract.ensures {
            self.evaluate(|evaluation| evaluation.condition(clause.duty, &clause.formula));
        }
        self.expressions.unbind(outer);
        variables.append(&mut self.extra);
        variables.iter().map(|variable| format!("  var {variable};\n")).chain([self.text]).collect()
    }

    fn line(&mut self, line: &str) {
        self.text.extend(["  ".repeat(self.depth.min(DEEPEST_INDENT)).as_str(), line, "\n"]);
    }

    fn evaluate(&mut self, evaluate: impl FnOnce(&mut Evaluation)) {
        let mut evaluation = Evaluation::new(self.expressions);
        evaluate(&mut evaluation);
        for step in evaluation.steps() {
            let Duty::Prove(id) = step.duty else {
                self.line(&format!("assume {};", step.formula));
                continue;
            };
            let (sources, obligation) = (self.labels.sources, &self.labels.module.obligations[id.0]);
            let line = self.labels.line(obligation.span);
            let source = sources.text(sources.file(obligation.span.file).line(line)).trim_start();
            let source = one_line(&source[..source.floor_char_boundary(LONGEST_QUOTE)]);
            self.line(&format!("// #{} {}, line {line}: {source}", id.0 + 1, obligation.kind));
            self.line(&format!("assert {};", step.formula));
        }
    }

    /// Evaluates the term, and gives its text.
    fn value(&mut self, term: &Term) -> String {
        self.evaluate(|evaluation| evaluation.term(term));
        self.expressions.text(term)
    }

    fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn nested(&mut self, block: &[Statement]) {
        self.depth += 1;
        self.block(block);
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Assign(var, value) => {
                let (value, name) = (self.value(value), self.expressions.variable(var));
                self.line(&format!("{name} := {value};"));
            }
            StatementKind::Havoc(var) => {
                let name = self.expressions.variable(var);
                self.line(&format!("havoc {name};"));
            }
            StatementKind::Assume(formula) => self.evaluate(|evaluation| evaluation.condition(Duty::Assume, formula)),
            StatementKind::Check(id, formula) => {
                self.evaluate(|evaluation| evaluation.condition(Duty::Prove(*id), formula))
            }
            StatementKind::If(condition, then, otherwise) => {
                let condition = self.value(condition);
                self.line(&format!("if ({condition}) {{"));
                self.nested(then);
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.nested(otherwise);
                }
                self.line("}");
            }
            StatementKind::Loop(repeated) => self.repeat(repeated),
            StatementKind::Labelled(id, block) => {
                self.block(block);
                self.landing(Some(*id));
            }
            StatementKind::Break(id) if self.innermost == Some(*id) => self.line("break;"),
            StatementKind::Break(id) => self.leave(Some(*id)),
            StatementKind::Return => self.leave(None),
            StatementKind::Call(call) => self.call(call),
            StatementKind::Spawn(_) | StatementKind::Await(_) => unreachable!("a program with threads is only run"),
        }
    }

    fn leave(&mut self, block: Option<LoopId>) {
        let label = self.left.entry(block).or_insert_with(|| {
            self.labels_made += usize::from(block.is_some());
            block.map_or("exit".into(), |_| format!("after{}", self.labels_made))
        });
        let jump = format!("goto {label};");
        self.line(&jump);
    }

    fn landing(&mut self, block: Option<LoopId>) {
        if let Some(label) = self.left.swap_remove(&block) {
            self.line(&format!("{label}:"));
        }
    }

    /// Saves the heap's next reference, and gives the formula that it has not fallen since.
    fn heap_grows(&mut self) -> Option<String> {
        let (heap, mark) = (self.heap.clone()?, format!("next.{}", self.extra.len()));
        self.extra.push(format!("{mark}: Ref"));
        self.line(&format!("{mark} := Heap.next({heap});"));
        Some(format!("{mark} <= Heap.next({heap})"))
    }

    fn repeat(&mut self, repeated: &Loop) {
        let grows = self.heap_grows();
        // Boogie would infer bounds from the first values, and so prove what the written invariants do not.
        let scalars = repeated.modified().into_iter().filter(|var| matches!(var.ty(), Type::Int | Type::Bool));
        let scalars: Vec<String> = scalars.map(|var| self.expressions.variable(&var)).collect();
        if !scalars.is_empty() {
            self.line(&format!("havoc {};", scalars.join(", ")));
        }
        self.line("while (true)");
        for fact in evaluation::known(self.expressions, &repeated.invariants).into_iter().chain(grows) {
            self.line(&format!("  free invariant {fact};"));
        }
        self.line("{");
        let outer = self.innermost.replace(repeated.id);
        self.nested(&repeated.body);
        self.innermost = outer;
        self.line("}");
        self.landing(Some(repeated.id));
    }

    fn call(&mut self, call: &CallStatement) {
        let result = call.result.as_ref().map(|result| self.expressions.variable(result));
        let Callee::Procedure(id, duty) = call.callee else {
            self.evaluate(|evaluation| call.terms().for_each(|term| evaluation.term(term)));
            let grows = self.heap_grows();
            let globals = self.expressions.program.globals.iter().map(|global| self.expressions.variable(&global.var));
            let changed: Vec<String> = globals.chain(result).collect();
            if !changed.is_empty() {
                self.line(&format!("havoc {}; // a call of a method value", changed.join(", ")));
            }
            return grows.into_iter().for_each(|fact| self.line(&format!("assume {fact};")));
        };
        self.evaluate(|evaluation| evaluation.call(id, duty, &call.args));
        let unused = self.expressions.program[id].interface.result.as_ref().filter(|_| result.is_none()).map(|own| {
            let name = format!("unused.{}", self.extra.len());
            self.extra.push(format!("{name}: {}", self.expressions.theory.ty(own.ty())));
            name
        });
        let target = result.or(unused).map(|name| format!("{name} := ")).unwrap_or_default();
        let arguments = self.expressions.list(&call.args);
        self.line(&format!("call {target}{}({arguments});", self.expressions.name(id)));
    }
}
