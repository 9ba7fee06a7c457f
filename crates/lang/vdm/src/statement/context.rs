//! The way down to an expression.

use smol_str::{SmolStr, format_smolstr};
use verif_source::Span;

use super::frames::{self, Frame};
use super::text::{Writer, list};
use super::{Moment, roots};
use crate::checked::{Derived, Specification};
use crate::syntax::{
    Alternative, Binary, Bind, Cases, Domain, Expr, ExprKind, Let, LetBe, LocalDefinition, Node, Pattern, PatternKind,
    Unary,
};
use crate::types::Type;

/// The frames that have been passed on the way to `at`.
pub struct Path<'a> {
    pub spec: &'a Specification,
    pub writer: Writer<'a>,
    pub at: Span,
    pub moment: Moment,
    pub goal: String,
    pub frames: Vec<Frame>,
    /// The state and the instance variables in scope.
    pub state: Vec<(SmolStr, Type)>,
    /// The variables of the blocks around.
    pub locals: Vec<(SmolStr, Type)>,
}

impl<'a> Path<'a> {
    pub fn new(spec: &'a Specification, at: Span, moment: Moment, goal: &str) -> Self {
        Path {
            spec,
            writer: Writer::new(spec),
            at,
            moment,
            goal: goal.into(),
            frames: Vec::new(),
            state: Vec::new(),
            locals: Vec::new(),
        }
    }

    pub fn text(self) -> String {
        frames::text(self.writer, self.frames, &self.goal)
    }

    pub fn is_in(&self, span: Span) -> bool {
        span.file == self.at.file && span.start <= self.at.start && self.at.end <= span.end
    }

    /// The position of the item that holds the place, among items in the order of the text.
    pub fn position<T>(&self, items: &[T], span: impl Fn(&T) -> Span) -> Option<usize> {
        let index = items.partition_point(|item| span(item).end < self.at.end);
        items.get(index).is_some_and(|item| self.is_in(span(item))).then_some(index)
    }

    pub fn given(&mut self, condition: &Expr, holds: bool) {
        let text = match &condition.kind {
            _ if holds => self.writer.at_least(condition, Binary::Or.level()),
            ExprKind::Unary(Unary::Not, inner) => return self.given(inner, true),
            _ => format!("not {}", self.writer.at_least(condition, Unary::Not.level())),
        };
        self.frames.push(Frame::Given(text));
    }

    /// `forall pattern domain &`
    pub fn all(&mut self, binds: impl IntoIterator<Item = String>) {
        let binds: Vec<_> = binds.into_iter().collect();
        self.frames.extend((!binds.is_empty()).then(|| Frame::Around(format!("forall {} &", binds.join(", ")), "")));
    }

    /// Goes on into whichever of the expressions holds the place.
    pub fn within<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr>) {
        if let Some(e) = expressions.into_iter().find(|e| self.is_in(e.span)) {
            self.expression(e);
        }
    }

    fn expression(&mut self, e: &Expr) {
        use ExprKind::*;
        let one = std::slice::from_ref;
        match &e.kind {
            _ if e.span == self.at => {}
            Binary(operator @ (self::Binary::And | self::Binary::Implies | self::Binary::Or), left, right)
                if self.is_in(right.span) =>
            {
                self.given(left, *operator != self::Binary::Or);
                self.expression(right);
            }
            If(test, then, otherwise) if self.is_in(then.span.to(otherwise.span)) => {
                self.given(test, self.is_in(then.span));
                self.within([&**then, otherwise]);
            }
            Cases(cases) => self.cases(cases, |body| body.span, Self::expression),
            Let(local) => self.local(local, local.body.span, Self::expression),
            LetBe(local) => self.choice(local, local.body.span, Self::expression),
            Quantified(_, binds, body) | Lambda(binds, body) => self.comprehension(binds, None, &[body]),
            Iota(bind, body) => self.comprehension(one(bind), None, &[body]),
            SetComprehension { element, binds, filter } => self.comprehension(binds, filter.as_deref(), &[element]),
            SeqComprehension { element, bind, filter } => self.comprehension(one(bind), filter.as_deref(), &[element]),
            MapComprehension { key, value, binds, filter } => {
                self.comprehension(binds, filter.as_deref(), &[key, value])
            }
            Set(elements) | Seq(elements) => self.within(self.position(elements, |it| it.span).map(|i| &elements[i])),
            Map(maplets) => {
                let found = self.position(maplets, |it| it.0.span.to(it.1.span));
                self.within(found.into_iter().flat_map(|i| [&maplets[i].0, &maplets[i].1]));
            }
            _ => self.operands(Node::Expr(e)),
        }
    }

    /// Goes on into an expression directly within a node that adds no context.
    pub fn operands(&mut self, node: Node) {
        self.within(
            node.children().into_iter().filter_map(|child| if let Node::Expr(e) = child { Some(e) } else { None }),
        );
    }

    /// Enters the scope of the binds, unless the place is within them. Says whether it lies past the filter too.
    fn bound(&mut self, binds: &[Bind], filter: Option<&Expr>, is_in_body: bool) -> bool {
        let filter_around = filter.filter(|filter| self.is_in(filter.span));
        if is_in_body || filter_around.is_some() {
            self.all([list(binds, |bind| self.writer.bind(bind))]);
        }
        filter.into_iter().filter(|_| is_in_body).for_each(|filter| self.given(filter, true));
        self.within(binds.iter().filter_map(|bind| bind.domain.source()).chain(filter_around));
        is_in_body
    }

    fn comprehension(&mut self, binds: &[Bind], filter: Option<&Expr>, bodies: &[&Expr]) {
        if self.bound(binds, filter, bodies.iter().any(|body| self.is_in(body.span))) {
            self.within(bodies.iter().copied());
        }
    }

    pub fn choice<Body>(&mut self, local: &LetBe<Body>, body: Span, enter: fn(&mut Self, &Body)) {
        if self.bound(std::slice::from_ref(&local.bind), local.condition.as_ref(), self.is_in(body)) {
            enter(self, &local.body);
        }
    }

    pub fn define(&mut self, definition: &LocalDefinition, is_def: bool) {
        let names = match definition {
            LocalDefinition::Value(it) => it.pattern.identifiers().into_iter().map(|it| it.0.clone()).collect(),
            LocalDefinition::Function(function) => {
                let prefixes = ["", Derived::Pre.prefix(), Derived::Post.prefix(), Derived::Measure.prefix()];
                prefixes.map(|prefix| format_smolstr!("{prefix}{}", function.name.text)).into()
            }
        };
        let text = self.writer.definition(definition, is_def);
        self.frames.push(Frame::Let { names, uses: text.clone(), text });
    }

    pub fn local<Body>(&mut self, local: &Let<Body>, body: Span, enter: fn(&mut Self, &Body)) {
        for definition in &local.definitions {
            if let LocalDefinition::Value(it) = definition
                && self.at.start < it.value.span.end
            {
                return self.within(it.domain.iter().filter_map(Domain::source).chain([&it.value]));
            }
            self.define(definition, local.is_def);
            if let LocalDefinition::Function(function) = definition
                && self.is_in(function.span)
            {
                return roots::function(self, self.spec.local_function(function), function);
            }
        }
        if self.is_in(body) {
            enter(self, &local.body);
        }
    }

    pub fn cases<Body>(&mut self, cases: &Cases<Body>, span: fn(&Body) -> Span, enter: fn(&mut Self, &Body)) {
        let taken =
            self.position(&cases.alternatives, |it| span(&it.body)).map(|index| cases.alternatives.split_at(index));
        let (earlier, patterns, body) = match (taken, &cases.others) {
            (Some((earlier, rest)), _) => (earlier, &rest[0].patterns[..], &rest[0].body),
            (None, Some(body)) if self.is_in(span(body)) => (&cases.alternatives[..], &[][..], body),
            _ => return self.within([&cases.subject]),
        };
        let subject = self.writer.at_least(&cases.subject, Binary::Add.level());
        let is_literal = |it: &Pattern| matches!(it.kind, PatternKind::Literal(_));
        let are_literals = |it: &Alternative<Body>| it.patterns.iter().all(is_literal);
        self.frames.push(match patterns {
            [only] if is_literal(only) && earlier.iter().all(are_literals) => {
                Frame::Given(format!("{subject} = {}", self.writer.pattern(only)))
            }
            _ => {
                let passed = list(earlier, |it| self.writer.patterns(&it.patterns))
                    + if earlier.is_empty() { "" } else { " -> true, " };
                match patterns {
                    [] => Frame::Around(format!("cases {subject}: {passed}others ->"), " end"),
                    _ => Frame::Around(
                        format!("cases {subject}: {passed}{} ->", self.writer.patterns(patterns)),
                        ", others -> true end",
                    ),
                }
            }
        });
        enter(self, body);
    }
}
