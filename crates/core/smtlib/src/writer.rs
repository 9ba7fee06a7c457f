//! Terms of plain types, and Horn systems, to SMT-LIB.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use verif_ir::horn::{Atom, Clause, Head, PredicateId, System};
use verif_ir::{Constructor, DatatypeId, Datatypes, IBig, Kind, Map, Op, Quantifier, Term, Type, Value, Var};

/// A clause with more goals than this is written once, not once for each.
const MOST_SEPARATE_GOALS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// Names are numbers, in order of appearance, so that no renaming changes a query.
    Canonical,
    /// Names are the user's, made safe.
    Readable,
}

#[derive(Clone, Debug)]
pub struct Writer {
    datatypes: Datatypes,
    naming: Naming,
    vars: FxHashMap<Var, String>,
    taken: FxHashSet<String>,
    uses_of_name: FxHashMap<String, usize>,
}

pub(crate) fn is_reserved(name: &str) -> bool {
    const WORDS: &str = "! _ as let exists forall match par lambda true false not and or xor => implies iff ite = distinct \
        < <= > >= + - * / ^ div mod rem abs to_real to_int is_int select store const Bool Int Real Array";
    WORDS.split(' ').any(|word| word == name)
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// A declared name as a symbol, which can hold anything but a bar or a backslash.
fn symbol(name: &str) -> String {
    match name {
        _ if is_reserved(name) => format!("|{name}'|"),
        _ if name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(is_plain) => name.into(),
        _ => format!("|{}|", name.replace(['|', '\\'], "'")),
    }
}

fn signed(is_negative: bool, magnitude: String) -> String {
    if is_negative { format!("(- {})", magnitude.replace('-', "")) } else { magnitude }
}

fn application(function: String, operands: impl IntoIterator<Item = String>) -> String {
    let operands: String = operands.into_iter().map(|operand| format!(" {operand}")).collect();
    if operands.is_empty() { function } else { format!("({function}{operands})") }
}

impl Writer {
    pub fn new(datatypes: &Datatypes, naming: Naming) -> Self {
        let constructors = datatypes.0.iter().flat_map(|datatype| &datatype.constructors);
        let taken =
            constructors.flat_map(|c| c.fields.iter().map(|field| &field.name).chain([&c.name])).cloned().collect();
        let (vars, uses_of_name) = Default::default();
        Writer { datatypes: datatypes.clone(), naming, vars, taken, uses_of_name }
    }

    fn declared(&self, readable: &str, canonical: impl FnOnce() -> String) -> String {
        if self.naming == Naming::Readable { symbol(readable) } else { canonical() }
    }

    pub fn sort(&self, ty: &Type) -> String {
        match ty {
            Type::Bool => "Bool".into(),
            Type::Int => "Int".into(),
            Type::Real => "Real".into(),
            Type::Array(parts) => format!("(Array {} {})", self.sort(&parts.0), self.sort(&parts.1)),
            Type::Data(id) => self.declared(&self.datatypes[*id].name, || format!("D{}", id.0)),
            _ => unreachable!("SMT-LIB has no sort for {ty}"),
        }
    }

    fn constructor(&self, c: &Constructor) -> String {
        self.declared(&c.name, || format!("D{}c{}", c.datatype.0, c.index))
    }

    pub fn predicate(&self, system: &System, id: PredicateId) -> String {
        self.declared(&system.predicates[id].name, || format!("p{id}"))
    }

    /// A variable's name ends in a number that keeps it apart from all others, and from the words of every theory.
    pub fn var(&mut self, var: &Var) -> &str {
        if !self.vars.contains_key(var) {
            let stem = match self.naming {
                Naming::Readable if var.name().starts_with(|c: char| c.is_ascii_alphabetic()) => {
                    var.name().replace(|c| !is_plain(c), "_")
                }
                _ => "v".into(),
            };
            let name = self.unused(stem);
            self.vars.insert(var.clone(), name);
        }
        &self.vars[var]
    }

    fn unused(&mut self, stem: String) -> String {
        let uses = self.uses_of_name.entry(stem.clone()).or_default();
        loop {
            let name = format!("{stem}.{uses}");
            *uses += 1;
            if !self.taken.contains(&name) {
                return name;
            }
        }
    }

    /// Starts the names afresh. No variable that was named before may be written again under its old name.
    pub fn forget_vars(&mut self) {
        self.vars.clear();
        self.uses_of_name.clear();
    }

    pub fn operator(&self, op: &Op) -> String {
        match op {
            Op::Not => "not",
            Op::And => "and",
            Op::Or => "or",
            Op::Implies => "=>",
            Op::Ite => "ite",
            Op::Eq => "=",
            Op::Lt => "<",
            Op::Le => "<=",
            Op::Gt => ">",
            Op::Ge => ">=",
            Op::Add => "+",
            Op::Neg => "-",
            Op::Mul => "*",
            Op::Div => "div",
            Op::Mod => "mod",
            Op::RealDiv => "/",
            Op::ToReal => "to_real",
            Op::Floor => "to_int",
            Op::Select => "select",
            Op::Store => "store",
            Op::ConstArray(_) => "const",
            Op::Construct(c) => return self.constructor(c),
            Op::Is(c) => return format!("(_ is {})", self.constructor(c)),
            Op::Field(c, i) => return self.declared(&c.fields[*i].name, || format!("{}f{i}", self.constructor(c))),
            _ => unreachable!("SMT-LIB has no operator for {op:?}"),
        }
        .into()
    }

    pub fn value(&self, value: &Value) -> String {
        match value {
            Value::Bool(b) => b.to_string(),
            Value::Int(n) => signed(*n < 0, n.to_string()),
            Value::Big(n) => signed(**n < IBig::ZERO, n.to_string()),
            Value::Real(r) if r.denominator().is_one() => {
                signed(*r.numerator() < IBig::ZERO, format!("{}.0", r.numerator()))
            }
            Value::Real(r) => {
                signed(*r.numerator() < IBig::ZERO, format!("(/ {}.0 {}.0)", r.numerator(), r.denominator()))
            }
            Value::Array(array) => {
                let mut text = "(store ".repeat(array.entries.len());
                let _ = write!(text, "((as const {}) {})", self.sort(&value.ty()), self.value(&array.default));
                for (index, element) in &array.entries {
                    let _ = write!(text, " {} {})", self.value(index), self.value(element));
                }
                text
            }
            Value::Data(data) => {
                application(self.constructor(&data.constructor), data.fields.iter().map(|v| self.value(v)))
            }
            _ => unreachable!("SMT-LIB has no literal for {value}"),
        }
    }

    pub fn term(&mut self, term: &Term) -> String {
        self.shared([term], |writer, names| writer.unshared(term, names))
    }

    /// Wraps `body` in a `let` for each subterm that `roots` use twice, so that the text is as long as the DAG is large.
    fn shared<'a>(
        &mut self,
        roots: impl IntoIterator<Item = &'a Term>,
        body: impl FnOnce(&mut Self, &FxHashMap<Term, String>) -> String,
    ) -> String {
        let mut uses = Map::default();
        roots.into_iter().for_each(|root| count_uses(root, &mut uses));
        let mut heights: FxHashMap<&Term, usize> = FxHashMap::default();
        let mut layers: Vec<Vec<&Term>> = Vec::new();
        for (&term, &count) in &uses {
            let mut height = term.children().iter().filter_map(|child| heights.get(child)).max().copied().unwrap_or(0);
            if count > 1 && (term.depth() > 1 || term.children().len() > 3) {
                layers.resize(layers.len().max(height + 1), Vec::new());
                layers[height].push(term);
                height += 1;
            }
            heights.insert(term, height);
        }
        let mut names = FxHashMap::default();
        let mut text = String::new();
        for layer in &layers {
            text.push_str("(let (");
            for &term in layer {
                let name = self.unused("$".into());
                let _ = write!(text, "({name} {})", self.unshared(term, &names));
                names.insert(term.clone(), name);
            }
            text.push_str(") ");
        }
        text + &body(self, &names) + &")".repeat(layers.len())
    }

    fn unshared(&mut self, term: &Term, names: &FxHashMap<Term, String>) -> String {
        let mut text = String::new();
        self.write(&mut text, term, names);
        text
    }

    fn write(&mut self, text: &mut String, term: &Term, names: &FxHashMap<Term, String>) {
        match term.kind() {
            _ if let Some(name) = names.get(term) => text.push_str(name),
            Kind::Const(value) => text.push_str(&self.value(value)),
            Kind::Var { .. } => text.push_str(self.var(&term.as_var().expect("a variable"))),
            Kind::Quantified(quantifier, vars, body) => {
                let word = if *quantifier == Quantifier::Forall { "forall" } else { "exists" };
                let _ = write!(text, "({word} {} {})", self.sorted_vars(vars), self.term(body));
            }
            Kind::Ranged(..) | Kind::Bound(..) => unreachable!("SMT-LIB has no binder over a range or a collection"),
            Kind::App(op, operands) => match (op, &operands[..]) {
                (Op::Quot | Op::Rem, [a, b]) => self.write(text, &Term::truncated(op, a, b), names),
                (Op::And | Op::Or, []) => text.push_str(if *op == Op::And { "true" } else { "false" }),
                (Op::And | Op::Or | Op::Add | Op::Mul, [only]) => self.write(text, only, names),
                (_, []) => text.push_str(&self.operator(op)),
                _ => {
                    let _ = match op {
                        Op::ConstArray(_) => write!(text, "((as const {})", self.sort(term.ty())),
                        _ => write!(text, "({}", self.operator(op)),
                    };
                    for operand in operands {
                        text.push(' ');
                        self.write(text, operand, names);
                    }
                    text.push(')');
                }
            },
        }
    }

    pub fn sorted_vars(&mut self, vars: &[Var]) -> String {
        let sorted: Vec<String> =
            vars.iter().map(|var| format!("({} {})", self.var(var).to_owned(), self.sort(var.ty()))).collect();
        format!("({})", sorted.join(" "))
    }

    pub fn declare_const(&mut self, var: &Var) -> String {
        format!("(declare-const {} {})\n", self.var(var).to_owned(), self.sort(var.ty()))
    }

    /// The command that declares the data types, if there are any.
    pub fn declare_datatypes(&self) -> String {
        let (mut sorts, mut bodies) = (String::new(), String::new());
        for (id, datatype) in self.datatypes.0.iter().enumerate() {
            let _ = write!(sorts, "({} 0)", self.sort(&Type::Data(DatatypeId(id))));
            bodies.push('(');
            for c in &datatype.constructors {
                let field =
                    |i: usize| format!(" ({} {})", self.operator(&Op::Field(c.clone(), i)), self.sort(&c.fields[i].ty));
                let _ =
                    write!(bodies, "({}{})", self.constructor(c), (0..c.fields.len()).map(field).collect::<String>());
            }
            bodies.push(')');
        }
        if sorts.is_empty() { sorts } else { format!("(declare-datatypes ({sorts}) ({bodies}))\n") }
    }

    /// The logic, the declarations and the clauses. `comment` may give a line to stand before a clause.
    pub fn system(&mut self, system: &System, comment: &dyn Fn(&Clause) -> Option<String>) -> String {
        self.taken.extend(system.predicates.iter().map(|predicate| predicate.name.clone()));
        let mut text = format!("(set-logic HORN)\n{}", self.declare_datatypes());
        for (id, predicate) in system.predicates.iter().enumerate() {
            let sorts: Vec<String> = predicate.params.iter().map(|param| self.sort(param.ty())).collect();
            let _ = writeln!(text, "(declare-fun {} ({}) Bool)", self.predicate(system, id), sorts.join(" "));
        }
        for clause in system.clauses.iter().flat_map(separate_goals) {
            if let Some(comment) = comment(&clause) {
                let _ = writeln!(text, "; {}", comment.replace(char::is_control, " "));
            }
            let _ = writeln!(text, "(assert {})", self.clause(system, &clause));
        }
        text
    }

    fn clause(&mut self, system: &System, clause: &Clause) -> String {
        self.forget_vars();
        let fails = clause.head.atom().is_none().then(|| Term::or(clause.head.terms().cloned()));
        let constraint = Term::and([clause.constraint.clone()].into_iter().chain(fails));
        let atoms = || clause.body.iter().chain(clause.head.atom());
        let roots = || atoms().flat_map(|atom| &atom.args).chain(constraint.conjuncts());
        let vars = Vec::from_iter(Term::free_vars(roots()));
        let binder = self.sorted_vars(&vars);
        let implication = self.shared(roots(), |writer, names| {
            let mut atom = |atom: &Atom| {
                application(
                    writer.predicate(system, atom.predicate),
                    atom.args.iter().map(|arg| writer.unshared(arg, names)),
                )
            };
            let head = clause.head.atom().map_or_else(|| "false".into(), &mut atom);
            let mut body: Vec<String> = clause.body.iter().map(atom).collect();
            body.extend(constraint.conjuncts().iter().map(|conjunct| writer.unshared(conjunct, names)));
            match body.as_slice() {
                [] => format!("(=> true {head})"),
                [only] => format!("(=> {only} {head})"),
                _ => format!("(=> (and {})\n      {head})", body.join(" ")),
            }
        });
        if vars.is_empty() { implication } else { format!("(forall {binder}\n  {implication})") }
    }
}

fn separate_goals(clause: &Clause) -> Vec<Clause> {
    match clause.head.goals() {
        goals if (2..=MOST_SEPARATE_GOALS).contains(&goals.len()) => {
            goals.iter().map(|goal| Clause { head: Head::Goals(vec![goal.clone()]), ..clause.clone() }).collect()
        }
        _ => vec![clause.clone()],
    }
}

/// Counts the parents of each compound subterm outside quantifiers. Children come before their parents in `uses`.
fn count_uses<'a>(term: &'a Term, uses: &mut Map<&'a Term, usize>) {
    if let Some(count) = uses.get_mut(term) {
        *count += 1;
    } else if term.depth() > 0 {
        term.as_app().into_iter().flat_map(|(_, operands)| operands).for_each(|operand| count_uses(operand, uses));
        uses.insert(term, 1);
    }
}
