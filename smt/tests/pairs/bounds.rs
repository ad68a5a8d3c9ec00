//! What a verdict says of the inputs that it covers, and when there is none.

use faithful_smt::{BoundedUnsat, Bounds, Effort, Undecided, Verdict};

use crate::support::Pair;

fn at(k: usize, original: &str, rewrite: &str, assume: &[&str]) -> Result<BoundedUnsat, Undecided> {
    match Pair::load(original, rewrite, "f", assume).unwrap().compare(Effort::Exactly(Bounds { k })) {
        Verdict::Verified(unsat) => Ok(unsat),
        Verdict::Undecided(why) => Err(why),
        Verdict::Differs(candidate) => panic!("{candidate:?}"),
    }
}

const COUNT: &str = "export function f(n: number) {\n let c = 0;\n while (c < n) c++;\n return c;\n}";
const SIZE: &str = "export const f = (xs: string[]) => xs.length;";

#[test]
fn sizes_are_printed() {
    assert_eq!(at(3, SIZE, SIZE, &[]).unwrap().words(), "collections of up to 3 items; strings of up to 3 code units");
}

#[test]
fn a_loop_that_is_cut_short_is_printed() {
    let unsat = at(2, COUNT, "export const f = (n: number) => (n > 0 ? Math.ceil(n) : 0);", &["finite"]).unwrap();
    assert_eq!(unsat.words(), "up to 8 rounds of the original's loop at line 3");
}

#[test]
fn the_last_printed_round_is_covered() {
    let mut pair =
        Pair::load(COUNT, "export const f = (n: number) => (n > 0 ? Math.min(7, Math.ceil(n)) : 0);", "f", &[])
            .unwrap();
    assert!(matches!(pair.compare(Effort::Exactly(Bounds { k: 2 })), Verdict::Differs(_)));
}

#[test]
fn a_loop_that_always_ends_in_time_needs_no_bound() {
    assert_eq!(at(2, COUNT, COUNT, &["n < 5"]).unwrap().words(), "every input, with no bound needed");
}

#[test]
fn a_rewrite_is_never_cut_short() {
    let closed = "export const f = (n: number) => (n > 0 ? Math.ceil(n) : 0);";
    assert_eq!(at(2, closed, COUNT, &["n < 1000"]).unwrap_err(), Undecided::Unbounded);
}

#[test]
fn contradictory_assumptions_verify_nothing() {
    assert_eq!(at(2, COUNT, COUNT, &["n > 1", "n < 1"]).unwrap_err(), Undecided::Vacuous);
    assert_eq!(at(2, COUNT, COUNT, &["n + 1 < n"]).unwrap_err(), Undecided::Vacuous);
}

#[test]
fn assumptions_that_only_larger_inputs_meet_verify_nothing() {
    assert_eq!(at(2, SIZE, SIZE, &["xs.length > 2"]).unwrap_err(), Undecided::Vacuous);
    assert!(at(3, SIZE, SIZE, &["xs.length > 2"]).is_ok());
}

#[test]
fn shared_code_gets_room_for_what_it_really_returns() {
    let source = "export const f = (x: number) => x.toFixed(9).length;";
    let unsat = at(2, source, source, &["x === 1"]).unwrap();
    assert!(unsat.words().contains("with up to 11 code units"), "{}", unsat.words());
}

#[test]
fn a_saved_k_is_not_trusted() {
    for k in [0, 1, usize::MAX] {
        assert!(matches!(at(k, SIZE, SIZE, &[]), Err(Undecided::Unsupported(_))));
    }
}

#[test]
fn a_sorted_list_may_be_longer_than_k() {
    let original = "export const f = (xs: number[]) => [...xs, ...xs].sort((a, b) => a - b).length;";
    let mut pair =
        Pair::load(original, "export const f = (xs: number[]) => (xs.length > 0 ? 2 : 0);", "f", &[]).unwrap();
    assert!(matches!(pair.compare(Effort::Exactly(Bounds { k: 2 })), Verdict::Differs(_)));
}

#[test]
fn only_numbers_that_must_be_integers_are_taken_to_be() {
    let original = "export const f = (xs: number[]) => xs.every((x) => Number.isInteger(x));";
    let assume = ["xs.length === 0 || (Number.isInteger(xs[0]) && Math.abs(xs[0]) < 9)"];
    let mut pair = Pair::load(original, "export const f = (xs: number[]) => true;", "f", &assume).unwrap();
    assert!(matches!(pair.compare(Effort::Quick), Verdict::Differs(_)));
}
