//! The core program as it grows, and the list of procedures that it still needs.

use verif_ir::{
    self as ir, Assumption, Global, Map, Obligation, ObligationId, ProcedureId, Set, Shape, Term, Trust, Var,
};
use verif_source::{Sources, Span};

use super::heap_use::HeapUse;
use super::representation::Representation;
use super::{Origins, membership, shapes};
use crate::modules::{Module, ModuleId, Origin};
use crate::syntax::Symbol;
use crate::typed::{ExprId, Instance, Program, StaticId};
use crate::types::{Kind, Type};

/// What a procedure of the core stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    Callable(Instance),
    /// The `where` clauses of a named type.
    Constraint(Type),
    /// Whether any value is of this type.
    Predicate(Type),
    /// Whether a function value was made with a subtype of this type.
    Signatures(Type),
    /// The value of a final static variable.
    Constant(StaticId),
    /// The same value, with its obligations.
    Initialiser(StaticId),
    /// What a read of that variable evaluates first, so that no run gets past a value that is not of its type.
    Guard(StaticId),
    /// A lambda, or the address of a callable, in the code that holds it.
    Closure(ExprId, Setting),
    Start,
    Script,
}

/// Where some code stands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Setting {
    pub definition: Symbol,
    pub template: Vec<Symbol>,
    pub arguments: Vec<Type>,
    /// Whether what could go wrong here is an obligation. A template is verified once, for all its instances.
    pub is_verified: bool,
}

impl Setting {
    pub fn trust(&self) -> Trust {
        if self.is_verified { Trust::Verified } else { Trust::Trusted }
    }
}

pub struct Output<'a> {
    pub program: &'a mut Program,
    pub sources: &'a Sources,
    pub representation: Representation,
    pub heap_use: HeapUse,
    /// For each expression, whether it allocates or calls a method.
    pub effects: Vec<bool>,
    /// For a run, which checks even the code that proofs trust.
    pub checks_everything: bool,
    pub modules: &'a [Module],
    pub origins: Origins,
    /// The heap has no id.
    pub globals: Map<Option<StaticId>, Global>,
    pub shapes: Map<Type, Shape>,
    /// The first place that takes each callable's address.
    pub addresses: Map<Instance, (ExprId, Setting)>,
    pub obligations: Map<(Span, &'static str, String), Symbol>,
    pub assumptions: Set<(Span, String)>,
    pub unmodelled: Option<String>,
}

impl Output<'_> {
    /// Asks for a procedure, which is lowered later.
    pub fn procedure(&mut self, job: Job) -> ProcedureId {
        ProcedureId(self.origins.procedures.insert_full(job).0)
    }

    pub fn sort(&mut self, ty: Type) -> ir::Type {
        self.representation.sort(&mut self.program.types, ty)
    }

    pub fn signature(&mut self, callable: Type) -> u32 {
        self.origins.signatures.insert_full(callable).0 as u32
    }

    /// Code that is lowered twice, as the body of a `do` is, has its obligations once.
    pub fn obligation(
        &mut self,
        definition: &Symbol,
        kind: &'static str,
        span: Span,
        statement: String,
    ) -> ObligationId {
        ObligationId(self.obligations.insert_full((span, kind, statement), definition.clone()).0)
    }

    /// Notes that proofs use what a module declares. The embedded ones are verified with verif itself.
    pub fn rely_on(&mut self, id: ModuleId) {
        let module = &self.modules[id.0];
        if id != ModuleId::ENTRY && module.origin != Origin::Embedded {
            let message = format!("the module `{}` is correct: it is verified on its own", module.path.join("::"));
            self.assumptions.insert((Span::new(module.file, 0..0), message));
        }
    }

    pub fn cannot_model(&mut self, what: &str) {
        self.unmodelled.get_or_insert_with(|| what.to_string());
    }

    /// Whether these types come of a template that instantiates itself with ever larger arguments.
    pub fn is_runaway(&mut self, types: &[Type]) -> bool {
        const DEEPEST: usize = 24;
        const MOST_INSTANCES: usize = 1 << 18;
        let mut layer: Set<Type> = types.iter().copied().collect();
        for _ in 0..DEEPEST {
            layer = layer.into_iter().flat_map(|ty| self.program.types.parts(ty)).collect();
        }
        let is_runaway = !layer.is_empty() || self.shapes.len() + self.origins.procedures.len() > MOST_INSTANCES;
        if is_runaway {
            self.cannot_model("a template that is instantiated with ever larger types");
        }
        is_runaway || self.unmodelled.is_some()
    }

    /// A template's own parameters, with which it is verified.
    pub fn own_arguments(&mut self, template: &[Symbol]) -> Vec<Type> {
        template.iter().map(|name| self.program.types.intern(Kind::Parameter(name.clone()))).collect()
    }

    /// All parameters are represented alike, so an instance that has nothing else is the template itself.
    pub fn canonical(&mut self, template: &[Symbol], arguments: Vec<Type>) -> Vec<Type> {
        let is_generic = arguments.iter().all(|&ty| matches!(self.program.types.kind(ty), Kind::Parameter(_)));
        if is_generic || self.is_runaway(&arguments) { self.own_arguments(template) } else { arguments }
    }

    pub fn heap(&mut self) -> &Global {
        self.globals.entry(None).or_insert_with(|| {
            let var = Var::new("heap", ir::Type::Heap);
            let old = Var::new("old_heap", ir::Type::Heap);
            Global { var, old, shape: Shape::Of(ir::Type::Heap), typing: Term::constant(true), is_final: false }
        })
    }

    /// A static variable that is not final.
    pub fn global(&mut self, id: StaticId) -> &Global {
        if !self.globals.contains_key(&Some(id)) {
            let (name, ty) = (self.program[id].name.text.clone(), self.program[id].ty);
            let var = Var::new(name.as_str(), self.sort(ty));
            let old = Var::new(format!("old_{name}"), var.ty().clone());
            let (shape, typing) = (shapes::shape(self, ty), membership::typing(self, &var, ty, None));
            self.origins.variables.insert(var.term(), (name.to_string(), ty));
            self.origins.variables.insert(old.term(), (format!("old({name})"), ty));
            self.globals.insert(Some(id), Global { var, old, shape, typing, is_final: false });
        }
        &self.globals[&Some(id)]
    }

    pub fn take_obligations(&mut self) -> Vec<Obligation> {
        let obligations = self.obligations.drain(..);
        obligations
            .map(|((span, kind, statement), name)| Obligation { kind, definition: name.into(), span, statement })
            .collect()
    }

    pub fn take_assumptions(&mut self) -> Vec<Assumption> {
        self.assumptions.sort();
        self.assumptions.drain(..).map(|(span, message)| Assumption { span, message }).collect()
    }
}
