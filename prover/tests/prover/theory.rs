//! Pairs that rest on sorting, bisection or exact arithmetic.

use crate::search::outcomes;

#[test]
fn proves_the_pairs_that_need_a_theory() {
    let open: Vec<_> = outcomes("theory").into_iter().filter(|(_, reason)| reason.is_some()).collect();
    assert!(open.is_empty(), "{open:#?}");
}
