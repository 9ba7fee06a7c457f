//! The clauses of a type or a state: `inv`, `init`, `eq` and `ord`, and what must be true of them.

use verif_ir::{Existence, Interface, Procedure, ProcedureId, Term, Var};

use super::conversion::{Operand, condition};
use super::frame::Frame;
use super::output::{Job, Output};
use super::scope::{Site, place_of_clause};
use super::terms::{self, all, any, implies, not};
use super::{call, contract, equality, order, pattern, signature};
use crate::checked::{DefinitionId, DefinitionKind, Derived, Specification};
use crate::statement;
use crate::syntax::{Expr, Pattern, Predicate};
use crate::types::Type;

pub const EQUIVALENCE: &str = "equivalence relation";
pub const STRICT_ORDER: &str = "strict order";
pub const TOTAL_ORDER: &str = "total order";

pub fn init(spec: &Specification, id: DefinitionId) -> Option<&Predicate> {
    if let DefinitionKind::State(state, _) = &spec.definition(id).kind { state.init.as_ref() } else { None }
}

pub fn text(spec: &Specification, id: DefinitionId, clause: Derived) -> (Vec<&Pattern>, &Expr) {
    let predicate = match clause {
        Derived::Inv => signature::type_definition(spec, id).and_then(|definition| definition.invariant.as_ref()),
        Derived::Init => init(spec, id),
        _ => {
            let relation = signature::relation(spec, id, clause);
            return (vec![&relation.left, &relation.right], &relation.body);
        }
    };
    predicate.map(|predicate| (vec![&predicate.pattern], &predicate.body)).expect("the clause is there")
}

pub fn clause(out: &mut Output, procedure: ProcedureId, clause: Derived, id: DefinitionId) -> Procedure {
    let (spec, heading) = (out.spec, signature::heading(out.spec, id, Some(clause)));
    let mut f = Frame::of(out, procedure, id);
    let interface = Interface { is_hidden: contract::is_hidden(&f, &id.into()), ..Interface::default() };
    if let Derived::Min | Derived::Max = clause {
        let (a, b) = (f.out.variable("a", &heading.result), f.out.variable("b", &heading.result));
        let is_first = any([order::precedes(f.out, id, &a, &b), equality::between(f.out, &a, &b, &heading.result)]);
        let (first, second) = if clause == Derived::Min { (&a, &b) } else { (&b, &a) };
        return f.giving(terms::ite(&is_first, first.term(), second.term()), vec![a, b], interface);
    }
    let (patterns, body) = text(spec, id, clause);
    let inputs = Vec::from_iter(
        patterns.iter().zip(heading.parameters()).map(|(own, ty)| f.out.variable(pattern::name(own), ty)),
    );
    f.scope.context.extend(inputs.iter().map(Var::term));
    let at = if clause == Derived::Inv { spec.definition(id).at } else { place_of_clause(body) };
    contract::totality(&mut f, at, body, &Type::BOOL);
    for ((own, input), ty) in patterns.into_iter().zip(&inputs).zip(heading.parameters()) {
        pattern::insist(
            &mut f,
            "function parameter patterns",
            own,
            Operand::made(input.term(), ty.clone(), own.span.into(), "arg"),
        );
    }
    let holds = condition(&mut f, body);
    f.giving(holds, inputs, interface)
}

/// That some value meets the type's invariant, or for [`Derived::Init`] that some state can be the first.
pub fn satisfiability(out: &mut Output, procedure: ProcedureId, clause: Derived, id: DefinitionId) -> Procedure {
    let (spec, definition) = (out.spec, out.spec.definition(id));
    let (mut f, (patterns, body)) = (Frame::of(out, procedure, id), text(spec, id, clause));
    let (kind, ty, at) = match clause {
        Derived::Inv => ("invariant satisfiability", spec.types.underlying(id), definition.at),
        _ => ("state init", Type::Record(id), patterns[0].span),
    };
    let value = f
        .out
        .variable(Some(pattern::name(patterns[0])).filter(|name| !name.is_empty()).unwrap_or(&definition.name), &ty);
    let goal = format!(
        "exists {} : {} & {}",
        statement::pattern(spec, patterns[0]),
        f.show_type(&ty),
        statement::expression(spec, body)
    );
    let obligation = f.obligation(kind, Site { node: definition.at, at }, goal);
    f.out.existences.extend(obligation.map(|obligation| Existence { obligation, predicate: procedure, given: 0 }));
    let name = format!("{}{}", clause.prefix(), definition.name);
    let holds = call::predicate(&mut f, Job::Derived(clause, id.into()), &name, vec![value.term()]);
    f.giving(holds, vec![value], Interface { is_hidden: true, ..Interface::default() })
}

/// What a law says of `x`, `y` and `z`, where `named` gives the name of the clause with a prefix.
pub fn law_text(law: &str, named: impl Fn(&str) -> String) -> String {
    let (eq, ord) = (named("eq_"), named("ord_"));
    match law {
        EQUIVALENCE => {
            format!("{eq}(x, x) and ({eq}(x, y) => {eq}(y, x)) and ({eq}(x, y) and {eq}(y, z) => {eq}(x, z))")
        }
        STRICT_ORDER => format!("not {ord}(x, x) and ({ord}(x, y) and {ord}(y, z) => {ord}(x, z))"),
        _ => format!("{ord}(x, y) or {ord}(y, x) or x = y"),
    }
}

pub fn law(out: &mut Output, procedure: ProcedureId, id: DefinitionId, law: &'static str) -> Procedure {
    let (mut f, count) = (Frame::of(out, procedure, id), if law == TOTAL_ORDER { 2 } else { 3 });
    let (spec, ty) = (f.spec, order::declared(f.spec, id));
    let inputs = Vec::from_iter(["x", "y", "z"][..count].iter().map(|name| f.out.variable(name, &ty)));
    let (x, y, z) = (&inputs[0], &inputs[1], &inputs[count - 1]);
    let clause = if law == EQUIVALENCE { Derived::Eq } else { Derived::Ord };
    let is_equal = equality::between(f.out, x, y, &ty);
    let name = format!("{}{}", clause.prefix(), spec.definition(id).name);
    let mut related = |a: &Term, b: &Term| {
        call::predicate(&mut f, Job::Derived(clause, id.into()), &name, vec![a.clone(), b.clone()])
    };
    let is_transitive = implies(&all([related(x, y), related(y, z)]), related(x, z));
    let holds = match law {
        EQUIVALENCE => all([related(x, x), implies(&related(x, y), related(y, x)), is_transitive]),
        STRICT_ORDER => all([not(&related(x, x)), is_transitive]),
        _ => any([related(x, y), related(y, x), is_equal]),
    };
    let names = ["x", "y", "z"][..count].join(", ");
    let goal = format!(
        "forall {names} : {} & {}",
        f.show_type(&ty),
        law_text(law, |prefix| statement::name(f.spec, id, prefix))
    );
    let site = Site { node: spec.definition(id).at, at: signature::relation(spec, id, clause).left.span };
    f.require(law, site, holds, goal);
    f.giving(terms::truth(true), inputs, Interface::default())
}
