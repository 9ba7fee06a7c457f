//! Terms: interned, typed and free of effects.

mod binders;
mod coercion;
mod collections;
mod reals;
mod replace;
mod simplify;
mod structures;
mod traverse;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use internment::ArcIntern;

pub use traverse::Substitution;

use crate::{IBig, Op, Type, Value};

/// Equal terms are one node, so comparing and hashing take constant time, and a term is a DAG:
/// walk it with [`Term::visit`] or [`Substitution`], which meet each node once.
///
/// [`Term::app`] builds exactly what it is given; the other constructors simplify.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Term(ArcIntern<Node>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Const(Value),
    /// Told apart by `id`; the name is for people.
    Var {
        id: u64,
        name: Arc<str>,
    },
    App(Op, Box<[Term]>),
    /// Over all values of the variables' types. A run that meets one is cut off.
    Quantified(Quantifier, Box<[Var]>, Term),
    /// `[low, high, body]`: over the integers from `low` up to but without `high`, in order and as far as needed.
    Ranged(Quantifier, Var, Box<[Term; 3]>),
    /// `[source, body]`. The variable is bound in the body alone.
    Bound(Binder, Var, Box<[Term; 2]>),
}

/// How a [`Kind::Bound`] takes its variable from its source. All but `Let` evaluate the body for every element, so
/// its checks must pass for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binder {
    /// The source itself, which is evaluated once.
    Let,
    /// Over a set or a sequence, like `Exists` and `Gather`.
    Forall,
    Exists,
    /// The union of the bodies, which are sets; or, over a sequence, the concatenation of bodies that are sequences.
    Gather,
    /// The map from each element of a set to the body's value.
    Tabulate,
}

impl Binder {
    /// The type of the whole, unless those of the variable, the source and the body don't fit.
    pub fn result_type(self, var: &Type, source: &Type, body: &Type) -> Option<Type> {
        match (self, source, body) {
            (Binder::Let, ..) => (var == source).then(|| body.clone()),
            _ if source.member() != Some(var) => None,
            (Binder::Forall | Binder::Exists, _, Type::Bool)
            | (Binder::Gather, _, Type::Set(_))
            | (Binder::Gather, Type::Seq(_), Type::Seq(_)) => Some(body.clone()),
            (Binder::Tabulate, Type::Set(_), _) => Some(Type::map(var.clone(), body.clone())),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    Forall,
    Exists,
}

struct Node {
    kind: Kind,
    ty: Type,
    depth: u32,
    /// How deep binders nest.
    nesting: u32,
    /// One bit for each variable that occurs, free or bound. Several may share one.
    vars: u64,
    /// The order of creation, which unlike the address is the same in every run.
    serial: u64,
}

impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        self.kind == other.kind
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kind.hash(state);
    }
}

fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

impl Term {
    fn new(kind: Kind, ty: Type, depth: u32) -> Term {
        let (own_nesting, own_vars) = match &kind {
            Kind::Const(_) | Kind::App(..) => (0, 0),
            Kind::Var { id, .. } => (0, 1 << (id % 64)),
            Kind::Quantified(..) | Kind::Ranged(..) | Kind::Bound(..) => (1, 0),
        };
        let nesting = kind.children().iter().map(Term::nesting).max().unwrap_or(0) + own_nesting;
        let vars = kind.children().iter().fold(own_vars, |vars, child| vars | child.0.vars);
        Term(ArcIntern::new(Node { kind, ty, depth, nesting, vars, serial: next_serial() }))
    }

    pub fn constant(value: impl Into<Value>) -> Term {
        let intern = |value: Value| {
            let ty = value.ty();
            Term::new(Kind::Const(value), ty, 0)
        };
        // Simplification makes these more often than all other terms together.
        static TRUTHS: OnceLock<[Term; 2]> = OnceLock::new();
        match value.into() {
            Value::Bool(truth) => {
                TRUTHS.get_or_init(|| [false, true].map(|b| intern(b.into())))[usize::from(truth)].clone()
            }
            value => intern(value),
        }
    }

    pub fn int(n: impl Into<IBig>) -> Term {
        Term::constant(n.into())
    }

    /// The application as written, unless it is ill-typed.
    pub fn try_app(op: Op, operands: impl Into<Box<[Term]>>) -> Option<Term> {
        Term::typed(op, operands.into()).ok()
    }

    fn typed(op: Op, operands: Box<[Term]>) -> Result<Term, (Op, Box<[Term]>)> {
        let Some(ty) = op.result_type(&operands.iter().map(Term::ty).collect::<Vec<_>>()) else {
            return Err((op, operands));
        };
        let depth = operands.iter().map(Term::depth).max().unwrap_or(0) + 1;
        Ok(Term::new(Kind::App(op, operands), ty, depth))
    }

    /// The application as written. It must be well-typed.
    #[track_caller]
    pub fn app(op: Op, operands: impl Into<Box<[Term]>>) -> Term {
        match Term::typed(op, operands.into()) {
            Ok(term) => term,
            Err((op, operands)) => {
                panic!("{op:?} does not apply to {:?}", Vec::from_iter(operands.iter().map(Term::ty)))
            }
        }
    }

    /// The `And` or the `Or` of the formulas. It drops none that a run would evaluate, so their checks stay.
    pub fn in_turn(op: Op, formulas: impl IntoIterator<Item = Term>) -> Term {
        let (neutral, mut operands) = (op == Op::And, Vec::new());
        for formula in formulas.into_iter().filter(|formula| formula.as_bool() != Some(neutral)) {
            operands.extend_from_slice(formula.operands_of(&op));
            if formula.as_bool().is_some() {
                break;
            }
        }
        match operands.len() {
            0 => Term::constant(neutral),
            1 => operands.remove(0),
            _ => Term::app(op, operands),
        }
    }

    pub fn quantified(quantifier: Quantifier, vars: Vec<Var>, body: Term) -> Term {
        if vars.is_empty() || body.as_const().is_some() {
            return body;
        }
        let depth = body.depth() + 1;
        Term::new(Kind::Quantified(quantifier, vars.into(), body), Type::Bool, depth)
    }

    /// The quantifier as written. See [`Kind::Ranged`].
    #[track_caller]
    pub fn ranged(quantifier: Quantifier, var: Var, low: Term, high: Term, body: Term) -> Term {
        assert!([var.ty(), low.ty(), high.ty(), body.ty()] == [&Type::Int, &Type::Int, &Type::Int, &Type::Bool]);
        let depth = low.depth().max(high.depth()).max(body.depth()) + 1;
        Term::new(Kind::Ranged(quantifier, var, Box::new([low, high, body])), Type::Bool, depth)
    }

    /// The binder as written. It must be well-typed.
    #[track_caller]
    pub fn bound(binder: Binder, var: Var, source: Term, body: Term) -> Term {
        let Some(ty) = binder.result_type(var.ty(), source.ty(), body.ty()) else {
            panic!("{binder:?} does not bind a {} from a {} in a {}", var.ty(), source.ty(), body.ty())
        };
        let depth = source.depth().max(body.depth()) + 1;
        Term::new(Kind::Bound(binder, var, Box::new([source, body])), ty, depth)
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// The length of the longest path to a leaf.
    pub fn depth(&self) -> u32 {
        self.0.depth
    }

    /// Whether it binds a variable anywhere.
    pub fn has_quantifier(&self) -> bool {
        self.nesting() > 0
    }

    fn nesting(&self) -> u32 {
        self.0.nesting
    }

    /// Whether it has no variable, free or bound.
    pub fn is_ground(&self) -> bool {
        self.0.vars == 0
    }

    fn may_mention(&self, var: &Var) -> bool {
        self.0.vars & var.0.0.vars != 0
    }

    pub fn as_const(&self) -> Option<&Value> {
        if let Kind::Const(value) = self.kind() { Some(value) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.as_const()?.as_bool()
    }

    pub fn as_int(&self) -> Option<IBig> {
        self.as_const()?.as_int()
    }

    pub fn as_var(&self) -> Option<Var> {
        matches!(self.kind(), Kind::Var { .. }).then(|| Var(self.clone()))
    }

    pub fn as_app(&self) -> Option<(&Op, &[Term])> {
        if let Kind::App(op, operands) = self.kind() { Some((op, operands)) } else { None }
    }

    /// The operands if this applies `op`, and otherwise the term alone: the conjuncts for `And`, say.
    pub fn operands_of(&self, op: &Op) -> &[Term] {
        match self.as_app() {
            Some((found, operands)) if found == op => operands,
            _ => std::slice::from_ref(self),
        }
    }

    /// The parts of a conjunction; none for `true`.
    pub fn conjuncts(&self) -> &[Term] {
        if self.as_bool() == Some(true) { &[] } else { self.operands_of(&Op::And) }
    }
}

/// By age. Constants are shared between threads, so only the order of other terms is the same in every run.
impl Ord for Term {
    fn cmp(&self, other: &Term) -> Ordering {
        self.0.serial.cmp(&other.0.serial)
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Term) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A term that is a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(Term);

impl Var {
    /// A variable unlike every other, whatever its name.
    pub fn new(name: impl Into<Arc<str>>, ty: Type) -> Var {
        Var(Term::new(Kind::Var { id: next_serial(), name: name.into() }, ty, 0))
    }

    /// A new variable with this one's name and type.
    pub fn fresh(&self) -> Var {
        Var::new(self.name().clone(), self.ty().clone())
    }

    pub fn name(&self) -> &Arc<str> {
        match self.0.kind() {
            Kind::Var { name, .. } => name,
            _ => unreachable!("a Var holds a variable"),
        }
    }

    pub fn term(&self) -> Term {
        self.0.clone()
    }
}

impl std::ops::Deref for Var {
    type Target = Term;

    fn deref(&self) -> &Term {
        &self.0
    }
}
