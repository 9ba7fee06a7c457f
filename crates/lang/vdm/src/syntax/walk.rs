//! The one traversal of expressions, statements and patterns.

use super::*;

#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Stmt(&'a Stmt),
    Pattern(&'a Pattern),
}

impl<'a> Node<'a> {
    pub fn span(self) -> Span {
        match self {
            Node::Expr(expr) => expr.span,
            Node::Stmt(stmt) => stmt.span,
            Node::Pattern(pattern) => pattern.span,
        }
    }

    pub fn children(self) -> Vec<Node<'a>> {
        let mut nodes = Nodes::default();
        match self {
            Node::Expr(expr) => nodes.within_expression(expr),
            Node::Stmt(stmt) => nodes.within_statement(stmt),
            Node::Pattern(pattern) => nodes.within_pattern(pattern),
        }
        nodes.0
    }

    /// The node and all within it, parents first.
    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children().into_iter().rev());
            Some(node)
        })
    }
}

#[derive(Default)]
struct Nodes<'a>(Vec<Node<'a>>);

impl<'a> Nodes<'a> {
    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> &mut Self {
        self.0.extend(exprs.into_iter().map(Node::Expr));
        self
    }

    fn stmts(&mut self, stmts: impl IntoIterator<Item = &'a Stmt>) -> &mut Self {
        self.0.extend(stmts.into_iter().map(Node::Stmt));
        self
    }

    fn patterns(&mut self, patterns: impl IntoIterator<Item = &'a Pattern>) -> &mut Self {
        self.0.extend(patterns.into_iter().map(Node::Pattern));
        self
    }

    fn domain(&mut self, domain: Option<&'a Domain>) -> &mut Self {
        self.exprs(domain.and_then(Domain::source))
    }

    fn binds(&mut self, binds: impl IntoIterator<Item = &'a Bind>) -> &mut Self {
        binds.into_iter().fold(self, |nodes, bind| nodes.patterns(&bind.patterns).domain(Some(&bind.domain)))
    }

    fn handler(&mut self, handler: &'a Handler) -> &mut Self {
        self.patterns([&handler.pattern.pattern]).domain(handler.pattern.domain.as_ref()).stmts([&handler.body])
    }

    fn assignment(&mut self, assignment: &'a Assignment) -> &mut Self {
        self.exprs([&assignment.target, &assignment.value])
    }

    fn definitions(&mut self, definitions: &'a [LocalDefinition]) -> &mut Self {
        definitions.iter().fold(self, |nodes, definition| match definition {
            LocalDefinition::Value(value) => {
                nodes.patterns([&value.pattern]).domain(value.domain.as_ref()).exprs([&value.value])
            }
            LocalDefinition::Function(function) => nodes
                .patterns(function.parameters.iter().flatten())
                .exprs([&function.body, &function.pre, &function.post, &function.measure].into_iter().flatten()),
        })
    }

    fn cases<Body>(&mut self, cases: &'a Cases<Body>, node: fn(&'a Body) -> Node<'a>) -> &mut Self {
        self.exprs([&cases.subject]);
        for alternative in &cases.alternatives {
            self.patterns(&alternative.patterns).0.push(node(&alternative.body));
        }
        self.0.extend(cases.others.as_ref().map(node));
        self
    }

    fn within_expression(&mut self, expr: &'a Expr) {
        use ExprKind::*;
        match &expr.kind {
            Literal(_) | Name(_) | Old(_) | Undefined | NotYetSpecified | SubclassResponsibility => self,
            RawObject(_) | SelfObject | History(..) | ThreadId | Time => self,
            Unary(_, a) | Token(a) | Field(a, _) | Select(a, _) | Instantiate(a, _) => self.exprs([&**a]),
            Is(a, _) | Narrow(a, _) | IsOfClass(_, a) | IsOfBaseClass(_, a) => self.exprs([&**a]),
            Binary(_, a, b) | Range(a, b) | SameClass(a, b) | SameBaseClass(a, b) => self.exprs([&**a, b]),
            If(a, b, c) | Subsequence(a, b, c) => self.exprs([&**a, b, c]),
            Cases(cases) => self.cases(cases, Node::Expr),
            Let(inner) => self.definitions(&inner.definitions).exprs([&inner.body]),
            LetBe(inner) => self.binds([&inner.bind]).exprs(&inner.condition).exprs([&inner.body]),
            Quantified(_, binds, body) | Lambda(binds, body) => self.binds(binds).exprs([&**body]),
            Iota(bind, body) => self.binds([&**bind]).exprs([&**body]),
            Set(items) | Seq(items) | Tuple(items) | Record { fields: items, .. } | New(_, items) => self.exprs(items),
            Map(maplets) => self.exprs(maplets.iter().flat_map(|(key, value)| [key, value])),
            SetComprehension { element, binds, filter } => {
                self.binds(binds).exprs(filter.as_deref()).exprs([&**element])
            }
            SeqComprehension { element, bind, filter } => {
                self.binds([&**bind]).exprs(filter.as_deref()).exprs([&**element])
            }
            MapComprehension { key, value, binds, filter } => {
                self.binds(binds).exprs(filter.as_deref()).exprs([&**key, value])
            }
            Mu(record, fields) => self.exprs([&**record]).exprs(fields.iter().map(|field| &field.1)),
            Apply(head, args) | Precondition(head, args) => self.exprs([&**head]).exprs(args),
        };
    }

    fn within_statement(&mut self, stmt: &'a Stmt) {
        use StmtKind::*;
        match &stmt.kind {
            Error | Skip | NotYetSpecified | SubclassResponsibility => self,
            Let(inner) => self.definitions(&inner.definitions).stmts([&inner.body]),
            LetBe(inner) => self.binds([&inner.bind]).exprs(&inner.condition).stmts([&inner.body]),
            Block(declarations, body) => declarations
                .iter()
                .fold(self, |nodes, declaration| nodes.patterns([&declaration.variable]).exprs(&declaration.initial))
                .stmts(body),
            Assign(assignment) => self.assignment(assignment),
            Atomic(assignments) => assignments.iter().fold(self, Nodes::assignment),
            If(condition, then, otherwise) => self.exprs([&**condition]).stmts([&**then]).stmts(otherwise.as_deref()),
            Cases(cases) => self.cases(cases, Node::Stmt),
            Loop(inner) => match &inner.header {
                LoopHeader::While(condition) => self.exprs([condition]),
                LoopHeader::Index { variable, from, to, step } => {
                    self.patterns([variable]).exprs([from, to]).exprs(step.as_deref())
                }
                LoopHeader::Set(pattern, source) => self.patterns([pattern]).exprs([source]),
                LoopHeader::Seq(bind, source) => {
                    self.patterns([&bind.pattern]).domain(bind.domain.as_ref()).exprs([source])
                }
            }
            .exprs(inner.invariants.iter().chain(&inner.measure))
            .stmts([&inner.body]),
            Nondeterministic(parts) => self.stmts(parts),
            Call(expr) | Start(expr) | Stop(expr) => self.exprs([&**expr]),
            Return(value) | Exit(value) => self.exprs(value.as_deref()),
            Always { cleanup, body } => self.stmts([&**cleanup, body]),
            Trap(handler, body) => self.handler(handler).stmts([&**body]),
            Tixe(handlers, body) => handlers.iter().fold(self, Nodes::handler).stmts([&**body]),
            Specification(contract) => self.exprs(contract.clauses()),
            Duration(amount, body) | Cycles(amount, body) => self.exprs([&**amount]).stmts([&**body]),
        };
    }

    fn within_pattern(&mut self, pattern: &'a Pattern) {
        use PatternKind::*;
        match &pattern.kind {
            Ignore | Identifier(_) | Literal(_) => self,
            Value(expr) => self.exprs([&**expr]),
            Set(parts) | Seq(parts) | Tuple(parts) | Record(_, parts) => self.patterns(parts),
            Map(maplets) => self.patterns(maplets.iter().flat_map(|(key, value)| [key, value])),
            Union(a, b) | Concatenation(a, b) | MapUnion(a, b) => self.patterns([&**a, b]),
            Object(_, fields) => fields.iter().fold(self, |nodes, (name, part)| nodes.exprs([name]).patterns([part])),
        };
    }
}

impl Contract {
    /// The expressions of `pre`, `post` and `errs`.
    pub fn clauses(&self) -> impl Iterator<Item = &Expr> {
        self.pre.iter().chain(&self.post).chain(self.errors.iter().flat_map(|case| [&case.condition, &case.result]))
    }
}

impl TypeExpr {
    pub fn children(&self) -> Vec<&TypeExpr> {
        use TypeKind::*;
        match &self.kind {
            Basic(_) | Quote(_) | Name(_) | Parameter(_) | Void | Any => Vec::new(),
            Record(_, fields) => fields.iter().map(|field| &field.ty).collect(),
            Union(parts) | Product(parts) => parts.iter().collect(),
            Optional(inner)
            | Maximal(inner)
            | Bracket(inner)
            | Set { element: inner, .. }
            | Seq { element: inner, .. } => vec![inner],
            Map { from, to, .. } => vec![from, to],
            Function { parameters, result, .. } | Operation { parameters, result } => {
                parameters.iter().chain([&**result]).collect()
            }
        }
    }
}

impl Pattern {
    /// The names that it binds, in order and with repeats.
    pub fn identifiers(&self) -> Vec<(&SmolStr, &Pattern)> {
        let (mut found, mut pending) = (Vec::new(), vec![Node::Pattern(self)]);
        while let Some(node) = pending.pop() {
            match node {
                Node::Pattern(pattern @ Pattern { kind: PatternKind::Identifier(name), .. }) => {
                    found.push((name, pattern))
                }
                Node::Pattern(_) => pending.extend(node.children().into_iter().rev()),
                _ => {}
            }
        }
        found
    }
}

impl Domain {
    /// The set or the sequence.
    pub fn source(&self) -> Option<&Expr> {
        match self {
            Domain::Set(source) | Domain::Seq(source) => Some(source),
            Domain::Type(_) => None,
        }
    }
}
