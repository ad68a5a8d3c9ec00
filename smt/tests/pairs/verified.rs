//! Right rewrites. Each is verified, and the encoding of both its sides agrees with V8.

use faithful_difftest::Side;
use faithful_smt::{CrossCheck, Effort, Verdict};

use crate::support::{Pair, solver};

#[track_caller]
fn verified(original: &str, rewrite: &str, assume: &[&str]) {
    let mut pair = Pair::load(original, rewrite, "f", assume).unwrap();
    let verdict = pair.compare(Effort::Quick);
    assert!(matches!(&verdict, Verdict::Verified(unsat) if unsat.k() >= 2), "{verdict:?}");
    for side in [Side::Original, Side::Rewrite] {
        let trials = pair.trials(side);
        let checked = solver().cross_check(&pair.comparison.model, pair.program(side), &trials).unwrap();
        assert!(matches!(checked, CrossCheck::Agrees { trials: 1.. }), "{checked:?}");
    }
}

#[test]
fn fused_loops_over_doubles() {
    verified(
        "export const f = (xs: number[], k: number) => xs.filter((x) => x > 0).map((x) => x * k).reduce((a, b) => a + b, 0);",
        "export function f(xs: number[], k: number) { let s = 0; for (const x of xs) if (x > 0) s += k * x; return s; }",
        &[],
    );
}

#[test]
fn includes_to_a_set_of_any_values() {
    verified(
        "export const f = <T>(xs: T[], ys: T[]) => xs.filter((x) => !ys.includes(x));",
        "export function f<T>(xs: T[], ys: T[]) { const seen = new Set(ys); return xs.filter((x) => !seen.has(x)); }",
        &[],
    );
}

#[test]
fn regrouped_addition_of_small_integers() {
    verified(
        "export const f = (a: number, b: number, c: number) => a + b + c;",
        "export const f = (a: number, b: number, c: number) => a + (b + c);",
        &["[a, b, c].every((x) => Number.isInteger(x) && Math.abs(x) < 1e6)"],
    );
}

#[test]
fn what_only_exact_arithmetic_shows() {
    verified("export const f = (x: number) => x * 2;", "export const f = (x: number) => x + x;", &[]);
}

#[test]
fn shared_code_hoisted_out_of_a_loop() {
    verified(
        "export const f = (xs: string[], q: string) => xs.filter((x) => x === q.toLowerCase());",
        "export function f(xs: string[], q: string) { const low = q.toLowerCase(); return xs.filter((x) => x === low); }",
        &[],
    );
}

#[test]
fn skipped_calls_of_pure_callbacks() {
    verified(
        "export const f = (xs: string[], ok: (x: string) => boolean) => xs.filter((x) => ok(x))[0];",
        "export const f = (xs: string[], ok: (x: string) => boolean) => xs.find((x) => ok(x));",
        &["pure-callbacks"],
    );
}

#[test]
fn writes_to_arguments() {
    verified(
        "export function f(rows: { n: number }[]) { rows.forEach((row) => { row.n += 1; }); }",
        "export function f(rows: { n: number }[]) { for (const row of rows) row.n = row.n + 1; }",
        &[],
    );
}

#[test]
fn each_named_assumption_admits_its_class() {
    let number = |body: &str| format!("export const f = (x: number) => {body};");
    verified(&number("x === x"), &number("true"), &["finite"]);
    verified(&number("Math.floor(x)"), &number("x"), &["integers"]);
    verified(&number("(x === 0 ? 0 : x)"), &number("x"), &["no-negative-zero"]);
    verified(&number("{ if (x < 0) throw new Error('no'); return x; }"), &number("x"), &["no-throw"]);
    verified(
        "export function f(key: string) { const all: Record<string, number> = {}; all[key] = 1; return all; }",
        "export const f = (key: string) => ({ [key]: 1 });",
        &["plain-keys"],
    );
}

#[test]
fn the_first_of_a_stable_sort() {
    verified(
        "export const f = (xs: { at: number }[]) => xs.toSorted((a, b) => a.at - b.at)[0];",
        "export function f(xs: { at: number }[]) { let min = xs[0]; for (const x of xs) if (x.at < min.at) min = x; return min; }",
        &["finite"],
    );
}

#[test]
fn a_count_against_bisection_of_a_sorted_typed_array() {
    verified(
        "export const f = (xs: number[], x: number) => Math.round(xs.filter((y) => y < x).length / xs.length * 10);",
        "export function f(xs: number[], x: number) {
           const sorted = new Float64Array(xs).sort();
           let low = 0, high = sorted.length;
           while (low < high) { const at = low + ((high - low) >>> 1); if (sorted[at] < x) low = at + 1; else high = at; }
           return Math.round(low / xs.length * 10);
         }",
        &[],
    );
}
