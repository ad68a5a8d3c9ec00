//! A loop over a sorted array skips the elements on which its body would do nothing that lasts.

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::window::Window;
use crate::code::counters::{Counter, addition, for_of, guarded};
use crate::code::facts::{Facts, leaves};
use crate::code::shapes::*;
use crate::code::{Code, Condition};
use crate::patch::{END, Patch};

pub fn narrow<'a>(code: &Code<'a>, facts: &Facts<'a, '_>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let counter = Counter::of(stmt);
    let (array, (lambda, body)) = match (&counter, for_of(stmt)) {
        (Some(counter), _) => (counter.array(code)?, counter.lambda(code)?),
        (_, Some((pattern, array, body))) => (array, code.lambda_of(pattern, statements(body), stmt.into())?),
        _ => return None,
    };
    let (rises, span) = (counter.as_ref().is_none_or(|counter| counter.rises), stmt.span());
    let stopping = until_break(body).filter(|_| rises);
    let (conditions, inner) = stopping.clone().unwrap_or_else(|| guarded(body));
    let window = Window::assumed(facts, code, array, (&lambda, counter.is_some()), &conditions)?;
    if stopping.is_some() && (window.has_rest || !window.onward.is_empty())
        || code.disturbs(&[stmt.into()], &window.probes, &[])
    {
        return None;
    }
    let mut patch = Patch::default();
    if let [Stmt::Expr(only)] = inner
        && !window.is_checked()
        && let Some((total, None)) = addition(&only.expr).filter(|(total, _)| code.zeroed_before(stmt, total).is_some())
    {
        let (size, _) = window.size(code, &mut patch, span)?;
        patch.edits.push(code.totalled(stmt, total, &size)?);
        return Some(patch);
    }
    let continues =
        inner.iter().flat_map(|own| code.tree.inside(own)).any(|node| node.stmt().is_some_and(Stmt::is_continue_stmt));
    let is_decided = !window.has_rest && inner.last().is_some_and(leaves) && !continues;
    let is_overwritten = rises && !window.has_rest && only_overwrites(code, stmt, inner);
    // Only a loop that looks for one element suggests that the array is sorted.
    (!window.is_checked() || is_decided || is_overwritten).then_some(())?;
    let anchor = code.anchor(stmt)?;
    let named = |patch: &mut Patch<'a>, wish: &str, value: String| {
        let name = code.fresh(wish, span);
        patch.before(anchor, format!("const {name} = {value}{END}"));
        name
    };
    // Where each pass overwrites the one before, only the last counts.
    let (start, end) = if is_overwritten {
        let end = window.end(code, &mut patch, span)?;
        let end = named(&mut patch, "end", end);
        (Some(format!("Math.max({end} - 1, 0)")), Some(end))
    } else if stopping.is_some() || is_decided && if rises { &window.onward } else { &window.until }.is_empty() {
        return None;
    } else if is_decided && rises && counter.is_none() {
        let start = window.start(code, &mut patch, span)?;
        let start = named(&mut patch, "start", start);
        (Some(start.clone()), Some(format!("{start} + 1")))
    } else {
        let start = window.start(code, &mut patch, span).map(|start| named(&mut patch, "start", start));
        (start, window.end(code, &mut patch, span).map(|end| named(&mut patch, "end", end)))
    };
    match counter {
        None => {
            let bounds: Vec<_> = [start.or_else(|| Some("0".into())), end].into_iter().flatten().collect();
            let part = format!("{}.slice({})", window.array, bounds.join(", "));
            let part = window.or_else(code, &mut patch, stmt.into(), part, &window.array)?;
            patch.replace(array.span(), part);
        }
        Some(counter) => {
            let (first, last) = if rises { (start, end) } else { (end.map(|end| end + " - 1"), start) };
            let bound = counter.end()?.0;
            for (old, new) in [(counter.start, first), (bound, last)] {
                let Some(new) = new else { continue };
                let has = if window.is_checked() { Tightness::Loose } else { Tightness::Unary };
                let new = window.or_else(code, &mut patch, stmt.into(), new, &code.text(old))?;
                patch.edits.push(code.replacing(old, new, has));
            }
        }
    }
    Some(patch)
}

/// The conditions on which a body goes on, and what it does then, if otherwise it breaks.
fn until_break(body: &[Stmt]) -> Option<(Vec<Condition<'_>>, &[Stmt])> {
    let breaks = |stmt: &Stmt| matches!(statements(stmt), [Stmt::Break(BreakStmt { label: None, .. })]);
    match body {
        [Stmt::If(IfStmt { test, cons, alt: Some(alt), .. })] if breaks(alt) => {
            Some((Condition::all(test, true), statements(cons)))
        }
        [Stmt::If(IfStmt { test, cons, alt: None, .. }), rest @ ..] if breaks(cons) && !rest.is_empty() => {
            Some((Condition::all(test, false), rest))
        }
        _ => None,
    }
}

fn only_overwrites<'a>(code: &Code<'a>, whole: &'a Stmt, stmts: &'a [Stmt]) -> bool {
    let assignment = |stmt: &'a Stmt| {
        let assignment = stmt.as_expr()?.expr.as_assign().filter(|assignment| assignment.op == AssignOp::Assign)?;
        Some((assignment.left.as_ident()?.to_id(), &*assignment.right))
    };
    stmts
        .iter()
        .all(|stmt| assignment(stmt).is_some_and(|(id, value)| code.is_quiet(value) && !code.mentions(whole, &id)))
}
