//! Core terms as VDM expressions.

use verif_ir::{Binder, IBig, Kind, Map, Op, Quantifier, Tag, Term, Value, Var};

use super::Printer;
use crate::checked::ModuleId;
use crate::lower::{self, Job, OBJECT, Vocabulary};
use crate::syntax::{Binary, Unary};

/// A term is a graph, whose text can be exponentially longer. One with more parts than this is not written.
const MOST_PARTS: usize = 2_000;

/// The level of a name, a literal or an application, on the scale of [`Binary::level`].
const ATOM: u8 = u8::MAX;

/// Text, and how tightly it is held together.
type Text = (String, u8);

pub struct Formulas<'p> {
    printer: &'p Printer,
    /// Without one, every variable goes by its own name.
    vocabulary: Option<&'p Vocabulary>,
    bound: Map<Var, String>,
    parts: usize,
}

fn atom(text: String) -> Option<Text> {
    Some((text, ATOM))
}

fn bracketed((text, level): Text, least: u8) -> String {
    if level < least { format!("({text})") } else { text }
}

fn uncoerced(term: &Term) -> &Term {
    match term.as_app() {
        Some((Op::Coerce(_) | Op::ToReal, [inner])) => uncoerced(inner),
        _ => term,
    }
}

/// The term without its minus sign, if it has one.
fn negation(term: &Term) -> Option<Term> {
    let is_negative = |n: &Term| n.as_const().and_then(Value::as_rational).is_some_and(|n| n < 0.into());
    match term.as_app() {
        Some((Op::Neg, [inner])) => Some(inner.clone()),
        Some((Op::Mul, [factor, ..])) if is_negative(factor) => {
            Some(Term::simplify(Op::Neg, vec![term.clone()])).filter(is_unsigned)
        }
        _ => is_negative(term).then(|| Term::simplify(Op::Neg, vec![term.clone()])),
    }
}

fn is_unsigned(term: &Term) -> bool {
    !matches!(term.as_app(), Some((Op::Neg, _)))
}

impl<'p> Formulas<'p> {
    pub fn new(printer: &'p Printer, vocabulary: Option<&'p Vocabulary>) -> Self {
        Formulas { printer, vocabulary, bound: Map::default(), parts: 0 }
    }

    pub fn text(&mut self, term: &Term) -> Option<String> {
        Some(self.term(term)?.0)
    }

    /// The text as an operand of `and`.
    pub fn conjunct(&mut self, term: &Term) -> Option<String> {
        self.operand(term, Binary::And.level())
    }

    fn operand(&mut self, term: &Term, least: u8) -> Option<String> {
        Some(bracketed(self.term(term)?, least))
    }

    fn list(&mut self, terms: &[Term]) -> Option<String> {
        Some(terms.iter().map(|term| self.text(term)).collect::<Option<Vec<_>>>()?.join(", "))
    }

    fn infix(&mut self, op: Binary, operands: &[Term]) -> Option<Text> {
        let texts = operands.iter().map(|term| self.operand(term, op.level() + 1)).collect::<Option<Vec<_>>>()?;
        Some((texts.join(&format!(" {} ", op.text())), op.level()))
    }

    fn prefix(&mut self, op: Unary, operand: &Term) -> Option<Text> {
        let (space, least) = if op == Unary::Minus { ("", ATOM) } else { (" ", op.level().max(Unary::Card.level())) };
        Some((format!("{}{space}{}", op.text(), self.operand(operand, least)?), op.level()))
    }

    fn shifted(&mut self, term: &Term, by: i64) -> Option<String> {
        self.text(&term.plus(&Term::int(by)))
    }

    fn name(&self, term: &Term) -> Option<String> {
        let (var, named) = (term.as_var(), |var: Var| Some(var.name().to_string()).filter(|name| !name.is_empty()));
        match (var.as_ref().and_then(|var| self.bound.get(var)), self.vocabulary) {
            (Some(name), _) => Some(name.clone()),
            (_, Some(vocabulary)) => vocabulary.names.get(term).cloned(),
            _ => named(var?),
        }
    }

    fn term(&mut self, term: &Term) -> Option<Text> {
        self.parts += 1;
        if let Some(name) = self.name(term) {
            return atom(name);
        }
        match term.kind() {
            _ if self.parts > MOST_PARTS => None,
            Kind::Const(value) => {
                let text = self.printer.values.write(value, &mut |_| None)?;
                let is_compound = value.content().as_rational().is_some() && text.contains(['-', '/']);
                Some((text, if is_compound { Binary::Divide.level() } else { ATOM }))
            }
            Kind::Var { .. } | Kind::Quantified(..) => None,
            Kind::App(op, operands) => self.application(op, operands),
            Kind::Ranged(quantifier, var, parts) => {
                let (low, high, body) = (&parts[0], &parts[1], &parts[2]);
                // Sequences count from 1 here, so the variable is moved up by one where it indexes them.
                let is_index =
                    body.any(|part| matches!(part.as_app(), Some((Op::At, [_, index])) if index.mentions(var)));
                let (body, by) =
                    if is_index { (body.replace(var, &var.minus(&Term::int(1))), 1) } else { (body.clone(), 0) };
                let range = match high.as_app() {
                    Some((Op::Len, [seq])) if is_index && low.as_int() == Some(IBig::ZERO) => {
                        self.prefix(Unary::Inds, seq)?.0
                    }
                    _ => format!("{{{}, ..., {}}}", self.shifted(low, by)?, self.shifted(high, by - 1)?),
                };
                self.quantifier(*quantifier == Quantifier::Forall, var, format!("set {range}"), &body)
            }
            Kind::Bound(binder @ (Binder::Forall | Binder::Exists), var, parts) => {
                let source = if parts[0].ty().element().is_some() {
                    self.prefix(Unary::Elems, &parts[0])?.0
                } else {
                    self.text(&parts[0])?
                };
                self.quantifier(*binder == Binder::Forall, var, format!("set {source}"), &parts[1])
            }
            Kind::Bound(..) => None,
        }
    }

    fn quantifier(&mut self, is_all: bool, var: &Var, source: String, body: &Term) -> Option<Text> {
        let (spec, vocabulary) = (&self.printer.spec, self.vocabulary);
        let is_free = |name: &String| {
            !(self
                .bound
                .values()
                .chain(vocabulary.into_iter().flat_map(|it| it.names.values()))
                .any(|other| other == name)
                || spec.definitions.iter().any(|definition| definition.name == *name))
        };
        let name = ["i", "j", "k"].into_iter().map(String::from).chain((1..).map(|n| format!("i{n}"))).find(is_free)?;
        self.bound.insert(var.clone(), name.clone());
        let body = self.text(body);
        self.bound.shift_remove(var);
        Some((format!("{} {name} in {source} & {}", if is_all { "forall" } else { "exists" }, body?), 0))
    }

    fn sum(&mut self, summands: &[Term]) -> Option<Text> {
        let (less, more): (Vec<_>, Vec<_>) = summands.iter().partition(|summand| negation(summand).is_some());
        let (level, mut text) = (Binary::Add.level(), String::new());
        for summand in more {
            text += &format!("{}{}", if text.is_empty() { "" } else { " + " }, self.operand(summand, level + 1)?);
        }
        for summand in less {
            text += &format!(
                "{}{}",
                if text.is_empty() { "-" } else { " - " },
                self.operand(&negation(summand)?, level + 1)?
            );
        }
        Some((text, level))
    }

    fn application(&mut self, op: &Op, operands: &[Term]) -> Option<Text> {
        let is_positive = |n: &Term| n.as_int().is_some_and(|n| n > IBig::ZERO);
        let binary = match (op, operands) {
            (Op::Coerce(_) | Op::ToReal, [inner]) => return self.term(inner),
            (Op::Not, [inner]) => match inner.as_app() {
                Some((Op::Eq, parts)) => return self.infix(Binary::NotEqual, parts),
                Some((Op::Member, parts)) => return self.infix(Binary::NotInSet, parts),
                Some((Op::Has(Tag::Null), [part])) => {
                    return self.infix(Binary::NotEqual, &[part.clone(), Term::constant(Value::Null)]);
                }
                _ => return self.prefix(Unary::Not, inner),
            },
            (Op::Has(Tag::Null), [part]) => {
                return self.infix(Binary::Equal, &[part.clone(), Term::constant(Value::Null)]);
            }
            (Op::Has(Tag::Int) | Op::IsInteger, [part]) => return atom(format!("is_int({})", self.text(part)?)),
            (Op::Has(Tag::Record(names)), [part]) => {
                return atom(format!("is_{}({})", self.printer.values.record_name(names.first()?)?, self.text(part)?));
            }
            (Op::Ite, [test, a, b]) => {
                return Some((format!("if {} then {} else {}", self.text(test)?, self.text(a)?, self.text(b)?), 0));
            }
            (Op::Add, _) => return self.sum(operands),
            (Op::At, [seq, index]) => {
                return atom(format!("{}({})", self.operand(seq, ATOM)?, self.shifted(index, 1)?));
            }
            (Op::Lookup, [map, key]) => return atom(format!("{}({})", self.operand(map, ATOM)?, self.text(key)?)),
            (Op::Slice, [seq, from, to]) => {
                return atom(format!(
                    "{}({}, ..., {})",
                    self.operand(seq, ATOM)?,
                    self.shifted(from, 1)?,
                    self.text(to)?
                ));
            }
            (Op::Range, [low, high]) => {
                return atom(format!("{{{}, ..., {}}}", self.text(low)?, self.shifted(high, -1)?));
            }
            (Op::Seq(_), _) => return atom(format!("[{}]", self.list(operands)?)),
            (Op::SetOf(_), _) => return atom(format!("{{{}}}", self.list(operands)?)),
            (Op::MapOf(..), []) => return atom("{|->}".into()),
            (Op::Put, [map, key, value]) => {
                let level = Binary::Override.level();
                return Some((
                    format!("{} ++ {{{} |-> {}}}", self.operand(map, level)?, self.text(key)?, self.text(value)?),
                    level,
                ));
            }
            (Op::Get(field), [whole]) => return atom(self.field(field, whole)?),
            (Op::Call(call), _) => return self.call(call.procedure.0, operands),
            (_, [only]) => return self.prefix(unary(op)?, only),
            (Op::Mod, [_, divisor]) if is_positive(divisor) => Binary::Mod,
            // The two divisions agree on natural numbers, and the written formula is checked again.
            (Op::Div, [_, divisor]) if is_positive(divisor) => Binary::Div,
            _ => binary(op)?,
        };
        self.infix(binary, operands)
    }

    fn field(&mut self, field: &str, whole: &Term) -> Option<String> {
        let Some((Op::Read, [heap, cell])) = whole.as_app() else {
            let part = field.parse().map(|place: usize| format!("#{}", place + 1)).ok();
            let part = part
                .or_else(|| Some(field.split_once('.')?.1.to_string()).filter(|name| name.parse::<usize>().is_err()))?;
            return Some(format!("{}.{part}", self.operand(whole, ATOM)?));
        };
        let (Some((Op::Get(part), [object])), vocabulary) = (uncoerced(cell).as_app(), self.vocabulary?) else {
            return None;
        };
        let (name, is_old) = (
            field.split_once('`').filter(|_| **part == *OBJECT)?.1,
            Some(heap) == self.printer.origins.old_heap.as_ref(),
        );
        let is_own =
            self.name(object).is_some_and(|own| own == "self") && vocabulary.fields.iter().any(|own| **own == *field);
        (is_own && (vocabulary.sees_old || !is_old)).then(|| format!("{name}{}", if is_old { "~" } else { "" }))
    }

    /// Of a function that is neither local nor polymorphic, or of an invariant.
    fn call(&mut self, procedure: usize, args: &[Term]) -> Option<Text> {
        let (spec, origin) = (&self.printer.spec, &self.printer.origins.procedures[procedure]);
        let (instance, derived) = match &origin.job {
            Job::Callable(instance) => (instance, None),
            Job::Derived(derived, instance) => (instance, Some(*derived)),
            Job::Initial(id) if lower::binders(spec, *id).len() == 1 => return atom(self.qualified(*id, "")?),
            _ => return None,
        };
        let is_plain = instance.scope.is_none() && spec.definition(instance.id).type_parameters.is_empty();
        if !is_plain
            || origin.takes_object
            || !origin.captured.is_empty()
            || lower::operation(spec, instance.id).is_some()
        {
            return None;
        }
        let (mut text, mut rest) =
            (self.qualified(instance.id, derived.map_or("", crate::checked::Derived::prefix))?, args);
        for list in lower::heading(spec, instance.id, derived).lists {
            text += &format!("({})", self.list(rest.split_off(..list.len())?)?);
        }
        atom(text)
    }

    /// Only the names of the module itself are sure to be visible.
    fn qualified(&self, id: crate::checked::DefinitionId, prefix: &str) -> Option<String> {
        let (spec, here): (_, Option<ModuleId>) = (&self.printer.spec, self.vocabulary.map(|it| it.module));
        match here {
            Some(here) => spec
                .types
                .is_subclass(here, spec.definition(id).module)
                .then(|| format!("{prefix}{}", spec.definition(id).name)),
            None => Some(lower::qualified(spec, id, prefix)),
        }
    }
}

fn unary(op: &Op) -> Option<Unary> {
    Some(match op {
        Op::Neg => Unary::Minus,
        Op::Floor => Unary::Floor,
        Op::Len => Unary::Len,
        Op::Card => Unary::Card,
        Op::Domain => Unary::Dom,
        Op::Values => Unary::Rng,
        Op::Elements => Unary::Elems,
        Op::Reverse => Unary::Reverse,
        Op::PowerSet => Unary::Power,
        _ => return None,
    })
}

fn binary(op: &Op) -> Option<Binary> {
    Some(match op {
        Op::And => Binary::And,
        Op::Or => Binary::Or,
        Op::Implies => Binary::Implies,
        Op::Eq => Binary::Equal,
        Op::Lt => Binary::Less,
        Op::Le => Binary::LessEqual,
        Op::Gt => Binary::Greater,
        Op::Ge => Binary::GreaterEqual,
        Op::Mul => Binary::Multiply,
        Op::RealDiv => Binary::Divide,
        Op::Quot => Binary::Div,
        Op::Rem => Binary::Rem,
        Op::Pow => Binary::Iterate,
        Op::Member => Binary::InSet,
        Op::Subset => Binary::Subset,
        Op::Union => Binary::Union,
        Op::Intersection => Binary::Inter,
        Op::Difference => Binary::Difference,
        Op::Concat => Binary::Concatenate,
        Op::Override => Binary::Override,
        _ => return None,
    })
}
