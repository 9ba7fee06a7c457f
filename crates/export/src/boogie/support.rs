//! The parts of the core for which the Boogie prelude has no theory.

use verif_ir::{Kind, Op, Program, Tag, Term, Type};

/// The first such part that the program uses, in words for a user.
pub(super) fn lacks(program: &Program) -> Option<&'static str> {
    let vars = program.procedures.iter().flat_map(|procedure| procedure.vars());
    let vars = vars.chain(program.globals.iter().map(|global| &global.var)).map(|var| &**var);
    let mut found = None;
    Term::visit(vars.chain(program.procedures.iter().flat_map(|procedure| procedure.terms())), |term| {
        found = found.or_else(|| in_type(term.ty())).or_else(|| in_term(term));
        found.is_none()
    });
    let existence = program.existences.first().map(|_| "obligations that a value exists");
    found.or(existence).or(program.terminations.first().map(|_| "obligations that a recursion or a loop ends"))
}

fn in_type(ty: &Type) -> Option<&'static str> {
    match ty {
        Type::Set(_) => Some("sets"),
        Type::Map(_) => Some("maps"),
        Type::Char => Some("characters"),
        Type::Quote => Some("quotes"),
        Type::Seq(element) => in_type(element),
        Type::Record(fields) => fields.iter().find_map(|(_, ty)| in_type(ty)),
        _ => None,
    }
}

fn in_term(term: &Term) -> Option<&'static str> {
    match term.kind() {
        Kind::Bound(..) => Some("local definitions and comprehensions"),
        Kind::Quantified(_, vars, _) => vars.iter().find_map(|var| in_type(var.ty())),
        Kind::App(Op::Concat | Op::Slice | Op::Reverse, _) => Some("operators on whole sequences"),
        Kind::App(Op::IsInteger | Op::IsRational, _) => Some("type tests on real numbers"),
        Kind::App(Op::Coerce(to), from) if [to, from[0].ty()].contains(&&Type::Real) => {
            Some("real numbers in other types")
        }
        Kind::App(Op::Foreign(_), _) => Some("built-in library functions"),
        Kind::App(Op::Has(Tag::Number | Tag::Char | Tag::Quote | Tag::Set | Tag::Map), _) => Some("such type tests"),
        _ => None,
    }
}
