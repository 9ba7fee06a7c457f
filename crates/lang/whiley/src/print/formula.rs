//! Core terms as Whiley expressions, with the parentheses and the guards that make them legal.

use verif_ir::{IBig, Kind as Node, Op, Quantifier, Set, Tag, Term, Type as Sort, Value, Var};

use super::{Printer, value};
use crate::lower::Job;
use crate::modules::ModuleId;
use crate::typed::Program;
use crate::types::relation::{Rule, is_subtype};
use crate::types::{Kind, Type};

/// A term is a graph, whose text can be exponentially longer. One with more parts than this is not written.
const MOST_PARTS: usize = 2_000;

/// What a clause may name where it is to stand.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub variables: &'a [Term],
    pub narrowed: &'a [(Term, Type)],
    pub sees_state: bool,
    pub sees_old: bool,
}

/// The names that are in use.
pub struct Taken(pub Set<String>);

impl Taken {
    fn fresh(&self, usual: &[&str]) -> String {
        let mut names = usual.iter().map(|name| name.to_string()).chain((1..).map(|n| format!("{}{n}", usual[0])));
        names.find(|name| !self.0.contains(name)).unwrap_or_default()
    }

    /// The name for a result that has none.
    pub fn result(&self) -> String {
        self.fresh(&["r", "result"])
    }
}

/// How loosely a text is held together. Operators of one level never mix without parentheses.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Atom,
    Prefix,
    Arithmetic,
    Comparison,
    Connective,
    Implication,
    Cast,
}

struct Text {
    text: String,
    level: Level,
    /// Its static type, where that may be other than its sort tells.
    ty: Option<Type>,
}

impl Text {
    fn new(level: Level, text: String) -> Option<Text> {
        Some(Text { text, level, ty: None })
    }

    fn below(self, level: Level) -> String {
        if self.level < level { self.text } else { format!("({})", self.text) }
    }
}

pub struct Formulas<'a> {
    printer: &'a Printer,
    program: &'a mut Program,
    scope: Option<Scope<'a>>,
    taken: Taken,
    bound: Vec<(Term, String)>,
    /// What earlier clauses have said.
    known: Set<Term>,
    parts: usize,
}

impl<'a> Formulas<'a> {
    pub fn new(printer: &'a Printer, program: &'a mut Program, scope: Option<Scope<'a>>, taken: Taken) -> Self {
        Formulas { printer, program, scope, taken, bound: Vec::new(), known: Set::default(), parts: 0 }
    }

    pub fn text(&mut self, term: &Term) -> Option<String> {
        self.parts = 0;
        Some(self.term(term)?.text)
    }

    /// A clause may be defined only thanks to others, so those that index or quantify come last.
    pub fn clauses(&mut self, formulas: &[Term]) -> Option<Vec<String>> {
        let mut clauses: Vec<&Term> = formulas.iter().flat_map(Term::conjuncts).collect();
        clauses.sort_by_key(|clause| {
            clause.any(|part| matches!(part.kind(), Node::Ranged(..) | Node::App(Op::At | Op::Call(_), _)))
        });
        let write = |clause: &Term| {
            let text = self.text(clause);
            self.known.insert(clause.simplified());
            text
        };
        clauses.into_iter().map(write).collect()
    }

    fn term(&mut self, term: &Term) -> Option<Text> {
        self.parts += 1;
        if self.parts > MOST_PARTS {
            return None;
        }
        if let Some((_, name)) = self.bound.iter().rfind(|binding| binding.0 == *term) {
            return Text::new(Level::Atom, name.clone());
        }
        if let Some((name, declared)) = self.printer.origins.variables.get(term) {
            let narrowed = self.scope.iter().flat_map(|scope| scope.narrowed).find(|fact| fact.0 == *term);
            let ty = Some(narrowed.map_or(*declared, |fact| fact.1));
            let text = if name.is_empty() { self.taken.result() } else { name.clone() };
            return self.can_name(term, name).then_some(Text { text, level: Level::Atom, ty });
        }
        match term.kind() {
            Node::Const(constant) => self.constant(constant),
            Node::App(op, operands) => self.application(op, operands),
            Node::Ranged(quantifier, var, parts) => self.quantified(*quantifier, var, parts),
            Node::Var { .. } | Node::Quantified(..) | Node::Bound(..) => None,
        }
    }

    fn can_name(&self, term: &Term, name: &str) -> bool {
        let Some(scope) = self.scope else { return true };
        if self.printer.origins.statics.contains(term) {
            return if name.starts_with("old(") { scope.sees_old } else { scope.sees_state };
        }
        term.vars().iter().all(|var| scope.variables.contains(var))
    }

    fn constant(&self, constant: &Value) -> Option<Text> {
        let mut pending = vec![constant];
        while let Some(next) = pending.pop() {
            if matches!(next.content(), Value::Ref(_) | Value::Function(_) | Value::Heap(_)) {
                return None;
            }
            pending.extend(next.content().parts());
        }
        let text = value::show(self.printer, self.program, constant);
        Text::new(if text.starts_with('-') { Level::Prefix } else { Level::Atom }, text)
    }

    fn below(&mut self, term: &Term, level: Level) -> Option<String> {
        Some(self.term(term)?.below(level))
    }

    fn infix(&mut self, symbol: &str, level: Level, operands: &[Term]) -> Option<Text> {
        let operands: Option<Vec<String>> = operands.iter().map(|operand| self.below(operand, level)).collect();
        Text::new(level, operands?.join(&format!(" {symbol} ")))
    }

    fn list(&mut self, operands: &[Term]) -> Option<Vec<String>> {
        operands.iter().map(|operand| Some(self.term(operand)?.text)).collect()
    }

    fn application(&mut self, op: &Op, operands: &[Term]) -> Option<Text> {
        use Level::{Arithmetic, Atom, Comparison, Connective, Implication, Prefix};
        match (op, operands) {
            (Op::Check(_), [_, inner]) | (Op::Coerce(Sort::Any), [inner]) => self.term(inner),
            (Op::Not, [inner]) => self.negation(inner),
            (Op::And, [_, _, ..]) => self.infix("&&", Connective, operands),
            (Op::Or, [_, _, ..]) => self.infix("||", Connective, operands),
            (Op::Implies, _) => self.infix("==>", Implication, operands),
            (Op::Ite, [condition, a, b]) if *a.ty() == Sort::Bool => {
                self.term(&Term::and([condition.implies(a), condition.not().implies(b)]))
            }
            (Op::Eq, _) => self.comparison("==", operands),
            (Op::Lt, _) => self.comparison("<", operands),
            (Op::Le, _) => self.comparison("<=", operands),
            (Op::Gt, _) => self.comparison(">", operands),
            (Op::Ge, _) => self.comparison(">=", operands),
            (Op::Add, _) => self.sum(operands.iter().map(signed).collect()),
            (Op::Neg, [inner]) => Text::new(Prefix, format!("-{}", self.below(inner, Prefix)?)),
            (Op::Mul, _) => self.infix("*", Arithmetic, operands),
            (Op::Quot, _) => self.infix("/", Arithmetic, operands),
            (Op::Rem, _) => self.infix("%", Arithmetic, operands),
            (Op::Pow, _) => self.infix("**", Arithmetic, operands),
            (Op::Mod | Op::Div, [a, b]) if b.as_int().is_some_and(|divisor| divisor > IBig::ZERO) => {
                self.term(&euclidean(op, a, b))
            }
            (Op::BitAnd, _) => self.infix("&", Arithmetic, operands).map(|text| Text { level: Level::Cast, ..text }),
            (Op::BitOr, _) => self.infix("|", Arithmetic, operands).map(|text| Text { level: Level::Cast, ..text }),
            (Op::BitXor, _) => self.infix("^", Arithmetic, operands).map(|text| Text { level: Level::Cast, ..text }),
            (Op::Seq(_), _) => Text::new(Atom, format!("[{}]", self.list(operands)?.join(", "))),
            (Op::Repeat, _) => Text::new(Atom, format!("[{}]", self.list(operands)?.join("; "))),
            (Op::Record(names), _) => Text::new(Atom, value::record_literal(names, self.list(operands)?)),
            (Op::Len, [array]) => Text::new(Atom, format!("|{}|", self.with_element(array)?.0)),
            (Op::At, [array, index]) => {
                let (array, ty) = self.with_element(array)?;
                Some(Text { text: format!("{array}[{}]", self.below(index, Comparison)?), level: Atom, ty })
            }
            (Op::Update, [array, index, element]) => {
                let [index, element] = [index, element].map(|operand| self.below(operand, Comparison));
                Text::new(Atom, format!("{}[{} := {}]", self.with_element(array)?.0, index?, element?))
            }
            (Op::Get(name), [record]) => self.field(record, name),
            (Op::Read, [heap, reference]) => self.dereference(heap, reference),
            (Op::Coerce(sort), [inner]) => self.unboxed(inner, sort),
            (Op::Has(tag), [inner]) => self.test(inner, tag),
            (Op::Call(call), _) => self.call(self.printer.origins.procedures.get_index(call.procedure.0)?, operands),
            _ => None,
        }
    }

    fn negation(&mut self, formula: &Term) -> Option<Text> {
        match formula.as_app() {
            Some((Op::Eq, operands)) => self.comparison("!=", operands),
            Some((Op::Lt, operands)) => self.comparison(">=", operands),
            Some((Op::Le, operands)) => self.comparison(">", operands),
            // `!` takes in a whole comparison, so it cannot be the operand of one.
            _ => Text::new(Level::Comparison, format!("!{}", self.below(formula, Level::Prefix)?)),
        }
    }

    /// What is subtracted on one side is added on the other.
    fn comparison(&mut self, symbol: &str, operands: &[Term]) -> Option<Text> {
        let [left, right] = operands else { return None };
        let [mut left, mut right] =
            [left, right].map(|side| side.operands_of(&Op::Add).iter().map(signed).collect::<Vec<_>>());
        let moves = |(is_negative, term): &mut (bool, Term)| *is_negative && term.as_const().is_none();
        let (from_left, from_right): (Vec<_>, Vec<_>) =
            (left.extract_if(.., moves).collect(), right.extract_if(.., moves).collect());
        left.extend(from_right.into_iter().map(|(_, term)| (false, term)));
        right.extend(from_left.into_iter().map(|(_, term)| (false, term)));
        let [left, right] = [left, right].map(|side| Some(self.sum(side)?.below(Level::Comparison)));
        Text::new(Level::Comparison, format!("{} {symbol} {}", left?, right?))
    }

    fn sum(&mut self, mut summands: Vec<(bool, Term)>) -> Option<Text> {
        summands.retain(|(_, term)| term.as_int() != Some(IBig::ZERO));
        summands.sort_by_key(|(is_negative, term)| (*is_negative, term.as_const().is_some()));
        let (negative, positive): (Vec<_>, Vec<_>) = summands.into_iter().partition(|summand| summand.0);
        let positive: Vec<Term> = positive.into_iter().map(|summand| summand.1).collect();
        let mut negative = negative.into_iter().map(|summand| summand.1);
        let first = match &positive[..] {
            [] if let Some(first) = negative.next() => self.application(&Op::Neg, &[first])?,
            [] => return Text::new(Level::Atom, "0".into()),
            [only] => self.term(only)?,
            _ => self.infix("+", Level::Arithmetic, &positive)?,
        };
        let rest: Vec<String> = negative.map(|term| self.below(&term, Level::Arithmetic)).collect::<Option<_>>()?;
        if rest.is_empty() {
            Some(first)
        } else {
            Text::new(Level::Arithmetic, format!("{} - {}", first.below(Level::Arithmetic), rest.join(" - ")))
        }
    }

    /// A range that runs backwards is empty in the core, and an error in Whiley.
    fn quantified(&mut self, quantifier: Quantifier, var: &Var, [low, high, body]: &[Term; 3]) -> Option<Text> {
        let name = self.taken.fresh(&["k", "j", "m"]);
        let range = format!("{}..{}", self.below(low, Level::Arithmetic)?, self.below(high, Level::Arithmetic)?);
        self.bound.push((var.term(), name.clone()));
        self.taken.0.insert(name.clone());
        let body = self.term(body);
        self.bound.pop();
        self.taken.0.pop();
        let (word, joint, level) = if quantifier == Quantifier::Forall {
            ("all", "==>", Level::Implication)
        } else {
            ("some", "&&", Level::Connective)
        };
        let text = format!("{word} {{ {name} in {range} | {} }}", body?.text);
        let is_ordered = low.simplified().at_most(&high.simplified());
        let is_whole_array = low.as_int() == Some(IBig::ZERO) && matches!(high.as_app(), Some((Op::Len, _)));
        if is_whole_array || is_ordered.as_bool() == Some(true) || self.known.contains(&is_ordered) {
            return Text::new(Level::Comparison, text);
        }
        Text::new(level, format!("{} {joint} {text}", self.comparison("<=", &[low.clone(), high.clone()])?.text))
    }

    fn shape(&mut self, text: &Text) -> Option<Kind> {
        Some(self.program.types.shape(text.ty?))
    }

    /// An array's text, and the type of its elements if that is known.
    fn with_element(&mut self, array: &Term) -> Option<(String, Option<Type>)> {
        let array = self.term(array)?;
        let element = if let Some(Kind::Array(element)) = self.shape(&array) { Some(element) } else { None };
        Some((array.below(Level::Prefix), element))
    }

    /// The one member of the text's type that `fits`. A union is cast to it.
    fn narrowed(&mut self, text: Text, fits: impl Fn(&Kind) -> bool) -> Option<Text> {
        let mut members = self.program.types.members(text.ty?);
        let count = members.len();
        members.retain(|&member| fits(&self.program.types.shape(member)));
        match members[..] {
            [_] if count == 1 => Some(text),
            [member] => Some(Text {
                text: format!("({}) {}", self.program.types.show(member), text.text),
                level: Level::Cast,
                ty: Some(member),
            }),
            _ => None,
        }
    }

    fn unboxed(&mut self, inner: &Term, sort: &Sort) -> Option<Text> {
        let (text, tag) = (self.term(inner)?, Tag::of(sort)?);
        if *inner.ty() != Sort::Any { Some(text) } else { self.narrowed(text, |shape| has_tag(shape, &tag)) }
    }

    fn field(&mut self, record: &Term, name: &str) -> Option<Text> {
        let whole = self.term(record)?;
        let field = |shape: &Kind| if let Kind::Record(record) = shape { record.field(name) } else { None };
        let whole = self.narrowed(whole, |shape| field(shape).is_some())?;
        let ty = self.shape(&whole).as_ref().and_then(field);
        let text =
            match whole.text.strip_prefix('*').filter(|rest| whole.level == Level::Prefix && !rest.starts_with('*')) {
                Some(reference) => format!("{reference}->{name}"),
                None => format!("{}.{name}", whole.below(Level::Prefix)),
            };
        Some(Text { text, level: Level::Atom, ty })
    }

    fn dereference(&mut self, heap: &Term, reference: &Term) -> Option<Text> {
        let global = self.printer.origins.heap.as_ref()?;
        let is_old = *heap == *global.old;
        let is_visible = self.scope.is_none_or(|scope| if is_old { scope.sees_old } else { scope.sees_state });
        // Within `old` every read is of the earlier heap.
        let mixes_states = is_old
            && reference.any(|part| {
                *part == *global.var || self.printer.origins.statics.contains(part) && *part != *global.old
            });
        if !(is_old || *heap == *global.var) || !is_visible || mixes_states {
            return None;
        }
        let reference = self.term(reference)?;
        let Kind::Reference(target) = self.shape(&reference)? else { return None };
        let is_name = reference.text.chars().all(|c| c.is_alphanumeric() || c == '_');
        let text = if is_name { format!("*{}", reference.text) } else { format!("*({})", reference.text) };
        Some(if is_old {
            Text { text: format!("old({text})"), level: Level::Atom, ty: Some(target) }
        } else {
            Text { text, level: Level::Prefix, ty: Some(target) }
        })
    }

    fn test(&mut self, inner: &Term, tag: &Tag) -> Option<Text> {
        let text = self.term(inner)?;
        let mut members = self.program.types.members(text.ty?);
        members.retain(|&member| has_tag(&self.program.types.shape(member), tag));
        let tested = self.program.types.union(members);
        Text::new(Level::Comparison, if tested == Type::VOID { "false".into() } else { self.is(text, tested) })
    }

    fn is(&self, operand: Text, ty: Type) -> String {
        format!("{} is {}", operand.below(Level::Comparison), self.program.types.show(ty))
    }

    fn call(&mut self, job: &Job, operands: &[Term]) -> Option<Text> {
        match job {
            Job::Constant(id) if self.program[*id].module == ModuleId::ENTRY => Some(Text {
                text: self.program[*id].name.text.to_string(),
                level: Level::Atom,
                ty: Some(self.program[*id].ty),
            }),
            Job::Constraint(ty) | Job::Predicate(ty) if operands.len() == 1 => {
                let operand = self.term(&operands[0])?;
                Text::new(Level::Comparison, self.is(operand, *ty))
            }
            Job::Callable(instance) if self.program[instance.callable].parameters.len() == operands.len() => {
                let signature = self.program.signature(instance);
                let arguments = operands.iter().zip(signature.parameters.iter()).map(|(operand, &ty)| {
                    let text = self.term(operand)?;
                    let fits =
                        text.ty.is_none_or(|own| is_subtype(&mut self.program.types, own, ty, Rule::Unambiguous));
                    Some(if fits { text.text } else { format!("({}) {}", self.program.types.show(ty), text.text) })
                });
                let arguments = arguments.collect::<Option<Vec<_>>>()?.join(", ");
                let callee = &self.program[instance.callable];
                let text = format!("{}{}({arguments})", self.printer.modules[callee.module.0], callee.name.text);
                Some(Text { text, level: Level::Atom, ty: Some(signature.result) })
            }
            _ => None,
        }
    }
}

fn has_tag(shape: &Kind, tag: &Tag) -> bool {
    crate::lower::tags(shape).is_some_and(|tags| tags.iter().any(|own| tag.includes(own)))
}

/// A summand as whether it is subtracted, and what is.
fn signed(term: &Term) -> (bool, Term) {
    let negative = |term: &Term| term.as_int().filter(|number| *number < IBig::ZERO).map(|number| Term::int(-number));
    match term.as_app() {
        Some((Op::Neg, [inner])) => (true, inner.clone()),
        Some((Op::Mul, [factor, rest @ ..])) if let Some(factor) = negative(factor) => {
            (true, Term::product([factor].into_iter().chain(rest.iter().cloned())))
        }
        _ => negative(term).map_or((false, term.clone()), |magnitude| (true, magnitude)),
    }
}

/// The core's division, by a positive divisor, in terms of Whiley's.
fn euclidean(op: &Op, a: &Term, b: &Term) -> Term {
    let rem = |dividend: Term| Term::app(Op::Rem, [dividend, b.clone()]);
    let modulus = rem(Term::app(Op::Add, [rem(a.clone()), b.clone()]));
    if *op == Op::Mod {
        modulus
    } else {
        Term::app(Op::Quot, [Term::app(Op::Add, [a.clone(), Term::app(Op::Neg, [modulus])]), b.clone()])
    }
}
