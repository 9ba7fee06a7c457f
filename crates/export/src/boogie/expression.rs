//! Terms as Boogie expressions. A check is left out: `evaluation` states it before the value is used.

use verif_ir::{Kind, Map, Op, ProcedureId, Program, Quantifier, Set, Tag, Term, Type, Value, Var};

use super::names::Names;
use super::theory::{Part, Theory};

/// Shared subterms are written out, which can take exponential space. Past this many in all the export is refused.
const MOST_NODES: usize = 20_000_000;

pub struct Expressions<'a> {
    pub program: &'a Program,
    pub theory: Theory,
    /// By procedure.
    pub names: Vec<String>,
    /// The functions that are defined outright, and so need no `called`.
    pub defined: Set<ProcedureId>,
    /// The variables of the declaration that is being written.
    pub variables: Names,
    /// What to write for each variable. It is an operand: it needs no parentheses.
    pub scope: Map<Var, String>,
    nodes: usize,
}

impl<'a> Expressions<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut callables = Names::default();
        let names = program.procedures.iter().map(|procedure| callables.fresh(&procedure.name)).collect();
        Expressions {
            program,
            theory: Theory::default(),
            names,
            defined: Set::default(),
            variables: Names::default(),
            scope: Map::default(),
            nodes: 0,
        }
    }

    pub fn name(&self, id: ProcedureId) -> &str {
        &self.names[id.0]
    }

    /// The variable's name, which it gets now if it has none.
    pub fn variable(&mut self, var: &Var) -> String {
        self.scope.entry(var.clone()).or_insert_with(|| self.variables.fresh(var.name())).clone()
    }

    pub fn declaration(&mut self, var: &Var) -> String {
        format!("{}: {}", self.variable(var), self.theory.ty(var.ty()))
    }

    /// Lets these variables stand for these operands. Gives what `unbind` needs to undo that.
    pub fn bind(&mut self, vars: &[Var], operands: Vec<String>) -> Vec<(Var, Option<String>)> {
        vars.iter().zip(operands).map(|(var, text)| (var.clone(), self.scope.insert(var.clone(), text))).collect()
    }

    pub fn unbind(&mut self, outer: Vec<(Var, Option<String>)>) {
        for (var, text) in outer {
            match text {
                Some(text) => self.scope.insert(var, text),
                None => self.scope.swap_remove(&var),
            };
        }
    }

    pub fn text(&mut self, term: &Term) -> String {
        self.write(term).0
    }

    /// Boogie gives `&&` and `||` one precedence, so every compound operand is in parentheses.
    pub fn operand(&mut self, term: &Term) -> String {
        let (text, is_compound) = self.write(term);
        if is_compound { format!("({text})") } else { text }
    }

    pub fn list(&mut self, terms: &[Term]) -> String {
        terms.iter().map(|term| self.text(term)).collect::<Vec<_>>().join(", ")
    }

    pub fn boxed(&mut self, term: &Term) -> String {
        let text = self.text(term);
        self.theory.boxed(text, term.ty())
    }

    /// That the variable is within its bounds.
    pub fn range(&mut self, var: &Var, low: &Term, high: &Term) -> String {
        let name = self.variable(var);
        format!("{} <= {name} && {name} < {}", self.operand(low), self.operand(high))
    }

    /// The text, and whether it is compound.
    fn write(&mut self, term: &Term) -> (String, bool) {
        self.nodes += 1;
        if self.nodes > MOST_NODES {
            return (self.theory.refuse("terms this large"), false);
        }
        let word = |quantifier: &Quantifier| if *quantifier == Quantifier::Forall { "forall" } else { "exists" };
        let text = match term.kind() {
            Kind::Bound(..) => unreachable!("such a program is refused"),
            Kind::Var { .. } => term.as_var().map(|var| self.variable(&var)).unwrap_or_default(),
            Kind::Const(value) => self.value(value),
            Kind::App(op, operands) => return self.application(op, operands, term.ty()),
            Kind::Quantified(quantifier, vars, body) => {
                let binders: Vec<String> = vars.iter().map(|var| self.declaration(var)).collect();
                format!("({} {} :: {})", word(quantifier), binders.join(", "), self.text(body))
            }
            Kind::Ranged(quantifier, var, parts) => {
                let joint = if *quantifier == Quantifier::Forall { "==>" } else { "&&" };
                let (binder, range) = (self.declaration(var), self.range(var, &parts[0], &parts[1]));
                format!("({} {binder} :: {range} {joint} {})", word(quantifier), self.operand(&parts[2]))
            }
        };
        let is_negative = text.starts_with('-');
        (text, is_negative)
    }

    fn value(&mut self, value: &Value) -> String {
        let parts = |this: &mut Self| {
            let boxed = |part: &Value| {
                let text = this.value(part);
                this.theory.boxed(text, &part.ty())
            };
            value.parts().iter().map(boxed).collect::<Vec<_>>()
        };
        match value {
            Value::Bool(truth) => truth.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Big(number) => number.to_string(),
            Value::Real(number) => format!("({}.0 / {}.0)", number.numerator(), number.denominator()),
            Value::Byte(byte) => format!("{byte}bv8"),
            Value::Null => self.theory.boxed("Any.null".into(), &Type::Any),
            Value::Boxed(content) => {
                let text = self.value(content);
                self.theory.boxed(text, &content.ty())
            }
            Value::Seq(_) => {
                let items = parts(self);
                self.sequence(items)
            }
            Value::Record(record) => format!("{}({})", self.theory.constructor(&record.names), parts(self).join(", ")),
            _ => self.theory.refuse(&format!("a constant of type {}", value.ty())),
        }
    }

    fn sequence(&mut self, items: Vec<String>) -> String {
        self.theory.need(Part::Sequences);
        let pushes = "Seq.push(".repeat(items.len());
        items.into_iter().fold(pushes + "Seq.empty", |text, item| text + ", " + &item + ")")
    }

    fn infix(&mut self, symbol: &str, operands: &[Term]) -> (String, bool) {
        (operands.iter().map(|operand| self.operand(operand)).collect::<Vec<_>>().join(&format!(" {symbol} ")), true)
    }

    fn application(&mut self, op: &Op, operands: &[Term], ty: &Type) -> (String, bool) {
        let symbol = match (op, operands) {
            (Op::Check(_), [_, value]) => return self.write(value),
            (Op::And | Op::Or, []) => return ((*op == Op::And).to_string(), false),
            (Op::Not, [operand]) => return (format!("!{}", self.operand(operand)), false),
            (Op::Neg, [operand]) => return (format!("-{}", self.operand(operand)), true),
            (Op::Add, [first, rest @ ..]) => {
                let first = self.operand(first);
                let sum = rest.iter().fold(first, |sum, summand| match summand.as_app() {
                    Some((Op::Neg, [subtracted])) => sum + " - " + &self.operand(subtracted),
                    _ => sum + " + " + &self.operand(summand),
                });
                return (sum, true);
            }
            (Op::Ite, [condition, a, b]) => {
                return (
                    format!("if {} then {} else {}", self.text(condition), self.operand(a), self.operand(b)),
                    true,
                );
            }
            (Op::Has(tag), [value]) => {
                let value = self.text(value);
                return (self.theory.has(&value, tag), !matches!(tag, Tag::Field(_)));
            }
            (Op::Eq, [a, _]) if *a.ty() == Type::Bool => "<==>",
            (Op::Eq, [a, _]) if self.theory.ty(a.ty()) != "Any" => "==",
            (Op::And, _) => "&&",
            (Op::Or, _) => "||",
            (Op::Implies, _) => "==>",
            (Op::Lt, _) => "<",
            (Op::Le, _) => "<=",
            (Op::Gt, _) => ">",
            (Op::Ge, _) => ">=",
            (Op::Mul, _) => "*",
            (Op::Div, _) => "div",
            (Op::Mod, _) => "mod",
            (Op::RealDiv, _) => "/",
            _ => return (self.call(op, operands, ty), false),
        };
        self.infix(symbol, operands)
    }

    /// An operator that is a function in Boogie.
    fn call(&mut self, op: &Op, operands: &[Term], ty: &Type) -> String {
        let (function, part) = match op {
            Op::Eq => ("Any.equal", Part::Values),
            Op::Quot => ("Int.quot", Part::Division),
            Op::Rem => ("Int.rem", Part::Division),
            Op::Pow => ("Int.pow", Part::Power),
            Op::BitAnd => ("Byte.and", Part::Bytes),
            Op::BitOr => ("Byte.or", Part::Bytes),
            Op::BitXor => ("Byte.xor", Part::Bytes),
            Op::Len => ("Seq.length", Part::Sequences),
            Op::Read => ("Heap.read", Part::Heap),
            Op::Write => ("Heap.write", Part::Heap),
            Op::NextRef => ("Heap.next", Part::Heap),
            Op::Allocate => ("Heap.allocate", Part::Heap),
            _ => return self.structure(op, operands, ty),
        };
        self.theory.need(part);
        format!("{function}({})", self.list(operands))
    }

    /// An operator whose operands or whose result need more than a name.
    fn structure(&mut self, op: &Op, operands: &[Term], ty: &Type) -> String {
        if matches!(op, Op::At | Op::Update | Op::Repeat) {
            self.theory.need(Part::Sequences);
        }
        let boxed = match (op, operands) {
            (Op::Call(call), _) => return format!("{}({})", self.names[call.procedure.0].clone(), self.list(operands)),
            (Op::ToReal, _) => return format!("real({})", self.list(operands)),
            (Op::Floor, _) => return format!("int({})", self.list(operands)),
            (Op::Select, [map, index]) => return format!("{}[{}]", self.operand(map), self.text(index)),
            (Op::Store, [map, index, value]) => {
                return format!("{}[{} := {}]", self.operand(map), self.text(index), self.text(value));
            }
            (Op::ShiftLeft | Op::ShiftRight, [byte, by]) => {
                self.theory.need(Part::Bytes);
                let way = if *op == Op::ShiftLeft { "left" } else { "right" };
                return format!("Byte.{way}({}, Byte.distance({}))", self.text(byte), self.text(by));
            }
            (Op::Signature, _) => return format!("{}({})", self.signature(), self.list(operands)),
            (Op::Coerce(_), [value]) => self.boxed(value),
            (Op::At, _) => format!("Seq.at({})", self.list(operands)),
            (Op::Update, [whole, index, item]) => {
                format!("Seq.update({}, {}, {})", self.text(whole), self.text(index), self.boxed(item))
            }
            (Op::Repeat, [item, length]) => format!("Seq.repeat({}, {})", self.boxed(item), self.text(length)),
            (Op::Seq(_), _) => {
                let items = operands.iter().map(|item| self.boxed(item)).collect();
                self.sequence(items)
            }
            (Op::Get(name), [record]) => format!("Record.get({}, {})", self.text(record), self.theory.field(name)),
            (Op::Set(name), [record, value]) => {
                format!("Record.set({}, {}, {})", self.text(record), self.theory.field(name), self.boxed(value))
            }
            (Op::Record(names), _) => {
                let values: Vec<String> = operands.iter().map(|value| self.boxed(value)).collect();
                format!("{}({})", self.theory.constructor(names), values.join(", "))
            }
            (Op::Closure(id, signature), _) => {
                format!("{}({})", self.closure(*id, *signature, operands), self.list(operands))
            }
            (Op::Invoke, _) => {
                let name = format!("Function.apply{}", operands.len() - 1);
                self.theory
                    .others
                    .insert(format!("function {name}({}): Any;\n", vec!["Any"; operands.len()].join(", ")));
                format!("{name}({})", self.list(operands))
            }
            _ => return self.theory.refuse("algebraic data types and constant maps"),
        };
        self.theory.unboxed(boxed, ty)
    }

    fn signature(&mut self) -> &'static str {
        self.theory.others.insert("function Function.signature(f: Any): int;\n".into());
        "Function.signature"
    }

    /// Callers know nothing of a function value but its signature.
    fn closure(&mut self, id: ProcedureId, signature: u32, captured: &[Term]) -> String {
        let name = format!("{}.value{signature}", self.name(id));
        let parameters: Vec<String> =
            captured.iter().enumerate().map(|(i, term)| format!("x{i}: {}", self.theory.ty(term.ty()))).collect();
        let made = format!("{name}({})", (0..captured.len()).map(|i| format!("x{i}")).collect::<Vec<_>>().join(", "));
        let facts = format!("Any.tag({made}) == Tag.function && {}({made}) == {signature}", self.signature());
        let axiom = super::for_all(&parameters, &format!("{{{made}}}"), &facts);
        self.theory.others.insert(format!("function {name}({}): Any;\naxiom {axiom};\n", parameters.join(", ")));
        name
    }
}
