//! Expressions of bitwise operators that agree on random operands are shown equal as bit vectors.

use std::collections::{BTreeSet, HashMap};

use faithful_ir::{Datum, Num, Primitive::*, Sort};
use fastrand::Rng;
use itertools::Itertools;

use super::{goal::Goal, trace::integer};
use crate::model::{Op, Term};

const DRAWS: usize = 200;

pub fn is_bitwise(op: &Op) -> bool {
    matches!(op, Op::Apply(BitAnd | BitOr | BitXor | Shl | Shr | Ushr | Imul | Clz32))
}

impl Goal<'_, '_, '_> {
    /// `bv_decide` runs compiled code, which lowers the label. So it is used only where that is `allowed`.
    pub fn equate_words(&mut self, allowed: bool) {
        let (terms, words) = (self.terms, self.words(self.roots.as_slice()));
        let outside = terms.below(&self.roots).into_iter().filter(|it| !words.contains(it));
        let taken = outside.flat_map(|it| terms.node(it).operands.clone()).chain(self.roots.clone());
        let computed = terms.containing(&self.roots, |it| is_bitwise(&terms.node(it).op));
        let largest: BTreeSet<Term> = taken.filter(|it| words.contains(it) && computed.contains(it)).collect();

        let is_leaf = |it: &Term| !words.contains(it);
        let operands = words.iter().flat_map(|&it| terms.node(it).operands.clone());
        let leaves: BTreeSet<Term> = operands.filter(is_leaf).collect();
        let leaves: HashMap<Term, Term> =
            leaves.into_iter().map(|it| (it, self.symbol(it, "bits", Sort::Num))).collect();
        let (Some(world), mut rng) = (self.scope.worlds.first(), Rng::with_seed(0)) else { return };
        let draw = |_| {
            let symbols = leaves.values().sorted();
            symbols.fold(world.clone(), |world, &it| world.with(it, Datum::Num(Num(operand(&mut rng).into()))))
        };
        let worlds = (0..DRAWS).map(draw).collect_vec();
        let values = |&word: &Term| self.values_in(&worlds, terms.replace(&[word], |it| leaves.get(&it).copied())[0]);
        let values = largest.iter().map(values).collect_vec();

        let tactic = if allowed { "first | js_bits | (js_words (bv_decide) <;> bv_decide)" } else { "js_bits" };
        for (position, &word) in largest.iter().enumerate() {
            if let Some((&same, _)) =
                largest.iter().zip(&values).take(position).find(|(_, it)| **it == values[position])
            {
                self.theories.has_equal_words = true;
                self.say(&format!("try have : {} = {} := by {tactic}", self.text(same), self.text(word)));
            }
        }
    }

    /// The subterms that `js_words` turns into bit vectors, or into tests of them.
    fn words(&self, roots: &[Term]) -> BTreeSet<Term> {
        let mut words = BTreeSet::new();
        for term in self.terms.below(roots) {
            let node = self.terms.node(term);
            let is_word = match &node.op {
                Op::Literal(datum) => integer(datum).is_some() && *datum != Datum::Num(Num(-0.0)),
                Op::If | Op::Apply(Add | Sub | Lt | Le | NumEq | IsNaN | Not | And | Or) => {
                    node.operands.iter().all(|it| words.contains(it))
                }
                op => is_bitwise(op),
            };
            words.extend(is_word.then_some(term));
        }
        words
    }
}

/// Tests of bits tend to hold only when few or nearly all are set.
fn operand(rng: &mut Rng) -> i32 {
    let bit = 1i32 << rng.u32(..32);
    match rng.u8(..6) {
        0 => rng.i32(-2..=2),
        1 => bit,
        2 => bit.wrapping_sub(1),
        _ => rng.i32(..),
    }
}
