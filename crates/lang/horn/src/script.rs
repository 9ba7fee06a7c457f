//! The commands of a script.

use verif_ir::horn::{Head, Predicate, System};
use verif_ir::{Obligation, ObligationId, Type, Var};
use verif_smtlib::{Error, Form, Problem, Reader, Result, Sexp, parse};
use verif_source::{SourceFile, Span};

use crate::clauses;

/// A longer statement is cut short in reports.
const MOST_STATEMENT_CHARS: usize = 200;

pub fn read(file: &SourceFile) -> Result<(System, Vec<Obligation>)> {
    let commands = parse(&file.text)?;
    if commands.is_empty() {
        return Err(Error {
            range: 0..0,
            problem: Problem::Illegal("expected Horn clauses, found only comments".into()),
        });
    }
    let (reader, system, obligations) = Default::default();
    let mut script = Script { file, reader, system, obligations, is_checked: false };
    for command in commands.iter().take_while(|command| !matches!(command.call(), Some(("exit", _)))) {
        script.command(command)?;
    }
    Ok((System { datatypes: script.reader.signature.datatypes, ..script.system }, script.obligations))
}

struct Script<'a> {
    file: &'a SourceFile,
    reader: Reader,
    system: System,
    obligations: Vec<Obligation>,
    is_checked: bool,
}

impl Script<'_> {
    fn command(&mut self, command: &Sexp) -> Result<()> {
        let Some((name, operands)) = command.call() else {
            return command.illegal("expected a command, such as `(assert …)`");
        };
        match (name, operands) {
            ("set-logic" | "set-info" | "set-option" | "echo" | "get-model" | "get-proof" | "get-info", _) => Ok(()),
            ("check-sat", []) => {
                self.is_checked = true;
                Ok(())
            }
            ("assert", [_]) if self.is_checked => {
                command.illegal("an assertion after `check-sat`: a file holds one problem")
            }
            ("assert", [formula]) => self.assert(command, formula),
            ("declare-fun", [name, params, sort]) => self.declare(name, params.list()?, sort),
            ("declare-const", [name, sort]) => self.declare(name, &[], sort),
            ("define-fun", [name, params, sort, body]) => {
                let (params, body) = self.reader.function(params, sort, body)?;
                self.reader.define(name, params, body)
            }
            ("define-sort", [name, params, sort]) if params.list()?.is_empty() => {
                let ty = self.reader.signature.sort(sort)?;
                self.reader.signature.define_sort(name, ty)
            }
            ("declare-datatype", [name, constructors]) => {
                self.reader.signature.declare_datatypes(&[(name, monomorphic(constructors)?)])
            }
            ("declare-datatypes", [names, bodies]) => {
                let declarations = datatypes(names, bodies)?;
                self.reader.signature.declare_datatypes(&declarations)
            }
            ("define-sort" | "declare-sort" | "define-fun-rec" | "define-funs-rec", _) => {
                command.unmodelled(format!("this `{name}`"))
            }
            ("declare-rel" | "declare-var" | "rule" | "query", _) => command.illegal(format!(
                "`{name}` belongs to Z3's Datalog format: write predicates with `declare-fun` and clauses with `assert`"
            )),
            (
                "assert" | "check-sat" | "declare-fun" | "declare-const" | "define-fun" | "declare-datatype"
                | "declare-datatypes",
                _,
            ) => command.illegal(format!("`{name}` has the wrong number of arguments")),
            _ => command.illegal(format!("the command `{name}` has no place in a system of Horn clauses")),
        }
    }

    fn declare(&mut self, name: &Sexp, params: &[Sexp], sort: &Sexp) -> Result<()> {
        let signature = &mut self.reader.signature;
        if !matches!(sort.form, Form::Symbol("Bool")) && signature.sort(sort).ok() != Some(Type::Bool) {
            return name.illegal(format!(
                "this file is not Horn: `{}` is not a predicate (variables are bound by `forall` in each clause)",
                name.symbol()?
            ));
        }
        let types: Vec<Type> = params.iter().map(|param| signature.sort(param)).collect::<Result<_>>()?;
        signature.declare_predicate(name, self.system.predicates.len(), types.clone())?;
        let params = types.into_iter().map(|ty| Var::new("x", ty)).collect();
        let span = Span::new(self.file.id, name.range.clone());
        self.system.predicates.push(Predicate { name: name.symbol()?.into(), span, params });
        Ok(())
    }

    fn assert(&mut self, command: &Sexp, formula: &Sexp) -> Result<()> {
        let span = Span::new(self.file.id, command.range.clone());
        let term = self.reader.typed(formula, &Type::Bool)?;
        let atoms = std::mem::take(&mut self.reader.atoms);
        let obligation = ObligationId(self.obligations.len());
        let clauses = clauses::split(&term, &atoms, span, obligation).or_else(|message| command.illegal(message))?;
        if let Some(query) = clauses.iter().find(|clause| matches!(clause.head, Head::Goals(_))) {
            let definition = query.body.first().map(|atom| self.system.predicates[atom.predicate].name.clone());
            let statement = self.statement(formula);
            self.obligations.push(Obligation {
                kind: "query",
                definition: definition.unwrap_or_default(),
                span,
                statement,
            });
        }
        self.system.clauses.extend(clauses);
        Ok(())
    }

    /// The formula on one line, without its binders.
    fn statement(&self, formula: &Sexp) -> String {
        let body = if let Some(("forall", [_, body])) = formula.call() { body } else { formula };
        let mut text = String::new();
        self.flatten(body, &mut text);
        match text.char_indices().nth(MOST_STATEMENT_CHARS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    }

    fn flatten(&self, sexp: &Sexp, text: &mut String) {
        let Form::List(items) = &sexp.form else { return text.push_str(&self.file.text[sexp.range.clone()]) };
        text.push('(');
        for (i, item) in items.iter().enumerate() {
            text.extend((i > 0).then_some(' '));
            self.flatten(item, text);
        }
        text.push(')');
    }
}

fn monomorphic<'a, 'b>(constructors: &'a Sexp<'b>) -> Result<&'a [Sexp<'b>]> {
    match constructors.call() {
        Some(("par", _)) => constructors.unmodelled("a data type with parameters"),
        _ => constructors.list(),
    }
}

/// Each type's name and constructors, in the syntax of SMT-LIB 2.6 or in Z3's older one.
fn datatypes<'a, 'b>(names: &'a Sexp<'b>, bodies: &'a Sexp<'b>) -> Result<Vec<(&'a Sexp<'b>, &'a [Sexp<'b>])>> {
    let named = |body: &'a Sexp<'b>| body.list()?.split_first().map_or_else(|| body.illegal("expected a name"), Ok);
    match (names.list()?, bodies.list()?) {
        ([], bodies) => bodies.iter().map(named).collect(),
        ([Sexp { form: Form::Symbol(_), .. }, ..], _) => names.unmodelled("a data type with parameters"),
        (sorts, bodies) if sorts.len() == bodies.len() => {
            sorts.iter().zip(bodies).map(|(sort, body)| Ok((sort.pair("(Name 0)")?.0, monomorphic(body)?))).collect()
        }
        _ => bodies.illegal("expected one list of constructors for each data type"),
    }
}
