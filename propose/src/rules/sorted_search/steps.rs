//! An index that steps along a sorted array, or a loop that looks at each element with its neighbour, jumps ahead.

use faithful_translate::syntax::bare;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::window::Window;
use crate::code::counters::{Counter, Step, guarded};
use crate::code::facts::Facts;
use crate::code::shapes::*;
use crate::code::{Code, Condition, Lambda, Node};
use crate::patch::Patch;

/// `base` and the constant in `base + 1`, `base - 1` or `base`.
fn offset(expr: &Expr) -> (&Expr, f64) {
    let sum = bare(expr).as_bin().and_then(|sum| match sum.op {
        BinaryOp::Add => Some((&*sum.left, number(&sum.right)?)),
        BinaryOp::Sub => Some((&*sum.left, -number(&sum.right)?)),
        _ => None,
    });
    sum.unwrap_or((expr, 0.0))
}

/// The array that `test` keeps `index` inside, and how many elements at its end the index does not reach.
fn room<'a>(code: &Code<'a>, test: &'a Expr, index: &Id) -> Option<(&'a Expr, f64)> {
    let test = bare(test).as_bin().filter(|test| test.op == BinaryOp::Lt)?;
    let ((left, ahead), (length, more)) = (offset(&test.left), offset(code.resolved(&test.right)));
    Some((field_of(length, "length").filter(|_| is_variable(left, index))?, ahead - more))
}

/// `let i = 0; while (i < xs.length && xs[i] < probe) i++`, also downwards, or looking at the next element.
pub fn advance<'a>(code: &Code<'a>, facts: &Facts<'a, '_>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let (test, step, others) = match stmt {
        Stmt::While(walk) => match statements(&walk.body) {
            [others @ .., Stmt::Expr(step)] => (&walk.test, &step.expr, others),
            _ => return None,
        },
        Stmt::For(ForStmt { init: None, test: Some(test), update: Some(step), body, .. }) => {
            (test, step, statements(body))
        }
        _ => return None,
    };
    let step = Step::of(step).filter(|step| step.size.is_none())?;
    let (index, (_, first)) = (step.id(), code.set_before(stmt, step.variable)?);
    let mut conditions = Condition::all(test, true);
    for other in others.iter().filter(|other| !other.is_empty()) {
        let exit = other.as_if_stmt().filter(|exit| exit.alt.is_none())?;
        matches!(statements(&exit.cons), [Stmt::Break(BreakStmt { label: None, .. })]).then_some(())?;
        conditions.extend(Condition::all(&exit.test, false));
    }
    let (inside, conditions) = conditions.split_first().filter(|(inside, _)| inside.holds)?;
    let (array, shift) = match step.rises {
        true => room(code, inside.expr, &index).filter(|_| number(first).is_some_and(|zero| zero.to_bits() == 0))?,
        false => (field_of(offset(first).0, "length")?, -1.0 - offset(first).1),
    };
    let lambda = Lambda { parameter: &code.declarator(&index)?.name, locals: Vec::new(), node: stmt.into() };
    let window = Window::shifted(facts, code, array, (&lambda, Some(shift)), conditions)?;
    let (mut patch, span) = (Patch::default(), stmt.span());
    let others = if step.rises { &window.onward } else { &window.until };
    (!window.has_rest && others.is_empty() && !window.is_checked()).then_some(())?;
    let floor = bare(inside.expr).as_bin().filter(|it| is_variable(&it.left, &index) && number(&it.right) == Some(0.0));
    let value = match (step.rises, shift, floor.map(|test| test.op)) {
        (true, 0.0, _) => window.end(code, &mut patch, span)?,
        (true, 1.0, _) => format!("Math.max({} - 1, 0)", window.end(code, &mut patch, span)?),
        (false, -1.0, Some(BinaryOp::Gt)) => window.start(code, &mut patch, span)?,
        (false, 0.0, Some(BinaryOp::GtEq)) => window.start(code, &mut patch, span)? + " - 1",
        (false, 0.0, Some(BinaryOp::Gt)) => {
            format!("({} || Math.min({}.length, 1)) - 1", window.start(code, &mut patch, span)?, window.array)
        }
        _ => return None,
    };
    patch.edits.push(code.totalled(stmt, step.variable, &value)?);
    Some(patch)
}

/// `for (let i = 0; i < xs.length - 1; i++) if (probe < xs[i + 1]) …`, or from 1, starts where its test can first hold.
pub fn neighbours<'a>(code: &Code<'a>, facts: &Facts<'a, '_>, stmt: &'a Stmt) -> Option<Patch<'a>> {
    let counter = Counter::of(stmt).filter(|counter| counter.rises && counter.array(code).is_none())?;
    let (array, spare) = room(code, counter.test, &counter.id())?;
    let first = number(counter.start).filter(|first| [0.0, 1.0].contains(first) && [0.0, 1.0].contains(&spare))?;
    let (lambda, body) = counter.lambda(code)?;
    let (conditions, _) = guarded(body);
    let mut windows = [0.0, spare].into_iter().filter_map(|shift| {
        let window = Window::shifted(facts, code, array, (&lambda, Some(shift)), &conditions)?;
        (!window.onward.is_empty() && !code.disturbs(&[stmt.into()], &window.probes, &[])).then_some((window, shift))
    });
    let ((window, shift), mut patch) = (windows.next()?, Patch::default());
    let start = window.start(code, &mut patch, stmt.span())?;
    let start = format!("Math.max({start}{}, {first})", if shift == 0.0 { "" } else { " - 1" });
    let start = window.or_else(code, &mut patch, Node::Stmt(stmt), start, &first.to_string())?;
    patch.replace(counter.start.span(), start);
    Some(patch)
}
