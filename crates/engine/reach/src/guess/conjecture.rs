//! The strongest formula of a space that covers a set of points.

use verif_ir::{IBig, Map, Polynomial, Set, Term, Value};

use super::affine::Hull;
use super::bounds::Bounds;
use super::space::{Point, Space};
use super::{Shape, polynomial};

/// With more cases than this, the last split is given up.
const MOST_CASES: usize = 16;
const MOST_SPLITS: usize = 8;

/// How often a case's polynomial equalities are worked out again after one has been broken.
const MOST_REFITS: usize = 3;

/// Which of the splits hold.
type Signature = Vec<bool>;

pub(super) struct Conjecture {
    space: Space,
    points: Vec<Vec<Value>>,
    cases: Map<Signature, Case>,
    /// Lemmas that the solver could not show, or could not show a point against.
    banned: Set<Term>,
    /// Whether the solver has been asked. From then on the conjecture only gets weaker.
    is_posed: bool,
}

impl Conjecture {
    pub fn new<'a>(mut space: Space, samples: impl Iterator<Item = &'a [Value]>) -> Self {
        space.splits.truncate(MOST_SPLITS);
        let mut conjecture =
            Conjecture { space, points: Vec::new(), cases: Map::default(), banned: Set::default(), is_posed: false };
        for sample in samples {
            conjecture.cover(sample);
        }
        conjecture.is_posed = true;
        conjecture
    }

    /// Weakens the conjecture to hold a counterexample, and says whether that changed it.
    pub fn learn(&mut self, args: &[Value]) -> bool {
        let before = self.lemmas();
        self.cover(args) && self.lemmas() != before
    }

    /// Weakens the conjecture to hold a point, and says whether that may have changed it.
    pub fn cover(&mut self, args: &[Value]) -> bool {
        self.points.push(args.to_vec());
        let has_changed = self.place(args);
        while self.cases.len() > MOST_CASES {
            self.space.splits.pop();
            self.cases.clear();
            for args in &self.points.clone() {
                self.place(args);
            }
        }
        has_changed
    }

    fn place(&mut self, args: &[Value]) -> bool {
        let Some(mut point) = self.space.point(args) else { return false };
        let Some(signature) =
            self.space.splits.iter().map(|split| point.valuation.holds(split)).collect::<Option<Signature>>()
        else {
            return false;
        };
        let is_new = !self.cases.contains_key(&signature);
        let case = self.cases.entry(signature).or_insert_with(|| Case::new(&self.space, &point));
        case.cover(&self.space, point, self.is_posed) || is_new
    }

    pub fn ban(&mut self, lemmas: impl IntoIterator<Item = Term>) {
        self.banned.extend(lemmas);
    }

    pub fn lemmas(&mut self) -> Vec<Term> {
        let splits = &self.space.splits;
        let literal = |i: usize, holds: bool| if holds { splits[i].clone() } else { splits[i].not() };
        let mut lemmas = Vec::new();
        let signatures: Vec<&Signature> = self.cases.keys().collect();
        absent(&signatures, &mut Vec::new(), splits.len(), &mut |path| {
            lemmas.push(Term::or(path.iter().map(|&(i, holds)| literal(i, !holds))))
        });
        let varies = |i: &usize| signatures.iter().any(|signature| signature[*i] != signatures[0][*i]);
        let varying: Vec<usize> = (0..splits.len()).filter(varies).collect();
        for (signature, case) in &mut self.cases {
            let elsewhere: Vec<Term> = varying.iter().map(|&i| literal(i, !signature[i])).collect();
            let guarded = |lemma: &Term| {
                if elsewhere.is_empty() { lemma.clone() } else { Term::or(elsewhere.iter().chain([lemma]).cloned()) }
            };
            lemmas.extend(case.lemmas(&self.space).iter().map(guarded));
        }
        lemmas.retain(|lemma| lemma.as_bool() != Some(true) && !self.banned.contains(lemma));
        lemmas
    }
}

/// Reports truth values for some of the splits such that no signature has them, and together they exclude all others.
fn absent(
    signatures: &[&Signature],
    path: &mut Vec<(usize, bool)>,
    splits: usize,
    report: &mut impl FnMut(&[(usize, bool)]),
) {
    if signatures.is_empty() {
        return report(path);
    }
    let undecided = Vec::from_iter((0..splits).filter(|&i| path.iter().all(|&(j, _)| i != j)));
    let (fixed, varying): (Vec<usize>, Vec<usize>) =
        undecided.into_iter().partition(|&i| signatures.iter().all(|s| s[i] == signatures[0][i]));
    fixed.iter().for_each(|&i| report(&[&path[..], &[(i, !signatures[0][i])]].concat()));
    for (&i, holds) in varying.first().into_iter().flat_map(|i| [(i, true), (i, false)]) {
        path.push((i, holds));
        absent(
            &Vec::from_iter(signatures.iter().copied().filter(|signature| signature[i] == holds)),
            path,
            splits,
            report,
        );
        path.pop();
    }
}

/// Whether the equality gives one variable in terms of others. Where nothing multiplies, any other is mostly a
/// product of linear cases, which splitting says better.
fn is_closed_form(equality: &Term) -> bool {
    let Some(polynomial) = equality.children().first().and_then(Polynomial::of) else { return false };
    let is_alone = |factor: &Term| polynomial.iter().filter(|(monomial, _)| monomial.contains(factor)).count() == 1;
    polynomial.iter().any(|(monomial, _)| matches!(&monomial[..], [only] if is_alone(only)))
}

/// The conjecture about the points on which the splits agree.
struct Case {
    hull: Hull,
    bounds: Bounds,
    candidates: Vec<Term>,
    coordinates: Set<Vec<IBig>>,
    /// Absent while they are to be worked out.
    polynomials: Option<Vec<Term>>,
    refits: usize,
    lemmas: Option<Vec<Term>>,
}

impl Case {
    fn new(space: &Space, point: &Point) -> Case {
        Case {
            hull: Hull::new(&point.coordinates),
            bounds: Bounds::new(space, &point.coordinates),
            candidates: space.candidates.clone(),
            coordinates: Set::default(),
            polynomials: (!space.has_polynomials).then(Vec::new),
            refits: 0,
            lemmas: None,
        }
    }

    fn cover(&mut self, space: &Space, mut point: Point, is_posed: bool) -> bool {
        if !self.coordinates.insert(point.coordinates.clone()) && self.candidates.is_empty() {
            return false;
        }
        let mut thin = |formulas: &mut Vec<Term>| {
            let before = formulas.len();
            formulas.retain(|formula| point.valuation.holds(formula) != Some(false));
            formulas.len() < before
        };
        let (lost_candidate, lost_polynomial) =
            (thin(&mut self.candidates), self.polynomials.as_mut().is_some_and(thin));
        let has_grown = self.hull.cover(&point.coordinates);
        if space.has_polynomials
            && (lost_polynomial || has_grown)
            && self.polynomials.is_some()
            && self.refits < MOST_REFITS
        {
            (self.polynomials, self.refits) = (None, self.refits + 1);
        }
        let has_changed =
            self.bounds.cover(space, &point.coordinates, is_posed) || has_grown || lost_candidate || lost_polynomial;
        self.lemmas.take_if(|_| has_changed);
        has_changed
    }

    fn lemmas(&mut self, space: &Space) -> &[Term] {
        let polynomials = self.polynomials.get_or_insert_with(|| {
            let free: Vec<usize> =
                (0..space.plain.len()).filter(|&i| !self.hull.determines(i, space.plain.len())).collect();
            let vars: Vec<Term> = free.iter().map(|&i| space.dimensions[i].clone()).collect();
            let points: Set<Vec<&IBig>> =
                self.coordinates.iter().map(|point| free.iter().map(|&i| &point[i]).collect()).collect();
            let most_monomials = if space.shape == Shape::Polynomial { 130 } else { 60 };
            let found = polynomial::equalities(&vars, &Vec::from_iter(points), most_monomials);
            found.into_iter().filter(|equality| !space.is_linear || is_closed_form(equality)).collect()
        });
        self.lemmas.get_or_insert_with(|| {
            let whole = self.candidates.iter().chain(polynomials.iter()).cloned();
            self.hull.lemmas(&space.dimensions).chain(self.bounds.lemmas(space)).chain(whole).collect()
        })
    }
}
