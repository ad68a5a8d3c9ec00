//! Loops that do by steps what `%` does at once.

use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::divisors::{LARGEST_DIVIDEND, dividend};
use super::when_whole;
use crate::code::counters::{Counter, guarded};
use crate::code::facts::Facts;
use crate::code::shapes::*;
use crate::code::{Code, Node};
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

/// A loop that counts down from the lesser of two numbers, and acts only on what divides both, starts at the greatest.
pub fn common_divisor<'a>(code: &Code<'a>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let counter = Counter::of(stmt).filter(|counter| !counter.rises)?;
    let start = method_call(counter.start)
        .filter(|start| global_name(start.receiver) == Some("Math") && start.name == "min")?;
    let (conditions, _) = guarded(statements(counter.body));
    let (&[one, other], &[a, b]) = (&conditions[..], &start.arguments[..]) else { return None };
    let (one, other) = (dividend(code, &counter, &[one])?, dividend(code, &counter, &[other])?);
    let is_pair = code.alike(one, a) && code.alike(other, b) || code.alike(one, b) && code.alike(other, a);
    let mut patch = Patch::default();
    let helper = patch.helper(code, "euclid", EUCLID, stmt.span());
    patch.replace(counter.start.span(), format!("{helper}({}, {})", code.text(a), code.text(b)));
    (is_pair && number(counter.end()?.0).is_some()).then_some(patch)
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
    Some(Patch::of([when_whole(code, &Facts::of(code, functions), stmt, &ranges, &text)?]))
}
