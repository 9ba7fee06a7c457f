//! What Boogie must be told about the heap: which references exist, and which cells a call leaves alone.

use verif_ir::{Procedure, Program, Shape, Type, Var};

use super::expression::Expressions;

/// That each reference in `value` has been allocated in `heap`.
pub fn allocated(value: &str, ty: &Type, heap: &str) -> Option<String> {
    match ty {
        Type::Ref => Some(format!("{value} < Heap.next({heap})")),
        _ => may_hold_reference(ty).then(|| format!("Heap.latest({value}) < Heap.next({heap})")),
    }
}

fn may_hold_reference(ty: &Type) -> bool {
    match ty {
        Type::Seq(element) => may_hold_reference(element),
        Type::Record(fields) => fields.iter().any(|field| may_hold_reference(&field.1)),
        _ => matches!(ty, Type::Ref | Type::Any | Type::Function),
    }
}

/// The postconditions of an effectful procedure: it frees no cell, and changes none that it cannot reach.
pub fn of_procedure(expressions: &mut Expressions, procedure: &Procedure, heap: &str) -> Vec<String> {
    let program = expressions.program;
    let inputs = procedure.inputs.iter().enumerate().map(|(i, input)| (input, procedure.interface.shapes.get(i)));
    let globals = program.globals.iter().map(|global| (&global.old, Some(&global.shape)));
    let mut conditions = vec![format!("cell.r < Heap.next(old({heap}))")];
    for (root, shape) in inputs.chain(globals).filter(|(root, _)| may_hold_reference(root.ty())) {
        conditions.extend(out_of_reach(expressions, root, shape, heap));
    }
    let (now, then) = (format!("Heap.read({heap}, cell.r)"), format!("Heap.read(old({heap}), cell.r)"));
    vec![
        format!("Heap.next(old({heap})) <= Heap.next({heap})"),
        format!("(forall cell.r: Ref :: {{{now}}} {} ==> {now} == {then})", conditions.join(" && ")),
    ]
}

fn out_of_reach(expressions: &mut Expressions, root: &Var, shape: Option<&Shape>, heap: &str) -> Option<String> {
    let program = expressions.program;
    let is_flat = |shape: &Shape| !has_references(program, shape, &mut Vec::new());
    match shape.map(|shape| outermost(program, shape)) {
        Some(shape) if is_flat(shape) => None,
        Some(Shape::Ref(target)) if is_flat(target) && *root.ty() == Type::Ref => {
            Some(format!("cell.r != {}", expressions.variable(root)))
        }
        _ => Some(format!("!Heap.reaches(old({heap}), {}, cell.r)", expressions.boxed(root))),
    }
}

fn outermost<'a>(program: &'a Program, shape: &'a Shape) -> &'a Shape {
    match shape {
        Shape::Named(index) => outermost(program, &program.shapes[*index]),
        Shape::Where(inner, _) => outermost(program, inner),
        _ => shape,
    }
}

fn has_references(program: &Program, shape: &Shape, open: &mut Vec<usize>) -> bool {
    match shape {
        Shape::Of(ty) => may_hold_reference(ty),
        Shape::Null | Shape::Constant(_) | Shape::AtLeast(_) => false,
        Shape::Set(_) | Shape::Map(..) => true,
        Shape::NonEmpty(shape) => has_references(program, shape, open),
        Shape::Parameter | Shape::Ref(_) | Shape::Record { is_open: true, .. } => true,
        Shape::Function { result, is_effectful, .. } => *is_effectful || has_references(program, result, open),
        Shape::Seq(shape) | Shape::Where(shape, _) => has_references(program, shape, open),
        Shape::Record { fields, .. } => fields.iter().any(|field| has_references(program, &field.1, open)),
        Shape::Union(shapes) => shapes.iter().any(|shape| has_references(program, shape, open)),
        Shape::Named(index) if open.contains(index) => false,
        Shape::Named(index) => {
            open.push(*index);
            has_references(program, &program.shapes[*index], open)
        }
    }
}
