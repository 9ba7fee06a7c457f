//! S-expressions to terms.

use rustc_hash::FxHashMap;
use verif_ir::horn::Atom;
use verif_ir::{IBig, Map, Op, Quantifier, RBig, Term, Type, Var};
use verif_source::limits;

use crate::signature::Function;
use crate::{Form, MOST_DEPTH, Naming, Result, Sexp, Signature, Writer};

/// How many nodes the uses of `define-fun` and `distinct` may expand to, in all.
const MOST_EXPANDED: usize = 2_000_000;

#[derive(Debug, Default)]
pub struct Reader {
    pub signature: Signature,
    /// Each application of a predicate is read as a Boolean variable, and listed here.
    pub atoms: Map<Var, Atom>,
    /// What each bound name stands for, innermost last.
    locals: FxHashMap<String, Vec<Term>>,
    expanded: usize,
}

impl Reader {
    pub fn new(signature: Signature) -> Self {
        Reader { signature, ..Reader::default() }
    }

    /// Reads a term of the given type.
    pub fn typed(&mut self, sexp: &Sexp, ty: &Type) -> Result<Term> {
        let term = promote(self.term(sexp)?, ty);
        if term.ty() != ty {
            return sexp.illegal(format!("expected {}, found {}", self.sorts([ty]), self.sorts([term.ty()])));
        }
        Ok(term)
    }

    /// Reads the parameters, the sort and the body of a `define-fun`.
    pub fn function(&mut self, params: &Sexp, sort: &Sexp, body: &Sexp) -> Result<(Vec<Var>, Term)> {
        let (params, ty) = (self.sorted_vars(params)?, self.signature.sort(sort)?);
        let body = self.scoped(named(&params), |reader| reader.typed(body, &ty))?;
        Ok((params, body))
    }

    pub fn define(&mut self, name: &Sexp, params: Vec<Var>, body: Term) -> Result<()> {
        if body.vars().iter().any(|var| self.atoms.contains_key(var)) {
            return name.unmodelled("a `define-fun` that applies a predicate");
        }
        self.signature.declare(name, Function::Defined(params, body))
    }

    pub fn term(&mut self, sexp: &Sexp) -> Result<Term> {
        let term = match &sexp.form {
            Form::Numeral(text) | Form::Decimal(text) if text.len() > limits::DIGITS => {
                return sexp
                    .illegal(format!("this number has more than {} digits, which is verif's limit", limits::DIGITS));
            }
            Form::Numeral(digits) => Term::int(number(digits)),
            Form::Decimal(text) => {
                let places = text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
                Term::constant(RBig::from(number(&text.replace('.', ""))) / RBig::from(IBig::from(10).pow(places)))
            }
            Form::Symbol(name) if let Some(term) = self.locals.get(*name).and_then(|terms| terms.last()) => {
                term.clone()
            }
            Form::Symbol(name) => self.apply(sexp, name, Vec::new())?,
            Form::Literal => return sexp.unmodelled("a string or a bit-vector"),
            Form::Keyword => return sexp.illegal("expected a term"),
            Form::List(items) => self.list(sexp, items)?,
        };
        if term.depth() as usize > MOST_DEPTH {
            return sexp.illegal(format!("this term is more than {MOST_DEPTH} deep, which is verif's limit"));
        }
        Ok(term)
    }

    fn list(&mut self, sexp: &Sexp, items: &[Sexp]) -> Result<Term> {
        match (sexp.call(), items) {
            (Some(("let", [bindings, body])), _) => {
                let mut bound = Vec::new();
                for binding in bindings.list()? {
                    let (name, value) = binding.pair("(name term)")?;
                    bound.push((name.symbol()?.to_owned(), self.term(value)?));
                }
                self.scoped(bound, |reader| reader.term(body))
            }
            (Some((word @ ("forall" | "exists"), [vars, body])), _) => {
                let vars = self.sorted_vars(vars)?;
                let body = self.scoped(named(&vars), |reader| reader.typed(body, &Type::Bool))?;
                Ok(Term::quantified(if word == "forall" { Quantifier::Forall } else { Quantifier::Exists }, vars, body))
            }
            (Some(("!", [inner, ..])), _) => self.term(inner),
            (Some(("as", [inner, sort])), _) => self.typed(inner, &self.signature.sort(sort)?),
            (Some(("match", [subject, cases])), _) => self.cases(subject, cases),
            (Some((word @ ("let" | "forall" | "exists" | "match"), _)), _) => {
                sexp.illegal(format!("ill-formed `{word}`"))
            }
            (Some((word @ ("_" | "lambda"), _)), _) => sexp.unmodelled(format!("the term `({word} …)`")),
            (Some((name, operands)), _) => {
                let operands = operands.iter().map(|operand| self.term(operand)).collect::<Result<_>>()?;
                self.apply(sexp, name, operands)
            }
            (None, [function, operand]) => self.qualified(function, operand),
            _ => sexp.illegal("expected a term"),
        }
    }

    /// `((_ is C) x)` and `((as const S) x)`.
    fn qualified(&mut self, function: &Sexp, operand: &Sexp) -> Result<Term> {
        match function.call() {
            Some(("_", [word, name])) if word.symbol()? == "is" => match self.signature.function(name.symbol()?) {
                Some(Function::Op(Op::Construct(c))) => {
                    let (op, ty) = (Op::Is(c.clone()), Type::Data(c.datatype));
                    Ok(Term::app(op, [self.typed(operand, &ty)?]))
                }
                _ => name.illegal("expected a constructor"),
            },
            Some(("as", [word, sort])) if word.symbol()? == "const" => match self.signature.sort(sort)? {
                Type::Array(parts) => Ok(Term::app(Op::ConstArray(parts.0.clone()), [self.typed(operand, &parts.1)?])),
                _ => sort.illegal("expected an array sort"),
            },
            Some(("_" | "as", _)) => function.unmodelled("this indexed or qualified function"),
            _ => function.illegal("expected a function"),
        }
    }

    fn cases(&mut self, subject: &Sexp, cases: &Sexp) -> Result<Term> {
        let subject = self.term(subject)?;
        let Type::Data(id) = *subject.ty() else { return cases.illegal("`match` needs a value of a data type") };
        let mut missing = self.signature.datatypes[id].constructors.clone();
        let mut arms = Vec::new();
        for case in cases.list()? {
            let (pattern, body) = case.pair("(pattern term)")?;
            let (name, fields) = pattern.call().map_or_else(|| pattern.symbol().map(|name| (name, &[][..])), Ok)?;
            let (test, bound) = match self.signature.function(name) {
                Some(Function::Op(Op::Construct(c))) if c.datatype == id && c.fields.len() == fields.len() => {
                    missing.retain(|other| other != c);
                    let field = |i: usize| Term::app(Op::Field(c.clone(), i), [subject.clone()]);
                    let bound = fields.iter().enumerate().map(|(i, name)| Ok((name.symbol()?.to_owned(), field(i))));
                    (Term::app(Op::Is(c.clone()), [subject.clone()]), bound.collect::<Result<_>>()?)
                }
                _ if fields.is_empty() => {
                    missing.clear();
                    (Term::constant(true), vec![(name.to_owned(), subject.clone())])
                }
                _ => return pattern.illegal("this pattern does not fit the matched value"),
            };
            arms.push((test, self.scoped(bound, |reader| reader.term(body))?));
        }
        match (missing.first(), arms.pop()) {
            (None, Some((_, last))) => {
                arms.into_iter().try_rfold(last, |rest, (test, body)| self.apply(cases, "ite", vec![test, body, rest]))
            }
            _ => cases.illegal("these cases do not cover every constructor"),
        }
    }

    fn apply(&mut self, place: &Sexp, name: &str, operands: Vec<Term>) -> Result<Term> {
        let fits = |types: &mut dyn Iterator<Item = &Type>| {
            let types: Vec<&Type> = types.collect();
            let promoted: Vec<Term> = operands.iter().zip(&types).map(|(term, ty)| promote(term.clone(), ty)).collect();
            (operands.len() == types.len() && promoted.iter().map(Term::ty).eq(types)).then_some(promoted)
        };
        let tested = name.strip_prefix("is-").and_then(|constructor| self.signature.function(constructor));
        let result = match (self.signature.function(name), tested) {
            (Some(Function::Op(op @ Op::Construct(c))), _) => {
                fits(&mut c.fields.iter().map(|field| &field.ty)).map(|fields| Term::app(op.clone(), fields))
            }
            (Some(Function::Op(op)), _) => Term::try_app(op.clone(), operands.clone()),
            (Some(Function::Predicate(predicate, types)), _) => fits(&mut types.iter()).map(|args| {
                let var = Var::new(name, Type::Bool);
                self.atoms.insert(var.clone(), Atom { predicate: *predicate, args });
                var.term()
            }),
            (Some(Function::Defined(params, body)), _) => {
                fits(&mut params.iter().map(|param| param.ty())).map(|args| {
                    self.expanded += Term::size([body]);
                    body.instantiate(params, &args)
                })
            }
            (None, Some(Function::Op(Op::Construct(c)))) => Term::try_app(Op::Is(c.clone()), operands.clone()),
            (None, _) => {
                self.expanded += if name == "distinct" { operands.len().pow(2) / 2 } else { 0 };
                if self.expanded > MOST_EXPANDED { None } else { builtin(place, name, &operands)? }
            }
        };
        match result {
            _ if self.expanded > MOST_EXPANDED => {
                place.illegal(format!("the file expands to more than {MOST_EXPANDED} terms, which is verif's limit"))
            }
            Some(term) => Ok(term),
            None => {
                place.illegal(format!("`{name}` does not apply to ({})", self.sorts(operands.iter().map(Term::ty))))
            }
        }
    }

    fn sorts<'a>(&self, types: impl IntoIterator<Item = &'a Type>) -> String {
        let writer = Writer::new(&self.signature.datatypes, Naming::Readable);
        types.into_iter().map(|ty| writer.sort(ty)).collect::<Vec<_>>().join(" ")
    }

    fn sorted_vars(&self, sexp: &Sexp) -> Result<Vec<Var>> {
        let var = |item: &Sexp| {
            let (name, sort) = item.pair("(name Sort)")?;
            Ok(Var::new(name.symbol()?, self.signature.sort(sort)?))
        };
        sexp.list()?.iter().map(var).collect()
    }

    fn scoped(&mut self, bound: Vec<(String, Term)>, read: impl FnOnce(&mut Self) -> Result<Term>) -> Result<Term> {
        bound.iter().for_each(|(name, term)| self.locals.entry(name.clone()).or_default().push(term.clone()));
        let result = read(self);
        bound.iter().for_each(|(name, _)| drop(self.locals.get_mut(name).and_then(Vec::pop)));
        result
    }
}

fn named(vars: &[Var]) -> Vec<(String, Term)> {
    vars.iter().map(|var| (var.name().to_string(), var.term())).collect()
}

fn number(digits: &str) -> IBig {
    digits.parse().expect("the lexer admits only digits")
}

/// An integer stands for a real wherever one is expected.
fn promote(term: Term, expected: &Type) -> Term {
    if *term.ty() == Type::Int && *expected == Type::Real { Term::simplify(Op::ToReal, vec![term]) } else { term }
}

/// The functions of SMT-LIB's theories. `None` if the operands don't fit.
fn builtin(place: &Sexp, name: &str, operands: &[Term]) -> Result<Option<Term>> {
    let is_real = name == "/" || operands.iter().any(|operand| *operand.ty() == Type::Real);
    let common = if is_real { Type::Real } else { Type::Int };
    let args: Vec<Term> = operands.iter().map(|operand| promote(operand.clone(), &common)).collect();
    let binary = |op: &Op, a: &Term, b: &Term| Term::try_app(op.clone(), [a.clone(), b.clone()]);
    let unary = |op: Op, a: &Term| Term::try_app(op, [a.clone()]);
    let all = |parts: Option<Vec<Term>>| match parts?.as_slice() {
        [only] => Some(only.clone()),
        parts => Term::try_app(Op::And, parts),
    };
    let chain = |op: Op| all(args.windows(2).map(|pair| binary(&op, &pair[0], &pair[1])).collect());
    let left = |op: Op| args[1..].iter().try_fold(args[0].clone(), |a, b| binary(&op, &a, b));
    let unequal = |a: &Term, b: &Term| unary(Op::Not, &binary(&Op::Eq, a, b)?);
    let is_short = args.len() <= MOST_DEPTH;
    Ok(match (name, args.as_slice()) {
        ("true" | "false", []) => Some(Term::constant(name == "true")),
        ("not", [a]) => unary(Op::Not, a),
        ("and", _) => Term::try_app(Op::And, args),
        ("or", _) => Term::try_app(Op::Or, args),
        ("=>", [premise, conclusion]) => binary(&Op::Implies, premise, conclusion),
        ("=>", [premises @ .., conclusion]) => {
            all(Some(premises.to_vec())).and_then(|p| binary(&Op::Implies, &p, conclusion))
        }
        ("xor", [first, rest @ ..]) if *first.ty() == Type::Bool && is_short => {
            rest.iter().try_fold(first.clone(), |a, b| unequal(&a, b))
        }
        ("ite", _) => Term::try_app(Op::Ite, args),
        ("=", [_, _, ..]) => chain(Op::Eq),
        ("<", [_, _, ..]) => chain(Op::Lt),
        ("<=", [_, _, ..]) => chain(Op::Le),
        (">", [_, _, ..]) => chain(Op::Gt),
        (">=", [_, _, ..]) => chain(Op::Ge),
        ("distinct", [_, _, ..]) => {
            all(args.iter().enumerate().flat_map(|(i, a)| args[..i].iter().map(|b| unequal(b, a))).collect())
        }
        ("+", _) => Term::try_app(Op::Add, args),
        ("*", _) => Term::try_app(Op::Mul, args),
        ("-", [a]) => unary(Op::Neg, a),
        ("-", [first, rest @ ..]) => {
            let summands = [Some(first.clone())].into_iter().chain(rest.iter().map(|a| unary(Op::Neg, a)));
            summands.collect::<Option<Vec<_>>>().and_then(|summands| Term::try_app(Op::Add, summands))
        }
        ("div", [_, _, ..]) if is_short => left(Op::Div),
        ("/", [_, _, ..]) if is_short => left(Op::RealDiv),
        ("mod", [a, b]) => binary(&Op::Mod, a, b),
        ("abs", [a]) => unary(Op::Neg, a).map(|negated| Term::ite(&negated.at_most(a), a, &negated)),
        ("to_real", [a]) => Some(promote(a.clone(), &Type::Real)).filter(|a| a.ty().is_number()),
        ("to_int", [a]) => unary(Op::Floor, &promote(a.clone(), &Type::Real)),
        ("is_int", [a]) => unary(Op::Floor, a).and_then(|floor| binary(&Op::Eq, &promote(floor, &Type::Real), a)),
        ("select" | "store", [array, ..]) => {
            let Type::Array(parts) = array.ty() else { return Ok(None) };
            let types = [array.ty(), &parts.0, &parts.1].into_iter().chain(std::iter::repeat(&Type::Bool));
            let args: Vec<Term> = operands.iter().zip(types).map(|(term, ty)| promote(term.clone(), ty)).collect();
            Term::try_app(if name == "select" { Op::Select } else { Op::Store }, args)
        }
        ("rem" | "^" | "bv2nat" | "bv2int", _) => return place.unmodelled(format!("the function `{name}`")),
        _ if crate::writer::is_reserved(name) => None,
        _ => return place.illegal(format!("`{name}` is not declared")),
    })
}
