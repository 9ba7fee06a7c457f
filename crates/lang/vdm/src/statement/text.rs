//! Checked syntax as text on one line, with no more brackets than it needs.

use std::fmt::Write;

use dashu::base::BitTest;
use dashu::integer::UBig;
use dashu::rational::RBig;

use crate::checked::{DefinitionId, DefinitionKind, ModuleId, Resolution, Specification};
use crate::syntax::{
    Bind, Cases, Counter, Domain, Expr, ExprKind, Function, Heading, Let, Literal, LocalDefinition, Name, Node,
    Pattern, PatternKind, Quantifier, TypeExpr, Unary,
};
use crate::types::Type;

/// Of what takes in all that follows it, such as `if` and `forall`. Operators lie between this and [`ATOM`].
pub const OPEN: u8 = 0;
const ATOM: u8 = u8::MAX;

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub spec: &'a Specification,
}

pub fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

fn level(e: &Expr) -> u8 {
    use ExprKind::*;
    match &e.kind {
        Unary(operator, _) => operator.level(),
        Binary(operator, ..) => operator.level(),
        If(..) | Let(_) | LetBe(_) | Quantified(..) | Iota(..) | Lambda(..) => OPEN,
        _ => ATOM,
    }
}

impl<'a> Writer<'a> {
    pub fn new(spec: &'a Specification) -> Self {
        Writer { spec }
    }

    fn is_found_in(self, module: ModuleId, name: &str) -> bool {
        self.spec.tables.homes.get(name).is_some_and(|&home| home == module)
    }

    /// The name of a definition after `prefix`, which is that of a derived function.
    pub fn defined(self, id: DefinitionId, prefix: &str) -> String {
        let definition = self.spec.definition(id);
        let name = [prefix, &definition.name].concat();
        if matches!(definition.kind, DefinitionKind::LocalFunction(_)) {
            name
        } else {
            self.global(definition.module, &name)
        }
    }

    /// The name of something that `module` defines.
    fn global(self, module: ModuleId, name: &str) -> String {
        if self.is_found_in(module, name) { name.into() } else { format!("{}`{name}", self.spec.module(module).name) }
    }

    pub fn ty(self, ty: &Type) -> String {
        self.spec.types.display_with(ty, &|module, name| !self.is_found_in(module, name))
    }

    fn written(self, ty: &TypeExpr) -> String {
        self.ty(self.spec.meaning(ty))
    }

    pub fn operand(self, e: &Expr) -> String {
        self.at_least(e, ATOM)
    }

    pub fn at_least(self, e: &Expr, least: u8) -> String {
        if level(e) < least { format!("({})", self.expression(e)) } else { self.expression(e) }
    }

    fn expressions(self, all: &[Expr]) -> String {
        list(all, |e| self.expression(e))
    }

    /// A member that needs an object is reached through `self`, which the context binds. A variable keeps its own
    /// name, which the context binds too.
    fn name(self, e: &Expr, name: &Name) -> String {
        let Some((meaning, id)) = self.spec.resolution(e).and_then(|it| Some((it, it.definition()?))) else {
            return name.to_string();
        };
        let definition = self.spec.definition(id);
        match meaning {
            _ if matches!(definition.kind, DefinitionKind::LocalFunction(_)) => name.to_string(),
            Resolution::Variable(_) if name.module.is_some() && definition.modifiers.is_static => {
                self.global(definition.module, &name.text)
            }
            Resolution::Variable(_) | Resolution::State(_) => name.text.to_string(),
            Resolution::Value(_, binder) => self.global(definition.module, &self.spec.binder(binder).name),
            Resolution::Derived(derived, _) => self.defined(id, derived.prefix()),
            _ if !definition.modifiers.is_static && definition.kind.function().is_none() => format!("self.{name}"),
            _ if name.module.is_some() => name.to_string(),
            _ => self.global(definition.module, &definition.name),
        }
    }

    pub fn expression(self, e: &Expr) -> String {
        use ExprKind::*;
        let show = |e: &Expr| self.expression(e);
        let filtered = |binds: &[Bind], filter: &Option<Box<Expr>>| {
            self.binds(binds) + &filter.as_ref().map_or(String::new(), |filter| format!(" & {}", show(filter)))
        };
        match &e.kind {
            Literal(it) => literal(it),
            Name(name) => self.name(e, name),
            Old(name) => format!("{}~", name.text),
            Unary(operator, operand) => {
                let is_sign = matches!(operator, self::Unary::Plus | self::Unary::Minus);
                let operand = self.at_least(operand, operator.level() + u8::from(is_sign));
                format!("{}{}{operand}", operator.text(), if is_sign { "" } else { " " })
            }
            Binary(operator, left, right) => {
                let (level, groups_right) = (operator.level(), operator.groups_right());
                let is_relation = level == crate::syntax::Binary::Equal.level();
                let left = self.at_least(left, level + u8::from(groups_right || is_relation));
                format!("{left} {} {}", operator.text(), self.at_least(right, level + u8::from(!groups_right)))
            }
            If(test, then, otherwise) => format!("if {} then {} else {}", show(test), show(then), show(otherwise)),
            Cases(cases) => self.cases(cases),
            Let(local) => self.local(local),
            LetBe(local) => {
                let condition = local.condition.as_ref().map_or(String::new(), |it| format!(" be st {}", show(it)));
                format!("let {}{condition} in {}", self.bind(&local.bind), show(&local.body))
            }
            Quantified(quantifier, binds, body) => {
                let word = match quantifier {
                    Quantifier::Forall => "forall",
                    Quantifier::Exists => "exists",
                    Quantifier::ExistsUnique => "exists1",
                };
                format!("{word} {} & {}", self.binds(binds), show(body))
            }
            Iota(bind, body) => format!("iota {} & {}", self.bind(bind), show(body)),
            Set(elements) => format!("{{{}}}", self.expressions(elements)),
            Seq(elements) => format!("[{}]", self.expressions(elements)),
            Map(maplets) => map(maplets, show),
            Range(low, high) => format!("{{{}, ..., {}}}", show(low), show(high)),
            SetComprehension { element, binds, filter } => {
                format!("{{{} | {}}}", show(element), filtered(binds, filter))
            }
            SeqComprehension { element, bind, filter } => {
                format!("[{} | {}]", show(element), filtered(std::slice::from_ref(bind), filter))
            }
            MapComprehension { key, value, binds, filter } => {
                format!("{{{} |-> {} | {}}}", show(key), show(value), filtered(binds, filter))
            }
            Subsequence(whole, low, high) => format!("{}({}, ..., {})", self.operand(whole), show(low), show(high)),
            Tuple(parts) => format!("mk_({})", self.expressions(parts)),
            Record { tag, fields, is_maximal } => {
                format!("mk_{}{}({})", self.written(tag), if *is_maximal { "!" } else { "" }, self.expressions(fields))
            }
            Token(inner) => format!("mk_token({})", show(inner)),
            Mu(record, changes) => {
                format!(
                    "mu({}, {})",
                    show(record),
                    list(changes, |(field, value)| format!("{} |-> {}", field.text, show(value)))
                )
            }
            Apply(callee, arguments) => format!("{}({})", self.operand(callee), self.expressions(arguments)),
            Field(whole, name) => format!("{}.{name}", self.operand(whole)),
            Select(tuple, position) => format!("{}.#{position}", self.operand(tuple)),
            Instantiate(function, types) => {
                format!("{}[{}]", self.operand(function), list(types, |ty| self.written(ty)))
            }
            Lambda(binds, body) => format!("lambda {} & {}", self.binds(binds), show(body)),
            Is(operand, ty) => match self.spec.meaning(ty) {
                Type::Basic(_) | Type::Named(_) | Type::Record(_) => {
                    format!("is_{}({})", self.written(ty), show(operand))
                }
                _ => format!("is_({}, {})", show(operand), self.written(ty)),
            },
            Narrow(operand, ty) => format!("narrow_({}, {})", show(operand), self.written(ty)),
            Precondition(function, arguments) => {
                format!("pre_({})", list([&**function].into_iter().chain(arguments), show))
            }
            Undefined => "undefined".into(),
            NotYetSpecified => "is not yet specified".into(),
            SubclassResponsibility => "is subclass responsibility".into(),
            SelfObject => "self".into(),
            New(class, arguments) => format!("new {}({})", self.written(class), self.expressions(arguments)),
            RawObject(class) => format!("new {}!()", self.written(class)),
            IsOfClass(class, object) => format!("isofclass({}, {})", self.written(class), show(object)),
            IsOfBaseClass(class, object) => format!("isofbaseclass({}, {})", self.written(class), show(object)),
            SameClass(left, right) => format!("sameclass({}, {})", show(left), show(right)),
            SameBaseClass(left, right) => format!("samebaseclass({}, {})", show(left), show(right)),
            History(counter, operations) => {
                let word = match counter {
                    Counter::Act => "act",
                    Counter::Fin => "fin",
                    Counter::Active => "active",
                    Counter::Req => "req",
                    Counter::Waiting => "waiting",
                };
                format!("#{word}({})", list(operations, ToString::to_string))
            }
            ThreadId => "threadid".into(),
            Time => "time".into(),
        }
    }

    fn cases(self, cases: &Cases<Expr>) -> String {
        let alternatives = cases.alternatives.iter().map(|it| (self.patterns(&it.patterns), &it.body));
        let all = alternatives.chain(cases.others.iter().map(|body| ("others".into(), body)));
        let arms = list(all, |(patterns, body)| format!("{patterns} -> {}", self.expression(body)));
        format!("cases {}: {arms} end", self.expression(&cases.subject))
    }

    fn local(self, local: &Let<Expr>) -> String {
        let heads: Vec<_> = local.definitions.iter().map(|it| self.definition(it, local.is_def)).collect();
        format!("{} {}", heads.join(" "), self.expression(&local.body))
    }

    /// `let … in`
    pub fn definition(self, definition: &LocalDefinition, is_def: bool) -> String {
        match definition {
            LocalDefinition::Value(it) => {
                let domain = it.domain.as_ref().map_or(String::new(), |domain| self.domain(domain, ATOM));
                let word = if is_def { "def" } else { "let" };
                format!("{word} {}{domain} = {} in", self.pattern(&it.pattern), self.expression(&it.value))
            }
            LocalDefinition::Function(function) => format!("let {} in", self.function(function)),
        }
    }

    fn function(self, function: &Function) -> String {
        let name = &function.name.text;
        let mut text = name.to_string();
        if !function.type_parameters.is_empty() {
            _ = write!(text, "[{}]", list(&function.type_parameters, |it| format!("@{}", it.text)));
        }
        let typed = |(pattern, ty): (&Pattern, &TypeExpr)| format!("{}:{}", self.pattern(pattern), self.written(ty));
        text += &match &function.heading {
            Heading::Explicit(ty) => {
                let lists: Vec<_> = function.parameters.iter().map(|it| self.patterns(it)).collect();
                format!(": {} {name}({})", self.written(ty), lists.join(")("))
            }
            Heading::Implicit { parameters, results } => {
                let results = list(results.iter().map(|(pattern, ty)| (pattern, ty)), typed);
                format!("({}) {results}", list(function.parameters.iter().flatten().zip(parameters), typed))
            }
        };
        for (word, clause) in
            [("==", &function.body), ("pre", &function.pre), ("post", &function.post), ("measure", &function.measure)]
        {
            clause.iter().for_each(|clause| _ = write!(text, " {word} {}", self.expression(clause)));
        }
        text
    }

    pub fn domain(self, domain: &Domain, least: u8) -> String {
        match domain {
            Domain::Set(source) => format!(" in set {}", self.at_least(source, least)),
            Domain::Seq(source) => format!(" in seq {}", self.at_least(source, least)),
            Domain::Type(ty) => format!(":{}", self.written(ty)),
        }
    }

    pub fn bind(self, bind: &Bind) -> String {
        self.patterns(&bind.patterns) + &self.domain(&bind.domain, OPEN + 1)
    }

    fn binds(self, binds: &[Bind]) -> String {
        list(binds, |bind| self.bind(bind))
    }

    /// The value that a pattern has matched, unless it ignores some part.
    pub fn as_expression(self, pattern: &Pattern) -> Option<String> {
        let is_ignored =
            |node| matches!(node, Node::Pattern(Pattern { kind: PatternKind::Ignore | PatternKind::Object(..), .. }));
        (!Node::Pattern(pattern).descendants().any(is_ignored)).then(|| self.pattern(pattern))
    }

    pub fn patterns(self, patterns: &[Pattern]) -> String {
        list(patterns, |pattern| self.pattern(pattern))
    }

    pub fn pattern(self, pattern: &Pattern) -> String {
        use PatternKind::*;
        let joined = |left, word, right| format!("{} {word} {}", self.pattern(left), self.pattern(right));
        match &pattern.kind {
            Ignore => "-".into(),
            Identifier(name) => name.to_string(),
            Literal(it) => literal(it),
            Value(value) => format!("({})", self.expression(value)),
            Set(elements) => format!("{{{}}}", self.patterns(elements)),
            Seq(elements) => format!("[{}]", self.patterns(elements)),
            Map(maplets) => map(maplets, |it| self.pattern(it)),
            Union(left, right) => joined(left, "union", right),
            Concatenation(left, right) => joined(left, "^", right),
            MapUnion(left, right) => joined(left, "munion", right),
            Tuple(parts) => format!("mk_({})", self.patterns(parts)),
            Record(tag, fields) => format!("mk_{}({})", self.written(tag), self.patterns(fields)),
            Object(class, fields) => {
                let fields =
                    list(fields, |(name, part)| format!("{} |-> {}", self.expression(name), self.pattern(part)));
                format!("obj_{}({fields})", self.written(class))
            }
        }
    }
}

fn map<T>(maplets: &[(T, T)], show: impl Fn(&T) -> String) -> String {
    let text = list(maplets, |(key, value)| format!("{} |-> {}", show(key), show(value)));
    format!("{{{}}}", if text.is_empty() { "|->" } else { &text })
}

fn literal(literal: &Literal) -> String {
    match literal {
        Literal::Bool(truth) => truth.to_string(),
        Literal::Number(number) => decimal(number),
        Literal::Char(c) => format!("'{}'", escaped(*c, '\'')),
        Literal::Text(text) => format!("\"{}\"", text.chars().map(|c| escaped(c, '"')).collect::<String>()),
        Literal::Quote(name) => format!("<{name}>"),
        Literal::Nil => "nil".into(),
    }
}

/// The denominator of a literal divides a power of ten, whose exponent is below its length in bits.
fn decimal(number: &RBig) -> String {
    let places = number.denominator().bit_len();
    let digits = format!(
        "{:0>1$}",
        (number.numerator() * UBig::from(10u8).pow(places) / number.denominator()).to_string(),
        places + 1
    );
    let (whole, fraction) = digits.split_at(digits.len() - places);
    format!("{whole}.{fraction}").trim_end_matches('0').trim_end_matches('.').into()
}

/// A character as it stands between these quotes.
pub fn escaped(c: char, quote: char) -> String {
    match c {
        '\n' => "\\n".into(),
        '\r' => "\\r".into(),
        '\t' => "\\t".into(),
        _ if c == quote || c == '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\x{:02x}", u32::from(c)),
        _ => c.into(),
    }
}
