//! Expressions.

use std::sync::Arc;

use verif_source::Span;

use super::{Bind, Domain, ExprId, Function, Identifier, Literal, Name, Pattern, TypeExpr};

#[derive(Clone, Debug)]
pub struct Expr {
    pub id: ExprId,
    pub span: Span,
    /// Where obligations are reported: a binary operator, the `at` of what is applied or selected from, else the
    /// first token.
    pub at: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Name(Name),
    /// `x~`
    Old(Name),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// An `elseif` is an `If` in the third place.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Cases(Box<Cases<Expr>>),
    Let(Box<Let<Expr>>),
    LetBe(Box<LetBe<Expr>>),
    Quantified(Quantifier, Vec<Bind>, Box<Expr>),
    Iota(Box<Bind>, Box<Expr>),
    Set(Vec<Expr>),
    Seq(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    /// `{a, ..., b}`
    Range(Box<Expr>, Box<Expr>),
    SetComprehension {
        element: Box<Expr>,
        binds: Vec<Bind>,
        filter: Option<Box<Expr>>,
    },
    SeqComprehension {
        element: Box<Expr>,
        bind: Box<Bind>,
        filter: Option<Box<Expr>>,
    },
    MapComprehension {
        key: Box<Expr>,
        value: Box<Expr>,
        binds: Vec<Bind>,
        filter: Option<Box<Expr>>,
    },
    /// `s(a, ..., b)`
    Subsequence(Box<Expr>, Box<Expr>, Box<Expr>),
    Tuple(Vec<Expr>),
    /// `mk_R(…)`; see `Specification::record_of`. `mk_R!(…)` is maximal: it ignores the invariant.
    Record {
        tag: TypeExpr,
        fields: Vec<Expr>,
        is_maximal: bool,
    },
    Token(Box<Expr>),
    Mu(Box<Expr>, Vec<(Identifier, Expr)>),
    /// Of a function, an operation, a sequence or a map.
    Apply(Box<Expr>, Vec<Expr>),
    /// Of a record or an object; for the latter see `Specification::members`.
    Field(Box<Expr>, Name),
    /// `t.#n`, counted from 1 as written.
    Select(Box<Expr>, usize),
    /// `f[T, …]`
    Instantiate(Box<Expr>, Vec<TypeExpr>),
    /// Each bind has one pattern and a type.
    Lambda(Vec<Bind>, Box<Expr>),
    /// `is_T(e)` and `is_(e, T)`.
    Is(Box<Expr>, TypeExpr),
    Narrow(Box<Expr>, TypeExpr),
    /// `pre_(f, arguments…)`
    Precondition(Box<Expr>, Vec<Expr>),
    Undefined,
    /// `is not yet specified`, as the whole of a body or a measure.
    NotYetSpecified,
    /// `is subclass responsibility`, as the whole of a body.
    SubclassResponsibility,
    SelfObject,
    /// The expression's resolution is the constructor, if one is called.
    New(TypeExpr, Vec<Expr>),
    /// `new C!()`, on the command line: an object for which no constructor has run.
    RawObject(TypeExpr),
    IsOfClass(TypeExpr, Box<Expr>),
    IsOfBaseClass(TypeExpr, Box<Expr>),
    SameClass(Box<Expr>, Box<Expr>),
    SameBaseClass(Box<Expr>, Box<Expr>),
    /// `#act(op, …)`; see `Specification::operations_named`.
    History(Counter, Vec<Name>),
    ThreadId,
    Time,
}

/// `cases subject: … end`, of expressions or of statements.
#[derive(Clone, Debug)]
pub struct Cases<Body> {
    pub subject: Expr,
    pub alternatives: Vec<Alternative<Body>>,
    pub others: Option<Body>,
}

/// `p, q -> body`. A name has one binder in all the patterns.
#[derive(Clone, Debug)]
pub struct Alternative<Body> {
    pub patterns: Vec<Pattern>,
    pub body: Body,
}

/// `let` or `def`. Each definition sees those before it.
#[derive(Clone, Debug)]
pub struct Let<Body> {
    pub is_def: bool,
    pub definitions: Vec<LocalDefinition>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum LocalDefinition {
    Value(Box<ValueDefinition>),
    /// See `Specification::local_function`.
    Function(Arc<Function>),
}

/// `p = e` or `p : T = e`; in `def`, also `p in set s = e` and `p in seq s = e`.
#[derive(Clone, Debug)]
pub struct ValueDefinition {
    pub pattern: Pattern,
    pub domain: Option<Domain>,
    pub value: Expr,
}

/// `let bind be st condition in body`
#[derive(Clone, Debug)]
pub struct LetBe<Body> {
    pub bind: Bind,
    pub condition: Option<Expr>,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Forall,
    Exists,
    ExistsUnique,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    Act,
    Fin,
    Active,
    Req,
    Waiting,
}

macro_rules! operators {
    ($name:ident: $($variant:ident $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant,)*
        }

        impl $name {
            pub fn from_text(text: &str) -> Option<Self> {
                match text {
                    $($text => Some($name::$variant),)*
                    _ => None,
                }
            }

            pub fn text(self) -> &'static str {
                match self {
                    $($name::$variant => $text,)*
                }
            }
        }
    };
}

operators! { Unary:
    Plus "+", Minus "-", Abs "abs", Floor "floor", Not "not",
    Card "card", Power "power", Dunion "dunion", Dinter "dinter",
    Hd "hd", Tl "tl", Len "len", Elems "elems", Inds "inds", Reverse "reverse", Conc "conc",
    Dom "dom", Rng "rng", Merge "merge", Inverse "inverse",
}

operators! { Binary:
    Equivalent "<=>", Implies "=>", Or "or", And "and",
    Equal "=", NotEqual "<>", Less "<", LessEqual "<=", Greater ">", GreaterEqual ">=",
    Subset "subset", ProperSubset "psubset", InSet "in set", NotInSet "not in set",
    Add "+", Subtract "-", Union "union", Difference "\\", MapUnion "munion", Override "++", Concatenate "^",
    Multiply "*", Divide "/", Rem "rem", Mod "mod", Div "div", Inter "inter",
    DomainTo "<:", DomainBy "<-:", RangeTo ":>", RangeBy ":->",
    Compose "comp", Iterate "**",
}

impl Binary {
    /// A higher level binds tighter.
    pub fn level(self) -> u8 {
        use Binary::*;
        match self {
            Equivalent => 1,
            Implies => 2,
            Or => 3,
            And => 4,
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => 6,
            Subset | ProperSubset | InSet | NotInSet => 6,
            Add | Subtract | Union | Difference | MapUnion | Override | Concatenate => 7,
            Multiply | Divide | Rem | Mod | Div | Inter => 8,
            DomainTo | DomainBy => 10,
            RangeTo | RangeBy => 11,
            Compose => 13,
            Iterate => 14,
        }
    }

    pub fn groups_right(self) -> bool {
        use Binary::*;
        matches!(self, Implies | DomainTo | DomainBy | Compose | Iterate)
    }
}

impl Unary {
    /// On the scale of [`Binary::level`].
    pub fn level(self) -> u8 {
        match self {
            Unary::Not => 5,
            Unary::Inverse => 9,
            _ => 12,
        }
    }
}
