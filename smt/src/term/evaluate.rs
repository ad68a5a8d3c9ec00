//! The values of terms under an assignment, with real arithmetic whatever the rung.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{Node, Term, Terms, double, linear};

/// Values of variables, a boolean as 0 or 1. One that is missing is as near to 0 as its range allows.
pub(crate) type Assignment = BTreeMap<Term, i128>;

/// Covers the terms that existed when it was made.
pub(crate) struct Valuation(Vec<i128>);

impl Valuation {
    pub fn of(&self, term: Term) -> i128 {
        self.0[term.index()] ^ i128::from(term.is_negated())
    }

    pub fn holds(&self, term: Term) -> bool {
        self.of(term) == 1
    }
}

impl Terms {
    pub fn evaluate(&self, assignment: &Assignment) -> Valuation {
        let entries = self.entries.borrow();
        let mut values = Valuation(Vec::with_capacity(entries.len()));
        for (index, entry) in entries.iter().enumerate() {
            let value = match entry.node {
                Node::True => 1,
                Node::Int(value) => value,
                Node::Variable(_) => {
                    let range = self.range(Term::at(index));
                    assignment.get(&Term::at(index)).copied().unwrap_or(0).clamp(range.low, range.high)
                }
                Node::And(ref all) => all.iter().all(|&term| values.holds(term)).into(),
                Node::Ite(c, a, b) => values.of(if values.holds(c) { a } else { b }),
                Node::Eq(a, b) => (values.of(a) == values.of(b)).into(),
                Node::Lt(a, b) => (values.of(a) < values.of(b)).into(),
                Node::Binary(op, a, b) => op.apply(values.of(a), values.of(b)),
                Node::Converted(_, ordinal) => values.of(ordinal),
                Node::Wrap(a, range) => range.wrap(values.of(a)),
                Node::Rounded(op, a, b) => op.apply(values.of(a), values.of(b)),
            };
            values.0.push(value);
        }
        values
    }

    /// `assignment` with some of its numbers replaced by edge values. Z3 picks the operands of an uninterpreted
    /// operation blindly, and often the rest of its model is right.
    pub fn perturb(&self, assignment: &Assignment, rng: &mut Rng) -> Assignment {
        const EDGES: [f64; 12] = [0.0, -0.0, 1.0, 1.0, -1.0, 2.0, 3.0, 0.1, 0.7, -7.5, 1e16, f64::INFINITY];
        let perturbed = assignment.iter().map(|(&variable, &value)| {
            let (range, edge) = (self.range(variable), EDGES[rng.usize(..EDGES.len())]);
            match range.width() {
                _ if rng.u8(..5) == 0 => (variable, value),
                64 => (variable, double::ordinal(edge)),
                32 | 33 => (variable, edge.min(range.high as f64) as i128),
                _ => (variable, value),
            }
        });
        perturbed.collect()
    }

    /// Says that each of these variables has the value that it has in `values`.
    pub fn pin(&self, variables: &[Term], values: &Valuation) -> Term {
        self.all(variables.iter().map(|&variable| match self.sort(variable) {
            Some(_) => self.is(variable, values.of(variable)),
            None => self.iff(variable, values.holds(variable).into()),
        }))
    }

    /// Says that a new variable equals each of these terms.
    pub fn name(&self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.all(terms.into_iter().map(|term| match self.sort(term) {
            Some(range) => self.eq(self.variable(range), term),
            None => self.iff(self.flag(), term),
        }))
    }

    /// True facts: what each rounded operation under `roots` gives on the operands that it has in `values`.
    pub fn arithmetic_lemmas(&self, roots: &[Term], values: &Valuation) -> Term {
        self.lemmas(roots, values, |term| matches!(self.node(term), Node::Rounded(..)))
    }

    /// The same for the integer operations that `is_chosen`.
    pub fn lemmas(&self, roots: &[Term], values: &Valuation, is_chosen: impl Fn(Term) -> bool) -> Term {
        let has_value = |term: Term| self.is(term, values.of(term));
        let lemma = |term| {
            self.implies(self.all(linear::operands(&self.node(term)).into_iter().map(has_value)), has_value(term))
        };
        self.all(self.cone(roots).into_iter().filter(|&term| is_chosen(term)).map(lemma))
    }
}
