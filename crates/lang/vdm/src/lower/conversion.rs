//! Taking a value from the type that it is known to have to the one that is wanted, with a "subtype" obligation
//! wherever that may fail.

use verif_ir::Term;

use super::frame::Frame;
use super::scope::Site;
use super::terms::coerce;
use super::{closure, equality, expression, membership, representation};
use crate::syntax::Expr;
use crate::types::{Basic, Type};

/// A value, with its type and how an obligation speaks of it.
#[derive(Clone)]
pub struct Operand<'a> {
    pub term: Term,
    pub ty: Type,
    pub site: Site,
    pub text: Text<'a>,
}

#[derive(Clone)]
pub enum Text<'a> {
    Of(&'a Expr),
    Given(String),
}

impl<'a> Operand<'a> {
    pub fn of(f: &mut Frame<'_, 'a>, expr: &'a Expr) -> Self {
        let term = expression::lower(f, expr);
        Operand { term, ty: f.spec.type_of(expr).clone(), site: Site::of(expr), text: Text::Of(expr) }
    }

    /// A value that no expression of the text stands for.
    pub fn made(term: Term, ty: Type, site: Site, text: impl Into<String>) -> Self {
        Operand { term, ty, site, text: Text::Given(text.into()) }
    }

    pub fn show(&self, f: &Frame) -> String {
        match &self.text {
            Text::Of(expr) => f.show(expr),
            Text::Given(text) => text.clone(),
        }
    }

    /// The text, where it needs no brackets.
    pub fn unbracketed(&self, f: &Frame) -> String {
        match &self.text {
            Text::Of(expr) => crate::statement::expression(f.spec, expr),
            Text::Given(text) => text.clone(),
        }
    }

    pub fn shared(self, f: &mut Frame) -> Self {
        Operand { term: f.share(self.term), ..self }
    }

    /// The value in the sort of `wanted`, once it is known to be of that type.
    pub fn narrowed(self, f: &mut Frame<'_, 'a>, wanted: &Type) -> Term {
        self.narrowed_as(f, "subtype", wanted)
    }

    pub fn narrowed_as(self, f: &mut Frame<'_, 'a>, kind: &'static str, wanted: &Type) -> Term {
        let (known, site) = (self.ty.clone(), self.site);
        let value = self.checked(f, kind, wanted);
        equality::adopt(f, value, &known, wanted, site)
    }

    fn checked(self, f: &mut Frame<'_, 'a>, kind: &'static str, wanted: &Type) -> Term {
        let sort = f.out.sort(wanted);
        if f.spec.types.is_subtype(&self.ty, wanted) {
            return coerce(&self.term, &sort);
        }
        let value = self.shared(f);
        let condition = membership::test(f, &value.term, &value.ty, wanted);
        let text = value.unbracketed(f);
        let goal = match wanted {
            Type::Basic(basic) => format!("is_{}({text})", basic.keyword()),
            _ => format!("is_({text}, {})", f.show_type(wanted)),
        };
        f.require(kind, value.site, condition, goal);
        if hides_function(f, &value.ty, wanted) {
            return closure::convert(f, value, wanted);
        }
        coerce(&value.term, &sort)
    }

    /// The value as an integer or a real.
    pub fn number(self, f: &mut Frame<'_, 'a>, kind: &'static str) -> Term {
        let basic = f.spec.types.as_number(&self.ty).unwrap_or(Basic::Real);
        self.narrowed_as(f, kind, &Type::Basic(basic))
    }

    /// The value as a set, with the type of its elements.
    pub fn set(self, f: &mut Frame<'_, 'a>) -> (Term, Type) {
        let element = f.spec.types.as_set(&self.ty).map_or(Type::Any, |set| set.0);
        (self.narrowed(f, &Type::set(element.clone())), element)
    }

    pub fn seq(self, f: &mut Frame<'_, 'a>) -> (Term, Type) {
        let element = f.spec.types.as_seq(&self.ty).map_or(Type::Any, |seq| seq.0);
        (self.narrowed(f, &Type::seq(element.clone())), element)
    }

    pub fn map(self, f: &mut Frame<'_, 'a>) -> (Term, Type, Type) {
        let (from, to, _) = f.spec.types.as_map(&self.ty).unwrap_or((Type::Any, Type::Any, false));
        (self.narrowed(f, &Type::map(from.clone(), to.clone())), from, to)
    }

    /// Lowers the use of a value that may have any of several forms. The results must have one sort.
    pub fn by_form(
        self,
        f: &mut Frame<'_, 'a>,
        forms: Vec<Type>,
        mut lower: impl FnMut(&mut Frame<'_, 'a>, Term, &Type) -> Term,
    ) -> Term {
        let known = Type::union(forms.iter().cloned());
        let whole = self.narrowed(f, &known);
        let whole = f.share(whole);
        let last = forms.len().saturating_sub(1);
        let mut options = Vec::new();
        for (i, form) in forms.into_iter().enumerate() {
            let is_it = if i == last { Term::constant(true) } else { membership::test(f, &whole, &known, &form) };
            options.push((is_it, form));
        }
        f.first_of(&options, &mut |f, form| {
            let term = coerce(&whole, &f.out.sort(form));
            lower(f, term, form)
        })
    }
}

pub fn narrow<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr, wanted: &Type) -> Term {
    Operand::of(f, expr).narrowed(f, wanted)
}

pub fn condition<'a>(f: &mut Frame<'_, 'a>, expr: &'a Expr) -> Term {
    narrow(f, expr, &Type::BOOL)
}

/// A value that has come out of a box, where its type guarantees what its sort cannot show.
pub fn trusted(f: &mut Frame, term: &Term, ty: &Type) -> Term {
    let (term, sort) = (f.share(term.clone()), f.out.sort(ty));
    let fact = f.typing(&term, ty);
    f.know(fact);
    coerce(&term, &sort)
}

/// Whether the value may hold a function whose arguments or results are not those of `wanted`. No test on it can tell.
pub fn hides_function(f: &Frame, known: &Type, wanted: &Type) -> bool {
    let wanted = representation::functions_in(f.spec, wanted);
    let fits = |known: &Type| {
        let Type::Function { signature, .. } = known else { return false };
        let any_totality = Type::Function { signature: signature.clone(), total: true };
        wanted.iter().any(|wanted| f.spec.types.is_subtype(&any_totality, wanted))
    };
    !wanted.is_empty()
        && (f.spec.types.is_formless(known) && !f.spec.types.alternatives(known).is_empty()
            || !representation::functions_in(f.spec, known).into_iter().all(fits))
}
