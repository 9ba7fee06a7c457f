//! What each kind of expression may do: read the heap, read mutable statics, look back, or change the state.

use verif_source::Diagnostic;

use crate::syntax::CallableKind;
use crate::typed::{Body, ExprId, ExprKind, Program, Statement, StatementKind};
use crate::types::Kind;

/// A kind of place, and what is allowed there.
#[derive(Clone, Copy)]
struct Place {
    noun: &'static str,
    reads_heap: bool,
    reads_statics: bool,
    uses_old: bool,
    calls_variants: bool,
    changes_state: bool,
}

impl Place {
    const fn pure(noun: &'static str) -> Place {
        Place {
            noun,
            reads_heap: false,
            reads_statics: false,
            uses_old: false,
            calls_variants: false,
            changes_state: false,
        }
    }

    const fn reading_heap(noun: &'static str) -> Place {
        Place { reads_heap: true, ..Place::pure(noun) }
    }

    const FUNCTION: Place = Place::pure("a function");
    const METHOD: Place = Place { reads_statics: true, changes_state: true, ..Place::reading_heap("a method's body") };
    const VARIANT: Place = Place { uses_old: true, calls_variants: true, ..Place::reading_heap("a variant") };

    /// A condition within this place, which sees what the place sees and changes nothing.
    fn condition(self, noun: &'static str) -> Place {
        Place { noun: if self.changes_state { noun } else { self.noun }, changes_state: false, ..self }
    }

    /// What `expr` itself does that is not allowed here.
    fn forbids(self, program: &mut Program, expr: ExprId) -> Option<String> {
        let action = match program[expr].kind.clone() {
            ExprKind::Dereference(_) if !self.reads_heap => "read through a reference".into(),
            ExprKind::New(_) if !self.changes_state => "allocate with `new`".into(),
            ExprKind::Old(_) if !self.uses_old => "use `old`, as it has no earlier state".into(),
            ExprKind::Static(id) if !self.reads_statics && !program[id].modifiers.is_final => {
                format!("use `{}`, which is not `final`", program[id].name.text)
            }
            ExprKind::Call(instance, _) => match &program[instance.callable] {
                callee if callee.kind == CallableKind::Method && !self.changes_state => {
                    format!("call the method `{}`", callee.name.text)
                }
                callee if callee.kind == CallableKind::Variant && !self.calls_variants => {
                    format!("use the variant `{}`, as it has no earlier state", callee.name.text)
                }
                _ => return None,
            },
            ExprKind::Apply(callee, _) if !self.changes_state && is_method(program, callee) => "call a method".into(),
            _ => return None,
        };
        Some(format!("{} cannot {action}", self.noun))
    }
}

pub fn is_method(program: &mut Program, value: ExprId) -> bool {
    matches!(program.types.shape(program[value].ty), Kind::Callable(signature) if signature.is_method)
}

/// Whether a lambda with this body does more than a function may.
pub fn needs_method(program: &mut Program, body: ExprId) -> bool {
    let mut errors = Vec::new();
    Walk { program, errors: &mut errors }.expr(body, Place::FUNCTION);
    !errors.is_empty()
}

pub fn check(program: &mut Program, errors: &mut Vec<Diagnostic>) {
    let mut walk = Walk { program, errors };
    let constraints: Vec<ExprId> = walk.program.constraints.iter().flat_map(|c| c.clauses.iter().copied()).collect();
    walk.exprs(&constraints, Place::reading_heap("a type's constraint"));
    let values: Vec<ExprId> = walk.program.statics.iter().filter_map(|variable| variable.value).collect();
    walk.exprs(&values, Place::pure("the value of a static variable"));
    for id in 0..walk.program.callables.len() {
        let callable = &mut walk.program.callables[id];
        let (requires, ensures) = (callable.requires.clone(), callable.ensures.clone());
        let body = std::mem::replace(&mut callable.body, Body::Native);
        let (before, within, after) = match callable.kind {
            CallableKind::Function => (Place::FUNCTION, Place::FUNCTION, Place::FUNCTION),
            CallableKind::Property => {
                (Place::pure("a property's precondition"), Place::reading_heap("a property"), Place::FUNCTION)
            }
            CallableKind::Variant => (Place::VARIANT, Place::VARIANT, Place::VARIANT),
            CallableKind::Method => {
                let after =
                    Place { uses_old: true, calls_variants: true, ..Place::METHOD.condition("a postcondition") };
                (Place::METHOD.condition("a precondition"), Place::METHOD, after)
            }
        };
        walk.exprs(&requires, before);
        walk.exprs(&ensures, after);
        match &body {
            Body::Native => {}
            Body::Block(statements) => walk.block(statements, within),
            Body::Clauses(clauses) => walk.exprs(clauses, within),
        }
        walk.program.callables[id].body = body;
    }
}

pub fn check_script(program: &mut Program, statements: &[Statement], result: ExprId, errors: &mut Vec<Diagnostic>) {
    let mut walk = Walk { program, errors };
    walk.block(statements, Place::METHOD);
    walk.expr(result, Place::METHOD);
}

struct Walk<'a> {
    program: &'a mut Program,
    errors: &'a mut Vec<Diagnostic>,
}

impl Walk<'_> {
    fn block(&mut self, statements: &[Statement], place: Place) {
        for statement in statements {
            let (exprs, blocks) = statement.kind.children();
            match &statement.kind {
                StatementKind::Assert(_) => self.exprs(&exprs, place.condition("an assertion")),
                StatementKind::Assume(_) => self.exprs(&exprs, place.condition("an assumption")),
                StatementKind::Loop(looping) => {
                    self.exprs(&looping.form.operands(), place);
                    self.exprs(&looping.invariant, Place { uses_old: true, ..place.condition("a loop invariant") });
                }
                _ => self.exprs(&exprs, place),
            }
            blocks.into_iter().for_each(|block| self.block(block, place));
        }
    }

    fn exprs(&mut self, exprs: &[ExprId], place: Place) {
        exprs.iter().for_each(|&expr| self.expr(expr, place));
    }

    fn expr(&mut self, expr: ExprId, place: Place) {
        if let Some(message) = place.forbids(self.program, expr) {
            return self.errors.push(Diagnostic::error(self.program[expr].span, message));
        }
        let kind = self.program[expr].kind.clone();
        let within = match kind {
            ExprKind::Lambda(..) if is_method(self.program, expr) => Place::METHOD,
            ExprKind::Lambda(..) => Place::pure("a lambda that is used as a function"),
            ExprKind::Quantified(..) => place.condition("a quantifier"),
            _ => place,
        };
        self.exprs(&kind.children(), within);
    }
}
