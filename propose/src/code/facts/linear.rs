//! Sums of multiples of named numbers, and a small search for why one is not negative.

use std::collections::BTreeMap;

use faithful_translate::syntax::bare;
use swc_ecma_ast::*;

use crate::code::shapes::number;

#[derive(Clone, Default, PartialEq)]
pub struct Linear {
    pub terms: BTreeMap<String, f64>,
    pub constant: f64,
}

impl Linear {
    pub fn constant(constant: f64) -> Self {
        Self { constant, ..Self::default() }
    }

    pub fn symbol(name: String) -> Self {
        Self { terms: [(name, 1.0)].into(), constant: 0.0 }
    }

    pub fn of<'a>(expr: &'a Expr, leaf: &dyn Fn(&'a Expr) -> Option<Self>) -> Option<Self> {
        let Expr::Bin(binary) = bare(expr) else { return number(expr).map(Self::constant).or_else(|| leaf(expr)) };
        let (left, right) = (Self::of(&binary.left, leaf)?, Self::of(&binary.right, leaf)?);
        // In `big + 1 - big` the one is lost, which a sum of terms would not show.
        let is_repeated = left.terms.keys().any(|name| right.terms.contains_key(name));
        match binary.op {
            BinaryOp::Add if !is_repeated => Some(left.plus(&right)),
            BinaryOp::Sub if !is_repeated => Some(left.plus(&right.times(-1.0))),
            BinaryOp::Mul if left.terms.is_empty() => Some(right.times(left.constant)),
            BinaryOp::Mul if right.terms.is_empty() => Some(left.times(right.constant)),
            BinaryOp::Exp if left.terms.is_empty() && right.terms.is_empty() => {
                Some(Self::constant(left.constant.powf(right.constant)))
            }
            _ => None,
        }
    }

    pub fn times(&self, factor: f64) -> Self {
        let terms = self.terms.iter().map(|(name, weight)| (name.clone(), weight * factor));
        Self { terms: terms.filter(|(_, weight)| *weight != 0.0).collect(), constant: self.constant * factor }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut terms = self.terms.clone();
        other.terms.iter().for_each(|(name, weight)| *terms.entry(name.clone()).or_default() += weight);
        Self { terms, constant: self.constant + other.constant }.times(1.0)
    }

    /// Whether this is at least 0, by adding up no more than `steps` of `known`, which all are.
    pub fn follows(&self, known: &[Self], steps: usize) -> bool {
        let Some((name, weight)) = self.terms.first_key_value() else { return self.constant >= 0.0 };
        steps > 0
            && known.iter().any(|fact| {
                let factor = fact.terms.get(name).map(|own| weight / own).filter(|factor| *factor > 0.0);
                factor.is_some_and(|factor| self.plus(&fact.times(-factor)).follows(known, steps - 1))
            })
    }
}
