//! The state of lowering within one procedure.

use rustc_hash::FxHashMap;
use verif_ir::{Block, Duty, Interface, Procedure, Statement, StatementKind, Term, Type as Sort, Var};
use verif_source::Span;

use super::output::{Output, Setting};
use super::{membership, terms};
use crate::typed::{ExprId, ExprKind, LocalId, StaticId};
use crate::types::Type;

/// Who answers for the conditions that are being lowered.
#[derive(Clone, Copy, PartialEq)]
pub enum Answerable {
    Author,
    Caller,
    Nobody,
}

/// Where the heap comes from.
pub enum Heap {
    Global,
    /// Inputs: the heap now and, for a variant, the earlier one.
    Given(Vec<Var>),
}

pub struct Frame<'a, 'b> {
    pub out: &'a mut Output<'b>,
    pub setting: Setting,
    pub answerable: Answerable,
    pub heap: Heap,
    pub checks_types: bool,
    /// Within `old`.
    pub looks_back: bool,
    pub values: FxHashMap<LocalId, Term>,
    pub locals: Vec<Var>,
    /// The statements so far of the innermost block.
    pub block: Block,
}

impl<'a, 'b> Frame<'a, 'b> {
    pub fn new(out: &'a mut Output<'b>, setting: Setting, heap: Heap) -> Self {
        let answerable = if setting.is_verified { Answerable::Author } else { Answerable::Nobody };
        Frame {
            out,
            setting,
            answerable,
            heap,
            checks_types: true,
            looks_back: false,
            values: FxHashMap::default(),
            locals: Vec::new(),
            block: Vec::new(),
        }
    }

    pub fn type_of(&self, expr: ExprId) -> Type {
        self.out.program[expr].ty
    }

    pub fn span(&self, expr: ExprId) -> Span {
        self.out.program[expr].span
    }

    /// The type with this instance's template arguments in it.
    pub fn concrete(&mut self, ty: Type) -> Type {
        self.out.program.types.instantiate(ty, &self.setting.template, &self.setting.arguments)
    }

    pub fn sort(&mut self, ty: Type) -> Sort {
        let ty = self.concrete(ty);
        self.out.sort(ty)
    }

    pub fn heap(&mut self) -> Option<Term> {
        match &self.heap {
            Heap::Global if self.looks_back => Some(self.out.heap().old.term()),
            Heap::Global => Some(self.out.heap().var.term()),
            Heap::Given(heaps) => if self.looks_back { heaps.last() } else { heaps.first() }.map(Var::term),
        }
    }

    /// For code that cannot do without a heap.
    pub fn needed_heap(&mut self) -> Term {
        self.heap().unwrap_or_else(|| {
            self.out.cannot_model("a function value or a constant that reads the heap");
            Var::new("heap", Sort::Heap).term()
        })
    }

    pub fn global(&mut self, id: StaticId) -> Var {
        let global = self.out.global(id);
        if self.looks_back { global.old.clone() } else { global.var.clone() }
    }

    /// The heap, unless a formula about `ty` cannot need it: a program with no reference has none.
    fn heap_for(&mut self, ty: Type) -> Option<Term> {
        let ty = self.concrete(ty);
        let is_needed = self.out.globals.contains_key(&None) || self.out.heap_use.by_type(&self.out.program.types, ty);
        if is_needed { self.heap() } else { None }
    }

    pub fn test(&mut self, term: &Term, known: Type, wanted: Type) -> Term {
        let heap = self.heap_for(wanted);
        membership::test(self.out, &self.setting, term, known, wanted, heap.as_ref())
    }

    /// What holds of a value that has just been checked to be of type `ty`.
    pub fn fresh_typing(&mut self, term: &Term, ty: Type) -> Term {
        let (heap, ty) = (self.heap_for(ty), self.concrete(ty));
        membership::typing(self.out, term, ty, heap.as_ref())
    }

    /// What holds of a value of type `ty`, whatever has happened to the heap since.
    pub fn typing(&mut self, term: &Term, ty: Type) -> Term {
        let ty = self.concrete(ty);
        membership::typing(self.out, term, ty, None)
    }

    /// A boxed value whose type the core cannot know, such as a cell's.
    pub fn trusted(&mut self, boxed: Term, ty: Type) -> Term {
        terms::checked(Duty::Assume, self.typing(&boxed, ty), boxed)
    }

    pub fn duty(&mut self, kind: &'static str, span: Span, statement: impl FnOnce(&Self) -> String) -> Duty {
        match self.answerable {
            Answerable::Author => {
                let statement = statement(self);
                Duty::Prove(self.out.obligation(&self.setting.definition, kind, span, statement))
            }
            Answerable::Caller => Duty::Caller,
            Answerable::Nobody => Duty::Assume,
        }
    }

    pub fn answered_by<T>(&mut self, answerable: Answerable, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.answerable, answerable);
        let result = lower(self);
        self.answerable = outer;
        result
    }

    /// The expression's text on one line, cut short if it is very long.
    pub fn quote(&self, expr: ExprId) -> String {
        const LONGEST: usize = 400;
        let text = self.out.sources.text(self.span(expr));
        let kept = &text[..text.floor_char_boundary(LONGEST)];
        let lines = kept.lines().map(str::trim).filter(|line| !line.starts_with("//"));
        lines.chain((kept.len() < text.len()).then_some("…")).collect::<Vec<_>>().join(" ")
    }

    /// The same, to stand beside an operator.
    pub fn operand(&self, expr: ExprId) -> String {
        match self.out.program[expr].kind {
            ExprKind::Binary(..) | ExprKind::Is(..) | ExprKind::Cast(_) | ExprKind::New(_) => {
                format!("({})", self.quote(expr))
            }
            _ => self.quote(expr),
        }
    }

    /// A variable for a source variable. It is an input unless it is added to the locals.
    pub fn variable(&mut self, local: LocalId) -> Var {
        let (name, ty) = (self.out.program[local].name.text.clone(), self.out.program[local].ty);
        let var = Var::new(if name.is_empty() { "result" } else { name.as_str() }, self.sort(ty));
        self.bind(local, var.term());
        var
    }

    pub fn bind(&mut self, local: LocalId, term: Term) {
        let (name, ty) = (self.out.program[local].name.text.to_string(), self.out.program[local].ty);
        if !name.is_empty() {
            self.out.origins.variables.insert(term.clone(), (name, ty));
        }
        self.values.insert(local, term);
    }

    /// Code that is lowered twice declares the same variable twice.
    pub fn declare(&mut self, local: LocalId) -> Var {
        if let Some(var) = self.values.get(&local).and_then(Term::as_var) {
            return var;
        }
        let var = self.variable(local);
        self.locals.push(var.clone());
        var
    }

    pub fn temporary(&mut self, name: &str, sort: Sort) -> Var {
        let var = Var::new(name, sort);
        self.locals.push(var.clone());
        var
    }

    /// Evaluates `term` now.
    pub fn save(&mut self, name: &str, term: Term, span: Span) -> Term {
        if term.as_const().is_some() {
            return term;
        }
        let var = self.temporary(name, term.ty().clone());
        self.assign(&var, term, span);
        var.term()
    }

    pub fn emit(&mut self, kind: StatementKind, span: Span) {
        self.block.push(Statement { span, kind });
    }

    pub fn assign(&mut self, var: &Var, value: Term, span: Span) {
        self.emit(StatementKind::Assign(var.clone(), terms::coerce(value, var.ty())), span);
    }

    pub fn require(&mut self, duty: Duty, formula: Term, span: Span) {
        self.emit(
            if let Duty::Prove(id) = duty { StatementKind::Check(id, formula) } else { StatementKind::Assume(formula) },
            span,
        );
    }

    pub fn procedure(&mut self, name: String, span: Span, inputs: Vec<Var>, interface: Interface) -> Procedure {
        let (locals, body) = (std::mem::take(&mut self.locals), std::mem::take(&mut self.block));
        Procedure { name, span, inputs, locals, body, interface }
    }

    /// The statements that `lower` emits.
    pub fn nested(&mut self, lower: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.block);
        lower(self);
        std::mem::replace(&mut self.block, outer)
    }
}
