//! A counterexample as a script that repeats it, such as `&int p = new 0; set(p, p)`.

use verif_ir::{FunctionBody, Invocation, Map, Tag, Value};

use super::Printer;
use super::value::literal;
use crate::lower::{self, Job};
use crate::modules::ModuleId;
use crate::typed::{Instance, Program};
use crate::types::relation::{Rule, is_subtype};
use crate::types::{Kind, Signature, Type};

struct Script<'a> {
    printer: &'a Printer,
    program: &'a mut Program,
    cells: &'a [Value],
    /// The variable of each cell that has been declared, and its type.
    names: Map<usize, (String, Type)>,
    /// The variables to declare, each with its type and its value.
    declarations: Vec<[String; 3]>,
    /// The cells that are being written, and those that were first written with null for a reference to one of them.
    open: Vec<(usize, Type)>,
    unfinished: Map<usize, Type>,
    /// Whether the text so far is ambiguous, or has a variable where a constraint is wanted.
    needs_cast: bool,
}

pub fn write(
    printer: &Printer,
    program: &mut Program,
    job: &Job,
    args: &[Value],
    cells: &[Value],
) -> Option<Invocation> {
    let mut script = Script {
        printer,
        program,
        cells,
        names: Map::default(),
        declarations: Vec::new(),
        open: Vec::new(),
        unfinished: Map::default(),
        needs_cast: false,
    };
    let (inputs, last) = match job {
        Job::Callable(instance) => script.call(instance, args)?,
        Job::Constraint(ty) => {
            let Kind::Named(id, arguments) = script.program.types.kind(*ty) else { return None };
            let ty = script.program.types.intern(Kind::Named(id, vec![Type::INT; arguments.len()].into()));
            let subject = &script.program[script.program.constraints[id.0].subject].name.text;
            let name = if subject.is_empty() { "value".to_string() } else { subject.to_string() };
            let value = script.value(args.first()?, ty, None)?;
            (vec![(name, value.clone())], format!("({}) {value}", script.spell(ty)))
        }
        Job::Constant(id) | Job::Initialiser(id) => (Vec::new(), script.program[*id].name.text.to_string()),
        Job::Start => (Vec::new(), "true".into()),
        Job::Predicate(_) | Job::Signatures(_) | Job::Closure(..) | Job::Guard(_) | Job::Script => return None,
    };
    let mut links = Vec::new();
    for (address, target) in std::mem::take(&mut script.unfinished) {
        let content = script.typed_value(cells.get(address)?, target, None, false)?.1;
        links.push((format!("*{}", script.names.get(&address)?.0), content));
    }
    let declared = script.declarations.iter().map(|[ty, name, value]| format!("{ty} {name} = {value}; "));
    let expression =
        declared.chain(links.iter().map(|(cell, content)| format!("{cell} = {content}; "))).chain([last]).collect();
    let defined = script.declarations.into_iter().map(|[_, name, value]| (name, value)).chain(links);
    Some(Invocation {
        is_set_up: false,
        state: Vec::new(),
        inputs: defined.chain(inputs.into_iter().filter(|(name, value)| name != value)).collect(),
        expression,
    })
}

impl Script<'_> {
    fn spell(&self, ty: Type) -> String {
        self.program.types.spell(ty, &self.printer.type_qualifiers)
    }

    /// A template is tested with integers.
    fn call(&mut self, instance: &Instance, args: &[Value]) -> Option<(Vec<(String, String)>, String)> {
        let callable = self.program[instance.callable].clone();
        let arguments = vec![Type::INT; callable.template.len()];
        let parameters =
            self.program.signature(&Instance { callable: instance.callable, arguments: arguments.clone() }).parameters;
        let rivals = self
            .program
            .callables
            .iter()
            .filter(|other| other.module == ModuleId::ENTRY && other.name.text == callable.name.text);
        let is_overloaded = rivals.filter(|other| other.parameters.len() == parameters.len()).count() > 1;
        let (mut inputs, mut texts) = (Vec::new(), Vec::new());
        for ((&local, &ty), arg) in callable.parameters.iter().zip(parameters.iter()).zip(args) {
            let name = self.program[local].name.text.to_string();
            let (plain, exact) = self.typed_value(arg, ty, Some(&name), is_overloaded)?;
            inputs.push((name, plain));
            texts.push(exact);
        }
        let template =
            if arguments.is_empty() { String::new() } else { format!("<{}>", vec!["int"; arguments.len()].join(", ")) };
        let call = format!("{}{template}({})", callable.name.text, texts.join(", "));
        let result = self.program.signature(&Instance { callable: instance.callable, arguments }).result;
        let has_twin = self.program.callables.iter().any(|other| {
            other.name.text == callable.name.text
                && other.signature.parameters == callable.signature.parameters
                && other.name.span != callable.name.span
        });
        Some((
            inputs,
            if has_twin && result != Type::UNIT {
                format!("{} _result = {call}; _result", self.spell(result))
            } else {
                call
            },
        ))
    }

    /// The value's text, and the same with a cast if one is needed.
    fn typed_value(
        &mut self,
        value: &Value,
        ty: Type,
        name: Option<&str>,
        needs_cast: bool,
    ) -> Option<(String, String)> {
        let outer = std::mem::replace(&mut self.needs_cast, needs_cast);
        let text = self.value(value, ty, name)?;
        let needs_cast = std::mem::replace(&mut self.needs_cast, outer);
        Some((text.clone(), if needs_cast { format!("({}) {text}", self.spell(ty)) } else { text }))
    }

    /// `name` is for the variable of a reference, if this is one that has none yet.
    fn value(&mut self, value: &Value, ty: Type, name: Option<&str>) -> Option<String> {
        let content = value.content();
        let members = self.program.types.members(ty);
        let mut shapes: Vec<Kind> = members.into_iter().map(|member| self.program.types.shape(member)).collect();
        shapes.retain(|shape| lower::tags(shape).is_some_and(|tags| tags.iter().all(|tag| has(value, tag))));
        self.needs_cast |= shapes.len() > 1;
        let shape = shapes.first().cloned().unwrap_or(Kind::Any);
        match (content, shape) {
            (Value::Ref(address), _) if self.open.iter().any(|cell| cell.0 == *address) => {
                self.unfinished.extend(self.open.last().copied());
                is_subtype(&mut self.program.types, Type::NULL, ty, Rule::Certain).then(|| "null".into())
            }
            (Value::Ref(address), shape) => {
                let target = if let Kind::Reference(target) = shape { target } else { Type::ANY };
                let (variable, declared) = self.cell(*address, target, name)?;
                self.needs_cast |= !is_subtype(&mut self.program.types, declared, ty, Rule::Unambiguous);
                Some(variable)
            }
            (Value::Function(function), _) => {
                let ty = *self.printer.origins.signatures.get_index(function.signature as usize)?;
                let (FunctionBody::Constant(result), Kind::Callable(own)) =
                    (&function.body, self.program.types.kind(ty))
                else {
                    return None;
                };
                self.lambda(
                    if let Some(Kind::Callable(wanted)) = shapes.first().filter(|_| shapes.len() == 1) {
                        wanted
                    } else {
                        &own
                    },
                    result,
                )
            }
            (Value::Record(record), shape) => {
                let fields = lower::fields(&shape);
                let part = |name| fields.iter().find(|field| field.0 == name).map_or(Type::ANY, |field| field.1);
                let parts = record
                    .names
                    .iter()
                    .zip(&record.values)
                    .map(|(name, field)| self.value(field, part(name.clone()), None));
                Some(literal(content, parts.collect::<Option<_>>()?))
            }
            (_, shape) => {
                let element = if let Kind::Array(element) = shape { element } else { Type::ANY };
                let parts = content.parts().iter().map(|part| self.value(part, element, None));
                Some(literal(content, parts.collect::<Option<_>>()?))
            }
        }
    }

    fn lambda(&mut self, signature: &Signature, result: &Value) -> Option<String> {
        let parameters = signature.parameters.iter().enumerate().map(|(i, &ty)| format!("{} _{i}", self.spell(ty)));
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        Some(format!("&({parameters} -> {})", self.typed_value(result, signature.result, None, false)?.1))
    }

    fn cell(&mut self, address: usize, target: Type, name: Option<&str>) -> Option<(String, Type)> {
        if let Some(known) = self.names.get(&address) {
            return Some(known.clone());
        }
        self.open.push((address, target));
        let content = self.typed_value(self.cells.get(address)?, target, None, false)?.1;
        self.open.pop();
        let name = name.map_or_else(|| format!("_cell{}", self.declarations.len() + 1), str::to_string);
        let reference = self.program.types.intern(Kind::Reference(target));
        self.declarations.push([self.spell(reference), name.clone(), format!("new {content}")]);
        self.names.insert(address, (name.clone(), reference));
        Some((name, reference))
    }
}

fn has(value: &Value, tag: &Tag) -> bool {
    verif_ir::Op::Has(tag.clone()).apply(&[value.boxed()]) == Ok(true.into())
}
