//! Wrong rewrites. Z3 alone finds an input for each, and none is verified even when no model can be replayed.

use faithful_ir::Value;
use faithful_smt::{Candidate, Effort, Verdict};

use crate::support::Pair;

#[track_caller]
fn caught(original: &str, rewrite: &str, assume: &[&str]) -> Candidate {
    let mut pair = Pair::load(original, rewrite, "f", assume).unwrap();
    let Verdict::Differs(candidate) = pair.compare(Effort::Quick) else { panic!("no input was found") };
    pair.v8.replays = false;
    assert!(matches!(pair.compare(Effort::Quick), Verdict::Undecided(_)));
    candidate
}

#[test]
fn clamp_without_its_check_of_the_bounds() {
    let found = caught(
        "export function f(x: number, low: number, high: number) {
           if (low > high) throw new RangeError('empty range');
           return x < low ? low : x > high ? high : x;
         }",
        "export function f(x: number, low: number, high: number) { return x < low ? low : x > high ? high : x; }",
        &[],
    );
    let [_, Value::Num(low), Value::Num(high)] = &found.arguments[..] else { panic!("{found:?}") };
    assert!(low.0 > high.0 && low.0 <= 9.0 && high.0 >= 0.0, "not small and ordinary: {found:?}");
}

#[test]
fn one_input_in_four_billion() {
    let found = caught(
        "export const f = (id: number) => true;",
        "export const f = (id: number) => ((Math.imul(id, 0x9e3779b1) + 0x7f4a7c15) | 0) !== 0;",
        &["id === (id | 0)"],
    );
    assert_eq!(found.arguments, [Value::num(-2025856421.0)]);
}

#[test]
fn regrouped_addition() {
    caught(
        "export const f = (a: number, b: number, c: number) => a + b + c;",
        "export const f = (a: number, b: number, c: number) => a + (b + c);",
        &["finite"],
    );
}

#[test]
fn negative_zero() {
    caught(
        "export const f = (a: number, b: number) => -(a - b);",
        "export const f = (a: number, b: number) => b - a;",
        &[],
    );
}

#[test]
fn a_word_longer_than_the_bound() {
    let found = caught(
        "export const f = (role: string) => role === 'administrator';",
        "export const f = (role: string) => false;",
        &[],
    );
    assert_eq!(found.arguments, [Value::str("administrator")]);
}

#[test]
fn the_input_returned_instead_of_a_copy() {
    caught(
        "export const f = (xs: number[]) => xs.filter((x) => x > 0);",
        "export const f = (xs: number[]) => (xs.every((x) => x > 0) ? xs : xs.filter((x) => x > 0));",
        &[],
    );
}

#[test]
fn one_object_passed_twice() {
    caught(
        "export function f(a: { n: number }, b: { n: number }) { a.n = 1; return b.n; }",
        "export function f(a: { n: number }, b: { n: number }) { const n = b.n; a.n = 1; return n; }",
        &[],
    );
}

#[test]
fn key_order_and_undeclared_keys() {
    caught(
        "export const f = (p: { x: number; y: number }) => ({ ...p });",
        "export const f = (p: { x: number; y: number }) => ({ x: p.x, y: p.y });",
        &[],
    );
}

#[test]
fn callbacks_called_more_often() {
    let found = caught(
        "export const f = (xs: string[], ok: (x: string) => boolean) => xs.find((x) => ok(x));",
        "export const f = (xs: string[], ok: (x: string) => boolean) => xs.filter((x) => ok(x))[0];",
        &[],
    );
    assert!(!found.replies.is_empty());
}

#[test]
fn a_rewrite_that_never_ends() {
    caught(
        "export const f = (text: string, part: string) => text.split(part).length - 1;",
        "export function f(text: string, part: string) {
           let count = 0;
           for (let at = text.indexOf(part); at !== -1; at = text.indexOf(part, at + part.length)) count++;
           return count;
         }",
        &[],
    );
}
