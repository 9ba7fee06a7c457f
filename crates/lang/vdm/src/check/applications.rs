//! Calls, and applications of sequences and maps.

use verif_source::{Diagnostic, Span};

use super::conformance::fits;
use super::context::{Effects, Returns};
use super::warnings::Warning;
use super::{Checker, counted, expressions, names, references};
use crate::checked::Resolution;
use crate::syntax::{Expr, ExprKind, Release};
use crate::types::{Signature, Type};

pub fn apply(c: &mut Checker, callee: &Expr, arguments: &[Expr]) -> Type {
    let given = expressions::each(c, arguments);
    let ty = references::reference(c, callee, Some(&given));
    let forms = forms(c, &ty);
    let types = &c.spec.types;
    let takes = |form: &Signature| {
        form.parameters.len() == given.len() && given.iter().zip(&form.parameters).all(|(a, b)| types.overlaps(a, b))
    };
    let takes_any = forms.iter().any(takes);
    let is_empty =
        matches!(&ty, Type::Seq { element: part, .. } | Type::Map { from: part, .. } if **part == Type::Never);
    if types.is_formless(&ty) {
        return if ty == Type::Never { ty } else { Type::Any };
    }
    if types.as_operation(&ty, given.len()).is_some() {
        operation_call(c, callee);
    }
    match &forms[..] {
        _ if is_empty && !c.context.is_script => c.error(callee.span, "this is always empty, so it cannot be applied"),
        [] => c.mismatch(callee.span, "a function, an operation, a sequence or a map", &ty),
        [only] => {
            pass(c, callee.span, arguments, &only.parameters);
            only.result.clone()
        }
        _ if !takes_any => c.error(callee.span, format!("no alternative of {} takes these arguments", c.show(&ty))),
        // An argument can be an empty collection of any type, so even a form that does not seem to fit may be used.
        _ => Type::union(forms.into_iter().filter(|form| form.parameters.len() == given.len()).map(|form| form.result)),
    }
}

/// `pre_(f, …)`, which is true of anything that is no function.
pub fn precondition(c: &mut Checker, function: &Expr, arguments: &[Expr]) -> Type {
    let given = expressions::each(c, arguments);
    if let Type::Function { signature, .. } = references::reference(c, function, Some(&given))
        && matches!(c.spec.resolution(function), Some(Resolution::Callable(_)))
    {
        pass(c, function.span, arguments, &signature.parameters);
    }
    Type::BOOL
}

/// What each alternative of a type takes and gives when it is applied.
fn forms(c: &Checker, ty: &Type) -> Vec<Signature> {
    let form = |ty: &Type| match ty {
        Type::Seq { element, .. } => Some(Signature { parameters: vec![Type::NAT1], result: (**element).clone() }),
        Type::Map { from, to, .. } => Some(Signature { parameters: vec![(**from).clone()], result: (**to).clone() }),
        _ => ty.signature().map(|signature| (**signature).clone()),
    };
    c.spec.types.alternatives(ty).into_iter().filter_map(form).collect()
}

/// Compares checked arguments with the parameters of what stands at `callee`.
pub fn pass(c: &mut Checker, callee: Span, arguments: &[Expr], parameters: &[Type]) {
    if arguments.len() != parameters.len() {
        c.error(callee, format!("this takes {}, not {}", counted(parameters.len(), "argument"), arguments.len()));
        return;
    }
    arguments.iter().zip(parameters).for_each(|(argument, parameter)| fits(c, argument, parameter));
}

fn operation_call(c: &mut Checker, callee: &Expr) {
    let (ExprKind::Name(name) | ExprKind::Field(_, name)) = &callee.kind else {
        return effect(c, callee.span, "call an operation that may not be `pure`");
    };
    for meaning in references::referents(c, callee) {
        let operation =
            Some(meaning).filter(|it| matches!(it, Resolution::Callable(_))).and_then(Resolution::definition);
        match operation.filter(|&id| names::is_operation(c, id)) {
            Some(id) if references::is_constructor(c, id) && c.context.returns != Returns::Object => {
                let error = Diagnostic::error(name.span, "only a constructor can call a constructor");
                c.report(error.help(format!("`new {}(…)` makes an object", name.text)));
            }
            Some(id) if c.spec.definition(id).modifiers.is_pure => {}
            _ => effect(c, name.span, &format!("call `{name}`, which is not `pure`")),
        }
    }
}

/// Reports something that VDM-10 allows only in an operation that is not `pure`.
pub fn effect(c: &mut Checker, span: Span, action: &str) {
    match c.context.effects {
        _ if c.spec.release == Release::Classic || c.context.is_script => {}
        Effects::Any => {}
        Effects::PureOperation => _ = c.error(span, format!("a `pure` operation cannot {action}")),
        Effects::Functional => _ = c.error(span, format!("a function or an assertion cannot {action}")),
        Effects::Guard => c.warn(Warning::ImpureGuard, span, format!("a permission predicate should not {action}")),
    }
}
