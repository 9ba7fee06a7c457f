//! Compiles a procedure, with its contract, to instructions over registers.

mod assembler;
mod binders;
mod conditions;
mod failure;
mod terms;

use verif_ir::cfg::{Action, Cfg, Exit, Loops};
use verif_ir::{Callee, Duty, Global, Procedure, Set, Statement, Term, Trust, Var};
use verif_source::Span;

use crate::Site;
use crate::bytecode::{Code, Event, Instruction, Register, Target};
pub(crate) use failure::Fallibility;
use terms::Compiler;
pub use terms::literal;

/// With `is_observed`, the code pauses at each [`Site`].
pub(crate) fn compile(procedure: &Procedure, globals: &[Global], fallibility: &Fallibility, is_observed: bool) -> Code {
    let globals = if procedure.is_effectful() { globals } else { &[] };
    let contract = &procedure.interface.contract;
    let mut compiler = Compiler::new(fallibility, procedure.span);
    let vars: Vec<Var> = procedure.vars().chain(globals.iter().map(|global| &global.var)).cloned().collect();
    vars.iter().for_each(|var| _ = compiler.leaf(var));

    contract.input_types.iter().for_each(|formula| compiler.require(formula, Duty::Caller, procedure.span));
    let call_start = compiler.code.here();
    // A copy that nothing reads would still keep the heap from being updated in place.
    let mentioned = if globals.is_empty() { Set::default() } else { Term::free_vars(procedure.terms()) };
    for global in globals.iter().filter(|global| mentioned.contains(&global.old)) {
        compiler.assign(&global.old, &global.var, procedure.span);
    }
    contract.requires.iter().for_each(|formula| compiler.require(formula, Duty::Caller, procedure.span));
    let saved = save_inputs(&mut compiler, procedure);
    if is_observed {
        compiler.code.pause(Event::Observe(Site::Entry));
    }
    if procedure.interface.trust == Trust::Native {
        compiler.code.pause(Event::Native);
    }
    body(&mut compiler, procedure, is_observed);
    saved.into_iter().for_each(|(input, copy)| compiler.code.emit(Instruction::Move(input, copy)));
    contract.ensures.iter().for_each(|clause| compiler.require(&clause.formula, clause.duty, clause.span));
    if is_observed {
        compiler.code.pause(Event::Observe(Site::Exit));
    }
    compiler.code.pause(Event::Return);

    let result = procedure.interface.result.as_ref().map(|var| compiler.leaf(var));
    let (instructions, size, presets) = compiler.code.link();
    let (globals, is_constant) = (vars.len() - globals.len()..vars.len(), procedure.is_constant());
    Code { instructions, call_start, size, presets, globals, is_constant, vars, result }
}

/// Code whose inputs are the term's free variables, and whose result is its value.
pub(crate) fn compile_term(term: &Term, fallibility: &Fallibility, span: Span) -> Code {
    let mut compiler = Compiler::new(fallibility, span);
    let vars = Vec::from_iter(term.vars());
    vars.iter().for_each(|var| _ = compiler.leaf(var));
    compiler.begin([term], span);
    let result = Some(compiler.operand(term));
    compiler.code.pause(Event::Return);
    let (instructions, size, presets) = compiler.code.link();
    Code { instructions, call_start: 0, size, presets, globals: 0..0, is_constant: false, vars, result }
}

/// Copies the inputs that the body assigns, since what is said of a result speaks of their values at entry.
fn save_inputs(compiler: &mut Compiler, procedure: &Procedure) -> Vec<(Register, Register)> {
    let mut assigned = Set::default();
    if procedure.interface.result.is_some() || !procedure.interface.contract.ensures.is_empty() {
        Statement::visit(&procedure.body, &mut |statement| assigned.extend(statement.assigned()));
    }
    let save = |var: &Var| {
        let (input, copy) = (compiler.leaf(var), compiler.code.register(None));
        compiler.code.emit(Instruction::Move(copy, input));
        (input, copy)
    };
    procedure.inputs.iter().filter(|var| assigned.contains(var)).map(save).collect()
}

fn body(compiler: &mut Compiler, procedure: &Procedure, is_observed: bool) {
    let cfg = Cfg::new(procedure, Loops::Keep);
    let labels: Vec<Target> = cfg.nodes.iter().map(|_| compiler.code.label()).collect();
    let end = compiler.code.label();
    for (id, node) in cfg.nodes.iter().enumerate() {
        compiler.code.place(labels[id]);
        if let Some(head) = node.head_of.filter(|_| is_observed) {
            compiler.code.pause(Event::Observe(Site::Loop(head)));
        }
        for (action, span) in &node.actions {
            match action {
                Action::Assign(var, value) => compiler.assign(var, value, *span),
                Action::Havoc(var) => {
                    let register = compiler.leaf(var);
                    compiler.code.pause(Event::Havoc(register));
                }
                Action::Assume(formula) => compiler.require(formula, Duty::Assume, *span),
                Action::Check(obligation, formula) => compiler.require(formula, Duty::Prove(*obligation), *span),
                Action::Call(call) | Action::Spawn(call) => {
                    let (procedure, duty) = match call.callee {
                        Callee::Procedure(id, duty) => (Some(id), duty),
                        Callee::Value(_) => (None, Duty::Assume),
                    };
                    let result = call.result.as_ref().map(|var| compiler.leaf(var));
                    compiler.begin(call.terms(), *span);
                    let event = if let Action::Spawn(_) = action { Event::Spawn } else { Event::Call };
                    compiler.call(event, result, procedure, duty, call.terms());
                }
                Action::Await(formula) => wait(compiler, formula, *span),
                Action::Forget(..) => compiler.code.pause(Event::GiveUp),
            }
        }
        match &node.exit {
            Exit::Goto(target) if *target == id + 1 => {}
            Exit::Goto(target) => compiler.code.emit(Instruction::Jump(labels[*target])),
            Exit::Branch { condition, span, then, otherwise } => {
                compiler.begin([condition], *span);
                conditions::branch(compiler, condition, labels[*then], labels[*otherwise]);
            }
            Exit::Stop => compiler.code.emit(Instruction::Jump(end)),
        }
    }
    compiler.code.place(end);
}

fn wait(compiler: &mut Compiler, formula: &Term, span: Span) {
    let [again, blocked, onward] = [(); 3].map(|()| compiler.code.label());
    compiler.code.pause(Event::Await);
    compiler.code.place(again);
    compiler.begin([formula], span);
    conditions::branch(compiler, formula, onward, blocked);
    compiler.code.place(blocked);
    compiler.code.pause(Event::Block);
    compiler.code.emit(Instruction::Jump(again));
    compiler.code.place(onward);
}
