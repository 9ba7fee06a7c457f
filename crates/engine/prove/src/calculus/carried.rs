//! The variables and the fields that one pass of a loop can hand to the next.

use verif_ir::{
    CallStatement, Callee, Global, Loop, LoopId, Map, Name, Op, Program, Set, Statement, StatementKind, Term, Var,
};

/// What is assigned on the paths that lead back to the top. An assignment just before a `Return` is not among it.
pub(super) fn carried(inner: &Loop, globals: &[Global]) -> Set<Var> {
    Flow { globals, breaks: Map::default() }.block(&inner.body, Set::default()).unwrap_or_default()
}

/// The only fields of older cells that a loop can change, if its text and its callees tell.
pub(super) fn fields_written(program: &Program, inner: &Loop, heap: &Var) -> Option<Vec<Name>> {
    let mut written = Some(Set::default());
    Statement::visit(&inner.body, &mut |statement| {
        let more = match &statement.kind {
            StatementKind::Assign(var, value) if var == heap => field_of(value, heap),
            StatementKind::Call(CallStatement { callee: Callee::Procedure(id, _), .. }) => {
                program[*id].interface.writes.clone()
            }
            StatementKind::Call(_) => None,
            _ => (statement.assigned() != Some(heap)).then(Vec::new),
        };
        written = written.take().zip(more).map(|(known, more)| known.into_iter().chain(more).collect());
    });
    written.map(Vec::from_iter)
}

/// The field that a new value of the heap has written, or none if it has a new cell.
fn field_of(value: &Term, heap: &Var) -> Option<Vec<Name>> {
    match value.as_app()? {
        (Op::Allocate, [before, _]) if *before == **heap => Some(Vec::new()),
        (Op::Write, [before, cell, content]) if *before == **heap => match content.as_app()? {
            (Op::Set(name), [old, _]) if *old == Term::app(Op::Read, [before.clone(), cell.clone()]) => {
                Some(vec![name.clone()])
            }
            _ => None,
        },
        _ => None,
    }
}

struct Flow<'a> {
    globals: &'a [Global],
    /// What is assigned on the paths that have left each block.
    breaks: Map<LoopId, Set<Var>>,
}

fn join(a: Option<Set<Var>>, b: Option<Set<Var>>) -> Option<Set<Var>> {
    a.into_iter().chain(b).reduce(|a, b| a.into_iter().chain(b).collect())
}

impl Flow<'_> {
    /// What is assigned on the paths that run off the block's end, if any does.
    fn block(&mut self, block: &[Statement], assigned: Set<Var>) -> Option<Set<Var>> {
        block.iter().try_fold(assigned, |assigned, statement| self.statement(statement, assigned))
    }

    fn statement(&mut self, statement: &Statement, mut assigned: Set<Var>) -> Option<Set<Var>> {
        assigned.extend(statement.assigned().cloned());
        match &statement.kind {
            StatementKind::Assign(..)
            | StatementKind::Havoc(_)
            | StatementKind::Assume(_)
            | StatementKind::Check(..) => {}
            StatementKind::Call(_) | StatementKind::Spawn(_) | StatementKind::Await(_) => {
                assigned.extend(self.globals.iter().filter(|global| !global.is_final).map(|global| global.var.clone()));
            }
            StatementKind::If(_, then, otherwise) => {
                return join(self.block(then, assigned.clone()), self.block(otherwise, assigned));
            }
            StatementKind::Labelled(id, body) => return join(self.block(body, assigned), self.breaks.swap_remove(id)),
            StatementKind::Loop(inner) => {
                let repeated = self.block(&inner.body, assigned).unwrap_or_default();
                // Any way out may come after a full pass.
                self.breaks.values_mut().for_each(|leaving| leaving.extend(repeated.iter().cloned()));
                return self.breaks.swap_remove(&inner.id);
            }
            StatementKind::Break(id) => {
                self.breaks.entry(*id).or_default().extend(assigned);
                return None;
            }
            StatementKind::Return => return None,
        }
        Some(assigned)
    }
}
