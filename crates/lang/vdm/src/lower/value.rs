//! Value definitions, and the first values of states and static variables.

use verif_ir::{Duty, Interface, Procedure, ProcedureId, Term};

use super::conversion::Operand;
use super::frame::Frame;
use super::output::{Job, Output};
use super::scope::Site;
use super::{binding, completion, contract, datatype, expression, outline, pattern, record, state, terms};
use crate::checked::{BinderId, DefinitionId, DefinitionKind, Resolution, Specification};
use crate::statement;
use crate::syntax::{Binary, Expr, ExprKind, Literal, Node};
use crate::types::Type;

pub fn binders(spec: &Specification, id: DefinitionId) -> Vec<BinderId> {
    let DefinitionKind::Value(value) = &spec.definition(id).kind else { return Vec::new() };
    pattern::binders(spec, &value.pattern)
}

/// The type of the values of its names together.
pub fn packed_type(spec: &Specification, id: DefinitionId) -> Type {
    match &Vec::from_iter(binders(spec, id).into_iter().map(|binder| spec.binder(binder).ty.clone()))[..] {
        [] => Type::Void,
        [only] => only.clone(),
        several => Type::Product(several.into()),
    }
}

pub fn read(f: &mut Frame, id: DefinitionId, binder: BinderId) -> Term {
    let (spec, names) = (f.spec, binders(f.spec, id));
    if let (DefinitionKind::Value(value), [only]) = (&spec.definition(id).kind, &names[..])
        && let ExprKind::Literal(literal) = &value.value.kind
        && !matches!(literal, Literal::Text(_))
        && spec.types.is_subtype(spec.type_of(&value.value), &spec.binder(*only).ty)
        && spec.binder_of(&value.pattern).is_some()
    {
        return expression::literal(literal);
    }
    let packed = match !state::has_plain_start(f.out, id) {
        true => f.out.slot(id).var.term(),
        false => {
            let sort = f.out.sort(&packed_type(spec, id));
            f.call(Job::Initial(id), &spec.definition(id).name, sort, Duty::Assume, Vec::new())
        }
    };
    terms::unpack(&packed, names.len()).remove(names.iter().position(|name| *name == binder).expect("it has the name"))
}

/// The `e` of `init s == s = e`.
pub fn first_state(spec: &Specification, id: DefinitionId) -> Option<&Expr> {
    let init = datatype::init(spec, id)?;
    let (ExprKind::Binary(Binary::Equal, left, right), Some(binder)) = (&init.body.kind, spec.binder_of(&init.pattern))
    else {
        return None;
    };
    let is_state =
        |node: Node| matches!(node, Node::Expr(expr) if spec.resolution(expr) == Some(Resolution::Local(binder)));
    let is_equation =
        |(name, value): &(&Expr, &Expr)| is_state(Node::Expr(name)) && !Node::Expr(value).descendants().any(is_state);
    [(&**left, &**right), (&**right, &**left)].into_iter().find(is_equation).map(|sides| sides.1)
}

fn first_value(f: &mut Frame, id: DefinitionId, ty: &Type) -> Term {
    let (spec, sort) = (f.spec, f.out.sort(ty));
    match (&spec.definition(id).kind, outline::body(spec, id), first_state(spec, id)) {
        (DefinitionKind::Value(value), ..) => {
            binding::define_value(f, value);
            terms::pack(binders(spec, id).iter().map(|binder| f.scope.values[binder].clone()).collect())
        }
        (_, Some(Node::Expr(initial)), _) => Operand::of(f, initial).narrowed(f, ty),
        (_, _, Some(first)) => {
            let init = datatype::init(spec, id).expect("the state has the clause");
            let goal = format!("is_({}, {})", statement::expression(spec, first), f.show_type(ty));
            let obligation = f.obligation("state init", Site { node: first.span, at: init.pattern.span }, goal);
            f.out.totalities.extend(obligation.zip(Some(init.body.span)));
            Operand::of(f, first).narrowed(f, ty)
        }
        _ if datatype::init(spec, id).is_some() => f.unknown(sort),
        _ => blank(f, id),
    }
}

/// What a slot holds when nothing gives it a value.
pub fn blank(f: &mut Frame, id: DefinitionId) -> Term {
    let DefinitionKind::State(..) = f.spec.definition(id).kind else {
        return terms::filler(&f.out.sort(&state::slot_type(f.spec, id)));
    };
    let fields = f.spec.types.fields(id).iter().map(|field| terms::filler(&f.out.sort(&field.ty))).collect();
    record::build(f.out, id, fields)
}

/// The procedure of [`Job::Initial`].
pub fn initial(out: &mut Output, procedure: ProcedureId, id: DefinitionId) -> Procedure {
    let mut f = Frame::of(out, procedure, id);
    let (effect, ty) = (f.out.effects.of(id), state::slot_type(f.spec, id));
    let (interface, outcome) = completion::interface(&mut f, effect, &ty);
    let interface = Interface { is_hidden: contract::is_hidden(&f, &id.into()), ..interface };
    if !f.is_effectful {
        let value = first_value(&mut f, id, &ty);
        return f.giving(value, Vec::new(), interface);
    }
    f.copies_reads = true;
    completion::run(&mut f, (&interface, &outcome), &ty, |f| {
        let value = first_value(f, id, &ty);
        completion::give(f, &value);
    });
    f.finish(Vec::new(), interface)
}
