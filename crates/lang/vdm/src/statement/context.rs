//! The way from the root of a definition down to an expression.

use smol_str::{SmolStr, format_smolstr};
use verif_source::Span;

use super::flow;
use super::frames::{Bound, Frame};
use super::text::{Writer, list};
use crate::checked::{DefinitionId, DefinitionKind, Derived, Specification};
use crate::syntax::{
    Alternative, Binary, Bind, Cases, Contract, Domain, Expr, ExprKind, Function, Heading, Let, LetBe, LocalDefinition,
    Node, Operation, Pattern, PatternKind, Thread, Unary,
};
use crate::types::Type;

/// The frames that have been passed on the way to `at`.
pub struct Path<'a> {
    pub spec: &'a Specification,
    pub writer: Writer<'a>,
    pub at: Span,
    pub frames: Vec<Frame>,
    /// The state and the instance variables in scope.
    pub state: Vec<(SmolStr, Type)>,
    /// The variables of the blocks around.
    pub locals: Vec<(SmolStr, Type)>,
}

pub fn frames(spec: &Specification, id: DefinitionId, at: Span) -> Vec<Frame> {
    let mut path =
        Path { spec, writer: Writer::new(spec), at, frames: Vec::new(), state: Vec::new(), locals: Vec::new() };
    let definition = spec.definition(id);
    let mut siblings = spec.module(definition.module).definitions.iter().copied();
    let is_local = matches!(definition.kind, DefinitionKind::LocalFunction(_));
    let outer = is_local.then(|| siblings.find(|&other| path.is_in(spec.definition(other).span))).flatten();
    path.definition(outer.unwrap_or(id));
    spec.state_of(definition.module).into_iter().for_each(|state| path.whole_state(state));
    path.frames
}

impl Path<'_> {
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

    fn typed<'p>(&self, patterns: impl IntoIterator<Item = &'p Pattern>) -> Vec<Bound> {
        let bind =
            |it| Bound::Always(format!("{}:{}", self.writer.pattern(it), self.writer.ty(self.spec.matched_type(it))));
        patterns.into_iter().map(bind).collect()
    }

    fn definition(&mut self, id: DefinitionId) {
        use DefinitionKind::*;
        let kind = &self.spec.definition(id).kind;
        if let Some(it) = kind.type_definition() {
            let init = if let State(state, _) = kind { state.init.as_ref() } else { None };
            let predicates = it.invariant.iter().chain(init).map(|it| (vec![&it.pattern], &it.body));
            let relations = it.equality.iter().chain(&it.order).map(|it| (vec![&it.left, &it.right], &it.body));
            if let Some((patterns, body)) = predicates.chain(relations).find(|clause| self.is_in(clause.1.span)) {
                self.frames.push(Frame::All(self.typed(patterns)));
                self.expression(body);
            }
        }
        match kind {
            Function(function) | LocalFunction(function) => self.function(id, function),
            Operation(operation) | Constructor(operation) => self.operation(id, operation),
            Value(value) => self.within([&value.value]),
            InstanceVariable(variable) => {
                self.entry(id, &[]);
                self.within(&variable.initial);
            }
            Invariant(condition) | Permission(_, condition) => {
                self.entry(id, &[]);
                self.within([&**condition]);
            }
            Thread(thread) => {
                self.entry(id, &[]);
                match &**thread {
                    self::Thread::Procedural(body) => flow::statement(self, body),
                    self::Thread::Repeated { timing, .. } => self.within(timing),
                }
            }
            Type(_) | State(..) | StateVariable(..) | Mutex(_) | Trace(_) => {}
        }
    }

    fn results(&self, heading: &Heading, ty: Type) -> Vec<Bound> {
        match heading {
            Heading::Explicit(_) => vec![Bound::Variable("RESULT".into(), ty)],
            Heading::Implicit { results, .. } => self.typed(results.iter().map(|it| &it.0)),
        }
    }

    fn function(&mut self, id: DefinitionId, function: &Function) {
        let definition = self.spec.definition(id);
        let mut bounds = self.typed(function.parameters.iter().flatten());
        if function.post.as_ref().is_some_and(|post| self.is_in(post.span)) {
            bounds.extend(
                self.results(&function.heading, self.spec.types.uncurried(&definition.ty, function.parameters.len()).1),
            );
        }
        if matches!(definition.kind, DefinitionKind::Function(_)) {
            bounds.extend(self.object(id));
        }
        self.frames.push(Frame::All(bounds));
        let is_plain = function.parameters.iter().flatten().all(|it| matches!(it.kind, PatternKind::Identifier(_)));
        match &function.pre {
            Some(pre) if self.is_in(pre.span) => {}
            Some(_)
                if is_plain
                    && function.type_parameters.is_empty()
                    && matches!(definition.kind, DefinitionKind::Function(_)) =>
            {
                let name = self.writer.global(definition.module, &[Derived::Pre.prefix(), &definition.name].concat());
                let lists: Vec<_> = function.parameters.iter().map(|it| self.writer.patterns(it)).collect();
                self.frames.push(Frame::Given(format!("{name}({})", lists.join(")("))));
            }
            pre => pre.iter().for_each(|pre| self.given(pre, true)),
        }
        self.within([&function.body, &function.pre, &function.post, &function.measure].into_iter().flatten());
    }

    fn object(&self, id: DefinitionId) -> Option<Bound> {
        let definition = self.spec.definition(id);
        (!definition.modifiers.is_static).then(|| Bound::Variable("self".into(), Type::Class(definition.module)))
    }

    /// Binds the parameters and the state, and assumes the invariants of the class.
    fn entry(&mut self, id: DefinitionId, parameters: &[Pattern]) {
        let (spec, definition) = (self.spec, self.spec.definition(id));
        let hidden: Vec<_> = parameters.iter().flat_map(Pattern::identifiers).map(|it| it.0).collect();
        let members = || {
            spec.types
                .ancestors(definition.module)
                .iter()
                .flat_map(|it| &spec.tables.stateful[it.index()])
                .map(|&it| spec.definition(it))
        };
        let shown = |name: &SmolStr| if hidden.contains(&name) { "-".into() } else { name.clone() };
        let is_variable = |kind: &DefinitionKind| {
            matches!(kind, DefinitionKind::StateVariable(..) | DefinitionKind::InstanceVariable(_))
        };
        self.state = members().filter(|it| is_variable(&it.kind)).map(|it| (shown(&it.name), it.ty.clone())).collect();
        let mut bounds = self.typed(parameters);
        bounds.extend(self.object(id));
        match members().find(|it| matches!(it.kind, DefinitionKind::State(..))) {
            Some(state) => {
                bounds.push(Bound::Fields(self.state.iter().map(|it| it.0.clone()).collect(), state.ty.clone()))
            }
            None => bounds.extend(self.state.iter().cloned().map(|(name, ty)| Bound::Variable(name, ty))),
        }
        self.frames.push(Frame::All(bounds));
        for member in members()
            .filter(|_| matches!(definition.kind, DefinitionKind::Operation(_)) && !definition.modifiers.is_static)
        {
            if let DefinitionKind::Invariant(invariant) = &member.kind {
                self.given(invariant, true);
            }
        }
    }

    /// Defines `S` and `S~`, the state as one record, from its variables.
    fn whole_state(&mut self, state: DefinitionId) {
        let state = self.spec.definition(state);
        for age in ["", "~"].into_iter().filter(|_| !self.state.is_empty() && self.state.iter().all(|it| it.0 != "-")) {
            let (name, uses) =
                (format_smolstr!("{}{age}", state.name), list(&self.state, |it| format!("{}{age}", it.0)));
            let text = format!("let {name} = mk_{}!({uses}) in", self.writer.ty(&state.ty));
            self.frames.push(Frame::Let { names: vec![name], text, uses });
        }
    }

    fn operation(&mut self, id: DefinitionId, operation: &Operation) {
        let definition = self.spec.definition(id);
        self.entry(id, &operation.parameters);
        let results = self.results(&operation.heading, self.spec.types.uncurried(&definition.ty, 1).1);
        self.contract(&operation.contract, results);
        self.within(&definition.annotations.measure);
        operation.body.iter().for_each(|body| flow::statement(self, body));
    }

    pub fn contract(&mut self, contract: &Contract, mut results: Vec<Bound>) {
        let outcomes = || contract.post.iter().chain(contract.errors.iter().map(|case| &case.result));
        let is_in_error = contract.errors.iter().any(|case| self.is_in(case.condition.span.to(case.result.span)));
        if let Some(pre) = contract.pre.as_ref().filter(|pre| !is_in_error && !self.is_in(pre.span)) {
            self.given(pre, true);
        }
        if outcomes().any(|outcome| self.is_in(outcome.span)) {
            for (name, ty) in &self.state {
                let old = format_smolstr!("{name}~");
                self.frames.push(Frame::Let {
                    text: format!("let {old} = {name} in"),
                    names: vec![old],
                    uses: name.to_string(),
                });
                results.push(Bound::Variable(name.clone(), ty.clone()));
            }
            self.frames.push(Frame::All(results));
        }
        self.within(contract.clauses());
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

    pub fn local<Body>(&mut self, local: &Let<Body>, body: Span, enter: fn(&mut Self, &Body)) {
        for definition in &local.definitions {
            let text = || self.writer.definition(definition, local.is_def);
            match definition {
                LocalDefinition::Value(it) if self.at.start < it.value.span.end => {
                    return self.within(it.domain.iter().filter_map(Domain::source).chain([&it.value]));
                }
                LocalDefinition::Value(it) => {
                    let names = it.pattern.identifiers().into_iter().map(|it| it.0.clone()).collect();
                    self.frames.push(Frame::Let { names, text: text(), uses: text() });
                }
                LocalDefinition::Function(function) => {
                    let prefixes = ["", Derived::Pre.prefix(), Derived::Post.prefix(), Derived::Measure.prefix()];
                    let names = prefixes.map(|prefix| format_smolstr!("{prefix}{}", function.name.text)).into();
                    self.frames.push(Frame::Let { names, text: text(), uses: text() });
                    if self.is_in(function.span) {
                        return self.function(self.spec.local_function(function), function);
                    }
                }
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
