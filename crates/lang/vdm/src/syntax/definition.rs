//! Modules, classes and their definitions.

use std::sync::Arc;

use verif_source::Span;

use super::{Bind, Contract, Expr, Identifier, LocalDefinition, Name, Pattern, Stmt, TypeExpr, ValueDefinition};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleKind {
    /// Definitions with no module around them. Together they are the module `DEFAULT`.
    Flat,
    Module,
    Class,
    System,
}

/// A module or a class.
#[derive(Clone, Debug)]
pub struct Module {
    pub kind: ModuleKind,
    pub name: Identifier,
    pub superclasses: Vec<Identifier>,
    pub imports: Vec<Import>,
    /// `None` for `exports all`.
    pub exports: Option<Vec<Signature>>,
    pub items: Vec<Item>,
    pub annotations: Annotations,
    /// It is one of verif's own libraries.
    pub is_embedded: bool,
}

impl Module {
    /// An empty `DEFAULT`, whose text starts at `start`.
    pub fn flat(start: Span) -> Module {
        Module {
            kind: ModuleKind::Flat,
            name: Identifier { text: "DEFAULT".into(), span: start },
            superclasses: Vec::new(),
            imports: Vec::new(),
            exports: None,
            items: Vec::new(),
            is_embedded: false,
            annotations: Annotations::default(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Import {
    pub module: Identifier,
    /// `None` for `all`.
    pub signatures: Option<Vec<Signature>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Types,
    Values,
    Functions,
    Operations,
}

/// One name in an import or export list.
#[derive(Clone, Debug)]
pub struct Signature {
    pub section: Section,
    pub name: Identifier,
    pub type_parameters: Vec<Identifier>,
    pub ty: Option<TypeExpr>,
    pub is_struct: bool,
    pub renamed: Option<Identifier>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    #[default]
    Private,
    Protected,
    Public,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Modifiers {
    pub access: Access,
    pub is_static: bool,
    pub is_pure: bool,
    pub is_async: bool,
}

/// What the comments before a definition, a class or a module ask for.
#[derive(Clone, Debug, Default)]
pub struct Annotations {
    /// `@QuickCheck @T = nat, bool;`
    pub type_arguments: Vec<(Identifier, Vec<TypeExpr>)>,
    /// `@QuickCheck new C(…);`
    pub objects: Vec<Expr>,
    /// `@OperationMeasure(e)`
    pub measure: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub span: Span,
    pub modifiers: Modifiers,
    pub annotations: Annotations,
    pub kind: ItemKind,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    Type(Arc<TypeDefinition>),
    State(Arc<State>),
    Value(Arc<ValueDefinition>),
    Function(Arc<Function>),
    Operation(Arc<Operation>),
    Variable(Arc<InstanceVariable>),
    /// `inv e` among instance variables.
    Invariant(Arc<Expr>),
    /// `per op => e`
    Permission(Name, Arc<Expr>),
    /// No names stand for `mutex(all)`.
    Mutex(Vec<Name>),
    Thread(Arc<Thread>),
    Trace(Identifier, Arc<Trace>),
}

#[derive(Clone, Debug)]
pub struct TypeDefinition {
    pub name: Identifier,
    pub ty: TypeExpr,
    pub invariant: Option<Predicate>,
    pub equality: Option<Relation>,
    pub order: Option<Relation>,
}

/// `inv p == body` or `init p == body`.
#[derive(Clone, Debug)]
pub struct Predicate {
    pub pattern: Pattern,
    pub body: Expr,
}

/// `eq left = right == body` or `ord left < right == body`.
#[derive(Clone, Debug)]
pub struct Relation {
    pub left: Pattern,
    pub right: Pattern,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub struct State {
    /// The record type, whose `invariant` is the state's.
    pub record: Arc<TypeDefinition>,
    pub init: Option<Predicate>,
}

/// How a function or an operation gives its types.
#[derive(Clone, Debug)]
pub enum Heading {
    /// `f : A * B -> C`
    Explicit(TypeExpr),
    /// `f(a : A, b : B) r : C`, with a type for each parameter. Several results are the parts of a tuple.
    Implicit { parameters: Vec<TypeExpr>, results: Vec<(Pattern, TypeExpr)> },
}

#[derive(Clone, Debug)]
pub struct Function {
    pub span: Span,
    pub name: Identifier,
    pub type_parameters: Vec<Identifier>,
    pub heading: Heading,
    /// One list, or several if the function is curried. The body and all the clauses share these binders.
    pub parameters: Vec<Vec<Pattern>>,
    pub body: Option<Expr>,
    pub pre: Option<Expr>,
    pub post: Option<Expr>,
    /// An expression over the parameters, or the name of a function of them: then its type is a function type.
    pub measure: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub name: Identifier,
    pub heading: Heading,
    /// The body and all the clauses share these binders.
    pub parameters: Vec<Pattern>,
    pub body: Option<Stmt>,
    pub contract: Contract,
}

#[derive(Clone, Debug)]
pub struct InstanceVariable {
    pub name: Identifier,
    pub ty: TypeExpr,
    pub initial: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Thread {
    Procedural(Stmt),
    /// `periodic (period, jitter, delay, offset) (op)` or `sporadic (min, max, offset) (op)`. `operation` is a `Name`.
    Repeated {
        is_sporadic: bool,
        timing: Vec<Expr>,
        operation: Box<Expr>,
    },
}

#[derive(Clone, Debug)]
pub enum Trace {
    /// An `Apply`.
    Call(Expr),
    Let(Vec<LocalDefinition>, Box<Trace>),
    LetBe(Bind, Option<Expr>, Box<Trace>),
    Sequence(Vec<Trace>),
    Choice(Vec<Trace>),
    Concurrent(Vec<Trace>),
    /// With the least and the greatest count.
    Repeat(Box<Trace>, usize, Option<usize>),
}
