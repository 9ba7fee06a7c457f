//! The syntax tree, as written: no name is resolved and no type is known.

use dashu::integer::IBig;
use smol_str::SmolStr;
use verif_source::Span;

pub type Symbol = SmolStr;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Symbol,
    pub span: Span,
}

/// A name and the module that qualifies it, if one does: `std::array::slice`.
#[derive(Clone, Debug)]
pub struct Path {
    pub module: Vec<Symbol>,
    pub name: Name,
    pub span: Span,
}

impl From<Name> for Path {
    fn from(name: Name) -> Self {
        Path { module: Vec::new(), span: name.span, name }
    }
}

#[derive(Debug, Default)]
pub struct File {
    pub package: Vec<Symbol>,
    pub imports: Vec<Import>,
    pub declarations: Vec<Declaration>,
    /// What stands before the last name of each qualified name: modules that the file may need without importing them.
    pub qualifiers: Vec<Vec<Symbol>>,
}

#[derive(Debug)]
pub struct Import {
    pub path: Vec<Symbol>,
    pub form: ImportForm,
    pub span: Span,
}

#[derive(Debug)]
pub enum ImportForm {
    /// `import p::*`: every module of a package, by qualified names.
    Package,
    /// `import m`, `import a from m` or `import m with a`. All but the second allow `m::b`.
    Module { qualifies: bool, names: Selection },
}

#[derive(Debug)]
pub enum Selection {
    All,
    Only(Vec<Name>),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Modifiers {
    pub is_public: bool,
    pub is_native: bool,
    pub is_export: bool,
    pub is_final: bool,
    pub is_unsafe: bool,
}

#[derive(Debug)]
pub struct Declaration {
    pub modifiers: Modifiers,
    pub name: Name,
    pub template: Vec<Name>,
    pub kind: DeclarationKind,
}

#[derive(Debug)]
pub enum DeclarationKind {
    Type {
        subject: Variable,
        invariant: Vec<Expr>,
    },
    /// The `constant` of 2016 has no written type.
    Static {
        ty: Option<Type>,
        value: Expr,
    },
    Callable(Callable),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallableKind {
    Function,
    Method,
    Property,
    Variant,
}

impl CallableKind {
    pub fn word(self) -> &'static str {
        match self {
            CallableKind::Function => "function",
            CallableKind::Method => "method",
            CallableKind::Property => "property",
            CallableKind::Variant => "variant",
        }
    }
}

#[derive(Debug)]
pub struct Callable {
    pub kind: CallableKind,
    pub parameters: Vec<Variable>,
    pub results: Vec<Variable>,
    pub requires: Vec<Expr>,
    pub ensures: Vec<Expr>,
    pub body: Body,
    /// The empty spans after the last `requires` and the last `ensures`, or where each would stand.
    pub after_requires: Span,
    pub after_ensures: Span,
}

#[derive(Debug)]
pub enum Body {
    Native,
    Block(Vec<Statement>),
    /// The `where` clauses of a variant, or of a property in the older form.
    Clauses(Vec<Expr>),
}

#[derive(Debug)]
pub struct Variable {
    pub is_final: bool,
    pub ty: Type,
    /// A result, or the subject of a type, may have no name.
    pub name: Option<Name>,
}

#[derive(Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum TypeKind {
    Null,
    Bool,
    Byte,
    Int,
    Any,
    Void,
    Named(Path, Vec<Type>),
    Array(Box<Type>),
    Reference(Box<Type>),
    Record { fields: Vec<(Name, Type)>, open: bool },
    Tuple(Vec<Type>),
    Callable { is_method: bool, parameters: Vec<Type>, result: Option<Box<Type>> },
    Union(Vec<Type>),
    Intersection(Vec<Type>),
    Negation(Box<Type>),
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// Of a compound statement, its first line.
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind {
    Declare(Vec<Variable>, Option<Expr>),
    Assign(Vec<Expr>, Vec<Expr>),
    Call(Expr),
    Assert(Expr),
    Assume(Expr),
    Debug(Expr),
    Return(Option<Expr>),
    Break,
    Continue,
    Fail,
    Skip,
    Block(Vec<Statement>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    Switch(Expr, Vec<Case>),
    Loop(Box<Loop>),
}

#[derive(Debug)]
pub struct Case {
    /// Empty for `default`.
    pub values: Vec<Expr>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct Loop {
    pub form: LoopForm,
    pub invariant: Vec<Expr>,
    pub body: Vec<Statement>,
    /// The empty span where one more `where` clause would stand.
    pub after_invariant: Span,
}

#[derive(Debug)]
pub enum LoopForm {
    While(Expr),
    DoWhile(Expr),
    For(Range),
}

/// `variable in start..end`.
#[derive(Debug)]
pub struct Range {
    pub variable: Name,
    pub start: Expr,
    pub end: Expr,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Null,
    Bool(bool),
    Byte(u8),
    Int(IBig),
    /// In UTF-8.
    String(Vec<u8>),
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Literal),
    Name(Path),
    Parenthesised(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Is(Box<Expr>, Type),
    Cast(Type, Box<Expr>),
    Quantified(Quantifier, Vec<Range>, Box<Expr>),
    Array(Vec<Expr>),
    /// `[value; length]`.
    Repeat(Box<Expr>, Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    /// `array[index := value]`.
    WithElement(Box<Expr>, Box<Expr>, Box<Expr>),
    Record(Vec<(Name, Expr)>),
    /// Also `p->f`, as `(*p).f`.
    Field(Box<Expr>, Name),
    /// `record{field := value}`.
    WithField(Box<Expr>, Name, Box<Expr>),
    Tuple(Vec<Expr>),
    New(Box<Expr>),
    Dereference(Box<Expr>),
    Old(Box<Expr>),
    Call {
        callee: Box<Expr>,
        template: Vec<Type>,
        arguments: Vec<Expr>,
    },
    /// `&f`, or `&f(int)` to choose among overloads.
    Address(Path, Option<Vec<Type>>),
    Lambda(Vec<Variable>, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    All,
    Some,
    No,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Negate,
    Complement,
    Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Iff,
    Implies,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            BinaryOp::Iff => "<==>",
            BinaryOp::Implies => "==>",
            BinaryOp::Or => "||",
            BinaryOp::And => "&&",
            BinaryOp::BitOr => "|",
            BinaryOp::BitXor => "^",
            BinaryOp::BitAnd => "&",
            BinaryOp::Equal => "==",
            BinaryOp::NotEqual => "!=",
            BinaryOp::Less => "<",
            BinaryOp::AtMost => "<=",
            BinaryOp::Greater => ">",
            BinaryOp::AtLeast => ">=",
            BinaryOp::ShiftLeft => "<<",
            BinaryOp::ShiftRight => ">>",
            BinaryOp::Add => "+",
            BinaryOp::Subtract => "-",
            BinaryOp::Multiply => "*",
            BinaryOp::Divide => "/",
            BinaryOp::Remainder => "%",
            BinaryOp::Power => "**",
        }
    }
}
