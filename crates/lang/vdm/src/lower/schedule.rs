//! Threads and time in a run. Threads switch only where one waits, so what is particular to a thread is kept in
//! globals and put back after each wait.

use verif_ir::{
    Binder, CallStatement, Callee, Duty, Interface, Op, Procedure, ProcedureId, StatementKind, Term, Type as Sort, Var,
};

use super::effects::Effect;
use super::frame::Frame;
use super::output::{Job, Output};
use super::terms::{self, apply, at_most};
use super::{callable, completion, object};
use crate::checked::DefinitionKind;
use crate::syntax::Thread;
use crate::types::Type;

/// Each starts as the simplest value of its sort.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Register {
    Clock,
    /// The number of the running thread. That of the command line is 0.
    Running,
    Started,
    /// For each thread of an object, that object's cell.
    Owners,
    Stopped,
    /// For each periodic thread, the time of its next call.
    Due,
}

impl Register {
    pub fn sort(self) -> Sort {
        match self {
            Register::Clock | Register::Running | Register::Started => Sort::Int,
            Register::Owners => Sort::map(Sort::Int, Sort::Ref),
            Register::Stopped => Sort::set(Sort::Int),
            Register::Due => Sort::map(Sort::Int, Sort::Int),
        }
    }
}

pub fn read(f: &mut Frame, register: Register) -> Term {
    let var = f.out.register(register);
    f.evaluate(var.term())
}

fn update(f: &mut Frame, register: Register, new: impl FnOnce(&Term) -> Term) {
    let var = f.out.register(register);
    f.assign(&var, &new(&var));
}

/// Lets other threads run until the guard holds. A thread that has been stopped waits for ever.
pub fn wait<'f, 'a>(f: &mut Frame<'f, 'a>, guard: impl FnOnce(&mut Frame<'f, 'a>) -> Term) {
    let own = read(f, Register::Running);
    let guard = f.term(|f| {
        update(f, Register::Running, |_| own.clone());
        let is_alive = terms::not(&terms::contains(&f.out.register(Register::Stopped), &own));
        f.choose(&is_alive, guard, |_| terms::truth(false))
    });
    f.emit(StatementKind::Await(guard));
    update(f, Register::Running, |_| own);
}

/// Starts the thread of an object, or an `async` operation. The object is the first argument.
pub fn spawn(f: &mut Frame, job: Job, args: Vec<Term>) {
    if !(f.out.starts_threads && f.is_effectful) {
        return;
    }
    update(f, Register::Started, |count| terms::offset(count, 1));
    let number = read(f, Register::Started);
    if let Job::Thread(id) = job {
        if matches!(&f.spec.definition(id).kind, DefinitionKind::Thread(thread) if matches!(**thread, Thread::Repeated { .. }))
        {
            let now = read(f, Register::Clock);
            update(f, Register::Due, |due| apply(Op::Put, [due, &number, &now]));
        }
        update(f, Register::Owners, |owners| apply(Op::Put, [owners, &number, &object::cell(&args[0])]));
    }
    let callee = Callee::Procedure(f.out.procedure(Job::Spawned(Box::new(job))), Duty::Assume);
    f.emit(StatementKind::Spawn(CallStatement { result: None, callee, args: [args, vec![number]].concat() }));
}

/// The procedure of [`Job::Spawned`]. Its last input is the thread's number.
pub fn spawned(out: &mut Output, procedure: ProcedureId, job: &Job) -> Procedure {
    let instance = match job {
        Job::Callable(instance) => instance.clone(),
        Job::Thread(id) => (*id).into(),
        _ => unreachable!("only a thread or an operation is started"),
    };
    let (mut f, mut inputs) = callable::enter(out, procedure, &instance, None);
    let (number, args) = (Var::new("", Sort::Int), inputs.iter().map(Var::term).collect());
    let (interface, outcome) = completion::interface(&mut f, &Effect { acts: true, ..Effect::default() }, &Type::Void);
    completion::run(&mut f, (&interface, &outcome), &Type::Void, |f| {
        update(f, Register::Running, |_| number.term());
        let (effect, call) = (f.out.effects.of(instance.id), (Duty::Assume, f.span.into()));
        completion::call(f, job.clone(), "", effect, &Type::Void, call, args);
    });
    inputs.push(number);
    f.finish(inputs, Interface { is_hidden: true, ..interface })
}

pub fn stop(f: &mut Frame, owner: &Term) {
    let owners = read(f, Register::Owners);
    let own = terms::filter(&terms::domain(&owners), |number| {
        terms::equal(&terms::lookup(&owners, number), &object::cell(owner))
    });
    update(f, Register::Stopped, |stopped| apply(Op::Union, [stopped, &own]));
    wait(f, |_| terms::truth(true));
}

fn whole(amount: &Term) -> Term {
    terms::ite(&at_most(&terms::number(0, amount), amount), apply(Op::Floor, [amount]), Term::int(0))
}

pub fn pass(f: &mut Frame, amount: &Term) {
    update(f, Register::Clock, |clock| apply(Op::Add, [clock, &whole(amount)]));
}

/// Waits for `delay` after the time `last`, which it moves on. The thread that is due first goes first.
pub fn sleep(f: &mut Frame, last: &Var, delay: &Term) {
    f.assign(last, &apply(Op::Add, [last, &whole(delay)]));
    let own = read(f, Register::Running);
    update(f, Register::Due, |due| apply(Op::Put, [due, &own, last]));
    wait(f, |f| {
        let (due, stopped) = (f.out.register(Register::Due), f.out.register(Register::Stopped));
        let others = apply(Op::Difference, [&terms::domain(&due), &stopped]);
        terms::over(Binder::Forall, &others, |other| at_most(last, &terms::lookup(&due, other)))
    });
    let rest = |due: &Term| apply(Op::Difference, [&terms::domain(due), &terms::singleton(&own)]);
    update(f, Register::Due, |due| terms::restricted(due, &rest(due)));
    update(f, Register::Clock, |clock| terms::ite(&at_most(clock, last), last.term(), clock.clone()));
}
