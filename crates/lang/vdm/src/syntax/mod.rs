//! The syntax tree of all three dialects.
//!
//! Expressions, patterns, statements and type expressions have ids, dense over the whole specification, which index
//! the tables of [`Specification`](crate::checked::Specification). A node's span contains those of its children.

mod definition;
mod expression;
mod statement;
mod walk;

pub use definition::*;
pub use expression::*;
pub use statement::*;
pub use walk::Node;

use dashu::rational::RBig;
use smol_str::SmolStr;
use verif_source::Span;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
pub(crate) use ids;

ids!(ExprId, PatternId, StmtId, TypeExprId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dialect {
    Sl,
    Pp,
    Rt,
}

impl Dialect {
    pub const ALL: [Dialect; 3] = [Dialect::Sl, Dialect::Pp, Dialect::Rt];

    pub fn extension(self) -> &'static str {
        ["vdmsl", "vdmpp", "vdmrt"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Release {
    Classic,
    Vdm10,
}

#[derive(Clone, Debug)]
pub struct Identifier {
    pub text: SmolStr,
    pub span: Span,
}

/// `x` or ``M`x``.
#[derive(Clone, Debug)]
pub struct Name {
    pub module: Option<SmolStr>,
    pub text: SmolStr,
    pub span: Span,
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.module {
            Some(module) => write!(f, "{module}`{}", self.text),
            None => f.write_str(&self.text),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    /// Exact, and never negative.
    Number(RBig),
    Char(char),
    Text(String),
    Quote(SmolStr),
    Nil,
}

/// The numeric types come first, each a subset of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Basic {
    Nat1,
    Nat,
    Int,
    Rat,
    Real,
    Bool,
    Char,
    Token,
}

impl Basic {
    pub const ALL: [Basic; 8] =
        [Basic::Nat1, Basic::Nat, Basic::Int, Basic::Rat, Basic::Real, Basic::Bool, Basic::Char, Basic::Token];

    pub fn is_numeric(self) -> bool {
        self <= Basic::Real
    }

    pub fn keyword(self) -> &'static str {
        ["nat1", "nat", "int", "rat", "real", "bool", "char", "token"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct TypeExpr {
    pub id: TypeExprId,
    pub span: Span,
    pub kind: TypeKind,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    Basic(Basic),
    Quote(SmolStr),
    Name(Name),
    /// `@T`
    Parameter(SmolStr),
    /// `compose R of … end`, and the right side of `R :: …`.
    Record(Identifier, Vec<Field>),
    Union(Vec<TypeExpr>),
    Product(Vec<TypeExpr>),
    Optional(Box<TypeExpr>),
    /// `T!`: the type without its own invariant.
    Maximal(Box<TypeExpr>),
    /// Brackets make a product one parameter.
    Bracket(Box<TypeExpr>),
    Set {
        element: Box<TypeExpr>,
        non_empty: bool,
    },
    Seq {
        element: Box<TypeExpr>,
        non_empty: bool,
    },
    Map {
        from: Box<TypeExpr>,
        to: Box<TypeExpr>,
        injective: bool,
    },
    Function {
        parameters: Vec<TypeExpr>,
        result: Box<TypeExpr>,
        total: bool,
    },
    Operation {
        parameters: Vec<TypeExpr>,
        result: Box<TypeExpr>,
    },
    /// `()`
    Void,
    /// `?`
    Any,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Option<Identifier>,
    pub ty: TypeExpr,
    /// Written `:-`: equality ignores the field.
    pub is_abstracted: bool,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub id: PatternId,
    pub span: Span,
    pub kind: PatternKind,
}

#[derive(Clone, Debug)]
pub enum PatternKind {
    Ignore,
    Identifier(SmolStr),
    Literal(Literal),
    /// `(e)`
    Value(Box<Expr>),
    Set(Vec<Pattern>),
    Seq(Vec<Pattern>),
    Map(Vec<(Pattern, Pattern)>),
    Union(Box<Pattern>, Box<Pattern>),
    Concatenation(Box<Pattern>, Box<Pattern>),
    MapUnion(Box<Pattern>, Box<Pattern>),
    Tuple(Vec<Pattern>),
    /// `mk_R(…)`. The tag is a [`TypeKind::Name`]; see `Specification::record_of`.
    Record(TypeExpr, Vec<Pattern>),
    /// `obj_C(field |-> p, …)`. Each field is an [`ExprKind::Name`] that resolves to an instance variable.
    Object(TypeExpr, Vec<(Expr, Pattern)>),
}

/// `p, q in set s`, `p in seq s` or `p : T`. Where the grammar has a single bind, there is one pattern.
#[derive(Clone, Debug)]
pub struct Bind {
    pub span: Span,
    pub patterns: Vec<Pattern>,
    pub domain: Domain,
}

#[derive(Clone, Debug)]
pub enum Domain {
    Set(Box<Expr>),
    Seq(Box<Expr>),
    Type(TypeExpr),
}

/// A pattern, or a single bind.
#[derive(Clone, Debug)]
pub struct PatternBind {
    pub pattern: Pattern,
    pub domain: Option<Domain>,
}
