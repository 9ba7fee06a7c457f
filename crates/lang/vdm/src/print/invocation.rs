//! A counterexample as text that repeats it: a call, after a block that builds the objects which it needs.

use verif_ir::{FunctionBody, Invocation, Map, RecordValue, Value};

use super::Printer;
use super::value::address;
use crate::checked::{DefinitionId, DefinitionKind, Derived, ModuleId};
use crate::lower::{self, APPLY, CLASS, Instance, Job, OBJECT, Opening, Origin, PRE};
use crate::statement;
use crate::types::Type;

struct Script<'p> {
    printer: &'p Printer,
    /// The class of each object that has been met, by its address. The n-th is named `objN`.
    objects: Map<usize, ModuleId>,
    inputs: Vec<(String, String)>,
    assignments: Vec<String>,
    functions: usize,
}

pub fn write(printer: &Printer, origin: &Origin, args: &[Value], cells: &[Value]) -> Option<Invocation> {
    let spec = &printer.spec;
    let mut script =
        Script { printer, objects: Map::default(), inputs: Vec::new(), assignments: Vec::new(), functions: 0 };
    let (own, captured) = args.split_at(args.len().checked_sub(origin.captured.len())?);
    let ((call, has_value), mut state) = (script.call(origin, own)?, Vec::new());
    for (var, value) in origin.captured.iter().zip(captured).filter(|pair| *pair.0.ty() != verif_ir::Type::Heap) {
        let slot = *printer.origins.slots.get(var)?;
        for (variable, value) in printer.variables(slot, value)? {
            let (name, text) = (lower::qualified(spec, variable, ""), script.value(&value)?);
            match lower::is_class(spec, spec.definition(slot).module) {
                true => script.assignments.push(format!("{name} := {text}")),
                false => state.push((name.clone(), text.clone())),
            }
            script.inputs.extend(lower::is_class(spec, spec.definition(slot).module).then_some((name, text)));
        }
    }
    script.fill(cells)?;
    let Script { objects, inputs, assignments, .. } = script;
    if !objects.is_empty() && !printer.origins.are_objects_sound {
        return None;
    }
    let declare =
        |(n, class): (usize, &ModuleId)| format!("dcl obj{} : {1} := new {1}!(); ", n + 1, spec.module(*class).name);
    let mut before = String::from_iter(objects.values().enumerate().map(declare));
    if !assignments.is_empty() {
        before += &format!("atomic ({}); ", assignments.join("; "));
    }
    let expression =
        if before.is_empty() { call } else { format!("({before}{}{call})", if has_value { "return " } else { "" }) };
    let is_set_up = !(state.is_empty() && assignments.is_empty());
    Some(Invocation { inputs, state, expression, is_set_up })
}

impl Script<'_> {
    fn value(&mut self, value: &Value) -> Option<String> {
        self.printer.values.write(value, &mut |record| match record.get(&CLASS.into()).map(Value::content) {
            Some(Value::Quote(name)) => {
                let class =
                    self.printer.spec.module_ids().find(|&class| *self.printer.spec.module(class).name == **name)?;
                Some(format!("obj{}", self.objects.insert_full(address(record.get(&OBJECT.into())?)?, class).0 + 1))
            }
            _ => self.function(record),
        })
    }

    fn ty(&self, ty: &Type) -> String {
        let spec = &self.printer.spec;
        let open =
            Vec::from_iter(spec.definitions.iter().flat_map(|definition| definition.type_parameters.iter().cloned()));
        spec.types.display(&ty.substitute(&open, &vec![Type::INT; open.len()]), None)
    }

    /// A function that a test has made up gives one result, and accepts all arguments or none.
    fn function(&mut self, record: &RecordValue) -> Option<String> {
        let part = |name: &str| match record.get(&name.into())?.content() {
            Value::Function(function) if let FunctionBody::Constant(result) = &function.body => {
                Some((function.signature, result))
            }
            _ => None,
        };
        let ((signature, result), (_, accepts)) = (part(APPLY)?, part(PRE)?);
        let ty = self.printer.origins.signatures.get_index(signature as usize)?;
        let (Type::Function { signature, .. }, result) = (ty, self.value(result)?) else { return None };
        if accepts.content().as_bool()? && !signature.parameters.is_empty() {
            let binds = Vec::from_iter(signature.parameters.iter().map(|ty| format!("- : {}", self.ty(ty))));
            return Some(format!("(lambda {} & {result})", binds.join(", ")));
        }
        self.functions += 1;
        let (name, blanks) = (format!("fun{}", self.functions), vec!["-"; signature.parameters.len()].join(", "));
        let pre = if accepts.content().as_bool()? { "" } else { " pre false" };
        Some(format!("(let {name} : {} {name}({blanks}) == {result}{pre} in {name})", self.ty(ty)))
    }

    /// Assigns the variables of each object, and so meets further objects.
    fn fill(&mut self, cells: &[Value]) -> Option<()> {
        let (spec, mut next) = (&self.printer.spec, 0);
        while let Some((&cell, &class)) = self.objects.get_index(next) {
            next += 1;
            let (Value::Record(content), mut shown) = (cells.get(cell)?.content(), Vec::new()) else { return None };
            let variables = lower::variables(spec, class);
            for &variable in &variables {
                let (own, qualified) = (&spec.definition(variable).name, lower::qualified(spec, variable, ""));
                let is_unique = variables.iter().filter(|&&other| spec.definition(other).name == *own).count() == 1;
                let (text, name) = (
                    self.value(content.get(&qualified.as_str().into())?)?,
                    if is_unique { own.to_string() } else { qualified },
                );
                self.assignments.push(format!("obj{next}.{name} := {text}"));
                shown.push(format!("{name} := {text}"));
            }
            self.inputs.push((format!("obj{next}"), format!("{}{{{}}}", spec.module(class).name, shown.join(", "))));
        }
        Some(())
    }

    /// The text of the call, and whether it has a value.
    fn call(&mut self, origin: &Origin, args: &[Value]) -> Option<(String, bool)> {
        let spec = &self.printer.spec;
        if let Job::Scenario(module, opening) = origin.job {
            return Some((self.scenario(module, opening, args)?, false));
        }
        let mut texts = args.iter().map(|arg| self.value(arg)).collect::<Option<Vec<_>>>()?;
        let names = self.printer.input_names(origin);
        self.inputs.extend(names.into_iter().zip(texts.iter().cloned()));
        Some(match &origin.job {
            Job::Callable(instance) => {
                let has_value = lower::heading(spec, instance.id, None).result != Type::Void;
                (self.application(origin, instance, None, texts, args), has_value)
            }
            Job::Promise(instance) => (self.application(origin, instance, Some(Derived::Post), texts, args), true),
            Job::Derived(clause, instance) => {
                let is_record = matches!(spec.definition(instance.id).ty, Type::Record(_));
                if is_record && matches!(clause, Derived::Inv | Derived::Init) {
                    texts[0] = texts[0].replacen('(', "!(", 1);
                }
                (self.application(origin, instance, Some(*clause), texts, args), true)
            }
            Job::New(class, constructor) => (self.construction(*class, *constructor, texts), true),
            // What it reads has its value from the initialisation, and not from a test.
            Job::Initial(_) if !origin.captured.is_empty() => return None,
            Job::Initial(id) => {
                let definition = spec.definition(*id);
                let name = match definition.kind {
                    DefinitionKind::State(..) => lower::qualified(spec, *lower::fields(spec, *id).first()?, ""),
                    DefinitionKind::Value(_) => {
                        lower::binders(spec, *id).first().map(|_| lower::qualified(spec, *id, ""))?
                    }
                    _ => lower::qualified(spec, *id, ""),
                };
                (name, true)
            }
            Job::Law(id, law) => {
                let ty = self.ty(&spec.definition(*id).ty);
                let bindings = ["x", "y", "z"].iter().zip(texts).map(|(name, text)| format!("{name} : {ty} = {text}"));
                let law = lower::law_text(law, |prefix| lower::qualified(spec, *id, prefix));
                (format!("let {} in let true = ({law}) in true", Vec::from_iter(bindings).join(", ")), true)
            }
            _ => return None,
        })
    }

    fn construction(&self, class: ModuleId, constructor: Option<DefinitionId>, texts: Vec<String>) -> String {
        let (bindings, texts) = constructor.map_or((String::new(), Vec::new()), |id| self.typed(id, texts));
        format!("{bindings}new {}({})", self.printer.spec.module(class).name, texts.join(", "))
    }

    /// A block that makes an object, if there is to be one, and then makes the calls.
    fn scenario(&mut self, module: ModuleId, opening: Opening, args: &[Value]) -> Option<String> {
        let (spec, (calls, given)) = (&self.printer.spec, args.split_last()?);
        let given = given.iter().map(|arg| self.value(arg)).collect::<Option<Vec<_>>>()?;
        let made = match opening {
            Opening::State => None,
            Opening::New(constructor) => Some(self.construction(module, constructor, given)),
            Opening::Given(n) => Some(statement::expression(spec, &spec.module(module).annotations.objects[n])),
        };
        let mut steps =
            Vec::from_iter(made.iter().map(|made| format!("dcl obj : {} := {made}", spec.module(module).name)));
        let (operations, calls, mut shown) = (lower::operations(spec, module), calls.content().parts(), Vec::new());
        for (n, call) in calls.iter().enumerate() {
            let Value::Record(call) = call.content() else { return None };
            let part = |i: usize| call.get(&lower::position(i));
            let Value::Quote(place) = part(0)?.content() else { return None };
            let (id, texts) = (
                operations[(0..operations.len()).find(|&n| lower::tag(n) == **place)?],
                (1..call.values.len()).map(|i| self.value(part(i)?)),
            );
            let texts = texts.collect::<Option<Vec<_>>>()?;
            shown.push(format!("{}({})", spec.definition(id).name, texts.join(", ")));
            let name = if made.is_some() {
                format!("obj.{}", spec.definition(id).name)
            } else {
                lower::qualified(spec, id, "")
            };
            let (bindings, texts) = self.typed(id, texts);
            let text = format!("{bindings}{name}({})", texts.join(", "));
            // A value would end the block.
            let is_dropped = n + 1 < calls.len() && lower::heading(spec, id, None).result != Type::Void;
            steps.push(if is_dropped { format!("def - = {text} in skip") } else { text });
        }
        self.inputs.extend(made.map(|made| ("self".to_string(), made)));
        self.inputs.push(("calls".into(), shown.join("; ")));
        (!calls.is_empty()).then(|| format!("({})", steps.join("; ")))
    }

    /// Where the name is overloaded, gives the arguments their declared types by a `let`.
    fn typed(&self, id: DefinitionId, texts: Vec<String>) -> (String, Vec<String>) {
        let (spec, definition) = (&self.printer.spec, self.printer.spec.definition(id));
        let is_twin = |other: DefinitionId| {
            other != id && spec.definition(other).name == definition.name && !definition.overrides.contains(&other)
        };
        let mut family =
            spec.types.ancestors(definition.module).iter().flat_map(|&class| &spec.module(class).definitions);
        if texts.is_empty() || spec.dialect == crate::Dialect::Sl || !family.any(|&other| is_twin(other)) {
            return (String::new(), texts);
        }
        let heading = lower::heading(spec, id, None);
        let bindings = heading
            .parameters()
            .zip(&texts)
            .enumerate()
            .map(|(i, (ty, text))| format!("arg{i} : {} = {text}", self.ty(ty)));
        let (bindings, count) = (Vec::from_iter(bindings), heading.parameters().count());
        let names = (0..count).map(|i| format!("arg{i}")).chain(texts.into_iter().skip(count));
        (if bindings.is_empty() { String::new() } else { format!("let {} in ", bindings.join(", ")) }, names.collect())
    }

    fn application(
        &self,
        origin: &Origin,
        instance: &Instance,
        derived: Option<Derived>,
        mut texts: Vec<String>,
        args: &[Value],
    ) -> String {
        let (spec, id, prefix) = (&self.printer.spec, instance.id, derived.map_or("", Derived::prefix));
        let (definition, object) = (spec.definition(id), origin.takes_object.then(|| texts.remove(0)));
        let mut name = lower::qualified(spec, id, prefix);
        if let Some(object) = &object {
            let cell = args[0].content().parts().first().and_then(address);
            let is_plain = cell.is_some_and(|cell| self.objects[&cell] == definition.module);
            name = if is_plain { format!("{object}.{prefix}{}", definition.name) } else { format!("{object}.{name}") };
        }
        let types =
            (0..definition.type_parameters.len()).map(|i| self.ty(instance.arguments.get(i).unwrap_or(&Type::INT)));
        if !definition.type_parameters.is_empty() {
            name += &format!("[{}]", Vec::from_iter(types).join(", "));
        }
        let is_callable = definition.kind.type_definition().is_none();
        let (bindings, texts) = if is_callable { self.typed(id, texts) } else { (String::new(), texts) };
        let (mut texts, last) = (texts.into_iter(), object.filter(|_| derived == Some(Derived::Pre)));
        for list in lower::heading(spec, id, derived).lists {
            name += &format!("({})", Vec::from_iter(texts.by_ref().take(list.len()).chain(last.clone())).join(", "));
        }
        bindings + &name
    }
}

impl Printer {
    /// What reports call the inputs that a call writes out.
    fn input_names(&self, origin: &Origin) -> Vec<String> {
        let (spec, named) = (&self.spec, |names: &[&str]| Vec::from_iter(names.iter().map(|name| name.to_string())));
        let (id, derived) = match &origin.job {
            Job::Callable(instance) => (instance.id, None),
            Job::Promise(instance) => (instance.id, Some(Derived::Post)),
            Job::Derived(clause, instance) => (instance.id, Some(*clause)),
            Job::New(_, Some(constructor)) => (*constructor, None),
            _ => return named(&["x", "y", "z"]),
        };
        let patterns = match derived.filter(|_| spec.definition(id).kind.type_definition().is_some()) {
            Some(clause) => lower::clause_text(spec, id, clause).0,
            None => lower::patterns(spec, id),
        };
        let mut names = named(if origin.takes_object { &["self"] } else { &[] });
        names.extend(patterns.into_iter().map(|pattern| statement::pattern(spec, pattern)));
        let state = lower::operation(spec, id)
            .and(spec.state_of(spec.definition(id).module))
            .map(|state| &spec.definition(state).name);
        if derived == Some(Derived::Post) {
            names.extend((lower::heading(spec, id, None).result != Type::Void).then(|| "RESULT".into()));
            names.extend(state.map(|state| format!("{state}~")));
        }
        names.extend(state.map(|state| state.to_string()));
        names
    }
}
