//! A variable must be assigned before it is read, and a `final` one at most once.

use std::collections::BTreeMap;

use verif_source::{Diagnostic, Span};

use crate::typed::{ExprId, ExprKind, LocalId, LoopForm, Program, Statement, StatementKind};

/// The variables that some path leaves without a value, and for each whether every path does. None if no path leads here.
type Unassigned = Option<BTreeMap<LocalId, bool>>;

struct Walk<'a> {
    program: &'a Program,
    errors: &'a mut Vec<Diagnostic>,
    state: Unassigned,
    breaks: Unassigned,
    continues: Unassigned,
    at_loops: Vec<(Span, Vec<LocalId>)>,
}

/// `last` is read after the body. Gives entries for [`Program::unassigned`].
pub fn check(
    program: &Program,
    results: &[LocalId],
    body: &[Statement],
    last: Option<ExprId>,
    errors: &mut Vec<Diagnostic>,
) -> Vec<(Span, Vec<LocalId>)> {
    let state = Some(results.iter().map(|&result| (result, true)).collect());
    let mut walk = Walk { program, errors, state, breaks: None, continues: None, at_loops: Vec::new() };
    walk.block(body);
    walk.read(last);
    walk.at_loops
}

fn join(a: Unassigned, b: Unassigned) -> Unassigned {
    let (Some(a), Some(b)) = (&a, &b) else { return a.or(b) };
    let always = |local| a.get(local) == Some(&true) && b.get(local) == Some(&true);
    Some(a.keys().chain(b.keys()).map(|local| (*local, always(local))).collect())
}

impl Walk<'_> {
    fn block(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Declare(locals, None) => {
                self.state.iter_mut().for_each(|state| state.extend(locals.iter().map(|&local| (local, true))));
            }
            StatementKind::Assign(pairs) => {
                self.read(pairs.iter().map(|pair| pair.1));
                pairs.iter().for_each(|pair| self.write(pair.0));
            }
            StatementKind::Declare(_, Some(expr))
            | StatementKind::Evaluate(expr)
            | StatementKind::Assert(expr)
            | StatementKind::Assume(expr) => self.read([*expr]),
            StatementKind::Return(value) => {
                self.read(*value);
                self.state = None;
            }
            StatementKind::Fail => self.state = None,
            StatementKind::Break => self.breaks = join(self.breaks.take(), self.state.take()),
            StatementKind::Continue => self.continues = join(self.continues.take(), self.state.take()),
            StatementKind::Block(_) | StatementKind::If(..) => self.alternatives(&statement.kind),
            StatementKind::Switch(switch) if !switch.takes_break => self.alternatives(&statement.kind),
            StatementKind::Switch(_) => {
                let outer = self.breaks.take();
                self.alternatives(&statement.kind);
                self.state = join(self.state.take(), std::mem::replace(&mut self.breaks, outer));
            }
            StatementKind::Loop(looping) => {
                let (outer_breaks, outer_continues) = (self.breaks.take(), self.continues.take());
                let (tests, entry) = (statement.kind.children().0, self.state.clone());
                let tests_last = matches!(looping.form, LoopForm::DoWhile(_));
                self.read(tests.iter().copied().filter(|_| !tests_last));
                self.block(&looping.body);
                self.state = join(self.state.take(), std::mem::replace(&mut self.continues, outer_continues));
                self.read(tests.iter().copied().filter(|_| tests_last));
                let exit = join(self.state.take(), entry.filter(|_| !tests_last));
                self.at_loops.push((statement.span, exit.iter().flat_map(|state| state.keys().copied()).collect()));
                self.state = join(exit, std::mem::replace(&mut self.breaks, outer_breaks));
            }
        }
    }

    /// A statement that runs exactly one of its blocks.
    fn alternatives(&mut self, statement: &StatementKind) {
        let (tests, blocks) = statement.children();
        self.read(tests);
        let (entry, mut exit) = (self.state.take(), None);
        for block in blocks {
            self.state = entry.clone();
            self.block(block);
            exit = join(exit, self.state.take());
        }
        self.state = exit;
    }

    fn read(&mut self, exprs: impl IntoIterator<Item = ExprId>) {
        let Some(state) = self.state.as_mut().filter(|state| !state.is_empty()) else { return };
        for expr in exprs.into_iter().flat_map(|expr| self.program.descendants(expr)) {
            if let ExprKind::Local(local) = expr.kind
                && let Some(always) = state.remove(&local)
            {
                let name = &self.program[local].name;
                let message = format!("`{}` {} no value yet", name.text, if always { "has" } else { "may have" });
                self.errors.push(Diagnostic::error(expr.span, message).label(name.span, "declared here"));
            }
        }
    }

    fn write(&mut self, target: ExprId) {
        let root = self.program.root(target);
        let (name, is_final, is_first) = match self.program[root].kind {
            ExprKind::Tuple(ref members) => return members.iter().for_each(|&member| self.write(member)),
            ExprKind::Static(id) => (&self.program[id].name, self.program[id].modifiers.is_final, false),
            ExprKind::Local(id) if root == target => {
                let is_first = self.state.as_mut().is_none_or(|state| state.remove(&id) == Some(true));
                (&self.program[id].name, self.program[id].is_final, is_first)
            }
            ExprKind::Local(id) => (&self.program[id].name, self.program[id].is_final, false),
            _ => return self.read([target]),
        };
        self.read([target]);
        if is_final && !is_first {
            let message = format!("`{}` is final, and so cannot be assigned again", name.text);
            self.errors.push(Diagnostic::error(self.program[target].span, message).label(name.span, "declared here"));
        }
    }
}
