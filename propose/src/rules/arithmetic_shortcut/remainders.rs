//! Loops that do by steps what `%` does at once.

use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::divisors::{LARGEST_DIVIDEND, dividend, divides};
use super::series::LARGEST_FACTOR;
use super::{range_tests, when_whole};
use crate::code::counters::{Counter, Step, guarded};
use crate::code::facts::{Facts, ordered};
use crate::code::shapes::*;
use crate::code::{Code, Condition, Node};
use crate::patch::{END, Patch};

const EUCLID: &str = "/** The greatest common divisor of two positive whole numbers. Of any others, the lesser. */
function NAME(a«: number», b«: number»)«: number» {
\tif (!Number.isSafeInteger(a) || !Number.isSafeInteger(b) || a < 1 || b < 1) return Math.min(a, b);
\twhile (b !== 0) {
\t\tconst rest = a % b;
\t\ta = b;
\t\tb = rest;
\t}
\treturn a;
}";

/// The operands of `Math.min(a, b)` or `Math.max(a, b)`.
fn pair<'a>(expr: &'a Expr, name: &str) -> Option<[&'a Expr; 2]> {
    let choice = method_call(expr).filter(|it| global_name(it.receiver) == Some("Math") && it.name == name)?;
    choice.arguments.try_into().ok()
}

fn is_same_pair<'a>(code: &Code<'a>, [one, other]: [&'a Expr; 2], [a, b]: [&'a Expr; 2]) -> bool {
    code.alike(one, a) && code.alike(other, b) || code.alike(one, b) && code.alike(other, a)
}

fn euclid<'a>(code: &Code<'a>, patch: &mut Patch<'a>, [a, b]: [&'a Expr; 2]) -> String {
    format!("{}({}, {})", patch.helper(code, "euclid", EUCLID, a.span()), code.text(a), code.text(b))
}

/// The two numbers that the counter must divide for the body to act, and what it does then.
fn dividends<'a>(code: &Code<'a>, counter: &Counter<'a>) -> Option<([&'a Expr; 2], &'a [Stmt])> {
    let (conditions, action) = guarded(statements(counter.body));
    let [one, other] = conditions[..] else { return None };
    Some(([dividend(code, counter, &[one])?, dividend(code, counter, &[other])?], action))
}

/// The step of a loop that does nothing else, and the divisions that must all be exact for it to end.
fn search(stmt: &Stmt) -> Option<(Step<'_>, Vec<(&Expr, &Expr)>)> {
    let repeated = stmt.as_while_stmt()?;
    let [Stmt::Expr(only)] = statements(&repeated.body) else { return None };
    Step::of(&only.expr).zip(Condition::all(&repeated.test, false).into_iter().map(divides).collect())
}

/// A loop that counts down from the lesser of two numbers, and acts only on what divides both, starts at the greatest.
pub fn common_divisor<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let (start, both) = match Counter::of(stmt).filter(|counter| !counter.rises) {
        Some(counter) => (number(counter.end()?.0).map(|_| counter.start)?, dividends(code, &counter)?.0),
        None => {
            let (step, divisions) = search(stmt).filter(|(step, _)| !step.rises && step.size.is_none())?;
            let [(a, first), (b, second)] = divisions[..] else { return None };
            let is_divisor = [first, second].iter().all(|divisor| is_variable(divisor, &step.id()));
            (code.set_before(stmt, step.variable).filter(|_| is_divisor)?.1, [a, b])
        }
    };
    let operands = pair(start, "min").filter(|operands| is_same_pair(code, *operands, both))?;
    let mut patch = Patch::default();
    let greatest = euclid(code, &mut patch, operands);
    patch.replace(start.span(), greatest);
    Some(patch)
}

/// Replaces the loop by setting `target` to a `value` of the greatest common divisor, for whole numbers up to `most`.
fn solved<'a>(
    (code, functions, stmt): (&Code<'a>, &[Node<'a>], &'a Stmt),
    (both, most): ([&'a Expr; 2], f64),
    target: &Ident,
    value: impl Fn(String) -> String,
) -> Option<Patch<'a>> {
    let mut patch = Patch::default();
    let (value, facts) = (value(euclid(code, &mut patch, both)), Facts::of(code, functions).entering(stmt));
    let ranges = both.map(|operand| (operand, Some(1.0), Some(most)));
    let is_sure = range_tests(code, &facts, stmt, &ranges)?.is_empty()
        && !both.iter().any(|operand| code.mentions(*operand, &target.to_id()));
    let declared = code.totalled(stmt, target, &value).filter(|_| is_sure);
    let assigned = || when_whole(code, &facts, stmt, &ranges, &format!("{} = {value}{END}", target.sym));
    patch.edits.push(declared.or_else(assigned)?);
    Some(patch)
}

/// A loop that counts up to the lesser of two numbers, and keeps the last that divides both.
pub fn last_common_divisor<'a>(code: &Code<'a>, functions: &[Node<'a>], stmt: &'a Stmt) -> Option<Patch<'a>> {
    let counter = Counter::of(stmt).filter(|counter| counter.rises)?;
    let (both, [Stmt::Expr(only)]) = dividends(code, &counter)? else { return None };
    let keeping =
        only.expr.as_assign().filter(|it| it.op == AssignOp::Assign && is_variable(&it.right, &counter.id()))?;
    let kept = keeping.left.as_ident()?;
    let limit = |test: Condition<'a>| {
        let is_limit = |it: &&BinExpr| test.holds && it.op == BinaryOp::LtEq && is_variable(&it.left, &counter.id());
        Some(&*test.expr.as_bin().filter(is_limit)?.right)
    };
    let reaches = match Condition::all(counter.test, true).into_iter().map(limit).collect::<Option<Vec<_>>>()?[..] {
        [one, other] => is_same_pair(code, [one, other], both),
        [end] => {
            both.iter().any(|operand| code.alike(operand, end))
                || pair(code.resolved(end), "min").is_some_and(|ends| is_same_pair(code, ends, both))
        }
        _ => false,
    };
    let starts_at_one = code.set_before(stmt, kept).is_some_and(|(_, first)| number(first) == Some(1.0));
    (reaches && (number(counter.start)? == 1.0 || number(counter.start)? == 2.0 && starts_at_one)).then_some(())?;
    solved((code, functions, stmt), (both, LARGEST_DIVIDEND), kept, |greatest| greatest)
}

/// A search upwards for the first multiple of two numbers.
pub fn common_multiple<'a>(code: &Code<'a>, functions: &[Node<'a>], stmt: &'a Stmt) -> Option<Patch<'a>> {
    let (step, divisions) = search(stmt).filter(|(step, _)| step.rises)?;
    let (_, start) = code.set_before(stmt, step.variable)?;
    let is_stride = step.size.is_some_and(|size| code.alike(size, start));
    let both = match divisions[..] {
        [(_, other)] if is_stride => [start, other],
        [(_, a), (_, b)] if is_stride || step.size.is_none() => {
            let is_larger = pair(code.resolved(start), "max").is_some_and(|it| is_same_pair(code, it, [a, b]));
            (is_larger || code.alike(start, a) || code.alike(start, b)).then_some([a, b])?
        }
        _ => return None,
    };
    let is_fixed = both.iter().all(|operand| is_path(operand) && !code.mentions(*operand, &step.id()));
    (is_fixed && divisions.iter().all(|(multiple, _)| is_variable(multiple, &step.id()))).then_some(())?;
    let [a, b] = both.map(|operand| code.text(operand));
    solved((code, functions, stmt), (both, LARGEST_FACTOR), step.variable, |greatest| {
        format!("({a} / {greatest}) * {b}")
    })
}

/// `while (a !== b) if (a > b) a -= b; else b -= a;`
pub fn mutual_subtraction<'a>(code: &Code<'a>, functions: &[Node<'a>], stmt: &'a Stmt) -> Option<Patch<'a>> {
    let repeated = stmt.as_while_stmt()?;
    let both = Condition { expr: &repeated.test, holds: false }.equality()?;
    let [Stmt::If(IfStmt { test, cons, alt: Some(alt), .. })] = statements(&repeated.body) else { return None };
    let (low, high, _) = bare(test).as_bin().and_then(|test| ordered(test.op, &test.left, &test.right))?;
    let subtracts = |branch: &'a Stmt, from: &Expr, less: &Expr| {
        let [Stmt::Expr(only)] = statements(branch) else { return false };
        Step::of(&only.expr).is_some_and(|step| {
            !step.rises && is_variable(from, &step.id()) && step.size.is_some_and(|size| code.alike(size, less))
        })
    };
    (is_same_pair(code, both, [low, high]) && subtracts(cons, high, low) && subtracts(alt, low, high)).then_some(())?;
    let (first, second) = (ident(both[0])?, code.text(both[1]));
    solved((code, functions, stmt), (both, LARGEST_DIVIDEND), first, |greatest| format!("{second} = {greatest}"))
}

/// `while (rest >= unit) { rest -= unit; count++; }`, with or without the count.
pub fn subtraction<'a>(code: &Code<'a>, functions: &[Node<'a>], stmt: &'a Stmt) -> Option<Patch<'a>> {
    let repeated = stmt.as_while_stmt()?;
    let test = bare(&repeated.test).as_bin().filter(|test| test.op == BinaryOp::GtEq && is_path(&test.right))?;
    let (rest, unit) = (ident(&test.left)?, &*test.right);
    let steps =
        statements(&repeated.body).iter().map(|step| Some(&*step.as_expr()?.expr)).collect::<Option<Vec<_>>>()?;
    let (subtracting, others): (Vec<&Expr>, Vec<_>) = steps.into_iter().partition(|step| {
        step.as_assign().is_some_and(|step| {
            step.op == AssignOp::SubAssign
                && step.left.as_ident().is_some_and(|name| name.to_id() == rest.to_id())
                && code.alike(&step.right, unit)
        })
    });
    let count = match (&subtracting[..], &others[..]) {
        ([_], []) => None,
        ([_], [Expr::Update(UpdateExpr { op: UpdateOp::PlusPlus, arg, .. })]) => Some(&**arg)
            .filter(|count| {
                ident(count).is_some_and(|name| name.to_id() != rest.to_id() && !code.mentions(unit, &name.to_id()))
            })
            .map(Some)?,
        _ => return None,
    };
    let (name, size) = (&rest.sym, code.text(unit));
    let counting = count.map(|count| format!("{} += Math.floor({name} / {size}){END}\n", code.text(count)));
    let text = code
        .style
        .when(&[code.text(&repeated.test)], &format!("{}{name} %= {size}{END}", counting.unwrap_or_default()));
    let mut ranges = vec![(&*test.left, None, Some(LARGEST_DIVIDEND)), (unit, Some(1.0), None)];
    ranges.extend(count.map(|count| (count, Some(0.0), Some(LARGEST_DIVIDEND))));
    (!code.mentions(unit, &rest.to_id())).then_some(())?;
    Some(Patch::of([when_whole(code, &Facts::of(code, functions).entering(stmt), stmt, &ranges, &text)?]))
}
