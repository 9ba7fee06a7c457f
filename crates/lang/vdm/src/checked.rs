//! What the checker knows of a legal specification.
//!
//! The type of an expression is sound: it holds every value that the expression can have, provided that each operand
//! has the form that its operator needs, and each argument, result and variable is within its declared type. No test
//! narrows a variable's type.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use verif_source::{Diagnostic, Span};

use crate::syntax::{
    self, Annotations, Dialect, Expr, Modifiers, ModuleKind, Name, Pattern, Release, Stmt, TypeExpr, ids,
};
use crate::types::{Type, Types};

ids!(ModuleId, DefinitionId, BinderId);

#[derive(Debug)]
pub struct Specification {
    pub dialect: Dialect,
    pub release: Release,
    /// The user's modules or classes in order, then the libraries. There is always one.
    pub modules: Vec<Module>,
    pub definitions: Vec<Definition>,
    pub binders: Vec<Binder>,
    pub types: Types,
    /// The expression from the command line, in the scope of the first module or the chosen one. It may call operations.
    pub expression: Option<Expr>,
    /// The text from the command line, if it is a statement and no expression.
    pub script: Option<Stmt>,
    /// The state variables and static instance variables that the command line sets first.
    pub settings: Vec<(DefinitionId, Expr)>,
    /// The definitions, statements, expressions and modules under `@NoPOG`.
    pub without_obligations: Vec<Span>,
    pub warnings: Vec<Diagnostic>,
    pub(crate) tables: Tables,
}

/// A module or a class.
#[derive(Debug)]
pub struct Module {
    pub kind: ModuleKind,
    pub name: SmolStr,
    pub span: Span,
    /// The direct ones; see also [`Types::ancestors`].
    pub superclasses: Vec<ModuleId>,
    /// Its own, in the order of the text, without local functions.
    pub definitions: Vec<DefinitionId>,
    pub annotations: Annotations,
    /// An embedded library, or a module with the name of one.
    pub is_library: bool,
    /// Its text is not the user's, and has no obligations.
    pub is_embedded: bool,
    /// Some function or operation that it has, or inherits, is the responsibility of a subclass.
    pub is_abstract: bool,
}

#[derive(Debug)]
pub struct Definition {
    pub module: ModuleId,
    /// For a value, its first name. For an unnamed definition, its keyword.
    pub name: SmolStr,
    /// Of the name.
    pub at: Span,
    pub span: Span,
    /// Everything in a module is public and static. Types and values of a class are static.
    pub modifiers: Modifiers,
    pub annotations: Annotations,
    /// The declared type, or the type that is declared. A value without one has its expression's. A constructor's
    /// result is its class. `Void` where there is none.
    pub ty: Type,
    pub type_parameters: Vec<SmolStr>,
    /// The functions or operations of superclasses that this one replaces, nearest first.
    pub overrides: Vec<DefinitionId>,
    pub kind: DefinitionKind,
}

#[derive(Clone, Debug)]
pub enum DefinitionKind {
    /// Also a `compose` inside another type.
    Type(Arc<syntax::TypeDefinition>),
    /// It is also the state's record type, and has a variable for each field.
    State(Arc<syntax::State>, Vec<DefinitionId>),
    /// A field of the state, with its position.
    StateVariable(DefinitionId, usize),
    InstanceVariable(Arc<syntax::InstanceVariable>),
    Value(Arc<syntax::ValueDefinition>),
    Function(Arc<syntax::Function>),
    /// Defined by `let`, so it may use the binders around it.
    LocalFunction(Arc<syntax::Function>),
    Operation(Arc<syntax::Operation>),
    Constructor(Arc<syntax::Operation>),
    /// Of a class's instance variables.
    Invariant(Arc<Expr>),
    /// See [`Specification::operations_named`].
    Permission(Name, Arc<Expr>),
    /// No names stand for `mutex(all)`.
    Mutex(Vec<Name>),
    Thread(Arc<syntax::Thread>),
    Trace(Arc<syntax::Trace>),
}

impl DefinitionKind {
    /// Of a type, or of the state's record.
    pub fn type_definition(&self) -> Option<&Arc<syntax::TypeDefinition>> {
        match self {
            DefinitionKind::Type(definition) => Some(definition),
            DefinitionKind::State(state, _) => Some(&state.record),
            _ => None,
        }
    }

    /// Local or not.
    pub fn function(&self) -> Option<&Arc<syntax::Function>> {
        match self {
            DefinitionKind::Function(function) | DefinitionKind::LocalFunction(function) => Some(function),
            _ => None,
        }
    }
}

/// A name that a pattern introduces.
#[derive(Debug)]
pub struct Binder {
    pub name: SmolStr,
    pub span: Span,
    pub ty: Type,
    /// Declared by `dcl`.
    pub is_assignable: bool,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resolution {
    Local(BinderId),
    /// One of the names in the pattern of a value definition.
    Value(DefinitionId, BinderId),
    /// A function, local or not, or an operation. Unless the name is qualified, an override may be what runs.
    Callable(DefinitionId),
    Derived(Derived, DefinitionId),
    /// A state variable or an instance variable. Its old value is an [`Old`](syntax::ExprKind::Old) expression.
    Variable(DefinitionId),
    /// The state as one record.
    State(DefinitionId),
    /// `RESULT`
    Result,
}

impl Resolution {
    /// The definition that the name comes from.
    pub fn definition(self) -> Option<DefinitionId> {
        use Resolution::*;
        match self {
            Value(id, _) | Callable(id) | Derived(_, id) | Variable(id) | State(id) => Some(id),
            Local(_) | Result => None,
        }
    }
}

/// A function that a clause defines.
///
/// `pre_f` takes the parameters of `f`, and `post_f` also the result, in its last list. `pre_op` takes the parameters
/// and then the state, if the module has one; `post_op` takes the parameters, the result if any, the old state and the
/// new. In a class the state is the object, and the old state a map from the variables' names; a static operation's
/// `pre_op` has neither. `inv_T` takes a value of [`Types::underlying`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Derived {
    Pre,
    Post,
    Measure,
    Inv,
    Init,
    Eq,
    Ord,
    Min,
    Max,
}

impl Derived {
    pub fn prefix(self) -> &'static str {
        ["pre_", "post_", "measure_", "inv_", "init_", "eq_", "ord_", "min_", "max_"][self as usize]
    }
}

/// What is known of each node of the syntax, by its id.
#[derive(Debug, Default)]
pub(crate) struct Tables {
    pub expressions: Vec<Type>,
    pub resolutions: Vec<Option<Resolution>>,
    pub patterns: Vec<Type>,
    pub binders: Vec<Option<BinderId>>,
    pub type_expressions: Vec<Type>,
    pub members: FxHashMap<syntax::ExprId, Vec<(ModuleId, Resolution)>>,
    pub type_arguments: FxHashMap<syntax::ExprId, Vec<Type>>,
    /// By the span of the name that defines a local function, or that stands for operations.
    pub named: FxHashMap<Span, Vec<DefinitionId>>,
    /// The first module that defines each name, which is where the command line finds it unqualified.
    pub homes: FxHashMap<SmolStr, ModuleId>,
    /// By module: its own state, variables and invariants.
    pub stateful: Vec<Vec<DefinitionId>>,
}

impl Specification {
    pub fn module(&self, id: ModuleId) -> &Module {
        &self.modules[id.index()]
    }

    pub fn module_ids(&self) -> impl Iterator<Item = ModuleId> + use<> {
        (0..self.modules.len() as u32).map(ModuleId)
    }

    pub fn definition_ids(&self) -> impl Iterator<Item = DefinitionId> + use<> {
        (0..self.definitions.len() as u32).map(DefinitionId)
    }

    pub fn definition(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id.index()]
    }

    pub fn binder(&self, id: BinderId) -> &Binder {
        &self.binders[id.index()]
    }

    /// For a state designator, this is the declared type of the place.
    pub fn type_of(&self, expression: &Expr) -> &Type {
        &self.tables.expressions[expression.id.index()]
    }

    /// The type of the value that the pattern is matched against.
    pub fn matched_type(&self, pattern: &Pattern) -> &Type {
        &self.tables.patterns[pattern.id.index()]
    }

    pub fn meaning(&self, ty: &TypeExpr) -> &Type {
        &self.tables.type_expressions[ty.id.index()]
    }

    /// The record that the tag of a `mk_R` expression or pattern names, perhaps through other names.
    pub fn record_of(&self, tag: &TypeExpr) -> DefinitionId {
        self.types.records(self.meaning(tag))[0]
    }

    /// Present for every `Name` and `Old`, and for a `New` that calls a constructor.
    pub fn resolution(&self, expression: &Expr) -> Option<Resolution> {
        self.tables.resolutions[expression.id.index()]
    }

    /// Present for every identifier pattern. A name that is repeated in a pattern, in the patterns of one bind list or
    /// among the parameters of one definition has one binder.
    pub fn binder_of(&self, pattern: &Pattern) -> Option<BinderId> {
        self.tables.binders[pattern.id.index()]
    }

    /// For a `Field`: each class among the operand's alternatives that has the member, and the member. After
    /// `is_` or `isofclass` on the operand these may be subclasses, which the object must then be shown to belong to.
    pub fn members(&self, field: &Expr) -> &[(ModuleId, Resolution)] {
        self.tables.members.get(&field.id).map_or(&[], Vec::as_slice)
    }

    /// For the `Name` or `Field` that stands for a polymorphic function: the types that it is instantiated at.
    pub fn type_arguments(&self, function: &Expr) -> &[Type] {
        self.tables.type_arguments.get(&function.id).map_or(&[], Vec::as_slice)
    }

    pub fn local_function(&self, function: &syntax::Function) -> DefinitionId {
        self.tables.named[&function.name.span][0]
    }

    /// For a name in `per`, `mutex` or a history counter: all the operations that it overloads.
    pub fn operations_named(&self, name: &Name) -> &[DefinitionId] {
        self.tables.named.get(&name.span).map_or(&[], Vec::as_slice)
    }

    /// What runs when `callable` is called on an object whose class is exactly `class`.
    pub fn dispatch(&self, class: ModuleId, callable: DefinitionId) -> DefinitionId {
        let inherited = self.types.ancestors(class).iter().flat_map(|&ancestor| &self.module(ancestor).definitions);
        inherited
            .copied()
            .find(|&id| id == callable || self.definition(id).overrides.contains(&callable))
            .unwrap_or(callable)
    }

    /// The module's state, if it has one.
    pub fn state_of(&self, module: ModuleId) -> Option<DefinitionId> {
        let is_state = |id: &DefinitionId| matches!(self.definition(*id).kind, DefinitionKind::State(..));
        self.tables.stateful[module.index()].iter().copied().find(is_state)
    }
}
