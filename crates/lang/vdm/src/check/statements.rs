//! Statements.

use std::slice;

use verif_source::Diagnostic;

use super::conformance::{condition, expect, fits, number, viewed};
use super::context::{Effects, Returns};
use super::declarations::meaning;
use super::expressions::{self, expression};
use super::functions::{self, assertion};
use super::warnings::Warning;
use super::{Checker, applications, locals, objects, patterns, references};
use crate::checked::{DefinitionId, Resolution};
use crate::syntax::{
    Assignment, Declaration, Dialect, Domain, Expr, ExprKind, Handler, Literal, Loop, LoopHeader, PatternBind, Stmt,
    StmtKind,
};
use crate::types::{Basic, Type, Types};

/// Whether the next statement runs after this one. A greater ending is one that goes on more plainly.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    Leaves,
    /// Only if, say, a loop never runs or no case matches.
    Unknown,
    Continues,
}

pub fn statement(c: &mut Checker, s: &Stmt) -> Ending {
    c.scoped(|c| unscoped(c, s))
}

fn any(endings: impl IntoIterator<Item = Ending>) -> Ending {
    endings.into_iter().max().unwrap_or(Ending::Continues)
}

fn unscoped(c: &mut Checker, s: &Stmt) -> Ending {
    use StmtKind::*;
    match &s.kind {
        Let(local) => {
            locals::definitions(c, &local.definitions);
            return statement(c, &local.body);
        }
        LetBe(local) => {
            expressions::filtered(c, slice::from_ref(&local.bind), local.condition.as_ref());
            return statement(c, &local.body);
        }
        Block(declarations, statements) => return block(c, declarations, statements),
        If(test, then, otherwise) => {
            condition(c, test);
            return statement(c, then).max(any(otherwise.iter().map(|it| statement(c, it))));
        }
        Cases(cases) => {
            let unmatched = cases.others.is_none().then_some(Ending::Unknown);
            return any(locals::cases(c, cases, statement).into_iter().chain(unmatched));
        }
        Loop(repeated) => return repetition(c, repeated),
        Nondeterministic(statements) => {
            let endings: Vec<_> = statements.iter().map(|it| statement(c, it)).collect();
            return endings.into_iter().min().unwrap_or(Ending::Continues);
        }
        Call(call) => return self::call(c, call),
        Return(value) => {
            returned(c, s, value.as_deref());
            return Ending::Leaves;
        }
        Always { cleanup, body } => return statement(c, cleanup).min(statement(c, body)),
        Trap(handler, body) => return trapped(c, slice::from_ref(handler), body),
        Tixe(handlers, body) => return trapped(c, handlers, body),
        Exit(value) => {
            if c.context.effects == Effects::PureOperation {
                c.error(s.span, "a `pure` operation cannot use `exit`");
            }
            expressions::each(c, value.as_deref());
            return Ending::Leaves;
        }
        Duration(amount, body) | Cycles(amount, body) => {
            assertion(c, |c| number(c, amount));
            return statement(c, body);
        }
        Error | NotYetSpecified | SubclassResponsibility => return Ending::Leaves,
        Assign(it) => assignment(c, it),
        Atomic(assignments) => assignments.iter().for_each(|it| assignment(c, it)),
        Specification(contract) => {
            functions::externals(c, contract);
            functions::conditions(c, contract, |_| ());
        }
        Start(objects) | Stop(objects) => {
            applications::effect(c, s.span, "start or stop a thread");
            objects::threads(c, objects);
        }
        Skip => {}
    }
    Ending::Continues
}

fn block(c: &mut Checker, declarations: &[Declaration], statements: &[Stmt]) -> Ending {
    for Declaration { variable, ty, initial } in declarations {
        let ty = meaning(c, ty);
        initial.iter().for_each(|initial| expect(c, initial, &ty));
        patterns::introduce(c, [(variable, &ty)]);
        c.spec.binder_of(variable).into_iter().for_each(|id| c.spec.binders[id.index()].is_assignable = true);
    }
    let (mut ending, mut previous) = (Ending::Continues, Ending::Continues);
    for s in statements {
        if previous == Ending::Leaves {
            c.warn(Warning::Unreachable, s.span, "this statement is never reached");
        }
        previous = statement(c, s);
        ending = if ending == Ending::Leaves { ending } else { previous };
    }
    ending
}

/// Brings into scope the names of a pattern that is matched against values of type `ty`.
fn pattern_bind(c: &mut Checker, bind: &PatternBind, ty: &Type) {
    let bound = bind.domain.as_ref().map_or(ty.clone(), |domain| patterns::domain(c, domain));
    if !c.spec.types.overlaps(&bound, ty) {
        c.mismatch(bind.pattern.span, format_args!("a bind for values of type {}", c.show(ty)), &bound);
    }
    let is_typed = matches!(bind.domain, Some(Domain::Type(_))) || *ty == Type::Any;
    patterns::introduce(c, [(&bind.pattern, if is_typed { &bound } else { ty })]);
}

fn trapped(c: &mut Checker, handlers: &[Handler], body: &Stmt) -> Ending {
    let mut ending = statement(c, body);
    for handler in handlers {
        let handled = c.scoped(|c| {
            pattern_bind(c, &handler.pattern, &Type::Any);
            statement(c, &handler.body)
        });
        ending = ending.max(handled.min(Ending::Unknown));
    }
    ending
}

fn repetition(c: &mut Checker, repeated: &Loop) -> Ending {
    let done = match &repeated.header {
        LoopHeader::While(test) => {
            condition(c, test);
            Type::Never
        }
        LoopHeader::Index { variable, from, to, step } => {
            let (first, last, by) =
                (number(c, from), number(c, to), step.as_ref().map_or(Basic::Nat1, |it| number(c, it)));
            // Counting down, the variable stays at or above the last bound. Bounds and step must be whole.
            let ty = if by <= Basic::Nat { first } else { first.max(last) };
            patterns::introduce(c, [(variable, &Type::Basic(ty.min(Basic::Int)))]);
            c.spec.binder_of(variable).map(|counter| c.unused_binders.remove(&counter));
            Type::Never
        }
        LoopHeader::Set(pattern, source) => {
            let (element, _) = viewed(c, source, "a set", Types::as_set);
            patterns::introduce(c, [(pattern, &element)]);
            Type::set(element)
        }
        LoopHeader::Seq(bind, source) => {
            let (element, _) = viewed(c, source, "a sequence", Types::as_seq);
            pattern_bind(c, bind, &element);
            Type::seq(element)
        }
    };
    assertion(c, |c| {
        if let Some(ghost) = &repeated.ghost {
            if done == Type::Never {
                c.error(ghost.span, "only a loop over a set or a sequence has a ghost variable");
            }
            patterns::introduce(c, [(ghost, &done)]);
        }
        repeated.invariants.iter().for_each(|invariant| condition(c, invariant));
        if let Some(measure) = &repeated.measure {
            let ty = expression(c, measure);
            functions::measure(c, measure, &ty);
        }
    });
    let is_endless =
        matches!(&repeated.header, LoopHeader::While(Expr { kind: ExprKind::Literal(Literal::Bool(true)), .. }));
    match statement(c, &repeated.body) {
        Ending::Continues if !is_endless => Ending::Continues,
        _ => Ending::Unknown,
    }
}

fn call(c: &mut Checker, call: &Expr) -> Ending {
    let result = expressions::evaluated(c, call);
    let ExprKind::Apply(callee, _) = &call.kind else { return Ending::Unknown };
    let (ty, types) = (c.spec.type_of(callee).clone(), &c.spec.types);
    if !types.is_formless(&ty) && !types.alternatives(&ty).iter().any(|it| it.signature().is_some()) {
        c.mismatch(callee.span, "an operation", &ty);
    }
    let constructs =
        c.spec.resolution(callee).and_then(Resolution::definition).is_some_and(|id| references::is_constructor(c, id));
    match (result, c.context.returns.clone()) {
        (Type::Never, _) => Ending::Unknown,
        (Type::Void, _) => Ending::Continues,
        _ if constructs => Ending::Continues,
        (result, _) if result.members().contains(&Type::Void) => Ending::Unknown,
        (result, Returns::Type(Type::Void)) => {
            let error = Diagnostic::error(
                call.span,
                format!("this call would return {} from what has no result", c.show(&result)),
            );
            c.report(error.help("drop the value with `def - = … in skip`"));
            Ending::Unknown
        }
        (_, Returns::Type(expected)) => {
            fits(c, call, &expected);
            Ending::Leaves
        }
        _ => Ending::Leaves,
    }
}

fn returned(c: &mut Checker, s: &Stmt, value: Option<&Expr>) {
    expressions::each(c, value);
    match (value, c.context.returns.clone()) {
        (_, Returns::Anything) | (None, Returns::Type(Type::Void)) => {}
        (Some(Expr { kind: ExprKind::SelfObject, .. }), Returns::Object) => {}
        (_, Returns::Object) => _ = c.error(s.span, "a constructor can return only `self`"),
        (Some(value), Returns::Type(Type::Void)) => {
            _ = c.error(value.span, "there is no result here, so `return` takes no value")
        }
        (Some(value), Returns::Type(expected)) => fits(c, value, &expected),
        (None, Returns::Type(expected)) => {
            _ = c.error(s.span, format!("this must return a value of type {}", c.show(&expected)))
        }
    }
}

fn assignment(c: &mut Checker, Assignment { target, value }: &Assignment) {
    let ty = expression(c, target);
    place(c, target);
    expect(c, value, &ty);
}

/// Reports a checked designator that does not lead to a variable which may be assigned here.
fn place(c: &mut Checker, target: &Expr) {
    let (name, meanings) = match &target.kind {
        ExprKind::Apply(whole, _) => return place(c, whole),
        ExprKind::Field(whole, _) if c.spec.members(target).is_empty() => return place(c, whole),
        ExprKind::Name(name) | ExprKind::Field(_, name) => (name, references::referents(c, target)),
        _ => return,
    };
    for meaning in meanings {
        let problem = match meaning {
            Resolution::Local(binder) if c.spec.binder(binder).is_assignable => continue,
            Resolution::Variable(_) | Resolution::State(_) if c.context.effects == Effects::PureOperation => {
                "in a `pure` operation"
            }
            Resolution::Variable(id) | Resolution::State(id) if is_foreign(c, id) => "outside its own module",
            Resolution::Variable(id) | Resolution::State(id) => {
                c.assigned.insert(id);
                if !c.context.externals.contains(&(id, false)) || !matches!(target.kind, ExprKind::Name(_)) {
                    continue;
                }
                "here, as `ext` lists it as `rd`"
            }
            _ => "because it is no variable",
        };
        c.error(name.span, format!("`{name}` cannot be assigned {problem}"));
    }
}

fn is_foreign(c: &Checker, variable: DefinitionId) -> bool {
    c.spec.dialect == Dialect::Sl && !c.context.is_script && c.spec.definition(variable).module != c.context.module
}
