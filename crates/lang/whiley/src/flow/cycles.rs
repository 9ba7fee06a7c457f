//! No static variable may need its own value.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use verif_source::Diagnostic;

use crate::syntax::Name;
use crate::typed::{ExprKind, Program};

pub fn check(program: &Program, errors: &mut Vec<Diagnostic>) {
    let mut needs = DiGraphMap::<usize, ()>::new();
    for (id, variable) in program.statics.iter().enumerate() {
        for expr in variable.value.into_iter().flat_map(|value| program.descendants(value)) {
            if let ExprKind::Static(needed) = expr.kind {
                needs.add_edge(id, needed.0, ());
            }
        }
    }
    let cycles =
        kosaraju_scc(&needs).into_iter().filter(|group| group.len() > 1 || needs.contains_edge(group[0], group[0]));
    errors.extend(cycles.flatten().map(|id| error(&program.statics[id].name)));
}

pub fn error(name: &Name) -> Diagnostic {
    Diagnostic::error(name.span, format!("the value of `{}` depends on itself", name.text))
}
