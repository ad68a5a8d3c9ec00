//! The opaque function through which the IR sorts: from a table of the comparator's answers to the sorted indices.
//!
//! JavaScript fixes its result only where the answers are consistent. Elsewhere it is any list of indices.

use faithful_ir::Kind;
use itertools::Itertools;

use crate::{
    symbolic::{Case, Contents, Merge, Number, Val},
    term::{Op, Range, Term, Terms},
};

pub(crate) fn sorted_indices(t: &Terms, table: &Val) -> Val {
    let rows = table.items(t);
    let (positions, length) = rows.positions(t);
    let present = rows.slots().iter().map(|(present, _)| *present).collect_vec();
    let slots = 0..present.len();
    t.spend(present.len().saturating_pow(3));
    if t.exhausted() {
        return Val::undefined();
    }
    let zero = Number::constant(t, 0.0);
    let answers = rows.slots().iter().map(|(_, row)| {
        let row = row.items(t);
        positions.iter().map(|&column| row.at(t, column, Case::Num(zero).into()).number(t)).collect_vec()
    });
    let answers = answers.collect_vec();
    let count = |counts: &dyn Fn(usize) -> Term, among: usize| {
        (0..among).fold(t.int(0), |sum, other| t.ite(t.and(present[other], counts(other)), t.by(Op::Add, sum, 1), sum))
    };

    // The answers are consistent exactly when they order the items as the counts of smaller items do.
    let ranks = slots.clone().map(|i| count(&|j| answers[j][i].lt(t, zero), present.len())).collect_vec();
    let consistent = t.all(slots.clone().cartesian_product(slots.clone()).map(|(i, j)| {
        let before = t.iff(answers[i][j].lt(t, zero), t.lt(ranks[i], ranks[j]));
        let after = t.iff(zero.lt(t, answers[i][j]), t.lt(ranks[j], ranks[i]));
        t.implies(t.and(present[i], present[j]), t.and(before, after))
    }));
    let places = slots.clone().map(|i| t.add(ranks[i], count(&|j| t.eq(ranks[j], ranks[i]), i))).collect_vec();

    let indices = slots.clone().map(|place| {
        let hits = slots.clone().map(|i| (t.and(present[i], t.is(places[i], place as i128)), &positions[i]));
        let unspecified = t.variable(Range::new(0, present.len() as i128 - 1));
        let index = t.ite(consistent, Term::first(t, hits, unspecified), unspecified);
        (t.lt(t.size(place), length), Val::from(Case::Num(Number::of_integer(t, index))))
    });
    Val::fresh(t, Kind::Array, Contents::Items(indices.collect()))
}
