//! Loops that step through whole numbers, where arithmetic says what they would find.
//!
//! Faster because: a closed form, a remainder, a square root or a sieve takes the place of most of the steps.
//! Applies when: the bounds are whole numbers, small enough that no sum is rounded. What the assumptions do not say of
//! them is checked at run time, with the loop to fall back on.

mod divisors;
mod multiples;
mod periods;
mod remainders;
mod rounds;
mod series;
mod strides;

use itertools::Itertools;
use swc_ecma_ast::*;

use super::{Editable, Rule};
use crate::code::counters::Counter;
use crate::code::facts::{Amount, Facts};
use crate::code::shapes::*;
use crate::code::{Code, Shape, is_loop};
use crate::patch::{Edit, FALLBACK, Patch, block, indented};

pub const RULE: Rule =
    Rule { name: "arithmetic-shortcut", why: "arithmetic takes the place of most steps of the loop", apply: rewrite };

fn rewrite<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    let (counters, functions) =
        (|| editable.stmts().filter_map(Counter::of).filter(|counter| counter.rises), &editable.functions);
    let sieve =
        || counters().filter(|_| !editable.alternative).find_map(|counter| divisors::sieve(code, functions, &counter));
    let by_remainder = |stmt| {
        let shortcuts = [
            remainders::last_common_divisor,
            remainders::common_multiple,
            remainders::mutual_subtraction,
            remainders::subtraction,
            strides::jump,
            rounds::dealt,
            multiples::rounded,
            periods::skipped,
        ];
        remainders::common_divisor(code, stmt).or_else(|| shortcuts.iter().find_map(|it| it(code, functions, stmt)))
    };
    sieve().or_else(|| editable.stmts().filter(|stmt| is_loop(stmt)).find_map(by_remainder)).or_else(|| {
        counters().find_map(|counter| {
            divisors::stop_at_root(code, &counter)
                .or_else(|| divisors::in_pairs(code, functions, &counter))
                .or_else(|| divisors::listed(code, functions, &counter))
                .or_else(|| periods::closed(code, functions, &counter))
                .or_else(|| series::linear(code, functions, &counter))
                .or_else(|| series::power(code, functions, &counter))
                .or_else(|| multiples::only(code, functions, &counter))
        })
    })
}

/// A whole number, with the least and the most that it may be.
type Range<'a> = (&'a Expr, Option<f64>, Option<f64>);

/// The tests, at the start of `stmt`, for what is not known of the ranges.
fn range_tests<'a>(
    code: &Code<'a>,
    facts: &Facts<'a, '_>,
    stmt: &'a Stmt,
    ranges: &[Range<'a>],
) -> Option<Vec<String>> {
    let mut tests = Vec::new();
    let short = |bound: f64| if bound.abs() < 1e4 { (bound + 0.0).to_string() } else { format!("{bound:e}") };
    for &(expr, least, most) in ranges {
        let (written, amount) = (code.operand(expr, Tightness::Comparison), Amount::Of(expr));
        let is_ordered = |low, high| facts.is_ordered(low, 0.0, high, stmt.into());
        (facts.is_integer(expr) || code.shapes_of(expr) == [Shape::Number]).then_some(())?;
        tests.extend((!facts.is_integer(expr)).then(|| format!("Number.isInteger({written})")));
        let least = least.filter(|least| !is_ordered(Amount::Constant(*least), amount));
        let most = most.filter(|most| !is_ordered(amount, Amount::Constant(*most)));
        if let Some(size) = most.filter(|most| least == Some(-most)) {
            tests.push(format!("Math.abs({written}) <= {}", short(size)));
            continue;
        }
        tests.extend(least.map(|least| format!("{written} >= {}", short(least))));
        tests.extend(most.map(|most| format!("{written} <= {}", short(most))));
    }
    Some(tests.into_iter().unique().collect())
}

/// Replaces `stmt` by `text` where the numbers are in their ranges.
fn when_whole<'a>(
    code: &Code<'a>,
    facts: &Facts<'a, '_>,
    stmt: &'a Stmt,
    ranges: &[Range<'a>],
    text: &str,
) -> Option<Edit> {
    let tests = range_tests(code, facts, stmt, ranges)?;
    let kept = format!("{FALLBACK} the shortcut is exact only for those numbers.\n{}", code.text(stmt));
    let mut test = tests.join(" && ");
    if !code.style.fits(&format!("if ({test})")) {
        test = format!("\n{}\n", indented(&tests.join(" &&\n")));
    }
    let guarded = || format!("if ({test}) {} else {}", block(text), block(&kept));
    Some(code.replacing_statement(stmt, &if tests.is_empty() { text.into() } else { guarded() }))
}
