//! The values of terms under an assignment, with real arithmetic whatever the rung.

use std::collections::BTreeMap;

use super::{Node, Term, Terms};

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
                Node::Wrap(a, range) => range.wrap(values.of(a)),
                Node::Rounded(op, a, b) => op.apply(values.of(a), values.of(b)),
            };
            values.0.push(value);
        }
        values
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
        self.all(self.cone(roots).into_iter().filter_map(|term| match self.node(term) {
            Node::Rounded(_, a, b) => {
                let operands = self.and(self.is(a, values.of(a)), self.is(b, values.of(b)));
                Some(self.implies(operands, self.is(term, values.of(term))))
            }
            _ => None,
        }))
    }
}
