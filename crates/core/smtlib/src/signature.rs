//! The sorts and functions that a script has declared.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use verif_ir::horn::PredicateId;
use verif_ir::{Constructor, Datatype, DatatypeId, Datatypes, Field, Op, Term, Type, Var};

use crate::{Form, Naming, Result, Sexp, Writer};

#[derive(Clone, Debug)]
pub(crate) enum Function {
    Op(Op),
    Predicate(PredicateId, Vec<Type>),
    Defined(Vec<Var>, Term),
}

#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub datatypes: Datatypes,
    sorts: FxHashMap<String, Type>,
    functions: FxHashMap<String, Function>,
}

impl Signature {
    /// What a solver knows once a [`Naming::Canonical`] writer has declared these types to it.
    pub fn canonical(datatypes: &Datatypes) -> Self {
        let writer = Writer::new(datatypes, Naming::Canonical);
        let mut signature = Signature { datatypes: datatypes.clone(), ..Signature::default() };
        for (id, datatype) in datatypes.0.iter().enumerate() {
            let ty = Type::Data(DatatypeId(id));
            signature.sorts.insert(writer.sort(&ty), ty);
            for constructor in &datatype.constructors {
                for op in operators(constructor) {
                    signature.functions.insert(writer.operator(&op), Function::Op(op));
                }
            }
        }
        signature
    }

    pub(crate) fn function(&self, name: &str) -> Option<&Function> {
        self.functions.get(name)
    }

    pub(crate) fn declare(&mut self, name: &Sexp, function: Function) -> Result<()> {
        let text = name.symbol()?;
        match (self.functions.insert(text.into(), function.clone()), function) {
            (None, _) => Ok(()),
            (Some(Function::Op(_)), Function::Op(_)) => name.unmodelled(format!("the overloaded name `{text}`")),
            _ => name.illegal(format!("`{text}` is declared twice")),
        }
    }

    pub fn declare_predicate(&mut self, name: &Sexp, id: PredicateId, params: Vec<Type>) -> Result<()> {
        self.declare(name, Function::Predicate(id, params))
    }

    pub fn define_sort(&mut self, name: &Sexp, ty: Type) -> Result<()> {
        let text = name.symbol()?;
        if matches!(text, "Bool" | "Int" | "Real" | "Array") || self.sorts.insert(text.into(), ty).is_some() {
            return name.illegal(format!("the sort `{text}` is declared twice"));
        }
        Ok(())
    }

    pub fn sort(&self, sexp: &Sexp) -> Result<Type> {
        let ty = self.unchecked_sort(sexp)?;
        self.check_indices(&ty, sexp)?;
        Ok(ty)
    }

    fn unchecked_sort(&self, sexp: &Sexp) -> Result<Type> {
        match (&sexp.form, sexp.call()) {
            (Form::Symbol("Bool"), _) => Ok(Type::Bool),
            (Form::Symbol("Int"), _) => Ok(Type::Int),
            (Form::Symbol("Real"), _) => Ok(Type::Real),
            (Form::Symbol(name), _) if let Some(ty) = self.sorts.get(*name) => Ok(ty.clone()),
            (&Form::Symbol(name @ ("String" | "RegLan" | "RoundingMode" | "Float16" | "Float32" | "Float64")), _)
            | (_, Some((name @ ("Seq" | "Set"), _))) => sexp.unmodelled(format!("the sort `{name}`")),
            (Form::Symbol(name), _) => sexp.illegal(format!("unknown sort `{name}`")),
            (_, Some(("Array", [index, element]))) => {
                Ok(Type::array(self.unchecked_sort(index)?, self.unchecked_sort(element)?))
            }
            (_, Some(("Array", [_, _, ..]))) => sexp.unmodelled("an array with several indices"),
            (_, Some(("_", [name, ..]))) => sexp.unmodelled(format!("the sort `{}`", name.symbol()?)),
            _ => sexp.illegal("expected a sort"),
        }
    }

    /// Over other index types an array would have several forms as a value.
    fn check_indices(&self, ty: &Type, place: &Sexp) -> Result<()> {
        let Type::Array(parts) = ty else { return Ok(()) };
        if parts.0 != Type::Bool && !self.datatypes.is_infinite(&parts.0) {
            return place.unmodelled("an array whose index is a finite sort other than Bool");
        }
        self.check_indices(&parts.0, place).and(self.check_indices(&parts.1, place))
    }

    /// Declares mutually recursive types, each given by its name and its list of constructors.
    pub fn declare_datatypes(&mut self, declarations: &[(&Sexp, &[Sexp])]) -> Result<()> {
        let first = self.datatypes.0.len();
        for (i, (name, _)) in declarations.iter().enumerate() {
            self.define_sort(name, Type::Data(DatatypeId(first + i)))?;
        }
        for (i, (name, constructors)) in declarations.iter().enumerate() {
            let constructors = (constructors.iter().enumerate())
                .map(|(index, sexp)| self.declare_constructor(sexp, DatatypeId(first + i), index))
                .collect::<Result<_>>()?;
            self.datatypes.0.push(Datatype { name: name.symbol()?.into(), constructors });
        }
        for (i, (name, _)) in declarations.iter().enumerate() {
            let id = DatatypeId(first + i);
            if self.datatypes.simplest(&Type::Data(id)).is_none() {
                return name.illegal("this data type has no finite value");
            }
            let mut fields = self.datatypes[id].constructors.iter().flat_map(|c| &c.fields);
            fields.try_for_each(|field| self.check_indices(&field.ty, name))?;
        }
        Ok(())
    }

    fn declare_constructor(&mut self, sexp: &Sexp, datatype: DatatypeId, index: usize) -> Result<Arc<Constructor>> {
        let (name, selectors) = sexp.list().ok().and_then(<[_]>::split_first).unwrap_or((sexp, &[]));
        let selectors: Vec<_> = selectors.iter().map(|field| field.pair("(selector Sort)")).collect::<Result<_>>()?;
        let fields = (selectors.iter())
            .map(|(name, sort)| Ok(Field { name: name.symbol()?.into(), ty: self.unchecked_sort(sort)? }))
            .collect::<Result<_>>()?;
        let constructor = Arc::new(Constructor { datatype, index, name: name.symbol()?.into(), fields });
        for (name, op) in [name].into_iter().chain(selectors.iter().map(|(name, _)| *name)).zip(operators(&constructor))
        {
            self.declare(name, Function::Op(op))?;
        }
        Ok(constructor)
    }
}

/// The constructor's operator, then its selectors.
fn operators(constructor: &Arc<Constructor>) -> impl Iterator<Item = Op> {
    let selectors = (0..constructor.fields.len()).map(|i| Op::Field(constructor.clone(), i));
    [Op::Construct(constructor.clone())].into_iter().chain(selectors)
}
