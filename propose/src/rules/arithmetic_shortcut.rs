//! Loops that step through whole numbers, where arithmetic says what they would find.
//!
//! Faster because: a closed form, a remainder, a square root or a sieve takes the place of most of the steps.
//! Applies when: the bounds are whole numbers, small enough that no sum is rounded. What the assumptions do not say of
//! them is checked at run time, with the loop to fall back on.

mod divisors;
mod periods;
mod remainders;

use swc_ecma_ast::*;

use super::{Editable, Rule};
use crate::code::counters::Counter;
use crate::code::facts::{Amount, Facts};
use crate::code::shapes::*;
use crate::code::{Code, Shape};
use crate::patch::{Edit, FALLBACK, Patch, block};

pub const RULE: Rule =
    Rule { name: "arithmetic-shortcut", why: "arithmetic takes the place of most steps of the loop", apply: rewrite };

fn rewrite<'a>(code: &Code<'a>, editable: &Editable<'a>) -> Option<Patch<'a>> {
    let (counters, functions) =
        (|| editable.stmts().filter_map(Counter::of).filter(|counter| counter.rises), &editable.functions);
    let sieve =
        || counters().filter(|_| !editable.alternative).find_map(|counter| divisors::sieve(code, functions, &counter));
    let by_remainder =
        |stmt| remainders::common_divisor(code, stmt).or_else(|| remainders::subtraction(code, functions, stmt));
    sieve().or_else(|| editable.stmts().find_map(by_remainder)).or_else(|| {
        counters().find_map(|counter| {
            divisors::stop_at_root(code, &counter)
                .or_else(|| divisors::in_pairs(code, functions, &counter))
                .or_else(|| divisors::listed(code, functions, &counter))
                .or_else(|| periods::closed(code, functions, &counter))
        })
    })
}

/// A whole number, with the least and the most that it may be.
type Range<'a> = (&'a Expr, Option<f64>, Option<f64>);

/// Replaces `stmt` by `text` where the numbers are in their ranges.
fn when_whole<'a>(
    code: &Code<'a>,
    facts: &Facts<'a, '_>,
    stmt: &'a Stmt,
    ranges: &[Range<'a>],
    text: &str,
) -> Option<Edit> {
    let mut tests = Vec::new();
    for &(expr, least, most) in ranges {
        let (written, amount) = (code.operand(expr, Tightness::Comparison), Amount::Of(expr));
        let is_ordered = |low, high| facts.is_ordered(low, 0.0, high, stmt.into());
        (code.shapes_of(expr) == [Shape::Number]).then_some(())?;
        tests.extend((!facts.is_integer(expr)).then(|| format!("Number.isInteger({written})")));
        tests.extend(
            least
                .filter(|least| !is_ordered(Amount::Constant(*least), amount))
                .map(|least| format!("{written} >= {}", least.abs())),
        );
        tests.extend(
            most.filter(|most| !is_ordered(amount, Amount::Constant(*most)))
                .map(|most| format!("{written} <= {most:e}")),
        );
    }
    let kept = format!("{FALLBACK} the shortcut is exact only for those numbers.\n{}", code.text(stmt));
    let guarded = || format!("if ({}) {} else {}", tests.join(" && "), block(text), block(&kept));
    Some(code.replacing_statement(stmt, &if tests.is_empty() { text.into() } else { guarded() }))
}
