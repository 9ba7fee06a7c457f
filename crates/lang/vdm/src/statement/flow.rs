//! The way through statements. A plain assignment becomes a `let`, and what a loop, a branch or a call may have
//! changed is bound afresh, so the text can ask for more than the obligation does.

use smol_str::SmolStr;
use verif_source::Span;

use super::context::Path;
use super::frames::{Bound, Frame};
use super::text::{OPEN, list};
use super::{Moment, endings, roots};
use crate::checked::Resolution;
use crate::syntax::{Declaration, Expr, ExprKind, Handler, Loop, LoopHeader, Node, PatternBind, Stmt, StmtKind};
use crate::types::Type;

/// How many of the statements before an obligation are spelt out.
pub const RECALLED: usize = 12;

pub fn statement(path: &mut Path, s: &Stmt) {
    use StmtKind::*;
    match &s.kind {
        Specification(contract) if path.is_in(s.span) => roots::contract(path, contract, &endings::Results::default()),
        _ if !path.is_in(extent(s)) || s.span == path.at => {}
        Let(local) => path.local(local, extent(&local.body), statement),
        LetBe(local) => path.choice(local, extent(&local.body), statement),
        Cases(cases) => path.cases(cases, extent, statement),
        Block(declarations, statements) => block(path, declarations, statements),
        If(test, then, otherwise) => {
            match [&**then].into_iter().chain(otherwise.as_deref()).find(|it| path.is_in(extent(it))) {
                Some(branch) => {
                    path.given(test, branch.id == then.id);
                    statement(path, branch);
                }
                None => path.within([&**test]),
            }
        }
        Loop(repeated) => repetition(path, repeated),
        Nondeterministic(statements) => {
            forget(path, Node::Stmt(s));
            statements.iter().for_each(|it| statement(path, it));
        }
        Always { cleanup, body } => {
            if path.is_in(cleanup.span) {
                forget(path, Node::Stmt(body));
            }
            [cleanup, body].into_iter().for_each(|it| statement(path, it));
        }
        Trap(handler, body) => trapped(path, std::slice::from_ref(handler), body),
        Tixe(handlers, body) => trapped(path, handlers, body),
        Duration(_, body) | Cycles(_, body) if path.is_in(extent(body)) => statement(path, body),
        _ => path.operands(Node::Stmt(s)),
    }
}

/// The statement with the annotations before it.
fn extent(s: &Stmt) -> Span {
    let StmtKind::Loop(repeated) = &s.kind else { return s.span };
    repeated.invariants.iter().chain(&repeated.measure).map(|it| it.span).fold(s.span, Span::min).to(s.span)
}

fn block(path: &mut Path, declarations: &[Declaration], statements: &[Stmt]) {
    for declaration @ Declaration { ty, initial, .. } in declarations {
        if path.at.start < initial.as_ref().map_or(ty.span, |it| it.span).end {
            return path.within(initial);
        }
        declare(path, declaration);
    }
    let index = statements.partition_point(|it| it.span.end < path.at.end);
    let Some(next) = statements.get(index) else { return };
    if index > RECALLED {
        rebind(path, |_| true, true);
    }
    statements[index.saturating_sub(RECALLED)..index].iter().for_each(|it| pass(path, it));
    statement(path, next);
}

pub fn declare(path: &mut Path, Declaration { variable, ty, initial }: &Declaration) {
    let (name, ty) = (SmolStr::from(path.writer.pattern(variable)), path.spec.meaning(ty).clone());
    path.locals.push((name.clone(), ty.clone()));
    let frame = match initial {
        Some(value) => bound_to(name, &format!(":{}", path.writer.ty(&ty)), path.writer.expression(value)),
        None => Frame::All(vec![Bound::Variable(name, ty)]),
    };
    path.frames.push(frame);
}

pub fn bound_to(name: SmolStr, ty: &str, value: String) -> Frame {
    Frame::Let { text: format!("let {name}{ty} = {value} in"), names: vec![name], uses: value }
}

/// Adds what is known once a statement has run to its end.
pub fn pass(path: &mut Path, s: &Stmt) {
    match &s.kind {
        StmtKind::Assign(it) if !calls(path, Node::Stmt(s)) => {
            match updated(path, &it.target, path.writer.expression(&it.value)) {
                Some(frame) => path.frames.push(frame),
                None => rebind(path, |_| false, true),
            }
        }
        StmtKind::Atomic(all)
            if all.iter().all(|it| matches!(it.target.kind, ExprKind::Name(_)))
                && all.len() > 1
                && !calls(path, Node::Stmt(s)) =>
        {
            let names: Vec<SmolStr> = all.iter().map(|it| path.writer.expression(&it.target).into()).collect();
            let uses = list(all, |it| path.writer.expression(&it.value));
            path.frames.push(Frame::Let {
                text: format!("let mk_({}) = mk_({uses}) in", names.join(", ")),
                names,
                uses,
            });
        }
        StmtKind::If(test, then, None) if leaves(then) && !calls(path, Node::Expr(test)) => path.given(test, false),
        StmtKind::Loop(repeated) => {
            forget(path, Node::Stmt(s));
            if let LoopHeader::While(test) = &repeated.header {
                repeated.invariants.iter().for_each(|invariant| path.given(invariant, true));
                path.given(test, false);
            }
        }
        _ => forget(path, Node::Stmt(s)),
    }
}

fn leaves(s: &Stmt) -> bool {
    match &s.kind {
        StmtKind::Block(_, statements) => statements.last().is_some_and(leaves),
        kind => matches!(kind, StmtKind::Return(_) | StmtKind::Exit(_) | StmtKind::Error),
    }
}

/// The `let` for an assignment, unless that goes through an object.
fn updated(path: &Path, target: &Expr, value: String) -> Option<Frame> {
    let writer = path.writer;
    match &target.kind {
        ExprKind::Name(name) => Some(bound_to(name.text.clone(), "", value)),
        ExprKind::Field(whole, field) if path.spec.members(target).is_empty() => {
            updated(path, whole, format!("mu({}, {field} |-> {value})", writer.expression(whole)))
        }
        ExprKind::Apply(whole, key) => {
            updated(path, whole, format!("{} ++ {{{} |-> {value}}}", writer.operand(whole), writer.expression(&key[0])))
        }
        _ => None,
    }
}

/// Whether anything within may change the state other than by naming a variable.
pub fn calls(path: &Path, node: Node) -> bool {
    node.descendants().any(|node| match node {
        Node::Expr(e) => match (path.spec.resolution(e), path.spec.type_of(e)) {
            (Some(Resolution::Callable(id)), Type::Operation(_)) => !path.spec.definition(id).modifiers.is_pure,
            (_, ty) => matches!(ty, Type::Operation(_)),
        },
        Node::Stmt(s) => matches!(s.kind, StmtKind::Specification(_)),
        Node::Pattern(_) => false,
    })
}

/// Binds afresh the variables that `node` may assign.
pub fn forget(path: &mut Path, node: Node) {
    let assignments = node.descendants().flat_map(|node| match node {
        Node::Stmt(Stmt { kind: StmtKind::Assign(it), .. }) => std::slice::from_ref(&**it),
        Node::Stmt(Stmt { kind: StmtKind::Atomic(all), .. }) => all,
        _ => &[],
    });
    let names = assignments
        .flat_map(|it| Node::Expr(&it.target).descendants().filter(|part| part.span().start == it.target.span.start));
    let assigned: Vec<_> = names
        .filter_map(|node| match node {
            Node::Expr(Expr { kind: ExprKind::Name(name) | ExprKind::Field(_, name), .. }) => Some(&name.text),
            _ => None,
        })
        .collect();
    rebind(path, |name| assigned.contains(&name), calls(path, node));
}

fn rebind(path: &mut Path, is_assigned: impl Fn(&SmolStr) -> bool, all_state: bool) {
    let locals = path.locals.iter().rev().filter(|it| is_assigned(&it.0));
    let changed = locals.chain(path.state.iter().filter(|it| all_state || is_assigned(&it.0)));
    path.frames.push(Frame::All(changed.cloned().map(|(name, ty)| Bound::Variable(name, ty)).collect()));
}

fn trapped(path: &mut Path, handlers: &[Handler], body: &Stmt) {
    let Some(handler) = handlers.iter().find(|it| path.is_in(extent(&it.body))) else { return statement(path, body) };
    let PatternBind { pattern, domain } = &handler.pattern;
    forget(path, Node::Stmt(body));
    path.all([
        path.writer.pattern(pattern) + &domain.as_ref().map_or(":?".into(), |it| path.writer.domain(it, OPEN + 1))
    ]);
    statement(path, &handler.body);
}

fn repetition(path: &mut Path, repeated: &Loop) {
    let (writer, annotations) = (path.writer, || repeated.invariants.iter().chain(&repeated.measure));
    let is_annotation = annotations().any(|it| path.is_in(it.span));
    let is_inside = is_annotation || path.is_in(extent(&repeated.body));
    let bind = match &repeated.header {
        LoopHeader::While(test) if is_inside || path.is_in(test.span) => None,
        LoopHeader::While(_) => return,
        LoopHeader::Index { from, to, step, .. } if !is_inside => {
            return path.within([from, to].into_iter().chain(step.as_deref()));
        }
        LoopHeader::Set(_, source) | LoopHeader::Seq(_, source) if !is_inside => return path.within([source]),
        LoopHeader::Index { variable, from, to, step } => {
            let range = |low, high| format!("{{{}, ..., {}}}", writer.expression(low), writer.expression(high));
            let downwards = step.as_ref().map_or(String::new(), |_| format!(" union {}", range(to, from)));
            Some(format!("{} in set {}{downwards}", writer.pattern(variable), range(from, to)))
        }
        LoopHeader::Set(pattern, source) => {
            Some(format!("{} in set {}", writer.pattern(pattern), writer.at_least(source, OPEN + 1)))
        }
        LoopHeader::Seq(bind, source) => {
            Some(format!("{} in set elems {}", writer.pattern(&bind.pattern), writer.operand(source)))
        }
    };
    if path.moment == Moment::BeforeLoop && is_annotation {
        return progress(path, repeated, false).into_iter().for_each(|frame| path.frames.push(frame));
    }
    path.all(bind);
    forget(path, Node::Stmt(&repeated.body));
    let ghost =
        repeated.ghost.iter().map(|it| Bound::Variable(writer.pattern(it).into(), path.spec.matched_type(it).clone()));
    path.frames.push(Frame::All(ghost.collect()));
    for invariant in &repeated.invariants {
        if path.is_in(invariant.span) && path.moment == Moment::Here {
            return path.within([invariant]);
        }
        path.given(invariant, true);
    }
    match &repeated.header {
        LoopHeader::While(test) if path.is_in(test.span) => return path.within([test]),
        LoopHeader::While(test) => path.given(test, true),
        _ => {}
    }
    if path.moment == Moment::AfterPass && is_annotation {
        if let Some(measure) = &repeated.measure {
            path.frames.push(bound_to(super::MEASURE_BEFORE.into(), "", writer.expression(measure)));
        }
        let mut ways = endings::ways(path, &repeated.body, &endings::Results::default());
        ways.retain(|way| !way.has_returned);
        path.goal = endings::conjunction(path, ways, &progress(path, repeated, true), &path.goal);
        return;
    }
    path.within(&repeated.measure);
    statement(path, &repeated.body);
}

/// The loop's own names before the first pass, or after one more.
fn progress(path: &Path, repeated: &Loop, is_after: bool) -> Vec<Frame> {
    let writer = path.writer;
    let (element, join, [open, close]) = match &repeated.header {
        LoopHeader::While(_) => return Vec::new(),
        LoopHeader::Index { variable, from, step, .. } => {
            let (name, step) = (writer.pattern(variable), step.as_ref().map_or("1".into(), |it| writer.operand(it)));
            let value = if is_after { format!("{name} + {step}") } else { writer.expression(from) };
            return vec![bound_to(name.into(), "", value)];
        }
        LoopHeader::Set(pattern, _) => (pattern, "union", ['{', '}']),
        LoopHeader::Seq(bind, _) => (&bind.pattern, "^", ['[', ']']),
    };
    let ghost = repeated.ghost.iter().map(|ghost| match (writer.pattern(ghost), writer.as_expression(element)) {
        (name, _) if !is_after => bound_to(name.into(), "", format!("{open}{close}")),
        (name, Some(element)) => bound_to(name.as_str().into(), "", format!("{name} {join} {open}{element}{close}")),
        (name, None) => Frame::All(vec![Bound::Variable(name.into(), path.spec.matched_type(ghost).clone())]),
    });
    let unbound = element
        .identifiers()
        .into_iter()
        .filter(|_| !is_after)
        .map(|(name, it)| Bound::Variable(name.clone(), path.spec.matched_type(it).clone()));
    ghost.chain([Frame::All(unbound.collect())]).collect()
}
