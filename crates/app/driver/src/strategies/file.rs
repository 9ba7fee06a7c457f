//! Fixed values from a file. A line is `input = value` or `definition.input = value`, in the program's own syntax.

use std::path::Path;

use verif_ir::{Map, Notation, Program, Value, Var};
use verif_quickcheck::Strategy;
use verif_quickcheck::strategy::{Proposal, Question};
use verif_source::{Diagnostic, Sources};

use crate::decide::Task;

pub(super) struct Listed<'a> {
    notation: &'a dyn Notation,
    /// The texts of the values for each name.
    values: Map<String, Vec<String>>,
    size: usize,
}

/// The names under which an input can be given values.
fn names(definition: &str, input: &Var) -> [String; 2] {
    [format!("{definition}.{}", input.name()), input.name().to_string()]
}

impl<'a> Listed<'a> {
    /// Each line must give a value to some input.
    pub fn read(path: &Path, task: &'a Task, program: &Program, size: usize) -> Result<Self, Diagnostic> {
        let notation = &*task.module.notation;
        let mut inputs: Map<String, Vec<&Var>> = Map::default();
        for procedure in &program.procedures {
            for input in &procedure.inputs {
                names(&procedure.name, input).into_iter().for_each(|name| inputs.entry(name).or_default().push(input));
            }
        }
        let (file, mut values) = (Sources::default().read(path)?, Map::<_, Vec<_>>::default());
        let lines = file.text.lines().map(str::trim).zip(1..);
        for (line, number) in lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
            let refuse = |problem: &str| Diagnostic::general(format!("{}:{number}: {problem}", path.display()));
            let (name, text) = line.split_once('=').ok_or_else(|| refuse("expected `input = value`"))?;
            let (name, text) = (name.trim(), text.trim());
            let named = inputs.get(name).ok_or_else(|| refuse(&format!("no definition has an input `{name}`")))?;
            let readings = named.iter().map(|input| notation.parse_value(text, input.ty()));
            if let Some(Err(problem)) = readings.reduce(Result::or) {
                return Err(refuse(&problem));
            }
            values.entry(name.to_string()).or_default().push(text.to_string());
        }
        Ok(Listed { notation, values, size })
    }
}

impl Strategy for Listed<'_> {
    fn name(&self) -> &'static str {
        "fixed"
    }

    fn propose<'q, 'a: 'q>(&'q self, Question { binds, .. }: Question<'q, 'a>) -> Option<Proposal<'q>> {
        let list = |(n, (input, _)): (usize, (&Var, _))| -> Vec<Value> {
            let names = names(&binds.machine().procedure().name, input);
            let texts = names.iter().filter_map(|name| self.values.get(name)).flatten();
            texts.filter_map(|text| binds.admit(n, &self.notation.parse_value(text, input.ty()).ok()?)).collect()
        };
        Some(Proposal::sample(binds.combined(binds.iter().enumerate().map(list).collect(), self.size)?))
    }
}
